//! A translation reads like its source.

use crate::support::*;

const GLSL: &str = "/* Copyright 2020 A. Author
 * MIT licence /* */
#version 300 es
precision highp float;
#define STEPS 3 // how many rings
const float GAIN = 0.05;
// Seconds since the start.
uniform float u_time;
in vec2 uv; // from the mesh
out vec4 color;

// Nothing calls this.
float unused() { return 1.0; /* nor this */ }

// The light of one ring.
float ring(int i) {
    // Further rings are brighter.
    return GAIN * 2.0 * float(i); // never above 1
}

void main() {
    float sum = u_time * uv.x;
    int i = 0;
#ifdef OTHER
    // Only with the switch.
    sum = 1.0;
#endif
    do {
        i++;
        if (i == 1) {
            // The first is dark.
            continue;
        }
        sum += ring(i);
    } while (i < STEPS);
    color = vec4(sum, 0.0, 0.0, 1.0);
}
";

#[test]
fn glsl_keeps_its_comments_constants_and_loops() {
    let folder = folder();
    folder.write("a.frag", GLSL);
    let text = folder.run(0, "translate a.frag");
    assert!(text.starts_with("// Copyright 2020 A. Author\n// MIT licence"), "{text}");
    let kept = [
        "const STEPS: i32 = 3; // how many rings\n",
        "    // Seconds since the start.\n    u_time: f32,",
        "@location(0) uv: vec2f, // from the mesh\n",
        "// The light of one ring.\nfn ring(i: i32) -> f32 {\n    // Further rings are brighter.\n",
        "    return GAIN * 2.0 * f32(i); // never above 1\n",
        "            // The first is dark.\n            continue;",
        "break if !(i < STEPS);",
        "in.uv.x",
    ];
    assert_has(&text, &kept);
    for gone in ["Nothing calls", "nor this", "Only with", "var<private>", "sl_", "main_"] {
        assert!(!text.contains(gone), "{gone} is in {text}");
    }
    folder.write("a.wgsl", &text);
    for file in ["@a.frag", "@a.wgsl"] {
        assert_near(middle(&folder.draw(&format!("{file} --size 8x8"))), [127.5, 0.0, 0.0], 1.0, file);
    }
}

#[test]
fn hlsl_keeps_its_comments_in_one_pass_and_in_several() {
    let folder = folder();
    let source = "// (c) A. Author\n\nfloat Gain; // how bright\n// The only shader.\nfloat4 PS() : COLOR {\n\
        // Grey.\nreturn Gain * 2; // twice\n}\ntechnique T {\n";
    let pass = "pass { PixelShader = compile ps_2_0 PS(); }\n";
    for passes in 1..=2 {
        folder.write("a.fx", format!("{source}{}}}", pass.repeat(passes)));
        let text = folder.run(0, "translate a.fx");
        assert!(text.starts_with("// (c) A. Author\n"), "{text}");
        assert_has(
            &text,
            &["Gain: f32, // how bright\n", "// The only shader.\nfn PS(", "    // Grey.\n    return", "; // twice\n"],
        );
    }
}

#[test]
fn macros_that_are_constants_keep_their_names() {
    let folder = folder();
    folder.write(
        "a.frag",
        "#define HALF 0.5\n#define STEP (HALF / 5.0)\n#define DOWN -0.25\n#define TINT vec3(STEP, 0.2, 2.0 * HALF)\n\
         #define SUM 0.2 + 0.1\n#define PAIR (0.1) + (0.3)\nuniform float one = 1.0;\nvoid main() {\n\
         // Starts dark.\nfloat level = 0.0;\nlevel += one * STEP - one * DOWN;\n\
         gl_FragColor = vec4(one * TINT * vec3(level, 2.0 * SUM, 2.0 * PAIR) * 2.0 * one, 1.0); }",
    );
    let wgsl = folder.run(0, "translate a.frag");
    assert_has(
        &wgsl,
        &["const TINT: vec3f", "level += u_fs.one * STEP - u_fs.one * DOWN;", "// Starts dark.\n    var level"],
    );
    assert!(!wgsl.contains("SUM") && !wgsl.contains("PAIR"), "{wgsl}");
    assert_near(middle(&folder.draw("@a.frag --size 8x8")), [0.07 * 255.0, 0.2 * 255.0, 255.0], 0.6, "the picture");
}

