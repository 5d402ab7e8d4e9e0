//! Values that users can read and set.
//!
//! One [`Param`] describes a value for `--set`, scene files, `inspect` and the editor alike.

mod keys;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use glam::Vec3;
use serde::{Deserialize, Serialize};

pub use self::keys::{Key, KeyRange, Label};
use crate::diag::{Diagnostic, Place, Result};

const AUTO: &str = "auto";
/// How a parameter with no keys is written.
const NO_KEYS: &str = "none";

/// Values by parameter name.
pub type Values = BTreeMap<String, Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Bool(bool),
    Int(u32),
    Float(f32),
    /// A colour, a vector or a matrix's columns.
    Floats(Vec<f32>),
    /// Those of a parameter that [has keys](Param::keys), in their stored order.
    Keys(Vec<Key>),
}

impl Value {
    /// What an [optional](Param::is_optional) parameter holds until it is given a value.
    pub const AUTO: Self = Self::Floats(Vec::new());

    pub fn is_auto(&self) -> bool {
        *self == Self::AUTO
    }

    /// The colour 0xAARRGGBB.
    pub fn from_argb(argb: u32) -> Self {
        argb.rotate_left(8).to_be_bytes().map(|byte| f32::from(byte) / 255.0).into()
    }

    /// Component `index` as a number; zero past the end.
    pub fn component(&self, index: usize) -> f32 {
        match self {
            Self::Floats(floats) => floats.get(index).copied().unwrap_or_default(),
            _ if index > 0 => 0.0,
            Self::Bool(flag) => f32::from(*flag),
            Self::Int(number) => *number as f32,
            Self::Float(number) => *number,
            Self::Keys(_) => 0.0,
        }
    }

    /// Empty for any other value.
    pub fn keys(&self) -> &[Key] {
        if let Self::Keys(keys) = self { keys } else { &[] }
    }

    pub fn vec3(&self) -> Vec3 {
        Vec3::from_array(std::array::from_fn(|index| self.component(index)))
    }

    /// The product of two matrices, or else of each pair of components.
    pub fn times(&self, factor: &Self) -> Self {
        match (self, factor) {
            (Self::Floats(left), Self::Floats(right)) if left.len() == 16 && right.len() == 16 => {
                (glam::Mat4::from_cols_slice(left) * glam::Mat4::from_cols_slice(right)).to_cols_array().into()
            }
            (Self::Floats(floats), _) => {
                Self::Floats(floats.iter().enumerate().map(|(index, it)| it * factor.component(index)).collect())
            }
            _ => Self::Float(self.component(0) * factor.component(0)),
        }
    }

    /// Equality to the bit, under which 0 and -0 differ.
    pub fn same(&self, other: &Self) -> bool {
        self == other && (0..16).all(|index| self.component(index).to_bits() == other.component(index).to_bits())
    }
}

impl From<f32> for Value {
    fn from(number: f32) -> Self {
        Self::Float(number)
    }
}

impl<const N: usize> From<[f32; N]> for Value {
    fn from(floats: [f32; N]) -> Self {
        Self::Floats(floats.into())
    }
}

/// Writes the form that `--set` reads, without loss.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // Debug formatting turns to exponents for very large and very small numbers.
        let short = |number: &f32| format!("{number:?}").trim_end_matches(".0").to_owned();
        match self {
            _ if self.is_auto() => f.pad(AUTO),
            Self::Bool(flag) => flag.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Float(number) => f.pad(&short(number)),
            Self::Floats(floats) => f.pad(&floats.iter().map(short).collect::<Vec<_>>().join(",")),
            Self::Keys(keys) if keys.is_empty() => f.pad(NO_KEYS),
            Self::Keys(keys) => f.pad(&Vec::from_iter(keys.iter().map(Key::to_string)).join(";")),
        }
    }
}

/// What a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Int,
    Float,
    /// Three or four channels of stored (gamma-encoded) colour; 1 is full.
    Color(usize),
    Vector(usize),
    Direction,
}

impl Kind {
    pub fn components(self) -> usize {
        match self {
            Self::Bool | Self::Int | Self::Float => 1,
            Self::Color(count) | Self::Vector(count) => count,
            Self::Direction => 3,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Color(_) => "color",
            Self::Vector(_) => "vector",
            Self::Direction => "direction",
        }
    }
}

