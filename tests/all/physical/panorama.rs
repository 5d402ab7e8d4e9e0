//! Panoramas and skies as light.

use super::*;

/// Red towards +Z, green towards -X, blue towards -Z and yellow towards +X, under a white cap.
fn compass(at: Vec2) -> Vec3 {
    let sides = [Vec3::Z, vec3(1.0, 1.0, 0.0), Vec3::X, Vec3::Y, Vec3::Z];
    0.5 * if at.y < 0.2 { Vec3::ONE } else { sides[(4.0 * at.x).round() as usize] }
}

#[test]
fn a_panorama_is_drawn_and_mirrored_the_right_way_round_and_turns() {
    let folder = folder();
    folder.write("ball.gltf", ball_of(material(Vec3::ONE, 1.0, 0.0, json!({}))).to_string());
    for name in ["compass.hdr", "compass.exr"] {
        write_panorama(&folder, name, compass);
        let cases = [
            ("0,0,9", 0, Vec3::X, Vec3::Z),
            ("-9,0,0", 0, Vec3::Y, vec3(1.0, 1.0, 0.0)),
            ("9,0,0", 90, Vec3::X, Vec3::Z),
        ];
        for (eye, rotation, mirrored, behind) in cases {
            let flags = format!("--camera={eye} --set panorama.rotation={rotation} --set panorama.tone_mapping=none");
            let image = folder.draw(&format!("@ball.gltf @{name} {flags}"));
            assert_near(middle(&image), stored(0.5 * mirrored), 1.0, &flags);
            assert_near(rgb(&image, 70, 50), stored(0.5 * behind), 1.0, &flags);
            assert_near(rgb(&image, 128, 55), stored(Vec3::splat(0.5)), 1.0, &flags);
        }
    }
}

#[test]
fn irradiance_is_the_cosine_weighted_mean() {
    let folder = folder();
    write_panorama(&folder, "sky.hdr", |at| Vec3::splat(f32::from(at.y < 0.5)));
    for tilt in [0.0_f32, 0.6, -0.9] {
        let mut gltf = wall_of(material(Vec3::ONE, 0.0, 1.0, json!({"specular": {"specularFactor": 0}})));
        gltf["nodes"][0]["rotation"] = json!(glam::Quat::from_rotation_x(-tilt).to_array());
        let found = middle(&shoot(&folder, &gltf, "@sky.hdr", 5.0 * Vec3::Z));
        assert_near(found, stored(Vec3::splat(0.5 + 0.5 * tilt.sin())), 3.0, &format!("{tilt}"));
    }
}

#[test]
fn exposure_and_tone_mapping_follow_their_formulas() {
    let (folder, color) = (lab(), vec3(0.9, 0.4, 0.1));
    let neutral = |light: Vec3| {
        let least = light.min_element();
        let light = light - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
        let (peak, new_peak) = (light.max_element(), 1.0 - 0.24 * 0.24 / (light.max_element() + 0.24 - 0.76));
        let share = 1.0 - 1.0 / (0.15 * (peak - new_peak) + 1.0);
        if peak < 0.76 { light } else { (light * new_peak / peak).lerp(Vec3::splat(new_peak), share) }
    };
    folder.write("m.gltf", wall_of(material(color, 0.0, 1.0, json!({"unlit": {}}))).to_string());
    for stops in [-2, 0, 3] {
        let found = middle(&folder.draw(&format!("@m.gltf @grey.hdr --set panorama.exposure={stops}")));
        assert_near(found, stored(neutral(color * 2_f32.powi(stops))), 1.0, "neutral");
    }
    // Its two matrices leave grey as it is.
    let x = 0.5 / 0.6;
    let aces = (x * (x + 0.024_578_6) - 0.000_090_537) / (x * (0.983_729 * x + 0.432_951) + 0.238_081);
    assert_near(
        rgb(&folder.draw("@grey.hdr --set panorama.tone_mapping=aces"), 0, 0),
        stored(Vec3::splat(aces)),
        1.0,
        "ACES",
    );
}

#[test]
fn a_phong_material_and_a_game_s_effect_take_a_panorama_s_light() {
    let folder = lab();
    folder.write("m.mtl", "newmtl a\nKd 1 0.5 0");
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", wall(1.0)));
    let expected = stored(0.5 * vec3(1.0, 0.214, 0.0));
    assert_near(middle(&folder.draw(&format!("@m.obj @grey.hdr {PLAIN}"))), expected, 1.0, "OBJ");
    folder.write("a.wfx", "Effect(A) { FixedFunc() { Pass(Opaque, 1) { ColorOp0(Mod); } } }");
    let [ambient, ..] = stored(Vec3::splat(0.5));
    assert_near(
        middle(&folder.draw("@m.obj @a.wfx @grey.hdr")),
        [ambient, 0.5 * ambient, 0.0],
        1.5,
        "on stored values",
    );
}

