//! The five variants, and how each is told from the others.

use std::fmt;
use std::path::Path;

use super::fields::{self, Field};
use crate::codecs::bytes::{Bytes, Endian};
use crate::formats::burnout::texture::XBOX_SIGNATURE;
use crate::options::Variant;

/// The offset of the first texture pointer, in every variant.
pub const FIRST_SLOT: usize = 0x98;

/// Where Need for Speed: Shift keeps its tag, and the tag.
pub const SHIFT_TAG: (usize, u32) = (0x2D4, 0x4544_0004);

/// How well a field's place and meaning are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confidence {
    /// Public descriptions of the format give it.
    Documented,
    /// It follows from a neighbour or from a related variant.
    Inferred,
    /// The variant's header is known to differ somewhere from the layout used.
    Uncertain,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Documented => "documented",
            Self::Inferred => "inferred",
            Self::Uncertain => "uncertain",
        }
    }
}

impl Variant {
    pub const ALL: [Self; 5] = [Self::Ps2, Self::Xbox, Self::X360, Self::PspLegends, Self::PspDominator];

    /// Finds the variant by its tag. PS2 and Xbox share one, so their texture records tell them apart.
    pub fn detect(data: &[u8]) -> Option<Self> {
        let variant = Self::ALL.into_iter().find(|variant| variant.has_tag(data))?;
        let reader = Bytes { path: Path::new(""), data, endian: Endian::Little };
        let first_word = |slot: usize| reader.u32(reader.pointer(FIRST_SLOT + 4 * slot, 0, "")?, "");
        let xbox = variant == Self::Ps2 && (0..variant.slots()).any(|slot| first_word(slot) == Ok(XBOX_SIGNATURE));
        Some(if xbox { Self::Xbox } else { variant })
    }

    /// This variant, unless `data` has the tag of another.
    pub fn unless_tagged(self, data: &[u8]) -> Self {
        if self.has_tag(data) { self } else { Self::detect(data).unwrap_or(self) }
    }

    pub(super) fn has_tag(self, data: &[u8]) -> bool {
        data.get(self.tag_offset()..self.tag_offset() + 4) == Some(&self.endian().order(self.tag().to_le_bytes()))
    }

    pub fn is_psp(self) -> bool {
        matches!(self, Self::PspLegends | Self::PspDominator)
    }

    pub fn endian(self) -> Endian {
        if self == Self::X360 { Endian::Big } else { Endian::Little }
    }

    /// The tag ends the header, and the file's size follows it.
    pub fn tag_offset(self) -> usize {
        match self {
            Self::Ps2 | Self::Xbox => 0xA8,
            Self::X360 => 0xB8,
            Self::PspLegends => 0x1C8,
            Self::PspDominator => 0x1D8,
        }
    }

    pub fn tag(self) -> u32 {
        match self {
            Self::Ps2 | Self::Xbox => 0x4544_0002,
            Self::X360 | Self::PspLegends => 0x4544_0003,
            Self::PspDominator => 0x4544_0004,
        }
    }

    /// The number of texture pointers.
    pub fn slots(self) -> usize {
        match self {
            Self::Ps2 | Self::Xbox => 4,
            Self::PspLegends | Self::PspDominator => 6,
            Self::X360 => 8,
        }
    }

    /// The header's values, in the order of their offsets.
    pub fn fields(self) -> &'static [Field] {
        match self {
            Self::Ps2 => &fields::PS2,
            Self::Xbox | Self::X360 => &fields::XBOX,
            Self::PspLegends | Self::PspDominator => &fields::PSP,
        }
    }

    /// How well the header's layout as a whole is known.
    pub fn confidence(self) -> Confidence {
        match self {
            Self::Ps2 | Self::Xbox | Self::PspLegends => Confidence::Documented,
            Self::X360 => Confidence::Inferred,
            Self::PspDominator => Confidence::Uncertain,
        }
    }

    pub fn confidence_in(self, field: &Field) -> Confidence {
        match self.confidence() {
            Confidence::Documented if field.offset_inferred => Confidence::Inferred,
            confidence => confidence,
        }
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Ps2 => "ps2",
            Self::Xbox => "xbox",
            Self::X360 => "x360",
            Self::PspLegends => "psp-legends",
            Self::PspDominator => "psp-dominator",
        })
    }
}
