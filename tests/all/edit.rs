//! `edit`, `export` and `diff`: saving loses nothing.

use image::RgbaImage;
use slicelight::diag::Report;
use slicelight::files::Files;
use slicelight::formats::Content;

use crate::support::*;

fn changed_bytes(a: &[u8], b: &[u8]) -> Vec<usize> {
    assert_eq!(a.len(), b.len());
    (0..a.len()).filter(|&at| a[at] != b[at]).collect()
}

fn param(folder: &Folder, file: &str, name: &str) -> String {
    read_enviro(&folder.read(file)).unwrap().values()[name].to_string()
}

#[test]
fn an_edit_changes_only_its_field_and_an_export_brings_every_bit_back() {
    for variant in VARIANTS {
        let (folder, mut original) = (folder(), sample_bytes(variant));
        let (flag, flag_at, color_at) =
            if variant.starts_with("psp") { ("fog.enabled", 0xB0, 0xC0) } else { ("sun.moon", 0x94, 0) };
        // A flag that is neither 0 nor 1, a negative zero, and the smallest number there is.
        original[flag_at] = 0xCD;
        let odd = [(-0.0_f32).to_bits(), 1]
            .map(|word| if variant == "x360" { word.to_be_bytes() } else { word.to_le_bytes() });
        original[color_at..color_at + 8].copy_from_slice(&odd.concat());
        folder.write("a.dat", &original);
        folder.run(0, "edit a.dat -o same.dat");
        assert!(folder.read("same.dat") == original);

        folder.run(0, "export a.dat -o out");
        folder.run(0, &format!("edit a.dat --set fog.color=0.1,0.2,0.3 --set {flag}=false -o b.dat"));
        let changed = changed_bytes(&original, &folder.read("b.dat"));
        assert!(
            changed.len() > 8 && changed.iter().all(|at| (color_at..color_at + 12).contains(at) || *at == flag_at),
            "{variant}: {changed:?}"
        );
        assert_has(&folder.run(1, "diff a.dat b.dat"), &["-> 0.1,0.2,0.3", flag]);

        folder.run(0, "edit b.dat --from out/values.toml --texture 1=out/1-clouds.png --texture gradient=out/0-gradient.png -o c.dat");
        assert!(folder.read("c.dat") == original, "{variant}");
        assert_eq!(folder.run(0, "diff a.dat c.dat"), "");
    }
}

#[test]
fn a_replaced_texture_keeps_its_format_size_and_place() {
    for variant in VARIANTS {
        let original = read_enviro(&sample_bytes(variant)).unwrap();
        for texture in original.textures() {
            let (width, height) = texture.image.dimensions();
            let opaque = texture.record.format_name() == "DXT1";
            // Sixteen colours fit every palette, and blocks of one colour suit DXT.
            let image = RgbaImage::from_fn(width, height, |x, y| {
                [(x / 4 % 4 * 80) as u8, (y / 4 % 2 * 200) as u8, 64, if opaque || y / 8 % 2 == 0 { 255 } else { 128 }]
                    .into()
            });
            let mut edited = original.clone();
            edited.set_texture(texture.slot, &image, &mut Report::default()).unwrap();
            let reread = read_enviro(edited.bytes()).unwrap();
            let tolerance = if texture.record.format_name().starts_with("DXT") { 4 } else { 0 };
            assert!(
                differing(&reread.texture(texture.slot).unwrap().image, &image, tolerance).is_empty(),
                "{variant} {}",
                texture.slot
            );
            assert!(
                changed_bytes(original.bytes(), edited.bytes())
                    .iter()
                    .all(|at| texture.record.extents().any(|extent| extent.contains(at)))
            );
            assert!(original.textures().iter().all(|other| other.slot == texture.slot || other.image == reread.texture(other.slot).unwrap().image));
        }
    }
}

#[test]
fn a_rich_image_of_another_size_is_resized_and_quantised_closely() {
    let folder = folder();
    let ramp = |width: u32, height: u32| {
        RgbaImage::from_fn(width, height, |x, y| [(x * 255 / width) as u8, (y * 255 / height) as u8, 180, 255].into())
    };
    folder.write("big.png", png(&ramp(300, 300)));
    // An even grid of 256 or 16 colours would be off by 4 or 16 on average.
    for (variant, slot, most) in [("ps2", 2, 5.0), ("psp-legends", 5, 19.0), ("x360", 3, 3.0)] {
        assert_has(
            &folder.run(0, &format!("edit ${variant} --texture {slot}=big.png -o {variant}.dat")),
            &["300x300", "resized"],
        );
        let image = read_enviro(&folder.read(&format!("{variant}.dat"))).unwrap().texture(slot).unwrap().image.clone();
        let error = image
            .iter()
            .zip(ramp(image.width(), image.height()).iter())
            .map(|(a, &b)| f32::from(a.abs_diff(b)))
            .sum::<f32>()
            / (image.len() / 2) as f32;
        assert!(error < most && image.pixels().all(|pixel| pixel[3] == 255), "{variant}: {error}");
    }
    assert_has(&folder.run(1, "diff $ps2 ps2.dat"), &["texture 2 (reflection)", "pixels differ"]);
    assert_has(&folder.run(2, "edit $ps2-no-reflection --texture 2=big.png -o x.dat"), &["slot 2 is empty"]);
}

