//! `Gamedata.bgd`.

use super::out::Out;
use super::{Platform, Track};

impl Track {
    /// Two stages, which share one grid and one section of lanes.
    pub fn game_data(&self, platform: Platform) -> Vec<u8> {
        let [stages, count, grid_at, lanes_at, table_at, points_at] = if platform.is_later() {
            [0x648, 0x968, 0x3BC, 0x3D4, 0x1C, 0x30]
        } else {
            [0x198, 0x260, 0x3C0, 0x3D8, 0x14, 0x20]
        };
        let mut out = Out::default();
        out.reserve(0x1000);
        out.u32(0, 9);
        out.u32(count, 2);
        let (grid, section) = (out.reserve(6 * 0x50), out.reserve(0xC0));
        for (slot, &matrix) in self.grid.iter().enumerate() {
            out.put(grid + 0x50 * slot, matrix);
        }
        let rungs = || self.lanes.iter().flat_map(|lane| &lane.rungs);
        // All the left ends, and then all the right ones.
        let ends: Vec<_> = [0, 1].iter().flat_map(|&end| rungs().map(move |it| it[end].extend(0.0))).collect();
        let (points, table) = (out.add(&ends), out.reserve(16 * self.lanes.len()));
        out.put(section, [if platform.is_later() { 7 } else { 3 }, self.lanes.len() as u32]);
        out.link(section + points_at, section, points);
        out.link(section + table_at, section, table);
        let mut next = 0..;
        for (index, lane) in self.lanes.iter().enumerate() {
            let pairs = next.by_ref().take(lane.rungs.len()).map(|it: usize| [it as u16, (it + ends.len() / 2) as u16]);
            let (entry, pairs) = (table + 16 * index, out.add(&pairs.collect::<Vec<_>>()));
            out.link(entry, entry, pairs);
            out.put(entry + 0x0C, [lane.rungs.len() as u16 - 1, lane.is_full_lap.into()]);
        }
        for index in 0..2 {
            let stage = out.reserve(0x400);
            out.u32(stages + 4 * index, stage);
            out.u32(stage + grid_at, grid);
            out.u32(stage + lanes_at, section);
        }
        out.close(None)
    }
}
