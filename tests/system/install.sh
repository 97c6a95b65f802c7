#!/bin/sh
# The real programs that the system tests run against: Debian's packages, and three from conda-forge.
set -eu
cd "$(dirname "$0")/../.."

systemd/apt.sh alsa-utils chromium fonts-dejavu-core gcc libc6-dev libfreenect-bin libfreenect-dev libusb-1.0-0 \
    mosquitto strace systemd udev

if ! { [ -x .tools/bin/mediamtx ] && [ -x .tools/bin/ntfy ] && [ -x .tools/bin/prometheus ]; }; then
    if ! command -v micromamba >/dev/null; then
        echo "The system tests need micromamba, or mediamtx, ntfy, prometheus and promtool in .tools/bin." >&2
        exit 1
    fi
    micromamba create --quiet --yes --prefix "$PWD/.tools" --channel conda-forge \
        mediamtx=1.17.1 ntfy=2.21.0 prometheus=2.34.0
fi
