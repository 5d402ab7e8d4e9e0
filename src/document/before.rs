//! The other side of a comparison.

use std::path::{Path, PathBuf};
use std::slice;

use super::Document;
use super::contents::Earlier;
use super::inputs::with_files;
use crate::diag::{Report, Result};
use crate::files::{self, Files};
use crate::options::SAVED;
use crate::scene::Scene;

impl Document {
    /// The same set-up with `path` in place of its file of that role, as it is stored, without the scene file's values.
    pub(super) fn with_other(&self, files: &Files, path: &PathBuf, report: &mut Report) -> Result<Self> {
        let mut other = self.setup.clone();
        other.scene.stage = Some(self.stage);
        self.keep_track_in(&mut other);
        (other.scene.set, other.scene.textures, other.scene.format) = (Vec::new(), Vec::new(), None);
        other.capture.against = None;
        let other = with_files(&Files::new(&self.mounts), other, slice::from_ref(path))?;
        Self::reopen(
            files,
            other,
            &Earlier { models: self.models.clone(), skips_unknown: true, ..Earlier::default() },
            report,
        )
    }

    /// Opens the file that `against` names.
    pub(super) fn with_before(mut self, files: &Files, report: &mut Report) -> Result<Self> {
        if let Some(path) = self.setup.capture.against.as_ref().filter(|path| *path != Path::new(SAVED)) {
            self.before = Some(self.with_other(files, path, report)?.into());
        }
        Ok(self)
    }

    /// The first of a before and after picture with its caption, if one is asked for.
    pub(super) fn scene_before(&self) -> Option<(Scene, String)> {
        let path = self.setup.capture.against.as_ref()?;
        let scene = self.before.as_ref().map_or_else(|| self.stored_scene(), |before| before.scene());
        let name = path.file_name().unwrap_or_default();
        let mut open = self.setup.scene.files.iter().chain(&self.environment_path);
        let name = match open.any(|open| open.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))) {
            true => files::short_name(&files::identity(path)),
            false => name.display().to_string(),
        };
        Some((scene, format!("before: {name}")))
    }
}
