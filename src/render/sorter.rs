//! Sorts the triangles of blended meshes from far to near, so that a near side lies over a far one.

use std::ops::Range;

use ahash::AHashMap;
use rayon::prelude::*;

use super::Gpu;
use super::queue::Item;
use super::upload::StreamingBuffer;
use crate::scene::{Frame, StepCamera};

#[derive(Default)]
pub struct TriangleSorter {
    buffer: StreamingBuffer,
    ranges: AHashMap<Item, Range<u32>>,
}

impl TriangleSorter {
    /// Sorts those of `items` whose pass asks for it, by the depths of their centres. Equal ones keep their order.
    pub fn sort(&mut self, gpu: &Gpu, frame: &Frame, camera: &StepCamera, items: &[Item]) {
        let (graph, mut indices) = (&frame.scene.graph, Vec::new());
        self.ranges.clear();
        for &item in items {
            let mesh = frame.mesh(item.instance);
            let is_asked = graph.material_of(item.instance).passes[item.pass].sorts_triangles;
            if !is_asked || mesh.topology != wgpu::PrimitiveTopology::TriangleList {
                continue;
            }
            let towards_eye = (camera.view * frame.pose.objects[item.instance].world).row(2).truncate();
            let nearness =
                |corners: &[u32; 3]| corners.iter().map(|&it| mesh.positions[it as usize].dot(towards_eye)).sum();
            let mut triangles: Vec<(f32, _)> =
                mesh.indices.as_chunks().0.iter().map(|it| (nearness(it), *it)).collect();
            triangles.par_sort_by(|a, b| a.0.total_cmp(&b.0));
            let start = indices.len() as u32;
            indices.extend(triangles.into_iter().flat_map(|(_, corners)| corners));
            self.ranges.insert(item, start..indices.len() as u32);
        }
        if !indices.is_empty() {
            self.buffer.write(gpu, "sorted triangles", &indices);
        }
    }

    /// `None` unless they were sorted.
    pub fn indices_of(&self, item: Item) -> Option<(&wgpu::Buffer, Range<u32>)> {
        self.buffer.get().zip(self.ranges.get(&item).cloned())
    }
}
