//! The files that flags and a scene file name together.

use std::path::{Path, PathBuf};

use crate::asset::{HOUR, InputFile, Reader, Role};
use crate::diag::{Diagnostic, Place, Result};
use crate::files::{self, Files};
use crate::formats;
use crate::options::{CaptureOptions, OptionChanges, SceneOptions, Setup};

pub struct Inputs {
    /// The flags, laid over the scene file.
    pub setup: Setup,
    /// `setup` without an editor's changes.
    pub stored_setup: Setup,
    pub scene_path: Option<PathBuf>,
    /// All but the scene file.
    files: Vec<InputFile>,
}

impl Inputs {
    /// A file on the command line replaces the scene file's of the same role. A track brings the environment
    /// beside it, unless another is given.
    pub fn read(files: &Files, flags: Setup, changes: &OptionChanges) -> Result<Self> {
        flags.check().map_err(|(_, error)| error)?;
        let read_all =
            |paths: &[PathBuf]| paths.iter().map(|path| formats::read(files, path)).collect::<Result<Vec<_>>>();
        let (scenes, given): (Vec<_>, Vec<_>) =
            read_all(&flags.scene.files)?.into_iter().partition(|input| input.role() == Role::Scene);
        let scene = only(&scenes, "scene file")?;
        let under = scene.map(|scene| Setup::parse(files, &scene.path, &scene.text())).transpose()?.unwrap_or_default();
        let mut inputs = read_all(changes.files.as_ref().unwrap_or(&under.scene.files))?;
        if let Some(nested) = inputs.iter().find(|input| input.role() == Role::Scene) {
            return Err(Diagnostic::error("a scene file cannot name another scene file").in_file(&nested.path));
        }
        inputs.retain(|input| given.iter().all(|other| other.role() != input.role()));
        inputs.extend(given);
        let mut stored_setup = flags.over(under);
        stored_setup.scene.files = inputs.iter().map(|input| input.path.clone()).collect();
        let mut setup = OptionChanges { files: None, ..changes.clone() }.apply(stored_setup.clone())?;
        if setup.scene.track.model.is_none() && !setup.scene.track.is_empty() {
            return Err(Diagnostic::error("a route, a speed and tunnels need a track's model")
                .help("name it with --track, or as `model` under [track]")
                .at(scene.map(|scene| Place::file(&scene.path))));
        }
        // A damaged archive would otherwise only seem to lack every file.
        setup.compile.include.iter().try_for_each(|root| files.container(root).map(drop))?;
        let SceneOptions { light, weather, hour, .. } = setup.scene;
        let sweeps_hour = setup.capture.sweep.as_ref().is_some_and(|sweep| sweep.name.eq_ignore_ascii_case(HOUR))
            && formats::tables_in(files, &setup.roots(files)).is_some();
        if (light.is_some() || weather.is_some() || hour.is_some() || sweeps_hour)
            && inputs.iter().all(|input| input.format.table_format().is_none())
        {
            let is_free = inputs.iter().all(|input| input.role() != Role::Environment);
            let path = formats::tables_in(files, &setup.roots(files)).filter(|_| is_free).ok_or_else(|| {
                let error = Diagnostic::error("--light, --weather and --hour need a Light.dbc as the environment");
                error.help("name it, or the client's folder with -I")
            })?;
            inputs.push(formats::read(files, &path)?);
            stored_setup.scene.files.push(path.clone());
            setup.scene.files.push(path);
        }
        let has_environment =
            only(inputs.iter().filter(|input| input.role() == Role::Environment), "environment")?.is_some();
        let track = only(inputs.iter().filter(|input| input.role() == Role::Track), "track")?;
        if !has_environment && let Some(path) = track.and_then(|track| environment_beside(files, track)) {
            inputs.push(formats::read(files, &path)?);
        }
        Ok(Self { setup, stored_setup, scene_path: scene.map(|scene| scene.path.clone()), files: inputs })
    }

    /// The files that have `role`, excluding bundles.
    pub fn of(&self, role: Role) -> impl Iterator<Item = &InputFile> {
        self.files.iter().filter(move |input| input.format.bundle_format().is_none() && input.role() == role)
    }

    pub fn bundles(&self) -> Vec<&InputFile> {
        self.files.iter().filter(|input| input.format.bundle_format().is_some()).collect()
    }

    pub fn scene_path(&self) -> Option<&Path> {
        self.scene_path.as_deref()
    }
}

/// The only item of `inputs`. Fails if there are several, since a scene takes just one.
pub fn only<'a>(inputs: impl IntoIterator<Item = &'a InputFile>, what: &str) -> Result<Option<&'a InputFile>> {
    let mut inputs = inputs.into_iter();
    match (inputs.next(), inputs.next()) {
        (Some(first), Some(second)) => {
            let [first, second] = [first, second].map(|input| input.path.display());
            Err(Diagnostic::error(format!("a scene has one {what}, but both {first} and {second} are given")))
        }
        (first, _) => Ok(first),
    }
}

/// The environment in the folder of the track `input`.
pub fn environment_beside(files: &Files, input: &InputFile) -> Option<PathBuf> {
    let Reader::Track(format) = input.format.reader else { return None };
    files.find(files::folder_of(&input.path), format.environment).ok()
}

/// `flags` with `paths` in place of its files of the same roles. A scene file replaces everything.
pub fn with_files(files: &Files, mut flags: Setup, paths: &[PathBuf]) -> Result<Setup> {
    let read = |path: &PathBuf| formats::read(files, path);
    let new = paths.iter().map(read).collect::<Result<Vec<_>>>()?;
    if new.iter().any(|input| input.role() == Role::Scene) {
        flags = Setup {
            capture: CaptureOptions { adapter: flags.capture.adapter, ..CaptureOptions::default() },
            ..Setup::default()
        };
    }
    let old: Vec<_> = flags.scene.files.iter().filter_map(|path| read(path).ok()).collect();
    let has = |wanted| new.iter().any(|input| input.role() == wanted);
    // A track brings its own environment.
    let kept = || old.iter().filter(|old| !(has(old.role()) || old.role() == Role::Environment && has(Role::Track)));
    if has(Role::Material) {
        flags.compile.effect = None;
    }
    // A new shader goes on with the bundle's technique that is on show.
    let is_bundle = |input: &InputFile| input.format.bundle_format().is_some();
    let loses_bundle = old.iter().any(|old| is_bundle(old) && old.role() != Role::Environment && has(old.role()));
    if loses_bundle || has(Role::Material) && !kept().any(is_bundle) {
        flags.compile.technique = None;
    }
    if has(Role::Model) {
        (flags.scene.animation, flags.scene.model_scene) = (None, None);
    }
    if has(Role::Track) {
        flags.scene.track = Default::default();
    }
    if has(Role::Environment) {
        flags.scene.keyframe = None;
        if new.iter().all(|input| input.format.table_format().is_none()) {
            (flags.scene.light, flags.scene.weather, flags.scene.hour) = (None, None, None);
        }
    }
    flags.scene.files = kept().map(|input| input.path.clone()).collect();
    flags.scene.files.extend_from_slice(paths);
    Ok(flags)
}
