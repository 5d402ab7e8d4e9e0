//! Texture records, with one level and as few bits as hold the colours.

use image::RgbaImage;
use indexmap::IndexSet;

use super::out::Out;
use super::{Machine, Platform};

/// Appends one record that shows each of `images` through a palette of its own, and returns its offset.
pub fn add(out: &mut Out, platform: Platform, name: &str, images: &[&RgbaImage]) -> usize {
    let (width, height) = (images[0].width() as usize, images[0].height() as usize);
    let mut colors = IndexSet::<Vec<[u8; 4]>>::new();
    let texel = |index: usize| images.iter().map(|image| image.as_chunks().0[index]).collect();
    let indices: Vec<usize> = (0..width * height).map(|index| colors.insert_full(texel(index)).0).collect();
    let machine = platform.machine();
    let bits = match colors.len() {
        ..=16 if machine != Machine::Xbox && width >= 32 && images.len() == 1 => 4,
        ..=256 => 8,
        _ => 32,
    };
    let stored = |[r, g, b, a]: [u8; 4]| match machine {
        Machine::Ps2 => [r, g, b, a.div_ceil(2)],
        Machine::Xbox if bits == 8 => [b, g, r, a],
        _ => [r, g, b, a],
    };
    let mut pixels = vec![0; width * height * bits / 8];
    for (texel, &index) in indices.iter().enumerate() {
        let place = place(machine, bits, [width, height], texel % width, texel / width);
        match bits {
            4 => pixels[place / 2] |= (index as u8) << (4 * (place % 2)),
            8 => pixels[place] = index as u8,
            _ => pixels[4 * place..][..4].copy_from_slice(&stored(colors[index][0])),
        }
    }
    let color = |image: usize, index| colors.get_index(index).map_or([0; 4], |color| stored(color[image]));
    let count = if bits == 32 { 0 } else { images.len() };
    let palettes: Vec<Vec<_>> = (0..count).map(|image| (0..1 << bits).map(|it| color(image, it)).collect()).collect();

    let at = out.reserve(if machine == Machine::Xbox { 0x80 } else { 0x110 });
    let pixels = out.add(&pixels);
    out.link(at + if machine == Machine::Psp { 0x38 } else { 0x04 }, at, pixels);
    let (name_at, count_at) = match machine {
        Machine::Ps2 => (0xA8, 0xA0),
        Machine::Xbox if platform.is_later() => (0x44, 0x66),
        Machine::Xbox => (0x48, 0x69),
        Machine::Psp => (0x8C, 0xB0),
    };
    out.put_all(at + name_at, name.as_bytes());
    out.u8(at + count_at, if machine == Machine::Psp { count.max(1) } else { count });
    let size = [width, height, bits].map(|it| it as u32);
    if machine == Machine::Xbox {
        let format: u32 = if bits == 8 { 0x0B } else { 0x3A };
        out.put(at, 0x0004_0001_u32);
        out.put(at + 0x0C, 0x29 | format << 8 | 1 << 16 | width.ilog2() << 20 | height.ilog2() << 24);
        out.put(at + 0x34, format);
        out.put_all(at + 0x38, &size[..if platform.is_later() { 2 } else { 3 }]);
        for (index, palette) in palettes.iter().enumerate() {
            let colors = out.add(palette);
            let record = out.add(&[0x0003_0001, (colors - at) as u32]);
            out.link(at + 0x14 + 4 * index, at, record);
        }
        return at;
    }
    out.put(at + 0x0C, size);
    if machine == Machine::Psp {
        out.u8(at + 0xB2, 1);
        out.u8(at + 0x104, 1);
    }
    if count > 0 {
        let palettes =
            if machine == Machine::Ps2 && bits == 8 { ps2_palettes(out, at, &palettes) } else { palettes.concat() };
        let palettes = out.add(&palettes);
        out.link(at + 0x08, at, palettes);
    }
    at
}

/// The index in memory of a texel.
fn place(machine: Machine, bits: usize, [width, height]: [usize; 2], x: usize, y: usize) -> usize {
    match machine {
        Machine::Ps2 if bits == 32 => y * width + x,
        Machine::Ps2 => {
            let column = x / 16 * 8 + (x + 4 * ((y / 2 + y / 4) % 2)) % 8;
            4 * ((y / 4 * 2 + y % 2) * width / 2 + column) + y / 2 % 2 + x / 8 % 2 * 2
        }
        Machine::Psp => {
            let across = 128 / bits;
            y / 8 * 8 * width + x / across * 8 * across + y % 8 * across + x % across
        }
        Machine::Xbox => {
            let sides = (0..12).flat_map(|bit| [(x, width, bit), (y, height, bit)]);
            let bits = sides.filter(|&(_, side, bit)| 1 << bit < side).map(|(value, _, bit)| value >> bit & 1);
            bits.enumerate().map(|(place, bit)| bit << place).sum()
        }
    }
}

/// Palettes of 256 as one picture, in one row of squares or two. Stores the block of video memory that each starts at.
fn ps2_palettes(out: &mut Out, at: usize, palettes: &[Vec<[u8; 4]>]) -> Vec<[u8; 4]> {
    const BLOCKS: [[usize; 4]; 2] = [[0, 4, 16, 20], [8, 12, 24, 28]];
    let across = if palettes.len() < 4 { palettes.len() } else { palettes.len().div_ceil(2) };
    let mut picture = vec![[0; 4]; 256 * across * palettes.len().div_ceil(across)];
    for (number, palette) in palettes.iter().enumerate() {
        let (column, row) = (number % across, number / across);
        out.u16(at + 0x90 + 2 * number, BLOCKS[row][column]);
        for (index, &color) in palette.iter().enumerate() {
            let place = if matches!(index & 0x18, 0x08 | 0x10) { index ^ 0x18 } else { index };
            picture[(16 * row + place / 16) * 16 * across + 16 * column + place % 16] = color;
        }
    }
    picture
}

/// A `.txd` file.
pub fn dictionary(platform: Platform, textures: &[(&str, &RgbaImage)]) -> Vec<u8> {
    let mut out = Out::default();
    out.add(&[0x543C_0000, 0xBCDE_ED81, textures.len() as u32, 0x10]);
    let entries = out.reserve(16 * textures.len());
    for (index, &(name, image)) in textures.iter().enumerate() {
        let record = add(&mut out, platform, name, &[image]);
        out.put(entries + 16 * index, [index as u32 + 1, 0, record as u32]);
    }
    out.close(None)
}
