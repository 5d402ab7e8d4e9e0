//! Every output is judged, under every input.

use super::*;

/// Checks that a source agrees with itself as a port, and not once `right` is replaced by `wrong`. Returns the output that
/// differs.
#[track_caller]
fn caught(extension: &str, source: &str, right: &str, wrong: &str) -> String {
    let folder = folder();
    folder.write(&format!("a.{extension}"), source);
    folder.write(&format!("b.{extension}"), source.replace(right, wrong));
    let flags = if source.contains("POSITION") && extension == "hlsl" { "-T vs_2_0" } else { "" };
    verified(&folder, 0, &format!("a.{extension} --against a.{extension} {flags}"));
    let found = verified(&folder, 1, &format!("a.{extension} --against b.{extension} {flags}"));
    assert_eq!(found["status"], "differs", "{found}");
    found["programs"][0]["trials"].as_array().unwrap().last().unwrap()["worst"]["output"].as_str().unwrap().into()
}

fn pixel_shader(inputs: &str, body: &str) -> String {
    format!("float4 main(float2 uv : TEXCOORD0{inputs}) : COLOR {{ {body} }}")
}

#[test]
fn values_outside_0_to_1_and_faint_ones_are_judged() {
    caught("hlsl", &pixel_shader("", "return float4(2 + 8 * uv, 4, 1);"), "8", "7");
    caught("frag", &fragment("", "color = vec4(v_uv, -0.5, 1.0);"), "-0.5", "-0.6");
    caught("frag", &fragment("", "color = vec4(v_uv * 0.004, 0.0, 1.0);"), "0.004", "0.002");
}

#[test]
fn each_colour_target_and_depth_are_judged() {
    let hlsl = "void main(float2 uv : TEXCOORD0, out float4 a : COLOR0, out float4 b : COLOR1, out float z : DEPTH) {\n\
        a = uv.xyxy; b = uv.yxyx; z = 0.5 * uv.x; }";
    assert_eq!(caught("hlsl", hlsl, "yxyx", "yxyy"), "colour 1");
    assert_eq!(caught("hlsl", hlsl, "0.5", "0.49"), "depth");
    let glsl = "#version 300 es\nprecision highp float;\nin vec2 v_uv;\nlayout(location = 0) out vec3 a;\n\
        layout(location = 2) out uvec2 b;\nvoid main() { a = v_uv.xyx; b = uvec2(v_uv * 9.0); gl_FragDepth = 0.5 * v_uv.x; }";
    assert_eq!(caught("frag", glsl, "9.0", "8.0"), "colour 2");
    assert_eq!(caught("frag", glsl, "0.5", "0.49"), "depth");
}

#[test]
fn a_vertex_shader_s_varyings_are_judged() {
    let hlsl = "float4x4 WorldViewProjection;\nvoid main(inout float4 p : POSITION, float3 n : NORMAL, out float3 o : TEXCOORD3) {\n\
        p = mul(p, WorldViewProjection); o = n * 2; }";
    assert_eq!(caught("hlsl", hlsl, "n * 2", "n"), "varying TEXCOORD3");
    let glsl = "attribute vec4 position;\nattribute float fade;\nuniform mat4 mvp;\nvarying vec3 first;\nvarying float rest[2];\n\
        void main() { first = position.xyz; rest[0] = 1.0; rest[1] = fade * 3.0; gl_Position = mvp * position; }";
    assert_eq!(caught("vert", glsl, "3.0", "2.0"), "varying rest_1");
}

#[test]
fn flat_varyings_and_those_in_structures_and_blocks_are_judged() {
    let glsl = "#version 330\nin vec4 position;\nuniform mat4 mvp;\nstruct Lamp { vec2 at; float power; };\n\
        flat out int side;\nout Lamp lamp;\nout Block { vec2 shift; } block;\nvoid main() {\n\
        side = int(position.x * 7.0); lamp = Lamp(position.xy, position.z * 3.0); block.shift = position.yz * 5.0;\n\
        gl_Position = mvp * position; }";
    for (right, output) in [("7.0", "varying side"), ("3.0", "varying lamp_power"), ("5.0", "varying shift")] {
        assert_eq!(caught("vert", glsl, right, "2.0"), output);
    }
}

