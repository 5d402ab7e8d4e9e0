//! Where the images go that a user gives: to the model, to the material, or to the environment.

use std::path::Path;
use std::sync::Arc;

use image::RgbaImage;

use crate::asset::{EnvironmentSource, InputFile, MemoryBudget, SceneContents};
use crate::diag::{Diagnostic, Place, Report, Result};
use crate::files::Files;
use crate::params::{Assignment, Values};
use crate::scene::{Sampler, Texture};

/// An image that replaces a texture of the environment.
#[derive(Clone, Debug)]
pub struct EnvironmentTexture {
    pub slot: usize,
    pub binding: Assignment,
    pub image: Arc<RgbaImage>,
}

/// Binds images by the names of their slots.
pub struct TextureBinder<'a> {
    pub contents: &'a mut SceneContents,
    pub environment: &'a dyn EnvironmentSource,
    pub sampler: Sampler,
    /// Whether a number means a slot of the material, and not of the environment.
    pub numbers_material: bool,
}

impl TextureBinder<'_> {
    /// Returns those that are the environment's.
    pub fn bind(&mut self, files: &Files, bindings: &[Assignment]) -> Result<Vec<EnvironmentTexture>> {
        let (mut for_environment, budget) = (Vec::new(), MemoryBudget::for_images());
        for binding in bindings {
            let path = Path::new(&binding.text);
            let image = budget.decode_any(path, &files.read(path)?)?;
            let texture = Texture::image(image.clone(), self.sampler);
            match self.destination(&binding.name).map_err(|error| error.at(binding.place.clone()))? {
                Destination::Base => self.contents.set_texture(&image, self.sampler),
                Destination::Material(names) => {
                    self.contents.bound.extend(names.into_iter().map(|name| (name, texture.clone())))
                }
                Destination::Environment(slot) => for_environment.push(EnvironmentTexture {
                    slot,
                    binding: binding.clone(),
                    image: image.to_srgb().to_rgba8(),
                }),
            }
        }
        Ok(for_environment)
    }

    pub fn knows(&self, slot: &str) -> bool {
        self.destination(slot).is_ok()
    }

    fn destination(&self, wanted: &str) -> Result<Destination> {
        let (slots, number) =
            (self.contents.texture_slots(), if self.numbers_material { wanted.parse::<usize>().ok() } else { None });
        let is_meant = |(name, slot_number): &&(String, _)| {
            number.is_some() && number == *slot_number
                || name.eq_ignore_ascii_case(wanted)
                || self.contents.is_alias(wanted, name)
        };
        let meant: Vec<_> = slots.iter().filter(is_meant).map(|(name, _)| name.clone()).collect();
        match (meant.first().map(String::as_str), self.environment.slot_named(wanted)) {
            (Some("base"), _) => Ok(Destination::Base),
            (Some(_), _) => Ok(Destination::Material(meant)),
            (None, Some(slot)) if number.is_none() => Ok(Destination::Environment(slot)),
            (None, _) => {
                let names = slots.iter().map(|(name, _)| name.as_str());
                Err(Diagnostic::unknown(
                    "texture slot",
                    wanted,
                    names.chain(self.environment.slot_roles().iter().copied()),
                ))
            }
        }
    }
}

enum Destination {
    /// The texture of the model or shape.
    Base,
    /// Materials may each have their own name for one register.
    Material(Vec<String>),
    Environment(usize),
}

/// The model's image replaces the texture that a game's material has in slot 0.
pub fn replace_first_slot(contents: &mut SceneContents) {
    let Some(texture) = contents.texture.clone() else { return };
    for (name, _) in contents.texture_slots().into_iter().filter(|(_, number)| *number == Some(0)) {
        contents.bound.entry(name).or_insert_with(|| texture.clone());
    }
}

/// Reports an `image` that the model has no place for, and a model that lacks one.
pub fn check_image(contents: &SceneContents, image: Option<&InputFile>, report: &mut Report) -> Result<()> {
    let surfaces = contents.surfaces();
    match &contents.texture {
        Some(texture)
            if !surfaces.is_empty() && surfaces.iter().all(|surface| surface.with_image(texture).is_none()) =>
        {
            let problem = Diagnostic::error("the model has no replaceable texture, so the image is not used");
            report.warn(
                problem
                    .at(image.map(|input| Place::file(&input.path)))
                    .help("--texture 0=FILE puts an image on every surface"),
            );
        }
        Some(_) if surfaces.iter().any(|surface| surface.native.is_none() && surface.texture.is_some()) => {
            let problem = Diagnostic::error("the image takes the place of the model's own textures");
            let help =
                "only an .hdr, or an .exr twice as wide as high, lights it; --texture base=FILE replaces them silently";
            image.iter().for_each(|input| report.warn(problem.clone().in_file(&input.path).help(help)));
        }
        None if contents.bound.is_empty() => {
            for problem in surfaces.iter().filter_map(|surface| surface.native.as_ref()?.missing_image()) {
                report.missing(problem)?;
            }
        }
        _ => {}
    }
    Ok(())
}

/// `environment` with the scene file's textures, and with all of them.
pub fn lay_over(
    environment: Arc<dyn EnvironmentSource>,
    textures: &[EnvironmentTexture],
    values: &Values,
    report: &mut Report,
) -> Result<[Arc<dyn EnvironmentSource>; 2]> {
    let mut textured = |textures: &[EnvironmentTexture]| -> Result<_> {
        let images = Vec::from_iter(textures.iter().map(|texture| (texture.slot, Arc::clone(&texture.image))));
        Ok(environment.with_textures(&images, values, report)?.unwrap_or_else(|| Arc::clone(&environment)))
    };
    // The scene file's assignments come first, and only they have a source position.
    let in_scene = textures.partition_point(|texture| texture.binding.place.is_some());
    let stored = textured(&textures[..in_scene])?;
    let shown = if in_scene == textures.len() { Arc::clone(&stored) } else { textured(textures)? };
    Ok([stored, shown])
}
