struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f }

fn depth(in: Varyings) -> f32 { return 1.0 / in.position.w; }

@fragment
fn main(in: Varyings) -> @location(0) vec4f { return vec4f(in.uv, depth(in), 1.0); }
