//! The editor's interface, without a window.

use std::path::{Path, PathBuf};

use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use slicelight::editor::{Compare, Editor};

use crate::session::{on_disk, open};
use crate::support::*;

pub type Window = Harness<'static, Editor>;

pub fn window(folder: &Folder, variant: &str, line: &str) -> Window {
    around(Editor::new(open(folder, variant, line), &folder.path("state"), || ()).unwrap(), [1200.0, 1500.0])
}

pub fn around(editor: Editor, size: [f32; 2]) -> Window {
    let mut window = Harness::builder()
        .with_size(size)
        .with_max_steps(50)
        .build_ui_state(|ui, editor: &mut Editor| editor.ui(ui), editor);
    window.run();
    window
}

pub fn value(window: &Window, name: &str) -> String {
    crate::session::value(&window.state().session, name)
}

pub fn click(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.run();
}

pub fn press(window: &mut Window, modifiers: Modifiers, key: Key) {
    window.key_press_modifiers(modifiers, key);
    window.run();
}

/// Types over the focused field, and confirms.
pub fn enter(window: &mut Window, text: &str) {
    press(window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(text.into()));
    press(window, Modifiers::NONE, Key::Enter);
}

pub fn type_into(window: &mut Window, label: &str, text: &str) {
    click(window, label);
    enter(window, text);
}

pub fn drag(window: &mut Window, from: egui::Pos2, by: egui::Vec2) {
    window.hover_at(from);
    window.drag_at(from);
    (1..=4).for_each(|step| window.hover_at(from + by * step as f32 / 4.0));
    window.drop_at(from + by);
    window.run();
}

pub fn drop_file(window: &mut Window, path: PathBuf) {
    #[derive(Debug)]
    struct Dropped(PathBuf);
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            std::fs::read(&self.0).map_err(|error| error.to_string())
        }
    }
    window.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    window.run();
}

/// The events of `keys`, which are words to type, or keys such as `<Tab>` and `<ctrl+S>`.
fn typed(keys: &str) -> Vec<egui::Event> {
    let mut events = Vec::new();
    let mut stroke = |key: Option<Key>, modifiers, text: Option<char>| {
        let event =
            |pressed| key.map(|key| egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        events.push(egui::Event::ModifiersChanged(modifiers));
        events
            .extend([event(true), text.map(|text| egui::Event::Text(text.into())), event(false)].into_iter().flatten());
    };
    for word in keys.split(' ') {
        if let Some(name) = word.strip_prefix('<').and_then(|word| word.strip_suffix('>')) {
            let held = |name_of, modifier| if name.contains(name_of) { modifier } else { Modifiers::NONE };
            let modifiers = held("ctrl+", Modifiers::COMMAND) | held("shift+", Modifiers::SHIFT);
            stroke(Key::from_name(name.rsplit('+').next().unwrap()), modifiers, None);
        } else {
            word.chars().for_each(|letter| stroke(Key::from_name(&letter.to_string()), Modifiers::NONE, Some(letter)));
        }
    }
    events
}

fn clicked(window: &Window, label: &str) -> Vec<egui::Event> {
    let (pos, button) = (window.get_by_label(label).rect().center(), egui::PointerButton::Primary);
    let event = |pressed| egui::Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
    vec![egui::Event::PointerMoved(pos), event(true), event(false)]
}

/// Delivers them as after a slow frame.
fn all_at_once(window: &mut Window, events: &[Vec<egui::Event>]) {
    window.input_mut().events.extend(events.concat());
    while window.try_run().is_err() {}
}

#[test]
fn keys_and_clicks_that_arrive_in_one_frame_go_where_they_were_meant() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    let view = window.state().view();
    let [red, blue, start, end, textures] =
        ["fog.color 0", "fog.color 2", "fog.start value", "fog.end value", "Textures"]
            .map(|label| clicked(&window, label));
    all_at_once(&mut window, &[red, typed("0.55 <Tab> 0.35 <Tab> 0.25 <Enter>")]);
    assert_eq!(value(&window, "fog.color"), "0.55,0.35,0.25");
    all_at_once(&mut window, &[blue, typed("0.3 <shift+Tab> 0.29 <Backspace> <shift+Tab> 0.1 <ctrl+S>")]);
    assert_eq!(on_disk(&folder, "fog.color"), "0.1,0.2,0.3");
    // The first Tab reaches a slider.
    all_at_once(&mut window, &[start.clone(), typed("12 <Tab> <Tab> 340 <Enter>")]);
    assert_eq!(["fog.start", "fog.end"].map(|name| value(&window, name)), ["12", "340"]);
    all_at_once(&mut window, &[end.clone(), typed("9 <Escape>"), start, typed("21 <Enter> <ctrl+Z>")]);
    assert_eq!(["fog.start", "fog.end"].map(|name| value(&window, name)), ["12", "340"]);
    all_at_once(&mut window, &[end, typed("432"), textures]);
    assert_eq!(value(&window, "fog.end"), "432");
    let scene = folder.path("b1.toml");
    all_at_once(
        &mut window,
        &[typed("<ctrl+E>"), vec![egui::Event::Text(scene.display().to_string())], typed("<Enter> <ctrl+Q>")],
    );
    assert_has(&folder.text("b1.toml"), &["fog.end = 432"]);
    let editor = window.state();
    assert_eq!((editor.closed, editor.panels, editor.compare, editor.view()), (true, true, Compare::Off, view));
}

