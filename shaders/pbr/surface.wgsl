// glTF's material model, in linear light. It combines its layers as Khronos's glTF Sample Renderer does.
//
// `src/asset/pbr/maps.rs` appends `Texels`, `read_maps` and the counts of transforms and lights.

#include "../anisotropic.wgsl"
#include "../common.wgsl"
#include "display.wgsl"
#if TANGENTS
#include "../tangents.wgsl"
#endif
#if !UNLIT
#include "../shadows.wgsl"
#include "brdf.wgsl"
#include "light_map.wgsl"
#endif

// A software device is slower with a fourth block, so this one also holds what the frame supplies.
struct Surface {
    display_exposure: f32,
    base_color: vec4f,
    emissive: vec3f,
    cutoff: f32,
#if TRANSFORMS
    // Two rows for each.
    transforms: array<vec4f, 2 * TRANSFORM_COUNT>,
#endif
#if !UNLIT
    @align(16) surroundings: Surroundings,
    @align(16) f0: vec3f,
    specular_weight: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
#if !PANORAMA
    sky_fog: vec2f,
#endif
#if SHADOWS
    shadows: Shadows,
#endif
#if LIGHTS
    // Three vectors for each: see `PunctualLight::uniforms`.
    lights: array<vec4f, 3 * LIGHT_COUNT>,
#endif
#if CLEARCOAT
    // Its factor, its roughness, and its normal map's scale.
    clearcoat: vec3f,
#endif
#if SHEEN
    // Its colour and its roughness.
    sheen: vec4f,
#endif
#if TRANSMISSION
    transmission: f32,
    ior: f32,
    thickness: f32,
    // The base 2 logarithm of what passes a unit of distance.
    absorption: vec3f,
#endif
#if IRIDESCENCE
    // Its factor, its IOR, and its least and greatest thickness.
    iridescence: vec4f,
#endif
#if ANISOTROPY
    // The cosine and sine of its rotation, and its strength.
    anisotropy: vec3f,
#endif
#endif
}

@group(2) @binding(0) var<uniform> surface: Surface;
#if !UNLIT
@group(2) @binding(3) var ggx_table: texture_2d<f32>;
@group(2) @binding(4) var sheen_table: texture_2d<f32>;
@group(2) @binding(5) var backdrop: texture_2d<f32>;
@group(2) @binding(6) var backdrop_sampler: sampler;
#endif

// Only the streams that it reads, so that no other is made or uploaded.
struct Streams {
    @location(0) position: vec3f,
#if !UNLIT
    @location(1) normal: vec3f,
#endif
#if FIRST_UVS
    @location(2) uv: vec2f,
#endif
#if SECOND_UVS
    @location(3) uv1: vec2f,
#endif
#if COLORED
    @location(4) color: vec4f,
#endif
#if TANGENTS
    @location(5) tangent: vec4f,
#endif
}

// Each location costs a software device time for every triangle, so they are packed.
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal_u: vec4f,
    @location(1) to_eye_v: vec4f,
#if TANGENTS
    @location(2) tangent: vec4f,
#endif
#if COLORED
    @location(3) color: vec4f,
#endif
#if SECOND_UVS
    @location(4) uv1: vec2f,
#endif
}

@vertex
fn vertex(in: Streams) -> Varyings {
    var out: Varyings;
    out.position = placed(Vertex(in.position, vec3f(), vec2f(), vec2f(), vec4f()));
#if !UNLIT
    out.normal_u = vec4f(world_normal(in.normal), 0.0);
    out.to_eye_v = vec4f(frame.camera_position - (object.world * vec4f(in.position, 1.0)).xyz, 0.0);
#endif
#if FIRST_UVS
    out.normal_u.w = in.uv.x;
    out.to_eye_v.w = in.uv.y;
#endif
#if SECOND_UVS
    out.uv1 = in.uv1;
#endif
#if COLORED
    let stored = max(in.color.rgb, vec3f());
    out.color = vec4f(select(pow((stored + 0.055) / 1.055, vec3f(2.4)), stored / 12.92, stored < vec3f(0.04045)), in.color.a);
#endif
#if TANGENTS
    out.tangent = world_tangent(in.tangent);
#endif
    return out;
}

