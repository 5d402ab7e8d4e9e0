//! Input past a limit is refused, with its place. Each format's own tests have more.

use serde_json::json;

use super::*;

#[track_caller]
fn refused(name: &str, text: impl AsRef<[u8]>, cause: &str) {
    let folder = folder();
    folder.write(name, text);
    assert_has(&folder.run(1, &format!("check {name}")), &[cause, &format!("error: {name}")]);
}

#[test]
fn glsl_and_hlsl_have_limits_of_size_nesting_and_expansion() {
    let doubled = "struct S0 {};".to_owned() + &each(40, |n| format!("struct S{} {{ S{n} a; S{n} b; }};", n + 1));
    let leaning = "(".repeat(40) + "x" + &("+x".repeat(60) + ")").repeat(40);
    let chained = each(50, |n| format!("float f{}(float x) {{ return f{n}(x){}; }}", n + 1, "+x".repeat(90)));
    let arrays = each(20, |n| format!("float a{n}[16000]; a{n}[int(u)] = x; x = a{n}[int(x)];"));
    let cases = [
        (doubled, "S40 s".into(), "than the limit of"),
        (String::new(), format!("x = {leaning}"), "than the limit of 1000"),
        (format!("float f0(float x) {{ return x; }}{chained}"), "x = f50(x)".into(), "operators and calls are nested"),
        (String::new(), arrays, "512 KiB"),
        (each(8200, |n| format!("float g{n};")), String::new(), "limit of 8192"),
        (String::new(), ";".repeat(1 << 19), "524288 tokens"),
        (
            "#define F(a) 1\n#define G(a) F(a)".into(),
            "G(".repeat(150) + &"x ".repeat(9000) + &")".repeat(150),
            "macros",
        ),
    ];
    for (top, body, cause) in cases {
        ["a.frag", "a.hlsl"].into_iter().for_each(|name| refused(name, shader(name, &top, &body), cause));
    }
    let cases = each(1025, |n| format!("case {n}: "));
    let samplers = "uniform sampler2D many[9000][9000];";
    refused("a.frag", shader("a.frag", "", &format!("switch (1) {{ {cases} break; }}")), "1024 cases");
    refused("a.frag", shader("a.frag", "", &format!("float a{}", "[1]".repeat(9))), "8 dimensions");
    refused("a.frag", shader("a.frag", samplers, "x = texture2D(many[0][0], vec2(0)).x"), "262144 bytes");
    let passes = "pass { PixelShader = compile ps_2_0 main(); }".repeat(4097);
    refused("a.hlsl", shader("a.hlsl", "", "") + "technique {" + &passes + "}", "4096 programs");
    refused("a.hlsl", shader("a.hlsl", &each(70, |n| format!("float4 a{n}[4000];")), ""), "1048576 numbers");
}

#[test]
fn calls_that_double_are_refused_before_a_driver_writes_them_out() {
    let glsl = each(40, |n| format!("float g{}(float x) {{ return g{n}(g{n}(x)); }}\n", n + 1));
    let wgsl = each(40, |n| format!("fn g{}(x: f32) -> f32 {{ return g{n}(g{n}(x)); }}\n", n + 1));
    for (name, top) in [
        ("a.frag", format!("float g0(float x) {{ return sin(x); }}\n{glsl}")),
        ("a.wgsl", format!("fn g0(x: f32) -> f32 {{ return sin(x); }}\n{wgsl}")),
    ] {
        refused(name, shader(name, &top, "x = g40(x)"), "with its calls written out");
    }
}

