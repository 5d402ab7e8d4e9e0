//! Bundles and techniques, sound and damaged.

use serde_json::{Value as Json, json};
use slicelight::asset::Bundles;

use super::build::*;
use super::{SPECULAR, named, samples};
use crate::support::*;

fn assert_reads_as(found: &Json, expected: &Json) {
    for stage in ["vertex", "pixel"] {
        let of = |scope: &'static str| {
            found["constants"]
                .as_array()
                .unwrap()
                .iter()
                .filter(move |one| one["stage"] == stage && one["scope"] == scope)
        };
        for scope in ["object", "global"] {
            assert_eq!(of(scope).map(|one| one["name"].clone()).collect::<Json>(), expected[stage][scope]);
        }
        assert_eq!(of("internal").count(), expected[stage]["internal"].as_object().unwrap().len());
        for constant in of("internal") {
            let name = constant["name"].as_str().unwrap();
            let floats = |value: &Json| serde_json::from_value::<[f32; 4]>(value.clone()).unwrap();
            assert_eq!(floats(&constant["value"]), floats(&expected[stage]["internal"][name]));
            assert_eq!(constant["hash"], expected["hashes"][name]);
        }
    }
    let samplers = found["samplers"].as_array().unwrap().iter();
    let samplers = samplers.map(|one| (one["name"].as_str().unwrap().to_owned(), one["channel"].clone()));
    assert_eq!(Json::Object(samplers.collect()), expected["samplers"]);
}

#[test]
fn the_samples_read_as_expected() {
    let folder = samples();
    let expected: Json =
        serde_json::from_slice(&std::fs::read(root().join("tests/data/paradise/expected.json")).unwrap()).unwrap();
    let listed = folder.json("inspect @S.BNDL --json");
    assert_eq!(listed["techniques"].as_array().unwrap().len(), 3);
    for technique in expected["techniques"].as_array().unwrap() {
        let found = named(&listed["techniques"], technique["name"].as_str().unwrap());
        assert_reads_as(found, technique);
        assert_eq!((&found["id"], &found["resource_name"]), (&technique["id"], &technique["resource_name"]));
        assert_eq!(json!([found["imports"][0]["id"], found["imports"][1]["id"]]), technique["imports"]);
    }
    let loose =
        ["x360", "seed"].map(|name| folder.json(&format!("inspect @{name}.dat --json"))["techniques"][0].clone());
    loose.iter().for_each(|found| assert_reads_as(found, named(&expected["techniques"], SPECULAR)));
    assert_eq!(
        [&loose[0]["layout"], &loose[1]["layout"]],
        ["1-byte sizes, 4-byte handles", "4-byte sizes, 8-byte handles"]
    );
    assert_eq!(loose[0]["imports"][1]["id"], named(&expected["techniques"], SPECULAR)["imports"][1]);
    assert_eq!(
        named(&loose[1]["constants"], "ScattCoeffs")["handle"],
        json!({"index": 3, "count": 4, "flags": 0x81, "flag_names": ["float", "vertex_program"]})
    );
    let text = folder.run(0, "inspect @S.BNDL");
    assert_has(
        &text,
        &["Specularity = 1.5,0,0,0  (pixel, internal)", "15  shadowMapSamplerHighDetail", "(missing)", "car paint"],
    );
    assert_has(&text, &["warning:", "missing import: ShaderProgramBuffer 0C1A2938"]);
    assert_has(&folder.run(2, "inspect @S.BNDL --strict"), &["missing import"]);
}

