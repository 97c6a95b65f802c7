#!/bin/sh
# root.sh FOLDER CERTIFICATE [KINECT_V2]: makes the system's tree, which takes updates signed by that certificate.
set -eu
umask 022
root=$1 certificate=$2 kinect_v2=${3:-}
here=$(cd "$(dirname "$0")" && pwd)
suite=bookworm

if [ -n "$kinect_v2" ] && ! { [ -e "$kinect_v2/lib/libfreenect2.so" ] && [ -d "$kinect_v2/include/libfreenect2" ]; }; then
    echo "$kinect_v2: holds no lib/libfreenect2.so and include/libfreenect2; name the folder that it was installed to." >&2
    exit 1
fi

# This machine's Debian mirrors, with the security updates that hold the kernel. With none, mmdebstrap has its own.
mirrors() {
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Label: $1" | sort -u | head -n 1
}
apt-get update -qq || true
set --
if [ -n "$(mirrors Debian)" ] && [ -n "$(mirrors Debian-Security)" ]; then
    set -- "deb $(mirrors Debian) $suite main non-free-firmware" \
        "deb $(mirrors Debian-Security) $suite-security main non-free-firmware"
fi

rm -rf --one-file-system "$root"
export FALLWATCH_SOURCE="$here/../.." FALLWATCH_CERTIFICATE="$certificate" FALLWATCH_KINECT_V2="$kinect_v2"
mmdebstrap --variant=apt --architectures=amd64 --components=main,non-free-firmware \
    --include="$(grep -v '^#' "$here/packages.txt" | xargs)" \
    --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    --dpkgopt='path-exclude=/lib/firmware/nvidia/*' \
    --setup-hook='mkdir -p "$1/etc" && cp -r "$FALLWATCH_SOURCE/systemd/image/files/etc/initramfs-tools" "$1/etc"' \
    --customize-hook='"$FALLWATCH_SOURCE/systemd/image/customise.sh" "$1"' \
    "$suite" "$root" "$@"

# Nothing of the machine that built it stays.
rm -rf "$root"/etc/apt/sources.list* "$root"/etc/apt/apt.conf.d/99mmdebstrap "$root"/etc/ssh/ssh_host_* \
    "$root"/var/log/* "$root"/var/cache/* "$root"/root/.cache "$root"/var/lib/dbus/machine-id
: >"$root/etc/machine-id"
rm -f "$root/etc/hostname"
ln -sf ../run/systemd/resolve/stub-resolv.conf "$root/etc/resolv.conf"
