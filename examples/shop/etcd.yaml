# An emptyDir is 0777, and this version of etcd starts only in a directory that is 0700.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: etcd
  namespace: shop
spec:
  serviceName: etcd
  selector:
    matchLabels: {app: etcd}
  template:
    metadata:
      labels: {app: etcd}
    spec:
      containers:
        - name: etcd
          image: etcd:3.4.10
          command: [etcd, --data-dir=/var/lib/etcd]
          volumeMounts:
            - name: data
              mountPath: /var/lib/etcd
      volumes:
        - name: data
          emptyDir: {}
