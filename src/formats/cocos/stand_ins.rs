//! Slicelight's own effects: those of the pipeline, and those that stand in for the engine's where none is installed.

use std::path::PathBuf;

use glam::Vec3;
use serde_json::Value as Json;

use super::assets::uuid_of;
use super::mtl::MaterialFile;
use super::stock;
use super::switches::Defines;
use crate::files;
use crate::params::Value;
use crate::scene::{MeshBuilder, Vertex};

/// The stand-in for the effect with `uuid`, and in `macros` which of several it stands for. The pipeline's own go by their names.
pub fn effect(uuid: &str, macros: &mut Defines) -> Option<PathBuf> {
    let standards = [stock::STANDARD, stock::LEGACY_STANDARD, stock::IMPORTED_METALLIC, stock::IMPORTED_SPECULAR];
    macros
        .extend(standards.iter().position(|&it| it == uuid).map(|kind| ("CC_STANDARD_KIND".into(), kind.to_string())));
    let name = match uuid {
        _ if standards.contains(&uuid) => "standard",
        stock::UNLIT => "unlit",
        stock::SPRITE => "sprite",
        "skybox" | "planar-shadow" => uuid,
        _ => return None,
    };
    Some(files::built_in(&format!("cocos/{name}.effect")))
}

/// A property's value as the engine's own effect holds it, which `effect` refers to. `None` if that lacks the property.
pub fn as_the_engine_has_it(effect: &Json, property: &str, value: &Value) -> Option<Value> {
    match (uuid_of(effect), property) {
        (Some(stock::IMPORTED_SPECULAR), "roughness" | "occlusion" | "specularIntensity") => None,
        (Some(stock::IMPORTED_METALLIC | stock::IMPORTED_SPECULAR), "albedoScale" | "emissiveScale") => {
            Some(value.component(0).into())
        }
        _ => Some(value.clone()),
    }
}

/// A material that belongs to no project, and so takes a stand-in.
pub fn material(name: &str, json: Json) -> MaterialFile {
    MaterialFile { name: name.into(), ..MaterialFile::from_json(&files::built_in("cocos"), json, Default::default()) }
}

/// The box from -1 to 1 that a sky is drawn on.
pub fn sky_box() -> MeshBuilder {
    let mut mesh = MeshBuilder::default();
    for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let (across, up) = normal.any_orthonormal_pair();
        let corners = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        mesh.push_polygon(corners.map(|uv: [f32; 2]| Vertex {
            uv,
            normal,
            ..Vertex::at(normal + (2.0 * uv[0] - 1.0) * across + (1.0 - 2.0 * uv[1]) * up)
        }));
    }
    mesh
}
