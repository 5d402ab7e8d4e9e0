//! MTL's normal and bump maps, and its extension for physically based materials.

use std::f32::consts::TAU;

use glam::{Affine2, Vec3};

use super::line::Line;
use super::map::{Channel, Images, Map};
use crate::asset::Surface;
use crate::asset::pbr::{self, Pbr, Slot, as_normal_map};
use crate::asset::undrawn::Undrawn;
use crate::diag::{Report, Result};

const MAPS: [(&str, Slot); 12] = [
    ("map_pr", Slot::Roughness),
    ("map_pm", Slot::Metallic),
    ("map_ps", Slot::SheenColor),
    ("map_pc", Slot::Clearcoat),
    ("map_pcr", Slot::ClearcoatRoughness),
    ("map_ao", Slot::Occlusion),
    ("bump", Slot::Normal),
    ("map_bump", Slot::Normal),
    ("norm", Slot::Normal),
    ("map_norm", Slot::Normal),
    ("map_normal", Slot::Normal),
    ("map_kn", Slot::Normal),
];
const FACTORS: [&str; 7] = ["pr", "pm", "ps", "pc", "pcr", "aniso", "anisor"];

#[derive(Default)]
pub struct Physical<'a> {
    /// In the order of [`FACTORS`].
    factors: [Option<f32>; 7],
    /// In the order of [`MAPS`], so that a normal map wins over a bump map.
    maps: [Option<Map<'a>>; 12],
}

impl<'a> Physical<'a> {
    /// Returns whether it knows the statement, whose `keyword` is in lower case.
    pub fn read(&mut self, keyword: &str, line: Line<'a>, undrawn: &mut Undrawn) -> Result<bool> {
        if let Some(index) = FACTORS.iter().position(|&known| known == keyword) {
            self.factors[index] = Some(line.scalar()?);
        } else if let Some(index) = MAPS.iter().position(|&(known, _)| known == keyword) {
            self.maps[index] = Some(Map::parse(line, undrawn)).filter(|map| !map.name.is_empty());
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `None` unless something needs it. `to_file` undoes what is baked into a mesh's first coordinates.
    pub fn pbr(
        self,
        surface: &Surface,
        to_file: Affine2,
        images: &mut Images,
        report: &mut Report,
    ) -> Result<Option<Pbr>> {
        let mut maps = std::collections::BTreeMap::new();
        let mut normal_scale = 1.0;
        for (map, (_, slot)) in self.maps.iter().zip(MAPS).filter_map(|(map, key)| Some((map.as_ref()?, key))) {
            let is_scalar = !matches!(slot, Slot::Normal | Slot::SheenColor);
            let mut image =
                images.adjusted(map, is_scalar.then(|| map.channel.unwrap_or(Channel::Luminance)), report)?;
            if slot == Slot::Normal {
                (image, normal_scale) = (as_normal_map(image), map.bump_scale);
            }
            let transform = Some(map.transform() * to_file).filter(Affine2::is_finite).unwrap_or_default();
            maps.insert(slot, pbr::Map { transform, channel: 3, ..pbr::Map::new(map.texture(image)) });
        }
        let [roughness, metallic, sheen, clearcoat, clearcoat_roughness, anisotropy, turns] = self.factors;
        // Exporters write these as 0 where they are not used.
        let has_layer = [metallic, sheen, clearcoat, anisotropy].into_iter().flatten().any(|factor| factor > 0.0);
        let is_physical = roughness.is_some() || has_layer || maps.keys().any(|&slot| slot != Slot::Normal);
        if !is_physical && maps.is_empty() {
            return Ok(None);
        }
        let phong = Pbr::from_phong(surface);
        let factor = |slot, given: Option<f32>, absent: f32| match maps.contains_key(&slot) {
            true => given.filter(|&factor| factor > 0.0).unwrap_or(1.0),
            false => given.unwrap_or(absent),
        };
        Ok(Some(Pbr {
            roughness: factor(Slot::Roughness, roughness, phong.roughness),
            metallic: factor(Slot::Metallic, metallic, 0.0),
            specular: if is_physical { 1.0 } else { phong.specular },
            sheen_color: Vec3::splat(factor(Slot::SheenColor, sheen, 0.0).clamp(0.0, 1.0)),
            sheen_roughness: 0.5,
            clearcoat: factor(Slot::Clearcoat, clearcoat, 0.0).min(1.0),
            clearcoat_roughness: factor(Slot::ClearcoatRoughness, clearcoat_roughness, 0.0),
            anisotropy: anisotropy.unwrap_or(0.0),
            anisotropy_rotation: TAU * turns.unwrap_or(0.0),
            normal_scale,
            maps,
            ..phong
        }))
    }
}
