// One property of a surface, unlit and unfogged. `src/asset/pbr/maps.rs` appends `Texels` and `read_maps`.

#include "anisotropic.wgsl"
#include "common.wgsl"
#include "pbr/display.wgsl"
#include "tangents.wgsl"

struct Surface {
    base_color: vec4f,
    ink: vec3f,
    cutoff: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
#if TRANSFORMS
    transforms: array<vec4f, 2 * TRANSFORM_COUNT>,
#endif
}

@group(2) @binding(0) var<uniform> surface: Surface;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal: vec3f,
    @location(1) uvs: vec4f,
    @location(2) color: vec4f,
#if NORMAL_MAP
    @location(3) tangent: vec4f,
#endif
}

@vertex
#if NORMAL_MAP
fn vertex(in: Vertex, @location(5) tangent: vec4f) -> Varyings {
#else
fn vertex(in: Vertex) -> Varyings {
#endif
    var out: Varyings;
    out.position = placed(in);
    out.normal = world_normal(in.normal);
    out.uvs = vec4f(in.uv, in.uv1);
    out.color = vec4f(1.0);
#if COLORED
    out.color = in.color;
#endif
#if NORMAL_MAP
    out.tangent = world_tangent(tangent);
#endif
    return out;
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let texels = read_maps(in.uvs.xy, in.uvs.zw);
    var base = surface.base_color * texels.base_color;
#if OPACITY_MAP
    base.a = surface.base_color.a * texels.opacity;
#endif
#if MASKED
    if base.a * in.color.a < surface.cutoff {
        discard;
    }
#endif
    var color = surface.ink;
#if BASE_COLOR
    color = encoded(saturate(base.rgb));
#endif
#if NORMALS
    let side = select(-1.0, 1.0, front);
    var normal = normalize(in.normal) * side;
#if NORMAL_MAP
    normal = mapped_normal(tangent_axes(in.tangent, normal, side), texels.normal.rgb, surface.normal_scale);
#endif
    color = 0.5 + 0.5 * normal;
#endif
#if UVS
    let square = floor(8.0 * in.uvs.xy);
    color = vec3f(fract(in.uvs.xy), 0.5) * (1.0 - 0.6 * fract(0.5 * (square.x + square.y)));
#endif
#if ROUGHNESS
    color = vec3f(mix(1.0, surface.roughness * texels.roughness, texels.glossiness));
#endif
#if BAKED_LIGHT
    color = in.color.rgb * mix(1.0, texels.occlusion, surface.occlusion_strength);
#endif
    return vec4f(color, 1.0);
}
