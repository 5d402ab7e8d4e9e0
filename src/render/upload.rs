//! Sends buffers and images to the device.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use wgpu::TextureViewDimension;

use super::Gpu;
use crate::scene::{Channels, Image, Sampler};

/// wgpu keeps a staging copy of each write until it is submitted. When saving memory, about this many bytes are staged
/// at a time.
const SMALL_BATCH: usize = 1 << 20;
/// wgpu's allocator takes longer the more allocations there are. So a batch has at most this many writes, and streams of
/// up to `SMALL_STREAM` bytes share buffers. No stream that an animation replaces is that small.
const MAX_WRITES: usize = 512;
const SMALL_STREAM: u64 = 8 << 10;
const SHARED_BUFFER: u64 = 256 << 10;

/// A mesh's indices, or one of its vertex streams, on the device.
#[derive(Clone)]
pub struct Stream(wgpu::Buffer, Range<u64>);

impl Stream {
    pub fn slice(&self) -> wgpu::BufferSlice<'_> {
        self.0.slice(self.1.clone())
    }
}

/// How a program reads an image, as far as that decides its texture.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Usage {
    mipmapped: bool,
    decodes_srgb: bool,
    channels: Channels,
    dimension: TextureViewDimension,
    is_depth: bool,
}

impl Usage {
    pub fn new(sampler: Sampler, dimension: TextureViewDimension, is_depth: bool) -> Self {
        let (mipmapped, decodes_srgb) = (sampler.mipmaps.is_some() && !is_depth, sampler.decodes_srgb && !is_depth);
        Self { mipmapped, decodes_srgb, channels: sampler.channels, dimension, is_depth }
    }
}

/// Indices or vertices that change with each submission.
#[derive(Default)]
pub struct StreamingBuffer(Option<wgpu::Buffer>);

impl StreamingBuffer {
    pub fn write(&mut self, gpu: &Gpu, label: &str, items: &[impl bytemuck::NoUninit]) {
        let bytes = bytemuck::cast_slice(items);
        let fitting = self.0.take().filter(|buffer| buffer.size() >= bytes.len() as u64);
        let buffer = self.0.insert(fitting.unwrap_or_else(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                size: (bytes.len() as u64 + 4).next_power_of_two(),
                usage: wgpu::BufferUsages::INDEX | wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        }));
        gpu.queue.write_buffer(buffer, 0, bytes);
    }

    pub fn get(&self) -> Option<&wgpu::Buffer> {
        self.0.as_ref()
    }
}

#[derive(Clone)]
pub struct Uploader {
    gpu: Gpu,
    waiting: usize,
    /// The batch that the device may still be copying.
    submitted: Option<wgpu::SubmissionIndex>,
    /// The buffer that small streams go into, and how much of it is taken. Clones share both.
    shared: Option<(wgpu::Buffer, Arc<AtomicU64>)>,
}

