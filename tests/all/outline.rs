//! What is on stage, by name: `--hide`, a model's own materials, `--view`, `--track` and `--against`.

use base64::Engine;
use image::imageops::crop_imm;
use serde_json::json;

use crate::support::*;

/// Sees x from -2 to 2 at z = 0, so that the body is the left half of a square picture and the cloth its right half.
pub const FRONT: &str = "--camera 0,0,2 --target 0,0,0 --fov 90";

/// Writes `toy.gltf`: a node `toy` with a red square `body`, and a blue one `cloth` to its right. Both face +Z.
pub fn toy(folder: &Folder) {
    let corners = [[-1.0_f32, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];
    let bytes = Vec::from_iter([0, 1, 2, 0, 2, 3].into_iter().flat_map(|it| corners[it]).flat_map(f32::to_le_bytes));
    let material = |name, color, roughness| json!({"name": name, "pbrMetallicRoughness": {"baseColorFactor": color, "roughnessFactor": roughness}});
    let mesh = |material| json!({"primitives": [{"attributes": {"POSITION": 0}, "material": material}]});
    let uri = format!("data:application/octet-stream;base64,{}", base64::prelude::BASE64_STANDARD.encode(&bytes));
    let gltf = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "toy", "children": [1, 2]},
            {"name": "body", "mesh": 0, "translation": [-1, 0, 0]},
            {"name": "cloth", "mesh": 1, "translation": [1, 0, 0]},
        ],
        "meshes": [mesh(0), mesh(1)],
        "materials": [material("red", [1, 0, 0, 1], 0.2), material("blue", [0, 0, 1, 1], 0.8)],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}], "buffers": [{"byteLength": 72, "uri": uri}],
    });
    folder.write("toy.gltf", gltf.to_string());
}

/// Writes `land.obj`: level ground of 200 by 200 metres.
pub fn land(folder: &Folder) {
    folder.write("land.obj", "v -100 0 -100\nv -100 0 100\nv 100 0 100\nv 100 0 -100\nf 1 2 3 4\n");
}

/// The colours of the body and of the cloth.
fn halves(folder: &Folder, flags: &str) -> [[f32; 3]; 2] {
    let picture = folder.draw(&format!("@toy.gltf {FRONT} --size 32x32 --background 0,1,0 {flags}"));
    [9, 22].map(|x| rgb(&picture, x, 17))
}

const RED: [f32; 3] = [255.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 255.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 255.0];

#[test]
fn hide_leaves_out_a_node_with_its_children_or_a_material() {
    let folder = folder();
    toy(&folder);
    for (flags, expected) in [
        ("", [RED, BLUE]),
        ("--hide CLOTH", [RED, GREEN]),
        ("--hide red", [GREEN, BLUE]),
        ("--hide node:body --hide material:blue", [GREEN, GREEN]),
        ("--hide toy", [GREEN, GREEN]),
    ] {
        assert_eq!(halves(&folder, &format!("--view base-color {flags}")), expected, "{flags}");
    }
    assert_has(&folder.error("@toy.gltf --hide clot"), &["unknown node or material `clot`", "did you mean `cloth`"]);
    folder.write("s.toml", "files = ['toy.gltf']\nhide = ['cloth']");
    assert!(folder.draw("@s.toml") == folder.draw("@toy.gltf --hide cloth"));
    // What is left is framed by itself.
    assert_eq!(folder.open("@s.toml").view().unwrap().camera.target, glam::vec3(-1.0, 0.0, 0.0));
}

#[test]
fn a_hidden_vehicle_takes_its_shadow_along_whatever_model_it_is() {
    let folder = folder();
    toy(&folder);
    land(&folder);
    let draw =
        |flags: &str| folder.draw(&format!("--track @land.obj --size 64x36 --camera 4,3,-96 --target 0,0,-90 {flags}"));
    let (empty, far_away) = (draw("--hide vehicle"), draw("--time 7"));
    assert!(differing(&empty, &draw("@toy.gltf --hide vehicle"), 1).is_empty());
    assert!(differing(&empty, &draw(""), 8).len() > 100);
    assert_near(middle(&empty), middle(&far_away), 1.0, "bare ground");
}

