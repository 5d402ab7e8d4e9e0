//! Writes settings into a `.scene` or a `.prefab`. What lies in a prefab instance is written as an override.

use serde_json::{Value as Json, json};

use super::text::JsonText;
use super::{Named, Sources};
use crate::asset::{InputFile, Model};
use crate::diag::{Diagnostic, Report, Result};
use crate::formats::cocos::runtime::settings::{Field, Settings};
use crate::formats::cocos::runtime::world::{Address, World};
use crate::options::ModelRequest;

/// The members of `cc.SceneGlobals`, which older files lack some of.
const GLOBALS: [(&str, &str); 5] = [
    ("cc.AmbientInfo", "ambient"),
    ("cc.SkyboxInfo", "_skybox"),
    ("cc.ShadowsInfo", "shadows"),
    ("cc.FogInfo", "fog"),
    ("cc.PostSettingsInfo", "postSettings"),
];

pub fn model(Sources { files, options }: Sources, file: &InputFile) -> Result<Model> {
    let request = ModelRequest { roots: options.include.clone(), engine: options.engine.clone(), ..Default::default() };
    file.model(files, &request, &mut Report::default())
}

pub fn settings(model: &Model) -> Settings {
    Settings::new(model.setting.as_deref().and_then(|it| it.downcast_ref()).unwrap_or(&World::default()))
}

pub fn write(settings: &Settings, file: &InputFile, changes: &[Named]) -> Result<Vec<u8>> {
    let mut text = JsonText::new(file)?;
    for (name, value) in changes {
        let fields = settings.fields(name, value);
        let homeless =
            || Diagnostic::error(format!("{} has no place for {name}", file.format.name)).in_file(&file.path);
        if fields.is_empty() {
            return Err(homeless());
        }
        for Field { address, class, key, json } in &fields {
            match address {
                Some(Address::Own(index)) => text.set(&[&index.to_string(), key], json),
                // An override knows a field only by its present name.
                Some(_) if fields.iter().any(|other| other.key.strip_suffix("HDR") == Some(key)) => {}
                Some(Address::InInstance { instance, local_id }) => {
                    set_override(&mut text, *instance, local_id, key, json)
                }
                None => {
                    let index = add_global(&mut text, class).ok_or_else(homeless)?;
                    text.set(&[&index, key], json);
                }
            }
        }
    }
    Ok(text.finish())
}

fn id(reference: &Json) -> Option<String> {
    reference["__id__"].as_u64().map(|id| id.to_string())
}

/// The index of the scene's object of `class`, which is added if it is not there.
fn add_global(text: &mut JsonText, class: &str) -> Option<String> {
    let (_, key) = GLOBALS.into_iter().find(|(known, _)| *known == class)?;
    let globals = id(&text.get(&[&id(&text.get(&["0", "scene"]))?, "_globals"]))?;
    if id(&text.get(&[&globals, key])).is_none() {
        let index = text.push(&[], &json!({"__type__": class}));
        text.set(&[&globals, key], &json!({"__id__": index}));
    }
    id(&text.get(&[&globals, key]))
}

fn set_override(text: &mut JsonText, instance: usize, local_id: &[String], key: &str, value: &Json) {
    let (objects, local_id, path) = (text.get(&[]), json!(local_id), json!([key]));
    let index = |reference: &Json| reference["__id__"].as_u64().map(|id| id as usize);
    let is_it = |&change: &usize| {
        let target = index(&objects[change]["targetInfo"]).map(|target| &objects[target]["localID"]);
        objects[change]["propertyPath"] == path && target == Some(&local_id)
    };
    let listed = objects[instance]["propertyOverrides"].as_array();
    if let Some(change) = listed.into_iter().flatten().filter_map(index).rfind(is_it) {
        return text.set(&[&change.to_string(), "value"], value);
    }
    let target = json!({"__id__": objects.as_array().map_or(0, Vec::len) + 1});
    let change =
        json!({"__type__": "CCPropertyOverrideInfo", "targetInfo": target, "propertyPath": path, "value": value});
    let change = text.push(&[], &change);
    text.push(&[], &json!({"__type__": "cc.TargetInfo", "localID": local_id}));
    let instance = instance.to_string();
    let list = [&*instance, "propertyOverrides"];
    if listed.is_none() {
        text.set(&list, &json!([]));
    }
    text.push(&list, &json!({"__id__": change}));
}
