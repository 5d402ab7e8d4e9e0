//! Bytecode to WGSL: a variable for each register, and a statement for each instruction.

use std::collections::{BTreeMap, BTreeSet};

use super::bytecode::{
    Base, Constant, Dest, File, Instruction, Modifier, Numeric, Opcode, Operand, Register, Shader, lanes,
};
use super::simplify::SCRATCH;
use super::{Module, SamplerUse, Simple, StageBody, Uniform, vector};
use crate::diag::Result;

const UNIFORM_FILES: [(File, &str); 4] =
    [(File::Const, "c"), (File::Int, "i"), (File::Bool, "b"), (File::Parameter, "pre")];

struct Lowering<'a> {
    module: &'a mut Module,
    /// The registers that are variables. The others are uniforms.
    variables: BTreeMap<Register, String>,
    /// The array that holds each kind of uniform, and its length.
    arrays: BTreeMap<File, (String, u32)>,
    samplers: BTreeMap<u32, (String, SamplerUse)>,
    /// A vertex shader has no gradients.
    pixel: bool,
}

impl Module {
    /// Adds a program. A register that its constant table does not name is a uniform of its own name, such as `c3`.
    pub fn add_bytecode(&mut self, shader: &Shader) -> Result<StageBody> {
        let program = Simple::new(shader)?;
        let named: BTreeSet<_> = program.instructions.iter().flat_map(Instruction::registers).collect();
        let written: BTreeSet<_> = program.instructions.iter().filter_map(|it| Some(it.dest?.register)).collect();
        let is_uniform =
            |it: &Register| UNIFORM_FILES.iter().any(|(file, _)| *file == it.file) && !written.contains(it);
        let signals = program.inputs.iter().chain(&program.outputs).map(|(_, register, _)| register);
        let held: BTreeSet<_> =
            named.iter().filter(|it| !is_uniform(it) && it.file != File::Sampler).chain(signals).collect();
        let mut variables = BTreeMap::new();
        for &register in held {
            let name = if register.file == File::Temp && register.index >= SCRATCH {
                format!("tmp{}", variables.len())
            } else {
                register.to_string()
            };
            variables.insert(register, self.local(&name, &mut 0, |name| variables.values().any(|taken| taken == name)));
        }
        let mut constants: Vec<_> = shader.all_constants().cloned().collect();
        constants.extend(unnamed(&program, shader, named.into_iter().filter(is_uniform)));
        let (pixel, arrays) = (shader.profile.pixel, self.add_constants(&constants, shader.profile.pixel));
        let samplers = program.samplers.iter().map(|(&index, &dimension)| {
            let holder = constants.iter().find(|constant| constant.holds(File::Sampler.at(index)));
            let (name, element) =
                holder.map_or((format!("s{index}"), 0), |it| (it.name.clone(), index - it.register.index));
            let (name, element) = (name.trim_start_matches('$').into(), element as usize);
            let wanted =
                SamplerUse { name, element, texture: None, dimension, register: Some(index), binding: String::new() };
            (index, (self.sampler(wanted.clone()), wanted))
        });
        let mut lowering = Lowering { samplers: samplers.collect(), module: self, variables, arrays, pixel };

        let mut lines: Vec<_> = lowering.variables.values().map(|name| format!("var {name}: vec4f;")).collect();
        for (semantic, register, mask) in &program.inputs {
            lines.push(assign(
                &lowering.variables[register],
                *mask,
                &format!("{}{}", lowering.module.input(*semantic), letters(lanes(*mask))),
            ));
        }
        let mut depth = 0_usize;
        for instruction in &program.instructions {
            let statement = lowering.statement(instruction, depth);
            depth = depth.saturating_sub(usize::from(statement.starts_with('}')));
            lines.push(format!("{}{statement}", "    ".repeat(depth)));
            depth += usize::from(statement.ends_with('{'));
        }
        let (mut inputs, mut outputs, mut values) = (BTreeSet::new(), BTreeMap::new(), BTreeMap::new());
        inputs.extend(program.inputs.iter().map(|(semantic, ..)| *semantic));
        for (semantic, register, mask) in &program.outputs {
            outputs.insert(*semantic, *mask);
            values.insert(*semantic, &lowering.variables[register]);
        }
        let body = lines.into_iter().map(|line| (format!("    {line}"), None)).collect();
        Ok(StageBody {
            profile: shader.profile,
            inputs: Vec::from_iter(inputs),
            outputs: Vec::from_iter(outputs),
            body,
            values: values.into_values().map(|value| (value.clone(), None)).collect(),
        })
    }