#if !UNLIT
// The material at one pixel, and how it is seen.
struct Point {
    position: vec3f,
    n: vec3f,
    v: vec3f,
    n_v: f32,
    color: vec3f,
    metallic: f32,
    roughness: f32,
    f0: vec3f,
    specular_weight: f32,
#if CLEARCOAT
    coat_normal: vec3f,
    coat_roughness: f32,
    // Its factor times its Fresnel term.
    coat: f32,
#endif
#if SHEEN
    sheen: vec4f,
    // The share of image-based light that it reflects, and its albedo.
    sheen_table: vec2f,
#endif
#if TRANSMISSION
    transmission: f32,
    // Through the volume.
    ray: vec3f,
    transmittance: vec3f,
#endif
#if IRIDESCENCE
    iridescence: f32,
    dielectric_film: vec3f,
    metal_film: vec3f,
#endif
#if ANISOTROPY
    anisotropy: f32,
    // Its direction, its bitangent and the normal.
    grain: mat3x3f,
#endif
}

fn point(in: Varyings, side: f32, color: vec3f, texels: Texels) -> Point {
    var p: Point;
    let normal = normalize(in.normal_u.xyz) * side;
    p.position = frame.camera_position - in.to_eye_v.xyz;
    p.v = normalize(in.to_eye_v.xyz);
    p.n = normal;
#if TANGENTS
    let axes = tangent_axes(in.tangent, normal, side);
#endif
#if NORMAL_MAP
    p.n = mapped_normal(axes, texels.normal.rgb, surface.normal_scale);
#endif
    p.n_v = saturate(dot(p.n, p.v));
    p.color = color;
    p.metallic = saturate(surface.metallic * texels.metallic);
    p.roughness = saturate(mix(1.0, surface.roughness * texels.roughness, texels.glossiness));
    p.f0 = min(surface.f0 * texels.specular_color.rgb, vec3f(1.0));
    p.specular_weight = surface.specular_weight * texels.specular;
#if CLEARCOAT
    p.coat_normal = normal;
#if CLEARCOAT_NORMAL_MAP
    p.coat_normal = mapped_normal(axes, texels.clearcoat_normal.rgb, surface.clearcoat.z);
#endif
    p.coat_roughness = saturate(surface.clearcoat.y * texels.clearcoat_roughness);
    p.coat = surface.clearcoat.x * texels.clearcoat * schlick(vec3f(0.04), 1.0, saturate(dot(p.coat_normal, p.v))).x;
#endif
#if SHEEN
    p.sheen = surface.sheen * vec4f(texels.sheen_color.rgb, texels.sheen_roughness);
    p.sheen_table = textureSampleLevel(sheen_table, light_map_sampler, in_table(p.n_v, p.sheen.a), 0.0).xy;
#endif
#if TRANSMISSION
    p.transmission = surface.transmission * texels.transmission;
    let scale = vec3f(length(object.world[0].xyz), length(object.world[1].xyz), length(object.world[2].xyz));
    p.ray = refract(-p.v, p.n, 1.0 / surface.ior) * surface.thickness * texels.thickness * scale;
    p.transmittance = color * exp2(surface.absorption * length(p.ray));
#endif
#if IRIDESCENCE
    let thickness = mix(surface.iridescence.z, surface.iridescence.w, texels.iridescence_thickness);
    p.iridescence = select(0.0, surface.iridescence.x * texels.iridescence, thickness > 0.0);
    p.dielectric_film = thin_film(surface.iridescence.y, thickness, p.f0, p.n_v);
    p.metal_film = thin_film(surface.iridescence.y, thickness, color, p.n_v);
#endif
#if ANISOTROPY
    let turn = surface.anisotropy.xy;
    let direction = mat2x2f(turn.x, turn.y, -turn.y, turn.x) * (2.0 * texels.anisotropy.xy - 1.0);
    let along = normalize(axes * vec3f(direction + vec2f(1e-6, 0.0), 0.0));
    p.grain = mat3x3f(along, cross(normal, along), p.n);
    p.anisotropy = saturate(surface.anisotropy.z * texels.anisotropy.z);
#endif
    return p;
}

