# Made from src/facts by "npm run docs".
# Optional: to find missing Secrets and keys; only the keys' names are kept.
# Bind it: Like read.
# Its holder can also: Read the values.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-secrets
rules:
  # The Secrets whose keys matter, or that may be missing.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
