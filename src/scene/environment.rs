//! What surrounds a scene: its light, its fog, and whatever draws its sky.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;

use super::{FrameEffect, LazyImage};
use crate::params::Values;

/// How fog grows with view depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FogCurve {
    Linear {
        start: f32,
        end: f32,
    },
    /// Of a colour, it leaves what the linear curve does, to a `power` of 1 or more.
    Remainder {
        start: f32,
        end: f32,
        power: f32,
    },
    /// The table in `shaders/common.wgsl`, indexed by a depth buffer that holds `scale / depth + bias`. For programs
    /// that know only linear fog, it runs from `start` to `end`.
    DepthTable {
        scale: f32,
        bias: f32,
        start: f32,
        end: f32,
    },
}

impl FogCurve {
    /// Its start and its end.
    pub fn range(self) -> glam::Vec2 {
        let (Self::Linear { start, end } | Self::Remainder { start, end, .. } | Self::DepthTable { start, end, .. }) =
            self;
        glam::vec2(start, end)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    pub color: Vec3,
    pub curve: FogCurve,
    /// The exponent of a linear curve, in formats that have one.
    pub power: Option<f32>,
    /// The share of fog colour at the curve's end; 0 turns fog off.
    pub strength: f32,
    /// Whether it lies on animated instances as well as on static ones.
    pub on_animated: bool,
}

/// Values for a program's `override` constants.
pub type Overrides = [(&'static str, u8); 3];

/// A directional light, with the ambient light that goes with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// A unit vector towards the light.
    pub direction: Vec3,
    pub ambient: Vec3,
    pub diffuse: Vec3,
    /// Already scaled by its intensity.
    pub specular: Vec3,
    /// A unit vector towards the source of highlights. It differs from `direction` where the rest is baked.
    pub specular_direction: Vec3,
}

impl Light {
    /// Highlights are never baked.
    fn baked_part(self) -> [Vec3; 3] {
        [self.direction, self.ambient, self.diffuse]
    }

    /// For an environment with no light of its own under cover. This takes most of the sun away.
    pub fn under_cover(self) -> Self {
        Self {
            direction: Vec3::Y,
            ambient: 0.6 * self.ambient + 0.1,
            diffuse: 0.4 * self.diffuse,
            specular: 0.3 * self.specular,
            specular_direction: Vec3::Y,
        }
    }

    /// With its directions turned by `transform`.
    pub fn turned(self, transform: glam::Mat4) -> Self {
        let [direction, specular_direction] =
            [self.direction, self.specular_direction].map(|it| transform.transform_vector3(it).normalize_or(Vec3::Y));
        Self { direction, specular_direction, ..self }
    }

    /// Exactly `self` at 0, whatever `other` holds.
    pub fn mix(self, other: Self, share: f32) -> Self {
        if share <= 0.0 {
            return self;
        }
        Self {
            direction: self.direction.lerp(other.direction, share).normalize_or(Vec3::Y),
            ambient: self.ambient.lerp(other.ambient, share),
            diffuse: self.diffuse.lerp(other.diffuse, share),
            specular: self.specular.lerp(other.specular, share),
            specular_direction: self.specular_direction.lerp(other.specular_direction, share).normalize_or(Vec3::Y),
        }
    }
}

/// How a game draws the highlights on its tracks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Highlights {
    /// They are worked out for an eye that is this many metres higher.
    pub eye_lift: f32,
    pub scale: f32,
}

impl Default for Highlights {
    fn default() -> Self {
        Self { eye_lift: 0.0, scale: 1.0 }
    }
}

/// The light that a track was baked with, and the light to show it baked with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relight {
    pub old: Light,
    pub new: Light,
}

impl Relight {
    /// `None` if the two would bake alike.
    pub fn between(old: Light, new: Light) -> Option<Self> {
        (old.baked_part() != new.baked_part()).then_some(Self { old, new })
    }

    pub fn bakes_like(&self, other: &Self) -> bool {
        [self.old, self.new].map(Light::baked_part) == [other.old, other.new].map(Light::baked_part)
    }
}

/// What an environment gives every material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    pub fog: Fog,
    /// On the instances that a node moves.
    pub light: Light,
    /// On static instances.
    pub scenery_light: Light,
    pub highlights: Highlights,
    /// Replaces `light` on a node that is under cover.
    pub covered_light: Light,
    /// A unit vector towards the sun in the sky, which need not be where the light comes from.
    pub sun_direction: Vec3,
}

#[derive(Clone, Debug)]
pub struct Environment {
    pub lighting: Lighting,
    /// For [`super::TextureSource::Environment`].
    pub images: BTreeMap<&'static str, LazyImage>,
    /// The uniforms that go with [`Self::LIGHT_MAP`], and the exposure and tone mapping of linear light.
    pub values: Values,
    /// Adds its sky and its post-processing to a frame.
    pub effect: Arc<dyn FrameEffect>,
}

impl Environment {
    /// The image of the sky that materials reflect. Every environment has it.
    pub const REFLECTION: &str = "reflection";
    /// The prefiltered light that physically based materials read. Every environment has it.
    pub const LIGHT_MAP: &str = "light map";
    /// The value that multiplies linear light.
    pub const EXPOSURE: &str = "display_exposure";
    /// The value that chooses the curve of `shaders/pbr/display.wgsl`.
    pub const TONE_MAPPING: &str = "tone_mapping";

    /// Leaves the curves that it and `fog` do not follow out of a pipeline, since a software device runs every branch.
    pub fn overrides(&self, fog: &Fog) -> Overrides {
        let (has_table, has_power) = match fog.curve {
            FogCurve::DepthTable { .. } => (true, false),
            FogCurve::Remainder { .. } => (false, true),
            FogCurve::Linear { .. } => (false, fog.power.is_some()),
        };
        let tone_mapping = self.values.get(Self::TONE_MAPPING).map_or(0, |value| value.component(0) as u8);
        [("sl_fog_table", has_table.into()), ("sl_fog_power", has_power.into()), ("sl_tone_mapping", tone_mapping)]
    }
}
