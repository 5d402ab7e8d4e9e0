//! The texture instructions and registers of ps_1_1 to ps_1_4, in the terms of later models.
//!
//! The bump matrix of `texbem` and `bem` is a device state. It stays at its default, zero.

use super::bytecode::{Dest, Dimension, File, Instruction, Opcode, Operand, Register};
use super::simplify::{SCRATCH, Simplifier, number};

/// Before ps_1_4, `t0` to `t3` hold results. These temporaries take their place.
const RESULTS: u32 = 8;

impl Simplifier<'_> {
    /// Writes out a texture instruction and returns `true`, or else gives an instruction its new registers.
    pub fn pixel1(&mut self, instruction: &mut Instruction) -> bool {
        use Opcode::*;
        let (newest, Some(written)) = (self.shader.profile.is_ps_1_4(), instruction.dest) else { return false };
        if instruction.opcode.is_definition() {
            return true;
        }
        let moved = |register: Register| {
            if register.file == File::Texture && !newest { File::Temp.at(RESULTS + register.index) } else { register }
        };
        for source in &mut instruction.sources {
            source.register = moved(source.register);
            if source.register.file == File::Const {
                let raised = self.value(Max, [source.register.into(), number(-1.0)]);
                source.register = self.value(Min, [raised, number(1.0)]).register;
            }
        }
        let dest = Dest { register: moved(written.register), ..written };
        instruction.dest = Some(dest);
        if instruction.opcode == Bem {
            (instruction.opcode, instruction.sources) = (Mov, vec![instruction.sources[0]]);
        }
        if !instruction.opcode.is_texture() {
            return false;
        }

        let (stage, own) = (written.register.index, Operand::from(written.register));
        let source = instruction.sources.first().map(|source| self.plain(*source));
        let [rows, eye] = [1, 2].map(|offset| File::Temp.at(SCRATCH + offset));
        let opcode = instruction.opcode;
        if let Some(source) =
            source.filter(|_| opcode.name().starts_with("texm") || matches!(opcode, TexDp3 | TexDp3Tex))
        {
            self.emit(Dp3, rows.masked(1 << self.row), [own, source]);
            self.emit(Mov, eye.masked(1 << self.row), [own.lane(3)]);
            self.row = if matches!(opcode, TexM3x2Pad | TexM3x3Pad) { (self.row + 1) % 3 } else { 0 };
        }
        let (source, rows) = (source.unwrap_or(own), Operand::from(rows));
        let coordinates = match opcode {
            Tex | TexReg2Rgb => Some(source),
            TexBem | TexBemL => Some(own),
            TexReg2Ar => Some(source.pick([3, 0, 0, 0])),
            TexReg2Gb => Some(source.pick([1, 2, 2, 2])),
            TexDp3Tex => {
                let along = self.value(Mov, [rows]);
                self.emit(Mov, along.register.masked(14), [number(0.0)]);
                Some(along)
            }
            TexM3x2Tex | TexM3x3Tex => Some(rows),
            TexM3x3Spec | TexM3x3VSpec => {
                let eye = instruction.sources.get(1).copied().unwrap_or(eye.into());
                let (along, length) = (self.value(Dp3, [rows, eye]), self.value(Dp3, [rows, rows]));
                let (twice, scale) = (self.value(Add, [along, along]), self.value(Rcp, [length]));
                let factor = self.value(Mul, [twice, scale]);
                Some(self.value(Mad, [rows, factor, -eye]))
            }
            _ => None,
        };
        match (opcode, coordinates) {
            (_, Some(coordinates)) => {
                if opcode.name().starts_with("texm3x3") {
                    self.output.samplers.entry(stage).or_insert(Dimension::Cube);
                }
                self.emit(Tex, dest, [coordinates, File::Sampler.at(stage).into()]);
            }
            (TexCoord, _) if newest => self.emit(Mov, dest, [source]),
            (TexCoord | TexM3x3, _) => {
                self.emit(
                    Mov,
                    Dest { saturate: opcode == TexCoord, ..dest },
                    [if opcode == TexCoord { own } else { rows }],
                );
                self.emit(Mov, dest.register.masked(8), [number(1.0)]);
            }
            (TexDp3, _) => self.emit(Mov, dest, [rows.lane(0)]),
            (TexKill, _) => self.output.instructions.push(Instruction::new(TexKill, None, [own.pick([0, 1, 2, 2])])),
            (TexDepth | TexM3x2Depth, _) => {
                let pair = if opcode == TexDepth { own } else { rows };
                let scale = self.value(Rcp, [pair.lane(1)]);
                self.emit(Mul, Dest { saturate: true, ..File::Depth.at(0).into() }, [pair.lane(0), scale]);
            }
            _ => {}
        }
        true
    }
}
