//! The gate's limits.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A number of levels, from 0 to 255.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
struct Limit(f64);

impl TryFrom<f64> for Limit {
    type Error = &'static str;

    fn try_from(levels: f64) -> Result<Self, Self::Error> {
        (0.0..=255.0).contains(&levels).then_some(Self(levels)).ok_or("a limit is a number of levels, from 0 to 255")
    }
}

/// The most that each measure of a [`super::Comparison`] may be. A limit that is left out has its default.
///
/// It is `global=1,local=8` on the command line, and a table in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tolerance {
    global: Option<Limit>,
    local: Option<Limit>,
    alpha: Option<Limit>,
}

impl Tolerance {
    /// The global, local and alpha limits. By default, three levels fail even in a single 8x8 square.
    pub fn limits(self) -> [f64; 3] {
        [(self.global, 0.1), (self.local, 1.5), (self.alpha, 1.0)]
            .map(|(limit, default)| limit.map_or(default, |limit| limit.0))
    }

    /// Takes each limit that is not set from `under`.
    pub fn over(self, under: Option<Self>) -> Self {
        let Self { global, local, alpha } = under.unwrap_or_default();
        Self { global: self.global.or(global), local: self.local.or(local), alpha: self.alpha.or(alpha) }
    }
}

impl FromStr for Tolerance {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "expected one or more of global=N,local=N,alpha=N";
        let mut tolerance = Self::default();
        for part in text.split(',') {
            let (name, number) = part.split_once('=').ok_or(FORM)?;
            let limit = match name.trim().to_lowercase().as_str() {
                "global" => &mut tolerance.global,
                "local" => &mut tolerance.local,
                "alpha" => &mut tolerance.alpha,
                _ => return Err(FORM),
            };
            *limit = Some(number.trim().parse::<f64>().or(Err(FORM))?.try_into()?);
        }
        Ok(tolerance)
    }
}
