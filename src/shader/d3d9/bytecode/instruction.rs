//! Instructions and their operands.

use std::fmt;

use super::Opcode;

/// A kind of register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum File {
    Temp,
    Input,
    Const,
    Address,
    /// `t0` to `t7` of a pixel shader.
    Texture,
    /// `oPos`, `oFog` and `oPts`.
    Raster,
    /// `oD0` and `oD1`.
    Attribute,
    /// `oT0` to `oT7`, or the general outputs of vs_3_0.
    Output,
    Int,
    Color,
    Depth,
    Sampler,
    Bool,
    Loop,
    /// `vPos` and `vFace`.
    Misc,
    Label,
    Predicate,
    /// A constant that a preshader reads.
    Parameter,
}

impl File {
    /// By their numbers in a token. A pixel shader has texture registers in place of the address register.
    pub(super) const CODES: [(u32, Self); 17] = [
        (0, Self::Temp),
        (1, Self::Input),
        (2, Self::Const),
        (3, Self::Address),
        (3, Self::Texture),
        (4, Self::Raster),
        (5, Self::Attribute),
        (6, Self::Output),
        (7, Self::Int),
        (8, Self::Color),
        (9, Self::Depth),
        (10, Self::Sampler),
        (14, Self::Bool),
        (15, Self::Loop),
        (17, Self::Misc),
        (18, Self::Label),
        (19, Self::Predicate),
    ];

    pub fn at(self, index: u32) -> Register {
        Register { file: self, index }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register {
    pub file: File,
    pub index: u32,
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = match (self.file, self.index) {
            (File::Raster, index) => return f.write_str(["oPos", "oFog", "oPts"][index.min(2) as usize]),
            (File::Misc, index) => return f.write_str(if index == 0 { "vPos" } else { "vFace" }),
            (File::Depth, _) => return f.write_str("oDepth"),
            (File::Loop, _) => return f.write_str("aL"),
            (File::Temp, _) => "r",
            (File::Input, _) => "v",
            (File::Const | File::Parameter, _) => "c",
            (File::Address, _) => "a",
            (File::Texture, _) => "t",
            (File::Attribute, _) => "oD",
            (File::Output, _) => "o",
            (File::Int, _) => "i",
            (File::Color, _) => "oC",
            (File::Sampler, _) => "s",
            (File::Bool, _) => "b",
            (File::Label, _) => "l",
            (File::Predicate, _) => "p",
        };
        write!(f, "{prefix}{}", self.index)
    }
}

/// For each lane of an operand, the lane of the register that it reads.
pub type Swizzle = [u8; 4];

pub const IDENTITY: Swizzle = [0, 1, 2, 3];

/// The lanes of a write mask.
pub fn lanes(mask: u8) -> impl Iterator<Item = usize> + Clone {
    (0..4).filter(move |lane| mask >> lane & 1 == 1)
}

/// What is done to an operand before it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    None,
    Bias,
    /// `_bx2`.
    Signed,
    /// `1 - x`.
    Complement,
    Twice,
    OverZ,
    OverW,
    Abs,
    Not,
}

impl Modifier {
    /// By their numbers in a token, with whether they negate.
    pub(super) const CODES: [(Self, bool); 14] = [
        (Self::None, false),
        (Self::None, true),
        (Self::Bias, false),
        (Self::Bias, true),
        (Self::Signed, false),
        (Self::Signed, true),
        (Self::Complement, false),
        (Self::Twice, false),
        (Self::Twice, true),
        (Self::OverZ, false),
        (Self::OverW, false),
        (Self::Abs, false),
        (Self::Abs, true),
        (Self::Not, false),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub register: Register,
    pub swizzle: Swizzle,
    pub modifier: Modifier,
    pub negated: bool,
    /// The register and lane whose value is added to the index.
    pub relative: Option<(Register, u8)>,
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self { register, swizzle: IDENTITY, modifier: Modifier::None, negated: false, relative: None }
    }
}

impl Operand {
    /// Composes another swizzle with its own.
    pub fn pick(self, swizzle: Swizzle) -> Self {
        Self { swizzle: swizzle.map(|lane| self.swizzle[lane as usize]), ..self }
    }

    pub fn lane(self, lane: u8) -> Self {
        self.pick([lane; 4])
    }
}

impl std::ops::Neg for Operand {
    type Output = Self;

