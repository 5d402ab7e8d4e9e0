//! Converts lighting values between the headers of different platforms.

use crate::options::Variant;
use glam::Vec3;

use crate::params::{Value, Values};

/// The PSP screen's width, which a console's corona radius is a share of.
const PSP_COLUMNS: f32 = 480.0;

/// The result of converting values to another layout.
#[derive(Debug, Default)]
pub struct Transfer {
    pub values: Values,
    /// The values that were worked out from others, each with their names.
    pub converted: Vec<(&'static str, &'static [&'static str])>,
    /// The names of those that have no counterpart.
    pub dropped: Vec<String>,
}

/// A derived value's name, the names of its sources, and the function that computes it.
type Rule = (&'static str, &'static [&'static str], fn(&[&Value]) -> Value);

fn number(values: &[&Value], index: usize) -> f32 {
    values[index].component(0)
}

fn floats(vector: Vec3) -> Value {
    vector.to_array().into()
}

const TO_PSP: &[Rule] = &[
    ("fog.enabled", &["fog.strength"], |v| Value::Bool(number(v, 0) > 0.0)),
    // The Xbox's linear fog ramp, extended to where it is opaque.
    ("fog.start", &["fog.distance"], |v| (0.05 * number(v, 0)).into()),
    ("fog.end", &["fog.distance", "fog.strength"], |v| (number(v, 0) * (0.05 + 0.95 / number(v, 1).max(0.01))).into()),
    ("light.diffuse", &["light.color"], |v| v[0].clone()),
    ("light.specular", &["light.color"], |v| v[0].clone()),
    ("sun.direction", &["light.direction"], |v| floats(-v[0].vec3())),
    ("corona.enabled", &["corona.intensity"], |v| Value::Bool(number(v, 0) > 0.0)),
    ("corona.color", &["sun.color", "corona.intensity"], |v| floats(v[0].vec3() * number(v, 1))),
    ("corona.size_x", &["corona.radius"], |v| (PSP_COLUMNS * number(v, 0)).into()),
    ("corona.size_y", &["corona.radius"], |v| (PSP_COLUMNS * number(v, 0)).into()),
];

const TO_CONSOLE: &[Rule] = &[
    ("fog.distance", &["fog.end"], |v| v[0].clone()),
    ("fog.strength", &["fog.enabled"], |v| number(v, 0).min(1.0).into()),
    ("light.color", &["light.diffuse"], |v| v[0].clone()),
    // The PSP takes either sign; the consoles need light to travel down.
    ("light.direction", &["light.direction"], |v| floats(if v[0].vec3().y > 0.0 { -v[0].vec3() } else { v[0].vec3() })),
    ("corona.intensity", &["corona.enabled"], |v| number(v, 0).min(1.0).into()),
    ("corona.radius", &["corona.size_x", "corona.size_y"], |v| {
        (number(v, 0).midpoint(number(v, 1)) / PSP_COLUMNS).into()
    }),
];

/// Converts `values`, which are some or all of a header, from the layout `from` to `to`.
pub fn carry(values: &Values, from: Variant, to: Variant) -> Transfer {
    let shared = |name: &String| to.fields().iter().any(|field| field.param.name == *name);
    let mut transfer = Transfer {
        values: values.clone().into_iter().filter(|(name, _)| shared(name)).collect(),
        ..Transfer::default()
    };
    let rules = match (from.is_psp(), to.is_psp()) {
        (false, true) => TO_PSP,
        (true, false) => TO_CONSOLE,
        (false, false) | (true, true) => &[],
    };
    for &(name, sources, convert) in rules {
        let given: Option<Vec<_>> = sources.iter().map(|&source| values.get(source)).collect();
        let Some(value) = given.map(|given| convert(&given)).filter(|value| value.vec3().is_finite()) else { continue };
        if transfer.values.insert(name.into(), value.clone()) != Some(value) {
            transfer.converted.push((name, sources));
        }
    }
    let used =
        |name: &String| shared(name) || transfer.converted.iter().any(|(_, sources)| sources.contains(&name.as_str()));
    transfer.dropped = values.keys().filter(|name| !used(name)).cloned().collect();
    transfer
}
