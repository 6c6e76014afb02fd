# Made from src/facts by "npm run docs".
# Optional: to ask kubelets for their feature gates, and for free space where no debug pod may run.
# Bind it: Cluster-wide.
# Its holder can also: Run commands in any container.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-kubelet-gates
rules:
  # A kubelet's feature gates.
  - apiGroups: [""]
    resources: [nodes/proxy]
    verbs: [get]
  # Free space, where no debug pod may run.
  - apiGroups: [""]
    resources: [nodes/proxy]
    verbs: [get]
