// The built-in track. Its meshes are in world space. uv1 holds baked light: the share of the sky that a
// vertex sees, and the strength of the tunnel's lamps there.

#include "sunlit.wgsl"

@group(2) @binding(0) var base: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;

const LAMP = vec3f(1.0, 0.78, 0.48);
const WINDOW = vec3f(1.0, 0.82, 0.5);

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) shade: vec3f,
    @location(2) sun: vec3f,
    @location(3) in_shadow_map: vec3f,
#if ROAD
    @location(4) to_eye: vec3f,
    @location(5) normal: vec3f,
#endif
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out: Varyings;
    let facing = dot(in.normal, object.to_light);
    out.position = frame.view_projection * vec4f(in.position, 1.0);
    out.uv = in.uv;
    out.shade = in.color.rgb * (object.ambient * in.uv1.x * (0.9 + 0.1 * in.normal.y) + LAMP * in.uv1.y);
    out.sun = in.color.rgb * object.diffuse * max(facing, 0.0) * saturate(3.0 * in.uv1.x);
    out.in_shadow_map = in_shadow_map(in.position, in.normal);
#if ROAD
    out.to_eye = frame.camera_position - in.position;
    out.normal = in.normal * saturate(3.0 * in.uv1.x);
#endif
    return out;
}

// How much of a pixel `width` wide lies within `half` of zero.
fn band(at: f32, half: f32, width: f32) -> f32 {
    return saturate((min(at + 0.5 * width, half) - max(at - 0.5 * width, -half)) / width);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let direct = sunlit(in.in_shadow_map);
    let light = in.shade + in.sun * direct;
#if ROAD
    // uv is in metres, from the centre line and along it.
    let grain = textureSample(base, base_sampler, in.uv * vec2f(1.0 / 3.0, 1.0 / 6.0)).r;
    let width = fwidth(in.uv) + 1e-4;
    let across = abs(in.uv.x);
    let dash = mix(band(fract(in.uv.y / 9.0) * 9.0 - 4.5, 1.6, width.y), 0.35, saturate(width.y / 4.0));
    let white = band(across - 6.6, 0.09, width.x) + band(across - 3.4, 0.07, width.x) * dash;
    let yellow = band(across - 0.17, 0.065, width.x);
    let worn = abs(fract(across / 1.62 + 0.42) - 0.5);
    let asphalt = vec3f(0.40, 0.39, 0.39) * (0.88 + 0.26 * worn);
    let albedo = mix(mix(asphalt, vec3f(0.95), white), vec3f(0.98, 0.76, 0.16), yellow) * (0.45 + 0.7 * grain);
    let sheen = 0.45 * grain * direct * highlight(in.normal, normalize(in.to_eye), 14.0) * in.normal.y;
    let color = albedo * light + object.specular * sheen;
#else
    let texel = textureSample(base, base_sampler, in.uv);
    // Alpha is less than 1 in the windows that light up after dark.
    let dark = 1.0 - smoothstep(0.2, 0.42, dot(object.ambient, vec3f(0.33)));
    let color = texel.rgb * light + WINDOW * (1.0 - texel.a) * dark;
#endif
    return vec4f(fogged(color, in.position), 1.0);
}
