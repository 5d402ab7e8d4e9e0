//! Right translations agree, however their source is written.

use super::*;

#[test]
fn each_version_of_glsl_is_drawn_by_the_driver() {
    let printed = all_agree(&[
        (
            "old.frag",
            "varying vec2 v_uv;\nuniform sampler2D texture;\nfloat round(float x) { return x; }\n\
          void main() { gl_FragColor = texture2D(texture, v_uv) * round(0.9) + fwidth(v_uv.x); }",
        ),
        ("marked.frag", &format!("\u{FEFF}{}", fragment("", "color = v_uv.xyxy;").replace('\n', "\r\n"))),
        (
            "desktop.frag",
            "#version 410 core\nin vec2 uv;\nin float nothing;\nout vec3 color;\nuniform float gain = 2;\n\
          uniform sampler2D image;\nvoid main() { color = textureGather(image, uv * 0.9).rgb * gain / 3 + nothing; }",
        ),
        (
            "toy.frag",
            "void mainImage(out vec4 color, vec2 at) {\n\
          color = texture(iChannel0, at / iResolution.xy) * fract(iTime + iTimeDelta + iChannelResolution[0].x / 99.); }",
        ),
        (
            "pair.vert",
            "attribute vec3 position, normal;\nuniform mat4 u_modelViewProjectionMatrix;\nvarying vec3 shade;\n\
          void main() { shade = normal; gl_Position = u_modelViewProjectionMatrix * vec4(position, 1.0); }",
        ),
        (
            "pair.frag",
            "varying vec3 shade;\nvoid main() { gl_FragColor = vec4(shade, gl_FrontFacing ? gl_FragCoord.z : 0.0); }",
        ),
    ]);
    assert_has(&printed, &["reference: OpenGL ES 3", "5 of 5 files agree"]);
}

#[test]
fn a_shadow_sampler_stays_one_and_is_verified() {
    let declarations = "uniform highp sampler2DShadow map;\nuniform highp samplerCubeShadow cube;\n\
        uniform highp sampler2DArrayShadow layers;\n\
        float unused(highp sampler2DShadow any) { return 0.5; }\n\
        float lit(highp sampler2DShadow depths, vec3 at) { return texture(depths, at); }";
    let body = "color = vec4(lit(map, vec3(v_uv, 0.5)), textureProjLod(map, vec4(v_uv, 0.4, 2.0), 0.0) * unused(map),\n\
        texture(cube, vec4(v_uv - 0.5, 1.0, 0.5)), texture(layers, vec4(v_uv, 0.0, 0.3)));";
    let folder = folder();
    folder.write("a.frag", fragment(declarations, body));
    folder.run(0, "verify a.frag");
    folder.run(0, "translate a.frag -o a.wgsl");
    assert_has(&folder.text("a.wgsl"), &["texture_depth_2d", "sampler_comparison", "textureSampleCompare("]);
    folder.run(0, "verify a.frag --against a.wgsl");
    folder.write("b.frag", fragment(declarations, &body.replace("0.3", "0.6")));
    assert_has(&folder.run(1, "verify a.frag --against b.frag"), &["differs"]);
}

#[test]
fn uniforms_and_textures_of_every_shape_reach_the_driver() {
    let blocks = "struct Light { vec3 way; float power[2]; };\nuniform Light lights[2];\n\
        layout(std140) uniform Block { bool on; mat2 turn; float steps[3]; mat3x2 many[2]; } block;\n\
        uniform int index, count;\nuniform uvec2 whole;";
    let sum = "vec2 turned = block.turn * v_uv + block.many[1] * lights[1].way;\n\
        color = vec4(turned, block.steps[index] + lights[0].power[1], block.on ? float(7 / count + int(whole.y)) / 12.0 : 0.5);";
    let textures = "uniform samplerCube sky;\nuniform highp sampler3D volume;\nuniform sampler2D images[2];";
    let read = "color = texture(sky, vec3(v_uv * 4.0 - 2.0, 1.0)) * texture(volume, v_uv.xyx) + texture(images[1], v_uv * 5.0) / 4.0;";
    all_agree(&[("blocks.frag", &fragment(blocks, sum)), ("textures.frag", &fragment(textures, read))]);
}

