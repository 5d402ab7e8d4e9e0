//! glTF models, built here from numbers.

use base64::Engine;
use glam::{Vec2, Vec3, vec3};
use serde_json::{Value as Json, json};

use crate::support::*;

pub const FRONT: &str = "--camera 0,0,2 --target 0,0,0 --fov 90 --background 0,0,1";
/// In the order of a strip.
pub const SQUARE: [f32; 12] = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, -1.0, 1.0, 0.0, 1.0, 1.0, 0.0];

/// One primitive in one node. Each attribute has its own buffer, view and accessor, numbered in order.
pub fn model(attributes: &[(&str, &str, &[f32])], mode: u32) -> Json {
    let mut gltf = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "buffers": [], "bufferViews": [], "accessors": [],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0}}], "meshes": [{"primitives": [{"attributes": {}, "mode": mode, "material": 0}]}]});
    for (name, kind, numbers) in attributes {
        gltf["meshes"][0]["primitives"][0]["attributes"][name] = add_floats(&mut gltf, kind, numbers).into();
    }
    gltf
}

pub fn add_view(gltf: &mut Json, bytes: &[u8]) -> usize {
    let index = gltf["buffers"].as_array().unwrap().len();
    let uri =
        format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes));
    gltf["buffers"].as_array_mut().unwrap().push(json!({"uri": uri, "byteLength": bytes.len()}));
    gltf["bufferViews"].as_array_mut().unwrap().push(json!({"buffer": index, "byteLength": bytes.len()}));
    index
}

/// Returns the index of a new accessor of floats.
pub fn add_floats(gltf: &mut Json, kind: &str, numbers: &[f32]) -> usize {
    let (view, width) = (add_view(gltf, bytemuck::cast_slice(numbers)), kind[3..].parse().unwrap_or(1));
    let count = numbers.len() / if kind == "MAT4" { 16 } else { width };
    let accessors = gltf["accessors"].as_array_mut().unwrap();
    accessors.push(json!({"bufferView": view, "componentType": 5126, "type": kind, "count": count}));
    accessors.len() - 1
}

pub fn square() -> Json {
    model(&[("POSITION", "VEC3", &SQUARE), ("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0])], 5)
}

pub fn textured(uri: &str) -> Json {
    let mut gltf = square();
    (gltf["images"], gltf["textures"]) = (json!([{"uri": uri}]), json!([{"source": 0}]));
    gltf["materials"][0] =
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}});
    gltf
}

pub fn picture(gltf: &Json, flags: &str) -> image::RgbaImage {
    let folder = folder();
    folder.write("m.gltf", gltf.to_string());
    folder.draw(&format!("@m.gltf {flags}"))
}

pub fn covered(image: &image::RgbaImage) -> usize {
    image.pixels().filter(|pixel| pixel.0 != [0, 0, 255, 255]).count()
}

#[test]
fn every_primitive_mode_covers_what_it_should() {
    let around = [-1.0, -1.0, 0.0, 1.0, -1.0, 0.0, 1.0, 1.0, 0.0, -1.0, 1.0, 0.0];
    // The square is 72 pixels a side; the camera is moved off the pixel grid.
    let view = "--camera 0.01,0.01,2 --target 0.01,0.01,0 --fov 90 --background 0,0,1";
    for (mode, corners, expected) in [
        (0, around, 4),
        (1, around, 144),
        (2, around, 288),
        (3, around, 216),
        (4, around, 2592),
        (5, SQUARE, 5184),
        (6, around, 5184),
    ] {
        let found = covered(&picture(&model(&[("POSITION", "VEC3", &corners)], mode), view));
        assert!(found.abs_diff(expected) <= expected / 50, "mode {mode}: {found}");
    }
}

