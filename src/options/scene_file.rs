//! Scene files: a [`Setup`] as TOML, with paths relative to the file.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};

use super::{SAVED, SceneOptions, Setup};
use crate::codecs::toml_file::{BACKSLASHES, TomlFile};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};

impl Setup {
    /// Reads the scene file at `path`, whose content is `text`.
    pub fn parse(files: &Files, path: &Path, text: &str) -> Result<Self> {
        if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
            let help = "name what it shows, as in `files = [\"car.glb\"]`; `version = 1` alone is the built-in scene";
            return Err(Diagnostic::error("the scene file is empty").in_file(path).help(help));
        }
        let file = TomlFile { path, text };
        let mut table = file.parse()?;
        if let Some((key, _)) = table.get_ref().iter().find(|(key, _)| *key.get_ref() == "fog") {
            let error =
                Diagnostic::error("this holds an environment's values, not a scene").at(file.place(key.span().start));
            return Err(error.help(
                "`slicelight edit ENVIRO.DAT --from` applies such a file; in a scene file, values go under `[set]`",
            ));
        }
        for key in ["format", "stage", "shape", "view"] {
            if let Some(DeValue::String(word)) = table.get_mut().get_mut(key).map(toml::Spanned::get_mut) {
                *word = word.to_lowercase().into();
            }
        }
        let mut assignments = |key: &str| match table.get_mut().remove(key) {
            None => Ok(Vec::new()),
            Some(value) => match value.get_ref() {
                DeValue::Table(table) => file.assignments(table),
                _ => Err(Diagnostic::error(format!(
                    "`{key}` must be a table: a line `[{key}]`, then `name = value` lines"
                ))
                .at(file.place(value.span().start))),
            },
        };
        let (set, textures) = (assignments("set")?, assignments("textures")?);
        let keys = Self::keys();
        if let Some(key) = table.get_ref().keys().find(|key| !keys.contains(&key.get_ref().as_ref())) {
            let known = keys.into_iter().chain(["set", "textures"]);
            return Err(Diagnostic::unknown("key", key.get_ref(), known).at(file.place(key.span().start)));
        }
        // Each option group deserialises the table itself, so that errors keep their positions.
        let (all, located) = (|| Deserializer::from(table.clone()), |error| file.error(&error));
        let mut setup = Self {
            scene: SceneOptions { set, textures, ..Deserialize::deserialize(all()).map_err(located)? },
            compile: Deserialize::deserialize(all()).map_err(located)?,
            capture: Deserialize::deserialize(all()).map_err(located)?,
        };
        setup
            .check()
            .map_err(|(key, error)| error.at(find_key(table.get_ref(), key).map(|start| file.place(start))))?;
        if let Some(sweep) = &mut setup.capture.sweep {
            sweep.place = table.get_ref().get("sweep").map(|value| file.place(value.span().start));
        }
        let folder = files::folder_of(path);
        let (mut escaped, mut remote) = (None, None);
        setup.map_paths(|path| {
            let name = path.to_string_lossy();
            escaped = escaped.take().or_else(|| name.contains(char::is_control).then(|| name.to_string()));
            let found = files.resolve(folder, &name);
            if files::is_network_path(&name) && !found.exists() {
                remote.get_or_insert(name.to_string());
            }
            found
        });
        if let Some(name) = remote {
            return Err(Diagnostic::error(format!("`{name}` is a network path, which a file cannot name"))
                .at(text.find(&name).map(|at| file.place(at)))
                .in_file(path)
                .help("use a relative path or a mapped drive, or give the file on the command line"));
        }
        let Some(name) = escaped else { return Ok(setup) };
        let place = text.find('\\').map(|at| file.place(at));
        Err(Diagnostic::error(format!("the path {name:?} has a control character"))
            .at(place)
            .in_file(path)
            .help(BACKSLASHES))
    }

    /// Replaces every path.
    pub fn map_paths(&mut self, mut change: impl FnMut(&Path) -> PathBuf) {
        let against = self.capture.against.iter_mut().filter(|path| *path != Path::new(SAVED));
        let others = self.scene.track.model.iter_mut().chain(against);
        for path in
            self.scene.files.iter_mut().chain(&mut self.compile.include).chain(&mut self.compile.engine).chain(others)
        {
            *path = change(path);
        }
        for texture in &mut self.scene.textures {
            texture.text = change(Path::new(&texture.text)).to_string_lossy().into_owned();
        }
    }
}

/// Where `key` first stands, at any depth.
fn find_key(table: &DeTable, key: &str) -> Option<usize> {
    table.iter().find_map(|(name, value)| match value.get_ref() {
        _ if name.get_ref() == key => Some(name.span().start),
        DeValue::Table(inner) => find_key(inner, key),
        DeValue::Array(items) => items.iter().find_map(|item| find_key(item.get_ref().as_table()?, key)),
        _ => None,
    })
}
