#!/bin/sh
# customise.sh ROOT: mmdebstrap calls this, to turn a plain Debian into a hub.
set -eu
root=$1 source=$FALLWATCH_SOURCE drivers="realsense kinect-v1"
inside() { chroot "$root" env -i PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive "$@"; }

mkdir "$root/tmp/source"
(cd "$source" && tar c --exclude=__pycache__ LICENSE README.md constraints.txt pyproject.toml \
    calibration edge fallwatch models simulator systemd training) | tar x --no-same-owner -C "$root/tmp/source"
chmod -R u=rwX,go=rX "$root/tmp/source"
rm -f "$root/etc/resolv.conf" && cp /etc/resolv.conf "$root/etc/resolv.conf"
cp /etc/ssl/certs/ca-certificates.crt "$root/tmp/authorities.crt"
index=${PIP_INDEX_URL:-$(python3 -m pip config get global.index-url 2>/dev/null || true)}

if [ -n "$FALLWATCH_KINECT_V2" ]; then
    cp -rP "$FALLWATCH_KINECT_V2"/lib/libfreenect2.so* "$root/usr/local/lib"
    cp -r "$FALLWATCH_KINECT_V2/include/libfreenect2" "$root/usr/local/include"
    inside apt-get install -y -qq --no-install-recommends \
        intel-opencl-icd ocl-icd-libopencl1 libturbojpeg0 libusb-1.0-0 libglfw3 libgl1 libva2 libva-drm2 >/dev/null
    inside ldconfig
    if inside ldd /usr/local/lib/libfreenect2.so | grep 'not found' >&2; then
        echo "$FALLWATCH_KINECT_V2: it needs libraries that the image lacks; build it on Debian 12." >&2
        exit 1
    fi
    drivers="$drivers kinect-v2"
fi
inside PIP_CERT=/tmp/authorities.crt PIP_NO_CACHE_DIR=1 ${index:+PIP_INDEX_URL="$index"} \
    /tmp/source/systemd/service.sh install $drivers
inside apt-get purge -y -qq --autoremove gcc g++ libc6-dev libfreenect-dev python3-dev >/dev/null
inside /opt/fallwatch/.venv/bin/python -c "import freenect, pyrealsense2${FALLWATCH_KINECT_V2:+, pylibfreenect2}"

cp -r "$root/tmp/source/systemd/image/files/." "$root"
cp "$FALLWATCH_CERTIFICATE" "$root/etc/rauc/keyring.pem"
mkdir -p "$root/data/fallwatch" "$root/efi" "$root/usr/lib/fallwatch"
ln -s /run/fallwatch-system/wifi.conf "$root/etc/wpa_supplicant/wpa_supplicant-wlan0.conf"
ln -s "$(basename "$root"/boot/vmlinuz-*)" "$root/boot/vmlinuz"
ln -s "$(basename "$root"/boot/initrd.img-*)" "$root/boot/initrd.img"
inside systemctl --quiet enable systemd-networkd systemd-resolved systemd-timesyncd ssh \
    fallwatch-boot fallwatch-screen fallwatch-trial fallwatch-update.path
inside systemctl --quiet disable wpa_supplicant
inside systemctl --quiet mask getty@ serial-getty@ ssh.socket systemd-networkd-wait-online systemd-logind \
    apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer e2scrub_all.timer e2scrub_reap \
    ldconfig systemd-update-done systemd-hwdb-update systemd-journal-catalog-update systemd-sysusers alsa-restore

# numba knows a cached kernel by its source's time, of which the image keeps only whole seconds.
find "$root"/opt/fallwatch/.venv/lib/python3*/site-packages/edge -name '*.py' -exec sh -c \
    'for file; do touch -d "@$(stat -c %Y "$file")" "$file"; done' sh {} +
inside $(cat "$root/etc/fallwatch-numba.env") NUMBA_CACHE_DIR=/usr/lib/fallwatch/kernels /opt/fallwatch/.venv/bin/python \
    -c 'from edge.appliance.warm_up import warm_up; from models import SHIPPED; warm_up(SHIPPED)'
inside /opt/fallwatch/.venv/bin/python /tmp/source/systemd/image/licences.py >"$root/usr/lib/fallwatch/licences.txt"
inside /opt/fallwatch/.venv/bin/python -c 'import importlib.metadata as m; print(m.version("fallwatch"), end="")' \
    >"$root/usr/lib/fallwatch/release"
date -u '++%Y%m%d.%H%M' >>"$root/usr/lib/fallwatch/release"
# Not all of /tmp: mmdebstrap keeps apt's settings there, and without them it would clean this machine's apt.
rm -r "$root/tmp/source" "$root/tmp/authorities.crt"
