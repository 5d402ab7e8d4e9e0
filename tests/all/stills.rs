//! Alpha, sizes, and the record that a PNG keeps of how it was made.

use image::RgbaImage;
use sha2::{Digest, Sha256};

use crate::support::*;

fn centre(image: &RgbaImage) -> [u8; 4] {
    image.get_pixel(image.width() / 2, image.height() / 2).0
}

fn record(folder: &Folder, name: &str) -> serde_json::Value {
    let png = png::Decoder::new(std::io::Cursor::new(folder.read(name))).read_info().unwrap();
    serde_json::from_str(&png.info().utf8_text[0].get_text().unwrap()).unwrap()
}

#[test]
fn alpha_is_255_unless_asked_for_and_then_it_is_straight() {
    let folder = folder();
    folder.write("half.frag", "void main() { gl_FragColor = vec4(1.0, 1.0, 1.0, 0.5); }");
    folder.write("none.frag", "void main() { gl_FragColor = vec4(0.5, 0.2, 1.0, 0.0); }");
    folder.solid("half.png", [255, 255, 255, 128]);
    folder.solid("red.png", [70, 0, 0, 128]);
    folder.solid("grey.png", [128, 128, 128, 255]);
    for (line, expected) in [
        ("@none.frag", [128, 51, 255, 255]),
        ("@grey.png", [128, 128, 128, 255]),
        ("@half.frag --transparent", [255, 255, 255, 128]),
        ("@half.frag --transparent --shape sphere", [255, 255, 255, 128]),
        ("@none.frag --transparent", [128, 51, 255, 0]),
        ("@half.png --transparent", [255, 255, 255, 128]),
        ("@red.png --transparent", [70, 0, 0, 128]),
    ] {
        let found = centre(&folder.draw(line));
        assert!(found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 1), "{line}: {found:?}");
    }
    folder.write("s.toml", "files = ['half.frag']\ntransparent = true\nsize = '8x8'");
    folder.run(0, "capture s.toml -o s.png");
    assert_eq!(centre(&folder.image("s.png")), [255, 255, 255, 128]);
}

#[test]
fn a_transparent_capture_laid_over_a_colour_equals_a_capture_on_that_colour() {
    let folder = folder();
    for scene in ["--shape torus", "$psp-legends --set bloom.enabled=false", "$psp-legends --shape cube --stage studio"]
    {
        let clear = folder.draw(&format!("{scene} --samples 4 --transparent"));
        let backed = folder.draw(&format!("{scene} --samples 4 --background 0.2,0.4,0.6"));
        let laid = RgbaImage::from_fn(clear.width(), clear.height(), |x, y| {
            let [r, g, b, alpha] = clear.get_pixel(x, y).0.map(f32::from);
            let over = |top: f32, bottom: f32| (bottom + (top - bottom) * alpha / 255.0).round() as u8;
            [over(r, 51.0), over(g, 102.0), over(b, 153.0), 255].into()
        });
        // Bloom is added to a background, which one alpha can only come close to.
        let tolerance = if scene.contains("cube") { 40 } else { 2 };
        assert_eq!(differing(&laid, &backed, tolerance), [], "{scene}");
        let count = |alphas: std::ops::RangeInclusive<u8>| clear.pixels().filter(|p| alphas.contains(&p[3])).count();
        assert!(count(0..=0) > 1000 && count(1..=254) > 50 && count(255..=255) > 1000, "{scene}");
    }
}

#[test]
fn large_captures_have_all_their_corners_whole_or_in_tiles() {
    let folder = folder();
    folder.write(
        "where.frag",
        "uniform vec2 u_resolution;\nvoid main() { gl_FragColor = vec4(gl_FragCoord.xy / u_resolution, 0.0, 0.5); }",
    );
    for (width, height) in [(4096, 4096), (9000, 40), (40, 9000)] {
        folder.run(0, &format!("capture where.frag --size {width}x{height} --samples 1 --transparent -o big.png"));
        let image = folder.image("big.png");
        assert_eq!(image.dimensions(), (width, height));
        let is_right = |(x, y, pixel): (u32, u32, &image::Rgba<u8>)| {
            let expected = [(x as f32 + 0.5) / width as f32, 1.0 - (y as f32 + 0.5) / height as f32, 0.0, 0.5];
            pixel.0.iter().zip(expected).all(|(&found, expected)| (f32::from(found) - 255.0 * expected).abs() < 0.6)
        };
        assert!(image.enumerate_pixels().all(is_right), "{width}x{height}");
    }
}

