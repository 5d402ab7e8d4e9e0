//! A whole effect as JSON: its techniques, with each pass's states, properties, switches and layouts.

use serde_json::{Value as Json, json};

use super::{Cocos, states};
use crate::diag::{Report, Result};

impl Cocos<'_> {
    pub fn reflection(&self, report: &mut Report) -> Result<Json> {
        let mut techniques = Vec::new();
        for (technique, overrides) in self.effect.file.techniques.iter().zip(&self.overrides) {
            let mut passes = Vec::new();
            for (pass, overrides) in technique.passes.iter().zip(overrides) {
                let (defines, programs) = self.effect.settle(&[pass], &overrides.defines, report)?;
                let (state, blend_constant) = states::read(&self.effect.file, &pass.states, report)?;
                let properties: serde_json::Map<_, _> =
                    pass.properties().into_iter().map(|(name, property)| (name.to_owned(), property)).collect();
                let mut entry = json!({
                    "phase": pass.phase, "pass": pass.states["pass"], "switch": pass.switch, "priority": pass.priority(), "property_index": pass.property_index,
                    "state": state.describe(), "blend_constant": blend_constant, "properties": properties,
                    "switches": self.effect.switches(&[pass])?, "defines": defines, "embedded_macros": pass.embedded_macros,
                });
                entry["program"] = programs[0].describe();
                passes.push(entry);
            }
            techniques.push(json!({"name": technique.name, "passes": passes}));
        }
        Ok(json!({"techniques": techniques}))
    }
}
