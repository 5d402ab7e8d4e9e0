//! A run passes only what it judged, says what a file is, and writes no absolute path.

use crate::support::*;

const GREEN: &str = "void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }";
const SCENE: &str = "files = ['a.frag']\nsize = '8x8'\n";

#[cfg(unix)]
#[test]
fn what_a_folder_hides_fails_the_run_and_the_rest_is_still_judged() {
    let folder = folder();
    folder.write("d/a.frag", GREEN);
    folder.write("d/a.toml", SCENE);
    folder.run(0, "test d --update");
    let link = |target: &str, name: &str| std::os::unix::fs::symlink(target, folder.path(name)).unwrap();
    // An editor's lock file.
    link("user@host", "d/.#a.frag");
    folder.run(0, "check d");
    for (name, target) in [("d/gone", "nowhere"), ("d/circle", "circle"), ("d/up", ".")] {
        link(target, name);
        for (line, tally) in [
            ("check d", "2 of 3 files pass"),
            ("translate d -o out", "1 of 2 files translated"),
            ("test d", "1 of 2 shots pass"),
            ("compare d d", "1 of 2 images pass"),
            #[cfg(target_os = "linux")]
            ("verify d --trials 1", "1 of 2 files agree"),
        ] {
            assert_has(&folder.run(1, line), &[tally, name, "link"]);
        }
        std::fs::remove_file(folder.path(name)).unwrap();
    }
}

#[test]
fn a_folder_s_files_of_every_kind_are_judged() {
    let folder = folder();
    folder.write("d/a.frag", GREEN);
    for (name, content) in [
        ("d/b.glsl", "void main() { gl_FragColor = nothing; }"),
        ("d/b.fsh", "void main() { gl_FragColor = nothing; }"),
        ("d/unused.glsl", "This is not GLSL."),
        ("d/b.cso", "DXBC\0\0\0\0"),
        ("d/ENVIRO.DAT", "\0\0\0\0"),
        ("d/b.toml", "# To do"),
    ] {
        let path = folder.write(name, content);
        assert_has(&folder.run(1, "check d"), &["1 of 2 files pass", &name[2..]]);
        std::fs::remove_file(path).unwrap();
    }
    for side in ["a", "b"] {
        folder.solid(&format!("{side}/same.png"), [9; 4]);
        folder.write(&format!("{side}/film.gif"), format!("GIF89a{side}"));
    }
    assert_has(&folder.run(1, "compare a b"), &["film.gif: fail", "a GIF image", "1 of 2 images pass"]);
}

#[test]
fn a_glsl_file_with_no_main_is_an_include() {
    let folder = folder();
    folder.write("d/body.glsl", "uniform vec4 tint;\n#include \"used.glsl\"\nvoid main() { gl_FragColor = shade(); }");
    folder.write("d/variant.glsl", "#define DARK\n#include \"body.glsl\"");
    folder.write("d/used.glsl", "// For main\nvec4 shade() { return tint; }");
    folder.write("d/unused.glsl", "float twice(float x) { return 2.0 * x; }");
    let said = ["used.glsl has no `main`, and is checked where", "no includer here", "2 of 2 files pass"];
    assert_has(&folder.run(0, "check d"), &said);
    for _ in 0..2 {
        assert_has(&folder.run(0, "translate d --to glsl -o d"), &["used.glsl has no `main`", "2 of 2 files"]);
    }
}

