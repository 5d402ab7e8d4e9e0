//! Cocos materials: JSON that names an effect and textures by the uuids in their `.meta` files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value as Json;

use super::assets::{ImageAsset, uuid_of};
use super::project::Project;
use crate::asset::InputFile;
use crate::diag::{Diagnostic, Place, Result};
use crate::files::{self, Files};
use crate::options::CompileRequest;
use crate::scene::Material;
use crate::shader::Library;

#[derive(Debug)]
pub struct MaterialFile {
    pub json: Json,
    /// The first part of its parameters' names.
    pub name: String,
    /// Its `.mtl`, or else the model or the scene that it comes from.
    pub path: PathBuf,
    /// That of its `.mtl`. `None` for an imported or a stock material.
    pub text: Option<String>,
    pub project: Arc<Project>,
}

impl MaterialFile {
    pub fn parse(files: &Files, input: &InputFile, request: &CompileRequest) -> Result<Self> {
        Self::from_text(&input.path, input.text(), Project::around(files, &input.path, request)?.into())
    }

    pub fn from_text(path: &Path, text: String, project: Arc<Project>) -> Result<Self> {
        let json: Json = serde_json::from_str(&text).map_err(|error| Diagnostic::json(&error, path, &text))?;
        let json = json.get(0).cloned().unwrap_or(json);
        if uuid_of(&json["_effectAsset"]).is_none() {
            return Err(Diagnostic::error("the material names no effect in `_effectAsset`").in_file(path));
        }
        Ok(Self { text: Some(text), ..Self::from_json(path, json, project) })
    }

    pub fn from_json(path: &Path, json: Json, project: Arc<Project>) -> Self {
        Self { json, name: Material::USER.into(), path: path.into(), text: None, project }
    }

    pub fn effect(&self, library: &Library) -> Result<PathBuf> {
        let reference = &self.json["_effectAsset"];
        let found = self.project.asset(library.files, uuid_of(reference).unwrap_or_default(), "effect");
        let found = found.and_then(|asset| match &*files::extension(&asset.path) {
            "effect" => Ok(asset.path),
            _ => Err(asset.mismatch("an effect")),
        });
        found.map_err(|error| error.at(self.place_of(reference)))
    }

    pub fn image(&self, files: &Files, reference: &Json) -> Result<ImageAsset> {
        self.project.image(files, reference).map_err(|error| error.at(self.place_of(reference)))
    }

    fn place_of(&self, reference: &Json) -> Place {
        let place = |text: &String| Some(Place::in_text(&self.path, text, text.find(uuid_of(reference)?)?));
        self.text.as_ref().and_then(place).unwrap_or_else(|| Place::file(&self.path))
    }
}
