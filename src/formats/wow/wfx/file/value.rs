//! Reads the values in a `RenderState` call.

use super::problems::Problems;
use super::state::{COMPARISONS, CULLING, FLAG, Form, GENERATORS, State, TRANSFORMS, number_of};
use super::syntax::{Call, Word};
use crate::diag::{Diagnostic, Severity};
use crate::params::{Value, named_argb};

impl Form {
    fn setter(self) -> &'static str {
        match self {
            Self::Color => "RenderStateARGB",
            Self::Float | Self::ThreeFloats => "RenderStateF",
            Self::Mask(_) | Self::Choice(_) => "RenderStateI",
        }
    }
}

impl State {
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
                Form::Color => Value::from_argb(whole?),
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
        "RenderStateARGB" => named_argb(text).map(f64::from).or_else(|| whole(16)),
        "RenderStateF" => {
            let float = text.strip_suffix(['f', 'F']).unwrap_or(text).parse::<f32>().ok();
            float.filter(|float| float.is_finite()).map(f64::from)
        }
        _ => {
            [FLAG, GENERATORS, TRANSFORMS].iter().find_map(|names| number_of(names, text)).map(f64::from).or(whole(10))
        }
    }
}
