//! The values and textures of a model's own material, as users see and change them.

use std::slice;
use std::sync::Arc;

use super::pbr::{Map, Pbr, Slot};
use super::{Alpha, Surface};
use crate::params::{Kind, Param, Value};
use crate::scene::Texture;

/// The maps that users can replace, each with the channel that glTF keeps it in.
const MAPS: [(&str, Slot, usize); 6] = [
    ("base_color", Slot::BaseColor, 0),
    ("normal", Slot::Normal, 0),
    ("roughness", Slot::Roughness, 1),
    ("metallic", Slot::Metallic, 2),
    ("occlusion", Slot::Occlusion, 0),
    ("emissive", Slot::Emissive, 0),
];

/// A value's name, its help, the top of its slider, and its numbers.
type Field<'a> = (&'static str, &'static str, f32, &'a mut [f32]);

fn fields(surface: &mut Surface) -> Vec<Field<'_>> {
    let (channels, one) = (if surface.alpha == Alpha::Opaque { 3 } else { 4 }, slice::from_mut);
    let mut fields: Vec<Field> =
        vec![("color", "The base colour. Its map multiplies it.", 1.0, &mut surface.color[..channels])];
    if surface.unlit {
        return fields;
    }
    fields.push(("emissive", "The light that it gives off. Its map multiplies it.", 1.0, &mut surface.emissive));
    let Some(pbr) = surface.pbr.as_mut().map(Arc::make_mut) else {
        fields.extend([
            ("gloss", "The strength of highlights and reflections.", 1.0, one(&mut surface.gloss)),
            ("power", "Phong's exponent: higher gives a smaller highlight.", 128.0, one(&mut surface.power)),
            ("metallic", "How far reflections take its colour.", 1.0, one(&mut surface.metal)),
        ]);
        return fields;
    };
    let [has_normal, has_occlusion] = [Slot::Normal, Slot::Occlusion].map(|slot| pbr.maps.contains_key(&slot));
    let [has_sheen, has_film, has_grain] =
        [Slot::SheenColor, Slot::Iridescence, Slot::Anisotropy].map(|it| pbr.reads(it));
    let all = [
        (true, ("metallic", "0 is a dielectric, and 1 a metal.", 1.0, one(&mut pbr.metallic))),
        (true, ("roughness", "0 is a mirror, and 1 is matt.", 1.0, one(&mut pbr.roughness))),
        (has_normal, ("normal_scale", "The strength of the normal map.", 2.0, one(&mut pbr.normal_scale))),
        (has_occlusion, ("occlusion", "The strength of the occlusion map.", 1.0, one(&mut pbr.occlusion_strength))),
        (true, ("specular", "The strength of a dielectric's reflection.", 1.0, one(&mut pbr.specular))),
        (true, ("ior", "The index of refraction.", 2.5, one(&mut pbr.ior))),
        (true, ("clearcoat", "The strength of a clear layer on top.", 1.0, one(&mut pbr.clearcoat))),
        (true, ("clearcoat_roughness", "The roughness of that layer.", 1.0, one(&mut pbr.clearcoat_roughness))),
        (true, ("transmission", "How much light passes through.", 1.0, one(&mut pbr.transmission))),
        (has_sheen, ("sheen_roughness", "The roughness of the sheen.", 1.0, one(&mut pbr.sheen_roughness))),
        (has_film, ("iridescence", "The strength of the thin film.", 1.0, one(&mut pbr.iridescence))),
        (has_grain, ("anisotropy", "How far highlights are stretched.", 1.0, one(&mut pbr.anisotropy))),
    ];
    fields.extend(all.into_iter().filter_map(|(is_present, field)| is_present.then_some(field)));
    fields
}

impl Surface {
    /// Each is named `prefix` and then its own name.
    pub fn params(&self, prefix: &str) -> Vec<(Param, Value)> {
        let describe = |(name, help, top, numbers): Field| match *numbers {
            [number] => {
                let (range, limits) = (0.0..=top, 0.0..=if top == 1.0 { 1.0 } else { f32::MAX });
                (Param { range, limits, ..Param::new(format!("{prefix}{name}"), Kind::Float, help) }, number.into())
            }
            _ => {
                (Param::new(format!("{prefix}{name}"), Kind::Color(numbers.len()), help), Value::Floats(numbers.into()))
            }
        };
        fields(&mut self.clone()).into_iter().map(describe).collect()
    }

    /// A copy with the values that `given` has for their own names.
    pub fn with_values<'a>(&self, given: impl Fn(&str) -> Option<&'a Value>) -> Self {
        let mut changed = self.clone();
        for (name, _, _, numbers) in fields(&mut changed) {
            if let Some(value) = given(name) {
                numbers.iter_mut().enumerate().for_each(|(index, number)| *number = value.component(index));
            }
        }
        changed
    }

    /// The slots that take an image, each with its texture. A user's shading takes only the first.
    pub fn map_slots(&self, has_own_shading: bool) -> Vec<(&'static str, Option<&Texture>)> {
        let texture = |slot: Slot| {
            let own =
                [(Slot::BaseColor, &self.texture), (Slot::Emissive, &self.glow)].into_iter().find(|it| it.0 == slot);
            let map = self.pbr.as_ref().and_then(|pbr| pbr.maps.get(&slot));
            map.map(|map| &map.texture).or_else(|| own?.1.as_ref())
        };
        let count = if has_own_shading && !self.unlit { MAPS.len() } else { 1 };
        MAPS[..count].iter().map(|&(name, slot, _)| (name, texture(slot))).collect()
    }

    /// A copy with `texture` in one of its [slots](Self::map_slots). A factor of 0, which would hide it, becomes 1.
    pub fn with_map(&self, name: &str, texture: Texture) -> Self {
        let Some(&(_, slot, channel)) = MAPS[1..].iter().find(|(known, ..)| *known == name) else {
            let texture = texture.to_srgb();
            return self.with_image(&texture).unwrap_or_else(|| self.with_texture(texture));
        };
        let (mut changed, mut pbr) =
            (self.clone(), self.pbr.as_deref().cloned().unwrap_or_else(|| Pbr::from_phong(self)));
        let old = pbr.maps.remove(&slot).unwrap_or_else(|| Map::new(texture.clone()));
        pbr.maps.insert(slot, Map { texture, channel, ..old });
        match slot {
            Slot::Metallic if pbr.metallic == 0.0 => pbr.metallic = 1.0,
            Slot::Roughness if pbr.roughness == 0.0 => pbr.roughness = 1.0,
            Slot::Emissive if self.emissive == [0.0; 3] => changed.emissive = [1.0; 3],
            _ => {}
        }
        Self { pbr: Some(pbr.into()), ..changed }
    }
}