#[test]
fn wgsl_has_them_too() {
    let types = "struct S0 { a: f32 }".to_owned() + &each(200, |n| format!("struct S{} {{ a: S{n} }}", n + 1));
    let calls = "fn g0() {}".to_owned() + &each(200, |n| format!("fn g{}() {{ g{n}(); }}", n + 1));
    for (top, body, cause) in [
        (String::new(), format!("x = x{}", " + max(x, x)".repeat(300)), "limit of 256"),
        (String::new(), format!("/* /* */ // */ x = x{}", " + x".repeat(300)), "limit of 256"),
        (String::new(), format!("x = vec2(x){}.x", ".yx".repeat(300)), "limit of 256"),
        (String::new(), "if x > 1.0 { x = 1.0; } else ".repeat(300) + "{}", "limit of 256"),
        (String::new(), "var a: array<f32, 200000000>; x = a[i32(u)]".into(), "512 KiB"),
        (String::new(), ";".repeat(1 << 19), "524288 tokens"),
        (each(8200, |n| format!("const c{n} = c{};", n + 1)), String::new(), "8192 declarations"),
        (String::new(), format!("x = {}x{}", "(".repeat(220), ")".repeat(220)), "limit of 200"),
        (types, "var s: S200".into(), "types are nested"),
        (calls, "g200()".into(), "calls are nested"),
    ] {
        refused("a.wgsl", shader("a.wgsl", &top, &body), cause);
    }
    let (folder, many) = (folder(), "if x > 1.0 { x = -x * x; } else { x += 1.0; }".repeat(300));
    folder.write("a.wgsl", shader("a.wgsl", "", &many));
    folder.run(0, "check a.wgsl");
}

#[test]
fn an_effect_cannot_multiply_its_yaml_or_its_passes() {
    let effect = |yaml: &str| format!("CCEffect %{{\n{yaml}\n}}%");
    let doubled = "a0: &a0 [1, 1]\n".to_owned() + &each(40, |n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1));
    refused("a.effect", effect(&doubled), "budget");
    let passes = "  - {vert: vs, frag: fs}\n".repeat(1025);
    refused("a.effect", effect(&format!("techniques:\n- passes:\n{passes}")), "1024 passes");
    let properties = each(1025, |n| format!("      p{n}: {{value: 1}}\n"));
    refused("a.effect", effect(&format!("techniques:\n- passes:\n  - properties:\n{properties}")), "1024 properties");
}

#[test]
fn a_model_cannot_multiply_its_data() {
    let (primitive, node) = (json!({"attributes": {"POSITION": 0}}), json!({"mesh": 0}));
    let zeros = |count: u32| json!({"componentType": 5126, "count": count, "type": "VEC3"});
    let morphed = json!({"attributes": {"POSITION": 0}, "targets": vec![json!({"POSITION": 1}); 12]});
    for (changes, cause) in [
        (json!({"meshes": [{"primitives": vec![&primitive; 1100]}], "nodes": vec![&node; 1100]}), "1048576 parts"),
        (json!({"accessors": [zeros(120_000)], "nodes": vec![&node; 10_000]}), "1073741824 vertices"),
        (
            json!({"accessors": [zeros(3), zeros(1 << 24)], "meshes": [{"primitives": [morphed], "weights": vec![1; 12]}]}),
            "2048 MiB",
        ),
    ] {
        refused("a.gltf", gltf(changes), cause);
    }
    refused("a.obj", format!("v 0 0 0\nf{}", " 1".repeat(10_001)), "10000 corners");
    refused("a.obj", each(1025, |n| format!("mtllib {n}.mtl\n")), "1024 material libraries");
}

#[test]
fn warnings_and_choices_are_not_listed_without_end() {
    let folder = folder();
    folder.write("a.mtl", each(210, |n| format!("newmtl known{n}\n")));
    folder.write("a.obj", format!("mtllib a.mtl\n{}{}", wall(1.0), each(1100, |n| format!("usemtl {n}\nf 1 2 3\n"))));
    let (_, warnings) = folder.try_open("@a.obj").unwrap();
    assert_eq!(warnings.len(), 1001);
    assert_has(&folder.error("@a.obj --strict"), &["and 10 more"]);
    assert_has(&warnings[1000], &["only the first 1000"]);
}

#[test]
fn wgsl_constants_that_double_are_refused_in_any_order() {
    let doubled = |number: usize| format!("const c{} = array(c{number}, c{number});", number + 1);
    let (forwards, backwards) = (each(40, doubled), each(40, |number| doubled(39 - number)));
    let shadowed = format!("fn f() {{ {} {} }}", "{ const c0 = array(c0, c0);".repeat(40), "}".repeat(40));
    for top in [forwards, backwards, shadowed] {
        refused("a.wgsl", shader("a.wgsl", &format!("const c0 = 1.0; {top}"), ""), "the constants pass the limit");
    }
}
