//! World of Warcraft's files as JSON.

use serde_json::{Value as Json, json};

use super::file::m2::M2;
use super::file::wmo::{Group, Zone};
use super::wfx::WowMaterial;
use crate::asset::{InputFile, describe};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::options::Setup;

/// A building or an M2: what any model has, with each material's effect, and then what only its file says.
pub fn model(
    files: &Files,
    input: &InputFile,
    setup: &Setup,
    details: fn(&Files, &InputFile) -> Result<Json>,
    report: &mut Report,
) -> Result<Json> {
    let model = input.model(files, &setup.model_request(), report)?;
    let mut entry = describe::model(&model);
    for (index, game) in model
        .surfaces
        .iter()
        .enumerate()
        .filter_map(|(index, surface)| Some((index, surface.native_as::<WowMaterial>()?)))
    {
        let (blends, lights): (Vec<_>, Vec<_>) =
            game.draws.iter().map(|(blend, light)| (format!("{blend:?}"), format!("{light:?}"))).unzip();
        let more = json!({
            "effect": game.effect.as_ref().map(|effect| &effect.name.text), "blend": blends.join(", "),
            "light": lights.join(", "), "fogged": game.fogged, "depth_test": game.depth_test, "depth_write": game.depth_write,
        });
        describe::extend(&mut entry["materials"][index], more);
    }
    describe::extend(&mut entry, details(files, input)?);
    Ok(entry)
}

pub fn building(files: &Files, input: &InputFile) -> Result<Json> {
    let (path, root, _) = super::wmo::root(files, &input.path, &input.bytes)?;
    let records = root.materials.iter().enumerate().map(|(index, material)| {
        let textures: Vec<_> = material.textures.iter().filter(|name| !name.is_empty()).collect();
        json!({"index": index, "flags": material.flags, "shader": material.shader, "blend": material.blend, "textures": textures})
    });
    let groups = root.groups.iter().enumerate().map(|(number, info)| {
        let path = super::wmo::find_group(files, &path, number, info);
        let group = files.read(&path).and_then(|bytes| Group::read(&path, &bytes, root.materials.len())).ok();
        let mut entry = json!({"file": path.display().to_string(), "name": info.name, "flags": info.flags, "found": group.is_some()});
        if let Some(group) = group {
            let batches = |zone| group.batches.iter().filter(|batch| batch.zone == zone).count();
            let counts = json!({
                "vertices": group.positions.len(), "vertex_colors": !group.colors[0].is_empty(),
                "transition_batches": batches(Zone::Transition), "interior_batches": batches(Zone::Interior),
                "exterior_batches": batches(Zone::Exterior),
            });
            describe::extend(&mut entry, counts);
        }
        entry
    });
    Ok(json!({
        "format": "wmo", "flags": root.flags, "ambient": root.ambient, "doodads": root.doodads,
        "material_records": records.collect::<Vec<_>>(), "groups": groups.collect::<Vec<_>>(),
    }))
}

pub fn m2(files: &Files, input: &InputFile) -> Result<Json> {
    let model = M2::read(&input.path, &input.bytes)?;
    let (path, skin) = super::m2::skin(files, &input.path, &model)?;
    let textures = model
        .textures
        .iter()
        .map(|texture| json!({"type": texture.kind, "flags": texture.flags, "name": texture.name}));
    Ok(json!({
        "format": "m2", "version": model.version, "name": model.name, "vertices": model.vertices.len(),
        "skin": path.display().to_string(), "batches": skin.batches.len(), "texture_records": textures.collect::<Vec<_>>(),
    }))
}
