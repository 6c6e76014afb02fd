/** A change to the pod spec that mends a finding. Unless it says otherwise, it is about the finding's mount. */
export type Remedy =
  /** Mount a writable copy of a ConfigMap-like volume. */
  | { readonly kind: 'copy-to-empty-dir' }
  /** Mount an emptyDir in the finding's container. */
  | { readonly kind: 'add-scratch'; readonly directory: string }
  /** Let the container's user read the files of a ConfigMap-like volume. */
  | { readonly kind: 'grant-read' }
  /** Give the pod an fsGroup, which this volume obeys. */
  | { readonly kind: 'set-fs-group' }
  /** Read the modes of the finding's volume as the octal that they were meant to be. */
  | { readonly kind: 'octal-modes' }
  | { readonly kind: 'set-sub-path'; readonly subPath: string }
  | { readonly kind: 'set-host-path-type'; readonly type: string }
  | { readonly kind: 'mount-read-only' };
