//! The built-in programs in the languages of Metal and Direct3D 12, written as wgpu has naga write them.

mod facts;
mod interface;
mod position;
mod readable;
mod writer;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage};
use serde_json::json;
use slicelight::scene::{Resource, Source};
use slicelight::shader::{self, Language};

use crate::burnout::generate::{self, Platform};
use crate::paradise::build::technique;
use crate::support::*;

/// The WGSL and the entry point of each stage.
type Stages = [(Arc<str>, String); 2];

/// A Cocos effect that reads the sun's shadow map.
const SHADOWED_EFFECT: &str = "CCEffect %{\n  techniques:\n  - passes:\n    - vert: vs:vert\n      frag: fs:frag\n}%
CCProgram vs %{ in vec3 a_position; in vec3 a_normal; vec4 vert () { return vec4(a_position + a_normal, 1.0); } }%
CCProgram fs %{
  precision highp float;
  #pragma builtin(global)
  layout(set = 0, binding = 4) uniform highp sampler2D cc_shadowMap;
  vec4 frag () { return texture(cc_shadowMap, vec2(0.5)); }
}%";

/// Command lines that show the stages, the starters, and every kind of a model's own material.
fn scenes(folder: &Folder) -> Vec<String> {
    let mut gltf = crate::gltf::textured("t.png");
    let (mut materials, mut primitives) = (Vec::new(), Vec::new());
    for mode in ["OPAQUE", "MASK", "BLEND"] {
        for choices in 0..16 {
            let when = |bit: u32, value| (choices >> bit & 1 == 1).then_some(value);
            let mut primitive = gltf["meshes"][0]["primitives"][0].clone();
            primitive["material"] = materials.len().into();
            primitives.push(primitive);
            materials.push(json!({
                "alphaMode": mode,
                "emissiveFactor": [1, 1, 1],
                "emissiveTexture": when(0, json!({"index": 0})),
                "extensions": when(1, json!({"KHR_materials_unlit": {}})),
                "pbrMetallicRoughness": {
                    "baseColorTexture": when(2, json!({"index": 0})),
                    "metallicFactor": choices >> 3,
                    "roughnessFactor": 0,
                },
            }));
        }
    }
    (gltf["materials"], gltf["meshes"][0]["primitives"]) = (materials.into(), primitives.into());
    folder.write("m.gltf", gltf.to_string());
    folder.write("own.toml", "[track]\nmodel = 'm.gltf'\nroute = [[0, 0, 0], [90, 0, 0], [0, 0, 90]]");
    folder.write("a.frag", "void main() { gl_FragColor = gl_FragCoord; }");
    folder.write("a.wgsl", "@fragment fn f(@location(0) uv: vec2f) -> @location(0) vec4f { return uv.xyxy; }");
    folder.write("a.hlsl", "float4 main(float2 uv : TEXCOORD0) : COLOR { return uv.xyxy; }");
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", wall(1.0)));
    folder.write("m.mtl", "newmtl a\nmap_d t.png");
    folder.write("m.mtl", "newmtl a\nmap_Kd t.png\nmap_d mask.png\nmap_Ke t.png");
    folder.solid("mask.png", [128; 4]);
    folder.write("m.obj", format!("mtllib m.mtl\nusemtl a\n{}", wall(1.0)));
    let own =
        ["", "@m.obj", "@m.obj", "@own.toml", "@t.png", "@m.gltf", "@a.frag", "@a.wgsl", "@a.hlsl"].map(String::from);
    crate::wow_light::tables::write(folder, "");
    let own = own.into_iter().chain(physical(folder)).chain(["@Light.dbc --shape cube".into()]);
    let views = ["base-color", "normals", "uvs", "roughness", "baked-light", "wireframe"];
    let views =
        views.into_iter().flat_map(|view| ["all.gltf", "m.gltf", "m.obj"].map(|it| format!("@{it} --view {view}")));
    folder.write("shadowed.effect", SHADOWED_EFFECT);
    let own = own.chain(views).chain(["@shadowed.effect --stage drive".into()]);
    let shipped = [("scenes", "toml"), ("shaders", "effect"), ("shaders", "wfx")].into_iter();
    let shipped = shipped.flat_map(|(place, extension)| files_below(&root().join(place), extension));
    let variants = VARIANTS.map(|variant| format!("${variant}"));
    own.chain(variants).chain(shipped.map(|path| format!("'{}'", path.display()))).collect()
}

