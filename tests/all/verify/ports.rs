//! `--against`.

use super::*;

const DECLARATIONS: &str = "uniform vec4 u_tint;\nuniform float u_time, u_edge;\nuniform sampler2D u_base, u_mask;";
const BODY: &str =
    "color = texture(u_base, v_uv) * u_tint * texture(u_mask, v_uv).a + mod(v_uv.x - u_edge + u_time, 0.7) / 4.0;";

/// The same in WGSL, with other spellings and in another order.
const PORT: &str = "struct Values { edge: f32, time: f32, tint: vec4f }
@group(0) @binding(0) var<uniform> values: Values;
@group(0) @binding(1) var mask: texture_2d<f32>;
@group(0) @binding(2) var mask_sampler: sampler;
@group(0) @binding(3) var base: texture_2d<f32>;
@group(0) @binding(4) var base_sampler: sampler;
@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let x = uv.x + values.time - values.edge;
    return values.tint * textureSample(base, base_sampler, uv) * textureSample(mask, mask_sampler, uv).a + (x - 0.7 * floor(x / 0.7)) / 4.0;
}";

#[test]
fn a_right_port_agrees_and_each_slip_in_it_is_caught() {
    let folder = folder();
    folder.write("a.frag", fragment(DECLARATIONS, BODY));
    folder.write("right.wgsl", PORT);
    verified(&folder, 0, "a.frag --against right.wgsl");
    assert_has(
        &verified(&folder, 0, "right.wgsl --against a.frag")["programs"][0]["reference"].to_string(),
        &["OpenGL ES"],
    );
    for (right, wrong) in [
        ("(x - 0.7 * floor(x / 0.7))", "(x % 0.7)"),
        (" + values.time", ""),
        ("values.tint *", "values.tint.rgbb *"),
        ("(mask, mask_sampler, uv)", "(base, base_sampler, uv)"),
        ("/ 4.0", "/ 4.0 + 3.5 / 255.0"),
    ] {
        folder.write("wrong.wgsl", PORT.replace(right, wrong));
        assert_eq!(verified(&folder, 1, "a.frag --against wrong.wgsl")["status"], "differs", "{wrong}");
    }
    folder.write("renamed.wgsl", PORT.replace("edge", "ledge"));
    assert_has(&folder.run(1, "verify a.frag --against renamed.wgsl"), &["uniform `ledge` matches none"]);
}

#[test]
fn hlsl_and_glsl_are_ports_of_each_other() {
    let folder = folder();
    folder.write(
        "a.frag",
        fragment("uniform mat3 turn;\nuniform sampler2D image;", "color = vec4(turn * texture(image, v_uv).rgb, 1.0);"),
    );
    let port = "float3x3 turn;\nsampler2D image;\nfloat4 main(float2 uv : TEXCOORD0) : COLOR { return float4(mul(tex2D(image, uv).rgb, turn), 1); }";
    folder.write("right.hlsl", port);
    folder.write("wrong.hlsl", port.replace("mul(tex2D(image, uv).rgb, turn)", "mul(turn, tex2D(image, uv).rgb)"));
    for (code, line) in
        [(0, "a.frag --against right.hlsl"), (0, "right.hlsl --against a.frag"), (1, "a.frag --against wrong.hlsl")]
    {
        verified(&folder, code, line);
    }
}

#[test]
fn a_port_takes_an_effect_s_uniforms_and_states() {
    let folder = folder();
    let pass = "blendState: { targets: [{ blend: true, blendSrc: src_alpha, blendDst: one }] }\n      \
        properties: { glow: { value: 0.5, target: values.y } }";
    folder.write(
        "a.effect",
        effect(pass, "uniform Own { vec4 values; };\nvec4 frag() { return vec4(v_uv, sin(cc_time.x), values.y); }"),
    );
    for (code, alpha) in [(0, "glow"), (0, "values.y"), (1, "0.5")] {
        folder.write(
            "port.frag",
            fragment(
                "uniform vec4 cc_time, values;\nuniform float glow;",
                &format!("color = vec4(v_uv, sin(cc_time.x), {alpha});"),
            ),
        );
        verified(&folder, code, "a.effect --against port.frag");
    }
}

