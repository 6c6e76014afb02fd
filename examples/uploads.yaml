# Nothing looks wrong here. But the kubelet creates the directory for root, and fsGroup does not reach a host path.
apiVersion: v1
kind: Pod
metadata:
  name: uploads
spec:
  automountServiceAccountToken: false
  securityContext:
    runAsUser: 1000
    runAsGroup: 1000
    fsGroup: 1000
  containers:
    - name: app
      image: busybox:1.37
      command: [sleep, 365d]
      volumeMounts:
        - name: files
          mountPath: /data
  volumes:
    - name: files
      hostPath:
        path: /srv/uploads
        type: DirectoryOrCreate
