# Made from src/facts by "npm run docs".
# Optional: to name the Secret that a missing one was meant to be.
# Bind it: Like read.
# Its holder can also: Read the values of all.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-secret-names
rules:
  # The names alone, when one is missing.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list]