#[test]
fn check_links_the_stages_of_a_program() {
    let folder = folder();
    let vertex =
        |ty: &str| format!("varying {ty} shade;\nvoid main() {{ shade = {ty}(1.0); gl_Position = vec4(1.0); }}");
    folder.write("d/a.frag", "varying vec3 shade;\nvoid main() { gl_FragColor = vec4(shade, 1.0); }");
    folder.write("d/a.vert", vertex("vec3"));
    folder.write("d/other.vert", vertex("vec2"));
    folder.run(0, "check d");
    assert_has(&folder.run(1, "check d/other.vert d/a.frag"), &["shade", "0 of 2 files pass"]);
    folder.write("d/a.vert", vertex("vec2"));
    let said = folder.run(1, "check d");
    assert!(said.contains("1 of 3 files pass") && said.matches("error:").count() == 1, "{said}");
    // One stage's own fault neither fails the other nor hides its faults.
    folder.write("d/a.frag", "void main() { gl_FragColor = first; }");
    assert_has(&folder.run(1, "check d"), &["2 of 3 files pass"]);
    folder.write("d/a.vert", "void main() { gl_Position = second; }");
    assert_has(&folder.run(1, "check d"), &["first", "second"]);
}

#[test]
fn check_fails_a_scene_that_test_or_capture_refuses() {
    let folder = folder();
    folder.write("a.frag", GREEN);
    folder.write("a.obj", format!("mtllib gone.mtl\n{}", wall(1.0)));
    for (text, said) in [
        (format!("{SCENE}shot = 'nowhere'"), "unknown shot"),
        (format!("{SCENE}[shots.a]\nfov = 9\n[shots.b]\nfrom = 'nowhere'"), "unknown shot"),
        (format!("{SCENE}[shots.near]\nfov = 9\n[shots.NEAR]\nfov = 8"), "share its reference"),
        (format!("{SCENE}camera = [1, 1, 1]\ntarget = [1, 1, 1]"), "looks nowhere"),
        (format!("{SCENE}sweep = 'nothing=0..1'"), "nothing"),
        (format!("{SCENE}sheet = true\nframes = 900000"), "the sheet would be"),
        (format!("{SCENE}sheet = true\nresume = true"), "--resume"),
        ("files = ['a.obj']".into(), "gone.mtl"),
        ("\u{FEFF}\r\n  # Nothing yet\r\n".into(), "the scene file is empty"),
    ] {
        folder.write("a.toml", text);
        assert_has(&folder.run(1, "check a.toml"), &[said]);
    }
    assert_has(&folder.run(2, "capture a.toml -o a.png"), &["the scene file is empty"]);
    folder.write("a.toml", "version = 1");
    folder.run(0, "check a.toml");
}

#[test]
fn a_foreign_file_is_named_by_its_first_bytes() {
    let folder = folder();
    let starts: [(&[u8], &str); 8] = [
        (b"8BPS\0\x01", "Photoshop"),
        (b"REVM\x04\0\0\0\x12\0\0\0RDHM", "(ADT)"),
        (b"BLTE", "CASC"),
        (b"BLENDER-v405", "Blender"),
        (b"PXR-USDC", "USD"),
        (b"PK\x03\x04", "ZIP"),
        (b"RIFF\0\0\0\0WAVE", "WAV"),
        (b"MZ\x90\0", "executable"),
    ];
    let help = |what: &str| if what == "(ADT)" { "open the buildings" } else { "Slicelight opens" };
    let padded = starts.map(|(start, what)| ([start, &[0; 600]].concat(), what));
    for (bytes, what) in &padded {
        for name in ["a", "a.png", "a.obj"] {
            folder.write(name, bytes);
            assert_has(&folder.error(&format!("@{name}")), &[what, help(what)]);
        }
    }
    for (bytes, what) in padded.into_iter().chain([(b"Notes".into(), "text"), (Vec::new(), "empty")]) {
        folder.write("a.dat", bytes);
        for line in ["inspect a.dat", "edit a.dat --format ps2", "diff a.dat $ps2", "export a.dat -o out"] {
            assert_has(&folder.run(2, line), &[what, "help:"]);
        }
    }
}

