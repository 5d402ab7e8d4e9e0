//! A description as text for people.

use std::fmt::Write;

use serde_json::Value as Json;

use crate::asset::plain_text::plain;

pub fn render(description: &Json) -> String {
    let mut text = String::new();
    object(&mut text, description, "");
    text
}

fn is_list(value: &Json) -> bool {
    value.get(0).is_some_and(Json::is_object)
}

fn object(text: &mut String, description: &Json, indent: &str) {
    let entries = || {
        description.as_object().into_iter().flatten().filter(|(_, value)| {
            !value.is_null() && !value.is_object() && value.as_array().is_none_or(|items| !items.is_empty())
        })
    };
    for (key, value) in entries().filter(|(_, value)| !is_list(value)) {
        _ = writeln!(text, "{indent}{key}: {}", plain(value));
    }
    for (key, items) in entries().filter(|(_, value)| is_list(value)) {
        _ = writeln!(text, "{}{indent}{key}:", if indent.is_empty() { "\n" } else { "" });
        let indent = format!("{indent}  ");
        for (index, item) in items.as_array().into_iter().flatten().enumerate() {
            if let Some(lines) = crate::formats::all().find_map(|format| format.bundle_format()?.item_lines(key, item))
            {
                for line in lines {
                    _ = writeln!(text, "{indent}{line}");
                }
                continue;
            }
            match key.as_str() {
                "params" => param(text, item, &indent),
                "tracks" | "cars" | "files" | "archives" | "scenes" | "prefabs" | "materials" | "effects"
                    if item["path"].is_string() && item["passes"].is_null() =>
                {
                    _ = writeln!(text, "{indent}{}", plain(&item["path"]))
                }
                "lights" if item["map_name"].is_string() => {
                    let [id, map, params] = ["id", "map_name", "params_id"].map(|key| plain(&item[key]));
                    let place = |axis: usize| item["position"][axis].as_f64();
                    let at = place(0).zip(place(1)).map(|(x, y)| format!(" at {x:.0}, {y:.0}")).unwrap_or_default();
                    _ = writeln!(text, "{indent}{id:<6}{map}{at}; parameters {params}")
                }
                "animations" => {
                    _ = writeln!(text, "{indent}{index}  {}  ({} s)", plain(&item["name"]), plain(&item["seconds"]))
                }
                "registers" => {
                    _ = writeln!(text, "{indent}{:<10}{}", plain(&item["registers"]), plain(&item["holder"]))
                }
                "mapping" => {
                    let [state, value, origin, becomes] =
                        ["state", "value", "origin", "becomes"].map(|key| plain(&item[key]));
                    _ = writeln!(text, "{indent}{state:<21} {value:<23} {origin:<8} -> {becomes}");
                }
                "textures" => {
                    let [slot, role, name, width, height, format] =
                        ["slot", "role", "name", "width", "height", "format"].map(|key| plain(&item[key]));
                    _ = writeln!(
                        text,
                        "{indent}{slot}  {role:<10}  {name:<14}  {:<9}  {format:<6}  at 0x{:X}",
                        format!("{width}x{height}"),
                        item["offset"].as_u64().unwrap_or(0)
                    );
                }
                _ => {
                    text.push_str(if index > 0 { "\n" } else { "" });
                    object(text, item, &indent);
                }
            }
        }
    }
}

fn param(text: &mut String, param: &Json, indent: &str) {
    let [name, value, unit, kind, help] = ["name", "value", "unit", "type", "help"].map(|key| plain(&param[key]));
    let option = param["value"].as_u64().and_then(|index| param["options"].get(index as usize));
    let (value, kind) = option.map_or((value, kind), |option| (plain(option), plain(&param["options"])));
    let (offset, known) = match param["offset"].as_u64() {
        Some(offset) => (
            format!("0x{offset:03X}  "),
            format!("; offset {}, formula {}", plain(&param["confidence"]), plain(&param["formula"])),
        ),
        None => Default::default(),
    };
    _ = writeln!(
        text,
        "{indent}{offset}{name} = {}  ({kind}{known})\n{indent}{}  {help}",
        format!("{value} {unit}").trim_end(),
        " ".repeat(offset.len())
    );
    if let Some(keys) = param["keys_text"].as_str() {
        _ = writeln!(text, "{indent}  keys: {keys}");
    }
}
