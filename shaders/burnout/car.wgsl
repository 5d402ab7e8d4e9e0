// A Burnout car. On the consoles it is lit by the track's probes and reflects the sky and the track; on PSP it has one
// directional light. Away from a track's probes, the object's light serves.

#include "../common.wgsl"
#include "../reflection.wgsl"

struct Car {
    // The probe's harmonics: x, y, z and the constant; xy, yz and xz; zz and xx - yy.
    probe_linear: vec4f,
    probe_mixed: vec3f,
    has_probe: f32,
    probe_squares: vec2f,
    // Which of the paints in the texture, and their number.
    paint: f32,
    paints: f32,
    opacity: f32,
}

@group(2) @binding(0) var<uniform> car: Car;
@group(2) @binding(1) var base: texture_2d<f32>;
@group(2) @binding(2) var base_sampler: sampler;
// A paraboloid map of the track above the car. Its alpha is 0 where the sky shows.
@group(2) @binding(3) var scenery: texture_2d<f32>;
@group(2) @binding(4) var scenery_sampler: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) normal_u: vec4f,
    @location(1) to_eye_v: vec4f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let to_eye = frame.camera_position - (object.world * vec4f(in.position, 1.0)).xyz;
    return Varyings(placed(in), vec4f(world_normal(in.normal), in.uv.x), vec4f(to_eye, in.uv.y));
}

fn light(n: vec3f) -> vec3f {
    let irradiance = 0.886227 * car.probe_linear.w + 1.023328 * dot(car.probe_linear.xyz, n)
        + 0.858086 * dot(car.probe_mixed, n.xyx * n.yzz)
        + dot(car.probe_squares, vec2f(0.743125 * n.z * n.z - 0.247708, 0.429043 * (n.x * n.x - n.y * n.y)));
    let direct = object.ambient + object.diffuse * max(dot(n, object.to_light), 0.0);
    return select(direct, vec3f(2.0 * max(irradiance, 0.0)), car.has_probe > 0.0);
}

fn painted(uv: vec2f) -> vec4f {
    let scale = vec2f(1.0, 1.0 / car.paints);
    let edge = 0.5 * car.paints / f32(textureDimensions(base).y);
    let within = vec2f(uv.x, car.paint + clamp(fract(uv.y), edge, 1.0 - edge));
    return textureSampleGrad(base, base_sampler, within * scale, dpdx(uv) * scale, dpdy(uv) * scale);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let texel = painted(vec2f(in.normal_u.w, in.to_eye_v.w));
    let normal = normalize(in.normal_u.xyz);
    let to_eye = normalize(in.to_eye_v.xyz);
    var color = texel.rgb * light(normal);
#if REFLECTS
    let ray = reflect(-to_eye, normal);
    let upward = vec3f(ray.x, abs(ray.y), ray.z);
    let track = textureSampleLevel(scenery, scenery_sampler, 0.5 + vec2f(0.5, -0.5) * upward.xz / (1.0 + upward.y), 0.0);
    let above = smoothstep(-0.02, 0.08, ray.y);
    let mirrored = mix(surroundings(ray), track.rgb / max(track.a, 1e-3), track.a * above);
    // The reflection's alpha is taken to be the sun.
    let sun = smoothstep(0.975, 0.997, dot(ray, frame.sun_direction)) * (1.0 - max(track.a, object.cover));
    let facing = abs(dot(normal, to_eye));
#if PS2
    let weight = 1.0 - 0.85 * (2.0 * facing - facing * facing);
    let glint = texel.a * sun;
#else
    let weight = 0.1 + 0.9 * (0.184 + 0.816 * pow(max(1.0 - facing, 1e-4), 5.0));
    let glint = 2.15 * max(texel.a * sun - 0.65, 0.0);
#endif
    color = mix(saturate(color), mirrored, texel.a * weight) + object.specular * glint;
#endif
#if HIGHLIGHT
    color += 0.5 * object.specular * highlight(normal, to_eye, 24.0) * saturate(8.0 * dot(normal, object.to_highlight));
#endif
    return vec4f(fogged(color, in.position), car.opacity);
}