// Lays specular light over diffuse, by the Fresnel terms of a dielectric and of a metal.
fn base_layer(p: Point, diffuse: vec3f, specular: vec3f, dielectric: vec3f, metal: vec3f) -> vec3f {
    var color = mix(mix(diffuse, specular, dielectric), specular * metal, p.metallic);
#if IRIDESCENCE
    let filmed = diffuse * (1.0 - largest(p.dielectric_film)) + specular * p.dielectric_film;
    color = mix(color, mix(filmed, specular * p.metal_film, p.metallic), p.iridescence);
#endif
    return color;
}

#if TRANSMISSION
// How far the IOR lets roughness blur what is behind.
fn blurring() -> f32 {
    return saturate(2.0 * surface.ior - 2.0);
}

fn transmitted_light(p: Point) -> vec3f {
    let clip = frame.view_projection * vec4f(p.position + p.ray, 1.0);
    let whole = (clip.xy / clip.w - frame.crop.zw) / frame.crop.xy;
    // At full roughness, the blur is as large as the picture.
    let level = 10.0 * (p.roughness * blurring() - 1.0) + log2(f32(textureDimensions(backdrop).y));
    let seen = textureSampleLevel(backdrop, backdrop_sampler, whole * vec2f(0.5, -0.5) + 0.5, max(level, 0.0));
    return before_tone_mapping(seen.rgb, surface.display_exposure);
}
#endif

// Each texel holds its right neighbour too, and rows are close together, so one fetch serves for four.
fn split_sum(n_v: f32, roughness: f32) -> vec2f {
    let at = vec2f(31.0 * n_v, 248.0 * roughness + 0.5);
    let texel = textureLoad(ggx_table, vec2i(at), 0);
    return mix(texel.xy, texel.zw, fract(at.x));
}

fn image_based_light(p: Point) -> vec3f {
    let around = surface.surroundings;
    let table = split_sum(p.n_v, p.roughness);
    var diffuse = p.color * diffuse_light(p.n, around);
#if TRANSMISSION
    diffuse = mix(diffuse, transmitted_light(p) * p.transmittance, p.transmission);
#endif
    var mirror = p.n;
#if ANISOTROPY
    let bend = 1.0 - p.anisotropy * (1.0 - p.roughness);
    mirror = normalize(mix(cross(cross(p.grain[1], p.v), p.grain[1]), p.n, bend * bend * bend * bend));
#endif
    let specular = reflected_light(reflect(-p.v, mirror), p.roughness, around);
    let dielectric = specular_albedo(p.f0, p.specular_weight, table, p.roughness, p.n_v);
    var color = base_layer(p, diffuse, specular, dielectric, specular_albedo(p.color, 1.0, table, p.roughness, p.n_v));
#if SHEEN
    let sheen = p.sheen.rgb * saturate(p.sheen_table.x) * saturate(4.0 * p.sheen.a);
    // Khronos's renderer does not dim the base here. This does, only as far as keeps it from making energy.
    let third = vec3f(1.0 / 3.0);
    let most = (1.0 - dot(sheen, third)) / dot(mix(p.color, vec3f(1.0), dielectric + 1e-6), third);
    color = sheen * sheen_light(reflect(-p.v, p.n), p.sheen.a, around) + color * min(most, 1.0);
#endif
#if CLEARCOAT
    color = mix(color, reflected_light(reflect(-p.v, p.coat_normal), p.coat_roughness, around), p.coat);
#endif
    return color;
}

