//! What `relight` writes, and that the preview is the same.

use egui_kittest::kittest::Queryable;
use glam::Vec3;
use slicelight::document::Session;

use super::Game;
use super::generate::{Circuit, Machine, Mesh, Platform};
use super::read::{platforms, try_read, varied};
use crate::discs::images;
use crate::support::*;

const FILES: [&str; 4] = ["static.dat", "streamed.dat", "Gamedata.bgd", "enviro.dat"];

fn dusk(platform: Platform) -> &'static str {
    match platform.machine() {
        Machine::Psp => {
            "--set light.direction=0.9,-0.3,0.3 --set light.diffuse=0.6,0.3,0.1 --set light.ambient=0.2,0.2,0.3"
        }
        _ => "--set light.direction=0.9,-0.3,0.3 --set light.color=0.8,0.4,0.15",
    }
}

/// One of the track's files, as it is in the game and in the folder `output`.
fn before_and_after(game: &Game, name: &str, output: &str) -> [Vec<u8>; 2] {
    let file = game.file(name);
    [game.folder.read(&file), game.folder.read(&format!("{output}/{}", file.rsplit('/').next().unwrap()))]
}

#[test]
fn with_no_edit_of_the_light_no_byte_changes() {
    for platform in platforms() {
        let game = Game::new(platform, &varied());
        game.folder.run(0, &format!("relight {} -o out", game.track));
        for name in FILES {
            let [before, after] = before_and_after(&game, name, "out");
            assert!(before == after, "{platform:?} {name}");
        }
    }
}

#[test]
fn only_colours_tints_and_probes_change() {
    for platform in platforms() {
        let game = Game::new(platform, &varied());
        game.folder.run(0, &format!("relight {} {} -o out", game.track, dusk(platform)));
        // The generator's own bytes for the same track in black and in white tell where light is stored.
        let [black, white] = [0.0, 1.0].map(|light| Game::new(platform, &varied().with_all_light(light)));
        for name in &FILES[..3] {
            let [before, after] = before_and_after(&game, name, "out");
            let [black, white] = [&black, &white].map(|it| it.folder.read(&it.file(name)));
            assert_eq!(before.len(), after.len());
            assert!((before == after) == (*name == "Gamedata.bgd"), "{platform:?} {name}");
            let stray = (0..before.len()).find(|&at| before[at] != after[at] && black[at] == white[at]);
            assert_eq!(stray, None, "{platform:?} {name}");
        }
        let [old, new] = [&game.track[1..], "out"].map(|name| try_read(&game.folder.path(name)).unwrap().0);
        let is_console = platform.machine() != Machine::Psp;
        assert_eq!(old.units[0].instances[0].tint != new.units[0].instances[0].tint, is_console, "{platform:?}");
        assert_eq!(old.units[0].probes != new.units[0].probes, is_console, "{platform:?}");
    }
}

#[test]
fn the_preview_is_what_is_written() {
    for platform in Platform::FIRST {
        let game = Game::new(platform, &Circuit::new(8, 600).track());
        let (folder, edit) = (&game.folder, format!("{} {}", game.track, dusk(platform)));
        folder.run(0, &format!("relight {edit} -o game/{}", platform.path("Tracks/US/NEW").display()));
        for shot in ["chase", "tunnel", "vista"] {
            let picture = |line: &str| folder.draw(&format!("{line} {} --shot {shot}", game.car));
            let written = picture(&format!("@game/{}", platform.path("Tracks/US/NEW").display()));
            assert_eq!(
                differing(&picture(&format!("{edit} --set track.relight=true")), &written, 1),
                [],
                "{platform:?} {shot}"
            );
            assert!(differing(&picture(&edit), &written, 8).len() > 1000, "{platform:?} {shot}");
        }
    }
}

#[test]
fn at_night_a_tunnel_keeps_its_lamps_and_the_ground_under_a_building_has_none() {
    let (circuit, mut track) = (Circuit::new(8, 600), Circuit::new(8, 600).track());
    // A ledge, whose underside is a roof to the ground within the building.
    let (centre, half) = circuit.building(0).unwrap();
    track.units[0].fine.push(Mesh::cuboid(
        Circuit::BUILDING,
        1,
        centre.with_y(centre.y - half.y + 2.5),
        half.with_y(0.2) + 0.1,
    ));
    let game = Game::new(Platform::Xbox, &track);
    let night = "--set light.color=0.1,0.1,0.1 --set fog.color=0,0,0 --set paint.zenith=0,0,0";
    game.folder.run(0, &format!("relight {} {night} -o out", game.track));
    let [old, new] = [&game.track[1..], "out"].map(|name| try_read(&game.folder.path(name)).unwrap().0);
    let kept = |unit: usize, mesh: usize, place: Vec3| {
        let [old, new] = [&old, &new].map(|track| &track.units[unit].fine[mesh]);
        let vertex =
            (0..old.positions.len()).min_by_key(|&it| (100.0 * old.positions[it].distance(place)) as u32).unwrap();
        f32::from(new.colors[vertex][1]) / f32::from(old.colors[vertex][1])
    };
    assert!(kept(4, 0, circuit.ground(4.5, 0.0)) > 0.9);
    assert!(kept(0, 1, circuit.ground(0.5, 16.0)) < 0.3);
}

