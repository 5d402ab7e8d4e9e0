//! The files that the manual's commands name.

use std::path::Path;

use slicelight::files::Files;

use crate::burnout::generate::{self, Circuit, Platform};
use crate::paradise::build as bundles;
use crate::support::*;
use crate::wfx::game_files::{Building, Creature, texture};

fn copy(folder: &Folder, from: &str, to: &str) {
    let from = root().join(from);
    for file in Files::default().walk(&from) {
        let name = Path::new(to).iter().chain(file.strip_prefix(&from).unwrap()).collect::<std::path::PathBuf>();
        folder.write(name.to_str().unwrap(), std::fs::read(file).unwrap());
    }
}

/// Copies the parts of the checkout in which `words` name something, once.
pub fn copy_from_checkout(folder: &Folder, words: &[String]) {
    for word in words.iter().skip(1).filter(|word| root().join(word).exists() && !folder.path(word).exists()) {
        match word.split_once('/').map(|(top, _)| top) {
            // These scenes name the others.
            Some("tests") => {
                ["tests/data", "tests/scenes", "scenes", "shaders"].iter().for_each(|part| copy(folder, part, part))
            }
            Some(top @ ("scenes" | "shaders" | "examples")) => copy(folder, top, top),
            _ => {}
        }
    }
}

/// Makes the file of that name.
type Maker<'a> = &'a dyn Fn(&str);

const FRAG: &str =
    "uniform float u_time; void main() { gl_FragColor = vec4(gl_FragCoord.xy / 128.0, sin(u_time), 1.0); }";
const TOY: &str = "void mainImage(out vec4 color, vec2 at) { color = texture(iChannel0, at / iResolution.xy); }";
const MINI: &str = "float4 PS_Test(float2 uv : TEXCOORD0) : COLOR { return uv.xyxy; }";

fn effects(names: &[&str]) -> String {
    let passes = "FixedFunc() { Pass(1) { } } Shader() { Pass(1) { VertexShader(MapObjDiffuse_T1); PixelShader(MapObjDiffuse); } }";
    names.iter().map(|name| format!("Effect({name}) {{ {passes} }}\n")).collect()
}

fn write_game(folder: &Folder, name: &str) {
    let track = Circuit::new(8, 100).track();
    generate::write_game(Platform::Xbox, &folder.path(name), &track);
    track.write(Platform::Xbox, &folder.path(name), "Tracks/EU/C1_V1");
}

/// A folder with the files of a user's own that `page` mentions.
pub fn folder_for(page: &str) -> Folder {
    let folder = folder();
    let mentioned = |name: &&str| {
        page.contains(&format!(" {name}")) || page.contains(&format!("={name}")) || page.contains(&format!("\"{name}"))
    };
    let copies = [
        ("ENVIRO.DAT", "scenes/noon/ENVIRO.DAT"),
        ("tracks/bay/ENVIRO.DAT", "tests/data/psp-legends/ENVIRO.DAT"),
        ("tracks/peak/ENVIRO.DAT", "tests/data/ps2/ENVIRO.DAT"),
        ("car.glb", "scenes/wfx/gallery.glb"),
        ("MODEL", "scenes/wfx/gallery.glb"),
        ("water.effect", "shaders/starter.effect"),
        ("blur.hlsl", "examples/ripple.hlsl"),
        ("ripple.fx", "examples/ripple.hlsl"),
        ("blend.hlsl", "tests/data/hlsl/blend/2_else_chain.hlsl"),
        ("SHADERS.BNDL", "tests/data/paradise/SHADERS_x360.BNDL"),
    ];
    copies.into_iter().filter(|(name, _)| mentioned(name)).for_each(|(name, from)| copy(&folder, from, name));
    let pictures = ["shine.png", "noise.png", "photo.png", "reference.png", "new.png"];
    pictures.into_iter().filter(mentioned).for_each(|name| _ = folder.solid(name, [200, 150, 100, 255]));

    let write = |name: &str, bytes: &[u8]| _ = folder.write(name, bytes);
    let run = |line: &str| _ = folder.run(0, line);
    let makers: [(&str, Maker); _] = [
        ("plasma.frag", &|name| write(name, FRAG.as_bytes())),
        ("toy.frag", &|name| write(name, TOY.as_bytes())),
        ("mini.fx", &|name| write(name, MINI.as_bytes())),
        ("garden.hdr", &|name| crate::physical::write_panorama(&folder, name, |_| glam::Vec3::ZERO)),
        ("lap.toml", &|name| write(name, b"shot = 'chase'")),
        ("mine.wgsl", &|name| {
            write(name, page.split("```wgsl").nth(1).unwrap().split("```").next().unwrap().as_bytes())
        }),
        ("MapObj.wfx", &|name| write(name, effects(&["MapObjDiffuse", "MapObjEnv"]).as_bytes())),
        ("MapObjU.wfx", &|name| write(name, effects(&["MapObjUDiffuse"]).as_bytes())),
        ("BasicEffect.fxb", &|name| write(name, &crate::hlsl::containers::effect())),
        ("WHE_00218650_GR.BNDL", &|name| {
            write(name, &bundles::bundle(bundles::PC, 0xF, &bundles::square("rim", "m", [0.0; 3])))
        }),
        ("Inn.wmo", &|_| {
            Building::default().write(&folder, "Inn");
            ["First", "Second"]
                .iter()
                .for_each(|name| texture(&folder, &format!("extracted/Tex/{name}.blp"), &[[99; 4]]));
        }),
        ("scenes/dusk.toml", &|_| copy(&folder, "scenes/noon/ENVIRO.DAT", "scenes/ENVIRO.DAT")),
        ("Rabbit.m2", &|_| Creature { textures: vec!["Fur.blp"], ..Creature::default() }.write(&folder, "Rabbit")),
        ("Light.dbc", &|_| crate::wow_light::tables::write(&folder, "")),
        ("wow/", &|_| {
            crate::wow_light::tables::write(&folder, "stock/DBFilesClient/");
            Creature { textures: vec!["Fur.blp"], ..Creature::default() }.write(&folder, "stock/Creature/Imp/Imp");
            texture(&folder, "stock/Fur.blp", &[[99; 4]]);
            crate::archives::pack(&folder, "stock", "wow/Data/common.MPQ", "");
        }),
        ("game", &|name| write_game(&folder, name)),
        ("Burnout3.iso", &|name| {
            write_game(&folder, "disc");
            crate::discs::images::iso(&folder, "disc", name, "");
        }),
        ("references/", &|_| ["references/a.png", "out/a.png"].iter().for_each(|name| _ = folder.solid(name, [99; 4]))),
        ("assets", &|_| copy(&folder, "shaders/starter.effect", "assets/paint.effect")),
        ("island", &|name| crate::cocos::scenes::write_example(&folder, name)),
        ("CocosCreator", &|_| copy(&folder, "shaders/chunks", "CocosCreator/chunks")),
        ("blur.pso", &|_| run("fxc /Fo blur.pso blur.hlsl")),
        ("water.wgsl", &|_| run("translate water.effect -o water.wgsl")),
        ("shot.png", &|_| run("capture --shape cube --background 0,0,0 --size 16x16 -o shot.png")),
    ];
    makers.into_iter().filter(|(name, _)| mentioned(name)).for_each(|(name, make)| make(name));
    folder
}
