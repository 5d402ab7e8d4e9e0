//! A value that runs from one end to another over a sequence.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::diag::{Diagnostic, Place, Result};
use crate::params::{Assignment, Kind, Param, Value, parse_floats};

/// `NAME=FROM..TO`, with each end as `--set` takes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Sweep {
    pub name: String,
    pub ends: [String; 2],
    /// Its position in a file, unless it came from the command line.
    pub place: Option<Place>,
}

impl FromStr for Sweep {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('=').and_then(|(name, range)| Some((name, range.split_once("..")?)));
        // A third dot would be read as the start of a fraction.
        let (name, (from, to)) =
            parts.filter(|_| !text.contains("...")).ok_or("expected NAME=FROM..TO, such as fog.end=100..1000")?;
        Ok(Self { name: name.trim().into(), ends: [from, to].map(|end| end.trim().into()), place: None })
    }
}

impl TryFrom<String> for Sweep {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Sweep> for String {
    fn from(Sweep { name, ends: [from, to], .. }: Sweep) -> Self {
        format!("{name}={from}..{to}")
    }
}

/// A sweep whose parameter is known.
pub struct Steps {
    name: String,
    param: Param,
    /// Each component's ends.
    ends: Vec<(f64, f64)>,
}

impl Sweep {
    pub fn steps(&self, param: &Param) -> Result<Steps> {
        let param = &param.of_one_key();
        // A Paradise constant may be given by its first components alone.
        let read = |end: &str| match (param.parse(end), parse_floats(end, end.split(',').count())) {
            (Ok(value), _) => Ok((0..param.kind.components()).map(|index| value.component(index)).collect()),
            (Err(error), floats) => floats.ok_or(error),
        };
        let (from, to): (Vec<f32>, Vec<f32>) = (read(&self.ends[0])?, read(&self.ends[1])?);
        if from.len() != to.len() {
            return Err(Diagnostic::error("the two ends of a sweep need as many numbers as each other"));
        }
        // Convert through the shortest decimal form, so that the steps from 0.1 to 0.3 include exactly 0.2.
        let wide = |number: f32| number.to_string().parse().unwrap_or(f64::from(number));
        let ends = from.into_iter().map(wide).zip(to.into_iter().map(wide)).collect();
        Ok(Steps { name: self.name.clone(), param: param.clone(), ends })
    }
}

impl Steps {
    /// Interpolates linearly by `share`, from 0 to 1.
    pub fn at(&self, share: f64) -> Assignment {
        let numbers: Vec<_> = self.ends.iter().map(|(from, to)| from * (1.0 - share) + to * share).collect();
        let whole = numbers[0].round() as u32;
        let value = match self.param.kind {
            Kind::Bool => Value::Bool(whole == 1).to_string(),
            Kind::Int => self.param.options.get(whole as usize).cloned().unwrap_or_else(|| whole.to_string()),
            _ => Value::Floats(numbers.into_iter().map(|number| number as f32).collect()).to_string(),
        };
        Assignment::new(&self.name, value)
    }
}
