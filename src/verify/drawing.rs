//! What a reference is given to draw.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, vec2};
use image::RgbaImage;

use super::Probe;
use super::uniforms::{self, Uniform};
use crate::noise::Random;
use crate::render::DrawCall;
use crate::scene::{Resource, Sampler, Scene, TextureSource};
use crate::shader::Translated;

/// Errors in a drawing's inputs that are as small as those in which two right drivers differ.
#[derive(Clone, Copy, Debug)]
pub struct Perturbation {
    /// Moves the geometry, in pixels.
    pub shift: Vec2,
    /// Whether uniforms are a little larger, or a little smaller. Texels go one way or the other.
    pub up: bool,
    /// Is added to each sine and cosine. Each has its own, and so gets other numbers from a hash.
    pub sine_error: f32,
    /// Whether a `step` may go either way exactly at its edge.
    pub breaks_ties: bool,
}

impl Perturbation {
    /// A device may hold positions in 16ths of a pixel, and Vulkan allows a sine to be 2^-11 off.
    pub const ALL: [Self; 4] = [
        Self { shift: vec2(0.04, 0.024), up: true, sine_error: 2.13e-4, breaks_ties: false },
        Self { shift: vec2(-0.04, -0.024), up: false, sine_error: -1.37e-4, breaks_ties: false },
        Self { shift: vec2(-0.024, 0.04), up: false, sine_error: -2.89e-4, breaks_ties: false },
        Self { shift: vec2(0.024, -0.04), up: true, sine_error: 0.74e-4, breaks_ties: false },
    ];

    /// Less than the first. At a threshold it flips only pixels that the first does; in a hash it flips others.
    pub const CONTROL: Self = Self { shift: vec2(0.02, 0.012), up: true, sine_error: 1.55e-4, breaks_ties: false };

    /// For a result that is exact on one driver and a last bit off on another. They would hide a fault among whole
    /// numbers, so they are only for a few pixels.
    pub const TIES: [Self; 2] =
        [Self { breaks_ties: true, ..Self::ALL[0] }, Self { breaks_ties: true, ..Self::ALL[1] }];

    /// Others of the same size, for a hash whose few results may by chance be the same in all of those.
    pub fn further() -> impl Iterator<Item = Self> {
        let scaled = |scale| Self::ALL.map(|it| Self { sine_error: it.sine_error * scale, ..it });
        [0.83_f32, 1.19].into_iter().flat_map(scaled)
    }
}

/// All that a reference is given.
pub(super) struct Drawing<'a> {
    pub calls: Vec<DrawCall<'a>>,
    /// For each pass.
    pub programs: &'a [Translated],
    pub size: UVec2,
    pub background: Vec3,
    pub perturbation: Option<Perturbation>,
    /// Whether pixels' centres are those of the other family: Direct3D 9's for OpenGL, and OpenGL's for Direct3D 9.
    pub has_other_centres: bool,
    pub scene: &'a Scene,
    pub probe: &'a Probe,
}

impl Drawing<'_> {
    /// What a shader's pixel coordinates are multiplied by.
    pub fn stride(&self) -> f32 {
        self.probe.stride.unwrap_or(1) as f32
    }

    /// The numbers of a call's uniforms, with the perturbation. Whole numbers are exact on any driver.
    pub fn numbers(&self, call: &DrawCall) -> BTreeMap<String, Vec<f32>> {
        let numbers = |name: &str, uniform: &Uniform| {
            let mut numbers = uniform.read(call);
            let Some(Perturbation { up, sine_error, .. }) = self.perturbation else { return numbers };
            // Errors of one size would cancel in a quotient.
            let mut random = Random::new((crc32fast::hash(name.as_bytes()) ^ sine_error.to_bits()) as i32);
            for number in numbers.iter_mut().filter(|number| number.fract() != 0.0) {
                *number *= 1.0 + random.between(0.3e-6, 1.7e-6) * if up { 1.0 } else { -1.0 };
            }
            numbers
        };
        let uniforms = uniforms::of(&self.programs[call.index]);
        uniforms.iter().map(|(name, uniform)| (name.clone(), numbers(name, uniform))).collect()
    }

    /// A texture of a call's material, with the perturbation.
    pub fn texture(&self, call: &DrawCall, name: &str) -> (Arc<RgbaImage>, Sampler) {
        // A pass whose texture differs from an earlier pass's has it as `passN.NAME`.
        let is_own =
            |slot: &str| slot.split_once('.').is_some_and(|(pass, own)| pass.starts_with("pass") && own == name);
        let slot = call.pass.program.bindings.iter().find_map(|binding| match &binding.resource {
            Resource::Texture { name: slot, .. } if is_own(slot) => Some(&**slot),
            _ => None,
        });
        let texture = call.material.textures.get(slot.unwrap_or(name));
        let mut image = match texture.map(|texture| &texture.source) {
            Some(TextureSource::Image(image)) => image.to_rgba8(),
            Some(TextureSource::Environment(name)) => self.scene.environment.images[name].to_rgba8(),
            _ => RgbaImage::new(1, 1).into(),
        };
        let sampler = texture.map_or(Sampler::REPEAT, |texture| texture.sampler);
        // Only filtering rounds.
        if let Some(perturbation) = self.perturbation.filter(|_| sampler.magnify == wgpu::FilterMode::Linear) {
            let mut random = Random::new(i32::from(perturbation.shift.x.abs() > perturbation.shift.y.abs()));
            for level in Arc::make_mut(&mut image).iter_mut() {
                *level =
                    level.saturating_add_signed(if random.pick(&[true, false]) == perturbation.up { 1 } else { -1 });
            }
        }
        (image, sampler)
    }
}
