//! Where a session's edits go.
//!
//! A value goes where it came from: into the scene file if that sets it, else into the ENVIRO.DAT or the Paradise
//! file that holds it. Other material values, shots and everything about the built-in environment can only go into a
//! scene file.

use std::path::{Path, PathBuf};

use super::{Edits, Session, with_files};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::save;
use crate::document::scene_text::SceneText;
use crate::files::{self, Edit, Files, Kind, Log};
use crate::format::enviro::Enviro;
use crate::format::picture::encode_png;
use crate::import::{Content, Setup, ShotSetup, paradise};
use crate::params::{Param, Values};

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

/// Refuses a name that would pass the file off as another kind. The first of the `extensions` is the usual one.
fn check_name(path: &Path, content: Content, extensions: &[&str]) -> Result<()> {
    if extensions.contains(&files::extension(path).as_str()) {
        return Ok(());
    }
    let message = format!("this writes {}, so the name must end in .{}", content.name(), extensions[0]);
    let error = Diagnostic::error(message).in_file(path);
    Err(if files::extension(path) == "toml" { error.help("Save scene as writes a scene file") } else { error })
}

impl Session {
    /// Saves the edits into the open files, and says what was written.
    ///
    /// With `merge`, a file that changed on disk is taken as it is now, with the edited values put into it.
    pub fn save(&mut self, merge: bool) -> Result<String, Refusal> {
        self.reload();
        let document = &self.document;
        let is_header = |name: &str| self.is_header(name);
        let scene_sets = |name: &str| {
            document.setup.set.iter().any(|set| set.place.is_some() && set.name.eq_ignore_ascii_case(name))
        };
        let has_file = document.enviro_path.is_some();
        let (for_bundles, others): (Values, Values) = self
            .changed_values()
            .into_iter()
            .partition(|(name, _)| document.paradise.stored.contains_key(name) && !scene_sets(name));
        let (for_file, for_scene): (Values, Values) =
            others.into_iter().partition(|(name, _)| has_file && is_header(name) && !scene_sets(name));
        let scene_binds = |slot: usize| {
            document.sky_bindings.iter().any(|(bound, binding)| *bound == slot && binding.place.is_some())
        };
        let bindings = document.sky_bindings.iter().filter(|(slot, binding)| {
            has_file && binding.place.is_none() && !scene_binds(*slot) && document.enviro.texture(*slot).is_some()
        });
        let (slots, names): (Vec<usize>, Vec<&str>) =
            bindings.map(|(slot, binding)| (*slot, binding.name.as_str())).unzip();
        let (linked, other_textures): (Vec<_>, Vec<_>) =
            self.edits.textures.iter().cloned().partition(|(slot, _)| names.contains(&slot.as_str()));
        let read = |path: &Path| {
            let bytes = Files::default().read(path);
            match merge || self.base.get(path) == Some(&files::fingerprint(bytes.as_deref().ok())) {
                true => Ok(bytes?),
                false => Err(Refusal::ChangedOnDisk(files::changed_on_disk(path))),
            }
        };

        let (files, mut saves) = (self.files(), Vec::new());
        for (path, changes) in document.paradise.changes(&for_bundles) {
            if let Some(problem) = &self.problem
                && self.base.get(path) != self.log.get(path)
            {
                // The stale document no longer says where the file's resources are.
                return Err(problem.clone().into());
            }
            let original = read(path)?;
            let edited = paradise::changed(path, &original, &changes)?;
            saves.push(files.edit(path, &original, path, Content::Paradise, &edited)?);
        }
        if let Some(path) = document.enviro_path.as_ref().filter(|_| !for_file.is_empty() || !slots.is_empty()) {
            let original = Enviro::read(path, read(path)?, document.setup.format, &mut Report::default())?;
            if original.variant().unless_tagged(original.bytes()) != original.variant() {
                return Err(Refusal::NeedsNewFile(
                    "--format contradicts the file's tag, so it is not saved in place".into(),
                ));
            }
            let mut edited = original.clone();
            edited.set_values(&for_file);
            slots.iter().try_for_each(|&slot| edited.copy_texture(slot, &document.enviro, &mut Report::default()))?;
            if self.copy.as_ref() != Some(path) {
                save::check_in_place(&original, &edited).map_err(|error| Refusal::NeedsNewFile(error.message))?;
            }
            saves.push(files.edit(path, original.bytes(), path, Content::Environment, edited.bytes())?);
        }
        let mut left = Edits::default();
        if self.recast || !for_scene.is_empty() || !other_textures.is_empty() || !self.edits.shots.is_empty() {
            match &document.scene_path {
                Some(path) => {
                    let original = read(path)?;
                    let mut text = SceneText::new(path, &original)?;
                    let written = text.setup()?;
                    text.set_setup(&Setup {
                        files: if self.recast { &document.setup } else { &written }.files.clone(),
                        shots: written.shots.clone().into_iter().chain(self.edits.shots.clone()).collect(),
                        ..written
                    })?;
                    self.write_entries(&mut text, &for_scene, &other_textures)?;
                    saves.push(files.edit(path, &original, path, Content::Scene, &text.finish())?);
                }
                None if !saves.is_empty() => {
                    left = Edits { textures: other_textures, ..self.edits.clone() };
                    left.values.retain(|name, _| !for_file.contains_key(name) && !for_bundles.contains_key(name));
                }
                None if !has_file
                    && (for_scene.keys().any(|name| is_header(name)) || !document.sky_bindings.is_empty()) =>
                {
                    return Err(Refusal::NeedsNewFile("the built-in environment has no file yet".into()));
                }
                None => return Err(Refusal::NeedsScene),
            }
        }
        let mut done = saves.into_iter().map(Edit::commit).collect::<Result<Vec<_>>>()?;
        if left != Edits::default() {
            done.push(format!("not saved: {}, which need Save scene as", left.names()));
        }
        self.recast = false;
        self.saved(self.flags.clone(), left, linked);
        Ok(if done.is_empty() { "there is nothing to save".into() } else { done.join("; ") })
    }

