//! Everything that a pass can set: its type, its stages' operations and its render states.

use std::sync::LazyLock;

use super::syntax::{Call, Problems, Word};
use crate::diag::{Diagnostic, Severity};
use crate::params::{Value, Values};

/// The texture stages. An effect can give operations to the first two.
pub const STAGES: usize = 8;

/// Each list is in the order of the game's numbers.
pub const PASS_TYPES: &[&str] = &[
    "Opaque",
    "AlphaKey",
    "Alpha",
    "Add",
    "Mod",
    "Mod2x",
    "ModAdd",
    "InvSrcAlphaAdd",
    "InvSrcAlphaOpaque",
    "SrcAlphaOpaque",
    "NoAlphaAdd",
    "ConstantAlpha",
];
pub const OPERATIONS: &[&str] = &["Mod", "Mod2x", "Add", "PassThru", "Decal", "Fade"];
pub const GENERATORS: &[&str] = &[
    "TexGen_Disable",
    "TexGen_Object",
    "TexGen_World",
    "TexGen_View",
    "TexGen_ViewReflection",
    "TexGen_ViewNormal",
    "TexGen_SphereMap",
];
pub const TRANSFORMS: &[&str] = &["TS_PassThru", "TS_Affine", "TS_Proj"];
pub const FLAG: &[&str] = &["false", "true"];
const CULLING: &[&str] = &["None", "Clockwise", "CounterClockwise"];
const COMPARISONS: &[&str] = &["LessEqual", "Equal", "GreaterEqual", "Less"];

/// What a state holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Color,
    Float,
    ThreeFloats,
    /// Any of these bits.
    Mask(u32),
    /// An index into these names.
    Choice(&'static [&'static str]),
}

impl Form {
    fn setter(self) -> &'static str {
        match self {
            Self::Color => "RenderStateARGB",
            Self::Float | Self::ThreeFloats => "RenderStateF",
            Self::Mask(_) | Self::Choice(_) => "RenderStateI",
        }
    }
}

#[derive(Debug)]
pub struct State {
    pub name: String,
    /// Its name as a parameter and as a uniform: `mat_diffuse`, `tex_gen0`.
    pub key: String,
    pub form: Form,
    pub default: Value,
    pub stage: Option<usize>,
    pub help: &'static str,
}

pub static STATES: LazyLock<Vec<State>> = LazyLock::new(|| {
    use Form::*;
    let (int, black) = (Value::Int, || Value::from([0.0; 4]));
    let whole = [
        ("PassType", Choice(PASS_TYPES), int(0), "the blending, the alpha test and the fog colour."),
        ("MatDiffuse", Color, [1.0; 4].into(), "the colour of a mesh that has no vertex colours."),
        ("MatEmissive", Color, black(), "added to the lit colour."),
        ("MatSpecular", Color, black(), "the colour of highlights."),
        ("MatSpecularExp", Float, 0.0.into(), "the exponent of highlights; 0 for none."),
        ("SceneAmbient", Color, black(), "added to the ambient light."),
        ("Lighting", Choice(FLAG), int(1), "false passes the vertex colour through."),
        ("NormalizeNormals", Choice(FLAG), int(0), "false lets a model's scale change the strength of its light."),
        ("DepthTest", Choice(FLAG), int(1), "false draws at any depth."),
        ("DepthFunc", Choice(COMPARISONS), int(0), "the depth comparison."),
        ("DepthWrite", Choice(FLAG), int(1), "whether depth is written."),
        ("ColorWrite", Mask(15), int(15), "the sum of 1 red, 2 blue, 4 green and 8 alpha."),
        ("Culling", Choice(CULLING), int(1), "the winding that is not drawn."),
        ("ClipPlaneMask", Mask(63), int(0), "a bit for each of the six clip planes."),
        ("ConstBlendAlpha", Float, 0.0.into(), "the weight of a ConstantAlpha pass."),
        ("PointScale", Float, 1.0.into(), "the size of a point, in pixels."),
        ("PointScaleAttenuation", ThreeFloats, [1.0, 0.0, 0.0].into(), "divides the size by sqrt(A + B d + C d d)."),
        ("PointScaleMin", Float, 0.0.into(), "the least size of a point."),
        ("PointScaleMax", Float, 1.0.into(), "the greatest size of a point."),
        ("PointSprite", Choice(FLAG), int(0), "whether the textures span each point."),
    ];
    let each = [
        ("ColorOp", Choice(OPERATIONS), int(0), "how the stage's texel joins the colour."),
        ("AlphaOp", Choice(OPERATIONS), int(0), "how the stage's texel joins the alpha."),
        ("TexGen", Choice(GENERATORS), int(0), "where the stage's coordinates come from."),
        ("TextureShader", Choice(TRANSFORMS), int(0), "how the stage's matrix is applied."),
        ("TexLodBias", Float, 0.0.into(), "added to the stage's mip level."),
    ];
    let staged = (0..STAGES)
        .flat_map(|stage| each.iter().skip(if stage < 2 { 0 } else { 2 }).map(move |row| (row.clone(), Some(stage))));
    let state = |((name, form, default, help), stage): ((&str, _, _, _), Option<usize>)| {
        let name = stage.map_or(name.into(), |stage| format!("{name}{stage}"));
        let key = name.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain(c.to_lowercase()));
        State { key: key.skip(1).collect(), name, form, default, stage, help }
    };
    whole.into_iter().map(|row| (row, None)).chain(staged).map(state).collect()
});

