//! A document under edit: changes, undo and reload. It needs no window.
//!
//! Edits are kept apart from what the files say and laid over it, so they outlive a reload.

mod looks;
mod options;
mod other_tracks;
mod save_as;
mod save_scene;
mod saving;
mod tables;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::looks::kept_looks;
pub use self::other_tracks::{TrackEdit, Transfer};
pub use self::saving::Refusal;
use super::Document;
use super::contents::Earlier;
use super::track::RELIGHT;
use crate::asset::Selector;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Log, Mounts};
use crate::formats;
use crate::options::{CaptureOptions, OptionChanges, SceneOptions, Setup, ShotSetup};
use crate::params::{Assignment, Param, Value, Values};

/// What the user has changed. `--set` and `--texture` count as the first changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Edits {
    /// Each as `--set` would take it, so that it survives a change of its parameter's type or is dropped.
    pub values: BTreeMap<String, String>,
    /// Slots and image files; a later entry wins.
    pub textures: Vec<(String, PathBuf)>,
    pub shots: BTreeMap<String, ShotSetup>,
    #[serde(default)]
    pub options: OptionChanges,
}

impl Edits {
    /// Those that are work to be saved. Whether the track is shown relit is only a way of looking at it.
    /// For options, see [`Session::has_unsaved_options`].
    fn work(&self) -> Self {
        let mut work = Self { options: OptionChanges::default(), ..self.clone() };
        work.values.remove(RELIGHT);
        work
    }

    /// What is changed, for a message.
    pub fn names(&self) -> String {
        let textures = self.textures.iter().map(|(slot, _)| format!("texture {slot}"));
        let shots = self.shots.keys().map(|name| format!("shot {name}"));
        let options = self.options.files.iter().map(|_| "files".into()).chain(self.options.keys.keys().cloned());
        self.values.keys().cloned().chain(textures).chain(shots).chain(options).collect::<Vec<_>>().join(", ")
    }
}

/// All that is needed to read a session's files, on any thread.
#[derive(Clone)]
pub(super) struct Request {
    pub mounts: Mounts,
    flags: Setup,
    against: Option<PathBuf>,
    pub earlier: Earlier,
}

/// What reading them gave.
pub(super) struct Loaded {
    /// The document, and the one that it is compared against.
    pub documents: Result<(Document, Option<Document>)>,
    pub log: Log,
    /// The part of `log` that the first document read.
    sources: Log,
    warnings: Vec<Diagnostic>,
}

impl Request {
    pub fn load(&self) -> Loaded {
        let (files, mut report) = (Files::recording(&self.mounts), Report::default());
        let (document, sources) =
            files.tracing(|files| Document::reopen(files, self.flags.clone(), &self.earlier, &mut report));
        let documents = document.and_then(|document| {
            let against = self.against.as_ref().map(|path| document.with_other(&files, path, &mut report));
            Ok((document.clone(), against.transpose()?))
        });
        Loaded { documents, log: files.into_log(), sources, warnings: report.warnings }
    }
}

#[derive(Clone)]
pub struct Session {
    flags: Setup,
    against_path: Option<PathBuf>,
    /// The last that opened, with the edits applied.
    document: Document,
    against: Option<Document>,
    edits: Edits,
    /// The edits as of the last save.
    clean: Edits,
    /// Whether the open scene file names other files than those in use.
    files_changed: bool,
    /// The file or image that Save as created. It is a copy, so it may be overwritten.
    copy: Option<PathBuf>,
    undo: Vec<Edits>,
    redo: Vec<Edits>,
    /// The current gesture, such as a drag. Edits with the same gesture merge into one undo step.
    gesture: Option<String>,
    log: Log,
    /// The files that `document` was built from, with their fingerprints.
    sources: Log,
    /// What the files held when the edits began.
    base: Log,
    /// Counts synchronous loads, so that a background load that started earlier can be discarded.
    generation: u64,
    /// The time of day that the user has gone to. It is a way of looking, and no edit.
    hour: Option<f32>,
    revision: u64,
    /// Why the files no longer open. While it is set, the document is stale.
    pub problem: Option<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// Whether its files have never opened, so that the document only stands in for them.
    pub is_placeholder: bool,
}

