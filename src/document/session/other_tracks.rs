//! Carries the open environment, as it is seen, to tracks: into the open one's baked light, or to the others of its game.

use std::path::{Path, PathBuf};

use glam::UVec2;

use super::Session;
use crate::asset::{Change, Changes, EditRequest, Game, GameItem, InputFile};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::document::track::{self, Bake, RELIGHT};
use crate::files::{self, Edit, Files, Mounts};
use crate::formats::{self, Content};
use crate::options::{SceneOptions, Setup};
use crate::params::{Assignment, Kind, Value};
use crate::scene::{Scene, View};

/// How many folders a game may lie above a track's environment.
const GAME_DEPTH: usize = 6;

/// An environment on its way to other tracks. It needs no session, so it can be tried on any thread.
#[derive(Clone)]
pub struct Transfer {
    mounts: Mounts,
    /// The environment's file with all edits in it.
    source: InputFile,
    is_relit: bool,
    /// Whether the sky's textures go too.
    pub with_textures: bool,
    /// Whether each track keeps its own directions, which its baked shadows follow.
    pub keeps_sun: bool,
}

/// One track's environment as it was read, and as it is to be.
#[derive(Clone)]
pub struct TrackEdit {
    file: InputFile,
    edited: Vec<u8>,
}

impl TrackEdit {
    fn into_edited(self) -> InputFile {
        InputFile { bytes: self.edited, ..self.file }
    }
}

/// What a transfer would make of one track.
pub struct Outcome {
    pub edit: TrackEdit,
    pub before: Scene,
    pub after: Scene,
    pub view: View,
}

impl Transfer {
    /// The environment at `path` with this one's content, but for what is `kept`.
    fn carried_to(
        &self,
        files: &Files,
        path: &Path,
        kept: &[Assignment],
        is_in_place: bool,
        report: &mut Report,
    ) -> Result<TrackEdit> {
        let file = formats::read(files, path)?;
        let request = EditRequest {
            set: kept,
            textures: &[],
            from: Some(&self.source),
            with_textures: self.with_textures,
            repaint: false,
            within: None,
            variant: None,
            is_in_place,
        };
        Ok(TrackEdit { edited: file.editable()?.edit(files, &file, &request, report)?, file })
    }

    /// Works out what `item` would become, and a view of it at `size`. Nothing is written.
    pub fn try_on(&self, item: &GameItem, size: UVec2) -> Result<Outcome> {
        let (files, report) = (Files::new(&self.mounts), &mut Report::default());
        let setup = Setup::from(SceneOptions { files: vec![item.path.clone()], ..SceneOptions::default() });
        let document = Document::open(&files, setup, report)?;
        let path = document.environment_path.as_ref();
        let path = path.ok_or_else(|| Diagnostic::error("this track has no environment").in_file(&item.path))?;
        let directions = document.params.iter().filter(|param| self.keeps_sun && param.kind == Kind::Direction);
        let kept: Vec<_> =
            directions.map(|param| Assignment::new(&param.name, &document.values[&param.name])).collect();
        let edit = self.carried_to(&files, path, &kept, files::split_at_container(path).is_none(), report)?;
        let environment = track::open_environment(&edit.clone().into_edited(), None, report)?;
        let mut values = document.values.clone();
        values.extend(environment.values(report).into_iter().chain([(RELIGHT.into(), Value::Bool(self.is_relit))]));
        let (before, shot) = (document.scene(), document.opening_shot(size)?);
        let view = View { is_draft: true, ..document.view_of(&before, &shot, shot.time, size) };
        let after = document.scene_with(&*environment, &values);
        Ok(Outcome { edit, before, after, view })
    }
}

impl Session {
    /// The tracks of the game that the open environment belongs to, but for its own.
    pub fn other_tracks(&self) -> Vec<GameItem> {
        let Some((game, own)) = self.game() else { return Vec::new() };
        game.tracks.into_iter().filter(|item| item.path != own).collect()
    }

