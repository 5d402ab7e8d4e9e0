//! Disc images: reading them, the games in them, and writing changed copies.

mod damaged;
pub mod images;
mod reading;
mod writing;

use crate::support::*;

const ENVIRO: &str = "Tracks/US/C3_V1/enviro.dat";

/// A folder with `tree`, and that as `a.iso`. It has two ENVIRO.DAT files and a shader, but no track.
fn disc() -> Folder {
    let folder = folder();
    folder.write(&format!("tree/{ENVIRO}"), sample_bytes("ps2"));
    folder.write("tree/Tracks/EU/C1_V1/enviro.dat", sample_bytes("ps2"));
    folder.write("tree/red.fs", "void main() { gl_FragColor = vec4(1, 0, 0, 1); }");
    images::iso(&folder, "tree", "a.iso", "-V SLUS_21050");
    folder
}

/// Where `part` first stands in `bytes`.
fn position(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|window| window == part).unwrap()
}