    fn add_constants(&mut self, constants: &[Constant], pixel: bool) -> BTreeMap<File, (String, u32)> {
        let mut arrays = BTreeMap::new();
        for (file, suffix) in UNIFORM_FILES {
            let of_file = constants.iter().filter(|constant| constant.register.file == file);
            let Some(length) = of_file.clone().map(|it| it.register.index + it.count).max().filter(|end| *end > 0)
            else {
                continue;
            };
            let name = format!("{}s_{suffix}", if pixel { 'p' } else { 'v' });
            let (array, first) = self.member(&name, &format!("array<vec4f, {length}>"), 4 * length as usize);
            for constant in of_file {
                let place = |register: u32, lane: u8| first + 4 * register as usize + usize::from(lane);
                let cells: Vec<_> =
                    constant.cells().map(|(number, register, lane)| (number, place(register, lane))).collect();
                // A loop's count, start and step.
                let steps =
                    (0..constant.count).map(|at| place(constant.register.index + at, 2)).filter(|_| file == File::Int);
                self.ones.extend(steps.filter(|step| cells.iter().all(|(_, cell)| cell != step)));
                let name = constant.name.trim_start_matches('$').into();
                self.uniforms.push(Uniform {
                    name,
                    ty: constant.ty.clone(),
                    cells,
                    default: constant.default.clone(),
                    column_vectors: false,
                });
            }
            arrays.insert(file, (array, length));
        }
        arrays
    }
}

/// Constants for the registers that the table lacks. An index may reach any from its base to the profile's last.
fn unnamed(program: &Simple, shader: &Shader, read: impl Iterator<Item = Register>) -> Vec<Constant> {
    let lacks = |register: &Register| !shader.all_constants().any(|constant| constant.holds(*register));
    let indexed = program.instructions.iter().flat_map(|it| &it.sources).filter(|source| source.relative.is_some());
    let base =
        indexed.map(|source| source.register).filter(|it| it.file == File::Const && shader.constants.is_empty()).min();
    let reached =
        base.into_iter().flat_map(|base| (base.index..shader.profile.constants() as u32).map(|at| File::Const.at(at)));
    let constant = |register: Register| {
        let ty =
            if register.file == File::Bool { Numeric::vector(Base::Bool, 1) } else { Numeric::vector(Base::Float, 4) };
        let name = format!("{}{register}", if shader.profile.pixel { "" } else { "vs_" });
        Constant { name, register, count: 1, ty: ty.into(), default: Vec::new() }
    };
    read.chain(reached).filter(lacks).collect::<BTreeSet<_>>().into_iter().map(constant).collect()
}

/// A swizzle; nothing if it changes nothing.
fn letters(lanes: impl Iterator<Item = usize>) -> String {
    let letters: String = lanes.map(|lane| ['x', 'y', 'z', 'w'][lane]).collect();
    if letters == "xyzw" { String::new() } else { format!(".{letters}") }
}

/// Stores `value`, which has a number for each lane of `mask`. WGSL cannot assign to a swizzle.
fn assign(variable: &str, mask: u8, value: &str) -> String {
    let (first, count) = (mask.trailing_zeros() as usize, mask.count_ones() as usize);
    let kept = |range: std::ops::Range<usize>| (!range.is_empty()).then(|| format!("{variable}{}", letters(range)));
    if count == 1 || count == 4 {
        format!("{variable}{} = {value};", letters(lanes(mask)))
    } else if mask >> first == (1 << count) - 1 {
        let parts: Vec<_> =
            [kept(0..first), Some(value.into()), kept(first + count..4)].into_iter().flatten().collect();
        format!("{variable} = vec4f({});", parts.join(", "))
    } else {
        let spread = (0..4).map(|lane| lanes(mask).position(|written| written == lane).unwrap_or(0));
        let chosen: Vec<_> = (0..4).map(|lane| (mask >> lane & 1 == 1).to_string()).collect();
        format!("{variable} = select({variable}, ({value}){}, vec4({}));", letters(spread), chosen.join(", "))
    }
}

