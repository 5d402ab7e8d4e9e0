//! Runs a program on the CPU. It shares no arithmetic with the WGSL that the same program becomes.

use std::collections::BTreeMap;

use glam::{Vec3Swizzles, Vec4, Vec4Swizzles, vec4};

use super::Simple;
use super::bytecode::{Constant, File, Instruction, Modifier, Opcode, Operand, Register, Semantic, lanes};

/// Inputs or outputs.
pub type Signals = BTreeMap<Semantic, Vec4>;

/// Gives the texel of a sampler's register at some coordinates.
pub type Fetch<'a> = &'a dyn Fn(u32, Vec4) -> Vec4;

/// The most instructions that one run may take. Loops that nest can ask for many more.
const MAX_STEPS: usize = 1 << 22;

/// The registers of a device. Constants stay from run to run.
#[derive(Clone, Default)]
pub struct Machine {
    files: [Vec<Vec4>; File::Parameter as usize + 1],
    /// Whether zero times anything is zero.
    pub legacy_multiply: bool,
    /// An error that is added to each sine and cosine, as a device might. Devices also differ outside the finite
    /// numbers: if this is positive, infinities stay; if it is negative, what is not a number becomes zero.
    pub inexact: f32,
    /// What each gradient of the last run was taken of, and what each of the next run is to give.
    asked: Vec<(Opcode, Vec4)>,
    gradients: Vec<Vec4>,
}

struct Repeat {
    start: usize,
    left: i32,
    step: f32,
    /// The loop counter outside it.
    outer: Vec4,
}

impl Machine {
    pub fn get(&self, register: Register) -> Vec4 {
        self.files[register.file as usize].get(register.index as usize).copied().unwrap_or_default()
    }

    pub fn register(&mut self, register: Register) -> &mut Vec4 {
        let file = &mut self.files[register.file as usize];
        file.resize(file.len().max(register.index as usize + 1), Vec4::ZERO);
        &mut file[register.index as usize]
    }

    /// Gives a uniform its numbers, in the order of an initializer.
    pub fn set(&mut self, constant: &Constant, numbers: &[f32]) {
        if constant.register.file == File::Int {
            (0..constant.count).for_each(|at| self.register(File::Int.at(constant.register.index + at)).z = 1.0);
        }
        for (number, index, lane) in constant.cells() {
            self.register(constant.register.file.at(index))[lane.into()] =
                numbers.get(number).copied().unwrap_or_default();
        }
    }

    /// Runs one vertex, or one pixel with gradients of zero. `None` is a pixel that was killed.
    pub fn run(&mut self, program: &Simple, inputs: &Signals, fetch: Fetch) -> Option<Signals> {
        for (semantic, register, mask) in &program.inputs {
            let value = inputs.get(semantic).copied().unwrap_or_default();
            lanes(*mask).for_each(|lane| self.register(*register)[lane] = value[lane]);
        }
        program.outputs.iter().for_each(|(_, register, _)| *self.register(*register) = Vec4::ZERO);
        let alive = self.execute(&program.instructions, fetch);
        alive.then(|| program.outputs.iter().map(|(semantic, register, _)| (*semantic, self.get(*register))).collect())
    }

    /// Runs a block of two by two pixels, row by row.
    pub fn run_block(&mut self, program: &Simple, inputs: &[Signals; 4], fetch: Fetch) -> [Option<Signals>; 4] {
        let (mut gradients, mut rounds) = (<[Vec<Vec4>; 4]>::default(), 0);
        loop {
            let runs: [_; 4] = std::array::from_fn(|pixel| {
                self.gradients = std::mem::take(&mut gradients[pixel]);
                (self.run(program, &inputs[pixel], fetch), std::mem::take(&mut self.asked))
            });
            // Each round settles the gradients that depend on one more gradient.
            if rounds == runs[0].1.len().min(4) {
                self.gradients.clear();
                return runs.map(|(outputs, _)| outputs);
            }
            let value = |pixel: usize, nth: usize| runs[pixel].1.get(nth).map_or(Vec4::ZERO, |(_, value)| *value);
            gradients = std::array::from_fn(|pixel| {
                let across = |opcode| if opcode == Opcode::Dsx { 1 } else { 2 };
                let asked = runs[pixel].1.iter().map(|(opcode, _)| across(*opcode)).enumerate();
                asked.map(|(nth, bit)| value(pixel | bit, nth) - value(pixel & !bit, nth)).collect()
            });
            rounds += 1;
        }
    }

