//! Broken scenes get a located message, and as much of a picture as there is.

use super::prefabs::with_prefabs;
use super::*;

/// `NAME:LINE:` for the first line of an asset that holds `text`.
fn place(folder: &Folder, name: &str, text: &str) -> String {
    format!(
        "{name}:{}:",
        1 + folder.text(&format!("assets/{name}")).lines().position(|line| line.contains(text)).unwrap()
    )
}

#[test]
fn a_cycle_of_prefabs_is_cut_where_it_closes() {
    let (folder, mut scene) = (project(), Objects::scene());
    for (name, other, material) in [("egg", "hen", "red"), ("hen", "egg", "green")] {
        let mut prefab = Objects::prefab();
        prefab.quad(ROOT, name, material, [0.0; 3]);
        prefab.instance(ROOT, "inner", other);
        prefab.write(&folder, &format!("{name}.prefab"));
    }
    scene.instance(ROOT, "outer", "egg");
    scene.write(&folder, "a.scene");
    for name in ["a.scene", "egg.prefab"] {
        let (model, warnings) = load(&folder, name);
        assert_eq!(parts(&model), [("red", [0.0; 3]), ("green", [0.0; 3])]);
        assert_has(&warnings, &[&place(&folder, "hen.prefab", "\"asset\""), "egg.prefab -> hen.prefab -> egg.prefab"]);
    }
    assert_has(&folder.run(1, "check assets/a.scene --strict"), &["error", "cycle of prefabs"]);
}

#[test]
fn missing_uuids_and_wrong_types_are_located() {
    let (folder, mut scene) = (with_prefabs(), Objects::scene());
    scene.quad(ROOT, "lost", "nowhere", [1.0, 0.0, 0.0]);
    let confused = scene.quad(ROOT, "confused", "figure", [2.0, 0.0, 0.0]);
    scene.0[confused]["_lscale"] = "big".into();
    scene.0[confused]["_children"] = json!([id(ROOT), id(3), id(999)]);
    scene.component(confused, "cc.MeshRenderer", json!({"_mesh": uuid("green")}));
    scene.instance(ROOT, "no prefab", "red");
    let instance = scene.instance(ROOT, "figure", "figure");
    scene.set(instance, &["head/cc.MeshRenderer"], &["_materials", "0"], uuid("absent"));
    scene.write(&folder, "a.scene");
    let (model, warnings) = load(&folder, "a.scene");
    assert_eq!(Vec::from_iter(parts(&model).iter().map(|part| part.0)), ["missing", "missing", "red", "missing"]);
    for (near, message) in [
        ("\"_materials\"", "no material's .meta file has the uuid nowhere"),
        ("big", "`_lscale` must be a vector"),
        ("\"value\"", "has the uuid absent"),
        ("\"asset\"", "needs a prefab, but names"),
    ] {
        let line = warnings.lines().find(|line| line.contains(message)).unwrap_or_else(|| panic!("{warnings}"));
        assert_has(line, &[&place(&folder, "a.scene", near)]);
    }
    assert_has(&warnings, &["needs a material", "needs a mesh", "already in the tree", "`cc.FogInfo`", "object 999"]);
}

#[test]
fn what_is_no_scene_or_past_a_limit_is_refused() {
    let (folder, mut deep) = (project(), Objects::scene());
    (0..300).fold(ROOT, |parent, _| deep.node(parent, "link", json!({})));
    deep.write(&folder, "deep.scene");
    for level in 0..8 {
        let mut prefab = Objects::prefab();
        for _ in (0..10).filter(|_| level > 0) {
            prefab.instance(ROOT, "inner", &format!("p{}", level - 1));
        }
        prefab.write(&folder, &format!("p{level}.prefab"));
    }
    folder.write("assets/cut.scene", "[\n  {\"__type__\": ");
    folder.write("assets/empty.scene", "[]");
    folder.write("assets/old.prefab", r#"[{"data": {"__id__": 1}}, {"__type__": "cc.Node", "_trs": {}}]"#);
    for (name, message) in [
        ("deep.scene", "limit of 256"),
        ("p7.prefab", "limit of 524288 objects"),
        ("cut.scene", "cut.scene:2:"),
        ("empty.scene", "must be a cc.SceneAsset"),
        ("old.prefab", "Creator 2.x"),
    ] {
        assert_has(&folder.error(&format!("@assets/{name}")), &[name, message]);
    }
}

#[test]
fn no_value_in_a_scene_makes_the_reader_panic() {
    let (folder, mut scene) = (with_prefabs(), Objects::scene());
    scene.camera("camera", json!({"_fov": 45}));
    let instance = scene.instance(ROOT, "pair", "pair");
    scene.set(instance, &["left", "head/cc.MeshRenderer"], &["_materials", "length"], 2.into());
    for (index, key) in
        scene.0.iter().enumerate().flat_map(|(index, it)| it.as_object().unwrap().keys().map(move |key| (index, key)))
    {
        for value in [Json::Null, json!(-1e300), json!("x"), json!([id(index), [7]]), id(ROOT), id(1 << 40)] {
            let mut broken = Objects(scene.0.clone());
            broken.0[index][key] = value;
            broken.write(&folder, "a.scene");
            let files = slicelight::formats::files();
            let input = slicelight::formats::read(&files, &folder.path("assets/a.scene")).unwrap();
            match input.model(&files, &Default::default(), &mut Default::default()) {
                Ok(model) => assert!(model.points().all(|point| point.is_finite())),
                Err(error) => assert_has(&error.to_string(), &["a.scene"]),
            }
        }
    }
}

#[test]
#[ignore = "reads SLICELIGHT_COCOS_PROJECTS"]
fn outside_projects_scenes_and_prefabs_open() {
    let projects = std::env::var_os("SLICELIGHT_COCOS_PROJECTS").expect("SLICELIGHT_COCOS_PROJECTS is not set");
    let (files, paths) =
        (slicelight::formats::files(), ["scene", "prefab"].map(|it| files_below(projects.as_ref(), it)));
    assert!(!paths[0].is_empty());
    for path in paths.concat() {
        let setup = slicelight::options::Setup::of_files([path]);
        slicelight::document::Document::open(&files, setup, &mut Default::default())
            .unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_long_name_is_cut_at_a_letter_and_a_damaged_meta_is_named() {
    let (folder, mut scene) = (project(), Objects::scene());
    scene.quad(ROOT, &"€".repeat(1000), "red", [0.0; 3]);
    scene.write(&folder, "a.scene");
    let (model, _) = load(&folder, "a.scene");
    assert!(model.nodes.iter().any(|node| node.name == "€".repeat(170)));

    folder.write("assets/red.mtl.meta", "{");
    assert_has(&folder.run(1, "check --strict assets/a.scene"), &["red.mtl.meta is damaged"]);
}
