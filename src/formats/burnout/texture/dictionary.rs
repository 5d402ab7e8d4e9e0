//! Texture dictionaries, such as `Data/Global.txd`, which holds what all cars share.

use std::path::Path;

use image::RgbaImage;

use crate::diag::Result;
use crate::formats::burnout::input::{self, Input};

const SIGNATURE: [u8; 8] = 0xBCDE_ED81_543C_0000_u64.to_le_bytes();

/// The first texture that has `name`, in any letter case.
pub fn find(path: &Path, bytes: &[u8], name: &str) -> Result<Option<RgbaImage>> {
    let budget = input::budget(bytes.len());
    let file = Input::new(path, bytes, &budget);
    if !bytes.starts_with(&SIGNATURE) {
        return Err(file.error(0, "this is not a texture dictionary for PS2, Xbox or PSP"));
    }
    for entry in file.list(0x0C, 0, file.u32(0x08, "the texture count")? as usize, 16, "the list of textures")? {
        let at = file.follow(entry + 8, 0, "the texture")?;
        let platform = super::platform(*file, at)?;
        if super::name(*file, platform, at)?.eq_ignore_ascii_case(name) {
            return Ok(super::in_each_palette(file, platform, at)?.into_iter().next());
        }
    }
    Ok(None)
}