    /// Runs simplified instructions, or a preshader's. Returns whether the pixel lives.
    pub fn execute(&mut self, code: &[Instruction], fetch: Fetch) -> bool {
        use Opcode::*;
        let (mut next, mut alive, mut loops, counter) = (0, true, Vec::<Repeat>::new(), File::Loop.at(0));
        self.asked.clear();
        for _ in 0..MAX_STEPS {
            let Some(instruction) = code.get(next) else { break };
            let [a, b, c] =
                [0, 1, 2].map(|at| instruction.sources.get(at).map_or(Vec4::ZERO, |source| self.read(source)));
            next += 1;
            match instruction.opcode {
                If if a.x != 0.0 => {}
                If | Else => next = past(code, next, &[If], &[EndIf], true),
                EndIf => {}
                Rep | Loop => {
                    let bounds = if instruction.opcode == Rep { a } else { b };
                    let (step, outer) = (if instruction.opcode == Rep { 0.0 } else { bounds.z }, self.get(counter));
                    if bounds.x < 1.0 {
                        next = past(code, next, &[Rep, Loop], &[EndRep, EndLoop], false);
                        continue;
                    }
                    loops.push(Repeat { start: next, left: (bounds.x as i32).min(255), step, outer });
                    *self.register(counter) = if instruction.opcode == Rep { outer } else { Vec4::splat(bounds.y) };
                }
                EndRep | EndLoop | Break => match loops.pop() {
                    Some(repeat) if repeat.left > 1 && instruction.opcode != Break => {
                        *self.register(counter) += repeat.step;
                        next = repeat.start;
                        loops.push(Repeat { left: repeat.left - 1, ..repeat });
                    }
                    Some(repeat) => {
                        *self.register(counter) = repeat.outer;
                        next = past(code, repeat.start, &[Rep, Loop], &[EndRep, EndLoop], false);
                    }
                    None => {}
                },
                TexKill => alive &= !a.cmplt(Vec4::ZERO).any(),
                _ => {
                    let (value, Some(dest)) = (self.value(instruction, [a, b, c], fetch), instruction.dest) else {
                        continue;
                    };
                    let value =
                        if dest.saturate { value.map(|x| if x > 0.0 { x.min(1.0) } else { 0.0 }) } else { value };
                    let value =
                        if self.inexact < 0.0 { Vec4::select(value.is_nan_mask(), Vec4::ZERO, value) } else { value };
                    let register = self.register(self.indexed(dest.register, dest.relative));
                    lanes(dest.mask).for_each(|lane| register[lane] = value[lane]);
                }
            }
        }
        alive
    }

    /// An index that is out of range gives a register that holds zero.
    fn indexed(&self, register: Register, relative: Option<(Register, u8)>) -> Register {
        let offset = relative.map_or(0.0, |(index, lane)| (self.get(index)[lane.into()] + 0.5).floor());
        let index = register.index as f32 + offset;
        register.file.at(if (0.0..16384.0).contains(&index) { index as u32 } else { 16384 })
    }

    fn read(&self, operand: &Operand) -> Vec4 {
        let register = self.get(self.indexed(operand.register, operand.relative));
        let value = Vec4::from_array(operand.swizzle.map(|lane| register[lane.into()]));
        let value = if operand.modifier == Modifier::Abs { value.abs() } else { value };
        if operand.negated { -value } else { value }
    }

