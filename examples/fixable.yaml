# The Secret's mode lacks its leading zero, and the container's user cannot read the file.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: { app: web }
  template:
    metadata:
      labels: { app: web }
    spec:
      securityContext: { runAsUser: 1000, runAsGroup: 1000 }
      containers:
        - name: app
          image: busybox:1.37
          command: [sleep, 1d]
          volumeMounts:
            - { name: keys, mountPath: /keys, readOnly: true }
      volumes:
        - name: keys
          secret: { secretName: keys, defaultMode: 400 }
