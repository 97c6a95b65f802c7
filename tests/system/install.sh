#!/bin/sh
# The real programs that the system tests run against: Debian's packages, and mediamtx from conda-forge.
set -eu
cd "$(dirname "$0")/../.."

packages="alsa-utils chromium fonts-dejavu-core gcc libc6-dev libfreenect-bin libfreenect-dev libusb-1.0-0 systemd udev"
if [ "$(dpkg-query -W -f '${db:Status-Status}\n' $packages 2>&1 | sort -u)" != installed ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null
fi

if [ ! -x .tools/bin/mediamtx ]; then
    if ! command -v micromamba >/dev/null; then
        echo "The system tests need micromamba, or mediamtx 1.17.1 at .tools/bin/mediamtx." >&2
        exit 1
    fi
    micromamba create --quiet --yes --prefix "$PWD/.tools" --channel conda-forge mediamtx=1.17.1
fi
