//! A translation has its source's inputs and outputs. What a preview needs is added when it is drawn.

use serde_json::{Value as Json, json};

use crate::support::*;

const SKINNED: &str = "float4x4 WorldViewProjection; float2 Gain : register(c9) = { 0.5, 2 };
texture Bark;
sampler Wood : register(s3) = sampler_state { Texture = <Bark>; AddressU = Clamp; MagFilter = Point; };
struct V { float4 p : POSITION; float4 w : TEXCOORD2; float3 unread : TEXCOORD5; };
V VS(float4 p : POSITION, float4 w : BLENDWEIGHT, float4 i : BLENDINDICES) {
    V v = { mul(p, WorldViewProjection), w + i, p.xyz };
    return v;
}
void PS(float4 w : TEXCOORD2, out float4 a : COLOR0, out float4 b : COLOR2, out float z : DEPTH) {
    a = float4(w.xyz * Gain.x, 1); b = tex2D(Wood, w.xy); z = 0.5;
}
technique T { pass P {
    AlphaBlendEnable = true; SrcBlend = SrcAlpha; DestBlend = InvSrcAlpha; CullMode = None;
    VertexShader = compile vs_3_0 VS(); PixelShader = compile ps_3_0 PS();
} }";

const VERTEX: &str = "#version 330
layout(location = 3) in vec3 position; in uvec4 joints; in mat2 turn;
out float unread; flat out uvec2 bones; out mat2 turned;
void main() { unread = 1.0; bones = joints.xy + 51u; turned = turn; gl_Position = vec4(position, 1.0); }";

const FRAGMENT: &str = "#version 330
flat in uvec2 bones; in mat2 turned;
layout(location = 0) out vec3 color; layout(location = 2) out uint id;
uniform vec2 gain = vec2(0.4, 2.0);
void main() { color = vec3(float(bones.x) / 255.0, gain.x * turned[1].yx); id = bones.y; gl_FragDepth = 0.5; }";

/// As `location name format`.
fn listed(program: &Json, key: &str) -> Vec<String> {
    let line = |it: &Json| format!("{} {} {}", it["location"], it["name"], it["format"]).replace('"', "");
    program[key].as_array().unwrap().iter().map(line).collect()
}

fn named<'a>(list: &'a Json, name: &str) -> &'a Json {
    list.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}

#[test]
fn hlsl_keeps_its_attributes_varyings_targets_and_depth() {
    let folder = folder();
    folder.write("a.fx", SKINNED);
    let pass = &folder.json("translate a.fx --to json")["passes"][0];
    let program = &pass["program"];
    let attributes = ["0 POSITION0 float32x4", "6 BLENDWEIGHT0 float32x4", "7 BLENDINDICES0 float32x4"];
    assert_eq!(listed(program, "vertex_inputs"), attributes);
    assert_eq!(listed(program, "varyings"), ["2 TEXCOORD2 float32x4", "5 TEXCOORD5 float32x4"]);
    assert_eq!(listed(program, "targets"), ["0 COLOR0 float32x4", "2 COLOR2 float32x4"]);
    assert_eq!(program["writes_depth"], true);

    let blend = json!({"operation": "add", "srcFactor": "src-alpha", "dstFactor": "one-minus-src-alpha"});
    assert_eq!(pass["pipeline"]["target"]["blend"]["color"], blend);
    assert_eq!(named(&named(&program["bindings"], "u")["members"], "Gain")["initial"], json!([0.5, 2.0]));
    assert_eq!(named(&program["registers"], "Gain")["register"], "c9");
    let (sampler, state) = (&program["samplers"][0], &program["samplers"][0]["state"]);
    let found = json!([sampler["register"], sampler["texture"], state["addressModeU"], state["magFilter"]]);
    assert_eq!(found, json!(["s3", "Bark", "clamp-to-edge", "nearest"]));

    // The first weight is 1, and there is no half pixel in the translation.
    assert_near(middle(&folder.draw("@a.fx --size 32x32")), [127.5, 0.0, 0.0], 1.0, "the preview");
    folder.run(0, "translate a.fx -o a.wgsl");
    assert!(!folder.text("a.wgsl").contains("screen_size"));
}

