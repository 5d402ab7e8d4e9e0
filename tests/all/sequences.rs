//! Sweeps, sheets, films, shards, and work that is stopped and resumed.

use std::process::Command;

use image::{GenericImageView, RgbaImage};

use crate::support::*;

/// Red rises with time, and green is `material.level`. The left half is transparent.
const CLOCK: &str = "uniform float u_time;\nuniform float level;\n\
                     void main() { gl_FragColor = vec4(u_time, level, 0.6, step(16.0, gl_FragCoord.x)); }";

fn with_clock() -> Folder {
    let folder = folder();
    folder.write("clock.frag", CLOCK);
    folder
}

#[test]
fn a_sweep_steps_evenly_from_end_to_end_while_time_stands_still() {
    let folder = with_clock();
    folder
        .run(0, "capture clock.frag --size 32x8 --time 0.2 --sweep material.level=1..0.2 --frames 5 -o '{frame}.png'");
    for (frame, green) in [255.0, 204.0, 153.0, 102.0, 51.0].into_iter().enumerate() {
        assert_eq!(middle(&folder.image(&format!("000{frame}.png"))), [51.0, green, 153.0]);
    }
    for (scene, sweep, halfway) in [
        ("--shot vista", "fog.end=100..1000", "fog.end=550"),
        ("--shape cube --fog-scale 50", "fog.end=0..500", "fog.end=250"),
        ("--shot vista", "fog.color=#000000..1,0.5,0", "fog.color=0.5,0.25,0"),
        ("--shot sun", "sun.direction=1,0.2,0..0,0.2,1", "sun.direction=0.5,0.2,0.5"),
    ] {
        folder.run(0, &format!("capture {scene} --size 64x36 --sweep '{sweep}' --frames 3 -o 's{{frame}}.png'"));
        assert!(folder.image("s0001.png") == folder.draw(&format!("{scene} --size 64x36 --samples 4 --set {halfway}")));
        assert!(folder.image("s0001.png") != folder.image("s0002.png"), "{sweep}");
    }
    for bad in ["fog.end", "fog.end=5", "fog.edn=1..2", "fog.end=1..x", "fog.color=1..2", "fog.end=1...5"] {
        folder.run(2, &format!("capture --sweep {bad} -o 'bad/{{frame}}.png'"));
    }
    folder.write("s.toml", "size = '8x8'\nsweep = 'fog.edn=1..2'");
    assert_has(&folder.run(2, "capture s.toml -o bad/a.png"), &["s.toml:2:9", "fog.end"]);
    assert!(!folder.path("bad").exists());
}

#[test]
fn a_sweep_of_a_switch_compiles_each_step() {
    let folder = folder();
    let body = "vec4 frag () {\n#if RED\nreturn vec4(1.0, 0.0, 0.0, 1.0);\n#endif\nreturn vec4(0.0, 0.0, 1.0, 1.0); }";
    folder.write("a.effect", crate::cocos::effect("", "", body));
    folder.run(0, "capture a.effect --size 16x16 --sweep material.RED=false..true --frames 2 -o '{frame}.png'");
    assert_eq!(
        ["0000.png", "0001.png"].map(|name| middle(&folder.image(name))),
        [[0.0, 0.0, 255.0], [255.0, 0.0, 0.0]]
    );
}

#[test]
fn a_sheet_holds_each_frame_over_its_own_label() {
    let folder = with_clock();
    folder.write("s.toml", "files = ['clock.frag']\nsize = '200x50'\nsweep = 'material.level=0..0.4'\nframes = 3");
    folder.run(0, "capture s.toml -o sheet.png");
    let sheet = folder.image("sheet.png");
    assert_eq!(sheet.dimensions(), (7 + 2 * 207, 7 + 2 * 78));
    let labels = [(7, 7, 0), (214, 7, 51), (7, 85, 102)].map(|(x, y, green)| {
        assert!(sheet.view(x, y, 200, 50).pixels().all(|(.., pixel)| pixel.0 == [0, green, 153, 255]));
        sheet.view(x, y + 50, 200, 28).to_image()
    });
    assert!(labels.iter().all(|label| label.pixels().filter(|pixel| pixel[0] > 128).count() > 100));
    assert!(labels[0] != labels[1] && labels[1] != labels[2]);
    folder.run(0, "capture --shape cube --orbit --sheet --size 200x50 -o orbit.png");
    assert_eq!(folder.image("orbit.png").dimensions(), (7 + 3 * 207, 7 + 3 * 78));
    assert_has(&folder.run(2, "capture --sheet --frames 10000 -o huge.png"), &["at most 32768"]);
}

