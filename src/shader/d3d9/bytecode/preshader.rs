//! Preshaders: arithmetic on uniforms alone, which the effect compiler moves out of a program.

use super::words::Words;
use super::{Constant, File, Instruction, Opcode, Operand, table};
use crate::diag::Result;

/// A preshader in the instructions of a shader. It reads [`File::Parameter`], and writes its program's constants.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preshader {
    pub constants: Vec<Constant>,
    pub instructions: Vec<Instruction>,
}

/// The first register indices of its temporaries, literals and operands, well past any temporary of a shader.
const TEMPS: u32 = 4096;
const LITERALS: u32 = 2 * TEMPS;
const GATHERED: u32 = 3 * TEMPS;

impl Preshader {
    pub(super) fn read(mut words: Words) -> Result<Self> {
        let (mut preshader, mut code) = (Self::default(), None);
        words.next("the preshader's version")?;
        while let Some((tag, mut body)) = words.comment()? {
            match &tag {
                b"CTAB" => preshader.constants = table::read(body)?.constants,
                b"FXLC" => code = Some(body),
                b"CLIT" => {
                    let count = body.count(8, "the number of literals")?;
                    let doubles = body.file.slice(body.at, 8 * count, "the literals")?.as_chunks().0;
                    for (index, four) in (LITERALS..).zip(doubles.chunks(4)) {
                        let value = |lane| four.get(lane).map_or(0.0, |bytes| f64::from_le_bytes(*bytes) as f32);
                        preshader
                            .instructions
                            .push(Instruction::define(File::Temp.at(index), std::array::from_fn(value)));
                    }
                }
                _ => {}
            }
        }
        let floats = preshader.constants.iter_mut().filter(|constant| constant.register.file != File::Sampler);
        for constant in floats {
            constant.register.file = File::Parameter;
        }
        let mut code = code.ok_or_else(|| words.error("the preshader has no code"))?;
        (0..code.count(8, "the number of instructions")?).try_for_each(|_| preshader.instruction(&mut code))?;
        Ok(preshader)
    }

    fn instruction(&mut self, code: &mut Words) -> Result<()> {
        use Opcode::*;
        let token = code.next("a preshader instruction")?;
        let (operation, size, origin) = (token >> 20 & 0x7FF, token & 0xFFFF, code.at - 4);
        let opcode = match operation {
            0x100 | 0x101 => Some(Mov),
            0x103..=0x10C => Some([Rcp, Frc, Exp, Log, Rsq, Sin, Cos, Asin, Acos, Atan][operation as usize - 0x103]),
            0x200..=0x206 => Some([Min, Max, Slt, Sge, Add, Mul, Atan2][operation as usize - 0x200]),
            0x208 => Some(Div),
            0x300 => Some(Cmp),
            0x500 | 0x70E => Some(Dp4),
            _ => None,
        };
        let opcode = opcode.ok_or_else(|| code.error(format!("unknown preshader operation 0x{operation:X}")))?;
        let count = code.next("the number of operands")?;
        // This dot product lists its scalars one by one.
        let listed = operation == 0x70E && matches!(count, 4 | 6 | 8);
        if !(1..=4).contains(&size) || !listed && count as usize != opcode.facts().2 {
            return Err(code.error("the preshader instruction has the wrong number or size of operands"));
        }
        let mut sources = Vec::new();
        for index in 0..count {
            let first = self.operand(code)?;
            let scalar = listed || index == 0 && token >> 31 == 1;
            sources.push((0..size).map(|lane| shifted(first, if scalar { 0 } else { lane })).collect::<Vec<_>>());
        }
        let dest = self.operand(code)?;
        let mut emit = |opcode, dest: Operand, sources: Vec<Operand>| {
            let dest = dest.register.masked(1 << dest.swizzle[0]);
            self.instructions.push(Instruction { origin, ..Instruction::new(opcode, Some(dest), sources) });
        };
        let result = Operand::from(File::Temp.at(GATHERED)).lane(0);
        if opcode == Dp4 {
            let scalars: Vec<_> =
                if listed { sources.iter().map(|lanes| lanes[0]).collect() } else { sources.concat() };
            let (left, right) = scalars.split_at(scalars.len() / 2);
            emit(Mul, result, vec![left[0], right[0]]);
            for (a, b) in left.iter().zip(right).skip(1) {
                emit(Mad, result, vec![*a, *b, result]);
            }
            emit(Mov, dest, vec![result]);
            return Ok(());
        }
        // If the destination overlaps a source, the lanes are computed in temporaries first, so that none is
        // overwritten before it is read.
        let overlaps = size > 1 && sources.iter().flatten().any(|source| source.register == dest.register);
        for lane in 0..size {
            let lanes = sources.iter().map(|source| source[lane as usize]);
            let operands = lanes.map(|source| if operation == 0x101 { -source } else { source }).collect();
            emit(opcode, shifted(if overlaps { result } else { dest }, lane), operands);
        }
        if overlaps {
            for lane in 0..size {
                emit(Mov, shifted(dest, lane), vec![shifted(result, lane)]);
            }
        }
        Ok(())
    }

    /// Reads the first component of an operand.
    fn operand(&mut self, code: &mut Words) -> Result<Operand> {
        let indexed = code.next("an operand")? != 0;
        let mut next = || {
            let (table, offset) = (code.next("an operand's table")?, code.next("an operand's offset")?);
            let (file, first) = match table {
                _ if offset >= 4 * 2048 => return Err(code.error("the operand lies past the last register")),
                1 => (File::Temp, LITERALS),
                2 => (File::Parameter, 0),
                4 => (File::Const, 0),
                5 => (File::Bool, 0),
                6 => (File::Int, 0),
                7 => (File::Temp, TEMPS),
                _ => return Err(code.error(format!("unknown preshader table {table}"))),
            };
            Ok(shifted(Operand::from(file.at(first)).lane(0), offset))
        };
        let index = indexed.then(&mut next).transpose()?;
        Ok(Operand { relative: index.map(|index| (index.register, index.swizzle[0])), ..next()? })
    }
}

/// The component that is `count` after `first`.
fn shifted(first: Operand, count: u32) -> Operand {
    let lane = u32::from(first.swizzle[0]) + count;
    Operand { register: first.register.file.at(first.register.index + lane / 4), swizzle: [lane as u8 % 4; 4], ..first }
}
