// Copies a target upside down, so that its first row is the bottom one, as in OpenGL.

@group(0) @binding(0) var source: texture_2d<f32>;

@vertex
fn vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return vec4(position, 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let texel = vec2u(pixel.xy);
    return textureLoad(source, vec2(texel.x, textureDimensions(source).y - 1u - texel.y), 0);
}
