//! Random programs, worked out as they are written, against our bytecode on the interpreter.

use std::path::Path;
use std::sync::Arc;

use glam::Vec4;
use slicelight::codecs::bytes::{Bytes, Endian};
use slicelight::files::Files;
use slicelight::shader::d3d9::bytecode::{File, IDENTITY, Opcode, Semantic, Shader};
use slicelight::shader::d3d9::{Machine, Simple};
use slicelight::shader::hlsl::{Hlsl, Options};

use crate::random::{Random, seeds};

/// Four variables, two inputs and two uniforms.
const NAMES: [&str; 8] = ["a", "b", "c", "d", "p", "q", "U", "V"];

type Values = [Vec4; 8];

fn texel(at: Vec4) -> Vec4 {
    (Vec4::new(0.3, 0.5, -0.4, 0.7) * at.x + Vec4::new(-0.6, 0.2, 0.5, 0.1) * at.y).map(f32::sin)
}

struct Writer {
    random: Random,
    has_textures: bool,
    has_loops: bool,
    /// Whether rounding could decide a test or swamp a result.
    fragile: bool,
}

impl Writer {
    fn below(&mut self, count: usize) -> usize {
        self.random.below(count)
    }

    fn number(&mut self) -> f32 {
        [0.0, 1.0, -1.0, 0.5, 2.0, self.below(2000) as f32 / 1000.0 - 1.0][self.below(8).min(5)]
    }

    /// An expression of `size` floats. Only that many lanes of its value count.
    fn expr(&mut self, values: &Values, size: usize, depth: usize) -> (String, Vec4) {
        if depth == 0 || self.below(5) == 0 {
            let (name, style) = (self.below(10), self.below(3));
            let lanes: [usize; 4] = [[0, 1, 2, 3], [self.below(4); 4], std::array::from_fn(|_| self.below(4))][style];
            let Some(value) = values.get(name) else {
                let numbers = [0; 4].map(|_| self.number());
                let value = Vec4::from_array(lanes.map(|lane| numbers[lane]));
                return (
                    format!(
                        "float{size}({})",
                        Vec::from_iter((0..size).map(|at| format!("{:?}", value[at]))).join(", ")
                    ),
                    value,
                );
            };
            let letters: String = lanes[..size].iter().map(|lane| ['x', 'y', 'z', 'w'][*lane]).collect();
            return (format!("{}.{letters}", NAMES[name]), Vec4::from_array(lanes.map(|lane| value[lane])));
        }
        let kind = self.below(17);
        let inner = match kind {
            11 => 1 + self.below(4),
            12 => 2,
            _ => size,
        };
        let [(x, a), (y, b), (z, c)] = [0; 3].map(|_| self.expr(values, inner, depth - 1));
        let near = |a: Vec4, b: Vec4| (0..inner).any(|at| (a[at] - b[at]).abs() < 2e-3);
        let (text, value) = match kind {
            0 | 1 => (format!("({x} + {y})"), a + b),
            2 => (format!("({x} - {y})"), a - b),
            3 | 4 => (format!("({x} * {y})"), a * b),
            5 => (format!("lerp({x}, {y}, {z})"), a + (b - a) * c),
            6 => (format!("saturate({x})"), a.clamp(Vec4::ZERO, Vec4::ONE)),
            7 => (format!("-abs({x})"), -a.abs()),
            8 => (format!("max({x}, -{y})").replace("--", "- -"), a.max(-b)),
            9 => {
                self.fragile |= near(a, b);
                (format!("({x} < {y} ? {z} : {x})"), Vec4::select(a.cmplt(b), c, a))
            }
            10 => (format!("({x} / (1 + {y} * {y}))"), a / (1.0 + b * b)),
            11 => (format!("((float{size})dot({x}, {y}))"), Vec4::splat((0..inner).map(|at| a[at] * b[at]).sum())),
            12 if self.has_textures => (format!("((float{size})tex2D(T, {x}))"), texel(a)),
            12 => (format!("((float{size})length({x}))"), Vec4::splat(a.truncate().truncate().length())),
            13 => (format!("sin({x})"), a.map(f32::sin)),
            14 => {
                self.fragile |= near(a, a.round());
                (format!("floor({x})"), a.floor())
            }
            15 => (format!("(1 - {x})"), 1.0 - a),
            _ => (format!("({x} * 0.25 + {y} * 0.75)"), a * 0.25 + b * 0.75),
        };
        self.fragile |= (0..size).any(|at| value[at].abs() > 30.0);
        (text, value)
    }

    /// A loop of 3 iterations, or of fewer if it has a `break`. Its body is written again for each, with the same choices.
    fn repeat(&mut self, values: &mut Values, depth: usize) -> String {
        let i = format!("i{}", self.below(1 << 30));
        let head = ["int # = 0; # < 3; #++", "int # = 0; # < N; #++", "int # = N; # >= 1; #--"][self.below(3)];
        let (has_break, target, seed) = (self.below(3) == 0, self.below(4), self.below(1 << 30) as u64);
        let (mut body, mut kept) = (String::new(), None);
        for iteration in 0..3 {
            self.random = Random(seed);
            values[target].y += 0.25 * if head.ends_with("--") { 3 - iteration } else { iteration } as f32;
            body = format!("{}.y += 0.25 * {i}; {}", NAMES[target], self.statement(values, depth - 1));
            if has_break {
                self.fragile |= (values[target].x - 0.3).abs() < 2e-3;
                kept = kept.or((values[target].x > 0.3).then_some(*values));
                body += &format!("if ({}.x > 0.3) break;", NAMES[target]);
            }
            body += &self.statement(values, 0);
        }
        *values = kept.unwrap_or(*values);
        format!("for ({}) {{ {body} }}", head.replace('#', &i))
    }

