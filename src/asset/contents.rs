//! The model, material and textures that a stage shows.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use rayon::prelude::*;

use super::{MaterialOverride, Model, ShaderMaterial, Surface, TrackSource};
use crate::diag::Result;
use crate::scene::{Image, Material, Sampler, Texture};

#[derive(Default)]
pub struct SceneContents {
    pub model: Option<Model>,
    /// Replaces the model's own materials.
    pub material: Option<Rc<dyn MaterialOverride>>,
    /// Replaces the model's own textures.
    pub texture: Option<Texture>,
    /// The user's textures, by the material's slot names.
    pub bound: BTreeMap<String, Texture>,
    /// The model of a user's own track.
    pub track: Option<Model>,
    /// Whether the environment is a panorama.
    pub has_panorama: bool,
    pub game_track: Option<Arc<dyn TrackSource>>,
}

impl SceneContents {
    pub fn surfaces(&self) -> &[Surface] {
        self.model.as_ref().map_or(&[], |model| &model.surfaces)
    }

    /// A user's material samples the image unconverted. The built-in shading needs sRGB values.
    pub fn set_texture(&mut self, image: &Image, sampler: Sampler) {
        self.texture =
            Some(Texture::image(if self.material.is_some() { image.clone() } else { image.to_srgb() }, sampler));
    }

    /// The user's material if it is a shader, and the shaders of the model's own surfaces.
    fn shaders(&self) -> impl Iterator<Item = &ShaderMaterial> {
        let native = self.surfaces().iter().filter_map(Surface::native_as);
        self.material.iter().filter_map(|material| material.shader()).chain(native)
    }

    /// Whether `name` is an alias of the texture slot `slot` in some shader.
    pub fn is_alias(&self, name: &str, slot: &str) -> bool {
        let mut aliases = self.shaders().flat_map(|shader| &shader.aliases);
        aliases.any(|(alias, target)| alias.eq_ignore_ascii_case(name) && target == slot)
    }

    /// The names of the texture slots, each with its number: its sampler register if it has one, else its index in the
    /// list.
    pub fn texture_slots(&self) -> Vec<(String, Option<usize>)> {
        let mut names = self.material.as_ref().map(|material| material.texture_names()).unwrap_or_default();
        for slot in self.shaders().flat_map(|shader| &shader.slots) {
            if !names.contains(&slot.name) {
                names.push(slot.name.clone());
            }
        }
        names.push("base".into());
        let registers: BTreeMap<_, _> = self.shaders().flat_map(|shader| &shader.registers).collect();
        let number = |index, name: &String| match registers.is_empty() {
            true => Some(index),
            false => registers.get(name).map(|&&register| register as usize),
        };
        names.iter().enumerate().map(|(index, name)| (name.clone(), number(index, name))).collect()
    }

    /// `surface` with the user's texture, if there is one that it takes.
    pub fn textured(&self, surface: &Surface) -> Option<Surface> {
        surface.with_image(self.texture.as_ref()?)
    }

    /// The material for `surface`, with the user's material and textures applied. An animated surface reflects the sky.
    pub fn material_for(&self, surface: &Surface, is_animated: bool) -> Result<Material> {
        self.shaded(self.textured(surface).as_ref().unwrap_or(surface), is_animated)
    }

    /// The same for surfaces that are [textured](Self::textured) already. Built-in programs are compiled in parallel.
    pub fn materials_for(&self, surfaces: &[Surface], is_animated: bool) -> Vec<Result<Material>> {
        if self.material.is_none() && surfaces.iter().all(|surface| surface.native.is_none()) {
            return surfaces.par_iter().map(|surface| surface.material(is_animated)).collect();
        }
        surfaces.iter().map(|surface| self.shaded(surface, is_animated)).collect()
    }

    fn shaded(&self, surface: &Surface, is_animated: bool) -> Result<Material> {
        match (&surface.native, &self.material) {
            (Some(native), _) if native.is_final() => native.material(surface, &self.bound),
            (_, Some(material)) => material.material(Material::USER, surface, &self.bound),
            (_, None) => surface.material(is_animated),
        }
    }
}
