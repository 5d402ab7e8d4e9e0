//! Where instances and props stand, and their baked colours.

use glam::Vec3;

use super::layout::{Layout, Machine};
use super::{Address, DataFile, Placement, Unit};
use crate::diag::{Report, Result};
use crate::formats::burnout::input::Input;

const MATRIX_BYTES: usize = 64;
/// The places in a matrix of the colour's channels.
pub const TINT: [usize; 3] = [12, 28, 44];

fn read(file: Input, data_file: DataFile, layout: Layout, kind: usize, at: usize) -> Result<Placement> {
    let matrix = file.matrix(at, "the placement")?;
    let Some(scale) = layout.tint_scale() else {
        return Ok(Placement { kind, matrix, tint: Vec3::ONE, address: None });
    };
    let [r, g, b] = TINT.map(|offset| file.float(at + offset, "the placement's colour"));
    let address = Some(Address { file: data_file, offset: at as u32 });
    Ok(Placement { kind, matrix, tint: Vec3::new(r?, g?, b?) * scale, address })
}

/// The instances of a coarse block, whose two offsets are at `at`.
pub fn instances(file: Input, layout: Layout, at: usize, types: usize) -> Result<Vec<Placement>> {
    let counts = file.list(at, at, types, 1, "the list of instance counts")?;
    let lists = file.list(at + 4, at, types, 4, "the list of instance offsets")?;
    let mut instances = Vec::new();
    for (kind, (count, list)) in counts.into_iter().zip(lists).enumerate() {
        let count = file.u8(count, "the instance count")?.into();
        for matrix in file.list(list, at, count, MATRIX_BYTES, "the list of instances")? {
            instances.push(read(file, DataFile::Streamed, layout, kind, matrix)?);
        }
    }
    Ok(instances)
}

/// Gives each unit its props, which `static.dat` lists.
pub fn add_props(file: Input, layout: Layout, types: usize, units: &mut [Unit], report: &mut Report) -> Result<()> {
    let total_at = layout.header(0x40);
    let total = file.u16(total_at, "the prop count")?.into();
    if types == 0 || total == 0 {
        return Ok(());
    }
    let matrices = file.list(layout.header(0x48), 0, total, MATRIX_BYTES, "the list of props")?;
    let counts = file.list(layout.header(0x4C), 0, units.len(), 4, "the units' prop counts")?;
    let mut placed = 0;
    for (number, (unit, counts)) in units.iter_mut().zip(counts).enumerate() {
        for (kind, count_at) in file.list(counts, 0, types, 1, "the unit's prop counts")?.into_iter().enumerate() {
            for nth in 0..file.u8(count_at, "the prop count")?.into() {
                // The matrices lie in this order too, which is all that is known of PSP.
                let (at, index) = if layout.machine == Machine::Psp {
                    (count_at, placed)
                } else {
                    let by_unit = file.follow(0x50, 0, "the units' prop lists")?;
                    let by_type = file.follow(by_unit + 4 * number, 0, "the unit's prop lists")?;
                    let entry = file.follow(by_type + 4 * kind, 0, "the prop list")? + 4 * nth;
                    (entry, file.u16(entry, "the prop")?.into())
                };
                file.spend(at, MATRIX_BYTES)?;
                let matrix = matrices[file.index(at, index, total, "prop")?];
                unit.props.push(read(file, DataFile::Static, layout, kind, matrix)?);
                placed += 1;
            }
        }
    }
    if placed != total {
        report.warn(file.error(total_at, format!("the track has {total} props, but its units place {placed}")));
    }
    Ok(())
}
