//! Compiled effects and BLS files, put together here from the formats' descriptions.

use std::io::Write;

use super::bytecode::*;
use super::*;

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes
        .chunks(4)
        .map(|chunk| u32::from_le_bytes(std::array::from_fn(|at| chunk.get(at).copied().unwrap_or(0))))
        .collect()
}

fn comment(tag: &[u8; 4], body: &[u32]) -> Vec<u32> {
    [&[0xFFFE | (body.len() as u32 + 1) << 16, u32::from_le_bytes(*tag)], body].concat()
}

/// A preshader that adds `plus` to the float `name`, and writes lane 0 of a constant register.
fn preshader(name: &[u8; 4], plus: f64, register: u32) -> Vec<u32> {
    let table =
        [28, 68, 0x4658_0200, 1, 28, 0, 68, 64, 2, 1, 48, 0, 3 << 16, 1 | 1 << 16, 1, 0, u32::from_le_bytes(*name), 0];
    let code = [1, 0x204 << 20 | 1, 2, 0, 2, 0, 0, 1, 0, 0, 4, 4 * register];
    let literals = [&[1], &words(&plus.to_le_bytes())[..]].concat();
    [vec![0x4658_0200], comment(b"CTAB", &table), comment(b"CLIT", &literals), comment(b"FXLC", &code), vec![0xFFFF]]
        .concat()
}

/// `Pick` chooses one of two pixel shaders. The second is grey, by a preshader's sum of `Gain` and 0.25.
pub fn effect() -> Vec<u8> {
    let output = |operand| vec![1, dest(COLOR, 0, 15), operand];
    let red = assemble(PS_2_0, &[def(0, [1.0, 0.0, 0.0, 1.0]), output(whole(CONST, 0))]);
    let grey = assemble(PS_2_0, &[comment(b"PRES", &preshader(b"Gain", 0.25, 3)), output(source(CONST, 3, "xxxx"))]);
    let mut pool = vec![0];
    let mut add = |item: &[u32]| {
        pool.extend(item);
        4 * (pool.len() - item.len()) as u32
    };
    let [gain, pick, all] = [b"Gain", b"Pick", b"Both"].map(|name| add(&[5, u32::from_le_bytes(*name), 0]));
    let [gain_type, pick_type] = [gain, pick].map(|name| add(&[3, 0, name, 0, 0, 1, 1]));
    let (array_type, shader_type, mask_type) =
        (add(&[15, 4, all, 0, 2]), add(&[15, 4, 0, 0, 0]), add(&[2, 2, 0, 0, 0, 1, 1]));
    let (half, objects, mask) = (add(&[0.5_f32.to_bits()]), add(&[1, 2]), add(&[3]));
    let block = |data: &[u8]| [&[data.len() as u32], &words(data)[..]].concat();
    let choice = bytes(&[block(b"Both\0\0\0\0"), preshader(b"Pick", 0.0, 0)].concat());
    let rest = [
        vec![3, 1, 0, 3],
        vec![gain_type, half, 0, 0, pick_type, 0, 0, 0, array_type, objects, 0, 0],
        vec![all, 0, 1, 0, 0, 2, 73, 0, mask_type, mask, 147, 0, shader_type, 0],
        [vec![2, 1, 1], block(&red), vec![2], block(&grey), vec![0, 0, u32::MAX, 1, 2], block(&choice)].concat(),
    ];
    bytes(&[vec![0xFEFF_0901, 4 * pool.len() as u32], pool, rest.concat()].concat())
}

#[test]
fn a_compiled_effect_picks_its_shader_and_runs_its_preshader() {
    let folder = folder();
    folder.write("a.fxb", effect());
    folder.write("xna.fxb", [bytes(&[0xBCF0_0BCF, 12, 0]), effect()].concat());
    for (flags, expected) in [
        ("", [255.0, 0.0, 0.0]),
        ("--set Pick=1", [191.0, 191.0, 0.0]),
        ("--set Pick=1 --set material.Gain=0", [64.0, 64.0, 0.0]),
    ] {
        for file in ["a.fxb", "xna.fxb"] {
            assert_near(middle(&folder.draw(&format!("@{file} --background 0,0,0 {flags}"))), expected, 1.0, flags);
        }
    }
    assert_has(&folder.error("@a.fxb --set Pick=2"), &["`Both` has no shader number 2"]);
    let programs = &folder.json("check a.fxb --json")["files"][0]["programs"];
    assert_eq!((&programs[1]["name"], &programs[1]["budget"]["constants"]), (&"Both[1]".into(), &4.into()));
    for length in (4..effect().len()).step_by(5) {
        folder.write("cut.fxb", &effect()[..length]);
        assert_has(&folder.error("@cut.fxb"), &["cut.fxb at offset"]);
    }
}

pub fn bls(blocks: &[&[u8]]) -> Vec<u8> {
    let block = |code: &&[u8]| [vec![0, 0, 0, code.len() as u32], words(code)].concat();
    bytes(
        &[vec![u32::from_le_bytes(*b"HSXG"), 0x10003, blocks.len() as u32], blocks.iter().flat_map(block).collect()]
            .concat(),
    )
}

