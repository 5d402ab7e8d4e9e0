// How far two pictures of one size differ, made easy to see.

@group(0) @binding(0) var first: texture_2d<f32>;
@group(0) @binding(1) var second: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner % 2u) * 4.0 - 1.0, f32(corner / 2u) * 4.0 - 1.0, 0.0, 1.0);
}

// The square root lifts a single level to 16 and keeps large differences apart.
@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = vec2u(position.xy);
    return vec4f(sqrt(abs(textureLoad(first, at, 0).rgb - textureLoad(second, at, 0).rgb)), 1.0);
}
