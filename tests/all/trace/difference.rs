//! The first difference that `verify` names.

use serde_json::Value as Json;

use super::numbers;
use crate::support::*;

/// Of the original `a` against the port `b`.
fn first_difference(folder: &Folder, a: &str, b: &str) -> Json {
    let report = folder.json(&format!("verify {a} --against {b} --json"));
    let trials = report["files"][0]["programs"][0]["trials"].as_array().unwrap_or_else(|| panic!("{report}"));
    trials.iter().find(|trial| trial["status"] == "differs").unwrap_or_else(|| panic!("{report}"))["first_difference"]
        .clone()
}

/// Plants each fault in `source`, and expects its line and that name.
fn assert_found(original: (&str, &str), (port, source): (&str, &str), faults: &[(&str, &str, &str)]) {
    let folder = folder();
    folder.write(original.0, original.1);
    for (right, wrong, name) in faults {
        folder.write(port, source.replacen(right, wrong, 1));
        let line = 1 + source.lines().position(|line| line.contains(right)).unwrap();
        let found = first_difference(&folder, original.0, port);
        assert_eq!((&found["file"], &found["line"], &found["name"]), (&port.into(), &line.into(), &(*name).into()));
    }
}

const GLSL: &str = "varying vec2 v_uv;
#define ALPHA(x) (x * 1.0)
const float GAIN = 0.5;
float wave(float phase) {
    return 0.5 + 0.5 * sin(phase);
}
void main() {
    vec3 color = vec3(v_uv, 0.25);
    if (v_uv.y > 0.5) {
        color = color.gbr;
    }
    for (int i = 0; i < 3; i++) {
        color.rb += 0.1 * wave(v_uv.x * 7.0 + float(i));
    }
    gl_FragColor = vec4(
        color * GAIN,
        ALPHA(1.0));
}";

#[test]
fn a_planted_fault_is_named_with_its_line() {
    let faults = [
        ("GAIN = 0.5", "GAIN = 0.6", "GAIN"),
        ("0.5 + 0.5", "0.5 - 0.5", "return"),
        ("x * 1.0", "x * 0.5", "gl_FragColor"),
        ("i = 0", "i = 1", "i"),
        ("i < 3", "i < 4", "condition"),
        ("7.0", "9.0", "phase"),
        ("color.rb", "color.gb", "color"),
        ("y > 0.5", "y > 0.7", "condition"),
        ("color * GAIN", "color + GAIN", "gl_FragColor"),
    ];
    assert_found(("a.frag", GLSL), ("b.frag", GLSL), &faults);
}

#[test]
fn a_port_may_rename_add_temporaries_and_turn_a_test_around() {
    let wgsl = "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    var color = vec3f(uv, 0.25);
    if uv.y <= 0.5 {} else {
        color = color.gbr;
    }
    for (var round = 0; round < 3; round++) {
        let angle = uv.x * 7.0 + f32(round);
        let height = 0.1 * (0.5 + 0.5 * sin(angle));
        color.r += height;
        color.b += height;
    }
    return vec4f(color * 0.5, 1.0);
}";
    let faults = [("0.25", "0.35", "color"), ("7.0", "9.0", "angle"), ("1.0)", "0.5)", "return")];
    assert_found(("a.frag", GLSL), ("b.wgsl", wgsl), &faults);
}

#[test]
fn a_fault_in_a_vertex_shader_is_named_there_with_both_values() {
    let hlsl = "float4x4 WorldViewProjection;
void vs(inout float4 position : POSITION, inout float2 uv : TEXCOORD0) {
    position = mul(position, WorldViewProjection);
    uv = 0.25 + uv * 0.5;
}
float4 ps(float2 uv : TEXCOORD0) : COLOR {
    return float4(uv, 0, 1);
}
technique T { pass P { VertexShader = compile vs_2_0 vs(); PixelShader = compile ps_2_0 ps(); } }";
    let folder = folder();
    folder.write("a.fx", hlsl);
    folder.write("b.fx", hlsl.replace("0.25", "0.375"));
    let found = first_difference(&folder, "a.fx", "b.fx");
    assert_eq!((&found["line"], &found["name"]), (&4.into(), &"uv".into()));
    assert!((numbers(&found["translation"])[0] - numbers(&found["original"])[0] - 0.125).abs() < 1e-5, "{found}");
    assert_has(&folder.run(1, "verify a.fx --against b.fx"), &["first difference: b.fx:4: `uv` is ("]);
}

