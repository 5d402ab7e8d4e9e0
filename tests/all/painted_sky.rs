//! A sky that is painted live: from values, from a look or from a photograph, and carried to other tracks.

use std::f32::consts::PI;

use image::{Rgba, RgbaImage};
use slicelight::asset::Look;
use slicelight::document::{Session, kept_looks};
use slicelight::params::Value;

use crate::burnout::generate::{Circuit, Platform, TRACK, write_game};
use crate::discs::images;
use crate::session::open;
use crate::support::*;

const SKY: &str = "--set track.relight=true --shot sun";

#[test]
fn paint_values_and_looks_preview_exactly_what_edit_writes() {
    for variant in ["ps2", "xbox", "psp-legends"] {
        for edit in ["--set paint.zenith=0.8,0.1,0.1 --set paint.cloud_cover=0.7", "--set sky.look=night"] {
            let folder = folder();
            folder.write("E.DAT", sample_bytes(variant));
            let [before, live] = ["", edit].map(|edit| folder.draw(&format!("@E.DAT {SKY} {edit}")));
            folder.run(0, &format!("edit E.DAT {edit}"));
            assert_eq!(differing(&live, &folder.draw(&format!("@E.DAT {SKY}")), 0), [], "{variant} {edit}");
            assert!(differing(&live, &before, 8).len() > 1000, "{variant} {edit}");
        }
    }
}

#[test]
fn the_zenith_has_the_colour_that_is_painted_and_a_sweep_runs_through_it() {
    let folder = folder();
    let up = "--camera 0,900,0 --target 0,1900,1 --fov 5 --set paint.cloud_cover=0 --set fog.enabled=false \
              --set bloom.enabled=false --set corona.enabled=false";
    let zenith = folder.draw(&format!("{up} --set paint.zenith=0.8,0.2,0.4"));
    assert_near(middle(&zenith), [204.0, 51.0, 102.0], 6.0, "the zenith");
    folder
        .run(0, &format!("capture {up} --size 16x16 --sweep paint.zenith=1,0,0..0,0,1 --frames 3 -o sky{{frame}}.png"));
    assert_near(middle(&folder.image("sky0001.png")), [127.5, 0.0, 127.5], 6.0, "half way");
    let off = folder.draw(&format!("{up} --set paint.zenith=0.8,0.2,0.4 --set paint.enabled=false"));
    assert!(middle(&off)[2] > middle(&off)[0] + 80.0, "the stored sky is blue");
}

#[test]
fn a_look_comes_before_the_other_values_and_the_day_has_no_jump() {
    let folder = folder();
    let document = folder.open("--set fog.color=1,0,0 --set sky.look=Night");
    assert_eq!(document.values["fog.color"].to_string(), "1,0,0");
    assert_eq!(document.values["paint.moon"], Value::Bool(true));
    assert_has(&folder.error("--set sky.hour=25"), &["sky.hour", "24"]);
    assert_has(&folder.error("--set sky.look=dusk"), &["golden-hour"]);
    for step in 0..288_u16 {
        let [now, next] = [step, step + 1].map(|step| Look::at(f32::from(step) / 12.0));
        let lit = |look: Look| look.to_sun * look.diffuse.length();
        assert!(lit(now).distance(lit(next)) < 0.12 && now.fog.distance(next.fog) < 0.08, "step {step}");
    }
    for hour in [3.0, 6.25, 12.0, 18.5, 23.0] {
        let scene = folder.open(&format!("--set sky.hour={hour}")).scene();
        assert_eq!(Look::nearest_hour(&scene.environment.lighting), hour);
    }
}

#[test]
fn a_panorama_shows_each_colour_at_its_own_elevation() {
    let folder = folder();
    let color = |degrees: f32| [0.9 - degrees / 120.0, 0.5, 0.2 + degrees / 150.0];
    let row = |y: u32| color((90.0 - (y as f32 + 0.5) * 180.0 / 256.0).max(0.0)).map(|it| (255.0 * it).round() as u8);
    folder.write("sky.png", png(&RgbaImage::from_fn(512, 256, |_, y| Rgba([row(y)[0], row(y)[1], row(y)[2], 255]))));
    for degrees in [15.0_f32, 35.0, 60.0] {
        let line = format!(
            "--texture panorama=@sky.png --fov 2 --camera 0,900,0 --target 0,{},-1000 \
             --set fog.enabled=false --set bloom.enabled=false --set corona.enabled=false",
            900.0 + 1000.0 * (degrees * PI / 180.0).tan()
        );
        assert_near(
            middle(&folder.draw(&line)),
            color(degrees).map(|it| 255.0 * it),
            6.0,
            &format!("{degrees} degrees up"),
        );
    }
}

#[test]
fn a_saved_sky_is_in_the_file_and_can_be_painted_further() {
    let folder = folder();
    let mut session = open(&folder, "ps2", "@E.DAT");
    let stored = session.document().shown_textures()[0].image.clone();
    session.set("paint", "paint.cloud_cover", &0.9.into()).unwrap();
    // The first stroke keeps the file's own colours.
    let painted = session.document().shown_textures()[0].image.clone();
    assert_near(rgb(&painted, 0, 0), rgb(&stored, 0, 0), 5.0, "the zenith");
    let shown = session.document().shown_textures();
    session.save(false).unwrap();
    assert!(!session.has_unsaved_edits());
    let file = read_enviro(&folder.read("E.DAT")).unwrap();
    assert!(shown.iter().all(|texture| texture.image == file.texture(texture.slot).unwrap().image));
    assert_eq!(session.document().values["paint.cloud_cover"], 0.9.into());
}

