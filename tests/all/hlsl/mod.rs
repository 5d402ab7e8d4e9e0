//! HLSL and Direct3D 9 bytecode.

mod budget;
pub mod bytecode;
pub mod containers;
mod effects;
mod fit;
mod language;
mod outside;
mod random;

use std::path::{Path, PathBuf};

use crate::support::*;

fn data(name: &str) -> PathBuf {
    root().join("tests/data/hlsl").join(name)
}

/// The files directly in `folder` that have an extension.
fn listed(folder: &Path, extension: &str) -> Vec<PathBuf> {
    files_below(folder, extension).into_iter().filter(|path| path.parent() == Some(folder)).collect()
}

/// The colour that a sample states after `expect:`.
pub fn stated(path: &Path) -> [f32; 3] {
    let text = std::fs::read_to_string(path).unwrap();
    let mut numbers = text.split_once("expect:").unwrap().1.split_whitespace().map(|word| word.parse().unwrap());
    [(); 3].map(|()| numbers.next().unwrap())
}

/// Draws a pixel shader with `flags` from its source and from our bytecode, and holds both to `expected`, from 0 to 1.
#[track_caller]
fn assert_draws(source: &str, profile: &str, flags: &str, expected: [f32; 3]) {
    let folder = folder();
    folder.write("a.hlsl", source);
    folder.run(0, &format!("fxc /T {profile} /Gec /Fo a.pso a.hlsl"));
    for file in ["a.hlsl", "a.pso"] {
        let image = folder.draw(&format!("@{file} --size 16x16 {flags}"));
        assert_near(middle(&image), expected.map(|channel| channel * 255.0), 1.0, &format!("{file} of {source}"));
    }
}
