//! Whole jobs, with only the mouse and the keys.

use image::AnimationDecoder;

use super::*;
use crate::outline::{land, toy};

const SIZE: &str = "--size 800x520 --samples 1";

impl Desktop {
    fn click(&self, (x, y): (u32, u32)) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    /// Types words, and presses Enter.
    fn enter(&self, text: &str) {
        self.xdotool(&format!("key ctrl+a type {text}"));
        self.xdotool("key Return");
    }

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
