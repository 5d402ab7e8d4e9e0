//! Assets by their uuids: a file with its `.meta`, or a sub-asset that the `.meta` lists.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value as Json;

use super::decoded::remembered;
use super::import;
use super::project::Project;
use crate::asset::MemoryBudget;
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};
use crate::scene::Image;

const IMAGES: [&str; 10] = ["png", "jpg", "jpeg", "tga", "bmp", "tif", "tiff", "webp", "hdr", "exr"];
/// The id of an image's `texture` sub-asset.
const TEXTURE: &str = "6c48a";

#[derive(Clone)]
pub struct Asset {
    pub path: PathBuf,
    /// The whole `.meta` file.
    pub meta: Arc<Json>,
    /// The part of the uuid after its `@`. Empty for the file itself.
    pub id: String,
}

impl Asset {
    /// Its entry in `subMetas`, or else null.
    pub fn sub_meta(&self) -> &Json {
        &self.meta["subMetas"][&self.id]
    }

    pub fn is_image(&self) -> bool {
        IMAGES.contains(&&*files::extension(&self.path))
    }

    /// Its number among a model's meshes, materials or clips.
    pub fn gltf_index(&self) -> usize {
        self.sub_meta()["userData"]["gltfIndex"].as_u64().unwrap_or(0) as usize
    }

    /// The error for a sub-asset that its `.meta` lists, and its file lacks.
    pub fn stale(&self) -> Diagnostic {
        let name = self.sub_meta()["name"].as_str().unwrap_or(&self.id);
        Diagnostic::error(format!("{} no longer holds `{name}`", self.path.display()))
            .help("import it again in Cocos Creator")
    }

    /// The error for one that is not `what` a reference needs.
    pub fn mismatch(&self, what: &str) -> Diagnostic {
        let file = self.path.display();
        Diagnostic::error(match self.sub_meta()["name"].as_str() {
            Some(name) => format!("this needs {what}, but names `{name}` of {file}"),
            None if self.id.is_empty() => format!("this needs {what}, but names {file}"),
            None => format!("this needs {what}, but {file}.meta lists no sub-asset {}", self.id),
        })
    }
}

/// A texture, not yet decoded.
pub struct ImageAsset {
    /// For messages. That of an embedded image continues into its model.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// The `userData` of the sub-asset that was named, with its sampler.
    pub settings: Json,
    /// Whether the editor turns it upside down on importing it.
    is_flipped: bool,
}

impl ImageAsset {
    pub fn decode(&self, budget: &MemoryBudget) -> Result<Image> {
        remembered(std::slice::from_ref(&self.bytes), &self.is_flipped.to_string(), || {
            let image = budget.decode_any(&self.path, &self.bytes)?;
            Ok(if self.is_flipped { image.flipped_vertically() } else { image })
        })
    }
}

pub fn uuid_of(reference: &Json) -> Option<&str> {
    reference["__uuid__"].as_str()
}

impl Project {
    /// `what` is the kind of asset, for the error.
    pub fn asset(&self, files: &Files, uuid: &str, what: &str) -> Result<Asset> {
        let (own, id) = uuid.split_once('@').unwrap_or((uuid, ""));
        let path = self.file(files, own).ok_or_else(|| {
            let mut error = Diagnostic::error(format!("no {what}'s .meta file has the uuid {own}"));
            error
                .notes
                .extend(self.damaged_meta(files).map(|meta| format!("{} is damaged, or has no uuid", meta.display())));
            error.help(self.help_for_missing())
        })?;
        Ok(Asset { meta: files.optional_json(&path.with_added_extension("meta")).into(), path, id: id.into() })
    }

    /// The texture that `reference` names: an image's own, or a model's, whose image is another file or is embedded.
    pub fn image(&self, files: &Files, reference: &Json) -> Result<ImageAsset> {
        let texture = self.asset(files, uuid_of(reference).unwrap_or_default(), "image")?;
        let named = Some(texture.sub_meta()).filter(|named| named["importer"] != "sprite-frame" && !named.is_null());
        let settings = named.unwrap_or(&texture.meta["subMetas"][TEXTURE])["userData"].clone();
        let image = match settings["imageUuidOrDatabaseUri"].as_str().filter(|_| !texture.is_image()) {
            Some(url) if url.starts_with("db://") => {
                let path = self.file_at(files, url).ok_or_else(|| Diagnostic::error(format!("there is no {url}")))?;
                Asset { meta: files.optional_json(&path.with_added_extension("meta")).into(), path, id: String::new() }
            }
            Some(uuid) if !uuid.is_empty() => self.asset(files, uuid, "image")?,
            _ => texture,
        };
        let (path, bytes) = match image.sub_meta()["importer"].as_str() {
            _ if image.is_image() => (image.path.clone(), files.read(&image.path)?),
            Some("gltf-embeded-image") => import::embedded_image(files, &image.path, &image.meta, &image.id)?,
            _ => return Err(image.mismatch("an image")),
        };
        Ok(ImageAsset { path, bytes, settings, is_flipped: image.meta["userData"]["flipVertical"] == true })
    }
}
