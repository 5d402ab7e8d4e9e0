//! `edit` and Save change only the lines of the values that they are given.

use slicelight::document::Session;

use super::*;

/// The lines that only `after` has, once those that both start and end with are left out; and how many `before` has there.
fn changed(before: &str, after: &str) -> (Vec<String>, usize) {
    let [before, after] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let end = before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    (after[start..after.len() - end].iter().map(|line| line.trim().into()).collect(), before.len() - start - end)
}

/// A wall under a sun, and a lamp in a prefab.
pub fn lit_project() -> Folder {
    let (folder, mut scene, mut lamp) = (project(), Objects::scene(), Objects::prefab());
    lamp.component(ROOT, "cc.SphereLight", json!({"_range": 2, "_luminanceHDR": 100, "_luminance": 100}));
    lamp.write(&folder, "lamp.prefab");
    scene.camera("camera", json!({}));
    scene.quad(ROOT, "wall", "red", [0.0; 3]);
    let sun = scene.node(ROOT, "sun", json!({}));
    scene.component(
        sun,
        "cc.DirectionalLight",
        json!({"_color": {"__type__": "cc.Color", "r": 255, "g": 250, "b": 240, "a": 255}}),
    );
    let instance = scene.instance(ROOT, "lamp", "lamp");
    scene.set(instance, &["root"], &["_name"], "Lamp".into());
    scene.write(&folder, "a.scene");
    folder
}

#[test]
fn an_edit_changes_one_line_however_the_file_was_saved() {
    let folder = lit_project();
    for (name, set, line, replaced) in [
        ("red.mtl", "material.mainColor=#c88000", "\"g\": 128,", 1),
        ("red.mtl", "level=0.3", "\"level\": 0.3,", 0),
        ("a.scene", "fog.density=0.00001", "\"_fogDensity\": 0.00001,", 1),
        ("a.scene", "fog.end=80", "\"_fogEnd\": 80,", 0),
        ("a.scene", "light.color=#ff80f0", "\"g\": 128,", 1),
    ] {
        let plain = folder.text(&format!("assets/{name}"));
        for before in [format!("\u{FEFF}{}\r\n", plain.replace('\n', "\r\n")), plain.replace("  ", "\t"), plain] {
            folder.write(&format!("assets/{name}"), &before);
            folder.run(0, &format!("edit assets/{name} --set {set} -o assets/new-{name}"));
            let after = folder.text(&format!("assets/new-{name}"));
            assert_eq!(changed(&before, &after), (vec![line.to_owned()], replaced), "{set}");
            assert_eq!(after.matches('\r').count() > 0, after.matches('\r').count() == after.matches('\n').count());
        }
    }
    assert_has(&folder.run(1, "diff assets/a.scene assets/new-a.scene"), &["light.color: 1,0.98"]);
    assert_has(&folder.run(2, "edit assets/a.scene --set red.level=1"), &["edit", "red.mtl"]);
    assert_has(&folder.run(2, "edit assets/red.mtl --set levl=1"), &["unknown parameter"]);
}

#[test]
fn what_a_file_lacks_is_added_in_creators_spelling() {
    let folder = lit_project();
    folder.write("assets/red.mtl", r#"{"__type__":"cc.Material","_effectAsset":{"__uuid__":"flat"}}"#);
    folder.run(0, "edit assets/red.mtl --set USE_BLUE=true --set shift=0.2,0 --set mainColor=0,0,0,1");
    let material: Json = serde_json::from_str(&folder.text("assets/red.mtl")).unwrap();
    assert_eq!(material["_defines"], json!([{"USE_BLUE": true}]));
    assert_eq!(material["_props"][0]["shift"], json!({"__type__": "cc.Vec2", "x": 0.2, "y": 0}));
    assert_near(middle(&folder.draw("@assets/a.scene")), [51.0, 0.0, 255.0], 1.0, "the edited material");

    let prefab = folder.read("assets/lamp.prefab");
    folder.run(0, "edit assets/a.scene --set Lamp.range=7 --set Lamp.luminance=50 --set shadows.enabled=true");
    let values = folder.open("@assets/a.scene").values;
    assert_eq!(
        ["Lamp.range", "Lamp.luminance", "shadows.enabled"].map(|name| values[name].to_string()),
        ["7", "50", "true"]
    );
    let before = folder.text("assets/a.scene");
    folder.run(0, "edit assets/a.scene --set Lamp.range=8");
    assert_eq!(changed(&before, &folder.text("assets/a.scene")), (vec!["\"value\": 8".into()], 1));
    assert!(folder.read("assets/lamp.prefab") == prefab);
}

#[test]
fn save_puts_each_value_into_its_own_file() {
    let folder = lit_project();
    let before = ["a.scene", "red.mtl"].map(|name| folder.text(&format!("assets/{name}")));
    let open = |line| Session::open(&slicelight::formats::mounts(), folder.setup(line), None).unwrap();
    let mut session = open("@assets/a.scene");
    session.set("drag", "fog.start", &2.5.into()).unwrap();
    session.set("drag", "red.level", &0.5.into()).unwrap();
    session.save(false).unwrap();
    assert!(!session.has_unsaved_edits());
    assert_eq!(changed(&before[0], &folder.text("assets/a.scene")), (vec!["\"_fogStart\": 2.5".into()], 1));
    assert_eq!(changed(&before[1], &folder.text("assets/red.mtl")), (vec!["\"level\": 0.5,".into()], 0));

    let mut session = open("@assets/red.mtl --set USE_BLUE=true");
    session.save(false).unwrap();
    assert_near(middle(&folder.draw("@assets/a.scene")), [100.0, 0.0, 255.0], 1.0, "the saved material");
    session.set("drag", "material.level", &0.25.into()).unwrap();
    session.save_as(&folder.path("assets/dim.mtl")).unwrap();
    assert_eq!(changed(&folder.text("assets/red.mtl"), &folder.text("assets/dim.mtl")).0, ["\"level\": 0.25,"]);
}

#[test]
fn a_sun_is_saved_with_no_roll_and_no_negative_light() {
    let folder = lit_project();
    for (direction, angles) in [("1,-1,0", [-45.0, -90.0, 0.0]), ("-0.5,-0.6,-0.4", [-43.139, 51.34, 0.0])] {
        folder.run(0, &format!("edit assets/a.scene --set light.direction={direction}"));
        let objects: Vec<serde_json::Value> = serde_json::from_str(&folder.text("assets/a.scene")).unwrap();
        let euler = &objects.iter().find(|object| object["_name"] == "sun").unwrap()["_euler"];
        assert_near(["x", "y", "z"].map(|axis| euler[axis].as_f64().unwrap() as f32), angles, 0.01, direction);
    }
    assert_has(&folder.run(2, "edit assets/a.scene --set light.illuminance=-5"), &["0 or more"]);
}

const LAYERED: &str = "CCEffect %{
  techniques:
  - passes:
    - { vert: vs:vert, frag: fs:frag, properties: &all { colors: { editor: {} }, range: { value: 1 } } }
    - { vert: vs:vert, frag: fs:frag, phase: shadow-caster, properties: *all }
    - { vert: vs:vert, frag: fs:frag, phase: forward-add, propertyIndex: 0 }
}%
CCProgram vs %{
  in vec3 a_position;
  vec4 vert () { return vec4(a_position, 1.0); }
}%
CCProgram fs %{
  uniform Values { vec4 colors[4]; float range; };
  vec4 frag () { return colors[3] * range; }
}%";

