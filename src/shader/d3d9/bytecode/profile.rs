//! Shader profiles and their limits.

use std::fmt;
use std::str::FromStr;

use crate::diag::{Diagnostic, Result};

/// The flow control that a profile has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flow {
    None,
    /// Only on constants.
    Static,
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    pub pixel: bool,
    pub major: u8,
    /// As it is written: a digit, or `a`, `b` or `x`.
    pub minor: char,
}

impl Profile {
    pub const PS_2_0: Self = Self { pixel: true, major: 2, minor: '0' };
    pub const VS_2_0: Self = Self { pixel: false, ..Self::PS_2_0 };
    const NAMES: [&str; 13] = [
        "vs_1_1", "vs_2_0", "vs_2_a", "vs_2_x", "vs_3_0", "ps_1_1", "ps_1_2", "ps_1_3", "ps_1_4", "ps_2_0", "ps_2_a",
        "ps_2_b", "ps_3_0",
    ];

    pub fn from_token(token: u32) -> Option<Self> {
        let [minor, major, kind, 0xFF] = token.to_le_bytes() else { return None };
        let minor = match (major, minor) {
            (1, 0..=4) | (2 | 3, 0) => char::from(b'0' + minor),
            (2, 1 | 0xFF) => 'x',
            (3, 0xFF) => '0',
            _ => return None,
        };
        (kind >= 0xFE).then_some(Self { pixel: kind == 0xFF, major, minor })
    }

    pub fn token(self) -> u32 {
        u32::from_le_bytes([self.minor.to_digit(10).unwrap_or(1) as u8, self.major, 0xFE + u8::from(self.pixel), 0xFF])
    }

    /// Bytecode does not tell 2.a from 2.b.
    pub fn as_stored(self) -> Self {
        Self { minor: if self.minor.is_ascii_digit() { self.minor } else { 'x' }, ..self }
    }

    pub fn stage(self) -> &'static str {
        if self.pixel { "pixel" } else { "vertex" }
    }

    /// Whether it is one of ps_1_1 to ps_1_4.
    pub fn is_ps_1(self) -> bool {
        self.pixel && self.major == 1
    }

    pub fn is_ps_1_4(self) -> bool {
        self.is_ps_1() && self.minor == '4'
    }

    /// Whether it is ps_2_0 or ps_2_b, which have few swizzles, no gradients and a limit on dependent reads.
    pub fn is_plain_ps_2(self) -> bool {
        self.pixel && self.major == 2 && matches!(self.minor, '0' | 'b')
    }

    pub fn flow(self) -> Flow {
        match (self.pixel, self.major, self.minor) {
            (_, 3, _) | (false, 2, 'a' | 'x') => Flow::Dynamic,
            (false, 2, _) => Flow::Static,
            _ => Flow::None,
        }
    }

    pub fn constants(self) -> usize {
        match (self.pixel, self.major) {
            (true, 1) => 8,
            (true, 2) => 32,
            (true, _) => 224,
            (false, 1) => 96,
            (false, _) => 256,
        }
    }

    pub fn temps(self) -> usize {
        match (self.pixel, self.major, self.minor) {
            (true, 1, '4') => 6,
            (true, 1, _) => 2,
            (false, 1, _) | (_, 2, '0') => 12,
            (false, 2, _) => 13,
            (true, 2, 'a') => 22,
            _ => 32,
        }
    }

    pub fn samplers(self) -> usize {
        match (self.pixel, self.major) {
            (true, 1) if self.is_ps_1_4() => 6,
            (true, 1) | (false, 3) => 4,
            (true, _) => 16,
            (false, _) => 0,
        }
    }

    /// The arithmetic slots, and the texture slots if those are counted apart.
    pub fn slots(self) -> (usize, Option<usize>) {
        match (self.pixel, self.major, self.minor) {
            (true, 1, '4') => (16, Some(12)),
            (true, 1, _) => (8, Some(4)),
            (true, 2, '0') => (64, Some(32)),
            (false, 1, _) => (128, None),
            (false, 2, _) => (256, None),
            _ => (512, None),
        }
    }

    pub fn dependent_reads(self) -> Option<usize> {
        self.is_plain_ps_2().then_some(3)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}s_{}_{}", if self.pixel { 'p' } else { 'v' }, self.major, self.minor)
    }
}

impl FromStr for Profile {
    type Err = Diagnostic;

    fn from_str(name: &str) -> Result<Self> {
        // Direct3D 10's `level_9_x` profiles map to the Direct3D 9 profiles with the same limits.
        let lower = name.to_ascii_lowercase().replace('.', "_").replace("4_0_level_9_1", "2_0");
        let lower = lower.replace("ps_4_0_level_9_3", "ps_2_b").replace("vs_4_0_level_9_3", "vs_2_a");
        match *lower.as_bytes() {
            [kind, _, _, major, _, minor] if Self::NAMES.contains(&lower.as_str()) => {
                Ok(Self { pixel: kind == b'p', major: major - b'0', minor: minor.into() })
            }
            _ => Err(Diagnostic::error(format!("`{name}` is not a Direct3D 9 profile"))
                .code("X3506")
                .help(format!("choose from: {}", Self::NAMES.join(", ")))),
        }
    }
}
