//! HLSL and Direct3D 9 bytecode as JSON.

use serde_json::{Value as Json, json};

use crate::cli::d3d9::describe;
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::import::d3d9::{self, D3d9};
use crate::import::{Input, Setup, Surface};

/// Its techniques as materials, and its programs with their budgets.
pub fn inspect(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Json> {
    let file = D3d9::open(files, input, setup, report)?;
    let names = if file.is_effect {
        file.techniques()
    } else {
        Vec::from_iter(file.programs.first().map(|it| it.name().to_owned()))
    };
    let chosen = setup.technique.as_ref().filter(|_| file.is_effect).map(|_| file.technique(setup)).transpose()?;
    let mut techniques = Vec::new();
    for (index, name) in names.iter().enumerate().filter(|(index, _)| chosen.is_none_or(|chosen| chosen == *index)) {
        let setup = Setup { technique: Some(index.to_string()), ..setup.clone() };
        let shader = d3d9::material(Some(files), std::slice::from_ref(&file), &setup, report)?;
        let material = shader.material("material", &Surface::default(), &Default::default());
        let mut entry =
            super::describe::material(name, material, shader.slots.iter().map(|slot| slot.name.clone()).collect());
        entry["from_scene"] = shader.bound.iter().map(|(name, input)| format!("{name} = {input}")).collect();
        techniques.push(entry);
    }
    let programs = file.programs.iter().map(|program| program.count().map(|counted| describe(&counted)));
    let foreign: Vec<_> =
        file.foreign.iter().map(|(permutation, what)| json!({"permutation": permutation, "holds": what})).collect();
    let programs = programs.collect::<Result<Vec<_>>>()?;
    Ok(
        json!({"kind": "material", "format": file.format, "techniques": techniques, "programs": programs, "not_runnable": foreign}),
    )
}
