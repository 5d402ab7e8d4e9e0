//! A ribbon: a strip through the places where its bone has lately been.

use glam::{Mat4, Vec3, vec2};

use super::super::file::m2::RibbonEmitter;
use super::rig::Anchor;
use super::sprites::{self, cell_uv};
use crate::scene::animation::Emitter;
use crate::scene::{Bounds, Mesh};

const MAX_EDGES: usize = 1024;
/// The game lets no edge live for fewer seconds.
const SHORTEST_LIFE: f32 = 0.25;

#[derive(Debug)]
pub struct Ribbon {
    record: RibbonEmitter,
    anchor: Anchor,
    life: f32,
    /// Edges a second.
    rate: f64,
    bounds: Bounds,
    /// The most edges at a time; 0 if it never shows.
    pub most: usize,
}

impl Ribbon {
    /// It has about `limit` edges at most.
    pub fn new(record: &RibbonEmitter, anchor: Anchor, limit: usize) -> Self {
        let (life, (path, scale)) = (record.lifespan.max(SHORTEST_LIFE), anchor.range());
        let rate = record.edges_a_second.ceil().max(1.0).min(limit.min(MAX_EDGES) as f32 / life);
        let reach = scale * record.above.peak().max(record.below.peak()) + record.gravity.abs() * life * life;
        let shows = record.visible.peak() > 0.0 && record.alpha.peak() > 0.0;
        let most = if shows { (rate * life) as usize + 2 } else { 0 };
        Self { record: record.clone(), anchor, life, rate: rate.into(), bounds: path.grown(reach), most }
    }

    /// The lower and the upper end of the edge that was laid `age` seconds before `time`, unless it was hidden then.
    fn edge(&self, time: f64, age: f32) -> Option<([Vec3; 2], f32)> {
        let (record, laid) = (&self.record, (time - f64::from(age)) as f32);
        (record.visible.number(laid) > 0.0).then(|| {
            let (frame, lift) = (self.anchor.at(laid), record.gravity * age * age * Vec3::Z);
            let ends = [-record.below.number(laid), record.above.number(laid)];
            (ends.map(|height| frame.transform_point3(height * Vec3::Y) + lift), age / self.life)
        })
    }
}

impl Emitter for Ribbon {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn mesh(&self, time: f32, _: Mat4, _: u32) -> Mesh {
        let (record, now, mut mesh) = (&self.record, f64::from(time), sprites::empty());
        let (color, cell) =
            (record.color.vector(time).extend(record.alpha.number(time)), record.cell.number(time) as u32);
        let since_last = (now * self.rate).rem_euclid(1.0);
        let ages = (0..self.most).map(|count| ((since_last + count as f64) / self.rate) as f32);
        // The head is where the bone is now.
        let ages = [0.0].into_iter().chain(ages.filter(|&age| age > 0.0 && age <= self.life));
        let edges: Vec<_> = ages.map(|age| self.edge(now, age)).collect();
        for pair in edges.windows(2) {
            if let [Some(newer), Some(older)] = *pair {
                let corner = |(ends, along): ([Vec3; 2], f32), end: usize| {
                    (ends[end], cell_uv(record.cells, cell, vec2(along, end as f32)))
                };
                sprites::push(
                    &mut mesh,
                    [corner(newer, 0), corner(newer, 1), corner(older, 0), corner(older, 1)],
                    color,
                );
            }
        }
        mesh
    }
}
