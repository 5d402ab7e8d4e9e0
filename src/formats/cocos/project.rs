//! Where an effect's chunks and assets are: its project, the project's extensions, and the engine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diag::{Cause, Diagnostic, Result};
use crate::files::{self, Files};
use crate::options::CompileRequest;
use crate::shader::token::{Fault, Token};
use crate::shader::{Chunk, Library, Memo};

/// Where `chunks` and `effects` are within an engine's source, or an install of Cocos Creator.
const WITHIN_INSTALL: [&str; 5] = [
    "",
    "..",
    "editor/assets",
    "resources/resources/3d/engine/editor/assets",
    "Contents/Resources/resources/3d/engine/editor/assets",
];

/// Folders that hold one install for each version.
const INSTALLS: [&str; 5] = [
    "C:/ProgramData/cocos/editors/Creator",
    "C:/CocosDashboard/resources/.editors/Creator",
    "/Applications/Cocos/Creator",
    "/Applications/CocosCreator/Creator",
    "/Applications/CocosCreator",
];

/// The folder with the engine's `chunks`, given that or an install that holds it.
pub fn engine_in(files: &Files, folder: &Path) -> Result<PathBuf> {
    let places = WITHIN_INSTALL.iter().filter(|within| **within != ".." || folder.ends_with("chunks"));
    let found = places
        .flat_map(|within| [folder.join(within), folder.join("CocosCreator.app").join(within)])
        .find(|assets| files.is_folder(&assets.join("chunks")));
    found.map(|assets| files::normalize(&assets)).ok_or_else(|| {
        Diagnostic::error("there is no `chunks` folder here")
            .in_file(folder)
            .help("name a Cocos Creator 3.x install, or the editor/assets folder of its engine")
    })
}

/// The file that holds the remembered engine folder.
pub fn engine_setting() -> PathBuf {
    files::state_folder().join("engine.txt")
}

/// What users know the engine as.
pub const ENGINE_NAME: &str = "Cocos Creator";

/// Uses the install at `folder` from now on.
pub fn remember_engine(files: &Files, folder: &Path) -> Result<()> {
    files::write_atomic(&engine_setting(), files::identity(&engine_in(files, folder)?).to_string_lossy().as_bytes())
}

/// The remembered engine, or else the newest in the usual install folders.
pub fn usual_engine(files: &Files) -> Result<Option<PathBuf>> {
    if let Ok(folder) = files.peek(&engine_setting()).map(|bytes| files::decode(&bytes)) {
        return engine_in(files, Path::new(folder.trim())).map(Some).map_err(|error| {
            error.help("this is the remembered engine; `slicelight engine` names another, or forgets it")
        });
    }
    let version = |path: &PathBuf| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .split('.')
            .map(|part| part.parse().unwrap_or(0))
            .collect::<Vec<u32>>()
    };
    let mut installs: Vec<_> = INSTALLS.iter().flat_map(|folder| children(files, Path::new(folder))).collect();
    installs.sort_by_key(version);
    Ok(installs.iter().rev().find_map(|install| engine_in(files, install).ok()))
}

fn children(files: &Files, folder: &Path) -> Vec<PathBuf> {
    files.list(folder).into_iter().map(|name| folder.join(name)).collect()
}

/// The folder that an extension adds to the project's assets.
fn assets_of(files: &Files, extension: &Path) -> PathBuf {
    let manifest = Files::new(files.mounts()).optional_json(&extension.join("package.json"));
    files::normalize(&files::referred(
        extension,
        manifest["contributions"]["asset-db"]["mount"]["path"].as_str().unwrap_or("assets"),
    ))
}

/// The chunks below a folder, by their file names in lower case. Of several, the last counts.
struct ChunkIndex(HashMap<String, PathBuf>);

impl ChunkIndex {
    fn new(paths: Vec<PathBuf>) -> Self {
        let chunks = paths.into_iter().filter(|path| files::extension(path) == "chunk");
        Self(chunks.filter_map(|path| Some((path.file_name()?.to_str()?.to_lowercase(), path))).collect())
    }
}

