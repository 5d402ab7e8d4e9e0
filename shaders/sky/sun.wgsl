// The sun's disc and its halo of copies, behind the clouds.

#include "common.wgsl"

struct Sun {
    sun_color: vec3f,
    sun_copies: f32,
    sun_core_color: vec3f,
    sun_size: vec2f,
    sun_veil: f32,
}

@group(2) @binding(2) var<uniform> sun: Sun;

struct Varyings {
    @builtin(position) position: vec4f,
    // From the centre, in the disc's radii.
    @location(0) offset: vec2f,
    @location(1) ray: vec3f,
}

// Each copy is larger than the last by this many radii.
const GROWTH = 0.6;

fn reach() -> f32 {
    return 1.0 + GROWTH * min(sun.sun_copies, 64.0);
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let offset = in.uv * reach();
    let center = at_infinity(frame.sun_direction);
    let ray = frame.sun_direction + center.w * (frame.view_inverse * vec4f(offset * sun.sun_size, 0.0, 0.0)).xyz;
    return Varyings(nudged(center, offset * sun.sun_size), offset, ray);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let radius = length(in.offset);
    let disc = 1.0 - smoothstep(0.85, 1.0, radius);
    // The copies that reach this far, each fainter than the last.
    let copies = clamp((reach() - radius) / GROWTH, 0.0, sun.sun_copies);
    let halo = 1.0 - exp(-0.3 * copies * copies / max(sun.sun_copies, 1.0));
    let color = mix(sun.sun_core_color, sun.sun_color, smoothstep(0.35, 0.85, radius));
    return vec4f(color, max(disc, halo) * clear_sky(in.ray, sun.sun_veil));
}
