//! What a glTF material and its extensions say.

use glam::Vec3;
use gltf_json::material::AlphaMode;
use gltf_json::validation::Checked::{self, Valid};
use gltf_json::{self as json, Index};

use super::Gltf;
use super::properties::{Properties, TextureUse};
use crate::asset::pbr::{Pbr, Slot};
use crate::asset::{Alpha, Surface};
use crate::diag::Result;
use crate::scene::srgb;

/// Each is `KHR_materials_` and one of these.
pub const EXTENSIONS: [&str; 12] = [
    "anisotropy",
    "clearcoat",
    "emissive_strength",
    "ior",
    "iridescence",
    "pbrSpecularGlossiness",
    "sheen",
    "specular",
    "transmission",
    "unlit",
    "variants",
    "volume",
];

/// A map's slot, its extension and key, and the channel of a scalar.
type MapKey = (Slot, &'static str, &'static str, usize);

const MAPS: [MapKey; 15] = [
    (Slot::Normal, "", "normalTexture", 0),
    (Slot::Occlusion, "", "occlusionTexture", 0),
    (Slot::Emissive, "", "emissiveTexture", 0),
    (Slot::Specular, "specular", "specularTexture", 3),
    (Slot::SpecularColor, "specular", "specularColorTexture", 0),
    (Slot::Clearcoat, "clearcoat", "clearcoatTexture", 0),
    (Slot::ClearcoatRoughness, "clearcoat", "clearcoatRoughnessTexture", 1),
    (Slot::ClearcoatNormal, "clearcoat", "clearcoatNormalTexture", 0),
    (Slot::SheenColor, "sheen", "sheenColorTexture", 0),
    (Slot::SheenRoughness, "sheen", "sheenRoughnessTexture", 3),
    (Slot::Transmission, "transmission", "transmissionTexture", 0),
    (Slot::Thickness, "volume", "thicknessTexture", 1),
    (Slot::Iridescence, "iridescence", "iridescenceTexture", 0),
    (Slot::IridescenceThickness, "iridescence", "iridescenceThicknessTexture", 1),
    (Slot::Anisotropy, "anisotropy", "anisotropyTexture", 0),
];
const METALLIC_ROUGHNESS_MAPS: [MapKey; 3] = [
    (Slot::BaseColor, "", "pbrMetallicRoughness.baseColorTexture", 0),
    (Slot::Metallic, "", "pbrMetallicRoughness.metallicRoughnessTexture", 2),
    (Slot::Roughness, "", "pbrMetallicRoughness.metallicRoughnessTexture", 1),
];
const SPECULAR_GLOSSINESS: &str = "pbrSpecularGlossiness";
const SPECULAR_GLOSSINESS_MAPS: [MapKey; 3] = [
    (Slot::BaseColor, SPECULAR_GLOSSINESS, "diffuseTexture", 0),
    (Slot::SpecularColor, SPECULAR_GLOSSINESS, "specularGlossinessTexture", 0),
    (Slot::Glossiness, SPECULAR_GLOSSINESS, "specularGlossinessTexture", 3),
];

fn path(extension: &str, key: &str) -> String {
    match (extension, key) {
        ("", key) => key.into(),
        (extension, "") => format!("extensions.KHR_materials_{extension}"),
        (extension, key) => format!("extensions.KHR_materials_{extension}.{key}"),
    }
}

/// A material whose textures are not yet decoded.
pub struct Material {
    pub surface: Surface,
    pub pbr: Pbr,
    /// Those that are read, each with the channel of a scalar. The base colour's comes first.
    pub maps: Vec<(Slot, TextureUse, usize)>,
}

/// glTF's default material.
impl Default for Material {
    fn default() -> Self {
        Self { surface: Surface { color: [1.0; 4], ..Surface::default() }, pbr: Pbr::default(), maps: Vec::new() }
    }
}

