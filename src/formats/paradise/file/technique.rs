//! ShaderTechnique, of PS3 and Xbox 360.
//!
//! It comes in two layouts that share a header. The documented one has 32-bit sizes and 8-byte handles; Xbox 360
//! files have one-byte sizes and 4-byte handles.

use super::constant::{self, Constant, ConstantStage, Handle, MAX_CONSTANTS, Scope, Stored};
use super::read::Fields;
use super::shader::{self, Shader, Technique};
use crate::codecs::bytes::Bytes;
use crate::diag::{Report, Result};

pub const HEADER: usize = 0x98;

/// The header's lists of constants, but for the CPU's.
const LISTS: [(usize, ConstantStage, Scope); 6] = [
    (0x08, ConstantStage::Vertex, Scope::Internal),
    (0x1C, ConstantStage::Vertex, Scope::Object),
    (0x2C, ConstantStage::Vertex, Scope::Global),
    (0x3C, ConstantStage::Pixel, Scope::Internal),
    (0x50, ConstantStage::Pixel, Scope::Object),
    (0x60, ConstantStage::Pixel, Scope::Global),
];

/// A list, and the place of the pointer to its handles.
type List = (Vec<Constant>, usize);

pub fn read(block: Bytes, report: &mut Report) -> Result<Shader> {
    block.slice(0, HEADER, "the technique's header")?;
    let hash_table = hash_table(block, report)?;
    let name_of = |hash| hash_table.iter().find(|(known, _)| *known == hash).map(|(_, name)| name.clone());
    let mut lists = Vec::new();
    for (at, stage, scope) in LISTS {
        let list = match scope {
            Scope::Internal => (constant::internal(block, at, stage, name_of, report)?, at + 0x10),
            _ => (external(block, at, stage, scope)?, at + 0xC),
        };
        for constant in list.0.iter().filter(|constant| !constant.has_name()) {
            report
                .warn(block.error(at + 0xC, format!("the hash table has no name for the constant {}", constant.name)));
        }
        lists.push(list);
    }
    // With no internal constants, there is no size entry from which to detect the layout.
    let first_size = [0x08, 0x3C].into_iter().find(|&at| block.u32(at, "") != Ok(0));
    let byte_sizes = first_size.map(|at| block.u8(block.target(at + 4, 4, "a size")?, "a size")).transpose()?;
    let byte_sizes = byte_sizes.map(|first| first != 0);
    let full_handles = has_full_handles(block, &lists, byte_sizes == Some(false));
    let mut constants = Vec::new();
    for (mut list, at) in lists {
        let count = if block.u32(at, "the handles")? == 0 { 0 } else { list.len() };
        let places = block.table(at, count, if full_handles { 8 } else { 4 }, "the list of handles")?;
        for (constant, place) in list.iter_mut().zip(places) {
            constant.handle = Some(match full_handles {
                true => full_handle(block, place)?,
                false => Handle::Unset(block.u32(place, "a handle")?),
            });
        }
        constants.extend(list);
    }
    constants.extend(cpu(block, report)?);
    let name = block.name(0x94, "the technique's name")?;
    let technique =
        Technique { name: name.clone(), samplers: shader::samplers(block, 0x8C)?, entry_points: Vec::new() };
    let layout = match (byte_sizes.unwrap_or(!full_handles), full_handles) {
        (true, false) => "1-byte sizes, 4-byte handles",
        (true, true) => "1-byte sizes, 8-byte handles",
        (false, false) => "4-byte sizes, 4-byte handles",
        (false, true) => "4-byte sizes, 8-byte handles",
    };
    Ok(Shader { name, layout, constants, hash_table, techniques: vec![technique], hlsl: None })
}

fn hash_table(block: Bytes, report: &mut Report) -> Result<Vec<(u32, String)>> {
    let count = block.count(0x88, 4 * MAX_CONSTANTS, "the size of the hash table")?;
    let keys = block.table(0x80, count, 4, "the hash table's list of keys")?;
    let names = block.table(0x84, count, 4, "the hash table's list of names")?;
    let row = |(key, name)| {
        let (hash, name) = (block.u32(key, "a hash")?, block.name(name, "a constant's name")?);
        constant::check_hash(block, key, hash, &name, report);
        Ok((hash, name))
    };
    keys.into_iter().zip(names).map(row).collect()
}

/// The places of a list that may be left out.
fn optional(block: Bytes, at: usize, count: usize, field: &str) -> Result<Vec<usize>> {
    block.table(at, if block.u32(at, field)? == 0 { 0 } else { count }, 4, field)
}

fn external(block: Bytes, at: usize, stage: ConstantStage, scope: Scope) -> Result<Vec<Constant>> {
    let count = block.count(at, MAX_CONSTANTS, "the count of external constants")?;
    let words = optional(block, at + 4, count, "the external constants' data")?;
    let names = block.table(at + 8, count, 4, "the list of external names")?.into_iter().enumerate();
    let constant = |(index, name)| {
        let word = words.get(index).map(|&at| block.u32(at, "a data word")).transpose()?;
        Ok(Constant { word, ..Constant::named(block.name(name, "a constant's name")?, stage, scope) })
    };
    names.map(constant).collect()
}

fn cpu(block: Bytes, report: &mut Report) -> Result<Vec<Constant>> {
    let count = block.count(0x74, MAX_CONSTANTS, "the count of CPU constants")?;
    let data = optional(block, 0x78, count, "the list of CPU constant data")?;
    let names = block.table(0x7C, count, 4, "the list of CPU constant names")?.into_iter().enumerate();
    let constant = |(index, name)| {
        let name = block.name(name, "a constant's name")?;
        let value = match data.get(index).filter(|&&at| block.u32(at, "") != Ok(0)) {
            Some(&at) => Some(Stored::read(block, block.target(at, 16, &name)?, 4, &name, report)?),
            None => None,
        };
        Ok(Constant { value, ..Constant::named(name, ConstantStage::Cpu, Scope::Cpu) })
    };
    names.map(constant).collect()
}

fn full_handle(block: Bytes, at: usize) -> Result<Handle> {
    let field = "a handle";
    Ok(Handle::Full {
        index: block.u16(at + 4, field)?,
        count: block.u8(at + 6, field)?,
        flags: block.u8(at + 7, field)?,
    })
}

/// Handles are 8 bytes if every list has room for that before whatever the header points to next, and if either the
/// sizes are the documented ones or the flags make sense. A list of external handles may be mere padding.
fn has_full_handles(block: Bytes, lists: &[List], word_sizes: bool) -> bool {
    let word = |at| block.u32(at, "").unwrap_or(0) as usize;
    let starts: Vec<_> = (8..HEADER).step_by(4).map(word).collect();
    let filled = || lists.iter().filter(|(list, at)| !list.is_empty() && word(*at) != 0);
    let has_room = filled().all(|(list, at)| {
        let next = starts.iter().copied().filter(|&start| start > word(*at)).min().unwrap_or(usize::MAX);
        word(*at) + 8 * list.len() <= next.min(block.data.len())
    });
    let is_sound = |(list, at): &List| {
        let flags = |index: usize| block.u8(word(*at) + 8 * index + 7, "").unwrap_or(0);
        (0..list.len()).all(|index| matches!(flags(index) & 0x7F, 1 | 2 | 4))
    };
    let telling = || filled().filter(|(list, _)| list[0].scope == Scope::Internal);
    let sound =
        if telling().count() > 0 { telling().all(is_sound) } else { filled().count() > 0 && filled().all(is_sound) };
    has_room && (word_sizes || sound)
}
