//! The buffer that traced stages write to.
//!
//! It starts with the pixel and the vertex that are wanted, and two counters. Each entry is then two `vec4u`: the numbers
//! of its slot and of the invocation that wrote it, and the bits of a value.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;
use naga::ScalarKind;
use wgpu::BufferUsages;

use super::step::{Site, Step, Value};
use crate::diag::{Diagnostic, Result};
use crate::render::Gpu;

/// The most entries.
pub const CAPACITY: u32 = 1 << 18;
/// The bytes of the header, and of each entry.
pub const ROW: u32 = 32;

/// What the entries from one call in the code mean.
pub enum Slot {
    /// An invocation of this pass starts, with a fragment's depth.
    Start(usize),
    /// A vertex's index, and three numbers of its position.
    Vertex,
    Value {
        site: Arc<Site>,
        scalar: ScalarKind,
        size: usize,
        is_first_column: bool,
    },
}

/// One invocation.
#[derive(Default)]
pub struct Run {
    pub pass: usize,
    pub depth: f32,
    pub vertex: Option<[u32; 4]>,
    pub steps: Vec<Step>,
    pub is_truncated: bool,
}

pub struct Log {
    gpu: Gpu,
    pub buffer: wgpu::Buffer,
    pub slots: Vec<Slot>,
}

fn buffer(gpu: &Gpu, rows: u32, usage: BufferUsages) -> wgpu::Buffer {
    let (size, usage) = (u64::from(rows * ROW), usage | BufferUsages::COPY_DST);
    gpu.device.create_buffer(&wgpu::BufferDescriptor { label: Some("trace"), size, usage, mapped_at_creation: false })
}

impl Log {
    pub fn new(gpu: &Gpu) -> Self {
        let buffer = buffer(gpu, 1 + CAPACITY, BufferUsages::STORAGE | BufferUsages::COPY_SRC);
        Self { gpu: gpu.clone(), buffer, slots: Vec::new() }
    }

    /// Whether a vertex stage can write to it.
    pub fn takes_vertices(&self) -> bool {
        self.gpu.device.features().contains(wgpu::Features::VERTEX_WRITABLE_STORAGE)
    }

    /// Empties it, and says what the next frame is to trace.
    pub fn start(&self, pixel: Option<UVec2>, vertex: Option<u32>) {
        let UVec2 { x, y } = pixel.unwrap_or(UVec2::MAX);
        let header = [x, y, vertex.unwrap_or(u32::MAX), 0, 0, 0, 0, 0];
        self.gpu.queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(&header));
    }

    /// The invocations, in the order that they started.
    pub fn read(&self) -> Result<Vec<Run>> {
        let (written, mut runs) = (self.rows(1)?[0][4], BTreeMap::<u32, Run>::new());
        for &[slot, run, _, _, x, y, z, w] in &self.rows(1 + written.min(CAPACITY))?[1..] {
            let run = runs.entry(run).or_insert_with(|| Run { is_truncated: written > CAPACITY, ..Run::default() });
            match self.slots.get(slot as usize) {
                Some(&Slot::Start(pass)) => (run.pass, run.depth) = (pass, f32::from_bits(x)),
                Some(Slot::Vertex) => run.vertex = Some([x, y, z, w]),
                Some(&Slot::Value { ref site, scalar, size, is_first_column }) => {
                    let numbers = [x, y, z, w].into_iter().take(size).map(|bits| match scalar {
                        ScalarKind::Float => f32::from_bits(bits).into(),
                        ScalarKind::Sint => bits.cast_signed().into(),
                        _ => f64::from(bits),
                    });
                    match run.steps.last_mut().filter(|_| !is_first_column) {
                        Some(step) => step.value.numbers.extend(numbers),
                        None => {
                            let value = Value { scalar, numbers: numbers.collect() };
                            run.steps.push(Step { site: Arc::clone(site), value });
                        }
                    }
                }
                None => {}
            }
        }
        Ok(runs.into_values().collect())
    }

    /// Its first words, for a stage that uses it in a way of its own.
    pub fn words(&self, count: usize) -> Result<Vec<u32>> {
        Ok(self.rows(count.div_ceil(8) as u32)?.into_flattened())
    }

    pub fn clear_words(&self, count: usize) {
        self.gpu.queue.write_buffer(&self.buffer, 0, &vec![0; 4 * count]);
    }

    fn rows(&self, count: u32) -> Result<Vec<[u32; 8]>> {
        let copy = buffer(&self.gpu, count, BufferUsages::MAP_READ);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.buffer, 0, &copy, 0, copy.size());
        let (sender, mapped) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., move |outcome| _ = sender.send(outcome));
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.finish()?;
        // Another thread's poll may be the one that maps it.
        _ = mapped.recv();
        let bytes = copy.get_mapped_range(..).map_err(Diagnostic::error)?;
        Ok(bytes.chunks_exact(ROW as usize).map(bytemuck::pod_read_unaligned).collect())
    }
}