#[test]
fn a_model_without_normals_is_lit_by_its_faces() {
    let normals = [0.0, 0.0, 1.0].repeat(4);
    let with = picture(&model(&[("POSITION", "VEC3", &SQUARE), ("NORMAL", "VEC3", &normals)], 5), FRONT);
    let upwards = [0.0, 1.0, 0.0].repeat(4);
    let other = picture(&model(&[("POSITION", "VEC3", &SQUARE), ("NORMAL", "VEC3", &upwards)], 5), FRONT);
    assert!(picture(&square(), FRONT) == with && differing(&with, &other, 3).len() > 1000);
}

#[test]
fn a_mirrored_node_keeps_its_front_and_its_light() {
    let mut mirrored = square();
    mirrored["nodes"] = json!([{"children": [1], "scale": [-1, 1, 1]}, {"mesh": 0}]);
    assert!(differing(&picture(&mirrored, FRONT), &picture(&square(), FRONT), 1).is_empty());
    assert_eq!(covered(&picture(&mirrored, "--camera 0,0,-2 --target 0,0,0 --background 0,0,1")), 0);
}

#[test]
fn a_sphere_stretched_by_its_node_or_joint_matches_one_with_the_stretch_baked_in() {
    let point = |column: u32, row: u32| {
        (
            Vec2::from_angle(column as f32 / 24.0 * std::f32::consts::TAU),
            Vec2::from_angle((row as f32 / 12.0 - 0.5) * std::f32::consts::PI),
        )
    };
    let corners = (0..24 * 12).flat_map(|quad| {
        [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(x, y)| point(quad % 24 + x, quad / 24 + y))
    });
    let points: Vec<Vec3> = corners.map(|(around, up)| vec3(around.y * up.x, up.y, around.x * up.x)).collect();
    let sphere = |stretch: Vec3| {
        let (positions, normals): (Vec<_>, Vec<_>) =
            points.iter().map(|&point| (point * stretch, (point / stretch).normalize())).unzip();
        model(
            &[
                ("POSITION", "VEC3", bytemuck::cast_slice(&positions)),
                ("NORMAL", "VEC3", bytemuck::cast_slice(&normals)),
            ],
            4,
        )
    };
    let mut by_node = sphere(Vec3::ONE);
    by_node["nodes"][0]["scale"] = json!([3, 1, 0.5]);
    let baked = picture(&sphere(vec3(3.0, 1.0, 0.5)), "--background 0,0,1");
    let (places, weights) = (bytemuck::cast_slice(&points), [1.0, 0.0, 0.0, 0.0].repeat(points.len()));
    let joints = vec![0.0; weights.len()];
    let mut by_joint = model(
        &[
            ("POSITION", "VEC3", places),
            ("NORMAL", "VEC3", places),
            ("JOINTS_0", "VEC4", &joints),
            ("WEIGHTS_0", "VEC4", &weights),
        ],
        4,
    );
    (by_joint["nodes"], by_joint["skins"]) =
        (json!([{"mesh": 0, "skin": 0, "children": [1]}, {"scale": [3, 1, 0.5]}]), json!([{"joints": [1]}]));
    assert!(differing(&picture(&by_joint, "--background 0,0,1"), &baked, 1).len() < 4);
    assert!(covered(&baked) > 3000 && differing(&picture(&by_node, "--background 0,0,1"), &baked, 1).len() < 4);
}

#[test]
fn a_model_of_any_scale_is_framed() {
    let at_scale = |scale: f64, flags: &str| {
        let mut gltf = square();
        gltf["nodes"][0] = json!({"mesh": 0, "scale": [scale, scale, scale], "translation": [3.0 * scale, 0, 0]});
        picture(&gltf, &format!("--background 0,0,1 {flags}"))
    };
    let usual = at_scale(1.0, "");
    assert!(covered(&usual) > 5000 && (0..256).all(|x| rgb(&usual, x, 0)[0] == 0.0 && rgb(&usual, x, 143)[0] == 0.0));
    for scale in [1e-4, 1e5] {
        assert!(differing(&at_scale(scale, ""), &usual, 1).len() < 8, "{scale}");
        assert_eq!(
            covered(&at_scale(
                scale,
                &format!("--camera {0},0,{1} --target {0},0,0 --fov 90", 3.0 * scale, 2.0 * scale)
            )),
            72 * 72
        );
    }
    assert_has(&folder().run(2, "capture --camera 1,2,3 --target 1,2,3 -o a.png"), &["looks nowhere"]);
}

