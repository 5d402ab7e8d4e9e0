//! Writes a program's tokens.

use super::words::{COMMENT, END};
use super::{File, Instruction, Modifier, Opcode, Operand, Profile, Register, Shader, table};

impl Shader {
    /// The bytecode, with its constant table but without a preshader.
    pub fn to_bytes(&self) -> Vec<u8> {
        let table = table::write(self);
        let mut tokens = vec![self.profile.token(), COMMENT | (table.len() as u32 / 4 + 1) << 16];
        tokens.extend([*b"CTAB"].iter().chain(table.as_chunks().0).map(|word| u32::from_le_bytes(*word)));
        for instruction in &self.instructions {
            write(&mut tokens, instruction, self.profile);
        }
        tokens.into_iter().chain([END]).flat_map(u32::to_le_bytes).collect()
    }
}

fn write(tokens: &mut Vec<u32>, instruction: &Instruction, profile: Profile) {
    let Instruction { opcode, control, coissue, dest, predicate, sources, words, .. } = instruction;
    let start = tokens.len();
    tokens.push(
        *opcode as u32 | u32::from(*control) << 16 | u32::from(predicate.is_some()) << 28 | u32::from(*coissue) << 30,
    );
    if *opcode == Opcode::Dcl {
        tokens.push(words[0]);
    }
    let mut register = |register, bits, relative: Option<(Register, u8)>| {
        tokens.push(token(register) | bits | u32::from(relative.is_some()) << 13);
        let extra = if profile.major > 1 { relative } else { None };
        tokens.extend(extra.map(|(register, lane)| token(register) | (u32::from(lane) * 0x55) << 16));
    };
    if let Some(dest) = dest {
        let flags = u32::from(dest.saturate) | u32::from(dest.partial) << 1 | u32::from(dest.centroid) << 2;
        register(
            dest.register,
            u32::from(dest.mask) << 16 | flags << 20 | (dest.shift as u32 & 15) << 24,
            dest.relative,
        );
    }
    for &Operand { register: named, swizzle, modifier, negated, relative } in predicate.iter().chain(sources) {
        let modifier = Modifier::CODES.iter().position(|known| *known == (modifier, negated)).unwrap_or(0) as u32;
        let swizzle = swizzle.iter().rfold(0, |bits, &lane| bits << 2 | u32::from(lane));
        register(named, swizzle << 16 | modifier << 24, relative);
    }
    tokens.extend(&words[..if *opcode == Opcode::DefB { 1 } else { 4 * usize::from(opcode.is_definition()) }]);
    if profile.major > 1 {
        tokens[start] |= ((tokens.len() - start - 1) as u32) << 24;
    }
}

fn token(register: Register) -> u32 {
    let code = File::CODES.iter().find(|(_, file)| *file == register.file).map_or(0, |(code, _)| *code);
    1 << 31 | (code & 7) << 28 | (code & 0x18) << 8 | register.index & 0x7FF
}
