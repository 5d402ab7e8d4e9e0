//! The real window, under Xvfb, with real input events from xdotool.

mod jobs;

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use egui_kittest::kittest::Queryable;
use image::RgbaImage;
use image::imageops::crop_imm;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};

use crate::session::on_disk;
use crate::support::*;

/// Ends with the test, whether or not that passes.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    folder: Folder,
    display: String,
    program: Option<Running>,
    _server: Running,
}

impl Desktop {
    fn new() -> Self {
        Self::with_screen("1000x700x24")
    }

    fn with_screen(screen: &str) -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset"];
        let mut server = Running(
            Command::new("Xvfb")
                .args(arguments)
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn()
                .expect("Xvfb is needed"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { folder: folder(), display: format!(":{number}"), program: None, _server: server }
    }

    fn start(&mut self, line: &str, scale: &str) {
        self.program = None;
        let mut command = self.folder.command(line);
        command
            .env("DISPLAY", &self.display)
            .env("WINIT_X11_SCALE_FACTOR", scale)
            .env("XDG_STATE_HOME", self.folder.path("state"));
        self.program =
            Some(Running(command.stderr(std::fs::File::create(self.folder.path("log")).unwrap()).spawn().unwrap()));
        wait_for("the window", || self.title().contains(" - Slicelight"));
    }

    fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool")
            .args(line.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool is needed");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    fn title(&self) -> String {
        self.xdotool("search --name Slicelight getwindowname")
    }

    /// The top left of the screen, where a window opens.
    fn screen(&self, width: u32, height: u32) -> RgbaImage {
        let (connection, screen) = x11rb::connect(Some(&self.display)).unwrap();
        let root = connection.setup().roots[screen].root;
        let bgrx = connection
            .get_image(ImageFormat::Z_PIXMAP, root, 0, 0, width as u16, height as u16, u32::MAX)
            .unwrap()
            .reply()
            .unwrap()
            .data;
        RgbaImage::from_raw(
            width,
            height,
            bgrx.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 255]).collect(),
        )
        .unwrap()
    }

    /// Waits until the window shows exactly what `line` captures.
    #[track_caller]
    fn wait_for_capture(&self, line: &str) -> RgbaImage {
        let expected = self.folder.draw(&format!("--samples 4 --size 320x180 {line}"));
        wait_for(line, || self.screen(expected.width(), expected.height()) == expected);
        expected
    }

    /// Copies the view as a command, and returns its flags.
    fn copied_flags(&self) -> String {
        let copies = || {
            self.folder
                .text("log")
                .lines()
                .filter_map(|line| {
                    Some(line.strip_prefix("copied: slicelight capture ")?.strip_suffix(" -o capture.png")?.to_owned())
                })
                .collect::<Vec<_>>()
        };
        let before = copies().len();
        self.xdotool("key ctrl+k");
        wait_for("the command", || copies().len() > before);
        copies().pop().unwrap()
    }

    /// Moves the pointer with a button held. Each step waits for a frame, as a hand would.
    fn drag(&self, button: u32, from: (u32, u32), to: (u32, u32)) {
        let middle = (from.0.midpoint(to.0), from.1.midpoint(to.1));
        for step in [
            format!("mousemove {} {}", from.0, from.1),
            format!("mousedown {button}"),
            format!("mousemove {} {}", middle.0, middle.1),
            format!("mousemove {} {}", to.0, to.1),
            format!("mouseup {button}"),
        ] {
            self.xdotool(&step);
            self.copied_flags();
        }
    }

    /// Where the window that `line` opens has a control, after the `earlier` ones have been clicked, or typed in as
    /// `label=text`. The same editor without a window tells.
    fn place(&self, line: &str, earlier: &[&str], label: &str) -> (u32, u32) {
        let (setup, state) = (self.folder.setup(line), folder());
        // The harness has a margin.
        let size = setup.capture.size.unwrap().0.as_vec2() + 16.0;
        let session = slicelight::document::Session::open(&slicelight::formats::mounts(), setup, None).unwrap();
        let editor = slicelight::editor::Editor::new(session, &state.path("state"), || ()).unwrap();
        let mut twin = crate::panels::around(editor, size.into());
        for step in earlier {
            match step.split_once('=') {
                Some((label, text)) => crate::panels::type_into(&mut twin, label, text),
                None => crate::panels::click(&mut twin, step),
            }
        }
        let middle = twin.get_by_label(label).rect().center();
        (middle.x as u32 - 8, middle.y as u32 - 8)
    }

    fn click(&self, (x, y): (u32, u32)) {
        self.xdotool(&format!("mousemove {x} {y} click 1"));
    }

    /// Types words, and presses Enter.
    fn enter(&self, text: &str) {
        self.xdotool(&format!("key ctrl+a type {text}"));
        self.xdotool("key Return");
    }

    /// Narrows the values to `words`, and returns where a control then is.
    fn search(&self, line: &str, words: &str, label: &str) -> (u32, u32) {
        self.click(self.place(line, &[], "Search"));
        self.enter(words);
        self.place(line, &[&format!("Search={words}")], label)
    }

    fn processor_ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.program.as_ref().unwrap().0.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    fn wait_for_exit(&mut self) {
        let program = &mut self.program.as_mut().unwrap().0;
        wait_for("the exit", || program.try_wait().unwrap().is_some());
        assert!(program.wait().unwrap().success(), "{}", self.folder.text("log"));
    }
}

