# For --probe=exec. It lets its holder run any command in the pods of the namespace where it is bound.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-exec
rules:
  # A WebSocket is opened with a GET. Newer API servers ask for create too.
  - apiGroups: [""]
    resources: [pods/exec]
    verbs: [get, create]
