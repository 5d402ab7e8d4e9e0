//! The views of the games in `SLICELIGHT_SAMPLES/burnout-games`, whose colours their own generator worked out.

use serde_json::Value as Json;

use super::clear_air;
use crate::discs::images;
use crate::support::*;

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn every_view_of_the_sample_games_has_its_colour_from_a_folder_and_from_an_image() {
    let (folder, mut count) = (folder(), 0);
    for name in ["ps2", "xbox", "psp-legends"] {
        let game = samples().join("burnout-games").join(name);
        images::iso(&folder, game.to_str().unwrap(), "game.iso", "");
        let expected: Json = serde_json::from_slice(&std::fs::read(game.join("expected.json")).unwrap()).unwrap();
        for track in expected["tracks"].as_array().unwrap() {
            for view in track["views"].as_array().unwrap() {
                let [camera, target] = ["camera", "target"].map(|key| view[key].to_string().replace(['[', ']'], ""));
                let flags = format!("--camera={camera} --target={target} --fov {}", view["fov"]);
                for root in [&game, &folder.path("game.iso")] {
                    let path = root.join(track["folder"].as_str().unwrap());
                    let line = format!("'{}' {flags} {}", path.display(), clear_air(name == "psp-legends"));
                    let rgb = serde_json::from_value(view["rgb"].clone()).unwrap();
                    assert_near(middle(&folder.draw(&line)), rgb, 2.0, &format!("{} in {line}", view["what"]));
                    count += 1;
                }
            }
        }
    }
    assert!(count > 60, "{count}");
}
