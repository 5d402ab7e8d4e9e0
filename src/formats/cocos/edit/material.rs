//! Writes properties and switches into a `.mtl`. Its effect says which passes have them.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::text::JsonText;
use super::{Named, Sources};
use crate::asset::{InputFile, Surface};
use crate::diag::{Diagnostic, Report, Result};
use crate::formats::cocos::{Cocos, stand_ins, stock};
use crate::options::CompileRequest;
use crate::params::{Assignment, Kind, Param, Value, Values};
use crate::scene::{Material, SceneGraph};
use crate::shader::Library;

/// The material's parameters, with the switches of `set` applied, and its stored values.
pub fn params(
    sources: Sources,
    file: &InputFile,
    set: &[Assignment],
    report: &mut Report,
) -> Result<(Vec<Param>, Values)> {
    let request = CompileRequest { values: set.into(), ..sources.request() };
    let library = Library::new(sources.files);
    let shader = Cocos::open(&library, file, &request)?.material(&request, report)?;
    let material = shader.for_surface(Material::USER, &Surface::default(), &Default::default());
    Ok(SceneGraph { materials: vec![material], ..SceneGraph::default() }.params())
}

pub fn write(sources: Sources, file: &InputFile, changes: &[Named]) -> Result<Vec<u8>> {
    // In a scene, the group is the material's own name.
    let in_group = |name: &str| format!("{}.{}", Material::USER, name.split_once('.').map_or(name, |(_, rest)| rest));
    let set = Vec::from_iter(changes.iter().map(|(name, value)| Assignment::new(in_group(name), value)));
    let (params, _) = params(sources, file, &set, &mut Report::default())?;
    let library = Library::new(sources.files);
    let (cocos, mut text) = (Cocos::open(&library, file, &sources.request())?, JsonText::new(file)?);
    let root: &[&str] = if text.is_list() { &["0"] } else { &[] };
    let effect = text.get(&[root, &["_effectAsset"]].concat());
    let (main, passes) = (cocos.main_passes(), &cocos.technique().passes);
    let is_main = |index: usize| main.iter().any(|(known, _)| *known == index);
    for (Assignment { name, .. }, (_, value)) in set.iter().zip(changes) {
        // A scene with shadows or extra lights also names the values of the passes that draw those.
        let named_pass = name.split('.').nth(1).and_then(|part| part.strip_prefix("pass")?.parse().ok());
        let named_pass = named_pass.filter(|&index| index < passes.len() && !is_main(index));
        let name = named_pass.map_or_else(|| name.clone(), |index| name.replace(&format!(".pass{index}."), "."));
        let param = Param::find(&params, &name).map_err(|error| error.in_file(&file.path))?;
        let key = param.name.rsplit('.').next().unwrap_or_default();
        let value = &stand_ins::as_the_engine_has_it(&effect, key, value).ok_or_else(|| {
            let error = Diagnostic::error(format!("only the stand-in has {key}, and not the engine's own effect"));
            error.in_file(&file.path).help("name the engine with `slicelight engine`, for that effect's values")
        })?;
        let (list, mut entries) = (if param.is_switch { "_defines" } else { "_props" }, BTreeSet::new());
        let stored = |index: usize| text.get(&[root, &[list, &index.to_string(), key]].concat());
        for (index, pass) in passes.iter().enumerate() {
            let own = format!("{}.pass{index}.{key}", Material::USER);
            let own = params.iter().find(|param| param.name == own);
            let is_meant = match named_pass {
                Some(named) => index == named,
                None if is_main(index) => {
                    own.map_or(param.name.matches('.').count() == 1, |own| own.name == param.name)
                }
                None => pass.property_index.is_none() && entries.first().is_some_and(|&it| stored(it) == stored(index)),
            };
            let has_it = || match param.is_switch {
                true => Ok(cocos.effect.switches(&[pass])?.iter().any(|switch| switch.name == key)),
                false => Ok::<_, Diagnostic>(
                    cocos.technique().owner_of(pass).properties().iter().any(|(name, _)| *name == key),
                ),
            };
            if is_meant && has_it()? {
                entries.insert(pass.property_index.unwrap_or(index).min(passes.len()));
            }
        }
        for entry in entries {
            let (list, index) = ([root, &[list]].concat(), entry.to_string());
            if !text.get(&list).is_array() {
                text.set(&list, &json!([]));
            }
            for _ in text.get(&list).as_array().map_or(0, Vec::len)..=entry {
                text.push(&list, &json!({}));
            }
            let pass = [&list[..], &[&index]].concat();
            text.set(&pass, &json!({}));
            let path = [&pass[..], &[key]].concat();
            text.set(&path, &spelled(param, value, &text.get(&path)));
        }
    }
    Ok(text.finish())
}

/// A value as Creator stores it. It keeps the class of the `stored` one, if that can hold it.
fn spelled(param: &Param, value: &Value, stored: &Json) -> Json {
    let floats = match value {
        Value::Bool(flag) if stored.is_number() => return u8::from(*flag).into(),
        Value::Bool(flag) => return (*flag).into(),
        Value::Int(index) => return param.options.get(*index as usize).map_or(json!(index), |option| json!(option)),
        Value::Float(number) => return json!(f64::from(*number)),
        Value::Floats(floats) => floats,
        Value::Keys(_) => return stored.clone(),
    };
    match param.element {
        _ if stored[0].is_number() || param.element == Some(1) => floats.iter().map(|&it| f64::from(it)).collect(),
        Some(size) => floats.chunks(size).enumerate().map(|(index, item)| class(item, false, &stored[index])).collect(),
        None => class(floats, param.kind == Kind::Color(4), stored),
    }
}

fn class(floats: &[f32], is_color: bool, stored: &Json) -> Json {
    let is_color = if stored.is_object() { stored["__type__"] == "cc.Color" } else { is_color };
    if is_color && floats.len() <= 4 && floats.iter().all(|channel| (0.0..=1.0).contains(channel)) {
        let byte = |index| floats.get(index).map(|channel: &f32| (255.0 * channel).round() as u8);
        return stock::color(std::array::from_fn(|index| {
            byte(index).or(stored["a"].as_u64().map(|it| it as u8)).unwrap_or(255)
        }));
    }
    let is_matrix = floats.len() > 4;
    let mut json = json!({"__type__": if is_matrix { "cc.Mat4".into() } else { format!("cc.Vec{}", floats.len()) }});
    for (index, &number) in floats.iter().enumerate() {
        json[if is_matrix { format!("m{index:02}") } else { "xyzw"[index..=index].into() }] = f64::from(number).into();
    }
    json
}