#[test]
fn glsl_keeps_its_attributes_varyings_targets_and_depth() {
    let folder = folder();
    folder.write("a.vert", VERTEX);
    folder.write("a.frag", FRAGMENT);
    let program = &folder.json("translate a.vert a.frag --to json")["program"];
    let attributes =
        ["3 position float32x3", "6 joints uint32x4", "7 turn_column0 float32x2", "8 turn_column1 float32x2"];
    assert_eq!(listed(program, "vertex_inputs"), attributes);
    let varyings = ["0 bones uint32x2", "1 turned_0 float32x2", "2 turned_1 float32x2", "3 unread float32"];
    assert_eq!(listed(program, "varyings"), varyings);
    assert_eq!(listed(program, "targets"), ["0 color float32x3", "2 id uint32"]);
    assert_eq!(program["writes_depth"], true);
    let gain = named(&named(&program["bindings"], "FragmentUniforms")["members"], "gain");
    assert_eq!(gain["initial"], json!([0.4_f32, 2.0]));

    // A preview has zero for the joints and the identity for the matrix, in the translation too.
    assert_near(middle(&folder.draw("@a.vert @a.frag --size 8x8")), [51.0, 102.0, 0.0], 0.5, "the source");
    folder.run(0, "translate a.vert a.frag -o a.wgsl");
    let port = folder.draw("@a.wgsl --size 8x8 --set material.gain=0.4,2");
    assert_near(middle(&port), [51.0, 102.0, 0.0], 0.5, "the translation");
}

#[test]
fn stages_that_are_translated_apart_agree_on_their_varyings() {
    let folder = folder();
    folder.write("a.vert", "varying vec2 uv; varying vec3 tint; void main() { uv = vec2(1.0); tint = vec3(1.0); }");
    folder.write("a.frag", "varying vec2 uv; varying vec3 tint; void main() { gl_FragColor = vec4(tint, uv.x); }");
    for file in ["a.vert", "a.frag"] {
        let program = &folder.json(&format!("translate {file} --to json"))["program"];
        assert_eq!(listed(program, "varyings"), ["0 uv float32x2", "1 tint float32x3"], "{file}");
    }
}

#[test]
fn a_switch_moves_no_binding() {
    let folder = folder();
    let source = |sampler: &str, main: &str| {
        format!(
            "#ifdef DETAIL\n{sampler} detail;\n#endif\n{sampler} base;\n#ifndef DETAIL\n#define detail base\n#endif\n{main}"
        )
    };
    let glsl = "void main() { gl_FragColor = texture2D(detail, vec2(0.0)) + texture2D(base, vec2(0.0)); }";
    folder.write("a.frag", source("uniform sampler2D", glsl));
    folder.write("a.hlsl", source("sampler2D", "float4 main() : COLOR { return tex2D(detail, 0) + tex2D(base, 0); }"));
    for file in ["a.frag", "a.hlsl"] {
        let [off, on] = ["", " -D DETAIL"].map(|switch| {
            let text = folder.run(0, &format!("translate {file}{switch}"));
            Vec::from_iter(text.lines().filter(|line| line.contains(" var base")).map(str::to_owned))
        });
        assert_eq!((off.len(), &off), (2, &on), "{file}");
    }
}

#[test]
fn a_translation_of_a_shadertoy_reads_its_texture_the_same_way_up() {
    let folder = folder();
    folder.write("t.png", png(&image::RgbaImage::from_fn(8, 8, |_, y| [30 * y as u8, 0, 0, 255].into())));
    folder.write("a.frag", "void mainImage(out vec4 c, vec2 at) { c = texelFetch(iChannel0, ivec2(at), 0); }");
    folder.run(0, "translate a.frag -o a.wgsl");
    for file in ["a.frag", "a.wgsl"] {
        folder.run(0, &format!("capture {file} --size 8x8 --texture iChannel0=t.png -o o.png"));
        assert_near(rgb(&folder.image("o.png"), 4, 6), [180.0, 0.0, 0.0], 1.0, file);
    }
}

