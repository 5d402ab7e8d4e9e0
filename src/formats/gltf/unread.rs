//! What a glTF file holds that is not drawn.

use super::{Gltf, animation, draco, fixtures, image_sources, material, meshopt, parts};
use crate::asset::undrawn::Undrawn;

/// The extensions that are read, and those that hold only metadata.
const KNOWN_EXTENSIONS: [&str; 5] =
    [fixtures::LIGHTS, "KHR_mesh_quantization", "KHR_texture_transform", "KHR_xmp", "KHR_xmp_json_ld"];

pub fn features(gltf: &Gltf) -> Undrawn {
    let (root, mut undrawn) = (&gltf.root, Undrawn::default());
    undrawn.add_present([("animations of anything but nodes", animation::has_other_channels(root))]);
    for name in root.extensions_required.iter().chain(&root.extensions_used) {
        match name.as_str() {
            draco::EXTENSION | parts::INSTANCING | "KHR_animation_pointer" => {}
            name if meshopt::EXTENSIONS.contains(&name) || image_sources::EXTENSIONS.contains(&name) => {}
            name if name.strip_prefix("KHR_materials_").is_some_and(|name| material::EXTENSIONS.contains(&name)) => {}
            name if KNOWN_EXTENSIONS.contains(&name) => {}
            name => undrawn.add(name),
        }
    }
    undrawn
}
