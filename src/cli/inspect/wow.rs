//! World of Warcraft's files as JSON.

use serde_json::{Value as Json, json};

use super::describe;
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::format::wfx::Effect;
use crate::format::wow::blp::Blp;
use crate::format::wow::m2::M2;
use crate::format::wow::wmo::{Group, Zone};
use crate::import::wfx::{self, Finder, Wfx};
use crate::import::{FileKind, Input, Setup, wow};

/// Every effect's parameters are much the same, so a list of effects has them only `in_full`.
pub fn effects(files: &Files, input: &Input, setup: &Setup, in_full: bool, report: &mut Report) -> Result<Json> {
    let (all, finder) = (wfx::read(&[input], report)?, Finder::new(files, setup));
    let chosen = match &setup.effect {
        Some(name) => std::slice::from_ref(&all[Effect::find(&all, name)?]),
        None => &all[..],
    };
    let describe = |effect: &Effect| {
        let mut path = |fixed: bool| -> Result<_> {
            let wfx = Wfx::of_effect(&finder, effect, fixed, report)?;
            let mut entry = describe::material(&effect.name.text, wfx.sample()?, wfx.texture_names());
            for (index, (pass, _)) in wfx.paths[0].passes.iter().enumerate() {
                entry["passes"][index]["stage_count"] = json!(pass.stage_count);
                entry["passes"][index]["pass_count"] = json!(pass.pass_count);
            }
            (entry["path"], entry["stand_ins"]) = (wfx.paths[0].name().into(), wfx.paths[0].stand_ins().into());
            Ok(entry)
        };
        let mut entry = path(setup.fixed_function)?;
        if entry["path"] == "Shader" && !effect.fixed.is_empty() {
            entry["fixed_func_passes"] = path(true)?["passes"].take();
        }
        entry["argument"] = json!(effect.argument);
        if !in_full && chosen.len() > 1 {
            entry["params"].take();
        }
        Ok(entry)
    };
    Ok(
        json!({"kind": "material", "format": "wfx", "effects": chosen.iter().map(describe).collect::<Result<Vec<_>>>()?}),
    )
}

pub fn texture(input: &Input) -> Result<Json> {
    let blp = Blp::read(&input.path, &input.bytes)?;
    blp.decode()?;
    Ok(json!({
        "kind": "texture", "format": "blp", "width": blp.width, "height": blp.height,
        "encoding": format!("{:?}", blp.encoding).to_lowercase(), "alpha_bits": blp.alpha_bits, "levels": blp.levels,
    }))
}

/// A building or an M2: what any model has, with each material's effect, and then what only its file says.
pub fn model(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Json> {
    let model = input.model(files, &setup.include, report)?;
    let mut entry = describe::model(&model);
    for (index, game) in
        model.surfaces.iter().enumerate().filter_map(|(index, surface)| Some((index, surface.game.as_ref()?)))
    {
        let (blends, lights): (Vec<_>, Vec<_>) =
            game.draws.iter().map(|(blend, light)| (format!("{blend:?}"), format!("{light:?}"))).unzip();
        let own = json!({
            "effect": game.effect.as_ref().map(|effect| &effect.name.text), "blend": blends.join(", "),
            "light": lights.join(", "), "fogged": game.fogged, "depth_test": game.depth_test, "depth_write": game.depth_write,
        });
        describe::extend(&mut entry["materials"][index], own);
    }
    describe::extend(&mut entry, if input.kind == FileKind::Wmo { building(files, input)? } else { m2(files, input)? });
    Ok(entry)
}

fn building(files: &Files, input: &Input) -> Result<Json> {
    let (path, root, _) = wow::wmo::root(files, &input.path, &input.bytes)?;
    let records = root.materials.iter().enumerate().map(|(index, material)| {
        let textures: Vec<_> = material.textures.iter().filter(|name| !name.is_empty()).collect();
        json!({"index": index, "flags": material.flags, "shader": material.shader, "blend": material.blend, "textures": textures})
    });
    let groups = root.groups.iter().enumerate().map(|(number, info)| {
        let path = wow::wmo::find_group(files, &path, number, info);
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

fn m2(files: &Files, input: &Input) -> Result<Json> {
    let model = M2::read(&input.path, &input.bytes)?;
    let (path, skin) = wow::m2::skin(files, &input.path, &model)?;
    let textures = model
        .textures
        .iter()
        .map(|texture| json!({"type": texture.kind, "flags": texture.flags, "name": texture.name}));
    Ok(json!({
        "format": "m2", "version": model.version, "name": model.name, "vertices": model.vertices.len(),
        "skin": path.display().to_string(), "batches": skin.batches.len(), "texture_records": textures.collect::<Vec<_>>(),
    }))
}
