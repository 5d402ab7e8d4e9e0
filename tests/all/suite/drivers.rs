//! Other drivers than the usual ones: Chromium's SwiftShader, and OpenGL as macOS has it.

use std::path::Path;

use image::RgbaImage;
use slicelight::capture::Record;
use slicelight::compare::AcrossDrivers;

use crate::support::*;

/// Runs the program with these environment variables, checks its exit code, and returns what it printed.
#[track_caller]
fn run_with(folder: &Folder, variables: &[(&str, &str)], code: i32, line: &str) -> String {
    let output = folder.command(line).envs(variables.iter().copied()).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{line}: {printed}");
    printed
}

#[track_caller]
fn on_swiftshader(folder: &Folder, code: i32, line: &str) -> String {
    let homes = ["/usr/lib/chromium", "/usr/lib64/chromium-browser", "/usr/lib/chromium-browser", "/opt/google/chrome"];
    let mut manifests = homes.iter().map(|home| format!("{home}/vk_swiftshader_icd.json"));
    let manifest = manifests.find(|path| Path::new(path).exists()).expect("Chromium's SwiftShader is needed");
    run_with(folder, &[("VK_DRIVER_FILES", &manifest), ("VK_ICD_FILENAMES", &manifest)], code, line)
}

const TRACK: &str = "size = '320x180'\n[shots.chase]\n[shots.tunnel]\n";

fn raise_green(image: &mut RgbaImage, [left, top, width, height]: [u32; 4]) {
    for (x, y) in (top..top + height).flat_map(|y| (left..left + width).map(move |x| (x, y))) {
        image[(x, y)][1] = image[(x, y)][1].saturating_add(4);
    }
}

#[test]
fn references_carry_to_swiftshader_and_every_report_says_so() {
    let folder = folder();
    folder.write("track.toml", TRACK);
    assert!(!folder.run(0, "test track.toml --update").contains("another adapter"));
    let made_on = slicelight::compare::recorded_adapter(&folder.read("references/track/chase.png")).unwrap();
    let said = "made on another adapter, so edges and filtering may differ";
    let printed = on_swiftshader(&folder, 0, "test track.toml --report out --junit out/j.xml");
    assert_has(&printed, &["2 references were", said, &made_on, "2 of 2"]);
    assert_eq!(folder.text("out/j.xml").matches(said).count(), 2);
    assert_eq!(folder.text("out/index.html").matches(said).count(), 3);

    // A limit of the user's own is taken as it is, even if it equals the default.
    let printed = on_swiftshader(&folder, 1, "test track.toml --tolerance global=0.1");
    assert_has(&printed, &["local error", "your tolerance applies", "0 of 2"]);

    // A patch in a tree, in a reference that keeps its record.
    let record = Record::read(&folder.path("references/track/chase.png")).unwrap();
    let mut patched = folder.image("references/track/chase.png");
    raise_green(&mut patched, [194, 62, 12, 12]);
    folder.write("references/track/chase.png", record.encode(&patched).unwrap());
    let printed = on_swiftshader(&folder, 1, "test track.toml --json");
    let json: serde_json::Value = serde_json::from_str(&printed[..=printed.rfind('}').unwrap()]).unwrap();
    let [chase, tunnel] = [0, 1].map(|shot| &json["shots"][shot]);
    assert_eq!((&chase["status"], &tunnel["status"]), (&"failed".into(), &"passed".into()));
    assert_eq!(chase["across_drivers"]["shifted"]["at"], serde_json::json!([194, 62]));
    assert_eq!(tunnel["other_adapter"], made_on);
}

#[test]
fn references_from_swiftshader_still_catch_fog_a_camera_and_a_missing_object() {
    let folder = folder();
    let scene = |fog: u32, x: f32| {
        format!("size = '320x180'\ncamera = [{x:?}, 4, 30]\ntarget = [-72, 20, -52]\nset.fog.end = {fog}")
    };
    // A floor, and a post that is 3 pixels wide.
    let floor = "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n";
    folder.write("post.obj", format!("{floor}v 0 0 0\nv 0.04 0 0\nv 0.04 0.8 0\nv 0 0.8 0\nf 5 6 7 8\n"));
    folder.write(
        "post.toml",
        "files = ['post.obj']\nsize = '320x180'\ncamera = [1, 1, 3]\ntarget = [0, 0.3, 0]\ntransparent = true",
    );
    folder.write("road.toml", scene(4200, -22.0));
    on_swiftshader(&folder, 0, "test . --update");
    assert_has(&folder.run(0, "test ."), &["SwiftShader", "2 of 2"]);

    folder.write("post.obj", floor);
    folder.write("road.toml", scene(3400, -22.0));
    assert_has(&folder.run(1, "test ."), &["0 of 2"]);
    folder.write("road.toml", scene(4200, -21.75));
    assert_has(&folder.run(1, "test road.toml"), &["the picture moved"]);
}

#[test]
fn compare_forgives_swiftshader_but_no_patch_anywhere() {
    let folder = folder();
    folder.run(0, "capture --size 192x108 -o a.png");
    on_swiftshader(&folder, 0, "capture --size 192x108 -o b.png");
    assert_has(&folder.run(0, "compare a.png b.png"), &["a.png was made on another adapter"]);
    let [a, b] = ["a.png", "b.png"].map(|name| folder.image(name));
    folder.write("no-record.png", png(&b));
    assert!(!folder.run(1, "compare a.png no-record.png").contains("adapter"));
    for (left, top) in (0..180).step_by(36).flat_map(|left| [30, 42, 54, 90].map(|top| (left, top))) {
        let mut patched = b.clone();
        raise_green(&mut patched, [left, top, 12, 12]);
        assert!(!AcrossDrivers::of(&a, &patched).unwrap().faults().is_empty(), "{left},{top}");
    }
}

