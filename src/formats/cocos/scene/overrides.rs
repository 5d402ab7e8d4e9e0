//! A prefab instance's `CCPropertyOverrideInfo`: a path into a node or a component, and a value.

use glam::{DQuat, EulerRot};
use serde_json::{Value as Json, json};

use super::file::list;
use super::tree::{Item, Origin, number};

/// The most that an override may make a list's length.
const MAX_LENGTH: u64 = 1024;

/// The stored field that a path starts with. Editors before 3.4 name its accessor instead.
pub fn field_of(name: &str) -> String {
    match name {
        "position" => "_lpos".into(),
        "rotation" => "_lrot".into(),
        "scale" => "_lscale".into(),
        "eulerAngles" => "_euler".into(),
        "sharedMaterials" => "_materials".into(),
        "playOnLoad" => name.into(),
        "receiveShadow" => "_shadowReceivingMode".into(),
        _ if name.starts_with('_') => name.into(),
        _ => format!("_{name}"),
    }
}

/// Returns about how many values it had to copy.
pub fn apply(item: &mut Item, change: &Json, origin: Origin) -> usize {
    let (Some((Json::String(name), rest)), value) = (list(&change["propertyPath"]).split_first(), &change["value"])
    else {
        return 0;
    };
    let key = field_of(name);
    // A field is also stored under its former name, which is the one that loading takes.
    if !item.get(&format!("{key}HDR")).is_null() {
        return 0;
    }
    let mut field = if rest.is_empty() { value.clone() } else { item.get(&key).clone() };
    if let Some((last, between)) = rest.split_last() {
        let step = |owner, step| member(owner, &step_name(step));
        if let Some(owner) = between.iter().try_fold(&mut field, step) {
            set(owner, &step_name(last), value);
        }
    }
    let copied = value_count(&field);
    let mut write = |key: &str, field: Json| item.changed.insert(key.into(), (field, Some(origin.clone())));
    if name == "eulerAngles" {
        let [x, y, z] = ["x", "y", "z"].map(|axis| number(&field[axis], 0.0).to_radians());
        let turn = DQuat::from_euler(EulerRot::YZX, y, z, x);
        write("_lrot", json!({"x": turn.x, "y": turn.y, "z": turn.z, "w": turn.w}));
    }
    if let Some(former) = key.strip_suffix("HDR") {
        write(former, field.clone());
    }
    write(&key, field);
    copied / 16
}

fn value_count(value: &Json) -> usize {
    1 + match value {
        Json::Array(items) => items.iter().map(value_count).sum(),
        Json::Object(members) => members.values().map(value_count).sum(),
        Json::String(text) => text.len() / 64,
        _ => 0,
    }
}

fn step_name(step: &Json) -> String {
    step.as_str().map_or_else(|| step.to_string(), str::to_owned)
}

fn member<'a>(owner: &'a mut Json, name: &str) -> Option<&'a mut Json> {
    match owner {
        Json::Array(items) => items.get_mut(name.parse::<usize>().ok()?),
        _ => owner.get_mut(name),
    }
}

/// A list grows only by its `length`.
fn set(owner: &mut Json, name: &str, value: &Json) {
    match owner {
        Json::Array(items) if name == "length" => {
            items.resize(value.as_u64().unwrap_or(0).min(MAX_LENGTH) as usize, Json::Null);
        }
        Json::Object(members) => drop(members.insert(name.into(), value.clone())),
        _ => member(owner, name).into_iter().for_each(|item| item.clone_from(value)),
    }
}