impl Session {
    /// Opens `flags`. A fault inside a file leaves the built-in scene and a [`Self::problem`], to be mended live.
    pub fn open(mounts: &Mounts, mut flags: Setup, against: Option<PathBuf>) -> Result<Self> {
        let textures = std::mem::take(&mut flags.scene.textures);
        let files = Files::new(mounts);
        let loaded = Request {
            mounts: mounts.clone(),
            flags: Setup { scene: SceneOptions { textures: textures.clone(), ..flags.scene.clone() }, ..flags.clone() },
            against: against.clone(),
            earlier: Earlier::default(),
        }
        .load();
        let document = match &loaded.documents {
            Ok((document, _)) => document.clone(),
            Err(error)
                if error.place.is_none()
                    || flags
                        .scene
                        .files
                        .iter()
                        .chain(&against)
                        .any(|path| !files.is_file(path) && formats::track_in(&files, path).is_none()) =>
            {
                return Err(error.clone());
            }
            Err(_) => Document::open(
                &files,
                Setup {
                    capture: CaptureOptions {
                        size: flags.capture.size,
                        adapter: flags.capture.adapter.clone(),
                        ..CaptureOptions::default()
                    },
                    ..Setup::default()
                },
                &mut Report::default(),
            )?,
        };
        let value = |set: &Assignment| match Param::find(&document.params, &set.name) {
            Ok(param) => (
                param.name.clone(),
                param.parse(&set.text).map_or_else(|_| set.text.clone(), |value| param.as_typed(&value).to_string()),
            ),
            Err(_) => (set.name.clone(), set.text.clone()),
        };
        let edits = Edits {
            values: if loaded.documents.is_ok() { &document.setup.scene.set } else { &flags.scene.set }
                .iter()
                .filter(|set| set.place.is_none())
                .map(value)
                .collect(),
            textures: textures.into_iter().map(|texture| (texture.name, texture.text.into())).collect(),
            ..Edits::default()
        };
        let mut session = Self {
            flags,
            against_path: against,
            document,
            against: None,
            clean: edits.clone(),
            edits,
            files_changed: false,
            copy: None,
            undo: Vec::new(),
            redo: Vec::new(),
            gesture: None,
            log: Log::new(),
            sources: Log::new(),
            base: Log::new(),
            generation: 0,
            hour: None,
            revision: 0,
            problem: None,
            warnings: Vec::new(),
            is_placeholder: true,
        };
        session.accept(loaded);
        Ok(session)
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The second file of a comparison, and the document that it gives.
    pub fn against(&self) -> Option<(&Path, &Document)> {
        self.against_path.as_deref().zip(self.against.as_ref())
    }

    /// The flags that open the same files, without the edits.
    pub fn flags(&self) -> &Setup {
        &self.flags
    }

    pub fn edits(&self) -> &Edits {
        &self.edits
    }

    /// Grows with every change to what is drawn.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn has_unsaved_edits(&self) -> bool {
        let repainted = self.edits.textures.iter().any(|(_, image)| self.log.get(image) != self.base.get(image));
        self.files_changed
            || self.has_unsaved_options()
            || repainted
            || self.edits.work() != self.clean.work() && self.edits.work() != Edits::default()
    }

    /// The current values that differ from the files'.
    pub fn changed_values(&self) -> Values {
        let Document { values, stored, .. } = &self.document;
        let edited = self.edits.values.keys().filter_map(|name| values.get_key_value(name));
        edited
            .filter(|(name, value)| !stored[*name].same(value))
            .map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }

    /// Sets a parameter. Until [`Self::end_gesture`], edits with the same `gesture` make one step of undo.
    pub fn set(&mut self, gesture: &str, name: &str, value: &Value) -> Result<()> {
        let param = Param::find(&self.document.params, name)?;
        let value = param.parse_stored(&param.as_typed(value).to_string())?;
        let is_stored = self.document.stored[&param.name].same(&value);
        if !is_stored {
            param.check(&value)?;
        }
        let mut edits = self.edits.clone();
        match is_stored {
            true => edits.values.remove(&param.name),
            false => edits.values.insert(param.name.clone(), param.as_typed(&value).to_string()),
        };
        let is_given = |it: &Param| it.is_optional && !self.document.values[&it.name].is_auto();
        if param.is_optional && !value.is_auto() && !self.document.params.iter().any(is_given) {
            for (name, value) in self.document.environment.starting_values() {
                edits.values.entry(name).or_insert_with(|| value.to_string());
            }
        }
        self.step(Some(gesture), edits);
        Ok(())
    }

