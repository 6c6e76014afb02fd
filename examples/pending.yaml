# The two sizes look alike, and the claim stays Pending.
apiVersion: v1
kind: PersistentVolume
metadata:
  name: archive-1
spec:
  storageClassName: archive
  accessModes: [ReadWriteOnce]
  capacity:
    storage: 1G
  hostPath:
    path: /srv/archive
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: archive
spec:
  storageClassName: archive
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
