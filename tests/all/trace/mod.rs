//! `trace`, and the pixel that is clicked in the window.

mod difference;

use egui_kittest::kittest::Queryable;
use serde_json::Value as Json;

use crate::support::*;

/// The values of `name` on a line, among `steps`.
fn values(steps: &Json, line: u64, name: &str) -> Vec<Json> {
    let found = steps.as_array().unwrap().iter().filter(|step| step["line"] == line && step["name"] == name);
    found.map(|step| step["value"].clone()).collect()
}

fn numbers(value: &Json) -> Vec<f64> {
    value.as_array().unwrap_or(&vec![value.clone()]).iter().map(|number| number.as_f64().unwrap()).collect()
}

#[track_caller]
fn assert_step(steps: &Json, line: u64, name: &str, expected: &[f64]) {
    let found: Vec<_> = values(steps, line, name).iter().flat_map(numbers).collect();
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(is_near, "{name} on line {line} is {found:?}, not {expected:?}, in {steps}");
}

const GLSL: &str = "#version 300 es
precision highp float;
uniform vec2 u_resolution;
out vec4 color;
const float GAIN = 0.5;
float square(float x) {
    return x * x;
}
void main() {
    vec2 uv = gl_FragCoord.xy / u_resolution;
    float sum = 0.0;
    for (int i = 1; i < 3; i++) {
        sum += square(uv.x * float(i));
    }
    mat2 turn = mat2(0.0, 1.0, -1.0, 0.0) * GAIN * uv.y;
    color = vec4(turn[0].y, dFdx(uv.x), 0.0, 1.0);
    color.zx = vec2(sum, color.x);
    if (uv.x > 0.9) discard;
}
";

#[test]
fn glsl_gives_each_value_of_calls_loops_and_derivatives() {
    let folder = folder();
    folder.write("a.frag", format!("\u{FEFF}{}", GLSL.replace('\n', "\r\n")));
    let trace = folder.json("trace a.frag --size 40x20 --pixel 10,5 --json");
    let (steps, x, y) = (&trace["steps"], 10.5 / 40.0, 14.5 / 20.0);
    assert_step(steps, 5, "GAIN", &[0.5]);
    assert_step(steps, 10, "uv", &[x, y]);
    assert_step(steps, 11, "sum", &[0.0]);
    assert_step(steps, 12, "i", &[1.0, 2.0, 3.0]);
    assert_eq!(values(steps, 12, "condition"), [true, true, false]);
    assert_step(steps, 13, "x", &[x, 2.0 * x]);
    assert_step(steps, 7, "return", &[x * x, 4.0 * x * x]);
    assert_step(steps, 13, "sum", &[x * x, 5.0 * x * x]);
    assert_step(steps, 15, "turn", &[0.0, 0.5 * y, -0.5 * y, 0.0]);
    assert_step(steps, 17, "color", &[0.5 * y, 1.0 / 40.0, 5.0 * x * x, 1.0]);
    assert_eq!((&steps[0]["file"], &trace["discarded"]), (&"a.frag".into(), &false.into()));

    assert_eq!(folder.json("trace a.frag --size 40x20 --pixel 39,5 --json")["discarded"], true);
    assert_has(&folder.run(0, "trace a.frag --size 40x20 --pixel 10,5"), &["a.frag:10: uv = (0.2625, 0.725)"]);
    assert_has(&folder.run(2, "trace a.frag --size 40x20 --pixel 40,5"), &["outside the picture of 40x20"]);
    assert_has(&folder.run(2, "trace a.frag --pixel 4"), &["two whole numbers"]);
    assert_has(&folder.run(2, "trace --pixel 4,4"), &["nothing to trace"]);
}

#[test]
fn wgsl_and_hlsl_have_their_own_lines_and_bytecode_has_registers() {
    let folder = folder();
    let wgsl = "struct Light { level: f32, on: bool }
@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let half = 0.5;
    var light = Light(0.25, true);
    let hash = u32(at.x) * 1000000007u;
    light.level += half * at.y / 20.0;
    return vec4f(light.level, f32(hash & 1u), 1.0 / (at.x - 3.5), 1.0);
}";
    folder.write("a.wgsl", wgsl.replace('\n', "\r\n"));
    let steps = &folder.json("trace a.wgsl --size 40x20 --pixel 3,9 --json")["steps"];
    assert_step(steps, 3, "half", &[0.5]);
    assert_eq!(values(steps, 4, "light.on"), [true]);
    assert_eq!(values(steps, 5, "hash"), [3_000_000_021_u32]);
    assert_step(steps, 6, "light.level", &[0.25 + 9.5 / 40.0]);
    assert_eq!(values(steps, 7, "return")[0][2], "inf");

    folder.write("tint.h", "float3 tint(float3 c) {\n    return c * float3(1, 0.5, 0.25);\n}");
    let hlsl = "#include \"tint.h\"
