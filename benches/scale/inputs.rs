//! The inputs. Each writer takes a scale, which is 1 for the usual size.

use glam::vec3;
use image::RgbaImage;
use serde_json::json;
use slicelight::scene::{MeshBuilder, Vertex};

use crate::bundles::{self, PC};
use crate::game_files::{self, Building, Creature};
use crate::generate::{Circuit, Platform};
use crate::support::{Folder, png};

/// The flags of a bundle.
const COMPRESSED_AND_NAMED: u32 = 9;
const HLSL: &str = "float4x4 WorldViewProjection; sampler Base; float4 Tint = 1;
float4 Place(float4 at : POSITION, inout float2 uv : TEXCOORD0) : POSITION { return mul(at, WorldViewProjection); }
float4 Paint(float2 uv : TEXCOORD0) : COLOR { return Tint * tex2D(Base, uv) + 0.3 * sin(uv.x); }
technique T { pass P { VertexShader = compile vs_2_0 Place(); PixelShader = compile ps_2_0 Paint(); } }
";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// Bytes of which a compressor saves nothing.
fn noise(seed: usize, count: usize) -> Vec<u8> {
    let mut state = 0x9E37_79B9_7F4A_7C15_u64.wrapping_mul(seed as u64 + 1);
    let words = (0..count.div_ceil(8)).map(|_| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state
    });
    bytemuck::cast_slice(&words.collect::<Vec<_>>())[..count].to_vec()
}

/// A place in a wall that is 50 wide.
fn cell(number: usize) -> [f32; 3] {
    [2.0 * (number % 50) as f32, 2.0 * (number / 50) as f32, 0.0]
}

/// A rippled sheet of side 2.
fn sheet(side: usize) -> MeshBuilder {
    MeshBuilder::grid(side, side, |column, row| {
        let uv = [column, row].map(|at| at as f32 / side as f32);
        let position = vec3(2.0 * uv[0], 2.0 * uv[1], 0.05 * (20.0 * uv[0]).sin());
        Vertex { uv, normal: vec3(-0.5 * (20.0 * uv[0]).cos(), 0.0, 1.0).normalize(), ..Vertex::at(position) }
    })
}

/// Writes `m.gltf` and `m.obj`: `count` copies of the mesh, each with a material of its own. They share one texture.
fn models(folder: &Folder, mesh: &MeshBuilder, count: usize) {
    folder.write("t.png", png(&RgbaImage::from_raw(256, 256, noise(0, 4 << 16)).unwrap()));
    let color = |number: usize| [1.0 - number as f32 / count as f32, 0.5, 0.5, 1.0];
    let interleaved =
        mesh.vertices.iter().flat_map(|it| [&it.position.to_array()[..], &it.normal.to_array(), &it.uv].concat());
    let interleaved: Vec<f32> = interleaved.collect();
    let (vertices, indices): (&[u8], &[u8]) = (bytemuck::cast_slice(&interleaved), bytemuck::cast_slice(&mesh.indices));
    folder.write("m.bin", [vertices, indices].concat());
    let attribute = |offset: usize, kind: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "type": kind, "count": mesh.vertices.len()});
    let each = |item: &dyn Fn(usize) -> serde_json::Value| Vec::from_iter((0..count).map(item));
    let attributes = json!({"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2});
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": each(&|number| number.into())}],
        "nodes": each(&|number| json!({"mesh": number, "translation": cell(number)})),
        "meshes": each(&|number| json!({"primitives": [{"attributes": attributes, "indices": 3, "material": number}]})),
        "materials": each(&|number| json!({"name": format!("m{number}"), "pbrMetallicRoughness":
            {"baseColorFactor": color(number), "baseColorTexture": {"index": 0}, "metallicFactor": 0}})),
        "textures": [{"source": 0}],
        "images": [{"uri": "t.png"}],
        "buffers": [{"uri": "m.bin", "byteLength": vertices.len() + indices.len()}],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertices.len(), "byteStride": 32},
            {"buffer": 0, "byteOffset": vertices.len(), "byteLength": indices.len()},
        ],
        "accessors": [
            attribute(0, "VEC3"), attribute(12, "VEC3"), attribute(24, "VEC2"),
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": mesh.indices.len()},
        ],
    });
    folder.write("m.gltf", gltf.to_string());

    let material = |number| format!("newmtl m{number}\nKd {} 0.5 0.5\nmap_Kd t.png", color(number)[0]);
    folder.write("m.mtl", lines(count, material));
    let object = |number: usize| {
        let vertices = lines(mesh.vertices.len(), |index| {
            let Vertex { position, normal: n, uv: [u, v], .. } = mesh.vertices[index];
            let at = position + glam::Vec3::from(cell(number));
            format!("v {} {} {}\nvt {u} {v}\nvn {} {} {}", at.x, at.y, at.z, n.x, n.y, n.z)
        });
        let corner = |index: usize| number * mesh.vertices.len() + mesh.indices[index] as usize + 1;
        let faces = lines(mesh.indices.len() / 3, |face| {
            let [a, b, c] = [0, 1, 2].map(|step| corner(3 * face + step));
            format!("f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")
        });
        format!("usemtl m{number}\n{vertices}{faces}")
    };
    folder.write("m.obj", "mtllib m.mtl\n".to_owned() + &lines(count, object));
}

