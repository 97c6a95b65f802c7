#!/bin/sh
# keys.sh FOLDER: makes the builder's key and certificate, unless they are there.
set -eu
[ ! -e "$1/key.pem" ] || exit 0
umask 077
mkdir -p "$1"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 36500 -subj "/CN=Fallwatch builder" \
    -keyout "$1/key.pem" -out "$1/certificate.pem" 2>/dev/null
echo "Made a signing key in $1. Keep it safe: hubs that are flashed with this image take no update without it."
