// Trees are cards that turn to the camera, and to the light when they cast shadows.
// uv1 is a corner's offset from the foot of the trunk; the normal says how the crown curves there.

#include "../common.wgsl"

@group(2) @binding(0) var base: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) light: vec3f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let right = frame.view_inverse[0].xyz;
    let back = frame.view_inverse[2].xyz;
    let up = normalize(mix(vec3f(0.0, 1.0, 0.0), frame.view_inverse[1].xyz, smoothstep(0.3, 1.0, abs(back.y))));
    let foot = in.position - vec3f(in.uv1, 0.0);
    let normal = normalize(right * in.normal.x + up * in.normal.y + back * in.normal.z);
    let light = object.ambient * 0.95 + object.diffuse * saturate(0.3 + 0.7 * dot(normal, object.to_light));
    let position = foot + right * in.uv1.x + up * in.uv1.y;
    return Varyings(frame.view_projection * vec4f(position, 1.0), in.uv, light * in.color.rgb);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let texel = textureSample(base, base_sampler, in.uv);
    if texel.a < 0.42 {
        discard;
    }
    return vec4f(fogged(texel.rgb * in.light, in.position), 1.0);
}
