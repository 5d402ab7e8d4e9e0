//! A coarse block's collision mesh, and the light probes at its corners.

use glam::Vec3;

use super::{Address, DataFile, Polygon, Probe};
use crate::diag::Result;
use crate::formats::burnout::input::{Input, values};

const POLYGON_BYTES: usize = 14;
const PROBE_BYTES: usize = 9;
const NO_CORNER: u8 = 0xFF;

/// The offsets of the tree and of the probes are at `at`, and count from `block`.
pub fn read(file: Input, block: usize, at: usize) -> Result<(Vec<Polygon>, Vec<Probe>)> {
    let (mut polygons, mut probes) = (Vec::new(), Vec::new());
    let Some(tree) = file.follow_if_set(at, block, "the collision tree")? else { return Ok((polygons, probes)) };
    for leaf in
        file.list(tree + 0x24, tree, file.u16(tree + 0x28, "the leaf count")?.into(), 16, "the list of leaves")?
    {
        read_leaf(file, leaf, &mut polygons)?;
    }
    // No count is stored: the list ends with the last probe that is used.
    let count = polygons.iter().flat_map(|polygon| polygon.probes).max().map_or(0, |last| usize::from(last) + 1);
    let list = file.list(at + 4, block, count, PROBE_BYTES, "the list of probes")?;
    if list.first().is_some_and(|&first| first < tree && first + count * PROBE_BYTES > tree) {
        return Err(file.error(at + 4, format!("the collision mesh uses {count} probes, which run into its tree")));
    }
    probes.extend(list.into_iter().map(|at| Probe {
        coefficients: values(file.data, at),
        address: Address { file: DataFile::Streamed, offset: at as u32 },
    }));
    Ok((polygons, probes))
}

fn read_leaf(file: Input, leaf: usize, polygons: &mut Vec<Polygon>) -> Result<()> {
    let record = file.slice(leaf, 16, "the leaf")?;
    let origin = 500.0 * Vec3::from(values::<[i8; 3]>(record, 0x0A).map(f32::from));
    let vertices = file.list(leaf + 4, leaf, record[0x0F].into(), 6, "the leaf's list of vertices")?;
    for at in file.list(leaf, leaf, record[0x0E].into(), POLYGON_BYTES, "the leaf's list of polygons")? {
        let (corners, probes) = (values::<[u8; 4]>(file.data, at), values::<[u16; 4]>(file.data, at + 6));
        let position = |corner: usize| -> Result<_> {
            let vertex = vertices[file.index(at + corner, corners[corner].into(), vertices.len(), "vertex")?];
            Ok(origin + Vec3::from(values::<[u16; 3]>(file.data, vertex).map(f32::from)) * (1000.0 / 65536.0))
        };
        let halves = if corners[3] == NO_CORNER { 1 } else { 2 };
        for [a, b, c] in [[0, 1, 2], [2, 1, 3]].into_iter().take(halves) {
            let corners = [position(a)?, position(b)?, position(c)?];
            polygons.push(Polygon { corners, probes: [probes[a], probes[b], probes[c]] });
        }
    }
    Ok(())
}
