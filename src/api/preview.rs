//! Loading, setting values and capturing.

use std::path::PathBuf;

use image::RgbaImage;

use crate::capture;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::formats;
use crate::options::{SceneOptions, Setup, Size};
use crate::render::{self, Gpu, Renderer};

/// Open files, with the values that are laid over them. No file is ever changed. Clones share their geometry.
#[derive(Clone, Debug)]
pub struct Preview {
    document: Document,
    warnings: Vec<Diagnostic>,
}

impl Preview {
    /// Opens an environment, models, a material, a texture or a scene file, in any order.
    ///
    /// A scene file can say whatever a flag of the command line can.
    pub fn open(files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Result<Self> {
        let setup = Setup::of_files(files);
        let mut report = Report::default();
        let document = Document::open(&formats::files(), setup, &mut report)?;
        Ok(Self { document, warnings: report.warnings })
    }

    /// The built-in track and car, at noon.
    pub fn built_in() -> Result<Self> {
        Self::open(Vec::<PathBuf>::new())
    }

    /// The problems that did not stop it from opening, such as a missing texture.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The name of each value, with what it holds in the form that [`Self::set`] takes.
    pub fn values(&self) -> impl Iterator<Item = (&str, String)> {
        self.document.values.iter().map(|(name, value)| (name.as_str(), value.to_string()))
    }

    /// Sets a value from text, such as `0.8,0.7,0.5`, `#403020` or `false`.
    ///
    /// A number is cheap to set. A switch compiles its material again. A model with no environment starts with
    /// `fog.enabled` and `bloom.enabled` off.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        self.document.set(name, value)
    }

    /// The names of the stage's shots, and then of the scene file's.
    pub fn shots(&self) -> Vec<String> {
        self.document.shot_names()
    }

    /// Goes to the camera and time of one of [`Self::shots`].
    pub fn set_shot(&mut self, name: &str) -> Result<()> {
        self.document.shot(name, self.document.size())?;
        self.document.setup = Setup::from(SceneOptions { shot: Some(name.into()), ..SceneOptions::default() })
            .over(self.document.setup.clone());
        Ok(())
    }
}

/// A graphics device. It keeps pipelines, meshes and textures between captures, so open one and reuse it.
pub struct Device(Renderer);

impl Device {
    /// Opens the adapter whose name has `name` in it, or else the default one.
    pub fn open(name: Option<&str>) -> Result<Self> {
        Ok(Self(Renderer::new(&Gpu::open(name)?)))
    }

    /// The adapter and its driver.
    pub fn name(&self) -> String {
        render::describe(&self.0.gpu().adapter)
    }

    /// Draws the picture that `slicelight capture` would write at this size. A side is from 1 to 32768 pixels.
    pub fn capture(&mut self, preview: &Preview, width: u32, height: u32) -> Result<RgbaImage> {
        let Size(size) = format!("{width}x{height}").parse().map_err(Diagnostic::error)?;
        let document = &preview.document;
        let (scene, shot) = (document.scene(), document.opening_shot(size)?);
        capture::still(&mut self.0, &scene, &document.view_of(&scene, &shot, shot.time, size))
    }
}
