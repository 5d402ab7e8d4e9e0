// What a glossy surface mirrors.

#include "common.wgsl"

@group(2) @binding(5) var reflection: texture_2d<f32>;
@group(2) @binding(6) var reflection_sampler: sampler;

// The reflection sky is a panorama from the zenith down to the horizon, with dark ground below it.
fn surroundings(ray: vec3f) -> vec3f {
    let uv = vec2f(atan2(ray.z, ray.x + 1e-6) / TAU, 1.0 - ray.y);
    let sky = textureSampleLevel(reflection, reflection_sampler, uv, 0.0).rgb;
    let open = mix(object.ambient * 0.3, sky, smoothstep(-0.02, 0.08, ray.y));
    return mix(open, object.ambient * (0.6 + 0.4 * ray.y), object.cover);
}