#[test]
fn a_png_records_its_making_with_no_user_or_place() {
    let folder = folder();
    folder.write("home/alice/job/ENVIRO.DAT", sample_bytes("psp-legends"));
    folder.write("scratch-bob/wall.obj", wall(1.0));
    let line = "capture @home/alice/job/ENVIRO.DAT @scratch-bob/wall.obj --set fog.end=300 --size 32x18 -o @out/a.png";
    assert!(folder.command(line).env("USER", "bob").status().unwrap().success());
    let record = record(&folder, "out/a.png");
    let hash: String = Sha256::digest(sample_bytes("psp-legends")).iter().map(|byte| format!("{byte:02x}")).collect();
    assert_eq!(record["inputs"][1], serde_json::json!({"path": "home/*/job/ENVIRO.DAT", "sha256": hash}));
    assert_eq!(
        record["settings"],
        serde_json::json!({"files": ["home/*/job/ENVIRO.DAT", "*/wall.obj"], "size": "32x18", "samples": 4, "set": ["fog.end=300"]})
    );
    assert_eq!(record["version"], env!("CARGO_PKG_VERSION"));
    assert_has(&folder.run(0, "adapters"), &[record["adapter"].as_str().unwrap()]);
    // Of two users' files, the hash picks the right one.
    folder.write("home/adam/job/ENVIRO.DAT", sample_bytes("ps2"));
    assert_eq!(folder.run(0, "capture --redo out/a.png -o again.png"), "");
    assert!(folder.image("again.png") == folder.image("out/a.png"));
}

#[test]
fn redo_makes_any_png_again_after_a_move_and_notices_changed_inputs() {
    let folder = folder();
    folder.write("old/lib/tint.glsl", "const vec3 TINT = vec3(0.2, 0.4, 0.6);");
    folder.write("old/a.frag", "#include \"tint.glsl\"\nvoid main() { gl_FragColor = vec4(TINT * GAIN, 1.0); }");
    folder.write("old/s.toml", "shot = 'vista'\n[set]\nfog.color = '#804020'");
    folder.solid("old/sky.png", [200, 10, 10, 255]);
    let captures = [
        ("old/a.frag -I old/lib -D GAIN=0.5", "a.png", "a.png"),
        ("old/s.toml --texture clouds=old/sky.png --frames 3 --fps 0.7", "t{frame}.png", "t0002.png"),
        ("--shape cube --orbit --frames 5 --transparent --fov 33.3", "o{frame}.png", "o0003.png"),
        ("old/s.toml --sweep fog.end=100..900 --frames 3", "s{frame}.png", "s0001.png"),
        ("old/s.toml --sweep fog.end=100..900 --frames 3", "sheet.png", "sheet.png"),
        ("--shape cube --orbit --frames 3", "film.apng", "film.apng"),
    ];
    for (line, output, _) in captures {
        folder.run(0, &format!("capture {line} --size 48x27 -o 'old/out/{output}'"));
    }
    std::fs::rename(folder.path("old"), folder.path("new")).unwrap();
    for (.., name) in captures {
        folder.run(0, &format!("capture --strict --redo new/out/{name} -o new/again/{name}"));
        assert!(folder.read(&format!("new/again/{name}")) == folder.read(&format!("new/out/{name}")), "{name}");
    }
    folder.run(0, "capture --redo new/out/t0002.png -o 'new/again/n{frame}.png'");
    assert!(folder.read("new/again/n0002.png") == folder.read("new/out/t0002.png"));
    assert!(!folder.path("new/again/n0000.png").exists());
    folder.run(0, "capture --redo new/out/a.png");
    folder.run(0, "capture --redo new/out/a.png --size 5x4 -o small.png");
    assert_eq!(folder.image("small.png").dimensions(), (5, 4));
    folder.run(2, "capture --redo new/out/a.png --size 5x4");

    folder.write("new/lib/tint.glsl", "const vec3 TINT = vec3(0.8);");
    assert_has(&folder.run(2, "capture --redo new/out/a.png"), &["changed", "lib/tint.glsl"]);
    assert_has(&folder.run(0, "capture --redo new/out/a.png -o b.png"), &["warning", "lib/tint.glsl"]);
    assert_eq!(centre(&folder.image("b.png")), [102, 102, 102, 255]);
    assert!(folder.read("new/out/a.png") == folder.read("new/again/a.png"));
    std::fs::remove_file(folder.path("new/a.frag")).unwrap();
    assert_has(&folder.run(2, "capture --redo new/out/a.png -o c.png"), &["cannot find", "a.frag"]);
    assert_has(&folder.run(2, "capture --redo new/sky.png"), &["sky.png", "does not say how"]);
}

#[test]
fn a_model_of_any_scale_shows_in_the_first_frame() {
    let folder = folder();
    let covered = |line: &str| folder.draw(line).pixels().filter(|pixel| pixel[3] == 255).count();
    let counts = [1.0, 0.0001, 100_000.0].map(|scale| {
        folder.write("wall.obj", wall(scale));
        let explicit = format!("--camera 0,0,{} --target 0,0,0 --fov 90", 2.0 * scale);
        assert_eq!(covered(&format!("@wall.obj --transparent {explicit}")), 72 * 72, "{scale}");
        covered("@wall.obj --transparent")
    });
    assert!(counts.iter().all(|count| *count > 4000 && count.abs_diff(counts[0]) < 20), "{counts:?}");
    assert_has(&folder.run(2, "capture wall.obj --camera 1,2,3 --target 1,2,3 -o a.png"), &["looks nowhere"]);
}

