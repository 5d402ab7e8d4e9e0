//! Changes of a session's options, and of the files that it has open. They are edits, and can be undone.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::{Edits, Session};
use crate::asset::{Reader, Role};
use crate::diag::{Cause, Result};
use crate::document::inputs::with_files;
use crate::formats;
use crate::options::{CompileOptions, OptionChanges, SceneOptions, Setup, StageKind, Track};

/// The options that change no graph, and so need no reload. So is the colour of a background.
const LIVE: [&str; 2] = ["fov", "view"];
/// Those that are only a way of looking at the scene. Save scene as writes them, but they are no unsaved work.
const VIEWING: [&str; 6] = ["view", "animation", "shot", "camera", "target", "time"];

impl Session {
    /// Changes the options or the list of files. Until [`Self::end_gesture`], changes with the same `gesture` make one
    /// step of undo. If the result does not open, nothing changes.
    pub fn change(&mut self, gesture: Option<&str>, change: impl FnOnce(&mut Setup)) -> Result<()> {
        let mut wanted = self.document.setup.clone();
        change(&mut wanted);
        self.step_to(gesture, &wanted, self.edits.clone())
    }

    fn changes_to(&self, wanted: &Setup) -> Result<OptionChanges> {
        wanted.check().map_err(|(_, error)| error)?;
        let has_files = self.edits.options.files.is_some() || wanted.scene.files != self.document.setup.scene.files;
        let files = has_files.then(|| wanted.scene.files.clone());
        Ok(OptionChanges { files, ..OptionChanges::between(&self.document.stored_setup, wanted)? })
    }

    fn step_to(&mut self, gesture: Option<&str>, wanted: &Setup, edits: Edits) -> Result<()> {
        let edits = Edits { options: self.changes_to(wanted)?, ..edits };
        if self.changes_graph(&edits.options) {
            let before = self.edits.clone();
            self.keep_base();
            self.restart(self.flags.clone(), edits)?;
            self.remember(gesture, before);
        } else {
            self.step(gesture, edits);
        }
        Ok(())
    }

    /// Whether the graph is another with `other` than with the present changes.
    pub(super) fn changes_graph(&self, other: &OptionChanges) -> bool {
        let built_from = |changes: &OptionChanges| {
            let mut changes = changes.clone();
            let background = changes.keys.remove("background").map(|color| !color.is_null());
            changes.keys.retain(|key, _| !LIVE.contains(&&**key));
            (changes, background.unwrap_or(self.document.stored_setup.scene.background.is_some()))
        };
        built_from(other) != built_from(&self.edits.options)
    }

    pub(super) fn apply_live_options(&mut self) {
        let SceneOptions { fov, view, background, .. } = self.document.stored_setup.scene;
        let stored = SceneOptions { fov, view, background, ..SceneOptions::default() };
        let mut live = self.edits.options.clone();
        live.keys.retain(|key, _| key == "background" || LIVE.contains(&&**key));
        if let Ok(Setup { scene: now, .. }) = live.apply(stored.into()) {
            let scene = &mut self.document.setup.scene;
            (scene.fov, scene.view, scene.background) = (now.fov, now.view, now.background);
        }
    }

    /// The changes that Save writes to a scene file.
    pub(super) fn options_to_save(edits: &Edits) -> OptionChanges {
        let mut changes = edits.options.clone();
        changes.keys.retain(|key, _| !VIEWING.contains(&&**key));
        changes
    }

    /// With a scene file, any change to it. With none, only a drawn route or tunnel is work that could be lost.
    pub(super) fn has_unsaved_options(&self) -> bool {
        if self.document.scene_path.is_some() {
            return Self::options_to_save(&self.edits) != Self::options_to_save(&self.clean);
        }
        let drawn = |keys: &Map<String, Value>| ["route", "tunnels"].map(|list| keys.get("track")?.get(list).cloned());
        let now = drawn(&self.edits.options.keys);
        now != [None, None] && now != drawn(&self.clean.options.keys)
    }

    /// The changes of options, with every path absolute.
    pub(in crate::document) fn portable_options(&self) -> Result<OptionChanges> {
        let mut both =
            [self.document.stored_setup.clone(), self.edits.options.apply(self.document.stored_setup.clone())?];
        both.iter_mut().for_each(|setup| setup.map_paths(crate::files::identity));
        let files = self.edits.options.files.as_ref().map(|_| both[1].scene.files.clone());
        Ok(OptionChanges { files, ..OptionChanges::between(&both[0], &both[1])? })
    }

