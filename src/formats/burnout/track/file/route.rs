//! `Gamedata.bgd`: the lanes that cars follow, and where they start.

use std::collections::HashSet;
use std::path::Path;

use glam::Mat4;

use super::Lane;
use crate::diag::Result;
use crate::formats::burnout::input::{self, Input};

const VERSION: u32 = 9;
const GRID_SLOTS: usize = 6;

/// The places of the file's stage offsets and count, of a stage's grid and lanes, and of the lanes' table and points.
struct Fields {
    stages: usize,
    stage_count: usize,
    grid: usize,
    lanes: usize,
    table: usize,
    points: usize,
}

const FIRST: Fields =
    Fields { stages: 0x198, stage_count: 0x260, grid: 0x3C0, lanes: 0x3D8, table: 0x14, points: 0x20 };
const LATER: Fields =
    Fields { stages: 0x648, stage_count: 0x968, grid: 0x3BC, lanes: 0x3D4, table: 0x1C, points: 0x30 };

/// The lanes of every stage, and the first grid.
pub fn read(path: &Path, bytes: &[u8], is_later: bool) -> Result<(Vec<Lane>, Vec<Mat4>)> {
    let (budget, fields) = (input::budget(bytes.len()), if is_later { LATER } else { FIRST });
    let file = Input::new(path, bytes, &budget);
    let version = file.u32(0, "the version")?;
    if !is_later && version != VERSION {
        return Err(file.error(0, format!("the version is {version}, but must be {VERSION}")));
    }
    let (mut lanes, mut grid, mut sections) = (Vec::new(), Vec::new(), HashSet::new());
    for index in 0..file.count(fields.stage_count, (fields.stage_count - fields.stages) / 4, "the stage count")? {
        let stage = file.follow(fields.stages + 4 * index, 0, "the stage")?;
        if let Some(slots) = file.follow_if_set(stage + fields.grid, 0, "the grid")?.filter(|_| grid.is_empty()) {
            // A stage for fewer cars leaves slots unused.
            let slots = (0..GRID_SLOTS).map_while(|slot| file.matrix(slots + 0x50 * slot, "the grid").ok());
            grid.extend(slots.take_while(|matrix| matrix.determinant() != 0.0));
        }
        if let Some(section) = file.follow_if_set(stage + fields.lanes, 0, "the lanes")?
            && sections.insert(section)
        {
            let count = file.u32(section + 4, "the lane count")? as usize;
            let points = file.follow(section + fields.points, section, "the lanes' points")?;
            for entry in file.list(section + fields.table, section, count, 16, "the list of lanes")? {
                lanes.push(lane(file, entry, points)?);
            }
        }
    }
    Ok((lanes, grid))
}

fn lane(file: Input, entry: usize, points: usize) -> Result<Lane> {
    let rungs = usize::from(file.u16(entry + 0x0C, "the lane's length")?) + 1;
    let point = |at| file.vec3(points + 16 * usize::from(file.u16(at, "the rung")?), "the lane's point");
    let midpoint = |rung| Ok(point(rung)?.midpoint(point(rung + 2)?));
    Ok(Lane {
        points: file
            .list(entry, entry, rungs, 4, "the list of rungs")?
            .into_iter()
            .map(midpoint)
            .collect::<Result<_>>()?,
        is_full_lap: file.u16(entry + 0x0E, "the lane's flags")? & 1 != 0,
    })
}
