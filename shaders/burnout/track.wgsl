// A Burnout track: each texel times the light that is baked into the vertices. Its meshes are in world space.
// As on the consoles, a highlight is worked out at each vertex. uv1.x holds what gates it.

#include "../common.wgsl"

struct Track {
    // Alpha is the first number, plus the second times the texel's.
    opacity: vec2f,
    // The speed at which U scrolls, and its step.
    scroll: vec2f,
    cutoff: f32,
    strength: f32,
    exponent: f32,
}

@group(2) @binding(0) var<uniform> track: Track;
@group(2) @binding(1) var base: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;

// Only the streams that it reads, so that no other is made or uploaded.
struct Streams {
    @location(0) position: vec3f,
    @location(2) uv: vec2f,
    @location(4) color: vec4f,
#if HIGHLIGHTS
    @location(1) normal: vec3f,
    @location(3) gate: vec2f,
#endif
#if SPHERE_MAP
    @location(1) normal: vec3f,
#endif
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    // The third number is the highlight's strength; in a reflection, the height over the vehicle.
    @location(1) uv_extra: vec3f,
}

fn scrolled(uv: vec2f) -> vec2f {
    let smooth_shift = fract(track.scroll.x * frame.time);
    let size = max(track.scroll.y, 1e-6);
    return uv - vec2f(select(smooth_shift, floor(smooth_shift / size) * size, track.scroll.y > 0.0), 0.0);
}

@vertex
fn vertex(in: Streams) -> Varyings {
    var out: Varyings;
    out.color = in.color;
    out.uv_extra = vec3f(scrolled(in.uv), 0.0);
#if IN_REFLECTION
    // A paraboloid map of all that is above the vehicle, as `surroundings` reads it.
    let offset = in.position - frame.view_inverse[3].xyz;
    let distance = max(length(offset), 1e-3);
    out.position = vec4f(offset.xz / max(distance + offset.y, 0.2 * distance), distance / 1000.0, 1.0);
    out.uv_extra.z = offset.y / distance;
#else
    out.position = placed(Vertex(in.position, vec3f(), vec2f(), vec2f(), vec4f()));
#endif
#if HIGHLIGHTS
    let aligned = dot(reflect(-object.to_highlight, in.normal), normalize(frame.highlight_eye - in.position));
    let lobe = select(0.0, pow(max(aligned, 1e-6), track.exponent), aligned > 0.0);
    out.uv_extra.z = frame.highlight_scale * in.gate.x * track.strength * lobe;
#endif
#if SPHERE_MAP
    let ray = frame.view * vec4f(reflect(normalize(in.position - frame.camera_position), in.normal), 0.0);
    out.uv_extra = vec3f(0.5 + vec2f(0.5, -0.5) * ray.xy / max(length(ray.xyz + vec3f(0.0, 0.0, 1.0)), 1e-3), 0.0);
#endif
    return out;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
#if PSP
    // Legends biases its mipmaps. This amount matches a frame of the game.
    let texel = textureSampleBias(base, base_sampler, in.uv_extra.xy, -3.0);
#else
    let texel = textureSample(base, base_sampler, in.uv_extra.xy);
#endif
    var color = texel.rgb * in.color.rgb;
    let coverage = texel.a * in.color.a;
#if CUTOUT
    if coverage <= track.cutoff {
        discard;
    }
#endif
#if HIGHLIGHTS
    color += object.specular * (texel.a * in.uv_extra.z);
#endif
#if LAMP
    color += object.specular * (texel.a * frame.highlight_scale);
#endif
    let alpha = saturate(track.opacity.x + track.opacity.y * coverage);
#if IN_REFLECTION
    if in.uv_extra.z < 0.0 {
        discard;
    }
    return vec4f(color, alpha);
#else
#if ADDITIVE
    return vec4f(color * (1.0 - fog_amount(in.position)), alpha);
#else
    return vec4f(fogged(color, in.position), alpha);
#endif
#endif
}
