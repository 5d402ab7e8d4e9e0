//! What users stored with 0.3.0 opens whole.

use serde_json::{Value as Json, json};
use slicelight::capture::Record;
use slicelight::document::Refusal;
use slicelight::document::recovery::{Journal, Orphan};
use slicelight::options::Setup;

use crate::support::*;

fn stored(name: &str) -> String {
    std::fs::read_to_string(root().join("tests/data/0.3.0").join(name)).unwrap()
}

/// Has the files that the stored ones name.
fn with_inputs() -> Folder {
    let folder = folder();
    folder.write("ENVIRO.DAT", sample_bytes("ps2"));
    folder.solid("storm.png", [200, 20, 30, 255]);
    for (name, half) in [("wall.obj", 1.0), ("circuit.obj", 40.0), ("chunks/a", 1.0), ("engine/a", 1.0)] {
        folder.write(name, wall(half));
    }
    folder
}

fn toml_as_json(text: &str) -> Json {
    serde_json::to_value(text.parse::<toml::Table>().unwrap()).unwrap()
}

/// Fails unless `found` has each value that `expected` has.
#[track_caller]
fn assert_holds(found: &Json, expected: &Json, at: &str) {
    match expected {
        Json::Object(table) => table.iter().for_each(|(key, it)| assert_holds(&found[key], it, &format!("{at}.{key}"))),
        Json::Array(list) => {
            assert_eq!(found.as_array().map(Vec::len), Some(list.len()), "{at}: {found}");
            list.iter().enumerate().for_each(|(index, it)| assert_holds(&found[index], it, at));
        }
        Json::Number(number) => assert_eq!(found.as_f64(), number.as_f64(), "{at}"),
        _ => assert_eq!(found, expected, "{at}"),
    }
}

/// The settings of the stored scene file, as a PNG's record has them.
fn every_setting() -> Json {
    let mut settings = toml_as_json(&stored("scene.toml"));
    settings.as_object_mut().unwrap().remove("version");
    settings["format"] = json!("ps2");
    settings["set"] = json!(["fog.color=0.75,0.5,0.25", "light.color=#403020", "sun.moon=true", "weather.stars=1"]);
    settings["textures"] = json!(["clouds=storm.png"]);
    settings
}

fn settings_of(mut setup: Setup) -> Json {
    setup.map_paths(|path| path.file_name().unwrap().into());
    setup.to_json().unwrap().into()
}

fn png_with_record(folder: &Folder, settings: &Json) -> std::path::PathBuf {
    let record = json!({
        "format": 1, "version": "0.3.0", "adapter": "llvmpipe", "settings": settings, "frame": 0, "inputs": [],
    });
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.add_itxt_chunk("slicelight".into(), record.to_string()).unwrap();
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    folder.write("old.png", bytes)
}

#[test]
fn a_scene_file_keeps_every_key() {
    let (folder, text) = (with_inputs(), stored("scene.toml"));
    let setup = Setup::parse(&slicelight::formats::files(), &folder.path("scene.toml"), &text).unwrap();
    assert_holds(&settings_of(setup), &every_setting(), "scene");
}

#[test]
fn a_scene_file_draws_with_its_values_texture_track_and_shot() {
    let (folder, mut scene) = (with_inputs(), stored("scene.toml").parse::<toml::Table>().unwrap());
    scene.retain(|key, _| ["version", "files", "shot", "size", "set", "textures", "track", "shots"].contains(&key));
    folder.write("scene.toml", scene.to_string());
    let document = folder.open("@scene.toml");
    let values = ["fog.color", "sun.moon", "weather.stars"].map(|name| document.values[name].to_string());
    assert_eq!(values, ["0.75,0.5,0.25", "true", "1"]);
    assert_eq!(document.view().unwrap().time, 2.0);
    let picture = |name: &str| folder.draw(&format!("@{name} --shot chase --size 64x36"));
    let whole = picture("scene.toml");
    for key in ["set", "textures", "track"] {
        let mut less = scene.clone();
        less.remove(key);
        folder.write("less.toml", less.to_string());
        assert!(picture("less.toml") != whole, "{key} changes nothing");
    }
}

#[test]
fn a_values_file_sets_every_field() {
    for (name, variant) in [("console.toml", "ps2"), ("psp.toml", "psp-legends")] {
        let folder = folder();
        folder.write(name, stored(name));
        folder.run(0, &format!("edit ${variant} --from {name} -o new.dat"));
        folder.run(0, "export new.dat -o out");
        assert_holds(&toml_as_json(&folder.text("out/values.toml")), &toml_as_json(&stored(name)), name);
    }
}

#[test]
fn a_journal_restores_its_flags_values_textures_and_shots() {
    let folder = with_inputs();
    let place = folder.path("").display().to_string().replace('\\', "/");
    folder.write("state/unsaved-1-1.json", stored("journal.json").replace("@/", &place));
    let (orphan, mut journal) = (Orphan::find(&folder.path("state")).unwrap(), Journal::new(&folder.path("state")));
    let mut session = orphan.restore(&slicelight::formats::mounts(), &mut journal).unwrap();
    let flags = "@ENVIRO.DAT --shot vista --fov 40 --size 64x36 --texture 1=@storm.png \
        --set fog.color=0.75,0.5,0.25 --set fog.distance=70 --set sun.moon=true";
    assert!(draw(session.document()) == folder.draw(flags));
    assert_eq!(session.edits().names(), "fog.color, fog.distance, sun.moon, texture 1, shot mine");
    assert_eq!(session.edits().shots["mine"].fov, Some(25.0));
    assert!(matches!(session.save(false), Err(Refusal::ChangedOnDisk(_))));
}

#[test]
fn a_png_s_record_keeps_every_setting_and_is_redone() {
    let folder = with_inputs();
    let png = png_with_record(&folder, &every_setting());
    assert_holds(&settings_of(Record::read(&png).unwrap().flags(&png).unwrap()), &every_setting(), "record");

    let settings = json!({
        "files": ["ENVIRO.DAT"], "shot": "sun", "size": "64x36", "samples": 1,
        "set": ["fog.distance=70"], "textures": ["clouds=storm.png"],
    });
    png_with_record(&folder, &settings);
    assert_has(&folder.run(0, "capture --redo old.png -o new.png"), &["0.3.0"]);
    let flags = "@ENVIRO.DAT --shot sun --size 64x36 --set fog.distance=70 --texture clouds=@storm.png";
    assert!(folder.image("new.png") == folder.draw(flags));
}
