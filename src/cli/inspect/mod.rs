//! `slicelight inspect`. Each kind of file is described as JSON, and the text form is printed from that.

mod text;

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use crate::asset::{GameItem, InputFile, MaterialFiles, Reader, describe};
use crate::codecs::picture;
use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::formats;
use crate::options::Setup;
use crate::shader::Library;
use crate::stages::ItemKind;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print JSON, which also holds each pass's WGSL
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(files: &Files, Arguments { json, setup }: Arguments, report: &mut Report) -> Result<()> {
    report.strict = setup.scene.strict;
    let lone = match &setup.scene.files[..] {
        [path] if setup.scene.set.is_empty() => describe_file(files, path, &setup, json, report)?,
        [_, _, ..] if setup.scene.set.is_empty() => {
            let bundles: Option<Vec<_>> =
                setup.scene.files.iter().map(|path| super::read_bundle(files, path, setup.scene.format)).collect();
            bundles.map(|bundles| describe_bundles(&bundles, &setup, report)).transpose()?.flatten()
        }
        _ => None,
    };
    let description = match lone {
        Some(description) => description,
        None => describe_scene(&Document::open(files, setup, report)?),
    };
    if json { super::print_json(&description) } else { super::print(text::render(&description)) }
}

/// `None` for a scene file, which is described with all that it names.
fn describe_file(files: &Files, path: &Path, setup: &Setup, json: bool, report: &mut Report) -> Result<Option<Json>> {
    if let Some(listing) = describe_contents(files, path)? {
        return Ok(Some(listing));
    }
    let input = formats::read(files, path)?;
    if let Some(describe) = input.format.describe {
        return describe(files, &input, setup, report).map(Some);
    }
    Ok(Some(match input.format.reader {
        Reader::Model { .. } => {
            let model = input.model(files, &setup.model_request(), report)?.play(setup.scene.animation.as_deref())?;
            let is_scene = model.setting.is_some();
            let mut entry = describe::model(&model.frozen(setup.scene.time.unwrap_or_default()));
            if is_scene {
                // Its lights are among its parameters.
                entry["lights"] = Json::Null;
                describe::extend(&mut entry, describe_scene(&Document::open(files, setup.clone(), report)?));
            }
            entry
        }
        Reader::Material(source) => {
            let files =
                MaterialFiles { library: &Library::new(files), inputs: &[&input], request: &setup.compile_request() };
            source.describe(files, json, report)?
        }
        Reader::Track(_) => input.track(files, report)?.describe(),
        Reader::Image => {
            let image = picture::decode_any(path, &input.bytes, true)?;
            json!({"kind": "texture", "width": image.width(), "height": image.height()})
        }
        Reader::Bundle(_) => return describe_bundles(&[input], setup, report),
        Reader::Environment(_) | Reader::Tables(_) | Reader::Scene | Reader::Container(_) | Reader::Part(..) => {
            return Ok(None);
        }
    }))
}

/// A game's tracks and cars, a project's scenes and materials, or else a container's files. `None` for anything else.
fn describe_contents(files: &Files, path: &Path) -> Result<Option<Json>> {
    let (path, container) = (&files.as_stored(path), files.container(path)?);
    let image = container.as_ref().and_then(|mount| mount.summary());
    if let Some(game) = formats::find_game(files, path) {
        let items = |items: &[GameItem]| -> Vec<_> {
            items.iter().map(|item| json!({"name": item.name, "path": item.path.display().to_string()})).collect()
        };
        return Ok(Some(json!({
            "kind": "game", "format": game.platform, "image": image, "tracks": items(&game.tracks), "cars": items(&game.cars),
        })));
    }
    let Some(container) = container else {
        return Ok(formats::ProjectListing::of(files, path).map(|project| project.describe()));
    };
    let entry = |file: &PathBuf| json!({"name": file.strip_prefix(path).unwrap_or(file).display().to_string(), "path": file.display().to_string()});
    let listed = Vec::from_iter(files.mounted_below(path).iter().flatten().map(entry));
    let mut description = json!({"kind": container.noun(), "image": image, "files": listed});
    if let parts @ [_, ..] = &container.parts()[..] {
        description["archives"] = parts.iter().map(entry).collect();
    }
    if let count @ 1.. = container.unlisted() {
        description["unlisted"] = count.into();
    }
    Ok(Some(description))
}

/// `None` unless they are bundles of one format.
fn describe_bundles(inputs: &[InputFile], setup: &Setup, report: &mut Report) -> Result<Option<Json>> {
    let format = inputs[0].format.bundle_format().filter(|_| inputs.iter().all(|input| input.is(inputs[0].format)));
    format.map(|format| format.describe(inputs, setup.compile.technique.as_deref(), report)).transpose()
}

fn describe_scene(document: &Document) -> Json {
    let graph = document.graph();
    let files: Vec<_> = document.setup.scene.files.iter().map(|path| path.display().to_string()).collect();
    let mapped =
        graph.user_mappings().into_iter().map(|mapping| json!({"title": mapping.title, "mapping": mapping.rows}));
    let names = |kind| Vec::from_iter(document.outline.items.iter().filter(|it| it.kind == kind).map(|it| &it.key));
    let mut entry = json!({
        "kind": "scene", "stage": document.stage, "format": document.environment.format_name(), "files": files,
        "nodes": names(ItemKind::Node), "lights": names(ItemKind::Light), "materials": names(ItemKind::Material),
        "shots": document.shot_names(), "lap_seconds": graph.route.as_ref().map(|route| route.duration()),
        "params": describe::params_at(&document.params, &document.values, document.hour()),
        "passes": mapped.collect::<Vec<_>>(), "stand_ins": document.bundles.stand_ins,
    });
    describe::add_clips(&mut entry, &document.playback);
    entry
}
