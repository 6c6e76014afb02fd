# The source of the krew manifest. `npm run release` adds the version, and each archive's uri and
# sha256, and writes the result to build/mounts.yaml. Install from that file.
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: mounts
spec:
  shortDescription: Explain and audit what pods really mount
  description: |
    Shows the mode that each volume mount really has, and why it differs
    from the pod's spec. Checks host paths on the node, tells whether a
    container's user can read and write each mount, and prints a patch
    for the faults that a patch can mend.
  caveats: |
    To look at a node, the plugin starts a short-lived debug pod there.
    With --probe=never it only reads from the API server.

    For shell completion, copy kubectl_complete-mounts from the plugin's
    folder in krew's store to a folder on your PATH.
  platforms:
    - selector:
        matchLabels: { os: linux, arch: amd64 }
      bin: kubectl-mounts
    - selector:
        matchLabels: { os: linux, arch: arm64 }
      bin: kubectl-mounts
    - selector:
        matchLabels: { os: darwin, arch: amd64 }
      bin: kubectl-mounts
    - selector:
        matchLabels: { os: darwin, arch: arm64 }
      bin: kubectl-mounts
    - selector:
        matchLabels: { os: windows, arch: amd64 }
      bin: kubectl-mounts.exe