    fn roles(&self, paths: &[PathBuf]) -> Vec<(Role, bool)> {
        let inputs = paths.iter().filter_map(|path| formats::read(&self.files(), path).ok());
        inputs.map(|input| (input.role(), input.format.holds_edits())).collect()
    }

    /// Whether opening `paths` would close the files that the edits belong to.
    pub fn would_replace(&self, paths: &[PathBuf]) -> bool {
        replaces_edits(&self.roles(paths))
    }

    /// Opens `paths` in place of the open files of the same roles. If they do not open, nothing changes.
    pub fn open_files(&mut self, paths: &[PathBuf]) -> Result<()> {
        let (roles, files) = (self.roles(paths), self.files());
        let has = |wanted: Role| roles.iter().any(|(role, _)| *role == wanted);
        let mut wanted = if self.is_placeholder { Setup::default() } else { self.document.setup.clone() };
        if self.is_placeholder {
            (wanted.compile, wanted.capture) = (self.flags.compile.clone(), self.flags.capture.clone());
        }
        let is_whole = paths.iter().flat_map(|path| formats::by_name(path)).any(|format| format.is_whole_scene);
        if is_whole {
            let (CompileOptions { include, engine, .. }, adapter) = (wanted.compile, wanted.capture.adapter);
            wanted = Setup::default();
            (wanted.compile.include, wanted.compile.engine, wanted.capture.adapter) = (include, engine, adapter);
        }
        let (scene, mut edits) = (&mut wanted.scene, self.edits.clone());
        (scene.shot, scene.camera, scene.target) = (None, None, None);
        if has(Role::Model) || has(Role::Track) {
            scene.hide.clear();
        }
        if has(Role::Track) {
            scene.stage = None;
        }
        if has(Role::Model) {
            // An image that was opened for one model would otherwise cover the next.
            scene.files.retain(|path| formats::by_name(path).all(|format| !matches!(format.reader, Reader::Image)));
            scene.variant = None;
            edits.textures.retain(|(slot, _)| self.is_environment_slot(slot));
        }
        let mut wanted = with_files(&files, wanted, paths)?;
        if !replaces_edits(&roles) && !self.is_placeholder {
            self.flags.scene.set.clear();
            return self.step_to(None, &wanted, edits);
        }
        wanted.scene.format = None;
        let (mut flags, mut edits) = (self.flags.clone(), Edits::default());
        if self.document.scene_path.is_some() && !has(Role::Scene) && !is_whole {
            edits.options = self.changes_to(&wanted)?;
        } else {
            flags = wanted;
        }
        (flags.scene.set, flags.scene.textures, flags.scene.shots) = Default::default();
        self.start_afresh(flags, edits)
    }

    fn start_afresh(&mut self, flags: Setup, edits: Edits) -> Result<()> {
        self.restart(flags, edits.clone())?;
        (self.clean, self.undo, self.redo, self.files_changed) = (edits, Vec::new(), Vec::new(), false);
        self.base.clone_from(&self.log);
        Ok(())
    }

    fn is_environment_slot(&self, slot: &str) -> bool {
        self.document.environment_textures.iter().any(|texture| texture.binding.name == slot)
    }

    /// Takes one of the open files off the stage. Edits of its values are kept, for an undo.
    pub fn close_file(&mut self, path: &Path) -> Result<()> {
        let (mut wanted, mut edits) = (self.document.setup.clone(), self.edits.clone());
        let (scene, roles) = (&mut wanted.scene, self.roles(&[path.into()]));
        scene.files.retain(|open| open != path);
        (scene.shot, scene.camera, scene.target) = (None, None, None);
        if scene.track.model.as_deref() == Some(path) {
            scene.track = Default::default();
        } else if roles.iter().any(|(role, _)| *role == Role::Model) {
            (scene.animation, scene.model_scene, scene.variant) = (None, None, None);
            edits.textures.retain(|(slot, _)| self.is_environment_slot(slot));
        } else if roles.iter().any(|(role, _)| *role == Role::Environment) {
            (scene.keyframe, scene.format, scene.light, scene.weather, scene.hour) = Default::default();
        } else if roles.iter().any(|(role, _)| matches!(role, Role::Material | Role::Technique)) {
            (wanted.compile.effect, wanted.compile.technique, wanted.compile.entry) = (None, None, None);
        }
        self.flags.scene.set.clear();
        self.step_to(None, &wanted, edits)
    }

