//! Reading and making ENVIRO.DAT files.

use slicelight::options::Variant;
use std::path::Path;

use image::RgbaImage;
use serde_json::Value as Json;
use slicelight::diag::Report;
use slicelight::formats::burnout::enviro::Enviro;

use crate::support::*;

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

fn put(bytes: &mut [u8], at: usize, value: u32) {
    bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
}

fn numbers(value: &Json) -> Vec<f32> {
    match value {
        Json::Array(items) => items.iter().flat_map(numbers).collect(),
        Json::Bool(flag) => vec![f32::from(*flag)],
        number => vec![number.as_f64().unwrap() as f32],
    }
}

#[test]
fn every_variant_is_known_by_content_and_lists_every_header_value() {
    for name in VARIANTS.into_iter().chain(["ps2-no-reflection"]) {
        let folder = folder();
        folder.write("misleading.obj", sample_bytes(name));
        let found = folder.json("inspect misleading.obj --json");
        let expected: Json =
            serde_json::from_slice(&std::fs::read(sample(name).with_file_name("expected.json")).unwrap()).unwrap();
        assert_eq!(
            (&found["kind"], &found["format"]),
            (&"environment".into(), &name.trim_end_matches("-no-reflection").into())
        );
        let is_value = |field: &Json| {
            !["texture_", "tag", "file_size"].iter().any(|start| field["name"].as_str().unwrap().starts_with(start))
        };
        let fields: Vec<_> =
            expected["fields"].as_object().unwrap().iter().filter(|(_, field)| is_value(field)).collect();
        assert_eq!(found["params"].as_array().unwrap().len(), fields.len(), "{name}");
        for (offset, field) in fields {
            let offset = u64::from_str_radix(&offset[2..], 16).unwrap();
            let param = found["params"].as_array().unwrap().iter().find(|param| param["offset"] == offset).unwrap();
            assert_eq!(numbers(&param["value"]), numbers(&field["value"]), "{name} {}", param["name"]);
            assert!(param["help"].as_str().unwrap().len() > 10 && param["confidence"].is_string());
        }
        let slots = |list: &Json| {
            list["textures"]
                .as_array()
                .unwrap()
                .iter()
                .map(|texture| ["slot", "name", "width", "height", "format"].map(|key| texture[key].clone()))
                .collect::<Vec<_>>()
        };
        assert_eq!(slots(&found), slots(&expected), "{name}");
    }
}

#[test]
fn every_texture_decodes_exactly() {
    for name in VARIANTS.into_iter().chain(["ps2-no-reflection"]) {
        for texture in read_enviro(&sample_bytes(name)).unwrap().textures() {
            let expected =
                image::open(sample(name).with_file_name(format!("slot{}.png", texture.slot))).unwrap().into_rgba8();
            assert!(*texture.image == expected, "{name} slot {}", texture.slot);
        }
    }
}

#[test]
fn help_gives_the_older_names_too() {
    assert_has(
        &folder().run(0, "inspect $ps2"),
        &[
            "fog start distance",
            "fog intensity",
            "sun position",
            "corona hue",
            "sun brightness",
            "0x090",
            "formula inferred",
        ],
    );
}

#[test]
fn an_empty_slot_does_not_hide_the_corona_after_it() {
    let corona = |variant: &str| folder().draw(&format!("${variant} --camera 0,900,0 --target 45,942,78"));
    assert!(corona("ps2-no-reflection") == corona("ps2"));
    assert_eq!(middle(&corona("ps2-no-reflection")), [255.0; 3]);
}

/// A sample whose gradient record is changed by `change`, and the offset of that record's pixels.
fn with_record(variant: &str, pixels_at: usize, change: impl Fn(&mut [u8], usize)) -> RgbaImage {
    let mut bytes = sample_bytes(variant);
    let record = word(&bytes, 0x9C);
    let pixels = word(&bytes, record + pixels_at);
    change(&mut bytes[record..], pixels);
    (*read_enviro(&bytes).unwrap().texture(1).unwrap().image).clone()
}

