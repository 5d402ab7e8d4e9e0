//! What a glTF file holds that is not drawn.

use glam::DMat4;
use gltf_json::{self as json, Index};

use super::{Gltf, animation, draco, image_sources, meshopt, parts};
use crate::asset::undrawn::Undrawn;

/// The extensions that are read, and those that hold only metadata.
const KNOWN_EXTENSIONS: [&str; 8] = [
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

/// `nodes` and `materials` are those of the scene that is drawn.
pub fn features(gltf: &Gltf, nodes: &[(usize, DMat4)], materials: &[Index<json::Material>]) -> Undrawn {
    let (root, mut undrawn) = (&gltf.root, Undrawn::default());
    for material in materials.iter().filter_map(|&index| root.get(index)) {
        let extensions = material.extensions.as_ref();
        let older = extensions.and_then(|extensions| extensions.pbr_specular_glossiness.as_ref());
        let glass = extensions.and_then(|extensions| extensions.transmission.as_ref());
        undrawn.add_present([
            ("normal maps", material.normal_texture.is_some()),
            ("occlusion maps", material.occlusion_texture.is_some()),
            ("metallic-roughness maps", material.pbr_metallic_roughness.metallic_roughness_texture.is_some()),
            ("specular-glossiness maps", older.is_some_and(|older| older.specular_glossiness_texture.is_some())),
            ("transmission maps", glass.is_some_and(|glass| glass.transmission_texture.is_some())),
        ]);
    }
    undrawn.add_present([("animations of anything but nodes", animation::has_other_channels(root))]);
    for node in nodes.iter().map(|&(index, _)| &root.nodes[index]) {
        undrawn.add_present([("cameras", node.camera.is_some())]);
    }
    let has_other_scene = root.scenes.iter().filter(|scene| !scene.nodes.is_empty()).count() > 1;
    undrawn.add_present([("other scenes", has_other_scene)]);
    for name in root.extensions_required.iter().chain(&root.extensions_used) {
        match name.as_str() {
            "KHR_lights_punctual" => undrawn.add("lights (KHR_lights_punctual)"),
            draco::EXTENSION | parts::INSTANCING | "KHR_animation_pointer" => {}
            name if meshopt::EXTENSIONS.contains(&name) || image_sources::EXTENSIONS.contains(&name) => {}
            name if KNOWN_EXTENSIONS.contains(&name) => {}
            name => undrawn.add(name),
        }
    }
    undrawn
}
