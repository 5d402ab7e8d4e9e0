//! Textures: their channels, colour spaces, coordinates, tangents and filtering.

use std::f32::consts::PI;

use slicelight::scene::{Mesh, MeshBuilder, Vertex};

use super::formulas::Angles;
use super::*;
use crate::gltf::SQUARE;

const L: Vec3 = vec3(0.48, 0.36, 0.8);

fn with_images(mut gltf: Json, names: &[&str]) -> Json {
    gltf["images"] = names.iter().map(|name| json!({"uri": name})).collect();
    gltf["textures"] = (0..names.len()).map(|index| json!({"source": index})).collect();
    gltf
}

fn sunlit(gltf: Json) -> Json {
    with_light(gltf, json!({"type": "directional", "intensity": 2}), L)
}

/// Every layer, at full strength.
pub fn all_layers() -> Json {
    let layers = json!({
        "clearcoat": {"clearcoatFactor": 1, "clearcoatRoughnessFactor": 1}, "specular": {"specularFactor": 1, "specularColorFactor": [1, 1, 1]},
        "sheen": {"sheenColorFactor": [1, 1, 1], "sheenRoughnessFactor": 1}, "transmission": {"transmissionFactor": 1},
        "volume": {"thicknessFactor": 1, "attenuationColor": [0.2, 0.5, 0.9], "attenuationDistance": 1}, "anisotropy": {"anisotropyStrength": 1},
        "iridescence": {"iridescenceFactor": 1, "iridescenceThicknessMinimum": 0, "iridescenceThicknessMaximum": 1000},
    });
    let mut all = material(Vec3::ONE, 1.0, 1.0, layers);
    all["emissiveFactor"] = json!([1, 1, 1]);
    all
}

#[test]
fn a_map_of_one_colour_equals_the_factor_in_its_channel() {
    let (folder, texel) = (lab(), [70_u8, 120, 170, 220]);
    folder.solid("t.png", texel);
    let ([r, g, b, a], color) = (texel.map(|level| f32::from(level) / 255.0), texel.map(linear));
    let rgb = json!(color[..3]);
    let cases = [
        ("", "emissiveTexture", json!({"emissiveFactor": rgb})),
        ("", "metallicRoughnessTexture", json!({"metallicFactor": b, "roughnessFactor": g})),
        ("", "baseColorTexture", json!({"baseColorFactor": [color[0], color[1], color[2], 1]})),
        ("clearcoat", "clearcoatTexture", json!({"clearcoatFactor": r})),
        ("clearcoat", "clearcoatRoughnessTexture", json!({"clearcoatRoughnessFactor": g})),
        ("specular", "specularTexture", json!({"specularFactor": a})),
        ("specular", "specularColorTexture", json!({"specularColorFactor": rgb})),
        ("sheen", "sheenColorTexture", json!({"sheenColorFactor": rgb})),
        ("sheen", "sheenRoughnessTexture", json!({"sheenRoughnessFactor": a})),
        ("transmission", "transmissionTexture", json!({"transmissionFactor": r})),
        ("volume", "thicknessTexture", json!({"thicknessFactor": g})),
        ("iridescence", "iridescenceTexture", json!({"iridescenceFactor": r})),
        ("iridescence", "iridescenceThicknessTexture", json!({"iridescenceThicknessMaximum": 1000.0 * g})),
        (
            "anisotropy",
            "anisotropyTexture",
            json!({"anisotropyStrength": b, "anisotropyRotation": (2.0 * g - 1.0).atan2(2.0 * r - 1.0)}),
        ),
        ("pbrSpecularGlossiness", "specularGlossinessTexture", json!({"specularFactor": rgb, "glossinessFactor": a})),
    ];
    for (extension, key, factors) in cases {
        let picture = |changes: &Json| {
            let mut own = material(vec3(0.3, 0.2, 0.1), f32::from(key.starts_with("metal")), 0.4, json!({}));
            let place = match (extension, key) {
                ("", "emissiveTexture") => &mut own,
                ("", _) => &mut own["pbrMetallicRoughness"],
                _ => {
                    own["extensions"]["KHR_materials_transmission"] =
                        json!({"transmissionFactor": u8::from(extension == "volume")});
                    let name = format!("KHR_materials_{extension}");
                    own["extensions"][&name] = all_layers()["extensions"].get(&name).cloned().unwrap_or(json!({}));
                    &mut own["extensions"][&name]
                }
            };
            if extension.is_empty() {
                (place["emissiveFactor"], place["baseColorFactor"], place["roughnessFactor"]) =
                    (json!([1, 1, 1]), json!([1, 1, 1, 1]), 1.into());
            }
            changes.as_object().unwrap().iter().for_each(|(key, value)| place[key] = value.clone());
            let light = "@grey.hdr --background 0.7,0.7,0.7 --set panorama.exposure=-0.5";
            shoot(&folder, &sunlit(with_images(ball_of(own), &["t.png"])), light, 4.0 * Vec3::Z)
        };
        let (mapped, factored) = (picture(&json!({key: {"index": 0}})), picture(&factors));
        assert_eq!(differing(&mapped, &factored, 2).len(), 0, "{key}");
        assert!(differing(&mapped, &picture(&json!({})), 2).len() > 10, "{key}");
    }
}

