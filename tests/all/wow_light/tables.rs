//! Writes small tables of light, and reads any table back as numbers.

use std::collections::BTreeMap;

use crate::support::*;
use crate::wfx::game_files::{Creature, texture};

pub const NAMES: [&str; 5] =
    ["Light.dbc", "LightParams.dbc", "LightIntBand.dbc", "LightFloatBand.dbc", "LightSkybox.dbc"];
/// Lies after the last key of every band.
pub const LEFTOVER: u32 = 0xCCCC_CCCC;
/// The six colours of the dome, from the top, all day.
pub const SKY: [u32; 6] = [0x00_1F49, 0x30_A0D0, 0x90_D0F0, 0xF0_C060, 0xB0_4020, 0x4D_788F];

pub fn dbc(rows: &[Vec<u32>], strings: &[u8]) -> Vec<u8> {
    let header = [rows.len(), rows[0].len(), 4 * rows[0].len(), strings.len()].map(|number| number as u32);
    [b"WDBC", bytemuck::cast_slice(&header), bytemuck::cast_slice(&rows.concat()), strings].concat()
}

pub fn rows(bytes: &[u8]) -> BTreeMap<u32, Vec<u32>> {
    let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)));
    let (count, fields) = (words[1] as usize, words[2] as usize);
    words[5..5 + count * fields].chunks(fields).map(|row| (row[0], row.to_vec())).collect()
}

/// Each key is an hour and a word.
pub fn band(id: u32, keys: &[(u32, u32)]) -> Vec<u32> {
    let mut row = [vec![id, keys.len() as u32], vec![LEFTOVER; 32]].concat();
    for (index, (hour, word)) in keys.iter().enumerate() {
        (row[2 + index], row[18 + index]) = (120 * hour, *word);
    }
    row
}

/// Lights 1 and 5 share parameters 12, and light 1 has 3 under water. Light 7 lies on map 571. Light 9 has a skybox
/// that replaces the dome, and light 10 the same over the dome. Ids have gaps, and are not in order.
pub fn write(folder: &Folder, place: &str) {
    let bits = f32::to_bits;
    let light = |id, map, x: f32, params, underwater| {
        [vec![id, map, bits(x), bits(x), bits(x), bits(360.0), bits(720.0), params, underwater], vec![0; 6]].concat()
    };
    let lights = [
        light(5, 0, 3600.0, 12, 0),
        light(1, 0, 0.0, 12, 3),
        light(7, 571, 0.0, 14, 0),
        light(9, 0, 72.0, 20, 0),
        light(10, 0, 9.0, 21, 0),
    ];
    let (mut params, mut colors, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
    for (id, skybox) in [(12, 0), (3, 0), (14, 0), (20, 4), (21, 6)] {
        params.push([vec![id, 1, skybox, 0], [0.5, 0.25, 1.0, 0.75, 1.0].map(bits).into()].concat());
        colors.extend((0..18).map(|index| {
            let keys = match index {
                0 => vec![(6, 0xFF20_4060), (12, 0xFF_8800), (22, 0x40_0080)],
                1 => vec![(12, if id == 3 { 0x10_2030 } else { 0x68_829A })],
                2..=7 => vec![(0, SKY[index as usize - 2])],
                9 => vec![(0, 0x80_4020)],
                12 => vec![(0, 0xC0_C0C0)],
                _ => Vec::new(),
            };
            band(18 * (id - 1) + 1 + index, &keys)
        }));
        numbers.extend((0..6).map(|index| {
            let keys = match index {
                0 if id == 14 => vec![(0, bits(36.0 * 300.0))],
                0 => vec![(0, bits(18000.0)), (12, bits(18000.0)), (22, bits(17333.334))],
                1 => vec![(0, bits(0.25))],
                _ => Vec::new(),
            };
            band(6 * (id - 1) + 1 + index, &keys)
        }));
    }
    let skyboxes = dbc(&[vec![4, 1, 0], vec![6, 1, 2]], b"\0Environments\\Stars\\Box.mdx\0");
    let all = [dbc(&lights, b"\0"), dbc(&params, b"\0"), dbc(&colors, b"\0"), dbc(&numbers, b"\0"), skyboxes];
    NAMES.iter().zip(all).for_each(|(name, bytes)| _ = folder.write(&format!("{place}{name}"), bytes));
}

/// An unlit square of side 2, which stands 4 yards along -Z.
pub fn write_skybox(folder: &Folder, place: &str) {
    let model =
        Creature { flags: 1, textures: vec!["Environments\\Stars\\Box.blp"], depth: 4.0, ..Creature::default() };
    model.write(folder, &format!("{place}Environments/Stars/Box"));
    texture(folder, &format!("{place}Environments/Stars/Box.blp"), &[[200, 10, 90, 255]]);
}

pub fn with_tables() -> Folder {
    let folder = folder();
    write(&folder, "");
    folder
}

pub fn channels(color: u32) -> [f32; 3] {
    [16, 8, 0].map(|shift| (color >> shift & 255) as f32)
}