#[test]
fn an_attribute_that_nothing_reads_is_kept() {
    let folder = folder();
    let main = "void main() { gl_Position = vec4(position, 1.0); }";
    folder.write(
        "a.vert",
        format!("#version 330\nin vec3 position, normal; layout(location = 9) in ivec2 spare;\n{main}"),
    );
    let program = &folder.json("translate a.vert --to json")["program"];
    assert_eq!(listed(program, "vertex_inputs"), ["0 position float32x3", "1 normal float32x3", "9 spare sint32x2"]);
    assert_near(middle(&folder.draw("@a.vert --size 8x8")), [255.0; 3], 0.5, "the preview");

    folder.write("b.vert", format!("#version 330\nin vec3 position; in mat4 a, b, c, d;\n{main}"));
    assert_has(&folder.run(0, "translate b.vert"), &["c_column3", "`d` is left out"]);

    let vertex = "float4 main(float4 p : POSITION, float3 n : NORMAL, float2 e : TEXCOORD3) : POSITION { return p; }";
    folder.write("c.hlsl", vertex);
    let program = &folder.json("translate c.hlsl -T vs_2_0 --to json")["passes"][0]["program"];
    assert_eq!(
        listed(program, "vertex_inputs"),
        ["0 POSITION0 float32x4", "1 NORMAL0 float32x4", "6 TEXCOORD3 float32x4"]
    );
}

#[test]
fn a_stated_binding_is_kept_unless_another_has_it() {
    let folder = folder();
    folder.solid("red.png", [200, 0, 0, 255]);
    folder.solid("green.png", [0, 100, 0, 255]);
    folder.write(
        "a.vert",
        "#version 450\nlayout(binding = 0) uniform Place { vec4 shift; };\nin vec4 position;\n\
         void main() { gl_Position = position + shift; }",
    );
    folder.write(
        "a.frag",
        "#version 450\n#define FIRST 4\nlayout(set = 2, binding = 3) uniform Look { float blue; };\n\
         layout(binding = FIRST) uniform sampler2D pair[2]; layout(set = 2, binding = 3) uniform sampler2D late;\n\
         uniform float gain = 1.0; out vec4 color;\nvoid main() {\n\
         color = gain * (texture(late, vec2(0)) + texture(pair[1], vec2(0))) + vec4(0, 0, blue, 0); }",
    );
    let json = folder.json("translate a.vert a.frag --to json");
    let bindings = &json["program"]["bindings"];
    let line = |it: &Json| format!("{} {} {} {}", it["group"], it["binding"], it["kind"], it["name"]).replace('"', "");
    let lines: Vec<_> = bindings.as_array().unwrap().iter().map(line).collect();
    let kept = ["0 0 uniforms Place", "2 3 uniforms Look", "0 5 texture pair[1]", "0 37 sampler pair[1]"];
    assert_has(&lines.join("\n"), &kept);
    assert_has(&lines.join("\n"), &["0 64 uniforms FragmentUniforms", "0 65 texture late"]);
    assert_eq!(named(bindings, "late")["layout"], json!({"set": 2, "binding": 3}));
    assert_has(&folder.run(0, "translate a.vert a.frag"), &["@group(2) @binding(3) var<uniform> u_Look"]);

    let values = "--texture late=red.png --texture pair[1]=green.png --set material.blue=0.2";
    folder.run(0, &format!("capture a.vert a.frag --size 8x8 {values} -o o.png"));
    assert_near(middle(&folder.image("o.png")), [200.0, 100.0, 51.0], 0.5, "the preview");
}

#[test]
fn pixel_coordinates_need_only_the_height_and_still_count_across_tiles() {
    let folder = folder();
    let color = "vec4(floor(gl_FragCoord.xy) / 255.0, 0.0, 1.0)";
    folder.write("plain.frag", format!("void main() {{ gl_FragColor = {color}; }}"));
    folder.write("toy.frag", format!("void mainImage(out vec4 c, vec2 at) {{ c = {color} * iResolution.z; }}"));
    for (file, uniform) in [("plain.frag", "sl_target_height"), ("toy.frag", "iResolution")] {
        let json = folder.json(&format!("translate {file} --to json"));
        let members = named(&json["program"]["bindings"], "FragmentUniforms")["members"].as_array().unwrap();
        assert_eq!(Vec::from_iter(members.iter().map(|it| &it["name"])), [uniform]);
        folder.run(0, &format!("translate {file} -o port.wgsl"));
        for shown in [file, "port.wgsl"] {
            let document = folder.open(&format!("@{shown}"));
            let scene = document.scene();
            let camera = scene.shot(None, 2.0).unwrap().rig.camera(&scene, 0.0, 2.0);
            let view =
                slicelight::scene::View { is_draft: false, camera, time: 0.0, size: [32, 16].into(), samples: 1 };
            let tiled = with_renderer(|renderer| slicelight::capture::tiled(renderer, &scene, &view, 10, &()).unwrap());
            assert!(tiled.enumerate_pixels().all(|(x, y, pixel)| pixel.0[..2] == [x as u8, 15 - y as u8]), "{shown}");
        }
    }
}
