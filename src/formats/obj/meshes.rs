//! Gathers an OBJ file's faces, lines and points into a mesh for each material and style.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ahash::AHashMap;
use glam::{DVec3, Vec3};
use wgpu_types::PrimitiveTopology;

use super::elements::{Corner, Elements};
use super::line::Line;
use crate::asset::Model;
use crate::diag::{Diagnostic, Result};
use crate::scene::{MeshBuilder, Vertex};

const MAX_CORNERS: usize = 10_000;
/// In place of an index that a corner lacks.
const NONE: u32 = u32::MAX;

/// How a mesh is drawn, and where its normals come from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Style {
    GivenNormals,
    Smooth,
    Faceted,
    Lines,
    Points,
}

/// What makes a vertex distinct.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    mesh: u32,
    position: u32,
    uv: u32,
    /// In a smooth mesh, the smoothing group.
    normal: u32,
}

/// Deduplicates vertices by key. Most positions have only one vertex, which is found without hashing.
#[derive(Default)]
struct Known {
    /// By position.
    first: Vec<Option<(Key, u32)>>,
    others: AHashMap<Key, u32>,
}

impl Known {
    /// The key's vertex, which is `new` if it has none yet.
    fn vertex(&mut self, key: Key, new: u32) -> u32 {
        let position = key.position as usize;
        self.first.resize(self.first.len().max(position + 1), None);
        match *self.first[position].get_or_insert((key, new)) {
            (first, vertex) if first == key => vertex,
            _ => *self.others.entry(key).or_insert(new),
        }
    }
}

/// A mesh whose vertices are still indices.
#[derive(Default)]
struct Draft {
    number: u32,
    vertices: Vec<Key>,
    indices: Vec<u32>,
}

#[derive(Default)]
pub struct Meshes<'a> {
    drafts: BTreeMap<(&'a str, Style), Draft>,
    known: Known,
    /// Those of the current statement.
    corners: Vec<Corner>,
}

impl<'a> Meshes<'a> {
    pub fn is_empty(&self) -> bool {
        self.drafts.is_empty()
    }

    pub fn add_face(&mut self, line: Line, elements: &Elements, material: &'a str, smoothing: u32) -> Result<()> {
        let count = self.read_corners(line, elements)?;
        if count < 3 {
            return Err(Diagnostic::error("a face needs three corners").at(line.place(line.keyword)));
        }
        if count > MAX_CORNERS {
            let message = format!("the face has more than the limit of {MAX_CORNERS} corners");
            return Err(Diagnostic::error(message).at(line.place(line.keyword)));
        }
        let style = if self.corners.iter().all(|corner| corner.normal.is_some()) {
            Style::GivenNormals
        } else if smoothing == 0 {
            Style::Faceted
        } else {
            for corner in &mut self.corners {
                corner.normal = Some(smoothing);
            }
            Style::Smooth
        };
        self.add(material, style, triangulate(&self.corners, elements).iter().copied());
        Ok(())
    }

    pub fn add_line(&mut self, line: Line, elements: &Elements, material: &'a str) -> Result<()> {
        let count = self.read_corners(line, elements)?;
        self.add(material, Style::Lines, (1..count).flat_map(|end| [end - 1, end]));
        Ok(())
    }

    pub fn add_points(&mut self, line: Line, elements: &Elements, material: &'a str) -> Result<()> {
        let count = self.read_corners(line, elements)?;
        self.add(material, Style::Points, 0..count);
        Ok(())
    }

    fn read_corners(&mut self, line: Line, elements: &Elements) -> Result<usize> {
        self.corners.clear();
        for word in line.words() {
            self.corners.push(elements.corner(&line, word)?);
        }
        Ok(self.corners.len())
    }

    fn add(&mut self, material: &'a str, style: Style, order: impl Iterator<Item = usize>) {
        let number = self.drafts.len() as u32;
        let draft = self.drafts.entry((material, style)).or_insert_with(|| Draft { number, ..Draft::default() });
        for Corner { position, uv, normal } in order.map(|index| self.corners[index]) {
            let key = Key { mesh: draft.number, position, uv: uv.unwrap_or(NONE), normal: normal.unwrap_or(NONE) };
            let vertex = self.known.vertex(key, draft.vertices.len() as u32);
            draft.indices.push(vertex);
            if vertex as usize == draft.vertices.len() {
                draft.vertices.push(key);
            }
        }
    }