/// The description of one value.
#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    /// `group.name`.
    pub name: String,
    pub kind: Kind,
    /// The usual values of each component: a slider's ends.
    pub range: RangeInclusive<f32>,
    /// The values that users may give.
    pub limits: RangeInclusive<f32>,
    pub unit: &'static str,
    pub help: String,
    /// What its file calls it in an editor. Empty where its name serves.
    pub label: String,
    /// The heading that its file puts it under, within its group. May be empty.
    pub section: String,
    /// The switch without which it has no effect, by the last part of its name.
    pub needs: Option<String>,
    /// Whether a change may mean compiling the material again.
    pub is_switch: bool,
    /// Whether a switch is also a uniform, so that the compiled passes depend only on whether it is set and whether it
    /// is positive.
    pub is_uniform: bool,
    /// The labels of an enumeration's values, from 0.
    pub options: Vec<String>,
    /// If it is an array, the number of components in each element.
    pub element: Option<usize>,
    /// If it holds keys, where they may stand. Its kind, range and limits are then those of each key.
    pub keys: Option<KeyRange>,
    /// Whether a colour may also be written as WFX writes it.
    pub takes_argb: bool,
    /// Whether it is stored, but the game is not known to use it. It then draws nothing.
    pub is_unused: bool,
    /// Whether it may be `auto`, which is the same as not giving it.
    pub is_optional: bool,
}

impl Param {
    pub fn new(name: impl Into<String>, kind: Kind, help: impl Into<String>) -> Self {
        let (range, limits) = match kind {
            Kind::Color(_) => (0.0..=1.0, 0.0..=16.0),
            Kind::Direction => (-1.0..=1.0, f32::MIN..=f32::MAX),
            Kind::Int => (0.0..=255.0, 0.0..=f32::MAX),
            Kind::Bool | Kind::Float | Kind::Vector(_) => (0.0..=1.0, f32::MIN..=f32::MAX),
        };
        Self {
            name: name.into(),
            kind,
            range,
            limits,
            unit: "",
            help: help.into(),
            label: String::new(),
            section: String::new(),
            needs: None,
            is_switch: false,
            is_uniform: false,
            options: Vec::new(),
            element: None,
            keys: None,
            takes_argb: false,
            is_unused: false,
            is_optional: false,
        }
    }

    /// The part of the name before the first dot.
    pub fn group(&self) -> &str {
        self.name.split('.').next().unwrap_or_default()
    }