/// Writes `m.m2`, with `count` batches.
fn creature(folder: &Folder, cuts: u16, count: usize) {
    game_files::texture(folder, "tex/first.blp", &[[200, 100, 50, 255]]);
    Creature { textures: vec!["tex/first.blp"], cuts, copies: count as u16 - 1, ..Creature::default() }
        .write(folder, "m");
}

/// A shader, and `count` squares. Each has a material of three constants, with a DXT5 texture of `side`.
fn track(count: usize, side: u16) -> Vec<bundles::Resource> {
    let constants = [("materialDiffuse", [1.0; 4]), ("Specularity", [0.5; 4]), ("SpecularPower", [8.0; 4])];
    let shader = bundles::shader("Specular_Opaque_Singlesided", &constants, &[("DiffuseTextureSampler", 0)], None);
    let squares = (0..count).flat_map(|number| {
        let [material, texture, model] = ["m", "t", "square"].map(|kind| format!("{kind}{number}"));
        let pixels = noise(number, usize::from(side).pow(2));
        [
            bundles::material(PC, &material, &shader.name, &constants, &[(0, &texture)]),
            vec![bundles::texture(&texture, 77, side, &pixels)],
            bundles::square(&model, &material, cell(number)),
        ]
    });
    squares.flatten().chain([shader.clone()]).collect()
}

/// Writes a starter file, and returns its text.
fn starter(folder: &Folder, format: &str) -> String {
    folder.run(0, &format!("new --format {format} -o a.{format}"));
    folder.text(&format!("a.{format}"))
}

pub fn triangles(folder: &Folder, scale: usize) {
    models(folder, &sheet((5e4 * scale as f64).sqrt().ceil() as usize), 1);
    // A group or a batch holds 20,000 triangles.
    creature(folder, 99, 5 * scale);
    Building { zone: 2, cuts: 99, copies: 5 * scale as u32 - 1, ..Building::default() }.write(folder, "m");
}

pub fn materials(folder: &Folder, scale: usize) {
    models(folder, &sheet(1), 200 * scale);
    creature(folder, 0, 200 * scale);
    folder.write("m.bndl", bundles::bundle(PC, COMPRESSED_AND_NAMED, &track(200 * scale, 4)));
    ["wfx", "effect"].into_iter().for_each(|format| _ = starter(folder, format));
    folder.write("a.fx", HLSL);
    folder.write(
        "a.frag",
        "uniform sampler2D u_tex0;\nvoid main() { gl_FragColor = texture2D(u_tex0, gl_FragCoord.xy / 256.0); }",
    );
}

