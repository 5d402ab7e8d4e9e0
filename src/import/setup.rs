//! Everything that a user can say about a scene. Each field is both a flag and a key of a scene file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Point, Rgb, Shape, Shard, Size, Sweep};
use crate::compare::Tolerance;
use crate::diag::{Diagnostic, Result};
use crate::format::enviro::Variant;
use crate::import::StageKind;
use crate::params::Assignment;

/// A user's own track for the `drive` stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Track {
    pub model: PathBuf,
    /// Points on the road's surface. Repeating the first at the end makes a loop.
    pub route: Vec<Point>,
    /// Metres a second.
    pub speed: Option<f32>,
    #[serde(default)]
    pub tunnels: Vec<Tunnel>,
}

/// A box under which the vehicle takes tunnel light.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tunnel {
    pub center: Point,
    pub size: Point,
    /// Degrees about Y.
    #[serde(default)]
    pub yaw: f32,
}

/// A named shot of a scene file. What it leaves out comes from the shot that it starts `from`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShotSetup {
    pub from: Option<String>,
    pub camera: Option<Point>,
    pub target: Option<Point>,
    pub fov: Option<f32>,
    pub time: Option<f32>,
    /// For `test`, over the file's own.
    pub tolerance: Option<Tolerance>,
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// The files to show, and how.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[command(about = None, long_about = None)]
pub struct Setup {
    /// An ENVIRO.DAT, models, Paradise bundles, a material, a texture or a scene file, in any order
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Read the environment as this platform's, whatever its content
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub format: Option<Variant>,
    /// The keyframe within a Paradise environment, by name or time, such as 1830 [default: the nearest to 1300]
    #[arg(long, value_name = "NAME")]
    pub keyframe: Option<String>,
    /// Set a value that `inspect` lists, such as fog.color=0.8,0.7,0.5
    #[arg(long, value_name = "NAME=VALUE")]
    #[serde(skip)]
    pub set: Vec<Assignment>,
    /// Bind or replace a texture, by slot number or name
    #[arg(long = "texture", value_name = "SLOT=FILE")]
    #[serde(skip)]
    pub textures: Vec<Assignment>,
    /// Make a missing texture an error
    #[arg(long)]
    #[serde(skip_serializing_if = "is_false")]
    pub strict: bool,

    /// [default: quad for a pixel shader or sprite, studio for a model or material with no environment, else drive]
    #[arg(long, ignore_case = true, help_heading = "View")]
    pub stage: Option<StageKind>,
    /// What to show where no model is given
    #[arg(long, ignore_case = true, help_heading = "View")]
    pub shape: Option<Shape>,
    /// A named camera and time; drive has chase, sun, tunnel and vista
    #[arg(long, value_name = "NAME", help_heading = "View")]
    pub shot: Option<String>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, help_heading = "View")]
    pub camera: Option<Point>,
    /// What it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, help_heading = "View")]
    pub target: Option<Point>,
    /// Its vertical field of view
    #[arg(long, value_name = "DEG", help_heading = "View")]
    pub fov: Option<f32>,
    /// Seconds along the drive and the clouds
    #[arg(long, value_name = "S", allow_negative_numbers = true, help_heading = "View")]
    pub time: Option<f32>,
    /// [default: 1280x720]
    #[arg(long, value_name = "WxH", help_heading = "View")]
    pub size: Option<Size>,
    /// Samples for each pixel [default: 4]
    #[arg(long, value_name = "1|4", help_heading = "View")]
    pub samples: Option<u32>,
    /// A flat colour (0 to 1) in place of the sky
    #[arg(long, value_name = "R,G,B", help_heading = "View")]
    pub background: Option<Rgb>,
    /// Nothing in place of the sky: a capture has straight alpha
    #[arg(long, help_heading = "View")]
    #[serde(skip_serializing_if = "is_false")]
    pub transparent: bool,
    /// Metres for each unit of the scene, for fog [default: 1, or less for a very large model in the studio]
    #[arg(long, value_name = "M", help_heading = "View")]
    pub fog_scale: Option<f32>,
    /// Part of the name of the device to draw with; see `adapters`
    #[arg(long, value_name = "NAME", help_heading = "View")]
    pub adapter: Option<String>,

    /// The effect within a WFX file [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Materials")]
    pub effect: Option<String>,
    /// The technique within an effect, or a Paradise technique or material [default: the first]
    #[arg(long, value_name = "NAME", help_heading = "Materials")]
    pub technique: Option<String>,
    /// Use a WFX effect's FixedFunc block
    #[arg(long, help_heading = "Materials")]
    #[serde(skip_serializing_if = "is_false")]
    pub fixed_function: bool,
    /// Define a macro, or set an effect's switch
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]", help_heading = "Materials")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub define: Vec<String>,
    /// Look in this folder for chunks, shaders, and the textures of a .wmo or .m2
    #[arg(short = 'I', long, value_name = "DIR", help_heading = "Materials")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub include: Vec<PathBuf>,
    /// The function of an HLSL file, or the program of a compiled one, to show in place of a technique
    #[arg(short = 'E', long, value_name = "NAME", help_heading = "Materials")]
    pub entry: Option<String>,
    /// The profile to compile HLSL for [default: the effect's own, or else ps_2_0]
    #[arg(short = 'T', long, value_name = "PROFILE", help_heading = "Materials")]
    pub profile: Option<String>,
    /// Make zero times anything zero, as Direct3D 9's hardware does
    #[arg(long, help_heading = "Materials")]
    #[serde(skip_serializing_if = "is_false")]
    pub legacy_multiply: bool,
    /// A Cocos Creator install, or the folder that holds its `chunks`
    #[arg(long, value_name = "DIR", help_heading = "Materials")]
    pub engine: Option<PathBuf>,

    /// The number of frames [default: 60 for a film or bench; else 9 for a sweep or a sheet, 60 for an orbit, or 1]
    #[arg(long, value_name = "N", help_heading = "Sequences")]
    pub frames: Option<u32>,
    /// Frames for each second of the scene's time [default: 30]
    #[arg(long, value_name = "N", help_heading = "Sequences")]
    pub fps: Option<f32>,
    /// Make one turn about the target, with time standing still
    #[arg(long, help_heading = "Sequences")]
    #[serde(skip_serializing_if = "is_false")]
    pub orbit: bool,
    /// Run a value through the frames, with time standing still: fog.end=100..1000. One .png gets a sheet
    #[arg(long, value_name = "NAME=FROM..TO", help_heading = "Sequences")]
    pub sweep: Option<Sweep>,
    /// Put all the frames in one labelled contact sheet
    #[arg(long, help_heading = "Sequences")]
    #[serde(skip_serializing_if = "is_false")]
    pub sheet: bool,
    /// Draw the I-th of N parts of the frames, from 1
    #[arg(long, value_name = "I/N", help_heading = "Sequences")]
    pub shard: Option<Shard>,
    /// Keep the frames that an earlier run with the same settings and inputs finished
    #[arg(long, help_heading = "Sequences")]
    #[serde(skip_serializing_if = "is_false")]
    pub resume: bool,

    /// The constants of the game's files, which the scene does not fill whatever their names.
    #[arg(skip)]
    #[serde(skip)]
    pub game_constants: Vec<String>,
    /// The editor's values, which for switches stand in place of the flags' `set`.
    #[arg(skip)]
    #[serde(skip)]
    pub edited: Option<BTreeMap<String, String>>,
    /// The limits of `test`.
    #[arg(skip)]
    pub tolerance: Option<Tolerance>,
    #[arg(skip)]
    pub track: Option<Track>,
    #[arg(skip)]
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shots: BTreeMap<String, ShotSetup>,
}

