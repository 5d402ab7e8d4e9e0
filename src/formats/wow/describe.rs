//! World of Warcraft's files as JSON.

use serde_json::{Value as Json, json};

use super::file::m2::M2;
use super::file::wmo::{Group, Zone};
use super::wfx::WowMaterial;
use crate::asset::{InputFile, describe};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::options::{ModelRequest, Setup};

/// A building or an M2: what any model has, with each material's effect, and then what only its file says.
pub fn model(
    files: &Files,
    input: &InputFile,
    setup: &Setup,
    details: fn(&Files, &InputFile, &ModelRequest) -> Result<Json>,
    report: &mut Report,
) -> Result<Json> {
    let request = setup.model_request();
    let mut model = input.model(files, &request, report)?;
    request.variant.as_deref().map(|variant| model.choose_variant(variant)).transpose()?;
    let model = model.play(request.animation.as_deref())?.frozen(setup.scene.time.unwrap_or_default());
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
    describe::extend(&mut entry, details(files, input, &request)?);
    Ok(entry)
}

pub fn building(files: &Files, input: &InputFile, _: &ModelRequest) -> Result<Json> {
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
                "exterior_batches": batches(Zone::Exterior), "liquid": matches!(group.liquid, Ok(Some(_))),
            });
            describe::extend(&mut entry, counts);
        }
        entry
    });
    let sets = root.doodad_sets.iter().map(|set| json!({"name": set.name, "doodads": set.doodads.len()}));
    Ok(json!({
        "format": "wmo", "flags": root.flags, "ambient": root.ambient, "doodads": root.doodads.len(),
        "doodad_sets": sets.collect::<Vec<_>>(), "fogs": root.fogs.len(),
        "material_records": records.collect::<Vec<_>>(), "groups": groups.collect::<Vec<_>>(),
    }))
}

pub fn m2(files: &Files, input: &InputFile, request: &ModelRequest) -> Result<Json> {
    let model = M2::read(&input.path, &input.bytes)?;
    let (path, skin) = super::m2::skin(files, &model)?;
    let displays = super::m2::displays::find(files, &model, &skin, request, &mut Report::default());
    let displays = displays.iter().map(|it| {
        let skins: Vec<_> = it.skins.iter().filter(|name| !name.is_empty()).collect();
        json!({"id": it.id, "skins": skins, "scale": it.scale, "opacity": it.opacity, "geosets": it.geosets, "dressed": it.is_dressed})
    });
    let textures = model
        .textures
        .iter()
        .map(|texture| json!({"type": texture.kind, "flags": texture.flags, "name": texture.name}));
    Ok(json!({
        "format": "m2", "version": model.version, "name": model.name, "vertices": model.vertices.len(),
        "skin": path.display().to_string(), "batches": skin.batches.len(), "texture_records": textures.collect::<Vec<_>>(),
        "displays": displays.collect::<Vec<_>>(),
    }))
}
