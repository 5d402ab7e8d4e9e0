//! The current view as a `capture` command.

use std::path::Path;

use super::Editor;
use crate::capture::{Origin, Record};
use crate::diag::Result;
use crate::files::{self, quote};
use crate::options::{CaptureOptions, SceneOptions, Setup, ShotSetup, Size, Sweep};
use crate::params::{Assignment, Param};
use crate::render::Gpu;

impl Editor {
    /// The flags that capture what the viewport shows: those of the window, with its view and its edits.
    fn capture_flags(&self) -> Setup {
        let (flags, document) = (self.session.flags(), self.session.document());
        // In the studio, setting one of a group's values turns the group on, so its flag is spelt out too.
        let changed = self.session.changed_values();
        let switches = |name: &str| {
            document.environment_path.is_none()
                && name
                    .strip_suffix("enabled")
                    .is_some_and(|group| changed.keys().any(|changed| changed.starts_with(group)))
        };
        let to_set = document.values.iter().filter(|(name, _)| changed.contains_key(*name) || switches(name));
        let textures = self.session.edits().textures.iter();
        // No flag turns off a scene file's sweep, so it is held at the value that is shown.
        let held = |sweep: &Sweep| {
            let value = document.values[&Param::find(&document.params, &sweep.name).ok()?.name].to_string();
            Some(Sweep { name: sweep.name.clone(), ends: [value.clone(), value], place: None })
        };
        let ShotSetup { from: shot, camera, target, fov, time, .. } = self.described_view();
        let mut flags = Setup {
            scene: SceneOptions {
                set: to_set.map(|(name, value)| Assignment::new(name, value)).collect(),
                textures: textures.map(|(slot, file)| Assignment::new(slot, file.display())).collect(),
                stage: Some(document.stage),
                fog_scale: flags.scene.fog_scale.or(Some(document.graph().fog_scale).filter(|&scale| scale != 1.0)),
                shot,
                camera,
                target,
                fov,
                time,
                ..flags.scene.clone()
            },
            capture: CaptureOptions {
                size: Some(Size(self.capture_size())), // It is a still.
                frames: document.setup.capture.frames.map(|_| 1),
                orbit: false,
                sweep: document.setup.capture.sweep.as_ref().filter(|sweep| sweep.place.is_some()).and_then(held),
                sheet: false,
                shard: None,
                resume: false,
                ..flags.capture.clone()
            },
            ..flags.clone()
        };
        flags.map_paths(|path| files::place(path).display().to_string().into());
        flags
    }

    /// The arguments after `slicelight` that capture what the viewport shows, but for the output's name.
    pub fn command_arguments(&self) -> Vec<String> {
        // This fails only for paths that are not Unicode, and these have already been converted.
        let arguments = self.capture_flags().to_arguments().unwrap_or_default();
        ["capture".to_owned()].into_iter().chain(arguments).collect()
    }

    /// The record for a PNG at `path` of what the viewport shows.
    pub(super) fn record(&self, gpu: &Gpu, path: &Path) -> Result<Record> {
        let origin = Origin::new(gpu, self.session.sources());
        Ok(origin.record(&self.capture_flags(), self.session.document(), path)?.for_frame(0))
    }

    pub(super) fn command(&self) -> String {
        format!(
            "slicelight {} -o capture.png",
            self.command_arguments().iter().map(|argument| quote(argument)).collect::<Vec<_>>().join(" ")
        )
    }
}
