#!/bin/sh
# driver.sh VENV NAME: adds the binding for realsense, kinect-v1, kinect-v2 or pi to an environment.
set -eu
pip="$1/bin/pip install --quiet --disable-pip-version-check --constraint $(dirname "$0")/../constraints.txt"
wanted() {
    "$1/bin/python" -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["project"]["optional-dependencies"][sys.argv[1]])' "$2" <"$(dirname "$0")/../pyproject.toml"
}

case $2 in
realsense | kinect-v1 | pi) $pip $(wanted "$1" "$2") ;;
kinect-v2)
    # The binding builds only with an old Cython and setuptools, against a libfreenect2 that you have installed.
    export LIBFREENECT2_INSTALL_PREFIX="${LIBFREENECT2_INSTALL_PREFIX:-/usr/local}" CYTHON_FORCE_REGEN=1
    "$1/bin/pip" install --quiet cython==0.29.37 'setuptools<81' wheel
    "$1/bin/pip" install --no-build-isolation $(wanted "$1" "$2")
    ;;
*) echo "$2: no such driver; name realsense, kinect-v1, kinect-v2 or pi." >&2 && exit 1 ;;
esac