#[test]
fn a_click_counts_though_a_slow_frame_comes_before_its_release() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    let mut press = clicked(&window, "fog.end value");
    let release = press.split_off(2);
    all_at_once(&mut window, &[press]);
    window.run_steps(10);
    all_at_once(&mut window, &[release, typed("77 <Enter>")]);
    assert_eq!(value(&window, "fog.end"), "77");
}

#[test]
fn every_option_is_spelt_out_again() {
    use clap::{Args, FromArgMatches};
    use slicelight::options::Setup;
    let command = Setup::augment_args(clap::Command::new("").no_binary_name(true));
    for option in command.get_arguments() {
        let choices = option.get_possible_values().into_iter().map(|value| value.get_name().to_owned());
        let samples =
            ["-a b", "a=1..2", "4", "-0.1", "0.1,0.2,0.3", "-1,2,3", "3x2", "1/2", "1,2,3,4,5,6,7"].map(String::from);
        let lines = choices
            .chain(samples)
            .map(|value| option.get_long().map_or(value.clone(), |long| format!("--{long}={value}")));
        let parsed = |word| Setup::from_arg_matches(&command.clone().try_get_matches_from([word]).ok()?).ok();
        let setups: Vec<_> =
            lines.chain(option.get_long().map(|long| format!("--{long}"))).filter_map(parsed).collect();
        assert!(!setups.is_empty(), "no sample suits {}", option.get_id());
        for setup in setups {
            assert_ne!(setup, Setup::default());
            assert_eq!(setup_from(setup.to_arguments().unwrap()), setup);
            assert_eq!(Setup::from_json(setup.to_json().unwrap()).unwrap(), setup);
        }
    }
}

#[test]
fn a_copied_command_has_the_options_that_the_window_was_given() {
    let folder = folder();
    folder
        .write("two.hlsl", "float4 main() : COLOR { return 1; }\nfloat4 blur() : COLOR { return float4(0, 0, 1, 1); }");
    let window = window(&folder, "ps2", "@two.hlsl -E blur -T ps_3_0 --legacy-multiply --fog-scale 1 --orbit");
    let line = window.state().command_arguments().join(" ");
    assert_has(&line, &["-E blur -T ps_3_0 --legacy-multiply", "--fog-scale 1"]);
    assert!(!line.contains("--orbit"));
}

#[test]
fn every_parameter_has_a_control_that_search_finds_and_showing_it_changes_nothing() {
    for variant in ["psp-legends", "ps2"] {
        let folder = folder();
        let mut window = window(&folder, variant, "@E.DAT");
        for param in window.state().session.document().params.clone() {
            type_into(&mut window, "Search", &param.name);
            assert!(
                window.query_all_by_label_contains(&param.name).any(|node| !format!("{node:?}").contains("reset ")),
                "{}",
                param.name
            );
        }
        type_into(&mut window, "Search", "fog HUE");
        assert!(window.query_by_label("fog.color").is_some() && window.query_by_label("sun.color").is_none());
        assert!(!window.state().session.can_undo());
    }
}

