//! The cameras and the punctual lights on a scene's nodes.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::{DMat4, Vec3};
use gltf_json::{self as json, Index};

use super::Gltf;
use super::animation::Rig;
use super::properties::Properties;
use crate::asset::{Attachment, Model, ModelCamera, NodeLight, Projection};
use crate::diag::Result;
use crate::scene::animation::Motion;
use crate::scene::{LightShape, PunctualLight};

pub const LIGHTS: &str = "KHR_lights_punctual";

pub fn add(gltf: &Gltf, nodes: impl Iterator<Item = usize>, rig: &Rig, model: &mut Model) -> Result<()> {
    let lights =
        Properties::new(gltf, "extensions.".into(), &gltf.root.extensions).list(&format!("{LIGHTS}.lights"))?;
    for index in nodes {
        let node = &gltf.root.nodes[index];
        let shift = DMat4::from_translation(-model.origin);
        let attachment = || Attachment(Motion::on(&rig.skeleton, rig.joints[index].unwrap_or_default()).then(shift));
        if let Some(camera) = node.camera {
            model.cameras.push((read_camera(gltf, camera, node)?, attachment()));
        }
        let extensions =
            node.extensions.as_ref().map(|it| Properties::new(gltf, format!("nodes[{index}].extensions."), it));
        if let Some(light) = extensions.map(|it| it.index(&format!("{LIGHTS}.light"))).transpose()?.flatten() {
            let label = format!("{LIGHTS}.lights[{light}]");
            let json =
                lights.get(light as usize).ok_or_else(|| gltf.error(format!("{label} is used but does not exist")))?;
            let item = read_light(json)?.ok_or_else(|| gltf.error(format!("{label} has no known type")))?;
            model.nodes[rig.joints[index].unwrap_or_default()].light = Some(NodeLight::Punctual(model.lights.len()));
            model.lights.push((item, attachment()));
        }
    }
    Ok(())
}

fn read_camera(gltf: &Gltf, index: Index<json::Camera>, node: &json::Node) -> Result<ModelCamera> {
    let camera = gltf.get(index, "cameras")?;
    let projection = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) if lens.yfov > 0.0 && lens.yfov < PI => Projection::Perspective(lens.yfov),
        (_, Some(lens)) if lens.ymag.is_normal() => Projection::Orthographic(lens.ymag.abs()),
        // The file is still good to look at from elsewhere.
        _ => Projection::Perspective(FRAC_PI_4),
    };
    let name = [&camera.name, &node.name].into_iter().flatten().find(|name| !name.trim().is_empty());
    Ok(ModelCamera { name: name.cloned().unwrap_or_else(|| format!("camera{index}")), projection })
}

fn read_light(json: &Properties) -> Result<Option<PunctualLight>> {
    let shape = match json.get::<String>("type")?.as_deref() {
        Some("directional") => LightShape::Directional,
        Some("point") => LightShape::Point,
        Some("spot") => LightShape::Spot {
            inner: json.number("spot.innerConeAngle", 0.0)?,
            outer: json.number("spot.outerConeAngle", FRAC_PI_4)?,
        },
        _ => return Ok(None),
    };
    let color = Vec3::from(json.numbers("color", [1.0; 3])?) * json.number("intensity", 1.0)?;
    let range = json.get("range")?.filter(|&range| range > 0.0).unwrap_or(f32::INFINITY);
    Ok(Some(PunctualLight { shape, color: color.clamp(Vec3::ZERO, Vec3::splat(1e18)), range }))
}
