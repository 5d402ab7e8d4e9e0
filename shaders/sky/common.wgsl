// The sky dome's geometry, for all that is drawn on it.

#include "infinity.wgsl"

struct Layers {
    // The share of fog over the whole sky; and units per metre if fog lies on the horizon, else 0.
    sky_fog: vec2f,
    // How far the clouds have turned, and the height that their top row reaches.
    cloud_placement: vec2f,
}

@group(2) @binding(5) var<uniform> layers: Layers;
@group(2) @binding(0) var clouds: texture_2d<f32>;
@group(2) @binding(1) var clouds_sampler: sampler;

// In turns.
fn azimuth(direction: vec3f) -> f32 {
    return atan2(direction.z, direction.x + 1e-9) / TAU;
}

fn cloud_uv(turns: f32, height: f32) -> vec2f {
    return vec2f(2.0 * turns + layers.cloud_placement.x, 1.0 - height / layers.cloud_placement.y);
}

// The share of fog colour over the sky. Where fog reaches the horizon, it is a layer 80 m deep.
fn sky_fog(rise: f32) -> f32 {
    let through_layer = saturate(80.0 / max(rise, 1e-4) * layers.sky_fog.y * frame.fog_curve.x + frame.fog_curve.y);
    return saturate(max(layers.sky_fog.x, select(0.0, through_layer, layers.sky_fog.y > 0.0)));
}

// How much of something far away along `ray` shows through the clouds and the fog.
fn clear_sky(ray: vec3f, veil: f32) -> f32 {
    let unit = normalize(ray);
    let level = length(unit.xz);
    let rise = max(unit.y, 0.0);
    // The dome's elevation parameter where the ray meets it.
    let e = rise / (level + sqrt(level * level - level * rise + rise * rise) + 1e-6);
    let cloud = textureSampleLevel(clouds, clouds_sampler, cloud_uv(azimuth(unit), 2.0 * e - e * e), 0.0);
    return (1.0 - veil * cloud.a) * (1.0 - 0.7 * sky_fog(unit.y));
}
