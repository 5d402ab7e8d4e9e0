//! Where each game keeps the parts of a track.

use crate::diag::Result;
use crate::formats::burnout::input::Input;
use crate::formats::burnout::texture;
use crate::options::Variant;

/// The version of Burnout 3 and Legends.
const FIRST_VERSION: u32 = 0x27;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    Ps2,
    Xbox,
    Psp,
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub machine: Machine,
    /// Revenge or Dominator.
    pub is_later: bool,
}

impl Layout {
    /// Tells the game by the version of `static.dat`, and the machine by its first texture record.
    pub fn detect(file: Input) -> Result<Self> {
        let version = file.version("track")?;
        let refusal = || {
            file.error(0, format!("the version is 0x{version:X}, which no released Burnout for this platform has"))
                .help("Burnout 3 and Legends have 0x27, and Revenge and Dominator 0x30 to 0x3E")
        };
        if !(FIRST_VERSION..=0x3E).contains(&version) {
            return Err(refusal());
        }
        if file.u16(0x16, "the texture count")? == 0 {
            return Err(file.error(0x16, "the track has no texture, by which its platform is told"));
        }
        let first = file.follow(file.follow(0x18, 0, "the list of textures")?, 0, "the first texture")?;
        let machine = match (texture::platform(*file, first)?, version) {
            (Variant::Ps2, FIRST_VERSION | 0x34..) => Machine::Ps2,
            (Variant::Xbox, FIRST_VERSION | 0x34) => Machine::Xbox,
            (Variant::PspLegends, FIRST_VERSION | 0x30) => Machine::Psp,
            _ => return Err(refusal()),
        };
        Ok(Self { machine, is_later: version != FIRST_VERSION })
    }

    pub fn platform(self) -> Variant {
        match self.machine {
            Machine::Ps2 => Variant::Ps2,
            Machine::Xbox => Variant::Xbox,
            Machine::Psp if self.is_later => Variant::PspDominator,
            Machine::Psp => Variant::PspLegends,
        }
    }

    /// The place in `static.dat` of a field from 0x34 on, which the consoles have at `offset`.
    pub fn header(self, offset: usize) -> usize {
        if self.machine == Machine::Psp { offset + 0x70 } else { offset }
    }

    /// The place of the unit count. The offset of the units' table follows it.
    pub fn unit_count(self) -> usize {
        self.header(if self.is_later { 0x58 } else { 0x54 })
    }

    /// The place in a block of a field after the model, which PS2 has at `offset`.
    pub fn in_block(self, offset: usize) -> usize {
        match self.machine {
            Machine::Xbox => offset + 0x10,
            Machine::Psp if self.is_later => offset + 0xE0,
            Machine::Ps2 | Machine::Psp => offset,
        }
    }

    /// Whether its tables have the form that Revenge brought. Dominator for PSP kept the earlier one.
    pub fn has_later_tables(self) -> bool {
        self.is_later && self.machine != Machine::Psp
    }

    /// What a placement's stored colour is multiplied by on screen; `None` where it is not known to be one.
    pub fn tint_scale(self) -> Option<f32> {
        match self.machine {
            Machine::Ps2 => Some(128.5 / 64.0),
            Machine::Xbox => Some(2.0),
            Machine::Psp => None,
        }
    }
}
