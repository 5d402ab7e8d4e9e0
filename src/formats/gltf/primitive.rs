//! One primitive as a mesh.

use std::cell::LazyCell;
use std::collections::HashSet;

use glam::{Vec2, Vec3};
use gltf_json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{self as json, Index};
use wgpu_types::PrimitiveTopology;

use super::surfaces::UvLayout;
use super::{Gltf, accessor};
use crate::asset::PointDeformation;
use crate::diag::Result;
use crate::scene::animation::{Deformable, Influences, Offset};
use crate::scene::{Mesh, MeshBuilder, Vertex, srgb};

enum Tangents {
    Given(Vec<[f32; 4]>),
    /// To be worked out for these coordinates.
    Following(Vec<[f32; 2]>),
}

struct Attributes<'a> {
    gltf: &'a Gltf<'a>,
    primitive: &'a Primitive,
    label: &'a str,
    vertices: Vec<Vertex>,
    /// Whether a vertex is drawn.
    is_used: &'a dyn Fn(usize) -> bool,
}

impl Attributes<'_> {
    fn find(&self, semantic: Semantic) -> Option<Index<json::Accessor>> {
        self.primitive.attributes.get(&Valid(semantic)).copied()
    }

    fn read<const N: usize>(&self, index: Index<json::Accessor>, fill: [f32; N]) -> Result<Vec<[f32; N]>> {
        let elements = accessor::floats(self.gltf, index, fill, self.is_used)?;
        if elements.len() < self.vertices.len() {
            return Err(self.gltf.error(format!(
                "{} has {} positions, but its accessors[{index}] has {} elements",
                self.label,
                self.vertices.len(),
                elements.len()
            )));
        }
        Ok(elements)
    }

    /// Applies an accessor's elements to the vertices, and returns whether there was one.
    fn apply<const N: usize>(
        &mut self,
        index: Option<Index<json::Accessor>>,
        fill: [f32; N],
        apply: impl Fn(&mut Vertex, [f32; N]),
    ) -> Result<bool> {
        let Some(index) = index else { return Ok(false) };
        let elements = self.read(index, fill)?;
        for (vertex, element) in self.vertices.iter_mut().zip(elements) {
            apply(vertex, element);
        }
        Ok(true)
    }

    /// Those of a mesh with no normals are ignored, as the specification says.
    fn tangents(&self, set: u32, has_normals: bool) -> Result<Option<Tangents>> {
        // Exporters write NaN for degenerate triangles.
        let given =
            self.find(Semantic::Tangents).filter(|_| has_normals).and_then(|index| self.read(index, [1.0; 4]).ok());
        if let Some(mut tangents) = given.filter(|all| all.iter().all(|tangent| tangent[..3] != [0.0; 3])) {
            tangents.truncate(self.vertices.len());
            return Ok(Some(Tangents::Given(tangents)));
        }
        self.find(Semantic::TexCoords(set)).map(|index| self.read(index, [0.0; 2]).map(Tangents::Following)).transpose()
    }

    fn influences(&self) -> Result<Influences> {
        let (mut sets, mut influences) = (Vec::new(), Influences::default());
        let set = |set| self.find(Semantic::Joints(set)).zip(self.find(Semantic::Weights(set)));
        for (joints, weights) in (0..).map_while(set) {
            sets.push((self.read(joints, [0.0; 4])?, self.read(weights, [0.0; 4])?));
        }
        for vertex in 0..self.vertices.len() {
            influences.push(sets.iter().flat_map(|(joints, weights)| {
                joints[vertex].map(|joint| joint as u32).into_iter().zip(weights[vertex])
            }));
        }
        Ok(influences)
    }

    fn morph_target(&self, target: &MorphTarget) -> Result<Vec<Offset>> {
        let read = |index: Option<_>| index.map(|index| self.read(index, [0.0; 3])).transpose();
        let (positions, normals) = (read(target.positions)?, read(target.normals)?);
        let offset = |vertex: usize| {
            let at = |stream: &Option<Vec<[f32; 3]>>| stream.as_ref().map_or(Vec3::ZERO, |it| it[vertex].into());
            Offset { vertex: vertex as u32, position: at(&positions), normal: at(&normals) }
        };
        let count = if positions.is_some() || normals.is_some() { self.vertices.len() } else { 0 };
        Ok((0..count).map(offset).filter(|it| it.position != Vec3::ZERO || it.normal != Vec3::ZERO).collect())
    }
}

