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
