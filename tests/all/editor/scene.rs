use glam::vec3;

use super::*;

/// A window on the toy, whose body and cloth are both in view.
fn on_toy(folder: &Folder) -> Window {
    toy(folder);
    window(folder, "ps2", &format!("@toy.gltf {FRONT} --fov 120"))
}

#[test]
fn a_click_selects_and_the_inspector_shows_that_material() {
    let folder = folder();
    let mut window = on_toy(&folder);
    click_at(&mut window, vec3(0.5, 0.2, 0.0));
    assert_eq!(window.state().selected(), Some("cloth"));
    assert!(has(&window, "surface.blue.roughness") && !has(&window, "surface.red.") && has(&window, "light.ambient"));
    type_into(&mut window, "surface.blue.roughness value", "0.25");
    click(&mut window, "swap surface.blue.normal");
    enter(&mut window, &folder.solid("flat.png", [128, 128, 255, 255]).display().to_string());
    drop_file(&mut window, folder.solid("skin.png", [9, 8, 7, 255]));
    assert_has(
        &command(&window),
        &["--set surface.blue.roughness=0.25", "--texture surface.blue.normal=", "--texture surface.blue.base_color="],
    );
    click(&mut window, "reset surface.blue.normal");
    assert!(!command(&window).contains("flat.png") && window.state().selected() == Some("cloth"));
    click_at(&mut window, vec3(0.0, 1.5, 0.0));
    assert_eq!(window.state().selected(), None);
}

#[test]
fn hiding_and_isolating_are_undone_copied_and_saved() {
    let folder = folder();
    let mut window = on_toy(&folder);
    let hidden = |window: &Window| window.state().session.document().setup.scene.hide.join(" ");
    click(&mut window, "hide cloth");
    assert_has(&command(&window), &["--hide cloth"]);
    press(&mut window, Modifiers::COMMAND, Key::Z);
    assert_eq!(hidden(&window), "");
    click(&mut window, "hide toy");
    click(&mut window, "show body");
    assert_eq!(hidden(&window), "");
    for (item, others) in [("body", "cloth"), ("blue", "body")] {
        click(&mut window, item);
        click(&mut window, "Isolate");
        assert_eq!(hidden(&window), others);
    }
    key(&mut window, Key::F);
    assert_eq!(window.state().view().camera.target, vec3(1.0, 0.0, 0.0));
    let picture = window.get_by_label("picture").rect();
    assert!((place_of(&window, vec3(2.0, 0.0, 0.0)).x - picture.center().x - picture.width() / 2.2).abs() < 1.0);
    press(&mut window, Modifiers::COMMAND, Key::E);
    key(&mut window, Key::Enter);
    assert_has(&folder.text("scene.toml"), &["hide = [\"body\"]"]);
    click(&mut window, "Show all");
    assert!(window.state().session.has_unsaved_edits());
    press(&mut window, Modifiers::COMMAND, Key::S);
    assert!(!folder.text("scene.toml").contains("hide"));
}

#[test]
fn the_stage_s_choices_are_flags_and_steps_of_undo() {
    let folder = folder();
    let mut window = window(&folder, "ps2", "--size 64x36");
    let first = command(&window);
    type_into(&mut window, "fov value", "30");
    assert_has(&command(&window), &["--shot chase --fov 30"]);
    for label in ["Studio", "shape", "Torus", "Colour", "view", "Normals"] {
        click(&mut window, label);
    }
    let line = command(&window);
    assert_has(&line, &["--stage studio", "--shape torus", "--background 0.2,0.2,0.2", "--view normals", "--fov 30"]);
    let view = slicelight::scene::View { size: glam::uvec2(64, 36), ..window.state().view() };
    let scene = window.state().session.document().scene();
    let shown = with_renderer(|renderer| slicelight::capture::still(renderer, &scene, &view).unwrap());
    assert!(shown == folder.draw(&format!("{} --samples 4", line.strip_prefix("capture").unwrap())));
    (0..5).for_each(|_| press(&mut window, Modifiers::COMMAND, Key::Z));
    assert_eq!((command(&window), window.state().session.can_undo()), (first, false));
}