/// A material with every layer, under each kind of light.
fn physical(folder: &Folder) -> [String; 4] {
    let (mut gltf, mut all) = (crate::gltf::textured("t.png"), crate::physical::maps::all_layers());
    all["normalTexture"] = json!({"index": 0, "extensions": {"KHR_texture_transform": {"rotation": 1}}});
    all["extensions"]["KHR_materials_clearcoat"]["clearcoatNormalTexture"] = json!({"index": 0, "texCoord": 1});
    gltf["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = 0.into();
    (gltf["materials"][0], gltf["samplers"], gltf["textures"][0]["sampler"]) =
        (all, json!([{"magFilter": 9728}]), 0.into());
    folder.write("all.gltf", crate::physical::with_light(gltf, json!({"type": "point"}), glam::Vec3::Z).to_string());
    crate::physical::write_panorama(folder, "a.hdr", |_| glam::Vec3::ZERO);
    ["@all.gltf", "@all.gltf @a.hdr", "@m.obj @a.hdr", "@m.gltf @a.hdr"].map(String::from)
}

/// Each look that a Paradise technique's name and samplers can ask for.
fn techniques(folder: &Folder) -> Vec<String> {
    let mut lines = Vec::new();
    for kind in ["Diffuse", "Vehicle_Tyre", "Vehicle_Paint", "Vehicle_Chrome", "Vehicle_Glass", "ZOnly"] {
        for alpha in ["Opaque", "1Bit", "Greyscale", "Additive", "1Bit_Greyscale", "1Bit_Additive"] {
            for samplers in [&[][..], &[("NormalTextureSampler", 1), ("ReflectionTextureSampler", 13)]] {
                let name = format!("{kind}_{alpha}_{}", samplers.len());
                folder.write(&format!("{name}.dat"), &technique(&name, &[], &[], samplers).blocks[0]);
                lines.push(format!("@{name}.dat --shape cube"));
            }
        }
    }
    lines
}

/// Each WFX stand-in that has code of its own, and the states that add code.
fn effects(folder: &Folder) -> Vec<String> {
    let pairs = [
        ("MapObjDiffuse_T1", "MapObjDiffuse"),
        ("MapObjSpecular_T1", "MapObjOpaque"),
        ("MapObjDiffuse_T1_Refl", "MapObjEnv"),
        ("MapObjUDiffuse_T1_Refl", "MapObjEnvMetal"),
        ("MapObjUDiffuse_Comp", "MapObjComposite"),
        ("CDiffuse_T1", "Combiners_Opaque_Mod"),
        ("Color_T1", "Combiners_Decal_Add"),
        ("Diffuse_Proj_Proj", "Combiners_Mod2x_Fade"),
        ("Diffuse_T2_Env", "Combiners_Mod2xNA_AddNA"),
        ("ShadowMap", "ShadowMapSL"),
    ];
    let states = [
        "--shape cube",
        "--shape cube --texture 1=@t.png --texture 7=@t.png --set material.clip_plane_mask=63 --set material.blend=AlphaKey",
        "--shape points --set material.point_sprite=true --set material.tex_lod_bias0=1 --set material.blend=Add",
    ];
    let lines = pairs.into_iter().flat_map(|(vertex, pixel)| {
        let pass = format!("Pass(2) {{ VertexShader({vertex}); PixelShader({pixel}); }}");
        folder.write(&format!("{pixel}.wfx"), format!("Effect(A) {{ Shader() {{ {pass} }} }}"));
        states.map(|states| format!("@{pixel}.wfx {states}"))
    });
    lines.collect()
}

/// A track with every kind of material, and its car, on each platform.
fn games(folder: &Folder) -> Vec<String> {
    let line = |platform: Platform| {
        let game = folder.path(&format!("{platform:?}"));
        let track = generate::write_game(platform, &game, &crate::burnout::varied());
        format!("'{}' '{}'", track.display(), game.join(platform.path(generate::CAR)).display())
    };
    Platform::FIRST.map(line).into()
}

/// Each distinct program, with a name to find it by.
fn programs() -> BTreeMap<Stages, String> {
    let (folder, mut programs) = (folder(), BTreeMap::new());
    folder.solid("t.png", [255; 4]);
    for line in [scenes(&folder), games(&folder), techniques(&folder), effects(&folder)].concat() {
        let stage = folder.open(&line).scene().graph;
        for program in stage.materials.iter().flat_map(|material| &material.passes).map(|pass| &pass.program) {
            let name = format!("{} of `{line}`", program.label);
            programs
                .entry([&program.vertex, &program.fragment].map(|it| (it.wgsl.clone(), it.name.clone())))
                .or_insert(name);
        }
    }
    programs
}

fn parse(wgsl: &str) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
    (module, info)
}

