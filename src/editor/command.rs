//! The current view as a `capture` command.

use std::path::Path;

use clap::{Args, FromArgMatches, ValueEnum};

use super::Editor;
use crate::capture::{Origin, Record};
use crate::diag::{Diagnostic, Result};
use crate::files::quote;
use crate::import::Setup;
use crate::params::Value;
use crate::render::Gpu;

fn word(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl Editor {
    /// The arguments after `slicelight` that capture what the viewport shows, but for the output's name.
    pub fn command_arguments(&self) -> Vec<String> {
        let (flags, document) = (self.session.flags(), self.session.document());
        let (stage, view, size) = (document.stage(), self.described_view(), self.capture_size());
        let path = |path: &std::path::PathBuf| crate::files::identity(path).display().to_string();
        let point = |point: crate::import::Point| Value::from(point.0.to_array()).to_string();
        let mut arguments: Vec<String> =
            ["capture".to_owned()].into_iter().chain(flags.files.iter().map(path)).collect();
        let mut flag = |name: &str, values: &mut dyn Iterator<Item = String>| {
            arguments.extend(values.flat_map(|value| [name.to_owned(), value]))
        };
        let single = [
            ("--format", flags.format.as_ref().map(word)),
            ("--stage", Some(word(&stage.kind))),
            ("--shape", flags.shape.as_ref().map(word)),
            ("--effect", flags.effect.clone()),
            ("--technique", flags.technique.clone()),
            ("--keyframe", flags.keyframe.clone()),
            ("--engine", flags.engine.as_ref().map(path)),
            ("--background", flags.background.map(|color| Value::from(color.0.to_array()).to_string())),
            ("--fog-scale", Some(stage.fog_scale).filter(|&scale| scale != 1.0).map(|scale| scale.to_string())),
            ("--shot", view.from),
            ("--camera", view.camera.map(point)),
            ("--target", view.target.map(point)),
            ("--fov", view.fov.map(|fov| fov.to_string())),
            ("--time", view.time.map(|time| time.to_string())),
            ("--size", Some(format!("{}x{}", size.x, size.y))),
            ("--samples", flags.samples.map(|samples| samples.to_string())),
            ("--frames", document.setup.frames.map(|_| "1".to_owned())),
        ];
        single.into_iter().for_each(|(name, value)| flag(name, &mut value.into_iter()));
        flag("-D", &mut flags.define.iter().cloned());
        flag("-I", &mut flags.include.iter().map(path));
        // In the studio, setting one of a group's values turns the group on, so its flag is spelt out too.
        let changed = self.session.changed_values();
        let switches = |name: &str| {
            document.enviro_path.is_none()
                && name
                    .strip_suffix("enabled")
                    .is_some_and(|group| changed.keys().any(|changed| changed.starts_with(group)))
        };
        let shown = document.values.iter().filter(|(name, _)| changed.contains_key(*name) || switches(name));
        flag("--set", &mut shown.map(|(name, value)| format!("{name}={value}")));
        flag(
            "--texture",
            &mut self.session.edits().textures.iter().map(|(slot, file)| format!("{slot}={}", path(file))),
        );
        arguments.extend(flags.fixed_function.then(|| "--fixed-function".to_owned()));
        arguments.extend(flags.transparent.then(|| "--transparent".to_owned()));
        arguments
    }

    /// The record for a PNG at `path` of what the viewport shows.
    pub(super) fn record(&self, gpu: &Gpu, path: &Path) -> Result<Record> {
        let words = Setup::augment_args(clap::Command::new("capture")).try_get_matches_from(self.command_arguments());
        let flags = words.and_then(|words| Setup::from_arg_matches(&words)).map_err(Diagnostic::error)?;
        let mut read = self.session.watched().1.clone();
        read.retain(|file, _| self.session.against().is_none_or(|(other, _)| other != file));
        Ok(Origin::new(gpu, &read).record(&flags, self.session.document(), path)?.for_frame(0))
    }

    pub(super) fn command(&self) -> String {
        format!(
            "slicelight {} -o capture.png",
            self.command_arguments().iter().map(|argument| quote(argument)).collect::<Vec<_>>().join(" ")
        )
    }
}
