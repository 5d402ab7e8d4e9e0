//! Cocos effects: chunks, properties, states, and GLSL that naga alone gets wrong.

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
        ("#include <outer>", "\n#include <lost>\n", &["inner.chunk:2:1", "cannot find `lost`", "lost.chunk"]),
        ("\nuniform float loose;", "", &["a.effect:20:1", "must be in a block"]),
        (&format!("float x = {}1.0;", "(".repeat(9999)), "", &["a.effect:19:", "limit"]),
    ];
    for (fragment, inner, expected) in cases {
        folder.write("inner.chunk", inner);
        folder.write("a.effect", effect("", "", &format!("{fragment}\nvec4 frag () {{ return vec4(1.0); }}")));
        assert_has(&folder.error("@a.effect"), expected);
    }
    folder
        .write("a.effect", effect("rasterizerState: { cullMode: sideways }", "", "vec4 frag () { return vec4(1.0); }"));
    assert_has(&folder.error("@a.effect"), &["a.effect:6:36", "cull mode"]);
    folder.write("a.effect", effect("properties: [", "", ""));
    assert_has(&folder.error("@a.effect"), &["a.effect:6:"]);
}
