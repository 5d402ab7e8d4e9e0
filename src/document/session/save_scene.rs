//! Saves a session as a scene file.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Edits, Session};
use crate::diag::Result;
use crate::document::scene_text::SceneText;
use crate::files::{self, Log};
use crate::formats::{self, Content};
use crate::options::{CaptureOptions, SceneOptions, Setup, ShotSetup};
use crate::params::{Assignment, Param, Values};

impl Session {
    /// Saves the files' names, every changed value, the shots and `view` as a scene file, and goes on with that.
    pub fn save_scene_as(&mut self, path: &Path, view: ShotSetup) -> Result<String> {
        formats::check_name(path, &formats::scene_file::SCENE, Path::new(""))?;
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

    /// The open scene file's content, if it is still what `log` says.
    fn scene_as_in(&self, log: &Log) -> Option<Vec<u8>> {
        let path = self.document.scene_path.as_ref()?;
        self.files().read(path).ok().filter(|bytes| log.get(path) == Some(&files::fingerprint(Some(bytes))))
    }

    pub(super) fn write_entries(
        &self,
        text: &mut SceneText,
        values: &Values,
        textures: &[(String, PathBuf)],
    ) -> Result<()> {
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
}