#[test]
fn glsl_es_is_verified_on_desktop_opengl_alone() {
    let folder = folder();
    folder.write(
        "es100.frag",
        "precision mediump float;\nvarying vec2 v_uv;\nuniform sampler2D texture;\n\
         void main() { float sample = 0.9; gl_FragColor = texture2D(texture, v_uv) * sample + fwidth(v_uv.x); }",
    );
    let es300 = "#version 300 es\nprecision mediump float;\nin vec2 v_uv;\nout vec4 color;\nuniform lowp sampler2D image;\n\
         void main() { vec2 rounded = unpackHalf2x16(packHalf2x16(v_uv)); color = texture(image, v_uv) * rounded.x; }";
    folder.write("es300.frag", es300);
    folder.write(
        "desktop.frag",
        "#version 450\nlayout(location = 0) in vec2 uv;\nout vec4 color;\nvoid main() { color = uv.xyxy; }",
    );
    folder.write(
        "cocos.effect",
        "CCEffect %{\n  techniques:\n  - passes:\n    - vert: legacy/main-functions/general-vs:vert\n      frag: fs:frag\n}%\n\
         CCProgram fs %{\n  precision highp float;\n  #include <builtin/uniforms/cc-global>\n  in vec2 v_uv;\n\
         uniform sampler2D image;\n  vec4 frag() { return texture(image, v_uv) * fract(cc_time.x + 0.5); }\n}%\n",
    );
    // With no OpenGL ES 3, Mesa is as WGL is. With these limits too, it is as CGL is.
    let windows = [("MESA_GLES_VERSION_OVERRIDE", "2.0")];
    let macos = [
        windows[0],
        ("MESA_GL_VERSION_OVERRIDE", "4.1FC"),
        ("MESA_GLSL_VERSION_OVERRIDE", "410"),
        (
            "MESA_EXTENSION_OVERRIDE",
            "-GL_ARB_ES3_compatibility -GL_ARB_ES3_1_compatibility -GL_ARB_ES3_2_compatibility",
        ),
    ];
    for (variables, reference) in [(&windows[..], "reference: OpenGL 4."), (&macos, "reference: OpenGL 4.1 (Core")] {
        let printed = run_with(&folder, variables, 0, "verify . --trials 2");
        assert_has(&printed, &[reference, "4 of 4 files agree"]);
        assert!(!printed.contains("OpenGL ES"), "{printed}");
    }
    folder.write("wrong.frag", es300.replace("rounded.x", "rounded.y"));
    assert_has(&run_with(&folder, &macos, 1, "verify es300.frag --against wrong.frag --trials 2"), &["differ"]);
}

#[test]
fn right_translations_do_not_differ_on_swiftshader_and_a_wrong_port_does() {
    let folder = folder();
    let glsl =
        |body: &str| format!("precision highp float;\nvarying vec2 v_uv;\nuniform vec3 way;\nvoid main() {{ {body} }}");
    let curve = "float y = fract(sin(floor(v_uv.x * 3.0) + 1.0) * 1e4); gl_FragColor = vec4(v_uv, step(abs(v_uv.y - y), 0.02), 1.0);";
    folder.write("all/few-cells.frag", glsl(curve));
    folder.write("all/no-way.frag", glsl("gl_FragColor = vec4(v_uv, clamp(normalize(way).x, 0.2, 0.8), 1.0);"));
    folder.write(
        "all/wave.hlsl",
        "sampler2D image;\nfloat4 main(float2 uv : TEXCOORD0) : COLOR { return tex2D(image, uv + 20 * sin(uv.yx * 0.1)); }",
    );
    folder.write("all/starter.effect", include_str!("../../../shaders/starter.effect"));
    assert_has(&on_swiftshader(&folder, 0, "verify all"), &["4 of 4 files agree"]);
    folder.write("wrong.frag", glsl(&curve.replace("+ 1.0", "+ 2.0")));
    assert_has(&on_swiftshader(&folder, 1, "verify all/few-cells.frag --against wrong.frag"), &["differs"]);
}

#[test]
fn right_translations_agree_on_swiftshader() {
    let folder = folder();
    let bodies = [
        // Each cell has one of two colours, by a hash.
        "float hash = fract(sin(dot(floor(uv * 12.0), vec2(12.9898, 78.233))) * 43758.5453);\n\
            gl_FragColor = vec4(uv, hash > 0.5 ? 1.0 : 0.0, 1.0);",
        "gl_FragColor = vec4(uv, pow(max(uv.x - 0.3, 0.0), power) * 0.1, 1.0);",
        // In a few pixels the mix is -2, but for rounding.
        "float near = step(distance(gl_FragCoord.xy, vec2(40.0, 30.0)), 1.6);\n\
            gl_FragColor = vec4(uv, step(mix(sin(uv.x * 99.0) * 3.0, -2.0, near), -2.0) * near, 1.0);",
    ];
    for (number, body) in bodies.iter().enumerate() {
        let source = format!("uniform float power;\nvarying vec2 v_uv;\nvoid main() {{ vec2 uv = v_uv;\n{body} }}");
        folder.write(&format!("{number}.frag"), source);
    }
    assert_has(&on_swiftshader(&folder, 0, "verify ."), &["3 of 3 files agree"]);
}