/// The number of `name` among `names`, in any letter case.
pub fn number_of(names: &[&str], name: &str) -> Option<u32> {
    names.iter().position(|known| known.eq_ignore_ascii_case(name)).map(|index| index as u32)
}

/// The keys of those `states` that the default of another one defeats, each with the reason.
pub fn idle(states: &Values) -> impl Iterator<Item = (&'static str, &'static str)> {
    let number = |key: &str| states.get(key).map(|value| value.component(0));
    let is_held = |key| number(key).is_some_and(|size| size > 1.0) && number("point_scale_max").is_none();
    let is_constant = states.get("pass_type") == number_of(PASS_TYPES, "ConstantAlpha").map(Value::Int).as_ref();
    let all = [
        (is_held("point_scale"), "point_scale", "PointScale is held to PointScaleMax, which is 1 unless it is set"),
        (
            is_held("point_scale_min"),
            "point_scale_min",
            "PointScaleMin is held to PointScaleMax, which is 1 unless it is set",
        ),
        (
            is_constant && number("const_blend_alpha").is_none(),
            "pass_type",
            "a ConstantAlpha pass is invisible while ConstBlendAlpha is 0, as it is unless it is set",
        ),
    ];
    all.into_iter().filter_map(|(holds, key, reason)| holds.then_some((key, reason)))
}

