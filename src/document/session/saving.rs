//! Where a session's edits go.
//!
//! A value goes where it came from: into the scene file if that sets it, else into the game's file that holds it. Other material values,
//! shots and everything about the built-in environment can only go into a scene file.
//!
//! A file in a disc image is saved into a copy of the image, which Save as makes and each later Save writes again.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::{Edits, Session};
use crate::asset::{Change, Changes, Format, InputFile, TableFormat};
use crate::codecs::picture::encode_png;
use crate::diag::{Diagnostic, Result};
use crate::document::inputs::with_files;
use crate::document::scene_text::SceneText;
use crate::document::track;
use crate::document::{Document, EnvironmentTexture};
use crate::files::{self, Edit, Log};
use crate::formats::{self, Content};
use crate::options::{CaptureOptions, OptionChanges, SceneOptions, Setup, ShotSetup};
use crate::params::{Assignment, Param, Value, Values};

/// Why a save did not happen. Nothing was written, and the edits stand.
#[derive(Debug)]
pub enum Refusal {
    /// The file was changed by another program since the edits began.
    ChangedOnDisk(Diagnostic),
    /// The environment is built in, or must not be changed in place.
    NeedsNewFile(String),
    /// There are edits that only a scene file can hold, and none is open.
    NeedsScene,
    Failed(Diagnostic),
}

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        Self::Failed(error)
    }
}

/// Refuses a name that would pass the file off as another kind. It may end as that of its `source` does.
fn check_name(path: &Path, format: &'static Format, source: &Path) -> Result<()> {
    let is_scene = files::extension(path) == "toml";
    formats::check_name(path, format, source)
        .map_err(|error| if is_scene { error.help("Save scene as writes a scene file") } else { error })
}

impl Document {
    fn as_typed(&self, name: &str, value: &Value) -> Value {
        self.params.iter().find(|param| param.name == name).map_or_else(|| value.clone(), |param| param.as_typed(value))
    }

    /// `values` and `textures` by the files that hold them.
    fn changes<'a>(
        &'a self,
        values: &'a Values,
        textures: &[&'a EnvironmentTexture],
    ) -> BTreeMap<&'a Path, (&'static Format, Changes<'a>)> {
        let mut all = BTreeMap::<_, (_, Changes)>::new();
        for (name, value, home) in values.iter().filter_map(|(name, value)| Some((name, value, self.homes.get(name)?)))
        {
            let (_, changes) = all.entry(home.file.as_path()).or_insert_with(|| (home.format, Changes::default()));
            changes.values.push(Change { name, address: home.address, value });
        }
        if let (Some(path), Some(file), [_, ..]) = (&self.environment_path, self.environment.file(), textures) {
            let (_, changes) = all.entry(path).or_insert_with(|| (file.format, Changes::default()));
            changes.textures.extend(textures.iter().map(|texture| (texture.slot, &*texture.image)));
        }
        all
    }

    /// The user's images that the environment's file holds. They are written again over a painted sky.
    pub(super) fn held_textures(&self) -> Vec<(usize, &RgbaImage)> {
        let held = self.environment_textures.iter().filter(|it| self.environment.holds_texture(it.slot));
        held.map(|it| (it.slot, &*it.image)).collect()
    }
}

