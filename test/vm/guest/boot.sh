#!/bin/bash
# Runs in the guest once systemd is up. /lab holds this script, the kubelet and what belongs to the cluster.
set -eu

modprobe --all virtio_net overlay veth
ip link set lo up
ip link set eth0 up
ip address add 10.0.2.15/24 dev eth0
ip route add default via 10.0.2.2

install -D /lab/containerd.toml /etc/containerd/config.toml
install -D /lab/pods.conflist /etc/cni/net.d/pods.conflist
mkdir -p /var/lib/kubelet /var/lib/containerd /var/log/pods
restorecon /var/lib/kubelet /var/lib/containerd /var/log/pods
systemctl start containerd
ctr --namespace k8s.io images import /lab/image.tar
systemd-run --unit=kubelet --property=Restart=always --setenv=GOGC=400 \
  /lab/kubelet --config=/lab/kubelet.json --kubeconfig=/lab/kubeconfig --housekeeping-interval=1m
# A root shell for the tests. Only the cluster's own network namespace can reach it.
systemd-run --unit=shell systemd-socket-activate --inetd --accept --listen=2222 --setenv=PATH bash
