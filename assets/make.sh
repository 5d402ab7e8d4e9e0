#!/bin/sh
# Draws icon.png and icon.ico again, from icon.frag. The argument is the program to use; ffmpeg joins the sizes.
set -eu
slicelight=${1:-slicelight}
here=$(dirname "$0")
sizes=$(mktemp -d)
trap 'rm -rf "$sizes"' EXIT

set --
for side in 16 24 32 48 64 256; do
    "$slicelight" capture "$here/icon.frag" --transparent --size "${side}x$side" -o "$sizes/$side.png"
    set -- "$@" -i "$sizes/$side.png"
done
ffmpeg -nostdin -loglevel error -y "$@" -map 0 -map 1 -map 2 -map 3 -map 4 -map 5 -codec copy "$here/icon.ico"
cp "$sizes/64.png" "$here/icon.png"