#[test]
fn an_endless_loop_is_reported_and_mended_live() {
    let mut desktop = Desktop::new();
    let shader = |limit| {
        format!("void main() {{ float x = 0.0; while (x < {limit}) x = sin(x + 1.0); gl_FragColor = vec4(x); }}")
    };
    desktop.folder.write("a.frag", shader("2.0"));
    desktop.start("@a.frag --no-panels --size 320x180", "1");
    wait_for("the message", || desktop.folder.text("log").contains("rounds for one pixel"));
    desktop.folder.write("a.frag", shader("0.5"));
    desktop.wait_for_capture("@a.frag");
}

#[test]
fn the_window_shows_what_capture_does_through_shots_cameras_play_and_resize() {
    let mut desktop = Desktop::new();
    desktop.start("--no-panels --size 320x180", "1");
    desktop.wait_for_capture("");
    for (key, shot) in [(2, "sun"), (3, "tunnel"), (4, "vista"), (1, "chase")] {
        desktop.xdotool(&format!("key {key}"));
        desktop.wait_for_capture(&format!("--shot {shot}"));
    }
    let moves: [&dyn Fn(); 6] = [
        &|| desktop.drag(1, (100, 150), (160, 160)),
        &|| desktop.drag(2, (100, 150), (120, 160)),
        &|| desktop.drag(3, (100, 150), (130, 150)),
        &|| _ = (desktop.xdotool("click 5"), desktop.copied_flags()),
        &|| {
            _ = (
                desktop.xdotool("keydown w"),
                desktop.copied_flags(),
                desktop.copied_flags(),
                desktop.xdotool("sleep 0.5 keyup w"),
            )
        },
        &|| {
            _ = (
                desktop.xdotool("key space"),
                desktop.copied_flags(),
                desktop.copied_flags(),
                desktop.xdotool("key space"),
            )
        },
    ];
    for (number, make) in moves.iter().enumerate() {
        let before = desktop.copied_flags();
        make();
        // The wheel glides on for a moment, so the view is asked for until it rests.
        wait_for(&format!("move {number}"), || {
            let flags = desktop.copied_flags();
            flags != before && desktop.screen(320, 180) == desktop.folder.draw(&format!("--samples 4 {flags}"))
        });
    }
    desktop.xdotool("key 1 search --name Slicelight windowsize 401 203");
    desktop.wait_for_capture("--size 401x203");
    wait_for("a second of rest", || {
        let before = desktop.processor_ticks();
        std::thread::sleep(std::time::Duration::from_secs(1));
        desktop.processor_ticks() == before
    });
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();
}

#[test]
fn a_dense_display_gets_more_pixels_and_a_capture_keeps_its_size() {
    let mut desktop = Desktop::new();
    for (number, (scale, size)) in [("1", "320x180"), ("1.5", "480x270"), ("2", "640x360")].into_iter().enumerate() {
        desktop.start("view --no-panels --size 320x180 --shape torus", scale);
        desktop.wait_for_capture(&format!("--shape torus --size {size}"));
        desktop.xdotool("key F12");
        let name = format!("slicelight-{:04}.png", number + 1);
        wait_for("the capture", || desktop.folder.path(&name).exists());
        assert!(desktop.folder.image(&name) == desktop.folder.draw("--shape torus --size 320x180 --samples 4"));
        desktop.folder.run(0, &format!("capture --strict --redo {name} -o again.png"));
        assert!(desktop.folder.image("again.png") == desktop.folder.image(&name));
    }
}

