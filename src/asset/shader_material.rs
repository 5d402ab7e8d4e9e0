//! The interface of a user's material, which applies to any surface, and its usual implementation, a compiled shader.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{EnvironmentSource, NativeMaterial, Surface};
use crate::diag::Result;
use crate::params::{Param, Value};
use crate::scene::{Buffer, Image, Material, Pass, Sampler, SceneGraph, Texture, TextureSource};
use crate::shader::{Memo, Translated};

/// Replaces the materials of a model.
pub trait MaterialOverride {
    /// Builds the material `name` with the `bound` textures. `surface` supplies whatever the source leaves to the
    /// application.
    fn material(&self, name: &str, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material>;

    /// The names of its textures, by slot number.
    fn texture_names(&self) -> Vec<String>;

    /// Downcasts to a [`ShaderMaterial`], which has the same passes for every surface.
    fn shader(&self) -> Option<&ShaderMaterial> {
        None
    }

    /// Whether point primitives of `surface` must be expanded to quads, so that the material can set their size.
    fn sizes_points(&self, _surface: &Surface) -> bool {
        false
    }

    /// The environment that its engine would show it in, unless it was compiled for another.
    fn environment(&self) -> Option<Arc<dyn EnvironmentSource>> {
        None
    }

    /// Adds the materials and frame steps that its passes rely on, to a finished stage.
    fn add_to(&self, _graph: &mut SceneGraph) -> Result<()> {
        Ok(())
    }

    /// Whether the studio's floor catches its shadow.
    fn casts_shadow(&self) -> bool {
        false
    }

    /// Whether it says what its textures are, so that a plain shape offers it no sample image.
    fn brings_textures(&self) -> bool {
        self.shader().is_some_and(|shader| shader.name.is_some())
    }

    /// Whether it is meant for a flat picture, and not for a model.
    fn is_flat(&self) -> bool {
        self.shader().is_some_and(|shader| shader.flat)
    }

    /// The source of each pass, if it is a user's shader.
    fn programs(&self) -> &[Translated] {
        self.shader().map_or(&[], |shader| &shader.programs)
    }
}

/// A texture slot of the shader.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    pub texture: Texture,
    /// Whether a model's own texture takes its place.
    pub from_surface: bool,
    /// Replaces the sampler of whatever is bound.
    pub sampler: Option<Sampler>,
    /// Whether the shader expects V = 0 at the bottom of the image.
    pub upside_down: bool,
}

#[derive(Debug, Default)]
pub struct ShaderMaterial {
    /// The prefix of its parameters' names, if not the default.
    pub name: Option<String>,
    pub passes: Vec<Pass>,
    /// For each pass.
    pub programs: Vec<Translated>,
    /// Each pass's number in the WGSL that `translate` writes. Empty if the numbers equal the indices.
    pub numbers: Vec<usize>,
    /// The switches that were enabled automatically so that a texture is sampled.
    pub revealed: Vec<String>,
    pub values: Vec<(Param, Value)>,
    pub slots: Vec<Slot>,
    /// Uniforms that hold a texture's size, each with that texture's slot.
    pub sizes: Vec<(String, String)>,
    pub buffers: Vec<Buffer>,
    /// The textures that read those buffers.
    pub targets: Vec<(String, Texture)>,
    /// The slots that stand for buffers while its pass is drawn by itself, each with the buffer's name.
    pub wiring: Vec<(String, &'static str)>,
    /// The sampler register of each slot that has one.
    pub registers: BTreeMap<String, u32>,
    /// Pairs of an alias and the slot's real name.
    pub aliases: Vec<(String, String)>,
    /// The uniforms that the scene fills, each with its input.
    pub bound: Vec<(String, &'static str)>,
    /// Whether it is meant for a flat picture, and not for a model.
    pub flat: bool,
    pub flipped: Flipped,
}

/// A cache of vertically flipped images, keyed by the original's address, so that surfaces share them.
#[derive(Debug, Default)]
pub struct Flipped(Memo<usize, [Image; 2]>);

impl Flipped {
    fn of(&self, image: &Image) -> Image {
        let both = || [image.clone(), image.flipped_vertically()];
        let [_, flipped] = self.0.get(image.id(), both);
        flipped
    }
}

impl MaterialOverride for ShaderMaterial {
    fn material(&self, name: &str, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material> {
        Ok(self.for_surface(name, surface, bound))
    }

    fn texture_names(&self) -> Vec<String> {
        self.slots.iter().map(|slot| slot.name.clone()).collect()
    }

    fn shader(&self) -> Option<&ShaderMaterial> {
        Some(self)
    }
}

/// Lets a format bind a shader to each surface itself. The format has then already applied the user's shader.
impl NativeMaterial for ShaderMaterial {
    fn material(&self, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material> {
        Ok(self.for_surface(&surface.name, surface, bound))
    }

    fn is_final(&self) -> bool {
        true
    }
}

impl ShaderMaterial {
    pub fn for_surface(&self, name: &str, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Material {
        let texture = |slot: &Slot| {
            let of_surface = if slot.from_surface { surface.texture.as_ref() } else { None };
            let chosen = bound.get(&slot.name).or(of_surface).unwrap_or(&slot.texture);
            let source = match &chosen.source {
                TextureSource::Image(image) if slot.upside_down => TextureSource::Image(self.flipped.of(image)),
                other => other.clone(),
            };
            (slot.name.clone(), Texture { source, sampler: slot.sampler.unwrap_or(chosen.sampler) })
        };
        let mut material = Material {
            name: self.name.as_deref().unwrap_or(name).into(),
            passes: self.passes.clone(),
            textures: self.slots.iter().map(texture).chain(self.targets.iter().cloned()).collect(),
            buffers: self.buffers.clone(),
            ..Material::default()
        };
        for (uniform, slot) in &self.sizes {
            if let Some(TextureSource::Image(image)) = material.textures.get(slot).map(|texture| &texture.source) {
                let (width, height) = image.dimensions();
                material.values.insert(uniform.clone(), [width as f32, height as f32].into());
            }
        }
        self.values.iter().fold(material, |material, (param, value)| {
            // glslViewer gives the size of `u_tex0` as `u_tex0Resolution`.
            let sized = param.name.strip_suffix("Resolution").and_then(|texture| material.textures.get(texture));
            let value = match (sized.map(|texture| &texture.source), value) {
                (Some(TextureSource::Image(image)), Value::Floats(zero)) if *zero == [0.0; 2] => {
                    Value::Floats(vec![image.dimensions().0 as f32, image.dimensions().1 as f32])
                }
                _ => value.clone(),
            };
            material.with_param(param.clone(), value)
        })
    }
}