#[test]
fn an_edited_file_is_relit_from_its_original_and_only_once() {
    let game = Game::new(Platform::Xbox, &varied());
    let (folder, track, edit) = (&game.folder, &game.track, dusk(game.platform));
    folder.run(0, &format!("relight {track} {edit} -o direct"));
    folder.run(0, &format!("edit {} {edit}", game.file("enviro.dat")));
    folder.run(0, &format!("relight {track} -o later"));
    folder.run(0, "relight later -o again");
    for name in FILES {
        let [direct, later, again] = ["direct", "later", "again"].map(|it| folder.read(&format!("{it}/{name}")));
        assert!(direct == later && later == again, "{name}");
    }
    assert_eq!(["direct", "later"].map(|name| count_files(folder, name)), [4, 5]);

    // Copied over its source, it lies beside an original that no longer tells its light.
    for name in FILES.into_iter().chain(["enviro.dat.baked"]) {
        folder.write(&game.file(name), folder.read(&format!("later/{name}")));
    }
    assert!(!folder.open(track).needs_relight());
    folder.run(0, &format!("relight {track} -o back"));
    assert!(folder.read("back/streamed.dat") == folder.read("later/streamed.dat"));
}

#[test]
fn an_edited_copy_of_an_image_is_relit_from_the_light_of_its_source() {
    let game = Game::new(Platform::Xbox, &varied());
    let (folder, edit, track) = (&game.folder, dusk(game.platform), super::generate::TRACK);
    images::iso(folder, "game", "a.iso", "");
    folder.run(0, &format!("relight a.iso/{track} {edit} -o direct.iso"));
    folder.run(0, &format!("edit a.iso/{track}/enviro.dat --set fog.strength=0.1 -o fog.iso"));
    assert_eq!(folder.names(), ["a.iso", "direct.iso", "fog.iso", "game"]);

    folder.run(0, &format!("edit a.iso/{track}/enviro.dat --set light.color=0,1,0 -o b.iso"));
    folder.run(0, &format!("edit b.iso/{track}/enviro.dat {edit} -o c.iso"));
    assert!(folder.open(&format!("@c.iso/{track}")).needs_relight());
    folder.run(0, &format!("relight c.iso/{track} -o later.iso"));
    assert!(folder.read("later.iso") == folder.read("direct.iso"));
    assert!(!folder.open(&format!("@later.iso/{track}")).needs_relight());

    let mut session =
        Session::open(&slicelight::formats::mounts(), folder.setup(&format!("@a.iso/{track}")), None).unwrap();
    session.set("drag", "light.color", &[0.2, 0.1, 0.1].into()).unwrap();
    assert_has(&session.save_as(&folder.path("saved.iso")).unwrap(), &["until Bake the light"]);
    session.set("again", "light.color", &[0.3, 0.1, 0.1].into()).unwrap();
    session.save(false).unwrap();
    assert!(session.document().needs_relight());
}

#[test]
fn a_copy_of_an_image_holds_the_same_relit_files_and_differs_nowhere_else() {
    let game = Game::new(Platform::Xbox, &varied());
    let (folder, edit) = (&game.folder, dusk(game.platform));
    images::iso(folder, "game", "a.iso", "");
    images::xiso(folder, "game", "x.iso", 0);
    folder.run(0, &format!("relight {} {edit} -o out", game.track));
    for image in ["a.iso", "x.iso"] {
        let mut expected = folder.read(image);
        for name in FILES {
            let [before, after] = before_and_after(&game, name, "out");
            let start = (0..expected.len()).step_by(2048).find(|&at| expected[at..].starts_with(&before)).unwrap();
            expected[start..start + after.len()].copy_from_slice(&after);
        }
        folder.run(0, &format!("relight {image}/tracks/us/c3_v1 {edit} -o new-{image}"));
        assert!(folder.read(&format!("new-{image}")) == expected, "{image}");
        assert_has(&folder.run(2, &format!("relight {image}/tracks/us/c3_v1 {edit} -o {image}")), &["in place"]);
    }
}

#[test]
fn nothing_is_lost_in_the_output_folder() {
    let game = Game::new(Platform::Xbox, &varied());
    let (folder, relight) = (&game.folder, format!("relight {} {}", game.track, dusk(game.platform)));
    Circuit::new(9, 100).track().write(Platform::Xbox, &folder.path(""), "other");
    folder.run(0, &format!("{relight} -o edited"));
    folder.run(0, &format!("{relight} -o edited"));
    super::generate::write_game(Platform::Xbox, &folder.path("copy"), &varied());
    folder.run(0, "edit edited/enviro.dat --set fog.strength=0.1");
    let state =
        || Vec::from_iter(files_below(&folder.path(""), "dat").into_iter().map(|it| std::fs::read(it).unwrap()));
    let before = state();
    for (output, said) in [
        (&*game.track, "never relit in place"),
        ("other", "another track"),
        ("edited", "has been edited"),
        ("other/static.dat", "this is a file"),
        ("game", "a game's folder"),
        ("copy/Tracks/US/C3_V1", "a game's own track"),
        ("new.iso", "lies in no disc image"),
    ] {
        assert_has(&folder.run(2, &format!("{relight} -o {output}")), &[said]);
    }
    assert!(state() == before);
}

#[test]
fn the_window_says_when_an_edit_needs_a_relight_and_switches_to_it() {
    const SAID: &str = "This light needs a relight to show on the track";
    let game = Game::new(Platform::Ps2, &Circuit::new(8, 100).track());
    let mut window = crate::panels::window(&game.folder, "ps2", &game.track);
    let set = |session: &mut Session, name: &str| session.set(name, name, &[0.2, 0.1, 0.1].into()).unwrap();
    for (name, is_said) in [("fog.color", false), ("light.color", true)] {
        set(&mut window.state_mut().session, name);
        window.run();
        assert_eq!(window.query_by_label(SAID).is_some(), is_said, "{name}");
    }
    crate::panels::click(&mut window, "Relit");
    assert!(window.query_by_label(SAID).is_none() && window.state().session.document().scene().relight.is_some());
    crate::panels::click(&mut window, "As the game shows it");
    assert!(window.state().session.document().scene().relight.is_none());
}
