//! Saves a copy of a game's file, or of one of its textures.

use std::path::{Path, PathBuf};

use image::RgbaImage;

use super::{Edits, Refusal, Session};
use crate::asset::{Change, Changes, Format, InputFile, TableFormat};
use crate::codecs::picture::encode_png;
use crate::diag::{Diagnostic, Result};
use crate::document::inputs::with_files;
use crate::document::{Document, track};
use crate::files::{self, Edit};
use crate::formats::{self, Content};

/// Refuses a name that would pass the file off as another kind. It may end as that of its `source` does.
fn check_name(path: &Path, format: &'static Format, source: &Path) -> Result<()> {
    let is_scene = files::extension(path) == "toml";
    formats::check_name(path, format, source)
        .map_err(|error| if is_scene { error.help("Save scene as writes a scene file") } else { error })
}

impl Document {
    /// The user's images that the environment's file holds. They are written again over a painted sky.
    pub(super) fn held_textures(&self) -> Vec<(usize, &RgbaImage)> {
        let held = self.environment_textures.iter().filter(|it| self.environment.holds_texture(it.slot));
        held.map(|it| (it.slot, &*it.image)).collect()
    }
}

impl Session {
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
        let hidden = self.hidden_values();
        let values = differing.chain(hidden.iter().filter(|(name, _)| is_for_scene(name))).map(|(name, value)| {
            Change { name, address: document.homes.get(name).and_then(|home| home.address), value }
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

    /// Writes a texture of the environment as a PNG.
    pub fn export_texture(&self, slot: usize, path: &Path) -> Result<String> {
        check_name(path, &formats::image::PNG, Path::new(""))?;
        let texture = self.document.shown_textures().into_iter().find(|texture| texture.slot == slot);
        let texture = texture.ok_or_else(|| Diagnostic::error(format!("slot {slot} has no texture")))?;
        self.files().write(path, Content::PNG, &encode_png(&texture.image)?)?;
        Ok(format!("wrote {}", path.display()))
    }
}