#[test]
fn a_user_s_name_is_hidden_in_file_names_and_options_and_redo_still_works() {
    let folder = folder();
    let run = |user: &str, line: &str| {
        let output = folder.command(line).env("USER", user).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    folder.write("lib/carolsTint.glsl", "const float RED = 0.2;");
    let main = "uniform float byCarol;\nvoid main() { gl_FragColor = vec4(RED, byCarol, CAROL_BLUE, 1.0); }";
    folder.write("Carol.frag", format!("#include \"lib/carolsTint.glsl\"\n{main}"));
    folder.write("Another.frag", "void main() { gl_FragColor = vec4(1.0); }");
    folder.solid("art/CAROL-2.png", [9, 8, 7, 255]);
    for (name, line, colour) in [
        ("a.png", "Carol.frag --set byCarol=0.4 -D CAROL_BLUE=0.6", [51, 102, 153, 255]),
        ("b.png", "art/CAROL-2.png", [9, 8, 7, 255]),
    ] {
        assert_eq!(run("carol", &format!("capture {line} --size 8x8 -o {name}")), (true, String::new()));
        let (before, text) = (folder.read(name), record(&folder, name).to_string());
        assert!(!text.to_lowercase().contains("carol"), "{text}");
        assert_eq!(run("carol", &format!("capture --redo {name}")), (true, String::new()));
        assert!(folder.read(name) == before && centre(&folder.image(name)) == colour);
    }
    // Anyone finds a file by its hash, but no other name is put into an option.
    assert_eq!(run("david", "capture --redo b.png -o c.png"), (true, String::new()));
    assert_has(&run("david", "capture --redo a.png").1, &["error", "another user"]);
    std::fs::remove_file(folder.path("Carol.frag")).unwrap();
    assert_has(&run("carol", "capture --redo a.png -o d.png").1, &["cannot find its input *.frag"]);
}

#[test]
fn redo_in_place_notices_a_texture_that_appeared_and_two_that_swapped() {
    let folder = folder();
    folder.write("m.obj", format!("mtllib m.mtl\n{}usemtl a\nf 1/1 2/2 3/3\nusemtl b\nf 1/1 3/3 4/4\n", wall(1.0)));
    let (red, green) = ([255, 0, 0, 255], [0, 255, 0, 255]);
    for [first, second] in [["a/t.png", "b/t.png"], ["t.png", "c/t.png"], ["u.png", "v.png"]] {
        folder.write("m.mtl", format!("newmtl a\nmap_Kd {first}\nnewmtl b\nmap_Kd {second}"));
        folder.solid(first, red);
        folder.run(0, "capture m.obj --size 8x8 -o shot.png");
        folder.run(0, "capture --redo shot.png");
        folder.solid(second, red);
        assert_has(&folder.run(2, "capture --redo shot.png"), &["changed since", "(new)"]);
        folder.solid(second, green);
        folder.run(0, "capture m.obj --size 8x8 -o shot.png");
        let before = folder.read("shot.png");
        folder.solid(first, green);
        folder.solid(second, red);
        assert_has(&folder.run(2, "capture --redo shot.png"), &["changed since", first, second]);
        assert!(folder.read("shot.png") == before);
    }
}

#[test]
fn a_record_names_its_adapter_whatever_the_user_is_called() {
    let folder = folder();
    folder.write("a.frag", "void main() { gl_FragColor = vec4(1.0); }");
    folder.run(0, "capture a.frag --size 8x8 -o a.png");
    let adapter = record(&folder, "a.png")["adapter"].take();
    let user = adapter.as_str().unwrap().split(' ').next().unwrap();
    assert!(folder.command("capture a.frag --size 8x8 -o b.png").env("USER", user).status().unwrap().success());
    assert_eq!(record(&folder, "b.png")["adapter"], adapter);
}

#[test]
fn a_record_does_not_vouch_for_a_file_that_changed_after_it_was_read() {
    use slicelight::capture::Origin;
    let (folder, files) = (folder(), slicelight::formats::files());
    let open = |red: &str| {
        folder.write("a.frag", format!("void main() {{ gl_FragColor = vec4({red}); }}"));
        files.logging(|files| {
            slicelight::document::Document::open(files, folder.setup("@a.frag"), &mut Default::default())
        })
    };
    let ((drawn, drawn_from), (_, now)) = (open("0.5"), open("1.0"));
    let [stale, now] = [drawn_from, now].map(|log| with_renderer(|renderer| Origin::new(renderer.gpu(), &log)));
    let record = stale.record(&folder.setup("@a.frag"), &drawn.unwrap(), &folder.path("a.png")).unwrap();
    assert_eq!(record.changed_inputs(&now), ["a.frag"]);
}