#[test]
fn ps2_four_bit_pixels_are_unswizzled_by_the_nibble() {
    let image = with_record("ps2", 0x04, |record, pixels| {
        [(0x0C, 32), (0x10, 16), (0x14, 4)].into_iter().for_each(|(at, value)| put(record, at, value));
        let palette = word(record, 0x08);
        (0..16).for_each(|index| put(record, palette + 4 * index, 0x8000_0000 + index as u32));
        record[pixels..pixels + 256].fill(0);
        // Row 0 starts at nibbles 0 and 4, and row 2 at nibble 17.
        (record[pixels], record[pixels + 2], record[pixels + 8]) = (0x01, 0x02, 0x90);
    });
    assert_eq!(
        [(0, 0), (1, 0), (0, 2), (2, 0)].map(|(x, y)| image.get_pixel(x, y).0),
        [[1, 0, 0, 255], [2, 0, 0, 255], [9, 0, 0, 255], [0, 0, 0, 255]]
    );
}

#[test]
fn xbox_direct_colour_is_in_morton_order_and_dxt3_has_explicit_alpha() {
    let image = with_record("xbox", 0x04, |record, pixels| {
        [(0x34, 0x3A), (0x38, 8), (0x3C, 2)].into_iter().for_each(|(at, value)| put(record, at, value));
        (0..16).for_each(|index| put(record, pixels + 4 * index, index as u32));
    });
    assert_eq!(
        image.pixels().map(|pixel| pixel[0]).collect::<Vec<_>>(),
        [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15]
    );
    let image = with_record("xbox", 0x04, |record, pixels| {
        [(0x34, 0x0E), (0x38, 4), (0x3C, 4), (pixels, 0x0000_00F8), (pixels + 8, 0x0000_F800), (pixels + 12, 0)]
            .into_iter()
            .for_each(|(at, value)| put(record, at, value));
    });
    assert_eq!([0, 1, 2].map(|x| image.get_pixel(x, 0).0), [[255, 0, 0, 0x88], [255, 0, 0, 255], [255, 0, 0, 0]]);
}

#[test]
fn bad_files_name_the_file_the_offset_and_the_field() {
    let broken = |variant: &str, change: &dyn Fn(&mut Vec<u8>)| {
        let (folder, mut bytes) = (folder(), sample_bytes(variant));
        change(&mut bytes);
        folder.write("bad.dat", bytes);
        assert_has(&folder.run(2, "capture bad.dat -o out.png"), &["bad.dat"]);
        assert_eq!(folder.names(), ["bad.dat"]);
        folder.run(2, "inspect bad.dat")
    };
    assert_has(&broken("psp-legends", &|bytes| bytes.truncate(5000)), &["bad.dat at offset 0x1CC", "truncated"]);
    assert_has(
        &broken("x360", &|bytes| bytes.truncate(20000)),
        &["offset 0x4000", "slot 1", "pixel data", "truncated"],
    );
    assert_has(&broken("ps2", &|bytes| put(bytes, 0x9C, 0x7FFF_FFFF)), &["offset 0x9C", "slot 1", "past the end"]);
    assert_has(&broken("ps2", &|bytes| put(bytes, 0x10C, 1 << 30)), &["offset 0x10C", "width"]);
    assert_has(
        &broken("psp-legends", &|bytes| put(bytes, 0xC4, f32::NAN.to_bits())),
        &["offset 0xC4", "fog.color", "NaN"],
    );
    assert_has(&broken("xbox", &|bytes| put(bytes, 0x10, f32::INFINITY.to_bits())), &["offset 0x10", "fog.distance"]);
}

#[test]
fn no_cut_or_changed_word_panics() {
    let mut refused = 0;
    for name in VARIANTS {
        let (bytes, file) = (sample_bytes(name), read_enviro(&sample_bytes(name)).unwrap());
        let read = |bytes: Vec<u8>| {
            usize::from(Enviro::read(Path::new("x"), bytes, Some(file.variant()), &mut Report::default()).is_err())
        };
        refused +=
            (0..bytes.len()).step_by(1499).chain(0..0x200).map(|length| read(bytes[..length].to_vec())).sum::<usize>();
        for at in file
            .textures()
            .iter()
            .take(2)
            .flat_map(|texture| (0..0x50).step_by(4).map(|field| texture.record.offset + field))
        {
            for value in [0, 3, 0x0500_0300, u32::MAX] {
                let mut changed = bytes.clone();
                put(&mut changed, at, value);
                refused += read(changed);
            }
        }
    }
    assert!(refused > 1500, "{refused}");
}

