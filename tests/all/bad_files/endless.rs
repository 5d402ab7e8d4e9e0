//! A loop that never ends is an error, wherever it is drawn.

use super::*;
use crate::hlsl::bytecode::{assemble, def, dest, whole};

const PAST: &str = "rounds for one pixel or vertex";
const UNTIL_ONE: &str = "while (x < 1.0) { x += u; }";

/// Three loops of 255 rounds, one within another.
fn bytecode() -> Vec<u8> {
    let (repeat, end) = (vec![38, whole(7, 0)], vec![39]);
    let mut code = vec![def(0, [0.0; 4]), vec![48, dest(7, 0, 15), 255, 0, 0, 0], vec![1, dest(0, 0, 15), whole(2, 0)]];
    code.extend([&repeat; 3].map(Clone::clone));
    code.push(vec![19, dest(0, 0, 15), whole(0, 0)]);
    code.extend([&end; 3].map(Clone::clone));
    code.push(vec![1, dest(8, 0, 15), whole(0, 0)]);
    assemble(0xFFFF_0300, &code)
}

#[test]
fn every_language_fails_to_draw_and_the_next_picture_is_right() {
    let folder = folder();
    folder.write("a.pso", bytecode());
    folder.write(
        "a.vert",
        "uniform float u; void main() { float x = u; for (;;) { if (x > 1.0) break; x += u; } gl_Position = vec4(x); }",
    );
    let shaders = ["a.frag", "a.hlsl", "a.wgsl"];
    shaders.iter().for_each(|name| _ = folder.write(name, shader(name, "", UNTIL_ONE)));
    for name in shaders.iter().chain(&["a.pso", "a.vert"]) {
        let document = folder.open(&format!("@{name} --size 640x360"));
        let drawn = with_renderer(|it| slicelight::capture::still(it, &document.scene(), &document.view().unwrap()));
        assert_has(&drawn.unwrap_err().message, &[PAST]);
    }
    for name in shaders {
        // 32,768 rounds.
        let line = format!("@{name} --size 4x4 --set u=0.000030517578125");
        assert_eq!(middle(&folder.draw(&line)), [255.0, 0.0, 0.0], "{name}");
    }
}

#[test]
fn loops_of_every_form_keep_their_meaning() {
    let folder = folder();
    let top = "/* for /* nested */ while { */ // loop {
        fn four(x: f32) -> f32 { var n = x; loop { n += 1.0; if n > 3.0 { return n; } } return 0.0; }";
    let body = "loop { x += four(u); continuing { for (var i = 0; i < 2; i++) { x += 1.0; } break if x > 11.0; } }
        while x < 51.0 { switch 0 { default { x += 1.0; continue; } } } x /= 255.0";
    folder.write("a.wgsl", shader("a.wgsl", top, body));
    assert_eq!(middle(&folder.draw("@a.wgsl")), [51.0, 0.0, 0.0]);
}

#[test]
fn capture_verify_and_test_say_so_and_write_nothing() {
    let folder = folder();
    for name in ["a.frag", "a.hlsl"] {
        folder.write(name, shader(name, "", "while (x < 9.0) { x = sin(x); }"));
        assert_has(&folder.run(1, &format!("verify {name}")), &[PAST]);
    }
    folder.write("a.toml", "files = ['a.frag']");
    assert_has(&folder.run(2, "capture a.frag -o a.png"), &[PAST]);
    assert_has(&folder.run(1, "test a.toml --update"), &[PAST]);
    assert_eq!(folder.names(), ["a.frag", "a.hlsl", "a.toml"]);
}
