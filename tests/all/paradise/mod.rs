//! Burnout Paradise: reading, drawing and editing.

pub mod build;
mod draw;
mod edit;
mod hlsl;
mod read;
mod real;
mod textures;

use crate::support::*;

const SPECULAR: &str = "Specular_Opaque_Singlesided_Default";

/// A folder that holds the sample bundle as `S.BNDL`, and its technique in both layouts as `x360.dat` and `seed.dat`.
fn samples() -> Folder {
    let folder = folder();
    for (name, sample) in
        [("S.BNDL", "SHADERS_x360.BNDL"), ("x360.dat", "technique_x360.dat"), ("seed.dat", "technique_seed_layout.dat")]
    {
        folder.write(name, std::fs::read(root().join("tests/data/paradise").join(sample)).unwrap());
    }
    folder
}

/// The item of a JSON list that has this name.
#[track_caller]
fn named<'a>(list: &'a serde_json::Value, name: &str) -> &'a serde_json::Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap_or_else(|| panic!("no {name} in {list}"))
}
