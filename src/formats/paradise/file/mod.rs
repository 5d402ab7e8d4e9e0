//! Burnout Paradise: Bundle 2 files, and the resources that shade and draw.
//!
//! An [`Archive`] is a bundle, or one resource that was taken out of one. It borrows the file's bytes and inflates a
//! block only when asked for it. Pointers inside a resource count from the start of its first block.

mod archive;
mod bundle;
mod constant;
pub mod geometry;
mod header;
pub mod keyframe;
mod loose;
mod material;
mod pc_shader;
mod read;
mod shader;
mod technique;
pub mod texture;
mod write;

use std::path::Path;

pub use self::archive::{Archive, Entry, Import, Platform, Type, short_name};
pub use self::bundle::is_bundle;
pub use self::constant::{Constant, Handle, Scope, jamcrc};
pub use self::material::Material;
pub use self::shader::{Sampler, Shader, Technique};
pub use self::write::Change;
use crate::codecs::bytes::{Bytes, Endian};
use crate::diag::{Report, Result};

impl<'a> Archive<'a> {
    /// Reads the header and tables, and inflates nothing.
    pub fn open(path: &'a Path, data: &'a [u8], report: &mut Report) -> Result<Self> {
        let file = Bytes { path, data, endian: Endian::Little };
        if bundle::is_bundle(data) { bundle::read(file, report) } else { loose::read(file) }
    }
}

/// What a file chiefly holds, which decides its part in a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Models,
    /// Techniques, shaders or materials.
    Shading,
    Keyframes,
    Other,
}

impl Holds {
    /// `None` for a file that is not of Paradise. A damaged or lookalike bundle is left for reading to refuse.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        let types = match bundle::is_bundle(bytes) {
            true => bundle::types(bytes),
            false => vec![loose::detect(bytes)?.0],
        };
        let has = |wanted: &[Type]| types.iter().any(|ty| wanted.contains(ty));
        Some(match () {
            () if has(&[Type::RENDERABLE, Type::MODEL, Type::INSTANCE_LIST]) => Self::Models,
            () if has(&[Type::SHADER, Type::MATERIAL]) => Self::Shading,
            () if has(&[Type::KEYFRAME]) => Self::Keyframes,
            () => Self::Other,
        })
    }
}
