//! Where the fields of a bundle's header and table lie, for its reader and its writer.

/// Flags.
pub const COMPRESSED: u32 = 1;
pub const HAS_NAMES: u32 = 8;

/// Fields of the header.
pub const NAMES: usize = 0x0C;
pub const TABLE: usize = 0x14;
pub const SECTIONS: usize = 0x18;
/// Fields of an entry, each with a word for each block.
pub const UNPACKED: usize = 0x10;
pub const STORED: usize = 0x1C;
pub const OFFSETS: usize = 0x28;

/// The top four bits of a size are its alignment.
pub const SIZE_MASK: u32 = 0x0FFF_FFFF;
/// How far a stored size may be from its zlib stream's length.
pub const SLACK: usize = 16;
