//! The instruction set.

macro_rules! opcodes {
    ($($code:literal $opcode:ident $name:literal $dest:literal $sources:literal $slots:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Opcode {
            $($opcode = $code,)*
        }

        impl Opcode {
            pub(super) fn from_code(code: u32) -> Option<Self> {
                match code {
                    $($code => Some(Self::$opcode),)*
                    _ => None,
                }
            }

            /// Its name, whether it has a destination, its sources in Shader Model 3, and its usual slots.
            pub(super) fn facts(self) -> (&'static str, bool, usize, usize) {
                match self {
                    $(Self::$opcode => ($name, $dest == 1, $sources, $slots),)*
                }
            }
        }
    };
}

// Codes from 0x10000 are those of preshaders alone, and do not fit in a token.
opcodes! {
    0 Nop "nop" 0 0 1,
    1 Mov "mov" 1 1 1,
    2 Add "add" 1 2 1,
    3 Sub "sub" 1 2 1,
    4 Mad "mad" 1 3 1,
    5 Mul "mul" 1 2 1,
    6 Rcp "rcp" 1 1 1,
    7 Rsq "rsq" 1 1 1,
    8 Dp3 "dp3" 1 2 1,
    9 Dp4 "dp4" 1 2 1,
    10 Min "min" 1 2 1,
    11 Max "max" 1 2 1,
    12 Slt "slt" 1 2 1,
    13 Sge "sge" 1 2 1,
    14 Exp "exp" 1 1 1,
    15 Log "log" 1 1 1,
    16 Lit "lit" 1 1 3,
    17 Dst "dst" 1 2 1,
    18 Lrp "lrp" 1 3 2,
    19 Frc "frc" 1 1 1,
    20 M4x4 "m4x4" 1 2 4,
    21 M4x3 "m4x3" 1 2 3,
    22 M3x4 "m3x4" 1 2 4,
    23 M3x3 "m3x3" 1 2 3,
    24 M3x2 "m3x2" 1 2 2,
    25 Call "call" 0 1 2,
    26 CallNz "callnz" 0 2 3,
    27 Loop "loop" 0 2 3,
    28 Ret "ret" 0 0 1,
    29 EndLoop "endloop" 0 0 2,
    30 Label "label" 0 1 0,
    31 Dcl "dcl" 1 0 0,
    32 Pow "pow" 1 2 3,
    33 Crs "crs" 1 2 2,
    34 Sgn "sgn" 1 3 3,
    35 Abs "abs" 1 1 1,
    36 Nrm "nrm" 1 1 3,
    37 SinCos "sincos" 1 1 8,
    38 Rep "rep" 0 1 3,
    39 EndRep "endrep" 0 0 2,
    40 If "if" 0 1 3,
    41 IfC "if" 0 2 3,
    42 Else "else" 0 0 1,
    43 EndIf "endif" 0 0 1,
    44 Break "break" 0 0 1,
    45 BreakC "break" 0 2 3,
    46 Mova "mova" 1 1 1,
    47 DefB "defb" 1 0 0,
    48 DefI "defi" 1 0 0,
    64 TexCoord "texcoord" 1 0 1,
    65 TexKill "texkill" 1 0 1,
    66 Tex "texld" 1 2 1,
    67 TexBem "texbem" 1 1 1,
    68 TexBemL "texbeml" 1 1 1,
    69 TexReg2Ar "texreg2ar" 1 1 1,
    70 TexReg2Gb "texreg2gb" 1 1 1,
    71 TexM3x2Pad "texm3x2pad" 1 1 1,
    72 TexM3x2Tex "texm3x2tex" 1 1 1,
    73 TexM3x3Pad "texm3x3pad" 1 1 1,
    74 TexM3x3Tex "texm3x3tex" 1 1 1,
    76 TexM3x3Spec "texm3x3spec" 1 2 1,
    77 TexM3x3VSpec "texm3x3vspec" 1 1 1,
    78 ExpP "expp" 1 1 1,
    79 LogP "logp" 1 1 1,
    80 Cnd "cnd" 1 3 1,
    81 Def "def" 1 0 0,
    82 TexReg2Rgb "texreg2rgb" 1 1 1,
    83 TexDp3Tex "texdp3tex" 1 1 1,
    84 TexM3x2Depth "texm3x2depth" 1 1 1,
    85 TexDp3 "texdp3" 1 1 1,
    86 TexM3x3 "texm3x3" 1 1 1,
    87 TexDepth "texdepth" 1 0 1,
    88 Cmp "cmp" 1 3 1,
    89 Bem "bem" 1 2 2,
    90 Dp2Add "dp2add" 1 3 2,
    91 Dsx "dsx" 1 1 2,
    92 Dsy "dsy" 1 1 2,
    93 TexLdd "texldd" 1 4 3,
    94 SetP "setp" 1 2 1,
    95 TexLdl "texldl" 1 2 2,
    96 BreakP "breakp" 0 1 3,
    0xFFFD Phase "phase" 0 0 0,
    0x10000 Sin "sin" 1 1 1,
    0x10001 Cos "cos" 1 1 1,
    0x10002 Asin "asin" 1 1 1,
    0x10003 Acos "acos" 1 1 1,
    0x10004 Atan "atan" 1 1 1,
    0x10005 Atan2 "atan2" 1 2 1,
    0x10006 Div "div" 1 2 1,
}

impl Opcode {
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// Whether it uses a texture slot, in profiles that count those separately from arithmetic.
    pub fn is_texture(self) -> bool {
        self.name().starts_with("tex")
    }

    pub fn is_fetch(self) -> bool {
        matches!(self, Self::Tex | Self::TexLdd | Self::TexLdl)
    }

    pub fn is_definition(self) -> bool {
        matches!(self, Self::Def | Self::DefI | Self::DefB)
    }

    /// For a matrix macro, its dot product and how many registers it reads.
    pub fn matrix(self) -> Option<(Self, u32)> {
        Some(match self {
            Self::M4x4 => (Self::Dp4, 4),
            Self::M4x3 => (Self::Dp4, 3),
            Self::M3x4 => (Self::Dp3, 4),
            Self::M3x3 => (Self::Dp3, 3),
            Self::M3x2 => (Self::Dp3, 2),
            _ => return None,
        })
    }
}
