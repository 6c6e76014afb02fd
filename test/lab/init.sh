#!/bin/bash
# Process 1 of a node. It moves into a root file system of the node's own, so that no hostPath volume can
# reach this machine's files, and starts the node's services. When it ends, the kernel ends them all.
set -euo pipefail
source "$(dirname "$0")/cgroups.sh"

lend() { mount --bind -o ro,X-mount.mkdir "$1" "$2"; }

make_folders() {
  mkdir -p etc/cni/net.d etc/kubernetes/manifests mnt opt/lab root var/lib var/log
  install -d -m 1777 tmp
  for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$folder"; done
  ln -s /run var/run
  mount -t tmpfs -o mode=0755,X-mount.mkdir tmpfs run
  mount --bind -o X-mount.mkdir "$LAB_DIR/state" lab
}

lend_programs() {
  lend /usr usr
  lend "$KUBERNETES_BIN" opt/lab/kubernetes
  if [[ -n $RUNC_PREFIX ]]; then # It finds its libraries by their full path.
    lend "$RUNC_PREFIX" ".$RUNC_PREFIX"
    ln -s "$RUNC_PREFIX" opt/lab/runc
  fi
  touch opt/lab/node
  mount --bind -o ro "$NODE_JS" opt/lab/node
  ln -s /usr/bin/bash opt/lab/sh
}

write_etc() {
  for file in alternatives group ld.so.cache os-release passwd; do cp -a "/etc/$file" etc; done
  tr -d - </proc/sys/kernel/random/uuid >etc/machine-id
  echo -e "127.0.0.1 localhost\n$NODE_ADDRESS $NODE" >etc/hosts
  touch etc/resolv.conf
  cp "lab/$NODE/pods.conflist" etc/cni/net.d
}

make_devices() {
  mount -t tmpfs -o mode=0755,X-mount.mkdir tmpfs dev
  for device in null=1,3 zero=1,5 full=1,7 random=1,8 urandom=1,9 kmsg=1,11 tty=5,0 fuse=10,229; do
    IFS='=,' read -r name major minor <<<"$device"
    mknod -m 0666 "dev/$name" c "$major" "$minor"
  done
  mknod -m 0600 dev/lab-block b 7 255 # An unused loop device, for hostPath volumes of type BlockDevice.
  mount -t devpts -o newinstance,ptmxmode=0666,X-mount.mkdir devpts dev/pts
  install -d -m 1777 dev/shm
  ln -s pts/ptmx dev/ptmx
  ln -s /proc/self/fd dev/fd
  ln -s fd/0 dev/stdin
  ln -s fd/1 dev/stdout
  ln -s fd/2 dev/stderr
}

# The kubelet would write these settings, which belong to the whole machine. A file on top takes the write.
shield_sysctl() {
  local stand_in=run/lab-sysctl/${1##*/}
  mkdir -p run/lab-sysctl
  echo "$2" >"$stand_in"
  mount --bind "$stand_in" "proc/sys/$1"
}

mount_kernel_file_systems() {
  mount -t proc -o X-mount.mkdir proc proc
  mount -t sysfs -o X-mount.mkdir sysfs sys
  mount_cgroups sys/fs/cgroup
  shield_sysctl kernel/keys/root_maxbytes 25000000
  shield_sysctl kernel/keys/root_maxkeys 1000000
  shield_sysctl kernel/panic 10
  shield_sysctl kernel/panic_on_oops 1
  shield_sysctl vm/overcommit_memory 1
  shield_sysctl vm/panic_on_oom 0
}

make_network() {
  ip link set lo up
  ip link add lab0 up type bridge
  ip address add "$NODE_ADDRESS/32" dev lab0
}

# pivot_root takes only a mount point.
mkdir "$LAB_DIR/$NODE"
mount --bind "$LAB_DIR/$NODE" "$LAB_DIR/$NODE"
cd "$LAB_DIR/$NODE"
make_folders
lend_programs
write_etc
make_devices
mount_kernel_file_systems
pivot_root . mnt
cd /
umount --lazy /mnt
mount --make-rshared /
hostname "$NODE"
[[ $NODE != node-1 ]] || make_network

for service in "/lab/$NODE"/*.service; do
  {
    sh "$service" || true
    touch "${service%.service}.ended"
  } &>"${service%.service}.log" &
done
while [[ -e /lab/running ]]; do sleep 0.5; done
