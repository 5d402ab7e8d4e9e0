//! Between a record's bytes and RGBA pixels, in both directions.

use std::collections::BTreeSet;
use std::ops::Range;

use ahash::AHashMap;
use image::{Rgba, RgbaImage, imageops};

use super::order::Grid;
use super::{Channels, Encoding, Level, Record};

impl Channels {
    fn bytes(self) -> usize {
        match self {
            Self::Alpha | Self::A8 => 1,
            Self::Rgb => 3,
            Self::Rgba | Self::Ps2Rgba | Self::Bgra | Self::Argb => 4,
        }
    }

    fn load(self, b: &[u8]) -> [u8; 4] {
        match self {
            Self::Rgba => [b[0], b[1], b[2], b[3]],
            Self::Ps2Rgba => [b[0], b[1], b[2], b[3].saturating_mul(2)],
            Self::Rgb => [b[0], b[1], b[2], 255],
            Self::Bgra => [b[2], b[1], b[0], b[3]],
            Self::Argb => [b[1], b[2], b[3], b[0]],
            Self::Alpha => [255, 255, 255, b[0]],
            Self::A8 => [0, 0, 0, b[0]],
        }
    }

    fn store(self, [r, g, b, a]: [u8; 4], to: &mut [u8]) {
        let stored = match self {
            Self::Rgba | Self::Rgb => [r, g, b, a],
            Self::Ps2Rgba => [r, g, b, a.div_ceil(2)],
            Self::Bgra => [b, g, r, a],
            Self::Argb | Self::Alpha | Self::A8 => [a, r, g, b],
        };
        to[..self.bytes()].copy_from_slice(&stored[..self.bytes()]);
    }
}

fn palette_entry(palette: usize, index: usize, exchanged: bool) -> usize {
    palette + 4 * if exchanged { (index & !0x18) | (index & 8) << 1 | (index & 16) >> 1 } else { index }
}

impl Record {
    fn grid(&self, level: Level) -> Grid {
        let (side, bits) = match self.encoding {
            Encoding::Direct(channels) => (1, 8 * channels.bytes()),
            Encoding::Paletted { bits, .. } => (1, bits),
            Encoding::Dxt { format, .. } => (4, 8 * format.block_size()),
        };
        Grid { width: level.width.div_ceil(side) as usize, height: level.height.div_ceil(side) as usize, bits }
    }

    /// The bytes of the file that hold `level`.
    pub fn extent(&self, level: Level) -> Range<usize> {
        level.offset..level.offset + self.order.bytes(self.grid(level))
    }

    /// The bit offset in the file of each pixel or block of a mip level, in row-major order.
    fn units(&self, level: Level) -> impl Iterator<Item = usize> {
        let (grid, order) = (self.grid(level), self.order);
        (0..grid.height)
            .flat_map(move |y| (0..grid.width).map(move |x| 8 * level.offset + order.position(grid, x, y) * grid.bits))
    }

    /// The file offset of each byte of a mip level's DXT blocks, in row-major order.
    fn block_bytes(&self, level: Level, swapped: bool) -> impl Iterator<Item = usize> {
        let size = self.grid(level).bits / 8;
        self.units(level).flat_map(move |bit| (0..size).map(move |byte| bit / 8 + (byte ^ usize::from(swapped))))
    }