#[test]
fn a_kept_look_serves_another_platform_and_edit() {
    let (folder, other) = (folder(), folder());
    let session = open(&folder, "ps2", "@E.DAT --set sky.look=storm --set fog.color=0.1,0.5,0.2");
    let document = session.document();
    let path = document.keep_look(&folder.path("looks"), "Green storm").unwrap();
    assert_has(&document.keep_look(&folder.path("looks"), "green STORM").unwrap_err().message, &["already"]);
    assert!(document.keep_look(&folder.path("looks"), "../out").is_err());
    assert_eq!(kept_looks(&session.files(), &folder.path("looks")), [("Green storm".into(), path.clone())]);

    let mut psp = open(&other, "psp-legends", "@E.DAT");
    psp.set_look("look", &psp.document().read_look(&path).unwrap());
    assert_eq!(psp.document().values["fog.color"].to_string(), "0.1,0.5,0.2");
    assert_eq!(psp.document().values["paint.cloud_cover"].to_string(), "0.85");
    psp.undo();
    assert!(!psp.has_unsaved_edits());

    std::fs::copy(path, folder.path("look.toml")).unwrap();
    folder.run(0, "edit E.DAT --from look.toml -o out.dat");
    let written = read_enviro(&folder.read("out.dat")).unwrap();
    assert_eq!(written.texture(1).unwrap().image, document.shown_textures()[1].image);
}

#[test]
fn other_tracks_become_what_was_shown_in_a_folder_and_in_the_copy_of_an_image() {
    const OTHER: &str = "Tracks/EU/C1_V1";
    let (folder, track) = (folder(), Circuit::new(8, 100).track());
    write_game(Platform::Xbox, &folder.path("game"), &track);
    track.write(Platform::Xbox, &folder.path("game"), OTHER);
    images::iso(&folder, "game", "a.iso", "");
    let disc = folder.read("a.iso");
    for (game, written) in [("a.iso", "b.iso"), ("game", "game")] {
        let setup = folder.setup(&format!("@{game}/{TRACK} --set sky.look=night"));
        let mut session = Session::open(&slicelight::formats::mounts(), setup, None).unwrap();
        assert_eq!(session.needs_copy_of_image(), game == "a.iso");
        if session.needs_copy_of_image() {
            session.save_as(&folder.path("b.iso")).unwrap();
        }
        let [other] = &session.other_tracks()[..] else { panic!("{:?}", session.other_tracks()) };
        let mut transfer = session.transfer().unwrap();
        transfer.keeps_sun = true;
        let outcome = transfer.try_on(other, glam::uvec2(64, 36)).unwrap();
        let before = folder.open(&format!("@{written}/{OTHER}")).values;
        session.write_tracks(&[&outcome.edit]).unwrap();

        let after = folder.open(&format!("@{written}/{OTHER}"));
        assert_eq!(after.values["fog.color"].to_string(), "0.07,0.11,0.2");
        assert_eq!(after.values["light.direction"], before["light.direction"]);
        assert_eq!(after.shown_textures()[1].image, session.document().shown_textures()[1].image);
        let still =
            |scene| with_renderer(|renderer| slicelight::capture::still(renderer, scene, &outcome.view)).unwrap();
        assert_eq!(differing(&still(&outcome.after), &still(&after.scene()), 0), [], "{game}");
        assert_has(&session.write_tracks(&[&outcome.edit]).unwrap_err().message, &["changed"]);
    }
    assert!(folder.read("a.iso") == disc && folder.path(&format!("game/{OTHER}/enviro.dat.orig")).exists());
}

#[test]
fn the_gradient_runs_straight_between_its_stops_and_to_the_horizon_and_the_zenith() {
    let folder = folder();
    let ends = "--set paint.horizon=0,0,0 --set paint.zenith=1,1,1";
    folder.run(0, &format!("new --format ps2 -o E.DAT {ends} --set paint.gradient=0.5:#00FF00;0.25:1,0,0"));
    let file = read_enviro(&folder.read("E.DAT")).unwrap();
    // Row 24 is the horizon.
    for (row, color) in
        [(24, [0.0; 3]), (21, [0.5, 0.0, 0.0]), (15, [0.5, 0.5, 0.0]), (6, [0.5, 1.0, 0.5]), (0, [1.0; 3])]
    {
        assert_near(
            rgb(&file.texture(0).unwrap().image, 0, row),
            color.map(|it| 255.0 * it),
            6.0,
            &format!("row {row}"),
        );
    }
    let mut session = open(&folder, "ps2", "@E.DAT --set paint.gradient=0.5:1,0,0");
    session.set_look("look", &session.document().environment.look(&Look::named(0)).unwrap());
    assert!(session.document().values["paint.gradient"].is_auto());
}
