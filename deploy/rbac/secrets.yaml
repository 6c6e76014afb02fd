# Optional: to find missing Secrets and keys. The plugin keeps only the keys' names, but the role reveals the values.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
