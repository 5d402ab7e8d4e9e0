//! Stores new light in copies of a track's files, which keep their sizes and every other byte.

use glam::Vec3;

use super::layout::{Layout, Machine};
use super::placement::TINT;
use super::{DataFile, Mesh, Placement, Probe, TrackFile};
use crate::diag::{Diagnostic, Result};
use crate::formats::burnout::geometry::psp;
use crate::formats::burnout::input::{is_packed, values};

/// The brightest tint. The game makes a byte of it, of which 64 is 1.
const MAX_TINT: f32 = 255.0 / 64.0;

impl TrackFile {
    /// Copies of the two files, to store new light in. Fails for a packed file, which could not keep its size.
    pub fn rewrite(&self) -> Result<Rewrite> {
        if is_packed(&self.static_file.bytes) {
            let error = Diagnostic::error("the file is packed, so it cannot be changed and keep its size");
            return Err(error.in_file(&self.static_file.path));
        }
        let (static_bytes, streamed_bytes) = (self.static_file.bytes.clone(), self.streamed_file.bytes.clone());
        Ok(Rewrite { static_bytes, streamed_bytes, layout: self.layout })
    }

    /// What is read back after [`Rewrite::set_color`].
    pub fn nearest_color(&self, rgb: [u8; 3]) -> [u8; 3] {
        if self.layout.machine != Machine::Psp {
            return rgb;
        }
        let [r, g, b, _] = psp::widen(psp::narrow(rgb));
        [r, g, b]
    }

    /// What is read back after [`Rewrite::set_tint`] has changed a tint.
    pub fn nearest_tint(&self, tint: Vec3) -> Vec3 {
        self.layout.tint_scale().map_or(Vec3::ONE, |scale| stored_tint(tint, scale) * scale)
    }
}

fn stored_tint(tint: Vec3, scale: f32) -> Vec3 {
    tint.map(|level| if level.is_nan() { 0.0 } else { level.clamp(0.0, MAX_TINT) / scale })
}

/// Copies of a track's files. Storing what was read changes no byte. Meshes may share a vertex, and units a prop;
/// of two changes to one, the last stays.
pub struct Rewrite {
    pub static_bytes: Vec<u8>,
    pub streamed_bytes: Vec<u8>,
    layout: Layout,
}

impl Rewrite {
    fn bytes(&mut self, file: DataFile, offset: u32) -> &mut [u8] {
        let bytes = if file == DataFile::Static { &mut self.static_bytes } else { &mut self.streamed_bytes };
        &mut bytes[offset as usize..]
    }

    /// Stores the colour of a vertex that has one, and leaves its alpha.
    pub fn set_color(&mut self, mesh: &Mesh, vertex: usize, rgb @ [r, g, b]: [u8; 3]) {
        let machine = self.layout.machine;
        let bytes = self.bytes(mesh.file, mesh.color_offsets[vertex]);
        match machine {
            Machine::Ps2 => bytes[..3].copy_from_slice(&rgb),
            Machine::Xbox => bytes[..3].copy_from_slice(&[b, g, r]),
            Machine::Psp => {
                let color = values::<u16>(bytes, 0) & 0x8000 | psp::narrow(rgb);
                bytes[..2].copy_from_slice(&color.to_le_bytes());
            }
        }
    }

    /// Does nothing to a placement without an address.
    pub fn set_tint(&mut self, placement: &Placement, tint: Vec3) {
        let (Some(address), Some(scale)) = (placement.address, self.layout.tint_scale()) else { return };
        // Scaling there and back may not give the same bits.
        if tint == placement.tint {
            return;
        }
        let bytes = self.bytes(address.file, address.offset);
        for (offset, level) in TINT.into_iter().zip(stored_tint(tint, scale).to_array()) {
            bytes[offset..offset + 4].copy_from_slice(&level.to_le_bytes());
        }
    }

    pub fn set_probe(&mut self, probe: &Probe, coefficients: [i8; 9]) {
        self.bytes(probe.address.file, probe.address.offset)[..9].copy_from_slice(&coefficients.map(i8::cast_unsigned));
    }
}
