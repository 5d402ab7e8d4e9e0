//! The uuids of assets that come with Cocos Creator, and materials for its effects.

use serde_json::{Value as Json, json};

pub const STANDARD: &str = "c8f66d17-351a-48da-a12c-0212d28575c4";
pub const LEGACY_STANDARD: &str = "1baf0fc9-befa-459c-8bdd-af1a450a0319";
pub const UNLIT: &str = "a3cd009f-0ab0-420d-9278-b9fdab939bbc";
pub const SPRITE: &str = "60f7195c-ec2a-45eb-ba94-8955f60e81d0";
pub const IMPORTED_METALLIC: &str = "2ec11458-f855-4978-b14d-f3ed5cf697fa";
pub const IMPORTED_SPECULAR: &str = "f648964e-8d32-41fc-9ac9-7a1e714dd17b";
/// The model whose meshes are the stock shapes.
pub const PRIMITIVES: &str = "1263d74c-8167-4928-91a6-4e2672411f47";

/// A `cc.Material` that gives the first pass of `effect` these switches and values.
pub fn material(effect: &str, defines: Json, properties: Json) -> Json {
    json!({
        "__type__": "cc.Material", "_effectAsset": {"__uuid__": effect}, "_techIdx": 0,
        "_defines": [defines], "_states": [{}], "_props": [properties],
    })
}

pub fn color([r, g, b, a]: [u8; 4]) -> Json {
    json!({"__type__": "cc.Color", "r": r, "g": g, "b": b, "a": a})
}

/// What the engine draws where a mesh has no material.
pub fn missing_material() -> Json {
    material(UNLIT, json!({}), json!({"mainColor": color([255, 0, 255, 255])}))
}

/// The material that the editor gives a new shape, and its name, if that has `uuid`.
pub fn default_material(uuid: &str) -> Option<(&'static str, Json)> {
    let (name, effect) = match uuid {
        "d3c7820c-2a98-4429-8bc7-b8453bc9ac41" => ("default-material", LEGACY_STANDARD),
        "620b6bf3-0369-4560-837f-2a2c00b73c26" => ("standard-material", STANDARD),
        _ => return None,
    };
    Some((name, material(effect, json!({}), json!({"roughness": 0.8, "metallic": 0.6}))))
}
