//! Lighting and sky, in terms that no longer depend on a platform's file layout.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::RgbaImage;

/// How fog grows with view depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FogCurve {
    Linear {
        start: f32,
        end: f32,
    },
    /// Burnout 3 on PS2 looks fog up from its depth buffer, whose near plane follows this distance.
    Ps2 {
        distance: f32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fog {
    pub color: Vec3,
    pub curve: FogCurve,
    /// The exponent of a linear curve, in formats that have one.
    pub power: Option<f32>,
    /// The share of fog colour at the curve's end; 0 turns fog off.
    pub strength: f32,
    pub on_vehicle: bool,
    /// The share of fog colour over the whole sky.
    pub sky: f32,
    /// Whether the sky is also seen through a low layer of the linear fog.
    pub on_horizon: bool,
}

/// One set of light colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// A unit vector towards the light.
    pub direction: Vec3,
    pub ambient: Vec3,
    pub diffuse: Vec3,
    /// Already scaled by its intensity.
    pub specular: Vec3,
}

impl Light {
    /// For an environment with no tunnel values, where cover only takes most of the sun away.
    pub fn under_cover(self) -> Self {
        Self {
            direction: Vec3::Y,
            ambient: 0.6 * self.ambient + 0.1,
            diffuse: 0.4 * self.diffuse,
            specular: 0.3 * self.specular,
        }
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
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    pub enabled: bool,
    /// A unit vector towards the sun.
    pub direction: Vec3,
    pub color: Vec3,
    pub core_color: Vec3,
    /// The tangents of half its width and half its height.
    pub size: Vec2,
    pub copies: u32,
    pub moon: bool,
    /// How far a solid cloud hides it, from 0 to 1.
    pub veil: f32,
    /// How far the sun is blurred over what covers it, in its own radii; 0 for not at all.
    pub blur: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corona {
    /// Black turns it off.
    pub color: Vec3,
    /// Its two radii, as shares of the frame's width if `of_width`, else of its height.
    pub radii: Vec2,
    pub of_width: bool,
    /// How far it covers the picture instead of only adding to it, from 0 to 1.
    pub opacity: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// The share of the blurred bright parts that is added.
    pub amount: f32,
    /// The blur's standard deviation, as a share of the frame's height.
    pub spread: f32,
}

/// Every number that an environment contributes to a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    pub fog: Fog,
    pub light: Light,
    /// Replaces `light` on the vehicle, under cover.
    pub tunnel: Light,
    pub sun: Sun,
    pub corona: Corona,
    pub bloom: Bloom,
    /// Multiplies the finished frame.
    pub brightness: f32,
    pub stars: f32,
    pub rain: f32,
    /// The height on the dome that the cloud texture's top row reaches.
    pub cloud_top: f32,
}

impl Lighting {
    /// Blending can at most double a frame, so brightness is applied in steps: their number, and the gain of each.
    pub fn gain_steps(&self) -> (u32, f32) {
        let brightness = self.brightness.clamp(0.0, 256.0);
        let steps = brightness.log2().ceil().max(1.0);
        (steps as u32, brightness.powf(steps.recip()))
    }
}

/// The textures of an [`Environment`], in slot order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkyTexture {
    Gradient,
    Clouds,
    Reflection,
    Corona,
}

#[derive(Clone, Debug)]
pub struct Environment {
    pub lighting: Lighting,
    /// Indexed by [`SkyTexture`].
    pub textures: [Arc<RgbaImage>; 4],
}
