//! Physically based materials, in the terms of glTF and its extensions. Colours are linear.

mod bump;
mod debug_view;
mod maps;
mod material;

use std::collections::BTreeMap;

use glam::Vec3;

pub use self::bump::as_normal_map;
pub use self::debug_view::debug_material;
pub use self::maps::{Map, Slot};
pub use self::material::material;
use super::Surface;

/// What a [`Surface`] has beyond its colour, its emission and its alpha. Each map multiplies its factor.
#[derive(Clone, Debug)]
pub struct Pbr {
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// With 0, `specular_color` is the reflectance itself, as in the specular-glossiness model.
    pub ior: f32,
    pub specular: f32,
    pub specular_color: Vec3,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub transmission: f32,
    /// In the mesh's units. With 0 it is a thin wall.
    pub thickness: f32,
    /// What is left of white light after `attenuation_distance`, which is in the model's units.
    pub attenuation_color: Vec3,
    pub attenuation_distance: f32,
    pub iridescence: f32,
    pub iridescence_ior: f32,
    /// The least and the greatest, in nanometres.
    pub iridescence_thickness: [f32; 2],
    pub anisotropy: f32,
    /// Radians from the tangent.
    pub anisotropy_rotation: f32,
    /// The surface's own textures serve for the base colour, the opacity and the emission if these have none.
    pub maps: BTreeMap<Slot, Map>,
}

/// glTF's defaults, which are those of a rough metal.
impl Default for Pbr {
    fn default() -> Self {
        Self {
            metallic: 1.0,
            roughness: 1.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            maps: BTreeMap::new(),
        }
    }
}

impl Pbr {
    /// The nearest to a surface's Phong material. Its highlight is as wide, and a gloss of 0.4 is a usual dielectric.
    pub fn from_phong(surface: &Surface) -> Self {
        Self {
            metallic: surface.metal,
            roughness: (2.0 / (4.0 * surface.power + 2.0)).powf(0.25),
            specular: (surface.gloss / 0.4).min(1.0),
            ..Self::default()
        }
    }

    /// Whether a layer is there. The maps of one that is not are never read.
    pub fn reads(&self, slot: Slot) -> bool {
        match slot {
            Slot::Clearcoat | Slot::ClearcoatRoughness | Slot::ClearcoatNormal => self.clearcoat > 0.0,
            Slot::SheenColor | Slot::SheenRoughness => self.sheen_color != Vec3::ZERO,
            Slot::Transmission | Slot::Thickness => self.transmission > 0.0,
            Slot::Iridescence | Slot::IridescenceThickness => self.iridescence > 0.0,
            Slot::Anisotropy => self.anisotropy > 0.0,
            _ => true,
        }
    }

    pub fn needs_tangents(&self) -> bool {
        let has = |slot| self.reads(slot) && self.maps.contains_key(&slot);
        has(Slot::Normal) || has(Slot::ClearcoatNormal) || self.reads(Slot::Anisotropy)
    }
}
