//! Lets Mesa's software driver shade one part of a pass while it sets up the next.
//!
//! It sets up all of a pass's triangles on one core, and only then shades them on all. But a timestamp makes it start on
//! those that it has. So no core waits, and it holds fewer triangles at a time. The timestamps are never read.

use std::ops::Range;

use crate::render::Gpu;

/// What a device must have been opened with.
pub const FEATURES: wgpu::Features =
    wgpu::Features::TIMESTAMP_QUERY.union(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);

/// Indices in one part. It holds whole lines and whole triangles.
const PART: u32 = 30_000;
const MAX_PARTS: u32 = 1024;

pub struct DrawSplitter {
    /// `None` where draws are not split.
    timestamps: Option<wgpu::QuerySet>,
    parts: u32,
    waiting: u32,
}

impl DrawSplitter {
    pub fn new(gpu: &Gpu) -> Self {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("draw splitter"), ty: wgpu::QueryType::Timestamp, count: MAX_PARTS };
        let is_on = gpu.workarounds.split_draws && gpu.device.features().contains(FEATURES);
        let timestamps = is_on.then(|| gpu.device.create_query_set(&descriptor));
        Self { timestamps, parts: 0, waiting: 0 }
    }

    pub fn start_pass(&mut self) {
        (self.parts, self.waiting) = (0, 0);
    }

    /// Draws `indices`. Only a list, and no strip, can be cut into parts.
    pub fn draw(&mut self, pass: &mut wgpu::RenderPass, mut indices: Range<u32>, is_list: bool) {
        while let Some(timestamps) = self.timestamps.as_ref()
            && is_list
            && self.parts < MAX_PARTS
        {
            if self.waiting >= PART {
                pass.write_timestamp(timestamps, self.parts);
                (self.parts, self.waiting) = (self.parts + 1, 0);
            }
            self.waiting += PART.min(indices.len() as u32);
            if indices.len() <= PART as usize {
                break;
            }
            pass.draw_indexed(indices.start..indices.start + PART, 0, 0..1);
            indices.start += PART;
        }
        pass.draw_indexed(indices, 0, 0..1);
    }
}