#[test]
fn mip_levels_are_replaced_too() {
    // The corona's record is told that it is half as high, with three levels, which then fit in its old place.
    let mut bytes = sample_bytes("psp-legends");
    let record = 89728;
    (bytes[record + 0x10], bytes[record + 0x11], bytes[record + 0xB2]) = (128, 0, 3);
    let mut file = read_enviro(&bytes).unwrap();
    file.set_texture(
        3,
        &RgbaImage::from_fn(128, 128, |_, y| [if y < 64 { 0 } else { 255 }; 4].into()),
        &mut Report::default(),
    )
    .unwrap();
    let (pixels, palette) = (record + 0x540, record + 0x140);
    for (start, length) in [(0, 128 * 128), (128 * 128, 64 * 64), (128 * 128 + 64 * 64, 32 * 32)] {
        let red = |at: usize| file.bytes()[palette + 4 * usize::from(file.bytes()[pixels + at])];
        assert_eq!((red(start), red(start + length - 1)), (0, 255));
    }
    assert!(changed_bytes(&bytes, file.bytes()).iter().all(|&at| at < pixels + 128 * 128 + 64 * 64 + 32 * 32));
}

#[test]
fn the_first_save_in_place_keeps_the_original_for_good() {
    let folder = folder();
    folder.write("E.DAT", sample_bytes("ps2"));
    assert_has(&folder.run(0, "edit E.DAT --set fog.distance=1000"), &["unchanged"]);
    assert_eq!(folder.names(), ["E.DAT"]);
    folder.run(0, "edit E.DAT --set fog.distance=1");
    folder.run(0, "edit E.DAT --set fog.distance=2 -o ./E.DAT");
    assert_eq!(
        (folder.names(), param(&folder, "E.DAT", "fog.distance")),
        (vec!["E.DAT".into(), "E.DAT.orig".into()], "2".into())
    );
    assert!(folder.read("E.DAT.orig") == sample_bytes("ps2"));
}

#[test]
fn a_file_that_changed_meanwhile_is_not_saved_over() {
    let folder = folder();
    let path = folder.write("E.DAT", sample_bytes("ps2"));
    let mut original = read_enviro(&sample_bytes("ps2")).unwrap();
    original.path.clone_from(&path);
    let mut edited = original.clone();
    edited.set_values(&[("fog.distance".into(), 5.0.into())].into());
    let prepare = || Files::default().edit(&path, original.bytes(), &path, Content::of(edited.bytes()), edited.bytes());
    let prepared = prepare().unwrap();
    folder.write("E.DAT", "theirs");
    assert_has(&prepared.commit().unwrap_err().to_string(), &["changed on disk"]);
    assert!(prepare().is_err());
    assert_eq!((folder.text("E.DAT"), folder.names().len()), ("theirs".into(), 1));
}

#[test]
fn inferred_headers_are_never_changed_in_place() {
    for variant in ["x360", "psp-dominator"] {
        let folder = folder();
        folder.write("E.DAT", sample_bytes(variant));
        for output in ["", "-o E.DAT", "-o sub/../E.DAT"] {
            assert_has(
                &folder.run(2, &format!("edit E.DAT --set fog.color=0,0,0 {output}")),
                &["inferred", "new file"],
            );
        }
        assert!(folder.read("E.DAT") == sample_bytes(variant));
        folder.solid("t.png", [1, 2, 3, 255]);
        folder.run(0, "edit E.DAT --texture 0=t.png");
    }
}

#[test]
fn many_files_change_together_or_not_at_all() {
    let folder = folder();
    for variant in ["ps2", "xbox", "psp-legends"] {
        folder.write(&format!("tracks/{variant}/ENVIRO.DAT"), sample_bytes(variant));
    }
    let files = "tracks/ps2/ENVIRO.DAT tracks/xbox/ENVIRO.DAT tracks/psp-legends/ENVIRO.DAT";
    assert_has(&folder.run(2, &format!("edit {files} --set fog.strength=1")), &["psp-legends", "fog.strength"]);
    assert!(folder.read("tracks/ps2/ENVIRO.DAT") == sample_bytes("ps2"));
    folder.run(0, &format!("edit {files} --set fog.color=1,0,1 -o out"));
    assert!(["ps2", "xbox", "psp-legends"].iter().all(|variant| param(
        &folder,
        &format!("out/{variant}/ENVIRO.DAT"),
        "fog.color"
    ) == "1,0,1"));
}

