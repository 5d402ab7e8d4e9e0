//! Plain GLSL and WGSL: what they draw, `translate` and `check`.

mod hosts;
mod versions;

use crate::support::*;

/// Each body must leave `c` at (0.2, 0.4, 0.6). `one` is 1, but not a constant.
const CASES: [(&str, &str); 18] = [
    (
        "",
        "uint k, hi, lo; int h, l; uaddCarry(0xFFFFFFFFu, uint(one), k); umulExtended(0xFFFFFFFFu, 5u * uint(one), hi, lo); imulExtended(-0x40000000, 24 * int(one), h, l); c = vec3(0.2 * float(k), 0.1 * float(hi), -0.1 * float(h));",
    ),
    (
        "uniform sampler2D t;",
        "vec4 four = textureGather(t, vec2(0.125), 1); c = vec3(0.2 + 9.0 * (four.y - texelFetch(t, ivec2(32), 0).g), 0.1 * float(__LINE__), float(textureQueryLevels(t)) / 15.0);",
    ),
    (
        "",
        "switch (int(one)) { case 0: c.b = 9.0; case 1: c.r = 0.2; case 2: { c.g = 0.4; break; } default: c = vec3(1); } c.b += 0.6;",
    ),
    (
        "void f(inout float a, inout float b) { a += 0.1; b = a; }",
        "mat2 m = mat2(0.1 * one); f(m[0].x, c.g); c = vec3(m[0][0], 2.0 * c.g, 0.6);",
    ),
    ("float g; void f(inout float a) { a = 0.2; g = 0.4; c0 = a; }", "f(g); c = vec3(g, 2.0 * c0, 0.6);"),
    (
        "struct S { mat2 m; float a[2]; }; float sum(float a[2]) { return a[0] + a[1]; }",
        "S s = S(mat2(one), float[](0.1, 0.3)), t = s; t.m *= 0.2; t.m[1].y = 0.6; t.a = s.a; c = vec3((t.m * vec2(1, 0)).x, sum(t.a), s != t ? t.m[1][1] : 0.0);",
    ),
    (
        "",
        "float m[2][3] = {{0.0, 0.0, 0.2}, {0.4, 0.0, 0.6}}; int i = int(one); c = vec3(m[i - 1][i + 1], m[i][0], m[i][2 * i]);",
    ),
    (
        "const ivec2 V = ivec2(2, 3); const int A[] = int[](1, 4);",
        "float a[V.x * V.y], b[A[1]]; c = vec3(0.2, 0.1 * float(b.length()), 0.1 * float(a.length()));",
    ),
    ("const vec2 K = vec2(51, 102); uniform vec3 u = vec3(K / 255.0, normalize(vec2(3, 4)).x);", "c = u;"),
    (
        "layout(std140) uniform U { bool b; mat2 m; float a[3]; };",
        "c = vec3(0.2, 0.4, 0.6) + float(b) + m[1].x + a[2];",
    ),
    (
        "",
        "float z = one - 1.0, whole; c = vec3(isinf(1.0 / z) ? 0.2 : 0.0, modf(3.4 * one, whole), isnan(one) ? 0.0 : 0.2 * whole);",
    ),
    ("", "c = vec3(mod(-0.8 * one, 1.0), mat2(vec4(1, 2, 3, 4) * one)[1].y / 10.0, vec4(one > 0.0).z * 0.6);"),
    (
        "float f(const in float x) { for (;;) { return x; } }",
        "float buffer = 0.2, ref = 0.4, fn = 0.6; c = vec3(f(buffer), ref, fn);",
    ),
    ("const float k = mix(0.0, 0.4, 0.5);", "const int N = 3; float a[N]; a[2] = k; c = a[2] * vec3(1, 2, 3);"),
    (
        "#define JOIN(a, b) a##b\n#define TWICE(x) (2.0 * (x))\n#if defined(JOIN)&&__VERSION__>300\nfloat k1 = 0.2;\n#endif",
        "c = vec3(JOIN(k, 1), TWICE(k1), TWICE(TWICE(0.15)));",
    ),
    (
        "uniform sampler2D t[2]; vec4 f(sampler2D s) { return texture(s, vec2(0.3)); }",
        "c = vec3(0.2, 0.4, 0.6) + f(t[0]).rgb - f(t[1]).rgb;",
    ),
    (
        "",
        "int i = 0; float a[3] = float[](0.0, 0.0, 0.0); a[i++] += 0.2; a[i++] += 0.4; c = vec3(a[0], a[1], 0.3 * float(i));",
    ),
    ("", "c = vec3(0.4 * fract(gl_FragCoord.x), 0.4 * dFdy(gl_FragCoord.y), 0.6 * dFdx(gl_FragCoord.x));"),
];

