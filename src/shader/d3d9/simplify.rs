//! Rewrites any program in a core of Shader Model 3: no subroutines, macros, predicates or co-issue, and no modifiers
//! but negation, absolute value and saturation.

use std::collections::{BTreeMap, BTreeSet};

use super::bytecode::{
    Dest, Dimension, File, Instruction, Modifier, Opcode, Operand, Profile, Register, Semantic, Shader, Type,
};
use crate::diag::{Diagnostic, Result};

/// The most instructions once subroutines are inlined, and their deepest nesting.
const MAX_INSTRUCTIONS: usize = 1 << 17;
const MAX_CALLS: usize = 4;

/// Temporaries past any that a token can name. The first holds 0, 1, 0.5 and 2.
pub(super) const SCRATCH: u32 = 2048;

#[derive(Clone, Debug)]
pub struct Simple {
    pub profile: Profile,
    /// The preshader, the definitions, and then the code.
    pub instructions: Vec<Instruction>,
    /// Each with its register and the lanes that it fills.
    pub inputs: Vec<(Semantic, Register, u8)>,
    pub outputs: Vec<(Semantic, Register, u8)>,
    pub samplers: BTreeMap<u32, Dimension>,
}

pub(super) struct Simplifier<'a> {
    pub shader: &'a Shader,
    pub output: Simple,
    /// The scratch registers that the current instruction has taken.
    taken: u32,
    /// The dot products that `texm3x3pad` and its like have gathered.
    pub row: u8,
}

impl Simple {
    pub fn new(shader: &Shader) -> Result<Self> {
        let (profile, declared) = (shader.profile, shader.instructions.iter().filter(|it| it.opcode == Opcode::Dcl));
        let mut instructions = shader.preshader.as_ref().map(|it| it.instructions.clone()).unwrap_or_default();
        instructions.extend(shader.instructions.iter().filter(|it| it.opcode.is_definition()).cloned());
        instructions.push(Instruction::define(File::Temp.at(SCRATCH), [0.0, 1.0, 0.5, 2.0]));
        let mut output = Self { profile, instructions, inputs: vec![], outputs: vec![], samplers: BTreeMap::new() };
        for constant in shader.constants.iter().filter(|constant| constant.register.file == File::Sampler) {
            if let Type::Sampler(Some(dimension @ (Dimension::D3 | Dimension::Cube))) = constant.ty.element() {
                output.samplers.extend((0..constant.count).map(|at| (constant.register.index + at, *dimension)));
            }
        }
        for (Dest { register, mask, .. }, usage) in declared.filter_map(|it| Some((it.dest?, it.words[0]))) {
            match register.file {
                File::Sampler => _ = output.samplers.insert(register.index, Dimension::from_token(usage)),
                File::Input if !profile.pixel || profile.major == 3 => {
                    output.inputs.push((Semantic::from_token(usage), register, mask))
                }
                File::Output => output.outputs.push((Semantic::from_token(usage), register, mask)),
                _ => {}
            }
        }
        let mut simplifier = Simplifier { shader, output, taken: 0, row: 0 };
        simplifier.routine(0, 0)?;
        if profile.is_ps_1() {
            simplifier.emit(
                Opcode::Mov,
                Dest { saturate: true, ..File::Color.at(0).into() },
                [File::Temp.at(0).into()],
            );
        }
        Ok(simplifier.output.with_fixed_registers())
    }

    /// Adds the inputs, outputs and samplers that need no declaration.
    fn with_fixed_registers(mut self) -> Self {
        let named: BTreeSet<_> = self.instructions.iter().flat_map(Instruction::registers).collect();
        let sampled = |index| named.contains(&File::Sampler.at(index));
        self.samplers.retain(|index, _| sampled(*index));
        for register @ Register { file, index } in named.iter().copied() {
            let (usage, index) = match (file, index) {
                _ if self.inputs.iter().chain(&self.outputs).any(|known| known.1 == register) => continue,
                (File::Sampler, _) => {
                    self.samplers.entry(index).or_insert(Dimension::D2);
                    continue;
                }
                (File::Input, _) if self.profile.pixel => ("COLOR", index),
                // Direct3D 8 gave each register its meaning.
                (File::Input, 0..=4) => {
                    (["POSITION", "BLENDWEIGHT", "BLENDINDICES", "NORMAL", "PSIZE"][index as usize], 0)
                }
                (File::Input, 5 | 6) => ("COLOR", index - 5),
                (File::Input, _) => ("TEXCOORD", index - 7),
                (File::Texture | File::Output, _) => ("TEXCOORD", index),
                (File::Attribute | File::Color, _) => ("COLOR", index),
                (File::Raster, 0..=2) => (["POSITION", "FOG", "PSIZE"][index as usize], 0),
                (File::Misc, _) => (if index == 0 { "VPOS" } else { "VFACE" }, 0),
                (File::Depth, _) => ("DEPTH", 0),
                _ => continue,
            };
            let list = if matches!(file, File::Input | File::Texture | File::Misc) {
                &mut self.inputs
            } else {
                &mut self.outputs
            };
            list.push((Semantic::new(usage, index), register, 15));
        }
        self
    }
}

