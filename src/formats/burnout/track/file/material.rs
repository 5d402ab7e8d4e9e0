//! A track's textures and materials.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::layout::{Layout, Machine};
use super::{Alpha, Material, Shading, Texture};
use crate::diag::Result;
use crate::formats::burnout::input::Input;
use crate::formats::burnout::texture;

const BLENDS: u16 = 0x01;
const CUTS_OUT: u16 = 0x10;
const TWO_SIDED: u16 = 0x20;
const GATED: u16 = 0x40;
const SCROLLS: u16 = 0x200;
const NO_DEPTH_WRITE: u16 = 0x400;
const ADDS: u16 = 0x2000;

/// The offset of each texture's record.
pub fn texture_offsets(file: Input) -> Result<Vec<usize>> {
    let entries = file.list(0x18, 0, file.u16(0x16, "the texture count")?.into(), 4, "the list of textures")?;
    entries.into_iter().map(|entry| file.follow(entry, 0, "the texture")).collect()
}

pub fn textures(file: Input, layout: Layout, offsets: &[usize]) -> Result<Vec<Texture>> {
    let records: Result<Vec<_>> = offsets.iter().map(|&at| texture::top_level(file, layout.platform(), at)).collect();
    Ok(records?.into_par_iter().map(|it| Texture { image: Arc::new(it.decode(file.data)) }).collect())
}

/// Each material, and the number of its shader.
pub fn materials(file: Input, layout: Layout, textures: &[usize]) -> Result<Vec<(Material, u32)>> {
    let textures = textures.iter().copied().zip(0..).collect();
    let records = file.list(0x08, 0, file.u16(0x0C, "the material count")?.into(), 0x28, "the list of materials")?;
    records.into_iter().map(|at| Ok((read(file, layout, at, &textures)?, file.u32(at, "the shader")?))).collect()
}

fn read(file: Input, layout: Layout, at: usize, textures: &HashMap<usize, usize>) -> Result<Material> {
    let (shader, flags) = (file.u32(at, "the shader")?, file.u16(at + 0x24, "the flags")?);
    let has = |flag: u16| flags & flag != 0;
    let shading = match (layout.machine, shader) {
        (Machine::Ps2, 1) | (Machine::Xbox, 1 | 7) => Shading::Highlights,
        (Machine::Ps2 | Machine::Xbox, 2) => Shading::Reflected,
        (Machine::Ps2, 3) => Shading::Wires,
        (Machine::Xbox, 10) => Shading::Lamp,
        _ => Shading::Plain,
    };
    let frames = frames(file, layout, at, textures)?;
    let (is_animated, is_shiny) = (frames.len() > 1, shading != Shading::Plain);
    let scrolls = has(SCROLLS) && !is_animated;
    let value = |is_used: bool, offset: usize, field| if is_used { file.float(at + offset, field) } else { Ok(0.0) };
    let alpha = match layout.machine {
        Machine::Ps2 => ps2_alpha(file, at)?,
        Machine::Xbox if layout.is_later && has(ADDS) => Alpha::Additive,
        Machine::Xbox => {
            let scale = value(has(BLENDS), 0x20, "the alpha's scale")?.clamp(0.0, 1.0);
            let has_texel_alpha = matches!(shader, 1 | 6 | 8 | 9 | 10);
            match (has(BLENDS), has_texel_alpha) {
                (true, true) => Alpha::Blend(scale),
                (true, false) => Alpha::Constant(scale),
                (false, true) if has(CUTS_OUT) => Alpha::Cutout(64.0 / 255.0),
                (false, _) => Alpha::Opaque,
            }
        }
        Machine::Psp if has(BLENDS) => Alpha::Blend(1.0),
        Machine::Psp if has(CUTS_OUT) => Alpha::Cutout(16.0 / 255.0),
        Machine::Psp => Alpha::Opaque,
    };
    let is_ps2 = layout.machine == Machine::Ps2;
    Ok(Material {
        shading,
        specular_strength: value(is_shiny, 0x04, "the specular strength")?,
        specular_exponent: value(is_shiny, 0x08, "the specular exponent")?,
        is_gated: shading == Shading::Highlights && (is_ps2 || has(GATED)),
        frames,
        seconds_per_frame: value(is_animated, 0x14, "the time of a frame")?.max(0.0),
        // The game never moves a texture backwards.
        scroll_speed: value(scrolls, 0x14, "the scroll's speed")?.max(0.0),
        scroll_step: value(scrolls, 0x18, "the scroll's step")?.max(0.0),
        is_two_sided: has(TWO_SIDED)
            || matches!((layout.machine, shader), (Machine::Ps2, 4 | 5) | (Machine::Psp, 8 | 9)),
        alpha,
        uses_vertex_alpha: is_ps2 && matches!(shader, 0 | 6) && !matches!(alpha, Alpha::Opaque | Alpha::Constant(_)),
        writes_depth: if is_ps2 { shading != Shading::Wires } else { !has(NO_DEPTH_WRITE) },
    })
}

/// A PS2 material holds the values of the graphics chip's TEST and ALPHA registers.
fn ps2_alpha(file: Input, at: usize) -> Result<Alpha> {
    let cuts_out = file.u32(at + 0x20, "the alpha test")? == 0x5000D;
    let opacity = file.u8(at + 0x27, "the opacity")?;
    Ok(match file.u8(at + 0x26, "the blend")? {
        0x44 => Alpha::Blend(1.0),
        0x48 | 0x68 => Alpha::Additive,
        _ if cuts_out => Alpha::Cutout(1.0 / 128.0),
        0x64 if opacity < 0x80 => Alpha::Constant(f32::from(opacity) / 128.0),
        _ => Alpha::Opaque,
    })
}

fn frames(file: Input, layout: Layout, at: usize, textures: &HashMap<usize, usize>) -> Result<Vec<usize>> {
    let has_list = file.u32(at + 0x0C, "the material's textures")? != 0;
    let count = if has_list { file.u8(at + 0x11, "the frame count")?.into() } else { 0 };
    let mut frames = Vec::new();
    for entry in file.list(at + 0x0C, at, count, 4, "the material's list of textures")? {
        let target = file.follow(entry, at, "the material's texture")?;
        match textures.get(&target) {
            Some(&index) => frames.push(index),
            // Legends' untextured materials have an entry that leads back into the materials.
            None if layout.machine == Machine::Psp => {}
            None => return Err(file.error(entry, format!("the material names 0x{target:X}, where no texture starts"))),
        }
    }
    Ok(frames)
}
