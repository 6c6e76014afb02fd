# What lies in no namespace. Bind it with a ClusterRoleBinding. Without it, more is reported as unchecked.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-read-cluster
rules:
  # Each kubelet's version, and the nodes that a manifest could run on.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list]
  # What is behind a claim.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get]
  # Whether fsGroup applies.
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers]
    verbs: [get]
  # Whether a pod's runtime has recursive read-only mounts.
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get]
  # To name the source of an injected mount.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies]
    verbs: [list]
  # Shell completion.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list]
