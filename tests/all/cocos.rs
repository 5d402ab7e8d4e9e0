//! Cocos effects: chunks, properties, states, and GLSL that naga alone gets wrong.

mod materials;
pub mod scenes;

use crate::support::*;

/// An effect whose pass has `yaml`. `vertex` may define `extra`; `fragment` starts on line 19.
pub fn effect(yaml: &str, vertex: &str, fragment: &str) -> String {
    let vertex = if vertex.is_empty() { "void extra () {}" } else { vertex };
    format!(
        "CCEffect %{{
  techniques:
  - passes:
    - vert: vs:vert
      frag: fs:frag
      {yaml}
}}%

CCProgram vs %{{
  precision highp float;
  #include <builtin/uniforms/cc-global>
  #include <cc-local>
  in vec3 a_position;
  {vertex}
  vec4 vert () {{ extra(); return cc_matViewProj * cc_matWorld * vec4(a_position, 1.0); }}
}}%

CCProgram fs %{{
{fragment}
}}%
"
    )
}

fn on_quad(folder: &Folder, text: &str, flags: &str) -> [f32; 3] {
    folder.write("a.effect", text);
    middle(&folder.draw(&format!("@a.effect --stage quad {flags}")))
}

#[test]
fn chunks_expand_once_and_roots_come_before_the_effect_s_folder() {
    let folder = folder();
    folder.write("lib/red.chunk", "#include \"../shared\"\nfloat red () { return 0.2 * ONE; }");
    folder.write("shared.chunk", "#include <lib/red>\nconst float ONE = 1.0;");
    folder.write("green.chunk", "float green () { return 0.0; }");
    folder.write("root/green.chunk", "float green () { return 0.4; }");
    let fragment = "#include \"lib\\Red.chunk\"\n#include <shared>\n#include <green>\n#include <blue>\nvec4 frag () { return vec4(red(), green(), BLUE, 1.0); }";
    let text = effect("", "", fragment) + "CCProgram blue %{\n#pragma define BLUE 0.6\n}%";
    assert_near(on_quad(&folder, &text, "-I @root"), [51.0, 102.0, 153.0], 0.0, "with a root");
    assert_near(
        on_quad(&folder, &format!("\u{FEFF}{}", text.replace('\n', "\r\n")), ""),
        [51.0, 0.0, 153.0],
        0.0,
        "without",
    );
}

#[test]
fn properties_switches_textures_and_blending_reach_the_picture() {
    let folder = folder();
    folder.solid("t.png", [255, 128, 255, 255]);
    let yaml = "properties: { tint: { value: [1, 1, 0, 0.5], editor: { type: color } }, blue: { value: 0.4, target: more.y }, mainTexture: { value: white } }
      blendState: { targets: [{ blend: true, blendSrc: src_alpha, blendDst: ONE_MINUS_SRC_ALPHA }] }";
    let fragment = "uniform Values { vec4 tint; vec4 more; }; uniform sampler2D mainTexture;
vec4 fetch (sampler2D image) { return texture(image, vec2(0.5)); }
vec4 frag () {
  vec4 color = tint + vec4(0.0, 0.0, more.y, 0.0);
  #if USE_TEXTURE && !defined(NEVER)
  color *= fetch(mainTexture);
  #endif
  return color;
}";
    let text = effect(yaml, "", fragment);
    assert_near(on_quad(&folder, &text, ""), [127.5, 127.5, 51.0], 1.0, "defaults");
    assert_near(
        on_quad(&folder, &text, "--set material.blue=1 --set material.tint=0,1,0,1"),
        [0.0, 255.0, 255.0],
        0.0,
        "--set",
    );
    assert_near(
        on_quad(&folder, &text, "-D USE_TEXTURE --texture mainTexture=@t.png"),
        [127.5, 64.0, 51.0],
        1.0,
        "a switch",
    );
}

#[test]
fn short_circuits_and_do_while_mean_what_glsl_says() {
    let fragment = "float calls = 0.0;
bool bump (); float unused (vec2 p);
bool bump () { calls += 0.2; return true; }
vec4 frag () {
  highp float one = step(0.0, gl_FragCoord.x);
  bool a = one < 0.5 && bump(); bool b = one > 0.5 || bump(); bool c = one > 0.5 && bump();
  int turns = 0;
  do { turns++; if (turns < 9) continue; break; } while (turns < 2);
  float sum = 0.0;
  for (int i = 0; i < 3; i++) sum += 0.2;
  return vec4(calls, 0.2 * float(turns), (a ? 1.0 : sum) * (one - (one - 1.0)), 1.0);
  return vec4(1.0);
}";
    assert_near(on_quad(&folder(), &effect("", "", fragment), ""), [51.0, 102.0, 153.0], 0.0, "the result");
}

