//! Finds and reads the textures that a model names by their game paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;
use wgpu_types::AddressMode;

use super::game_path;
use crate::asset::MemoryBudget;
use crate::asset::placeholder::image_or_placeholder;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::scene::{Sampler, Texture};

/// The textures of one model, each read once.
pub struct Textures<'a> {
    files: &'a Files,
    /// The model whose textures are being looked for. A building's doodads each take their turn.
    pub model: PathBuf,
    /// The user's `-I` folders.
    roots: &'a [PathBuf],
    by_name: HashMap<(PathBuf, String), Arc<RgbaImage>>,
    /// Many game paths may lead to one file.
    by_file: HashMap<PathBuf, Arc<RgbaImage>>,
    budget: MemoryBudget,
}

impl<'a> Textures<'a> {
    pub fn new(files: &'a Files, model: &Path, roots: &'a [PathBuf]) -> Self {
        Self {
            files,
            model: model.into(),
            roots,
            by_name: HashMap::new(),
            by_file: HashMap::new(),
            budget: MemoryBudget::for_images(),
        }
    }

    /// `clamped` is for U and V.
    pub fn texture(&mut self, name: &str, clamped: [bool; 2], report: &mut Report) -> Result<Texture> {
        let key = (files::folder_of(&self.model).to_owned(), name.to_lowercase());
        if !self.by_name.contains_key(&key) {
            let image = self.read(name, report)?;
            self.by_name.insert(key.clone(), image);
        }
        let wrap = clamped.map(|clamped| if clamped { AddressMode::ClampToEdge } else { AddressMode::Repeat });
        Ok(Texture::image(Arc::clone(&self.by_name[&key]), Sampler { wrap, ..Sampler::REPEAT }))
    }

    fn read(&mut self, name: &str, report: &mut Report) -> Result<Arc<RgbaImage>> {
        let (parts, own) = (game_path::parts(name), Path::new(name).extension().unwrap_or_default().to_string_lossy());
        let Some(path) = game_path::find(self.files, &self.model, self.roots, name, &[&own, "png"]) else {
            // The likeliest places for it to appear in are watched.
            let beside = parts.last().map(|last| files::folder_of(&self.model).join(last));
            let below = self.roots.iter().map(|root| root.join(parts.join("/")));
            for path in beside.into_iter().chain(below) {
                self.files.record(&path, None);
            }
            let message = format!("the texture {name} is not beside the model, nor under a folder above it or on -I");
            return image_or_placeholder(Err::<RgbaImage, _>(Diagnostic::error(message).in_file(&self.model)), report);
        };
        if !self.by_file.contains_key(&path) {
            let image = self.files.read(&path).and_then(|bytes| self.budget.decode(&path, &bytes));
            self.by_file.insert(path.clone(), image_or_placeholder(image, report)?);
        }
        Ok(Arc::clone(&self.by_file[&path]))
    }
}