    fn statement(&mut self, values: &mut Values, depth: usize) -> String {
        if depth > 0 && self.has_loops && self.below(5) == 0 {
            return self.repeat(values, depth);
        }
        if depth > 0 && self.below(4) == 0 {
            let [(x, a), (y, b)] = [0; 2].map(|_| self.expr(values, 1, 1));
            self.fragile |= a.x.abs() < 2e-3 || (b.x - 0.3).abs() < 2e-3;
            let (join, holds) = [("&&", a.x > 0.0 && b.x <= 0.3), ("||", a.x > 0.0 || b.x <= 0.3)][self.below(2)];
            let mut sides = [*values; 2];
            let [then, other] = [0, 1].map(|side| self.statement(&mut sides[side], depth - 1));
            *values = sides[usize::from(!holds)];
            let attribute = ["", "[branch]"][self.below(2)];
            return format!("{attribute} if ({x} > 0 {join} {y} <= 0.3) {{ {then} }} else {{ {other} }}");
        }
        let (target, first) = (self.below(4), self.below(4) * self.below(2));
        let lanes: Vec<_> = (0..1 + self.below(4)).map(|at| (first + at) % 4).collect();
        let (text, value) = self.expr(values, lanes.len(), 2);
        lanes.iter().enumerate().for_each(|(at, lane)| values[target][*lane] = value[at]);
        format!(
            "{}.{} = {text};",
            NAMES[target],
            lanes.iter().map(|lane| ['x', 'y', 'z', 'w'][*lane]).collect::<String>()
        )
    }
}

/// What Direct3D 9 asks of an instruction's operands.
fn assert_legal(shader: &Shader, source: &str) {
    for instruction in shader.instructions.iter().filter(|it| it.opcode != Opcode::SinCos) {
        for (at, operand) in instruction.sources.iter().enumerate() {
            let rival = instruction.sources[..at]
                .iter()
                .any(|it| it.register.file == operand.register.file && it.register != operand.register);
            let few = operand.swizzle == [operand.swizzle[0]; 4]
                || [IDENTITY, [1, 2, 0, 3], [2, 0, 1, 3], [3, 2, 1, 0]].contains(&operand.swizzle);
            let is_plain = operand.swizzle == IDENTITY && !operand.negated && operand.register.file != File::Const;
            assert!(!rival || operand.register.file == File::Temp, "ports of {instruction:?} in {source}");
            assert!(
                !shader.profile.is_plain_ps_2() || if instruction.opcode.is_fetch() { is_plain } else { few },
                "{instruction:?} in {source}"
            );
        }
    }
}

#[test]
fn compiled_programs_give_what_their_source_says() {
    let mut compared = 0;
    for seed in 0..seeds(400) {
        let (profile, output) =
            [("ps_2_0", "COLOR"), ("ps_3_0", "COLOR"), ("vs_2_0", "POSITION"), ("ps_2_0", "COLOR")][seed as usize % 4];
        let (has_textures, has_loops) = (output == "COLOR", profile != "ps_2_0");
        let mut writer = Writer { random: Random(seed), has_textures, has_loops, fragile: false };
        let given = [0; 4].map(|_| Vec4::from_array([0; 4].map(|_| writer.below(2000) as f32 / 997.0 - 1.0)));
        let mut values = std::array::from_fn(|at| given[at % 4]);
        let body: Vec<_> = (0..2 + writer.below(7)).map(|_| writer.statement(&mut values, 2)).collect();
        let source = format!(
            "float4 U, V; int N; sampler T;\nfloat4 main(float4 p : TEXCOORD0, float4 q : TEXCOORD1) : {output} {{\nfloat4 a = p, b = q, c = U, d = V;\n{}\nreturn a + b * c - d.wzxy; }}\ntechnique t {{ pass {{ {}Shader = compile {profile} main(); }} }}",
            body.join("\n"),
            if has_textures { "Pixel" } else { "Vertex" }
        );
        let hlsl =
            Arc::new(Hlsl::open(&Files::default(), Path::new("a.hlsl"), source.clone(), Options::default()).unwrap());
        // As a part of its effect it has a preshader, which a file of one program cannot hold.
        let in_effect = seed % 3 == 0;
        let entry =
            if in_effect { hlsl.effect.programs[0].clone() } else { hlsl.entry("main", profile.parse().unwrap()) };
        let mut shader = hlsl.count(&entry).unwrap_or_else(|error| panic!("{error} in {source}")).shader;
        if !in_effect {
            let bytes = shader.to_bytes();
            let file = Bytes { path: Path::new("a.pso"), data: &bytes, endian: Endian::Little };
            shader = Shader::read(file, 0..bytes.len()).unwrap();
        }
        assert_legal(&shader, &source);

        let mut machine = Machine::default();
        for constant in shader.all_constants() {
            let value =
                if constant.name == "N" { Vec4::splat(3.0) } else { given[2 + usize::from(constant.name == "V")] };
            machine.set(constant, &value.to_array());
        }
        let inputs = [0, 1].map(|index| (Semantic::new("TEXCOORD", index), given[index as usize])).into();
        let found = machine.run(&Simple::new(&shader).unwrap(), &inputs, &|_, at| texel(at)).unwrap()
            [&Semantic::new(output, 0)];
        let [a, b, c, d, ..] = values;
        let expected = a + b * c - Vec4::new(d.w, d.z, d.x, d.y);
        assert!(
            writer.fragile || found.abs_diff_eq(expected, 2e-3),
            "seed {seed}, {profile}: {found} for {expected} in\n{source}"
        );
        compared += usize::from(!writer.fragile);
    }
    assert!(compared > 150, "only {compared} programs were compared");
}
