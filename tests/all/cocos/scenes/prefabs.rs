//! Prefab instances, and models as prefabs.

use super::*;

/// `pair` holds two instances of `figure`, which is a body and a head.
pub fn with_prefabs() -> Folder {
    let (folder, mut figure, mut pair) = (project(), Objects::prefab(), Objects::prefab());
    let body = figure.quad(ROOT, "body", "red", [0.0; 3]);
    figure.quad(body, "head", "red", [0.0, 1.0, 0.0]);
    figure.write(&folder, "figure.prefab");
    for (name, x) in [("left", -1.0), ("right", 1.0)] {
        let instance = pair.instance(ROOT, name, "figure");
        pair.set(instance, &["root"], &["_lpos"], vector([x, 0.0, 0.0]));
        pair.set(instance, &["head"], &["_lpos", "y"], 2.into());
    }
    pair.write(&folder, "pair.prefab");
    folder
}

#[test]
fn overrides_reach_into_nested_instances_and_the_outer_one_wins() {
    let (folder, mut scene) = (with_prefabs(), Objects::scene());
    let changed = scene.instance(ROOT, "changed", "pair");
    scene.set(changed, &["root"], &["position"], vector([0.0, 0.0, 10.0]));
    scene.set(changed, &["left", "head"], &["_lpos"], vector([0.0, 3.0, 0.0]));
    scene.set(changed, &["left", "head/cc.MeshRenderer"], &["_materials", "0"], uuid("green"));
    scene.set(changed, &["right", "head"], &["_active"], false.into());
    scene.set(changed, &["gone"], &["_active"], false.into());
    scene.0[changed]["removedComponents"] = json!([scene.target(&["left", "body/cc.MeshRenderer"])]);
    let target = json!({"targetInfo": scene.target(&["right", "body"])});
    let mount = scene.add(changed, "mountedChildren", json!({"__type__": "cc.MountedChildrenInfo"}), target);
    scene.quad(mount, "hat", "green", [0.0, 5.0, 0.0]);
    scene.0[mount]["nodes"] = scene.0[mount]["_children"].clone();
    scene.instance(ROOT, "plain", "figure");
    scene.write(&folder, "a.scene");
    let (model, warnings) = load(&folder, "a.scene");
    let of_changed = [("green", [-1.0, 3.0, 10.0]), ("red", [1.0, 0.0, 10.0]), ("green", [1.0, 5.0, 10.0])];
    assert_eq!(parts(&model), [&of_changed[..], &[("red", [0.0; 3]), ("red", [0.0, 1.0, 0.0])]].concat());
    assert_eq!((warnings, parts(&load(&folder, "pair.prefab").0)[3]), (String::new(), ("red", [1.0, 2.0, 0.0])));
}

/// A triangle on the node `Arm`, which a clip lifts by 4 in a second.
fn write_model(folder: &Folder) {
    let floats: [f32; 17] = [0., 0., 0., 1., 0., 0., 0., 1., 0., 0., 1., 2., 0., 0., 2., 4., 0.];
    folder.write("assets/arm.bin", floats.map(f32::to_le_bytes).concat());
    let accessor = |offset, count, kind| json!({"bufferView": 0, "byteOffset": offset, "count": count, "type": kind, "componentType": 5126});
    let model = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "Arm", "mesh": 0, "translation": [2, 0, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"name": "Skin"}], "buffers": [{"uri": "arm.bin", "byteLength": 68}],
        "bufferViews": [{"buffer": 0, "byteLength": 68}],
        "accessors": [accessor(0, 3, "VEC3"), accessor(36, 2, "SCALAR"), accessor(44, 2, "VEC3")],
        "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
    });
    folder.write("assets/arm.gltf", model.to_string());
    let sub = |id: &str, kind: &str, name: &str| json!({"uuid": format!("arm@{id}"), "importer": format!("gltf-{kind}"), "name": name, "userData": {"gltfIndex": 0}});
    let meta = json!({
        "uuid": "arm", "userData": {"assetFinder": {"meshes": ["arm@m"], "materials": ["arm@s"]}},
        "subMetas": {
            "m": sub("m", "mesh", "Arm.mesh"), "s": sub("s", "material", "Skin.material"),
            "p": sub("p", "scene", "arm.prefab"), "c": sub("c", "animation", "Lift.animation"),
        },
    });
    folder.write("assets/arm.gltf.meta", meta.to_string());
}

#[test]
fn a_model_is_a_prefab_with_the_editors_file_ids_and_plays_its_clip() {
    let (folder, mut scene) = (project(), Objects::scene());
    write_model(&folder);
    scene.instance(ROOT, "still", "arm@p");
    let playing = scene.instance(ROOT, "playing", "arm@p");
    // From Python's uuid5, of `arm0`, `arm0/comp0` and `arm0/Arm0/comp0`.
    scene.set(playing, &["adQjmjBqFW8pnREY+k4DNQ"], &["_lpos"], vector([0.0, 0.0, 7.0]));
    scene.set(playing, &["50gKFcpxhU1Jp1jsNFxYA5"], &["playOnLoad"], true.into());
    scene.set(playing, &["2eBTmSmdJUHapJ1nOsZWFV"], &["_materials", "0"], uuid("green"));
    let lone = scene.node(ROOT, "lone", json!({}));
    scene.component(lone, "cc.MeshRenderer", json!({"_mesh": uuid("arm@m"), "_materials": [uuid("arm@s")]}));
    scene.write(&folder, "a.scene");
    let (model, warnings) = load(&folder, "a.scene");
    let model = model.play(None).unwrap().frozen(0.25);
    assert_eq!(
        parts(&model),
        [("Skin", [2.0, 0.0, 0.0]), ("green", [2.0, 1.0, 7.0]), ("Skin", [0.0; 3])],
        "{warnings}"
    );
}

#[test]
fn a_node_of_an_instance_can_be_hidden() {
    let (folder, mut scene) = (with_prefabs(), Objects::scene());
    scene.camera("camera", json!({}));
    scene.instance(ROOT, "figure", "figure");
    scene.write(&folder, "a.scene");
    let [all, headless] = ["", "--hide head"].map(|flag| folder.draw(&format!("@assets/a.scene --size 16x16 {flag}")));
    assert_eq!([rgb(&all, 8, 4), rgb(&headless, 8, 4), middle(&headless)].map(|pixel| pixel[0]), [200.0, 0.0, 200.0]);
}
