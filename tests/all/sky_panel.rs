//! The window's tools for a painted sky.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use image::{Rgba, RgbaImage};

use crate::burnout::generate::{Circuit, Platform, TRACK, write_game};
use crate::panels::{Window, click, value, window};
use crate::support::*;

fn confirm(window: &mut Window) {
    window.key_press(Key::Enter);
    window.run();
}

#[test]
fn a_look_is_one_edit_and_can_be_kept_and_the_day_moves_sun_and_fog() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    click(&mut window, "Storm");
    assert_eq!(["fog.color", "paint.cloud_cover"].map(|name| value(&window, name)), ["0.36,0.4,0.44", "0.85"]);
    click(&mut window, "Keep this look…");
    confirm(&mut window);
    window.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.run();
    assert!(!window.state().session.has_unsaved_edits());
    click(&mut window, "My look");
    assert_eq!(value(&window, "paint.cloud_cover"), "0.85");

    // The slider's middle is noon.
    click(&mut window, "sky.hour");
    let noon = folder.open("@E.DAT --set sky.hour=12").values;
    for name in ["fog.color", "sun.direction", "paint.zenith"] {
        assert_eq!(value(&window, name), noon[name].to_string());
    }
}

#[test]
fn the_eyedropper_takes_a_colour_from_the_reference_picture() {
    let folder = folder();
    folder.write("r.png", png(&RgbaImage::from_pixel(8, 8, Rgba([51, 102, 204, 255]))));
    let mut window = window(&folder, "ps2", "@E.DAT");
    window.state_mut().show_reference_picture(&folder.path("r.png")).unwrap();
    window.run();
    click(&mut window, "Over");
    window.get_by_label("Opacity");
    for label in ["fog.color", "Eyedropper", "pick"] {
        click(&mut window, label);
    }
    assert_eq!(value(&window, "fog.color"), "0.2,0.4,0.8");
    click(&mut window, "Close the reference picture");
    assert!(window.query_by_label("pick").is_none() && window.query_by_label("Over").is_none());
}

#[test]
fn the_window_bakes_what_relight_does_and_writes_only_the_ticked_tracks() {
    let (folder, track) = (folder(), Circuit::new(8, 100).track());
    write_game(Platform::Xbox, &folder.path("game"), &track);
    let others = ["Tracks/EU/C1_V1", "Tracks/EU/C2_V1"];
    others.iter().for_each(|other| _ = track.write(Platform::Xbox, &folder.path("game"), other));
    let mut window = window(&folder, "xbox", &format!("@game/{TRACK}"));
    click(&mut window, "Night");
    click(&mut window, "Bake the light…");
    confirm(&mut window);
    folder.run(0, &format!("relight game/{TRACK} --set sky.look=night -o expected"));
    for name in std::fs::read_dir(folder.path("expected")).unwrap().map(|entry| entry.unwrap().file_name()) {
        let name = name.display();
        assert!(
            folder.read(&format!("game-relit/{TRACK}/{name}")) == folder.read(&format!("expected/{name}")),
            "{name}"
        );
    }

    click(&mut window, "Apply to other tracks…");
    window.get_by_label_contains("C2_V1").click();
    window.run();
    click(&mut window, "Write");
    let is_night = |track| folder.open(&format!("@game/{track}")).values["fog.color"].to_string() == "0.07,0.11,0.2";
    assert_eq!([others[0], others[1], TRACK].map(is_night), [true, false, false]);
}