// The light from one source towards `l`. Highlights take `shine` in place of `light`, and no lobe is narrower than
// `least_alpha`, which stands for the source's size.
fn direct_light(p: Point, l: vec3f, light: vec3f, shine: vec3f, least_alpha: f32) -> vec3f {
    let h = normalize(l + p.v + 1e-9);
    let n_l = saturate(dot(p.n, l));
    let n_h = saturate(dot(p.n, h));
    let v_h = dot(p.v, h);
    let alpha = max(p.roughness * p.roughness, least_alpha);
    var diffuse = light * p.color * (n_l / PI);
#if TRANSMISSION
    let mirrored = reflect(l, p.n);
    let through = normalize(mirrored + p.v + 1e-9);
    let lobe = ggx(max(alpha * blurring(), least_alpha), saturate(dot(p.n, mirrored)), p.n_v, saturate(dot(p.n, through)));
    diffuse = mix(diffuse, shine * p.transmittance * lobe, p.transmission);
#endif
#if ANISOTROPY
    let alphas = vec2f(mix(alpha, 1.0, p.anisotropy * p.anisotropy), alpha);
    let specular = shine * n_l * anisotropic_ggx(alphas, l * p.grain, vec3f((p.v * p.grain).xy, p.n_v), h * p.grain);
#else
    let specular = shine * (n_l * ggx(alpha, n_l, p.n_v, n_h));
#endif
    var color = base_layer(p, diffuse, specular, p.specular_weight * schlick(p.f0, 1.0, v_h), schlick(p.color, 1.0, v_h));
#if SHEEN
    let albedo = max(p.sheen_table.y, textureSampleLevel(sheen_table, light_map_sampler, in_table(n_l, p.sheen.a), 0.0).y);
    color = light * p.sheen.rgb * (n_l * charlie(p.sheen.a, n_l, p.n_v, n_h)) + color * (1.0 - largest(p.sheen.rgb) * albedo);
#endif
#if CLEARCOAT
    let cosines = saturate(p.coat_normal * mat3x3f(l, p.v, h));
    let coat = cosines.x * ggx(max(p.coat_roughness * p.coat_roughness, least_alpha), cosines.x, cosines.y, cosines.z);
    color = mix(color, shine * coat, p.coat);
#endif
    return color;
}

#if LIGHTS
fn punctual_lights(p: Point) -> vec3f {
    var sum = vec3f();
    var index = 0;
    loop {
        let place = surface.lights[index];
        let color = surface.lights[index + 1];
        let cone = surface.lights[index + 2];
        let to_light = place.xyz - place.w * p.position;
        let squared = max(dot(to_light, to_light), 1e-20);
        let l = to_light * inverseSqrt(squared);
        let spot = saturate(dot(cone.xyz, l) + cone.w);
        let reach = squared * color.w;
        let light = color.rgb * (saturate(1.0 - reach * reach) * spot * spot / squared);
        sum += direct_light(p, l, light, light, 0.002);
        index += 3;
        if index >= 3 * LIGHT_COUNT {
            break;
        }
    }
    return sum;
}
#endif
#endif

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
#if SECOND_UVS
    let texels = read_maps(vec2f(in.normal_u.w, in.to_eye_v.w), in.uv1);
#else
    let texels = read_maps(vec2f(in.normal_u.w, in.to_eye_v.w), vec2f());
#endif
    var base = surface.base_color * texels.base_color;
#if OPACITY_MAP
    base.a = surface.base_color.a * texels.opacity;
#endif
#if COLORED
    base *= max(in.color, vec4f());
#endif
#if MASKED
    if base.a < surface.cutoff {
        discard;
    }
#endif
#if !BLENDED
    base.a = 1.0;
#endif
#if UNLIT
    let light = base.rgb;
#else
    let side = select(-1.0, 1.0, front);
    let p = point(in, side, base.rgb, texels);
    var light = image_based_light(p) * mix(1.0, texels.occlusion, surface.occlusion_strength);
#if !PANORAMA
    var sun = PI;
#if SHADOWS
    sun *= sunlight(surface.shadows, p.position, normalize(in.normal_u.xyz) * side);
#endif
    light += sun * direct_light(p, object.to_light, sun_light(), object.specular * object.specular, 0.015);
#endif
#if LIGHTS
    light += punctual_lights(p);
#endif
    var emitted = surface.emissive * texels.emissive.rgb;
#if CLEARCOAT
    emitted *= 1.0 - p.coat;
#endif
    light += emitted;
#endif
    var color = displayed(light, surface.display_exposure);
#if !PANORAMA
    color = fogged(color, in.position);
#endif
    return vec4f(color, saturate(base.a));
}
