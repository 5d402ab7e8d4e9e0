//! The assets that a scene names, each loaded once. One that is missing or of the wrong type is reported where it is first
//! named.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value as Json;

use super::file::SceneFile;
use super::shapes;
use crate::asset::MemoryBudget;
use crate::diag::{Diagnostic, Place, Report, Result};
use crate::files::{self, Files};
use crate::formats::cocos::assets::{Asset, uuid_of};
use crate::formats::cocos::import::{self, ImportedClip, ImportedModel};
use crate::formats::cocos::mtl::MaterialFile;
use crate::formats::cocos::project::Project;
use crate::formats::cocos::{states, stock};
use crate::scene::Texture;

/// Where a reference is. It is worked out only for a message.
pub type Located<'a> = &'a dyn Fn() -> Place;

/// A model, and the index of one of its meshes.
pub type MeshAsset = (Rc<ImportedModel>, usize);

/// The groups of the scene's own parameters, which no material may be named as.
const GROUPS: [&str; 8] = ["ambient", "skybox", "fog", "shadows", "post", "camera", "light", "material"];

pub struct SpriteFrame {
    /// The `userData` of its sub-asset: its rectangle, borders and trim.
    pub settings: Json,
    pub texture: Texture,
    pub texture_size: [f64; 2],
}

/// Each by its uuid. `None` stands for one that has been reported.
type Cache<T> = HashMap<String, Option<T>>;