#[test]
fn lighting_crosses_platforms_and_what_cannot_is_reported() {
    let folder = folder();
    folder.run(0, "new --format xbox -o x.dat --set fog.distance=400 --set fog.strength=0.5 --set light.direction=0,-0.6,0.8 --set fog.color=0.1,0.2,0.3");
    assert_has(
        &folder.run(0, "edit $psp-legends --from x.dat -o p.dat"),
        &["no counterpart", "weather.stars", "tunnel.ambient", "fog.end from fog.distance"],
    );
    assert_eq!(
        ["fog.start", "fog.end", "fog.color", "sun.direction"].map(|name| param(&folder, "p.dat", name)),
        ["20", "780", "0.1,0.2,0.3", "-0,0.6,-0.8"]
    );
    assert_has(&folder.run(0, "edit $ps2 --from $psp-legends --with-textures -o q.dat"), &["bloom.amount", "slot 4"]);
    folder.run(0, "edit $x360 --from x.dat -o r.dat");
    assert_eq!(param(&folder, "r.dat", "fog.distance"), "400");
    folder.write("some.toml", "[fog]\r\nDistance = 7\r\n");
    folder.run(0, "edit $ps2 --from some.toml -o s.dat");
    assert_eq!(
        folder.json("diff $ps2 s.dat --json")["params"],
        serde_json::json!([{"name": "fog.distance", "a": 1000.0, "b": 7.0}])
    );
}

#[test]
fn values_that_do_not_fit_and_misspelt_names_are_refused() {
    let cases = [
        ("bloom.amount=-1", &["bloom.amount", "0 to 4294967295"][..]),
        ("bloom.amount=4294967296", &["0 to 4294967295"]),
        ("sun.copies=1.5", &["whole number"]),
        ("fog.end=1e39", &["fog.end", "range"]),
        ("fog.end=nan", &["finite"]),
        ("fog.end=0,5", &["decimal comma"]),
        ("fog.color=255,128,0", &["0 to 16", "#RRGGBB"]),
        ("fog.enabled=maybe", &["true or false"]),
        ("sun.direction=0,0,0", &["length"]),
        ("fog.colour=1,1,1", &["did you mean `fog.color`"]),
    ];
    let folder = folder();
    for (set, expected) in cases {
        assert_has(&folder.run(2, &format!("edit $psp-legends --set {set} -o a.dat")), expected);
    }
    assert!(folder.names().is_empty());
}

#[test]
fn format_never_overrules_a_tag_when_writing() {
    let folder = folder();
    folder.write("bare.dat", &sample_bytes("ps2")[..0xA8]);
    folder.write("psp.dat", sample_bytes("psp-legends"));
    folder.run(0, "edit psp.dat --from bare.dat --format ps2");
    assert_eq!(
        (param(&folder, "psp.dat", "fog.end"), &folder.read("psp.dat")[..0x98]),
        ("3850".into(), &sample_bytes("psp-legends")[..0x98])
    );
    assert_has(&folder.run(2, "edit psp.dat --set fog.end=1 -o psp.dat.orig"), &["never overwritten"]);
}

#[test]
fn a_nan_can_be_repaired_but_not_passed_on() {
    let (folder, mut bytes) = (folder(), sample_bytes("ps2"));
    bytes[0x10..0x14].copy_from_slice(&f32::NAN.to_le_bytes());
    folder.write("E.DAT", bytes);
    assert_has(&folder.run(2, "edit E.DAT --set fog.strength=1"), &["fog.distance", "repairs"]);
    folder.run(0, "edit E.DAT --set fog.distance=1000");
    assert!(folder.read("E.DAT") == sample_bytes("ps2"));
}

#[test]
fn painted_exports_and_a_capture_s_own_inputs_are_not_lost() {
    let folder = folder();
    folder.run(0, "export $ps2 -o out");
    let painted = std::fs::read(folder.solid("out/0-gradient.png", [1, 2, 3, 255])).unwrap();
    assert_has(&folder.run(2, "capture out/0-gradient.png -o out/./0-gradient.png"), &["one of the inputs"]);
    assert_has(&folder.run(0, "edit $ps2 --texture 0=out/0-gradient.png -o a.dat"), &["opaque", "alpha"]);
    assert_has(&folder.run(0, "export $ps2 -o out"), &["0-gradient.png.1.bak"]);
    assert_eq!((folder.read("out/0-gradient.png.1.bak"), count_files(&folder, "out")), (painted, 6));
}
