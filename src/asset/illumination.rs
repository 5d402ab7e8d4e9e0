//! What lights a surface on its stage. A program is built for just that.

use crate::scene::{Material, Texture};

/// One of the sun's shadow maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShadowMap {
    /// All that stands still.
    Scenery,
    /// The part of the scenery, or of the studio's model, that is in view and near the camera.
    Near,
    Vehicle,
}

impl ShadowMap {
    /// Its target's and its texture's name, its member of `Shadows` in `shaders/shadows.wgsl`, and its flag there.
    pub fn names(self) -> [&'static str; 3] {
        match self {
            Self::Scenery => ["scenery_shadows", "shadows.scenery", "SCENERY_SHADOWS"],
            Self::Near => ["near_shadows", "shadows.near", "NEAR_SHADOWS"],
            Self::Vehicle => ["vehicle_shadows", "shadows.vehicle", "VEHICLE_SHADOWS"],
        }
    }

    pub fn texture(self) -> Texture {
        Texture::target(self.names()[0])
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Illumination {
    /// Whether the environment is a panorama, which has no sun and no fog.
    pub is_panorama: bool,
    /// The number of punctual lights.
    pub lights: usize,
    pub shadows: &'static [ShadowMap],
    /// The world's units in one of the model's.
    pub scale: f32,
}

impl Default for Illumination {
    fn default() -> Self {
        Self { is_panorama: false, lights: 0, shadows: &[], scale: 1.0 }
    }
}

impl Illumination {
    /// The flags of `shaders/shadows.wgsl`.
    pub fn shadow_flags(self) -> impl Iterator<Item = &'static str> {
        self.shadows.iter().map(|map| map.names()[2]).chain(self.shadows.first().map(|_| "SHADOWS"))
    }

    pub fn with_shadow_maps(self, material: Material) -> Material {
        self.shadows.iter().fold(material, |material, map| material.with_texture(map.names()[0], map.texture()))
    }
}
