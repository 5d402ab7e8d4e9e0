// A level of a texture, from the one above it.

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Corner {
    let uv = 2.0 * vec2f(f32(corner % 2u), f32(corner / 2u));
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    return textureSampleLevel(larger, linear, in.uv, 0.0);
}
