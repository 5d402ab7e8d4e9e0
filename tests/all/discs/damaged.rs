//! Images that are cut, damaged, endless or of a kind that does not open.

use slicelight::formats;

use super::{ENVIRO, disc, images, position};
use crate::support::*;

fn with(bytes: &[u8], offset: usize, part: &[u8]) -> Vec<u8> {
    [&bytes[..offset], part, &bytes[offset + part.len()..]].concat()
}

#[test]
fn each_fault_is_named_with_its_offset() {
    let folder = disc();
    images::xiso(&folder, "tree", "x.iso", 0);
    let (iso, xiso) = (folder.read("a.iso"), folder.read("x.iso"));
    let cso = images::cso(&iso, 2048, 0);
    // The record of a folder in the root, whose name stands in the path tables too.
    let tracks = position(&iso, b"\x01\x06TRACKS") - 31;
    let (root, data) = (&iso[0x8000 + 158..][..4], position(&iso, &sample_bytes("ps2")[..64]));
    let (xbox_tracks, xbox_shader) = (position(&xiso, b"Tracks") - 14, position(&xiso, b"red.fs") - 14);
    let block = u32::from_le_bytes(cso[0x18 + 4 * 16..][..4].try_into().unwrap()) as usize;
    let faults = [
        (with(&iso, tracks + 2, root), tracks, "leads back"),
        (with(&iso, tracks + 10, &[0xFF; 4]), tracks, "limit of 64 MiB"),
        (with(&iso, tracks, &[20]), tracks, "does not fit"),
        (with(&iso, 0x8080, &[0, 0]), 0x8080, "block size"),
        (iso[..0x8400].to_vec(), 0x8000, "truncated"),
        (iso[..data + 100].to_vec(), data, "truncated"),
        (with(&xiso, xbox_tracks + 4, &xiso[0x10014..0x10018]), xbox_tracks, "leads back"),
        (with(&xiso, xbox_shader, &[(xbox_shader % 2048 / 4) as u8]), xbox_shader, "its own records"),
        (with(&xiso, xbox_shader, &[0, 0x70]), xbox_shader, "past the end of its directory"),
        (with(&cso, 8, &[0xFF; 8]), 8, "limit of 16 GiB"),
        (with(&cso, 0x10, &[0; 4]), 0x10, "block size"),
        (with(&cso, 0x14, &[2]), 0x14, "version 2"),
        (with(&cso, 0x15, &[64]), 0x15, "shift"),
        (cso[..100].to_vec(), 0x18, "truncated"),
        (with(&cso, 0x18 + 4 * 17, &[0; 4]), 0x18 + 4 * 16, "block 16"),
        (with(&cso, block, &[0xFF; 8]), block, "block 16 does not unpack"),
    ];
    for (bytes, offset, said) in faults {
        folder.write("bad.iso", bytes);
        assert_has(
            &folder.error("@bad.iso/Tracks/EU/C1_V1/enviro.dat"),
            &[&format!("bad.iso at offset 0x{offset:X}: "), said],
        );
        assert_has(&folder.run(1, "check bad.iso"), &[said]);
    }
}

#[test]
fn folders_nest_only_to_the_limit() {
    let folder = folder();
    folder.write(&format!("tree/{}a", "d/".repeat(65)), "");
    images::xiso(&folder, "tree", "a.iso", 0);
    assert_has(&folder.run(2, "inspect a.iso"), &["limit of 64"]);
}

#[test]
fn no_damage_to_the_directories_panics() {
    let folder = folder();
    ["a/b/first.txt", "a/second.txt", "third.txt"]
        .iter()
        .for_each(|name| _ = folder.write(&format!("tree/{name}"), name));
    images::iso(&folder, "tree", "r.iso", "-R -no-pad");
    images::iso(&folder, "tree", "j.iso", "-J -no-pad");
    images::xiso(&folder, "tree", "x.iso", 0);
    let [rock_ridge, joliet, xbox] = ["r.iso", "j.iso", "x.iso"].map(|name| folder.read(name));
    for image in [images::cso(&joliet, 2048, 0), rock_ridge, joliet, xbox] {
        let (used, mut refused) = (Vec::from_iter((0..image.len()).filter(|&at| !b"\0 \xFF".contains(&image[at]))), 0);
        for seed in 0..400_u32 {
            let random = crc32fast::hash(&seed.to_le_bytes()) as usize;
            let path = folder.write("bad.iso", with(&image, used[random % used.len()], &[(random >> 24) as u8]));
            let files = formats::files();
            let is_whole =
                files.container(&path).is_ok() && files.walk(&path).iter().all(|file| files.read(file).is_ok());
            refused += usize::from(!is_whole);
        }
        assert!((1..400).contains(&refused), "{refused}");
    }
}

#[test]
fn an_image_that_does_not_open_is_named_and_fails_its_folder() {
    let folder = disc();
    let chd = folder.write("tree/game.chd", b"MComprHD");
    std::fs::File::options().write(true).open(chd).unwrap().set_len(3 << 30).unwrap();
    for line in ["inspect tree/game.chd".into(), format!("capture tree/game.chd/{ENVIRO} -o a.png")] {
        assert_has(&folder.run(2, &line), &["a CHD disc image", "chdman"]);
    }
    folder.write("tree/cut.iso", [0; 100]);
    folder.write("other/a.txt", "nothing to check");
    images::iso(&folder, "other", "tree/other.iso", "");
    let said =
        ["failed: tree/game.chd", "failed: tree/cut.iso", "other.iso holds nothing to check", "3 of 5 files pass"];
    assert_has(&folder.run(1, "check tree"), &said);
    folder.write("raw.bin", [&[0][..], &[0xFF; 10], &[0; 5000]].concat());
    assert_has(&folder.run(2, "inspect raw.bin"), &["raw sectors"]);
}
