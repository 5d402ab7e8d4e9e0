//! GLSL for gl-transitions, libretro, OpenGL 2, Shadertoy and glslViewer.

use image::RgbaImage;
use serde_json::json;
use slicelight::capture;

use crate::support::*;

/// Red and green above, blue and white below.
fn quarters() -> Vec<u8> {
    let colors = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]];
    png(&RgbaImage::from_fn(8, 4, |x, y| colors[(x / 4 + y / 2 * 2) as usize].into()))
}

fn assert_pixel(image: &RgbaImage, (x, y): (u32, u32), expected: [u8; 3]) {
    let found = image.get_pixel(x, y).0;
    assert!((0..3).all(|at| found[at].abs_diff(expected[at]) <= 1), "{found:?} at {x}, {y}, not {expected:?}");
}

fn capture(folder: &Folder, line: &str) -> RgbaImage {
    folder.run(0, &format!("capture {line} --size 32x16 -o out.png"));
    folder.image("out.png")
}

/// Its translation, opened as a port, gets what the host gave the original.
fn assert_port_agrees(folder: &Folder, files: &str) {
    folder.run(0, &format!("translate {files} -o port.wgsl"));
    assert_has(&folder.run(0, &format!("verify {files} --against port.wgsl")), &["agrees"]);
}

#[test]
fn a_transition_gets_its_images_progress_ratio_and_defaults() {
    let folder = folder();
    folder.write("a.png", quarters());
    folder.solid("b.png", [0, 0, 0, 255]);
    folder.write(
        "all/fade.glsl",
        "uniform vec2 a /* = vec2(0.1, .3) */, b; // = vec2(0.5); // both\r\nuniform bool on; // = true\r\n\
         vec4 transition(vec2 uv) {\n\
           if (uv.x > 0.9 && uv.y < 0.2) return vec4(a.x + a.y, b.y * 0.4, on ? ratio / 2.5 : 0.0, 1.0);\n\
           return mix(getFromColor(uv), getToColor(uv), progress);\n}",
    );
    for progress in ["--time 0.2", "--time 0.9 --set material.progress=0.2"] {
        let image = capture(&folder, &format!("all/fade.glsl --texture from=a.png --texture to=b.png {progress}"));
        assert_pixel(&image, (2, 2), [204, 0, 0]);
        assert_pixel(&image, (2, 14), [0, 0, 204]);
        assert_pixel(&image, (31, 15), [102, 51, 204]);
    }
    assert_eq!(folder.json("check all --json")["files"][0]["ok"], true);
    folder
        .write("wipe.glsl", "vec4 transition(vec2 uv) { return uv.y < progress ? getToColor(uv) : getFromColor(uv); }");
    assert_port_agrees(&folder, "wipe.glsl");
}

#[test]
fn a_libretro_shader_has_both_stages_its_sizes_and_its_parameters() {
    let folder = folder();
    folder.write("a.png", quarters());
    folder.write(
        "crt.glsl",
        "#pragma parameter GAIN \"Gain // level\" 0.8 0.0 2.0 0.1\n\
         varying vec2 uv, corner;\n#if defined(VERTEX)\nattribute vec4 VertexCoord, TexCoord; uniform mat4 MVPMatrix;\n\
         void main() { gl_Position = MVPMatrix * VertexCoord; uv = TexCoord.xy; corner = VertexCoord.xy; }\n\
         #elif defined(FRAGMENT)\n#ifdef PARAMETER_UNIFORM\nuniform float GAIN;\n#endif\n\
         uniform sampler2D Texture; uniform vec2 TextureSize, OutputSize; uniform int FrameCount, FrameDirection;\n\
         void main() { gl_FragColor = GAIN * texture2D(Texture, uv);\n\
         if (corner.x > 0.9 && corner.y < 0.2) gl_FragColor.rgb = vec3(TextureSize.x, OutputSize.y, FrameCount * FrameDirection) / 255.0; }\n\
         #endif\n",
    );
    let image = capture(&folder, "crt.glsl a.png --time 1");
    assert_pixel(&image, (15, 7), [204, 0, 0]);
    assert_pixel(&image, (16, 7), [0, 204, 0]);
    assert_pixel(&image, (31, 15), [8, 16, 60]);
    assert_pixel(&capture(&folder, "crt.glsl a.png --set material.GAIN=0.2"), (0, 15), [0, 0, 51]);
    assert_port_agrees(&folder, "crt.glsl");
    assert!(!folder.run(0, "verify crt.glsl --against port.wgsl").contains("PARAMETER_UNIFORM"));
    let gain = &folder.json("translate crt.glsl --to json")["program"]["parameters"][0];
    let numbers = ["initial", "minimum", "maximum", "step"].map(|key| gain[key].as_f64().unwrap() as f32);
    assert_eq!(
        (&gain["name"], &gain["label"], numbers),
        (&json!("GAIN"), &json!("Gain // level"), [0.8, 0.0, 2.0, 0.1])
    );
}

