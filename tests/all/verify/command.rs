//! What `verify` reports.

use super::*;

#[test]
fn a_mismatch_names_its_trial_pixel_values_and_pictures_and_its_command_repeats_it() {
    let folder = folder();
    let spot = "floor(gl_FragCoord.xy) == vec2(10.0, 20.0) && level < 0.0 ? 1.0 : SHADE";
    folder.write("port.frag", fragment("uniform float level;", &format!("color = vec4(v_uv, {spot}, 1.0);")));
    folder.write("it's $a; b.frag", fragment("uniform float level;", "color = vec4(v_uv, SHADE * level, 1.0);"));
    let line = "\"it's \\$a; b.frag\" --against port.frag -D 'SHADE=0.0 * 2.0' --seed 3 --trials 40";
    let found = verified(&folder, 1, line);
    let trial = found["programs"][0]["trials"].as_array().unwrap().last().unwrap();
    assert!(found["ok"] == false && trial["trial"] != 0 && trial["values"]["material.level"].as_f64().unwrap() < 0.0);
    let worst = &trial["worst"];
    assert!(
        worst["x"] == 10 && worst["y"] == 75 && worst["original"][2] == 0 && worst["translation"][2] == 255,
        "{worst}"
    );
    let difference = folder.image(trial["images"]["difference"].as_str().unwrap());
    assert_eq!((rgb(&difference, 10, 75), rgb(&difference, 11, 75)), ([0.0, 0.0, 255.0], [0.0; 3]));

    let words = shlex::split(trial["command"].as_str().unwrap()).unwrap();
    let again = folder.command("").args(&words[1..]).arg("--json").output().unwrap();
    assert_eq!(serde_json::from_slice::<Json>(&again.stdout).unwrap()["files"][0]["programs"][0]["trials"][0], *trial);
    let text = folder.run(1, &format!("verify {line}"));
    assert_has(
        &text,
        &["worst pixel 10,75", "difference.png", "reproduce: slicelight verify", "0 of 1 files agree, 1 differ"],
    );
}

#[test]
fn drawing_nothing_proves_nothing() {
    let folder = folder();
    folder.write("none.frag", fragment("", "discard;"));
    folder.write("some.frag", fragment("", "color = vec4(0.0, 0.0, 0.0, 1.0);"));
    assert_has(&folder.run(1, "verify none.frag"), &["inconclusive", "neither side drew anything"]);
    assert_eq!(verified(&folder, 1, "none.frag")["ok"], false);
    for line in ["none.frag --against some.frag", "some.frag --against none.frag"] {
        assert_eq!(verified(&folder, 1, line)["status"], "differs");
    }
}

#[test]
fn with_no_egl_it_says_so_and_exits_with_2() {
    let folder = folder();
    folder.write("a.frag", fragment("", "color = vec4(1.0);"));
    let output = folder.command("verify a.frag").env("SLICELIGHT_EGL", folder.path("none")).output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &[][..]));
    assert_has(&String::from_utf8_lossy(&output.stderr), &["no OpenGL ES driver", "help:"]);
}

#[test]
fn a_source_that_either_compiler_refuses_fails_at_its_line_and_the_rest_go_on() {
    let folder = folder();
    folder.write("broken.frag", fragment("", "color = nothing;"));
    folder.write(
        "early.frag",
        "#version 330\nout vec4 color;\nvoid main() {\n  color = later();\n}\nvec4 later() { return vec4(1.0); }",
    );
    folder.write("sound.frag", fragment("", "color = vec4(1.0);"));
    assert_has(
        &folder.run(1, "verify ."),
        &["broken.frag:7:", "early.frag:4:", "driver refuses", "1 of 3 files agree, 2 with errors"],
    );
    assert_eq!(folder.names(), ["broken.frag", "early.frag", "sound.frag"]);
}

#[test]
fn what_cannot_be_verified_is_refused() {
    let folder = folder();
    folder.write("a.wgsl", "@fragment fn main() -> @location(0) vec4f { return vec4f(1.0); }");
    folder.write("a.frag", fragment("uniform float level;", "color = vec4(level);"));
    folder.write("empty/notes.txt", "");
    for (line, message) in [
        ("a.wgsl", "--against"),
        ("empty", "no shader"),
        ("missing.frag", "missing.frag"),
        ("$ps2", "not a shader"),
        ("a.frag --set material.levle=1", "did you mean"),
        ("a.frag --texture image=a.png", "unknown texture"),
        ("a.frag --trials 0", "--trials"),
    ] {
        assert_has(&folder.run(2, &format!("verify {line}")), &[message]);
    }
}