#[test]
fn occlusion_dims_only_the_surroundings() {
    let folder = lab();
    folder.solid("t.png", [51, 255, 255, 255]);
    let mut matt = material(Vec3::splat(0.5), 0.0, 1.0, json!({"specular": {"specularFactor": 0}}));
    matt["occlusionTexture"] = json!({"index": 0, "strength": 0.5});
    let found = middle(&shoot(&folder, &sunlit(with_images(wall_of(matt), &["t.png"])), "@grey.hdr", 5.0 * Vec3::Z));
    assert_near(found, stored(Vec3::splat(0.5 * (0.5 * 0.6 + 2.0 * L.z / PI))), 1.0, "occluded");
}

/// What a white wall under [`sunlit`] shows from the front, if its normal is `normal`.
fn lit_with_normal(normal: Vec3, roughness: f32) -> [f32; 3] {
    let turn = glam::Quat::from_rotation_arc(normal.normalize(), Vec3::Z);
    let at = Angles { l: turn * L, v: turn * Vec3::Z };
    stored(2.0 * at.l.z * at.brdf(Vec3::ONE, 0.0, roughness))
}

#[test]
fn a_normal_map_follows_the_tangents_of_its_coordinates() {
    let folder = lab();
    folder.solid("n.png", [204, 166, 230, 255]);
    let (x, y, z) = (0.6 * 0.5, 0.302 * 0.5, 0.804);
    let mut bumpy = material(Vec3::ONE, 0.0, 0.8, json!({}));
    (bumpy["normalTexture"], bumpy["doubleSided"]) = (json!({"index": 0, "scale": 0.5}), true.into());
    let (usual, mirrored, turned) =
        ([0., 1., 1., 1., 0., 0., 1., 0.], [1., 1., 0., 1., 1., 0., 0., 0.], [0., 0., 0., 1., 1., 0., 1., 1.]);
    let (normals, tangents) = ([0.0, 0.0, 1.0].repeat(4), [0.0, -1.0, 0.0, -1.0].repeat(4));
    let cases = [
        (usual, false, json!({}), vec3(x, y, z)),
        (mirrored, false, json!({}), vec3(-x, y, z)),
        (turned, false, json!({}), vec3(-y, x, z)),
        (usual, true, json!({}), vec3(-y, -x, z)),
        (usual, false, json!({"scale": [-1, 1, 1]}), vec3(-x, y, z)),
        // Its back: the front's normal, reversed.
        (usual, false, json!({"rotation": [0, 1, 0, 0]}), vec3(x, -y, z)),
    ];
    for (uvs, has_tangents, mut node, normal) in cases {
        let streams = [
            ("POSITION", "VEC3", &SQUARE[..]),
            ("NORMAL", "VEC3", &normals),
            ("TEXCOORD_0", "VEC2", &uvs),
            ("TANGENT", "VEC4", &tangents),
        ];
        let mut gltf = with_images(model(&streams[..3 + usize::from(has_tangents)], 5), &["n.png"]);
        node["mesh"] = 0.into();
        (gltf["materials"][0], gltf["nodes"][0]) = (bumpy.clone(), node);
        let found = middle(&shoot(&folder, &sunlit(gltf), "@black.hdr", 5.0 * Vec3::Z));
        assert_near(found, lit_with_normal(normal, 0.8), 1.0, &format!("{normal}"));
    }
}