#[test]
fn glsl_120_has_its_built_ins() {
    let folder = folder();
    folder.write("a.png", quarters());
    folder.write(
        "a.vert",
        "#version 120\nvoid main() { gl_FrontColor = 2.0 * gl_Color; gl_TexCoord[1] = gl_TextureMatrix[0] * gl_MultiTexCoord0;\n\
         gl_FrontSecondaryColor = gl_FrontLightModelProduct.sceneColor + gl_FrontLightProduct[1].diffuse;\n\
         gl_Position = 0.5 * (ftransform() + gl_ProjectionMatrix * gl_ModelViewMatrix * gl_Vertex); }",
    );
    folder.write(
        "a.frag",
        "#version 120\nuniform sampler2D t;\nvoid main() {\n\
         gl_FragColor = gl_Color * gl_FrontMaterial.diffuse * texture2D(t, gl_TexCoord[1].st) + gl_SecondaryColor;\n\
         gl_FragColor = mix(gl_Fog.color, gl_FragColor, clamp((gl_Fog.end - gl_FogFragCoord) * gl_Fog.scale, 0.0, 1.0)); }",
    );
    // The colour is clamped to 1, the diffuse material is 0.8, and the scene colour is 0.2 * 0.2.
    let image = capture(&folder, "a.vert a.frag a.png --stage quad");
    assert_pixel(&image, (2, 2), [214, 10, 10]);
    assert_pixel(&image, (2, 14), [10, 10, 214]);
    folder.write(
        "lone.frag",
        "uniform sampler2D t; void main() { gl_FragColor = gl_Color * texture2D(t, gl_TexCoord[0].xy); }",
    );
    assert_pixel(&capture(&folder, "lone.frag a.png"), (30, 2), [0, 255, 0]);
    folder.write(
        "plain.vert",
        "void main() { gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_MultiTexCoord0; gl_Position = ftransform(); }",
    );
    assert_port_agrees(&folder, "plain.vert lone.frag");
    folder.write("core.vert", "#version 330 core\nvoid main() { gl_Position = gl_Vertex; }");
    assert_has(&folder.run(1, "check core.vert"), &["`gl_Vertex` is not declared"]);
}

const COMMON: &str = "const float LEVEL = 1.0 / 255.0;";
/// Counts the frames in alpha, and sums their numbers in red.
const BUFFER: &str = "void mainImage(out vec4 c, vec2 at) {\n\
    c = texelFetch(iChannel0, ivec2(at), 0) + vec4(iFrame, 0, 0, 1); c.g = floor(at.y); }";
const IMAGE: &str = "void mainImage(out vec4 c, vec2 at) { c = LEVEL * texture(iChannel0, at / iResolution.xy).rgaa; }";

fn export(folder: &Folder) {
    let input = json!([{"channel": 0, "type": "buffer", "id": "a", "sampler": {"filter": "linear", "wrap": "clamp"}}]);
    let passes = json!([
        {"type": "image", "name": "Image", "code": IMAGE, "inputs": input},
        {"type": "common", "name": "Common", "code": COMMON},
        {"type": "buffer", "name": "Buffer A", "code": BUFFER, "inputs": input, "outputs": [{"id": "a"}]},
    ]);
    folder.write("toy/toy.json", json!({"renderpass": passes}).to_string());
}

