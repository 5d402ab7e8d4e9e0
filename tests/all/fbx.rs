//! FBX models, written here as text.

use base64::Engine;

use crate::animation::assert_bounds;
use crate::gltf::{FRONT, covered};
use crate::support::*;

/// The ticks in a second.
const SECOND: i64 = 46_186_158_000;

/// A square of 200 cm that faces +Z: node 1, geometry 2 and material 3, which has `properties`.
pub fn square(properties: &str, objects: &str, connections: &str) -> String {
    format!(
        r#"; FBX 7.4.0 project file
FBXHeaderExtension: {{
  FBXVersion: 7400
}}
GlobalSettings: {{
  Properties70: {{
    P: "UpAxis", "int", "", "", 1
    P: "UpAxisSign", "int", "", "", 1
    P: "FrontAxis", "int", "", "", 2
    P: "FrontAxisSign", "int", "", "", 1
    P: "CoordAxis", "int", "", "", 0
    P: "CoordAxisSign", "int", "", "", 1
    P: "UnitScaleFactor", "double", "", "", 1
  }}
}}
Objects: {{
  Model: 1, "Model::square", "Mesh" {{
  }}
  Geometry: 2, "Geometry::", "Mesh" {{
    Vertices: *12 {{ a: -100,-100,0,100,-100,0,100,100,0,-100,100,0 }}
    PolygonVertexIndex: *4 {{ a: 0,1,2,-4 }}
    LayerElementUV: 0 {{
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *8 {{ a: 0,0,1,0,1,1,0,1 }}
    }}
  }}
  Material: 3, "Material::paint", "" {{
    ShadingModel: "lambert"
    Properties70: {{
      {properties}
    }}
  }}
  {objects}
}}
Connections: {{
  C: "OO", 1, 0
  C: "OO", 2, 1
  C: "OO", 3, 1
  {connections}
}}
"#
    )
}

/// A take from second 1 to 3, in which `component` of the `property` of `object` runs from 0 to `end`. The objects, and
/// their connections.
fn take(id: u32, name: &str, (object, property, component): (u32, &str, &str), end: f32) -> [String; 2] {
    let ([layer, node, curve], start, stop) = ([id + 1, id + 2, id + 3], SECOND, 3 * SECOND);
    let objects = format!(
        r#"AnimationStack: {id}, "AnimStack::{name}", "" {{
    Properties70: {{
      P: "LocalStart", "KTime", "Time", "", {start}
      P: "LocalStop", "KTime", "Time", "", {stop}
    }}
  }}
  AnimationLayer: {layer}, "AnimLayer::", "" {{
  }}
  AnimationCurveNode: {node}, "AnimCurveNode::", "" {{
  }}
  AnimationCurve: {curve}, "AnimCurve::", "" {{
    KeyTime: *2 {{ a: {start},{stop} }}
    KeyValueFloat: *2 {{ a: 0,{end} }}
    KeyAttrFlags: *1 {{ a: 4 }}
    KeyAttrDataFloat: *4 {{ a: 0,0,0,0 }}
    KeyAttrRefCount: *1 {{ a: 2 }}
  }}