#[test]
fn faults_point_at_their_own_file_and_line() {
    let folder = folder();
    folder.write("outer.chunk", "/* two\nlines */\n#include <inner>\n");
    let cases = [
        ("#include <outer>", "\n\nfloat f () {\n  return nowhere;\n}", &["inner.chunk:4:10", "nowhere"][..]),
        ("#include <outer>", "float f () { return 1.0 }\n", &["inner.chunk:1:25"]),
        ("#include <outer>", "\n#include <lost>\n", &["inner.chunk:2:10", "cannot find `lost`", "lost.chunk"]),
        ("\nuniform sampler2D texture;", "", &["a.effect:20:19", "2.x"]),
        (&format!("float x = {}1.0;", "(".repeat(9999)), "", &["a.effect:19:", "limit"]),
    ];
    for (fragment, inner, expected) in cases {
        folder.write("inner.chunk", inner);
        folder.write("a.effect", effect("", "", &format!("{fragment}\nvec4 frag () {{ return vec4(f()); }}")));
        assert_has(&folder.error("@a.effect"), expected);
    }
    folder
        .write("a.effect", effect("rasterizerState: { cullMode: sideways }", "", "vec4 frag () { return vec4(1.0); }"));
    assert_has(&folder.error("@a.effect"), &["a.effect:6:36", "cull mode"]);
    folder.write("a.effect", effect("properties: [", "", ""));
    assert_has(&folder.error("@a.effect"), &["a.effect:6:"]);
}

#[test]
fn the_project_comes_before_extensions_and_those_before_the_engine_and_the_effect_s_folder() {
    let folder = folder();
    let places = ["assets/chunks", "extensions/tool/assets", "more", "engine/chunks", "assets/fx"];
    for (index, place) in places.iter().enumerate() {
        folder.write(&format!("{place}/level.chunk"), format!("#pragma define LEVEL {index}.0"));
    }
    folder.write("engine/chunks/builtin/uniforms/cc-global.chunk", "uniform G { mat4 cc_matViewProj; };");
    folder.write("engine/chunks/deep/down/cc-local.chunk", "uniform L { mat4 cc_matWorld; };");
    folder.write("assets/fx/a.effect", effect("", "", "#include <level>\nvec4 frag () { return vec4(LEVEL * 0.2); }"));
    for (index, place) in places.iter().enumerate() {
        let image = folder.draw("@assets/fx/a.effect --stage quad -I @more --engine @engine");
        assert_near(middle(&image), [51.0 * index as f32; 3], 0.0, place);
        std::fs::remove_file(folder.path(&format!("{place}/level.chunk"))).unwrap();
    }
}

const SWITCHED: &str = "#pragma define-meta LANE options([r, g])
#pragma define-meta STEPS range([1, 3])
#if USE_TINT
uniform Tint { vec4 tint; };
#endif
uniform sampler2D image;
vec4 frag () { return vec4(tint.LANE, 0.2 * float(STEPS), texture(image, vec2(0.5)).b, 1.0); }";

const TINT: &str = "properties: { tint: { value: [0.2, 0.4, 0, 1], linear: true }, image: { value: black } }";

#[test]
fn an_option_that_is_a_number_is_not_taken_for_an_index() {
    let folder = folder();
    let code =
        "#pragma define-meta TAPS options([1, 2, 4])\nvec4 frag () { return vec4(vec3(0.2 * float(TAPS)), 1.0); }";
    on_quad(&folder, &effect("", "", code), "");
    let setup = folder.setup("@a.effect --stage quad --set material.TAPS=4");
    let mut session = slicelight::document::Session::open(&Default::default(), setup, None).unwrap();
    assert_near(middle(&draw(session.document())), [204.0; 3], 0.0, "given");
    for (index, level) in [(1, 102.0), (2, 204.0), (0, 51.0)] {
        session.set("taps", "material.TAPS", &slicelight::params::Value::Int(index)).unwrap();
        assert_near(middle(&draw(session.document())), [level; 3], 0.0, "chosen");
    }
}

