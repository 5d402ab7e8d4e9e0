//! `inspect`, `translate` and the editor show what each state became.

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use slicelight::document::Session;
use slicelight::editor::Editor;
use slicelight::formats::wow::wfx::file::state::STATES;

use super::*;

const TWO: &str = "Effect(Glow, 7) {
  FixedFunc() { Pass(Add, 1) { ColorOp0(Mod2x); RenderStateI(Culling, 2); RenderStateI(TexGen3, TexGen_World); } }
  Shader() { Pass(Mod, 1) { VertexShader(Color_T1); PixelShader(Combiners_Mod); } }
}
Effect(Plain\u{2028}x) { FixedFunc() { Pass(1) {} Pass(Alpha, 1) {} } }";

#[test]
fn inspect_puts_each_state_beside_what_it_became() {
    let folder = folder();
    folder.write("a.wfx", TWO);
    let effect = folder.json("inspect a.wfx --json")["effects"][0].take();
    assert_eq!([&effect["path"], &effect["argument"]], ["Shader", "7"]);
    let rows = effect["fixed_func_passes"][0]["mapping"].as_array().unwrap();
    for (state, value, becomes) in [
        ("PassType", "Add", "blend: SrcAlpha, One; discard if alpha < 1/255"),
        ("ColorOp0", "Mod2x", "2.0 * t0.rgb * p.rgb"),
        ("Culling", "2 (CounterClockwise)", "cull_mode: Some(Front), front_face: Ccw"),
        ("TexGen3", "TexGen_World", "at.world"),
    ] {
        let row = rows.iter().find(|row| row["state"] == state).unwrap();
        assert_eq!([&row["value"], &row["becomes"]], [value, becomes]);
    }
    let text = folder.run(0, "inspect a.wfx --effect glow");
    assert_has(&text, &["stand_ins: Color_T1, Combiners_Mod", "-> blend: Dst, Zero", "material.pass_type = Mod"]);
    assert_has(&folder.run(0, "inspect a.wfx --set material.depth_func=Less"), &["-> depth_compare: Less\n"]);
}

#[test]
fn translate_gives_valid_wgsl_under_the_pipeline_s_description() {
    let folder = folder();
    folder.write("a.wfx", TWO);
    for (flags, said, entries) in [
        ("", "color Add(Dst, Zero)", &["vs_main", "fs_main"][..]),
        ("--fixed-function", "cull: Front", &["vs_main", "fs_main"]),
        ("--effect Plain\u{2028}x", "OneMinusSrcAlpha", &["vs_main", "fs_main", "vs_main_pass1", "fs_main_pass1"]),
    ] {
        folder.run(0, &format!("translate a.wfx {flags} -o a.wgsl"));
        let module = naga::front::wgsl::parse_str(&folder.text("a.wgsl")).unwrap();
        naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default()).validate(&module).unwrap();
        assert_eq!(module.entry_points.iter().map(|entry| &entry.name).collect::<Vec<_>>(), entries);
        assert_has(&folder.text("a.wgsl"), &[said]);
    }
    assert_eq!(folder.json("translate a.wfx --fixed-function --to json")["passes"][0]["cull"], "Front");
    assert_has(&folder.run(2, "translate a.wfx --pass 3"), &["no pass 3"]);
}

#[test]
fn the_editor_switches_effects_and_paths_and_overrides_states() {
    let folder = folder();
    folder.write("a.wfx", TWO.replace("\u{2028}x", ""));
    let session = Session::open(&Default::default(), folder.setup("@a.wfx"), None).unwrap();
    let editor = Editor::new(session, &folder.path("state"), || ()).unwrap();
    let mut window =
        Harness::builder().with_size([1200.0, 2400.0]).build_ui_state(|ui, editor: &mut Editor| editor.ui(ui), editor);
    let mut click = |labels: &[&str], shown: &str| {
        for label in labels {
            window.get_by_label(label).click();
            window.run();
        }
        assert!(window.query_by_label_contains(shown).is_some(), "{shown}");
    };
    click(&["WFX"], "blend: Dst, Zero");
    click(&["material.path", "FixedFunc"], "blend: SrcAlpha, One;");
    click(&["material.culling", "None"], "cull_mode: None");
    click(&["material.effect", "Plain"], "blend: None");
    click(&["reset material.culling"], "cull_mode: Some(Back)");
}

#[test]
fn the_manual_names_every_state() {
    let page = std::fs::read_to_string(root().join("docs/wfx.md")).unwrap();
    for state in STATES.iter().filter(|state| state.is_render_state()) {
        assert_has(&page, &[&format!("`{}", state.name.trim_end_matches(char::is_numeric))]);
    }
}
