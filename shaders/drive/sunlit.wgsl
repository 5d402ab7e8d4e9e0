// Reads the track's shadow map.

#include "../common.wgsl"

@group(2) @binding(2) var shadow: texture_depth_2d;
@group(2) @binding(3) var shadow_sampler: sampler_comparison;

fn in_shadow_map(position: vec3f, normal: vec3f) -> vec3f {
    // Looking up from a little off the surface keeps it from shadowing itself.
    let lifted = frame.shadow_matrix * vec4f(position + 0.45 * normal + 0.3 * object.to_light, 1.0);
    return vec3f(lifted.xy * vec2f(0.5, -0.5) + 0.5, lifted.z);
}

// The share of direct light that arrives. Beyond the map, all of it does.
fn sunlit(at: vec3f) -> f32 {
    let mapped = max(max(abs(at.x - 0.5), abs(at.y - 0.5)), abs(at.z - 0.5)) < 0.5;
    return select(1.0, textureSampleCompareLevel(shadow, shadow_sampler, at.xy, at.z), mapped);
}