#[test]
fn stars_that_rounding_moves_are_no_fault_but_a_small_patch_among_hard_edges_is() {
    let folder = folder();
    let stars = |nudge| {
        format!("color = vec4(step(0.99, fract(sin(dot(v_uv, vec2(12.9898, 78.233)) + {nudge}) * 43758.5453)));")
    };
    let rings = |patch| {
        format!("color = vec4(step(0.5, fract(length(v_uv) * 6.0))); if (length(v_uv - 0.5) < {patch}) color.r = 0.5;")
    };
    for (status, bodies) in [("inconclusive", ["0.0", "0.00003"].map(stars)), ("differs", ["-1.0", "0.04"].map(rings))]
    {
        ["a.frag", "b.frag"].iter().zip(bodies).for_each(|(name, body)| _ = folder.write(name, fragment("", &body)));
        assert_eq!(verified(&folder, 1, "a.frag --against b.frag --trials 2")["status"], status);
    }
}

#[test]
fn a_port_with_other_noise_differs_unless_rounding_may_be_why_and_never_agrees() {
    let folder = folder();
    let body = "vec2 cell = floor(v_uv * 48.0);\nfloat angle = dot(cell, vec2(12.9898, 78.233));\n\
        float n = fract(sin(angle) * 43758.5453);\ncolor = vec4(v_uv, v_uv.x < 0.3 ? n : 0.5, 1.0);";
    folder.write("a.frag", fragment("", body));
    folder.run(0, "translate a.frag -o a.wgsl");
    verified(&folder, 0, "a.frag --against a.wgsl --trials 2");
    for (right, wrong, status, line) in [
        ("12.9898", "12.9", "differs", 8.into()),
        ("43758.5453", "43700.0", "differs", 9.into()),
        ("? n", "? 1.0 - n", "differs", 10.into()),
        ("(angle)", "(angle * 1.0000002)", "inconclusive", Json::Null),
    ] {
        folder.write("b.frag", fragment("", &body.replace(right, wrong)));
        let found = verified(&folder, 1, "a.frag --against b.frag --trials 2");
        let named = &found["programs"][0]["trials"][0]["first_difference"]["line"];
        assert_eq!((&found["status"], named), (&status.into(), &line), "{wrong}");
    }
}

#[test]
fn a_translation_gets_the_original_s_matrices_booleans_and_structures() {
    let folder = folder();
    let vertex = "attribute vec4 a_position;\nuniform mat4 u_mvp;\nvarying vec2 v_uv;\n\
        void main() { v_uv = a_position.xy; gl_Position = u_mvp * a_position; }";
    let source = "precision highp float;\nvarying vec2 v_uv;\nstruct Lamp { float power; bool on; vec2 at; };\n\
        uniform Lamp lamps[2];\nuniform bool dim;\nuniform mat2 turn;\n\
        void main() { gl_FragColor = vec4(turn * v_uv + lamps[1].at, lamps[0].on ? lamps[1].power : 0.25, dim ? 0.5 : 1.0); }";
    folder.write("a.vert", vertex);
    folder.write("a.frag", source);
    folder.run(0, "translate a.vert a.frag -o a.wgsl");
    assert!(!folder.run(0, "verify a.vert a.frag --against a.wgsl").contains("matches none"));
}

#[test]
fn each_entry_point_is_tried_whichever_file_comes_first() {
    let folder = folder();
    let entry = |name, blue| {
        format!(
            "@fragment fn {name}(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4f(uv, {blue}, 1); }}\n"
        )
    };
    let function =
        |name, blue| format!("float4 {name}(float2 uv : TEXCOORD0) : COLOR {{ return float4(uv, {blue}, 1); }}\n");
    folder.write("a.hlsl", function("day", 0.75) + &function("night", 0.25));
    folder.write("right.wgsl", entry("day", 0.75) + &entry("night", 0.25));
    folder.write("wrong.wgsl", entry("day", 0.75) + &entry("night", 0.5));
    for line in ["a.hlsl --against PORT", "PORT --against a.hlsl", "right.wgsl --against PORT"] {
        verified(&folder, 0, &format!("{} --trials 2", line.replace("PORT", "right.wgsl")));
        let found = verified(&folder, 1, &format!("{} --trials 2", line.replace("PORT", "wrong.wgsl")));
        assert_eq!([0, 1].map(|at| found["programs"][at]["status"].clone()), ["agrees", "differs"], "{line}");
    }
}

