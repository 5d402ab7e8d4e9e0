// Reads the shadow maps that `src/stages/shadows.rs` draws.

#include "common.wgsl"

#if SHADOWS
struct ShadowMap {
    // From the world to its clip space.
    matrix: mat4x4f,
    // The side of a texel, in the world and in texture coordinates.
    texel: vec2f,
}

struct Shadows {
#if SCENERY_SHADOWS
    scenery: ShadowMap,
#endif
#if NEAR_SHADOWS
    near: ShadowMap,
#endif
#if VEHICLE_SHADOWS
    vehicle: ShadowMap,
#endif
}

@group(2) @binding(10) var scenery_shadows: texture_depth_2d;
@group(2) @binding(11) var near_shadows: texture_depth_2d;
@group(2) @binding(12) var vehicle_shadows: texture_depth_2d;
@group(2) @binding(13) var shadows_sampler: sampler_comparison;

// Texture coordinates and depth. Looking up from a little off the surface keeps it from shadowing itself.
fn shadow_coordinates(map: ShadowMap, position: vec3f, normal: vec3f) -> vec3f {
    let clip = map.matrix * vec4f(position + map.texel.x * (2.0 * normal + object.to_light), 1.0);
    return vec3f(clip.xy * vec2f(0.5, -0.5) + 0.5, min(clip.z, 1.0));
}

fn is_mapped(at: vec3f) -> bool {
    return max(abs(at.x - 0.5), abs(at.y - 0.5)) < 0.498;
}

// Four filtered comparisons on a rotated grid.
fn filtered(depths: texture_depth_2d, at: vec3f, texel: f32) -> f32 {
    let a = vec2f(0.9, 0.4) * texel;
    let b = vec2f(-a.y, a.x);
    return 0.25 * (textureSampleCompareLevel(depths, shadows_sampler, at.xy + a, at.z)
        + textureSampleCompareLevel(depths, shadows_sampler, at.xy - a, at.z)
        + textureSampleCompareLevel(depths, shadows_sampler, at.xy + b, at.z)
        + textureSampleCompareLevel(depths, shadows_sampler, at.xy - b, at.z));
}

// The share of the sun's light that what stands still lets through.
fn past_scenery(shadows: Shadows, position: vec3f, normal: vec3f) -> f32 {
    var share = 1.0;
#if SCENERY_SHADOWS
    let far = shadow_coordinates(shadows.scenery, position, normal);
    share = select(1.0, textureSampleCompareLevel(scenery_shadows, shadows_sampler, far.xy, far.z), is_mapped(far));
#endif
#if NEAR_SHADOWS
    let near = shadow_coordinates(shadows.near, position, normal);
    share = select(share, filtered(near_shadows, near, shadows.near.texel.y), is_mapped(near));
#endif
    return share;
}

// The share of direct light that arrives. Under cover it comes from many lamps, and casts no shadow.
fn sunlight(shadows: Shadows, position: vec3f, normal: vec3f) -> f32 {
    var share = past_scenery(shadows, position, normal);
#if VEHICLE_SHADOWS
    share *= filtered(vehicle_shadows, shadow_coordinates(shadows.vehicle, position, normal), shadows.vehicle.texel.y);
#endif
    return mix(share, 1.0, object.cover);
}
#endif