    pub fn end_gesture(&mut self) {
        // A drag that ends where it began leaves nothing to undo.
        if self.gesture.take().is_some() && self.undo.last() == Some(&self.edits) {
            self.undo.pop();
        }
    }

    /// Shows the image at `path` in a slot, as `--texture` does, and follows that file from now on.
    pub fn replace_texture(&mut self, slot: &str, path: &Path) -> Result<()> {
        let mut edits = self.edits.clone();
        edits.textures.retain(|(known, _)| known != slot);
        edits.textures.push((slot.into(), path.into()));
        self.request_with(&self.flags, &edits).load().documents?;
        self.step(None, edits);
        Ok(())
    }

    pub fn store_shot(&mut self, name: &str, shot: ShotSetup) {
        let mut edits = self.edits.clone();
        let tolerance = shot.tolerance.or_else(|| self.document.setup.scene.shots.get(name)?.tolerance);
        edits.shots.insert(name.into(), ShotSetup { tolerance, ..shot });
        self.step(None, edits);
    }

    /// Replaces all edits, as one step.
    pub fn replace_edits(&mut self, edits: Edits) {
        self.step(None, edits);
    }

    fn step(&mut self, gesture: Option<&str>, edits: Edits) {
        if edits == self.edits {
            return;
        }
        self.remember(gesture, self.edits.clone());
        self.switch_to(edits);
    }

    /// Makes `before` what an undo goes back to, unless `gesture` goes on.
    fn remember(&mut self, gesture: Option<&str>, before: Edits) {
        if gesture.is_none() || gesture != self.gesture.as_deref() {
            self.undo.push(before);
        }
        self.gesture = gesture.map(str::to_owned);
        self.redo.clear();
    }

    /// Gives the material `item` of the outline its parameters, until the next reload.
    pub fn list_material(&mut self, item: usize) {
        self.document.list_material(item);
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_gesture();
        if let Some(edits) = self.undo.pop() {
            self.redo.push(self.edits.clone());
            self.switch_to(edits);
        }
    }

    pub fn redo(&mut self) {
        if let Some(edits) = self.redo.pop() {
            self.undo.push(self.edits.clone());
            self.switch_to(edits);
        }
    }

    /// Until the first edit, the files may change freely.
    fn keep_base(&mut self) {
        if (Edits { options: OptionChanges::default(), ..self.edits.clone() }) == Edits::default()
            && !self.has_unsaved_options()
        {
            self.base.clone_from(&self.log);
        }
    }

    fn switch_to(&mut self, edits: Edits) {
        self.keep_base();
        let old = std::mem::replace(&mut self.edits, edits);
        let texts = |param: &Param| [&old, &self.edits].map(|edits| edits.values.get(&param.name).map(String::as_str));
        let mut switches = self.document.params.iter().filter(|param| param.is_switch);
        let switched = switches.any(|param| !param.compiles_alike(texts(param)));
        if !switched
            && !self.changes_graph(&old.options)
            && old.textures == self.edits.textures
            && old.shots == self.edits.shots
        {
            self.apply_values()
        } else {
            self.reload()
        }
    }

    fn apply_values(&mut self) {
        self.apply_live_options();
        let Document { params, values, stored, .. } = &mut self.document;
        values.clone_from(stored);
        // An edit whose parameter no longer exists is kept, in case a reload brings it back.
        let parsed = params.iter().filter_map(|param| {
            Some((param.name.clone(), param.parse_stored(self.edits.values.get(&param.name)?).ok()?))
        });
        values.extend(parsed);
        self.revision += 1;
    }

    /// Reads the files again.
    pub fn reload(&mut self) {
        self.generation += 1;
        self.accept(self.request().load());
    }

