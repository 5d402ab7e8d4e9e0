//! Whether a pair of pictures passes, with its measures as text and JSON.

use std::fmt;

use image::RgbaImage;
use serde_json::json;

use super::{AcrossDrivers, Comparison, Flip, Largest, Tolerance};

/// The reference was drawn by another adapter than the picture.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OtherAdapter {
    /// The reference's.
    pub name: String,
    /// Whether the looser [`AcrossDrivers`] gate may pass the pair. False if the user set a limit.
    pub forgiving: bool,
}

impl fmt::Display for OtherAdapter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let gate = if self.forgiving { "edges and filtering may differ" } else { "your tolerance applies" };
        write!(f, "made on another adapter, so {gate}: {}", self.name)
    }
}

/// The whole judgement of a pair of pictures.
#[derive(Default)]
pub struct Verdict {
    /// Why the pair fails; empty if it passes.
    pub faults: Vec<String>,
    /// Absent if the two could not be measured against each other.
    pub measures: Option<(Comparison, Flip)>,
    pub other_adapter: Option<OtherAdapter>,
    /// Present if that gate decided.
    pub across_drivers: Option<AcrossDrivers>,
}

impl Verdict {
    pub fn of(a: &RgbaImage, b: &RgbaImage, tolerance: Tolerance) -> Self {
        match Comparison::of(a, b) {
            Ok(found) => {
                Self { faults: found.faults(tolerance), measures: Some((found, Flip::of(a, b))), ..Self::default() }
            }
            Err(error) => Self::failed(error.message),
        }
    }

    /// As [`Self::of`], where `other_adapter` names the adapter that drew `a` if it did not draw `b`. With the default
    /// tolerance, such a pair also passes if it differs only as two conforming drivers do.
    pub fn between_adapters(a: &RgbaImage, b: &RgbaImage, tolerance: Tolerance, other_adapter: Option<String>) -> Self {
        let mut verdict = Self::of(a, b, tolerance);
        let Some(name) = other_adapter else { return verdict };
        let forgiving = tolerance == Tolerance::default();
        if forgiving
            && !verdict.passes()
            && let Some(found) = AcrossDrivers::of(a, b)
        {
            (verdict.faults, verdict.across_drivers) = (found.faults(), Some(found));
        }
        Self { other_adapter: Some(OtherAdapter { name, forgiving }), ..verdict }
    }

    pub fn failed(why: impl Into<String>) -> Self {
        Self { faults: vec![why.into()], ..Self::default() }
    }

    pub fn passes(&self) -> bool {
        self.faults.is_empty()
    }

    /// The measures in one line.
    pub fn summary(&self) -> String {
        match &self.measures {
            None => String::new(),
            Some((found, _)) if found.largest.error == 0 => "identical: FLIP 0, PSNR inf, largest error 0".into(),
            Some((Comparison { psnr, largest: Largest { error, x, y, a, b }, .. }, flip)) => format!(
                "FLIP mean {:.6}, max {:.4}; PSNR {psnr:.2} dB; largest error {error} at {x},{y}: {a:?} and {b:?}",
                flip.mean, flip.max
            ),
        }
    }

    pub fn json(&self) -> serde_json::Map<String, serde_json::Value> {
        let mut parts = vec![json!({"ok": self.passes(), "faults": self.faults})];
        if let Some((found, flip)) = &self.measures {
            parts.push(json!({
                "flip": {"mean": flip.mean, "max": flip.max}, "psnr": found.psnr, "largest": found.largest,
                "global": found.global, "local": found.local, "local_at": found.local_at, "alpha": found.alpha,
            }));
        }
        if let Some(other) = &self.other_adapter {
            parts.push(json!({"other_adapter": other.name, "across_drivers": self.across_drivers}));
        }
        parts.iter().filter_map(|part| part.as_object().cloned()).flatten().collect()
    }
}
