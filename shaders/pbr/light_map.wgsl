// Image-based light. `src/light/map.rs` makes the map and describes its layout.

#include "../common.wgsl"

struct Surroundings {
    // The width of the map, in texels.
    side: f32,
#if PANORAMA
    // The cosine and sine of the panorama's rotation.
    rotation: vec2f,
#else
    // The mean luminance of the sky.
    mean: f32,
#endif
}

@group(2) @binding(1) var light_map: texture_2d<f32>;
@group(2) @binding(2) var light_map_sampler: sampler;

const IRRADIANCE_CELL = 5.0;

fn octahedral(direction: vec3f, around: Surroundings) -> vec2f {
#if PANORAMA
    let turn = around.rotation;
    let level = vec2f(turn.x * direction.x - turn.y * direction.z, turn.y * direction.x + turn.x * direction.z);
#else
    let level = direction.xz;
#endif
    let at = level / (abs(level.x) + abs(level.y) + abs(direction.y));
    let folded = (1.0 - abs(at.yx)) * select(vec2f(1.0), vec2f(-1.0), at < vec2f());
    return 0.5 + 0.5 * select(at, folded, direction.y < 0.0);
}

fn read_cell(at: vec2f, cell: f32, side: f32) -> vec4f {
    let texel = 1.0 / side;
    let place = select(vec3f((cell - 1.0) / 8.0, 1.0, 1.0 / 8.0), vec3f(0.0, 0.0, 1.0), cell == 0.0);
    let uv = (place.xy + 0.5 * texel + at * (place.z - texel)) * vec2f(1.0, 8.0 / 9.0);
    return textureSampleLevel(light_map, light_map_sampler, uv, 0.0);
}

#if PANORAMA
fn as_light(texel: vec4f, direction: vec3f, roughness: f32, around: Surroundings) -> vec3f {
    return texel.rgb;
}
#else
const GROUND_ALBEDO = 0.18;

// A game's light values are stored ones. With these, white that faces the sun or away looks as it does in the game.
fn ambient_light() -> vec3f {
    return object.ambient * object.ambient;
}

fn sun_light() -> vec3f {
    return object.diffuse * (object.diffuse + 2.0 * object.ambient);
}

// A mirror shows the sky as it is drawn. A rough surface takes the ambient light, in the sky's distribution and with a
// part of its tint. Alpha is the share of ground, which the sun and the ambient light fall on.
fn as_light(texel: vec4f, direction: vec3f, roughness: f32, around: Surroundings) -> vec3f {
    let open = 1.0 - texel.a;
    let tinted = mix(vec3f(dot(texel.rgb, vec3f(0.2126, 0.7152, 0.0722))), texel.rgb, 0.25);
    let ambient = ambient_light() * (tinted + 0.01 * open) * (1.0 / (around.mean + 0.01));
    let sky = mix(texel.rgb, frame.fog_color * frame.fog_color * open, surface.sky_fog.x);
    let ground = GROUND_ALBEDO * (ambient_light() + sun_light() * max(object.to_light.y, 0.0));
    let outside = mix(sky, ambient, roughness) + texel.a * ground;
    return mix(outside, ambient_light() * (0.8 + 0.3 * direction.y), object.cover);
}
#endif

fn diffuse_light(normal: vec3f, around: Surroundings) -> vec3f {
    return as_light(read_cell(octahedral(normal, around), IRRADIANCE_CELL, around.side), normal, 1.0, around);
}

fn between_cells(direction: vec3f, cell: f32, around: Surroundings) -> vec4f {
    let at = octahedral(direction, around);
    return mix(read_cell(at, floor(cell), around.side), read_cell(at, ceil(cell), around.side), fract(cell));
}

fn reflected_light(direction: vec3f, roughness: f32, around: Surroundings) -> vec3f {
    return as_light(between_cells(direction, 4.0 * roughness, around), direction, roughness, around);
}

#if SHEEN
fn sheen_light(direction: vec3f, roughness: f32, around: Surroundings) -> vec3f {
    let texel = between_cells(direction, IRRADIANCE_CELL + clamp(4.0 * roughness, 1.0, 3.0), around);
    return as_light(texel, direction, 1.0, around);
}
#endif