impl Uploader {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), waiting: 0, submitted: None, shared: None }
    }

    /// The most bytes in one write.
    fn batch(&self) -> usize {
        if self.gpu.workarounds.save_memory { SMALL_BATCH } else { 256 << 20 }
    }

    fn make_room(&mut self, bytes: usize) {
        let bytes = bytes.max(self.batch() / MAX_WRITES);
        if self.waiting + bytes > self.batch() {
            let before = self.submitted.replace(self.gpu.queue.submit([]));
            if self.gpu.workarounds.save_memory && before.is_some() {
                // A failure shows when the frame is finished.
                _ = self.gpu.poll(before);
            }
            self.waiting = 0;
        }
        self.waiting += bytes;
    }

    fn buffer(&self, size: u64) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::INDEX | wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST;
        let descriptor = wgpu::BufferDescriptor { label: Some("mesh"), size, usage, mapped_at_creation: false };
        self.gpu.device.create_buffer(&descriptor)
    }

    /// Uploads `bytes`, whose length is a multiple of 4. If it `is_lasting`, it may share a buffer.
    pub fn stream(&mut self, bytes: &[u8], is_lasting: bool) -> Stream {
        let size = bytes.len() as u64;
        let (buffer, start) = if is_lasting && size <= SMALL_STREAM { self.room(size) } else { (self.buffer(size), 0) };
        for (offset, piece) in (start..).step_by(self.batch()).zip(bytes.chunks(self.batch())) {
            self.make_room(piece.len());
            self.gpu.queue.write_buffer(&buffer, offset, piece);
        }
        Stream(buffer, start..start + size)
    }

    /// A shared buffer, and where `size` bytes of it are now taken.
    fn room(&mut self, size: u64) -> (wgpu::Buffer, u64) {
        let next =
            self.shared.as_ref().map(|(buffer, taken)| (buffer.clone(), taken.fetch_add(size, Ordering::Relaxed)));
        next.filter(|(_, start)| start + size <= SHARED_BUFFER).unwrap_or_else(|| {
            let buffer = self.buffer(SHARED_BUFFER);
            self.shared = Some((buffer.clone(), Arc::new(size.into())));
            (buffer, 0)
        })
    }

    /// An image that is too large for the device is halved until it fits.
    pub fn texture(&mut self, image: &Image, usage: Usage) -> wgpu::TextureView {
        let Usage { mipmapped, decodes_srgb, channels, dimension, is_depth } = usage;
        let image = &if decodes_srgb { image.for_linear_light() } else { image.clone() };
        let (limits, layers) =
            (self.gpu.device.limits(), image.for_device(self.gpu.device.features()).layers(dimension));
        let (width, height) = layers[0].dimensions();
        let is_volume = dimension == TextureViewDimension::D3;
        if width.max(height) > if is_volume { limits.max_texture_dimension_3d } else { limits.max_texture_dimension_2d }
        {
            return self.texture(&image.halved(), usage);
        }
        // Slices are halved one by one, which gives no mipmaps of a volume.
        let mipmapped = mipmapped && !(is_volume && layers.len() > 1);
        let size = wgpu::Extent3d { width, height, depth_or_array_layers: layers.len() as u32 };
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("image"),
            size,
            mip_level_count: if mipmapped { size.max_mips(wgpu::TextureDimension::D2) } else { 1 },
            sample_count: 1,
            dimension: dimension.compatible_texture_dimension(),
            format: match layers[0].format() {
                _ if is_depth => wgpu::TextureFormat::Depth16Unorm,
                format if decodes_srgb => format.add_srgb_suffix(),
                format => channels.format(format),
            },
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        for (z, layer) in (0..).zip(layers) {
            for (mip_level, level) in (0..).zip(layer.levels(mipmapped, decodes_srgb)) {
                let stored = (dimension == TextureViewDimension::Cube).then(|| image.stored_level(z, mip_level));
                self.write_level(&texture, z, mip_level, &stored.flatten().unwrap_or(level), channels);
            }
        }
        texture.create_view(&wgpu::TextureViewDescriptor { dimension: Some(dimension), ..Default::default() })
    }

    fn write_level(&mut self, texture: &wgpu::Texture, z: u32, mip_level: u32, image: &Image, channels: Channels) {
        let (is_depth, (width, height)) = (texture.format().has_depth_aspect(), image.dimensions());
        // Depths are written whole.
        let step = if is_depth { height } else { (self.batch() / image.row_bytes()) as u32 };
        for y in (0..height).step_by(step as usize) {
            let rows = step.min(height - y);
            let piece =
                if is_depth { bytemuck::cast_slice(&image.depths()).to_vec().into() } else { image.bytes(y..y + rows) };
            let piece = channels.pack(image.format(), &piece);
            let bytes_per_row = Some(piece.len() as u32 / rows);
            self.make_room(piece.len());
            self.gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    mip_level,
                    origin: wgpu::Origin3d { x: 0, y, z },
                    ..texture.as_image_copy()
                },
                &piece,
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
                wgpu::Extent3d { width, height: rows, depth_or_array_layers: 1 },
            );
        }
    }
}
