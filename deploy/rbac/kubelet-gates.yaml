# Made from src/facts by "npm run docs".
# Optional: to ask kubelets for their feature gates, which --feature-gates can give instead.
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
