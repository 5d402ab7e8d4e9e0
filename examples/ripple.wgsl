// ripple.hlsl, ported by hand. Its uniforms and its texture keep their names, so that `verify` can match them.

struct Values { time: f32, depth: f32, rings: f32 }

@group(0) @binding(0) var<uniform> values: Values;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var picture_sampler: sampler;

@fragment
fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let away = uv - 0.5;
    let wave = sin(length(away) * values.rings - values.time * 4.0);
    let color = textureSample(picture, picture_sampler, uv + away * wave * values.depth);
    return vec4f(color.rgb * (1.0 + 0.2 * wave), color.a);
}
