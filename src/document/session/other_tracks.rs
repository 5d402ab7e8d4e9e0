//! Carries the open environment, as it is seen, to the other tracks of its game.

use std::path::Path;

use glam::UVec2;

use super::Session;
use crate::asset::{Change, Changes, EditRequest, GameItem, InputFile};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::document::track::{self, RELIGHT};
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

/// What a transfer would make of one track.
#[derive(Clone)]
pub struct Outcome {
    /// Its environment's file as it was read.
    file: InputFile,
    edited: Vec<u8>,
    pub before: Scene,
    pub after: Scene,
    pub view: View,
}

impl Transfer {
    /// Works out what `item` would become, and a view of it at `size`. Nothing is written.
    pub fn try_on(&self, item: &GameItem, size: UVec2) -> Result<Outcome> {
        let (files, report) = (Files::new(&self.mounts), &mut Report::default());
        let setup = Setup::from(SceneOptions { files: vec![item.path.clone()], ..SceneOptions::default() });
        let document = Document::open(&files, setup, report)?;
        let path = document.environment_path.as_ref();
        let path = path.ok_or_else(|| Diagnostic::error("this track has no environment").in_file(&item.path))?;
        let file = formats::read(&files, path)?;
        let directions = document.params.iter().filter(|param| self.keeps_sun && param.kind == Kind::Direction);
        let kept: Vec<_> =
            directions.map(|param| Assignment::new(&param.name, &document.values[&param.name])).collect();
        let request = EditRequest {
            set: &kept,
            textures: &[],
            from: Some(&self.source),
            with_textures: self.with_textures,
            repaint: false,
            within: None,
            variant: None,
            is_in_place: files::split_at_container(path).is_none(),
        };
        let edited = file.editable()?.edit(&files, &file, &request, report)?;
        let environment = track::open_environment(&InputFile { bytes: edited.clone(), ..file.clone() }, None, report)?;
        let mut values = document.values.clone();
        values.extend(environment.values(report).into_iter().chain([(RELIGHT.into(), Value::Bool(self.is_relit))]));
        let (before, shot) = (document.scene(), document.opening_shot(size)?);
        let view = View { is_draft: true, ..document.view_of(&before, &shot, shot.time, size) };
        Ok(Outcome { after: document.scene_with(&*environment, &values), file, edited, before, view })
    }
}

impl Session {
    /// The tracks of the game that the open environment belongs to, but for its own.
    pub fn other_tracks(&self) -> Vec<GameItem> {
        let Some(path) = &self.document.environment_path else { return Vec::new() };
        let (files, own) = (self.files(), std::path::absolute(files::folder_of(path).join(".")).unwrap_or_default());
        let own = files.as_stored(&files::normalize(&own));
        let game = own.ancestors().take(GAME_DEPTH).find_map(|folder| formats::find_game(&files, folder));
        game.into_iter().flat_map(|game| game.tracks).filter(|item| item.path != own).collect()
    }

    pub fn transfer(&self) -> Result<Transfer> {
        let document = &self.document;
        let file = document.environment.file().ok_or_else(|| Diagnostic::error("no game's file is open"))?;
        let own = document.environment.params();
        let values = own.iter().filter_map(|param| document.values.get_key_value(&param.name));
        let values = values.filter(|(name, value)| !document.from_files[*name].same(value));
        let changes = Changes {
            values: values.map(|(name, value)| Change { name, address: None, value }).collect(),
            textures: document.held_textures(),
        };
        let bytes = file.editable()?.write(&file, document.setup.scene.format, &changes)?;
        Ok(Transfer {
            mounts: document.mounts.clone(),
            source: InputFile { bytes, ..file },
            is_relit: document.is_relit() == Some(true),
            with_textures: true,
            keeps_sun: false,
        })
    }

    /// Whether the environment lies in a disc image of which Save as has made no copy yet.
    pub fn needs_copy_of_image(&self) -> bool {
        let is_original = |path: &Path| files::split_at_container(path).is_some() && !self.is_in_copy(path);
        self.document.environment_path.as_deref().is_some_and(is_original)
    }

    /// Writes what was shown, by the rules for game files. If one of the files has changed since, none is written.
    pub fn write_tracks(&mut self, outcomes: &[&Outcome]) -> Result<String> {
        let files = self.files();
        for Outcome { file, .. } in outcomes {
            if files.read(&file.path)? != file.bytes {
                return Err(files::changed_on_disk(&file.path));
            }
        }
        let first = outcomes.first().map(|outcome| &outcome.file.path);
        let edits = match first.filter(|path| files::split_at_container(path).is_some()) {
            Some(path) if self.needs_copy_of_image() => return Err(files::never_in_place(path)),
            Some(path) => {
                let changes: Vec<_> = outcomes.iter().map(|it| (&*it.file.path, it.edited.clone())).collect();
                vec![track::edit_image(&files, &changes, &files::on_disk(path), true)?]
            }
            None => {
                let edit = |Outcome { file, edited, .. }: &&Outcome| {
                    files.edit(&file.path, &file.bytes, &file.path, Content::Of(file.format), edited)
                };
                outcomes.iter().map(edit).collect::<Result<_>>()?
            }
        };
        let written = edits.into_iter().map(Edit::commit).collect::<Result<Vec<_>>>()?;
        self.reload();
        Ok(written.join("; "))
    }
}