float4 main(float2 uv : TEXCOORD0) : COLOR {
    float4 c = uv.xyxy;
    c.rgb = tint(c.rgb);
    return c;
}";
    folder.write("a.hlsl", hlsl);
    let (steps, u, v) =
        (&folder.json("trace a.hlsl --size 40x20 --pixel 10,5 --json")["steps"], 10.5 / 40.0, 5.5 / 20.0);
    assert_step(steps, 3, "c", &[u, v, u, v]);
    assert_step(steps, 2, "return", &[u, v / 2.0, u / 4.0]);
    assert_step(steps, 5, "return", &[u, v / 2.0, u / 4.0, v]);
    assert!(steps.as_array().unwrap().iter().any(|step| step["file"].as_str().unwrap().ends_with("tint.h")));

    folder.run(0, "fxc /T ps_2_0 /Fo a.pso a.hlsl");
    let steps = &folder.json("trace a.pso --size 40x20 --pixel 10,5 --json")["steps"];
    let output = steps.as_array().unwrap().iter().rfind(|step| step["name"] == "oC0").unwrap();
    assert!(output["line"].is_null() && (numbers(&output["value"])[2] - u / 4.0).abs() < 1e-4, "{output}");
}

#[test]
fn an_effect_on_a_model_returns_the_captured_colour() {
    let folder = folder();
    let text = std::fs::read_to_string(root().join("shaders/starter.effect")).unwrap();
    let line = |code: &str| 1 + text.lines().position(|line| line.contains(code)).unwrap() as u64;
    folder.write("a.effect", &text);
    let flags = "@a.effect -D USE_RIM --set material.mainColor=0.9,0.5,0.2,1";
    let picture = folder.draw(flags);
    for (x, y) in [(128, 72), (140, 60)] {
        let trace = folder.json(&format!("trace {flags} --size 256x144 --pixel {x},{y} --json"));
        let color = numbers(&values(&trace["steps"], line("return color"), "return")[0]);
        assert_near([0, 1, 2].map(|at| 255.0 * color[at].min(1.0) as f32), rgb(&picture, x, y), 0.51, "the colour");
        let given = numbers(&values(&trace["steps"], line("legacy/fog-fs") + 3, "v_normal")[0]);
        let length = given.iter().map(|number| number * number).sum::<f64>().sqrt();
        assert_step(
            &trace["steps"],
            line("vec3 normal"),
            "normal",
            &Vec::from_iter(given.iter().map(|it| it / length)),
        );
        // The first vertex of the triangle lies near the pixel.
        let clip = numbers(&values(&trace["vertex_steps"], line("return cc_matViewProj"), "return")[0]);
        assert!((128.0 + 128.0 * clip[0] / clip[3] - f64::from(x)).abs() < 12.0, "{clip:?}");
        assert!(trace["steps"].as_array().unwrap().iter().any(|it| it["file"].as_str().unwrap().ends_with(".chunk")));
    }
    assert_has(&folder.run(2, "trace a.effect --pixel 0,0"), &["draws nothing at pixel 0,0"]);
}

#[test]
fn a_click_shows_the_values_under_their_lines_and_they_follow_an_edit() {
    let folder = folder();
    folder.write(
        "a.frag",
        "uniform float gain;\nvoid main() {\n  float x = floor(gl_FragCoord.x) + gain;\n  gl_FragColor = vec4(x);\n}",
    );
    let mut window = crate::panels::window(&folder, "ps2", "@a.frag --stage quad");
    with_renderer(|renderer| window.state_mut().use_device(renderer.gpu(), wgpu::TextureFormat::Rgba8Unorm));
    let at = window.get_by_label("picture").rect().min + egui::vec2(30.5, 20.5);
    window.hover_at(at);
    window.drag_at(at);
    window.drop_at(at);
    window.run_steps(12);
    window.get_by_label_contains("Pixel 30,20");
    window.get_by_label_contains("x = 30.0000");
    window.state_mut().session.set("typing", "material.gain", &slicelight::params::Value::Float(0.25)).unwrap();
    window.run_steps(4);
    window.get_by_label_contains("x = 30.2500");
}