    /// Decodes the top mip level from the file that the record was read from.
    pub fn decode(&self, file: &[u8]) -> RgbaImage {
        let level = self.levels[0];
        let mut image = RgbaImage::new(level.width, level.height);
        match self.encoding {
            Encoding::Direct(channels) => {
                for (pixel, bit) in image.pixels_mut().zip(self.units(level)) {
                    pixel.0 = channels.load(&file[bit / 8..]);
                }
            }
            Encoding::Paletted { bits, palette, channels, exchanged } => {
                let colors: Vec<_> = (0..1 << bits)
                    .map(|index| channels.load(&file[palette_entry(palette, index, exchanged)..]))
                    .collect();
                for (pixel, bit) in image.pixels_mut().zip(self.units(level)) {
                    pixel.0 = colors[usize::from(file[bit / 8] >> (bit % 8)) & (colors.len() - 1)];
                }
            }
            Encoding::Dxt { format, swapped } => {
                let (width, height, size) = (level.width as usize, level.height as usize, format.block_size());
                let (pixels, across) = (image.as_chunks_mut::<4>().0, width.div_ceil(4));
                for (index, bit) in self.units(level).enumerate() {
                    let mut stored = [0; 16];
                    stored[..size].copy_from_slice(&file[bit / 8..][..size]);
                    if swapped {
                        for pair in stored.as_chunks_mut::<2>().0.iter_mut() {
                            pair.reverse();
                        }
                    }
                    let (block, x, y) =
                        (format.decompress_block(&stored[..size]), index % across * 4, index / across * 4);
                    let columns = (width - x).min(4);
                    for (row, texels) in (y..height).zip(block.chunks(4)) {
                        pixels[row * width + x..][..columns].copy_from_slice(&texels[..columns]);
                    }
                }
            }
        }
        image
    }

    /// Encodes `image` into every mip level and the palette. Returns any warning for the user.
    pub fn encode(&self, file: &mut [u8], image: &RgbaImage) -> Vec<String> {
        let fit = |level: Level| imageops::resize(image, level.width, level.height, imageops::FilterType::Triangle);
        let mut quantizer = None;
        for &level in &self.levels {
            let pixels = fit(level);
            match self.encoding {
                Encoding::Direct(channels) => {
                    for (pixel, bit) in pixels.pixels().zip(self.units(level)) {
                        channels.store(pixel.0, &mut file[bit / 8..]);
                    }
                }
                Encoding::Paletted { bits, palette, channels, exchanged } => {
                    let colors: &Vec<[u8; 4]> = quantizer.get_or_insert_with(|| choose_palette(&pixels, 1 << bits));
                    for (index, &color) in colors.iter().enumerate() {
                        channels.store(color, &mut file[palette_entry(palette, index, exchanged)..]);
                    }
                    let (mask, mut known) = (u8::MAX >> (8 - bits), AHashMap::new());
                    for (pixel, bit) in pixels.pixels().zip(self.units(level)) {
                        let index = *known.entry(pixel.0).or_insert_with(|| nearest(colors, pixel));
                        file[bit / 8] = file[bit / 8] & !(mask << (bit % 8)) | index << (bit % 8);
                    }
                }
                Encoding::Dxt { format, swapped } => {
                    let (width, height) = (level.width as usize, level.height as usize);
                    let mut blocks = vec![0; format.compressed_size(width, height)];
                    format.compress(&pixels, width, height, texpresso::Params::default(), &mut blocks);
                    for (at, byte) in self.block_bytes(level, swapped).zip(blocks) {
                        file[at] = byte;
                    }
                }
            }
        }
        let resized = (image.dimensions() != (self.width(), self.height())).then(|| {
            format!(
                "the {}x{} image was resized to the slot's {}x{}",
                image.width(),
                image.height(),
                self.width(),
                self.height()
            )
        });
        let stale = self
            .unlocated_levels
            .then(|| format!("only the largest {} of its mip levels could be located and replaced", self.levels.len()));
        resized.into_iter().chain(stale).collect()
    }
}

/// The image's own colours where they fit, so that nothing is lost; otherwise a quantised set.
fn choose_palette(image: &RgbaImage, size: usize) -> Vec<[u8; 4]> {
    let distinct: BTreeSet<[u8; 4]> = image.pixels().map(|pixel| pixel.0).collect();
    if distinct.len() <= size {
        return distinct.into_iter().collect();
    }
    color_quant::NeuQuant::new(1, size, image).color_map_rgba().as_chunks().0.to_vec()
}

fn nearest(colors: &[[u8; 4]], pixel: &Rgba<u8>) -> u8 {
    let distance =
        |color: &[u8; 4]| color.iter().zip(pixel.0).map(|(&a, b)| u32::from(a.abs_diff(b)).pow(2)).sum::<u32>();
    // Packing the index in the low byte makes this a plain minimum, which the compiler vectorises.
    colors.iter().enumerate().map(|(index, color)| distance(color) << 8 | index as u32).min().unwrap_or(0) as u8
}
