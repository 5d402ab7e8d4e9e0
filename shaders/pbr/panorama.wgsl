// A panorama behind the scene.

#include "../common.wgsl"
#include "display.wgsl"

struct Panorama {
    display_exposure: f32,
    // The cosine and sine of the panorama's rotation.
    rotation: vec2f,
}

@group(2) @binding(0) var<uniform> panorama: Panorama;
@group(2) @binding(1) var image: texture_2d<f32>;
@group(2) @binding(2) var image_sampler: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn vertex(@location(2) uv: vec2f) -> Varyings {
    let lens = frame.projection;
    // An orthographic camera looks one way only.
    let slopes = (uv + lens[2].xy) / vec2f(lens[0].x, lens[1].y) * -lens[2].w;
    let ray = (frame.view_inverse * vec4f(slopes, -1.0, 0.0)).xyz;
    let turn = panorama.rotation;
    return Varyings(vec4f(uv, 1.0, 1.0), vec3f(turn.x * ray.x - turn.y * ray.z, ray.y, turn.y * ray.x + turn.x * ray.z));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let uv = vec2f(0.5 + atan2(-in.ray.x, in.ray.z + 1e-9) / TAU, 2.0 * atan2(length(in.ray.xz), in.ray.y) / TAU);
    let light = textureSampleLevel(image, image_sampler, uv, 0.0).rgb;
    return vec4f(displayed(light, panorama.display_exposure), 1.0);
}
