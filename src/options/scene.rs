//! What is shown, and from where.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::quantity::{Point, Rgb, is_false, name_or_number};
use super::track::Track;
use crate::compare::Tolerance;
use crate::params::Assignment;
use crate::scene::shapes::Shape;

/// The platform whose layout an environment has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    Ps2,
    Xbox,
    X360,
    PspLegends,
    PspDominator,
}

/// In the order in which a row of Light.dbc names its parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Weather {
    #[default]
    Clear,
    Underwater,
    Storm,
    StormUnderwater,
    Death,
}

impl std::fmt::Display for Weather {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        clap::ValueEnum::to_possible_value(self).map_or(Ok(()), |value| f.pad(value.get_name()))
    }
}

/// The setting that a model or material is shown in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StageKind {
    /// A track, with the model as its vehicle
    Drive,
    /// The model or shape alone, framed, under the sky
    Studio,
    /// A frame-filling quad, unlit and unfogged
    Quad,
}

/// What is drawn in place of the lit picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DebugView {
    /// Each material's colour and texture, unlit
    BaseColor,
    /// The normal in world space, with its map
    Normals,
    /// A chequered grid over the first texture coordinates
    Uvs,
    /// From black for a mirror to white
    Roughness,
    /// Vertex colours times the occlusion map
    BakedLight,
    /// The edges of the triangles that show
    Wireframe,
    /// How many surfaces cover each pixel
    Overdraw,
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

// The files, the values that are laid over them, the stage and the view.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct SceneOptions {
    /// An ENVIRO.DAT, a Light.dbc or a panorama, a track's folder, models, Paradise bundles, a material, a texture or a scene file, in any order
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Read the environment as this platform's, whatever its content
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub format: Option<Variant>,
    /// The keyframe within a Paradise environment, by name or time, such as 1830 [default: the nearest to 1300]
    #[arg(long, value_name = "NAME")]
    pub keyframe: Option<String>,
    /// The row of World of Warcraft's Light.dbc, which is found on -I unless it is given [default: 1]
    #[arg(long, value_name = "ID")]
    pub light: Option<u32>,
    /// Which of that light's parameters [default: clear]
    #[arg(long, ignore_case = true)]
    pub weather: Option<Weather>,
    /// The time of day under that light, from 0 to 24 [default: 12]
    #[arg(long, value_name = "H")]
    pub hour: Option<f32>,
    /// A material variant of the model, a creature's display or a building's doodad set, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "name_or_number")]
    pub variant: Option<String>,
    /// The scene within a glTF file, by name or by number from 0 [default: the file's own choice]
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "name_or_number")]
    pub model_scene: Option<String>,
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
    /// Leave out a node, a light, a material's surfaces, or `vehicle`
    #[arg(long, value_name = "NAME", help_heading = "View")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    /// Draw one property of the surfaces in place of the lit picture
    #[arg(long, ignore_case = true, help_heading = "View")]
    pub view: Option<DebugView>,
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
    /// The model's clip that --time plays: its name, its number from 0, or none for the rest pose [default: the first]
    #[arg(long, value_name = "NAME|N|none", help_heading = "View")]
    #[serde(deserialize_with = "name_or_number")]
    pub animation: Option<String>,
    /// Seconds along the drive, the clouds and the model's clip
    #[arg(long, value_name = "S", allow_negative_numbers = true, help_heading = "View")]
    pub time: Option<f32>,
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
    /// Turn your model on the drive by this many degrees, anticlockwise as seen from above
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true, help_heading = "View")]
    pub heading: Option<f32>,
    #[command(flatten)]
    #[serde(deserialize_with = "Track::table_or_path", skip_serializing_if = "Track::is_empty")]
    pub track: Track,
    #[arg(skip)]
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shots: BTreeMap<String, ShotSetup>,
}

impl SceneOptions {
    /// These options laid over `under`. Lists are joined, with these last.
    pub fn over(self, under: Self) -> Self {
        // `--shot` selects that shot's view, and discards the view that the scene file gives.
        let view = if self.shot.is_some() { ShotSetup::default() } else { under.opening_shot() };
        Self {
            files: [under.files, self.files].concat(),
            format: self.format.or(under.format),
            keyframe: self.keyframe.or(under.keyframe),
            light: self.light.or(under.light),
            weather: self.weather.or(under.weather),
            hour: self.hour.or(under.hour),
            variant: self.variant.or(under.variant),
            model_scene: self.model_scene.or(under.model_scene),
            set: [under.set, self.set].concat(),
            textures: [under.textures, self.textures].concat(),
            strict: self.strict || under.strict,
            stage: self.stage.or(under.stage),
            shape: self.shape.or(under.shape),
            hide: [under.hide, self.hide].concat(),
            view: self.view.or(under.view),
            shot: self.shot.or(under.shot),
            camera: self.camera.or(view.camera),
            target: self.target.or(view.target),
            fov: self.fov.or(view.fov),
            animation: self.animation.or(under.animation),
            time: self.time.or(view.time),
            background: self.background.or(under.background),
            transparent: self.transparent || under.transparent && self.background.is_none(),
            heading: self.heading.or(under.heading),
            fog_scale: self.fog_scale.or(under.fog_scale),
            track: self.track.over(under.track),
            shots: under.shots.into_iter().chain(self.shots).collect(),
        }
    }

    /// The view that the top-level options spell out.
    pub fn opening_shot(&self) -> ShotSetup {
        let Self { camera, target, fov, time, .. } = *self;
        ShotSetup { from: self.shot.clone(), camera, target, fov, time, tolerance: None }
    }
}
