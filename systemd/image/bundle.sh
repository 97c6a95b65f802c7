#!/bin/sh
# bundle.sh SYSTEM.squashfs RELEASE KEYS OUT.raucb: an update, signed with key.pem and certificate.pem in KEYS.
set -eu
folder=$(mktemp -d "$4.XXXXXX")
trap 'rm -rf "$folder"' EXIT
cp --reflink=auto "$1" "$folder/system.img"
printf '[update]\ncompatible=fallwatch-x86-64\nversion=%s\n[bundle]\nformat=verity\n[image.system]\nfilename=system.img\n' \
    "$2" >"$folder/manifest.raucm"
rm -f "$4"
rauc bundle --key="$3/key.pem" --cert="$3/certificate.pem" --mksquashfs-args="-noD -noF" "$folder" "$4" >/dev/null
chmod 644 "$4"
