//! The rules of a declared version of GLSL ES, and of linking two stages.

use crate::support::*;

#[test]
fn check_holds_a_stage_to_the_version_of_glsl_es_that_it_declares() {
    let folder = folder();
    let mut cases = Vec::new();
    for (index, line) in include_str!("es.txt").lines().filter(|line| !line.starts_with('#')).enumerate() {
        let [head, expected, top, body] = line.split("::").map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (version, stage) = head.split_once(' ').unwrap();
        let profile = if version == "100" { "" } else { " es" };
        let precision = if top.starts_with('!') { "" } else { "precision highp float;" };
        let (top, name) = (top.trim_start_matches('!').replace("\\n", "\n"), format!("case{index:03}.{stage}"));
        folder.write(&name, format!("#version {version}{profile}\n{precision}\n{top}\nvoid main() {{ {body} }}\n"));
        cases.push((name, expected, line));
    }
    let checked = folder.json("check . --json");
    for (name, expected, line) in cases {
        let mut files = checked["files"].as_array().unwrap().iter();
        let file = files.find(|file| file["path"].as_str().unwrap().ends_with(&name)).unwrap();
        assert_eq!(file["ok"], expected == "ok", "{line}: {file}");
        assert!(expected == "ok" || file["diagnostics"].to_string().contains(expected), "{line}: {file}");
    }
}

#[test]
fn without_a_version_of_glsl_es_or_for_shadertoy_the_dialects_mix() {
    let folder = folder();
    let mixed = "uniform float u = 1; float g = u * 0.2f; varying vec2 uv;";
    for text in [
        format!("{mixed} void main() {{ gl_FragColor = vec4(g); }}"),
        format!("#version 330\n{mixed} void main() {{ gl_FragColor = vec4(g); }}"),
        format!("#version 300 es\n{mixed} void mainImage(out vec4 c, vec2 p) {{ c = vec4(g + iTime); }}"),
    ] {
        folder.write("a.frag", &text);
        assert_near(middle(&folder.draw("@a.frag --size 8x8 --time 0")), [51.0; 3], 0.0, &text);
    }
    for (text, expected) in [("#version 300\n", "300 es"), ("int i;\n#version 300 es\n", "before all else")] {
        folder.write("a.frag", format!("{text}void main() {{}}"));
        assert_has(&folder.run(1, "check a.frag"), &["a.frag:", expected]);
    }
}

#[test]
fn two_stages_must_link_as_in_opengl() {
    let folder = folder();
    let (old, new) = ("#version 100\n", "#version 300 es\n");
    for (versions, vertex, fragment, body, expected) in [
        (["", ""], "varying vec2 v;", "varying vec3 v;", "", "a vec3 here, but a vec2"),
        (["", ""], "", "varying vec3 v;", "vec3 x = v;", "no such output"),
        (["", ""], "", "varying vec3 v;", "vec3 v; v.x;", ""),
        (["", ""], "varying vec3 v;", "varying vec3 v;", "vec3 x = v;", ""),
        (["", ""], "uniform vec2 u;", "uniform float u;", "", "a float here"),
        (["", ""], "uniform float u[2];", "uniform float u[3];", "", "float[2]"),
        (["", ""], "struct S { float a; }; uniform S s;", "struct S { float b; }; uniform S s;", "", "float b"),
        ([old, new], "", "", "", "version 300, but the other is 100"),
        (["", new], "attribute vec2 a;", "", "", "version 100, but the other is 300"),
        (["", new], "out vec2 v;", "in vec2 v;", "vec2 x = v;", ""),
        ([new, new], "flat out vec2 v;", "in vec2 v;", "", "not flat here"),
        ([new, new], "uniform float u;", "uniform float u;", "", "mediump here, but highp"),
        ([new, new], "out vec2 v; uniform float u;", "in vec2 v; uniform highp float u;", "", ""),
        ([old, old], "invariant varying vec2 v;", "varying vec2 v;", "", "not invariant"),
    ] {
        folder.write("a.vert", format!("{}{vertex} void main() {{ gl_Position = vec4(0); }}", versions[0]));
        folder.write("a.frag", format!("{}precision mediump float; {fragment} void main() {{ {body} }}", versions[1]));
        let printed = folder.run(if expected.is_empty() { 0 } else { 2 }, "translate a.vert a.frag");
        assert_has(&printed, &[expected]);
    }
}

#[test]
fn an_invariant_position_stays_invariant() {
    let folder = folder();
    for (top, is_invariant) in [
        ("#version 300 es\ninvariant gl_Position;", true),
        ("#version 100\n#pragma STDGL invariant(all)\n", true),
        ("varying vec2 v; invariant v, gl_Position;", true),
        ("#version 450\nout gl_PerVertex { invariant vec4 gl_Position; };", true),
        ("invariant varying vec2 v;", false),
    ] {
        folder.write("a.vert", format!("{top}\nvoid main() {{ gl_Position = vec4(1.0); }}"));
        assert_eq!(folder.run(0, "translate a.vert").contains("@invariant"), is_invariant, "{top}");
    }
}