    fn value(&mut self, instruction: &Instruction, [a, b, c]: [Vec4; 3], fetch: Fetch) -> Vec4 {
        use Opcode::*;
        let legacy = self.legacy_multiply;
        let each = |lane: &dyn Fn(usize) -> f32| Vec4::from_array(std::array::from_fn(lane));
        let times =
            |a: Vec4, b: Vec4| each(&|at| if legacy && (a[at] == 0.0 || b[at] == 0.0) { 0.0 } else { a[at] * b[at] });
        let ieee = self.inexact > 0.0;
        let finite = |x: f32| Vec4::splat(if ieee { x } else { x.clamp(f32::MIN, f32::MAX) });
        let power = |base: f32, exponent: f32| base.abs().powf(exponent);
        match instruction.opcode {
            Def | DefI | DefB => instruction.values().into(),
            Add => a + b,
            Mul => times(a, b),
            Mad => times(a, b) + c,
            Div => a / b,
            Lrp => times(a, b - c) + c,
            Rcp => finite(a.w.recip()),
            Rsq => finite(a.w.abs().sqrt().recip()),
            Exp => Vec4::splat(a.w.exp2()),
            Log => finite(a.w.abs().log2()),
            Pow => Vec4::splat(power(a.w, b.w)),
            Dp2Add => Vec4::splat(times(a, b).xy().element_sum() + c.w),
            Dp3 => Vec4::splat(times(a, b).xyz().element_sum()),
            Dp4 => Vec4::splat(times(a, b).to_array().iter().sum()),
            Min => a.min(b),
            Max => a.max(b),
            Abs => a.abs(),
            Frc => a - a.floor(),
            Mova => (a + 0.5).floor(),
            Slt => each(&|at| f32::from(a[at] < b[at])),
            Sge => each(&|at| f32::from(a[at] >= b[at])),
            Cmp => each(&|at| if a[at] >= 0.0 { b[at] } else { c[at] }),
            Sgn => a.map(|x| f32::from(x > 0.0) - f32::from(x < 0.0)),
            Dst => vec4(1.0, a.y * b.y, a.z, b.w),
            Crs => (a.xyz().yzx() * b.xyz().zxy() - a.xyz().zxy() * b.xyz().yzx()).extend(0.0),
            Nrm => a * a.xyz().length().recip().min(f32::MAX),
            Lit => vec4(
                1.0,
                a.x.max(0.0),
                if a.x > 0.0 && a.y > 0.0 { power(a.y, a.w.clamp(-128.0, 128.0)) } else { 0.0 },
                1.0,
            ),
            SinCos => vec4(a.w.cos() + self.inexact, a.w.sin() + self.inexact, 0.0, 0.0),
            Sin => a.map(f32::sin),
            Cos => a.map(f32::cos),
            Asin => a.map(f32::asin),
            Acos => a.map(f32::acos),
            Atan => a.map(f32::atan),
            Atan2 => each(&|at| a[at].atan2(b[at])),
            Dsx | Dsy => {
                self.asked.push((instruction.opcode, a));
                self.gradients.get(self.asked.len() - 1).copied().unwrap_or_default()
            }
            Tex | TexLdd | TexLdl => {
                let projected = instruction.opcode == Tex && instruction.control == Instruction::PROJECT;
                let sampler = instruction.sources[1];
                let texel = fetch(sampler.register.index, if projected { a * finite(a.w.recip()) } else { a });
                each(&|at| texel[sampler.swizzle[at].into()])
            }
            _ => a,
        }
    }
}

/// The instruction after the one that closes the block in which `start` lies, or after its `else`.
fn past(code: &[Instruction], start: usize, opens: &[Opcode], closes: &[Opcode], to_else: bool) -> usize {
    let mut depth = 0;
    let end = code[start..].iter().position(|Instruction { opcode, .. }| {
        depth += i32::from(opens.contains(opcode)) - i32::from(closes.contains(opcode));
        depth < 0 || to_else && depth == 0 && *opcode == Opcode::Else
    });
    end.map_or(code.len(), |end| start + end + 1)
}
