// Tangent space, as MikkTSpace and glTF define it.

#include "common.wgsl"

fn world_tangent(tangent: vec4f) -> vec4f {
    let mirror = dot(cross(normalize(object.world[0].xyz), normalize(object.world[1].xyz)), object.world[2].xyz);
    return vec4f(normalize((object.world * vec4f(tangent.xyz, 0.0)).xyz), select(tangent.w, -tangent.w, mirror < 0.0));
}

// `side` is -1 on a back face, whose `normal` is turned already.
fn tangent_axes(interpolated: vec4f, normal: vec3f, side: f32) -> mat3x3f {
    let tangent = interpolated.xyz * inverseSqrt(max(dot(interpolated.xyz, interpolated.xyz), 1e-12));
    return mat3x3f(tangent * side, cross(normal, tangent) * select(1.0, -1.0, interpolated.w < 0.0), normal);
}

// A map with no blue, such as BC5, holds only x and y.
fn mapped_normal(axes: mat3x3f, texel: vec3f, scale: f32) -> vec3f {
    let stored = 2.0 * texel - 1.0;
    let z = select(stored.z, sqrt(saturate(1.0 - dot(stored.xy, stored.xy))), texel.b == 0.0);
    return normalize(axes * vec3f(stored.xy * scale, z));
}
