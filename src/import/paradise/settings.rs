//! Constants as parameters, and the names by which users reach them.

use super::{Key, Resources};
use crate::format::paradise::{Change, Constant, keyframe};
use crate::params::{Assignment, Kind, Param, Value, parse_color, parse_floats};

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

/// The items that `wanted` names: one by its whole name, or else all that have that constant. `material.` and `*.`
/// stand for any label.
pub fn matching<'a, T>(wanted: &str, items: impl Iterator<Item = T> + Clone, name: impl Fn(&T) -> &'a str) -> Vec<T> {
    let constant = wanted.split_once('.').filter(|(label, _)| *label == "*" || label.eq_ignore_ascii_case("material"));
    let constant = constant.map_or(wanted, |(_, constant)| constant);
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|name| name == wanted, &|name| name.eq_ignore_ascii_case(wanted), &|name| {
            name.split_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(constant))
        }];
    let found = tests.into_iter().map(|test| items.clone().filter(|item| test(name(item))).collect::<Vec<_>>());
    found.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// `set` for the parameter `name`. Where it gives only the first numbers, the rest stay as in `now`.
pub fn complete(set: &Assignment, name: &str, now: &Value) -> Assignment {
    let text = set.text.trim();
    let given = parse_floats(text, text.split(',').count()).or_else(|| parse_color(text, 3));
    let text = match (given, now) {
        (Some(given), Value::Floats(now)) if given.len() < now.len() => {
            let rest = now[given.len()..].iter().map(|&number| if number.is_finite() { number } else { 0.0 });
            Value::Floats(given.iter().copied().chain(rest).collect()).to_string()
        }
        _ => set.text.clone(),
    };
    Assignment { name: name.into(), text, place: set.place.clone() }
}