/// The mesh in its bind pose, and whether it can be lit; `None` where there is nothing to draw.
pub fn read(
    gltf: &Gltf,
    primitive: &Primitive,
    label: &str,
    layout: &UvLayout,
    has_skin: bool,
) -> Result<Option<(Deformable, bool)>> {
    let order = primitive.indices.map(|index| accessor::indices(gltf, index)).transpose()?;
    // Computed lazily, since it is needed only when an element is invalid.
    let used = LazyCell::new(|| order.as_ref().map(|order| order.iter().copied().collect::<HashSet<_>>()));
    let is_used = |vertex: usize| used.as_ref().is_none_or(|used| used.contains(&(vertex as u32)));
    let mut attributes = Attributes { gltf, primitive, label, vertices: Vec::new(), is_used: &is_used };
    let Some(positions) = attributes.find(Semantic::Positions) else { return Ok(None) };
    let positions = accessor::floats(gltf, positions, [0.0; 3], is_used)?;
    gltf.spend(positions.len(), size_of::<Vertex>())?;
    attributes.vertices = positions.into_iter().map(|position| Vertex::at(position.into())).collect();
    let has_normals = attributes
        .apply(attributes.find(Semantic::Normals), [0.0; 3], |vertex, normal| vertex.normal = normal.into())?;
    let has_colors = attributes.apply(attributes.find(Semantic::Colors(0)), [1.0; 4], |vertex, [r, g, b, a]| {
        vertex.color = [srgb::encode(r), srgb::encode(g), srgb::encode(b), a]
    })?;

    let if_read = |is_read: bool| -> &dyn Fn(usize) -> bool { if is_read { &is_used } else { &|_| false } };
    attributes.is_used = if_read(layout.is_read[0]);
    attributes.apply(attributes.find(Semantic::TexCoords(layout.sets[0])), [0.0; 2], |vertex, uv| {
        vertex.uv = layout.transform.transform_point2(Vec2::from(uv)).into()
    })?;
    attributes.is_used = if_read(layout.is_read[1]);
    let second = attributes.find(Semantic::TexCoords(layout.sets[1]));
    if !attributes.apply(second, [0.0; 2], |vertex, uv| vertex.uv1 = uv)? {
        attributes.vertices.iter_mut().for_each(|vertex| vertex.uv1 = vertex.uv);
    }
    attributes.is_used = &is_used;
    let deformation = PointDeformation {
        morph_targets: primitive
            .targets
            .iter()
            .flatten()
            .map(|it| attributes.morph_target(it))
            .collect::<Result<_>>()?,
        influences: if has_skin { attributes.influences()? } else { Influences::default() },
    };

    let tangents = layout.tangent_set.map(|set| attributes.tangents(set, has_normals)).transpose()?.flatten();
    let vertices = attributes.vertices;
    let order = order.unwrap_or_else(|| (0..vertices.len() as u32).collect());
    if let Some(index) = order.iter().find(|&&index| index as usize >= vertices.len()) {
        return Err(gltf.error(format!("{label} has the index {index}, but only {} vertices", vertices.len())));
    }
    let Valid(mode) = primitive.mode else { return Err(gltf.error(format!("{label} has an unknown mode"))) };
    let (topology, indices) = as_list(mode, order);
    let corners = if deformation.is_empty() && tangents.is_none() { Vec::new() } else { indices.clone() };
    let mesh = MeshBuilder { vertices, indices, topology, has_colors };
    let solid = topology == PrimitiveTopology::TriangleList;
    let mesh = if solid && !has_normals {
        gltf.spend(mesh.indices.len(), size_of::<Vertex>())?;
        mesh.faceted()
    } else {
        mesh.map(|vertex| vertex.normal = vertex.normal.normalize_or(Vec3::Y))
    };
    if mesh.indices.is_empty() {
        return Ok(None);
    }
    let mut mesh = Mesh::from(mesh);
    match tangents {
        Some(Tangents::Given(tangents)) => mesh.tangents = Some(tangents),
        Some(Tangents::Following(uvs)) if has_normals => _ = mesh.add_tangents(&uvs),
        Some(Tangents::Following(uvs)) => {
            mesh.add_tangents(&Vec::from_iter(corners.iter().map(|&it| uvs[it as usize])));
        }
        None => {}
    }
    // Vertices may have been split, but the corners have kept their order.
    let mut points = vec![u32::MAX; if corners.is_empty() { 0 } else { mesh.positions.len() }];
    mesh.indices.iter().zip(corners).for_each(|(&vertex, point)| points[vertex as usize] = point);
    let shape = deformation.for_mesh(mesh.into(), &points, &gltf.geometry).map_err(|error| error.in_file(gltf.path))?;
    Ok(Some((Deformable { is_faceted: solid && !has_normals, ..shape }, solid || has_normals)))
}

fn as_list(mode: Mode, mut order: Vec<u32>) -> (PrimitiveTopology, Vec<u32>) {
    use PrimitiveTopology::{LineList, PointList, TriangleList};
    let mut whole = |corners: usize| {
        order.truncate(order.len() - order.len() % corners);
        std::mem::take(&mut order)
    };
    match mode {
        Mode::Points => (PointList, whole(1)),
        Mode::Lines => (LineList, whole(2)),
        Mode::Triangles => (TriangleList, whole(3)),
        Mode::LineStrip => (LineList, order.windows(2).flatten().copied().collect()),
        Mode::LineLoop => (LineList, (0..order.len()).flat_map(|i| [order[i], order[(i + 1) % order.len()]]).collect()),
        Mode::TriangleStrip => (
            TriangleList,
            order
                .windows(3)
                .enumerate()
                .flat_map(|(i, three)| [three[0], three[1 + i % 2], three[2 - i % 2]])
                .collect(),
        ),
        Mode::TriangleFan => {
            (TriangleList, order.windows(2).skip(1).flat_map(|two| [two[0], two[1], order[0]]).collect())
        }
    }
}