#[test]
fn a_damaged_panorama_is_refused() {
    let folder = lab();
    folder.write("cut.hdr", &folder.read("grey.hdr")[..90]);
    folder.write("text.hdr", "ENVI\nsamples = 3");
    for name in ["cut.hdr", "text.hdr"] {
        assert_has(&folder.error(&format!("@{name}")), &[name, "cannot decode"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_prefiltered_light_is_cached_and_a_damaged_entry_is_made_again() {
    let folder = folder();
    write_panorama(&folder, "compass.hdr", compass);
    let capture = || {
        let mut command = folder.command("capture compass.hdr --size 64x64 -o a.png");
        assert!(command.env("XDG_CACHE_HOME", folder.path("cache")).status().unwrap().success());
        folder.image("a.png")
    };
    let first = capture();
    let entry = std::fs::read_dir(folder.path("cache/slicelight/light")).unwrap().next().unwrap().unwrap().path();
    let (bytes, written) = (std::fs::read(&entry).unwrap(), || entry.metadata().unwrap().modified().unwrap());
    let when = written();
    assert!(capture() == first && written() == when);
    std::fs::write(&entry, vec![7; bytes.len()]).unwrap();
    assert!(capture() == first && std::fs::read(&entry).unwrap() == bytes);
}

#[test]
fn a_game_s_sun_fog_and_tunnel_light_a_model_and_an_edit_builds_no_pipeline() {
    let folder = folder();
    let matt = material(Vec3::splat(0.5), 0.0, 1.0, json!({"specular": {"specularFactor": 0}}));
    folder.write("m.gltf", wall_of(matt.clone()).to_string());
    let dark = "--set light.ambient=0,0,0 --set bloom.enabled=false --set corona.enabled=false";
    let mut document = folder
        .open(&format!("@m.gltf {dark} --camera 0,0,5 --size 64x64 --background 0,0,0 --set light.direction=0,0,1"));
    // The toe of the tone mapping takes 0.04 off.
    for sun in [0.6_f32, 0.9] {
        document.set("light.diffuse", &format!("{sun},{sun},{sun}")).unwrap();
        assert_near(middle(&draw(&document)), stored(Vec3::splat(0.5 * sun * sun - 0.04)), 1.0, "the sun");
    }
    with_renderer(|renderer| {
        let still = |renderer: &mut _, document: &slicelight::document::Document| {
            slicelight::capture::still(renderer, &document.scene(), &document.view().unwrap()).unwrap()
        };
        still(renderer, &document);
        let built = renderer.pipelines_built();
        for (name, value) in [("fog.enabled", "true"), ("fog.start", "0"), ("fog.end", "1"), ("fog.color", "0,0.4,1")] {
            document.set(name, value).unwrap();
        }
        assert_near(middle(&still(renderer, &document)), [0.0, 102.0, 255.0], 1.0, "the fog");
        assert_eq!(renderer.pipelines_built(), built);
    });
    folder.write("m.gltf", ball_of(matt).to_string());
    let tunnel =
        "--set tunnel.ambient=0,0.9,0 --set tunnel.diffuse=0,0,0 --set tunnel.specular=0,0,0 --set fog.enabled=false";
    let [red, green, blue] =
        rgb(&folder.draw(&format!("@m.gltf --stage drive --shot tunnel {dark} {tunnel}")), 150, 85);
    assert!(red < 2.0 && green > 130.0 && blue < 2.0, "{red} {green} {blue}");
}

#[test]
fn chrome_mirrors_a_game_s_own_sky() {
    let folder = folder();
    folder.write("m.gltf", ball_of(material(Vec3::ONE, 1.0, 0.0, json!({}))).to_string());
    for color in [[200, 100, 80], [80, 160, 120]] {
        folder.solid("sky.png", [color[0], color[1], color[2], 255]);
        let flags = "--shot top --texture reflection=@sky.png --set light.specular=0,0,0";
        assert_near(
            middle(&folder.draw(&format!("@m.gltf {flags}"))),
            stored(Vec3::from(color.map(linear)) - 0.04),
            6.0,
            "the zenith",
        );
    }
}

#[test]
fn a_panorama_that_was_converted_as_text_says_so() {
    let folder = folder();
    folder.write("a.hdr", [&b"#?RADIANCE\r\nFORMAT=32-bit_rle_rgbe\r\n\r\n-Y 1 +X 2\r\n"[..], &[128; 8]].concat());
    assert_has(&folder.run(2, "capture a.hdr -o a.png"), &["a.hdr", "CRLF"]);
}
