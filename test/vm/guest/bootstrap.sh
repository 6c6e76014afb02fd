#!/bin/bash
# Installs the guest's packages in the folder $1. This is the slow half of the build.
set -euo pipefail
root=$1

SUITE=trixie
# Image volumes, recursive read-only mounts and user namespaces need containerd 2, which trixie lacks.
CONTAINERD_SUITE=forky
PACKAGES=(
  linux-image-cloud-amd64 tiny-initramfs kmod systemd systemd-sysv dbus iproute2 procps busybox-static
  containerd runc crun containernetworking-plugins
  nfs-kernel-server cifs-utils e2fsprogs xfsprogs dmsetup attr
  selinux-policy-default policycoreutils selinux-utils
)

# shellcheck disable=SC2016 # apt expands it.
archive=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p)
[[ -n $archive ]] || { echo 'apt knows no Debian archive; run apt-get update' >&2; exit 1; }
source_line() { echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $archive $1 main"; }

# This machine's apt fetches it, with package lists apart from its own.
upgrade_containerd() (
  mkdir -p "$root/tmp/apt/lists/partial"
  cd "$root/tmp/apt"
  source_line "$CONTAINERD_SUITE" >sources.list
  apt=(apt-get -qq -o "Dir::Etc::sourcelist=$PWD/sources.list" -o Dir::Etc::sourceparts=- -o "Dir::Cache=$PWD"
    -o "Dir::State::lists=$PWD/lists" -o Dir::State::status=/dev/null -o APT::Sandbox::User=root)
  "${apt[@]}" update --error-on=any
  "${apt[@]}" download containerd
  dpkg-deb --fsys-tarfile containerd_*.deb | tar --extract --directory "$root" ./usr/bin
  rm -r "$root/tmp/apt"
)

# In namespaces of its own, no mount or daemon of a package's script outlives the build.
unshare --mount --pid --fork --mount-proc mmdebstrap --mode=root --variant=apt \
  --aptopt='Acquire::Retries "3"' \
  --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/etc/kernel/postinst.d/*' \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --include="${PACKAGES[*]}" "$SUITE" "$root" "$(source_line "$SUITE")"
upgrade_containerd
