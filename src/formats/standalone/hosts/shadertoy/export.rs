//! The JSON that Shadertoy exports, and that of its API, which has other names for the same things.

use std::path::PathBuf;

use serde_json::Value as Json;

use super::media::{Media, Wanted};
use super::{BUFFERS, CUBE, Channel, Content, IMAGE, Project, Tab, sampler};
use crate::asset::InputFile;
use crate::diag::{Diagnostic, Report, Result};
use crate::formats::standalone::stage::Sources;

fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The first of `keys` that holds text.
fn text<'a>(object: &'a Json, keys: &[&str]) -> &'a str {
    keys.iter().find_map(|key| object[key].as_str()).unwrap_or_default()
}

/// The shader that `--effect` names, or the only one.
fn choose<'a>(json: &'a Json, wanted: Option<&str>) -> Result<&'a Json> {
    let list = json.get("shaders").unwrap_or(json);
    let all = if list.is_array() { items(list) } else { std::slice::from_ref(list) };
    let all: Vec<_> = all.iter().map(|shader| shader.get("Shader").unwrap_or(shader)).collect();
    let names = || all.iter().map(|shader| text(&shader["info"], &["name", "id"]));
    match (wanted, &all[..]) {
        (None, [only]) => Ok(only),
        (None, _) => Err(Diagnostic::error(format!("the file has {} shaders", all.len()))
            .help(format!("choose one with --effect: {}", Vec::from_iter(names().take(20)).join(", ")))),
        (Some(wanted), _) => {
            let is_meant = |shader: &&Json| ["name", "id"].iter().any(|key| shader["info"][key] == wanted);
            all.iter().copied().find(is_meant).ok_or_else(|| Diagnostic::unknown("shader", wanted, names()))
        }
    }
}

pub fn read(sources: Sources, input: &InputFile, report: &mut Report) -> Result<Project> {
    let (library, source) = (sources.library, input.text());
    let error = |message: &str| Diagnostic::error(message).in_file(&input.path);
    let json = serde_json::from_str(&source).map_err(|error| Diagnostic::json(&error, &input.path, &source))?;
    let shader = choose(&json, sources.request.options.effect.as_deref()).map_err(|it| it.in_file(&input.path))?;
    let of_type = |ty: &'static str| items(&shader["renderpass"]).iter().filter(move |pass| pass["type"] == ty);
    // A tab's lines count from its own start, as on the site.
    let code = |name: &str, pass: &Json| -> Result<_> {
        let path = PathBuf::from(format!("{}#{name}", input.path.display()));
        Ok(library.chunk(library.add(&path, text(pass, &["code"]).into())?, None))
    };
    let mut buffers: Vec<_> = of_type("buffer").collect();
    if buffers.len() > BUFFERS.len() {
        return Err(error("the shader has more than 4 buffers"));
    }
    let letter = |pass: &Json| text(pass, &["name"]).chars().last().and_then(|last| "ABCD".find(last));
    buffers.sort_by_key(|pass| letter(pass));
    let are_lettered = buffers.iter().map(|pass| letter(pass)).is_sorted_by(|a, b| a < b);
    let name = |(index, pass)| (BUFFERS[letter(pass).filter(|_| are_lettered).unwrap_or(index)], pass);
    let cube = of_type("cubemap").next().map(|pass| (CUBE, pass));
    let buffers: Vec<_> = buffers.into_iter().enumerate().map(name).chain(cube).collect();
    let image = of_type("image").next().ok_or_else(|| error("the shader has no Image tab"))?;

    let mut tabs = Vec::new();
    for (name, pass) in buffers.iter().copied().chain([(IMAGE, image)]) {
        let unbound = Channel { content: Content::Media(Media::unbound()), sampler: sampler("", "") };
        let mut channels = [(); 4].map(|()| Some(unbound.clone()));
        for given in items(&pass["inputs"]) {
            let channel = given["channel"].as_u64().and_then(|number| channels.get_mut(number as usize));
            let channel = channel.ok_or_else(|| error(&format!("an input of {name} has no channel from 0 to 3")))?;
            let (states, kind) = (&given["sampler"], text(given, &["ctype", "type"]));
            let source = text(given, &["filepath", "src"]);
            let is_on = |key| states[key] == true || states[key] == "true";
            let writes_it = |pass: &Json| items(&pass["outputs"]).iter().any(|output| output["id"] == given["id"]);
            let is_drawn_cube = cube.is_some_and(|(_, pass)| writes_it(pass) || source.ends_with("cubemap00.png"));
            let content = if kind == "cubemap" && is_drawn_cube {
                Content::Buffer(CUBE)
            } else if kind == "buffer" {
                let by_preview = (0..4).find(|index| source.ends_with(&format!("buffer0{index}.png")));
                let found = buffers.iter().find(|(_, pass)| writes_it(pass));
                let found =
                    found.or_else(|| buffers.iter().find(|(name, _)| Some(*name) == by_preview.map(|it| BUFFERS[it])));
                found.map_or(unbound.content.clone(), |(name, _)| Content::Buffer(name))
            } else {
                let wanted = Wanted { kind, source, vflip: is_on("vflip"), srgb: is_on("srgb") };
                Content::Media(Media::load(library.files, &input.path, &wanted, report)?)
            };
            *channel = Some(Channel { content, sampler: sampler(text(states, &["filter"]), text(states, &["wrap"])) });
        }
        tabs.push(Tab { name, code: code(name, pass)?, channels });
    }
    let common = of_type("common").next().map(|pass| code("Common", pass)).transpose()?;
    Ok(Project { common, tabs, shown: IMAGE })
}