#[test]
fn glsl_that_naga_alone_gets_wrong_draws_right_and_exports_the_same() {
    let folder = folder();
    for (top, body) in CASES {
        let main = format!(
            "void main() {{ float one = step(0.0, gl_FragCoord.x); vec3 c = vec3(0.0); {body} o = vec4(c, 1); }}"
        );
        folder.write("a.frag", format!("#version 450\nout vec4 o; float c0;\n{top}\n{main}"));
        assert_near(middle(&folder.draw("@a.frag --size 8x8")), [51.0, 102.0, 153.0], 1.0, body);
        if !top.contains("uniform vec3") && !body.contains("Gather") && !body.contains("dFdy") {
            folder.run(0, "translate a.frag -o a.wgsl");
            assert_near(middle(&folder.draw("@a.wgsl --size 8x8")), [51.0, 102.0, 153.0], 1.0, body);
        }
    }
}

#[test]
fn the_usual_inputs_arrive() {
    let folder = folder();
    let shaders = [
        (
            "viewer.frag",
            "uniform vec2 u_resolution; uniform float u_time;\nvoid main() { gl_FragColor = vec4(gl_FragCoord.xy / u_resolution, u_time, 1.0); }",
        ),
        ("toy.frag", "void mainImage(out vec4 o, in vec2 p) { o = vec4(p / iResolution.xy, iTime, 0.0); }"),
        (
            "uv.frag",
            "varying vec2 v_texcoord; uniform float uTime;\nvoid main() { gl_FragColor = vec4(v_texcoord.x, 1.0 - v_texcoord.y, uTime, 1.0); }",
        ),
        (
            "top.frag",
            "#version 430\nlayout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord; out vec4 o;\nvoid main() { o = vec4(0.125 * gl_FragCoord.x, 0.95 - gl_FragCoord.y, 0.2, 1); }",
        ),
        (
            "size.frag",
            "uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution;\nvoid main() { gl_FragColor = vec4(vec2(64.0, 243.2) / u_tex0Resolution, 0.2, texture2D(u_tex0, vec2(0.0)).a); }",
        ),
        (
            "own.wgsl",
            "@group(0) @binding(0) var<uniform> time: f32;\n@fragment fn f(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4(uv.x, 1.0 - uv.y, time, 1.0); }",
        ),
    ];
    for (name, text) in shaders {
        folder.write(name, text);
        let image = folder.draw(&format!("@{name} --size 10x10 --time 0.2"));
        assert_near(rgb(&image, 2, 0), [0.25 * 255.0, 0.95 * 255.0, 51.0], 1.0, name);
    }
    folder.write("a.vert", "attribute vec3 position; uniform vec3 tint; varying vec3 v;\nvoid main() { v = tint; gl_Position = vec4(position.xy, -0.5, 1.0); }");
    folder.write("a.frag", "varying vec3 v;\nvoid main() { gl_FragColor = vec4(v.bgr, 1.0); }");
    assert_near(
        middle(&folder.draw("@a.frag @a.vert --set material.tint=0.6,0.4,0.2")),
        [51.0, 102.0, 153.0],
        0.0,
        "a pair",
    );
}

#[test]
fn an_error_two_includes_down_names_its_own_line_and_the_way_there() {
    let folder = folder();
    folder.write(
        "a.frag",
        "#version 330\n#define ONE 1.0\n#include \"lib/outer.glsl\"\nout vec4 o;\nvoid main() { o = vec4(f()); }",
    );
    folder.write("lib/outer.glsl", "\n#include \"inner.glsl\"\n");
    folder.write("path/inner.glsl", "float f() { return ONE; }");
    assert_has(&folder.run(1, "check a.frag"), &["outer.glsl:2:10", "cannot find `inner.glsl`", "a.frag:3:10", "-I"]);
    folder.run(0, "check a.frag -I path");
    folder.write("lib/inner.glsl", "\r\nfloat f() {\r\n  return ONE + nowhere;\r\n}");
    let file = &folder.json("check . --json -I path -D X=2")["files"][0];
    let problem = &file["diagnostics"][0];
    assert!(file["ok"] == false && problem["line"] == 3 && problem["column"] == 16, "{file}");
    assert_has(&problem.to_string(), &["inner.glsl", "outer.glsl:2:10", "a.frag:3:10"]);
}

