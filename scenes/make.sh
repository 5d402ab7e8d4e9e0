#!/bin/sh
# Makes the environments in this folder again. The argument is the program to use.
set -eu
slicelight=${1:-slicelight}
here=$(dirname "$0")

make() {
    name=$1
    format=$2
    shift 2
    for value; do
        set -- "$@" --set "$value"
        shift
    done
    "$slicelight" new --force --format "$format" -o "$here/$name/ENVIRO.DAT" "$@"
}

make noon psp-legends

# Only reflections have clouds, which stand in for softboxes.
make studio psp-legends \
    fog.color=0.8,0.8,0.82 fog.enabled=false bloom.enabled=false \
    light.ambient=0.66,0.66,0.68 light.diffuse=0.56,0.55,0.52 light.specular=1,0.98,0.94 \
    paint.zenith=0.5,0.5,0.52 paint.glow=0.95,0.95,0.95 paint.cloud_color=1,1,1 paint.cloud_shade=1,1,1 paint.cloud_cover=0.5
scratch=$(mktemp -d)
"$slicelight" export "$here/studio/ENVIRO.DAT" -o "$scratch/cloudy"
"$slicelight" edit "$here/studio/ENVIRO.DAT" -o "$scratch/ENVIRO.DAT" --texture "2=$(echo "$scratch"/cloudy/2*.png)" \
    --set paint.zenith=0.5,0.5,0.52 --set paint.glow=0.95,0.95,0.95 --set paint.cloud_cover=0
cp "$scratch/ENVIRO.DAT" "$here/studio"
rm -r "$scratch"

make sunset psp-legends \
    sun.direction=-0.94,0.22,0.26 sun.size=26 sun.copies=5 sun.color=1,0.66,0.3 sun.core_color=1,0.95,0.75 \
    corona.color=1,0.62,0.32 corona.size_x=150 corona.size_y=110 \
    light.ambient=0.43,0.37,0.48 light.diffuse=1.15,0.66,0.3 light.specular=1,0.66,0.34 light.specular_intensity=1.1 \
    fog.color=0.9,0.6,0.48 fog.start=40 fog.end=3400 bloom.amount=70 bloom.blur=2 \
    paint.zenith=0.16,0.22,0.5 paint.glow=1,0.68,0.3 paint.cloud_color=1,0.72,0.48 paint.cloud_shade=0.5,0.34,0.46 \
    paint.cloud_cover=0.46 paint.seed=3

make fog ps2 \
    fog.color=0.76,0.79,0.8 fog.distance=190 fog.strength=1 fog.sky=0.8 \
    light.direction=0.5,-0.42,0.76 light.color=0.5,0.49,0.45 light.specular_intensity=0.5 \
    sun.color=1,0.97,0.88 corona.intensity=0.35 corona.radius=0.3 \
    paint.zenith=0.6,0.67,0.74 paint.cloud_cover=0.6 paint.seed=5

make night ps2 \
    fog.color=0.07,0.11,0.2 fog.distance=900 fog.strength=0.75 \
    light.direction=0.42,-0.4,0.81 light.color=0.36,0.46,0.72 light.specular_intensity=1.1 \
    sun.color=0.17,0.185,0.21 corona.intensity=4.4 corona.radius=0.07 paint.moon=true paint.stars=1 \
    paint.zenith=0.02,0.04,0.13 paint.horizon=0.11,0.17,0.32 paint.glow=0.17,0.25,0.42 \
    paint.cloud_color=0.2,0.26,0.4 paint.cloud_shade=0.06,0.09,0.17 paint.cloud_cover=0.3 paint.seed=2
