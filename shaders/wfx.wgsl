// What every WFX pass shares. Its uniforms, textures and entry points are generated, and follow.

#include "common.wgsl"

// A vertex in the spaces that coordinates are generated from. The game's view space looks along +z.
struct Spaces {
    object: vec3f,
    world: vec3f,
    view: vec3f,
    world_normal: vec3f,
    view_normal: vec3f,
    reflected: vec3f,
}

fn spaces(in: Vertex) -> Spaces {
    let position = object.world * vec4f(in.position, 1.0);
    let normal = world_normal(in.normal);
    let flip = vec3f(1.0, 1.0, -1.0);
    let view = (frame.view * position).xyz * flip;
    let view_normal = (frame.view * vec4f(normal, 0.0)).xyz * flip;
    return Spaces(in.position, position.xyz, view, normal, view_normal, reflect(normalize(view), view_normal));
}

// A normal as the inverse transpose of the model's own transform leaves it: a larger model has shorter normals.
fn scaled_normal(at: Spaces, normal: vec3f) -> vec3f {
    let moved = (object.world * vec4f(normal, 0.0)).xyz;
    return at.world_normal * (states.stage_scale * dot(normal, normal) / max(dot(moved, at.world_normal), 1e-20));
}

// A building mixes sun and ambient for its windows, and has an ambient of its own indoors.
fn light_on(normal: vec3f) -> vec3f {
    let both = mat2x3f(object.diffuse, object.ambient);
    let ambient = both * states.light_mix.zw + states.own_ambient + states.scene_ambient.rgb;
    return ambient + both * states.light_mix.xy * max(dot(normal, object.to_light), 0.0);
}

// Blinn's term, as in Direct3D 9.
fn specular_on(at: Spaces) -> vec3f {
    let halfway = normalize(normalize(frame.camera_position - at.world) + object.to_light);
    let shine = pow(max(dot(at.world_normal, halfway), 1e-4), states.mat_specular_exp);
    let shines = dot(at.world_normal, object.to_light) > 0.0 && states.mat_specular_exp > 0.0;
    return states.mat_specular.rgb * object.specular * select(0.0, shine, shines);
}

fn projected(coordinates: vec3f) -> vec2f {
    return coordinates.xy / select(coordinates.z, 1e-6, abs(coordinates.z) < 1e-6);
}