#[test]
fn a_drag_is_one_step_of_undo_and_reset_restores_the_file_s_value() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    let rail = window.get_by_label("fog.end").rect();
    drag(&mut window, rail.center(), egui::vec2(300.0, 0.0));
    assert_eq!((value(&window, "fog.end"), window.state().title().starts_with('*')), ("6000".into(), true));
    press(&mut window, Modifiers::COMMAND, Key::Z);
    assert_eq!((value(&window, "fog.end"), window.state().session.can_undo()), ("1000".into(), false));
    press(&mut window, Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(value(&window, "fog.end"), "6000");
    click(&mut window, "reset fog.end");
    assert!(!window.state().session.has_unsaved_edits());
}

#[test]
fn typed_values_may_pass_the_slider_but_not_the_limits() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    type_into(&mut window, "fog.end value", "12345.5");
    type_into(&mut window, "fog.color 1", "0.25");
    type_into(&mut window, "fog.start value", "-3");
    type_into(&mut window, "Search", "bloom");
    click(&mut window, "bloom.enabled");
    assert_eq!(
        ["fog.end", "fog.color", "fog.start", "bloom.enabled"].map(|name| value(&window, name)),
        ["12345.5", "0.87058824,0.25,0.54509807", "50", "false"]
    );
    assert_has(&window.state_mut().take_messages().join("\n"), &["fog.start", "0 or more"]);
    // Visiting a field that shows a rounded number must not store it.
    type_into(&mut window, "Search", "light.");
    click(&mut window, "light.ambient 0");
    press(&mut window, Modifiers::NONE, Key::Enter);
    assert!(!window.state().session.edits().values.contains_key("light.ambient"));
}

#[test]
fn the_sun_takes_angles_and_can_be_dragged_in_the_sky() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT --camera 0,9,0 --target 10,9,0 --fov 90");
    type_into(&mut window, "sun.direction azimuth value", "90");
    type_into(&mut window, "sun.direction elevation value", "30");
    let direction = |window: &Window, name: &str| window.state().session.document().values[name].vec3();
    assert!(direction(&window, "sun.direction").distance(glam::vec3(0.866, 0.5, 0.0)) < 1e-3);

    let (picture, camera) = (window.get_by_label("picture").rect(), window.state().view().camera);
    let half = picture.height() / 2.0;
    drag(
        &mut window,
        picture.center() - egui::vec2(0.0, half * 30_f32.to_radians().tan()),
        egui::vec2(0.5 * half, 0.0),
    );
    let expected = glam::vec3(1.0, 30_f32.to_radians().tan(), 0.5).normalize();
    assert!(
        direction(&window, "sun.direction").distance(expected) < 5e-3
            && direction(&window, "light.direction").distance(-expected) < 5e-3
    );
    assert_eq!(window.state().view().camera, camera);
}

#[test]
fn closing_asks_first_and_a_conflict_offers_a_choice() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    type_into(&mut window, "fog.end value", "7");
    press(&mut window, Modifiers::COMMAND, Key::Q);
    click(&mut window, "Cancel");
    assert!(!window.state().closed);
    folder.run(0, "edit E.DAT --set fog.start=1");
    press(&mut window, Modifiers::COMMAND, Key::Q);
    click(&mut window, "Save");
    assert_eq!((window.state().closed, on_disk(&folder, "fog.end")), (false, "1000".into()));
    click(&mut window, "Merge and save");
    assert_eq!(
        (window.state().closed, on_disk(&folder, "fog.end"), on_disk(&folder, "fog.start")),
        (true, "7".into(), "1".into())
    );
}

#[test]
fn edits_are_offered_after_a_crash() {
    let folder = folder();
    type_into(&mut window(&folder, "psp-legends", "@E.DAT"), "fog.end value", "7");
    let mut next = window(&folder, "psp-legends", "");
    click(&mut next, "Restore");
    assert_eq!(value(&next, "fog.end"), "7");
    assert_has(&next.state().title(), &["*", "E.DAT"]);
}