fn solid(color: [f32; 4]) -> Vec<u8> {
    assemble(PS_2_0, &[def(0, color), vec![1, dest(COLOR, 0, 15), whole(CONST, 0)]])
}

#[test]
fn a_bls_file_has_permutations_and_names_those_that_cannot_run() {
    let folder = folder();
    folder.write("a.bls", bls(&[b"!!ARBfp1.0\nEND", &solid([0.2, 0.0, 0.0, 1.0]), &solid([0.0, 0.4, 0.0, 1.0])]));
    assert_near(middle(&folder.draw("@a.bls")), [51.0, 0.0, 0.0], 0.6, "the first that runs");
    assert_near(middle(&folder.draw("@a.bls -E 2")), [0.0, 102.0, 0.0], 0.6, "by number");
    assert_has(&folder.run(0, "check a.bls"), &["permutation 0 is OpenGL assembly text"]);

    let code = solid([0.0, 0.0, 0.6, 1.0]);
    let mut chunk = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    chunk.write_all(&[bytes(&[7, 7, code.len() as u32]), code].concat()).unwrap();
    folder.write(
        "later.bls",
        [bytes(&[u32::from_le_bytes(*b"HSXG"), 0x10004, 1, 1, 32, 1, 36, 0, 0]), chunk.finish().unwrap()].concat(),
    );
    assert_near(middle(&folder.draw("@later.bls")), [0.0, 0.0, 153.0], 0.6, "compressed");
}

#[test]
fn a_wfx_pass_runs_the_games_programs_with_its_registers() {
    let folder = folder();
    let effect = "Effect(E) { Shader() { Pass() { VertexShader(Diffuse_Proj_Proj); PixelShader(Combiners_Mod); } } }";
    folder.write("Shaders/Effects/a.wfx", effect);
    folder.solid("t.png", [200, 100, 40, 255]);
    let line = "@Shaders/Effects/a.wfx --texture 0=@t.png --shape cube --camera 0,0,5 --target 0,0,0 --set light.ambient=0.5,0.25,1 --set light.diffuse=0,0,0";
    folder.write("Shaders/Pixel/arbfp1/Combiners_Mod.bls", bls(&[b"!!ARBfp1.0\nEND"]));
    assert_has(&folder.try_open(line).unwrap().1.concat(), &["OpenGL assembly text", "stand-in"]);
    assert_near(middle(&folder.draw(line)), [100.0, 25.0, 40.0], 1.0, "the stand-ins");

    let fetch = [
        vec![31, 1 << 31, dest(TEXTURE, 0, 3)],
        vec![31, 1 << 31, dest(INPUT, 0, 15)],
        vec![31, 1 << 31 | 2 << 27, dest(SAMPLER, 0, 15)],
        vec![66, dest(TEMP, 0, 15), whole(TEXTURE, 0), whole(SAMPLER, 0)],
    ];
    let shade = [
        vec![5, dest(TEMP, 0, 15), source(TEMP, 0, "zyxw"), whole(INPUT, 0)],
        vec![1, dest(COLOR, 0, 15), whole(TEMP, 0)],
    ];
    folder.write("Shaders/Pixel/ps_2_0/COMBINERS_MOD.bls", bls(&[&assemble(PS_2_0, &[&fetch[..], &shade].concat())]));
    assert_near(middle(&folder.draw(line)), [20.0, 25.0, 200.0], 1.0, "the game's pixel shader");
    let fog = "--set fog.enabled=true --set fog.start=0 --set fog.end=0.001  --set fog.color=0.2,0.4,0.6";
    assert_near(middle(&folder.draw(&format!("{line} {fog}"))), [51.0, 102.0, 153.0], 1.0, "in fog");

    let vertex = |color| {
        let place = [
            vec![31, 1 << 31, dest(INPUT, 0, 15)],
            vec![1, dest(TEMP, 0, 15), whole(INPUT, 0)],
            vec![21, dest(TEMP, 0, 7), whole(INPUT, 0), whole(CONST, 31)],
        ];
        assemble(
            0xFFFE_0200,
            &[&place[..], &[vec![20, dest(4, 0, 15), whole(TEMP, 0), whole(CONST, 2)], vec![1, dest(5, 0, 15), color]]]
                .concat(),
        )
    };
    folder.write(
        "Shaders/Vertex/vs_2_0/Diffuse_Proj_Proj.bls",
        bls(&[&vertex(whole(CONST, 28)), &vertex(source(CONST, 11, "zxyw"))]),
    );
    assert_near(middle(&folder.draw(line)), [40.0, 50.0, 50.0], 1.0, "lit, by the ambient in c11");
    assert_near(
        middle(&folder.draw(&format!("{line} --set material.lighting=false"))),
        [40.0, 100.0, 200.0],
        1.0,
        "unlit",
    );
}
