//! What a program does is found in its IR, however its text is spelt.

use slicelight::scene::{StageInfo, UniformUse};
use slicelight::shader::wgsl;

fn info(text: &str) -> StageInfo {
    StageInfo::clone(&wgsl::entry_point(text, "main").unwrap().info)
}

#[test]
fn a_stage_whose_ir_was_dropped_has_it_again_from_its_text() {
    let text = "@vertex fn v() -> @builtin(position) vec4f { return vec4f(); } @fragment fn main() { discard; }";
    let entry = slicelight::scene::EntryPoint { ir: None, ..wgsl::entry_point(text, "main").unwrap() };
    let module = slicelight::shader::passes::isolate(&entry);
    assert_eq!(Vec::from_iter(module.entry_points.iter().map(|entry| &*entry.name)), ["main"]);
}

#[test]
fn inputs_are_followed_through_calls() {
    let found = info(
        "// @location(7)
         struct In { @location(0) a: vec4f, @location(1) b: vec4f, @location( 2 ) c: vec4f }
         fn third(in: In) -> vec4f { return in.c; }
         @vertex fn main(in: In, @location(2 + 3) d: vec4f, @location(6) e: vec4f) -> @builtin(position) vec4f {
             return in.a + third(in) + d;
         }",
    );
    assert_eq!((found.inputs, found.inputs_read), (0b110_0111, 0b10_0101));
}

#[test]
fn only_what_an_entry_point_reaches_counts() {
    let with = |body: &str| {
        info(&format!(
            "struct Block {{ whole: mat4x4f, parts: mat4x4f, unread: f32 }} @group(0) @binding(0) var<uniform> u: Block;
             fn spin() {{ while u.unread > 0 {{ discard; }} }}
             @fragment fn main() -> @builtin(frag_depth) f32 {{ {body} return (u.whole * u.parts [1]).x; }}"
        ))
    };
    let (plain, spinning) = (with("/* spin(); loop */"), with("spin();"));
    assert_eq!([plain.loops, plain.discards, plain.writes_depth], [false, false, true]);
    assert_eq!([spinning.loops, spinning.discards], [true, true]);
    let uses = ["whole", "parts", "unread"].map(|name| plain.uniforms.get(name).copied());
    assert_eq!(uses, [Some(UniformUse::Whole), Some(UniformUse::Indexed), None]);
}

#[test]
fn a_position_is_placed_only_if_nothing_changes_it() {
    let is_placed = |body: &str| {
        let text = format!(
            "struct Out {{ @location(0) uv: vec2f, @builtin(position) at: vec4f }}
             fn placed(p: vec4f) -> vec4f {{ return 2.0 * p; }}
             @vertex fn main(@location(0) p: vec4f) -> Out {{ var out: Out; {body} return out; }}"
        );
        info(&text).is_placed
    };
    assert!(is_placed("out.at = placed(p); out.uv = p.xy;"));
    assert!(!is_placed("out.at = placed(p); out.at.z -= 0.1;"));
    assert!(!is_placed("if p.x > 0 { out.at = placed(p); }"));
    assert!(!is_placed("out.at = placed(p); if p.x > 0 { return Out(p.xy, p); }"));
    assert!(!is_placed("out.uv = placed(p).xy; out.at = p;"));
}
