//! How a Shader pass finds its programs.

use super::*;

const RED: &str = "@fragment fn main() -> @location(0) vec4f { return vec4f(1.0, 0.0, 0.0, 0.5); }";

fn pass(pass: &str, vertex: &str, pixel: &str) -> String {
    shader(pass, &format!("VertexShader({vertex}); PixelShader({pixel});"))
}

#[test]
fn a_user_s_file_beats_the_stand_in_beside_the_effect_or_on_the_include_path() {
    let folder = folder();
    let effect = pass("Opaque", "Color_T1", "Combiners_Mod");
    folder.write("lib/combiners_mod.FRAG", "void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }");
    assert_eq!(middle(&show(&folder, &effect, "-I @lib")), [0.0, 255.0, 0.0]);
    folder.write("Combiners_Mod.wgsl", RED);
    assert_eq!(middle(&show(&folder, &effect, "-I @lib")), [255.0, 0.0, 0.0]);
    assert_has(&folder.run(0, "inspect a.wfx"), &["the file Combiners_Mod.wgsl", "our stand-in for Color_T1"]);
    naga::front::wgsl::parse_str(&folder.run(0, "translate a.wfx")).unwrap();
    // The pass still blends and tests alpha.
    assert_near(
        middle(&show(&folder, &pass("Alpha", "Color_T1", "Combiners_Mod"), "")),
        [153.0, 76.5, 102.0],
        1.0,
        "Alpha",
    );
    assert_eq!(middle(&show(&folder, &pass("AlphaKey", "Color_T1", "Combiners_Mod"), "")), BEHIND);
    folder.write("Combiners_Mod.wgsl", "\n@fragment fn main() -> @location(0) vec4f { return oops; }");
    assert_has(&folder.error("@a.wfx"), &["Combiners_Mod.wgsl:2:52"]);
}

#[test]
fn a_user_s_pixel_shader_gets_the_lit_colour_the_coordinates_and_the_values() {
    let folder = folder();
    let (first, second) = (random(&folder, "0.png", 7), random(&folder, "1.png", 8));
    folder.write(
        "g.frag",
        "uniform sampler2D base, detail; uniform vec4 mat_specular; uniform float gain; varying vec2 v_uv0, v_uv1; varying vec4 v_color;
         void main() { gl_FragColor = v_color * texture2D(base, v_uv0) * texture2D(detail, v_uv1) * gain + mat_specular; }",
    );
    folder.write(
        "w.wgsl",
        "struct U { mat_specular: vec4f, gain: f32 } @group(0) @binding(0) var<uniform> u: U;
         @group(2) @binding(0) var texture1: texture_2d<f32>; @group(2) @binding(1) var texture0: texture_2d<f32>;
         @group(2) @binding(2) var texture0_sampler: sampler;
         @fragment fn shade(@location(3) color: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
             let both = textureSample(texture0, texture0_sampler, uv) * textureSample(texture1, texture0_sampler, uv);
             return color * both * u.gain + u.mat_specular;
         }",
    );
    for name in ["g", "w"] {
        let effect = shader(
            "Opaque",
            &format!("VertexShader(CDiffuse_T1); PixelShader({name}); RenderStateARGB(MatSpecular, 33);"),
        );
        let image =
            show(&folder, &effect, &format!("--texture 0=@0.png --texture 1=@1.png --set material.gain=1.5 {LIGHT}"));
        for (x, y, _) in image.enumerate_pixels() {
            let expected =
                levels(|i| 1.5 * LIT[i] * texel(&first, x, y)[i] * texel(&second, x, y)[i] + [0.0, 0.0, 0.2][i]);
            assert_near(rgb(&image, x, y), expected, 2.0, name);
        }
    }
}

#[test]
fn a_user_s_vertex_shader_feeds_a_stand_in_or_a_user_s_pixel_shader() {
    let folder = folder();
    let texture = random(&folder, "0.png", 9);
    folder.write(
        "g.vert",
        "attribute vec3 position; attribute vec2 uv; varying vec2 v_uv; varying vec3 v_color;
         void main() { v_uv = uv.yx; v_color = vec3(0.5); gl_Position = vec4(position, 1.0); }",
    );
    folder.write(
        "w.wgsl",
        "struct Out { @builtin(position) at: vec4f, @location(0) uv: vec2f, @location(1) color: vec3f }
         @vertex fn main(@location(0) p: vec3f, @location(2) uv: vec2f) -> Out { return Out(vec4f(p.xy, 0.5, 1.0), uv.yx, vec3f(0.5)); }",
    );
    folder.write("g.frag", "uniform sampler2D t; varying vec3 v_color; varying vec2 v_uv; void main() { gl_FragColor = vec4(v_color, 1.0) * texture2D(t, v_uv); }");
    for (vertex, pixel) in [("g", "Combiners_Mod"), ("w", "Combiners_Mod"), ("g", "g")] {
        let image = show(&folder, &pass("Opaque", vertex, pixel), "@0.png");
        assert_near(rgb(&image, 3, 11), levels(|i| 0.5 * texel(&texture, 11, 3)[i]), 1.0, &format!("{vertex} {pixel}"));
    }
    folder.run(0, "check .");
    folder.write("p.wgsl", "@fragment fn main(@location(4) c: vec4f) -> @location(0) vec4f { return c; }");
    folder.write("a.wfx", pass("Opaque", "w", "p"));
    assert_has(&folder.error("@a.wfx"), &["a.wfx:1:27", "no output to match `@location(4) vec4<f32>`"]);
}

