//! What lies under and over a point of a track.

use std::ops::Range;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::file::{Alpha, Mesh, Polygon, TrackFile, Unit};
use crate::scene::Bounds;

/// The indices in a run of triangles. Those of a strip lie close together.
const RUN: usize = 3 * 32;
/// A vehicle is under cover where a roof is this many metres above it.
const ROOF: Range<f32> = 1.5..30.0;
/// A surface up to this far above a point still counts as under it.
const STEP: f32 = 2.0;

struct Run {
    bounds: Bounds,
    mesh: usize,
    indices: Range<usize>,
}

/// Where a vertical line meets a surface.
struct Crossing {
    unit: usize,
    height: f32,
    is_floor: bool,
    is_roof: bool,
}

pub struct Ground {
    file: Arc<TrackFile>,
    /// For each unit, the bounds of its fine meshes, and their triangles.
    units: Vec<(Bounds, Vec<Run>)>,
}

/// The weight of each corner at `point` of the ground plan; `None` outside the triangle.
fn weights(corners: [Vec3; 3], point: Vec2) -> Option<Vec3> {
    let [a, b, c] = corners.map(|corner| corner.xz() - point);
    let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
    Some(areas / areas.element_sum()).filter(|weights| weights.cmpge(Vec3::splat(-1e-4)).all() && weights.is_finite())
}

fn height(corners: [Vec3; 3], weights: Vec3) -> f32 {
    weights.dot(corners.map(|corner| corner.y).into())
}

fn is_over(bounds: Bounds, point: Vec2) -> bool {
    point.cmpge(bounds.min.xz()).all() && point.cmple(bounds.max.xz()).all()
}

fn runs(unit: &Unit) -> (Bounds, Vec<Run>) {
    let mut runs = Vec::new();
    for (index, mesh) in unit.fine.iter().enumerate().filter(|(_, mesh)| !mesh.is_lines) {
        for (start, corners) in (0..).step_by(RUN).zip(mesh.indices.chunks(RUN)) {
            let bounds = Bounds::around(corners.iter().map(|&corner| mesh.positions[corner as usize]));
            runs.push(Run { bounds, mesh: index, indices: start..start + corners.len() });
        }
    }
    (Bounds::around(runs.iter().flat_map(|run| [run.bounds.min, run.bounds.max])), runs)
}

impl Ground {
    pub fn new(file: &Arc<TrackFile>) -> Self {
        Self { file: Arc::clone(file), units: file.units.par_iter().map(runs).collect() }
    }

    /// The bounds of each unit that has geometry.
    pub fn unit_bounds(&self) -> impl Iterator<Item = (usize, Bounds)> {
        self.units.iter().enumerate().filter(|(_, (_, runs))| !runs.is_empty()).map(|(unit, it)| (unit, it.0))
    }

    fn units_over(&self, point: Vec2) -> impl Iterator<Item = usize> {
        self.unit_bounds().filter(move |&(_, bounds)| is_over(bounds, point)).map(|(unit, _)| unit)
    }

    fn crossings(&self, point: Vec2) -> impl Iterator<Item = Crossing> {
        let runs = self.units_over(point).flat_map(|unit| self.units[unit].1.iter().map(move |run| (unit, run)));
        runs.filter(move |(_, run)| is_over(run.bounds, point)).flat_map(move |(unit, run)| {
            let Mesh { material, positions, indices, .. } = &self.file.units[unit].fine[run.mesh];
            let material = &self.file.materials[*material];
            indices[run.indices.clone()].as_chunks::<3>().0.iter().filter_map(move |triangle| {
                let corners @ [a, b, c] = triangle.map(|corner| positions[corner as usize]);
                let (height, is_floor) = (height(corners, weights(corners, point)?), (b - a).cross(c - a).y > 0.0);
                let is_roof = material.alpha == Alpha::Opaque;
                Some(Crossing { unit, height, is_floor: is_floor || material.is_two_sided, is_roof })
            })
        })
    }

    /// The unit and the height of the highest surface under `point`.
    pub fn floor(&self, point: Vec3) -> Option<(usize, f32)> {
        let floors = self.crossings(point.xz()).filter(|it| it.is_floor && it.height <= point.y + STEP);
        floors.max_by(|a, b| a.height.total_cmp(&b.height)).map(|floor| (floor.unit, floor.height))
    }

    pub fn is_covered(&self, point: Vec3) -> bool {
        self.crossings(point.xz()).any(|it| it.is_roof && ROOF.contains(&(it.height - point.y)))
    }

    /// The unit that `point` is over or else nearest to, and the distance from it.
    pub fn unit_at(&self, point: Vec3) -> Option<(usize, f32)> {
        if let Some((unit, height)) = self.floor(point) {
            return Some((unit, point.y - height));
        }
        let nearness = |bounds: Bounds| bounds.distance(point) + 0.01 * bounds.center().distance(point);
        let nearest = self.unit_bounds().min_by(|a, b| nearness(a.1).total_cmp(&nearness(b.1)));
        nearest.map(|(unit, bounds)| (unit, bounds.distance(point)))
    }

    /// The highest collision polygon under `point`.
    pub fn contact(&self, point: Vec3) -> Option<Contact<'_>> {
        let polygons = self
            .units_over(point.xz())
            .flat_map(|unit| self.file.units[unit].collision.iter().map(move |it| (unit, it)));
        let contacts = polygons.filter_map(|(unit, polygon)| {
            let weights = weights(polygon.corners, point.xz())?;
            Some(Contact { unit, polygon, weights, height: height(polygon.corners, weights) })
        });
        contacts.filter(|contact| contact.height <= point.y + STEP).max_by(|a, b| a.height.total_cmp(&b.height))
    }
}

pub struct Contact<'a> {
    pub unit: usize,
    pub polygon: &'a Polygon,
    /// Of the polygon's corners.
    pub weights: Vec3,
    pub height: f32,
}
