//! What the walks through the three jobs promise, beyond their exit codes.

use crate::support::*;

#[test]
fn repainting_gives_the_sky_of_a_new_file_and_changes_no_value() {
    let (folder, dusk) = (folder(), "--set fog.color=0.9,0.6,0.5");
    for (name, flags) in [("a", "--repaint"), ("b", "--set paint.zenith=0.2,0.2,0.5")] {
        folder.run(0, &format!("new --format psp-legends -o {name}.dat"));
        folder.run(0, &format!("edit {name}.dat {dusk} {flags}"));
        folder.run(0, &format!("new --format psp-legends {dusk} {} -o {name}.new", flags.replace("--repaint", "")));
        folder.run(0, &format!("diff {name}.dat {name}.new"));
    }
    // Slots of other sizes and formats are filled as they are.
    for variant in VARIANTS {
        folder.run(0, &format!("edit ${variant} --repaint -o {variant}.dat"));
        let diff = folder.json(&format!("diff ${variant} {variant}.dat --json"));
        let slots: Vec<_> =
            diff["textures"].as_array().unwrap().iter().map(|it| it["slot"].as_u64().unwrap()).collect();
        assert!(
            diff["params"] == serde_json::json!([]) && slots.contains(&0) && slots.iter().all(|slot| *slot < 3),
            "{diff}"
        );
    }
}

#[test]
fn moving_the_sun_without_its_light_is_pointed_out() {
    let folder = folder();
    folder.run(0, "new --format psp-legends -o a.dat");
    let moved = "edit a.dat -o b.dat --set sun.direction=-1,0.2,0";
    assert_has(&folder.run(0, moved), &["shadows point astray"]);
    assert!(!folder.run(0, &format!("{moved} --set light.direction=1,-0.2,0")).contains("warning"));
    assert_has(&folder.run(0, "edit $ps2 -o c.dat --set light.direction=-1,0.2,0"), &["below the horizon"]);
}

#[test]
fn a_translation_opens_alone_and_draws_as_its_source_does() {
    let folder = folder();
    folder.solid("t.png", [200, 150, 100, 255]);
    for (source, values) in [
        // `light.ambient` puts the effect under the built-in lighting, which a port always gets.
        (
            "shaders/starter.effect",
            "--texture mainTexture=@t.png --set mainColor=1,0.5,1,1 --set light.ambient=0.3,0.3,0.4 --background 0,0,0",
        ),
        ("examples/ripple.hlsl", "--texture Picture=@t.png --set Rings=9 --set Depth=0 --time 1"),
    ] {
        let source = format!("'{}'", root().join(source).display());
        folder.run(0, &format!("translate {source} -o a.wgsl"));
        let [original, port] = [&source, "@a.wgsl"].map(|file| folder.draw(&format!("{file} {values}")));
        assert_eq!(differing(&original, &port, 2).len(), 0, "{source}");
    }
}
