//! Input that is cut, damaged, endless or without measure.

mod endless;
mod limits;
mod properties;
mod references;

use crate::support::*;

/// The texts for 0 to `count`, joined.
fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

/// A shader in the language of `name`, whose `body` changes a float `x` that starts as the uniform `u`.
fn shader(name: &str, top: &str, body: &str) -> String {
    match name.rsplit('.').next().unwrap() {
        "frag" => {
            format!("uniform float u;\n{top}\nvoid main() {{ float x = u; {body}; gl_FragColor = vec4(x, 0, 0, 1); }}")
        }
        "hlsl" => {
            format!("float u;\n{top}\nfloat4 main() : COLOR {{ float x = u; {body}; return float4(x, 0, 0, 1); }}")
        }
        _ => format!(
            "@group(0) @binding(0) var<uniform> u: f32;\n{top}\n\
             @fragment fn main() -> @location(0) vec4f {{ var x = u; {body}; return vec4f(x, 0, 0, 1); }}"
        ),
    }
}

/// A glTF file of one triangle, with `changes` to its top level.
fn gltf(changes: serde_json::Value) -> String {
    let mut root = serde_json::json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 36, "uri": "data:;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
    });
    root.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    format!("{root:#}")
}
