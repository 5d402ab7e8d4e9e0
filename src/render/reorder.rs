//! Gives the passes that need it a mesh's indices in another order.

use std::ops::Range;

use ahash::AHashMap;
use glam::Vec3;
use rayon::prelude::*;
use wgpu::PrimitiveTopology::{LineList, LineStrip, TriangleList};

use super::Gpu;
use super::queue::Item;
use super::upload::StreamingBuffer;
use crate::scene::{Frame, Mesh, StepCamera};

#[derive(Default)]
pub struct ReorderedIndices {
    buffer: StreamingBuffer,
    ranges: AHashMap<Item, Range<u32>>,
}

impl ReorderedIndices {
    /// Sorts blended triangles, so that a near side lies over a far one; and puts each provoking vertex first.
    pub fn write(&mut self, gpu: &Gpu, frame: &Frame, camera: &StepCamera, items: &[Item]) {
        let (graph, mut indices) = (&frame.scene.graph, Vec::new());
        self.ranges.clear();
        for &item in items {
            let (mesh, pass) = (frame.mesh(item.instance), &graph.material_of(item.instance).passes[item.pass]);
            let start = indices.len();
            match pass.state.topology.unwrap_or(mesh.topology) {
                TriangleList if pass.sorts_triangles => {
                    let towards_eye = (camera.view * frame.pose.objects[item.instance].world).row(2).truncate();
                    indices.extend(far_to_near(mesh, towards_eye));
                }
                _ if !pass.reads_last_vertex() => continue,
                TriangleList => indices.extend(mesh.indices.as_chunks().0.iter().flat_map(|&[a, b, c]| [c, a, b])),
                LineList => indices.extend(mesh.indices.as_chunks().0.iter().flat_map(|&[a, b]| [b, a])),
                LineStrip => indices.extend(mesh.indices.iter().rev()),
                _ => continue,
            }
            self.ranges.insert(item, start as u32..indices.len() as u32);
        }
        if !indices.is_empty() {
            self.buffer.write(gpu, "reordered indices", &indices);
        }
    }

    /// `None` if it keeps the mesh's order.
    pub fn indices_of(&self, item: Item) -> Option<(&wgpu::Buffer, Range<u32>)> {
        self.buffer.get().zip(self.ranges.get(&item).cloned())
    }
}

/// The indices of the triangles, by the depths of their centres. Equal ones keep their order.
fn far_to_near(mesh: &Mesh, towards_eye: Vec3) -> impl Iterator<Item = u32> {
    let nearness = |corners: &[u32; 3]| corners.iter().map(|&it| mesh.positions[it as usize].dot(towards_eye)).sum();
    let mut triangles: Vec<(f32, _)> = mesh.indices.as_chunks().0.iter().map(|it| (nearness(it), *it)).collect();
    triangles.par_sort_by(|a, b| a.0.total_cmp(&b.0));
    triangles.into_iter().flat_map(|(_, corners)| corners)
}
