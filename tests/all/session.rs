//! Editing: undo, where a save goes, conflicts and recovery.

use slicelight::document::recovery::{Journal, Orphan};
use slicelight::document::{Refusal, Session};
use slicelight::options::ShotSetup;

use crate::support::*;

pub fn open(folder: &Folder, variant: &str, line: &str) -> Session {
    folder.write("E.DAT", sample_bytes(variant));
    Session::open(&slicelight::formats::mounts(), folder.setup(line), None).unwrap()
}

pub fn value(session: &Session, name: &str) -> String {
    session.document().values[name].to_string()
}

fn set(session: &mut Session, name: &str, number: f32) {
    session.set(name, name, &number.into()).unwrap();
    session.end_gesture();
}

pub fn on_disk(folder: &Folder, name: &str) -> String {
    read_enviro(&folder.read("E.DAT")).unwrap().values()[name].to_string()
}

#[test]
fn a_gesture_is_one_step_and_undo_reaches_past_a_save() {
    let folder = folder();
    let mut session = open(&folder, "psp-legends", "@E.DAT");
    (1..=9).for_each(|step| session.set("drag", "fog.end", &(100.0 * step as f32).into()).unwrap());
    session.end_gesture();
    set(&mut session, "fog.start", 5.0);
    session.undo();
    session.undo();
    assert_eq!(
        (value(&session, "fog.end"), session.can_undo(), session.has_unsaved_edits()),
        ("1000".into(), false, false)
    );
    session.redo();
    session.save(false).unwrap();
    assert_eq!(
        (on_disk(&folder, "fog.end"), on_disk(&folder, "fog.start"), session.has_unsaved_edits()),
        ("900".into(), "50".into(), false)
    );
    session.undo();
    session.save(false).unwrap();
    assert!(
        folder.read("E.DAT") == sample_bytes("psp-legends") && folder.read("E.DAT.orig") == sample_bytes("psp-legends")
    );
}

#[test]
fn flags_are_saved_as_edits_and_a_texture_lands_in_its_slot() {
    let folder = folder();
    folder.solid("t.png", [10, 20, 30, 255]);
    let mut session = open(&folder, "ps2", "@E.DAT --set fog.distance=7 --texture 1=@t.png");
    assert!(!session.has_unsaved_edits());
    session.replace_texture("corona", &folder.path("t.png")).unwrap();
    assert!(session.replace_texture("corona", &folder.path("absent.png")).is_err() && session.problem.is_none());
    session.save(false).unwrap();
    folder.run(0, "edit $ps2 --set fog.distance=7 --texture 1=t.png --texture 3=t.png -o expected.dat");
    assert!(folder.read("E.DAT") == folder.read("expected.dat") && !session.has_unsaved_edits());
}

#[test]
fn a_change_on_disk_stops_a_save_until_the_user_chooses() {
    let folder = folder();
    let mut session = open(&folder, "ps2", "@E.DAT");
    set(&mut session, "fog.distance", 7.0);
    folder.run(0, "edit E.DAT --set fog.strength=0.5");
    session.reload();
    assert_eq!([value(&session, "fog.distance"), value(&session, "fog.strength")], ["7", "0.5"]);
    assert!(matches!(session.save(false), Err(Refusal::ChangedOnDisk(_))));
    assert_eq!(on_disk(&folder, "fog.distance"), "1000");
    session.save(true).unwrap();
    assert_eq!([on_disk(&folder, "fog.distance"), on_disk(&folder, "fog.strength")], ["7", "0.5"]);
}

#[test]
fn inferred_and_built_in_environments_need_a_new_file() {
    for line in ["@E.DAT", ""] {
        let folder = folder();
        let mut session = open(&folder, "psp-dominator", line);
        set(&mut session, "fog.end", 7.0);
        assert!(matches!(session.save(false), Err(Refusal::NeedsNewFile(_))));
        assert!(line.is_empty() || session.save_as(&folder.path("E.DAT")).is_err());
        session.save_as(&folder.path("new.dat")).unwrap();
        assert_eq!(read_enviro(&folder.read("new.dat")).unwrap().values()["fog.end"].to_string(), "7");
        assert!(!session.has_unsaved_edits() && folder.read("E.DAT") == sample_bytes("psp-dominator"));
    }
}

