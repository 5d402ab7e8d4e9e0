//! A building's own fog, which a camera meets as it goes in.

use std::sync::Arc;

use glam::{FloatExt, Vec3};

use super::super::UPRIGHT;
use super::super::file::wmo::{Fog, Root};
use super::rooms::Rooms;
use super::{OUTDOORS, rgb};
use crate::scene::{LinearFog, LocalFog, PlacedFog};

/// The flag of a record that is not mixed in.
const UNUSED: u32 = 0x1;
/// In yards: from a doorway to where the fog is all the building's, and the nearest that it ends.
const FADE: f32 = 25.0;
const NEAREST_END: f32 = 30.0;

#[derive(Debug)]
struct BuildingFog {
    records: Vec<Fog>,
    rooms: Rooms,
    /// The corners of each portal from indoors to outdoors.
    doorways: Vec<Vec<Vec3>>,
}

/// A building with only the one record that all have keeps the fog outdoors.
pub fn of(root: Root, rooms: Rooms) -> Option<PlacedFog> {
    let mut is_indoors = vec![false; root.portals.len()];
    for room in rooms.0.iter().filter(|room| !room.is_outdoors) {
        is_indoors.iter_mut().take(room.portals.end).skip(room.portals.start).for_each(|it| *it = true);
    }
    let leads_out = |group: usize| root.groups.get(group).is_some_and(|group| group.flags & OUTDOORS != 0);
    let doorways =
        root.portals.iter().zip(is_indoors).filter(|(portal, is_indoors)| *is_indoors && leads_out(portal.group));
    let doorways = doorways.map(|(portal, _)| portal.corners.clone()).collect();
    let fog = (root.fogs.len() > 1).then_some(BuildingFog { records: root.fogs, rooms, doorways })?;
    Some(PlacedFog { fog: Arc::new(fog), transform: UPRIGHT })
}

/// To a flat, convex polygon.
fn distance(point: Vec3, corners: &[Vec3]) -> f32 {
    let edges = || corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| (point - from, to - from));
    let normal = edges().map(|(offset, edge)| edge.cross(offset)).sum::<Vec3>().try_normalize();
    match normal.filter(|&normal| edges().all(|(offset, edge)| edge.cross(offset).dot(normal) >= 0.0)) {
        Some(normal) => (point - corners[0]).dot(normal).abs(),
        None => {
            let share =
                |offset: Vec3, edge: Vec3| (offset.dot(edge) / edge.length_squared().max(1e-12)).clamp(0.0, 1.0);
            edges().map(|(offset, edge)| offset.distance(share(offset, edge) * edge)).fold(f32::INFINITY, f32::min)
        }
    }
}

impl LocalFog for BuildingFog {
    fn at(&self, eye: Vec3) -> Option<(LinearFog, f32)> {
        let listed = self.rooms.indoors_at(eye)?.fogs.into_iter().filter(|&index| index != 0);
        let listed =
            listed.filter_map(|index| self.records.get(usize::from(index))).filter(|it| it.flags & UNUSED == 0);
        let mut near: Vec<_> =
            listed.map(|it| (it.position.distance(eye), it)).filter(|(far, it)| *far < it.outer_radius).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let base = self.records[0];
        let (mut color, mut start, mut end) = (rgb(base.color), base.start, base.end);
        for (far, record) in near {
            let band = record.outer_radius - record.inner_radius;
            let share = if far <= record.inner_radius { 1.0 } else { (record.outer_radius - far) / band };
            (color, start, end) =
                (color.lerp(rgb(record.color), share), start.lerp(record.start, share), end.lerp(record.end, share));
        }
        let (end, doorway) =
            (end.max(NEAREST_END), self.doorways.iter().map(|it| distance(eye, it)).fold(FADE, f32::min));
        Some((LinearFog { color, start: start * end, end }, doorway / FADE))
    }
}
