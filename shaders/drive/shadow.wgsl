// The vehicle's shadow on the road: a soft patch beneath it, and its outline from the light.

#include "../shadows.wgsl"

struct Caster {
    // Half the vehicle's width, its height, and half its length.
    extent: vec3f,
    shadows: Shadows,
}

@group(2) @binding(0) var<uniform> caster: Caster;

struct Varyings {
    @builtin(position) position: vec4f,
    // On the road, in the vehicle's frame.
    @location(0) at: vec2f,
    @location(1) in_world: vec3f,
}

@vertex
fn vertex(in: Vertex) -> Varyings {
    let light = (vec4f(object.to_light, 0.0) * object.world).xyz;
    // Where the shadow of the vehicle's roof falls.
    let sweep = -light.xz / max(light.y, 0.22) * caster.extent.y;
    let at = 0.5 * sweep + in.uv * (caster.extent.xz + 0.5 * abs(sweep) + 0.5);
    let position = object.world * vec4f(at.x, 0.03, at.y, 1.0);
    return Varyings(frame.projection * (frame.view * position), at, position.xyz);
}

// The distance from a rounded rectangle.
fn outside(at: vec2f, half: vec2f) -> f32 {
    let corner = min(0.45, min(half.x, half.y));
    let beyond = abs(at) - half + corner;
    return length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0) - corner;
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let sun = past_scenery(caster.shadows, in.in_world, vec3f(0.0, 1.0, 0.0));
    let direct = dot(object.diffuse, vec3f(1.0)) * max(object.to_light.y, 0.0) * sun;
    let share = direct / (direct + dot(object.ambient, vec3f(1.0)) + 1e-4);
    let at = shadow_coordinates(caster.shadows.vehicle, in.in_world, vec3f());
    let blocked = select(0.0, 1.0 - filtered(vehicle_shadows, at, 2.0 * caster.shadows.vehicle.texel.y), is_mapped(at));
    // Under cover only the patch remains, whatever the tunnel's light is.
    let outline = blocked * share * saturate(1.0 - 4.0 * object.cover);
    // A tall model does not hug the road as a car does.
    let density = 0.78 * saturate(caster.extent.x / caster.extent.y * 2.0);
    let contact = density * (1.0 - smoothstep(-0.4, 0.3, outside(in.at, caster.extent.xz)));
    return vec4f(0.0, 0.0, 0.0, (1.0 - (1.0 - outline) * (1.0 - contact)) * (1.0 - fog_amount(in.position)));
}