#[test]
fn a_save_goes_where_each_value_came_from_and_keeps_the_scene_file_s_comments() {
    let folder = folder();
    let scene = "\u{FEFF}# Dusk\r\nversion = 1\r\nfiles = [ 'E.DAT' ]  # ours\n\r\n[set]\r\n# thick\r\nfog.END   = 300 # metres\r\n";
    folder.write("s.toml", scene);
    let mut session = open(&folder, "psp-legends", "@s.toml");
    set(&mut session, "fog.end", 250.5);
    set(&mut session, "fog.start", 5.0);
    set(&mut session, "water.speed", 2.0);
    session.store_shot("late", ShotSetup { time: Some(9.5), ..ShotSetup::default() });
    session.save(false).unwrap();
    assert_eq!(
        folder.text("s.toml"),
        scene.replace("300", "250.5") + "water.speed = 2.0\r\n\r\n[shots.late]\r\ntime = 9.5\r\n"
    );
    assert_eq!([on_disk(&folder, "fog.end"), on_disk(&folder, "fog.start")], ["1000", "5"]);
    assert!(!session.has_unsaved_edits());
}

#[test]
fn a_saved_scene_file_gives_the_same_picture_from_any_folder() {
    let folder = folder();
    folder.solid("art/t.png", [200, 0, 0, 255]);
    folder.write("art/m.obj", wall(1.0));
    let mut session = open(&folder, "xbox", "@E.DAT @art/m.obj --texture clouds=@art/t.png --size 128x72");
    set(&mut session, "fog.distance", 33.3);
    let expected = folder.draw("@E.DAT @art/m.obj --texture clouds=@art/t.png --size 128x72 --samples 4 --set fog.distance=33.3 --shot vista --time 2");
    session
        .save_scene_as(
            &folder.path("one/s.toml"),
            ShotSetup { from: Some("vista".into()), time: Some(2.0), ..ShotSetup::default() },
        )
        .unwrap();
    assert_has(&folder.text("one/s.toml"), &["version = 1", "\"../art/m.obj\"", "fog.distance = 33.3\n"]);
    assert!(draw(&folder.open("@one/s.toml")) == expected && folder.read("E.DAT") == sample_bytes("xbox"));

    folder.write("one/s.toml", format!("# mine\n{}", folder.text("one/s.toml")));
    session.save_scene_as(&folder.path("two/deep/s.toml"), session.document().setup.scene.opening_shot()).unwrap();
    assert!(
        draw(&folder.open("@two/deep/s.toml")) == expected && folder.text("two/deep/s.toml").starts_with("# mine\n")
    );
}

#[test]
fn unsaved_edits_outlive_their_editor_but_are_not_taken_from_a_running_one() {
    let folder = folder();
    let (mut session, mut journal) = (open(&folder, "ps2", "@E.DAT"), Journal::new(&folder.path("state")));
    set(&mut session, "fog.distance", 7.0);
    journal.record(&mut session).unwrap();
    assert!(Orphan::find(&folder.path("state")).is_none());
    drop((session, journal));
    folder.run(0, "edit E.DAT --set fog.strength=0.5");

    let mut journal = Journal::new(&folder.path("state"));
    let mut restored = Orphan::find(&folder.path("state")).unwrap().restore(&Default::default(), &mut journal).unwrap();
    assert_eq!((value(&restored, "fog.distance"), restored.has_unsaved_edits()), ("7".into(), true));
    assert!(matches!(restored.save(false), Err(Refusal::ChangedOnDisk(_))));
    restored.save(true).unwrap();
    journal.record(&mut restored).unwrap();
    assert_eq!(std::fs::read_dir(folder.path("state")).unwrap().count(), 0);
}

#[test]
fn an_image_is_still_followed_after_a_save() {
    let folder = folder();
    folder.solid("t.png", [10, 20, 30, 255]);
    let mut session = open(&folder, "ps2", "@E.DAT --texture 1=@t.png");
    session.save(false).unwrap();
    folder.solid("t.png", [200, 20, 30, 255]);
    session.reload();
    assert!(session.has_unsaved_edits());
    session.save(false).unwrap();
    folder.run(0, "edit $ps2 --texture 1=t.png -o expected.dat");
    assert!(folder.read("E.DAT") == folder.read("expected.dat") && !session.has_unsaved_edits());
}

