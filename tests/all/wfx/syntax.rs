//! Both dialects, and what is said about faulty files.

use super::*;

/// What `check` says of `text`, each as `severity line:column message`.
fn problems(text: &str) -> Vec<String> {
    let folder = folder();
    folder.write("a.wfx", text);
    let all = folder.json("check a.wfx --json")["files"][0]["diagnostics"].take();
    let line =
        |one: &serde_json::Value| format!("{} {}:{} {}", one["severity"], one["line"], one["column"], one["message"]);
    all.as_array().unwrap().iter().map(|one| line(one).replace('"', "")).collect()
}

#[track_caller]
fn assert_problems(text: &str, expected: &[&str]) {
    let found = problems(text);
    let matches =
        found.len() == expected.len() && found.iter().zip(expected).all(|(found, start)| found.starts_with(start));
    assert!(matches, "{text}\n{found:#?}");
}

const SHIPPED: &str = "Effect(Lit)\n{\n\tFixedFunc()\n\t{\n\t\tPass(1)\n\t\t{\n\t\t\tColorOp0(Mod2x);\n\t\t}\n\t}\n\
    \tShader()\n\t{\n\t\tPass()\n\t\t{\n\t\t\tVertexShader(MapObjDiffuse_T1);\n\t\t\tPixelShader(MapObjDiffuse);\n\t\t}\n\t}\n}\n";

#[test]
fn a_clean_file_gets_no_warning_however_it_was_saved() {
    let folder = folder();
    folder.solid("t.png", [200, 100, 50, 255]);
    for text in [
        SHIPPED.to_owned(),
        format!("\u{FEFF}{}\x1A", SHIPPED.replace('\n', "\r\n\r\n")),
        SHIPPED.replace(';', " // a note (1)"),
    ] {
        assert_problems(&text, &[]);
        for path in ["", "--fixed-function"] {
            let image = show(&folder, &text, &format!("@t.png --effect lit {LIGHT} {path}"));
            assert_near(middle(&image), [100.0, 60.0, 35.0], 1.0, path);
        }
    }
    assert_has(&folder.error("@a.wfx --effect Lot"), &["did you mean `Lit`"]);
    folder.run(0, "new --format wfx -o new.wfx");
    assert_problems(&folder.text("new.wfx"), &[]);
}