impl State {
    pub fn named(name: &str) -> Option<&'static Self> {
        STATES.iter().find(|state| state.name.eq_ignore_ascii_case(name))
    }

    /// Whether a `RenderState` call sets it.
    pub fn is_render_state(&self) -> bool {
        !matches!(self.form, Form::Choice(PASS_TYPES | OPERATIONS))
    }

    /// `value` as an effect would write it.
    pub fn spell(&self, value: &Value) -> String {
        match (self.form, value) {
            (Form::Choice(names @ (CULLING | COMPARISONS)), &Value::Int(n)) => format!("{n} ({})", names[n as usize]),
            (Form::Choice(names), &Value::Int(number)) => names[number as usize].into(),
            (Form::Color, _) => {
                [3, 0, 1, 2].map(|index| format!("{:02X}", (value.component(index) * 255.0).round() as u8)).concat()
            }
            _ => value.to_string(),
        }
    }

    /// The value that a `RenderState` call gives it.
    pub(super) fn read(&self, call: &Call, problems: &mut Problems) -> Option<Value> {
        let (name, setter, words) = (&self.name, self.form.setter(), &call.arguments[1..]);
        if call.name.text != setter {
            problems.warn(call.name.start, format!("{name} is set by {setter}, not by {}", call.name.text));
        }
        if words.is_empty() {
            problems.error(call.name.start, format!("{name} needs a value"));
        }
        if let Some(extra) = words.get(3) {
            problems.warn(extra.start, "a render state takes at most three values");
        }
        let values: Vec<_> = words.iter().take(3).map(|word| self.value(&call.name.text, word, problems)).collect();
        let values: Vec<_> = values.into_iter().collect::<Option<_>>()?;
        let first = values.first()?.clone();
        if self.form == Form::ThreeFloats {
            return Some([0, 1, 2].map(|index| values.get(index).map_or(0.0, |value| value.component(0))).into());
        }
        if let Some(other) = values.iter().position(|value| *value != first) {
            problems.warn(words[other].start, format!("the values of {name} differ; the first is used"));
        }
        let (text, start) = (&words[0].text, words[0].start);
        let family = [GENERATORS, TRANSFORMS].into_iter().find(|names| number_of(names, text).is_some());
        match self.form {
            Form::Color if digits(text).len() == 6 => {
                problems.warn(start, format!("six digits leave alpha at 0; an opaque colour is FF{}", digits(text)));
            }
            Form::Mask(15) if text.eq_ignore_ascii_case("true") => {
                problems.warn(start, "ColorWrite is a mask; `true` is read as 15, all four channels");
            }
            form if family.is_some_and(|names| form != Form::Choice(names)) => {
                problems.warn(start, format!("`{text}` is meant for another state than {name}; its number is used"));
            }
            _ => {}
        }
        Some(first)
    }

    fn value(&self, setter: &str, Word { text, start }: &Word, problems: &mut Problems) -> Option<Value> {
        let number = number(setter, text).or_else(|| number(self.form.setter(), text));
        let value = number.and_then(|number| {
            let whole = (number.fract() == 0.0).then_some(number as i64 as u32);
            Some(match self.form {
                Form::Color => whole?.rotate_left(8).to_be_bytes().map(|byte| f32::from(byte) / 255.0).into(),
                Form::Float | Form::ThreeFloats => Value::Float(number as f32),
                Form::Mask(15) if text.eq_ignore_ascii_case("true") => Value::Int(15),
                Form::Mask(bits) => Value::Int(whole? & bits),
                Form::Choice(names @ (FLAG | CULLING)) => Value::Int(whole?.min(names.len() as u32 - 1)),
                Form::Choice(names) => Value::Int(whole.filter(|&whole| (whole as usize) < names.len())?),
            })
        });
        if value.is_none() {
            let help = match self.form {
                Form::Color => "write white, black, or AARRGGBB in hexadecimal".into(),
                Form::Float | Form::ThreeFloats => "write a finite number".into(),
                Form::Mask(bits) => format!("write a whole number from 0 to {bits}"),
                Form::Choice(names @ (CULLING | COMPARISONS)) => format!("write 0 to {}", names.len() - 1),
                Form::Choice(names) => Diagnostic::unknown("value", text, names).help.unwrap_or_default(),
            };
            let error = Diagnostic::error(format!("`{text}` is not a value for {}", self.name)).help(help);
            problems.add(*start, Severity::Error, error);
        }
        value
    }
}

fn digits(text: &str) -> &str {
    text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text)
}

/// `text` as `setter` reads it.
fn number(setter: &str, text: &str) -> Option<f64> {
    // As C's strtoul, with a sign and an optional 0x.
    let whole = |radix: u32| {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let size = u32::from_str_radix(digits(unsigned), if digits(unsigned) == unsigned { radix } else { 16 }).ok()?;
        Some(f64::from(size) * if text.starts_with('-') { -1.0 } else { 1.0 })
    };
    match setter {
        "RenderStateARGB" => {
            let named = number_of(&["black", "white"], text).map(|index| [0xFF00_0000, u32::MAX][index as usize]);
            named.map(f64::from).or_else(|| whole(16))
        }
        "RenderStateF" => {
            let float = text.strip_suffix(['f', 'F']).unwrap_or(text).parse::<f32>().ok();
            float.filter(|float| float.is_finite()).map(f64::from)
        }
        _ => {
            [FLAG, GENERATORS, TRANSFORMS].iter().find_map(|names| number_of(names, text)).map(f64::from).or(whole(10))
        }
    }
}
