//! Whole games, in folders and in images.

use super::Game;
use super::generate::{CAR, Circuit, Platform, TRACK};
use crate::discs::images;
use crate::support::*;

fn game(platform: Platform) -> Game {
    Game::new(platform, &Circuit::new(8, 100).track())
}

#[test]
fn a_game_lists_checks_and_draws_alike_from_its_folder_and_from_each_image() {
    for platform in Platform::FIRST {
        let Game { folder, track, car, .. } = game(platform);
        images::iso(&folder, "game", "a.iso", "");
        images::xiso(&folder, "game", "x.iso", 0);
        folder.write("a.cso", images::cso(&folder.read("a.iso"), 2048, 0));
        let picture = folder.draw(&format!("{track} {car}"));
        for name in ["game", "a.iso", "x.iso", "a.cso"] {
            let listing = folder.json(&format!("inspect @{name} --json"));
            let [track, car] = [("tracks", TRACK), ("cars", CAR)].map(|(kind, path)| {
                let [item] = &listing[kind].as_array().unwrap()[..] else { panic!("{listing}") };
                assert_has(&item["path"].as_str().unwrap().to_uppercase(), &[&path.to_uppercase()]);
                format!("'{}'", item["path"].as_str().unwrap())
            });
            assert_eq!(differing(&folder.draw(&format!("{track} {car}")), &picture, 0), [], "{platform:?} {name}");
            assert_has(&folder.run(0, &format!("check {name}")), &["tracks: 1, cars: 1", "3 of 3 files pass"]);
        }
    }
}

#[test]
fn an_environment_brings_the_track_beside_it_or_else_says_where_that_fails() {
    let game = game(Platform::Xbox);
    let (folder, environment) = (&game.folder, game.file("enviro.dat"));
    assert_eq!(differing(&folder.draw(&format!("@{environment}")), &folder.draw(&game.track), 0), []);

    let streamed = folder.read(&game.file("streamed.dat"));
    folder.write(&game.file("streamed.dat"), &streamed[..streamed.len() / 2]);
    let warnings = folder.try_open(&format!("@{environment}")).unwrap().1;
    assert_has(&warnings.concat(), &[".dat", "0x", "the stand-in track is shown"]);
    folder.write("alone.dat", folder.read(&environment));
    assert_eq!(differing(&folder.draw(&format!("@{environment}")), &folder.draw("@alone.dat"), 0), []);

    // The report names no folder above the game.
    let report = folder.run(1, "check @game");
    assert_has(&report, &["failed: game/Tracks/US/C3_V1/static.dat", "passed: game/pveh/COMP/Car1.bgv", "0x"]);
    assert!(!report.contains(folder.path("").to_str().unwrap()), "{report}");
}

#[test]
fn a_path_into_a_games_folder_may_have_any_letter_case_and_either_slash() {
    let Game { folder, track, .. } = game(Platform::Xbox);
    let listing = folder.run(0, &format!("inspect {track}"));
    for typed in ["GAME/tracks/us/c3_v1/", r"'game\Tracks\US\C3_V1'", "@game/tracks/US/C3_V1/STATIC.DAT"] {
        assert_eq!(folder.run(0, &format!("inspect {typed}")), listing, "{typed}");
    }
    folder.run(0, "edit game/tracks/us/c3_v1/ENVIRO.DAT --set fog.strength=0.1");
    assert_eq!(count_files(&folder, "game/Tracks/US/C3_V1"), 5);
}
