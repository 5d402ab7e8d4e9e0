// The studio's floor, which shows only by the shadows on it. With BAKE it works them out into a small texture, with
// BLUR it smooths that, and with neither it darkens what is behind it.

#include "shadows.wgsl"

struct Floor {
    // The model's centre on the floor, and its radius.
    center: vec4f,
    model_height: f32,
    // From the world to the clip space of the view from below, and that view's depth range.
    underside_matrix: mat4x4f,
    underside_depth: f32,
#if SHADOWS
    shadows: Shadows,
#endif
}

@group(2) @binding(0) var<uniform> ground: Floor;
@group(2) @binding(1) var underside: texture_depth_2d;
@group(2) @binding(2) var source: texture_2d<f32>;
@group(2) @binding(3) var source_sampler: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
#if BAKE
    @location(1) in_world: vec3f,
#endif
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out: Varyings;
    out.uv = in.uv;
    out.position = vec4f((in.uv - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0);
#if BAKE
    out.in_world = in.position;
#else
#if !BLUR
    out.position = placed(in);
#endif
#endif
    return out;
}

#if BAKE
// Sample `index` of `count` on a spiral: its direction, and how far along it is. Each texel of a square of 4 by 4 takes
// other samples, and the blur adds them up.
fn spiral(index: f32, count: f32, texel: vec2f) -> vec3f {
    let within = floor(texel) % 4.0;
    let number = 16.0 * index + 4.0 * within.y + within.x;
    let angle = TAU * fract(0.381966 * number);
    return vec3f(cos(angle), sin(angle), (number + 0.5) / (16.0 * count));
}

// The share of the sky that the model hides: the form factor of its underside, in rings of growing width.
fn occlusion(position: vec3f, texel: vec2f) -> f32 {
    let size = vec2f(textureDimensions(underside));
    var sum = 0.0;
    for (var index = 0.0; index < 10.0; index += 1.0) {
        let tap = spiral(index, 10.0, texel);
        let distance = ground.center.w * exp(mix(-3.4, 0.6, tap.z));
        let clip = ground.underside_matrix * vec4f(position + vec3f(tap.x, 0.0, tap.y) * distance, 1.0);
        let depth = textureLoad(underside, vec2i(clamp((clip.xy * vec2f(0.5, -0.5) + 0.5) * size, vec2f(), size - 1.0)), 0);
        // What stands on the floor hides the sky with its side.
        let height = max((depth - clip.z) * ground.underside_depth, min(distance, ground.model_height));
        let share = distance * height / (distance * distance + height * height);
        // The outer rings have few samples for their area, so they fade out.
        sum += select(0.0, share * share, depth < 1.0) * (1.0 - smoothstep(0.7, 1.0, tap.z));
    }
    return 1.0 - exp(-sum * (2.0 * 4.0 / 10.0));
}

#if SHADOWS
// The further from the model a shadow falls, the softer it is.
fn sun_shadow(position: vec3f, texel: vec2f) -> f32 {
    let map = ground.shadows.near;
    let at = shadow_coordinates(map, position, vec3f());
    let penumbra = (0.02 * ground.center.w + 0.08 * distance(position, ground.center.xyz)) * map.texel.y / map.texel.x;
    var lit = 0.0;
    for (var index = 0.0; index < 4.0; index += 1.0) {
        let tap = spiral(index, 4.0, texel);
        let moved = at + vec3f(tap.xy * sqrt(tap.z) * penumbra, 0.0);
        lit += select(1.0, textureSampleCompareLevel(near_shadows, shadows_sampler, moved.xy, moved.z), is_mapped(moved));
    }
    return 1.0 - lit / 4.0;
}
#endif
#endif

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
#if BAKE
    var shade = vec2f(occlusion(in.in_world, in.position.xy), 0.0);
#if SHADOWS
    shade.y = sun_shadow(in.in_world, in.position.xy);
#endif
    return vec4f(shade * (1.0 - smoothstep(0.3, 0.49, length(in.uv - 0.5))), 0.0, 1.0);
#else
#if BLUR
    // The mean of 4 by 4 texels.
    let texel = 1.0 / vec2f(textureDimensions(source));
    var sum = vec4f();
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2f(f32(corner & 1), f32(corner >> 1u)) * 2.0 - 1.5;
        sum += textureSampleLevel(source, source_sampler, in.uv + offset * texel, 0.0);
    }
    return sum / 4.0;
#else
    let shade = textureSampleLevel(source, source_sampler, in.uv, 0.0).xy;
    let direct = dot(object.diffuse, vec3f(1.0)) * max(object.to_light.y, 0.0);
    let sun = 0.7 * shade.y * direct / (direct + dot(object.ambient, vec3f(1.0)) + 1e-4);
    return vec4f(0.0, 0.0, 0.0, (1.0 - (1.0 - 0.85 * shade.x) * (1.0 - sun)) * (1.0 - fog_amount(in.position)));
#endif
#endif
}
