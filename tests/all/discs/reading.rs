//! Paths that continue into an image.

use std::path::{Path, PathBuf};

use slicelight::document::{Session, Watcher};
use slicelight::{Preview, formats};

use super::{ENVIRO, disc, images};
use crate::support::*;

/// Files that test an image's layout: empty, incompressible, ending within a sector, and enough for a long directory.
fn varied_tree(folder: &Folder) {
    let noise = |count: u32| Vec::from_iter((0..count).map(|index| crc32fast::hash(&index.to_le_bytes()) as u8));
    folder.write("tree/empty.bin", "");
    folder.write("tree/noext", "no extension");
    folder.write("tree/Data/Deep/Noise.bin", noise(40_001));
    folder.write("tree/Data/zeros.bin", [0; 4096]);
    (0..150).for_each(|index| _ = folder.write(&format!("tree/Many/File{index}.txt"), index.to_string()));
    std::fs::create_dir(folder.path("tree/Void")).unwrap();
}

/// The files below `root`, each with its path from there.
fn contents(root: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let files = formats::files();
    files.walk(root).iter().map(|path| (path.strip_prefix(root).unwrap().into(), files.read(path).unwrap())).collect()
}

fn in_capitals(mut contents: Vec<(PathBuf, Vec<u8>)>) -> Vec<(PathBuf, Vec<u8>)> {
    contents.iter_mut().for_each(|(path, _)| path.as_mut_os_string().make_ascii_uppercase());
    contents.sort();
    contents
}

#[test]
fn every_kind_of_image_holds_its_folder() {
    let folder = folder();
    varied_tree(&folder);
    let expected = contents(&folder.path("tree"));
    for (flags, keeps_case) in
        [("", false), ("-udf", false), ("-iso-level 3", false), ("-R", true), ("-J", true), ("-udf -R -J", true)]
    {
        images::iso(&folder, "tree", "a.iso", flags);
        let found = contents(&folder.path("a.iso"));
        assert!(found == if keeps_case { expected.clone() } else { in_capitals(expected.clone()) }, "{flags}");
    }
    for base in [0, 0xFD9_0000, 0x1830_0000] {
        let name = format!("{base}.iso");
        if base > 0 {
            // A whole Xbox disc starts with a volume of another content.
            images::iso(&folder, "tree/Data", &name, "");
        }
        images::xiso(&folder, "tree", &name, base);
        assert!(contents(&folder.path(&name)) == expected, "{base}");
        assert!(formats::files().is_folder(&folder.path(&format!("{name}/void"))));
    }
    for (plain, block_size, shift) in [("a.iso", 2048, 0), ("a.iso", 16384, 4), ("0.iso", 65536, 11)] {
        folder.write("a.cso", images::cso(&folder.read(plain), block_size, shift));
        assert!(contents(&folder.path("a.cso")) == expected, "{plain} {block_size}");
    }
}

#[test]
fn rock_ridge_gives_long_names_and_deep_folders() {
    let folder = folder();
    let name = format!("1/2/3/4/5/6/7/8/9/10/Ünï {}.txt", "long ".repeat(45));
    folder.write(&format!("tree/{name}"), "deep");
    images::iso(&folder, "tree", "a.iso", "-R -input-charset utf-8");
    assert_eq!(contents(&folder.path("a.iso")), [(name.into(), b"deep".to_vec())]);
}

#[test]
fn a_path_continues_into_an_image_in_any_case_and_with_either_slash() {
    let folder = disc();
    let (files, expected) = (formats::files(), folder.json(&format!("inspect tree/{ENVIRO} --json")));
    for path in [
        "a.iso/Tracks/US/C3_V1/enviro.dat",
        r"a.iso\tracks\us\c3_v1\ENVIRO.DAT",
        r"./a.iso/TRACKS\EU/../US/C3_V1/Enviro.Dat",
    ] {
        assert_eq!(folder.json(&format!("inspect '{path}' --json")), expected, "{path}");
        assert_has(&folder.run(0, &format!("check '{path}'")), &["1 of 1"]);
        folder.run(0, &format!("diff '{path}' tree/{ENVIRO}"));
    }
    let stored = folder.path("a.iso/TRACKS/US/C3_V1/ENVIRO.DAT");
    assert_eq!(files.find(&folder.path(""), r"A.ISO\tracks\us\c3_v1\enviro.dat"), Ok(stored.clone()));
    assert_eq!(files.resolve(&folder.path("a.iso"), "tracks/us"), folder.path("a.iso/TRACKS/US"));
    assert_eq!(files.list(&folder.path("a.iso/tracks")), ["EU", "US"]);
    assert_has(
        &folder.run(2, "inspect a.iso/Tracks/none.dat"),
        &["a.iso/TRACKS/none.dat", "the image has no such file"],
    );

    folder.write("s.toml", r"files = ['A.iso\Red.fs']");
    assert_eq!(middle(&folder.draw("@s.toml")), [255.0, 0.0, 0.0]);
    assert_has(&folder.run(0, "translate a.iso/red.fs"), &["@fragment"]);
    folder.run(0, &format!("export a.iso/{ENVIRO} -o out"));
    assert_has(&folder.text("out/values.toml"), &["[fog]"]);
    let values = |path| Vec::from_iter(Preview::open([path]).unwrap().values().map(|(_, value)| value));
    assert_eq!(values(stored), values(sample("ps2")));
}

#[test]
fn an_image_past_the_limit_of_a_file_is_never_read_whole() {
    let folder = disc();
    std::fs::File::options().write(true).open(folder.path("a.iso")).unwrap().set_len(5 << 30).unwrap();
    let listing = folder.json("inspect a.iso --json");
    assert_eq!(
        (&listing["image"], &listing["files"][0]["name"]),
        (&"ISO 9660, volume SLUS_21050".into(), &"RED.FS".into())
    );
    assert_has(&folder.run(0, "check a.iso"), &["3 of 3 files pass"]);
    assert_has(&folder.run(0, "check ."), &["6 of 6 files pass"]);
    assert_has(&folder.run(2, "capture a.iso -o a.png"), &["no file in it is named", "inspect"]);
}

#[test]
fn a_capture_records_the_file_in_the_image_and_is_redone() {
    let folder = disc();
    folder.run(0, r"capture 'a.iso\red.fs' --size 8x8 -o out/a.png");
    let first = folder.read("out/a.png");
    folder.write("tree/more.txt", "another file changes the image, but not the picture");
    images::iso(&folder, "tree", "a.iso", "");
    folder.run(0, "capture --redo out/a.png");
    assert!(folder.read("out/a.png") == first);
    folder.write("tree/red.fs", "void main() { gl_FragColor = vec4(0, 1, 0, 1); }");
    images::iso(&folder, "tree", "a.iso", "");
    assert_has(&folder.run(2, "capture --redo out/a.png"), &["changed since it was made: a.iso/RED.FS"]);
}

#[test]
fn the_window_reloads_when_the_image_is_replaced() {
    let folder = disc();
    let mut session = Session::open(&formats::mounts(), folder.setup(&format!("@a.iso/{ENVIRO}")), None).unwrap();
    let mut watcher = Watcher::new(|| ()).unwrap();
    for strength in ["0.25", "0.5"] {
        watcher.update(&mut session);
        folder.run(0, &format!("edit a.iso/{ENVIRO} --set fog.strength={strength} -o b.iso"));
        std::fs::rename(folder.path("b.iso"), folder.path("a.iso")).unwrap();
        wait_for("the new image", || {
            watcher.update(&mut session);
            crate::session::value(&session, "fog.strength") == strength
        });
    }
}
