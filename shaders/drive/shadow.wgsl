// The vehicle's shadow: a soft patch beneath it, and its outline swept away from the light.

#include "sunlit.wgsl"

struct Caster {
    // Half the vehicle's width, its height, and half its length.
    extent: vec3f,
}

@group(2) @binding(0) var<uniform> caster: Caster;

struct Varyings {
    @builtin(position) position: vec4f,
    // On the road, in the vehicle's frame.
    @location(0) at: vec2f,
    // Where the shadow of the vehicle's roof falls.
    @location(1) sweep: vec2f,
    @location(2) in_shadow_map: vec3f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let light = (vec4f(object.to_light, 0.0) * object.world).xyz;
    let sweep = -light.xz / max(light.y, 0.22) * caster.extent.y;
    let at = 0.5 * sweep + in.uv * (caster.extent.xz + 0.5 * abs(sweep) + 0.5);
    let position = object.world * vec4f(at.x, 0.03, at.y, 1.0);
    return Varyings(frame.view_projection * position, at, sweep, in_shadow_map(position.xyz, vec3f(0.0, 1.0, 0.0)));
}

// The distance from a rounded rectangle.
fn outside(at: vec2f, half: vec2f) -> f32 {
    let corner = min(0.45, min(half.x, half.y));
    let beyond = abs(at) - half + corner;
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0) - corner;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let half = caster.extent.xz;
    var distance = 1e3;
    for (var slice = 0.0; slice <= 1.0; slice += 0.125) {
        // The upper slices are the cabin, which is smaller.
        let taper = mix(vec2f(1.0), vec2f(0.66, 0.3), smoothstep(0.55, 1.05, slice));
        distance = min(distance, outside(in.at - in.sweep * slice, half * taper));
    }
    var direct = dot(object.diffuse, vec3f(1.0)) * max(object.to_light.y, 0.0);
#if MAPPED
    direct *= sunlit(in.in_shadow_map);
#endif
    let share = direct / (direct + dot(object.ambient, vec3f(1.0)) + 1e-4);
    // Under cover only the patch remains, whatever the tunnel's light is.
    let swept = (1.0 - smoothstep(-0.08, 0.1, distance)) * share * saturate(1.0 - 4.0 * object.cover);
    let contact = 0.78 * (1.0 - smoothstep(-0.4, 0.3, outside(in.at, half)));
    return vec4f(0.0, 0.0, 0.0, (1.0 - (1.0 - swept) * (1.0 - contact)) * (1.0 - fog_amount(in.position)));
}
