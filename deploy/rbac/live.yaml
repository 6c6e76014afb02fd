# Made from src/facts by "npm run docs".
# Optional: for the dry run of -f --live.
# Bind it: Like read.
# Its holder can also: Create real pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-live
rules:
  # RBAC cannot tell a dry run apart.
  - apiGroups: [""]
    resources: [pods]
    verbs: [create]
