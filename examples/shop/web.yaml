# Two of these mounts do not do what they say.
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  namespace: shop
data:
  site.conf: |
    listen 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: busybox:1.37
          command: [sleep, 365d]
          volumeMounts:
            - name: config
              mountPath: /etc/web
              readOnly: false
            - name: config
              mountPath: /etc/site.conf
              subPath: site.cnf
      volumes:
        - name: config
          configMap:
            name: web