#[test]
fn files_open_by_dialog_by_drop_and_from_the_recent_list() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    press(&mut window, Modifiers::NONE, Key::Num4);
    let (view, format) =
        (window.state().view(), |window: &Window| window.state().session.document().environment.format_name());
    press(&mut window, Modifiers::COMMAND, Key::O);
    enter(&mut window, &sample("xbox").display().to_string());
    assert_eq!((format(&window), window.state().view()), ("xbox".into(), view));
    drop_file(&mut window, sample("ps2"));
    drop_file(&mut window, folder.write("junk.bin", "junk"));
    assert_eq!(format(&window), "ps2");
    click(&mut window, "File");
    window.get_by_label_contains("Open recent").click();
    window.run();
    click(&mut window, &Path::new("xbox").join("ENVIRO.DAT").display().to_string());
    assert_eq!(format(&window), "xbox");
}

#[test]
fn the_texture_panel_exports_and_takes_a_dropped_image() {
    let folder = folder();
    let mut window = window(&folder, "ps2", "@E.DAT");
    click(&mut window, "Textures");
    window.get_all_by_label("Export…").nth(2).unwrap().click();
    window.run();
    press(&mut window, Modifiers::NONE, Key::Enter);
    assert!(
        folder.image("2-reflection.png")
            == image::open(sample("ps2").with_file_name("slot2.png")).unwrap().into_rgba8()
    );

    window.get_by_label("alpha of slot 1").hover();
    window.run();
    drop_file(&mut window, folder.solid("new.png", [9, 8, 7, 255]));
    let texel = |window: &Window| {
        window.state().session.document().scene().environment.images["clouds"].to_rgba8().get_pixel(5, 5).0
    };
    assert_eq!(texel(&window), [9, 8, 7, 255]);
    press(&mut window, Modifiers::COMMAND, Key::Z);
    assert_ne!(texel(&window), [9, 8, 7, 255]);
}

#[test]
fn a_copied_command_and_a_stored_shot_give_the_view_on_screen() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT --size 96x64");
    let picture = window.get_by_label("picture").rect();
    press(&mut window, Modifiers::NONE, Key::Num3);
    drag(&mut window, picture.center(), egui::vec2(90.0, 20.0));
    type_into(&mut window, "tunnel.ambient 0", "0.9");
    let editor = window.state();
    let view = slicelight::scene::View { size: glam::uvec2(96, 64), ..editor.view() };
    let shown = with_renderer(|renderer| {
        slicelight::capture::still(renderer, &editor.session.document().scene(), &view).unwrap()
    });
    assert!(folder.command("").args(editor.command_arguments()).args(["-o", "copied.png"]).status().unwrap().success());
    assert!(
        folder.image("copied.png") == shown && shown != folder.draw("@E.DAT --size 96x64 --samples 4 --shot tunnel")
    );

    press(&mut window, Modifiers::SHIFT, Key::Num7);
    press(&mut window, Modifiers::NONE, Key::Num1);
    press(&mut window, Modifiers::NONE, Key::Num7);
    assert_eq!((window.state().view().camera, window.state().view().time), (view.camera, view.time));
    click(&mut window, "Difference");
    assert_eq!(window.state().compare, Compare::Difference);
}

#[test]
fn saving_and_closing_take_a_number_that_is_still_being_typed() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    let start_typing = |window: &mut Window, text: &str| {
        click(window, "fog.end value");
        press(window, Modifiers::COMMAND, Key::A);
        window.event(egui::Event::Text(text.into()));
        window.run();
    };
    start_typing(&mut window, "1500");
    press(&mut window, Modifiers::COMMAND, Key::S);
    assert_eq!(on_disk(&folder, "fog.end"), "1500");
    start_typing(&mut window, "555");
    window.state_mut().request_close();
    window.run();
    assert!(!window.state().closed && window.query_by_label("There are unsaved edits").is_some());
    click(&mut window, "Cancel");
    type_into(&mut window, "fog.end value", "0,75");
    assert!(window.state_mut().take_messages().iter().any(|message| message.contains("`0,75`")));
}

#[test]
fn confirming_an_angle_changes_nothing_and_the_light_is_reset_with_the_sun() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    click(&mut window, "light.direction azimuth value");
    press(&mut window, Modifiers::NONE, Key::Enter);
    assert!(!window.state().session.has_unsaved_edits());
    type_into(&mut window, "sun.direction elevation value", "12");
    assert_eq!(window.state().session.changed_values().len(), 2);
    click(&mut window, "reset sun.direction");
    assert!(!window.state().session.has_unsaved_edits());
}

