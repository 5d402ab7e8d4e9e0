//! Texture swizzling and tiling: the order in which consoles store units, which are pixels or DXT blocks.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Row-major, with rows padded to a multiple of `align` units.
    Linear { align: usize },
    /// Indices as they lie when uploaded to the PS2's video memory as a 32-bit image.
    Ps2,
    /// Blocks of 16 bytes by 8 rows.
    Psp,
    /// Xbox: the bits of X and Y interleaved.
    Morton,
    /// Xbox 360: tiles of 32 by 32 units.
    Tiled,
}

/// A level's size in units, and a unit's size.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    pub bits: usize,
}

impl Order {
    /// The index in memory of the unit at `x`, `y`.
    pub fn position(self, grid: Grid, x: usize, y: usize) -> usize {
        match self {
            Self::Linear { align } => y * grid.width.next_multiple_of(align) + x,
            Self::Ps2 => {
                let row = 2 * (y >> 2) + (y & 1);
                let column = 8 * (x >> 4) + ((x + 4 * (((y >> 1) ^ (y >> 2)) & 1)) & 7);
                let lane = ((y >> 1) & 1) + ((x >> 2) & 2);
                // Narrow 4-bit textures are uploaded with rows of twice their length.
                let width = if grid.bits == 4 && grid.width <= 16 { 32 } else { grid.width.next_multiple_of(16) };
                4 * (row * width / 2 + column) + lane
            }
            Self::Psp => {
                let across = 128 / grid.bits;
                let block = (y / 8) * grid.width.div_ceil(across) + x / across;
                (block * 8 + y % 8) * across + x % across
            }
            Self::Morton => {
                // Once the shorter side runs out of bits, the longer side's follow in a row.
                let shared = grid.width.min(grid.height).next_power_of_two().ilog2();
                let low = (0..shared).map(|bit| ((x >> bit & 1) | (y >> bit & 1) << 1) << (2 * bit));
                low.sum::<usize>() | ((x | y) >> shared) << (2 * shared)
            }
            Self::Tiled => {
                let log_bytes = (grid.bits / 8).ilog2();
                let tile = (x / 32 + y / 32 * grid.width.div_ceil(32)) << (log_bytes + 7);
                let within = ((x & 7) + ((y & 6) << 2)) << log_bytes;
                let byte = tile + ((within & !15) << 1) + (within & 15) + ((y & 8) << (3 + log_bytes)) + ((y & 1) << 4);
                let bank = (((y & 8) >> 2) + (x >> 3)) & 3;
                (((byte & !511) << 3) + ((byte & 448) << 2) + (byte & 63) + ((y & 16) << 7) + (bank << 6)) >> log_bytes
            }
        }
    }

    /// The number of bytes up to the end of the last unit.
    pub fn bytes(self, grid: Grid) -> usize {
        // In every order the last unit lies within the last 32 rows and 128 columns.
        let (rows, left) = (grid.height.saturating_sub(32)..grid.height, grid.width.saturating_sub(128));
        let last = rows.flat_map(|y| (left..grid.width).map(move |x| self.position(grid, x, y))).max().unwrap_or(0);
        ((last + 1) * grid.bits).div_ceil(8)
    }
}
