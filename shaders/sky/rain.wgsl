// Streaks that fall in a shell around the camera. The normal holds each one's direction; uv1 two random numbers.

#include "common.wgsl"

struct Weather {
    rain: f32,
}

@group(2) @binding(2) var<uniform> weather: Weather;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) color: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let level = normalize(in.normal.xz + 1e-6);
    let nearness = 0.4 + 0.6 * in.uv1.x;
    let height = 1.2 - 2.4 * fract(17.0 * in.uv1.y + frame.time * nearness) + 0.05 * nearness * in.uv.y;
    let clip = frame.view_projection * vec4f(level.x + 0.1 * height, height, level.y, 0.0);
    let falls = f32(in.uv1.y < weather.rain);
    let position = nudged(vec4f(clip.xy, 0.0, clip.w), vec2f(in.uv.x * 0.002 * nearness * falls, 0.0));
    return Varyings(position, in.uv, vec4f(0.25 + 0.8 * frame.fog_color, 0.5 * nearness));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let fade = saturate(1.0 - in.offset * in.offset);
    return vec4f(in.color.rgb, in.color.a * fade.x * fade.y);
}
