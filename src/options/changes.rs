//! What an editor has changed in a [`Setup`]. Unlike a flag, a change can also take away what a scene file says.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{SceneOptions, Setup};
use crate::diag::{Diagnostic, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OptionChanges {
    /// In place of all files but the scene file.
    pub files: Option<Vec<PathBuf>>,
    /// By their keys in a scene file. `null` unsets one. Values, textures and shots are not among them.
    pub keys: Map<String, Value>,
}

fn keys_of(setup: &Setup) -> Result<Map<String, Value>> {
    let (files, set, textures, shots) = Default::default();
    Setup { scene: SceneOptions { files, set, textures, shots, ..setup.scene.clone() }, ..setup.clone() }.to_json()
}

impl OptionChanges {
    /// Those that turn `stored` into `wanted`, but for its files.
    pub fn between(stored: &Setup, wanted: &Setup) -> Result<Self> {
        let (old, mut keys) = (keys_of(stored)?, keys_of(wanted)?);
        for key in old.keys() {
            keys.entry(key).or_insert(Value::Null);
        }
        keys.retain(|key, value| old.get(key) != Some(value));
        Ok(Self { files: None, keys })
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn apply(&self, mut setup: Setup) -> Result<Setup> {
        if let Some(files) = &self.files {
            setup.scene.files.clone_from(files);
        }
        if self.keys.is_empty() {
            return Ok(setup);
        }
        let mut keys = keys_of(&setup)?;
        keys.extend(self.keys.clone());
        keys.retain(|_, value| !value.is_null());
        let mut changed = Setup::from_json(keys).map_err(Diagnostic::error)?;
        let SceneOptions { files, set, textures, shots, .. } = setup.scene;
        changed.scene = SceneOptions { files, set, textures, shots, ..changed.scene };
        if !self.keys.contains_key("sweep") {
            // It knows its place in the file.
            changed.capture.sweep = setup.capture.sweep;
        }
        changed.check().map_err(|(_, error)| error)?;
        Ok(changed)
    }
}
