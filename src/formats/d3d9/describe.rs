//! HLSL and Direct3D 9 bytecode as JSON.

use serde_json::{Value as Json, json};

use super::D3d9;
use crate::asset::{InputFile, describe};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::options::CompileRequest;

/// Its techniques as materials, and its programs with their budgets.
pub fn inspect(files: &Files, input: &InputFile, request: &CompileRequest, report: &mut Report) -> Result<Json> {
    let file = D3d9::open(files, input, request, report)?;
    let names = if file.is_effect {
        file.techniques()
    } else {
        Vec::from_iter(file.programs.first().map(|it| it.name().to_owned()))
    };
    let chosen =
        if file.is_effect && request.options.technique.is_some() { Some(file.technique(request)?) } else { None };
    let mut techniques = Vec::new();
    for (index, name) in names.iter().enumerate().filter(|(index, _)| chosen.is_none_or(|chosen| chosen == *index)) {
        let request = request.with_technique(Some(index.to_string()));
        let shader = super::material(Some(files), std::slice::from_ref(&file), &request, report)?;
        let mut entry = describe::material_override(name, &shader)?;
        entry["from_scene"] = shader.bound.iter().map(|(name, input)| format!("{name} = {input}")).collect();
        techniques.push(entry);
    }
    let programs = file.programs.iter().map(|program| program.count().map(|counted| counted.describe()));
    let foreign: Vec<_> =
        file.foreign.iter().map(|(permutation, what)| json!({"permutation": permutation, "holds": what})).collect();
    let programs = programs.collect::<Result<Vec<_>>>()?;
    Ok(
        json!({"kind": "material", "format": file.format, "techniques": techniques, "programs": programs, "not_runnable": foreign}),
    )
}