#[test]
fn a_bare_header_needs_its_format_and_then_draws_with_generated_textures() {
    let folder = folder();
    // Only the fields of the earliest tables: no brightness, and the sun's position in place of the light's way.
    let mut header = vec![0; 0xA8];
    let fields = [
        (0x00, 0.7),
        (0x04, 0.8),
        (0x08, 0.9),
        (0x10, 800.0),
        (0x14, 0.3),
        (0x60, 1.0),
        (0x64, 1.0),
        (0x68, 1.0),
        (0x70, 1.0),
        (0x74, 0.9),
        (0x78, 0.8),
        (0x84, 0.6),
        (0x88, 0.8),
        (0x90, 0.2),
    ];
    fields.into_iter().for_each(|(at, value): (usize, f32)| put(&mut header, at, value.to_bits()));
    folder.write("ps2.dat", header);
    folder.write("psp.dat", &sample_bytes("psp-legends")[..0x1C8]);
    for (name, format) in [("ps2.dat", "ps2"), ("psp.dat", "psp-legends")] {
        assert_has(&folder.run(2, &format!("inspect {name}")), &["no ENVIRO.DAT tag", "--format"]);
        assert_eq!(folder.json(&format!("inspect {name} --format {format} --json"))["format"], format);
    }
    let sun = folder.draw("@ps2.dat --format ps2 --camera 0,900,0 --target 0,906,8");
    assert_near(middle(&sun), [255.0; 3], 1.0, "the sun");
    assert!(rgb(&sun, 2, 2)[2] > 150.0, "a generated sky");
    assert!(rgb(&folder.draw("@psp.dat --format psp-legends --shot sun"), 2, 2)[2] > 100.0);
}

#[test]
fn new_files_hold_what_was_set_and_read_back_as_their_variant() {
    let folder = folder();
    for variant in Variant::ALL {
        folder.run(
            0,
            &format!("new --format {variant} -o made/{variant}.dat --set 'fog.color=#ff8000' --set paint.zenith=0,0,1"),
        );
        let bytes = folder.read(&format!("made/{variant}.dat"));
        let float = |at: usize| f32::from_le_bytes(variant.endian().order(bytes[at..at + 4].try_into().unwrap()));
        let fog = if variant.is_psp() { 0xC0 } else { 0 };
        assert_eq!([float(fog), float(fog + 4), float(fog + 8)], [1.0, 128.0 / 255.0, 0.0]);
        let file = read_enviro(&bytes).unwrap();
        assert_eq!((file.variant(), file.textures().len()), (variant, 4));
        let gradient = &file.texture(0).unwrap().image;
        assert_near(rgb(gradient, 0, 0), [0.0, 0.0, 255.0], 8.0, "zenith");
        assert_near(rgb(gradient, 0, 24), [255.0, 128.0, 0.0], 8.0, "horizon");
    }
    assert_has(&folder.run(2, "new --format ps2 -o made/ps2.dat"), &["exists", "--force"]);
}

#[test]
fn a_new_ps2_file_has_the_upload_lists_of_the_sample() {
    let folder = folder();
    folder.run(0, "new --format ps2 -o new.dat");
    let (ours, theirs) = (folder.read("new.dat"), sample_bytes("ps2"));
    assert_eq!(ours.len(), 192 << 10);
    // These slots have the sample's sizes, so everything up to the pixels must match, but for its random filler.
    for slot in [0x98, 0x9C, 0xA4] {
        let (a, b) = (&ours[word(&ours, slot)..], &theirs[word(&theirs, slot)..]);
        for at in (0..0x48).chain(0xD8..word(b, 4)).step_by(4) {
            assert_eq!(word(a, at), word(b, at), "slot 0x{slot:X}, word 0x{at:X}");
        }
    }
}