    /// The game that the open environment belongs to, and the environment's folder.
    fn game(&self) -> Option<(Game, PathBuf)> {
        let (files, folder) = (self.files(), files::folder_of(self.document.environment_path.as_ref()?));
        let own = files.as_stored(&files::normalize(&std::path::absolute(folder.join(".")).ok()?));
        let game = own.ancestors().take(GAME_DEPTH).find_map(|folder| formats::find_game(&files, folder))?;
        Some((game, own))
    }

    /// A name for the baked track, beside its disc image, its game or its own folder.
    pub fn usual_bake_output(&self) -> PathBuf {
        let track = self.document.track.as_ref().map(|track| files::folder_of(&track.path)).unwrap_or(Path::new(""));
        let marked = |path: &Path, end: &str| {
            let path = files::identity(path);
            path.with_file_name(format!("{}-relit{end}", path.file_stem().unwrap_or_default().display()))
        };
        match (files::split_at_container(track), self.game()) {
            (Some((image, _)), _) => marked(&image, ".iso"),
            (_, Some((game, own))) => {
                marked(&game.path, "").join(own.strip_prefix(&game.path).unwrap_or(Path::new("")))
            }
            _ => marked(track, ""),
        }
    }

    /// The environment's file with all edits in it.
    fn edited_environment(&self) -> Result<InputFile> {
        let document = &self.document;
        let file = document.environment.file().ok_or_else(|| Diagnostic::error("no game's file is open"))?;
        let own = document.environment.params();
        let values = own.iter().filter_map(|param| document.values.get_key_value(&param.name));
        let values = values.filter(|(name, value)| !document.from_files[*name].same(value));
        let changes = Changes {
            values: values.map(|(name, value)| Change { name, address: None, value }).collect(),
            textures: document.held_textures(),
        };
        Ok(InputFile { bytes: file.editable()?.write(&file, document.setup.scene.format, &changes)?, ..file })
    }

    pub fn transfer(&self) -> Result<Transfer> {
        Ok(Transfer {
            mounts: self.document.mounts.clone(),
            source: self.edited_environment()?,
            is_relit: self.document.is_relit() == Some(true),
            with_textures: true,
            keeps_sun: false,
        })
    }

    /// The bake of the open track for the light that is seen.
    pub fn bake(&self, output: &Path) -> Result<Bake> {
        let track = self.document.track.as_ref().ok_or_else(|| Diagnostic::error("no game's track is open"))?;
        let (files, transfer) = (self.files(), self.transfer()?);
        let edit = |path: &Path, report: &mut Report| match transfer.source.path == path {
            true => Ok(transfer.source.clone()),
            false => transfer.carried_to(&files, path, &[], false, report).map(TrackEdit::into_edited),
        };
        Bake::new(&files, &track.path, edit, output, &mut Report::default())
    }

    /// Whether the environment lies in a disc image of which Save as has made no copy yet.
    pub fn needs_copy_of_image(&self) -> bool {
        let is_original = |path: &Path| files::split_at_container(path).is_some() && !self.is_in_copy(path);
        self.document.environment_path.as_deref().is_some_and(is_original)
    }

    /// Writes what was shown, by the rules for game files. If one of the files has changed since, none is written.
    pub fn write_tracks(&mut self, changes: &[&TrackEdit]) -> Result<String> {
        let files = self.files();
        for TrackEdit { file, .. } in changes {
            if files.read(&file.path)? != file.bytes {
                return Err(files::changed_on_disk(&file.path));
            }
        }
        let first = changes.first().map(|change| &change.file.path);
        let edits = match first.filter(|path| files::split_at_container(path).is_some()) {
            Some(path) if self.needs_copy_of_image() => return Err(files::never_in_place(path)),
            Some(path) => {
                let changes: Vec<_> = changes.iter().map(|it| (&*it.file.path, it.edited.clone())).collect();
                vec![track::edit_image(&files, &changes, &files::on_disk(path), true)?]
            }
            None => {
                let edit = |TrackEdit { file, edited }: &&TrackEdit| {
                    files.edit(&file.path, &file.bytes, &file.path, Content::Of(file.format), edited)
                };
                changes.iter().map(edit).collect::<Result<_>>()?
            }
        };
        let written = edits.into_iter().map(Edit::commit).collect::<Result<Vec<_>>>()?;
        self.reload();
        Ok(written.join("; "))
    }
}
