#!/usr/bin/env bash
# Usage: build.sh ROOT PACKAGE...
# Fills ROOT with Debian packages and the libraries that they need, and with busybox for the tools that they lack.
set -euo pipefail
root=$1
shift
downloads=$(mktemp -d)
trap 'rm -rf "$downloads"' EXIT
umask 022

mkdir -p "$root"/usr/{bin,sbin,lib,lib64} "$root"/{etc,run,tmp,var}
chmod 1777 "$root/tmp"
for merged in bin sbin lib lib64; do ln -s "usr/$merged" "$root/$merged"; done
ln -s /run "$root/var/run"

# The machine's lists of packages may be missing, or name versions that are gone.
apt-get -qq update
# As if nothing were installed. Of what that would bring, only libraries count, less those of optional features.
mapfile -t libraries < <(
  apt-get --simulate --no-install-recommends -o Dir::State::status=/dev/null install "$@" |
    sed -n 's/^Inst \(lib[^ ]*\|zlib1g\) .*/\1/p' | grep -v -e llvm -e libz3 -e perl
)
(cd "$downloads" && apt-get -qq -o APT::Sandbox::User=root download "$@" "${libraries[@]}")
for package in "$downloads"/*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --exclude=./usr/share/{doc,man,locale} --directory "$root"
done

cp /bin/busybox "$root/usr/bin/"
for tool in $(/bin/busybox --list); do
  [[ -e $root/usr/bin/$tool ]] || ln -s busybox "$root/usr/bin/$tool"
done
