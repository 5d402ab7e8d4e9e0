//! Serialises a [`Setup`] to JSON and to a command line. It goes through serde, so new options are included
//! automatically.

use clap::{ArgAction, Args};
use serde_json::{Map, Value};

use super::Setup;
use crate::diag::{Diagnostic, Result};
use crate::params::Assignment;

impl Setup {
    /// What is set, by its keys in a scene file. `set` and `textures` are lists of `NAME=VALUE`.
    pub fn to_json(&self) -> Result<Map<String, Value>> {
        // By way of text, a 32-bit number keeps its short form.
        let text = serde_json::to_string(self).map_err(Diagnostic::error)?;
        let mut settings: Map<_, _> = serde_json::from_str(&text).map_err(Diagnostic::error)?;
        settings.retain(|_, value| !value.is_null());
        for (key, list) in [("set", &self.scene.set), ("textures", &self.scene.textures)] {
            if !list.is_empty() {
                settings
                    .insert(key.into(), list.iter().map(|given| format!("{}={}", given.name, given.text)).collect());
            }
        }
        Ok(settings)
    }

    /// The reverse of [`Self::to_json`].
    pub fn from_json(mut settings: Map<String, Value>) -> serde_json::Result<Self> {
        let mut list = |key| -> serde_json::Result<Vec<Assignment>> {
            let texts = settings.remove(key).map_or(Ok(Vec::new()), serde_json::from_value::<Vec<String>>)?;
            texts.iter().map(|text| text.parse().map_err(serde::de::Error::custom)).collect()
        };
        let (set, textures) = (list("set")?, list("textures")?);
        let keys = Self::keys();
        if let Some(key) = settings.keys().find(|key| !keys.contains(&key.as_str())) {
            return Err(serde::de::Error::custom(format!("unknown option `{key}`")));
        }
        let mut setup: Self = serde_json::from_value(settings.into())?;
        (setup.scene.set, setup.scene.textures) = (set, textures);
        Ok(setup)
    }

    /// The arguments that give these flags.
    pub fn to_arguments(&self) -> Result<Vec<String>> {
        let (settings, mut arguments) = (Value::from(self.to_json()?), Vec::new());
        for option in Self::augment_args(clap::Command::new("")).get_arguments() {
            let values =
                match settings.pointer(&format!("/{}", option.get_id().as_str().replace('_', "-").replace('.', "/"))) {
                    None | Some(Value::Null | Value::Bool(false)) => continue,
                    Some(Value::Array(list)) if matches!(option.get_action(), ArgAction::Append) => list.as_slice(),
                    Some(value) => std::slice::from_ref(value),
                };
            for value in values {
                let text = spelt(value);
                let Some(long) = option.get_long() else {
                    arguments.push(text);
                    continue;
                };
                let name = option.get_short().map_or_else(|| format!("--{long}"), |short| format!("-{short}"));
                if value.is_boolean() {
                    arguments.push(name);
                } else if text.starts_with('-') && !option.is_allow_hyphen_values_set() {
                    arguments.push(format!("--{long}={text}"));
                } else {
                    arguments.extend([name, text]);
                }
            }
        }
        Ok(arguments)
    }
}

fn spelt(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(components) => components.iter().map(spelt).collect::<Vec<_>>().join(","),
        Value::Object(members) => members.values().map(spelt).collect::<Vec<_>>().join(","),
        _ => value.as_f64().map_or_else(|| value.to_string(), |number| number.to_string()),
    }
}
