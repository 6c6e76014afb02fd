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
  # What is behind a claim, and what a Pending one could bind.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list]
  # To name the source of an injected mount.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingadmissionpolicies]
    verbs: [list]
  # Whether a pod's runtime has recursive read-only mounts.
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get]
  # Whether fsGroup applies, and whether a volume must be attached.
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers]
    verbs: [get]
  # On which nodes a driver is, and how many volumes it takes there.
  - apiGroups: [storage.k8s.io]
    resources: [csinodes]
    verbs: [list]
  # How a claim is provisioned.
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [list]
  # Which node holds a volume.
  - apiGroups: [storage.k8s.io]
    resources: [volumeattachments]
    verbs: [list]