impl Session {
    /// Saves the edits into the open files, and says what was written.
    ///
    /// With `merge`, a file that changed on disk is taken as it is now, with the edited values put into it.
    pub fn save(&mut self, merge: bool) -> Result<String, Refusal> {
        self.reload();
        let document = &self.document;
        let in_scene = document.setup.scene.set.iter().filter(|set| set.place.is_some());
        // The optional values paint one sky between them, so they stay together.
        let is_optional = |name: &str| document.from_files.get(&name.to_lowercase()).is_some_and(Value::is_auto);
        let scene_sets = |name: &str| {
            in_scene
                .clone()
                .any(|set| set.name.eq_ignore_ascii_case(name) || is_optional(name) && is_optional(&set.name))
        };
        let (for_files, for_scene): (Values, Values) = self
            .changed_values()
            .into_iter()
            .partition(|(name, _)| document.homes.contains_key(name) && !scene_sets(name));
        let has_file = document.environment_path.is_some();
        let scene_binds =
            |slot| document.environment_textures.iter().any(|it| it.slot == slot && it.binding.place.is_some());
        let textures = document.environment_textures.iter();
        let textures: Vec<_> = textures
            .filter(|it| has_file && !scene_binds(it.slot) && document.environment.holds_texture(it.slot))
            .collect();
        let (linked, other_textures): (Vec<_>, Vec<_>) = self
            .edits
            .textures
            .iter()
            .cloned()
            .partition(|(slot, _)| textures.iter().any(|texture| texture.binding.name == *slot));
        let read = |path: &Path| {
            let bytes = self.files().read(path);
            match merge || self.base.get(path) == Some(&files::fingerprint(bytes.as_deref().ok())) {
                true => Ok(bytes?),
                false => Err(Refusal::ChangedOnDisk(files::changed_on_disk(path))),
            }
        };

        let (files, mut saves, mut for_image) = (self.files(), Vec::new(), Vec::new());
        let mut notes = Vec::new();
        for (path, (format, changes)) in document.changes(&for_files, &textures) {
            if let Some(tables) = format.table_format() {
                let file = InputFile { path: path.into(), format, bytes: read(path)? };
                tables.check_in_place(&files, &file).map_err(|error| Refusal::NeedsNewFile(error.message))?;
                let saved;
                (saved, notes) = self.prepare_tables((&file, tables), &for_files, None)?;
                saved.sources.iter().try_for_each(|source| read(source).map(drop))?;
                saves.extend(saved.edits);
                continue;
            }
            if let Some(problem) = &self.problem
                && changes.values.iter().any(|change| change.address.is_some())
                && self.base.get(path) != self.log.get(path)
            {
                // The stale document no longer says where in the file its values are.
                return Err(problem.clone().into());
            }
            let (file, variant) =
                (InputFile { path: path.into(), format, bytes: read(path)? }, document.setup.scene.format);
            let edited = file.change(&files, &document.setup.compile, |it| it.write(&file, variant, &changes))?;
            let (is_copy, is_in_image) = (self.is_in_copy(path), files::split_at_container(path).is_some());
            if is_in_image && !is_copy {
                return Err(Refusal::NeedsNewFile("an image is never changed in place, so name a copy of it".into()));
            }
            file.editable()?
                .check_in_place(&file, variant, &edited, is_copy)
                .map_err(|error| Refusal::NeedsNewFile(error.message))?;
            if is_in_image {
                for_image.push((path, edited));
            } else {
                saves.push(files.edit(path, &file.bytes, path, Content::Of(format), &edited)?);
            }
        }
        if let (Some(copy), [_, ..]) = (&self.copy, &for_image[..]) {
            saves.push(track::edit_image(&files, &for_image, copy, true)?);
        }
        let (mut left, mut flags) =
            (Edits { options: self.edits.options.clone(), ..Edits::default() }, self.flags.clone());
        let options = Self::options_to_save(&self.edits);
        let has_options = if document.scene_path.is_some() { self.has_unsaved_options() } else { !options.is_empty() };
        if has_options
            || self.files_changed
            || !for_scene.is_empty()
            || !other_textures.is_empty()
            || !self.edits.shots.is_empty()
        {
            match &document.scene_path {
                Some(path) => {
                    let original = read(path)?;
                    let mut text = SceneText::new(path, &original)?;
                    let mut written = options.apply(text.setup(&files)?)?;
                    if self.files_changed {
                        written.scene.files.clone_from(&document.setup.scene.files);
                    }
                    written.scene.shots.extend(self.edits.shots.clone());
                    text.set_setup(&files, &written)?;
                    if left.options.files.take().is_some() {
                        flags.scene.files = vec![path.clone()];
                    }
                    self.write_entries(&mut text, &for_scene, &other_textures)?;
                    saves.push(files.edit(path, &original, path, Content::Scene, &text.finish())?);
                }
                None if !saves.is_empty()
                    || self.edits.work() == Edits::default() && !self.files_changed && !has_options =>
                {
                    left = Edits { textures: other_textures, ..self.edits.clone() };
                    left.values.retain(|name, _| !for_files.contains_key(name));
                }
                None if !has_file
                    && (for_scene.keys().any(|name| document.built_in.contains(name))
                        || !document.environment_textures.is_empty()) =>
                {
                    return Err(Refusal::NeedsNewFile("the built-in environment has no file yet".into()));
                }
                None => return Err(Refusal::NeedsScene),
            }
        }
        let mut done = saves.into_iter().map(Edit::commit).collect::<Result<Vec<_>>>()?;
        done.extend(notes);
        if left.work() != Edits::default() {
            done.push(format!("not saved: {}, which need Save scene as", left.work().names()));
        }
        if document.scene_path.is_none() && self.has_unsaved_options() {
            done.push("not saved: the route and the tunnels, which need Save scene as".into());
        }
        self.files_changed = false;
        self.saved(flags, left, linked);
        Ok(if done.is_empty() { "there is nothing to save".into() } else { done.join("; ") + self.unbaked() })
    }

