# Made from src/facts by "npm run docs".
# What lies in no namespace; without it, more is unchecked.
# Bind it: Cluster-wide.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-read-cluster
rules:
  # Shell completion.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list]
  # Each kubelet's version, and the nodes that a pod could run on.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  # What is behind a claim.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get]
  # To name the source of an injected mount.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies]
    verbs: [list]
  # Whether a pod's runtime has recursive read-only mounts.
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get]
  # Whether fsGroup applies.
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers]
    verbs: [get]