#[test]
fn switches_are_values_and_an_effect_that_needs_one_gets_it() {
    let folder = folder();
    assert_near(on_quad(&folder, &effect(TINT, "", SWITCHED), ""), [51.0, 51.0, 0.0], 0.0, "defaults");
    assert_has(&folder.run(0, "check a.effect --permutations"), &["turned on USE_TINT", "1 of 1"]);
    let mut session = slicelight::document::Session::open(
        &Default::default(),
        folder.setup("@a.effect --stage quad --set material.LANE=g"),
        None,
    )
    .unwrap();
    session.set("steps", "material.STEPS", &slicelight::params::Value::Int(3)).unwrap();
    assert_near(middle(&draw(session.document())), [102.0, 153.0, 0.0], 0.0, "edited");
    session.undo();
    assert_near(middle(&draw(session.document())), [102.0, 51.0, 0.0], 0.0, "undone");
    let pass = &folder.json("translate a.effect --to json")["techniques"][0]["passes"][0];
    assert_has(&pass["switches"].to_string(), &[r#""options":["r","g"]"#, r#""range":[1,3]"#]);
    let text = "#pragma define-meta TOLD\nvoid dead () {\n#if UNSEEN\n#endif\n}\nvec4 frag () { return vec4(TOLD); }";
    folder.write("a.effect", effect("", "", text));
    let switches = folder.json("translate a.effect --to json")["techniques"][0]["passes"][0]["switches"].to_string();
    assert!(switches.contains("TOLD") && !switches.contains("UNSEEN"), "{switches}");
    folder.write("a.effect", effect("", "", "vec4 frag () {\n#if RARE\noops;\n#endif\nreturn vec4(1.0); }"));
    folder.run(0, "check a.effect");
    assert_has(&folder.run(1, "check a.effect --permutations"), &["a.effect:21:1", "oops"]);
}

#[test]
fn a_material_finds_its_effect_and_image_by_uuid() {
    let folder = folder();
    folder.write("assets/fx/a.effect", effect(TINT, "", SWITCHED));
    folder.write("assets/fx/a.effect.meta", r#"{"uuid": "e1"}"#);
    folder.write("assets/art/t.png", png(&image::RgbaImage::from_pixel(1, 1, [0, 0, 200, 255].into())));
    folder.write("assets/art/t.png.meta", r#"{"uuid": "t1"}"#);
    let material = r#"{"__type__": "cc.Material", "_effectAsset": {"__uuid__": "e1"}, "_defines": [{"USE_TINT": true, "STEPS": 2}],
        "_states": [{"blendState": {"targets": [{"blend": true, "blendSrc": 1, "blendDst": 1}]}}],
        "_props": [{"tint": {"__type__": "cc.Color", "r": 204, "g": 0, "b": 0, "a": 255}, "image": {"__uuid__": "t1@6c48a"}}]}"#;
    folder.write("assets/m/a.mtl", material);
    assert_near(
        middle(&folder.draw("@assets/m/a.mtl --stage quad --background 0,0.2,0")),
        [0.64 * 255.0, 153.0, 200.0],
        1.0,
        "the material",
    );
    folder.write("assets/m/a.mtl", material.replace("e1", "lost"));
    assert_has(&folder.error("@assets/m/a.mtl"), &["a.mtl:1:", "lost", "--engine"]);
}

#[test]
fn the_usual_vertex_stage_and_a_sprite_need_no_engine() {
    let folder = folder();
    let fragment = "in vec3 v_tangent, v_bitangent;\nvec4 frag () { return vec4(v_tangent.x, v_bitangent.y, 0, 1); }";
    let text = effect("", "", fragment).replace("vs:vert", "legacy/main-functions/general-vs:vert");
    assert_near(on_quad(&folder, &text, ""), [255.0, 255.0, 0.0], 0.0, "the tangents");
    let fragment = "#include <builtin/internal/sprite-texture>\n#include <alpha-test>\nvec4 frag () {\nvec4 o = vec4(1);\n#if USE_TEXTURE\no = texture(cc_spriteTexture, vec2(0.5));\n#endif\nALPHA_TEST(o);\nreturn o; }";
    folder.write("a.effect", effect("", "", fragment));
    folder.solid("t.png", [10, 20, 30, 255]);
    assert_near(rgb(&folder.draw("@a.effect @t.png"), 0, 0), [10.0, 20.0, 30.0], 0.0, "the frame's corner");
}

#[test]
fn a_stencil_from_one_pass_masks_the_next() {
    let passes = "depthStencilState: { depthTest: false, stencilTest: true, stencilPassOp: replace, stencilRef: 7 }
    - vert: vs:vert
      frag: fs:green
      depthStencilState: { depthTest: false, stencilTest: true, stencilFunc: not_equal, stencilRef: 7 }";
    let fragment = "vec4 frag () { if (gl_FragCoord.x > 4.0) discard; return vec4(1, 0, 0, 1); }\nvec4 green () { return vec4(0, 1, 0, 1); }";
    let folder = folder();
    folder.write("a.effect", effect(passes, "", fragment));
    let image = folder.draw("@a.effect --stage quad --size 8x8");
    assert_eq!([rgb(&image, 1, 4), rgb(&image, 6, 4)], [[255.0, 0.0, 0.0], [0.0, 255.0, 0.0]]);
}

#[test]
fn a_pass_that_draws_only_back_faces_has_their_stencil_reference() {
    let passes = "depthStencilState: { depthTest: false, stencilTest: true, stencilPassOp: replace, stencilRef: 7 }
    - vert: vs:vert
      frag: fs:green
      rasterizerState: { cullMode: front, isFrontFaceCCW: false }
      depthStencilState: { depthTest: false, stencilTest: true, stencilFunc: equal, stencilRefFront: 1, stencilRefBack: 7 }";
    let fragment = "vec4 frag () { return vec4(1, 0, 0, 1); }\nvec4 green () { return vec4(0, 1, 0, 1); }";
    let (folder, text) = (folder(), effect(passes, "", fragment));
    assert_near(on_quad(&folder, &text, ""), [0.0, 255.0, 0.0], 0.0, "the back's reference");
    folder.write("a.effect", text.replace("cullMode: front", "cullMode: none"));
    assert_has(&folder.run(0, "check a.effect"), &["warning", "stencil reference"]);
}

#[test]
fn a_line_takes_a_flat_varying_from_its_last_vertex() {
    let folder = folder();
    folder.write("a.obj", "v -1 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n");
    for primitive in ["line_list", "line_strip"] {
        let vertex = "flat out float side;\nvoid extra () { side = a_position.x; }";
        let fragment = "flat in float side;\nvec4 frag () { return vec4(side, -side, 0.0, 1.0); }";
        folder.write("a.effect", effect(&format!("primitive: {primitive}"), vertex, fragment));
        let picture = folder.draw("@a.obj @a.effect --background 0,0,0 --camera 0,0,4 --target 0,0,0");
        let count = |color: [u8; 4]| picture.pixels().filter(|pixel| pixel.0 == color).count();
        assert!(count([255, 0, 0, 255]) > 20 && count([0, 255, 0, 255]) == 0, "{primitive}");
    }
}

#[test]
fn a_stage_may_read_many_blocks_and_its_entry_may_have_any_name() {
    let blocks: String = (0..5).map(|index| format!("uniform B{index} {{ vec4 u{index}; }};")).collect();
    let text = effect(
        "properties: { u4: { value: [0.2, 0.4, 0.6, 1] } }",
        "",
        &format!("{blocks}\nvec4 fs_main () {{ return u0 + u1 + u2 + u3 + u4; }}"),
    );
    let folder = folder();
    assert_near(on_quad(&folder, &text.replace("fs:frag", "fs:fs_main"), ""), [51.0, 102.0, 153.0], 0.0, "five blocks");
    folder.run(0, "translate a.effect -o a.wgsl");
    folder.run(0, "check a.wgsl");
}

#[test]
fn the_starters_work_together_and_take_the_environment_s_light() {
    let folder = folder();
    folder.run(0, "new --format effect -o a.effect");
    folder.run(0, "new --format chunk -o tools.chunk");
    folder.solid("t.png", [255; 4]);
    let grey = folder.text("a.effect").replace("  uniform sampler2D", "#include \"./tools\"\nuniform sampler2D");
    let flags = "--texture base=@t.png --set light.ambient=0.2,0.4,0.6 --set light.diffuse=0,0,0";
    assert_near(on_quad(&folder, &grey, flags), [51.0, 102.0, 153.0], 1.0, "ambient light");
    let grey = grey.replace("return color;", "return vec4(brightness(color.rgb));");
    assert_near(on_quad(&folder, &grey, flags), [0.2126 * 51.0 + 0.7152 * 102.0 + 0.0722 * 153.0; 3], 1.0, "the chunk");
    folder.run(0, "check a.effect --permutations");
}