/// The assets below a folder, by the uuids in their `.meta` files. Of several, the first counts.
#[derive(Default)]
struct UuidIndex {
    assets: HashMap<String, PathBuf>,
    /// A `.meta` file that gave no uuid.
    damaged: Option<PathBuf>,
}

impl UuidIndex {
    fn of(files: &Files, folder: &Path) -> std::sync::Arc<Self> {
        files.index(folder, |paths| Self::new(files, paths))
    }

    fn new(files: &Files, paths: Vec<PathBuf>) -> Self {
        let mut index = Self::default();
        for meta in paths.into_iter().rev().filter(|path| files::extension(path) == "meta") {
            match uuid_in(files, &meta) {
                Some(uuid) => _ = index.assets.insert(uuid, meta.with_extension("")),
                None => index.damaged = Some(meta),
            }
        }
        index
    }
}

fn uuid_in(files: &Files, meta: &Path) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Meta {
        uuid: String,
    }
    serde_json::from_str(&files::decode(&files.peek(meta).ok()?)).ok().map(|Meta { uuid }| uuid)
}

#[derive(Debug, Default)]
pub struct Project {
    /// The folder that holds `assets` and `settings`.
    pub root: Option<PathBuf>,
    /// The effect's own folder.
    folder: PathBuf,
    /// The project's assets, then those of its extensions and the `-I` folders.
    databases: Vec<PathBuf>,
    /// `None` where our own chunks stand in.
    engine: Option<PathBuf>,
    /// Where each uuid was first found. A scene keeps its project through a reload, which then needs no index.
    found: Memo<String, Option<PathBuf>>,
}

impl Project {
    /// Finds the project and the engine for the effect or material at `path`.
    pub fn around(files: &Files, path: &Path, request: &CompileRequest) -> Result<Self> {
        let folder = files::folder_of(path).to_owned();
        if path.starts_with(files::BUILT_IN) {
            return Ok(Self { folder, ..Self::default() });
        }
        let whole = files::identity(path);
        let respell = |path: &Path| {
            std::env::current_dir()
                .ok()
                .and_then(|here| Some(path.strip_prefix(files::identity(&here)).ok()?.to_owned()))
                .unwrap_or_else(|| path.into())
        };
        let inside = whole.ancestors().find(|above| {
            files.is_folder(&above.join("chunks/builtin/uniforms")) && whole.starts_with(above.join("effects"))
        });
        let engine = match (&request.options.engine, inside) {
            (Some(given), _) => Some(engine_in(files, given)?),
            (None, Some(inside)) => Some(respell(inside)),
            (None, None) => usual_engine(files)?,
        };
        // An extension has an `assets` folder too, so the project is the folder above `extensions`.
        let holds =
            |root: &&Path, name: &str| whole.starts_with(root.join(name)) && files.is_folder(&root.join("assets"));
        let root = whole
            .ancestors()
            .find(|root| holds(root, "extensions"))
            .or_else(|| {
                whole.ancestors().find(|root| holds(root, "assets") && files.is_file(&root.join("package.json")))
            })
            .or_else(|| whole.ancestors().find(|root| holds(root, "assets")));
        let root = if inside.is_none() { root.map(respell) } else { None };
        let project_folders = root.iter().flat_map(|root| {
            [root.join("assets")].into_iter().chain(
                children(files, &root.join("extensions")).into_iter().map(|extension| assets_of(files, &extension)),
            )
        });
        let databases = project_folders.chain(request.options.include.iter().cloned()).collect();
        Ok(Self { root, folder, databases, engine, found: Memo::default() })
    }

