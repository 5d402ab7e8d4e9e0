//! Scenes and prefabs, in generated projects.

mod faults;
mod prefabs;
mod runtime;
mod samples;
pub mod saving;
mod sprites;

use serde_json::{Value as Json, json};
use slicelight::asset::Model;

use crate::support::*;

const QUAD: &str = "1263d74c-8167-4928-91a6-4e2672411f47@fc873";

/// It draws its `mainColor`, and with `USE_BLUE` full blue.
const FLAT: &str = "CCEffect %{
  techniques:
  - passes:
    - vert: vs:vert
      frag: fs:frag
      properties:
        mainColor: { value: [1, 1, 1, 1], editor: { type: color } }
        level: { value: 1 }
        shift: { value: [0, 0] }
}%
CCProgram vs %{
  #include <builtin/uniforms/cc-global>
  #include <builtin/uniforms/cc-local>
  in vec3 a_position;
  vec4 vert () { return cc_matViewProj * cc_matWorld * vec4(a_position, 1.0); }
}%
CCProgram fs %{
  uniform Values { vec4 mainColor; vec2 shift; float level; };
  vec4 frag () {
    vec4 color = vec4(mainColor.rgb * level + shift.xyy, 1.0);
    #if USE_BLUE
    color.b = 1.0;
    #endif
    return color;
  }
}%";

fn id(index: usize) -> Json {
    json!({"__id__": index})
}

fn uuid(name: &str) -> Json {
    json!({"__uuid__": name})
}

fn vector([x, y, z]: [f64; 3]) -> Json {
    json!({"__type__": "cc.Vec3", "x": x, "y": y, "z": z})
}

/// Writes an asset whose uuid is its stem.
fn write_asset(folder: &Folder, name: &str, bytes: impl AsRef<[u8]>) {
    folder.write(&format!("assets/{name}"), bytes);
    folder.write(&format!("assets/{name}.meta"), json!({"uuid": name.split('.').next()}).to_string());
}