    /// What to add to the message of a save, which never bakes.
    fn unbaked(&self) -> &'static str {
        let is_unbaked = self.document.track.is_some() && self.document.has_unbaked_light();
        if is_unbaked { "; the track keeps its old light until Bake the light writes a relit copy" } else { "" }
    }

    /// Whether `path` is the file that Save as made, or lies in the image that it made.
    pub(super) fn is_in_copy(&self, path: &Path) -> bool {
        self.copy.as_ref().is_some_and(|copy| *copy == files::on_disk(path))
    }

    /// The file that Save as copies: the first bundle with changes; else the first bundle with values, unless an
    /// environment file is open or the built-in environment was edited; else the environment's file, or an open
    /// scene's or material's.
    pub fn file_to_copy(&self) -> Option<(PathBuf, &'static Format)> {
        let (changed, document) = (self.changed_values(), &self.document);
        let homes = &document.bundles.homes;
        let is_free =
            document.environment_path.is_none() && !changed.keys().any(|name| document.built_in.contains(name));
        let with_changes = changed.keys().filter_map(|name| homes.get(name)).min_by_key(|home| &home.file);
        let bundle = with_changes.or_else(|| if is_free { homes.values().next() } else { None });
        bundle
            .map(|home| (home.file.clone(), home.format))
            .or_else(|| document.environment.file().map(|file| (file.path, file.format)).filter(|_| !is_free))
            .or_else(|| {
                let open = document.homes.values().find(|home| document.setup.scene.files.contains(&home.file));
                open.map(|home| (home.file.clone(), home.format))
            })
            .or_else(|| document.environment.file().map(|file| (file.path, file.format)))
    }

    /// Saves [a game's file](Self::file_to_copy) as it is seen to `path`, and goes on with that file.
    ///
    /// For a file in an image, `path` may name a copy of that image.
    pub fn save_as(&mut self, path: &Path) -> Result<String> {
        let (source, format) = self.file_to_copy().ok_or_else(|| Diagnostic::error("no game's file is open"))?;
        let image = files::split_at_container(&source).map(|(image, _)| image);
        if files::is_same_file(&source, path)
            || self.is_in_copy(&source) && files::is_same_file(&files::on_disk(&source), path)
        {
            return self.save(false).map_err(|refusal| match refusal {
                Refusal::ChangedOnDisk(error) | Refusal::Failed(error) => error,
                Refusal::NeedsNewFile(reason) => Diagnostic::error(reason),
                Refusal::NeedsScene => {
                    Diagnostic::error("the environment has no changes; the edits need Save scene as")
                }
            });
        }
        if let Some(tables) = format.table_format() {
            return self.save_tables_as(&source, tables, path);
        }
        let image = image.filter(|_| formats::is_named_as_container(path));
        if image.is_none() {
            check_name(path, format, &source)?;
        }
        // An environment is copied as it was read, with its textures in it. Of a bundle, only the values are at hand.
        let environment = self.document.environment.file().filter(|file| file.path == source);
        let file = match environment {
            Some(file) => file,
            None => {
                self.reload();
                self.problem.clone().map_or(Ok(()), Err)?;
                InputFile { bytes: self.files().read(&source)?, path: source, format }
            }
        };
        let document = &self.document;
        let is_for_scene = |name: &str| {
            document.homes.get(name).map_or_else(|| document.built_in.contains(name), |home| home.file == file.path)
        };
        let differing = document
            .values
            .iter()
            .filter(|(name, value)| is_for_scene(name) && !document.from_files[*name].same(value));
        let values = differing.map(|(name, value)| Change {
            name,
            address: document.homes.get(name).and_then(|home| home.address),
            value,
        });
        let textures = if format.bundle_format().is_none() { document.held_textures() } else { Vec::new() };
        let changes = Changes { values: values.collect(), textures };
        let edited = file.change(&self.files(), &document.setup.compile, |it| {
            it.write(&file, document.setup.scene.format, &changes)
        })?;
        let edit = match image {
            Some(_) => track::edit_image(&self.files(), &[(&file.path, edited)], path, false)?,
            None => self.files().edit(&file.path, &file.bytes, path, Content::Of(format), &edited)?,
        };
        let message = edit.commit()?;

        let (mut flags, mut options) = (self.flags.clone(), self.edits.options.clone());
        flags.scene.stage = Some(document.stage);
        if options.files.is_some() {
            flags.scene.files.clone_from(&document.setup.scene.files);
        }
        if image.is_some() || format.bundle_format().is_some() {
            // All that is open in the image moves to its copy.
            let copied = image.as_ref().unwrap_or(&file.path);
            let swap = |open: &PathBuf| {
                open.strip_prefix(copied)
                    .map_or_else(|_| open.clone(), |rest| path.components().chain(rest.components()).collect())
            };
            flags.scene.files =
                document.scene_path.iter().cloned().chain(document.setup.scene.files.iter().map(swap)).collect();
        } else {
            document.keep_track_in(&mut flags);
            flags = with_files(&self.files(), flags, &[path.into()])?;
        }
        if let Some(files) = &mut options.files {
            *files =
                flags.scene.files.iter().filter(|path| Some(*path) != document.scene_path.as_ref()).cloned().collect();
            flags.scene.files = document.scene_path.iter().cloned().collect();
        }
        let in_file = |name: &str| {
            format.bundle_format().is_none()
                && document
                    .environment_textures
                    .iter()
                    .any(|it| it.binding.name == name && document.environment.holds_texture(it.slot))
        };
        let (linked, textures) = self.edits.textures.iter().cloned().partition(|(slot, _)| in_file(slot));
        let left = Edits { textures, options, ..self.edits.clone() };
        (self.files_changed, self.copy) = (document.scene_path.is_some(), Some(path.into()));
        self.saved(flags, left, linked);
        let message = message + self.unbaked();
        Ok(if self.files_changed { format!("{message}; Save makes the scene file name it") } else { message })
    }

    /// Saves the tables of `source` as they are seen into the folder or the archive `target`, and goes on with those.
    fn save_tables_as(&mut self, source: &Path, format: &dyn TableFormat, target: &Path) -> Result<String> {
        let (document, file) = (&self.document, formats::read(&self.files(), source)?);
        let mut values = document.values.clone();
        let is_of_tables = |name: &str| document.homes.get(name).is_some_and(|home| home.file == source);
        values.retain(|name, value| is_of_tables(name) && !document.from_files[name].same(value));
        let (saved, notes) = self.prepare_tables((&file, format), &values, Some(target))?;
        // The client that they came from still has their skyboxes.
        let mut flags = self.flags.clone();
        flags.compile.include.extend(self.files().roots_of(source));
        let done = saved.edits.into_iter().map(Edit::commit).collect::<Result<Vec<_>>>()?;
        let flags = with_files(&self.files(), flags, &[saved.path])?;
        self.files_changed = document.scene_path.is_some();
        let mut left = self.edits.clone();
        left.values.retain(|name, _| !values.contains_key(name));
        self.saved(flags, left, Vec::new());
        Ok([done, notes].concat().join("; "))
    }

    /// Saves the files' names, every changed value, the shots and `view` as a scene file, and goes on with that.
    pub fn save_scene_as(&mut self, path: &Path, view: ShotSetup) -> Result<String> {
        check_name(path, &formats::scene_file::SCENE, Path::new(""))?;
        if self.flags.scene.files.iter().any(|open| files::is_same_file(open, path)) {
            let is_edited = self.edits != Edits::default();
            if self.scene_as_in(&self.sources).is_none() || is_edited && self.scene_as_in(&self.base).is_none() {
                return Err(files::changed_on_disk(path).help("choose another name; or use Save, which can merge"));
            }
        }
        self.reload();
        // Start from the open scene file's text, unless it no longer matches the session.
        let (document, start) = (&self.document, self.scene_as_in(&self.sources));
        let mut values = self.changed_values();
        let set = document.setup.scene.set.iter().filter_map(|set| Param::find(&document.params, &set.name).ok());
        // The value of one key belongs to the hour, which may be another now.
        let set = set.filter(|param| start.is_none() || param.keys.is_some());
        values.extend(set.map(|param| (param.name.clone(), document.values[&param.name].clone())));
        let start = start.unwrap_or_default();
        let mut text = SceneText::new(path, &start)?;
        let ShotSetup { from: shot, camera, target, fov, time, .. } = view;
        let fog_scale = document.setup.scene.fog_scale.or(Some(document.graph.fog_scale).filter(|&scale| scale != 1.0));
        text.set_setup(
            &self.files(),
            &Setup {
                scene: SceneOptions {
                    stage: Some(document.stage),
                    shot,
                    camera,
                    target,
                    fov,
                    time,
                    fog_scale,
                    ..document.setup.scene.clone()
                },
                capture: CaptureOptions { adapter: None, ..document.setup.capture.clone() },
                ..document.setup.clone()
            },
        )?;
        let textures: Vec<_> = document
            .setup
            .scene
            .textures
            .iter()
            .map(|texture| (texture.name.clone(), texture.text.clone().into()))
            .collect();
        self.write_entries(&mut text, &values, &textures)?;
        let source = document.scene_path.clone().unwrap_or_default();
        let message = self.files().edit(&source, &start, path, Content::Scene, &text.finish())?.commit()?;
        self.files_changed = false;
        self.saved(
            Setup {
                scene: SceneOptions { files: vec![path.into()], ..SceneOptions::default() },
                capture: CaptureOptions { adapter: self.flags.capture.adapter.clone(), ..CaptureOptions::default() },
                ..Setup::default()
            },
            Edits::default(),
            Vec::new(),
        );
        Ok(message)
    }

    /// Writes a texture of the environment as a PNG.
    pub fn export_texture(&self, slot: usize, path: &Path) -> Result<String> {
        check_name(path, &formats::image::PNG, Path::new(""))?;
        let texture = self.document.shown_textures().into_iter().find(|texture| texture.slot == slot);
        let texture = texture.ok_or_else(|| Diagnostic::error(format!("slot {slot} has no texture")))?;
        self.files().write(path, Content::PNG, &encode_png(&texture.image)?)?;
        Ok(format!("wrote {}", path.display()))
    }

    /// The open scene file's content, if it is still what `log` says.
    fn scene_as_in(&self, log: &Log) -> Option<Vec<u8>> {
        let path = self.document.scene_path.as_ref()?;
        self.files().read(path).ok().filter(|bytes| log.get(path) == Some(&files::fingerprint(Some(bytes))))
    }

    fn write_entries(&self, text: &mut SceneText, values: &Values, textures: &[(String, PathBuf)]) -> Result<()> {
        // Entries for files that were closed would keep the scene file from opening.
        let (stored, now) = (&self.document.stored_setup.scene, &self.document.setup.scene);
        for (table, stored, now) in [("set", &stored.set, &now.set), ("textures", &stored.textures, &now.textures)] {
            let places: HashSet<_> =
                now.iter().filter_map(|it| it.place.as_ref()).map(|it| (it.line, it.column)).collect();
            let is_dropped =
                |it: &&Assignment| it.place.as_ref().is_some_and(|it| !places.contains(&(it.line, it.column)));
            stored.iter().filter(is_dropped).for_each(|entry| text.remove(table, &entry.name));
        }
        values.iter().try_for_each(|(name, value)| text.set_value(name, &self.document.as_typed(name, value)))?;
        // A slot has several names; the one that the scene file already uses is kept.
        let bindings = &self.document.environment_textures;
        let slot_of = |name: &str| bindings.iter().find(|it| it.binding.name == name).map(|it| it.slot);
        textures.iter().try_for_each(|(name, path)| {
            let first = bindings.iter().find(|it| Some(it.slot) == slot_of(name));
            text.set_texture(first.map_or(name, |it| &it.binding.name), path)
        })
    }

    /// Reloads after a save, and keeps the edits that are `left` unsaved. Value edits can still be undone.
    ///
    /// The `linked` images are now embedded in the file, and are still watched. The values that painted its sky stay
    /// too, since the file cannot hold them.
    fn saved(&mut self, flags: Setup, mut left: Edits, linked: Vec<(String, PathBuf)>) {
        left.textures.extend(linked.clone());
        let (before, mut written) = (self.document.stored.clone(), self.changed_values());
        let mut painted = self.edits.values.clone();
        written.retain(|name, _| !left.values.contains_key(name));
        (self.flags, self.edits) = (Setup { scene: SceneOptions { set: Vec::new(), ..flags.scene }, ..flags }, left);
        self.reload();
        if self.problem.is_some() {
            // Another file is broken, so the stale document has to be told what was saved.
            self.document.stored.extend(written);
            self.apply_values();
        }
        if let Ok(OptionChanges { keys, .. }) =
            OptionChanges::between(&self.document.stored_setup, &self.document.setup)
        {
            self.edits.options.keys.retain(|key, _| keys.contains_key(key));
        }
        let is_in_scene = self.document.scene_path.is_some() && !self.files_changed;
        let options = if is_in_scene { &self.edits.options } else { &self.clean.options }.clone();
        let Document { stored, homes, .. } = &self.document;
        painted.retain(|name, _| homes.contains_key(name) && stored.get(name).is_some_and(Value::is_auto));
        self.edits.values.extend(painted.clone());
        let moved: Vec<_> =
            before.iter().filter(|(name, value)| stored.get(*name).is_some_and(|now| !now.same(value))).collect();
        for edits in self.undo.iter_mut().chain(&mut self.redo) {
            for (name, value) in moved.iter() {
                edits.values.entry((*name).clone()).or_insert_with(|| self.document.as_typed(name, value).to_string());
            }
            (edits.textures, edits.shots) = (self.edits.textures.clone(), self.edits.shots.clone());
            edits.options.clone_from(&self.edits.options);
        }
        for edits in self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.edits]) {
            edits.values.retain(|name, text| {
                stored.get(name).is_none_or(|value| self.document.as_typed(name, value).to_string() != *text)
            });
        }
        self.undo.dedup();
        (self.clean, self.base, self.gesture) =
            (Edits { values: painted, textures: linked, options, ..Edits::default() }, self.log.clone(), None);
        self.apply_values();
    }
}