"#
    );
    let links = [
        format!(r#""OO", {layer}, {id}"#),
        format!(r#""OO", {node}, {layer}"#),
        format!(r#""OP", {node}, {object}, "{property}""#),
        format!(r#""OP", {curve}, {node}, "d|{component}""#),
    ];
    [objects, links.map(|link| format!("C: {link}\n")).concat()]
}

/// The square, whose top edge a bone carries, and whose right edge a blend shape moves. Each has a take, as has its node.
pub fn rigged() -> String {
    let identity = "*16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 }";
    let rig = format!(
        r#"Model: 4, "Model::bone", "LimbNode" {{
  }}
  Deformer: 5, "Deformer::", "Skin" {{
  }}
  Deformer: 6, "SubDeformer::", "Cluster" {{
    Indexes: *2 {{ a: 2,3 }}
    Weights: *2 {{ a: 1,1 }}
    Transform: {identity}
    TransformLink: {identity}
  }}
  Deformer: 7, "Deformer::", "BlendShape" {{
  }}
  Deformer: 8, "SubDeformer::wide", "BlendShapeChannel" {{
    DeformPercent: 0
    FullWeights: *1 {{ a: 100 }}
  }}
  Geometry: 9, "Geometry::wide", "Shape" {{
    Indexes: *2 {{ a: 1,2 }}
    Vertices: *6 {{ a: 400,0,0,400,0,0 }}
  }}
"#
    );
    let links = [(4, 0), (5, 2), (6, 5), (4, 6), (7, 2), (8, 7), (9, 8)]
        .map(|(child, parent)| format!("C: \"OO\", {child}, {parent}\n"));
    let takes = [
        take(10, "stretch", (4, "Lcl Translation", "Y"), 200.0),
        take(20, "widen", (8, "DeformPercent", "DeformPercent"), 100.0),
        take(30, "sink", (1, "Lcl Translation", "Y"), -200.0),
    ];
    let [objects, connections] = [0, 1].map(|part| takes.iter().map(|take| &*take[part]).collect::<String>());
    square("", &(rig + &objects), &(links.concat() + &connections))
}

/// The square, with a texture of the file `name` on `property`. `content` is embedded unless it is empty.
pub fn textured(property: &str, name: &str, content: &[u8]) -> String {
    let content = base64::engine::general_purpose::STANDARD.encode(content);
    let objects = format!(
        "Texture: 4, \"Texture::\", \"\" {{\n RelativeFilename: \"{name}\"\n}}
        Video: 5, \"Video::\", \"Clip\" {{\n RelativeFilename: \"{name}\"\n Content: , \"{content}\"\n}}"
    );
    square("", &objects, &format!("C: \"OP\", 4, 3, \"{property}\"\nC: \"OO\", 5, 4"))
}

#[test]
fn a_model_comes_in_metres_with_y_up_whatever_its_name_and_line_ends() {
    let (folder, plain) = (folder(), square("", "", ""));
    for (name, text) in [
        ("a.fbx", plain.clone()),
        ("a.dat", plain.clone()),
        ("A.FBX", format!("\u{FEFF}{}", plain.replace('\n', "\r\n"))),
    ] {
        folder.write(name, text);
        assert_eq!(folder.try_open(&format!("@{name}")).unwrap().1, [""; 0]);
        assert_eq!(covered(&folder.draw(&format!("@{name} {FRONT}"))), 72 * 72);
    }
    let set = |text: String, (key, old, new)| {
        text.replace(&format!(r#"{key}", "int", "", "", {old}"#), &format!(r#"{key}", "int", "", "", {new}"#))
    };
    let z_up = [("UpAxis", 1, 2), ("FrontAxis", 2, 1), ("FrontAxisSign", 1, -1)].into_iter().fold(plain, set);
    folder.write("a.fbx", z_up.replace(r#""double", "", "", 1"#, r#""double", "", "", 2.54"#));
    assert_bounds(&folder, "a.fbx", [-2.54, 0.0, -2.54], [2.54, 0.0, 2.54]);
}

#[test]
fn takes_move_bones_blend_shapes_and_nodes_from_their_own_start() {
    let folder = folder();
    folder.write("a.fbx", rigged());
    assert_eq!(
        folder.json("inspect a.fbx --json")["animations"][1],
        serde_json::json!({"name": "widen", "seconds": 2.0})
    );
    for (take, min, max) in [
        ("stretch", [-1.0, -1.0, 0.0], [1.0, 1.5, 0.0]),
        ("widen", [-1.0, -1.0, 0.0], [2.0, 1.0, 0.0]),
        // Only the points that no bone carries follow the node.
        ("sink", [-1.0, -1.5, 0.0], [1.0, 1.0, 0.0]),
        ("none", [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]),
    ] {
        assert_bounds(&folder, &format!("a.fbx --time 0.5 --animation {take}"), min, max);
    }
}

#[test]
fn a_material_has_its_colour_in_linear_light_and_its_opacity() {
    let folder = folder();
    let properties = r#"P: "DiffuseColor", "Color", "", "A", 0.428, 0, 2
        P: "DiffuseFactor", "Number", "", "A", 0.5
        P: "TransparentColor", "Color", "", "A", 0.25, 0.25, 0.25
        P: "TransparencyFactor", "Number", "", "A", 1"#;
    folder.write("a.fbx", square(properties, "", ""));
    let material = &folder.json("inspect a.fbx --json")["materials"][0];
    let [red, green, blue, alpha]: [f32; 4] = serde_json::from_value(material["color"].clone()).unwrap();
    assert_near([red, green, blue], [0.5, 0.0, 1.0], 0.001, "the colour");
    assert_eq!((alpha, &material["alpha"], &material["name"]), (0.75, &"Blend".into(), &"paint".into()));
}

#[test]
fn a_texture_is_embedded_or_found_nearby_and_is_upright() {
    let quarters = png(&image::RgbaImage::from_fn(64, 64, |x, y| {
        [200 * u8::from(x >= 32), 100 * u8::from(y >= 32), 9, 255].into()
    }));
    for (name, place) in [
        (r"C:\art\t.png", ""),
        (r"..\..\art\maps\T.PNG", "m/maps/t.png"),
        ("t.png", "m/a.fbm/t.png"),
        (r"D:\t.psd", "Textures/t.png"),
    ] {
        let folder = folder();
        folder.write("m/a.fbx", textured("DiffuseColor", name, if place.is_empty() { &quarters } else { &[] }));
        folder.write("show.frag", "uniform sampler2D u_tex0; varying vec2 v_texcoord; void main() { gl_FragColor = texture2D(u_tex0, v_texcoord); }");
        if !place.is_empty() {
            assert_has(&folder.error("@m/a.fbx --strict"), &[name.rsplit('\\').next().unwrap()]);
            folder.write(place, &quarters);
        }
        let image = folder.draw(&format!("@m/a.fbx @show.frag {FRONT} --strict"));
        let found = [rgb(&image, 110, 54), rgb(&image, 146, 54), rgb(&image, 110, 90)];
        assert_eq!(found, [[0.0, 0.0, 9.0], [200.0, 0.0, 9.0], [0.0, 100.0, 9.0]], "{name}");
    }
}

#[test]
fn a_damaged_or_deep_file_is_refused() {
    let (folder, whole) = (folder(), square("", "", ""));
    let chain = |text: fn(u32) -> String| (10..5000).map(text).collect::<String>();
    let deep = square(
        "",
        &chain(|id| format!("Model: {id}, \"Model::\", \"Null\" {{\n}}\n")),
        &chain(|id| format!("C: \"OO\", {id}, {}\n", if id == 10 { 0 } else { id - 1 })),
    );
    for (bytes, expected) in [
        (&b"Kaydara FBX Binary  \0\x1A\0\xE8\x1C\0\0\xFF"[..], "truncated"),
        (whole.replace("-100,-100,0,", "1e300,-100,0,").as_bytes(), "vertex 0 of mesh 0 is not finite"),
        (deep.as_bytes(), "limit of 4096"),
    ] {
        folder.write("a.fbx", bytes);
        assert_has(&folder.error("@a.fbx"), &["a.fbx", expected]);
    }
}

#[test]
fn an_opacity_map_cuts_out_by_its_alpha_or_else_its_level() {
    let folder = folder();
    for hole in [[0, 0, 0, 255], [255, 255, 255, 0]] {
        let map = image::RgbaImage::from_fn(64, 64, |x, _| if x < 32 { hole } else { [255; 4] }.into());
        folder.write("a.fbx", textured("TransparentColor", "t.png", &png(&map)));
        let image = folder.draw(&format!("@a.fbx {FRONT}"));
        assert!(covered(&image).abs_diff(36 * 72) <= 72 && rgb(&image, 110, 72) == [0.0, 0.0, 255.0], "{hole:?}");
    }
}

#[test]
fn a_normal_map_tilts_the_light_as_gltf_s_does() {
    let (folder, mut gltf) = (folder(), crate::gltf::textured("n.png"));
    let file = std::fs::read(folder.solid("n.png", [160, 204, 224, 255])).unwrap();
    gltf["materials"][0] = serde_json::json!({"normalTexture": {"index": 0},
        "pbrMetallicRoughness": {"baseColorFactor": [0.6, 0.6, 0.6, 1], "metallicFactor": 0}});
    folder.write("twin.gltf", gltf.to_string());
    folder.write("flat.fbx", square("", "", ""));
    let seen = |name: &str| middle(&folder.draw(&format!("@{name} {FRONT} --set light.direction=0,-0.9,-0.3")));
    for property in ["NormalMap", "Bump"] {
        folder.write("a.fbx", textured(property, "n.png", &file));
        assert_near(seen("a.fbx"), seen("twin.gltf"), 1.0, property);
    }
    assert!(seen("a.fbx")[0] > seen("flat.fbx")[0] + 15.0);
    // R8G8 has no blue, as BC5 has none.
    folder.write("two.fbx", textured("NormalMap", "n.dds", &crate::images::dds(49, [1, 1], &[160, 204])));
    assert_near(seen("two.fbx"), seen("twin.gltf"), 1.0, "two channels");
}

#[test]
fn a_camera_is_a_shot() {
    // An FBX camera looks along its X. It has a lens of 90 degrees.
    let camera = r#"Model: 4, "Model::lens", "Camera" {
    Properties70: {
      P: "Lcl Translation", "Lcl Translation", "", "A", 0, 0, 200
      P: "Lcl Rotation", "Lcl Rotation", "", "A", 0, 90, 0
    }
  }
  NodeAttribute: 5, "NodeAttribute::", "Camera" {
    Properties70: {
      P: "ApertureMode", "enum", "", "", 2
      P: "FieldOfView", "FieldOfView", "", "A", 90
      P: "FilmWidth", "double", "", "", 1
      P: "FilmHeight", "double", "", "", 1
      P: "AspectWidth", "double", "", "", 100
      P: "AspectHeight", "double", "", "", 100
    }
  }"#;
    let folder = folder();
    folder.write("a.fbx", square("", camera, "C: \"OO\", 4, 0\nC: \"OO\", 5, 4"));
    assert_eq!(covered(&folder.draw("@a.fbx --shot lens --background 0,0,1")), 72 * 72);
}

#[test]
fn a_hidden_group_or_layer_hides_what_is_in_it() {
    let folder = folder();
    let node = |id: u32, kind: &str, property: &str| {
        format!("Model: {id}, \"Model::n{id}\", \"{kind}\" {{\n Properties70: {{\n {property}\n}}\n}}\n")
    };
    let group = node(4, "Null", r#"P: "Visibility", "Visibility", "", "A", 0"#);
    let layer = "CollectionExclusive: 4, \"DisplayLayer::l\", \"DisplayLayer\" {\n Properties70: {\n \
        P: \"Show\", \"bool\", \"\", \"\", 0\n}\n}\n";
    let raised = r#"P: "Lcl Translation", "Lcl Translation", "", "A", 0,300,0"#;
    let apart = format!("{raised}\n P: \"Visibility Inheritance\", \"Visibility Inheritance\", \"\", \"\", 0");
    for (holder, properties, parent, top) in
        [(&*group, raised, 4, 1.0), (layer, raised, 5, 1.0), (&group, &apart, 4, 4.0)]
    {
        let links = format!("C: \"OO\", {parent}, 0\nC: \"OO\", 5, 4\nC: \"OO\", 2, 5");
        folder.write("a.fbx", square("", &(node(5, "Mesh", properties) + holder), &links));
        assert_bounds(&folder, "a.fbx", [-1.0, -1.0, 0.0], [1.0, top, 0.0]);
    }
}