#[test]
fn an_unknown_name_falls_back_to_the_fixed_function_and_says_so() {
    let folder = folder();
    let fixed = "FixedFunc() { Pass(Opaque, 1) { ColorOp0(PassThru); RenderStateI(Lighting, 0); RenderStateARGB(MatDiffuse, FF102030); } }";
    let effect = pass("Opaque", "Color_T1", "Combiner_Mod").replace("Shader() {", &format!("{fixed}\nShader() {{"));
    assert_eq!(middle(&show(&folder, &effect, "")), [16.0, 32.0, 48.0]);
    let warnings = folder.try_open("@a.wfx").unwrap().1;
    assert_has(
        &warnings[0],
        &["a.wfx:2:66", "`Combiner_Mod`", "FixedFunc block is used", "did you mean `Combiners_Mod`"],
    );
    folder.write("a.wfx", pass("Opaque", "Color_T1", "Nothing"));
    assert_has(&folder.error("@a.wfx"), &["unknown PixelShader `Nothing`"]);
}

#[test]
fn the_specular_shader_takes_over_while_specular_is_on() {
    let folder = folder();
    folder.write("Shiny.wgsl", RED);
    folder.solid("t.png", [0, 0, 255, 255]);
    let highlight = "RenderStateARGB(MatSpecular, white); RenderStateF(MatSpecularExp, 8);";
    for (states, flags, is_on) in [
        ("", "", false),
        (highlight, "", true),
        ("", "--set material.specular=true", true),
        (highlight, "--set material.specular=false", false),
    ] {
        let effect =
            shader("Opaque", &format!("VertexShader(Color_T1); PixelShader(Combiners_Mod); Specular(Shiny); {states}"));
        let expected = if is_on { [255.0, 0.0, 0.0] } else { [0.0, 0.0, 255.0] };
        assert_eq!(
            middle(&show(&folder, &effect, &format!("@t.png --stage quad {flags}"))),
            expected,
            "{states} {flags}"
        );
    }
}

#[test]
fn what_translate_wrote_draws_the_same_under_a_shader_s_name() {
    let folder = folder();
    random(&folder, "0.png", 12);
    random(&folder, "1.png", 13);
    let effect = pass("Alpha", "MapObjUDiffuse_Comp", "MapObjComposite");
    let flags = format!(
        "{FULL_FOG} --set fog.end=4 --shape sphere --camera 1,1,2 --size 64x64 --texture texture0=@0.png --texture texture1=@1.png \
         --set material.second_alpha=0.9 --set material.mat_specular=1,1,1 --set material.mat_specular_exp=9"
    );
    let ours = show(&folder, &effect, &flags);
    folder.run(0, "translate a.wfx -o start.wgsl");
    for name in ["pixel/MapObjComposite", "vertex/MapObjUDiffuse_Comp"] {
        folder.write(&format!("{name}.wgsl"), folder.read("start.wgsl"));
    }
    for folders in ["-I @pixel", "-I @vertex", "-I @pixel -I @vertex"] {
        let theirs = show(&folder, &effect, &format!("{flags} {folders}"));
        assert!(covered(&ours) > 400 && differing(&ours, &theirs, 1).is_empty(), "{folders}");
    }
}

#[test]
fn a_translation_has_the_user_s_programs_as_they_are_written() {
    let folder = folder();
    folder.write(
        "v.vert",
        "// Copyright the author\nattribute vec4 position, sway; uniform mat4 u_modelViewProjectionMatrix;\n\
         void main() {\n// Bends in the wind.\ngl_Position = u_modelViewProjectionMatrix * (position + sway); }",
    );
    folder.write("p.frag", "uniform float gain = 0.25;\nvoid main() { gl_FragColor = gl_FragCoord * gain; }");
    folder.write("a.wfx", pass("AlphaKey", "v", "p"));
    let wgsl = folder.run(0, "translate a.wfx");
    assert_has(&wgsl, &["// Copyright the author", "// Bends in the wind.", "in.position + in.sway", "discard;"]);
    assert!(!wgsl.contains("sl_tile") && !wgsl.contains("sl_attribute"), "{wgsl}");

    let program = &folder.json("translate a.wfx --to json")["passes"][0]["program"];
    assert_eq!(program["vertex_inputs"][1]["name"], "sway");
    let bindings = program["bindings"].as_array().unwrap();
    let mut members = bindings.iter().filter_map(|binding| binding["members"].as_array()).flatten();
    assert_eq!(members.find(|member| member["name"] == "gain").unwrap()["initial"][0], 0.25);
}