/// One of the numbers in the first scratch register.
pub(super) fn number(value: f32) -> Operand {
    let lane = [0.0, 1.0, 0.5, 2.0].iter().position(|known| *known == value.abs()).unwrap_or(0);
    Operand { negated: value < 0.0, ..Operand::from(File::Temp.at(SCRATCH)).lane(lane as u8) }
}

impl Simplifier<'_> {
    pub fn emit(&mut self, opcode: Opcode, dest: impl Into<Dest>, sources: impl Into<Vec<Operand>>) {
        self.output.instructions.push(Instruction::new(opcode, Some(dest.into()), sources));
    }

    fn flow(&mut self, opcode: Opcode, sources: impl Into<Vec<Operand>>) {
        self.output.instructions.push(Instruction::new(opcode, None, sources));
    }

    fn scratch(&mut self) -> Register {
        self.taken += 1;
        File::Temp.at(SCRATCH + 2 + self.taken)
    }

    /// The result of an instruction, in a scratch register.
    pub fn value(&mut self, opcode: Opcode, sources: impl Into<Vec<Operand>>) -> Operand {
        let register = self.scratch();
        self.emit(opcode, register, sources);
        register.into()
    }

    /// Inlines the instructions from `start` to the end of their routine.
    fn routine(&mut self, start: usize, depth: usize) -> Result<()> {
        use Opcode::*;
        let all = &self.shader.instructions;
        let mut postponed = None;
        for (index, instruction) in
            all.iter().enumerate().skip(start).take_while(|(_, it)| !matches!(it.opcode, Ret | Label))
        {
            let fault = |message: &str| {
                Diagnostic::error(format!("the instruction at offset 0x{:X} {message}", instruction.origin))
            };
            if self.output.instructions.len() > MAX_INSTRUCTIONS || depth > MAX_CALLS {
                return Err(fault("lies in subroutines that are too deep or too long"));
            }
            if postponed.is_none() {
                self.taken = 0;
            }
            let mut instruction = instruction.clone();
            if self.shader.profile.is_ps_1() && self.pixel1(&mut instruction) {
                continue;
            }
            instruction.sources = instruction.sources.iter().map(|source| self.plain(*source)).collect();
            let sources = instruction.sources.clone();
            match (instruction.opcode, instruction.dest) {
                (Nop | Phase | Dcl | Def | DefI | DefB, _) => {}
                (Call | CallNz, _) => {
                    let is_target =
                        |it: &Instruction| it.opcode == Label && it.sources[0].register == sources[0].register;
                    let label =
                        all.iter().position(is_target).ok_or_else(|| fault("calls a label that is not there"))?;
                    sources[1..].iter().for_each(|condition| self.flow(If, [*condition]));
                    self.routine(label + 1, depth + 1)?;
                    sources[1..].iter().for_each(|_| self.flow(EndIf, []));
                }
                (IfC | BreakC | BreakP, _) => {
                    let condition = if sources.len() == 2 { self.compare(&instruction) } else { sources[0] };
                    self.flow(If, [condition]);
                    [Break, EndIf]
                        .into_iter()
                        .filter(|_| instruction.opcode != IfC)
                        .for_each(|opcode| self.flow(opcode, []));
                }
                (TexKill, Some(dest)) => {
                    let tested =
                        Operand::from(dest.register).pick([0, 1, 2, 3].map(|lane| {
                            if dest.mask >> lane & 1 == 1 { lane } else { dest.mask.trailing_zeros() as u8 }
                        }));
                    let skipped = instruction.predicate.map(|predicate| -self.plain(predicate));
                    let tested = skipped.map_or(tested, |skipped| self.value(Cmp, [skipped, number(0.0), tested]));
                    self.flow(TexKill, [tested]);
                }
                (opcode, None) => self.flow(opcode, sources),
                (_, Some(dest)) => {
                    // Two co-issued instructions read their operands before either writes.
                    let paired = all.get(index + 1).is_some_and(|next| next.coissue) && !instruction.coissue;
                    let held = paired.then(|| self.scratch());
                    self.arithmetic(instruction, Dest { register: held.unwrap_or(dest.register), ..dest });
                    let copy =
                        held.map(|held| Instruction::new(Mov, Some(dest.register.masked(dest.mask)), [held.into()]));
                    self.output.instructions.extend(std::mem::replace(&mut postponed, copy));
                }
            }
        }
        Ok(())
    }

    /// The operand with no modifier but the absolute value.
    pub fn plain(&mut self, operand: Operand) -> Operand {
        let bare = Operand { modifier: Modifier::None, negated: false, ..operand };
        let value = match operand.modifier {
            Modifier::None | Modifier::Abs => return operand,
            Modifier::Bias => self.value(Opcode::Add, [bare, number(-0.5)]),
            Modifier::Signed => self.value(Opcode::Mad, [bare, number(2.0), number(-1.0)]),
            Modifier::Complement | Modifier::Not => self.value(Opcode::Add, [-bare, number(1.0)]),
            Modifier::Twice => self.value(Opcode::Add, [bare, bare]),
            Modifier::OverZ | Modifier::OverW => {
                let scale =
                    self.value(Opcode::Rcp, [bare.lane(if operand.modifier == Modifier::OverZ { 2 } else { 3 })]);
                self.value(Opcode::Mul, [bare, scale])
            }
        };
        if operand.negated { -value } else { value }
    }

    /// 1 in each lane where the instruction's comparison holds, and else 0.
    fn compare(&mut self, instruction: &Instruction) -> Operand {
        let [a, b] = [instruction.sources[0], instruction.sources[1]];
        let (opcode, first, second) = match instruction.control {
            1 => (Opcode::Slt, b, a),
            2 | 3 => (Opcode::Sge, a, b),
            6 => (Opcode::Sge, b, a),
            _ => (Opcode::Slt, a, b),
        };
        let one_way = self.value(opcode, [first, second]);
        if !matches!(instruction.control, 2 | Instruction::NOT_EQUAL) {
            return one_way;
        }
        let other_way = self.value(opcode, [second, first]);
        self.value(if opcode == Opcode::Sge { Opcode::Min } else { Opcode::Max }, [one_way, other_way])
    }

    fn arithmetic(&mut self, mut instruction: Instruction, dest: Dest) {
        use Opcode::*;
        let sources = &mut instruction.sources;
        let last = match instruction.opcode {
            Sub => (Add, vec![sources[0], -sources[1]]),
            LogP => (Log, sources.clone()),
            // vs_1_1 also gives the whole and the fractional part.
            ExpP if self.shader.profile.major == 1 => {
                let (x, parts) = (sources[0].lane(3), self.value(Mov, [number(1.0)]));
                self.emit(Frc, parts.register.masked(2), [x]);
                let whole = self.value(Add, [x, -parts.lane(1)]);
                self.emit(Exp, parts.register.masked(1), [whole]);
                self.emit(Exp, parts.register.masked(4), [x]);
                (Mov, vec![parts])
            }
            ExpP => (Exp, sources.clone()),
            Cnd => (Cmp, vec![self.value(Add, [-sources[0], number(0.5)]), sources[2], sources[1]]),
            SetP => (Mov, vec![self.compare(&instruction)]),
            Mov if dest.register.file == File::Address => {
                let fraction = self.value(Frc, [sources[0]]);
                (Add, vec![sources[0], -fraction])
            }
            opcode => match opcode.matrix() {
                Some((dot, count)) => {
                    let (rows, first) = (self.scratch(), sources[1].register);
                    for row in 0..count {
                        let register = first.file.at(first.index + row);
                        self.emit(dot, rows.masked(1 << row), [sources[0], Operand { register, ..sources[1] }]);
                    }
                    (Mov, vec![rows.into()])
                }
                None => (opcode, std::mem::take(sources)),
            },
        };
        let mut last = Instruction { control: instruction.control, ..Instruction::new(last.0, None, last.1) };
        if dest.shift == 0 && instruction.predicate.is_none() {
            return self.output.instructions.push(Instruction { dest: Some(dest), ..last });
        }
        let mut result = Operand::from(self.scratch());
        last.dest = Some(result.register.into());
        self.output.instructions.push(last);
        for _ in 0..dest.shift.unsigned_abs() {
            self.emit(Mul, result.register, [result, number(if dest.shift > 0 { 2.0 } else { 0.5 })]);
        }
        self.emit(Mov, Dest { saturate: dest.saturate, ..result.register.into() }, [result]);
        if let Some(predicate) = instruction.predicate {
            let skipped = -self.plain(predicate);
            result = self.value(Cmp, [skipped, Operand { relative: dest.relative, ..dest.register.into() }, result]);
        }
        self.emit(Mov, Dest { shift: 0, saturate: false, ..dest }, [result]);
    }
}