    /// Finds `name` among `params`, in any letter case.
    pub fn find<'a>(params: &'a [Self], name: &str) -> Result<&'a Self> {
        let exact = params.iter().find(|param| param.name == name);
        exact
            .or_else(|| params.iter().find(|param| param.name.eq_ignore_ascii_case(name)))
            .or_else(|| params.iter().find(|param| names(name, &param.name)))
            .ok_or_else(|| Diagnostic::unknown("parameter", name, params.iter().map(|param| &param.name)))
    }

    /// What to tell one who sets it in vain.
    pub fn warning(&self) -> Option<Diagnostic> {
        let message = || format!("{} has no known effect in the game, so it draws nothing", self.name);
        self.is_unused.then(|| Diagnostic::error(message()))
    }

    /// Whether a switch gives the same passes under two settings.
    pub fn compiles_alike(&self, [a, b]: [Option<&str>; 2]) -> bool {
        let is_positive = |text| self.parse_stored(text).ok().map(|value| value.vec3().max_element() > 0.0);
        a == b || self.is_uniform && a.map(is_positive) == b.map(is_positive)
    }

    /// Reads a value that a user typed, and checks it against the limits.
    pub fn parse(&self, text: &str) -> Result<Value> {
        let value = self.parse_stored(text)?;
        self.check(&value)?;
        Ok(value)
    }

    /// Checks a value of this parameter's type against the limits.
    pub fn check(&self, value: &Value) -> Result<()> {
        if let (Some(KeyRange { max_keys, .. }), Value::Keys(keys)) = (self.keys, value) {
            if keys.len() > max_keys {
                let error = Diagnostic::error(format!("{} cannot have more than {max_keys} keys", self.name));
                return Err(error.help("change a key that it has, or remove one"));
            }
            return keys.iter().try_for_each(|key| self.check(&self.key_value(key.value.clone())));
        }
        if (0..self.kind.components()).any(|index| !self.limits.contains(&value.component(index))) {
            let limits = match (*self.limits.start(), *self.limits.end()) {
                (f32::MIN, f32::MAX) => "any finite number".to_owned(),
                (low, f32::MAX) => format!("{low} or more"),
                (low, high) => format!("{low} to {high}"),
            };
            let error = Diagnostic::error(format!("{} cannot be {value}: its range is {limits}", self.name));
            return Err(match self.kind {
                Kind::Color(_) => error.help("1 is a full channel; write colours that run to 255 as #RRGGBB"),
                _ => error,
            });
        }
        if self.kind == Kind::Direction && value.vec3() == Vec3::ZERO {
            return Err(Diagnostic::error(format!("{} cannot be 0,0,0: a direction needs a length", self.name)));
        }
        Ok(())
    }

    /// The same parameter for one key's value.
    pub fn of_one_key(&self) -> Self {
        Self { keys: None, ..self.clone() }
    }

    /// A key's numbers as a value of its kind.
    pub fn key_value(&self, numbers: Vec<f32>) -> Value {
        if let [number] = numbers[..] { Value::Float(number) } else { Value::Floats(numbers) }
    }

    /// A value of its kind as a key's numbers.
    pub fn key_numbers(&self, value: &Value) -> Vec<f32> {
        (0..self.kind.components()).map(|index| value.component(index)).collect()
    }

    /// What its keys give at `at`, which is zero if there are none. Any other value stays as it is.
    pub fn value_at(&self, value: &Value, at: f32) -> Value {
        let Some(range) = self.keys else { return value.clone() };
        self.key_value(range.sample(value.keys(), at).unwrap_or_else(|| vec![0.0; self.kind.components()]))
    }

    /// Reads `POSITION:VALUE;POSITION:VALUE`. Keys stay in their order, as a file's may be in any.
    fn parse_keys(&self, range: KeyRange, text: &str) -> Result<Value> {
        let key = |key: &str| {
            let split = key.split_once(':').and_then(|(at, value)| Some((at.trim().parse().ok()?, value)));
            let (at, value) = split.filter(|(at, _)| (0.0..=range.end).contains(at)).ok_or_else(|| {
                let expected = format!("keys as POSITION:VALUE with `;` between, at positions from 0 to {}", range.end);
                Diagnostic::error(format!("{} cannot be `{text}`: it takes {expected}", self.name))
            })?;
            Ok(Key { at: range.snap(at), value: self.key_numbers(&self.of_one_key().parse_stored(value)?) })
        };
        let keys = text.trim_end_matches(';').split(';').filter(|_| !text.eq_ignore_ascii_case(NO_KEYS));
        keys.map(key).collect::<Result<_>>().map(Value::Keys)
    }

    /// `value` as a user types it. An option that is a number is known by that, and not by its index.
    pub fn as_typed(&self, value: &Value) -> Value {
        let Value::Int(index) = value else { return value.clone() };
        let as_number = |option: &String| {
            let number = option.parse().map(Value::Int).or(option.parse().map(Value::Float)).ok()?;
            (number.to_string() == *option).then_some(number)
        };
        self.options.get(*index as usize).and_then(as_number).unwrap_or(Value::Int(*index))
    }

    /// Reads any value that the type can hold, as found in an export of a real file.
    pub fn parse_stored(&self, text: &str) -> Result<Value> {
        let text = text.trim();
        if self.is_optional && text.eq_ignore_ascii_case(AUTO) {
            return Ok(Value::AUTO);
        }
        if let Some(range) = self.keys {
            return self.parse_keys(range, text);
        }
        let (value, expected) = match self.kind {
            Kind::Bool => (parse_bool(text).map(Value::Bool), "true or false".to_owned()),
            Kind::Int if !self.options.is_empty() => {
                let index = self
                    .options
                    .iter()
                    .position(|option| option == text)
                    .or_else(|| self.options.iter().position(|option| option.eq_ignore_ascii_case(text)))
                    .or(text.parse().ok())
                    .filter(|&index| index < self.options.len());
                (index.map(|index| Value::Int(index as u32)), format!("one of {}", self.options.join(", ")))
            }
            Kind::Int => (parse_whole(text).map(Value::Int), format!("a whole number in the range 0 to {}", u32::MAX)),
            Kind::Float => (
                parse_floats(text, 1).map(|floats| Value::Float(floats[0])),
                format!(
                    "a finite number, with no unit, in the range {:e} to {:e}",
                    self.limits.start(),
                    self.limits.end()
                )
                .replace("0e0", "0"),
            ),
            Kind::Color(count) if self.takes_argb => (
                parse_argb(text).map(Value::from_argb).or_else(|| parse_color(text, count).map(Value::Floats)),
                format!("{count} finite numbers with commas between, #RRGGBB, AARRGGBB, white or black"),
            ),
            Kind::Color(count) => (
                parse_color(text, count).map(Value::Floats),
                format!("{count} finite numbers with commas between, or #RRGGBB"),
            ),
            Kind::Vector(_) | Kind::Direction => {
                let count = self.kind.components();
                (parse_floats(text, count).map(Value::Floats), format!("{count} finite numbers with commas between"))
            }
        };
        value.ok_or_else(|| {
            let error = Diagnostic::error(format!("{} cannot be `{text}`: it takes {expected}", self.name));
            if text.matches(',').count() >= self.kind.components() {
                error.help(crate::diag::DECIMAL_COMMA)
            } else {
                error
            }
        })
    }
}

