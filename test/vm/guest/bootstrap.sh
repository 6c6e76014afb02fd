#!/bin/bash
# Installs the guest's packages in the folder $1. This is the slow half of the build.
set -euo pipefail
root=$1

SUITE=trixie
PACKAGES=(
  linux-image-cloud-amd64 tiny-initramfs kmod systemd systemd-sysv dbus iproute2 procps busybox-static
  containerd runc crun containernetworking-plugins
  nfs-kernel-server cifs-utils e2fsprogs xfsprogs dmsetup attr
  selinux-policy-default policycoreutils selinux-utils
)

# shellcheck disable=SC2016 # apt expands it.
archive=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
[[ -n $archive ]] || { echo 'apt knows no Debian archive; run apt-get update' >&2; exit 1; }

# In namespaces of its own, no mount or daemon of a package's script outlives the build.
unshare --mount --pid --fork --mount-proc mmdebstrap --mode=root --variant=apt \
  --aptopt='Acquire::Retries "3"' \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/etc/kernel/postinst.d/*' \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --include="${PACKAGES[*]}" "$SUITE" "$root" \
  "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $SUITE main"