#[test]
fn a_capture_is_not_cut_to_the_size_of_the_screen() {
    let Desktop { folder, display, .. } = &Desktop::with_screen("640x480x24");
    folder.solid("teal.png", [0, 128, 128, 255]);
    let mut command = folder.command("capture teal.png --size 4096x4096 --samples 1 -o big.png");
    assert!(command.env("DISPLAY", display).status().unwrap().success());
    assert!(folder.image("big.png") == image::RgbaImage::from_pixel(4096, 4096, [0, 128, 128, 255].into()));
}

#[test]
fn a_whole_job_open_drag_undo_redo_wipe_save_reopen() {
    let mut desktop = Desktop::new();
    desktop.folder.write("E.DAT", sample_bytes("psp-legends"));
    desktop.start("E.DAT --size 800x450 --shot vista", "1");
    // The rail of fog.end, dragged past its right end.
    let rail = desktop.search("@E.DAT --size 800x450", "fog.", "fog.end");
    desktop.drag(1, rail, (795, rail.1));
    assert_has(&desktop.copied_flags(), &["--set fog.end=6000"]);
    assert!(desktop.title().starts_with('*'));

    desktop.xdotool("mousemove 900 600 key Tab ctrl+z");
    let saved = desktop.wait_for_capture("@E.DAT --size 800x450 --shot vista");
    desktop.xdotool("key ctrl+shift+z");
    let edited = desktop.wait_for_capture("@E.DAT --size 800x450 --shot vista --set fog.end=6000");
    assert!(differing(&saved, &edited, 20).len() > 50_000);

    // Below the labels, and clear of the line between the halves.
    let part = |image: &RgbaImage, x: u32| crop_imm(image, x, 50, 380, 400).to_image();
    desktop.xdotool("key b");
    wait_for("the wipe", || {
        let screen = desktop.screen(800, 450);
        part(&screen, 0) == part(&saved, 0) && part(&screen, 420) == part(&edited, 420)
    });
    desktop.xdotool("key b");
    for side in [&saved, &edited, &saved] {
        wait_for("the flicker", || part(&desktop.screen(800, 450), 200) == part(side, 200));
    }
    desktop.xdotool("key b");
    let root = |a: u8, b: u8| (255.0 * f32::from(a.abs_diff(b))).sqrt().round() as u8;
    let difference = RgbaImage::from_fn(800, 450, |x, y| {
        [0, 1, 2, 3].map(|i| if i == 3 { 255 } else { root(saved[(x, y)][i], edited[(x, y)][i]) }).into()
    });
    wait_for("the difference", || {
        differing(&part(&desktop.screen(800, 450), 200), &part(&difference, 200), 1).is_empty()
    });

    desktop.xdotool("key ctrl+s");
    wait_for("the save", || !desktop.title().starts_with('*'));
    assert!(
        on_disk(&desktop.folder, "fog.end") == "6000"
            && desktop.folder.read("E.DAT.orig") == sample_bytes("psp-legends")
    );
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();

    desktop.start("E.DAT --size 800x450 --shot vista --no-panels", "1");
    wait_for("the saved picture", || desktop.screen(800, 450) == edited);
    desktop.folder.write("E.DAT", &sample_bytes("psp-legends")[..999]);
    wait_for("the stale mark", || desktop.title().contains("(stale)"));
    wait_for("the last good picture", || {
        crop_imm(&desktop.screen(800, 450), 0, 250, 800, 200).to_image()
            == crop_imm(&edited, 0, 250, 800, 200).to_image()
    });
    desktop.folder.write("E.DAT", sample_bytes("psp-legends"));
    wait_for("the reloaded picture", || desktop.screen(800, 450) == saved);
}

