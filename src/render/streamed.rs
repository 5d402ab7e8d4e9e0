//! The meshes that are new in each picture: those of emitters, and small ones that are deformed. They share one buffer,
//! since a buffer each would cost more than the drawing.

use std::ops::Range;

use ahash::AHashMap;
use rayon::prelude::*;

use super::Gpu;
use super::queue::Item;
use super::upload::StreamingBuffer;
use crate::scene::{Attribute, Frame};

/// A larger deformed mesh has buffers of its own, which last while its pose does.
const MAX_DEFORMED_VERTICES: usize = 1024;

#[derive(Default)]
pub struct StreamedMeshes {
    buffer: StreamingBuffer,
    /// An instance's stream, or with `None` its indices.
    ranges: AHashMap<(usize, Option<Attribute>), Range<u64>>,
}

impl StreamedMeshes {
    /// Queues what `items` read, for the next submission.
    pub fn write(&mut self, gpu: &Gpu, frame: &Frame, items: impl Iterator<Item = Item>) {
        let mut bytes = Vec::<u8>::new();
        self.ranges.clear();
        let is_small = |instance| {
            frame.pose.deformed.get(&instance).is_some_and(|it| it.mesh.positions.len() <= MAX_DEFORMED_VERTICES)
        };
        let items =
            Vec::from_iter(items.filter(|it| frame.pose.emitted.contains_key(&it.instance) || is_small(it.instance)));
        items.par_iter().for_each(|item| _ = frame.emitted(item.instance));
        for Item { instance, pass } in items {
            let emitted = frame.emitted(instance);
            let (mesh, is_emitted) = (emitted.unwrap_or(frame.mesh(instance)), emitted.is_some());
            let streams = frame.scene.graph.material_of(instance).passes[pass].program.attributes().map(Some);
            for stream in streams.chain([None]).filter(|it| is_emitted || it.is_some_and(Attribute::is_deformed)) {
                self.ranges.entry((instance, stream)).or_insert_with(|| {
                    let start = bytes.len() as u64;
                    bytes.extend_from_slice(
                        &stream.map_or(bytemuck::cast_slice(&mesh.indices).into(), |it| mesh.stream(it)),
                    );
                    start..bytes.len() as u64
                });
            }
        }
        if !bytes.is_empty() {
            self.buffer.write(gpu, "streamed meshes", &bytes);
        }
    }

    /// `None` unless it is streamed.
    pub fn slice(&self, instance: usize, stream: Option<Attribute>) -> Option<wgpu::BufferSlice<'_>> {
        Some(self.buffer.get()?.slice(self.ranges.get(&(instance, stream))?.clone()))
    }
}