#[test]
fn the_source_panel_shows_each_form() {
    let folder = folder();
    folder.write("a.frag", "#define HALF 0.5\nvoid main() { gl_FragColor = vec4(HALF); }");
    let mut window = window(&folder, "ps2", "@a.frag");
    for (button, text) in [("Source", "vec4(HALF)"), ("Expanded GLSL", "vec4(0.5)"), ("WGSL", "@fragment")] {
        click(&mut window, button);
        assert!(window.query_all_by_label_contains(text).next().is_some(), "{text}");
    }
}

#[test]
fn the_pixel_readout_names_its_colour_space() {
    let folder = folder();
    let mut window = window(&folder, "ps2", "@E.DAT");
    window.state_mut().viewport.readout = Some((glam::uvec2(3, 4), [128, 128, 128, 255]));
    window.step();
    assert!(window.query_by_label("3,4  sRGB as stored 128 128 128  #808080").is_some());
}

#[test]
fn the_a_b_menu_chooses_the_original_and_goes_back_to_what_is_saved() {
    let folder = folder();
    let mut window = window(&folder, "ps2", "");
    click(&mut window, "against saved");
    click(&mut window, "The original, untranslated");
    assert_eq!((window.state().original, window.state().compare), (true, Compare::Wipe));
    click(&mut window, "against the original");
    click(&mut window, "What is saved");
    assert!(!window.state().original);
}

#[test]
fn the_source_panel_has_live_budget_meters_and_a_listing() {
    let folder = folder();
    let source = |body: &str| format!("float4 K[3];\nfloat4 main(float4 c : TEXCOORD) : COLOR {{\nreturn {body}; }}");
    folder.write("a.hlsl", source("c * K[2]"));
    let mut window = window(&folder, "ps2", "@a.hlsl");
    for (button, text) in
        [("Source", "3 / 32 constant registers"), ("Listing", "2 / 64 arithmetic slots"), ("Listing", "// line 3")]
    {
        click(&mut window, button);
        assert!(window.query_all_by_label_contains(text).next().is_some(), "{text}");
    }
    folder.write("a.hlsl", source("ddx(c * K[0])"));
    window.state_mut().session.reload();
    window.run_steps(2);
    assert!(
        ["1 / 32 constant registers", "X4532"]
            .iter()
            .all(|text| window.query_all_by_label_contains(text).next().is_some())
    );
}

#[test]
fn a_pinch_zooms() {
    let folder = folder();
    let mut window = window(&folder, "ps2", "--shape cube --camera 0,0,8 --target 0,0,0");
    window.hover_at(window.get_by_label("picture").rect().center());
    window.run();
    window.event(egui::Event::Zoom(2.0));
    window.run();
    assert_eq!(window.state().view().camera.eye, glam::vec3(0.0, 0.0, 4.0));
}

#[test]
fn a_colour_can_be_typed_in_hexadecimal() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    click(&mut window, "fog.color");
    type_into(&mut window, "Hex", "ff3300");
    assert_eq!(value(&window, "fog.color"), "1,0.2,0");
}

#[test]
fn edits_outlive_a_lost_device_and_a_window_that_fails() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT --stage quad");
    let attach = |window: &mut Window| {
        let gpu = slicelight::render::Gpu::open(None).unwrap();
        window.state_mut().use_device(&gpu, wgpu::TextureFormat::Rgba8Unorm);
        gpu
    };
    let first = attach(&mut window);
    window.step();
    first.device.destroy();
    window.state_mut().session.set("", "fog.start", &7.0.into()).unwrap();
    window.step();
    assert_has(&window.state_mut().take_messages().concat(), &["the graphics device was lost"]);
    attach(&mut window);
    window.hover_at(egui::pos2(500.0, 100.0));
    window.step();
    assert!(window.state().viewport.readout.is_some() && window.state_mut().take_messages().is_empty());
    window.state_mut().session.set("", "fog.start", &8.0.into()).unwrap();
    assert_has(&window.state_mut().abandon(first.loss().unwrap()).to_string(), &["the unsaved edits are kept"]);
    drop(window);
    let orphan = slicelight::document::recovery::Orphan::find(&folder.path("state")).unwrap();
    assert_eq!(orphan.edits().values["fog.start"], "8");
}
