//! Cocos materials: JSON that names an effect and textures by the uuids in their `.meta` files.

use crate::asset::InputFile;
use std::path::PathBuf;

use serde_json::Value as Json;

use super::project::Project;
use crate::diag::{Diagnostic, Place, Result};
use crate::files::{self, Files};
use crate::options::CompileRequest;
use crate::shader::Library;

#[derive(Debug)]
pub struct MaterialFile {
    pub json: Json,
    path: PathBuf,
    text: String,
    project: Project,
}

impl MaterialFile {
    pub fn parse(files: &Files, input: &InputFile, request: &CompileRequest) -> Result<Self> {
        let text = input.text();
        let json: Json = serde_json::from_str(&text).map_err(|error| Diagnostic::json(&error, &input.path, &text))?;
        let json = json.get(0).cloned().unwrap_or(json);
        if !json["_effectAsset"]["__uuid__"].is_string() {
            return Err(Diagnostic::error("the material names no effect in `_effectAsset`").in_file(&input.path));
        }
        Ok(Self { json, project: Project::around(files, &input.path, request)?, path: input.path.clone(), text })
    }

    pub fn effect(&self, library: &Library) -> Result<PathBuf> {
        let found = self.asset(library, &self.json["_effectAsset"], &["effect"]);
        found.map_err(|error| error.help("for one of Cocos's own effects, name your Cocos Creator install with --engine; else name its folder with -I"))
    }

    /// The file, with one of `extensions`, that `reference` names.
    pub fn asset(&self, library: &Library, reference: &Json, extensions: &[&str]) -> Result<PathBuf> {
        let uuid = reference["__uuid__"].as_str().and_then(|uuid| uuid.split('@').next()).unwrap_or_default();
        let has_uuid = |meta: &&PathBuf| {
            files::extension(meta) == "meta"
                && extensions.contains(&&*files::extension(&meta.with_extension("")))
                && library
                    .uuids
                    .get((*meta).clone(), || {
                        Some(Files::new(library.files.mounts()).optional_json(meta)["uuid"].as_str()?.into())
                    })
                    .is_some_and(|meta_uuid| meta_uuid == uuid)
        };
        let found = self
            .project
            .asset_folders()
            .find_map(|folder| library.listing(folder).iter().find(has_uuid).map(|meta| meta.with_extension("")));
        found.ok_or_else(|| {
            let what = if extensions == ["effect"] { "effect" } else { "image" };
            Diagnostic::error(format!("no {what}'s .meta file has the uuid {uuid}")).at(Place::in_text(
                &self.path,
                &self.text,
                self.text.find(uuid).unwrap_or(0),
            ))
        })
    }
}
