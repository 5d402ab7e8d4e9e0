// One small quad for each star. The normal holds its direction and uv1.x its brightness.

#include "common.wgsl"

struct Stars {
    stars: f32,
}

@group(2) @binding(2) var<uniform> night: Stars;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) offset: vec2f,
    @location(1) brightness: f32,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    // A star is never much smaller than a pixel; it dims instead.
    let pixel = 2.0 * frame.screen_size.w * frame.crop.y / frame.projection[1].y;
    let size = max(0.002 + 0.0015 * in.uv1.x, 1.3 * pixel);
    let brightness = night.stars * in.uv1.x * min(0.004 / size, 1.0) * clear_sky(in.normal, 1.0) * smoothstep(0.0, 0.2, in.normal.y);
    return Varyings(nudged(at_infinity(in.normal), in.uv * size), in.uv, brightness);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(0.9, 0.95, 1.0, saturate(1.3 * in.brightness * saturate(1.0 - length(in.offset))));
}