#[test]
fn a_vertex_on_a_mirrored_seam_is_split() {
    let folder = lab();
    folder.solid("n.png", [204, 128, 230, 255]);
    folder.write("m.mtl", "newmtl a\nPr 1\nnorm n.png");
    folder.write("m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 0 1 0\nv 1 0 0\nv -1 0 0\nvt 0 0\nvt 0 1\nvt 1 0\ns 1\nf 1/1 3/3 2/2\nf 1/1 2/2 4/3");
    let graph = folder.open("@m.obj").scene().graph;
    let mesh = &graph.instances[0].mesh;
    let tangents = Vec::from_iter(mesh.indices.iter().map(|&index| mesh.tangents()[index as usize]));
    assert_eq!(tangents, [[[1.0, 0.0, 0.0, 1.0]; 3], [[-1.0, 0.0, 0.0, -1.0]; 3]].concat());
}

#[test]
fn each_map_has_its_own_set_of_coordinates_and_transform() {
    let folder = lab();
    let quarters = |x: u32, y: u32| {
        [[40, 0, 0, 255], [90, 0, 0, 255], [140, 0, 0, 255], [190, 0, 0, 255]][(x / 32 + y / 32 * 2) as usize].into()
    };
    folder.write("t.png", png(&RgbaImage::from_fn(64, 64, quarters)));
    let streams =
        [("POSITION", "VEC3", &SQUARE[..]), ("TEXCOORD_0", "VEC2", &[0.25; 8]), ("TEXCOORD_1", "VEC2", &[0.75; 8])];
    let moved = |transform: Json| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    for base in [
        json!({"offset": [0.1, 0.3], "rotation": 1, "scale": [2, 3]}),
        json!({"scale": [0, 0]}),
        json!({"texCoord": 1}),
    ] {
        for (emissive, red) in [
            (json!({}), 40.0),
            (json!({"offset": [0.5, 0]}), 90.0),
            (json!({"rotation": PI / 2.0}), 140.0),
            (json!({"texCoord": 1}), 190.0),
        ] {
            let mut gltf = with_images(model(&streams, 5), &["t.png"]);
            gltf["materials"][0] = json!({"emissiveFactor": [1, 1, 1], "emissiveTexture": moved(emissive.clone()), "pbrMetallicRoughness": {"baseColorTexture": moved(base.clone())}});
            assert_near(
                middle(&shoot(&folder, &gltf, "@black.hdr", 5.0 * Vec3::Z)),
                [red, 0.0, 0.0],
                1.0,
                &format!("{base} {emissive}"),
            );
        }
    }
}

#[test]
fn colours_are_filtered_in_linear_light_and_stay_sharp_at_a_grazing_angle() {
    let folder = lab();
    let stripes =
        |width: u32| png(&RgbaImage::from_fn(512, 512, |x, _| [255 * (x / width % 2) as u8, 0, 0, 255].into()));
    let mut unlit = material(Vec3::ONE, 0.0, 1.0, json!({"unlit": {}}));
    unlit["pbrMetallicRoughness"]["baseColorTexture"] = json!({"index": 0});
    let gltf = with_images(wall_of(unlit), &["t.png"]);
    folder.write("t.png", stripes(1));
    assert_near(
        middle(&shoot(&folder, &gltf, "@black.hdr", 5.0 * Vec3::Z)),
        stored(0.5 * Vec3::X),
        1.5,
        "half of the light",
    );
    // A stripe is 3 pixels wide, and a pixel covers 12 times as much along it as across.
    folder.write("t.png", stripes(32));
    let image = shoot(&folder, &gltf, "@black.hdr", vec3(0.0, -5.0, 0.42));
    let row = Vec::from_iter((22..42).map(|x| image.get_pixel(x, 32)[0]));
    assert!(row.iter().any(|&red| red < 20) && row.iter().any(|&red| red > 245), "{row:?}");
}