#[test]
fn reports_and_listings_hold_no_absolute_path() {
    let (folder, elsewhere) = (folder(), folder());
    folder.write("my shaders/a.frag", GREEN);
    folder.write("my shaders/a.toml", SCENE);
    folder.write("my shaders/gone.toml", "files = ['gone.frag']");
    folder
        .write("my shaders/a.hlsl", "#include \"part.h\"\nfloat4 main(float4 c : COLOR) : COLOR { return twice(c); }");
    folder.write("parts/part.h", "float4 twice(float4 c) { return c * c; }");
    folder.write("my shaders/own.wgsl", "@fragment fn fs_main() -> @location(0) vec4f { return vec4f(1); }");
    folder.write("my shaders/a.wfx", "Effect(A) { Shader() { Pass() { PixelShader(own); } } }");
    let private = folder.path("").file_name().unwrap().to_string_lossy().into_owned();
    for (current, start) in [(&folder, "my shaders/"), (&elsewhere, "")] {
        for (line, name, said) in [
            ("test '@my shaders' --junit o.xml", "o.xml", format!("classname=\"{start}a.toml\"")),
            ("test '@my shaders' --report .", "index.html", format!("error: {start}gone.frag")),
            ("fxc '@my shaders/a.hlsl' -I @parts /Zi /Fc o.asm", "o.asm", "parts/part.h\"".into()),
            ("translate '@my shaders/a.hlsl' -I @parts -o o.html", "o.html", format!("<title>{start}a.hlsl")),
            ("translate '@my shaders/a.wfx' -o o.json", "o.json", format!("the file {start}own.wgsl")),
            ("translate '@my shaders/a.wfx' -o o.wgsl", "o.wgsl", format!("the file {start}own.wgsl")),
        ] {
            folder.command(line).current_dir(current.path("")).output().unwrap();
            let text = current.text(name);
            assert_has(&text, &[&said]);
            assert!(!text.contains(&private), "{line}: {text}");
        }
    }
}

#[test]
fn a_shorter_sequence_removes_the_later_frames_that_are_provably_ours() {
    let folder = folder();
    folder.write("a.frag", GREEN);
    let capture = |flags: &str| folder.run(0, &format!("capture a.frag --size 8x8 -o 'out/f{{frame}}0.png' {flags}"));
    let left = || Vec::from_iter((0..9).filter(|frame| folder.path(&format!("out/f{frame:04}0.png")).exists()));
    capture("--frames 7");
    folder.solid("out/f00050.png", [9; 4]);
    folder.write("out/f00080.png", folder.read("out/f00000.png"));
    folder.write("out/g00060.png", folder.read("out/f00060.png"));
    capture("");
    capture("--frames 7 --shard 1/7 --resume");
    assert_eq!(left(), [0, 1, 2, 3, 4, 5, 6, 8]);
    assert_has(&capture("--frames 4 --shard 1/2"), &["removed 2 later frames", "f00050.png", "f00080.png"]);
    assert_eq!((left(), count_files(&folder, "out")), (vec![0, 1, 2, 3, 5, 8], 7));
}

#[test]
fn check_finds_an_environment_by_its_content_and_new_keeps_a_file_that_it_cannot_tell() {
    let (folder, movie) = (folder(), [0xFE, 0, 0x91, 7].repeat(64));
    folder.write("d/sunset.dat", sample_bytes("ps2"));
    folder.write("d/movie.dat", &movie);
    assert_has(&folder.run(0, "check d"), &["1 of 1 files pass"]);
    folder.run(0, "new --format ps2 --force -o d/movie.dat");
    assert!(folder.read("d/movie.dat.orig") == movie);
    assert_has(&folder.run(0, "check d"), &["2 of 2 files pass"]);
}

#[test]
fn a_folder_is_translated_into_itself_any_number_of_times() {
    let folder = folder();
    for level in ["0.25", "0.75"] {
        folder.write("d/a.frag", format!("void main() {{ gl_FragColor = vec4({level}); }}"));
        assert_has(&folder.run(0, "translate d -o d"), &["1 of 1 files"]);
        assert_has(&folder.text("d/a.frag.wgsl"), &[level]);
    }
}
