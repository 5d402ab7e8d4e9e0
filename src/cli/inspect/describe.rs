//! Files and scenes as JSON.

use serde_json::{Value as Json, json};

use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::format::cocos::EffectFile;
use crate::format::enviro::Enviro;
use crate::format::wfx::WfxFile;
use crate::import::cocos::CocosEffect;
use crate::import::wfx::WfxEffect;
use crate::import::{Input, Model, Setup, Surface};
use crate::model::{Material, Pass, Stage, StageKind};
use crate::params::{Param, Value, Values};

fn param(param: &Param, value: Option<&Value>) -> Json {
    json!({"name": param.name, "value": value, "type": param.kind.name(), "unit": param.unit, "range": [param.range.start(), param.range.end()], "help": param.help})
}

fn params(params: &[Param], values: &Values) -> Vec<Json> {
    params.iter().map(|item| param(item, values.get(&item.name))).collect()
}

pub fn environment(file: &Enviro) -> Json {
    let (variant, values) = (file.variant(), file.values());
    let params = variant.fields().iter().map(|field| {
        let mut entry = param(&field.param, values.get(&field.param.name));
        entry["offset"] = field.offset.into();
        entry["confidence"] = variant.confidence_in(field).name().into();
        entry["formula"] = field.formula.name().into();
        entry
    });
    let textures = file.textures().iter().map(|texture| {
        let record = &texture.record;
        json!({
            "slot": texture.slot, "role": texture.role(), "name": record.name, "width": record.width(), "height": record.height(),
            "format": record.format_name(), "levels": record.level_count(), "offset": record.offset,
        })
    });
    json!({
        "kind": "environment", "format": variant, "size": file.bytes().len(), "tagged": file.tagged(),
        "params": params.collect::<Vec<_>>(), "textures": textures.collect::<Vec<_>>(),
    })
}

pub fn model(model: &Model) -> Json {
    let count = |topology, corners: usize| {
        model
            .parts
            .iter()
            .filter(|part| part.mesh.topology == topology)
            .map(|part| part.mesh.indices.len() / corners)
            .sum::<usize>()
    };
    let materials = model.surfaces.iter().map(|surface| {
        json!({"name": surface.name, "color": surface.color, "textured": surface.texture.is_some(), "alpha": format!("{:?}", surface.alpha), "double_sided": surface.double_sided})
    });
    let bounds = model.bounds();
    json!({
        "kind": "model", "parts": model.parts.len(), "triangles": count(wgpu::PrimitiveTopology::TriangleList, 3),
        "lines": count(wgpu::PrimitiveTopology::LineList, 2), "points": count(wgpu::PrimitiveTopology::PointList, 1),
        "min": bounds.min.to_array(), "max": bounds.max.to_array(), "materials": materials.collect::<Vec<_>>(),
    })
}

fn pass(pass: &Pass) -> Json {
    let (state, program) = (pass.state, &pass.program);
    let component =
        |part: wgpu::BlendComponent| format!("{:?}({:?}, {:?})", part.operation, part.src_factor, part.dst_factor);
    json!({
        "program": program.label,
        "blend": state.blend.map_or("off".to_owned(), |blend| format!("color {}, alpha {}", component(blend.color), component(blend.alpha))),
        "depth_compare": format!("{:?}", state.depth_compare), "depth_write": state.depth_write,
        "cull": state.cull.map_or("none".to_owned(), |face| format!("{face:?}")), "color_writes": state.color_writes.bits(),
        "wgsl": {"vertex": *program.vertex.0, "fragment": *program.fragment.0},
    })
}

fn material(name: &str, material: Material, textures: Vec<String>) -> Json {
    let passes: Vec<_> = material.passes.iter().map(pass).collect();
    let (described, values) = Stage { materials: vec![material], ..Stage::new(StageKind::Studio) }.params();
    json!({"name": name, "textures": textures, "passes": passes, "params": params(&described, &values)})
}

pub fn wfx(input: &Input, setup: &Setup, report: &mut Report) -> Result<Json> {
    let file = WfxFile::parse(&input.path, input.text(), report)?;
    let chosen = if setup.effect.is_some() {
        vec![file.effect(setup.effect.as_deref())?]
    } else {
        file.effects.iter().collect()
    };
    let effects = chosen.into_iter().map(|effect| {
        let compiled = WfxEffect::new(&file, effect, setup.fixed_function, report)?;
        let mut entry = material(
            &effect.name,
            compiled.material("material", &Surface::default())?,
            crate::import::wfx::TEXTURES.map(str::to_owned).into(),
        );
        entry["path"] = if compiled.stand_ins.is_empty() { "FixedFunc" } else { "Shader" }.into();
        entry["stand_ins"] = compiled.stand_ins.into();
        Ok(entry)
    });
    Ok(json!({"kind": "material", "format": "wfx", "effects": effects.collect::<Result<Vec<_>>>()?}))
}

pub fn cocos(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Json> {
    let file = EffectFile::parse(&input.path, input.text())?;
    let chosen = setup
        .technique
        .clone()
        .map_or_else(|| (0..file.techniques.len()).map(|index| index.to_string()).collect(), |name| vec![name]);
    let techniques = chosen.into_iter().map(|name| {
        let effect = CocosEffect::new(files, &file, &Setup { technique: Some(name.clone()), ..setup.clone() }, report)?;
        Ok(material(
            &file.technique(Some(&name))?.name,
            effect.material("material", &Surface::default()),
            effect.texture_names(),
        ))
    });
    Ok(json!({"kind": "material", "format": "cocos", "techniques": techniques.collect::<Result<Vec<_>>>()?}))
}

pub fn scene(document: &Document) -> Json {
    let stage = document.scene().stage;
    let files: Vec<_> = document.setup.files.iter().map(|path| path.display().to_string()).collect();
    json!({
        "kind": "scene", "stage": stage.kind, "format": document.enviro.variant(), "files": files, "shots": document.shot_names(),
        "lap_seconds": stage.route.as_ref().map(|route| route.duration()), "params": params(&document.params, &document.values),
    })
}
