// A model's own material: ambient, diffuse and specular light, in the manner of the sixth console generation.

#include "anisotropic.wgsl"
#include "common.wgsl"
#include "reflection.wgsl"
#include "shadows.wgsl"

struct Surface {
    color: vec4f,
    emissive: vec3f,
    cutoff: f32,
    gloss: f32,
    power: f32,
    reflectivity: f32,
    metal: f32,
#if OPACITY_MAP
    opacity_transform: vec4f,
#endif
#if SHADOWS
    shadows: Shadows,
#endif
}

@group(2) @binding(0) var<uniform> surface: Surface;
@group(2) @binding(1) var base: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;
@group(2) @binding(3) var glow: texture_2d<f32>;
@group(2) @binding(4) var glow_sampler: sampler;
@group(2) @binding(7) var opacity: texture_2d<f32>;
@group(2) @binding(8) var opacity_sampler: sampler;

// Each location costs a software device time for every triangle, so they are packed.
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal_u: vec4f,
    @location(1) to_eye_v: vec4f,
#if COLORED
    @location(2) color: vec4f,
#endif
#if GLOW_MAP
    @location(3) glow_uv: vec2f,
#endif
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out: Varyings;
    out.position = placed(in);
    out.normal_u = vec4f(world_normal(in.normal), in.uv.x);
    out.to_eye_v = vec4f(frame.camera_position - (object.world * vec4f(in.position, 1.0)).xyz, in.uv.y);
#if COLORED
    out.color = in.color * surface.color;
#endif
#if GLOW_MAP
    out.glow_uv = in.uv1;
#endif
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
#if COLORED
    var albedo = in.color;
#else
    var albedo = surface.color;
#endif
    let uv = vec2f(in.normal_u.w, in.to_eye_v.w);
    var texel = vec4f(1.0);
#if ANISOTROPIC
    texel = anisotropic(base, base_sampler, uv);
#else
#if TEXTURED
    texel = textureSample(base, base_sampler, uv);
#endif
#endif
#if OPACITY_MAP
    texel.a = textureSample(opacity, opacity_sampler, uv * surface.opacity_transform.xy + surface.opacity_transform.zw).a;
#endif
    albedo *= texel;
    var emissive = surface.emissive;
#if GLOW_MAP
    emissive *= textureSample(glow, glow_sampler, in.glow_uv).rgb;
#endif
#if MASKED
    if albedo.a < surface.cutoff {
        discard;
    }
#endif
#if !BLENDED
    albedo.a = 1.0;
#endif
#if UNLIT
    let color = albedo.rgb;
#else
    let normal = normalize(in.normal_u.xyz) * select(-1.0, 1.0, front);
    let to_eye = normalize(in.to_eye_v.xyz);
    var sun = 1.0;
#if SHADOWS
    sun = sunlight(surface.shadows, frame.camera_position - in.to_eye_v.xyz, normal);
#endif
    let facing = sun * dot(normal, object.to_light);
    // More of the sky reaches faces that look up, which gives the shaded side its form.
    var color = albedo.rgb * (object.ambient * (1.0 + 0.2 * normal.y) + object.diffuse * max(facing, 0.0));
    let tint = mix(vec3f(1.0), albedo.rgb, surface.metal);
    var shine = sun * surface.gloss * highlight(normal, to_eye, surface.power) * saturate(8.0 * dot(normal, object.to_highlight));
#if REFLECTS
    let grazing = 1.0 - saturate(dot(normal, to_eye));
    let mirrored = surface.reflectivity * mix(0.2 + 0.8 * grazing * grazing * grazing, 1.0, surface.metal);
    let ray = reflect(-to_eye, normal);
    color = mix(color, tint * surroundings(ray), mirrored);
    // A tunnel's lamps run on ahead and behind, so they shine on all that mirrors the ceiling.
    shine += 0.45 * object.cover * surface.gloss * smoothstep(0.2, 0.75, ray.y);
#if BLENDED
    albedo.a = mix(albedo.a, 1.0, saturate(mirrored + shine) * saturate(8.0 * albedo.a));
#endif
#endif
    color += tint * object.specular * shine + emissive;
#endif
    return vec4f(fogged(color, in.position), albedo.a);
}