#[test]
fn what_glsl_leaves_undefined_raises_no_alarm() {
    let unset = "struct Sum { vec2 parts[2]; float last; };\nvoid add(out Sum sum) { sum.parts[0] += v_uv; }";
    let hash = "float hash(vec2 at) { return fract(sin(dot(at, vec2(12.9898, 78.233))) * 43758.5453); }";
    all_agree(&[
        (
            "unset.frag",
            &fragment(
                unset,
                "Sum sum; float lone; add(sum); color = vec4(sum.parts[0] + sum.parts[1], sum.last + lone, 1.0);",
            ),
        ),
        (
            "domain.frag",
            &fragment(
                "uniform float bias;",
                "color = vec4(pow(v_uv.x + bias, 3.0), sqrt(v_uv.y + bias), log(bias), 1.0);",
            ),
        ),
        (
            "hash.frag",
            &fragment(hash, "color = vec4(v_uv.x < 0.3 ? hash(v_uv) : 0.5, hash(floor(v_uv * 8.0)), 0.0, 1.0);"),
        ),
        (
            "branch.frag",
            &fragment(
                "uniform sampler2D image;",
                "color = v_uv.xyxy; if (v_uv.x + v_uv.y > 0.9) { vec2 at = v_uv * 2.0; color = texture(image, at); }",
            ),
        ),
    ]);
}

#[test]
fn trials_change_switches_and_keep_a_pass_s_states() {
    let folder = folder();
    let states = "blendState: { targets: [{ blend: true, blendSrc: src_alpha, blendDst: one }] }\n      \
        rasterizerState: { cullMode: front }\n      depthStencilState: { stencilTest: true, stencilFunc: greater }";
    folder.write(
        "a.effect",
        effect(states, "vec4 frag() {\n#if USE_RED\nreturn vec4(1.0, v_uv, 0.3);\n#endif\nreturn v_uv.xyxy; }"),
    );
    let trials = verified(&folder, 0, "a.effect")["programs"][0]["trials"].take();
    let all = trials.as_array().unwrap();
    assert!(all.len() == 8 && all.iter().all(|trial| trial["status"] == "agrees"), "{trials}");
    assert!(
        all[0]["switches"] == serde_json::json!([])
            && trials.to_string().contains("USE_RED=1")
            && all[1]["time"] != all[2]["time"]
    );
    assert!(!verified(&folder, 0, "a.effect -D USE_RED=0").to_string().contains("USE_RED=1"));
}

#[test]
fn gradients_are_right_at_the_edges_of_triangles_with_many_uniform_blocks() {
    let blocks = "uniform A { vec4 a; };\nuniform B { vec4 b; };\nuniform C { vec4 c; };\nuniform sampler2D image;";
    let folder = folder();
    folder.write(
        "a.effect",
        effect(
            "",
            &format!(
                "{blocks}\nvec4 frag() {{ return texture(image, v_uv + a.x + b.x + c.x + cc_screenSize.z * 40.0); }}"
            ),
        ),
    );
    verified(&folder, 0, "a.effect");
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn no_sample_differs() {
    let [glsl, hlsl] = ["glsl", "hlsl"].map(|name| samples().join(name).display().to_string());
    // Most draw one colour, and so prove nothing.
    let printed = folder().run(1, &format!("verify '{glsl}' '{hlsl}' --trials 4"));
    let is_flat = |line: &str| !line.starts_with("inconclusive") || line.contains("flat colour");
    assert!(printed.lines().all(is_flat) && !printed.contains("differs:") && !printed.contains("error:"), "{printed}");
}
