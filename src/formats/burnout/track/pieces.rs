//! A track's meshes as the instances of a graph.
//!
//! A unit's instances and props are joined into one mesh for each material, which takes one draw call.

use std::collections::BTreeMap;

use glam::{Mat4, Vec3};
use rayon::prelude::*;
use wgpu_types::PrimitiveTopology;

use super::file::{self, Alpha, Shading, TrackFile, Unit};
use super::materials::{Materials, Usage};
use super::meshes::{Owner, StaticMeshes};
use super::relight::BakedLight;
use crate::asset::MemoryBudget;
use crate::diag::Result;
use crate::scene::{Bounds, Instance, Mesh, SceneGraph};

/// A small file may place a large mesh very often.
const MAX_PLACED_BYTES: u64 = 1 << 30;

/// The stored meshes that a piece is made of.
#[derive(Clone, Debug)]
pub enum Parts {
    /// An index of [`Unit::meshes`].
    OfUnit(usize),
    /// An index of the [`StaticMeshes`].
    Static(usize),
    /// Each is an index of [`Unit::placements`], and one of the [`StaticMeshes`].
    Placed(Vec<(usize, usize)>),
}

/// What is known of the instance that has the same index.
#[derive(Clone, Debug)]
pub struct Piece {
    pub owner: Owner,
    pub parts: Parts,
    pub usage: Usage,
}

impl Piece {
    /// Each stored mesh, with the index of its placement.
    fn meshes<'a>(&self, file: &'a TrackFile, statics: &StaticMeshes) -> Vec<(&'a file::Mesh, Option<usize>)> {
        match (&self.parts, self.owner) {
            (Parts::OfUnit(index), Owner::Unit(unit)) => {
                Vec::from_iter(file.units[unit].meshes().nth(*index).map(|it| (it, None)))
            }
            (Parts::OfUnit(_), _) => Vec::new(),
            (Parts::Static(index), _) => vec![(statics.get(file, *index), None)],
            (Parts::Placed(parts), _) => {
                parts.iter().map(|&(placement, mesh)| (statics.get(file, mesh), Some(placement))).collect()
            }
        }
    }

    fn unit<'a>(&self, file: &'a TrackFile) -> Option<&'a Unit> {
        if let Owner::Unit(unit) = self.owner { Some(&file.units[unit]) } else { None }
    }

    /// Its colour stream: as stored, or from the light of its unit and that of the static meshes.
    pub fn colors(
        &self,
        file: &TrackFile,
        statics: &StaticMeshes,
        light: Option<(&BakedLight, &BakedLight)>,
    ) -> Vec<[f32; 4]> {
        let (mut stream, uses_alpha) = (Vec::new(), file.materials[self.usage.material].uses_vertex_alpha);
        for (part, (mesh, placement)) in self.meshes(file, statics).into_iter().enumerate() {
            let colors = match (light, &self.parts) {
                (None, _) => &mesh.colors,
                (Some((own, _)), Parts::OfUnit(index)) => &own.colors[*index],
                (Some((_, shared)), Parts::Static(index)) => &shared.colors[*index],
                (Some((_, shared)), Parts::Placed(parts)) => &shared.colors[parts[part].1],
            };
            let tint = match (placement, light) {
                (Some(index), Some((own, _))) => own.tints[index],
                (Some(index), None) => self.unit(file).map_or(Vec3::ONE, |unit| unit.placement(index).tint),
                (None, _) => Vec3::ONE,
            };
            let (scale, full_alpha) = (tint / file.full_color, file.full_alpha());
            let end = stream.len() + mesh.positions.len();
            stream.extend(colors.iter().map(|&[red, green, blue, alpha]| {
                let alpha = if uses_alpha { f32::from(alpha) / full_alpha } else { 1.0 };
                (scale * Vec3::from([red, green, blue].map(f32::from))).extend(alpha).to_array()
            }));
            stream.resize(end, tint.extend(1.0).into());
        }
        stream
    }

    fn mesh(&self, file: &TrackFile, statics: &StaticMeshes) -> Mesh {
        let material = &file.materials[self.usage.material];
        let reads_normals =
            matches!(material.shading, Shading::Highlights | Shading::Reflected) && !self.usage.in_reflection;
        let (mut positions, mut normals, mut uvs, mut gates, mut indices) =
            <(Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>)>::default();
        let mut topology = PrimitiveTopology::TriangleList;
        for (mesh, placement) in self.meshes(file, statics) {
            let matrix =
                self.unit(file).zip(placement).map_or(Mat4::IDENTITY, |(unit, index)| unit.placement(index).matrix);
            let first = positions.len() as u32;
            indices.extend(mesh.indices.iter().map(|index| first + index));
            positions.extend(
                mesh.positions.iter().map(|&it| matrix.transform_point3(it).clamp(Vec3::splat(-1e9), Vec3::splat(1e9))),
            );
            uvs.extend(mesh.uvs.iter().map(|uv| uv.to_array()));
            uvs.resize(positions.len(), [0.0; 2]);
            if reads_normals {
                normals.extend(mesh.normals.iter().map(|&normal| matrix.transform_vector3(normal).normalize_or_zero()));
                normals.resize(positions.len(), Vec3::ZERO);
                gates.extend(mesh.gates.iter().filter(|_| material.is_gated).map(|&gate| [gate, 0.0]));
                gates.resize(positions.len(), [f32::from(!mesh.normals.is_empty()), 0.0]);
            }
            if mesh.is_lines {
                topology = PrimitiveTopology::LineList;
            }
        }
        Mesh {
            positions,
            normals: reads_normals.then_some(normals),
            uvs: Some(uvs),
            second_uvs: reads_normals.then_some(gates),
            colors: Some(self.colors(file, statics, None)),
            second_colors: None,
            tangents: None,
            indices,
            topology,
        }
    }
}

