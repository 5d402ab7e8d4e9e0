// What every built-in program shares. The renderer fills a uniform member that bears the name of one of
// its inputs; any other member takes the material's value of that name.

const TAU = 6.2831853;

struct Frame {
    view: mat4x4f,
    view_inverse: mat4x4f,
    projection: mat4x4f,
    view_projection: mat4x4f,
    shadow_matrix: mat4x4f,
    screen_size: vec4f,
    crop: vec4f,
    camera_position: vec3f,
    time: f32,
    fog_color: vec3f,
    fog_curve: vec3f,
    sun_direction: vec3f,
    highlight_eye: vec3f,
    highlight_scale: f32,
}

struct Object {
    world: mat4x4f,
    world_inverse_transpose: mat4x4f,
    to_light: vec3f,
    cover: f32,
    ambient: vec3f,
    fog_strength: f32,
    diffuse: vec3f,
    lit: f32,
    specular: vec3f,
    has_colors: f32,
    to_highlight: vec3f,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(1) @binding(0) var<uniform> object: Object;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) uv1: vec2f,
    @location(4) color: vec4f,
}

// A program whose position is this, unchanged, lets the renderer leave out the triangles that cannot show.
// View and projection stay apart: their product rounds z and w separately, and far from the origin surfaces then fight.
fn placed(in: Vertex) -> vec4f {
    return frame.projection * (frame.view * (object.world * vec4f(in.position, 1.0)));
}

fn world_normal(normal: vec3f) -> vec3f {
    return normalize((object.world_inverse_transpose * vec4f(normal, 0.0)).xyz);
}

// The renderer clears these for a format that has no use for them.
override sl_fog_table = true;
override sl_fog_power = true;

// The share of fog colour in a pixel, from its built-in position, whose w is one over the view depth.
fn fog_amount(position: vec4f) -> f32 {
    let curve = frame.fog_curve;
    let is_ps2 = sl_fog_table & (curve.z == 1.0);
    // The PS2 indexes a table by the second byte of its depth value.
    let index = clamp(floor((curve.x * position.w + curve.y) * (1.0 / 256.0)), 12.0, 255.0);
    // Both curves divide, and a software driver runs both, so they share the division.
    let inverse = 1.0 / select(position.w, 0.4 + (index - 12.0) * (1.0 / 243.0), is_ps2);
    var straight = saturate(curve.x * inverse + curve.y);
    if sl_fog_power & (curve.z < 0.0) & (straight > 0.0) {
        straight = pow(straight, -curve.z);
    } else if sl_fog_power & (curve.z > 1.0) & (straight < 1.0) {
        straight = 1.0 - pow(1.0 - straight, curve.z);
    }
    let t = saturate((1.4 * inverse - 1.0) * (1.0 / 2.5));
    let ps2 = select(1.0 - 4.0 * (1.0 - t) * (1.0 - t), (4.0 / 3.0) * t * t, t < 0.75);
    return saturate(object.fog_strength * select(straight, ps2, is_ps2));
}

fn fogged(color: vec3f, position: vec4f) -> vec3f {
    return mix(saturate(color), frame.fog_color, fog_amount(position));
}

// Phong's term.
fn highlight(normal: vec3f, to_eye: vec3f, power: f32) -> f32 {
    return pow(max(dot(reflect(-object.to_highlight, normal), to_eye), 1e-4), power);
}