fn with_material(folder: &Folder, name: &str, effect: &str) -> impl Fn() -> Json {
    write_asset(folder, name, json!({"__type__": "cc.Material", "_effectAsset": uuid(effect)}).to_string());
    move || serde_json::from_str::<Json>(&folder.text(&format!("assets/{name}"))).unwrap()["_props"].clone()
}

#[test]
fn an_array_is_a_list_of_vectors_and_every_pass_with_values_of_its_own_gets_them() {
    let folder = project();
    write_asset(&folder, "layered.effect", LAYERED);
    let properties = with_material(&folder, "a.mtl", "layered");
    folder.run(0, "edit assets/a.mtl --set range=2");
    assert_eq!(properties(), json!([{"range": 2}, {"range": 2}]));
    folder.run(0, &format!("edit assets/a.mtl --set colors={}", ["1,2,3,4"; 4].join(",")));
    let vector = json!({"__type__": "cc.Vec4", "x": 1, "y": 2, "z": 3, "w": 4});
    assert_eq!(properties()[0]["colors"], json!(vec![vector; 4]));
}

#[test]
fn a_light_and_a_material_of_one_name_keep_their_own_values() {
    let (folder, mut scene) = (project(), Objects::scene());
    write_asset(&folder, "layered.effect", LAYERED);
    _ = with_material(&folder, "Lamp.mtl", "layered");
    scene.quad(ROOT, "wall", "Lamp", [0.0; 3]);
    let lamp = scene.node(ROOT, "Lamp", json!({}));
    scene.component(lamp, "cc.SphereLight", json!({"_range": 7}));
    scene.write(&folder, "a.scene");
    let values = folder.open("@assets/a.scene").values;
    assert_eq!(["Lamp.range", "Lamp-2.range"].map(|name| values[name].to_string()), ["7", "1"]);
}

#[test]
fn a_stand_in_s_values_are_saved_as_the_engine_s_effect_takes_them() {
    let folder = project();
    let properties = with_material(&folder, "a.mtl", "f648964e-8d32-41fc-9ac9-7a1e714dd17b");
    folder.run(0, "edit assets/a.mtl --set albedoScale=0.5,0.5,0.5");
    assert_has(&folder.run(2, "edit assets/a.mtl --set roughness=0.5"), &["only the stand-in"]);
    assert_eq!(properties(), json!([{"albedoScale": 0.5}]));
}

#[test]
fn an_edit_is_saved_although_a_switch_hides_it() {
    for copy in [None, Some("assets/b.scene")] {
        let folder = lit_project();
        let mut session = Session::open(&slicelight::formats::mounts(), folder.setup("@assets/a.scene"), None).unwrap();
        session.set("drag", "light.illuminance", &1234.0.into()).unwrap();
        session.set("click", "skybox.use_hdr", &slicelight::params::Value::Bool(false)).unwrap();
        assert!(!session.document().values.contains_key("light.illuminance"));
        match copy {
            Some(name) => session.save_as(&folder.path(name)).unwrap(),
            None => session.save(false).unwrap(),
        };
        let saved = folder.text(copy.unwrap_or("assets/a.scene"));
        assert_has(&saved, &["\"_illuminanceHDR\": 1234", "\"_useHDR\": false"]);
    }
}
