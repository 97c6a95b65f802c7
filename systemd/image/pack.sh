#!/bin/sh
# pack.sh ROOT KEYS OUT: the disk image and the update, from the system's tree. It needs no loop device.
set -eu
root=$1 keys=$2 out=$3
here=$(dirname "$0")
# The slots' size is also in files/etc/repart.d, which adds the second slot and the data at the first boot.
text_mb=32 esp_mb=64 slot_mb=1536

mksquashfs "$root" "$out/system.squashfs" -noappend -quiet -no-progress -comp gzip -Xcompression-level 6
if [ "$(stat -c %s "$out/system.squashfs")" -gt $((slot_mb << 20)) ]; then
    echo "The system does not fit a slot of $slot_mb MB; take something out of packages.txt." >&2
    exit 1
fi
"$here/bundle.sh" "$out/system.squashfs" "$(cat "$root/usr/lib/fallwatch/release")" "$keys" "$out/fallwatch.raucb"

disk=$out/fallwatch.img
rm -f "$disk"
truncate -s $((2 + text_mb + esp_mb + slot_mb))M "$disk"
sfdisk --quiet "$disk" <<END
label: gpt
start=1MiB, size=${text_mb}MiB, name=fallwatch-text, type=EBD0A0A2-B9E5-4433-87C0-68B6B72699C7
size=${esp_mb}MiB, name=fallwatch-esp, type=uefi
size=${slot_mb}MiB, name=fallwatch-A, type=4F68BCE3-E8CD-4DB1-96E7-FBCAF984B709
END

text="$disk@@1M" esp="$disk@@$((1 + text_mb))M"
mformat -i "$text" -T $((text_mb << 11)) -h 64 -s 32 -H 2048 -v FALLWATCH ::
# With the mark and the line ends that make every editor keep it as UTF-8.
{ printf '\357\273\277' && sed 's/$/\r/' "$here/fallwatch.txt"; } | mcopy -i "$text" - ::fallwatch.txt

mformat -i "$esp" -F -c 1 -T $((esp_mb << 11)) -h 64 -s 32 -v HUB-BOOT ::
mmd -i "$esp" ::EFI ::EFI/BOOT ::EFI/debian
mcopy -i "$esp" "$root/usr/lib/shim/shimx64.efi.signed" ::EFI/BOOT/BOOTX64.EFI
mcopy -i "$esp" "$root/usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed" ::EFI/BOOT/grubx64.efi
mcopy -i "$esp" "$here/grub.cfg" ::EFI/debian/grub.cfg
{ echo '# GRUB Environment Block' && yes '#' | tr -d '\n'; } | head -c 1024 | mcopy -i "$esp" - ::EFI/debian/grubenv

dd if="$out/system.squashfs" of="$disk" bs=1M seek=$((1 + text_mb + esp_mb)) conv=notrunc status=none
pigz -1 --keep --force "$disk"
cp "$root/usr/lib/fallwatch/licences.txt" "$out"
(cd "$out" && sha256sum fallwatch.img.gz fallwatch.raucb >SHA256SUMS && du -h fallwatch.img.gz fallwatch.raucb)
