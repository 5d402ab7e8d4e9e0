//! Reads what the specification allows and `gltf_json` refuses.

use gltf_json::Root;
use serde_json::{Error, Value};

/// An error has no line number if the JSON had to be repaired before it was found.
pub fn parse(text: &str) -> Result<Root, Error> {
    serde_json::from_str(text).or_else(|strict: Error| {
        let mut root: Value = serde_json::from_str(text)?;
        make_whole(&mut root);
        // Animations are only counted, and a channel need not have a node.
        let animations = root.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
        for animation in animations {
            *animation = serde_json::json!({"channels": [], "samplers": []});
        }
        let scenes = root.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
        for scene in scenes.filter_map(Value::as_object_mut) {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
        serde_json::from_value(root)
            .map_err(|error| if strict.to_string().starts_with(&error.to_string()) { strict } else { error })
    })
}

/// An integer may be written as `4.0` or `4e0`.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(members) => members.values_mut().for_each(make_whole),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *value = (number as u32).into();
            }
        }
    }
}