#[test]
fn buffers_agree_with_their_translations_and_their_wiring_is_not_passed_over() {
    let folder = folder();
    let viewer = "varying vec2 v_texcoord;\nuniform sampler2D u_buffer0, u_tex0;\nvoid main() {\n#ifdef BUFFER_0\n\
        gl_FragColor = texture2D(u_tex0, v_texcoord) * v_texcoord.y;\n#else\n\
        gl_FragColor = texture2D(u_buffer0, v_texcoord) + v_texcoord.y;\n#endif\n}";
    folder.write("a.frag", viewer);
    folder.run(0, "translate a.frag -o a.wgsl");
    assert_has(&folder.run(0, "verify a.frag --against a.wgsl --trials 2"), &["not covered: the wiring of u_buffer0"]);

    let shown = |channel: &str| {
        format!(
            "#iChannel0 \"file://{channel}.glsl\"\n#iChannel1 \"file://two.glsl\"\n\
            void mainImage(out vec4 c, vec2 at) {{ c = texture(iChannel0, at / 128.0); }}"
        )
    };
    for name in ["one.glsl", "two.glsl"] {
        folder.write(name, "void mainImage(out vec4 c, vec2 at) { c = at.xyxy / 128.0; }");
    }
    folder.write("a.glsl", shown("one"));
    folder.write("b.glsl", shown("two"));
    assert_has(&folder.run(1, "verify a.glsl --against b.glsl --trials 2"), &["inconclusive", "`iChannel0` is"]);
}

#[test]
fn a_sampler_of_any_name_follows_the_texture_that_it_reads() {
    let folder = folder();
    folder.write("a.frag", fragment(DECLARATIONS, BODY));
    folder.write("a.wgsl", PORT.replace("base_sampler", "s").replace("mask_sampler", "maskSampler"));
    verified(&folder, 0, "a.frag --against a.wgsl");
}

#[test]
fn noise_in_the_original_does_not_hide_a_port_of_another_colour() {
    let folder = folder();
    let noise = "float n = fract(sin(dot(v_uv, vec2(12.9898, 78.233))) * 43758.5453);";
    folder.write(
        "a.wgsl",
        "@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(select(vec3f(), vec3f(0, 1, 1), uv.x < 0.75), 1); }",
    );
    for (shade, status) in [("0.2 + 0.1 * n", "differs"), ("n", "differs")] {
        folder
            .write("a.frag", fragment("", &format!("{noise} color = vec4(vec3(v_uv.x < 0.75 ? {shade} : 0.0), 1.0);")));
        assert_eq!(verified(&folder, 1, "a.frag --against a.wgsl --trials 1")["status"], status);
    }
}

#[test]
fn a_port_keeps_the_wrapping_that_both_sides_state() {
    let folder = folder();
    let source = "sampler2D a = sampler_state { AddressU = Clamp; };\n\
        float4 main(float2 uv : TEXCOORD0) : COLOR { return tex2D(a, uv * 2); }";
    folder.write("a.hlsl", source);
    folder.write("same.hlsl", source);
    folder.write("mirror.hlsl", source.replace("Clamp", "Mirror"));
    verified(&folder, 0, "a.hlsl --against same.hlsl");
    assert_eq!(verified(&folder, 1, "a.hlsl --against mirror.hlsl")["status"], "differs");
}

#[test]
fn direct3d_9_s_half_pixel_is_no_fault_of_a_port() {
    let folder = folder();
    folder.write(
        "a.fx",
        "float4x4 WorldViewProjection;
        void vs(inout float4 p : POSITION, float3 n : NORMAL, out float3 o : TEXCOORD0) { p = mul(p, WorldViewProjection); o = n; }
        float4 ps(float3 n : TEXCOORD0) : COLOR { return float4(normalize(n) * 0.5 + 0.5, 1); }
        technique T { pass P { VertexShader = compile vs_2_0 vs(); PixelShader = compile ps_2_0 ps(); } }",
    );
    folder.write(
        "b.vert",
        "uniform mat4 u_modelViewProjectionMatrix; attribute vec4 a_position; attribute vec3 a_normal; varying vec3 n;
        void main() { n = a_normal; gl_Position = u_modelViewProjectionMatrix * a_position; }",
    );
    let shaded =
        "precision highp float; varying vec3 n; void main() { gl_FragColor = vec4(normalize(n) * 0.5 + 0.5, 1.0); }";
    folder.write("b.frag", shaded);
    verified(&folder, 0, "a.fx --against b.vert --against b.frag");
    verified(&folder, 0, "b.vert b.frag --against a.fx");
    folder.write("b.frag", shaded.replace("+ 0.5", "+ 0.52"));
    assert_eq!(verified(&folder, 1, "a.fx --against b.vert --against b.frag")["status"], "differs");
}

