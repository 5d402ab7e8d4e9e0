//! An effect's variables as parameters, with the ranges and defaults that their annotations give.

use crate::options::CompileRequest;
use crate::params::{Kind, Param, Value, parse_color};
use crate::shader::d3d9::bytecode::{Annotation, Base, Numeric, Shape, Variable};

/// The colours that WPF's shaders most often name as defaults.
const COLORS: [(&str, &str); 14] = [
    ("black", "#000000"),
    ("white", "#FFFFFF"),
    ("red", "#FF0000"),
    ("green", "#008000"),
    ("blue", "#0000FF"),
    ("yellow", "#FFFF00"),
    ("cyan", "#00FFFF"),
    ("magenta", "#FF00FF"),
    ("orange", "#FFA500"),
    ("purple", "#800080"),
    ("navy", "#000080"),
    ("gray", "#808080"),
    ("lime", "#00FF00"),
    ("transparent", "#00FFFFFF"),
];

fn numbers<'v, E>(variable: &'v Variable<E>, names: &[&str]) -> Option<&'v [f32]> {
    if let Some(Annotation::Numbers(numbers)) = variable.annotation(names) { Some(numbers) } else { None }
}

fn text<'v, E>(variable: &'v Variable<E>, names: &[&str]) -> Option<&'v str> {
    if let Some(Annotation::Text(text)) = variable.annotation(names) { Some(text) } else { None }
}

/// Its initializer's components, or else those of its `<defaultValue>`. A compiled effect stores zeros when there is no
/// initializer.
pub fn default<E>(variable: &Variable<E>) -> Option<Vec<f32>> {
    let color = text(variable, &["defaultValue"]).and_then(|text| {
        let hex = COLORS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map_or(text, |(_, hex)| hex);
        let mut color = parse_color(hex, 4)?;
        color.rotate_left(usize::from(hex.len() == 9));
        Some(color)
    });
    let stated = [Some(variable.default.clone()), numbers(variable, &["defaultValue"]).map(Vec::from), color];
    let found = stated.into_iter().flatten().find(|numbers| numbers.iter().any(|number| *number != 0.0))?;
    Some(found.into_iter().cycle().take(variable.ty.count()).collect())
}

/// The parameter for `count` components of type `ty`.
pub fn param<E>(name: &str, variable: &Variable<E>, ty: Numeric, numbers: Vec<f32>) -> (Param, Value) {
    let hints =
        format!("{name} {} {}", variable.semantic, text(variable, &["UIWidget", "SasUiControl"]).unwrap_or_default())
            .to_lowercase();
    let is_color = ["colo", "diffuse", "ambient", "emissive", "tint"].iter().any(|word| hints.contains(word));
    let is_color = is_color
        && matches!(ty.shape, Shape::Vector(3 | 4))
        && numbers.iter().all(|number| (0.0..=16.0).contains(number));
    let (kind, value) = match numbers[..] {
        [number] if ty.base == Base::Bool => (Kind::Bool, Value::Bool(number != 0.0)),
        [number] => (Kind::Float, Value::Float(number)),
        _ if is_color && numbers.len() == ty.count() => (Kind::Color(numbers.len()), Value::Floats(numbers)),
        _ => (Kind::Vector(numbers.len()), Value::Floats(numbers)),
    };
    let described = text(variable, &["summary", "UIHelp", "SasUiDescription", "UIName", "SasUiLabel"])
        .filter(|text| !text.is_empty());
    let mut param = Param::new(
        name,
        kind,
        described.map_or_else(|| format!("A uniform {} of the shader.", variable.ty), str::to_owned),
    );
    let end = |names| self::numbers(variable, names).and_then(|numbers| numbers.first().copied());
    let (first, whole) = (value.component(0), ty.base.is_whole());
    let low = end(&["UIMin", "SasUiMin", "minValue"]).unwrap_or((2.0 * first).min(0.0));
    let high = end(&["UIMax", "SasUiMax", "maxValue"])
        .unwrap_or(if first > 1.0 { 2.0 * first } else { 1.0 }.max(if whole { 8.0 } else { 0.0 }));
    if low < high && high.is_finite() && low.is_finite() && !is_color {
        param.range = low..=high;
    }
    // An `int` may be negative, and a shader may use a colour's name for anything.
    param.limits = f32::MIN..=f32::MAX;
    (param, value)
}

pub fn whole_param<E>(variable: &Variable<E>) -> Option<(Param, Value)> {
    let numbers = default(variable).unwrap_or_else(|| vec![0.0; variable.ty.count()]);
    Some(param(&variable.name, variable, variable.ty.element().numeric()?, numbers))
}

/// The numbers that a variable has when a material is made: as `request` gives them, or else its default.
pub fn given<E>(variable: &Variable<E>, request: &CompileRequest) -> Vec<f32> {
    let Some((param, default)) = whole_param(variable) else { return variable.default.clone() };
    let value = request
        .value(&format!("material.{}", variable.name))
        .and_then(|text| param.parse(text).ok())
        .unwrap_or(default);
    (0..variable.ty.count()).map(|at| value.component(at)).collect()
}
