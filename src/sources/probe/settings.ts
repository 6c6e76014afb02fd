export interface ProbeSettings {
  readonly image: string;
  /** Where the debug pods are created. */
  readonly namespace: string;
  /** How long one node may take to answer, the pull of the image included. */
  readonly timeoutMs: number;
}
