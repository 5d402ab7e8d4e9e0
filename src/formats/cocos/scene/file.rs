//! A `.scene` or `.prefab` as it is stored: a flat list of objects that refer to each other by index.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::diag::{Diagnostic, Place, Result};

pub struct SceneFile {
    pub path: PathBuf,
    pub objects: Vec<Json>,
    text: String,
    /// Where each object is in `text`. Empty for a model's prefab, which has no text.
    spans: Vec<Range<usize>>,
}

pub fn class_of(object: &Json) -> &str {
    object["__type__"].as_str().unwrap_or_default()
}

/// The index that a reference to another object holds.
pub fn id_of(reference: &Json) -> Option<usize> {
    reference["__id__"].as_u64().map(|id| id as usize)
}

pub fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

impl SceneFile {
    pub fn parse(path: &Path, text: String) -> Result<Self> {
        if text.trim_start().starts_with('{') {
            return Err(
                Diagnostic::error("a scene or a prefab is a list of objects").at(Place::in_text(path, &text, 0))
            );
        }
        let raw: Vec<&RawValue> = serde_json::from_str(&text).map_err(|error| Diagnostic::json(&error, path, &text))?;
        let span = |object: &RawValue| {
            let start = object.get().as_ptr().addr() - text.as_ptr().addr();
            start..start + object.get().len()
        };
        let parse = |object: &&RawValue| {
            serde_json::from_str(object.get()).map_err(|error| {
                let message = Diagnostic::json(&error, path, "").message;
                Diagnostic::error(message).at(Place::in_text(path, &text, span(object).start))
            })
        };
        let (objects, spans) = (raw.iter().map(parse).collect::<Result<_>>()?, raw.into_iter().map(span).collect());
        Ok(Self { path: path.into(), objects, text, spans })
    }

    pub fn imported(path: &Path, objects: Vec<Json>) -> Self {
        Self { path: path.into(), objects, text: String::new(), spans: Vec::new() }
    }

    /// The object that `value` refers to, or else `value` itself.
    pub fn follow<'a>(&'a self, value: &'a Json) -> &'a Json {
        id_of(value).map_or(value, |id| self.objects.get(id).unwrap_or(&Json::Null))
    }

    /// The index of its scene, or of its prefab's root node.
    pub fn root(&self) -> Result<usize> {
        let asset = self.objects.first().unwrap_or(&Json::Null);
        let key = if class_of(asset) == "cc.SceneAsset" { "scene" } else { "data" };
        let root = id_of(&asset[key]).filter(|_| is_node(self.follow(&asset[key]))).ok_or_else(|| {
            Diagnostic::error("the first object must be a cc.SceneAsset or a cc.Prefab that names its root node")
                .at(self.place(0, key))
        })?;
        if self.objects[root].get("_trs").is_some() {
            let error = Diagnostic::error("this was saved by Cocos Creator 2.x, and only 3.x is read");
            return Err(error.at(self.place(root, "_trs")).help("import the project into Creator 3"));
        }
        Ok(root)
    }

    /// That of a field, or else of its object. It takes a pass over the text.
    pub fn place(&self, object: usize, key: &str) -> Place {
        let Some(span) = self.spans.get(object) else { return Place::file(&self.path) };
        let within = self.text[span.clone()].find(&format!("\"{key}\"")).unwrap_or(0);
        Place::in_text(&self.path, &self.text, span.start + within)
    }

    /// Each field of the engine's classes that holds the wrong type: its object, its key, and the message.
    pub fn wrong_types(&self) -> impl Iterator<Item = (usize, &str, String)> {
        self.objects.iter().enumerate().flat_map(|(index, object)| {
            let overridden = match list(&object["propertyPath"]) {
                [Json::String(key)] => Some((&**key, "value", &object["value"])),
                _ => None,
            };
            let fields = object.as_object().into_iter().flatten().filter(|_| class_of(object).starts_with("cc."));
            fields.map(|(key, value)| (&**key, &**key, value)).chain(overridden).filter_map(
                move |(name, key, value)| {
                    Some((index, key, format!("`{name}` must be {}, so it is ignored", lacking_type(name, value)?)))
                },
            )
        })
    }
}

pub fn is_node(object: &Json) -> bool {
    matches!(class_of(object), "cc.Node" | "cc.Scene" | "cc.PrivateNode")
}

/// What the field `name` must be, if `value` is not that.
fn lacking_type(name: &str, value: &Json) -> Option<&'static str> {
    let has_numbers = |keys: &[&str]| value.is_object() && keys.iter().all(|key| value.get(key).is_none_or(is_number));
    let (fits, expected) = match name {
        "_lpos" | "_lrot" | "_lscale" | "_anchorPoint" => (has_numbers(&["x", "y", "z", "w"]), "a vector of numbers"),
        "_contentSize" => (has_numbers(&["width", "height"]), "a cc.Size"),
        "_color" | "_fogColor" | "_shadowColor" => (has_numbers(&["r", "g", "b", "a"]), "a cc.Color"),
        "_children" | "_components" | "_materials" | "propertyOverrides" => (value.is_array(), "a list"),
        "_active" | "_enabled" => (value.is_boolean(), "true or false"),
        "_layer" | "_visibility" | "_fov" | "_orthoHeight" | "_near" | "_far" | "_illuminanceHDR" | "_luminanceHDR"
        | "_skyIllumHDR" | "_range" => (is_number(value), "a number"),
        "_mesh" | "_spriteFrame" | "_customMaterial" | "_envmapHDR" => (value.is_object(), "a reference to an asset"),
        _ => return None,
    };
    (!fits && !value.is_null()).then_some(expected)
}

/// Whether it is one that the GPU's floats can hold.
fn is_number(value: &Json) -> bool {
    value.as_f64().is_some_and(|number| (number as f32).is_finite())
}