#[test]
fn alpha_modes_and_linear_vertex_colours() {
    // Linear 0.214 is stored as 0.5.
    let mut gltf = model(&[("POSITION", "VEC3", &SQUARE), ("COLOR_0", "VEC4", &[1.0, 0.214, 0.0, 0.4].repeat(4))], 5);
    let cases = [
        ("OPAQUE", 0.5, [255.0, 128.0, 0.0]),
        ("MASK", 0.5, [0.0, 0.0, 255.0]),
        ("MASK", 0.3, [255.0, 128.0, 0.0]),
        ("BLEND", 0.5, [102.0, 51.0, 153.0]),
    ];
    for (mode, cutoff, expected) in cases {
        gltf["materials"][0] =
            json!({"alphaMode": mode, "alphaCutoff": cutoff, "extensions": {"KHR_materials_unlit": {}}});
        assert_near(middle(&picture(&gltf, FRONT)), expected, 1.0, mode);
    }
}

#[test]
fn sparse_accessors_morph_weights_and_skins_move_vertices() {
    let mut sparse = square();
    let (indices, values) = (
        add_view(&mut sparse, &[2, 3]),
        add_view(&mut sparse, bytemuck::cast_slice(&[-1.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0])),
    );
    sparse["accessors"][0]["sparse"] = json!({"count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    assert_eq!(covered(&picture(&sparse, FRONT)), 72 * 36);

    let mut morphed = square();
    (morphed["meshes"][0]["primitives"][0]["targets"], morphed["meshes"][0]["weights"]) =
        (json!([{"POSITION": 0}]), json!([-0.5]));
    assert_eq!(covered(&picture(&morphed, FRONT)), 36 * 36);

    let mut skinned = model(
        &[
            ("POSITION", "VEC3", &SQUARE),
            ("JOINTS_0", "VEC4", &[0.0; 16]),
            ("WEIGHTS_0", "VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(4)),
        ],
        5,
    );
    (skinned["nodes"], skinned["skins"]) =
        (json!([{"mesh": 0, "skin": 0, "children": [1]}, {"scale": [0.5, 1, 1]}]), json!([{"joints": [1]}]));
    assert_eq!(covered(&picture(&skinned, FRONT)), 36 * 72);
}

#[test]
fn textures_are_found_however_their_names_are_spelt_and_are_upright() {
    let folder = folder();
    folder.write(
        "Tëx tures/a 100%.png",
        png(&image::RgbaImage::from_fn(64, 64, |x, y| {
            [if x < 32 { 0 } else { 200 }, if y < 32 { 0 } else { 100 }, 9, 255].into()
        })),
    );
    for uri in
        ["T%C3%ABx%20tures/a%20100%25.png", "Tëx tures/a 100%.png", "Tëx%20tures/a 100%25.png", "tëx TURES\\A 100%.PNG"]
    {
        folder.write("m.gltf", format!("\u{FEFF}{}", textured(uri)));
        let image = folder.draw(&format!("@m.gltf {FRONT} --strict"));
        assert_eq!(
            [rgb(&image, 110, 54), rgb(&image, 146, 54), rgb(&image, 110, 90)],
            [[0.0, 0.0, 9.0], [200.0, 0.0, 9.0], [0.0, 100.0, 9.0]],
            "{uri}"
        );
    }
}

#[test]
fn a_missing_texture_is_named_and_fails_only_a_strict_run() {
    let folder = folder();
    folder.write("m.gltf", textured("gone.png").to_string());
    assert_has(&folder.run(0, "capture m.gltf --size 64x64 -o a.png"), &["warning", "gone.png", "placeholder"]);
    assert!(folder.image("a.png").pixels().any(|pixel| pixel[0] > 200 && pixel[1] < 40 && pixel[2] > 200));
    assert_has(&folder.run(2, "capture m.gltf --strict -o b.png"), &["error", "gone.png"]);
}

#[test]
fn broken_models_are_refused_with_their_place() {
    let cases = [
        ("/accessors/0/count", json!(1_u64 << 60), "accessors[0]"),
        ("/accessors/1/count", json!(2), "has 2 elements"),
        ("/bufferViews/0/byteLength", json!(9999), "bufferViews[0]"),
        ("/nodes/0", json!({"mesh": 7}), "meshes[7]"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "its own ancestor"),
        ("/accessors/0/count", json!("four"), "m.gltf:1:"),
        ("/accessors/0/count", json!(4.5), "m.gltf:1:"),
        ("/asset/version", json!("3.0"), "needs glTF 3.0"),
        ("/asset", json!({"version": "2.1", "minVersion": "2.1"}), "needs glTF 2.1"),
    ];
    for (pointer, value, expected) in cases {
        let (folder, mut gltf) = (folder(), square());
        *gltf.pointer_mut(pointer).unwrap() = value;
        folder.write("m.gltf", gltf.to_string());
        assert_has(&folder.error("@m.gltf"), &["m.gltf", expected]);
    }
    let folder = folder();
    folder.write("nan.gltf", model(&[("POSITION", "VEC3", &[f32::NAN; 9])], 4).to_string());
    assert_has(&folder.error("@nan.gltf"), &["accessors[0]", "NaN"]);
    folder.write("cut.glb", b"glTF\x02\0\0\0\0\x01\0\0\xFF\0\0\0JSON{");
    assert_has(&folder.error("@cut.glb"), &["offset 0x14", "JSON chunk"]);
}

#[test]
fn what_the_specification_allows_opens() {
    let cases = [
        ("scenes", json!([{"nodes": [0]}, {"name": "empty"}])),
        ("nodes", json!([{"mesh": 0.0}])),
        ("asset", json!({"version": "2.1"})),
        ("extensionsRequired", json!(["KHR_mesh_quantization"])),
    ];
    for (key, value) in cases {
        let (folder, mut gltf) = (folder(), square());
        gltf[key] = value;
        folder.write("m.gltf", gltf.to_string());
        assert_eq!(folder.try_open("@m.gltf").unwrap().1, [""; 0], "{key}");
        assert_eq!(covered(&picture(&gltf, FRONT)), 72 * 72, "{key}");
    }
}

#[test]
fn a_needed_extension_that_is_not_read_is_named() {
    for (key, name) in [("extensionsRequired", "ACME_fur"), ("extensionsUsed", "ACME_hair")] {
        let (folder, mut gltf) = (folder(), square());
        gltf[key] = json!([name]);
        folder.write("m.gltf", gltf.to_string());
        assert_has(&folder.try_open("@m.gltf").unwrap().1.concat(), &[name]);
    }
}

#[test]
fn masked_glass_has_its_holes() {
    for (alpha, pixels) in [(0.4, 0), (0.6, 5184)] {
        let mut glass = square();
        glass["materials"][0] = json!({"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 0, alpha]},
            "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}});
        assert_eq!(covered(&picture(&glass, FRONT)), pixels, "{alpha}");
    }
}

#[test]
fn meshes_with_the_same_accessors_are_one_unless_their_textures_lie_differently() {
    let (folder, mut gltf) = (folder(), textured("t.png"));
    folder.solid("t.png", [255; 4]);
    let (plain, mut moved) = (gltf["materials"][0].clone(), gltf["materials"][0].clone());
    moved["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0.5, 0]}});
    let mut meshes = vec![gltf["meshes"][0].clone(); 3];
    meshes.iter_mut().enumerate().for_each(|(number, mesh)| mesh["primitives"][0]["material"] = number.into());
    (gltf["materials"], gltf["meshes"]) = (json!([plain, plain, moved]), meshes.into());
    (gltf["nodes"], gltf["scenes"]) = (json!([{"mesh": 0}, {"mesh": 1}, {"mesh": 2}]), json!([{"nodes": [0, 1, 2]}]));
    folder.write("m.gltf", gltf.to_string());
    let stage = folder.open("@m.gltf").scene().graph;
    let [a, b, c] = [0, 1, 2].map(|index| &stage.instances[index].mesh);
    assert!(std::sync::Arc::ptr_eq(a, b));
    assert_eq!(c.vertex(0).uv[0] - a.vertex(0).uv[0], 0.5);
}

#[test]
fn a_texture_that_is_uploaded_in_strips_and_then_freed_keeps_every_texel() {
    let (folder, mut gltf) = (folder(), textured("t.png"));
    let texture =
        image::RgbaImage::from_fn(700, 700, |x, y| [x as u8, y as u8, (x / 256 + 3 * (y / 256)) as u8, 255].into());
    folder.write("t.png", png(&texture));
    (gltf["samplers"], gltf["textures"][0]["sampler"]) = (json!([{"magFilter": 9728, "minFilter": 9984}]), 0.into());
    folder.write("m.gltf", gltf.to_string());
    folder.run(0, "capture m.gltf --camera 0,0,1 --target 0,0,0 --fov 90 --size 700x700 --samples 1 -o a.png");
    assert_eq!(differing(&folder.image("a.png"), &texture, 0).len(), 0);
}

#[test]
fn one_warning_lists_what_is_not_drawn() {
    let (folder, mut gltf) = (folder(), square());
    let channel = json!({"sampler": 0, "target": {"path": "pointer", "extensions": {"KHR_animation_pointer": {}}}});
    gltf["animations"] = json!([{"channels": [channel], "samplers": [{"input": 0, "output": 0}]}]);
    gltf["extensionsUsed"] = json!(["KHR_materials_dispersion", "KHR_materials_unlit", "KHR_materials_sheen"]);
    folder.write("m.gltf", gltf.to_string());
    let warnings = folder.try_open("@m.gltf --strict").unwrap().1;
    assert!(warnings.len() == 1 && !warnings[0].contains("sheen"), "{warnings:?}");
    assert_has(&warnings[0], &["not drawn: animations of anything but nodes, KHR_materials_dispersion"]);
}

#[test]
fn a_bad_element_that_is_not_drawn_is_no_error() {
    let positions = [&SQUARE[..], &[f32::NAN; 3]].concat();
    let mut gltf = model(&[("POSITION", "VEC3", &positions), ("TEXCOORD_1", "VEC2", &[f32::NAN; 10])], 5);
    let view = add_view(&mut gltf, &[0, 1, 2, 3]);
    let indices = json!({"bufferView": view, "componentType": 5121, "type": "SCALAR", "count": 4});
    gltf["accessors"].as_array_mut().unwrap().push(indices);
    gltf["meshes"][0]["primitives"][0]["indices"] = 2.into();
    assert_eq!(covered(&picture(&gltf, FRONT)), 72 * 72);
}

#[test]
fn an_author_s_path_is_found_by_its_tail() {
    let folder = folder();
    folder.solid("my tex/a.png", [200, 100, 0, 255]);
    for uri in [r"C:\Users\x\proj\my tex\a.png", "file:///C:/proj/my%20tex/a.png", "/home/x/my tex/a.png"] {
        folder.write("m.gltf", textured(uri).to_string());
        assert_eq!(middle(&folder.draw(&format!("@m.gltf {FRONT} --strict"))), [200.0, 100.0, 0.0], "{uri}");
    }
}
