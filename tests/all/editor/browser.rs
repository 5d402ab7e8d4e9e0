use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex};

use slicelight::document::Session;
use slicelight::editor::{Editor, Errand};
use slicelight::files::{EntryKind, Mount};

use super::*;
use crate::burnout::generate::{self, Circuit, Platform};

fn search(window: &mut Window, words: &str) {
    press(window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(words.into()));
    window.run();
}

#[test]
fn a_disc_image_is_browsed_searched_and_remembered() {
    let folder = folder();
    generate::write_game(Platform::Ps2, &folder.path("game"), &Circuit::new(8, 100).track());
    crate::discs::images::iso(&folder, "game", "disc.iso", "");
    folder.write("notes.txt", "");
    let mut window = window(&folder, "ps2", "@E.DAT");
    press(&mut window, Modifiers::COMMAND, Key::O);
    assert!(has(&window, "game") && !has(&window, "notes.txt"));
    click(&mut window, "disc.iso");
    click(&mut window, "disc.iso");
    assert!(has(&window, "US/C3_V1") && has(&window, "TRACKS"));
    search(&mut window, "comp BGV");
    key(&mut window, Key::Enter);
    assert_has(&command(&window), &["disc.iso", "CAR1.BGV"]);

    let mut next = super::window(&folder, "ps2", "");
    press(&mut next, Modifiers::COMMAND, Key::O);
    click(&mut next, "disc.iso");
    key(&mut next, Key::ArrowDown);
    key(&mut next, Key::Enter);
    assert!(next.state().session.document().track.is_some());
}

/// 100,000 models in one folder. Reading one waits for the lock.
#[derive(Debug)]
struct Crowd(Arc<Mutex<()>>);

impl Mount for Crowd {
    fn read(&self, _: &Path) -> std::io::Result<Vec<u8>> {
        drop(self.0.lock());
        Ok(wall(1.0).into())
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        let is_model = path.extension().is_some_and(|extension| extension == "obj");
        is_model.then_some(EntryKind::File).or((path == "").then_some(EntryKind::Folder))
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        (0..if folder == "" { 100_000 } else { 0 }).map(|number| format!("m{number:05}.obj").into()).collect()
    }
}

#[test]
fn of_100_000_entries_only_those_in_view_are_laid_out_and_a_slow_file_freezes_nothing() {
    let (folder, gate) = (folder(), Arc::new(Mutex::new(())));
    let root = slicelight::files::identity(&folder.path("crowd"));
    let mounts = slicelight::formats::mounts().with(&root, Crowd(Arc::clone(&gate)));
    let session = Session::open(&mounts, folder.setup("--shape cube"), None).unwrap();
    let mut window =
        crate::panels::around(Editor::new(session, &folder.path("state"), || ()).unwrap(), [1200.0, 800.0]);
    window.state_mut().browse_in(Errand::Open, &root);
    window.run();
    assert!(has(&window, "100000 found") && (10..60).contains(&window.query_all_by_label_contains(".obj").count()));
    search(&mut window, "9999");
    assert!(has(&window, "19 found"));

    window.state_mut().patience = std::time::Duration::ZERO;
    let closed = gate.lock().unwrap();
    window.key_press(Key::Enter);
    window.key_press(Key::B);
    window.run_steps(12);
    assert!(has(&window, "Opening") && window.state().compare == slicelight::editor::Compare::Off);
    drop(closed);
    // The key that was pressed meanwhile acts afterwards.
    wait_for("the model", || {
        window.step();
        window.state().compare == slicelight::editor::Compare::Wipe
    });
    assert_has(&window.state().title(), &["m09999.obj"]);
}

#[test]
fn a_located_folder_gives_the_missing_textures_now_and_in_later_runs() {
    let folder = folder();
    folder.write("models/a.obj", format!("mtllib a.mtl\nusemtl skin\n{}", wall(1.0)));
    folder.write("models/a.mtl", "newmtl skin\nKd 1 1 1\nmap_Kd skin.png\n");
    folder.solid("far/away/skin.png", [0, 255, 0, 255]);
    let mut window = window(&folder, "ps2", "@models/a.obj --view base-color");
    click(&mut window, "Locate…");
    enter(&mut window, &folder.path("far/away").display().to_string());
    for window in [window, super::window(&folder, "ps2", "@models/a.obj --view base-color")] {
        assert!(!has(&window, "Locate…") && window.state().session.warnings.is_empty());
        assert_eq!(middle(&folder.draw(command(&window).strip_prefix("capture").unwrap())), [0.0, 255.0, 0.0]);
    }
    toy(&folder);
    assert!(!command(&super::window(&folder, "ps2", "@toy.gltf")).contains("-I"));
}

#[test]
fn a_first_file_that_fails_shows_its_error_and_no_other_scene() {
    let folder = folder();
    folder.write("a.obj", "v 1 2 3\nf 1 2 9\n");
    let mut window = window(&folder, "ps2", "@a.obj");
    assert!(has(&window, "a.obj did not open") && has(&window, "a.obj:2") && !has(&window, "fog."));
    assert_has(&window.state().title(), &["a.obj (not opened)"]);
    drop_file(&mut window, folder.write("b.obj", wall(1.0)));
    assert!(!has(&window, "did not open") && window.state().title().ends_with("b.obj - Slicelight"));
}

#[test]
fn the_start_screen_opens_each_shipped_scene_and_a_recent_file() {
    let folder = folder();
    toy(&folder);
    drop(window(&folder, "ps2", "@toy.gltf"));
    let mut window = window(&folder, "ps2", "");
    for card in ["Noon", "Sunset", "Night", "Fog", "Effects", "toy.gltf"] {
        window.state_mut().show_start_screen();
        window.run();
        window.query_all_by_label(card).last().unwrap().click();
        window.run();
        let said = window.state_mut().take_messages().concat();
        assert!(said.starts_with("opened") && window.state().session.warnings.is_empty(), "{card}: {said}");
    }
    window.state_mut().show_start_screen();
    key(&mut window, Key::Num2);
    assert!(!has(&window, "Browse files"));
}

#[test]
fn a_search_puts_the_whole_name_first() {
    let folder = folder();
    ["a_car.obj", "car.obj", "cart.obj"].into_iter().for_each(|name| _ = folder.write(name, wall(1.0)));
    let mut window = window(&folder, "ps2", "@E.DAT");
    press(&mut window, Modifiers::COMMAND, Key::O);
    search(&mut window, "car");
    key(&mut window, Key::Enter);
    assert!(window.state().session.document().setup.scene.files.contains(&folder.path("car.obj")));
}
