//! Finds and reads the textures that a model names by their game paths.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;
use wgpu_types::AddressMode;

use crate::asset::MemoryBudget;
use crate::asset::placeholder::image_or_placeholder;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::scene::{Sampler, Texture};

/// The textures of one model, each read once.
pub struct Textures<'a> {
    files: &'a Files,
    /// For the places where a texture may be. Most do not exist, and are not worth watching.
    probe: Files,
    pub model: &'a Path,
    /// The user's `-I` folders.
    roots: &'a [PathBuf],
    by_name: HashMap<String, Arc<RgbaImage>>,
    /// Many game paths may lead to one file.
    by_file: HashMap<PathBuf, Arc<RgbaImage>>,
    budget: MemoryBudget,
}

impl<'a> Textures<'a> {
    pub fn new(files: &'a Files, model: &'a Path, roots: &'a [PathBuf]) -> Self {
        Self {
            probe: Files::new(files.mounts()),
            files,
            model,
            roots,
            by_name: HashMap::new(),
            by_file: HashMap::new(),
            budget: MemoryBudget::for_images(),
        }
    }

    /// `clamped` is for U and V.
    pub fn texture(&mut self, name: &str, clamped: [bool; 2], report: &mut Report) -> Result<Texture> {
        let key = name.to_lowercase();
        if !self.by_name.contains_key(&key) {
            let image = self.read(name, report)?;
            self.by_name.insert(key.clone(), image);
        }
        let wrap = clamped.map(|clamped| if clamped { AddressMode::ClampToEdge } else { AddressMode::Repeat });
        Ok(Texture::image(Arc::clone(&self.by_name[&key]), Sampler { wrap, ..Sampler::REPEAT }))
    }

    fn read(&mut self, name: &str, report: &mut Report) -> Result<Arc<RgbaImage>> {
        let parts: Vec<_> = name.split(['\\', '/']).filter(|part| !matches!(*part, "" | "." | "..")).collect();
        let Some(path) = self.find(&parts) else {
            // The likeliest places for it to appear in are watched.
            let beside = parts.last().map(|last| files::folder_of(self.model).join(last));
            let below = self.roots.iter().map(|root| root.join(parts.join("/")));
            for path in beside.into_iter().chain(below) {
                self.files.record(&path, None);
            }
            let message = format!("the texture {name} is not beside the model, nor under a folder above it or on -I");
            return image_or_placeholder(Err::<RgbaImage, _>(Diagnostic::error(message).in_file(self.model)), report);
        };
        if !self.by_file.contains_key(&path) {
            let image = self.files.read(&path).and_then(|bytes| self.budget.decode(&path, &bytes));
            self.by_file.insert(path.clone(), image_or_placeholder(image, report)?);
        }
        Ok(Arc::clone(&self.by_file[&path]))
    }

    /// The full path is tried against the model's folder, each root and each ancestor of the model. Then its trailing
    /// components are tried against the model's folder and each root.
    fn find(&self, parts: &[&str]) -> Option<PathBuf> {
        let folder = files::folder_of(self.model);
        let (near, full) =
            (|| [folder].into_iter().chain(self.roots.iter().map(AsRef::as_ref)), files::identity(folder));
        let whole = near().chain(full.ancestors().skip(1)).map(|root| (root, 0));
        let tails = (1..parts.len()).flat_map(|skipped| near().map(move |root| (root, skipped)));
        whole.chain(tails).find_map(|(root, skipped)| {
            let path = parts[skipped..].join("/");
            let converted = Path::new(&path).with_extension("png");
            self.probe.find(root, &path).or_else(|_| self.probe.find(root, &converted.to_string_lossy())).ok()
        })
    }
}
