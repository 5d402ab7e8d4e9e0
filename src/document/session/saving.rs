//! Where a session's edits go.
//!
//! A value goes where it came from: into the scene file if that sets it, else into the game's file that holds it. Other material values,
//! shots and everything about the built-in environment can only go into a scene file.
//!
//! A file in a disc image is saved into a copy of the image, which Save as makes and each later Save writes again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Edits, Session};
use crate::asset::{Change, Changes, Format, InputFile};
use crate::diag::{Diagnostic, Result};
use crate::document::scene_text::SceneText;
use crate::document::{Document, EnvironmentTexture, track};
use crate::files::{self, Edit};
use crate::formats::Content;
use crate::options::{OptionChanges, SceneOptions, Setup};
use crate::params::{Param, Value, Values};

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

impl Document {
    pub(super) fn as_typed(&self, name: &str, value: &Value) -> Value {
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
        let (mut for_files, for_scene): (Values, Values) = self
            .changed_values()
            .into_iter()
            .partition(|(name, _)| document.homes.contains_key(name) && !scene_sets(name));
        for_files.extend(self.hidden_values());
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

    /// The edits of values that a switch has since hidden, and that a game's file holds.
    pub(super) fn hidden_values(&self) -> Values {
        let mut hidden = self.document.environment.hidden_params();
        hidden.retain(|param| self.document.homes.contains_key(&param.name));
        let edited =
            |param: Param| Some((param.name.clone(), param.parse_stored(self.edits.values.get(&param.name)?).ok()?));
        hidden.into_iter().filter_map(edited).collect()
    }

    /// What to add to the message of a save, which never bakes.
    pub(super) fn unbaked(&self) -> &'static str {
        let is_unbaked = self.document.track.is_some() && self.document.has_unbaked_light();
        if is_unbaked { "; the track keeps its old light until Bake the light writes a relit copy" } else { "" }
    }

    /// Whether `path` is the file that Save as made, or lies in the image that it made.
    pub(super) fn is_in_copy(&self, path: &Path) -> bool {
        self.copy.as_ref().is_some_and(|copy| *copy == files::on_disk(path))
    }

    /// Reloads after a save, and keeps the edits that are `left` unsaved. Value edits can still be undone.
    ///
    /// The `linked` images are now embedded in the file, and are still watched. The values that painted its sky stay
    /// too, since the file cannot hold them.
    pub(super) fn saved(&mut self, flags: Setup, mut left: Edits, linked: Vec<(String, PathBuf)>) {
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
