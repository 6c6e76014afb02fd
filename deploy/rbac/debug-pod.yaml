# For the debug pod. Apply it to one namespace, kept for the purpose: its holder is as good as root on every node.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubectl-mounts-debug-pod
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, list, delete]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
