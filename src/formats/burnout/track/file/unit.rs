//! The two blocks of `streamed.dat` that make a unit.

use super::layout::Machine;
use super::model::{Meshes, Model};
use super::table::{Detail, Slotted, Table};
use super::{Mesh, Unit, collision, placement};
use crate::diag::{Diagnostic, Result};
use crate::formats::burnout::input::Input;

/// A block's offset and size in `streamed.dat`, as `static.dat` gives them.
#[derive(Clone, Copy)]
pub struct Block {
    pub offset: usize,
    pub size: usize,
}

/// What the units of a track share.
#[derive(Clone, Copy)]
pub struct Units<'a> {
    pub meshes: Meshes<'a>,
    /// Those of the backdrop, chevron and water groups.
    pub group_counts: [usize; 3],
    pub instance_types: usize,
}

/// The fine and the coarse block of the unit whose entry is at `at`.
pub fn blocks(file: Input, at: usize) -> Result<[Block; 2]> {
    let block = |at: usize| -> Result<_> {
        Ok(Block { offset: file.u32(at, "the unit")? as usize, size: file.u32(at + 8, "the unit")? as usize })
    };
    Ok([block(at)?, block(at + 4)?])
}

impl Units<'_> {
    /// The unit without its props, and what could not be read of a later game's.
    pub fn read(&self, number: usize, [fine, coarse]: [Block; 2]) -> Result<(Unit, Vec<Diagnostic>)> {
        let Meshes { file, layout, .. } = self.meshes;
        let (mut unit, mut left_out) = (Unit::default(), LeftOut { is_allowed: layout.is_later, problems: Vec::new() });
        let (fine, coarse) = (self.model(number, fine)?, self.model(number, coarse)?);
        if layout.machine == Machine::Psp {
            if let Some((block, model)) = &fine {
                self.read_psp(*block, model, &mut unit)?;
            }
            if let Some((_, model)) = &coarse {
                unit.coarse = left_out.unless_read("coarse meshes", self.psp_meshes(model))?;
            }
        } else if let Some((block, model)) = &fine {
            let table = Table::read(self.meshes, *block)?;
            set_fine(&mut unit, table.meshes(model, Detail::Fine)?, table.first_slot_after_cars()?);
            left_out.unless_read("lists of groups", self.name_groups(&table, &mut unit))?;
            if let Some((_, model)) = &coarse {
                let meshes = left_out.unless_read("coarse meshes", table.meshes(model, Detail::Coarse))?;
                unit.coarse = meshes.into_iter().map(|(_, mesh)| mesh).collect();
            }
        }
        if let Some((block, _)) = coarse {
            unit.instances = placement::instances(file, layout, block + layout.in_block(0x98), self.instance_types)?;
            if layout.machine != Machine::Psp {
                let read = collision::read(file, block, block + layout.in_block(0x90));
                (unit.collision, unit.probes) = left_out.unless_read("collision mesh and probes", read)?;
            }
        }
        Ok((unit, left_out.problems))
    }

    /// Checks a block's header, and returns its offset and its model; `None` if it has no bytes.
    fn model(&self, number: usize, Block { offset, size }: Block) -> Result<Option<(usize, Model)>> {
        if size == 0 {
            return Ok(None);
        }
        let file = self.meshes.file;
        file.slice(offset, size, &format!("unit {number}'s block"))?;
        for (at, field, expected) in [(0, "first word", 1), (4, "unit number", number), (8, "size", size)] {
            let found = file.u32(offset + at, "the block's header")? as usize;
            if found != expected {
                let message = format!("the block's {field} is {found}, but must be {expected}");
                return Err(file
                    .error(offset + at, message)
                    .help("static.dat and streamed.dat may not be of one track"));
            }
        }
        Ok(Some((offset, self.meshes.model(offset + 0x50)?)))
    }

    fn name_groups(&self, table: &Table, unit: &mut Unit) -> Result<()> {
        let named = table.groups(self.group_counts)?;
        (unit.backdrops, unit.chevrons, unit.water) = (Some(named.backdrops), named.chevrons, named.water);
        Ok(())
    }

    fn psp_meshes(&self, model: &Model) -> Result<Vec<Mesh>> {
        let mut meshes = Vec::new();
        for (index, &record) in model.records.iter().enumerate() {
            // A record with no vertices need not name a material.
            if self.meshes.file.u32(record + 0x44, "the vertex count")? != 0 {
                meshes.extend(self.meshes.mesh(model, index, self.meshes.material(record + 0x88)?)?);
            }
        }
        Ok(meshes)
    }

    /// PSP's meshes name their own materials. Its table's place is a guess, so it counts only if it agrees with them.
    fn read_psp(&self, block: usize, model: &Model, unit: &mut Unit) -> Result<()> {
        let meshes = self.psp_meshes(model)?;
        if let Ok(table) = Table::read(self.meshes, block)
            && let Some(slots) = meshes.iter().map(|mesh| table.slot_of(mesh.material)).collect::<Option<Vec<_>>>()
            && self.name_groups(&table, unit).is_ok()
        {
            let mut slotted: Vec<_> = slots.into_iter().zip(meshes).collect();
            slotted.sort_by_key(|&(slot, _)| slot);
            set_fine(unit, slotted, table.first_slot_after_cars()?);
        } else {
            (unit.first_after_cars, unit.fine) = (meshes.len(), meshes);
        }
        Ok(())
    }
}

fn set_fine(unit: &mut Unit, meshes: Vec<Slotted>, first_slot_after_cars: usize) {
    unit.first_after_cars = meshes.partition_point(|&(slot, _)| slot < first_slot_after_cars);
    unit.fine = meshes.into_iter().map(|(_, mesh)| mesh).collect();
}

/// Parts whose place in a later game is inferred, and that a picture can do without.
struct LeftOut {
    is_allowed: bool,
    problems: Vec<Diagnostic>,
}

impl LeftOut {
    fn unless_read<T: Default>(&mut self, what: &str, part: Result<T>) -> Result<T> {
        match part {
            Err(problem) if self.is_allowed => {
                self.problems.push(problem.help(format!("a unit is read without its {what} where they do not fit")));
                Ok(T::default())
            }
            part => part,
        }
    }
}
