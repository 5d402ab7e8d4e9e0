// World of Warcraft's sky. One flag says which part is drawn: DOME, STARS, DISCS, CLOUDS, or the WHOLE sky from a target.

#include "../sky/infinity.wgsl"

struct Sky {
    // Towards each, and the tangent of half its width.
    sun_disc: vec4f,
    moon_disc: vec4f,
    disc_color: vec3f,
    stars: f32,
    cloud_sunlit: vec3f,
    cloud_cover: f32,
    cloud_body: vec3f,
    cloud_base: vec3f,
}

@group(2) @binding(0) var<uniform> sky: Sky;
@group(2) @binding(1) var image: texture_2d<f32>;
@group(2) @binding(2) var image_sampler: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) value: vec4f,
}

#if DOME
@vertex
fn vertex(in: Vertex) -> Varyings {
    return Varyings(at_infinity(in.position), textureLoad(image, vec2i(in.uv), 0));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return in.value;
}
#endif

#if STARS
@vertex
fn vertex(in: Vertex) -> Varyings {
    let radius = 1.6 * max(frame.screen_size.w, 1.0 / 1080.0) * 2.0 * frame.crop.y / frame.projection[1].y;
    let brightness = sky.stars * in.uv1.x * saturate(5.0 * in.position.y);
    return Varyings(nudged(at_infinity(in.position), in.uv * radius), vec4f(in.uv, brightness, 0.0));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let falloff = saturate(1.0 - dot(in.value.xy, in.value.xy));
    return vec4f(vec3f(0.9, 0.95, 1.0) * in.value.z * falloff * falloff, 0.0);
}
#endif

#if DISCS
@vertex
fn vertex(in: Vertex) -> Varyings {
    let disc = select(sky.sun_disc, sky.moon_disc, in.uv1.x > 0.5);
    let right = normalize(cross(disc.xyz, vec3f(0.0, 1.0, 0.0)));
    let ray = disc.xyz + disc.w * (in.uv.x * right + in.uv.y * cross(right, disc.xyz));
    return Varyings(at_infinity(ray), vec4f(in.uv, ray.y, in.uv1.x));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let radius = length(in.value.xy);
    let halo = saturate(1.0 - radius) * saturate(1.0 - radius);
    let sun = 1.0 - smoothstep(0.35, 0.6, radius) + 1.5 * halo;
    let moon = mix(0.75 - 0.5 * radius * radius, halo, smoothstep(0.56, 0.6, radius));
    // Both fade out just above the horizon.
    return vec4f(sky.disc_color * saturate(mix(sun, moon, in.value.w)) * saturate(30.0 * in.value.z), 0.0);
}
#endif

#if CLOUDS
@vertex
fn vertex(in: Vertex) -> Varyings {
    return Varyings(at_infinity(in.position), vec4f(in.uv, in.uv1));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let noise = textureSample(image, image_sampler, in.value.xy).xyz;
    let alpha = 1.0 - pow(0.96, 255.0 * max(noise.x - (1.0 - sky.cloud_cover), 0.0));
    // The light hangs over the layer, where the sun or the moon is seen.
    let spot = normalize(frame.sun_direction.xz) * min(acos(frame.sun_direction.y) * (4.0 / TAU), 0.5);
    let normal = normalize(vec3f(1.8 * (0.5 - noise.yz), 1.0));
    let here = in.value.xy * min(1.0, 0.4 / (length(in.value.xy) + 1e-6));
    let sunlit = max(dot(normal, normalize(vec3f(spot - here, 0.5))), 0.0);
    let color = sky.cloud_base + sky.cloud_body * (0.75 - 0.5 * alpha) + sky.cloud_sunlit * sunlit;
    return vec4f(saturate(color), alpha * in.value.z);
}
#endif

#if WHOLE
@vertex
fn vertex(in: Vertex) -> Varyings {
    return Varyings(vec4f(in.uv, FAR, 1.0), vec4f());
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(textureLoad(image, vec2i(in.position.xy), 0).rgb, 1.0);
}
#endif