#[test]
fn each_input_varies_by_itself() {
    caught("hlsl", &pixel_shader(", float2 other : TEXCOORD2", "return float4(uv, other);"), "uv, other", "other, uv");
    let glsl = fragment("in vec2 v_uv2;\nin float fade;", "color = vec4(v_uv, v_uv2.x, 1.0 - fade);");
    caught("frag", &glsl, "v_uv2.x", "v_uv.x");
    caught("frag", &glsl, "1.0 - fade", "1.0");
    for ty in ["int", "uvec2", "float"] {
        let glsl = fragment(&format!("flat in {ty} side;"), "color = vec4(v_uv, float(side) * 0.25, 1.0);");
        caught("frag", &glsl, "0.25", "0.375");
    }
    let skin = "float4x4 WorldViewProjection; float4x3 Bones[8];\n\
        float4 vs(float4 p : POSITION, float4 w : BLENDWEIGHT, float4 i : BLENDINDICES) : POSITION {\n\
        return mul(float4(mul(p, Bones[i.x]) * w.x + mul(p, Bones[i.y]) * w.y, 1), WorldViewProjection); }\n\
        float4 ps() : COLOR { return 1; }\n\
        technique T { pass { VertexShader = compile vs_2_0 vs(); PixelShader = compile ps_2_0 ps(); } }";
    caught("fx", skin, "i.y", "i.z");
    caught("fx", skin, "w.y", "w.w");
}

#[test]
fn long_times_large_pictures_and_each_if_are_reached() {
    let timed = fragment("uniform float u_time;", "color = vec4(v_uv, u_time > 600.0 ? 0.25 : 0.5, 1.0);");
    caught("frag", &timed, "0.25", "0.75");
    caught("frag", &fragment("", "color = vec4(v_uv, gl_FragCoord.x > 1500.0 ? 0.25 : 0.5, 1.0);"), "0.25", "0.75");
    let nested = "\n#ifdef A\n#if MODE == 2\nreturn uv.xyxy * 0.25;\n#endif\n#endif\nreturn uv.xyxy;";
    caught("hlsl", &pixel_shader("", nested), "0.25", "0.75");
}

#[test]
fn noise_does_not_hide_a_shift_of_its_mean() {
    let grain = "float grain = fract(sin(dot(v_uv, vec2(17.1, 91.7))) * 40000.0);\ncolor = vec4(0.50 + 0.3 * grain);";
    caught("frag", &fragment("", grain), "0.50", "0.53");
}

#[test]
fn a_flat_picture_proves_nothing_and_a_proof_says_what_it_left_out() {
    let folder = folder();
    folder.write("flat.frag", fragment("", "color = vec4(step(9.0, v_uv.x));"));
    assert_has(&folder.run(1, "verify flat.frag"), &["inconclusive", "flat colour"]);
    folder.write("a.frag", fragment("", "color = v_uv.xyxy;\n#ifdef DIM\ncolor *= 0.5;\n#endif"));
    folder.write("b.frag", fragment("", "color = v_uv.xyxy;"));
    assert_has(&folder.run(0, "verify a.frag --against b.frag"), &["covered: colour 0", "not covered: DIM=1"]);
}

#[test]
fn an_instanced_effect_is_drawn_in_every_trial() {
    let folder = folder();
    folder.write("a.effect", effect("", "vec4 frag() { return vec4(v_uv, 0.0, 1.0); }"));
    assert_has(&folder.run(0, "verify a.effect -D USE_INSTANCING --trials 3"), &["3 of 3 trials"]);
}

