//! Reads a program's tokens.

use std::ops::Range;

use super::words::{END, Words};
use super::{Dest, File, Instruction, Modifier, Opcode, Operand, Preshader, Profile, Register, Shader, table};
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

const MAX_INSTRUCTIONS: usize = 1 << 16;
/// Blocks of flow control, one inside another.
const MAX_NESTING: usize = 32;

impl Shader {
    /// Reads the program that lies in `range` of a file.
    pub fn read(file: Bytes, range: Range<usize>) -> Result<Self> {
        Self::from_words(Words::within(file, range, "the program")?)
    }

    pub(super) fn from_words(mut words: Words) -> Result<Self> {
        let start = words.rest();
        let profile = Profile::from_token(words.next("the version")?)
            .ok_or_else(|| words.error(format!("this is {}, not Direct3D 9 bytecode", foreign(start))))?;
        let mut shader =
            Self { profile, instructions: Vec::new(), constants: Vec::new(), creator: String::new(), preshader: None };
        let mut open = Vec::new();
        loop {
            if let Some((tag, body)) = words.comment()? {
                match &tag {
                    b"CTAB" => {
                        let table = table::read(body)?;
                        let target = table.target.parse().ok();
                        shader.profile =
                            target.filter(|target: &Profile| target.as_stored() == profile).unwrap_or(profile);
                        (shader.constants, shader.creator) = (table.constants, table.creator);
                    }
                    b"PRES" => shader.preshader = Some(Preshader::read(body)?),
                    _ => {}
                }
                continue;
            }
            let token = words.next("an instruction")?;
            if token == END {
                return if open.is_empty() { Ok(shader) } else { Err(words.error("the program ends inside a block")) };
            }
            if shader.instructions.len() == MAX_INSTRUCTIONS {
                return Err(words.error(format!("more than the limit of {MAX_INSTRUCTIONS} instructions")));
            }
            let instruction = instruction(&mut words, token, profile)?;
            if !nests(instruction.opcode, &mut open) {
                let message = format!("this `{}` is out of place, or nested too deep", instruction.opcode.name());
                return Err(words.file.error(instruction.origin, message));
            }
            shader.instructions.push(instruction);
        }
    }
}

/// Whether `opcode` may stand within the blocks that are `open`, which it updates.
fn nests(opcode: Opcode, open: &mut Vec<Opcode>) -> bool {
    use Opcode::*;
    match opcode {
        If | IfC | Loop | Rep => {
            open.push(if opcode == IfC { If } else { opcode });
            open.len() <= MAX_NESTING
        }
        Else => open.last_mut().is_some_and(|last| std::mem::replace(last, Else) == If),
        EndIf => matches!(open.pop(), Some(If | Else)),
        EndLoop => open.pop() == Some(Loop),
        EndRep => open.pop() == Some(Rep),
        Break | BreakC | BreakP => open.contains(&Loop) || open.contains(&Rep),
        Label | Ret => open.is_empty(),
        _ => true,
    }
}

fn instruction(words: &mut Words, token: u32, profile: Profile) -> Result<Instruction> {
    let opcode =
        Opcode::from_code(token & 0xFFFF).ok_or_else(|| words.error(format!("unknown opcode {}", token & 0xFFFF)))?;
    let of_ps_1 = opcode.is_texture() && !opcode.is_fetch() && opcode != Opcode::TexKill || opcode == Opcode::Bem;
    if of_ps_1 && !profile.is_ps_1() || opcode == Opcode::TexKill && !profile.pixel {
        return Err(words.error(format!("{profile} has no `{}`", opcode.name())));
    }
    let mut new = Instruction {
        control: (token >> 16 & 7) as u8,
        coissue: token >> 30 & 1 == 1 && profile.is_ps_1(),
        origin: words.at - 4,
        ..Instruction::new(opcode, None, [])
    };
    let (_, has_dest, sources, _) = opcode.facts();
    if opcode == Opcode::Dcl {
        new.words[0] = words.next("a usage")?;
    }
    if has_dest {
        let (token, register, relative) = register(words, profile)?;
        let (mask, shift) = ((token >> 16 & 15) as u8, (token >> 20) as i8 >> 4);
        let [saturate, partial, centroid] = [20, 21, 22].map(|bit| token >> bit & 1 == 1);
        if mask == 0 {
            return Err(words.error("the write mask is empty"));
        }
        if register.file == File::Sampler && opcode != Opcode::Dcl {
            return Err(words.error(format!("`{}` cannot write to a sampler", opcode.name())));
        }
        new.dest = Some(Dest { register, mask, saturate, partial, centroid, shift, relative });
    }
    if token >> 28 & 1 == 1 {
        new.predicate = Some(operand(words, profile)?);
    }
    let sources = match opcode {
        Opcode::Tex | Opcode::TexCoord if profile.is_ps_1() => usize::from(profile.is_ps_1_4()),
        Opcode::SinCos if profile.major < 3 => 3,
        _ => sources,
    };
    new.sources = (0..sources).map(|_| operand(words, profile)).collect::<Result<_>>()?;
    for word in &mut new.words[..if opcode == Opcode::DefB { 1 } else { 4 * usize::from(opcode.is_definition()) }] {
        *word = words.next("a number")?;
    }
    let (said, found) = (token as usize >> 24 & 15, (words.at - new.origin) / 4 - 1);
    if profile.major > 1 && said != found {
        let message = format!("this `{}` has {found} operand tokens, but its length is {said}", opcode.name());
        return Err(words.file.error(new.origin, message));
    }
    Ok(new)
}

fn operand(words: &mut Words, profile: Profile) -> Result<Operand> {
    let (token, register, relative) = register(words, profile)?;
    let (modifier, negated) =
        *Modifier::CODES.get(token as usize >> 24 & 15).ok_or_else(|| words.error("unknown source modifier"))?;
    Ok(Operand { register, swizzle: [16, 18, 20, 22].map(|bit| (token >> bit & 3) as u8), modifier, negated, relative })
}

type Relative = Option<(Register, u8)>;

fn register(words: &mut Words, profile: Profile) -> Result<(u32, Register, Relative)> {
    let mut next = || {
        let token = words.next("an operand")?;
        let (code, index) = (token >> 28 & 7 | token >> 8 & 0x18, token & 0x7FF);
        let absent = if profile.pixel { File::Address } else { File::Texture };
        match File::CODES.iter().find(|(known, file)| *known == code && *file != absent) {
            Some((_, file)) if token >> 31 == 1 => Ok((token, file.at(index))),
            _ => Err(words.error(format!("0x{token:08X} is not a register"))),
        }
    };
    let (token, register) = next()?;
    let relative = match token >> 13 & 1 {
        0 => None,
        _ if profile.major == 1 => Some((File::Address.at(0), 0)),
        _ => Some(next().map(|(token, register)| (register, (token >> 16 & 3) as u8))?),
    };
    Ok((token, register, relative))
}

/// The name of the format of a block that is not Direct3D 9 bytecode.
pub(super) fn foreign(code: &[u8]) -> &'static str {
    let start = &code[..code.len().min(256)];
    let has = |tag: &[u8]| start.windows(tag.len()).any(|window| window == tag);
    match () {
        _ if code.is_empty() => "empty",
        _ if has(b"!!") => "OpenGL assembly text",
        _ if has(b"DXBC") => "Direct3D 10 or later bytecode (DXBC)",
        _ if has(b"#version") => "GLSL text",
        _ => "of an unknown kind",
    }
}