#[test]
fn cycles_end_and_bombs_are_refused_with_a_place() {
    let folder = folder();
    let main = "void main() { gl_FragColor = vec4(X); }";
    folder.write("a.frag", format!("#include \"a.frag\"\n#define X 1.0\n{main}"));
    folder.run(0, "check a.frag");
    let bomb: String = (0..40).map(|level| format!("#define M{} M{level} + M{level}\n", level + 1)).collect();
    for (top, expected) in [
        (bomb + "#define X M40", "limit"),
        (format!("#define X {}1.0", "(".repeat(9999)), "limit"),
        (
            (0..40).map(|level| format!("struct S{} {{ S{level} a, b; }};", level + 1)).collect::<String>()
                + "struct S0 { float a; }; S40 s;\n#define X s.a",
            "limit",
        ),
        ("float f() { return f(); }\n#define X f()".into(), "recursion"),
    ] {
        folder.write("a.frag", format!("{top}\n{main}"));
        assert_has(&folder.run(1, "check a.frag"), &["a.frag:", expected]);
    }
}

#[test]
fn a_long_chain_of_else_if_takes_one_branch() {
    let folder = folder();
    let chain: String = (0..100).map(|step| format!("if (x < {step}.0) c += {step}.0; else ")).collect();
    folder.write(
        "a.frag",
        format!(
            "uniform float x;\nvoid main() {{ float c = 0.0; {chain} c = 200.0; gl_FragColor = vec4(c / 255.0); }}"
        ),
    );
    for (x, expected) in [(50.5, 51.0), (999.0, 200.0)] {
        assert_near(middle(&folder.draw(&format!("@a.frag --set material.x={x}"))), [expected; 3], 0.0, "the branch");
    }
}

#[test]
fn a_shadertoy_shader_may_give_the_host_s_names_to_its_own_things() {
    let folder = folder();
    for (top, body) in [
        ("", "float main = iTime; x = main;"),
        ("float main(float iTime) { return iTime * 0.5; }", "x = main(2.0 * iTime);"),
        ("float main = 2.0; struct S { float main, iTime; };", "S s = S(main, iTime); x = s.iTime * s.main / 2.0;"),
        ("float g; void main() { g = iTime; }", "main(); x = g;"),
        ("", "float iTime = iTime * 4.0; x = iTime / 4.0;"),
        (
            "float f(vec3 iResolution, sampler2D iChannel0) { return iResolution.z; }",
            "x = 0.2 * f(iResolution, iChannel0);",
        ),
        ("float half_, iTime = 0.1;", "x = 2.0 * iTime;"),
        ("uniform Inputs { float iTime; };", "x = iTime;"),
    ] {
        folder.write("a.frag", format!("{top} void mainImage(out vec4 c, vec2 p) {{ float x; {body} c = vec4(x); }}"));
        assert_near(middle(&folder.draw("@a.frag --size 8x8 --time 0.2")), [51.0; 3], 1.0, body);
    }
}

#[test]
fn a_flat_varying_of_glsl_comes_from_the_last_vertex() {
    let folder = folder();
    folder.write("a.obj", "v -1 -1 0 1 0 0\nv 1 -1 0 0 1 0\nv 0 1 0 0 0 1\nf 1 2 3\n");
    folder.write(
        "a.vert",
        "#version 330\nin vec4 position;\nin vec4 color;\nuniform mat4 mvp;\nflat out vec4 tint;\n\
         void main() { tint = color + vec4(0.0, 0.0, 0.0, position.x); gl_Position = mvp * position; }",
    );
    folder.write("a.frag", "#version 330\nflat in vec4 tint;\nout vec4 result;\nvoid main() { result = tint; }");
    let picture = folder.draw("@a.obj @a.vert @a.frag --camera 0,0,4 --target 0,0,0");
    assert_near(middle(&picture), [0.0, 0.0, 255.0], 0.0, "the third vertex's blue");
    assert_has(&folder.run(0, "verify a.vert a.frag"), &["agrees"]);
    folder.run(0, "translate a.vert a.frag -o a.wgsl");
    assert_has(&folder.run(0, "verify a.vert a.frag --against a.wgsl"), &["agrees", "order of indices"]);
}

#[test]
fn doubles_are_not_narrowed_in_silence() {
    let folder = folder();
    let source =
        "#version 400\nout vec4 color;\nvoid main() {\n  double a = 0.5; dvec2 b = dvec2(a);\n  color = vec4(b, b);\n}";
    folder.write("a.frag", source);
    let printed = folder.run(0, "check a.frag");
    assert_has(&printed, &["warning: a.frag:4:3", "32-bit"]);
    assert_eq!(printed.matches("warning").count(), 1);
}
