//! Parameters, models and materials as `inspect` gives them.

use serde_json::{Value as Json, json};

use super::{MaterialOverride, Model, Playback, Surface};
use crate::diag::Result;
use crate::params::{KeyRange, Param, Value, Values};
use crate::scene::{Material, SceneGraph};

pub fn param(param: &Param, value: Option<&Value>) -> Json {
    let mut entry = json!({"name": param.name, "value": value.filter(|value| !value.is_auto()), "type": param.kind.name(), "unit": param.unit, "range": [param.range.start(), param.range.end()], "help": param.help});
    if !param.options.is_empty() {
        entry["options"] = json!(param.options);
    }
    entry
}

/// One that holds keys over a day has its value at `hour`, and its `keys` as well.
pub fn params_at(params: &[Param], values: &Values, hour: f32) -> Vec<Json> {
    let entry = |item: &Param| match values.get(&item.name) {
        Some(value) if item.keys == Some(KeyRange::DAY) => {
            let mut entry = param(item, Some(&item.value_at(value, KeyRange::DAY.snap(hour))));
            (entry["keys"], entry["keys_text"]) = (json!(value), value.to_string().into());
            entry
        }
        value => param(item, value),
    };
    params.iter().map(entry).collect()
}

pub fn params(params: &[Param], values: &Values) -> Vec<Json> {
    params.iter().map(|item| param(item, values.get(&item.name))).collect()
}

/// Adds the clips to `entry`, if there are any.
pub fn add_clips(entry: &mut Json, playback: &Playback) {
    if !playback.clips.is_empty() {
        let clips = playback.clips.iter().map(|(name, seconds)| json!({"name": name, "seconds": seconds}));
        entry["animation"] = playback.playing().map_or(super::REST_POSE, |(name, _)| name).into();
        entry["animations"] = clips.collect();
    }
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
    let mut entry = json!({
        "kind": "model", "parts": model.parts.len(), "triangles": count(wgpu_types::PrimitiveTopology::TriangleList, 3),
        "lines": count(wgpu_types::PrimitiveTopology::LineList, 2), "points": count(wgpu_types::PrimitiveTopology::PointList, 1),
        "min": in_file(bounds.min), "max": in_file(bounds.max), "materials": materials.collect::<Vec<_>>(),
        "variants": Vec::from_iter(model.variants.iter().map(|variant| &variant.name)),
        "cameras": Vec::from_iter(model.cameras.iter().map(|(camera, _)| &camera.name)), "lights": model.lights.len(),
    });
    if model.scenes.len() > 1 {
        entry["scenes"] = json!(model.scenes);
    }
    add_clips(&mut entry, &model.playback);
    entry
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

/// Describes a user's material as applied to a default surface.
pub fn material_override(name: &str, user_material: &dyn MaterialOverride) -> Result<Json> {
    Ok(material(
        name,
        user_material.material(Material::USER, &Surface::default(), &Default::default())?,
        user_material.texture_names(),
    ))
}
