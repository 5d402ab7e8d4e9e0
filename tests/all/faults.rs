//! Full disks, killed runs, closed pipes and lost devices. No file is damaged, and the message says what happened.

use slicelight::render::{Gpu, Renderer};

use crate::support::*;

const GREEN: &str = "void main() { gl_FragColor = vec4(0.0, 1.0, 0.0, 1.0); }";

#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_leaves_the_old_file_and_nothing_else() {
    use std::os::unix::process::CommandExt;
    let folder = folder();
    // The comment makes its translation too long as well.
    folder.write("a.frag", format!("// {}\n{GREEN}", "green ".repeat(40)));
    for (line, name) in [
        ("edit $ps2 --set fog.color=0,0,1", "old.dat"),
        ("translate a.frag", "old.wgsl"),
        ("capture a.frag --size 16x16", "old.png"),
        ("capture a.frag --size 16x16 --frames 9", "old.apng"),
        ("capture a.frag --size 16x16 --frames 9", "old.gif"),
        ("capture a.frag --size 16x16 --frames 9", "old.webm"),
    ] {
        folder.write(name, "old");
        let (before, mut command) = (folder.names(), folder.command(&format!("{line} -o {name}")));
        let limit = libc::rlimit { rlim_cur: 200, rlim_max: 200 };
        // SAFETY: setrlimit may be called between fork and exec.
        unsafe { command.pre_exec(move || Ok(_ = libc::setrlimit(libc::RLIMIT_FSIZE, &limit))) };
        let output = command.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            (output.status.code(), folder.text(name), folder.names()),
            (Some(2), "old".into(), before),
            "{said}"
        );
        assert_has(&said, &[name, "File too large"]);
        assert!(!said.contains(".slicelight"), "{said}");
    }
}

#[cfg(unix)]
#[test]
fn the_next_write_removes_what_a_killed_run_left_but_not_what_a_live_one_holds() {
    let folder = folder();
    folder.write("a.frag", GREEN);
    folder.write("old.gif", "old");
    folder.write(".slicelight-notes", "the user's own");
    let write = || folder.run(0, "translate a.frag -o a.wgsl");
    write();
    let before = folder.names();
    let mut run = folder.command("capture a.frag --size 16x16 --frames 1000000 -o old.gif").spawn().unwrap();
    wait_for("the unfinished film", || folder.names() != before);
    let during = folder.names();
    write();
    let kept = folder.names();
    run.kill().and_then(|()| run.wait()).unwrap();
    assert_eq!((kept, folder.names()), (during.clone(), during));
    write();
    assert_eq!((folder.names(), folder.text("old.gif")), (before, "old".into()));
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let folder = folder();
    folder.write("a.frag", GREEN);
    for (line, code) in [("inspect $ps2", 0), ("translate a.frag", 0), ("diff $ps2 $xbox", 1), ("check b.frag", 2)] {
        let (_, pipe) = std::io::pipe().unwrap();
        let status = folder.command(line).stdout(pipe.try_clone().unwrap()).stderr(pipe).status().unwrap();
        assert_eq!(status.code(), Some(code), "{line}");
    }
}

#[test]
fn a_lost_device_is_an_error_whenever_it_is_lost() {
    let folder = folder();
    folder.write("a.frag", GREEN);
    let document = folder.open("@a.frag --size 16x16");
    for frames_before in [0, 1] {
        let gpu = Gpu::open(None).unwrap();
        let mut renderer = Renderer::new(&gpu);
        let mut still = || slicelight::capture::still(&mut renderer, &document.scene(), &document.view().unwrap());
        (0..frames_before).for_each(|_| assert_eq!(middle(&still().unwrap()), [0.0, 255.0, 0.0]));
        gpu.device.destroy();
        for error in [still().err(), still().err(), gpu.finish().err()] {
            assert_has(&error.unwrap().to_string(), &["the graphics device was lost"]);
        }
    }
}

#[test]
fn a_corrupt_image_fails_its_own_pair_and_only_our_old_heat_maps_are_removed() {
    let folder = folder();
    for name in ["bad", "mended", "same"] {
        folder.solid(&format!("a/{name}.png"), [0, 0, 0, 255]);
        folder.solid(&format!("b/{name}.png"), if name == "same" { [0, 0, 0, 255] } else { [255; 4] });
    }
    folder.solid("heat/same.png", [9; 4]);
    folder.run(1, "compare a b -o heat");
    assert_eq!(count_files(&folder, "heat"), 3);
    folder.write("b/bad.png", &folder.read("b/bad.png")[..40]);
    folder.solid("b/mended.png", [0, 0, 0, 255]);
    assert_has(&folder.run(1, "compare a b -o heat"), &["bad.png: fail", "cannot decode", "2 of 3 images pass"]);
    assert_eq!(files_below(&folder.path("heat"), "png"), [folder.path("heat/same.png")]);
}

#[test]
fn commands_say_why_they_did_nothing() {
    let folder = folder();
    folder.write("a.frag", GREEN);
    folder.write("a.toml", "files = ['a.frag']\nsize = '16x16'");
    folder.write("gone.toml", "files = ['gone.frag']");
    folder
        .write("a.fx", "float4 f() : COLOR { return 1; }\ntechnique T { pass { PixelShader = compile ps_2_0 f(); } }");
    folder.run(0, "new --format effect -o a.effect");
    ["a.BLP", "a.m2", "a.wmo"].iter().for_each(|name| _ = folder.write(&format!("wow/{name}"), "broken"));
    for (line, code, said) in [
        ("capture a.toml --frames 1 --shard 2/2 -o {frame}.png", 0, "shard 2/2 has none of the 1 frames"),
        ("test a.toml --shard 2/2", 0, "shard 2/2 has none of the 1 shots"),
        ("test gone.toml", 1, "error: gone.toml: default: cannot read the file"),
        ("verify a.fx --technique U", 2, "unknown technique `U`"),
        ("verify a.effect --technique U", 2, "unknown technique `U`"),
        ("verify a.frag --technique U", 2, "--technique has no"),
        ("check wow", 1, "0 of 3 files pass"),
    ] {
        assert_has(&folder.run(code, line), &[said]);
    }
}