#[test]
fn hlsl_skins_with_whole_matrices() {
    let folder = folder();
    folder.write(
        "a.hlsl",
        "float3x3 Bones[2] = { 1, 0, 0, 0, 1, 0, 0, 0, 1,  0, 1, 0, 0, 0, 1, 1, 0, 0 }; float2 Weights = { 0.8, 0.2 };\n\
         float4 main() : COLOR { float3x3 skin = 0;\n\
         for (int i = 0; i < 2; i++) skin += Bones[i] * Weights[i];\n\
         return float4(mul(normalize(float3(Weights.x, 0, 0)), skin), 1); }",
    );
    let wgsl = folder.run(0, "translate a.hlsl");
    assert_has(&wgsl, &["= mat3x3f();", "skin + u.Bones[i] * u.Weights[i];", "d3d_normalize3(vec3f("]);
    assert_near(middle(&folder.draw("@a.hlsl --size 8x8")), [204.0, 51.0, 0.0], 0.6, "the picture");
}

#[test]
fn choices_and_mod_need_no_temporaries() {
    let folder = folder();
    folder.write(
        "a.frag",
        "uniform float x = -0.3;\nfloat twice(float a) { return 2.0 * a; }\n\
         float size(float a) { return a < 0.0 ? twice(-a) : a; }\nvoid main() {\n\
         float red = x > 1.0 ? size(1.0) : x > 0.0 ? size(2.0) : size(x);\n\
         float green = mod(x - 0.1, 0.5);\ngreen += x < 0.0 ? size(-0.05) : 0.7;\n\
         gl_FragColor = vec4(red, green, 0.0, 1.0); }",
    );
    let wgsl = folder.run(0, "translate a.frag");
    assert_has(
        &wgsl,
        &["return twice(-a);", "} else if u_fs.x > 0.0 {", "green += 0.7;", "sl_mod_float(u_fs.x - 0.1, 0.5)"],
    );
    assert!(!wgsl.contains("result") && !wgsl.contains("value"), "{wgsl}");
    assert_near(middle(&folder.draw("@a.frag --size 8x8")), [153.0, 51.0, 0.0], 0.6, "the picture");
}

#[test]
fn locals_and_overloads_get_words_and_no_numbers() {
    let folder = folder();
    let source = "#version 300 es\nprecision highp float;\nin vec2 uv;\nout vec4 color;\n\
        float size(float x) { return abs(x); }\nfloat size(vec2 x) { return length(x); }\n\
        float halve(inout float x) { x *= 0.5; return x; }\n\
        void main() {\nvec3 p = uv.xyx;\nint i = 0;\nfloat a[3];\na[i++] = halve(p.x);\na[i++] = halve(p.y);\n\
        a[i++] = halve(p.x);\n{ float p = size(p.z) + size(uv); a[0] += p; }\n\
        color = vec4(a[0], a[1], a[2], 1.0);\ncolor.rgb *= color.bgr;\n}";
    folder.write("a.frag", source);
    let text = folder.run(0, "translate a.frag");
    let is_numbered = |word: &&str| word.rsplit_once('_').is_some_and(|(_, end)| end.parse::<u32>().is_ok());
    assert_eq!(slicelight::codecs::text::identifiers(&text).find(is_numbered), None, "{text}");
    assert_has(&text, &["fn size(x: f32)", "fn size_vec2(x: vec2f)", "color.bgr"]);
}

#[test]
fn hlsl_keeps_its_macros_and_colour_swizzles_and_copies_no_output() {
    let folder = folder();
    let source = "#define GAIN 0.25\n#define TINT float3(1, 0.5, 0)\n\
        float4 main(float4 c : TEXCOORD0) : COLOR { return float4(c.bgr * TINT * -GAIN, c.a); }";
    folder.write("a.hlsl", source);
    let text = folder.run(0, "translate a.hlsl");
    assert_has(&text, &["const GAIN", "const TINT", "c.bgr * TINT", "GAIN"]);
    assert!(!text.contains("out_COLOR0"), "{text}");
}
