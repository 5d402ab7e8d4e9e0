//! Constants as parameters, and the names by which users reach them.

use std::path::Path;

use super::file::{Change, Constant, keyframe};
use super::{Key, Resources};
use crate::asset::Home;
use crate::params::{Kind, Param, Value};

/// A constant that a resource holds. One of the same name in both stages is one setting.
#[derive(Clone, Debug)]
pub struct Setting {
    pub key: Key,
    pub param: Param,
    /// As stored, so perhaps not finite.
    pub value: Value,
    hash: u32,
}

impl Setting {
    /// Its address is its entry's index, and then its hash.
    pub fn home(&self, file: &Path) -> Home {
        let address = (self.key.entry as u64) << 32 | u64::from(self.hash);
        Home { file: file.into(), format: &super::PARADISE, address: Some(address) }
    }

    pub fn change(&self, value: &Value) -> Change {
        let floats = (0..self.param.kind.components()).map(|index| value.component(index)).collect();
        Change { entry: self.key.entry, hash: self.hash, floats }
    }
}

/// The description of a constant or a keyframe's value, of `count` numbers.
pub(super) fn param(name: &str, count: usize) -> Param {
    let any = f32::MIN..=f32::MAX;
    if let Some(field) = keyframe::FIELDS.iter().find(|field| field.name == name) {
        let help = format!("{}{}", field.help, if field.usual == 0.0 { " It is not drawn." } else { "" });
        let param = Param::new(name, if count == 3 { Kind::Color(3) } else { Kind::Float }, help);
        return Param { range: 0.0..=if field.usual == 0.0 { 4.0 } else { field.usual }, limits: any, ..param };
    }
    let help = match name {
        "materialDiffuse" => "Multiplies the diffuse texture.",
        "Specularity" => "The strength of highlights, in the first number.",
        "SpecularPower" => "The exponent of highlights, in the first number.",
        "illuminance" => "The brightness of a surface that glows, in the first number.",
        "g_fresnelRanges" => "The weight of highlights head on and at a grazing angle; then the same for reflections.",
        "g_reflectConstants" => {
            "The exponents of highlights and of Fresnel's term; reflections' saturation and contrast."
        }
        "g_specularConstants" => {
            "Where the sun's glint starts, its strength, and how far highlights take the surface's colour."
        }
        "g_paintColour" => "The paint, away from the middle of a panel. The game sets it for each car.",
        "g_pearlescentColour" => "The paint where it faces the eye. The game sets it for each car.",
        _ => "A constant that the stand-in shading does not read.",
    };
    let is_color = count == 4 && (name == "materialDiffuse" || name.to_lowercase().contains("colo"));
    Param { limits: any, ..Param::new(name, if is_color { Kind::Color(4) } else { Kind::Vector(count) }, help) }
}

pub(super) fn value(floats: Vec<f32>) -> Value {
    if let [number] = floats[..] { Value::Float(number) } else { Value::Floats(floats) }
}

/// The settings of a resource, named after its label if one is given. The pixel stage's value is the one shown.
pub(super) fn of(key: Key, label: Option<&str>, constants: &[Constant]) -> Vec<Setting> {
    let mut settings = Vec::<Setting>::new();
    for (constant, stored) in constants.iter().filter_map(|constant| Some((constant, constant.value.as_ref()?))) {
        let name = label.map_or(constant.name.clone(), |label| format!("{label}.{}", constant.name));
        let param = Param { name, ..param(&constant.name, stored.floats.len()) };
        settings.retain(|setting| setting.hash != constant.hash);
        settings.push(Setting { key, param, value: value(stored.floats.clone()), hash: constant.hash });
    }
    settings
}

impl Resources<'_> {
    /// Every value of every technique, material and keyframe.
    pub fn settings(&self) -> Vec<Setting> {
        let shaders = self.shaders.iter().map(|owned| (owned.key, &owned.label, &owned.content.constants));
        let materials = self.materials.iter().map(|owned| (owned.key, &owned.label, &owned.content.constants));
        let keyframes = self.keyframes.iter().map(|owned| (owned.key, &owned.label, &owned.content));
        let all = shaders.chain(materials).chain(keyframes);
        all.flat_map(|(key, label, constants)| of(key, Some(label), constants)).collect()
    }
}

/// What puts `value` at an address that [`Setting::home`] gave.
pub(super) fn change_at(address: u64, value: &Value) -> Change {
    let floats = if let Value::Floats(floats) = value { floats.clone() } else { vec![value.component(0)] };
    Change { entry: (address >> 32) as usize, hash: address as u32, floats }
}