    /// Whether `name` is a value of the ENVIRO.DAT, be that a file or the built-in one.
    fn is_header(&self, name: &str) -> bool {
        let mut fields = self.document.enviro.variant().fields().iter();
        self.document.paradise.keyframe.is_none() && fields.any(|field| field.param.name == name)
    }

    /// The Paradise file that Save as copies, if it is not to copy the ENVIRO.DAT: the first that has changes. With
    /// none, it is the first that has values, unless an ENVIRO.DAT is open or changed.
    pub fn bundle_to_copy(&self) -> Option<PathBuf> {
        let (changed, paradise) = (self.changed_values(), &self.document.paradise);
        let is_free = self.document.enviro_path.is_none() && !changed.keys().any(|name| self.is_header(name));
        let any = paradise.stored.values().map(|(path, _)| path).next().filter(|_| is_free);
        paradise.changes(&changed).into_keys().next().or(any).cloned()
    }

    fn save_bundle_as(&mut self, source: &PathBuf, path: &Path) -> Result<String> {
        self.reload();
        self.problem.clone().map_or(Ok(()), Err)?;
        let (document, original) = (&self.document, Files::default().read(source)?);
        let changes = document.paradise.changes(&self.changed_values()).remove(source).unwrap_or_default();
        let edited = paradise::changed(source, &original, &changes)?;
        let message = self.files().edit(source, &original, path, Content::Paradise, &edited)?.commit()?;
        let swap = |open: &PathBuf| if open == source { path.into() } else { open.clone() };
        let files = document.scene_path.iter().cloned().chain(document.setup.files.iter().map(swap)).collect();
        let mut left = self.edits.clone();
        left.values.retain(|name, _| document.paradise.stored.get(name).is_none_or(|(file, _)| file != source));
        self.recast = document.scene_path.is_some();
        self.saved(Setup { files, ..self.flags.clone() }, left, Vec::new());
        Ok(if self.recast { format!("{message}; Save makes the scene file name it") } else { message })
    }

    /// Saves the environment as it is seen, or [a Paradise file](Self::bundle_to_copy), to `path`, and goes on with
    /// that file.
    pub fn save_as(&mut self, path: &Path) -> Result<String> {
        let bundle = self.bundle_to_copy();
        if bundle
            .as_ref()
            .or(self.document.enviro_path.as_ref())
            .is_some_and(|open| files::identity(open) == files::identity(path))
        {
            return self.save(false).map_err(|refusal| match refusal {
                Refusal::ChangedOnDisk(error) | Refusal::Failed(error) => error,
                Refusal::NeedsNewFile(reason) => Diagnostic::error(reason),
                Refusal::NeedsScene => {
                    Diagnostic::error("the environment has no changes; the edits need Save scene as")
                }
            });
        }
        if let Some(source) = bundle {
            check_name(path, Content::Paradise, &["bndl", "bundle", "bin", "dat", &files::extension(&source)])?;
            return self.save_bundle_as(&source, path);
        }
        let document = &self.document;
        check_name(path, Content::Environment, &["dat", "bin", "", &files::extension(&document.enviro.path)])?;
        let mut edited = document.enviro.clone();
        edited.set_values(&document.values);
        let message = save::environment(&self.files(), &document.enviro, &edited, path)?.commit()?;
        let in_file = |slot: &str| {
            document
                .sky_bindings
                .iter()
                .any(|(bound, binding)| binding.name == slot && edited.texture(*bound).is_some())
        };
        let (linked, textures) = self.edits.textures.iter().cloned().partition(|(slot, _)| in_file(slot));
        let left = Edits { textures, ..self.edits.clone() };
        let flags = with_files(Setup { stage: Some(document.stage), ..self.flags.clone() }, &[path.into()])?;
        (self.recast, self.copy) = (document.scene_path.is_some(), Some(path.into()));
        self.saved(flags, left, linked);
        Ok(if self.recast { format!("{message}; Save makes the scene file name it") } else { message })
    }

