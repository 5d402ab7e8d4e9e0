//! Resources outside a bundle. They have no signature, so they are recognised by their header layouts.
//!
//! Each test lets a field or two be wrong, so that a damaged resource gets its own reader's error.

use std::collections::HashMap;
use std::path::Path;

use super::archive::{Archive, Entry, Extent, Platform, Type};
use super::read::Fields;
use super::{keyframe, technique};
use crate::codecs::bytes::{Bytes, Endian};
use crate::diag::{Diagnostic, Result};

/// No pointer in such a resource comes near this.
const FAR: u32 = 1 << 20;

/// The type, platform and byte order that the header fits.
pub fn detect(data: &[u8]) -> Option<(Type, Platform, Endian)> {
    [Endian::Big, Endian::Little].into_iter().find_map(|endian| {
        let file = Bytes { path: Path::new(""), data, endian };
        let word = |offset| file.u32(offset, "").unwrap_or(u32::MAX);
        let byte = |offset| file.u8(offset, "").unwrap_or(0);
        // How many of `offsets` hold pointers past a header of `size` bytes.
        let pointers =
            |offsets: &[usize], size: u32| offsets.iter().filter(|&&at| (size..FAR).contains(&word(at))).count();
        let (little, fields) = (endian == Endian::Little, (8..technique::HEADER).step_by(4).collect::<Vec<_>>());
        let found = pointers(&fields, technique::HEADER as u32);
        let odd = fields.iter().filter(|&&at| file.u32(at, "").is_ok_and(|word| word >= FAR)).count();
        let is_material = (1..=16).contains(&byte(8)) && byte(9) <= 16 && (0x1C..0x100).contains(&word(0));
        let (ty, platform) = match () {
            () if word(0) == keyframe::VERSION && [0x240, 0x250].contains(&data.len()) => {
                (Type::KEYFRAME, Platform::Pc)
            }
            () if is_material && pointers(&[0xC, 0x10, 0x14, 0x18], 0x1C) >= 2 => {
                (Type::MATERIAL, if little { Platform::Pc } else { Platform::Console })
            }
            () if little && byte(4) > 0 && matches!(byte(5), 3 | 0x44) && pointers(&[0, 8, 0x18, 0x20], 0x28) >= 2 => {
                (Type::SHADER, Platform::Pc)
            }
            () if little && word(4) == 0 && byte(9) == 3 && pointers(&[0, 0x10], 0x60) == 2 => {
                (Type::SHADER, Platform::Pc)
            }
            () if odd <= 4 && (found >= 4 || found >= 1 && word(0x94) >= 0x98 && ends_in_name(file)) => {
                (Type::SHADER, if little { Platform::Port } else { Platform::Console })
            }
            () => return None,
        };
        Some((ty, platform, endian))
    })
}

fn ends_in_name(file: Bytes) -> bool {
    file.name(0x94, "").is_ok_and(|name| name.len() > 2 && name.bytes().all(|byte| byte.is_ascii_graphic()))
}

pub fn read(file: Bytes) -> Result<Archive> {
    let (ty, platform, endian) = detect(file.data).ok_or_else(|| {
        Diagnostic::error("this is not a Paradise bundle, technique, shader, material or keyframe").in_file(file.path)
    })?;
    let (file, size) = (Bytes { endian, ..file }, file.data.len());
    // Its import table is at its end, but the number of imports is stored only in the bundle.
    let is_import = |at: usize| {
        let offset = file.u32(at + 8, "").map_or(usize::MAX, |offset| offset as usize);
        let fits = match ty {
            Type::SHADER if platform != Platform::Pc => offset == 0 || offset == 4,
            _ => (0x10..at).contains(&offset) && offset % 4 == 0,
        };
        fits && file.u64(at, "").is_ok_and(|id| (u64::from(FAR)..1 << 32).contains(&id))
    };
    let import_count = (1..=size / 16).take_while(|count| is_import(size - 16 * count)).count();
    let entry = Entry {
        id: 0,
        ty,
        offset: 0,
        blocks: [Extent { start: 0, stored: size, unpacked: size }, Extent::default(), Extent::default()],
        import_offset: size - 16 * import_count,
        import_count,
    };
    Ok(Archive { file, platform, flags: None, entries: vec![entry], names: HashMap::new(), totals: [0; 3] })
}
