//! Gives the open environment a look: one of ours, or one that the user has kept as a values file.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::Session;
use crate::asset::{Look, PANORAMA_SLOT};
use crate::codecs::toml_file::{TomlFile, VERSION, literal};
use crate::diag::{Diagnostic, Result};
use crate::document::Document;
use crate::files::{self, Files};
use crate::formats::Content;
use crate::params::{Param, Value, Values};
use crate::scene::Scene;

/// The values files in `folder`, each with the name of its look.
pub fn kept_looks(files: &Files, folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = files.list(folder).into_iter().map(|name| folder.join(name));
    let paths = paths.filter(|path| files::extension(path) == "toml");
    paths.map(|path| (path.file_stem().unwrap_or_default().display().to_string(), path)).collect()
}

impl Document {
    /// Whether the environment takes looks.
    pub fn takes_looks(&self) -> bool {
        self.environment.look(&Look::named(0)).is_some()
    }

    /// The values of a kept look, for this environment.
    pub fn read_look(&self, path: &Path) -> Result<Values> {
        let text = Files::new(&self.mounts).read_text(path)?;
        let values = self.environment.read_values(TomlFile { path, text: &text })?;
        let unpainted = self.params.iter().filter(|param| param.is_optional).map(|it| (it.name.clone(), Value::AUTO));
        Ok(unpainted.chain(values).collect())
    }

    /// The scene as `look` would leave it.
    pub fn scene_in_look(&self, look: &Values) -> Scene {
        self.scene_with(&*self.stored_environment, &self.values.clone().into_iter().chain(look.clone()).collect())
    }

    /// Writes the environment's values into `folder` as the look `name`, which must be new.
    pub fn keep_look(&self, folder: &Path, name: &str) -> Result<PathBuf> {
        let is_plain = |letter: char| letter.is_alphanumeric() || " -_".contains(letter);
        if name.trim().is_empty() || !name.chars().all(is_plain) {
            return Err(Diagnostic::error("a look's name is made of letters, digits, spaces, - and _"));
        }
        let files = Files::new(&self.mounts);
        let Err(path) = files.find(folder, &format!("{}.toml", name.trim())) else {
            return Err(Diagnostic::error(format!("there is a look `{name}` already")));
        };
        let mut text = format!("version = {VERSION}\nformat = \"{}\"\n\n", self.environment.format_name());
        for Param { name, .. } in self.environment.params() {
            if let Some(value) = self.values.get(&name).filter(|value| !value.is_auto()) {
                _ = writeln!(text, "{name} = {}", literal(value));
            }
        }
        files.write(&path, Content::Scene, text.as_bytes())?;
        Ok(path)
    }
}

impl Session {
    /// Sets the values of a look as one edit, which merges with others of that `gesture`. It takes a photographed sky
    /// away, since that would hide the look's own.
    pub fn set_look(&mut self, gesture: &str, look: &Values) {
        let mut edits = self.edits.clone();
        edits.textures.retain(|(slot, _)| !slot.eq_ignore_ascii_case(PANORAMA_SLOT));
        for (name, value) in look {
            match self.document.stored.get(name) {
                Some(stored) if !stored.same(value) => edits.values.insert(name.clone(), value.to_string()),
                _ => edits.values.remove(name),
            };
        }
        self.step(Some(gesture), edits);
    }
}
