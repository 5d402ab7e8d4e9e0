//! Physically based materials, their light and their shadows.

mod formulas;
mod khronos;
pub mod maps;
mod panorama;
mod scene;
mod shadows;

use glam::{Vec2, Vec3, vec3};
use image::{Rgb32FImage, RgbaImage};
use serde_json::{Value as Json, json};

use crate::gltf::{model, square};
use crate::support::*;

/// The middle pixel of this size is centred on the target.
const PLAIN: &str = "--size 65x65 --target 0,0,0 --background 0,0,0 --set panorama.tone_mapping=none";

fn stored(light: Vec3) -> [f32; 3] {
    let encode = |x: f32| if x < 0.0031308 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    light.clamp(Vec3::ZERO, Vec3::ONE).map(|x| 255.0 * encode(x)).into()
}

fn linear(level: u8) -> f32 {
    ((f32::from(level) / 255.0 + 0.055) / 1.055).powf(2.4)
}

/// Writes an `.hdr` or `.exr` of 64 by 32 texels, from where each is between 0 and 1.
pub fn write_panorama(folder: &Folder, name: &str, light: impl Fn(Vec2) -> Vec3) {
    let texel = |x: u32, y: u32| light(Vec2::new(x as f32 + 0.5, 2.0 * y as f32 + 1.0) / 64.0).to_array().into();
    Rgb32FImage::from_fn(64, 32, texel).save(folder.path(name)).unwrap();
}

/// It holds `black.hdr`, and `grey.hdr`, whose light is 0.5.
fn lab() -> Folder {
    let folder = folder();
    write_panorama(&folder, "black.hdr", |_| Vec3::ZERO);
    write_panorama(&folder, "grey.hdr", |_| Vec3::splat(0.5));
    folder
}

/// A material with a base colour, its metallic and roughness factors, and `KHR_materials_` extensions.
pub fn material(color: Vec3, metallic: f32, roughness: f32, extensions: Json) -> Json {
    let extensions =
        extensions.as_object().unwrap().iter().map(|(name, it)| (format!("KHR_materials_{name}"), it.clone()));
    json!({
        "pbrMetallicRoughness": {"baseColorFactor": color.extend(1.0).to_array(), "metallicFactor": metallic, "roughnessFactor": roughness},
        "extensions": Json::Object(extensions.collect()),
    })
}

/// A square from -1 to 1 that faces +Z. U runs along +X.
fn wall_of(material: Json) -> Json {
    let mut gltf = square();
    gltf["materials"][0] = material;
    gltf
}

fn ball_of(material: Json) -> Json {
    let corners = (0..48 * 24)
        .flat_map(|quad| [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)].map(|(x, y)| (quad % 48 + x, quad / 48 + y)));
    let uvs: Vec<_> = corners.map(|(x, y)| Vec2::new(x as f32 / 48.0, y as f32 / 24.0)).collect();
    let point = |uv: &Vec2| {
        let [around, up] = [2.0 * uv.x, uv.y - 0.5].map(|turns| Vec2::from_angle(std::f32::consts::PI * turns));
        vec3(around.y * up.x, up.y, around.x * up.x)
    };
    let points: Vec<_> = uvs.iter().map(point).collect();
    let points = bytemuck::cast_slice(&points);
    let mut gltf = model(
        &[("POSITION", "VEC3", points), ("NORMAL", "VEC3", points), ("TEXCOORD_0", "VEC2", bytemuck::cast_slice(&uvs))],
        4,
    );
    gltf["materials"][0] = material;
    gltf
}

fn add_node(gltf: &mut Json, node: Json) {
    let index = gltf["nodes"].as_array().unwrap().len();
    gltf["nodes"].as_array_mut().unwrap().push(node);
    gltf["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
}

/// Adds a light at `position`, which shines at the origin.
pub fn with_light(mut gltf: Json, light: Json, position: Vec3) -> Json {
    let rotation = glam::Quat::from_rotation_arc(Vec3::Z, position.normalize()).to_array();
    let extensions = json!({"KHR_lights_punctual": {"light": 0}});
    add_node(&mut gltf, json!({"translation": position.to_array(), "rotation": rotation, "extensions": extensions}));
    gltf["extensions"]["KHR_lights_punctual"] = json!({"lights": [light]});
    gltf
}

/// Draws with `PLAIN` under `light`, from `eye`, and allows no warning.
fn shoot(folder: &Folder, gltf: &Json, light: &str, eye: Vec3) -> RgbaImage {
    folder.write("m.gltf", gltf.to_string());
    let line = format!("--samples 1 --fov 30 {PLAIN} @m.gltf --camera={},{},{} {light}", eye.x, eye.y, eye.z);
    let (document, warnings) = folder.try_open(&line).unwrap();
    assert_eq!(warnings, [""; 0]);
    draw(&document)
}
