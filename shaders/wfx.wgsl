// The frame of every WFX pass. The effect's own stages follow it, as the functions
// `vertex_color`, `coordinates`, `combine` and `fog_target`.

#include "common.wgsl"

struct States {
    mat_diffuse: vec4f,
    mat_emissive: vec4f,
    mat_specular: vec4f,
    scene_ambient: vec4f,
    // The vertex colour of a mesh that has none.
    plain_color: vec4f,
    mat_specular_exp: f32,
    lighting: f32,
    threshold: f32,
    tex_lod_bias0: f32,
    tex_lod_bias1: f32,
}

@group(2) @binding(0) var<uniform> states: States;
@group(2) @binding(1) var texture0: texture_2d<f32>;
@group(2) @binding(2) var texture0_sampler: sampler;
@group(2) @binding(3) var texture1: texture_2d<f32>;
@group(2) @binding(4) var texture1_sampler: sampler;

// A vertex in the spaces that coordinates are generated from. The game's view space looks along +z.
struct Spaces {
    object: vec3f,
    world: vec3f,
    view: vec3f,
    normal: vec3f,
    reflected: vec3f,
}

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec4f,
    @location(2) specular: vec3f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let position = object.world * vec4f(in.position, 1.0);
    let normal = world_normal(in.normal);
    let flip = vec3f(1.0, 1.0, -1.0);
    let view = (frame.view * position).xyz * flip;
    let view_normal = (frame.view * vec4f(normal, 0.0)).xyz * flip;
    let spaces = Spaces(in.position, position.xyz, view, view_normal, reflect(normalize(view), view_normal));

    let lit = object.lit * states.lighting > 0.0;
    let facing = dot(normal, object.to_light);
    let light = object.ambient + states.scene_ambient.rgb + object.diffuse * max(facing, 0.0);
    let color = vertex_color(select(states.plain_color, in.color, object.has_colors > 0.0), light, lit);
    let shine = highlight(normal, normalize(frame.camera_position - position.xyz), states.mat_specular_exp);
    let shines = lit && facing > 0.0 && states.mat_specular_exp > 0.0;
    let specular = states.mat_specular.rgb * object.specular * select(0.0, shine, shines);
    return Varyings(frame.view_projection * position, saturate(color), coordinates(in, spaces), specular);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let t0 = textureSampleBias(texture0, texture0_sampler, in.uv.xy, states.tex_lod_bias0);
#if TWO_TEXTURES
    let t1 = textureSampleBias(texture1, texture1_sampler, in.uv.zw, states.tex_lod_bias1);
#else
    let t1 = vec4f(1.0);
#endif
    let color = saturate(combine(in.color, t0, t1));
#if ALPHA_TEST
    // The game compares bytes.
    if round(color.a * 255.0) < states.threshold {
        discard;
    }
#endif
    return vec4f(mix(saturate(color.rgb + in.specular), fog_target(), fog_amount(in.position)), color.a);
}
