//! Textures: embedded, or in files that have often moved since the export.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec4Swizzles};
use rayon::prelude::*;
use wgpu_types::AddressMode;

use super::matrix;
use crate::asset::placeholder::image_or_placeholder;
use crate::asset::{MemoryBudget, relocate};
use crate::diag::{Report, Result};
use crate::files::{self, Files};
use crate::scene::{Image, Sampler, Texture};

/// The set of UVs that a texture is read with, and their transform.
#[derive(Clone, Debug, Default)]
pub struct Coordinates {
    /// `None` where there is no texture.
    pub set: Option<String>,
    pub transform: Affine2,
}

impl Coordinates {
    pub fn of(texture: &ufbx::Texture) -> Self {
        let whole = matrix(&texture.texture_to_uv).as_mat4();
        let transform = Affine2::from_cols(whole.x_axis.xy(), whole.y_axis.xy(), whole.w_axis.xy());
        Self { set: Some(texture.uv_set.to_string()), transform }
    }
}

/// The image behind a map. Of layers or a shader's inputs, it is the first.
pub fn file_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_ref().filter(|_| map.texture_enabled)?;
    (&texture.file_textures).into_iter().find(|file| file.has_file)
}

/// The images of one model, each decoded once.
pub struct Textures(BTreeMap<u32, Image>);

impl Textures {
    pub fn read<'a>(
        files: &Files,
        model: &Path,
        textures: impl Iterator<Item = &'a ufbx::Texture>,
        report: &mut Report,
    ) -> Result<Self> {
        let mut sources = BTreeMap::new();
        for texture in textures {
            // Of the textures that name one file, only one need hold its content.
            let content =
                texture.element.scene.texture_files.get(texture.file_index as usize).map(|file| &*file.content);
            let content = content.filter(|content| !content.is_empty()).unwrap_or(&texture.content);
            sources.entry(texture.file_index).or_insert_with(|| match content {
                [] => (locate(files, model, texture), content),
                _ => (model.join(file_name(texture)), content),
            });
        }
        let budget = MemoryBudget::for_images();
        let decode = |(index, (path, content)): (u32, (PathBuf, &[u8]))| match content {
            [] => (index, files.read(&path).and_then(|bytes| budget.decode_any(&path, &bytes))),
            _ => (index, budget.decode_any(&path, content)),
        };
        let images: Vec<_> = sources.into_par_iter().map(decode).collect();
        let images = images.into_iter().map(|(index, image)| Ok((index, image_or_placeholder(image, report)?)));
        images.collect::<Result<_>>().map(Self)
    }

    pub fn image(&self, texture: &ufbx::Texture) -> &Image {
        &self.0[&texture.file_index]
    }
}

/// `image`, sampled as `texture` asks.
pub fn sampled(texture: &ufbx::Texture, image: Image) -> Texture {
    let wrap = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        ufbx::WrapMode::Repeat => AddressMode::Repeat,
        ufbx::WrapMode::Clamp => AddressMode::ClampToEdge,
    });
    Texture::image(image, Sampler { wrap, ..Sampler::REPEAT })
}

fn names(texture: &ufbx::Texture) -> impl Iterator<Item = &str> {
    [&*texture.relative_filename, &*texture.absolute_filename].into_iter().filter(|name| !name.is_empty())
}

fn file_name(texture: &ufbx::Texture) -> &str {
    names(texture).next().and_then(|name| name.rsplit(['/', '\\']).next()).unwrap_or_default()
}

/// By its paths; else by its name in the folders where engines look, also as another kind of image. If it is nowhere,
/// the path beside the model.
fn locate(files: &Files, model: &Path, texture: &ufbx::Texture) -> PathBuf {
    // Most places do not exist, and are not worth watching.
    let (probe, folder, name) = (Files::new(files.mounts()), files::folder_of(model), file_name(texture));
    let extracted = format!("{}.fbm", model.file_stem().unwrap_or_default().to_string_lossy());
    let folders = [".", &extracted, "textures", "texture", "materials", "..", "../textures", "../texture"];
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let converted = ["png", "jpg", "jpeg", "tga"].map(|extension| format!("{stem}.{extension}"));
    let nearby = |name: &str| folders.iter().find_map(|below| probe.find(folder, &format!("{below}/{name}")).ok());
    let named = names(texture).find_map(|name| relocate::find(&probe, folder, name).ok()).or_else(|| nearby(name));
    // An export often names the artist's Photoshop file.
    let (decodable, other) = if name.to_lowercase().ends_with(".psd") { (None, named) } else { (named, None) };
    let found = decodable.or_else(|| converted.iter().find_map(|name| nearby(name))).or(other);
    found.unwrap_or_else(|| folder.join(name))
}
