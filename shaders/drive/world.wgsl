// The built-in track. Its meshes are in world space. uv1 holds baked light: the share of the sky that a
// vertex sees, and the strength of the tunnel's lamps there.

#include "sunlit.wgsl"

@group(2) @binding(0) var base: texture_2d<f32>;
@group(2) @binding(1) var base_sampler: sampler;

const LAMP = vec3f(1.0, 0.78, 0.48);
const WINDOW = vec3f(1.0, 0.82, 0.5);

// Each location costs a software device time for every triangle, so they are packed.
struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) shade_u: vec4f,
    @location(1) sun_v: vec4f,
    // The last number is the strength of the road's sheen, or else of the windows' light.
    @location(2) in_shadow_map: vec4f,
#if ROAD
    @location(3) to_eye: vec3f,
    @location(4) bounce: vec3f,
#endif
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    var out: Varyings;
    let open = saturate(3.0 * in.uv1.x);
    let shade = object.ambient * in.uv1.x * (0.9 + 0.1 * in.normal.y) + LAMP * in.uv1.y;
    let sun = object.diffuse * max(dot(in.normal, object.to_light), 0.0) * open;
    out.position = placed(in);
    out.shade_u = vec4f(in.color.rgb * shade, in.uv.x);
    out.sun_v = vec4f(in.color.rgb * sun, in.uv.y);
#if ROAD
    let strength = 0.45 * frame.highlight_scale * in.normal.y * open;
    out.to_eye = frame.highlight_eye - in.position;
    out.bounce = reflect(-object.to_highlight, in.normal * open);
#else
    let strength = 1.0 - smoothstep(0.2, 0.42, dot(object.ambient, vec3f(0.33)));
#endif
    out.in_shadow_map = vec4f(in_shadow_map(in.position, in.normal), strength);
    return out;
}

// How much of a pixel `width` wide lies within `half` of zero, times its width.
fn band(at: f32, half: f32, width: f32) -> f32 {
    return max(min(at + 0.5 * width, half) - max(at - 0.5 * width, -half), 0.0);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let uv = vec2f(in.shade_u.w, in.sun_v.w);
    let direct = sunlit(in.in_shadow_map.xyz);
    let light = in.shade_u.rgb + in.sun_v.rgb * direct;
#if ROAD
    // uv is in metres, from the centre line and along it.
    let grain = textureSample(base, base_sampler, uv * vec2f(1.0 / 3.0, 1.0 / 6.0)).r;
    let width = fwidth(uv) + 1e-4;
    let share = 1.0 / width;
    let across = abs(uv.x);
    let dash = mix(band(fract(uv.y * (1.0 / 9.0)) * 9.0 - 4.5, 1.6, width.y) * share.y, 0.35, min(0.25 * width.y, 1.0));
    let white = (band(across - 6.6, 0.09, width.x) + band(across - 3.4, 0.07, width.x) * dash) * share.x;
    let yellow = band(across - 0.17, 0.065, width.x) * share.x;
    let worn = abs(fract(across * (1.0 / 1.62) + 0.42) - 0.5);
    let asphalt = vec3f(0.40, 0.39, 0.39) * (0.88 + 0.26 * worn);
    let albedo = mix(mix(asphalt, vec3f(0.95), white), vec3f(0.98, 0.76, 0.16), yellow) * (0.45 + 0.7 * grain);
    // Phong's term, to the power of 14.
    let aligned = max(dot(in.bounce, in.to_eye), 0.0);
    let second = aligned * aligned / dot(in.to_eye, in.to_eye);
    let sixth = second * second * second;
    let color = albedo * light + object.specular * (grain * direct * in.in_shadow_map.w * sixth * sixth * second);
#else
    let texel = textureSample(base, base_sampler, uv);
    // Alpha is less than 1 in the windows that light up after dark.
    let color = texel.rgb * light + WINDOW * ((1.0 - texel.a) * in.in_shadow_map.w);
#endif
    return vec4f(fogged(color, in.position), 1.0);
}