#[test]
fn vertex_and_cpu_constants_read_in_any_bundle_and_a_wrong_hash_is_named() {
    let folder = folder();
    let mut one = technique("A_Opaque_Default", &[("Specularity", [2.0; 4])], &["Time"], &[]);
    for (platform, flags) in [(X360, 0xF), (PS3, 7), (PS3, 6)] {
        folder.write("b", bundle(platform, flags, &[one.clone()]));
        let constants = &folder.json("inspect @b --json")["techniques"][0]["constants"];
        let summary = |name| ["stage", "scope", "value"].map(|key| named(constants, name)[key].to_string()).join(" ");
        assert_eq!(summary("sway"), r#""vertex" "internal" [0.25,0.25,0.25,0.25]"#);
        assert_eq!(summary("rate"), r#""cpu" "cpu" [7.0,7.0,7.0,7.0]"#);
        assert_eq!(summary("Time"), r#""pixel" "global" null"#);
    }
    let name = one.blocks[0].windows(11).position(|text| text == b"Specularity").unwrap();
    one.blocks[0][name] = b's';
    folder.write("loose", &one.blocks[0]);
    assert_has(&folder.run(0, "inspect @loose"), &["warning:", "`specularity` has the hash 0x4A73909F", "JAMCRC"]);
}

#[test]
fn a_pc_shader_opens_with_its_hlsl() {
    let (folder, hlsl) = (folder(), "float4 PS_Main() : COLOR { return 1; }\r\n");
    let constants = [("materialDiffuse", [0.5; 4]), ("Specularity", [3.0; 4])];
    for text in [Some(hlsl), None] {
        let shader = shader("Road_Opaque", &constants, &[("DiffuseTextureSampler", 0)], text);
        folder.write("loose", &shader.blocks[0]);
        folder.write("b", bundle(PC, 0xF, &[shader]));
        for file in ["loose", "b"] {
            let listed = folder.json(&format!("inspect @{file} --json"));
            let found = named(&listed["techniques"], "Road_Opaque_Default");
            assert_eq!(
                (found["hlsl"].as_str(), &found["samplers"][0]["name"]),
                (text, &json!("DiffuseTextureSampler"))
            );
            assert_eq!(named(&found["constants"], "Specularity")["value"][0], 3.0);
            assert!(named(&found["constants"], "world")["value"].is_null());
            assert_eq!(folder.open(&format!("@{file}")).bundles.stand_ins, ["Road_Opaque_Default: world surface"]);
        }
        folder.run(0, "export @b -o @out");
    }
    assert_eq!(folder.text(&format!("out/{:08X}-Shader-Road_Opaque.fx", id("Road_Opaque"))), hlsl);
}

#[test]
fn bundles_given_together_resolve_each_others_imports() {
    let folder = folder();
    folder.write("m", bundle(PC, 0xF, &material(PC, "Wall", "Brick_Opaque", &[("grit", [1.0; 4])], &[(0, "red")])));
    folder.write(
        "t",
        bundle(PC, 0xE, &[solid("red", [255, 0, 0, 255]), shader("Brick_Opaque", &[("grit", [0.0; 4])], &[], None)]),
    );
    assert_has(&folder.run(0, "inspect @m"), &["missing import", &format!("0x{:08X} = 1,1,1,1", hash("grit"))]);
    assert_has(&folder.error("@m --strict"), &["missing import"]);
    assert!(!folder.run(0, "inspect @m @t --strict").contains("missing"));
    let listed = folder.json("inspect @m @t --json");
    assert_eq!(named(&listed["resources"], "red")["imported_by"], json!([id("state/red")]));
    assert_eq!(listed["materials"][0]["constants"][0]["param"], "Wall.grit");
    assert_near(
        middle(&folder.draw("@t @m --strict --stage quad")),
        [255.0, 0.0, 0.0],
        0.0,
        "the other bundle's texture",
    );
}

#[test]
fn lookalikes_are_refused_by_name() {
    let folder = folder();
    for (start, name) in [
        (&b"bndl\0\0\0\x05"[..], "prototypes"),
        (b"bnd2\x05\0\x01\0", "Most Wanted"),
        (b"bnd2\0\x05\0\x02", "Most Wanted"),
    ] {
        folder.write("b.dat", [start, &[0; 200]].concat());
        for command in ["inspect @b.dat", "export @b.dat -o @out", "edit @b.dat", "capture @b.dat -o @a.png"] {
            assert_has(&folder.run(2, command), &["b.dat at offset", name]);
        }
    }
    assert_eq!(folder.names(), ["b.dat"]);
}

#[test]
fn a_stored_size_that_is_one_off_still_opens_with_a_warning() {
    let folder = folder();
    for step in [1, -1] {
        let mut file = Blob::of(bundle(X360, 0xF, &[technique("A_Default", &[("Specularity", [2.0; 4])], &[], &[])]));
        let size = file.word(0x4C) as i32;
        folder.write("b", &file.put(0x4C, &[(size + step) as u32]).bytes);
        assert_has(&folder.run(0, "inspect @b"), &["Specularity = 2,2,2,2", "offset 0x4C", "the game may reject"]);
        folder.run(0, "edit @b --set Specularity=3 -o @mended");
        assert_eq!(unpack(&folder.read("mended")).len(), 3);
    }
}

#[test]
fn an_uncompressed_block_that_looks_like_zlib_is_left_as_it_is() {
    let (folder, mut block) = (folder(), Blob::new(32, false));
    folder.write("b", bundle(PC, 0xE, &[block.put(0, &[0x178]).resource("list", 0x10011, &[])]));
    folder.run(0, "export @b -o @out");
    assert_eq!(folder.read(&format!("out/{:08X}-0x10011-list.dat", id("list"))), block.bytes);
}

#[test]
fn resources_with_64_bit_pointers_are_listed_and_refused_by_name() {
    let folder = folder();
    let picture =
        with_pixels(Blob::new(0x58, false).put(0xC, &[7]).put(0x2C, &[71]).short(0x34, 4).short(0x36, 4), "t", &[0; 8]);
    let material = Blob::new(0x100, false).put(0, &[0x40, 0, 0x1234, 1, 0x80]).resource("m", 1, &[]);
    let shader = Blob::new(0x100, false).put(0, &[0x60, 0, 0x301, 0, 0xD0]).resource("s", 0x32, &[]);
    let mesh = Blob::new(0x100, false).put(0x10, &[0x1000B, 0, 0x40]).resource("r", 0xC, &[]);
    folder.write("b", bundle(PC, 0xF, &[picture, material, shader, mesh]));
    assert_eq!(folder.run(0, "inspect @b").matches("64-bit layout of Remastered on PS4").count(), 3);
    assert_has(&folder.run(0, "export @b -o @out"), &["no PNG"]);
    assert_has(&folder.error("@b"), &["Renderable", "64-bit"]);
}

#[test]
fn damage_is_an_error_with_its_offset() {
    let folder = samples();
    for (at, word, said) in [
        (0x94, 0x7000_0000, "points to 0x70000000"),
        (0x3C, 0xFFFF_FFFF, "past the limit"),
        (0x88, 0x0100_0000, "past the limit"),
        (0x1A0, 0x32C, "runs past the end"),
        (0x90, 0x8000_0000, "sampler count is -128"),
        (0x15C, 0xFF00_0000, "cannot fit"),
    ] {
        let mut blob = Blob::new(0, true);
        blob.bytes = folder.read("x360.dat");
        folder.write("loose", &blob.put(at, &[word]).bytes);
        assert_has(&folder.run(2, "inspect @loose"), &[&format!("loose at offset 0x{at:X}:"), said]);
        let file = Blob::of(bundle(X360, 6, &[blob.resource("t", 0x32, &[])]));
        folder.write("b", &file.bytes);
        assert_has(&folder.run(2, "inspect @b"), &[&format!("b at offset 0x{:X}:", file.word(0x18) + at), said]);
    }
    for (at, word) in
        [(0x10, 0x7FFF_FFFF), (0x10, 9000), (0x14, 0xFFFF_0000), (0x490 + 0x28, 0xFFFF_FFF0), (0x490 + 0x34, 0x9000)]
    {
        folder.write("b", &Blob::of(folder.read("S.BNDL")).put(at, &[word]).bytes);
        assert_has(&folder.run(2, "inspect @b"), &[&format!("b at offset 0x{at:X}:")]);
    }
}

#[test]
fn no_cut_or_changed_byte_causes_a_panic() {
    let folder = samples();
    let mut all = material(PC, "m", "s", &[("materialDiffuse", [1.0; 4])], &[(0, "t")]);
    all.extend(
        [square("q", "m", [0.0; 3]), vec![solid("t", [9; 4]), shader("s", &[("a", [0.0; 4])], &[("b", 0)], Some("x"))]]
            .concat(),
    );
    let mut refused = 0;
    for whole in [folder.read("seed.dat"), bundle(PC, 6, &all)] {
        for at in (0..whole.len()).step_by(4) {
            let mut changed = whole.clone();
            changed[at..whole.len().min(at + 4)].fill(if at % 8 == 0 { 0xFF } else { 0x01 });
            for bytes in [&changed[..], &whole[..at]] {
                let input = slicelight::asset::InputFile {
                    path: folder.path("b"),
                    format: &slicelight::formats::paradise::PARADISE,
                    bytes: bytes.into(),
                };
                let (mut contents, report) = (Default::default(), &mut Default::default());
                let resources = slicelight::formats::paradise::Resources::open([&input], report);
                let shown = resources.and_then(|all| {
                    all.add_to(&mut contents, &Default::default(), true, &mut Default::default(), report)
                });
                refused += usize::from(shown.is_err_and(|error| error.place.is_some()));
            }
        }
    }
    assert!(refused > 600, "{refused}");
}

#[test]
fn a_zlib_bomb_is_refused_and_a_list_inflates_only_what_it_needs() {
    let folder = folder();
    let mut file = Blob::of(bundle(
        PC,
        0xF,
        &[texture("t", 28, 2, &vec![0; 8 << 20]), Blob::new(64, false).resource("x", 0x99, &[])],
    ));
    // The second resource's stream is ruined too.
    let (pixels, other) = (file.word(0x1C), file.word(0x18) + file.word(0x70 + 0x28));
    folder.write("b", &file.put(0x44, &[16]).set(other, &[1, 2, 3]).bytes);
    assert!(!folder.run(0, "inspect @b").contains("warning"));
    assert_has(
        &folder.run(1, "check @b"),
        &[&format!("offset 0x{pixels:X}"), "inflates past its stated 16 bytes", "not a sound zlib"],
    );
    assert_has(&folder.run(2, "export @b -o @out"), &["b at offset"]);
    folder.write("b", &file.put(0x44, &[0xFFF_FFFF]).bytes);
    assert_has(&folder.run(1, "check @b"), &["offset 0x44", "past the limit of 128 MiB"]);
    assert_eq!(folder.names(), ["b"]);
}

#[test]
fn names_in_a_bundle_never_lead_out_of_the_export_folder() {
    let folder = folder();
    let names = ["../../up", "/root", "C:\\evil\\..\\x", "..", "a&amp;b"];
    folder.write("in/b", bundle(PC, 0xF, &names.map(|name| solid(name, [1, 2, 3, 4]))));
    folder.run(0, "export @in/b -o @in/out");
    assert_eq!((folder.names(), count_files(&folder, "in")), (vec!["in".into()], 2));
    assert_eq!(count_files(&folder, "in/out"), 3 * names.len());
    assert_eq!(folder.json("inspect @in/b --json")["resources"][4]["name"], "a&b");
}

#[test]
fn resources_that_share_their_bytes_cannot_fill_the_memory() {
    let folder = folder();
    let names: Vec<_> = (0..200).map(|index| format!("c{index:01000}")).collect();
    let constants: Vec<_> = names.iter().map(|name| (name.as_str(), [0.0; 4])).collect();
    let mut all = vec![technique("t", &constants, &[], &[])];
    all.extend((0..200).map(|index| Blob::new(16, true).resource(&index.to_string(), 0x99, &[])));
    let mut file = bundle(X360, 7, &all);
    (1..all.len()).for_each(|index| file.copy_within(0x40..0x70, 0x40 + 0x40 * index));
    folder.write("b", file);
    assert_has(&folder.run(2, "inspect @b"), &["b at offset", "pass the limit of 64 MiB"]);
}

#[test]
fn a_files_warnings_past_two_hundred_are_only_counted() {
    let folder = folder();
    let broken = |index| technique(&format!("t{index}"), &[("a", [f32::NAN; 4])], &[], &[]);
    folder.write("b", bundle(X360, 7, &(0..230).map(broken).collect::<Vec<_>>()));
    let said = folder.run(0, "check @b");
    assert_eq!(said.matches("holds NaN").count(), 200);
    assert_has(&said, &["30 more warnings"]);
}

#[test]
fn a_vertex_past_every_address_is_an_error() {
    let (folder, mut all) = (folder(), square("q", "m", [0.0; 3]));
    // The first index is 2, so its vertex starts at (2^32 + 1) * (2^32 - 1), and its position 4 bytes on.
    all[1].blocks[0][0xC4..0xC8].fill(0xFF);
    all[1].blocks[1][2] = 2;
    all[2].blocks[0][0x18] = 4;
    all[2].blocks[0][0x20..0x24].fill(0xFF);
    folder.write("b", bundle(PC, 6, &all));
    assert_has(&folder.error("@b"), &["b at offset", "index 2 names no vertex"]);
}