#[test]
fn shadertoy_buffers_feed_back_from_an_export_or_from_files() {
    let folder = folder();
    export(&folder);
    folder.write("toy/package.json", "{}");
    folder.write("toy/Common.glsl", COMMON);
    folder.write("toy/Buffer A.glsl", format!("#iChannel0 \"self\"\n{BUFFER}"));
    folder.write("toy/Image.glsl", IMAGE);
    for file in ["toy/toy.json", "toy/Image.glsl"] {
        let image = capture(&folder, &format!("{file} --time 0.25"));
        assert_pixel(&image, (3, 0), [120, 15, 16]);
        assert_pixel(&image, (3, 15), [120, 0, 16]);
        assert_has(&folder.run(0, &format!("translate {file}")), &["fn fs_main(", "fn fs_main_pass1("]);
    }
    assert_eq!(folder.json("check toy --json")["files"].as_array().unwrap().len(), 3);
    assert_has(&folder.run(0, "verify toy/toy.json"), &["Image", "Buffer A"]);
    assert_port_agrees(&folder, "toy/toy.json");
    let described = folder.json("translate toy/toy.json --to json");
    for program in [&described["program"], &described["buffers"][0]] {
        let (channel, state) = (&program["samplers"][0], &program["samplers"][0]["state"]);
        let found = [&channel["name"], &channel["buffer"], &state["magFilter"], &state["addressModeU"]];
        assert_eq!(json!(found), json!(["iChannel0", "Buffer A", "linear", "clamp-to-edge"]));
        assert!(!program["bindings"].to_string().contains("vertex"), "{program}");
    }
}

#[test]
fn a_frame_with_feedback_does_not_depend_on_order_or_tiles() {
    let folder = folder();
    export(&folder);
    let document = folder.open("@toy/toy.json");
    let scene = document.scene();
    let camera = scene.shot(None, 2.0).unwrap().rig.camera(&scene, 0.0, 2.0);
    with_renderer(|renderer| {
        for tick in [10, 20, 20, 3, 0, 7_u8] {
            let view = slicelight::scene::View {
                camera,
                time: f32::from(tick) / 60.0,
                size: [32, 16].into(),
                samples: 1,
                is_draft: false,
            };
            let whole = capture::still(renderer, &scene, &view).unwrap();
            assert_pixel(&whole, (20, 2), [(0..=tick).sum(), 13, tick + 1]);
            assert_eq!(capture::tiled(renderer, &scene, &view, 10, &()).unwrap(), whole);
        }
    });
}

#[test]
fn shadertoy_channels_hold_cubes_and_volumes() {
    let folder = folder();
    for face in 0..6 {
        folder.solid(&if face == 0 { "sky.png".into() } else { format!("sky_{face}.png") }, [10 * face, 0, 0, 255]);
    }
    let header = [0x004E_4942_u32, 2, 2, 2, 1].map(u32::to_le_bytes).concat();
    folder.write("noise.bin", [header, vec![1, 2, 3, 4, 50, 60, 70, 80]].concat());
    let code = "void mainImage(out vec4 c, vec2 at) { c = vec4(texture(iChannel0, vec3(0, -1, 0)).r,\n\
        texture(iChannel1, vec3(0.75, 0.25, -0.25)).r, iChannelResolution[1].z / 255.0, 1); }";
    let inputs = json!([
        {"channel": 0, "ctype": "cubemap", "src": "/media/a/sky.png"},
        {"channel": 1, "ctype": "volume", "src": "/media/a/noise.bin", "sampler": {"wrap": "repeat"}},
    ]);
    folder.write(
        "toy.json",
        json!({"Shader": {"renderpass": [{"type": "image", "code": code, "inputs": inputs}]}}).to_string(),
    );
    assert_pixel(&capture(&folder, "toy.json"), (0, 0), [30, 60, 2]);
    folder.write("lone.frag", "void mainImage(out vec4 c, vec2 at) { c = texture(iChannel2, vec3(at, 1)); }");
    assert_pixel(&capture(&folder, "lone.frag --texture iChannel2=sky_4.png"), (0, 0), [40, 0, 0]);
}

#[test]
fn glsl_viewer_buffers_have_their_order_and_size() {
    let folder = folder();
    folder.write(
        "a.frag",
        "uniform sampler2D u_buffer0; // 4x64\nuniform sampler2D u_doubleBuffer0;\nvarying vec2 v_texcoord;\nvoid main() {\n\
         #if defined(BUFFER_0)\ngl_FragColor = vec4(gl_FragCoord.xy, 0.0, 1.0);\n\
         #elif defined( DOUBLE_BUFFER_0 )\ngl_FragColor = texture2D(u_doubleBuffer0, v_texcoord) + 2.0;\n\
         #else\ngl_FragColor = vec4(texture2D(u_buffer0, v_texcoord).xy, texture2D(u_doubleBuffer0, v_texcoord).a, 255.0) / 255.0;\n\
         #endif\n}",
    );
    assert_pixel(&capture(&folder, "a.frag --time 0.5"), (16, 0), [2, 62, 62]);
}