/// Every frame of a film, and its length in seconds, as ffmpeg reads them.
fn decode(folder: &Folder, name: &str, [width, height]: [u32; 2]) -> (Vec<RgbaImage>, f32) {
    let run = |program: &str, before: &str, after: &str| {
        let mut command = Command::new(program);
        command.args(before.split_whitespace()).arg(folder.path(name)).args(after.split_whitespace());
        let output = command.output().unwrap_or_else(|error| panic!("{program} is needed: {error}"));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    // Only libvpx reads a WebM's alpha.
    let reader = if name.ends_with("webm") { "-c:v libvpx-vp9 -i" } else { "-i" };
    let bytes = run("ffmpeg", reader, "-fps_mode passthrough -f rawvideo -pix_fmt rgba -");
    let frames =
        bytes.chunks((4 * width * height) as usize).map(|frame| RgbaImage::from_raw(width, height, frame.into()));
    if !name.ends_with("gif") && !name.ends_with("apng") {
        let colours =
            run("ffprobe", "-show_entries stream=color_range,color_space,color_transfer,color_primaries -of csv", "");
        assert_has(&String::from_utf8_lossy(&colours), &["tv,bt709,iec61966-2-1,bt709"]);
    }
    let times = String::from_utf8(run("ffprobe", "-show_entries packet=pts_time -of csv=p=0", "")).unwrap();
    let last = times.split([',', '\n']).filter_map(|time| time.trim().parse().ok()).fold(0.0, f32::max);
    (frames.map(Option::unwrap).collect(), last)
}

#[test]
fn films_hold_every_frame_at_its_time_and_in_its_colours() {
    let folder = with_clock();
    for (name, flags, size, tolerance) in [
        (if cfg!(windows) { "-a b.mp4" } else { "-a b:c.mp4" }, "", [64, 32], 4.0),
        ("odd.MP4", "--size 63x31", [64, 32], 4.0),
        ("a.webm", "--transparent", [64, 32], 4.0),
        ("odd.webm", "--size 63x31", [63, 31], 4.0),
        ("a.gif", "--transparent", [64, 32], 0.0),
        ("a.apng", "--transparent", [64, 32], 0.0),
    ] {
        folder.write(
            "s.toml",
            "files = ['clock.frag']\nsize = '64x32'\nframes = 6\nfps = 5\n[set]\nmaterial.level = 0.8",
        );
        folder.run(0, &format!("capture s.toml {flags} '--output={name}'"));
        let (frames, last) = decode(&folder, name, size);
        assert_eq!((frames.len(), last), (6, 1.0), "{name}");
        for (number, frame) in frames.iter().enumerate() {
            assert_near(rgb(frame, size[0] - 1, size[1] - 1), [51.0 * number as f32, 204.0, 153.0], tolerance, name);
            assert_eq!(frame.get_pixel(2, 2)[3] < 8, flags == "--transparent", "{name}");
        }
    }
    assert_has(&folder.run(2, "capture clock.frag --transparent -o b.mp4"), &["no alpha"]);
}

#[test]
fn a_gif_of_a_whole_scene_stays_close_and_needs_no_ffmpeg() {
    let folder = folder();
    let without_ffmpeg = |line: &str| folder.command(line).env("PATH", "").output().unwrap();
    assert!(without_ffmpeg("capture --size 160x90 --frames 4 -o a.gif").status.success());
    let (frames, last) = decode(&folder, "a.gif", [160, 90]);
    let exact = folder.draw("--size 160x90 --samples 4");
    assert!(slicelight::compare::Comparison::of(&exact, &frames[0]).unwrap().psnr > 30.0);
    assert_eq!(last, 0.1);
    let refusal = without_ffmpeg("capture --size 160x90 -o new/a.mp4");
    assert_has(&String::from_utf8_lossy(&refusal.stderr), &["ffmpeg", ".gif"]);
    assert_eq!((refusal.status.code(), folder.names()), (Some(2), vec!["a.gif".to_owned()]));
}

#[test]
fn shards_together_equal_one_run_to_the_byte() {
    let folder = folder();
    folder.write("ENVIRO.DAT", sample_bytes("psp-legends"));
    for motion in ["--fps 0.3", "--orbit --sweep light.direction=1,-1,0..0,-1,1"] {
        let line = format!("capture ENVIRO.DAT --size 96x54 --frames 5 {motion}");
        folder.run(0, &format!("{line} -o 'whole/{{frame}}.png'"));
        for (shard, so_far) in [(3, 1), (1, 3), (2, 5)] {
            folder.run(0, &format!("{line} --shard {shard}/3 -o 'in/parts/{{frame}}.png'"));
            assert_eq!(count_files(&folder, "in/parts"), so_far);
        }
        assert!(
            (0..5).all(|n| folder.read(&format!("whole/000{n}.png")) == folder.read(&format!("in/parts/000{n}.png")))
        );
        std::fs::remove_dir_all(folder.path("in")).unwrap();
    }
    for bad in ["0/3 -o a.png", "4/3 -o a.png", "1/0 -o a.png", "1/2 -o a.gif"] {
        folder.run(2, &format!("capture --shard {bad}"));
    }
}

#[test]
fn resume_keeps_only_whole_frames_of_the_same_making() {
    let folder = with_clock();
    let run = |flags: &str| folder.run(0, &format!("capture clock.frag --size 32x8 {flags} -o 'out/{{frame}}.png'"));
    let age = |name: &str| std::fs::metadata(folder.path(name)).unwrap().modified().unwrap();
    run("--frames 3");
    let (first, whole) = (age("out/0000.png"), folder.read("out/0001.png"));
    folder.write("out/0001.png", &whole[..whole.len() - 20]);
    run("--frames 4 --resume");
    assert_eq!((age("out/0000.png"), folder.read("out/0001.png"), count_files(&folder, "out")), (first, whole, 4));
    run("--frames 4 --resume --set material.level=1");
    assert_eq!(middle(&folder.image("out/0000.png")), [0.0, 255.0, 153.0]);
    folder.write("clock.frag", CLOCK.replace("0.6", "0.2"));
    run("--frames 4 --resume --set material.level=1");
    assert_eq!(middle(&folder.image("out/0000.png")), [0.0, 255.0, 51.0]);
}

#[test]
fn a_sequence_that_fails_late_leaves_nothing_and_replaces_nothing() {
    let folder = with_clock();
    folder.write("out/0001.png", "old");
    folder.write("out/0030.png/in the way", "");
    assert_has(&folder.run(2, "capture clock.frag --size 8x8 --frames 40 -o 'out/{frame}.png'"), &["0030.png"]);
    assert_eq!((folder.text("out/0001.png"), count_files(&folder, "out")), ("old".into(), 2));
    folder.solid("0001.png", [1, 2, 3, 255]);
    assert_has(&folder.run(2, "capture 0001.png --frames 2 -o '{frame}.png'"), &["does not replace"]);
}

#[cfg(unix)]
fn signal(child: &std::process::Child, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status().unwrap().success());
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_only_whole_files_and_resume_goes_on() {
    let folder = with_clock();
    let interrupt = |output: &str, files: usize| {
        let line = format!("capture clock.frag --size 32x8 --fps 1000 --frames 1000000 -o '{output}'");
        let mut child = folder.command(&line).stderr(std::process::Stdio::null()).spawn().unwrap();
        wait_for("output", || count_files(&folder, output.split('/').next().unwrap()) >= files);
        signal(&child, "INT");
        let status = child.wait().unwrap();
        assert_eq!(status.code(), Some(130), "{output}: {status}");
    };
    interrupt("out/{frame}.png", 20);
    let done = count_files(&folder, "out");
    assert!((0..done).all(|frame| folder.image(&format!("out/{frame:04}.png")).width() == 32));
    let line = format!("capture clock.frag --size 32x8 --fps 1000 --frames {}", done + 5);
    folder.run(0, &format!("{line} --resume -o 'out/{{frame}}.png'"));
    folder.run(0, &format!("{line} -o 'whole/{{frame}}.png'"));
    assert_has(&folder.run(0, "compare whole out --tolerance global=0"), &[&format!("{0} of {0}", done + 5)]);
    for film in ["film/a.mp4", "film/a.gif", "film/a.apng"] {
        interrupt(film, 1);
        assert_eq!(count_files(&folder, "film"), 0);
    }
}

#[cfg(unix)]
#[test]
fn long_work_writes_its_progress_to_a_log() {
    use std::io::BufRead;
    let folder = with_clock();
    let mut command = folder.command("capture clock.frag --size 32x8 --fps 1000 --frames 1000000 -o a.apng");
    let mut child = command.env_remove("SLICELIGHT_PROGRESS").stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    let line = lines.find(|line| line.as_ref().unwrap().contains('%')).unwrap().unwrap();
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_has(&line, &["capture, ", " s: ", "/1000000 frames"]);
}

#[cfg(unix)]
#[test]
fn under_nohup_a_hang_up_does_not_stop_the_work() {
    let folder = with_clock();
    let mut command = Command::new("nohup");
    command.arg(env!("CARGO_BIN_EXE_slicelight")).current_dir(folder.path("")).stdout(std::process::Stdio::null());
    let mut child =
        command.args(folder.words("capture clock.frag --size 8x8 --frames 900 -o 'out/{frame}.png'")).spawn().unwrap();
    wait_for("a frame", || count_files(&folder, "out") > 0);
    signal(&child, "HUP");
    assert_eq!((child.wait().unwrap().code(), count_files(&folder, "out")), (Some(0), 900));
}
