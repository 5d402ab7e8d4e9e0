//! Files and scenes as JSON.

use serde_json::{Value as Json, json};

use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::format::enviro::Enviro;
use crate::import::cocos::Cocos;
use crate::import::{FileKind, Finish, Input, Model, Setup, Surface};
use crate::model::{Material, SceneGraph};
use crate::params::{Param, Value, Values};
use crate::shader::Library;

fn param(param: &Param, value: Option<&Value>) -> Json {
    let mut entry = json!({"name": param.name, "value": value, "type": param.kind.name(), "unit": param.unit, "range": [param.range.start(), param.range.end()], "help": param.help});
    if !param.options.is_empty() {
        entry["options"] = json!(param.options);
    }
    entry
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
    let (bounds, in_file) = (model.bounds(), |point: glam::Vec3| (model.origin + point.as_dvec3()).to_array());
    json!({
        "kind": "model", "parts": model.parts.len(), "triangles": count(wgpu::PrimitiveTopology::TriangleList, 3),
        "lines": count(wgpu::PrimitiveTopology::LineList, 2), "points": count(wgpu::PrimitiveTopology::PointList, 1),
        "min": in_file(bounds.min), "max": in_file(bounds.max), "materials": materials.collect::<Vec<_>>(),
    })
}

/// Adds the keys of `more` to `entry`.
pub fn extend(entry: &mut Json, more: Json) {
    if let (Json::Object(entry), Json::Object(more)) = (entry, more) {
        entry.extend(more);
    }
}

pub fn material(name: &str, material: Material, textures: Vec<String>) -> Json {
    let passes: Vec<_> =
        material.passes.iter().enumerate().map(|(index, item)| item.describe(material.mappings.get(index))).collect();
    let (described, values) = SceneGraph { materials: vec![material], ..SceneGraph::default() }.params();
    json!({"name": name, "textures": textures, "passes": passes, "params": params(&described, &values)})
}

fn shader(files: &Files, name: &str, input: &Input, setup: &Setup, report: &mut Report) -> Result<Json> {
    let finish = Finish::load(files, &[input], setup, report)?;
    Ok(material(name, finish.material("material", &Surface::default(), &Default::default())?, finish.texture_names()))
}

pub fn cocos(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Json> {
    let library = Library::new(files);
    let cocos = Cocos::open(&library, input, setup)?;
    let all = setup.technique.is_none() && input.kind == FileKind::Cocos;
    let techniques = cocos.techniques().filter(|(index, _)| all || *index == cocos.technique).map(|(index, technique)| match technique.passes.iter().all(|pass| pass.vert.is_empty()) {
        true => Ok(json!({"name": technique.name, "compute": technique.passes.iter().map(|pass| pass.name()).collect::<Vec<_>>()})),
        false => shader(files, &technique.name, input, &Setup { technique: Some(index.to_string()), ..setup.clone() }, report),
    });
    Ok(json!({"kind": "material", "format": "cocos", "techniques": techniques.collect::<Result<Vec<_>>>()?}))
}

pub fn plain(files: &Files, input: &Input, setup: &Setup, report: &mut Report) -> Result<Json> {
    let format = if input.kind == FileKind::Wgsl { "wgsl" } else { "glsl" };
    Ok(json!({"kind": "material", "format": format, "techniques": [shader(files, "main", input, setup, report)?]}))
}

pub fn scene(document: &Document) -> Json {
    let stage = document.graph();
    let files: Vec<_> = document.setup.files.iter().map(|path| path.display().to_string()).collect();
    let mapped =
        stage.user_mappings().into_iter().map(|mapping| json!({"title": mapping.title, "mapping": mapping.rows}));
    let format =
        if document.paradise.keyframe.is_some() { "paradise".into() } else { json!(document.enviro.variant()) };
    json!({
        "kind": "scene", "stage": document.stage, "format": format, "files": files, "shots": document.shot_names(),
        "lap_seconds": stage.route.as_ref().map(|route| route.duration()), "params": params(&document.params, &document.values),
        "passes": mapped.collect::<Vec<_>>(), "stand_ins": document.paradise.stand_ins,
    })
}