/// Three passes with blocks of their own. The first is behind a switch, and the last adds to the second.
const PASSES: &str = "CCEffect %{
  techniques:
  - passes:
    - { switch: USE_RIM, vert: vs:vert, frag: rim:frag, properties: { rim: { value: [0, 0, 1, 1] } } }
    - { vert: vs:vert, frag: fs:frag, properties: { tint: { value: [0.5, 0, 0, 1] } } }
    - vert: vs:vert
      frag: fs:frag
      properties: { tint: { value: [0, 0.25, 0, 1] } }
      depthStencilState: { depthFunc: less_equal }
      blendState: { targets: [{ blend: true, blendSrc: one, blendDst: one }] }
}%
CCProgram vs %{
  precision highp float;
  #include <builtin/uniforms/cc-global>
  in vec3 a_position;
  vec4 vert () { return cc_matViewProj * vec4(a_position, 1.0); }
}%
CCProgram rim %{
  precision highp float;
  uniform Rim { vec4 rim; };
  vec4 frag () { if (rim.a > 0.5) { return rim; } return rim.bgra; }
}%
CCProgram fs %{
  precision highp float;
  uniform Paint { vec4 tint; };
  vec4 frag () { return 0.5 * tint; }
}%";

#[test]
fn each_drawn_pass_of_a_translation_is_proved() {
    let folder = folder();
    folder.write("a.effect", PASSES);
    folder.run(0, "translate a.effect -o a.wgsl");
    folder.run(0, "capture a.wgsl --size 16x16 -o a.png");
    verified(&folder, 0, "a.effect --against a.wgsl");
    verified(&folder, 0, "a.effect -D USE_RIM --against a.wgsl");
    let port = folder.text("a.wgsl");
    let (earlier, last) = port.split_once("fn fs_main_pass2").unwrap();
    folder.write("wrong.wgsl", format!("{earlier}fn fs_main_pass2{}", last.replacen("return", "discard; return", 1)));
    verified(&folder, 1, "a.effect --against wrong.wgsl");
}

#[test]
fn a_sprite_agrees_with_its_translation_with_or_without_its_texture() {
    let folder = folder();
    let (head, _) = PASSES.split_once("CCProgram rim").unwrap();
    let vertex = &head[head.find("CCProgram vs").unwrap()..];
    let effect = "CCEffect %{ techniques: [{ passes: [{ vert: 'vs:vert', frag: 'fs:frag' }] }] }%
CCProgram fs %{
  precision highp float;
  #if USE_TEXTURE
    uniform sampler2D cc_spriteTexture;
  #endif
  vec4 frag () {
    #if USE_TEXTURE
      return texture(cc_spriteTexture, vec2(0.3));
    #endif
    return vec4(0.5);
  }
}%
";
    folder.write("a.effect", effect.to_owned() + vertex);
    for (flags, is_off) in [("", true), ("-D USE_TEXTURE", false)] {
        folder.run(0, &format!("translate a.effect {flags} -o a.wgsl"));
        assert_eq!(
            folder.run(0, "verify a.effect --against a.wgsl").contains("USE_TEXTURE, so that switch stays off"),
            is_off
        );
    }
}

#[test]
fn a_port_of_an_effect_gets_its_view_space_and_stands_for_its_first_technique() {
    let folder = folder();
    let effect = |product: &str| {
        format!(
            "float4x4 View, WorldViewProjection;\n\
            void vs(inout float4 p : POSITION, out float3 at : TEXCOORD0) {{ at = {product}.xyz; p = mul(p, WorldViewProjection); }}\n\
            float4 ps(float3 at : TEXCOORD0, uniform float alpha) : COLOR {{ return float4(at, alpha); }}\n\
            technique Solid {{ pass {{ VertexShader = compile vs_2_0 vs(); PixelShader = compile ps_2_0 ps(1); }} }}\n\
            technique Ghost {{ pass {{ VertexShader = compile vs_2_0 vs(); PixelShader = compile ps_2_0 ps(0.5); }} }}"
        )
    };
    for product in ["mul(p, View)", "mul(View, p)"] {
        folder.write("a.fx", effect(product));
        folder.run(0, "translate a.fx -o a.wgsl");
        for line in ["a.fx --against a.wgsl", "a.wgsl --against a.fx"] {
            assert_has(&folder.run(0, &format!("verify {line} --trials 2")), &["Ghost (the port lacks it)"]);
        }
    }
    assert_has(&folder.run(1, "verify a.fx --against a.wgsl --technique Ghost --trials 1"), &["differs"]);
}

