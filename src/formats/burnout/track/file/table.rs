//! A fine block's table, which gives the unit's meshes their materials and order, and names its groups.

use super::Mesh;
use super::layout::Machine;
use super::model::{Meshes, Model};
use crate::diag::Result;

const MAX_SLOTS: usize = 83;
/// A table has a row for its own unit, and for eight each way.
const ROWS: usize = 17;
const ROW_BYTES: usize = 0xA9;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Fine,
    Coarse,
}

pub struct Table<'a> {
    meshes: Meshes<'a>,
    at: usize,
    /// The place of the slot count, which the other single bytes follow.
    head: usize,
    /// The material of each slot.
    slots: Vec<usize>,
}

/// The groups that a unit names.
#[derive(Default)]
pub struct Named {
    pub backdrops: Vec<usize>,
    pub chevrons: Option<usize>,
    pub water: Option<usize>,
}

/// A mesh that draws something, and its slot.
pub type Slotted = (usize, Mesh);

impl<'a> Table<'a> {
    pub fn read(meshes: Meshes<'a>, block: usize) -> Result<Self> {
        let at = block + meshes.layout.in_block(0x60);
        let head = if meshes.layout.has_later_tables() { at } else { at + 1 };
        let count = meshes.file.count(head, MAX_SLOTS, "the slot count")?;
        let slots = (0..count).map(|slot| meshes.material(at + 0x14 + 2 * slot)).collect::<Result<_>>()?;
        Ok(Self { meshes, at, head, slots })
    }

    pub fn slot_of(&self, material: usize) -> Option<usize> {
        self.slots.iter().position(|&it| it == material)
    }

    pub fn first_slot_after_cars(&self) -> Result<usize> {
        self.meshes.file.u8(self.head + 2, "the first slot after the cars").map(usize::from)
    }

    /// `counts` are those of the track's backdrop, chevron and water groups.
    pub fn groups(&self, counts: [usize; 3]) -> Result<Named> {
        let file = self.meshes.file;
        // A track with no group of a kind has nothing to name, whatever the byte holds.
        let group = |offset: usize, count: usize, what| match self.signed_index(self.head + offset)? {
            Some(index) if count > 0 => file.index(self.head + offset, index, count, what).map(Some),
            _ => Ok(None),
        };
        let backdrops = (3..11).filter_map(|offset| group(offset, counts[0], "backdrop").transpose());
        Ok(Named {
            backdrops: backdrops.collect::<Result<_>>()?,
            chevrons: group(12, counts[1], "chevron group")?,
            water: group(13, counts[2], "water group")?,
        })
    }

    fn signed_index(&self, at: usize) -> Result<Option<usize>> {
        Ok(usize::try_from(self.meshes.file.u8(at, "the unit's table")?.cast_signed()).ok())
    }

    /// The place of the first slot's mesh index, and the distance to the next slot's.
    fn column(&self, detail: Detail) -> Result<(usize, usize)> {
        let (file, layout) = (self.meshes.file, self.meshes.layout);
        let own = |distances: usize, stride: usize| {
            let bytes = file.slice(distances, ROWS * stride, "the unit's table")?;
            let row = bytes.iter().step_by(stride).position(|&distance| distance == 0);
            row.ok_or_else(|| file.error(distances, "the unit's table has no row for the unit itself"))
        };
        let is_coarse = usize::from(detail == Detail::Coarse);
        if layout.is_later && layout.machine == Machine::Ps2 {
            return Ok((self.at + 0xF0 + own(self.at + 0xD4, 1)? + is_coarse * ROWS, 0x30));
        }
        let rows = self.at + if layout.is_later { 0xD0 } else { 0xBA };
        Ok((rows + ROW_BYTES * own(rows, ROW_BYTES)? + 3 + is_coarse * MAX_SLOTS, 1))
    }

    /// The meshes of a console's block in the order of their slots. Each must be in exactly one.
    pub fn meshes(&self, model: &Model, detail: Detail) -> Result<Vec<Slotted>> {
        let (file, count) = (self.meshes.file, model.records.len());
        if count == 0 {
            return Ok(Vec::new());
        }
        let (first, stride) = self.column(detail)?;
        let (mut is_mapped, mut meshes) = (vec![false; count], Vec::with_capacity(count));
        for (slot, &material) in self.slots.iter().enumerate() {
            let mut at = first + stride * slot;
            while let Some(index) = self.signed_index(at)? {
                if std::mem::replace(&mut is_mapped[file.index(at, index, count, "mesh")?], true) {
                    return Err(file.error(at, format!("this names mesh {index}, which already has a material")));
                }
                meshes.extend(self.meshes.mesh(model, index, material)?.map(|mesh| (slot, mesh)));
                if self.meshes.layout.machine != Machine::Xbox {
                    break;
                }
                // Each mesh names the next one of its slot.
                at = model.records[index] + 0x8C;
            }
        }
        match is_mapped.iter().position(|&is_mapped| !is_mapped) {
            Some(index) => Err(file.error(first, format!("the unit's table gives mesh {index} no material"))),
            None => Ok(meshes),
        }
    }
}
