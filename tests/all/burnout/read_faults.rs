//! Tracks and cars that are cut short, damaged, packed, incomplete or of another game.

use std::io::Write;
use std::path::PathBuf;

use glam::Vec3;
use slicelight::diag::Result;
use slicelight::formats::burnout::car::file::CarFile;
use slicelight::formats::burnout::texture::dictionary;
use slicelight::formats::burnout::track::file::TrackFile;

use super::generate::{self, Car, Circuit, Mesh, Platform, Track};
use super::read::{meshes, platforms, read_car, try_read};
use crate::random::{Random, seeds};
use crate::support::*;

const STATIC: usize = 0;
const STREAMED: usize = 1;
const GAME_DATA: usize = 2;
const NAMES: [&str; 3] = ["static.dat", "streamed.dat", "Gamedata.bgd"];

/// A track's files in memory.
#[derive(Clone)]
struct Stored([Vec<u8>; 3]);

fn word(bytes: &[u8], at: usize) -> usize {
    u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize
}

fn with(bytes: &[u8], at: usize, new: &[u8]) -> Vec<u8> {
    [&bytes[..at], new, &bytes[at + new.len()..]].concat()
}

fn packed(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Two units of a circuit.
fn small() -> Track {
    let mut track = Circuit::new(8, 100).track();
    track.units.truncate(2);
    track.textures.fill(generate::solid([9; 4]));
    track.backdrops = vec![vec![Mesh::quad(1, Vec3::ZERO, Vec3::X, Vec3::Y)]];
    track
}

impl Stored {
    fn new(track: &Track, platform: Platform) -> Self {
        let (static_file, streamed_file) = track.files(platform);
        Self([static_file, streamed_file, track.game_data(platform)])
    }

    fn word(&self, file: usize, at: usize) -> usize {
        word(&self.0[file], at)
    }

    fn replaced(&self, file: usize, bytes: Vec<u8>) -> Self {
        let mut copy = self.clone();
        copy.0[file] = bytes;
        copy
    }

    fn with(&self, file: usize, at: usize, new: &[u8]) -> Self {
        self.replaced(file, with(&self.0[file], at, new))
    }

    fn read(&self) -> Result<(TrackFile, Vec<String>)> {
        let folder = folder();
        for (name, bytes) in NAMES.iter().zip(&self.0) {
            folder.write(name, bytes);
        }
        try_read(&folder.path(""))
    }

    /// With `new` at `at`, the track is refused at `place` in that file.
    #[track_caller]
    fn assert_refused(&self, file: usize, at: usize, new: &[u8], place: usize, message: &str) {
        let error = self.with(file, at, new).read().expect_err("the track is read").to_string();
        assert_has(&error, &[&located(NAMES[file], place), message]);
    }
}

fn located(name: &str, offset: usize) -> String {
    slicelight::diag::Place::byte(&PathBuf::from(name), offset).to_string()
}

#[test]
fn a_track_is_held_against_its_own_redundancy() {
    let track = Stored::new(&small(), Platform::Ps2);
    let (materials, units) = (track.word(STATIC, 8), track.word(STATIC, 0x58));
    track.assert_refused(STATIC, 6, &[1], 4, "the file states a size of");
    let frames = materials + track.word(STATIC, materials + 0x0C);
    track.assert_refused(STATIC, frames, &[4, 0, 0, 0], frames, "where no texture starts");
    track.assert_refused(STATIC, materials + 8, &f32::NAN.to_le_bytes(), materials + 8, "exponent holds NaN");
    track.assert_refused(STATIC, 0x24, &[0, 0, 0, 0x80], 0x24, "leads outside the file");

    let second = track.word(STATIC, units + 16);
    track.assert_refused(STREAMED, second + 4, &[0], second + 4, "unit number is 0, but must be 1");
    track.assert_refused(STREAMED, 8, &[1], 8, "the block's size is");
    track.assert_refused(STREAMED, 0x61, &[84], 0x61, "the slot count is 84");
    track.assert_refused(STREAMED, 0x64, &[1], 0x64, "names backdrop 1, but there are only 1");
    track.assert_refused(STREAMED, 0x76, &[9], 0x76, "names material 9, but there are only 9");
    // The first unit's own row is its sixth, and its four meshes have the slots from 1 on.
    let row = 0x11A + 5 * 0xA9;
    track.assert_refused(STREAMED, row, &[1], 0x11A, "no row for the unit itself");
    track.assert_refused(STREAMED, row + 4, &[0xFF], row + 3, "gives mesh 3 no material");
    track.assert_refused(STREAMED, row + 5, &[3], row + 5, "mesh 3, which already has a material");
    track.assert_refused(STREAMED, row + 4, &[4], row + 4, "names mesh 4, but there are only 4");

    // The first mesh that is stored is a wire.
    let mesh = 0x50 + track.word(STREAMED, 0x54);
    let packet = mesh + track.word(STREAMED, mesh + 0x0C);
    track.assert_refused(STREAMED, packet + 3, &[0x10], packet, "the packet's tag");
    track.assert_refused(STREAMED, packet + 0x13, &[0x4A], packet + 0x10, "unknown command 0x4A");
    track.assert_refused(STREAMED, packet, &[2], packet + 0x1C, "runs past the end of its packet");
    track.assert_refused(STREAMED, packet, &[3], packet + 0x1C, "ends within this batch");
    track.assert_refused(
        STREAMED,
        packet + 0x60,
        &[4],
        packet + 0x1C,
        "unpacks 2 elements, but its batch of 4 needs 4",
    );
    track.assert_refused(STREAMED, packet + 0x20, &1e30_f32.to_le_bytes(), mesh, "a vertex at 1e30");

    let coarse = track.word(STATIC, units + 4);
    let leaf = coarse + track.word(STREAMED, coarse + 0x90) + 0x30;
    let polygon = leaf + track.word(STREAMED, leaf);
    track.assert_refused(STREAMED, polygon + 1, &[32], polygon + 1, "names vertex 32, but there are only 32");
    track.assert_refused(STREAMED, polygon + 6, &[30], coarse + 0x94, "31 probes, which run into its tree");
}

#[test]
fn xbox_indices_and_psp_strips_must_fit_their_vertices() {
    let track = Stored::new(&small(), Platform::Xbox);
    let mesh = 0x50 + track.word(STREAMED, 0x5C);
    let indices = mesh + track.word(STREAMED, mesh + 0x88);
    let count = (indices - 0x50 - track.word(STREAMED, 0x54)) / 28;
    track.assert_refused(STREAMED, indices + 2, &[count as u8], indices + 2, &format!("there are only {count}"));
    track.assert_refused(STREAMED, mesh + 0x80, &[5], mesh + 0x80, "the mesh's kind is 5");
    track.assert_refused(STREAMED, mesh + 0x8C, &[0], mesh + 0x8C, "already has a material");

    let track = Stored::new(&small(), Platform::Legends);
    let mesh = 0x50 + track.word(STREAMED, 0x50);
    let commands = mesh + track.word(STREAMED, mesh + 0x8C);
    track.assert_refused(STREAMED, commands, &[4], mesh + 0x44, "has 2 vertices, but its strips use 4");
    track.assert_refused(STREAMED, commands + 3, &[8], commands, "neither a strip nor lines");
}

#[test]
fn what_is_only_inferred_is_left_out_if_it_does_not_fit() {
    let (legends, warnings) = Stored::new(&small(), Platform::Legends).with(STREAMED, 0x61, &[0]).read().unwrap();
    assert_eq!((legends.units[0].fine.len(), &legends.units[0].backdrops), (4, &None));
    assert_eq!((&legends.units[1].backdrops, warnings.len()), (&Some(vec![0]), 0));

    // The coarse mesh has the second unit's third slot.
    let track = Stored::new(&small(), Platform::RevengePs2);
    let second = track.word(STATIC, track.word(STATIC, 0x5C) + 16);
    let (revenge, warnings) = track.with(STREAMED, second + 0x150 + 17 + 6 + 2 * 0x30, &[0xFF]).read().unwrap();
    assert_eq!(revenge.units.iter().map(|it| [it.fine.len(), it.coarse.len()]).collect::<Vec<_>>(), [[4, 1], [4, 0]]);
    assert_has(&warnings.concat(), &["streamed.dat", "without its coarse meshes"]);
}

#[test]
fn a_track_needs_neither_units_nor_lanes() {
    let described = Track { lanes: Vec::new(), ..small() };
    for platform in platforms() {
        let (track, warnings) = try_read(&described.write(platform, &folder().path(""), "t")).unwrap();
        assert_eq!((track.units.len(), track.lanes.len(), warnings.len()), (2, 0, 0));
        let (track, warnings) = Stored::new(&Track { units: Vec::new(), ..small() }, platform).read().unwrap();
        assert_eq!((track.streamed_file.bytes.len(), track.backdrops.len(), warnings.len()), (0, 1, 0));

        let whole = Stored::new(&small(), platform);
        let (track, warnings) = whole.replaced(STREAMED, Vec::new()).read().unwrap();
        assert!(track.units.iter().all(|unit| unit.fine.is_empty()));
        assert_has(&warnings.concat(), &["streamed.dat", "the file is empty"]);
        let (track, warnings) = whole.replaced(GAME_DATA, whole.0[GAME_DATA][..0x1200].into()).read().unwrap();
        assert!(track.lanes.is_empty());
        assert_has(&warnings.concat(), &["Gamedata.bgd", "without its lanes"]);
    }
}

#[test]
fn packed_files_are_read_but_not_rewritten() {
    let whole = Stored::new(&small(), Platform::Ps2);
    let (plain, bytes) = (whole.read().unwrap().0, packed(&whole.0[STATIC]));
    let track = whole.replaced(STATIC, bytes.clone()).read().unwrap().0;
    assert!(meshes(&track).eq(meshes(&plain)));
    assert_has(&track.rewrite().err().unwrap().to_string(), &["static.dat", "packed"]);
    let error = whole.replaced(STATIC, bytes[..200].into()).read().err().unwrap().to_string();
    assert_has(&error, &[&located("static.dat", 200), "cannot unpack"]);

    let bytes = Car::sample().file(Platform::Xbox);
    assert!(CarFile::has_signature(&packed(&bytes)));
    assert_eq!(read_car(&packed(&bytes)).unwrap().body, read_car(&bytes).unwrap().body);
    assert_has(&read_car(&packed(&vec![0; 65 << 20])).unwrap_err().to_string(), &["the limit of 64 MiB"]);
}

#[test]
fn other_games_are_refused_by_name() {
    let track = Stored::new(&small(), Platform::Xbox);
    track.assert_refused(STATIC, 0, &[0, 0, 0, 0x35], 0, "Xbox 360");
    track.assert_refused(STATIC, 0, &[0x25], 0, "the version is 0x25");
    track.assert_refused(STATIC, 0, &[0x30], 0, "the version is 0x30");
    let car = Car::sample().file(Platform::Ps2);
    for (version, name) in
        [([0, 0, 0, 0x23], "Xbox 360"), ([0x1D, 0, 0, 0], "Revenge or Dominator"), (*b"glTF", "0x17")]
    {
        let other = with(&car, 0, &version);
        assert!(!CarFile::has_signature(&other));
        assert_has(&read_car(&other).unwrap_err().to_string(), &["Car1.bgv", name]);
    }
}

#[test]
fn offsets_that_name_one_record_again_and_again_are_refused() {
    let track = Stored::new(&small(), Platform::Ps2);
    let (end, texture) = (track.0[STATIC].len(), track.word(STATIC, track.word(STATIC, 0x18)) as u32);
    let bytes = [track.0[STATIC].clone(), texture.to_le_bytes().repeat(0x4000)].concat();
    let bytes = with(&with(&bytes, 0x16, &[0, 0x40]), 0x18, &(end as u32).to_le_bytes());
    let error = track.replaced(STATIC, bytes).read().err().unwrap().to_string();
    assert_has(&error, &["static.dat", "more than the limit of 1 MiB"]);
}

#[test]
fn a_file_that_is_cut_short_is_refused_with_its_place() {
    let cuts = |bytes: &[u8]| [1, 5, 0x61, bytes.len() / 3, bytes.len() - 1].map(|length| bytes[..length].to_vec());
    for platform in platforms() {
        let track = Stored::new(&small(), platform);
        // Revenge states no size, so its padding may be missing.
        let last = if track.word(STATIC, 4) == 0 { 4 } else { 5 };
        for (file, count) in [(STATIC, last), (STREAMED, 5)] {
            for cut in cuts(&track.0[file]).into_iter().take(count) {
                assert_has(&track.replaced(file, cut).read().err().unwrap().to_string(), &[NAMES[file], "0x"]);
            }
        }
    }
    for cut in Platform::FIRST.into_iter().flat_map(|platform| cuts(&Car::sample().file(platform))) {
        assert_has(&read_car(&cut).unwrap_err().to_string(), &["Car1.bgv", "0x", "truncated"]);
    }
}

/// Changes one of the words that hold something.
fn damaged(bytes: &[u8], random: &mut Random) -> Vec<u8> {
    let at = std::iter::repeat_with(|| 4 * random.below(bytes.len() / 4)).find(|&at| word(bytes, at) != 0).unwrap();
    let old = word(bytes, at) as u32;
    let flipped = old ^ 1 << random.below(32);
    let new = random.pick(&[0, u32::MAX, 0x7FFF_FFFF, 0xFFFF, old.wrapping_add(1), old.wrapping_sub(16), flipped]);
    with(bytes, at, &new.to_le_bytes())
}

#[test]
fn damaged_files_are_refused_with_a_place_or_read_in_range() {
    for (platform, seed) in platforms().zip(0..) {
        let (mut random, whole, mut refused) = (Random(seed), Stored::new(&small(), platform), 0);
        for _ in 0..seeds(150) {
            let file = random.pick(&[STATIC, STATIC, STREAMED, STREAMED, GAME_DATA]);
            match whole.replaced(file, damaged(&whole.0[file], &mut random)).read() {
                Ok((track, _)) => assert!(meshes(&track).all(|mesh| {
                    mesh.material < track.materials.len()
                        && mesh.indices.iter().all(|&it| mesh.positions[it as usize].is_finite())
                })),
                Err(error) => {
                    assert_has(&error.to_string(), &[".dat", "0x"]);
                    refused += 1;
                }
            }
        }
        assert!(refused > 0, "{platform:?}");
    }
    let texture = generate::solid([9; 4]);
    for (platform, seed) in Platform::FIRST.into_iter().zip(0..) {
        let (car, shared) = (Car::sample().file(platform), generate::dictionary(platform, &[("a", &texture)]));
        let mut random = Random(seed);
        for _ in 0..seeds(150) {
            let in_dictionary = dictionary::find("Global.txd".as_ref(), &damaged(&shared, &mut random), "a").err();
            for error in [read_car(&damaged(&car, &mut random)).err(), in_dictionary].into_iter().flatten() {
                assert_has(&error.to_string(), &["0x"]);
            }
        }
    }
}
