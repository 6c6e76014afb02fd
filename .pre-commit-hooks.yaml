- id: kubectl-mounts
  name: kubectl mounts audit
  description: Checks the volumes and mounts of the repository's Kubernetes manifests.
  entry: kubectl-mounts audit --recursive --filename . --severity warning
  language: system
  types_or: [yaml, json]
  # A file alone shows neither its references nor whether it is a patch.
  pass_filenames: false
