//! Reads what the specification allows and `gltf_json` refuses.

use gltf_json::Root;
use serde::de::DeserializeOwned;
use serde_json::{Error, Map, Value};

/// An error has no line number if the JSON had to be repaired before it was found.
pub fn parse(text: &str) -> Result<Root, Error> {
    serde_json::from_str(text).or_else(|strict: Error| {
        let mut root: Value = serde_json::from_str(text)?;
        make_whole(&mut root);
        let animations = root.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
        for channels in animations.filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
            channels.iter_mut().filter_map(|channel| channel.get_mut("target")).for_each(name_node);
        }
        let scenes = root.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
        for scene in scenes.filter_map(Value::as_object_mut) {
            scene.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
        serde_json::from_value(root)
            .map_err(|error| if strict.to_string().starts_with(&error.to_string()) { strict } else { error })
    })
}

/// A channel need not have a node. One that `KHR_animation_pointer` aims at a node's property gets both, and any other
/// gets a property that is not known.
fn name_node(target: &mut Value) {
    if target.is_object() && target.get("node").is_none() {
        let pointer = target.pointer("/extensions/KHR_animation_pointer/pointer").and_then(Value::as_str);
        let aim = pointer.and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/'));
        let (node, path) =
            aim.and_then(|(node, path)| Some((node.parse::<u32>().ok()?, path))).unwrap_or((0, "pointer"));
        *target = serde_json::json!({"node": node, "path": path});
    }
}

/// The extension called `name` among an object's `others`, if it has it.
pub fn extension<T: DeserializeOwned>(others: Option<&Map<String, Value>>, name: &str) -> Result<Option<T>, Error> {
    let read = |mut value: Value| {
        make_whole(&mut value);
        serde_json::from_value(value)
    };
    others.and_then(|others| others.get(name)).cloned().map(read).transpose()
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