impl Setup {
    /// These settings laid over `under`. Lists are joined, with these last; include folders first.
    pub fn over(self, under: Self) -> Self {
        // Naming a shot asks for its view, not for the one that the file below spells out.
        let view = if self.shot.is_some() { Self::default() } else { under.clone() };
        Self {
            files: [under.files, self.files].concat(),
            format: self.format.or(under.format),
            keyframe: self.keyframe.or(under.keyframe),
            set: [under.set, self.set].concat(),
            textures: [under.textures, self.textures].concat(),
            strict: self.strict || under.strict,
            stage: self.stage.or(under.stage),
            shape: self.shape.or(under.shape),
            shot: self.shot.or(under.shot),
            camera: self.camera.or(view.camera),
            target: self.target.or(view.target),
            fov: self.fov.or(view.fov),
            time: self.time.or(view.time),
            size: self.size.or(under.size),
            samples: self.samples.or(under.samples),
            background: self.background.or(under.background),
            transparent: self.transparent || under.transparent && self.background.is_none(),
            fog_scale: self.fog_scale.or(under.fog_scale),
            adapter: self.adapter.or(under.adapter),
            effect: self.effect.or(under.effect),
            technique: self.technique.or(under.technique),
            fixed_function: self.fixed_function || under.fixed_function,
            define: [under.define, self.define].concat(),
            include: [self.include, under.include].concat(),
            entry: self.entry.or(under.entry),
            profile: self.profile.or(under.profile),
            legacy_multiply: self.legacy_multiply || under.legacy_multiply,
            engine: self.engine.or(under.engine),
            frames: self.frames.or(under.frames),
            fps: self.fps.or(under.fps),
            orbit: self.orbit || under.orbit,
            sweep: self.sweep.or(under.sweep),
            sheet: self.sheet || under.sheet,
            shard: self.shard.or(under.shard),
            resume: self.resume || under.resume,
            tolerance: self.tolerance.or(under.tolerance),
            game_constants: Vec::new(),
            edited: self.edited,
            track: self.track.or(under.track),
            shots: under.shots.into_iter().chain(self.shots).collect(),
        }
    }

    /// The text that a parameter is last set to.
    pub fn set_value(&self, name: &str) -> Option<&str> {
        let given = self
            .set
            .iter()
            .rfind(|set| crate::params::names(&set.name, name) && (set.place.is_some() || self.edited.is_none()));
        self.edited.as_ref().and_then(|edited| edited.get(name)).or(given.map(|set| &set.text)).map(String::as_str)
    }

    /// The view that the top-level settings spell out.
    pub fn opening_shot(&self) -> ShotSetup {
        let Self { camera, target, fov, time, .. } = *self;
        ShotSetup { from: self.shot.clone(), camera, target, fov, time, tolerance: None }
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
        for shot in self.shots.values().chain([&self.opening_shot()]) {
            within("fov", shot.fov, 0.01, 179.0)?;
            within("time", shot.time, -1e6, 1e6)?;
        }
        within("frames", self.frames.map(|frames| frames as f32), 1.0, 1e6)?;
        within("fps", self.fps, 0.001, 1e4)?;
        within("fog-scale", self.fog_scale, 1e-15, 1e15)?;
        if let Some(track) = &self.track {
            within("speed", track.speed, 0.001, 1e4)?;
            for tunnel in &track.tunnels {
                within("yaw", Some(tunnel.yaw), -720.0, 720.0)?;
                within("size", Some(tunnel.size.0.min_element()), 0.001, 1e15)?;
            }
        }
        match self.samples {
            None | Some(1 | 4) => Ok(()),
            Some(samples) => Err(("samples", Diagnostic::error(format!("samples cannot be {samples}: it is 1 or 4")))),
        }
    }
}
