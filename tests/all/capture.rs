//! Captures through the command line.

use crate::support::*;

#[test]
fn a_capture_is_repeatable_opaque_and_equal_to_the_library_s() {
    let folder = folder();
    for variant in VARIANTS {
        assert_eq!(folder.run(0, &format!("capture ${variant} --shot sun --size 200x120 -o new/{variant}.png")), "");
        let image = folder.image(&format!("new/{variant}.png"));
        assert!(image == folder.draw(&format!("${variant} --shot sun --size 200x120 --samples 4")), "{variant}");
        assert!(image.pixels().all(|pixel| pixel[3] == 255));
    }
    folder.run(0, "capture -o default.png");
    assert_eq!(folder.image("default.png").dimensions(), (1280, 720));
}

#[test]
fn the_quad_shows_an_image_texel_for_pixel_at_any_width() {
    let folder = folder();
    for width in [1, 63, 65, 333, 1366, 8300] {
        let image = image::RgbaImage::from_fn(width, 5, |x, y| {
            [if width > 8192 { (x / 40) as u8 } else { x as u8 }, 50 * y as u8, 128, 255].into()
        });
        folder.write("in.png", png(&image));
        // A texture wider than the device allows is halved.
        let tolerance = if width > 8192 { 100 } else { 0 };
        let found = folder.draw(&format!("@in.png --size {width}x5"));
        assert!(
            differing(&found, &image, tolerance).is_empty()
                && found.pixels().zip(image.pixels()).all(|(a, b)| a[0].abs_diff(b[0]) <= 1),
            "{width}"
        );
    }
}

#[test]
fn tiles_join_without_seams_in_bloom_or_corona() {
    let document = folder().open("$psp-legends --shot sun --size 400x240");
    let tiled = with_renderer(|renderer| {
        slicelight::capture::tiled(renderer, &document.scene(), &document.view().unwrap(), 96, &()).unwrap()
    });
    assert!(differing(&tiled, &draw(&document), 6).len() < 400 * 240 / 200);
}

#[test]
fn sequences_run_on_a_fixed_clock() {
    let folder = folder();
    folder.run(0, "capture --size 128x72 --time 1 --frames 3 --fps 2 -o 'out/f{frame}.png'");
    assert!(folder.image("out/f0002.png") == folder.draw("--size 128x72 --samples 4 --time 2"));
    folder.run(
        0,
        "capture --shape cube --size 128x72 --camera 0,1,5 --target 0,0,0 --frames 4 --orbit -o 'o{frame}.png'",
    );
    assert!(
        differing(
            &folder.image("o0001.png"),
            &folder.draw("--shape cube --size 128x72 --samples 4 --camera 5,1,0 --target 0,0,0"),
            2
        )
        .len()
            < 9
    );
    assert_has(&folder.run(2, "capture --frames 3 -o one.png"), &["{frame}"]);
}

#[test]
fn a_failed_capture_replaces_nothing() {
    let folder = folder();
    folder.write("golden.png", "old");
    folder.write("a.effect", crate::cocos::effect("", "", "vec4 frag () { return nonsense; }"));
    for bad in [
        "a.effect",
        "absent.glb",
        "--shot nope",
        "--set fog.colour=1,1,1",
        "--samples 3",
        "--size 0x0",
        "--adapter none-such",
        "$ps2 $xbox",
    ] {
        folder.run(2, &format!("capture {bad} -o golden.png"));
    }
    assert_eq!((folder.text("golden.png"), folder.names().len()), ("old".into(), 2));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_or_display_the_message_says_what_to_do() {
    let folder = folder();
    let without_driver = |line: &str| {
        folder.command(line).env("VK_ICD_FILENAMES", "/none").env("VK_DRIVER_FILES", "/none").output().unwrap()
    };
    let output = without_driver("capture -o a.png");
    assert_eq!(output.status.code(), Some(2));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["no graphics adapter", "mesa-vulkan-drivers"]);
    assert!(
        ["inspect $ps2", "edit $ps2 -o b.dat", "export $ps2 -o c", "new --format xbox -o d.dat"]
            .iter()
            .all(|line| without_driver(line).status.success())
    );
    assert_has(&folder.run(2, "view"), &["cannot open a window", "capture"]);
}

#[test]
fn bench_reports_its_frames() {
    let report = folder().json("bench --shape torus --size 64x64 --frames 5 --json");
    assert_eq!(report["frames"], 5);
    assert!(report["median_ms"].as_f64().unwrap() <= report["p99_ms"].as_f64().unwrap());
    assert_has(&folder().run(0, "adapters"), &[report["adapter"].as_str().unwrap()]);
}

#[test]
fn any_folder_name_gives_the_same_pixels() {
    let folder = folder();
    let picture = |name: &str| {
        folder.write(&format!("{name}/ENVIRO.DAT"), sample_bytes("ps2"));
        folder.write(&format!("{name}/{name}.obj"), wall(1.0));
        folder.write(&format!("{name}/{name}.chunk"), "vec4 frag () { return vec4(0.2, 0.4, 0.6, 1.0); }");
        folder.write(&format!("{name}/a.effect"), crate::cocos::effect("", "", &format!("#include \"{name}\"")));
        folder.write(
            &format!("{name}/s.toml"),
            format!("files = ['ENVIRO.DAT', '{name}.obj', 'a.effect']\nstage = 'studio'\nsize = '64x64'"),
        );
        folder.run(0, &format!("capture '{name}/s.toml' -o '{name}/{name}.png'"));
        folder.image(&format!("{name}/{name}.png"))
    };
    assert!(picture("crème brûlée 光照") == picture("plain"));
    assert_eq!(middle(&picture("plain")), [51.0, 102.0, 153.0]);
}