#[test]
fn an_image_leaves_with_its_model_and_any_file_can_be_closed() {
    let folder = folder();
    let mut window = on_toy(&folder);
    let files = |window: &Window| window.state().session.document().setup.scene.files.clone();
    drop_file(&mut window, folder.solid("axe.png", [9, 8, 7, 255]));
    click(&mut window, "Close axe.png");
    assert_eq!(files(&window), [folder.path("toy.gltf")]);
    press(&mut window, Modifiers::COMMAND, Key::Z);
    assert_eq!(files(&window).len(), 2);
    drop_file(&mut window, folder.write("next.obj", wall(1.0)));
    assert_eq!(files(&window), [folder.path("next.obj")]);
}

#[test]
fn a_route_and_a_tunnel_are_drawn_on_a_model_that_became_the_track() {
    let folder = folder();
    land(&folder);
    let mut window = window(&folder, "ps2", "@land.obj");
    click(&mut window, "Track");
    click(&mut window, "Draw route");
    let corners = [vec3(-60.0, 0.0, -40.0), vec3(60.0, 0.0, -40.0), vec3(60.0, 0.0, 50.0), vec3(-60.0, 0.0, -40.0)];
    corners.into_iter().for_each(|corner| click_at(&mut window, corner));
    assert_has(&command(&window), &["--shot chase"]);
    click(&mut window, "Add tunnel");
    [-20.0, 20.0].into_iter().for_each(|x| click_at(&mut window, vec3(x, 0.0, -40.0)));
    key(&mut window, Key::Escape);
    assert!(window.state().session.has_unsaved_edits());
    press(&mut window, Modifiers::COMMAND, Key::S);
    key(&mut window, Key::Enter);
    let copied = command(&window);
    for line in ["@scene.toml", copied.strip_prefix("capture").unwrap()] {
        let route = folder.open(line).graph().route.clone().unwrap();
        assert!((route.length() - (120.0 + 90.0 + 150.0)).abs() < 1.0, "{}", route.length());
        assert_eq!([30.0, 60.0, 90.0].map(|distance| route.cover_at(distance)), [0.0, 1.0, 0.0]);
    }
    click(&mut window, "Car");
    assert!(window.state().session.document().setup.scene.track.is_empty() && !has(&window, "Draw route"));
}

#[test]
fn the_orbit_stops_at_the_ground_and_the_wheel_and_a_double_click_go_to_the_pointer() {
    let folder = folder();
    let mut window = on_toy(&folder);
    let corner = vec3(1.0, 0.8, 0.0);
    let at = place_of(&window, corner);
    window.hover_at(at);
    window.run();
    window.event(egui::Event::Zoom(2.0));
    window.run();
    assert!(place_of(&window, corner).distance(at) < 0.1 && window.state().view().camera.eye.z == 1.0);
    let button = |pressed| egui::Event::PointerButton {
        pos: at,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.input_mut().events.extend([true, false, true, false].map(button));
    for _ in 0..10 {
        // The clock stands still.
        window.input_mut().time = Some(1e3);
        window.step();
    }
    assert!(window.state().view().camera.target.distance(corner) < 1e-3);

    for (line, ground) in [("@toy.gltf", -1.0), ("", 0.0)] {
        let mut window = super::window(&folder, "ps2", line);
        let picture = window.get_by_label("picture").rect();
        drag(&mut window, picture.center() + egui::vec2(0.0, 300.0), egui::vec2(0.0, -400.0));
        let document = window.state().session.document();
        let road = document
            .graph()
            .route
            .as_ref()
            .map_or(0.0, |route| route.point(route.distance_at(window.state().view().time)).y);
        let height = window.state().view().camera.eye.y - road - ground;
        assert!((0.0..0.5).contains(&height), "{line}: {height}");
    }
}

#[test]
fn an_effect_s_groups_labels_and_switches_arrange_its_values() {
    let folder = folder();
    let effect = "CCEffect %{\n techniques:\n - passes:\n   - vert: vs:vert\n     frag: fs:frag\n     properties:\n       \
        rim: { value: 1, editor: { parent: USE_RIM, group: Edges, displayName: A_name_far_longer_than_its_column } }\n       \
        gain: { value: 1 }\n}%\n\
        CCProgram vs %{\n in vec3 a_position;\n vec4 vert() { return vec4(a_position, 1.0); }\n}%\n\
        CCProgram fs %{\n precision highp float;\n uniform U { float rim; float gain; };\n \
        vec4 frag() {\n #if USE_RIM\n return vec4(rim);\n #endif\n return vec4(gain); }\n}%\n";
    folder.write("a.effect", effect);
    let window = window(&folder, "ps2", "@a.effect");
    let top = |label: &str| window.get_by_label(label).rect().top();
    let order =
        ["material.gain", "Edges", "material.USE_RIM", "A_name_far_longer_than_its_column", "material.rim"].map(top);
    assert!(order.is_sorted(), "{order:?}");
    assert!(!has(&window, "tunnel.") && !has(&window, "WFX") && !has(&window, "Textures"));
}

#[test]
fn an_error_leaves_the_status_bar_with_the_next_edit_and_enter_confirms_a_question() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT");
    type_into(&mut window, "fog.start value", "-3");
    assert!(has(&window, "0 or more"));
    type_into(&mut window, "fog.start value", "3");
    assert!(!has(&window, "0 or more") && value(&window, "fog.start") == "3");
    press(&mut window, Modifiers::COMMAND, Key::Q);
    key(&mut window, Key::Enter);
    assert!(window.state().closed && crate::session::on_disk(&folder, "fog.start") == "3");
}

