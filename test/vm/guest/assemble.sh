#!/bin/bash
# Turns the installed packages in the folder $1 into vmlinuz, initrd and disk, in the folder $2.
set -euo pipefail
umask 022
root=$1 out=$2
kernel=$(ls "$root/usr/lib/modules")

# Debian's kernel has its disk drivers as modules. Loading them is all that the first process does.
make_initrd() {
  local tree=$out/initrd-tree number=10 verb module
  mkdir -p "$tree"/{dev,disk,modules}
  cp "$root/usr/bin/busybox" "$tree"
  chroot "$root" modprobe --set-version "$kernel" --show-depends --all virtio_pci virtio_blk ext4 | awk '!seen[$2]++' |
    while read -r verb module _; do
      number=$((number + 1))
      [[ $verb != insmod ]] || xz --decompress <"$root$module" >"$tree/modules/$number.ko"
    done
  install /dev/stdin "$tree/init" <<'INIT'
#!/busybox sh
for module in /modules/*; do /busybox insmod "$module"; done
/busybox mount -t devtmpfs none /dev
until /busybox mount -t ext4 /dev/vda /disk; do /busybox sleep 0.2; done
exec /busybox switch_root /disk /usr/lib/systemd/systemd --unit=guest.service
INIT
  (cd "$tree" && find . | ./busybox cpio -o -H newc >"$out/initrd")
  rm -r "$tree"
}

# systemd starts this unit in place of a whole system, which would take minutes under emulation.
add_units() {
  local units=$root/etc/systemd/system
  mkdir -p "$root/lab"
  cat >"$units/guest.service" <<'UNIT'
[Unit]
Wants=dbus.service systemd-journald.service systemd-tmpfiles-setup.service
After=dbus.service
[Service]
Type=oneshot
RemainAfterExit=yes
StandardOutput=tty
TTYPath=/dev/console
ExecStart=mount -o ro /dev/vdb /lab
ExecStart=bash /lab/boot.sh
UNIT
  for target in sysinit timers sockets; do
    rm -rf "$root/usr/lib/systemd/system/$target.target.wants" "$units/$target.target.wants"
  done
  rm -f "$root"/usr/lib/systemd/system-generators/*
  printf '[Manager]\nDefaultTimeoutStartSec=infinity\n' >"$root/etc/systemd/system.conf"
  tr -d - </proc/sys/kernel/random/uuid >"$root/etc/machine-id"
  echo vm >"$root/etc/hostname"
  echo '127.0.0.1 localhost vm' >"$root/etc/hosts"
  : >"$root/etc/resolv.conf"
}

# The tests are about containers. Debian's policy would also stop a kubelet that it did not install.
confine_only_containers() {
  local domain
  "$root/usr/bin/busybox" bzcat "$root"/var/lib/selinux/default/active/modules/100/*/cil |
    grep -oP '\(typeattributeset domain \(\K[^()]+' | xargs -n 1 | sort -u | while read -r domain; do
    [[ $domain == container_t || $domain == spc_t ]] || echo "(optional free_$domain (typepermissive $domain))"
  done >"$root/root/permissive.cil"
  chroot "$root" semodule --noreload --store default --install /root/permissive.cil
  chroot "$root" setfiles -F -m /etc/selinux/default/contexts/files/file_contexts /
}

chroot "$root" depmod "$kernel"
cp "$root/boot/vmlinuz-$kernel" "$out/vmlinuz"
make_initrd
add_units
confine_only_containers
mkfs.ext4 -q -F -d "$root" "$out/disk" 4G
