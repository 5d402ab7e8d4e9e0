// Passes over the whole picture: the four steps of bloom.

#include "../common.wgsl"

struct Post {
    bloom_amount: f32,
    bloom_spread: f32,
}

@group(2) @binding(0) var<uniform> post: Post;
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
const THRESHOLD = 0.7;

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
#if THRESHOLD
    let a = 0.25 * vec2f(dpdx(in.uv.x), dpdy(in.uv.y));
    let b = a * vec2f(1.0, -1.0);
    let mean = 0.25 * (read(in.uv + a) + read(in.uv - a) + read(in.uv + b) + read(in.uv - b));
    let brightness = max(mean.r, max(mean.g, mean.b));
    let excess = saturate((brightness - THRESHOLD) / (1.0 - THRESHOLD));
    return vec4f(mean * excess * excess, 1.0);
#endif
#if BLUR
    let size = vec2f(textureDimensions(source));
#if HORIZONTAL
    let texel = vec2f(1.0 / size.x, 0.0);
#else
    let texel = vec2f(0.0, 1.0 / size.y);
#endif
    // A Gaussian. A read between two texels weighs both, and a very wide blur spaces its reads out.
    let deviation = clamp(abs(post.bloom_spread) * size.y, 0.2, size.y);
    let stride = max(1.0, deviation / 16.0);
    var sum = vec4f(read(in.uv), 1.0);
    var near = stride;
    loop {
        let pair = vec2f(near, near + stride) / deviation;
        let weights = exp(-0.5 * pair * pair);
        let offset = (near + stride * weights.y / (weights.x + weights.y)) * texel;
        sum += (weights.x + weights.y) * vec4f(read(in.uv + offset) + read(in.uv - offset), 2.0);
        near += 2.0 * stride;
        if !(near < 2.6 * deviation) {
            break;
        }
    }
    return vec4f(sum.rgb / sum.a, 1.0);
#endif
#if ADD
    return vec4f(read(in.uv) * post.bloom_amount, 0.0);
#endif
}
