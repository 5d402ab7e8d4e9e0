//! A pass as its host sets it up, before it is compiled.

use std::ops::RangeInclusive;

use super::stage::StageSource;
use crate::asset::shader_material::Slot;
use crate::params::{Param, Value};
use crate::scene::{BufferSize, Input, Sampler, Texture, shapes};

/// A pass that is preprocessed, and not yet compiled.
#[derive(Default)]
pub struct Draft {
    /// May be empty for the picture's.
    pub name: &'static str,
    /// Present if it draws a buffer.
    pub size: Option<BufferSize>,
    /// What tells its textures from those of the other passes.
    pub prefix: String,
    /// Whether it is needed for the picture, but is not a part of the file that was opened.
    pub is_helper: bool,
    pub vertex: Option<StageSource>,
    pub fragment: Option<StageSource>,
    pub supplies: Supplies,
    /// The samplers that we declare without knowing their type.
    pub untyped: Vec<String>,
}

/// The initial value that a host gives a uniform.
#[derive(Clone)]
pub struct Initial {
    pub name: String,
    /// One number fills a whole vector.
    pub numbers: Vec<f32>,
    pub slider: Option<Slider>,
}

#[derive(Clone)]
pub struct Slider {
    pub label: String,
    pub range: RangeInclusive<f32>,
    pub step: Option<f32>,
}

impl Initial {
    pub fn new(name: impl Into<String>, numbers: &[f32]) -> Self {
        Self { name: name.into(), numbers: numbers.into(), slider: None }
    }
}

/// What a host gives one program, beyond what the usual names get.
#[derive(Clone, Default)]
pub struct Supplies {
    pub host: Option<&'static str>,
    /// Its uniform for the size of the target.
    pub resolution: Option<&'static str>,
    pub inputs: Vec<(String, &'static Input)>,
    pub initial: Vec<Initial>,
    /// Parameters that change how it is compiled.
    pub switches: Vec<(Param, Value)>,
    /// Uniforms that hold a texture's size, each with that texture.
    pub sizes: Vec<(String, String)>,
    /// The textures that it describes.
    pub slots: Vec<Slot>,
    /// The sampler of any other.
    pub sampler: Option<Sampler>,
    /// The slots that read a buffer, each with the buffer's name.
    pub buffers: Vec<(String, &'static str)>,
    /// The slots that read a file or a device, each with what the source says of that.
    pub media: Vec<(String, serde_json::Value)>,
    /// Other names for slots, each with the slot's own.
    pub aliases: Vec<(String, String)>,
    /// Whether textures are upside down, if the source is not to decide.
    pub upside_down: Option<bool>,
    /// Whether it fills the frame, though it has a projection.
    pub flat: bool,
}

/// A slot that holds the sample image.
pub fn sample_slot(name: &str, sampler: Option<Sampler>, upside_down: bool) -> Slot {
    let texture = Texture::image(shapes::sample_image(), Sampler::REPEAT);
    Slot { name: name.into(), texture, from_surface: false, sampler, upside_down }
}