    /// Drives on the model at `path`, in place of any other track.
    pub fn use_as_track(&mut self, path: &Path) -> Result<()> {
        let mut wanted = if self.is_placeholder { Setup::default() } else { self.document.setup.clone() };
        let (scene, game_track) = (&mut wanted.scene, self.document.track.as_ref().map(|track| &track.path));
        if scene.files.iter().any(|open| open == path) {
            (scene.animation, scene.model_scene, scene.variant) = (None, None, None);
        }
        scene.files.retain(|open| open != path && Some(open) != game_track);
        // The light stays, though the track that brought it goes.
        scene.files.extend(self.document.environment_path.clone().filter(|path| !scene.files.contains(path)));
        scene.track = Track { model: Some(path.into()), ..Track::default() };
        (scene.stage, scene.shot, scene.camera, scene.target) = (None, None, None, None);
        self.flags.scene.set.clear();
        self.step_to(None, &wanted, self.edits.clone())
    }

    /// Shows the open model at `path` on `stage`. If it was the track, it takes the place of the other models.
    pub fn use_as_subject(&mut self, path: &Path, stage: StageKind) -> Result<()> {
        let mut wanted = self.document.setup.clone();
        if wanted.scene.track.model.as_deref() == Some(path) {
            wanted.scene.track = Track::default();
            wanted = with_files(&self.files(), wanted, &[path.into()])?;
        }
        let scene = &mut wanted.scene;
        (scene.stage, scene.shot, scene.camera, scene.target) = (Some(stage), None, None, None);
        self.step_to(None, &wanted, self.edits.clone())
    }

    /// Closes every file and drops every edit, for the built-in scene.
    pub fn close_all(&mut self) -> Result<()> {
        let mut flags = Setup::default();
        (flags.capture.adapter, flags.capture.size) = (self.flags.capture.adapter.clone(), self.flags.capture.size);
        self.start_afresh(flags, Edits::default())
    }

    /// How many of the problems are files that were not found.
    pub fn count_missing(&self) -> usize {
        let problems = self.problem.iter().chain(&self.warnings);
        problems.filter(|problem| matches!(problem.cause, Cause::MissingFile | Cause::MissingEngine)).count()
    }

    /// Runs `open`. If files are missing, it runs again with `folders` under `-I`, and keeps those that held any.
    pub fn searching(&mut self, folders: &[PathBuf], open: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        let mut second = self.clone();
        let outcome = open(self);
        let is_missing = match &outcome {
            Ok(()) => self.count_missing() > 0,
            Err(error) => matches!(error.cause, Cause::MissingFile | Cause::MissingEngine),
        };
        let own = second.flags.compile.include.clone();
        let further = Vec::from_iter(folders.iter().filter(|folder| !own.contains(folder) && folder.exists()).cloned());
        if !is_missing || further.is_empty() {
            return outcome;
        }
        second.each_include(|include| include.extend_from_slice(&further));
        if open(&mut second).is_err() {
            return outcome;
        }
        let is_unused =
            |folder: &&PathBuf| !second.log.iter().any(|(path, held)| held.is_some() && path.starts_with(folder));
        let unused = Vec::from_iter(further.iter().filter(is_unused));
        second.each_include(|include| include.retain(|folder| !unused.contains(&folder)));
        *self = second;
        Ok(())
    }

    /// Looks in `folders` for what the open files are missing.
    pub fn search_again(&mut self, folders: &[PathBuf]) {
        let own = self.flags.compile.include.len();
        _ = self.searching(folders, |session| {
            if session.flags.compile.include.len() > own {
                session.reload();
            }
            Ok(())
        });
    }

    fn each_include(&mut self, change: impl Fn(&mut Vec<PathBuf>)) {
        for setup in [&mut self.flags, &mut self.document.stored_setup, &mut self.document.setup] {
            change(&mut setup.compile.include);
        }
    }
}

/// Each role comes with whether its file can be edited.
fn replaces_edits(roles: &[(Role, bool)]) -> bool {
    roles.iter().any(|&(role, is_editable)| is_editable || matches!(role, Role::Scene | Role::Track))
}
