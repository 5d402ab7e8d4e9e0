//! glTF's extensions for compression, instancing and other kinds of image.

use base64::Engine;
use optimesh::{indexcodec, vertexcodec};
use serde_json::{Value as Json, json};

use crate::animation::assert_bounds;
use crate::gltf::{FRONT, SQUARE, add_floats, add_view, covered, picture, square, textured};
use crate::images::{encoded, uastc};
use crate::support::*;

/// The square, as Draco's own encoder wrote it.
pub fn draco_square() -> Vec<u8> {
    let text =
        "RFJBQ08CAgEBAAAABAIAAgAAAR//AREB/wAAAQAJAwAAAgABAQADAwEgASADACCEmJAAAAAAAP8/AAAAAIC/AACAvwAAAAAAAABADg==";
    base64::engine::general_purpose::STANDARD.decode(text).unwrap()
}

pub fn with_draco(data: &[u8]) -> Json {
    let mut gltf = square();
    let extension = json!({"bufferView": add_view(&mut gltf, data), "attributes": {"POSITION": 0}});
    gltf["accessors"] = json!([{"componentType": 5126, "count": 4, "type": "VEC3"}, {"componentType": 5123, "count": 6, "type": "SCALAR"}]);
    gltf["meshes"][0]["primitives"][0] =
        json!({"attributes": {"POSITION": 0}, "indices": 1, "extensions": {"KHR_draco_mesh_compression": extension}});
    gltf["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    gltf
}

/// The square's positions in the exponential filter, where each is 4 or -4 times 2 to the -2, and its triangles.
pub fn meshopt_square() -> [Vec<u8>; 2] {
    let words = SQUARE.map(|number| 0xFE00_0000 | (4 * number as i32) as u32 & 0xFF_FFFF);
    let [mut vertices, mut indices] = [vec![0; 1024], vec![0; 1024]];
    let length = vertexcodec::encode_vertex_buffer(&mut vertices, bytemuck::cast_slice(&words), 4, 12);
    vertices.truncate(length);
    let length = indexcodec::encode_index_buffer(&mut indices, &[0, 1, 2, 2, 1, 3]);
    indices.truncate(length);
    [vertices, indices]
}

pub fn with_meshopt(name: &str, [vertices, indices]: &[Vec<u8>; 2]) -> Json {
    let mut gltf = square();
    gltf["buffers"][0] = json!({"uri": "absent.bin", "byteLength": 60, "extensions": {name: {"fallback": true}}});
    let [first, second] = [vertices, indices].map(|data| (add_view(&mut gltf, data), data.len()));
    gltf["bufferViews"][0]["extensions"] = json!({name: {"buffer": first.0, "byteLength": first.1, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}});
    gltf["bufferViews"][1] = json!({"buffer": 0, "byteOffset": 48, "byteLength": 12,
        "extensions": {name: {"buffer": second.0, "byteLength": second.1, "byteStride": 2, "count": 6, "mode": "TRIANGLES"}}});
    gltf["accessors"][1] = json!({"bufferView": 1, "componentType": 5123, "count": 6, "type": "SCALAR"});
    gltf["meshes"][0]["primitives"][0] = json!({"attributes": {"POSITION": 0}, "indices": 1});
    gltf["extensionsRequired"] = json!([name]);
    gltf
}

#[test]
fn a_compressed_square_is_the_square() {
    let meshopt =
        ["EXT_meshopt_compression", "KHR_meshopt_compression"].map(|name| with_meshopt(name, &meshopt_square()));
    for gltf in meshopt.into_iter().chain([with_draco(&draco_square())]) {
        let folder = folder();
        folder.write("m.gltf", gltf.to_string());
        assert_eq!(folder.try_open("@m.gltf").unwrap().1, [""; 0]);
        assert_bounds(&folder, "m.gltf", [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]);
        assert_eq!(covered(&picture(&gltf, FRONT)), 72 * 72);
    }
}

/// A sequential Draco mesh of 1 triangle and 2^26 points, which would be 768 MiB of positions.
const MANY_POINTS: &[u8] = b"DRACO\x02\x02\x01\0\0\0\x01\x80\x80\x80\x20\0\x01\x01\x01\x01\x40\x01\0\
    \x01\x01\0\x09\x03\0\0\x02\xFE\x01\x01\x01\x01\x01\x40\x01\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x80\x3F\x08";

#[test]
fn compressed_data_that_is_wrong_or_too_large_is_refused_with_its_view() {
    let (folder, name) = (folder(), "EXT_meshopt_compression");
    let meshopt = |key: &str, value: Json| {
        let mut gltf = with_meshopt(name, &meshopt_square());
        gltf["bufferViews"][0]["extensions"][name][key] = value;
        gltf
    };
    for (gltf, expected) in [
        (with_draco(&draco_square()[..40]), "Draco data of bufferViews[2]"),
        (with_draco(MANY_POINTS), "536870912"),
        (meshopt("byteLength", json!(9)), "bufferViews[0] is damaged"),
        (meshopt("byteStride", json!(6)), "bufferViews[0] cannot have"),
        (meshopt("mode", json!("SQUARES")), "of bufferViews[0]: unknown variant"),
        (meshopt("count", json!(1_u64 << 40)), "2048 MiB"),
    ] {
        folder.write("m.gltf", gltf.to_string());
        assert_has(&folder.error("@m.gltf"), &["m.gltf", expected]);
    }
}

#[test]
fn instances_stand_within_their_node() {
    let (folder, mut gltf) = (folder(), square());
    let quarter = std::f32::consts::FRAC_1_SQRT_2;
    let attributes = json!({
        "TRANSLATION": add_floats(&mut gltf, "VEC3", &[-2.0, 0.0, 0.0, 2.0, 0.0, 0.0]),
        "ROTATION": add_floats(&mut gltf, "VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, quarter, quarter]),
        "SCALE": add_floats(&mut gltf, "VEC3", &[1.0, 1.0, 1.0, 2.0, 0.5, 1.0]),
    });
    gltf["nodes"][0] = json!({"mesh": 0, "scale": [0.5, 0.5, 0.5], "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}});
    gltf["extensionsUsed"] = json!(["EXT_mesh_gpu_instancing"]);
    folder.write("m.gltf", gltf.to_string());
    assert_eq!(folder.try_open("@m.gltf").unwrap().1, [""; 0]);
    assert_bounds(&folder, "m.gltf", [-1.5, -1.0, 0.0], [1.25, 1.0, 0.0]);
    assert_eq!(covered(&picture(&gltf, FRONT)), 36 * 36 + 18 * 72);
    gltf["accessors"][2] = json!({"componentType": 5126, "count": 1 << 21, "type": "VEC3"});
    folder.write("m.gltf", gltf.to_string());
    assert_has(&folder.error("@m.gltf"), &["nodes[0] differ in their counts"]);
    gltf["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"] = json!({"SCALE": 2});
    folder.write("m.gltf", gltf.to_string());
    assert_has(&folder.error("@m.gltf"), &["1048576 parts"]);
}

#[test]
fn an_extension_s_image_takes_the_place_of_the_fallback() {
    let (folder, color) = (folder(), [200, 100, 50, 255]);
    folder.write("t.webp", encoded(image::RgbaImage::from_pixel(4, 4, color.into()), image::ImageFormat::WebP));
    folder.write("t.ktx2", uastc(color));
    for (name, file) in [("EXT_texture_webp", "t.webp"), ("KHR_texture_basisu", "t.ktx2")] {
        for mut texture in [json!({}), json!({"source": 0})] {
            let mut gltf = textured("absent.png");
            texture["extensions"] = json!({name: {"source": 1}});
            (gltf["textures"][0], gltf["extensionsUsed"]) = (texture, json!([name]));
            gltf["images"].as_array_mut().unwrap().push(json!({"uri": file}));
            folder.write("m.gltf", gltf.to_string());
            assert_eq!(folder.try_open("@m.gltf").unwrap().1, [""; 0]);
            assert_near(middle(&folder.draw(&format!("@m.gltf {FRONT}"))), [200.0, 100.0, 50.0], 1.0, name);
        }
    }
}

#[test]
fn another_scene_is_chosen_by_name_or_number() {
    let (folder, mut gltf) = (folder(), square());
    gltf["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "translation": [5, 0, 0]}]);
    (gltf["scenes"], gltf["scene"]) = (json!([{"nodes": [1], "name": "Aside"}, {"nodes": [0]}]), json!(1));
    folder.write("m.gltf", gltf.to_string());
    assert_eq!(folder.try_open("@m.gltf").unwrap().1, [""; 0]);
    assert_eq!(folder.json("inspect m.gltf --json")["scenes"], json!(["Aside", "1"]));
    for (flag, x) in [("", 0.0), ("--model-scene aside", 5.0), ("--model-scene 0", 5.0)] {
        assert_bounds(&folder, &format!("m.gltf {flag}"), [x - 1.0, -1.0, 0.0], [x + 1.0, 1.0, 0.0]);
    }
    assert_has(&folder.error("@m.gltf --model-scene 2"), &["m.gltf", "scene", "`2`"]);
    assert_has(&folder.error("--shape cube --model-scene 0"), &["no glTF file"]);
}