#[test]
fn wgsl_that_no_pipeline_could_take_translates_but_is_refused_at_its_place_for_drawing() {
    let folder = folder();
    let vertex = |input: &str| format!("@vertex fn v({input}) -> @builtin(position) vec4f {{ return vec4f(1); }}");
    let fragment = |ty: &str, value: &str| format!("@fragment fn f() -> @location(0) {ty} {{ return {ty}({value}); }}");
    let reads = "@fragment fn f(@location(0) tint: vec4f) -> @location(0) vec4f { return tint; }";
    for (source, said) in [
        (
            format!(
                "@group(0) @binding(0) var map: texture_depth_2d; @group(0) @binding(1) var map_sampler: sampler; {}",
                fragment("vec4f", "textureSample(map, map_sampler, vec2(0.5))")
            ),
            "depth texture `map`",
        ),
        (format!("override gain: f32; {}", fragment("vec4f", "gain")), "`gain` needs a default"),
        (vertex("@location(9) far: vec3f"), "input `far`"),
        (vertex("@location(0) joints: vec4u"), "input `joints`"),
        (vertex("") + reads, "no output to match `tint`"),
    ] {
        folder.write("a.wgsl", format!("\n{source}"));
        assert_has(&folder.error("@a.wgsl"), &["a.wgsl:2:", said]);
        folder.run(0, "translate a.wgsl");
    }
}

#[test]
fn a_wfx_colour_is_set_as_its_files_write_it() {
    let folder = folder();
    folder.run(0, "new --format wfx -o a.wfx");
    folder.write("a.toml", "files = ['a.wfx']\n[set]\nmaterial.mat_emissive = 0x00FF0033");
    for (line, expected) in [
        ("@a.wfx --set mat_emissive=White", "1,1,1,1"),
        ("@a.wfx --set mat_emissive=black", "0,0,0,1"),
        ("@a.wfx --set mat_emissive=33FF0066", "1,0,0.4,0.2"),
        ("@a.wfx --set 'mat_emissive=#33FF0066'", "0.2,1,0,0.4"),
        ("@a.toml", "1,0,0.2,0"),
    ] {
        assert_eq!(folder.open(line).values["material.mat_emissive"].to_string(), expected, "{line}");
    }
}

#[test]
fn a_shadow_map_spans_the_scene_at_any_scale() {
    let folder = folder();
    folder.write("a.wfx", "Effect(A) { Shader() { Pass() { VertexShader(ShadowMap); PixelShader(ShadowMapSL); } } }");
    for half in [0.01_f32, 1000.0] {
        folder.write("wall.obj", wall(half));
        let picture = folder.draw(&format!("@a.wfx @wall.obj --camera 0,0,{} --target 0,0,0", 4.0 * half));
        // The far plane is a tenth past the wall's corners.
        let level = 255.0 * 4.0 / (1.1 * 18.0_f32.sqrt());
        assert_near(middle(&picture), [level, level, 0.0], 1.0, "the wall's depth");
    }
}

#[test]
fn a_gif_of_more_than_fifty_frames_a_second_keeps_its_pace() {
    let folder = folder();
    folder.write("a.frag", GREEN);
    assert_eq!(folder.run(0, "capture a.frag --size 8x8 --frames 12 --fps 120 -o a.gif"), "");
    let (bytes, mut delays) = (folder.read("a.gif"), Vec::new());
    let mut film = gif::Decoder::new(&bytes[..]).unwrap();
    while let Some(frame) = film.read_next_frame().unwrap() {
        delays.push(frame.delay);
    }
    assert_eq!(delays, [2; 5]);
}

#[cfg(target_os = "linux")]
#[test]
fn frames_of_a_shader_that_branches_on_a_uniform_take_no_more_memory() {
    let folder = folder();
    folder.run(0, "new --format effect -o a.effect");
    let peak_kilobytes = |frames: u32| {
        let mut command = folder.command(&format!("bench a.effect --size 16x16 --frames {frames}"));
        #[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
        let child = command.stdout(std::process::Stdio::null()).spawn().unwrap();
        // SAFETY: both are plain data, which the call fills.
        unsafe {
            let (mut status, mut usage) = (-1, std::mem::zeroed::<libc::rusage>());
            libc::wait4(child.id() as i32, &mut status, 0, &mut usage);
            assert_eq!(status, 0);
            usage.ru_maxrss
        }
    };
    let (few, many) = (peak_kilobytes(2), peak_kilobytes(300));
    assert!(many < few + 40_000, "{few} kB, then {many} kB");
}

#[test]
fn a_device_that_refuses_a_program_names_every_adapter() {
    use slicelight::render::{Gpu, describe};
    let gpu = Gpu::open(None).unwrap();
    let source = wgpu::ShaderSource::Wgsl("enable f16; fn half() -> f16 { return 1h; }".into());
    drop(gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
    let (error, adapters) = (gpu.check().unwrap_err().to_string(), Gpu::adapters(&gpu.instance).unwrap());
    assert_has(&error, &["refused the work", if adapters.len() > 1 { "--adapter" } else { "the only adapter" }]);
    adapters.iter().for_each(|adapter| assert_has(&error, &[&describe(adapter)]));
}
