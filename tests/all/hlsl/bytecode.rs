//! Programs assembled here token by token, from the format's description.

use super::*;

pub const PS_2_0: u32 = 0xFFFF_0200;
pub const TEMP: u32 = 0;
pub const INPUT: u32 = 1;
pub const CONST: u32 = 2;
pub const TEXTURE: u32 = 3;
pub const COLOR: u32 = 8;
pub const SAMPLER: u32 = 10;

fn register(kind: u32, number: u32) -> u32 {
    1 << 31 | (kind & 7) << 28 | (kind >> 3) << 11 | number
}

pub fn dest(kind: u32, number: u32, mask: u32) -> u32 {
    register(kind, number) | mask << 16
}

/// `swizzle` is four letters.
pub fn source(kind: u32, number: u32, swizzle: &str) -> u32 {
    register(kind, number)
        | swizzle.chars().rev().fold(0, |bits, lane| bits << 2 | "xyzw".find(lane).unwrap() as u32) << 16
}

pub fn whole(kind: u32, number: u32) -> u32 {
    source(kind, number, "xyzw")
}

pub fn def(number: u32, values: [f32; 4]) -> Vec<u32> {
    [81, dest(CONST, number, 15)].into_iter().chain(values.map(f32::to_bits)).collect()
}

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Each instruction is its first token and its operands. A comment has its length already.
pub fn assemble(version: u32, instructions: &[Vec<u32>]) -> Vec<u8> {
    let sized = |words: &Vec<u32>| {
        let length = if version >> 8 & 255 > 1 && words[0] & 0xFFFF != 0xFFFE { words.len() as u32 - 1 } else { 0 };
        [&[words[0] | length << 24], &words[1..]].concat()
    };
    bytes(&[vec![version], instructions.iter().flat_map(sized).collect(), vec![0xFFFF]].concat())
}

fn draws(version: u32, instructions: &[Vec<u32>], flags: &str, expected: [f32; 3]) -> String {
    let folder = folder();
    folder.write("program.bin", assemble(version, instructions));
    folder.solid("t.png", [204, 102, 51, 255]);
    assert_near(middle(&folder.draw(&format!("@program.bin {flags}"))), expected.map(|it| it * 255.0), 1.0, flags);
    folder.run(0, "translate program.bin --to asm")
}

#[test]
fn shader_model_1_has_its_modifiers_and_pairs() {
    let listing = draws(
        0xFFFF_0101,
        &[
            def(0, [0.5, 0.25, 4.0, 0.1]),
            vec![66, dest(TEXTURE, 0, 15)],
            vec![1, dest(TEMP, 0, 15), whole(CONST, 0)],
            // The pair reads r0 before either half writes it, and the constant 4 counts as 1.
            vec![5, dest(TEMP, 0, 7) | 15 << 24, whole(TEXTURE, 0) | 6 << 24, whole(TEMP, 0)],
            vec![1 | 1 << 30, dest(TEMP, 0, 8), source(TEMP, 0, "zzzz")],
            vec![4, dest(TEMP, 0, 7), source(TEMP, 0, "wwww") | 2 << 24, whole(TEXTURE, 0), whole(TEMP, 0)],
        ],
        "--texture 0=@t.png",
        [0.05 + 0.4, 0.075 + 0.2, 0.4 + 0.1],
    );
    assert_has(
        &listing,
        &[
            "ps_1_1",
            "tex t0",
            "mul_d2 r0.xyz, 1-t0, r0",
            "+mov r0.w, r0.z",
            "r0_bias.w",
            "4 instruction slots used (1 texture, 3 arithmetic)",
        ],
    );
    let phases = [
        vec![64, dest(TEMP, 1, 7), whole(TEXTURE, 0)],
        vec![0xFFFD],
        vec![66, dest(TEMP, 2, 15), whole(TEMP, 1)],
        vec![1, dest(TEMP, 0, 15) | 1 << 24, whole(TEMP, 2) | 4 << 24],
    ];
    assert_has(
        &draws(0xFFFF_0104, &phases, "--texture 2=@t.png", [1.0, 0.0, 0.0]),
        &["texcrd r1.xyz, t0", "phase", "mov_x2 r0, r2_bx2"],
    );
}