    /// Saves the files' names, every changed value, the shots and `view` as a scene file, and goes on with that.
    pub fn save_scene_as(&mut self, path: &Path, view: ShotSetup) -> Result<String> {
        check_name(path, Content::Scene, &["toml"])?;
        if self.flags.files.iter().any(|open| files::is_same_file(open, path)) {
            let is_edited = self.edits != Edits::default();
            if self.scene_as_in(&self.sources).is_none() || is_edited && self.scene_as_in(&self.base).is_none() {
                return Err(files::changed_on_disk(path).help("choose another name; or use Save, which can merge"));
            }
        }
        self.reload();
        // The open scene file's text is the start, unless it no longer says what is shown.
        let (document, start) = (&self.document, self.scene_as_in(&self.sources));
        let mut values = self.changed_values();
        if start.is_none() {
            let set = document.setup.set.iter().filter_map(|set| Param::find(&document.params, &set.name).ok());
            values.extend(set.map(|param| (param.name.clone(), document.values[&param.name].clone())));
        }
        let start = start.unwrap_or_default();
        let mut text = SceneText::new(path, &start)?;
        let ShotSetup { from: shot, camera, target, fov, time, .. } = view;
        let fog_scale = document.setup.fog_scale.or(Some(document.graph.fog_scale).filter(|&scale| scale != 1.0));
        text.set_setup(&Setup {
            stage: Some(document.stage),
            shot,
            camera,
            target,
            fov,
            time,
            fog_scale,
            adapter: None,
            ..document.setup.clone()
        })?;
        let textures: Vec<_> =
            document.setup.textures.iter().map(|texture| (texture.name.clone(), texture.text.clone().into())).collect();
        self.write_entries(&mut text, &values, &textures)?;
        let source = document.scene_path.clone().unwrap_or_default();
        let message = self.files().edit(&source, &start, path, Content::Scene, &text.finish())?.commit()?;
        self.recast = false;
        self.saved(
            Setup { files: vec![path.into()], adapter: self.flags.adapter.clone(), ..Setup::default() },
            Edits::default(),
            Vec::new(),
        );
        Ok(message)
    }

    /// Writes a texture of the environment as a PNG.
    pub fn export_texture(&self, slot: usize, path: &Path) -> Result<String> {
        check_name(path, Content::Png, &["png"])?;
        let texture = self.document.enviro.texture(slot);
        let texture = texture.ok_or_else(|| Diagnostic::error(format!("slot {slot} has no texture")))?;
        self.files().write(path, Content::Png, &encode_png(&texture.image)?)?;
        Ok(format!("wrote {}", path.display()))
    }

    /// The open scene file's content, if it is still what `log` says.
    fn scene_as_in(&self, log: &Log) -> Option<Vec<u8>> {
        let path = self.document.scene_path.as_ref()?;
        Files::default().read(path).ok().filter(|bytes| log.get(path) == Some(&files::fingerprint(Some(bytes))))
    }

    fn write_entries(&self, text: &mut SceneText, values: &Values, textures: &[(String, PathBuf)]) -> Result<()> {
        values.iter().try_for_each(|(name, value)| text.set_value(name, value))?;
        // A slot has several names; the one that the scene file already uses is kept.
        let bindings = &self.document.sky_bindings;
        let slot_of = |name: &str| bindings.iter().find(|(_, binding)| binding.name == name).map(|(slot, _)| *slot);
        textures.iter().try_for_each(|(name, path)| {
            let first = bindings.iter().find(|(slot, _)| Some(*slot) == slot_of(name));
            text.set_texture(first.map_or(name, |(_, binding)| &binding.name), path)
        })
    }

    /// Goes on from the files as they now are, with the edits that are `left`. Values can still be undone.
    ///
    /// The `linked` images are in the file now, and are still followed.
    fn saved(&mut self, flags: Setup, mut left: Edits, linked: Vec<(String, PathBuf)>) {
        left.textures.extend(linked.clone());
        let (before, mut written) = (self.document.stored.clone(), self.changed_values());
        written.retain(|name, _| !left.values.contains_key(name));
        (self.flags, self.edits) = (Setup { set: Vec::new(), ..flags }, left);
        self.reload();
        if self.problem.is_some() {
            // Another file is broken, so the stale document has to be told what was saved.
            self.document.stored.extend(written);
            self.apply_values();
        }
        let stored = &self.document.stored;
        let moved: Vec<_> =
            before.iter().filter(|(name, value)| stored.get(*name).is_some_and(|now| !now.same(value))).collect();
        for edits in self.undo.iter_mut().chain(&mut self.redo) {
            moved
                .iter()
                .for_each(|(name, value)| _ = edits.values.entry((*name).clone()).or_insert_with(|| value.to_string()));
            (edits.textures, edits.shots) = (self.edits.textures.clone(), self.edits.shots.clone());
        }
        for edits in self.undo.iter_mut().chain(&mut self.redo).chain([&mut self.edits]) {
            edits.values.retain(|name, text| stored.get(name).is_none_or(|value| value.to_string() != *text));
        }
        self.undo.dedup();
        (self.clean, self.base, self.gesture) =
            (Edits { textures: linked, ..Edits::default() }, self.log.clone(), None);
    }
}
