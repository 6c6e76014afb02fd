# The mode was meant as 0440, and the plugins hide the image's programs.
apiVersion: v1
kind: Secret
metadata:
  name: api
  namespace: shop
stringData:
  token: only-an-example
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
spec:
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: api
          image: busybox:1.37
          command: [sleep, 365d]
          volumeMounts:
            - name: token
              mountPath: /etc/api
              readOnly: true
            - name: plugins
              mountPath: /usr
      volumes:
        - name: token
          secret:
            secretName: api
            defaultMode: 440
        - name: plugins
          emptyDir: {}