    pub fn origin(&self, elements: &Elements) -> DVec3 {
        let keys = self.drafts.values().flat_map(|draft| &draft.vertices);
        Model::origin_for(keys.map(|key| elements.positions.get(key.position)))
    }

    /// Each mesh with its material's name. Its positions are relative to `origin`.
    pub fn build(self, elements: &Elements, origin: DVec3) -> impl Iterator<Item = (&'a str, Style, MeshBuilder)> {
        let smooth_normals = self.smooth_normals(elements);
        self.drafts.into_iter().map(move |((material, style), draft)| {
            let vertex = |key: &Key| {
                let normal = match style {
                    Style::Smooth => smooth_normals[&seam(key, elements)].try_normalize().map(DVec3::as_vec3),
                    _ if key.normal == NONE => None,
                    _ => elements.normals.get(key.normal),
                };
                let uv = if key.uv == NONE { [0.0; 2] } else { elements.uvs.get(key.uv) };
                Vertex {
                    uv,
                    uv1: uv,
                    normal: normal.unwrap_or(Vec3::Y),
                    color: elements.colors.get(key.position as usize).copied().unwrap_or([1.0; 4]),
                    ..Vertex::at((elements.positions.get(key.position) - origin).as_vec3())
                }
            };
            let topology = match style {
                Style::Lines => PrimitiveTopology::LineList,
                Style::Points => PrimitiveTopology::PointList,
                _ => PrimitiveTopology::TriangleList,
            };
            let vertices = draft.vertices.iter().map(vertex).collect();
            let mesh =
                MeshBuilder { vertices, indices: draft.indices, topology, has_colors: !elements.colors.is_empty() };
            (material, style, if style == Style::Faceted { mesh.faceted() } else { mesh })
        })
    }

    /// The sum of the area-weighted normals that meet at each point of each smoothing group, whatever their materials.
    fn smooth_normals(&self, elements: &Elements) -> AHashMap<Seam, DVec3> {
        let mut sums = AHashMap::new();
        for (_, draft) in self.drafts.iter().filter(|((_, style), _)| *style == Style::Smooth) {
            let mut vertex_sums = vec![DVec3::ZERO; draft.vertices.len()];
            for triangle in draft.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| elements.positions.get(draft.vertices[index as usize].position));
                let area = (b - a).cross(c - a);
                for &index in triangle.iter() {
                    vertex_sums[index as usize] += area;
                }
            }
            sums.reserve(vertex_sums.len());
            for (key, sum) in draft.vertices.iter().zip(vertex_sums) {
                *sums.entry(seam(key, elements)).or_default() += sum;
            }
        }
        sums
    }
}

/// The bits of a position, and a smoothing group. Exporters often repeat a position under another index.
type Seam = ([u64; 3], u32);

fn seam(key: &Key, elements: &Elements) -> Seam {
    // Adding zero makes -0 and 0 the same.
    ((elements.positions.get(key.position) + 0.0).to_array().map(f64::to_bits), key.normal)
}

/// Cuts a polygon, which may be concave, into triangles of its corners.
fn triangulate(corners: &[Corner], elements: &Elements) -> Cow<'static, [usize]> {
    let mut triangles = Vec::new();
    if corners.len() > 3 {
        let first = elements.positions.get(corners[0].position);
        let outline: Vec<_> = corners.iter().map(|corner| elements.positions.get(corner.position) - first).collect();
        let normal: DVec3 = outline.windows(2).map(|edge| edge[0].cross(edge[1])).sum();
        let (right, up) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
        earcut::Earcut::new().earcut(
            outline.iter().map(|point| [point.dot(right), point.dot(up)]),
            &[],
            &mut triangles,
        );
        for triangle in triangles.chunks_exact_mut(3) {
            let [a, b, c]: [DVec3; 3] = std::array::from_fn(|corner| outline[triangle[corner]]);
            if (b - a).cross(c - a).dot(normal) < 0.0 {
                triangle.swap(1, 2);
            }
        }
    }
    if triangles.is_empty() { Cow::Borrowed(&[0, 1, 2]) } else { triangles.into() }
}
