//! The three groups of options together, as a command line or a scene file gives them.

use std::path::PathBuf;

use glam::UVec2;
use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::capture::CaptureOptions;
use super::compile::{CompileOptions, CompileRequest};
use super::scene::SceneOptions;
use crate::diag::{Diagnostic, Result};
use crate::files::Files;

#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
pub struct Setup {
    #[command(flatten)]
    #[serde(flatten)]
    pub scene: SceneOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub compile: CompileOptions,
    #[command(flatten)]
    #[serde(flatten)]
    pub capture: CaptureOptions,
}

/// All that the reading of a model depends on, besides its files.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelRequest {
    /// Further folders in which game paths are resolved.
    pub roots: Vec<PathBuf>,
    /// One of a file's scenes, by name or number.
    pub scene: Option<String>,
    /// Cocos Creator's install, for its stock assets.
    pub engine: Option<PathBuf>,
    /// That of the picture, which a user interface is laid out for.
    pub size: Option<UVec2>,
    /// The clip and the variant, for a format that reads only the chosen ones.
    pub animation: Option<String>,
    pub variant: Option<String>,
}

impl ModelRequest {
    pub fn aspect(&self) -> f64 {
        let size = self.size.unwrap_or(DEFAULT_SIZE).as_dvec2();
        size.x / size.y
    }
}

/// That of a capture.
pub const DEFAULT_SIZE: UVec2 = UVec2::new(1280, 720);

impl From<SceneOptions> for Setup {
    fn from(scene: SceneOptions) -> Self {
        Self { scene, ..Self::default() }
    }
}

impl Setup {
    /// Opens `files`, with no other option.
    pub fn of_files(files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        SceneOptions { files: files.into_iter().map(Into::into).collect(), ..SceneOptions::default() }.into()
    }

    /// These options laid over `under`.
    pub fn over(self, under: Self) -> Self {
        Self {
            scene: self.scene.over(under.scene),
            compile: self.compile.over(under.compile),
            capture: self.capture.over(under.capture),
        }
    }

    /// The `-I` folders, and then the archives and clients that the open files lie in.
    pub fn roots(&self, files: &Files) -> Vec<PathBuf> {
        let around = self.scene.files.iter().flat_map(|path| files.roots_of(path));
        self.compile.include.iter().cloned().chain(around).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    pub fn model_request(&self) -> ModelRequest {
        ModelRequest {
            roots: self.compile.include.clone(),
            scene: self.scene.model_scene.clone(),
            engine: self.compile.engine.clone(),
            size: self.capture.size.map(|size| size.0),
            animation: self.scene.animation.clone(),
            variant: self.scene.variant.clone(),
        }
    }

    pub fn compile_request(&self) -> CompileRequest {
        let textures = self.scene.textures.iter().map(|binding| binding.name.clone()).collect();
        CompileRequest { values: self.scene.set.clone(), textures, ..self.compile.clone().into() }
    }

    /// Every key that serde reads. It cannot itself refuse the others in a flattened structure.
    pub(super) fn keys() -> Vec<&'static str> {
        let mut keys = Vec::new();
        _ = SceneOptions::deserialize(KeyCollector(&mut keys));
        _ = CompileOptions::deserialize(KeyCollector(&mut keys));
        _ = CaptureOptions::deserialize(KeyCollector(&mut keys));
        keys
    }

    /// The key of the first number that is out of its range, and the error for it.
    #[allow(clippy::result_large_err, reason = "only on Windows, whose paths are larger")]
    pub fn check(&self) -> Result<(), (&'static str, Diagnostic)> {
        let within = |key: &'static str, value: Option<f32>, low: f32, high: f32| match value {
            Some(value) if !(low..=high).contains(&value) => {
                Err((key, Diagnostic::error(format!("{key} cannot be {value}: its range is {low} to {high}"))))
            }
            _ => Ok(()),
        };
        for shot in self.scene.shots.values().chain([&self.scene.opening_shot()]) {
            within("fov", shot.fov, 0.01, 179.0)?;
            within("time", shot.time, -1e6, 1e6)?;
        }
        within("hour", self.scene.hour, 0.0, 24.0)?;
        within("frames", self.capture.frames.map(|frames| frames as f32), 1.0, 1e6)?;
        within("fps", self.capture.fps, 0.001, 1e4)?;
        within("fog-scale", self.scene.fog_scale, 1e-15, 1e15)?;
        within("heading", self.scene.heading, -360.0, 360.0)?;
        within("speed", self.scene.track.speed, 0.001, 1e4)?;
        for tunnel in &self.scene.track.tunnels {
            within("yaw", Some(tunnel.yaw), -720.0, 720.0)?;
            within("size", Some(tunnel.size.0.min_element()), 0.001, 1e15)?;
        }
        match self.capture.samples {
            None | Some(1 | 4) => Ok(()),
            Some(samples) => Err(("samples", Diagnostic::error(format!("samples cannot be {samples}: it is 1 or 4")))),
        }
    }
}

/// Takes the names of a structure's fields from its `Deserialize`, and then fails.
struct KeyCollector<'a>(&'a mut Vec<&'static str>);

impl<'de> Deserializer<'de> for KeyCollector<'_> {
    type Error = serde::de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(Error::custom("there is no data"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.0.extend(fields);
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map enum identifier ignored_any
    }
}
