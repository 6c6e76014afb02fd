# What every level needs, and all that --probe=never does. Bind it in a namespace, or cluster-wide for -A.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-mounts-read
rules:
  - apiGroups: [""]
    resources: [pods, replicationcontrollers]
    verbs: [get, list]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list]
  # The template that a DaemonSet's or a StatefulSet's pod was made from.
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get]
  # What pods refer to.
  - apiGroups: [""]
    resources: [configmaps, persistentvolumeclaims, serviceaccounts]
    verbs: [get]
  # Why a pod is stuck.
  - apiGroups: [""]
    resources: [events]
    verbs: [list]
  # Why a container fails.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # To tell an empty namespace from a missing one.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