#[test]
fn the_layout_is_remembered_and_fits_a_small_window() {
    let folder = folder();
    let mut first = on_toy(&folder);
    let picture = first.get_by_label("picture").rect();
    drag(&mut first, picture.right_center() + egui::vec2(2.0, 0.0), egui::vec2(-100.0, 0.0));
    key(&mut first, Key::T);
    let mut next = on_toy(&folder);
    let now = next.get_by_label("picture").rect();
    assert!(now.left() < 10.0 && (now.right() - picture.right() + 100.0).abs() < 4.0, "{now:?}");

    next.set_size(egui::vec2(800.0, 520.0));
    next.run();
    click(&mut next, "Scene");
    let screen = egui::Rect::from_min_size(Pos2::ZERO, egui::vec2(800.0, 520.0));
    assert!(
        ["export", "hide cloth", "Store this view…"]
            .iter()
            .all(|it| screen.contains_rect(next.get_by_label(it).rect()))
    );
    for (modifiers, key) in [(Modifiers::COMMAND, Key::O), (Modifiers::COMMAND | Modifiers::SHIFT, Key::E)] {
        press(&mut next, modifiers, key);
        assert!(["Cancel", "name"].iter().all(|label| screen.contains_rect(next.get_by_label(label).rect())));
        super::key(&mut next, Key::Escape);
    }
}

#[test]
fn a_cocos_scene_replaces_all_files_and_lists_its_lights() {
    let folder = crate::cocos::scenes::saving::lit_project();
    land(&folder);
    let mut window = window(&folder, "ps2", "@E.DAT --track @land.obj");
    drop_file(&mut window, folder.path("assets/a.scene"));
    let copied = command(&window);
    assert!(copied.contains("a.scene") && !copied.contains("E.DAT") && !copied.contains("--track"), "{copied}");
    click(&mut window, "sun");
    assert!(has(&window, "SELECTED LIGHT") && has(&window, "light.illuminance"));
    click(&mut window, "hide Lamp");
    let (document, black) = (window.state().session.document(), [0.0; 3].into());
    assert!(document.scene().values["Lamp.color"] == black && document.values["Lamp.color"] != black);
}

#[test]
fn a_notice_s_button_takes_a_click_that_comes_within_one_frame() {
    let folder = folder();
    let mut window = window(&folder, "ps2", "--view normals");
    let pos = window.get_by_label("Back to the lit picture").rect().center();
    let (button, modifiers) = (egui::PointerButton::Primary, Modifiers::NONE);
    window.hover_at(pos);
    window.run();
    let events = [true, false].map(|pressed| egui::Event::PointerButton { pos, button, pressed, modifiers });
    window.input_mut().events.extend(events);
    window.run_steps(8);
    assert!(!command(&window).contains("--view"));
}