/// Whether what a user `typed` means the parameter `name`. Letter case does not count, and `material.` may be left out.
pub fn names(typed: &str, name: &str) -> bool {
    [Some(name), name.strip_prefix("material.")].into_iter().flatten().any(|name| name.eq_ignore_ascii_case(typed))
}

fn parse_bool(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    }
}

fn parse_whole(text: &str) -> Option<u32> {
    if let Some(digits) = text.strip_prefix("0x") {
        return u32::from_str_radix(digits, 16).ok();
    }
    let number: f64 = text.parse().ok()?;
    (f64::from(number as u32) == number).then_some(number as u32)
}

/// The colours that WFX has names for.
pub fn named_argb(name: &str) -> Option<u32> {
    let named = [("black", 0xFF00_0000), ("white", u32::MAX)];
    named.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, argb)| argb)
}

/// A name, or all eight digits.
fn parse_argb(text: &str) -> Option<u32> {
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let is_whole = digits.len() == 8 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    named_argb(text).or_else(|| if is_whole { u32::from_str_radix(digits, 16).ok() } else { None })
}

/// Reads exactly `count` finite numbers with commas between.
pub fn parse_floats(text: &str, count: usize) -> Option<Vec<f32>> {
    let parts = text.trim_matches(['[', ']', '(', ')']).split(',');
    let floats: Vec<f32> =
        parts.map(|part| part.trim().parse().ok().filter(|number: &f32| number.is_finite())).collect::<Option<_>>()?;
    (floats.len() == count).then_some(floats)
}

/// Reads `R,G,B[,A]` or `#RRGGBB[AA]`. Alpha defaults to 1.
pub fn parse_color(text: &str, channels: usize) -> Option<Vec<f32>> {
    let read = |count: usize| match text.strip_prefix('#') {
        Some(hex) if hex.len() == 2 * count && hex.bytes().all(|digit| digit.is_ascii_hexdigit()) => (0..count)
            .map(|i| u8::from_str_radix(&hex[2 * i..2 * i + 2], 16).ok().map(|byte| f32::from(byte) / 255.0))
            .collect(),
        _ => parse_floats(text, count),
    };
    read(channels).or_else(|| read(3).map(|rgb| rgb.into_iter().chain([1.0]).take(channels).collect()))
}

/// `NAME=VALUE` as a user gave it, before the name has a meaning.
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: String,
    pub text: String,
    /// Its position in a file, unless it came from the command line.
    pub place: Option<Place>,
}

impl Assignment {
    pub fn new(name: impl Into<String>, value: impl fmt::Display) -> Self {
        Self { name: name.into(), text: value.to_string(), place: None }
    }

    /// With one value for a parameter that holds keys over a day, it changes or adds the key at the hour `at`. This gives
    /// all the keys that result, in order of position if they were typed. Any other assignment stays as it is.
    pub fn with_all_keys(self, params: &[Param], values: &Values, at: f32) -> Result<Self> {
        let keyed = params.iter().find(|param| param.keys.is_some() && names(&self.name, &param.name));
        let Some((param, range)) = keyed.and_then(|param| Some((param, param.keys?))) else { return Ok(self) };
        let located = |error: Diagnostic| error.at(self.place.clone());
        let is_whole = self.text.contains(':') || self.text.trim().eq_ignore_ascii_case(NO_KEYS);
        let keys = if is_whole || range.label != Label::Clock {
            let Value::Keys(mut keys) = param.parse(&self.text).map_err(located)? else { return Ok(self) };
            keys.sort_by(|a, b| a.at.total_cmp(&b.at));
            keys
        } else {
            let value = param.of_one_key().parse(&self.text).map_err(located)?;
            range.with_key(values.get(&param.name).map_or(&[], Value::keys), at, param.key_numbers(&value))
        };
        Ok(Self { text: Value::Keys(keys).to_string(), ..self })
    }

    /// Checks the assignment against `params` and stores its value.
    pub fn apply(&self, params: &[Param], values: &mut Values) -> Result<()> {
        let located = |error: Diagnostic| error.at(self.place.clone());
        let param = Param::find(params, &self.name).map_err(located)?;
        values.insert(param.name.clone(), param.parse(&self.text).map_err(located)?);
        Ok(())
    }
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('=')
            .map(|(name, value)| Self::new(name.trim(), value))
            .ok_or("expected a name, `=` and a value")
    }
}