#[test]
fn a_copy_is_saved_over_and_the_scene_comes_to_name_it() {
    let folder = folder();
    folder.write("E.DAT", sample_bytes("psp-dominator"));
    Session::open(&slicelight::formats::mounts(), folder.setup("@E.DAT"), None)
        .unwrap()
        .save_scene_as(&folder.path("s.toml"), ShotSetup::default())
        .unwrap();
    let mut session = Session::open(&slicelight::formats::mounts(), folder.setup("@s.toml"), None).unwrap();
    set(&mut session, "fog.end", 7.0);
    session.save_as(&folder.path("copy.dat")).unwrap();
    assert!(session.has_unsaved_edits());
    set(&mut session, "fog.end", 8.0);
    session.save(false).unwrap();
    assert!(!session.has_unsaved_edits() && folder.read("E.DAT") == sample_bytes("psp-dominator"));
    assert_eq!(
        value(&Session::open(&slicelight::formats::mounts(), folder.setup("@s.toml"), None).unwrap(), "fog.end"),
        "8"
    );
}

#[test]
fn save_scene_as_keeps_what_a_text_editor_wrote() {
    let folder = folder();
    let path = folder.path("s.toml");
    let good = "files = ['E.DAT']\n[set]\nfog.end = 300\n";
    let edits = ["files = ['E.DAT', 'absent.obj']\n", "files = ['E.DAT'\n", "files = ['E.DAT']\ntime = 4\n"];
    for (edit, is_reloaded) in edits.into_iter().flat_map(|edit| [(edit, false), (edit, true)]) {
        folder.write("s.toml", good);
        let mut session = open(&folder, "psp-legends", "@s.toml");
        set(&mut session, "fog.start", 5.0);
        folder.write("s.toml", edit);
        if is_reloaded {
            session.reload();
        }
        assert_has(&session.save_scene_as(&path, ShotSetup::default()).unwrap_err().message, &["changed on disk"]);
        session.reload();
        let shown = session.document().values.clone();
        session.save_scene_as(&folder.path("other.toml"), ShotSetup::default()).unwrap();
        assert!(folder.open("@other.toml").values == shown && folder.text("s.toml") == edit, "{edit}");
    }
    // One that never opened is not replaced by the built-in scene.
    folder.write("s.toml", edits[1]);
    assert!(open(&folder, "ps2", "@s.toml").save_scene_as(&path, ShotSetup::default()).is_err());
    assert_eq!(folder.text("s.toml"), edits[1]);

    folder.write("s.toml", good);
    let mut session = open(&folder, "psp-legends", "@s.toml");
    set(&mut session, "fog.start", 5.0);
    session.save_scene_as(&path, ShotSetup::default()).unwrap();
    assert_has(&folder.text("s.toml"), &["fog.end = 300", "fog.start = 5"]);
}

#[test]
fn no_write_replaces_an_input_or_another_kind_or_takes_another_kind_s_name() {
    let folder = folder();
    folder.solid("sky.png", [1, 2, 3, 255]);
    folder.write("other.dat", sample_bytes("ps2"));
    folder.write("notes.dat", "These are somebody's notes, which happen to have the same extension.");
    folder.write("Cargo.toml", "[package]\nname = 'game'\n");
    folder.write("E.DAT", sample_bytes("ps2"));
    let scene = "files = ['E.DAT']\n[textures]\nclouds = 'sky.png'\n";
    folder.write("s.toml", scene);
    let mut session =
        Session::open(&slicelight::formats::mounts(), folder.setup("@s.toml"), Some(folder.path("other.dat"))).unwrap();
    set(&mut session, "fog.distance", 7.0);
    let contents = || Vec::from_iter(folder.names().into_iter().map(|name| (folder.read(&name), name)));
    let before = contents();
    for (name, reason) in [("look.toml", ".dat"), ("look.PNG", ".dat"), ("other.dat", "inputs"), ("notes.dat", "text")]
    {
        assert_has(&session.save_as(&folder.path(name)).unwrap_err().message, &[reason]);
    }
    for (name, reason) in [("look.dat", ".toml"), ("Cargo.toml", "another program")] {
        assert_has(&session.save_scene_as(&folder.path(name), ShotSetup::default()).unwrap_err().message, &[reason]);
    }
    for (name, reason) in [("look.jpg", ".png"), ("E.DAT", ".png"), ("sky.png", "inputs")] {
        assert_has(&session.export_texture(1, &folder.path(name)).unwrap_err().message, &[reason]);
    }
    assert!(contents() == before);

    session.save_scene_as(&folder.path("s.toml"), ShotSetup::default()).unwrap();
    assert_eq!(folder.text("s.toml.orig"), scene);
    (0..2).for_each(|slot| _ = session.export_texture(slot, &folder.path("again.png")).unwrap());
}
