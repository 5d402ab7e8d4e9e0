//! JSON values as text.

use serde_json::Value as Json;

/// A value as `--set` takes it.
pub fn plain(value: &Json) -> String {
    match value {
        Json::String(text) => text.clone(),
        Json::Number(number) if number.is_f64() => {
            crate::params::Value::Float(number.as_f64().unwrap_or_default() as f32).to_string()
        }
        Json::Array(items) => items
            .iter()
            .map(plain)
            .collect::<Vec<_>>()
            .join(if items.first().is_some_and(Json::is_string) { ", " } else { "," }),
        other => other.to_string(),
    }
}
