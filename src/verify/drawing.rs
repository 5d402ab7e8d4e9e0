//! What a reference is given to draw.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, vec2};
use image::RgbaImage;

use super::{Probe, uniforms};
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
}

impl Perturbation {
    /// A device may hold positions in 16ths of a pixel.
    pub const ALL: [Self; 4] = [
        Self { shift: vec2(0.04, 0.024), up: true },
        Self { shift: vec2(-0.04, -0.024), up: false },
        Self { shift: vec2(-0.024, 0.04), up: false },
        Self { shift: vec2(0.024, -0.04), up: true },
    ];

    /// Half of the first. At a threshold it flips only pixels that the first does; in a hash it flips others.
    pub const CONTROL: Self = Self { shift: vec2(0.02, 0.012), up: true };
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
        let scale = self.perturbation.map_or(1.0, |perturbation| if perturbation.up { 1.0 + 1e-6 } else { 1.0 - 1e-6 });
        let wobbled = |number: f32| if number.fract() == 0.0 { number } else { number * scale };
        let uniforms = uniforms::of(&self.programs[call.index]).into_iter();
        uniforms.map(|(name, uniform)| (name, uniform.read(call).into_iter().map(wobbled).collect())).collect()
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