#[test]
fn the_a_b_view_draws_the_original_beside_its_translation_or_port() {
    let mut desktop = Desktop::new();
    desktop.folder.write("a.frag", "uniform float level;\nvoid main() { gl_FragColor = vec4(level, 0.4, 0.6, 1.0); }");
    desktop
        .folder
        .write("b.frag", "uniform float u_level;\nvoid main() { gl_FragColor = vec4(0.0, u_level, 1.0, 1.0); }");
    desktop.folder.write("c.hlsl", "float level;\nfloat4 main() : COLOR { return float4(level, 0.4, 0.6, 1); }");
    // What is saved has no red, so only the original can give it to the left side.
    for (files, right) in
        [("a.frag", [51, 102, 153]), ("c.hlsl", [51, 102, 153]), ("a.frag --against b.frag", [0, 51, 255])]
    {
        desktop.start(&format!("view --no-panels --size 320x180 --original --set material.level=0.2 {files}"), "1");
        wait_for(files, || {
            let screen = desktop.screen(320, 180);
            [40, 280].map(|x| rgb(&screen, x, 150).map(|level| level as u8)) == [[51, 102, 153], right]
        });
    }
}

#[test]
fn typing_during_a_slow_frame_loses_nothing() {
    let mut desktop = Desktop::new();
    desktop.folder.write("E.DAT", sample_bytes("psp-legends"));
    desktop.start("E.DAT --size 800x450 --shot vista", "1");
    let program = desktop.program.as_ref().unwrap().0.id().to_string();
    let signal =
        |name| assert!(Command::new("sh").args(["-c", &format!("kill -{name} {program}")]).status().unwrap().success());
    desktop.copied_flags();
    // A stopped program finds all the events at once, as after a frame of any length.
    let (x, y) = desktop.search("@E.DAT --size 800x450", "fog.", "fog.color 0");
    signal("STOP");
    desktop.xdotool(&format!("mousemove {x} {y} click 1 key 0 period 5 5 Tab 0 period 9 Tab 0 period 2 5"));
    desktop.xdotool("key shift+Tab 0 period 3 5 Return ctrl+s ctrl+e b 1 period t o m l Return ctrl+q");
    signal("CONT");
    desktop.wait_for_exit();
    assert_eq!(on_disk(&desktop.folder, "fog.color"), "0.55,0.35,0.25");
    assert_has(&desktop.folder.text("b1.toml"), &["shot = \"vista\""]);
}

#[test]
fn a_capture_from_the_window_is_made_again_with_all_its_options() {
    let mut desktop = Desktop::new();
    let shader =
        "float4 main() : COLOR { return float4(1, 0, 0, 1); }\nfloat4 blur() : COLOR { return float4(0, 0, 1, 1); }";
    desktop.folder.write("two.hlsl", shader);
    // What only the other side reads is no input of the picture.
    desktop.folder.write("other.hlsl", "#include \"other.fxh\"");
    desktop.folder.write("other.fxh", shader);
    desktop.start("two.hlsl -E blur --against other.hlsl --no-panels --size 320x180", "1");
    // A comparison gives both of its sides.
    desktop.xdotool("key F12");
    wait_for("the pair", || desktop.folder.text("log").contains("wrote"));
    desktop.folder.run(0, "capture two.hlsl -E blur --against other.hlsl --size 320x180 -o pair.png");
    assert!(desktop.folder.image("slicelight-0001.png") == desktop.folder.image("pair.png"));
    std::fs::remove_file(desktop.folder.path("slicelight-0001.png")).unwrap();
    desktop.xdotool("key b b b F12");
    wait_for("the capture", || desktop.folder.path("slicelight-0001.png").exists());
    let before = desktop.folder.read("slicelight-0001.png");
    desktop.folder.run(0, "capture --redo slicelight-0001.png");
    assert_eq!(middle(&desktop.folder.image("slicelight-0001.png")), [0.0, 0.0, 255.0]);
    assert!(desktop.folder.read("slicelight-0001.png") == before);

    // The window shows no frame of a scene file's sweep.
    desktop.folder.write("a.frag", "uniform float level;\nvoid main() { gl_FragColor = vec4(level); }");
    desktop.folder.write("s.toml", "files = ['a.frag']\nsweep = 'level=0.6..1'\n[set]\nlevel = 0.2");
    desktop.start("s.toml --no-panels --size 320x180", "1");
    desktop.xdotool("key F12");
    wait_for("the capture", || desktop.folder.path("slicelight-0002.png").exists());
    desktop.folder.run(0, "capture --redo slicelight-0002.png");
    assert_eq!(middle(&desktop.folder.image("slicelight-0002.png")), [51.0; 3]);
}
