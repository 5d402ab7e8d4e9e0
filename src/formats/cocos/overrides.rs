//! What a material gives each pass of a technique, worked out as the engine's `Material` does on loading.

use serde_json::{Map, Value as Json};

use super::switches::Defines;
use super::syntax::{Pass, Technique, definition, overlaid};
use crate::diag::Result;
use crate::shader::glsl;

/// The material's overrides for one pass.
pub struct Overrides {
    /// Its switches, with `-D` over them.
    pub defines: Defines,
    /// Its values and textures, by name.
    pub properties: Json,
    /// The effect's states, with the material's over them.
    pub states: Json,
}

/// `material` is null where there is none. The engine's `macros` replace its own, and `flags` are those of `-D`.
pub fn of(technique: &Technique, material: &Json, macros: &Defines, flags: &[String]) -> Result<Vec<Overrides>> {
    let list = |key: &str| -> Vec<Map<String, Json>> {
        let entry = |index: usize| material[key][index].as_object().cloned().unwrap_or_default();
        (0..technique.passes.len()).map(entry).collect()
    };
    let (mut defines, mut properties) = (list("_defines"), list("_props"));
    let (mut all, mut created) = (Vec::new(), 0);
    for (index, pass) in technique.passes.iter().enumerate() {
        let source = pass.property_index.unwrap_or(index);
        copy(&mut defines, source, index);
        let stored = defines[index]
            .iter()
            .filter(|(name, _)| !macros.contains_key(*name))
            .map(|(name, value)| format!("{name}={}", definition(value)));
        let parsed = glsl::defines(&stored.chain(flags.iter().cloned()).collect::<Vec<_>>())?;
        // A later pass that copies this one's switches gets these too.
        defines[index].extend(pass.embedded_macros.clone().into_iter().flatten());

        // The engine numbers `_props` by the passes that it has created, and then applies those of the pass that
        // `propertyIndex` names.
        let exists = is_on(pass, |switch| defines[index].get(switch).map(definition));
        let place = if exists { created } else { index };
        created += usize::from(exists);
        copy(&mut properties, source, place);
        all.push(Overrides {
            defines: parsed.into_iter().map(|(name, value)| (name, definition(&value.into()))).collect(),
            properties: properties[place].clone().into(),
            states: overlaid(&pass.states, &material["_states"][index]),
        });
    }
    Ok(all)
}

/// Whether a pass exists, given the values of macros.
pub fn is_on(pass: &Pass, value_of: impl Fn(&str) -> Option<String>) -> bool {
    let Some(switch) = &pass.switch else { return true };
    let embedded = pass.embedded_macros.as_ref().and_then(|macros| macros.get(switch)).map(definition);
    embedded.or_else(|| value_of(switch)).is_some_and(|value| value != "0")
}

fn copy(passes: &mut [Map<String, Json>], from: usize, to: usize) {
    let entries = passes.get(from).cloned().unwrap_or_default();
    passes[to].extend(entries);
}
