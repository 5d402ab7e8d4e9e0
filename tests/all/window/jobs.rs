//! Whole jobs, with only the mouse and the keys.

use image::AnimationDecoder;

use super::*;
use crate::burnout::generate::{self, Circuit, Platform};
use crate::outline::{land, toy};

const SIZE: &str = "--size 800x520 --samples 1";

impl Desktop {
    #[track_caller]
    fn wait_for_message(&self, message: &str) {
        wait_for(message, || self.folder.text("log").contains(message));
    }

    #[track_caller]
    fn wait_for_flag(&self, flag: &str) {
        wait_for(flag, || self.copied_flags().contains(flag));
    }

    /// Opens a file by its path in the browser.
    fn open(&self, name: &str) {
        self.xdotool("key ctrl+o");
        self.enter(&self.folder.path(name).display().to_string());
        self.wait_for_message(name);
    }
}

#[test]
fn one_s_own_car_goes_on_one_s_own_track_and_into_a_turntable() {
    let mut desktop = Desktop::new();
    toy(&desktop.folder);
    land(&desktop.folder);
    desktop.start(SIZE, "1");
    desktop.open("land.obj");
    let line = format!("@land.obj {SIZE}");
    desktop.click(desktop.place(&line, &[], "Scene"));
    desktop.click(desktop.place(&line, &["Scene"], "Track"));
    desktop.wait_for_flag("--track");
    desktop.open("toy.gltf");
    let line = format!("@toy.gltf --track @land.obj {SIZE}");
    desktop.click(desktop.place(&line, &["Scene"], "hide cloth"));
    desktop.wait_for_flag("--hide cloth");

    let flags = desktop.copied_flags();
    let mut earlier = vec![];
    for (label, text) in [("export", ""), ("Turntable", ""), ("width", "64"), ("height", "36"), ("seconds", "0.1")] {
        desktop.click(desktop.place(&line, &earlier, label));
        earlier.extend(text.is_empty().then_some(label));
        if !text.is_empty() {
            desktop.enter(text);
        }
    }
    desktop.click(desktop.place(&line, &earlier, "name"));
    desktop.enter("turn.apng");
    desktop.wait_for_message("turn.apng");
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();

    assert_has(&flags, &["toy.gltf", "--stage drive", "--shot chase"]);
    let film = image::codecs::png::PngDecoder::new(std::io::Cursor::new(desktop.folder.read("turn.apng"))).unwrap();
    let frames = film.apng().unwrap().into_frames().collect_frames().unwrap();
    let first = desktop.folder.draw("@toy.gltf --track @land.obj --hide cloth --size 64x36");
    assert!(frames.len() == 3 && *frames[0].buffer() == first && *frames[1].buffer() != first);
}

#[test]
fn a_track_of_a_disc_image_turns_to_night_and_is_saved_in_a_copy() {
    let mut desktop = Desktop::new();
    generate::write_game(Platform::Ps2, &desktop.folder.path("game"), &Circuit::new(8, 100).track());
    crate::discs::images::iso(&desktop.folder, "game", "disc.iso", "");
    let original = desktop.folder.read("disc.iso");
    desktop.start(SIZE, "1");
    desktop.xdotool("key ctrl+o");
    desktop.enter("disc.iso");
    // A game is remembered once it is listed.
    wait_for("the disc's tracks", || {
        std::fs::read_to_string(desktop.folder.path("state/slicelight/window.json"))
            .is_ok_and(|it| it.contains("disc.iso"))
    });
    desktop.xdotool("key Down Return");
    desktop.wait_for_message("C3_V1");
    desktop.click(desktop.place(&format!("@disc.iso/Tracks/US/C3_V1 {SIZE}"), &[], "Night"));
    desktop.wait_for_flag("--set fog.color");
    desktop.xdotool("key ctrl+shift+s Return");
    desktop.wait_for_message("disc-edited.iso");
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();

    let sky = |image: &str| {
        let upwards = "--size 16x16 --camera 0,300,0 --target 0,400,100 --fov 40";
        let picture = desktop.folder.draw(&format!("@{image}/Tracks/US/C3_V1 {upwards}"));
        picture.pixels().map(|pixel| f32::from(pixel[2])).sum::<f32>() / 256.0
    };
    assert!(desktop.folder.read("disc.iso") == original && sky("disc-edited.iso") < 0.5 * sky("disc.iso"));
}

#[test]
fn a_cocos_scene_s_sun_and_a_material_are_changed_and_saved() {
    let mut desktop = Desktop::new();
    desktop.folder = crate::cocos::scenes::saving::lit_project();
    desktop.start(SIZE, "1");
    desktop.open("assets/a.scene");
    let line = format!("@assets/a.scene {SIZE}");
    desktop.click(desktop.place(&line, &[], "picture"));
    desktop.click(desktop.place(&line, &["picture"], "red.level value"));
    desktop.enter("0.5");
    desktop.xdotool("key Escape");
    desktop.click(desktop.search(&line, "light.color", "light.color 1"));
    desktop.enter("0.2");
    desktop.xdotool("key ctrl+s ctrl+q");
    desktop.wait_for_exit();

    assert_has(&desktop.folder.text("assets/a.scene"), &["\"g\": 51,"]);
    assert_has(&desktop.folder.text("assets/red.mtl"), &["\"level\": 0.5"]);
    assert_near(middle(&desktop.folder.draw("@assets/a.scene")), [100.0, 0.0, 0.0], 1.0, "the wall");
}
