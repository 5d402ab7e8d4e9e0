// Burnout's dome. The gradient table is read at each vertex, and only the clouds at each pixel.

#include "common.wgsl"

struct Sky {
    progress: f32,
}

@group(2) @binding(2) var gradient: texture_2d<f32>;
@group(2) @binding(3) var gradient_sampler: sampler;
@group(2) @binding(4) var<uniform> sky: Sky;

struct Varyings {
    @builtin(position) position: vec4f,
    // The sky's colour, and the share of fog over it.
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
}

fn table(column: f32, row: f32) -> vec4f {
    return textureSampleLevel(gradient, gradient_sampler, (vec2f(column, row) + 0.5) / 32.0, 0.0);
}

// The mesh turns with the sun, so that its vertices stay on the mask's texels.
// uv.x is turns from the sun; uv.y runs from -1 at the nadir to 1 at the zenith.
@vertex
fn vertex(in: Vertex) -> Varyings {
    let turns = azimuth(frame.sun_direction) + in.uv.x;
    let e = in.uv.y;
    let height = 2.0 * e - e * abs(e);
    let radius = 1.0 - e * e;
    let direction = vec3f(radius * cos(TAU * turns), height, radius * sin(TAU * turns));

    let row = 24.0 - height * select(8.0, 24.0, e > 0.0);
    let altitude = 1.0 - sqrt(max(1.0 - frame.sun_direction.y, 0.0));
    let glow = table(15.5 + 32.0 * in.uv.x, min(24.0, 24.0 * (0.5 - e + altitude))).a;
    let shift = 15.0 * sky.progress;
    let color = mix(table(shift, row).rgb, table(16.0 + shift, row).rgb, glow);
    return Varyings(at_infinity(direction), vec4f(color, sky_fog(normalize(direction).y)), cloud_uv(turns, height));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    var color = in.color.rgb;
#if CLOUDS
    let cloud = textureSampleLevel(clouds, clouds_sampler, in.uv, 0.0);
    let above_horizon = saturate((1.02 - in.uv.y) * 50.0);
    color = mix(color, cloud.rgb, cloud.a * above_horizon);
#endif
    return vec4f(mix(color, frame.fog_color, in.color.a), 1.0);
}