/// For the oldest compilers that wgpu takes on a desktop: Metal's of version 2.1, and FXC.
fn write(stages: &Stages) -> Result<(), Box<dyn std::error::Error>> {
    let modules = stages.each_ref().map(|(wgsl, _)| parse(wgsl));
    let fragment = hlsl::FragmentEntryPoint::new(&modules[1].0, &stages[1].1).ok_or("no fragment stage")?;
    for (index, stage) in [ShaderStage::Vertex, ShaderStage::Fragment].into_iter().enumerate() {
        let ((module, info), entry) = (&modules[index], &stages[index].1);
        let (module, info) =
            naga::back::pipeline_constants::process_overrides(module, info, Some((stage, entry)), &Default::default())?;
        let entry_point = Some((stage, entry.clone()));

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let pipeline = msl::PipelineOptions { entry_point: entry_point.clone(), ..Default::default() };
        msl::write_string(&module, &info, &options, &pipeline)?.1.entry_point_names.remove(0)?;

        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..Default::default() };
        let (mut text, pipeline) = (String::new(), hlsl::PipelineOptions { entry_point });
        let written = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, Some(&fragment));
        written?.entry_point_names.remove(0)?;
    }
    // Metal links the stages only if each varying has the same type in both.
    let given = shader::locations(&modules[0].0, ShaderStage::Vertex);
    let taken = shader::locations(&modules[1].0, ShaderStage::Fragment);
    match taken.iter().find(|taken| !given.iter().any(|given| given.member() == taken.member())) {
        Some(odd) => Err(format!("the vertex stage does not give {}", odd.member()).into()),
        None => Ok(()),
    }
}

#[test]
fn every_built_in_program_compiles_to_msl_and_hlsl() {
    let programs = programs();
    programs.iter().for_each(|(stages, name)| write(stages).unwrap_or_else(|error| panic!("{name}: {error}")));

    let compiled: BTreeSet<_> = programs.keys().flatten().flat_map(|(wgsl, _)| wgsl.lines().map(str::trim)).collect();
    for path in files_below(&root().join("shaders"), "wgsl") {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().filter_map(|line| line.split("//").next()).map(str::trim);
        let (directives, code): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with('#'));
        let Some(missed) = code.iter().find(|line| !compiled.contains(*line)) else { continue };
        // The renderer's own programs belong to no scene, and stand alone.
        assert!(directives.is_empty(), "no scene here builds `{missed}` of {}", path.display());
        for language in [Language::Msl, Language::Hlsl] {
            shader::export(&text, language).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        }
    }
}

#[test]
fn exported_hlsl_gives_only_the_varyings_that_are_taken() {
    let wgsl = "struct Out { @builtin(position) at: vec4f, @location(0) unread: vec4f, @location(1) read: vec4f }
                @vertex fn v() -> Out { return Out(); }
                @fragment fn f(@location(1) read: vec4f) -> @location(0) vec4f { return read; }";
    let text = String::from_utf8(shader::export(wgsl, Language::Hlsl).unwrap()).unwrap();
    // Direct3D links by position, so `unread` would reach the fragment stage as `read`.
    let semantics = |name: &str| {
        let members = text.split(&format!("struct {name} {{")).nth(1).unwrap().split('}').next().unwrap();
        members.split([':', ';']).map(str::trim).filter(|word| word.starts_with("LOC")).collect::<Vec<_>>()
    };
    assert_eq!([semantics("VertexOutput_v"), semantics("FragmentInput_f")], [["LOC1"]; 2]);
}

/// A uniform that is no input is taken for a value of that name, so a mistyped one would read as zero.
#[test]
fn each_uniform_of_a_built_in_program_is_an_input_or_has_a_value() {
    let (folder, mut asked, mut given) = (folder(), BTreeSet::new(), BTreeSet::new());
    folder.solid("t.png", [255; 4]);
    for line in [scenes(&folder), techniques(&folder), effects(&folder)].concat() {
        let document = folder.open(&line);
        let scene = document.scene();
        let frame = scene.frame(&document.view().unwrap(), None);
        given.extend(frame.steps().flat_map(|step| step.values.keys()).chain(frame.values.keys()).cloned());
        for material in &scene.graph.materials {
            for pass in material.passes.iter().filter(|pass| pass.program.fragment.is_built_in) {
                given.extend(material.values.keys().chain(pass.values.keys()).cloned());
                for binding in &pass.program.bindings {
                    let Resource::Uniforms { fills, .. } = &binding.resource else { continue };
                    asked.extend(fills.iter().filter_map(|fill| {
                        if let Source::Value(name) = &fill.source { Some(name.clone()) } else { None }
                    }));
                }
            }
        }
    }
    assert!(asked.len() > 20, "{asked:?}");
    assert_eq!(&asked - &given, BTreeSet::new());
}