/// It has the flat effect, and the materials `red` and `green`.
fn project() -> Folder {
    let folder = folder();
    folder.write("package.json", r#"{"creator": {"version": "3.8.5"}}"#);
    write_asset(&folder, "flat.effect", FLAT);
    for (name, r, g) in [("red", 200, 0), ("green", 0, 100)] {
        let color = json!({"__type__": "cc.Color", "r": r, "g": g, "b": 0, "a": 255});
        let material = json!({
            "__type__": "cc.Material", "_effectAsset": uuid("flat"), "_defines": [{}], "_props": [{"mainColor": color}],
        });
        write_asset(&folder, &format!("{name}.mtl"), format!("{material:#}"));
    }
    folder
}

/// The objects of a scene or a prefab. Each node's file id is its name, and a component's is that and its class.
struct Objects(Vec<Json>);

/// The index of the root node.
const ROOT: usize = 1;

impl Objects {
    fn scene() -> Self {
        Self(vec![
            json!({"__type__": "cc.SceneAsset", "scene": id(ROOT)}),
            json!({"__type__": "cc.Scene", "_children": [], "_globals": id(2)}),
            json!({"__type__": "cc.SceneGlobals", "fog": id(3)}),
            json!({"__type__": "cc.FogInfo", "_enabled": false, "_fogDensity": 0.3, "_fogStart": 0.5}),
        ])
    }

    fn prefab() -> Self {
        Self(vec![
            json!({"__type__": "cc.Prefab", "data": id(ROOT)}),
            json!({"__type__": "cc.Node", "_name": "root", "_children": [], "_components": [], "_prefab": id(2)}),
            json!({"__type__": "cc.PrefabInfo", "fileId": "root"}),
        ])
    }

    /// Adds an object with `fields` to the list `key` of `owner`.
    fn add(&mut self, owner: usize, key: &str, mut object: Json, fields: Json) -> usize {
        slicelight::asset::describe::extend(&mut object, fields);
        let index = self.push(object);
        let list = &mut self.0[owner][key];
        *list = list.as_array().into_iter().flatten().cloned().chain([id(index)]).collect();
        index
    }

    fn push(&mut self, object: Json) -> usize {
        self.0.push(object);
        self.0.len() - 1
    }

    fn node(&mut self, parent: usize, name: &str, fields: Json) -> usize {
        let info = self.push(json!({"__type__": "cc.PrefabInfo", "fileId": name}));
        self.add(parent, "_children", json!({"__type__": "cc.Node", "_name": name, "_prefab": id(info)}), fields)
    }

    fn component(&mut self, node: usize, class: &str, fields: Json) -> usize {
        let file_id = format!("{}/{class}", self.0[node]["_name"].as_str().unwrap());
        let info = self.push(json!({"__type__": "cc.CompPrefabInfo", "fileId": file_id}));
        self.add(node, "_components", json!({"__type__": class, "__prefab": id(info)}), fields)
    }

    fn quad(&mut self, parent: usize, name: &str, material: &str, position: [f64; 3]) -> usize {
        let node = self.node(parent, name, json!({"_lpos": vector(position)}));
        self.component(node, "cc.MeshRenderer", json!({"_mesh": uuid(QUAD), "_materials": [uuid(material)]}));
        node
    }

    /// It sees from -2 to 2 upwards, against black.
    fn camera(&mut self, name: &str, fields: Json) -> usize {
        let node = self.node(ROOT, name, json!({"_lpos": vector([0.0, 0.0, 5.0])}));
        let mut camera = json!({"_projection": 0, "_orthoHeight": 2, "_color": {"r": 0, "g": 0, "b": 0, "a": 255}});
        slicelight::asset::describe::extend(&mut camera, fields);
        self.component(node, "cc.Camera", camera)
    }

    /// Returns the index of the `cc.PrefabInstance`.
    fn instance(&mut self, parent: usize, name: &str, prefab: &str) -> usize {
        let instance = self.push(json!({"__type__": "cc.PrefabInstance", "fileId": name}));
        let info = self.push(json!({"__type__": "cc.PrefabInfo", "asset": uuid(prefab), "instance": id(instance)}));
        self.add(parent, "_children", json!({"__type__": "cc.Node", "_prefab": id(info)}), Json::Null);
        instance
    }

    fn target(&mut self, local_id: &[&str]) -> Json {
        id(self.push(json!({"__type__": "cc.TargetInfo", "localID": local_id})))
    }

    fn set(&mut self, instance: usize, local_id: &[&str], path: &[&str], value: Json) {
        let fields = json!({"targetInfo": self.target(local_id), "propertyPath": path, "value": value});
        self.add(instance, "propertyOverrides", json!({"__type__": "CCPropertyOverrideInfo"}), fields);
    }

    fn write(&self, folder: &Folder, name: &str) {
        write_asset(folder, name, format!("{:#}", json!(self.0)));
    }
}

/// The manual's project.
pub fn write_example(folder: &Folder, name: &str) {
    let (project, mut scene) = (project(), Objects::scene());
    write_asset(&project, "water.mtl", project.read("assets/green.mtl"));
    scene.quad(ROOT, "lagoon", "water", [0.0; 3]);
    scene.write(&project, "lagoon.scene");
    std::fs::create_dir(folder.path(name)).unwrap();
    std::fs::rename(project.path("assets"), folder.path(name).join("assets")).unwrap();
}

/// A file of the project's assets, and its warnings.
fn load(folder: &Folder, line: &str) -> (Model, String) {
    let (files, setup) = (slicelight::formats::files(), folder.setup(&format!("@assets/{line}")));
    let mut report = slicelight::diag::Report::default();
    let input = slicelight::formats::read(&files, &setup.scene.files[0]).unwrap();
    let model = input.model(&files, &setup.model_request(), &mut report).unwrap_or_else(|error| panic!("{error}"));
    (model, report.warnings.iter().map(|warning| format!("{warning}\n")).collect())
}

/// Each part's material and position.
fn parts(model: &Model) -> Vec<(&str, [f32; 3])> {
    let rounded = |position: glam::Vec4| ((position.truncate() * 1e3).round() / 1e3).to_array();
    model.parts.iter().map(|part| (&*model.surfaces[part.surface].name, rounded(part.transform.w_axis))).collect()
}

#[test]
fn transforms_compose_and_what_is_switched_off_is_left_out() {
    let (folder, mut scene) = (project(), Objects::scene());
    let turn = json!({"x": 0, "y": 0, "z": 0.5_f64.sqrt(), "w": 0.5_f64.sqrt()});
    let arm =
        scene.node(ROOT, "arm", json!({"_lpos": vector([1.0, 0.0, 0.0]), "_lrot": turn, "_lscale": vector([2.0; 3])}));
    scene.quad(arm, "hand", "red", [3.0, 0.0, 1.0]);
    let inactive = scene.node(ROOT, "inactive", json!({"_active": false}));
    scene.quad(inactive, "below", "green", [0.0; 3]);
    scene.component(inactive, "cc.Label", json!({}));
    scene.component(arm, "cc.MeshRenderer", json!({"_enabled": false, "_mesh": uuid(QUAD)}));
    for class in ["cc.Label", "cc.RichText", "cc.BoxCollider", "a1b2cXYZ", "sp.Skeleton", "cc.ParticleSystem"] {
        scene.component(arm, class, json!({}));
    }
    scene.write(&folder, "a.scene");
    let (model, warnings) = load(&folder, "a.scene");
    assert_eq!(parts(&model), [("red", [1.0, 6.0, 2.0])]);
    assert_has(&warnings, &["a.scene: left out: 1 Spine skeleton, 2 labels, 1 particle system, 1 script\n"]);
    assert_eq!(warnings.lines().count(), 1);
}

#[test]
fn the_first_shot_is_the_camera_whose_picture_is_seen() {
    let (folder, mut scene) = (project(), Objects::scene());
    scene.quad(ROOT, "wall", "red", [0.0; 3]);
    scene.camera("overlay", json!({"_priority": 3, "_clearFlags": 6}));
    scene.camera("blind", json!({"_priority": 2, "_clearFlags": 6, "_visibility": 1}));
    scene.camera("seen", json!({"_priority": 1, "_projection": 1, "_fov": 90, "_fovAxis": 1}));
    scene.camera("covered", json!({}));
    scene.write(&folder, "a.scene");
    let document = folder.open("@assets/a.scene --size 200x100");
    assert_eq!(document.shot_names()[..5], ["seen", "overlay", "blind", "covered", "studio"]);
    let camera = document.view().unwrap().camera;
    assert!(camera.eye == glam::vec3(0.0, 0.0, 5.0) && (camera.slope() - 0.5).abs() < 1e-5, "{camera:?}");
}

#[test]
fn a_project_lists_its_files() {
    let folder = project();
    Objects::scene().write(&folder, "a.scene");
    folder.write("library/copy.scene", "[]");
    let listed = folder.json("inspect . --json");
    let names = |kind: &str| Vec::from_iter(listed[kind].as_array().unwrap().iter().map(|item| item["name"].clone()));
    assert_eq!((names("scenes"), names("materials")), (vec!["a".into()], vec!["green".into(), "red".into()]));
    assert_has(&folder.run(0, "inspect assets/a.scene"), &["kind: scene", "fog.density = 0.3"]);
    assert_has(&folder.run(2, "capture . -o a.png"), &["Cocos project", "assets/a.scene"]);
}