#[test]
fn an_obj_has_physically_based_values_and_maps() {
    let folder = lab();
    folder.solid("n.png", [204, 166, 230, 255]);
    folder.solid("rough.png", [153, 153, 153, 255]);
    // It rises by 1% of its width from left to right, which `-bm` steepens.
    folder.write("h.png", png(&RgbaImage::from_fn(256, 256, |x, _| [x as u8, x as u8, x as u8, 255].into())));
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", wall(1.0)));
    let mut lamp = sunlit(square());
    lamp["nodes"][0]["translation"] = json!([9, 0, 0]);
    let flat = Angles { l: L, v: Vec3::Z };
    let coated = flat.brdf(Vec3::ONE, 0.0, 1.0).lerp(flat.brdf(Vec3::ONE, 1.0, 0.5), 0.04);
    for (statements, expected) in [
        ("Pr 0.6\nPm 1", stored(2.0 * L.z * flat.brdf(Vec3::ONE, 1.0, 0.6))),
        ("map_Pr rough.png\nmap_Pm rough.png\nPm 0", stored(2.0 * L.z * flat.brdf(Vec3::ONE, 0.6, 0.6))),
        ("Pr 1\nPc 1\nPcr 0.5", stored(2.0 * L.z * coated)),
        ("Pr 0.8\nnorm n.png", lit_with_normal(vec3(0.6, 0.302, 0.804), 0.8)),
        ("Pr 0.8\nmap_Bump -bm 0.5 n.png", lit_with_normal(vec3(0.3, 0.151, 0.804), 0.8)),
        ("Pr 0.8\nbump -bm 30 h.png", lit_with_normal(vec3(-0.3, 0.0, 1.0), 0.8)),
    ] {
        folder.write("m.mtl", format!("newmtl a\n{statements}"));
        assert_near(middle(&shoot(&folder, &lamp, "@m.obj @black.hdr", 5.0 * Vec3::Z)), expected, 1.5, statements);
    }
}

#[test]
fn an_fbx_has_its_normal_map() {
    let folder = lab();
    folder.solid("n.png", [204, 166, 230, 255]);
    folder.write("m.fbx", crate::fbx::textured("NormalMap", "n.png", &[]));
    let mut lamp = sunlit(square());
    lamp["nodes"][0]["translation"] = json!([9, 0, 0]);
    // Its colour is 0.6, and it has almost no highlight.
    let expected = stored(Vec3::splat(2.0 * 0.6 / PI * vec3(0.6, 0.302, 0.804).normalize().dot(L)));
    assert_near(middle(&shoot(&folder, &lamp, "@m.fbx @black.hdr", 5.0 * Vec3::Z)), expected, 2.0, "bent");
}

struct Reference<'a>(&'a MeshBuilder, Vec<[f32; 4]>);

impl Reference<'_> {
    fn vertex(&self, face: usize, corner: usize) -> Vertex {
        self.0.vertices[self.0.indices[3 * face + corner] as usize]
    }
}

impl bevy_mikktspace::Geometry for Reference<'_> {
    fn num_faces(&self) -> usize {
        self.0.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).position.into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.vertex(face, corner).normal.into()
    }

    /// Its V runs upwards.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        (Vec2::from(self.vertex(face, corner).uv) * Vec2::new(1.0, -1.0)).into()
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        self.1[3 * face + corner] = space.unwrap().tangent_encoded();
    }
}

#[test]
fn a_plain_map_stays_plain_where_the_number_of_anisotropic_reads_changes() {
    let folder = folder();
    folder.write("t.png", png(&image::RgbaImage::from_pixel(1024, 1024, [100, 100, 100, 255].into())));
    folder.write("m.gltf", crate::gltf::textured("t.png").to_string());
    let image =
        folder.draw("@m.gltf --size 256x144 --samples 1 --background 0,0,0 --camera 1.6,0.4,0.3 --target 0,0,0");
    let levels = std::collections::BTreeSet::from_iter(image.pixels().map(|pixel| pixel[0]));
    assert_eq!(levels.len(), 2, "the background and the map: {levels:?}");
}

#[test]
fn tangents_are_those_of_mikktspace() {
    // A hilly sheet with uneven coordinates, which are mirrored about its middle.
    let sheet = MeshBuilder::grid(12, 12, |column, row| {
        let (x, y) = (column as f32 - 6.0, row as f32);
        let uv = [x.abs().powf(1.3) + 0.3 * y.sin(), 0.2 * x.abs() - y];
        Vertex { uv, ..Vertex::at(vec3(x + 0.3 * (2.0 * y).sin(), y, (0.9 * x + 0.7 * y).sin())) }
    });
    for built in [sheet.clone().smoothed(), sheet.faceted().smoothed()] {
        let (mut mesh, mut reference) =
            (Mesh::from(built.clone()), Reference(&built, vec![[0.0; 4]; built.indices.len()]));
        bevy_mikktspace::generate_tangents(&mut reference).unwrap();
        mesh.add_tangents(&mesh.uvs.clone().unwrap());
        let tangents = mesh.tangents();
        for (&index, expected) in mesh.indices.iter().zip(reference.1) {
            assert!(glam::Vec4::from(tangents[index as usize]).abs_diff_eq(expected.into(), 1e-4), "{index}");
        }
    }
}
