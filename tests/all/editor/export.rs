use super::*;

fn open_dialog(window: &mut Window, product: &str) {
    click(window, "export");
    click(window, product);
    type_into(window, "width", "48");
    type_into(window, "height", "32");
}

/// Exports to `name`, and returns whether `capture` makes the same bytes with `flags`.
fn is_as_captured(window: &mut Window, folder: &Folder, name: &str, flags: &str) -> bool {
    type_into(window, "name", &folder.path(name).display().to_string());
    let size = window.state().viewport.size;
    let line = command(window).replace(&format!("--size {}x{}", size.x, size.y), "--size 48x32");
    folder.run(0, &format!("{line} {flags} -o other-{name}"));
    folder.read(name) == folder.read(&format!("other-{name}"))
}

#[test]
fn each_product_is_what_capture_makes() {
    let folder = folder();
    toy(&folder);
    let mut window = window(&folder, "ps2", "@toy.gltf");
    type_into(&mut window, "surface.red.metallic value", "0");
    open_dialog(&mut window, "Still");
    click(&mut window, "Transparent");
    assert!(is_as_captured(&mut window, &folder, "still.png", "--transparent"));
    assert_eq!(folder.image("still.png")[(0, 0)][3], 0);
    open_dialog(&mut window, "Turntable");
    click(&mut window, "Transparent");
    type_into(&mut window, "seconds", "1");
    type_into(&mut window, "fps", "3");
    assert!(is_as_captured(&mut window, &folder, "turn.gif", "--orbit --frames 3 --fps 3"));
    open_dialog(&mut window, "Film");
    assert!(is_as_captured(&mut window, &folder, "film.apng", "--frames 3 --fps 3"));
    open_dialog(&mut window, "Sweep");
    click(&mut window, "swept value");
    key(&mut window, Key::Escape);
    type_into(&mut window, "steps", "2");
    assert!(is_as_captured(&mut window, &folder, "sweep.png", "--sweep surface.red.metallic=1..0 --frames 2"));
    open_dialog(&mut window, "Before and after");
    assert!(is_as_captured(&mut window, &folder, "pair.png", "--against saved"));
}

#[test]
fn a_refused_export_comes_back_with_its_reason_and_an_existing_file_is_asked_about() {
    let folder = folder();
    let mut window = window(&folder, "ps2", "--shape cube");
    open_dialog(&mut window, "Still");
    type_into(&mut window, "name", &folder.path("a.jpg").display().to_string());
    assert!(has(&window, "the name must end in") && has(&window, "Copy as command"));
    type_into(&mut window, "name", &folder.solid("a.png", [1, 2, 3, 255]).display().to_string());
    assert!(has(&window, "That file exists") && folder.image("a.png").width() != 48);
    key(&mut window, Key::Enter);
    assert_eq!(folder.image("a.png").dimensions(), (48, 32));
}

#[test]
fn the_window_is_usable_during_an_export_and_cancel_leaves_no_file() {
    let folder = folder();
    let mut window = window(&folder, "psp-legends", "@E.DAT --stage studio");
    open_dialog(&mut window, "Film");
    type_into(&mut window, "seconds", "3600");
    click(&mut window, "name");
    press(&mut window, Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Text(folder.path("out/long.gif").display().to_string()));
    window.state_mut().patience = std::time::Duration::ZERO;
    window.key_press(Key::Enter);
    window.run_steps(8);
    window.get_by_label("fog.enabled").click();
    window.run_steps(8);
    assert_eq!(value(&window, "fog.enabled"), "false");
    wait_for("the first frames", || folder.path("out").exists());
    window.get_by_label_contains("cancel ").click();
    wait_for("the end", || {
        window.step();
        has(&window, "cancelled")
    });
    assert_eq!(std::fs::read_dir(folder.path("out")).into_iter().flatten().count(), 0);
}
