//! WFX passes as pipeline state and shader code.

use crate::support::*;

const TEXEL: [f32; 4] = [200.0, 100.0, 50.0, 102.0];
const BEHIND: [f32; 3] = [51.0, 153.0, 204.0];

fn on_quad(pass: &str, body: &str) -> [f32; 3] {
    let folder = folder();
    folder.solid("t.png", TEXEL.map(|level| level as u8));
    folder.write(
        "a.wfx",
        format!("Effect(A, 0)\r\n{{\r\n\tFixedFunc() {{ Pass({pass}, 1) {{ {body} }} }} // note\r\n}}"),
    );
    middle(&folder.draw("@a.wfx --stage quad --texture 0=@t.png --background 0.2,0.6,0.8"))
}

#[test]
fn pass_types_blend_by_their_factors() {
    let a = TEXEL[3] / 255.0;
    type Blend<'a> = &'a dyn Fn(f32, f32) -> f32;
    let cases: [(&str, Blend); 13] = [
        ("Default", &|s, _| s),
        ("Opaque", &|s, _| s),
        ("AlphaKey", &|_, d| d),
        ("Alpha", &|s, d| s * a + d * (1.0 - a)),
        ("Add", &|s, d| s * a + d),
        ("Mod", &|s, d| s * d),
        ("Mod2x", &|s, d| 2.0 * s * d),
        ("ModAdd", &|s, d| s * d + d),
        ("InvSrcAlphaAdd", &|s, d| s * (1.0 - a) + d),
        ("InvSrcAlphaOpaque", &|s, _| s * (1.0 - a)),
        ("SrcAlphaOpaque", &|s, _| s * a),
        ("NoAlphaAdd", &|s, d| s + d),
        ("ConstantAlpha", &|s, d| 0.25 * s + 0.75 * d),
    ];
    for (pass, blend) in cases {
        let expected = [0, 1, 2].map(|i| 255.0 * blend(TEXEL[i] / 255.0, BEHIND[i] / 255.0).min(1.0));
        assert_near(on_quad(pass, "RenderStateF(ConstBlendAlpha, 0.25, 0.25);"), expected, 2.0, pass);
    }
}

#[test]
fn culling_depth_and_write_masks_are_pipeline_state() {
    let texel = [TEXEL[0], TEXEL[1], TEXEL[2]];
    let cases = [
        ("Culling, 0", texel),
        ("Culling, 2", BEHIND),
        ("DepthFunc, 2", BEHIND),
        ("DepthFunc, 2); RenderStateI(DepthTest, false", texel),
        ("ColorWrite, 2", [BEHIND[0], BEHIND[1], TEXEL[2]]),
    ];
    for (state, expected) in cases {
        assert_near(on_quad("Opaque", &format!("RenderStateI({state});")), expected, 0.0, state);
    }
    assert_near(on_quad("Opaque", "ColorOp0(Mod2x);"), [255.0, 200.0, 100.0], 1.0, "Mod2x");
}

const SHIPPED: &str = "Effect(Other) { Shader() { Pass() { VertexShader(Color_T1); PixelShader(Combiners_Mod); } } }
Effect(Lit) {
  FixedFunc() { Pass(1) { ColorOp0(Mod2x); AlphaOp0(Mod); } }
  Shader() { Pass() { VertexShader(MapObjDiffuse_T1); PixelShader(MapObjDiffuse); } }
}";

#[test]
fn both_paths_light_a_model_s_own_texture_by_the_environment() {
    let folder = folder();
    folder.write("a.wfx", SHIPPED);
    folder.solid("t.png", [200, 100, 50, 255]);
    folder.write("m.gltf", crate::gltf::textured("t.png").to_string());
    let light = "--set light.ambient=0.2,0.3,0.4 --set light.diffuse=0.5,0.5,0.5 --set light.direction=0,-0.8,-0.6";
    for path in ["", "--fixed-function"] {
        assert_near(
            middle(&folder.draw(&format!("@m.gltf @a.wfx --effect lit --shot front {light} {path}"))),
            [100.0, 60.0, 35.0],
            1.0,
            path,
        );
    }
    assert_has(&folder.error("@a.wfx --effect Lot"), &["did you mean `Lit`"]);
    assert_has(&folder.run(0, "inspect a.wfx"), &["stand_ins: MapObjDiffuse_T1", "cull: Back"]);
}

#[test]
fn faults_have_a_line_and_a_column() {
    let deep = "A(){".repeat(100_000);
    let cases = [
        ("Effect(A)\n{\n  FixedFunc()\n  {\n", "a.wfx:4:3"),
        ("Effect(A) { FixedFunc() {\n Pass(Alhpa) {} } }", "a.wfx:2:2"),
        ("Effect(A;", "a.wfx:1:9"),
        (&deep, "nested"),
        ("", "no `Effect"),
    ];
    for (text, expected) in cases {
        let folder = folder();
        folder.write("a.wfx", text);
        assert_has(&folder.error("@a.wfx"), &[expected]);
    }
}
