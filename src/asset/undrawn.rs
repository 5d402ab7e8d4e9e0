//! Reports the features of a model file that are not rendered.

use std::path::Path;

use super::Model;
use crate::diag::{Diagnostic, Report, Result};

/// Bounds the list, since a file of the wrong kind may have any number of unknown keywords.
const MAX_FEATURES: usize = 40;

/// The features of one file that are not drawn, in the order in which they were found.
#[derive(Default)]
pub struct Undrawn(Vec<String>);

impl Undrawn {
    pub fn add(&mut self, feature: &str) {
        if self.0.len() < MAX_FEATURES && !self.0.iter().any(|known| known == feature) {
            self.0.push(feature.into());
        }
    }

    /// Adds the features that are present.
    pub fn add_present<'a>(&mut self, features: impl IntoIterator<Item = (&'a str, bool)>) {
        for (feature, is_present) in features {
            if is_present {
                self.add(feature);
            }
        }
    }

    /// Lists them in one warning, or in an error if `model` has nothing else.
    pub fn report(self, path: &Path, model: &Model, report: &mut Report) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let list = self.0.join(", ");
        if model.parts.is_empty() {
            return Err(Diagnostic::error(format!("the model has nothing to draw; not drawn: {list}")).in_file(path));
        }
        report.warn(Diagnostic::error(format!("not drawn: {list}")).in_file(path));
        Ok(())
    }
}
