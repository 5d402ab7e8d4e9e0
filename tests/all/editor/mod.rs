//! Finding files, the scene panel, the inspector and export, without a window.

mod browser;
mod export;
mod scene;

use egui::{Key, Modifiers, Pos2};
use egui_kittest::kittest::Queryable;

use crate::outline::{FRONT, land, toy};
use crate::panels::{Window, click, drag, drop_file, enter, press, type_into, value, window};
use crate::support::*;

fn key(window: &mut Window, key: Key) {
    press(window, Modifiers::NONE, key);
}

fn has(window: &Window, label: &str) -> bool {
    window.query_all_by_label_contains(label).next().is_some()
}

fn command(window: &Window) -> String {
    window.state().command_arguments().join(" ").replace('\\', r"\\")
}

/// Where a point of the world shows.
fn place_of(window: &Window, point: glam::Vec3) -> Pos2 {
    let (picture, camera) = (window.get_by_label("picture").rect(), window.state().view().camera);
    let seen = camera.view().transform_point3(point);
    picture.center() + egui::vec2(seen.x, -seen.y) / -seen.z / camera.slope() * picture.height() / 2.0
}

fn click_at(window: &mut Window, point: glam::Vec3) {
    let at = place_of(window, point);
    window.hover_at(at);
    window.drag_at(at);
    window.drop_at(at);
    window.run();
}