#[test]
fn a_translation_gets_padded_arrays_and_a_second_set_of_coordinates() {
    let folder = folder();
    folder.write(
        "a.hlsl",
        "float2 offsets[3];\nfloat weights[3];\n\
        float4 main(float2 uv : TEXCOORD0) : COLOR { return float4(uv + offsets[1], weights[2], offsets[2].y); }",
    );
    let declarations = "in vec2 v_uv2;\nuniform vec2 offsets[3];\nuniform float weights[3];";
    folder.write("a.frag", fragment(declarations, "color = vec4(v_uv + offsets[1], v_uv2 * weights[2]);"));
    for name in ["a.hlsl", "a.frag"] {
        folder.run(0, &format!("translate {name} -o {name}.wgsl"));
        verified(&folder, 0, &format!("{name} --against {name}.wgsl --trials 2"));
    }
}

/// Translates `files`, and holds the translation against them with each of `changes`, which has an exit code.
fn assert_changed_ports(folder: &Folder, files: &str, changes: &[(&str, &str, i32)]) {
    folder.run(0, &format!("translate {files} -o right.wgsl"));
    verified(folder, 0, &format!("{files} --against right.wgsl"));
    for &(from, to, code) in changes {
        assert_has(&folder.text("right.wgsl"), &[from]);
        folder.write("other.wgsl", folder.text("right.wgsl").replace(from, to));
        let printed = folder.run(code, &format!("verify {files} --against other.wgsl"));
        if let Some((_, command)) = printed.split_once("reproduce: slicelight ") {
            folder.run(1, command.lines().next().unwrap());
        }
    }
}

#[test]
fn each_condition_on_a_uniform_is_taken_both_ways() {
    let folder = folder();
    let body = "color = vec4(v_uv, 0.5, 1.0);
        if (mode == 7.0) color.r *= 0.125;
        if (900.0 < level) color.g *= 0.375;
        switch (kind) { case 11: color.b *= 0.625; break; default: break; }";
    folder.write("a.frag", fragment("uniform float mode, level; uniform int kind;", body));
    assert_changed_ports(&folder, "a.frag", &["0.125", "0.375", "0.625"].map(|from| (from, "0.9", 1)));
    let body = "vec4 transition(vec2 uv) { return mix(getFromColor(uv), getToColor(uv), progress > 0.97 ? 0.125 : progress); }";
    folder.write("wipe.glsl", body);
    assert_changed_ports(&folder, "wipe.glsl", &[("0.125", "0.9", 1)]);
    let body = "int Mode; float4 main(float2 uv : TEXCOORD0) : COLOR { return uv.xyxy * (Mode == 9 ? 0.125 : 1.0); }";
    folder.write("a.hlsl", body);
    assert_changed_ports(&folder, "a.hlsl", &[("0.125", "0.9", 1)]);
}

#[test]
fn the_last_bone_is_used_and_clip_depth_may_be_remapped_in_other_words() {
    let folder = folder();
    let vertex = "#version 300 es\nin vec3 a_position; in vec2 a_uv; in vec4 a_joints; out vec2 v_uv;
        uniform mat4 u_mvp, u_bones[8];
        void main() { v_uv = a_uv; int bone = int(a_joints.x); gl_Position = u_mvp * u_bones[bone] * vec4(a_position, 1.0); }";
    folder.write("a.vert", vertex);
    folder.write("a.frag", fragment("", "color = vec4(v_uv, 0.5, 1.0);"));
    let remap = "out.clip_position.z = 0.5 * (out.clip_position.z + out.clip_position.w);";
    let respelt = "let p = out.clip_position; out.clip_position = vec4f(p.xy, (p.z + p.w) / 2.0, p.w);";
    assert_changed_ports(&folder, "a.vert a.frag", &[("[bone]", "[min(bone, 6)]", 1), (remap, respelt, 0)]);
}

#[test]
fn a_libretro_shaders_input_size_is_not_always_its_textures() {
    let folder = folder();
    let shader = "#if defined(VERTEX)
        attribute vec4 VertexCoord, TexCoord; varying vec2 uv; uniform mat4 MVPMatrix;
        void main() { gl_Position = MVPMatrix * VertexCoord; uv = TexCoord.xy; }
        #elif defined(FRAGMENT)
        varying vec2 uv; uniform sampler2D Texture; uniform vec2 TextureSize, InputSize;
        void main() { gl_FragColor = texture2D(Texture, uv) * (uv.x * InputSize.x / TextureSize.x); }
        #endif";
    folder.write("crt.glsl", shader);
    assert_changed_ports(&folder, "crt.glsl", &[(".InputSize.x", ".TextureSize.x", 1)]);
}