#[test]
fn a_shadertoy_buffer_has_mipmaps_where_a_channel_asks_for_them() {
    let folder = folder();
    folder.write("Buffer A.glsl", "void mainImage(out vec4 c, vec2 at) { c = vec4(floor(at), iTime * 100.0, 0); }");
    folder.write(
        "Image.glsl",
        "#iChannel0 \"file://Buffer A.glsl\"\n#iChannel0::MinFilter \"LinearMipMapLinear\"\n\
         void mainImage(out vec4 c, vec2 at) {\n\
           c = (at.x < 16.0 ? texelFetch(iChannel0, ivec2(5, 1), 2) : textureLod(iChannel0, vec2(0), 9.0)) * 2.0 / 255.0; }",
    );
    // The means of columns 20 to 23 and rows 4 to 7, and of the whole buffer.
    let image = capture(&folder, "Image.glsl --time 0.5");
    assert_pixel(&image, (0, 0), [43, 11, 100]);
    assert_pixel(&image, (31, 0), [31, 15, 100]);
}

#[test]
fn the_cube_tab_draws_each_direction_into_its_face() {
    let folder = folder();
    let cube = "void mainCubemap(out vec4 c, vec2 at, vec3 origin, vec3 ray) { c = vec4(ray, at.y / iResolution.y); }";
    // Each column looks at another face, off its centre. The top row shows how far up that face it is.
    let image = "void mainImage(out vec4 c, vec2 at) {\n\
        vec3 ray = vec3(0.1, -0.2, 0.3); ray[int(at.x) / 2 % 3] = int(at.x) % 2 == 0 ? 1.0 : -1.0;\n\
        c = textureLod(iChannel1, ray, 2.0); c = at.y > 15.0 ? c.aaaa : 0.5 + 0.5 * c; }";
    let inputs = json!([{"channel": 1, "type": "cubemap", "id": "c", "sampler": {"filter": "mipmap"}}]);
    let passes = json!([
        {"type": "image", "code": image, "inputs": inputs},
        {"type": "cubemap", "name": "Cube A", "code": cube, "outputs": [{"id": "c"}]},
    ]);
    folder.write("toy.json", json!({"renderpass": passes}).to_string());
    let picture = capture(&folder, "toy.json");
    for (face, height) in (0..).zip([0.6, 0.6, 0.65, 0.35, 0.6, 0.6]) {
        let mut ray = glam::vec3(0.1, -0.2, 0.3);
        ray[face as usize / 2] = if face % 2 == 0 { 1.0 } else { -1.0 };
        assert_pixel(&picture, (face, 8), ray.normalize().to_array().map(|it| (127.5 + 127.5 * it).round() as u8));
        assert_pixel(&picture, (face, 0), [(255.0_f32 * height).round() as u8; 3]);
    }

    folder.write("tabs/Cube A.glsl", cube);
    folder.write("tabs/Image.glsl", format!("#iChannel1 \"file://Cube A.glsl\"\n{image}"));
    assert_has(&folder.run(0, "translate tabs/Image.glsl"), &["texture_cube", "fn mainCubemap(", "fn fs_main_pass1("]);
    assert_eq!(folder.json("check tabs --json")["files"].as_array().unwrap().len(), 2);
}

#[test]
fn a_define_takes_one_stage_of_a_file_that_has_both() {
    let folder = folder();
    folder.write(
        "a.glsl",
        "#if defined(VERTEX)\nattribute vec4 a_position;\nvoid main() { gl_Position = a_position; }\n\
         #elif defined(FRAGMENT)\nvoid main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }\n#endif",
    );
    assert_pixel(&capture(&folder, "a.glsl -D FRAGMENT"), (1, 1), [0, 255, 0]);
    let wgsl = folder.run(0, "translate a.glsl -D VERTEX");
    assert!(wgsl.contains("@vertex") && !wgsl.contains("@fragment"), "{wgsl}");
}
