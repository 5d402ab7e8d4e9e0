//! Where a track's light is measured: at its vertices, its placements and its probes.

use ahash::AHashMap;
use glam::Vec3;

use super::file::{Alpha, Mesh, TrackFile, Unit};
use super::meshes::StaticMeshes;
use crate::bake::{Cutout, Facing, Occluder, Occluders, Sample};
use crate::scene::Bounds;

/// A sample lies this far off its surface, in metres,
const LIFT: f32 = 0.05;
/// and up to this far in from its vertex, which often lies in the plane of a wall.
const INSET: f32 = 0.2;
/// Vertices in one place share a sample if the cosine between their normals is more than this.
const SMOOTH: f32 = 0.7;
/// A probe is measured this far above the road.
const PROBE_HEIGHT: f32 = 1.0;

/// The fine meshes, instances and props that are not blended. Backdrops stand for these from afar, and would cover them.
pub fn occluders(file: &TrackFile, statics: &StaticMeshes) -> Occluders {
    let (mut cutouts, mut triangles) = (Vec::new(), Vec::new());
    let cutout_of = |material: &super::file::Material| {
        let (Alpha::Cutout(threshold), Some(&texture)) = (material.alpha, material.frames.first()) else { return None };
        cutouts.push(Cutout { image: file.textures[texture].image.clone(), threshold });
        Some(cutouts.len() as u32 - 1)
    };
    let cutout_of: Vec<_> = file.materials.iter().map(cutout_of).collect();
    for unit in &file.units {
        let placed = unit.placements().enumerate().flat_map(|(index, placement)| {
            statics.of_placement(unit, index).map(|number| (statics.get(file, number), Some(placement.matrix)))
        });
        for (mesh, matrix) in unit.fine.iter().map(|mesh| (mesh, None)).chain(placed) {
            let material = &file.materials[mesh.material];
            if mesh.is_lines || !matches!(material.alpha, Alpha::Opaque | Alpha::Cutout(_)) {
                continue;
            }
            let cutout = cutout_of[mesh.material].filter(|_| !mesh.uvs.is_empty());
            triangles.extend(mesh.indices.as_chunks::<3>().0.iter().map(|triangle| {
                let corners = triangle.map(|corner| mesh.positions[corner as usize]);
                Occluder {
                    corners: matrix.map_or(corners, |matrix| corners.map(|corner| matrix.transform_point3(corner))),
                    is_two_sided: material.is_two_sided || matrix.is_some(),
                    cutout: cutout.map(|cutout| (cutout, triangle.map(|corner| mesh.uvs[corner as usize]))),
                }
            }));
        }
    }
    Occluders::new(triangles, cutouts)
}

/// The samples of one mesh, and each vertex's index among them.
pub fn of_mesh(file: &TrackFile, mesh: &Mesh) -> (Vec<Sample>, Vec<u32>) {
    // For each vertex, the sums of its triangles' normals and of the ways to their middles, and their number.
    let mut sums = vec![(Vec3::ZERO, Vec3::ZERO, 0.0); mesh.positions.len()];
    for triangle in mesh.indices.as_chunks::<3>().0.iter().filter(|_| !mesh.is_lines) {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        for (&corner, position) in triangle.iter().zip([a, b, c]) {
            let (normal, inwards, count) = &mut sums[corner as usize];
            *normal += (b - a).cross(c - a);
            *inwards += (0.5 * ((a + b + c) / 3.0 - position)).clamp_length_max(INSET);
            *count += 1.0;
        }
    }
    // Strips repeat their vertices, which must all get the same light.
    let (mut welded, mut by_place) = (Vec::<(Vec3, (Vec3, Vec3, f32))>::new(), AHashMap::<_, Vec<u32>>::new());
    let mut weld = |(&position, (normal, inwards, count)): (&Vec3, (Vec3, Vec3, f32))| {
        let here = by_place.entry((position + 0.0).to_array().map(f32::to_bits)).or_default();
        let is_alike = |&&other: &&u32| {
            welded[other as usize].1.0.normalize_or(Vec3::Y).dot(normal.normalize_or(Vec3::Y)) > SMOOTH
        };
        let index = here.iter().find(is_alike).copied().unwrap_or_else(|| {
            welded.push((position, Default::default()));
            here.push(welded.len() as u32 - 1);
            welded.len() as u32 - 1
        });
        let sum = &mut welded[index as usize].1;
        *sum = (sum.0 + normal, sum.1 + inwards, sum.2 + count);
        index
    };
    let indices = mesh.positions.iter().zip(sums).map(&mut weld).collect();
    let facing = match file.materials[mesh.material].is_two_sided {
        _ if mesh.is_lines => Facing::AllRound,
        true => Facing::BothSides,
        false => Facing::Front,
    };
    let sample = |(position, (normal, inwards, count)): (Vec3, (Vec3, Vec3, f32))| {
        let normal = normal.normalize_or(Vec3::Y);
        Sample { origin: position + inwards / count.max(1.0) + LIFT * normal, normal, facing }
    };
    (welded.into_iter().map(sample).collect(), indices)
}

/// Just over the top of one of [`Unit::placements`].
pub fn of_placement(file: &TrackFile, statics: &StaticMeshes, unit: &Unit, index: usize) -> Sample {
    let points =
        statics.of_placement(unit, index).flat_map(|number| statics.get(file, number).positions.iter().copied());
    let bounds = Bounds::around(points).transformed(unit.placement(index).matrix);
    Sample { origin: bounds.center().with_y(bounds.max.y + LIFT), normal: Vec3::Y, facing: Facing::AllRound }
}

/// For each probe, over some of the corners that name it.
pub fn of_probes(unit: &Unit) -> impl Iterator<Item = Vec<Sample>> {
    const MOST: usize = 4;
    let mut places = vec![Vec::new(); unit.probes.len()];
    for polygon in &unit.collision {
        let middle = polygon.corners.iter().sum::<Vec3>() / 3.0;
        for (&corner, probe) in polygon.corners.iter().zip(polygon.probes) {
            if let Some(places) = places.get_mut(usize::from(probe)) {
                places.push(corner + (0.5 * (middle - corner)).clamp_length_max(1.0));
            }
        }
    }
    places.into_iter().map(|places| {
        let sample = |&place: &Vec3| Sample {
            origin: place + PROBE_HEIGHT * Vec3::Y,
            normal: Vec3::Y,
            facing: Facing::AllRound,
        };
        places.iter().step_by(places.len().div_ceil(MOST).max(1)).map(sample).collect()
    })
}