fn pieces(file: &TrackFile, statics: &StaticMeshes) -> Result<Vec<Piece>> {
    let usage = |mesh: &file::Mesh| Usage { material: mesh.material, frame: 0, in_reflection: false, is_placed: false };
    let (mut pieces, budget) = (Vec::new(), MemoryBudget::new("the instances and props", MAX_PLACED_BYTES));
    for (index, unit) in file.units.iter().enumerate() {
        let owner = Owner::Unit(index);
        for (number, mesh) in unit.meshes().enumerate() {
            let in_reflection = number >= unit.fine.len();
            let is_solid = matches!(file.materials[mesh.material].alpha, Alpha::Opaque | Alpha::Cutout(_));
            if !in_reflection || is_solid && !mesh.is_lines {
                pieces.push(Piece {
                    owner,
                    parts: Parts::OfUnit(number),
                    usage: Usage { in_reflection, ..usage(mesh) },
                });
            }
        }
        let mut placed = BTreeMap::<_, Vec<_>>::new();
        for placement in 0..unit.placements().count() {
            for number in statics.of_placement(unit, placement) {
                let mesh = statics.get(file, number);
                let bytes = 40 * mesh.positions.len() + 4 * mesh.indices.len();
                budget.spend(bytes).map_err(|error| error.in_file(&file.static_file.path))?;
                placed.entry((mesh.material, mesh.is_lines)).or_default().push((placement, number));
            }
        }
        for ((material, _), parts) in placed {
            let usage = Usage { material, frame: 0, in_reflection: false, is_placed: true };
            pieces.push(Piece { owner, parts: Parts::Placed(parts), usage });
        }
    }
    for (number, owner) in statics.owners() {
        pieces.push(Piece { owner, parts: Parts::Static(number), usage: usage(statics.get(file, number)) });
    }
    Ok(pieces)
}

/// The graph's meshes and materials, and a piece for each instance. An animated material gives an instance for each
/// frame.
pub fn build(file: &TrackFile) -> Result<(SceneGraph, Vec<Piece>)> {
    let statics = StaticMeshes::new(file);
    let stills = pieces(file, &statics)?;
    let mut instances: Vec<_> =
        stills.par_iter().map(|piece| Instance::new(piece.mesh(file, &statics), 0, None)).collect();
    // With the same bounds, an owner's meshes are sorted as one, and so keep the game's order of drawing.
    let mut start = 0;
    for owned in stills.chunk_by(|a, b| a.owner == b.owner) {
        let instances = &mut instances[start..start + owned.len()];
        let shown = instances.iter().zip(owned).filter(|(_, piece)| !piece.usage.in_reflection);
        let bounds = Bounds::around(shown.filter_map(|(it, _)| it.bounds).flat_map(|it| [it.min, it.max]));
        for (instance, _) in instances.iter_mut().zip(owned).filter(|(_, piece)| !piece.usage.in_reflection) {
            instance.bounds = Some(bounds);
        }
        start += owned.len();
    }

    let (mut graph, mut materials, mut pieces) = (SceneGraph::default(), Materials::new(file), Vec::new());
    for (piece, instance) in stills.into_iter().zip(instances).filter(|(_, instance)| !instance.mesh.indices.is_empty())
    {
        for frame in 0..file.materials[piece.usage.material].frame_count() {
            let usage = Usage { frame, ..piece.usage };
            let material = materials.index(&mut graph, usage)?;
            graph.instances.push(Instance { material, ..instance.clone() });
            pieces.push(Piece { usage, ..piece.clone() });
        }
    }
    Ok((graph, pieces))
}

impl file::Material {
    /// The frames that are shown in turn.
    pub(super) fn frame_count(&self) -> usize {
        if self.seconds_per_frame > 0.0 { self.frames.len().max(1) } else { 1 }
    }
}