    /// Shows another technique or keyframe of a bundle, or another light. The edits of the one before are dropped.
    pub fn choose(&mut self, selector: Selector, name: String) -> Result<()> {
        let mut flags = self.flags.clone();
        flags.scene.set.clear();
        let mut edits = self.edits.clone();
        edits.options.keys.remove(&format!("{selector:?}").to_lowercase());
        match selector {
            Selector::Effect => flags.compile.effect = Some(name),
            Selector::Technique => flags.compile.technique = Some(name),
            Selector::Entry => flags.compile.entry = Some(name),
            Selector::Keyframe => flags.scene.keyframe = Some(name),
            // Its name starts with its id.
            Selector::Light => flags.scene.light = name.split(':').next().and_then(|id| id.parse().ok()),
            Selector::Weather => flags.scene.weather = clap::ValueEnum::from_str(&name, true).ok(),
        }
        edits.values.retain(|name, _| !self.document.belongs_to(selector, name));
        self.restart(flags, edits)?;
        (self.undo, self.redo) = (Vec::new(), Vec::new());
        self.clean.values.retain(|name, _| self.edits.values.contains_key(name));
        Ok(())
    }

    /// Switches to other flags and edits, if they open.
    pub(super) fn restart(&mut self, flags: Setup, edits: Edits) -> Result<()> {
        let loaded = self.request_with(&flags, &edits).load();
        loaded.documents.as_ref().map_err(Clone::clone)?;
        (self.flags, self.edits) = (flags, edits);
        self.generation += 1;
        self.accept(loaded);
        Ok(())
    }

    /// Replaces this session with `other`. The counters continue from this one's, so that caches see the change.
    pub fn give_way_to(&mut self, other: Self) {
        let (generation, revision) = (self.generation.max(other.generation) + 1, self.revision.max(other.revision) + 1);
        *self = Self { generation, revision, ..other };
    }

    /// Compares against another file, or with `None` against what is saved.
    pub fn compare_against(&mut self, path: Option<PathBuf>) -> Result<()> {
        let before = std::mem::replace(&mut self.against_path, path);
        self.restart(self.flags.clone(), self.edits.clone()).inspect_err(|_| self.against_path = before)
    }

    fn request_with(&self, flags: &Setup, edits: &Edits) -> Request {
        let textures = edits.textures.iter().map(|(slot, path)| Assignment::new(slot, path.display())).collect();
        let (mut scene, changes) = (flags.scene.clone(), edits.options.clone());
        if changes.files.is_some() {
            scene.files.retain(|path| Some(self.files().as_stored(path)) == self.document.scene_path);
        }
        Request {
            mounts: self.document.mounts.clone(),
            flags: Setup { scene: SceneOptions { textures, shots: edits.shots.clone(), ..scene }, ..flags.clone() },
            against: self.against_path.clone(),
            earlier: Earlier {
                models: self.document.models.clone(),
                edited: Some(edits.values.clone()),
                skips_unknown: changes.files.is_some()
                    || ["stage", "shape", "track"].iter().any(|key| changes.keys.contains_key(*key)),
                changes,
            },
        }
    }

    pub(super) fn request(&self) -> Request {
        self.request_with(&self.flags, &self.edits)
    }

    /// The generation of the last synchronous load, and the files that it read.
    pub fn watched(&self) -> (u64, &Log) {
        (self.generation, &self.log)
    }

    /// The files that the document was built from. While it is stale, they differ from those on disk.
    pub fn sources(&self) -> &Log {
        &self.sources
    }

    /// File access that refuses to overwrite any open file, or any file that one references.
    pub fn files(&self) -> Files {
        let files = Files::new(&self.document.mounts);
        files.protect(
            self.log.keys().chain(self.sources.keys()).chain(&self.flags.scene.files).chain(&self.against_path),
        );
        files
    }

    /// What the files held when the edits began.
    pub(super) fn base(&mut self) -> &mut Log {
        &mut self.base
    }

    pub(super) fn accept(&mut self, loaded: Loaded) {
        (self.log, self.warnings) = (loaded.log, loaded.warnings);
        if loaded.documents.is_ok() {
            (self.sources, self.is_placeholder) = (loaded.sources, false);
        }
        self.problem = loaded.documents.map(|documents| (self.document, self.against) = documents).err();
        for (path, held) in &self.log {
            self.base.entry(path.clone()).or_insert(*held);
        }
        self.apply_values();
        self.hour.into_iter().for_each(|hour| self.set_hour(hour));
    }
}
