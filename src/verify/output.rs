//! What a drawing leaves, as floats.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{UVec2, Vec4};
use image::RgbaImage;

use super::inputs::Inputs;
use crate::shader::Location;

/// What a drawing gives a shader, and what it keeps of its work. By default that is one colour target of 8 bits.
#[derive(Clone, Debug, Default)]
pub struct Probe {
    /// Whether colour targets hold floats. No pass may then blend.
    pub floats: bool,
    /// Whether every colour target is kept. There is then one pass.
    pub all_targets: bool,
    /// Those that the translation writes, if so.
    pub targets: Vec<u32>,
    pub depth: bool,
    /// If there are any, the colour targets hold these, and the fragment stage does not run.
    pub varyings: Vec<Option<Location>>,
    pub inputs: Inputs,
    /// The shader is told that the picture is this many times as large, and only every so many pixels are drawn.
    pub stride: Option<u32>,
    pub watch: Option<Watch>,
}

/// A variable of a fragment stage, at one statement that assigns it.
#[derive(Clone, Debug, PartialEq)]
pub struct Watched {
    pub name: String,
    pub lanes: usize,
    /// A file, and a byte of that statement. An input has none.
    pub place: Option<(PathBuf, usize)>,
}

/// Has OpenGL draw only one pixel, and give it the value of a variable in the place of its first colour.
#[derive(Clone, Debug)]
pub struct Watch {
    pub pixel: UVec2,
    /// One program serves for all of these.
    pub variables: Arc<[Watched]>,
    /// The one that is drawn, and how often its statement has run before.
    pub variable: usize,
    pub run: usize,
}

impl Watch {
    /// What is drawn if the statement does not run so often.
    pub const NONE: Vec4 = Vec4::splat(-7.25e33);
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Color(u32),
    Varying(String),
    Depth,
}

impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Color(target) => write!(f, "colour {target}"),
            Self::Varying(name) => write!(f, "varying {name}"),
            Self::Depth => write!(f, "depth"),
        }
    }
}

/// One output at each pixel, row by row from the top.
#[derive(Clone)]
pub struct Output {
    pub name: Name,
    pub size: UVec2,
    pub values: Vec<Vec4>,
}

impl Output {
    pub(super) fn from_bytes(name: Name, size: UVec2, bytes: &[u8]) -> Self {
        let values = bytes.as_chunks::<4>().0.iter().map(|pixel| Vec4::from_array(pixel.map(f32::from)) / 255.0);
        Self { name, size, values: values.collect() }
    }

    /// As shades of grey.
    pub(super) fn from_depths(size: UVec2, depths: impl IntoIterator<Item = f32>) -> Self {
        Self {
            name: Name::Depth,
            size,
            values: depths.into_iter().map(|depth| Vec4::splat(depth).with_w(1.0)).collect(),
        }
    }

    /// As a target of 8 bits would hold it.
    pub fn image(&self) -> RgbaImage {
        let bytes = self.values.iter().flat_map(|&value| to_bytes(value)).collect();
        RgbaImage::from_raw(self.size.x, self.size.y, bytes).unwrap_or_default()
    }
}

/// NaN is stored as zero.
pub(super) fn to_bytes(value: Vec4) -> [u8; 4] {
    value.to_array().map(|channel| (channel * 255.0).round() as u8)
}

pub struct Drawn {
    /// There is at least one.
    pub outputs: Vec<Output>,
    /// What drew it.
    pub by: String,
}

impl Drawn {
    pub fn output(&self, name: &Name) -> Option<&Output> {
        self.outputs.iter().find(|output| output.name == *name)
    }

    /// Its first output.
    pub fn image(&self) -> RgbaImage {
        self.outputs[0].image()
    }
}