#[test]
fn undefined_arithmetic_raises_no_alarm() {
    let folder = folder();
    let divided = "float d = v_uv.y - 2.0; color = mix(vec4(d / width * gain), vec4(v_uv, 1, 1), step(d, 0.0));";
    folder.write("a.frag", fragment("uniform float width, gain;", divided));
    verified(&folder, 0, "a.frag");
    // A mesh's coordinates have no third number.
    folder.write(
        "a.hlsl",
        "sampler2D image;\nfloat4 main(float3 uv : TEXCOORD0) : COLOR { return tex2D(image, uv.xy / uv.z); }",
    );
    verified(&folder, 0, "a.hlsl");
}

#[test]
fn values_that_make_a_trial_undefined_are_replaced_and_reported() {
    let folder = folder();
    // WGSL defines a whole number divided by zero, and GLSL does not.
    folder.write("a.frag", fragment("uniform int count;", "color = vec4(v_uv, float(7 / (count)) * 0.1, 1.0);"));
    for line in ["verify a.frag", "verify a.frag --against a.frag"] {
        assert_has(&folder.run(0, line), &["agrees", "not covered: values of trial", "(undefined arithmetic)"]);
    }
    assert_has(&folder.run(1, "verify a.frag --set material.count=0"), &["inconclusive", "arithmetic is undefined"]);
}

#[test]
fn branches_share_a_trial_unless_one_hides_the_others_or_a_port_has_other_code() {
    let folder = folder();
    let branch = |name: &str, code: &str| format!("#ifdef {name}\n{code}\n#endif\n");
    let body = format!("color = v_uv.xyxy;\n{}{}", branch("DIM", "color.r *= 0.5;"), branch("TINT", "color.b = 0.25;"));
    let switches = |line: &str, code| {
        let trials = verified(&folder, code, &format!("{line} --trials 2"))["programs"][0]["trials"].take();
        Json::from_iter(trials.as_array().unwrap()[2..].iter().map(|trial| trial["switches"].clone()))
    };
    folder.write("a.frag", fragment("", &body));
    assert_eq!(switches("a.frag", 0), serde_json::json!([["DIM=1", "TINT=1"]]));
    let body = body + &branch("DEBUG", "color = vec4(1.0);");
    folder.write("a.frag", fragment("", &body));
    assert_eq!(switches("a.frag", 0), serde_json::json!([["DIM=1", "TINT=1"], ["DEBUG=1"]]));
    folder.write("b.frag", fragment("", &body.replace("0.25", "0.5")));
    assert_eq!(switches("a.frag --against b.frag", 1), serde_json::json!([["TINT=1"]]));
}

#[test]
fn texels_that_are_equal_are_reached() {
    let body = "vec4 a = texture2D(image, v_uv);\ngl_FragColor = a.r == 1.0 && a.g == 0.0 ? vec4(0.25) : a;";
    caught("frag", &format!("varying vec2 v_uv;\nuniform sampler2D image;\nvoid main() {{ {body} }}"), "0.25", "0.75");
}

#[test]
fn a_filter_that_the_host_leaves_open_is_varied() {
    let source = "#if defined(VERTEX)\nattribute vec4 VertexCoord, TexCoord;\nvarying vec2 uv;\nuniform mat4 MVPMatrix;\n\
        void main() { gl_Position = MVPMatrix * VertexCoord; uv = TexCoord.xy; }\n\
        #elif defined(FRAGMENT)\nvarying vec2 uv;\nuniform sampler2D Texture;\nuniform vec2 TextureSize;\n\
        void main() { gl_FragColor = texture2D(Texture, (floor(uv * TextureSize) + 0.25) / TextureSize); }\n#endif\n";
    caught("glsl", source, "0.25", "0.75");
}