impl Material {
    pub fn read(gltf: &Gltf, index: Index<json::Material>) -> Result<Self> {
        let material = gltf.get(index, "materials")?;
        // An unknown alpha mode cannot be written.
        let writable = json::Material { alpha_mode: Valid(AlphaMode::Opaque), ..material.clone() };
        let json = Properties::new(gltf, format!("materials[{index}]."), &writable);
        let mut pbr = layers(&json)?;
        let ([r, g, b, alpha], own_maps) = if json.has(&path(SPECULAR_GLOSSINESS, "")) {
            let key = |key| path(SPECULAR_GLOSSINESS, key);
            (pbr.metallic, pbr.ior, pbr.roughness) = (0.0, 0.0, 1.0 - json.number(&key("glossinessFactor"), 1.0)?);
            pbr.specular_color = json.numbers(&key("specularFactor"), [1.0; 3])?.into();
            (json.numbers(&key("diffuseFactor"), [1.0; 4])?, SPECULAR_GLOSSINESS_MAPS)
        } else {
            (material.pbr_metallic_roughness.base_color_factor.0, METALLIC_ROUGHNESS_MAPS)
        };
        let strength = json.number(&path("emissive_strength", "emissiveStrength"), 1.0)?;
        let surface = Surface {
            name: material.name.clone().unwrap_or_else(|| format!("material{index}")),
            color: [srgb::encode(r), srgb::encode(g), srgb::encode(b), alpha],
            emissive: material.emissive_factor.0.map(|channel| srgb::encode(channel * strength)),
            alpha: match material.alpha_mode {
                Valid(AlphaMode::Opaque) | Checked::Invalid => Alpha::Opaque,
                Valid(AlphaMode::Mask) => Alpha::Mask(material.alpha_cutoff.unwrap_or_default().0),
                Valid(AlphaMode::Blend) => Alpha::Blend,
            },
            double_sided: material.double_sided,
            unlit: json.has(&path("unlit", "")),
            ..Surface::default()
        };
        let is_read = |slot| match slot {
            _ if surface.unlit => slot == Slot::BaseColor,
            Slot::Emissive => surface.emissive != [0.0; 3],
            _ => pbr.reads(slot),
        };
        let mut maps = Vec::new();
        for (slot, extension, key, channel) in own_maps.into_iter().chain(MAPS).filter(|(slot, ..)| is_read(*slot)) {
            maps.extend(json.texture(&path(extension, key))?.map(|texture| (slot, texture, channel)));
        }
        Ok(Self { surface, pbr, maps })
    }

    pub fn map(&self, slot: Slot) -> Option<TextureUse> {
        self.maps.iter().find(|(known, ..)| *known == slot).map(|&(_, texture, _)| texture)
    }

    /// The set of coordinates that its tangents follow, if it needs any.
    pub fn tangent_set(&self) -> Option<u32> {
        let map = [Slot::Normal, Slot::ClearcoatNormal, Slot::Anisotropy].into_iter().find_map(|slot| self.map(slot));
        map.map(|map| map.set).or((self.pbr.reads(Slot::Anisotropy) && !self.surface.unlit).then_some(0))
    }
}

/// Every factor of the metallic-roughness model.
fn layers(json: &Properties) -> Result<Pbr> {
    let usual = Pbr::default();
    let number = |extension, key, default| json.number(&path(extension, key), default);
    let color = |extension, key, default: Vec3| json.numbers(&path(extension, key), default.into()).map(Vec3::from);
    let [thinnest, thickest] = usual.iridescence_thickness;
    Ok(Pbr {
        metallic: number("", "pbrMetallicRoughness.metallicFactor", usual.metallic)?,
        roughness: number("", "pbrMetallicRoughness.roughnessFactor", usual.roughness)?,
        normal_scale: number("", "normalTexture.scale", usual.normal_scale)?,
        occlusion_strength: number("", "occlusionTexture.strength", usual.occlusion_strength)?,
        ior: number("ior", "ior", usual.ior)?,
        specular: number("specular", "specularFactor", usual.specular)?,
        specular_color: color("specular", "specularColorFactor", usual.specular_color)?,
        clearcoat: number("clearcoat", "clearcoatFactor", usual.clearcoat)?,
        clearcoat_roughness: number("clearcoat", "clearcoatRoughnessFactor", usual.clearcoat_roughness)?,
        clearcoat_normal_scale: number("clearcoat", "clearcoatNormalTexture.scale", usual.clearcoat_normal_scale)?,
        sheen_color: color("sheen", "sheenColorFactor", usual.sheen_color)?,
        sheen_roughness: number("sheen", "sheenRoughnessFactor", usual.sheen_roughness)?,
        transmission: number("transmission", "transmissionFactor", usual.transmission)?,
        thickness: number("volume", "thicknessFactor", usual.thickness)?,
        attenuation_color: color("volume", "attenuationColor", usual.attenuation_color)?,
        attenuation_distance: number("volume", "attenuationDistance", usual.attenuation_distance)?,
        iridescence: number("iridescence", "iridescenceFactor", usual.iridescence)?,
        iridescence_ior: number("iridescence", "iridescenceIor", usual.iridescence_ior)?,
        iridescence_thickness: [
            number("iridescence", "iridescenceThicknessMinimum", thinnest)?,
            number("iridescence", "iridescenceThicknessMaximum", thickest)?,
        ],
        anisotropy: number("anisotropy", "anisotropyStrength", usual.anisotropy)?,
        anisotropy_rotation: number("anisotropy", "anisotropyRotation", usual.anisotropy_rotation)?,
        ..usual
    })
}