    /// The file whose `.meta` has `uuid`. A sub-asset's `@` and id may follow it.
    pub fn file(&self, files: &Files, uuid: &str) -> Option<PathBuf> {
        let uuid = uuid.split('@').next().unwrap_or_default();
        let search = || {
            let is_apart = |folder: &&PathBuf| !self.databases.iter().any(|database| folder.starts_with(database));
            let mut folders = self.databases.iter().chain(Some(&self.folder).filter(is_apart)).chain(&self.engine);
            folders.find_map(|folder| UuidIndex::of(files, folder).assets.get(uuid).cloned())
        };
        let mut is_new = false;
        let known = self.found.get(uuid.into(), || {
            is_new = true;
            search()
        });
        let holds = |path: &PathBuf| uuid_in(files, &path.with_added_extension("meta")).is_some_and(|it| it == uuid);
        if is_new { known } else { known.filter(holds).or_else(search) }
    }

    /// A `.meta` file of the project that gives no uuid, and so may be that of an asset that is not found.
    pub fn damaged_meta(&self, files: &Files) -> Option<PathBuf> {
        self.databases.iter().find_map(|folder| UuidIndex::of(files, folder).damaged.clone())
    }

    /// The file that `db://DATABASE/PATH` names.
    pub fn file_at(&self, files: &Files, url: &str) -> Option<PathBuf> {
        let (_, path) = url.strip_prefix("db://")?.split_once('/')?;
        self.databases.iter().chain(&self.engine).find_map(|folder| files.find(folder, path).ok())
    }

    /// Whether `path` comes with Cocos Creator, and so is never changed.
    pub fn is_engine_file(&self, path: &Path) -> bool {
        self.engine.as_ref().is_some_and(|engine| path.starts_with(engine))
    }

    /// The remedy for a uuid that is nowhere.
    pub fn help_for_missing(&self) -> &'static str {
        match self.engine {
            Some(_) => "if it lies outside the project, name its folder with -I",
            None => {
                "for one of Cocos's own, name your Cocos Creator install with --engine; else name its folder with -I"
            }
        }
    }

    /// The chunk that an `#include` names.
    pub fn find(&self, library: &Library, path: &Token) -> Result<Arc<Chunk>, Fault> {
        let name = path.str().replace('\\', "/");
        let name = name
            .strip_prefix("db://")
            .and_then(|url| url.split_once('/'))
            .map_or(&*name, |(_, rest)| rest.strip_prefix("chunks/").unwrap_or(rest));
        let file = if files::extension(Path::new(name)) == "chunk" { name.to_owned() } else { format!("{name}.chunk") };
        let internal = self.engine.as_ref().map_or_else(|| files::built_in("chunks"), |engine| engine.join("chunks"));
        let roots: Vec<_> = self
            .databases
            .iter()
            .flat_map(|assets| [assets.join("chunks"), assets.clone()])
            .chain([internal.clone()])
            .collect();
        let near = [self.folder.clone(), files::folder_of(&library.source(path.at.file).path).into()];
        let folders = if name.starts_with('.') { [&near[..], &roots] } else { [&roots, &near[..]] }.concat();
        let by_bare_name = |root: &PathBuf, file: &str| {
            let index = library.files.index(root, ChunkIndex::new);
            let found = index.0.get(&file.to_lowercase())?;
            library.find(files::folder_of(found), file)
        };
        let found = folders.iter().find_map(|folder| library.find(folder, &file));
        let found = found.or_else(|| {
            self.databases.iter().chain([&internal]).chain(&self.engine).find_map(|root| by_bare_name(root, &file))
        });
        // Before 3.6, more of the engine's chunks had this prefix.
        let found = found.or_else(|| by_bare_name(&internal, file.strip_prefix("cc-")?));
        let help = match self.engine {
            Some(_) => "name the folder that holds it with -I",
            None => {
                "if it is one of Cocos's own, name your Cocos Creator install with --engine; else name its folder with -I"
            }
        };
        let cause = if self.engine.is_some() { Cause::MissingFile } else { Cause::MissingEngine };
        found
            .ok_or_else(|| Fault { cause, ..library.missing(path, &folders, &file).help(help.to_owned()) })?
            .map_err(|error| path.fault(format!("cannot read `{name}`: {}", error.message)))
    }
}