#[test]
fn a_fault_is_located_among_very_many_calls() {
    let folder = folder();
    let sum = |name: &str| Vec::from_iter((1..=8).map(|term| format!("{name}(x + {term}.0)"))).join(" + ");
    let functions =
        format!("float wave(float x) {{\nreturn sin(x) * 0.5;\n}}\nfloat waves(float x) {{ return {}; }}", sum("wave"));
    let source = fragment(&functions, &format!("float x = v_uv.x;\ncolor = vec4({});", sum("waves")));
    folder.write("a.frag", &source);
    folder.write("b.frag", source.replace("0.5", "0.7"));
    assert_has(&folder.run(1, "verify a.frag --against b.frag"), &["first difference: b.frag:6:"]);
}

#[test]
fn a_uniform_that_is_only_named_like_the_size_of_a_texture_is_varied() {
    let body = "color = texture(map, v_uv) + float(mapResolution) * 0.25;";
    caught("frag", &fragment("uniform sampler2D map;\nuniform int mapResolution;", body), "0.25", "0.75");
}

#[test]
fn a_fault_at_an_exact_tie_is_caught_in_thin_lines() {
    let body = "color = vec4(v_uv, step(1.0, mod(floor(v_uv.x * 50.0), 2.0)) * step(v_uv.y, 0.1), 1.0);";
    caught("frag", &fragment("", body), "step(1.0", "step(1.35");
}

#[test]
fn a_branch_that_no_trial_ran_is_listed_with_its_line() {
    let folder = folder();
    let body =
        "color = vec4(v_uv, 0.0, 1.0);\nif (v_uv.x > 0.5)\ncolor.b = 0.5;\nif (length(v_uv) > 900.0)\ncolor.b = 1.0;";
    folder.write("a.frag", fragment("", body));
    let coverage = &verified(&folder, 0, "a.frag")["programs"][0]["coverage"];
    assert_eq!(coverage["unreached_branches"], serde_json::json!([{"file": "a.frag", "line": 11}]));
    assert_has(&folder.run(0, "verify a.frag"), &["not covered: the branch at a.frag:11 (no trial ran it)"]);
}

#[test]
fn further_trials_reach_a_branch_on_a_pattern_of_texels() {
    let source = "#version 300 es\nprecision highp float;\nin vec2 v_uv;\nout vec4 color;\nuniform sampler2D image;\n\
        float red(int x, int y) { return texelFetch(image, ivec2(v_uv * 30.0) + ivec2(x, y), 0).r; }\n\
        void main() {\ncolor = vec4(v_uv, red(0, 0), 1.0);\n\
        if (red(1, 1) - max(max(red(0, 1), red(2, 1)), max(red(1, 0), red(1, 2))) > 0.9) color.r = 0.25;\n}";
    caught("frag", source, "0.25", "0.75");
}

#[test]
fn a_fault_in_a_few_rows_of_two_valued_noise_is_caught() {
    let body = "vec2 cell = floor(v_uv * vec2(100.0, 50.0));\n\
        float noise = fract(sin(dot(cell, vec2(12.9898, 78.233))) * 43758.5453);\n\
        color = vec4(cell.y == 7.0 || cell.y == 8.0 ? step(0.5, noise) : 0.0, v_uv, 1.0);";
    caught("frag", &fragment("", body), "78.233", "97.89");
}

#[test]
fn a_port_that_branches_on_texels_is_given_greys_side_by_side() {
    let body = "vec3 texel = texelFetch(image, ivec2(v_uv * 36.0), 0).rgb;\n\
        vec3 step = texel - texelFetch(image, ivec2(v_uv * 36.0) + ivec2(1, 0), 0).rgb;\ncolor = vec4(v_uv, 0.0, 1.0);\n\
        if (step.r < 0.49) color.b = step.r == step.g && step.g == step.b && step.r > 0.3 ? 0.25 : 0.0;";
    caught("frag", &fragment("uniform sampler2D image;", body), "0.25", "0.75");
}
