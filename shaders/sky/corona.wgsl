// What the lens adds: the corona, twelve flares, and the sun's blur. All fade with the sky around the sun.

#include "../common.wgsl"

struct Lens {
    corona_color: vec3f,
    sun_blur: f32,
    sun_color: vec3f,
    corona_opacity: f32,
    corona_radii: vec2f,
    sun_on_screen: vec2f,
    sun_size: vec2f,
}

@group(2) @binding(0) var<uniform> lens: Lens;
@group(2) @binding(1) var corona: texture_2d<f32>;
@group(2) @binding(2) var corona_sampler: sampler;
// The depth of a small box around the sun.
@group(2) @binding(3) var source: texture_depth_2d;

const CORONA = 0;
const BLUR = 13;

// Each flare's place from the picture's centre (0) to the sun (1), its size against the corona's, and its strength.
const FLARES = array(
    vec3f(1.9, 0.20, 0.16), vec3f(1.45, 0.07, 0.30), vec3f(0.45, 0.06, 0.28), vec3f(0.1, 0.13, 0.16),
    vec3f(-0.3, 0.05, 0.34), vec3f(-0.65, 0.10, 0.22), vec3f(-0.95, 0.19, 0.20), vec3f(-1.3, 0.07, 0.30),
    vec3f(-1.7, 0.27, 0.14), vec3f(-2.1, 0.40, 0.10), vec3f(-2.55, 0.15, 0.24), vec3f(-3.0, 0.09, 0.28),
);

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) offset: vec2f,
    @location(2) tint: vec3f,
    @location(3) blur: vec3f,
}

fn visible_share() -> f32 {
    let side = textureDimensions(source).x;
    var open = 0.0;
    for (var i = 0u; i < side * side; i++) {
        open += step(1.0, textureLoad(source, vec2u(i % side, i / side), 0));
    }
    let outside = max(abs(lens.sun_on_screen.x), abs(lens.sun_on_screen.y));
    return open / f32(side * side) * (1.0 - smoothstep(1.0, 1.5, outside));
}

// uv is the sprite's corner and uv1.x its number.
@vertex
fn vertex(in: Vertex) -> Varyings {
    let sprite = i32(in.uv1.x);
    let share = visible_share();
    let corner = in.uv * vec2f(0.5, -0.5) + 0.5;
    var out = Varyings(vec4f(), corner * vec2f(1.0, 0.5), in.uv, lens.corona_color * share, vec3f());
    var center = lens.sun_on_screen;
    var radii = lens.corona_radii;
    if sprite == BLUR {
        radii = 0.5 * lens.sun_size * (1.0 + lens.sun_blur) * frame.projection[1].y / frame.crop.y;
        out.tint = vec3f();
        out.blur = 0.25 * lens.sun_color * sqrt(share) * f32(lens.sun_blur > 0.0);
    } else if sprite != CORONA {
        let flare = FLARES[sprite - 1];
        center *= flare.x;
        radii *= flare.y;
        out.uv = (corner + vec2f(f32(sprite % 2), f32(2 + sprite / 2 % 2))) * vec2f(0.5, 0.25);
        // With the sun dead ahead, they would all pile up on it.
        out.tint *= 1.6 * flare.z * smoothstep(0.0, 0.2, length(lens.sun_on_screen));
    }
    let shows = f32(any(out.tint + out.blur > vec3f()));
    let position = center + 2.0 * shows * in.uv * radii * vec2f(frame.screen_size.y * frame.screen_size.z, 1.0);
    out.position = vec4f(position * frame.crop.xy + frame.crop.zw, 0.0, 1.0);
    return out;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let falloff = saturate(1.0 - length(in.offset));
    // Filtering at a sprite's edge would bring in its neighbour in the texture.
    let inside = saturate(32.0 * (1.0 - max(abs(in.offset.x), abs(in.offset.y))));
    let texel = textureSampleLevel(corona, corona_sampler, in.uv, 0.0).rgb;
    let light = saturate(texel * inside * in.tint + in.blur * min(falloff * falloff, 0.45));
    return vec4f(light, lens.corona_opacity * max(light.r, max(light.g, light.b)));
}
