//! Textures: embedded, or in files that have often moved since the export.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use wgpu_types::AddressMode;

use crate::asset::{MemoryBudget, relocate};
use crate::diag::{Report, Result};
use crate::files::{self, Files};
use crate::scene::{Image, Sampler, Texture};

/// The images of one model, each decoded once. One that is missing or damaged is reported, and left out.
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
            let content = content_of(texture);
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
        let mut decoded = BTreeMap::new();
        for (index, image) in images {
            match image {
                Ok(image) => _ = decoded.insert(index, image),
                Err(problem) => report.missing(problem)?,
            }
        }
        Ok(Self(decoded))
    }

    pub fn image(&self, texture: &ufbx::Texture) -> Option<&Image> {
        self.0.get(&texture.file_index)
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

/// The embedded image, if any. Of the textures that name one file, only one need hold its content.
pub fn content_of(texture: &ufbx::Texture) -> &[u8] {
    let content = texture.element.scene.texture_files.get(texture.file_index as usize).map(|file| &*file.content);
    content.filter(|content| !content.is_empty()).unwrap_or(&texture.content)
}

pub fn file_name(texture: &ufbx::Texture) -> &str {
    names(texture).next().and_then(|name| name.rsplit(['/', '\\']).next()).unwrap_or_default()
}

/// By its paths; else by its name in the folders where engines look, also as another kind of image. If it is nowhere,
/// the path beside the model.
pub fn locate(files: &Files, model: &Path, texture: &ufbx::Texture) -> PathBuf {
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