#[test]
fn the_parser_recovers_and_reports_every_error() {
    let text = "Effect(A) { FixedFunc() {
  Pass(Alhpa, 1) {
    ColorOp0(Mod
    RenderStateF(PointScale, big);
    ???
    RenderStateI(DepthFunc, 9);
  } }
Effect(B) { FixedFunc { Pass(1) { RenderStateARGB(MatDiffuse, #FF0000); } } } }
/* never";
    let expected = [
        "error 1:11 this `{` is never closed",
        "error 2:8 unknown pass type `Alhpa`",
        "error 3:17 expected `)`",
        "error 4:30 `big` is not a value for PointScale",
        "error 5:5 expected a call",
        "error 6:29 `9` is not a value for DepthFunc",
        "error 8:22 expected `(` after `FixedFunc`",
        "error 8:63 `#FF0000` is not a value",
        "error 8:79 this `}` closes nothing",
        "error 9:1 this comment is never closed",
    ];
    assert_problems(text, &expected);
    let folder = folder();
    folder.write("a.wfx", text);
    assert_eq!(folder.run(2, "capture a.wfx -o a.png").matches("error: a.wfx:").count(), expected.len());
    folder.run(1, "check a.wfx");
}

#[test]
fn a_warning_marks_what_the_game_would_read_otherwise() {
    let long = format!("ColorOp0(Mod); RenderStateF(PointScaleMin, 0.{});", "0".repeat(62));
    for (body, expected) in [
        ("colorop0(mod);", "2:1 the game would miss `colorop0`"),
        ("ColorOp0 (Mod);", "2:9 the game would miss `ColorOp0`, because of the space"),
        ("ColorOp0(Mod );", "2:10 the game would keep the spaces"),
        ("RenderStateI(Culling,  0);", "2:24 the game would keep the spaces"),
        ("RenderStateI(Culling,0);", "2:22 the game would drop the first character"),
        ("ColorOp0(Mod)AlphaOp0(Mod)", "2:14 the game would miss this call"),
        ("// ColorOp0(Add);", "2:1 the game knows no comments"),
        ("/* } */", "2:1 the game knows no comments"),
        (&long, "2:44 the game has room for 63"),
        ("ColorOp0(Mud);", "2:10 unknown operation `Mud`; it is read as Mod"),
        ("Culling(0);", "2:1 unknown call `Culling`"),
        ("PixelShader(Combiners_Mod);", "2:1 `PixelShader` is ignored here"),
        ("RenderStateI(TexGen8, 1);", "2:14 unknown render state"),
        ("RenderStateF(Culling, 0.0);", "2:1 Culling is set by RenderStateI"),
        ("RenderStateI(Culling, 0, 1);", "2:26 the values of Culling differ"),
        ("RenderStateI(Culling, TS_Affine);", "2:23 `TS_Affine` is meant for another state"),
        ("RenderStateARGB(MatDiffuse, FF8000);", "2:29 six digits leave alpha at 0"),
        ("RenderStateI(ColorWrite, true);", "2:26 ColorWrite is a mask"),
        ("RenderStateF(PointScale, 8);", "1:30 PointScale is held to PointScaleMax"),
        ("RenderStateF(PointScaleMin, 8);", "1:30 PointScaleMin is held to PointScaleMax"),
    ] {
        assert_problems(&fixed("Opaque", &format!("\n{body}\n")), &[&format!("warning {expected}")]);
    }
}

#[test]
fn pass_counts_are_warnings_and_either_block_may_be_absent() {
    let programs = "VertexShader(Color_T1); PixelShader(Combiners_Mod);";
    let cases: [(String, &[&str]); 9] = [
        (fixed("Add", "").replace(", 1)", ", 0)"), &[]),
        (shader("Add", programs), &[]),
        (fixed("Add", "").replace(", 1)", ", 2)"), &["warning 1:40 the pass count is 2, but the game asserts"]),
        (shader("Add", programs).replace(", 1)", ", 0)"), &["warning 1:37 the pass count is 0"]),
        (fixed("Add", "} Pass(Mod, 1) {"), &["warning 1:47 the game asserts that a FixedFunc block has at most one"]),
        (
            "Effect(A) { FixedFunc() { Pass(1) {} } Shader() {} }".into(),
            &["warning 1:40 the game asserts that a Shader"],
        ),
        ("Effect(A) { FixedFunc() { Pass(1) { ColorOp1(Add); } } }".into(), &["warning 1:37 `ColorOp1` is ignored"]),
        (fixed("Add", "") + "\n" + &fixed("Mod", ""), &["warning 2:8 effect `A` is defined again"]),
        ("Effect(A) {}".into(), &["error 1:8 effect `A` has no `Pass`"]),
    ];
    cases.iter().for_each(|(text, expected)| assert_problems(text, expected));
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_problems("", &["error 1:1 the file has no `Effect"]);
    assert_has(&problems(&"A(){".repeat(100_000)).concat(), &["nested more than 8 deep"]);
    assert_has(&problems(&fixed("Add", &"} Pass(1) {".repeat(20))).concat(), &["limit of 16 passes"]);
    assert_has(&problems(&" ".repeat(17 << 20)).concat(), &["limit of 16 MiB"]);
    assert_eq!(problems(&"}".repeat(100_000)).len(), 1001);
}

#[test]
fn a_state_that_another_s_default_defeats_is_named_wherever_it_is_set() {
    assert_problems(&fixed("ConstantAlpha", ""), &["warning 1:30 a ConstantAlpha pass is invisible"]);
    let folder = folder();
    folder.write("a.wfx", fixed("Default", ""));
    for (set, cure) in [("point_scale=8", "point_scale_max=8"), ("pass_type=ConstantAlpha", "const_blend_alpha=0.5")] {
        let warnings = |more: &str| folder.try_open(&format!("@a.wfx --set material.{set} {more}")).unwrap().1;
        assert_has(&warnings("").concat(), &["unless it is set"]);
        assert_eq!(warnings(&format!("--set material.{cure}")), [""; 0]);
    }
}
