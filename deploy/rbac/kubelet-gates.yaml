# Optional: to ask kubelets for their feature gates. Bind it with a ClusterRoleBinding.
# It also lets its holder run commands in any container on any node. --feature-gates needs no permission.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-kubelet-gates
rules:
  - apiGroups: [""]
    resources: [nodes/proxy]
    verbs: [get]
