//! Keys over a range, such as the colours of a day or the stops of a gradient.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key {
    pub at: f32,
    pub value: Vec<f32>,
}

/// `POSITION:VALUE`, without loss. A colour of whole bytes is written as `#RRGGBB`.
impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let byte = |&number: &f32| Some((255.0 * number).round() as u8).filter(|&it| f32::from(it) / 255.0 == number);
        match self.value.iter().map(byte).collect::<Option<Vec<_>>>().as_deref() {
            Some([r, g, b]) => write!(f, "{}:#{r:02X}{g:02X}{b:02X}", self.at),
            _ => write!(f, "{}:{}", self.at, Vec::from_iter(self.value.iter().map(f32::to_string)).join(",")),
        }
    }
}

/// Where the keys of a parameter may stand: from 0 to `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeyRange {
    pub end: f32,
    /// The number of equal steps. A key stands on one.
    pub steps: u32,
    /// Whether its end is its start again, as a day's is. Otherwise the outermost keys hold to its ends.
    pub wraps: bool,
    pub max_keys: usize,
    /// How many equal parts its scale is marked in.
    pub marks: u32,
    /// A position for people to read.
    pub label: Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Number,
    /// Hours as `HH:MM`.
    Clock,
}

impl Label {
    pub fn of(self, at: f32) -> String {
        let seconds = (3600.0 * at).round() as u32;
        match self {
            Self::Number => ((1000.0 * at).round() / 1000.0).to_string(),
            Self::Clock if seconds.is_multiple_of(60) => format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60),
            Self::Clock => format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
        }
    }
}

impl KeyRange {
    pub const NUMBERS: Self =
        Self { end: 1.0, steps: 1000, wraps: false, max_keys: 16, marks: 4, label: Label::Number };

    /// Hours, in the half-minutes of World of Warcraft.
    pub const DAY: Self = Self { end: 24.0, steps: 2880, wraps: true, max_keys: 16, marks: 4, label: Label::Clock };

    /// The number of the step that is nearest to `at`.
    pub fn step(self, at: f32) -> u32 {
        let step = (f64::from(at) / f64::from(self.end) * f64::from(self.steps)).round() as u32;
        if self.wraps { step % self.steps } else { step.min(self.steps) }
    }

    pub fn position(self, step: u32) -> f32 {
        (f64::from(step) * f64::from(self.end) / f64::from(self.steps)) as f32
    }

    /// The position of the step that is nearest to `at`.
    pub fn snap(self, at: f32) -> f32 {
        self.position(self.step(at))
    }

    /// Interpolates linearly in the first pair of neighbours that holds `at`. `None` if there are no keys.
    pub fn sample(self, keys: &[Key], at: f32) -> Option<Vec<f32>> {
        let (first, last) = (keys.first()?, keys.last()?);
        let pairs = keys.iter().zip(&keys[1..]).chain(self.wraps.then_some((last, first)));
        let from = |key: &Key, to: f32| if self.wraps { (to - key.at).rem_euclid(self.end) } else { to - key.at };
        let Some((a, b)) = pairs.into_iter().find(|(a, b)| (0.0..from(a, b.at)).contains(&from(a, at))) else {
            return Some(if at < first.at { first } else { last }.value.clone());
        };
        let share = from(a, at) / from(a, b.at);
        Some(a.value.iter().zip(&b.value).map(|(a, b)| a + (b - a) * share).collect())
    }

    /// `keys` with `value` at `at`: the key that stands there is changed, or else one is added.
    pub fn with_key(self, keys: &[Key], at: f32, value: Vec<f32>) -> Vec<Key> {
        let (mut keys, at) = (keys.to_vec(), self.snap(at));
        // Of two keys in one place, the later is in force there.
        match keys.iter().rposition(|key| self.snap(key.at) == at) {
            Some(index) => keys[index].value = value,
            None => keys.insert(keys.iter().position(|key| key.at > at).unwrap_or(keys.len()), Key { at, value }),
        }
        keys
    }
}
