# Two PodPresets match this pod. One collides with the pod's own mount, so the pod gets neither.
apiVersion: settings.k8s.io/v1alpha1
kind: PodPreset
metadata:
  name: certs
spec:
  selector:
    matchLabels: { app: web }
  volumeMounts: [{ name: certs, mountPath: /certs }]
  volumes: [{ name: certs, emptyDir: {} }]
---
apiVersion: settings.k8s.io/v1alpha1
kind: PodPreset
metadata:
  name: cache
spec:
  selector:
    matchLabels: { app: web }
  volumeMounts: [{ name: cache, mountPath: /cache }]
  volumes: [{ name: cache, emptyDir: {} }]
---
apiVersion: v1
kind: Pod
metadata:
  name: web
  labels: { app: web }
spec:
  containers:
    - name: app
      image: busybox:1.37
      volumeMounts:
        - name: own
          mountPath: /certs
  volumes:
    - name: own
      emptyDir: {}