    fn neg(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dest {
    pub register: Register,
    pub mask: u8,
    pub saturate: bool,
    pub partial: bool,
    pub centroid: bool,
    /// The result is multiplied by two to this power.
    pub shift: i8,
    pub relative: Option<(Register, u8)>,
}

impl From<Register> for Dest {
    fn from(register: Register) -> Self {
        Self { register, mask: 15, saturate: false, partial: false, centroid: false, shift: 0, relative: None }
    }
}

impl Register {
    pub fn masked(self, mask: u8) -> Dest {
        Dest { mask, ..self.into() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub opcode: Opcode,
    /// A comparison, from 1: `>`, `==`, `>=`, `<`, `!=`, `<=`. For `texld`, 1 projects and 2 adds a bias.
    pub control: u8,
    /// Whether it runs together with the one before.
    pub coissue: bool,
    pub dest: Option<Dest>,
    pub predicate: Option<Operand>,
    pub sources: Vec<Operand>,
    /// The numbers of a `def`, or in the first place the usage token of a `dcl`.
    pub words: [u32; 4],
    /// Its offset in the file that it was read from, or the index of the statement that it was compiled from.
    pub origin: usize,
}

impl Instruction {
    pub const PROJECT: u8 = 1;
    pub const BIAS: u8 = 2;
    pub const AT_LEAST: u8 = 3;
    pub const LESS: u8 = 4;
    pub const NOT_EQUAL: u8 = 5;

    pub fn new(opcode: Opcode, dest: Option<Dest>, sources: impl Into<Vec<Operand>>) -> Self {
        let sources = sources.into();
        Self { opcode, control: 0, coissue: false, dest, predicate: None, sources, words: [0; 4], origin: 0 }
    }

    pub fn define(register: Register, values: [f32; 4]) -> Self {
        Self { words: values.map(f32::to_bits), ..Self::new(Opcode::Def, Some(register.into()), []) }
    }

    pub fn declare(dest: Dest, usage: u32) -> Self {
        Self { words: [usage | 1 << 31, 0, 0, 0], ..Self::new(Opcode::Dcl, Some(dest), []) }
    }

    /// The numbers that a `def`, `defi` or `defb` gives.
    pub fn values(&self) -> [f32; 4] {
        self.words.map(|word| if self.opcode == Opcode::Def { f32::from_bits(word) } else { word as i32 as f32 })
    }

    /// Every register that it names. A matrix macro names several in a row.
    pub fn registers(&self) -> impl Iterator<Item = Register> {
        let rows =
            self.opcode.matrix().zip(self.sources.get(1)).into_iter().flat_map(|((_, count), first)| {
                (1..count).map(|row| first.register.file.at(first.register.index + row))
            });
        let sources = self.sources.iter().chain(&self.predicate);
        let named = sources.flat_map(|source| [Some(source.register), source.relative.map(|(register, _)| register)]);
        self.dest.map(|dest| dest.register).into_iter().chain(named.flatten()).chain(rows)
    }
}

/// The meaning of an input or output, such as `TEXCOORD1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Semantic {
    pub usage: &'static str,
    pub index: u32,
}

impl Semantic {
    /// By their numbers in a `dcl`. The last two have registers of their own.
    const USAGES: [&str; 16] = [
        "POSITION",
        "BLENDWEIGHT",
        "BLENDINDICES",
        "NORMAL",
        "PSIZE",
        "TEXCOORD",
        "TANGENT",
        "BINORMAL",
        "TESSFACTOR",
        "POSITIONT",
        "COLOR",
        "FOG",
        "DEPTH",
        "SAMPLE",
        "VPOS",
        "VFACE",
    ];

    pub const fn new(usage: &'static str, index: u32) -> Self {
        Self { usage, index }
    }

    /// Reads it in any letter case. Direct3D 10's names give their Direct3D 9 equals.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_ascii_uppercase().replace("_CENTROID", "");
        let word = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let index = if word == name { 0 } else { name[word.len()..].parse().ok().filter(|index| *index < 16)? };
        let (usage, index) = match word {
            "SV_POSITION" => ("POSITION", index),
            "SV_TARGET" | "DIFFUSE" => ("COLOR", index),
            "SPECULAR" => ("COLOR", 1),
            "SV_DEPTH" => ("DEPTH", index),
            "SV_ISFRONTFACE" => ("VFACE", index),
            _ => (word, index),
        };
        Some(Self { usage: Self::USAGES.iter().find(|known| **known == usage)?, index })
    }

    pub fn from_token(token: u32) -> Self {
        Self { usage: Self::USAGES[token as usize & 15], index: token >> 16 & 15 }
    }

    pub fn token(self) -> u32 {
        Self::USAGES.iter().position(|usage| *usage == self.usage).unwrap_or(0) as u32 | self.index << 16
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.usage, self.index)
    }
}
