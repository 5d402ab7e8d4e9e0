//! MPQ archives that StormLib's `smpq` writes, alone and in a client's folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use slicelight::formats::{self, wow::mpq};

use crate::support::*;
use crate::wfx::game_files::{Building, Creature, texture};

fn smpq(folder: &Path, arguments: impl IntoIterator<Item = PathBuf>) {
    let output = Command::new("smpq").current_dir(folder).args(arguments).output().expect("smpq is not installed");
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

/// Puts all files below `source` into an archive, which is made if it is not there.
pub fn pack(folder: &Folder, source: &str, archive: &str, flags: &str) {
    let (source, archive) = (folder.path(source), folder.path(archive));
    std::fs::create_dir_all(archive.parent().unwrap()).unwrap();
    let flags = if archive.exists() { format!("-a {flags}") } else { format!("-c -M 2 {flags}") };
    let names = formats::files().walk(&source).into_iter().map(|path| path.strip_prefix(&source).unwrap().into());
    smpq(&source, flags.split_whitespace().map(PathBuf::from).chain([archive]).chain(names));
}

pub fn extract(folder: &Folder, archive: &str, target: &str) {
    std::fs::create_dir_all(folder.path(target)).unwrap();
    smpq(&folder.path(target), ["-x".into(), folder.path(archive)]);
}

fn read(folder: &Folder, path: &str) -> Result<Vec<u8>, String> {
    let files = formats::files();
    files.read(&files.as_stored(&folder.path(path))).map_err(|error| error.to_string())
}

/// Sectors that pack well, that are zeros, and that do not pack; and a short last one.
fn mixed() -> Vec<u8> {
    let noise = (0..5000_u32).map(|index| (index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 19) as u8);
    [b"slice".repeat(1000), vec![0; 9000], noise.collect(), b"end".to_vec()].concat()
}

#[test]
fn every_way_of_storing_a_file_is_read() {
    let folder = folder();
    let contents = [("World/Sub/a.bin", mixed()), ("b.txt", b"b".to_vec()), ("empty", Vec::new())];
    contents.iter().for_each(|(name, bytes)| _ = folder.write(&format!("in/{name}"), bytes));
    let ways = [
        "-M 1",
        "-M 3",
        "-M 4",
        "-C none",
        "-C IMPLODE",
        "-C PKWARE",
        "-C BZIP2",
        "-C SPARSE",
        "-C SPARSE+ZLIB",
        "-E",
        "-E -F",
        "-E -F -C none",
        "-U",
        "-S",
        "-S -E",
        "-O 1033",
    ];
    for (number, flags) in ways.into_iter().enumerate() {
        pack(&folder, "in", &format!("{number}.MPQ"), flags);
        for (name, bytes) in &contents {
            assert!(read(&folder, &format!("{number}.MPQ/{name}")).unwrap() == *bytes, "{flags}: {name}");
        }
    }
    assert_eq!(read(&folder, "0.mpq\\WORLD\\sub/A.BIN").unwrap(), mixed());
    assert_has(&read(&folder, "0.MPQ/c.txt").unwrap_err(), &["no such file"]);
    let listed = folder.json("inspect 0.MPQ --json");
    let names = Vec::from_iter(listed["files"].as_array().unwrap().iter().map(|file| file["name"].to_string()));
    assert_has(&names.concat().replace("\\\\", "/"), &[r#""World/Sub/a.bin""b.txt""empty""#]);
}

#[test]
fn a_client_lays_its_patches_in_the_games_order() {
    let folder = folder();
    let order = [
        "common.MPQ",
        "common-2.MPQ",
        "expansion.MPQ",
        "lichking.MPQ",
        "enUS/locale-enUS.MPQ",
        "enUS/patch-enUS.MPQ",
        "patch.MPQ",
        "enUS/patch-enUS-2.MPQ",
        "enUS/patch-enUS-Z.MPQ",
        "patch-2.MPQ",
        "Patch-a.mpq",
        "patch-B.MPQ",
    ];
    for (number, name) in order.into_iter().enumerate() {
        folder.write("in/World/a.txt", name);
        pack(&folder, "in", &format!("wow/Data/{name}"), "");
        assert_eq!(read(&folder, "wow/world/A.TXT").unwrap(), name.as_bytes(), "{number}");
    }
    folder.write("in/World/a.txt", "not loaded");
    ["patch-ZZ.MPQ", "mine.MPQ"].iter().for_each(|name| pack(&folder, "in", &format!("wow/Data/{name}"), ""));
    assert_eq!(read(&folder, "wow/Data/World/a.txt").unwrap(), b"patch-B.MPQ");
    pack(&folder, "in", "wow/Data/patch-C.MPQ", "-D");
    assert!(read(&folder, "wow/World/a.txt").is_err());
    folder.write("wow/Data/patch-D.MPQ/WORLD/A.txt", "loose");
    assert_eq!(read(&folder, "wow/World/a.txt").unwrap(), b"loose");
    assert_eq!(folder.json("inspect wow --json")["archives"].as_array().unwrap().len(), order.len() + 2);
}

#[test]
fn a_model_finds_its_files_in_other_archives() {
    let folder = folder();
    for place in ["models", "all"] {
        Creature { textures: vec!["Tex\\First.blp"], ..Creature::default() }
            .write(&folder, &format!("{place}/World/Imp"));
        Building { zone: 2, ..Building::default() }.write(&folder, &format!("{place}/World/Inn"));
    }
    ["textures", "all"]
        .iter()
        .for_each(|place| texture(&folder, &format!("{place}/Tex/First.blp"), &[[9, 200, 90, 255]]));
    pack(&folder, "models", "wow/Data/common.MPQ", "");
    pack(&folder, "textures", "wow/Data/patch.MPQ", "");
    pack(&folder, "all", "one.MPQ", "");
    for name in ["Imp.m2", "Inn.wmo"] {
        let extracted = folder.draw(&format!("@all/World/{name} --strict"));
        let places = [
            "@one.MPQ/world",
            "@wow/World",
            "@wow/Data/common.MPQ/World",
            "-I @wow @models/World",
            "-I @one.MPQ @models/World",
        ];
        for place in places {
            assert!(folder.draw(&format!("{place}/{name} --strict")) == extracted, "{place}/{name}");
        }
    }
    assert_has(&folder.run(0, "check wow"), &["4 of 4 files pass"]);

    // The client's own effect, and the program that it names.
    let pass = "Pass(1) { VertexShader(MapObjDiffuse_T1); PixelShader(Red); }";
    folder.write("effects/Shaders/Effects/MapObj.wfx", format!("Effect(MapObjOpaque) {{ Shader() {{ {pass} }} }}"));
    folder.write("red.hlsl", "float4 main() : COLOR { return float4(1, 0, 0, 1); }");
    folder.run(0, "fxc /T ps_2_0 /Fo red.pso red.hlsl");
    folder.write("effects/Shaders/Pixel/ps_2_0/Red.bls", crate::hlsl::containers::bls(&[&folder.read("red.pso")]));
    pack(&folder, "effects", "wow/Data/patch-2.MPQ", "");
    assert_eq!(middle(&folder.draw("@wow/World/Inn.wmo")), [255.0, 0.0, 0.0]);
}

#[test]
fn a_name_in_an_archive_never_steers_a_write() {
    let folder = folder();
    let effect = &std::fs::read(root().join("shaders/starter.wfx")).unwrap()[..];
    let outside = folder.path("absolute.wfx").display().to_string();
    let names = ["..\\..\\up.wfx", "a\\..\\..\\..\\round.wfx", &outside, "C:\\drive.wfx", "Effects\\good.wfx"];
    folder.write("deep/er/a.MPQ", mpq::write::archive(&names.map(|name| (name.into(), effect))).unwrap());
    folder.run(0, "translate deep/er/a.MPQ/Effects -o deep/er/out");
    let written = formats::files().walk(&folder.path(""));
    assert!(
        written.len() > 1
            && written.iter().all(|path| path.ends_with("a.MPQ") || path.starts_with(folder.path("deep/er/out")))
    );
    let listed = folder.json("inspect deep/er/a.MPQ --json");
    assert_eq!((listed["files"].as_array().unwrap().len(), listed["unlisted"].as_u64()), (1, Some(4)));
}

#[test]
fn damage_has_a_place_and_never_panics() {
    let folder = folder();
    folder.write("in/a.bin", mixed());
    pack(&folder, "in", "whole.MPQ", "-M 1 -A");
    let whole = folder.read("whole.MPQ");
    let with = |offset: usize, bytes: &[u8]| {
        folder.write("a.MPQ", [&whole[..offset], bytes, &whole[offset + bytes.len()..]].concat());
        read(&folder, "a.MPQ/a.bin")
    };
    assert_has(&with(24, &[0, 0, 0, 1]).unwrap_err(), &["a.MPQ", "0x18", "limit"]);
    assert_has(&with(12, &[9]).unwrap_err(), &["0xC", "version"]);
    assert_has(&with(16, &[0, 0, 0, 9]).unwrap_err(), &["hash table", "past the end"]);
    assert_has(&with(60, &[0xFF; 8]).unwrap_err(), &["sector 0", "a.bin"]);
    for offset in (0..100).chain(whole.len() - 160..whole.len()) {
        _ = with(offset, &[whole[offset] ^ 0x81]);
    }
    folder.write("wow/Data/common.MPQ", &whole[..whole.len() - 9]);
    assert_has(&folder.error("--shape cube -I @wow"), &["common.MPQ", "truncated"]);
}

#[test]
#[ignore = "reads the archives in SLICELIGHT_MPQ"]
fn outside_archives_hold_what_smpq_extracts() {
    let archives = files_below(Path::new(&std::env::var_os("SLICELIGHT_MPQ").unwrap()), "mpq");
    assert!(!archives.is_empty());
    for archive in archives {
        let (folder, files) = (folder(), formats::files());
        // It takes one language at a time, and complains of the files that only another has.
        for locale in ["1031", "0"] {
            let mut extract = Command::new("smpq");
            extract.current_dir(folder.path("")).args(["-x", "-f", "-O", locale]).arg(&archive).output().unwrap();
        }
        let inside = files.walk(&archive);
        assert!(!inside.is_empty(), "{}", archive.display());
        for path in inside {
            let name = path.strip_prefix(&archive).unwrap().to_str().unwrap();
            assert!(files.read(&path).unwrap() == folder.read(name), "{}", path.display());
        }
    }
}
