//! A whole effect as JSON: its techniques, with each pass's states, properties, switches and layouts.

use serde_json::{Value as Json, json};

use super::{Cocos, properties, states};
use crate::diag::{Report, Result};

impl Cocos<'_> {
    pub fn reflection(&self, report: &mut Report) -> Result<Json> {
        let mut techniques = Vec::new();
        for (technique, overrides) in self.effect.file.techniques.iter().zip(&self.overrides) {
            let mut passes = Vec::new();
            for (pass, overrides) in technique.passes.iter().zip(overrides) {
                let (defines, mut programs) = self.effect.settle(&[pass], &overrides.defines, report)?;
                let (state, blend_constant) = states::read(&self.effect.file, &pass.states, report)?;
                let properties: serde_json::Map<_, _> =
                    pass.properties().into_iter().map(|(name, property)| (name.to_owned(), property)).collect();
                let mut entry = json!({
                    "phase": pass.phase, "pass": pass.states["pass"], "switch": pass.switch, "priority": pass.priority(), "property_index": pass.property_index,
                    "state": state.describe(), "pipeline": state.descriptor(), "blend_constant": blend_constant, "properties": properties,
                    "switches": self.effect.switches(&[pass])?, "defines": defines, "embedded_macros": pass.embedded_macros,
                });
                let (owner, program) = (technique.owner_of(pass), &mut programs[0]);
                for property in properties::read(&self.effect, owner, program, &overrides.properties, report)? {
                    let declared = program.blocks.iter_mut().flat_map(|block| &mut block.members);
                    declared.chain(program.stages.members_mut()).for_each(|member| property.initialize(member));
                }
                entry["program"] = program.describe();
                for sampler in entry["program"]["samplers"].as_array_mut().into_iter().flatten() {
                    for (name, property) in owner.properties() {
                        if sampler["name"] != property["target"].as_str().unwrap_or(name) {
                            continue;
                        }
                        sampler["initial"] = property["value"].clone();
                        if !property["sampler"].is_null() {
                            sampler["state"] = states::sampler(&self.effect.file, &property["sampler"])?.descriptor();
                        }
                    }
                }
                passes.push(entry);
            }
            techniques.push(json!({"name": technique.name, "passes": passes}));
        }
        Ok(json!({"techniques": techniques}))
    }
}