#[test]
fn a_wrong_position_is_named_where_it_is_assigned() {
    let folder = folder();
    let vertex = "attribute vec3 position;\nvoid main() {\n    gl_Position = vec4(position.xy * 0.75, 0.0, 1.0);\n}";
    folder.write("a.vert", vertex);
    folder.write("b.vert", vertex.replace("0.75", "0.5"));
    let found = first_difference(&folder, "a.vert", "b.vert");
    assert_eq!((&found["line"], &found["name"]), (&3.into(), &"gl_Position".into()));
    assert!((numbers(&found["original"])[0] - 1.5 * numbers(&found["translation"])[0]).abs() < 1e-5, "{found}");
}

#[test]
fn a_fault_is_named_in_an_unread_varying_and_in_a_large_picture() {
    let vertex = "float4x4 WorldViewProjection;
void main(inout float4 position : POSITION, inout float2 uv : TEXCOORD3, out float4 extra : TEXCOORD5) {
    extra = uv.xyxy * 0.25;
    position = mul(position, WorldViewProjection);
}";
    let folder = folder();
    folder.write("a.hlsl", vertex);
    folder.write("b.hlsl", vertex.replace("0.25", "0.5"));
    assert_eq!(first_difference(&folder, "a.hlsl -T vs_2_0", "b.hlsl")["line"], 3);

    let source = "void main() {
    float far = step(1000.0, gl_FragCoord.x) * 0.25;
    gl_FragColor = vec4(far, fract(gl_FragCoord.xy / 64.0), 1.0);
}";
    assert_found(("a.frag", source), ("b.frag", source), &[("0.25", "0.5", "far")]);
}

#[test]
fn the_copy_of_a_parameter_is_no_difference() {
    let glsl = "varying vec2 v_uv;\nfloat ring(vec2 at) { at = at * 2.0 - 1.0; return length(at); }\n\
        void main() { gl_FragColor = vec4(ring(v_uv)); }";
    let wgsl = "fn ring(at_in: vec2f) -> f32 {
    var at = at_in;
    at = at * 2.0 - 1.0;
    return length(at);
}
@fragment fn main(@location(0) v_uv: vec2f) -> @location(0) vec4f { return vec4f(ring(v_uv)); }";
    assert_found(("a.frag", glsl), ("b.wgsl", wgsl), &[("2.0", "2.5", "at")]);
}

#[test]
fn an_output_behind_a_macro_keeps_its_line() {
    let glsl = "varying vec2 v_uv;\n#define OUT gl_FragColor\nvoid main() {\nvec2 at = v_uv.yx;\nOUT = vec4(at, 0.25, 1.0);\n}";
    assert_found(("a.frag", glsl), ("b.frag", glsl), &[("0.25", "0.5", "gl_FragColor")]);
}

#[test]
fn a_varying_that_no_vertex_step_explains_is_named_where_the_vertex_stage_writes_it() {
    let folder = folder();
    let stages = "varying vec2 uv;\n#if defined(VERTEX)\nattribute vec4 VertexCoord, TexCoord; uniform mat4 MVPMatrix;\n\
        void main() {\ngl_Position = MVPMatrix * VertexCoord;\nuv = TexCoord.xy * 0.75;\n}\n\
        #elif defined(FRAGMENT)\nvoid main() { gl_FragColor = vec4(uv, 0.0, 1.0); }\n#endif\n";
    folder.write("a.glsl", stages);
    let wgsl = folder.run(0, "translate a.glsl");
    for (right, wrong) in [("0.75", "0.5"), (".xy *", ".xx *")] {
        folder.write("b.wgsl", wgsl.replace(right, wrong));
        let line = 1 + wgsl.lines().position(|line| line.contains(right)).unwrap();
        assert_eq!(first_difference(&folder, "a.glsl", "b.wgsl")["line"], line, "{wgsl}");
    }
}