impl Lowering<'_> {
    fn index(&self, register: Register, (index, lane): (Register, u8)) -> String {
        format!("i32(round({}{})) + {}", self.register(index, None), letters([lane.into()].into_iter()), register.index)
    }

    fn register(&self, register: Register, relative: Option<(Register, u8)>) -> String {
        let array = self.arrays.get(&register.file);
        let Some(relative) = relative else {
            let uniform = array
                .filter(|(_, length)| register.index < *length)
                .map(|(array, _)| format!("{array}[{}]", register.index));
            return self.variables.get(&register).cloned().or(uniform).unwrap_or("vec4f()".into());
        };
        let index = self.index(register, relative);
        let uniform = array.map(|(array, length)| format!("{array}[{index}] * f32(u32({index}) < {length})"));
        let held = self.variables.iter().filter(|(other, _)| other.file == register.file);
        let terms = held.map(|(other, name)| format!("select(vec4f(), {name}, {index} == {})", other.index));
        format!(
            "({})",
            uniform.into_iter().chain(terms).reduce(|sum, term| format!("{sum} + {term}")).unwrap_or("vec4f()".into())
        )
    }

    fn read(&self, operand: &Operand, mask: u8) -> String {
        let swizzle = letters(lanes(mask).map(|lane| operand.swizzle[lane].into()));
        let value = self.register(operand.register, operand.relative) + &swizzle;
        let value = if operand.modifier == Modifier::Abs { format!("abs({value})") } else { value };
        if operand.negated { format!("-{value}") } else { value }
    }

    fn statement(&mut self, instruction: &Instruction, depth: usize) -> String {
        let source = |at: usize, mask| self.read(&instruction.sources[at], mask);
        let repeat = |count: String| {
            format!("for (var d3d_n{depth} = 0.0; d3d_n{depth} < min({count}, 255.0); d3d_n{depth} += 1.0) {{")
        };
        match (instruction.opcode, instruction.dest) {
            (Opcode::If, _) => format!("if {} != 0.0 {{", source(0, 1)),
            (Opcode::Else, _) => "} else {".into(),
            (Opcode::Break, _) => "break;".into(),
            (Opcode::Rep, _) => repeat(source(0, 1)),
            (Opcode::Loop, _) => {
                let counter = self.variables.get(&File::Loop.at(0)).map_or("aL", String::as_str);
                format!(
                    "{} let {counter} = vec4f({} + d3d_n{depth} * {}); {{",
                    repeat(source(1, 1)),
                    source(1, 2),
                    source(1, 4)
                )
            }
            (Opcode::EndLoop, _) => "}}".into(),
            (Opcode::TexKill, _) => format!("if any({} < vec4f()) {{ discard; }}", source(0, 15)),
            (_, None) => "}".into(),
            (_, Some(dest @ Dest { register, mask, saturate, relative, .. })) => {
                let value = self.value(instruction, mask);
                let value = if saturate { format!("saturate({value})") } else { value };
                let Some(relative) = relative else { return assign(&self.variables[&register], mask, &value) };
                let (index, held) =
                    (self.index(register, relative), self.variables.iter().filter(|it| it.0.file == register.file));
                held.map(|(other, name)| {
                    format!("if {index} == {} {{ {} }} ", other.index, assign(name, dest.mask, &value))
                })
                .fold(";".into(), |all, one| all + &one)
            }
        }
    }

    /// The instruction's result, with a number for each lane of `mask`.
    fn value(&mut self, instruction: &Instruction, mask: u8) -> String {
        use Opcode::*;
        let (opcode, size) = (instruction.opcode, mask.count_ones() as usize);
        // The lanes that it reads, and whether it gives one number, four, or one for each lane.
        let (read, given) = match opcode {
            Rcp | Rsq | Exp | Log | Pow => (8, 1),
            Dp2Add => (3, 1),
            Dp3 => (7, 1),
            Dp4 => (15, 1),
            SinCos => (8, 4),
            Crs => (7, 4),
            Def | DefI | DefB | Dst | Nrm | Lit | Tex | TexLdd | TexLdl => (15, 4),
            _ => (mask, size),
        };
        let [a, b, c] =
            [0, 1, 2].map(|at| instruction.sources.get(at).map(|source| self.read(source, read)).unwrap_or_default());
        let part = |at: usize, mask| self.read(&instruction.sources[at], mask);
        let (ty, width) = (vector(size), read.count_ones() as usize);
        let legacy = self.module.legacy_multiply;
        let value = match opcode {
            Def | DefI | DefB => {
                let number = |value: f32| {
                    format!("{:?}", if value.is_nan() { 0.0 } else { value.clamp(-3.402_823e38, 3.402_823e38) })
                };
                format!("vec4f({})", instruction.values().map(number).join(", "))
            }
            Add => format!("{a} + {b}"),
            Div => format!("{a} / {b}"),
            Mul | Mad | Dp2Add | Dp3 | Dp4 => {
                let added = match opcode {
                    Mad => format!(" + {c}"),
                    Dp2Add => format!(" + {}", part(2, 8)),
                    _ => String::new(),
                };
                let product = match (opcode, legacy.then(|| self.module.legacy_product(width, &a, &b))) {
                    (Mul | Mad, legacy) => legacy.unwrap_or(format!("{a} * {b}")),
                    (_, Some(legacy)) => format!("dot({legacy}, {}(1.0))", vector(width)),
                    (_, None) => format!("dot({a}, {b})"),
                };
                product + &added
            }
            Lrp => format!("mix({c}, {b}, {a})"),
            Rcp => self.module.finite(1, &format!("1.0 / {a}")),
            Rsq => self.module.finite(1, &format!("inverseSqrt(abs({a}))")),
            Log => self.module.finite(1, &format!("log2(abs({a}))")),
            Nrm => {
                let scale = format!("inverseSqrt(dot({0}, {0}))", part(0, 7));
                format!("({a} * {})", self.module.finite(1, &scale))
            }
            Pow => self.module.power(1, &a, &b),
            Lit => {
                let arguments = format!("{}, {}, clamp({}, -128.0, 128.0)", part(0, 1), part(0, 2), part(0, 8));
                self.module.lit(&arguments)
            }
            Exp => format!("exp2({a})"),
            Frc => format!("fract({a})"),
            Sgn => format!("sign({a})"),
            Mova => format!("floor({a} + 0.5)"),
            Dsx | Dsy if !self.pixel => format!("{ty}()"),
            Dsx => format!("dpdx({a})"),
            Dsy => format!("dpdy({a})"),
            Abs | Sin | Cos | Asin | Acos | Atan => format!("{}({a})", opcode.name()),
            Min | Max | Atan2 => format!("{}({a}, {b})", opcode.name()),
            Slt => format!("{ty}({a} < {b})"),
            Sge => format!("{ty}({a} >= {b})"),
            Cmp => format!("select({c}, {b}, {a} >= {ty}())"),
            Dst => format!("vec4f(1.0, {} * {}, {}, {})", part(0, 2), part(1, 2), part(0, 4), part(1, 8)),
            Crs => format!("vec4f(cross({a}, {b}), 0.0)"),
            SinCos => format!("vec4f(cos({a}), sin({a}), 0.0, 0.0)"),
            Tex | TexLdd | TexLdl => self.fetch(instruction),
            _ => a,
        };
        match given {
            1 if size > 1 => format!("{ty}({value})"),
            4 => value + &letters(lanes(mask)),
            _ => value,
        }
    }

    fn fetch(&mut self, instruction: &Instruction) -> String {
        let sampler = instruction.sources[1];
        let Some((texture, used)) = self.samplers.get(&sampler.register.index) else { return "vec4f()".into() };
        let mask = if used.dimension.coordinates() == 3 { 7 } else { 3 };
        let part = |at: usize, mask| self.read(&instruction.sources[at], mask);
        let (w, projects) =
            (part(0, 8), instruction.opcode == Opcode::Tex && instruction.control == Instruction::PROJECT);
        let at = if projects { format!("{} / {w}", part(0, mask)) } else { part(0, mask) };
        let texel = match (instruction.opcode, instruction.control) {
            (Opcode::TexLdl, _) => format!("textureSampleLevel({texture}, {at}, {w})"),
            (Opcode::TexLdd, _) => format!("textureSampleGrad({texture}, {at}, {}, {})", part(2, mask), part(3, mask)),
            _ if !self.pixel => format!("textureSampleLevel({texture}, {at}, 0.0)"),

            (_, Instruction::BIAS) => format!("textureSampleBias({texture}, {at}, {w})"),
            _ => format!("textureSample({texture}, {at})"),
        };
        self.module.sampled(used, &at, texel) + &letters(sampler.swizzle.into_iter().map(usize::from))
    }
}
