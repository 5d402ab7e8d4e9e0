// Passes over the whole picture: the four steps of bloom, and overall brightness.

#include "../common.wgsl"

struct Finish {
    bloom_amount: f32,
    bloom_spread: f32,
    gain: f32,
}

@group(2) @binding(0) var<uniform> finish: Finish;
@group(2) @binding(1) var source: texture_2d<f32>;
@group(2) @binding(2) var source_sampler: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    // Across the whole picture, even when one tile of it is drawn.
    @location(0) uv: vec2f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let whole = (in.uv - frame.crop.zw) / frame.crop.xy;
    return Varyings(vec4f(in.uv, 0.0, 1.0), whole * vec2f(0.5, -0.5) + 0.5);
}

fn read(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, source_sampler, uv, 0.0).rgb;
}

// Only what is brighter than this blooms.
const THRESHOLD = 0.55;

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
#if PICK
    let a = 0.25 * vec2f(dpdx(in.uv.x), dpdy(in.uv.y));
    let b = a * vec2f(1.0, -1.0);
    let mean = 0.25 * (read(in.uv + a) + read(in.uv - a) + read(in.uv + b) + read(in.uv - b));
    let brightness = max(mean.r, max(mean.g, mean.b));
    let excess = saturate((brightness - THRESHOLD) / (1.0 - THRESHOLD));
    return vec4f(mean * excess * excess, 1.0);
#endif
#if BLUR
#if ACROSS
    let axis = vec2f(frame.screen_size.y * frame.screen_size.z, 0.0);
#else
    let axis = vec2f(0.0, 1.0);
#endif
    // A Gaussian, at steps of half a deviation.
    let stride = 0.5 * finish.bloom_spread * axis;
    var sum = 0.2042 * read(in.uv);
    sum += 0.1802 * (read(in.uv + stride) + read(in.uv - stride));
    sum += 0.1238 * (read(in.uv + 2.0 * stride) + read(in.uv - 2.0 * stride));
    sum += 0.0663 * (read(in.uv + 3.0 * stride) + read(in.uv - 3.0 * stride));
    sum += 0.0276 * (read(in.uv + 4.0 * stride) + read(in.uv - 4.0 * stride));
    return vec4f(sum, 1.0);
#endif
#if ADD
    return vec4f(read(in.uv) * finish.bloom_amount, 0.0);
#endif
#if GAIN
    // The blend doubles it.
    return vec4f(vec3f(0.5 * finish.gain), 0.5);
#endif
}
