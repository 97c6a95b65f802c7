#!/bin/sh
# service.sh install [DRIVER...] | remove: the hub as a service of this Debian, Ubuntu or Raspberry Pi OS.
set -eu
umask 022
source=$(cd "$(dirname "$0")/.." && pwd)
venv=/opt/fallwatch/.venv
unit=/etc/systemd/system/fallwatch.service
rules=/etc/udev/rules.d/99-fallwatch.rules
users=/etc/sysusers.d/fallwatch.conf
command=/usr/local/bin/fallwatch

fail() { echo "$1" >&2 && exit 1; }
if_booted() { [ ! -d /run/systemd/system ] || "$@"; }

install_service() {
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "This system's python3 is older than 3.11; use Debian 12, Ubuntu 24.04 or later."
    [ $# -gt 0 ] || [ "$(uname -m)" != x86_64 ] || set -- realsense
    if grep -qs 'Raspberry Pi' /proc/device-tree/model; then set -- "$@" pi; fi
    packages="alsa-utils libusb-1.0-0 python3-venv"
    for driver; do
        case $driver in
        realsense) ;;
        kinect-v1) packages="$packages gcc libc6-dev libfreenect-dev python3-dev" ;;
        kinect-v2) packages="$packages g++ python3-dev" ;;
        pi) packages="$packages gcc libc6-dev python3-dev swig" ;;
        *) fail "$driver: no such driver; name realsense, kinect-v1 or kinect-v2." ;;
        esac
    done
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $packages >/dev/null

    # Built from a copy, so that root leaves nothing in the checkout.
    copy=$(mktemp -d)
    trap 'rm -rf "$copy"' EXIT
    (cd "$source" && cp -r LICENSE README.md pyproject.toml calibration edge fallwatch models simulator training "$copy")
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --constraint "$source/constraints.txt" "$copy"
    for driver; do "$source/systemd/driver.sh" "$venv" "$driver"; done

    ln -sf "$venv/bin/fallwatch" "$command"
    install -D -m 644 "$source/systemd/fallwatch.sysusers" "$users"
    install -D -m 644 "$source/systemd/99-fallwatch.rules" "$rules"
    install -D -m 644 "$source/systemd/fallwatch.service" "$unit"
    systemd-sysusers
    systemctl --quiet enable fallwatch
    if_booted udevadm control --reload
    if_booted udevadm trigger
    if_booted systemctl daemon-reload
    if_booted echo "Starting. The first time takes a minute or two."
    if_booted systemctl restart fallwatch
    if_booted sleep 3
    if_booted "$command" claim
}

remove_service() {
    if [ -e "$unit" ]; then
        if_booted systemctl stop fallwatch
        systemctl --quiet disable fallwatch
    fi
    rm -rf "$unit" "$rules" "$users" "$command" "$venv" /var/cache/fallwatch
    rmdir /opt/fallwatch 2>/dev/null || true
    if_booted systemctl daemon-reload
    echo "Removed. Its settings and history are still in /var/lib/fallwatch, with the user that owns them."
}

[ "$(id -u)" = 0 ] || fail "This needs root; put sudo before the command."
command -v systemctl >/dev/null && command -v apt-get >/dev/null || fail "This needs a system with apt and systemd."
action=${1:-} && shift
case $action in
install | remove) "${action}_service" "$@" ;;
*) fail "Say install or remove." ;;
esac
