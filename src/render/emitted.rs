//! The meshes that emitters make for one picture. They share one buffer, since a buffer each would cost more than the
//! drawing.

use std::ops::Range;

use ahash::AHashMap;
use rayon::prelude::*;

use super::Gpu;
use super::queue::Item;
use super::upload::StreamingBuffer;
use crate::scene::{Attribute, Frame};

#[derive(Default)]
pub struct EmittedMeshes {
    buffer: StreamingBuffer,
    /// An instance's stream, or with `None` its indices.
    ranges: AHashMap<(usize, Option<Attribute>), Range<u64>>,
}

impl EmittedMeshes {
    /// Queues what `items` read, for the next submission.
    pub fn write(&mut self, gpu: &Gpu, frame: &Frame, items: impl Iterator<Item = Item>) {
        let mut bytes = Vec::<u8>::new();
        self.ranges.clear();
        let items = Vec::from_iter(items.filter(|item| frame.pose.emitted.contains_key(&item.instance)));
        items.par_iter().for_each(|item| _ = frame.emitted(item.instance));
        for Item { instance, pass } in items {
            let Some(mesh) = frame.emitted(instance) else { continue };
            for stream in
                frame.scene.graph.material_of(instance).passes[pass].program.attributes().map(Some).chain([None])
            {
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
            self.buffer.write(gpu, "emitted meshes", &bytes);
        }
    }

    /// `None` unless the instance is an emitter.
    pub fn slice(&self, instance: usize, stream: Option<Attribute>) -> Option<wgpu::BufferSlice<'_>> {
        Some(self.buffer.get()?.slice(self.ranges.get(&(instance, stream))?.clone()))
    }
}