pub struct Loader<'a> {
    files: &'a Files,
    pub project: Arc<Project>,
    /// The file that was opened.
    path: &'a Path,
    report: &'a mut Report,
    budget: MemoryBudget,
    assets: HashMap<String, Result<Asset>>,
    models: HashMap<String, Result<Rc<ImportedModel>>>,
    textures: HashMap<String, Result<(Texture, [f64; 2])>>,
    prefabs: Cache<Rc<SceneFile>>,
    meshes: Cache<MeshAsset>,
    materials: Cache<Arc<MaterialFile>>,
    frames: Cache<Rc<SpriteFrame>>,
    clips: Cache<Rc<ImportedClip>>,
    /// The materials' names, in lower case.
    names: HashSet<String>,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a Files, project: Project, path: &'a Path, report: &'a mut Report) -> Self {
        Self {
            files,
            project: project.into(),
            path,
            report,
            budget: MemoryBudget::for_images(),
            assets: HashMap::new(),
            models: HashMap::new(),
            textures: HashMap::new(),
            prefabs: Cache::new(),
            meshes: Cache::new(),
            materials: Cache::new(),
            frames: Cache::new(),
            clips: Cache::new(),
            names: GROUPS.map(String::from).into(),
        }
    }

    /// Reports a problem that leaves the rest of the scene to draw. In strict mode it is an error.
    pub fn fault(&mut self, problem: impl FnOnce() -> Diagnostic) -> Result<()> {
        if self.report.strict {
            return Err(problem());
        }
        if !self.report.is_full() {
            self.report.warn(problem());
        }
        Ok(())
    }

    fn cached<T: Clone>(
        &mut self,
        cache: fn(&mut Self) -> &mut Cache<T>,
        uuid: &str,
        place: Located,
        load: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if let Some(known) = cache(self).get(uuid) {
            return Ok(known.clone());
        }
        let loaded = match load(self) {
            Ok(loaded) => Some(loaded),
            Err(error) => self.fault(|| error.at(place())).map(|()| None)?,
        };
        cache(self).insert(uuid.into(), loaded.clone());
        Ok(loaded)
    }

    fn asset(&mut self, uuid: &str, what: &str) -> Result<Asset> {
        let (own, id) = uuid.split_once('@').unwrap_or((uuid, ""));
        let file = self.assets.entry(own.into()).or_insert_with(|| self.project.asset(self.files, own, what));
        Ok(Asset { id: id.into(), ..file.clone()? })
    }

    /// The model that holds a sub-asset, which must come from `importer` and be `what`.
    fn model(&mut self, asset: &Asset, importer: &str, what: &str) -> Result<Rc<ImportedModel>> {
        if !import::is_model(&asset.path) || asset.sub_meta()["importer"] != importer && !asset.id.starts_with('#') {
            return Err(asset.mismatch(what));
        }
        let import = || import::model(self.files, &asset.path, &asset.meta).map(Rc::new);
        self.models.entry(asset.path.to_string_lossy().into()).or_insert_with(import).clone()
    }

    /// Parses a scene or a prefab, and reports its fields of the wrong type.
    pub fn parse(&mut self, path: &Path, text: String) -> Result<Rc<SceneFile>> {
        let file = SceneFile::parse(path, text)?;
        file.root()?;
        for (object, key, message) in file.wrong_types() {
            self.fault(|| Diagnostic::error(message).at(file.place(object, key)))?;
        }
        Ok(file.into())
    }

    /// Parses the file that is opened. A prefab may name itself.
    pub fn open(&mut self, text: String) -> Result<Rc<SceneFile>> {
        let file = self.parse(self.path, text)?;
        if files::extension(self.path) == "prefab"
            && let Some(uuid) = self.files.optional_json(&self.path.with_added_extension("meta"))["uuid"].as_str()
        {
            self.prefabs.insert(uuid.into(), Some(Rc::clone(&file)));
        }
        Ok(file)
    }

    pub fn prefab(&mut self, uuid: &str, place: Located) -> Result<Option<Rc<SceneFile>>> {
        let load = |loader: &mut Self| {
            let asset = loader.asset(uuid, "prefab")?;
            if files::extension(&asset.path) == "prefab" {
                return loader.parse(&asset.path, loader.files.read_text(&asset.path)?);
            }
            let model = loader.model(&asset, "gltf-scene", "a prefab")?;
            Ok(SceneFile::imported(&asset.path, import::prefab(&model, &stem(&asset.path), &asset.meta)).into())
        };
        self.cached(|loader| &mut loader.prefabs, uuid, place, load)
    }

    pub fn mesh(&mut self, uuid: &str, place: Located) -> Result<Option<MeshAsset>> {
        let load = |loader: &mut Self| {
            let asset = match loader.asset(uuid, "mesh") {
                Ok(asset) => asset,
                Err(error) => return shapes::stand_in(uuid).map(|model| (model.into(), 0)).ok_or(error),
            };
            let model = loader.model(&asset, "gltf-mesh", "a mesh")?;
            let index = match asset.id.strip_prefix('#') {
                Some(index) => index.parse().ok().filter(|&index| index < model.meshes.len()),
                None => model.mesh_numbers.get(asset.gltf_index()).copied().flatten(),
            };
            Ok((model, index.ok_or_else(|| asset.stale())?))
        };
        self.cached(|loader| &mut loader.meshes, uuid, place, load)
    }

    pub fn material(&mut self, reference: &Json, place: Located) -> Result<Option<Arc<MaterialFile>>> {
        let Some(uuid) = uuid_of(reference) else { return Ok(None) };
        let load = |loader: &mut Self| {
            let (project, found) = (Arc::clone(&loader.project), loader.asset(uuid, "material"));
            let asset = match found {
                Ok(asset) => asset,
                Err(error) => {
                    let (name, json) = stock::default_material(uuid).ok_or(error)?;
                    return Ok(loader.named(name, MaterialFile::from_json(loader.path, json, project)));
                }
            };
            if files::extension(&asset.path) == "mtl" {
                let material = MaterialFile::from_text(&asset.path, loader.files.read_text(&asset.path)?, project)?;
                return Ok(loader.named(&stem(&asset.path), material));
            }
            let model = loader.model(&asset, "gltf-material", "a material")?;
            // The editor keeps an imported material that was changed by hand in the `.meta`.
            let candidates = asset.meta["userData"]["materials"].get(uuid).into_iter();
            let mut candidates = candidates.chain(model.materials.get(asset.gltf_index()));
            let json = candidates.find(|json| uuid_of(&json["_effectAsset"]).is_some()).ok_or_else(|| asset.stale())?;
            let name = stem(asset.sub_meta()["name"].as_str().unwrap_or_default().as_ref());
            Ok(loader.named(&name, MaterialFile::from_json(&asset.path, json.clone(), project)))
        };
        self.cached(|loader| &mut loader.materials, uuid, place, load)
    }

    /// A material that the engine makes itself. Those of one `name` are the same.
    pub fn built_in_material(&mut self, name: &str, json: impl FnOnce() -> Json) -> Arc<MaterialFile> {
        if let Some(Some(known)) = self.materials.get(name) {
            return Arc::clone(known);
        }
        let made = self.named(name, MaterialFile::from_json(self.path, json(), Arc::clone(&self.project)));
        self.materials.insert(name.into(), Some(Arc::clone(&made)));
        made
    }

    /// Keeps any material from being named as this group of parameters.
    pub fn reserve(&mut self, group: &str) {
        self.names.insert(group.to_lowercase());
    }

    /// Gives a material a name that `--set` can spell, and that no other has.
    fn named(&mut self, name: &str, material: MaterialFile) -> Arc<MaterialFile> {
        let mut name = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        while name.is_empty() || !self.names.insert(name.to_lowercase()) {
            name = format!("{name}-{}", self.names.len() - GROUPS.len() + 1);
        }
        MaterialFile { name, ..material }.into()
    }

    pub fn sprite_frame(&mut self, uuid: &str, place: Located) -> Result<Option<Rc<SpriteFrame>>> {
        let load = |loader: &mut Self| {
            let asset = loader.asset(uuid, "sprite frame")?;
            if asset.sub_meta()["importer"] != "sprite-frame" {
                return Err(asset.mismatch("a sprite frame"));
            }
            let settings = asset.sub_meta()["userData"].clone();
            let named = settings["imageUuidOrDatabaseUri"].as_str().filter(|_| !asset.is_image());
            let (texture, texture_size) = loader.texture(named.unwrap_or(uuid))?;
            Ok(SpriteFrame { settings, texture, texture_size }.into())
        };
        self.cached(|loader| &mut loader.frames, uuid, place, load)
    }

    fn texture(&mut self, uuid: &str) -> Result<(Texture, [f64; 2])> {
        let load = || {
            let found = self.project.image(self.files, &serde_json::json!({"__uuid__": uuid}))?;
            let image = found.decode(&self.budget)?;
            let size = <[u32; 2]>::from(image.dimensions()).map(f64::from);
            Ok((Texture::image(image, states::image_sampler(&found.settings)), size))
        };
        self.textures.entry(uuid.into()).or_insert_with(load).clone()
    }

    /// One of a model's clips.
    pub fn clip(&mut self, uuid: &str, place: Located) -> Result<Option<Rc<ImportedClip>>> {
        let load = |loader: &mut Self| {
            let asset = loader.asset(uuid, "clip")?;
            if asset.sub_meta()["importer"] != "gltf-animation" {
                return Err(asset.mismatch("a clip"));
            }
            Ok(import::clip(loader.files, &asset.path, &asset.meta, &asset.id)?.ok_or_else(|| asset.stale())?.into())
        };
        self.cached(|loader| &mut loader.clips, uuid, place, load)
    }
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}