pub fn picture_size(scale: usize) -> [u32; 2] {
    [3840.0, 2160.0].map(|side: f64| (side * (scale as f64 / 10.0).sqrt()) as u32)
}

pub fn pictures(folder: &Folder, scale: usize) {
    let [width, height] = picture_size(scale);
    for (name, time) in [("a", 1.0), ("b", 1.1)] {
        folder.run(0, &format!("capture --size {width}x{height} --samples 1 --time {time} -o {name}.png"));
    }
}

/// No two have the same pixel shader, but for the WFX effects, which name the game's.
pub fn effects(folder: &Folder, scale: usize) {
    let [wfx, cocos] = ["wfx", "effect"].map(|format| starter(folder, format));
    folder.write("a.wfx", lines(100 * scale, |number| wfx.replace("Starter", &format!("E{number}"))));
    for number in 0..100 * scale {
        let own = format!("{number}.5 * ");
        folder.write(&format!("cocos/{number}.effect"), cocos.replace("mainColor * ", &format!("mainColor * {own}")));
        folder.write(&format!("hlsl/{number}.fx"), HLSL.replace("0.3 * ", &own));
    }
}

pub fn bundle(folder: &Folder, scale: usize) {
    folder.write("a.bndl", bundles::bundle(PC, COMPRESSED_AND_NAMED, &track(77 * scale, 512)));
    folder.run(0, "edit a.bndl --set m0.Specularity=1 -o b.bndl");
}

pub fn shots(folder: &Folder, scale: usize) {
    let shots = lines(100 * scale, |number| format!("[shots.s{number}]\ncamera = [{}, 1, 4]", number as f32 / 200.0));
    folder.write("shots.toml", format!("shape = 'torus'\nsize = '160x90'\nsamples = 1\n{shots}"));
}

pub fn values(folder: &Folder, scale: usize) {
    folder.write("m.bndl", bundles::bundle(PC, COMPRESSED_AND_NAMED, &track(200 * scale, 4)));
    let constants =
        |number| ["materialDiffuse", "Specularity", "SpecularPower"].map(|name| format!("m{number}.{name}"));
    let values = lines(200 * scale, |number| constants(number).map(|name| name + " = [0.25, 1, 1, 1]").join("\n"));
    folder.write("scene.toml", format!("files = ['m.bndl']\n[set]\n{values}"));
    folder.write("values.toml", values);
}

/// Functions of four lines, and a line that calls each.
pub fn long_shaders(folder: &Folder, scale: usize) {
    let count = 200 * scale;
    let body = |number| format!("q = sin(p.yx * {number}.5) + p;\n  return q * dot(q, p) + fract(q); }}\n");
    let functions = lines(count, |number| format!("vec2 f{number}(vec2 p) {{\n  vec2 {}", body(number)));
    let calls = lines(count, |number| format!("  p = f{number}(p);"));
    let main = format!("void main() {{\n  vec2 p = gl_FragCoord.xy;\n{calls}  gl_FragColor = p.xyxy;\n}}");
    folder.write("a.frag", functions.clone() + &main);
    let main = format!("float4 main(float2 p : TEXCOORD0) : COLOR {{\n{calls}  return p.xyxy;\n}}");
    folder.write("a.hlsl", functions.replace("vec2", "float2").replace("fract", "frac") + &main);
    let functions = lines(count, |number| format!("fn f{number}(p: vec2f) -> vec2f {{\n  let {}", body(number)));
    let head = "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f";
    folder.write("a.wgsl", format!("{functions}{head} {{\n  var p = at.xy;\n{calls}  return p.xyxy;\n}}"));
}

/// At ten times, 200 units with over 500,000 vertices.
pub fn circuit(folder: &Folder, scale: usize) {
    Circuit::new(20 * scale, 5000).track().write(Platform::Xbox, &folder.path(""), "track");
}
