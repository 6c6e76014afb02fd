# Optional: for the dry run of -f --live. RBAC cannot tell a dry run apart, so its holder can create real pods.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-live
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create]