#[test]
fn each_view_draws_its_property() {
    let folder = folder();
    toy(&folder);
    for (view, expected) in [
        ("normals", [[127.5, 127.5, 255.0]; 2]),
        ("roughness", [[51.0; 3], [204.0; 3]]),
        ("baked-light", [[255.0; 3]; 2]),
    ] {
        let found = halves(&folder, &format!("--view {view}"));
        (0..2).for_each(|side| assert_near(found[side], expected[side], 1.0, view));
    }
    folder.write("a.obj", wall(1.0));
    folder.write("b.obj", wall(2.0));
    let draw = |line: &str| folder.draw(&format!("{line} {FRONT} --size 32x32"));
    let layers = draw("@a.obj @b.obj --view overdraw");
    assert_eq!([rgb(&layers, 2, 5), middle(&layers)], [[51.0, 17.0, 5.0], [102.0, 34.0, 10.0]]);
    // The first square of the grid is light, and the one beside it is dark.
    let grid = draw("@b.obj --view uvs");
    assert_near(rgb(&grid, 1, 1), [1.5 / 32.0, 1.5 / 32.0, 0.5].map(|it| 255.0 * it), 1.0, "light");
    assert_near(rgb(&grid, 5, 1), [5.5 / 32.0, 1.5 / 32.0, 0.5].map(|it| 0.7 * 255.0 * it), 1.0, "dark");
    let edges = draw("@a.obj --view wireframe");
    assert_eq!(rgb(&edges, 12, 12), [51.0; 3]);
    assert!(edges.pixels().filter(|pixel| pixel[0] == 217).count() >= 4 * 15);
}

#[test]
fn a_model_s_own_material_takes_values_and_images() {
    let folder = folder();
    toy(&folder);
    folder.solid("grey.png", [51, 51, 51, 255]);
    assert_eq!(halves(&folder, "--view base-color --set surface.red.color=0.2,0.4,0.6"), [[51.0, 102.0, 153.0], BLUE]);
    assert_eq!(halves(&folder, "--view base-color --texture surface.blue.base_color=@grey.png")[0], RED);
    assert_eq!(
        halves(&folder, "--view roughness --set surface.red.roughness=1 --texture surface.red.roughness=@grey.png")[0],
        [51.0; 3]
    );
    let (plain, glowing) = (halves(&folder, ""), halves(&folder, "--set surface.blue.emissive=0,1,0"));
    assert!(glowing[0] == plain[0] && glowing[1][1] > plain[1][1] + 100.0);
}

#[test]
fn a_route_and_tunnels_have_flags() {
    let folder = folder();
    land(&folder);
    let track = "--track @land.obj --route 0,0,0 --route -30,0,40 --speed 10 --tunnel -15,3,20,12,8,20,-37";
    let route = folder.open(track).graph().route.clone().unwrap();
    assert_eq!((route.duration(), route.cover_at(2.0), route.cover_at(25.0)), (5.0, 0.0, 1.0));
    assert_has(&folder.error("--route 0,0,0"), &["need a track's model"]);
}

#[test]
fn against_puts_before_and_after_side_by_side_over_their_labels() {
    let folder = folder();
    toy(&folder);
    folder.write("a.obj", wall(1.0));
    let shared = format!("{FRONT} --size 64x48 --samples 1 --view base-color");
    let after = "@toy.gltf --set surface.red.color=1,1,0";
    for (against, before) in [("saved", "@toy.gltf"), ("a.obj", "@a.obj")] {
        folder.run(0, &format!("capture {after} {shared} --against {against} -o pair.png"));
        let pair = folder.image("pair.png");
        for (x, line) in [(7, before), (78, after)] {
            assert!(crop_imm(&pair, x, 7, 64, 48).to_image() == folder.draw(&format!("{line} {shared}")), "{line}");
            assert!(crop_imm(&pair, x, 56, 64, 24).to_image().pixels().any(|pixel| pixel[0] > 128));
        }
        folder.run(0, "capture --redo pair.png -o again.png");
        assert!(folder.image("again.png") == pair);
    }
    assert_has(&folder.run(2, "capture --against saved --orbit -o a.png"), &["takes no --orbit"]);
}

#[test]
fn a_game_s_material_keeps_its_normals_in_a_view() {
    let folder = crate::cocos::scenes::saving::lit_project();
    assert_near(middle(&folder.draw("@assets/a.scene --view normals")), [127.5, 127.5, 255.0], 1.0, "the wall");
}