#[test]
fn shader_model_3_has_loops_calls_and_predicates() {
    let (label, predicate) = (whole(18, 0), source(19, 0, "xyzw"));
    let listing = draws(
        0xFFFF_0300,
        &[
            def(0, [0.0, 0.125, 0.3, 1.0]),
            vec![48, dest(7, 0, 15), 9, 0, 1, 0],
            vec![1, dest(TEMP, 0, 15), source(CONST, 0, "xxxx")],
            vec![38, whole(7, 0)],
            vec![25, label],
            vec![45 | 1 << 16, source(TEMP, 0, "xxxx"), source(CONST, 0, "zzzz")],
            vec![39],
            vec![94 | 4 << 16, dest(19, 0, 15), whole(TEMP, 0), source(CONST, 0, "zzyz")],
            vec![2 | 1 << 28, dest(TEMP, 0, 15), predicate, whole(TEMP, 0), whole(CONST, 5) | 12 << 24],
            vec![1, dest(COLOR, 0, 15), whole(TEMP, 0) | 11 << 24],
            vec![28],
            vec![30, label],
            vec![2, dest(TEMP, 0, 5), whole(TEMP, 0), source(CONST, 0, "yyyy")],
            vec![28],
        ],
        "--set c5=1,-0.5,1,0",
        [0.375, 0.5, 0.375],
    );
    assert_has(
        &listing,
        &["    rep i0\n      call l0\n      break_gt r0.x, c0.z\n    endrep", "(p0) add r0, r0, -c5_abs", "setp_lt p0"],
    );
}

#[test]
fn a_vertex_shader_indexes_its_constants_and_clamps_its_colours() {
    let folder = folder();
    let vertex = [
        vec![31, 1 << 31, dest(INPUT, 0, 15)],
        def(0, [1.9, 0.0, 0.0, 0.0]),
        def(2, [4.0, 0.25, -1.0, 1.0]),
        vec![1, dest(3, 0, 1), source(CONST, 0, "xxxx")],
        vec![1, dest(4, 0, 15), whole(INPUT, 0)],
        vec![1, dest(5, 0, 15), whole(CONST, 1) | 1 << 13],
    ];
    folder.write("a.vso", assemble(0xFFFE_0101, &vertex));
    let pixel = [
        vec![31, 1 << 31, dest(INPUT, 0, 15)],
        def(0, [0.5; 4]),
        vec![4, dest(TEMP, 0, 15), whole(INPUT, 0), whole(CONST, 0), source(INPUT, 0, "yyyy")],
        vec![1, dest(COLOR, 0, 15), whole(TEMP, 0)],
    ];
    folder.write("a.pso", assemble(PS_2_0, &pixel));
    assert_near(middle(&folder.draw("@a.pso @a.vso")), [191.25, 95.6, 63.75], 1.0, "c2, clamped");
    assert_has(&folder.run(0, "translate a.vso --to asm"), &["dcl_position v0", "mov oD0, c1[a0.x]"]);
}

#[test]
fn a_cut_or_changed_program_is_an_error_with_an_offset_or_else_translates() {
    let folder = folder();
    folder.write("a.hlsl", "float2x2 m = {1, 2, 3, 4}; sampler s; float4 main(float2 uv : TEXCOORD) : COLOR { return tex2D(s, mul(uv, m)); }");
    folder.run(0, "fxc a.hlsl /Fo a.pso");
    let good = folder.read("a.pso");
    for length in (0..good.len()).step_by(3) {
        folder.write("b.pso", &good[..length]);
        assert_has(&folder.error("@b.pso"), &["b.pso at offset 0x"]);
    }
    for at in 0..good.len() {
        folder.write("b.pso", [&good[..at], &[good[at] ^ [0xFF, 0x13, 0x40][at % 3]], &good[at + 1..]].concat());
        assert!(folder.try_open("@b.pso").err().is_none_or(|error| error.to_string().contains("b.pso")), "byte {at}");
    }
    for instruction in [vec![1, dest(SAMPLER, 0, 15), whole(CONST, 0)], vec![81, dest(SAMPLER, 0, 15), 0, 0, 0, 0]] {
        folder.write("b.pso", assemble(PS_2_0, &[instruction]));
        assert_has(&folder.error("@b.pso"), &["b.pso at offset 0x8", "cannot write to a sampler"]);
    }
    folder.write("c.pso", b"DXBC0123456789abcdef");
    assert_has(&folder.error("@c.pso"), &["Direct3D 10"]);
}

#[test]
#[ignore = "needs SLICELIGHT_SAMPLES"]
fn fxcs_own_bytecode_draws_its_colour_and_lists_as_fxc_lists_it() {
    let (folder, compiled) = (folder(), listed(&samples().join("hlsl/reference"), "pso"));
    assert!(compiled.len() > 14);
    for path in compiled {
        let ours = folder.command(&format!("translate '{}' --to asm", path.display())).output().unwrap().stdout;
        let body = |text: &str| {
            text.lines()
                .skip_while(|line| !line.starts_with("    ps_"))
                .map(str::trim_end)
                .collect::<Vec<_>>()
                .join("\n")
        };
        let theirs = std::fs::read_to_string(path.with_extension("asm")).unwrap();
        assert_eq!(body(str::from_utf8(&ours).unwrap()).trim_end(), body(&theirs).trim_end());
        let source = data(path.with_extension("hlsl").file_name().unwrap().to_str().unwrap());
        if source.exists() {
            assert_near(middle(&folder.draw(&format!("'{}'", path.display()))), stated(&source), 1.0, &theirs);
        }
    }
}
