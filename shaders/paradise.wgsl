// A stand-in for the programs of a Burnout Paradise technique. Its constants bear the game's names, and are bound
// as those of a user's shader are.

#include "common.wgsl"
#include "reflection.wgsl"

struct Constants {
    IrradianceQuadricA: mat4x4f,
    ScattCoeffs: vec4f,
    FogColourPlusWhiteLevel: vec4f,
    ViewPosition: vec3f,
    KeyLightDirection: vec3f,
    KeyLightColour: vec3f,
    KeyLightClampedColour: vec3f,
    KeyLightSpecularColour: vec3f,
    Specularity: f32,
    SpecularPower: f32,
    illuminance: f32,
    materialDiffuse: vec4f,
    g_fresnelRanges: vec4f,
    g_reflectConstants: vec4f,
    g_specularConstants: vec4f,
    g_paintColour: vec4f,
    g_pearlescentColour: vec4f,
}

@group(2) @binding(0) var<uniform> game: Constants;
@group(2) @binding(1) var diffuse: texture_2d<f32>;
@group(2) @binding(2) var diffuse_sampler: sampler;
@group(2) @binding(3) var specular_map: texture_2d<f32>;
@group(2) @binding(4) var specular_map_sampler: sampler;
@group(2) @binding(7) var normal_map: texture_2d<f32>;
@group(2) @binding(8) var normal_map_sampler: sampler;
@group(2) @binding(9) var occlusion: texture_2d<f32>;
@group(2) @binding(10) var occlusion_sampler: sampler;
@group(2) @binding(11) var cracks: texture_2d<f32>;
@group(2) @binding(12) var cracks_sampler: sampler;
@group(2) @binding(13) var shadow: texture_2d<f32>;
@group(2) @binding(14) var shadow_sampler: sampler;

const LUMINANCE = vec3f(0.299, 0.587, 0.114);

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec4f,
    @location(1) normal: vec3f,
    @location(2) to_eye: vec3f,
    @location(3) tangent: vec4f,
}

@vertex
#if NORMAL_MAP
fn vertex(in: Vertex, @location(5) tangent: vec4f) -> Varyings {
#else
fn vertex(in: Vertex) -> Varyings {
    let tangent = vec4f(0.0);
#endif
    let position = object.world * vec4f(in.position, 1.0);
    let clip = placed(in);
    return Varyings(
        clip,
        vec4f(in.uv, in.uv1),
        world_normal(in.normal),
        game.ViewPosition - position.xyz,
        vec4f((object.world * vec4f(tangent.xyz, 0.0)).xyz, tangent.w),
    );
}

// The first row is the constant term, and each of the others has one channel's terms in x, y, z and x squared.
fn irradiance(normal: vec3f) -> vec3f {
    let terms = vec4f(normal, normal.x * normal.x) * game.IrradianceQuadricA;
    return game.IrradianceQuadricA[0].rgb + terms.yzw;
}

fn scattered(distance: f32) -> f32 {
    let k = game.ScattCoeffs;
    let along = saturate(distance * k.x - k.y);
    return saturate(select(pow(along, k.z), 0.0, along <= 0.0) * k.w);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let texel = textureSample(diffuse, diffuse_sampler, in.uv.xy);
    let gloss = textureSample(specular_map, specular_map_sampler, in.uv.xy).g;
    let open = textureSample(occlusion, occlusion_sampler, in.uv.zw).g;
    let sunlit = textureSample(shadow, shadow_sampler, in.uv.xy).r;
    var normal = normalize(in.normal);
#if NORMAL_MAP
    // In the wheels' maps, green leans the surface to the texture's left and alpha to its top.
    let lean = (255.0 * textureSample(normal_map, normal_map_sampler, in.uv.xy).ga - 128.0) / 127.0;
    let right = normalize(in.tangent.xyz - normal * dot(normal, in.tangent.xyz) + 1e-12);
    let up = cross(normal, right) * in.tangent.w;
    normal = normalize(normal * sqrt(max(1.0 - dot(lean, lean), 1e-3)) - right * lean.x + up * lean.y);
#endif
    normal *= select(-1.0, 1.0, front);
    let to_eye = normalize(in.to_eye);
    let to_light = -game.KeyLightDirection;
    let ray = reflect(-to_eye, normal);
    let facing = saturate(dot(normal, to_light)) * sunlit;
    let aligned = max(dot(ray, to_light), 1e-4);

    var base = texel * game.materialDiffuse;
#if PAINT
    let turned = saturate(dot(normal - to_eye, normal - to_eye));
    let paint = mix(game.g_pearlescentColour.rgb, game.g_paintColour.rgb, turned);
    base = vec4f(mix(paint, texel.rgb, texel.a) * game.materialDiffuse.rgb, game.materialDiffuse.a);
#endif
#if GLASS
    let crack = textureSample(cracks, cracks_sampler, in.uv.xy).g;
    base = mix(base, vec4f(1.0), crack);
#endif
    var alpha = base.a;

#if WORLD
    let shine = game.Specularity * gloss * pow(aligned, game.SpecularPower) * saturate(8.0 * facing);
    var color = base.rgb * (irradiance(normal) * open + game.KeyLightColour * facing);
    color += game.KeyLightSpecularColour * shine;
#else
    let light = irradiance(normal) * open + game.KeyLightClampedColour * facing;
    let grazing = pow(max(1.0 - saturate(dot(normal, to_eye)), 1e-4), game.g_reflectConstants.y);
    let weights = gloss * mix(game.g_fresnelRanges.xz, game.g_fresnelRanges.yw, grazing);
    let glint = saturate((aligned - game.g_specularConstants.x) / max(1.0 - game.g_specularConstants.x, 1e-4));
    let tint = mix(game.KeyLightSpecularColour, 2.0 * base.rgb * game.KeyLightSpecularColour, game.g_specularConstants.z);
    var added = tint * pow(aligned, game.g_reflectConstants.x);
    added += game.KeyLightSpecularColour * 0.25 * game.g_specularConstants.y * glint * glint;
    added *= weights.x * saturate(8.0 * facing);
    var color = base.rgb * light;
#if REFLECTS
    let sky = 0.5 + (surroundings(ray) - 0.5) * game.g_reflectConstants.w;
    let mirrored = max(mix(vec3f(dot(sky, LUMINANCE)), sky, game.g_reflectConstants.z), vec3f(0.0));
    // Our sky is as bright all round as the game's is at its brightest, so half as much of it is added.
    added += 0.5 * mirrored * weights.y * saturate(dot(light, LUMINANCE)) * open;
    color *= saturate(1.0 - 0.5 * weights.y);
#endif
    color += added;
#if GLASS
    alpha = mix(alpha, 1.0, saturate(dot(added, LUMINANCE)));
#endif
#endif

#if ADDITIVE
    color = base.rgb * game.illuminance;
#endif
#if CUT_OUT
    if alpha < 0.5 {
        discard;
    }
#endif
#if BLENDED
    if alpha <= 0.0 {
        discard;
    }
#else
    alpha = 1.0;
#endif
    let fog = scattered(length(in.to_eye));
    color = saturate(mix(base.rgb, color, object.lit));
#if ADDITIVE
    return vec4f(color, alpha * (1.0 - fog));
#else
    return vec4f(mix(color, game.FogColourPlusWhiteLevel.rgb, fog), alpha);
#endif
}
