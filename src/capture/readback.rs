//! Copies a texture to memory.

use glam::{UVec2, uvec2};
use image::RgbaImage;

use crate::diag::{Diagnostic, Result};
use crate::render::Gpu;

/// A texture-to-buffer copy in flight.
pub struct Readback {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    size: UVec2,
    submission: wgpu::SubmissionIndex,
}

/// The row pitch, which must be a multiple of 256 bytes.
fn row_bytes(width: u32) -> u32 {
    (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Readback {
    /// Queues the copy, after all that is already queued.
    pub fn start(gpu: &Gpu, texture: &wgpu::Texture) -> Self {
        Self::start_part(gpu, texture, UVec2::ZERO, uvec2(texture.width(), texture.height()))
    }

    /// Queues a copy of the rectangle of `size` at `origin`.
    pub fn start_part(gpu: &Gpu, texture: &wgpu::Texture, origin: UVec2, size: UVec2) -> Self {
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(row_bytes(size.x)) * u64::from(size.y),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let mut encoder =
            gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("readback") });
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: origin.x, y: origin.y, z: 0 },
                ..texture.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(row_bytes(size.x)),
                    rows_per_image: None,
                },
            },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
        // A mapping failure is reported when the mapped range is requested.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        Self { gpu: gpu.clone(), submission: gpu.queue.submit([encoder.finish()]), buffer, size }
    }

    /// Waits for the copy. A failure is reported by [`Self::finish`].
    pub fn wait(&self) {
        _ = self.gpu.poll(Some(self.submission.clone()));
    }

    /// Waits for the copy, and returns it made opaque.
    pub fn finish(self) -> Result<RgbaImage> {
        self.finish_over(0xFF00_0000)
    }

    /// Waits for the copy, and returns it with the alpha that the passes left.
    pub fn finish_with_alpha(self) -> Result<RgbaImage> {
        self.finish_over(0)
    }

    fn finish_over(self, set_bits: u32) -> Result<RgbaImage> {
        let failed =
            |error: &dyn std::fmt::Display| Diagnostic::error(format!("cannot read the picture back: {error}"));
        self.gpu.wait(Some(self.submission))?;
        let mapped = self.buffer.get_mapped_range(..).map_err(|error| failed(&error))?;
        let mut image = RgbaImage::new(self.size.x, self.size.y);
        for (row, padded) in
            image.chunks_exact_mut(4 * self.size.x as usize).zip(mapped.chunks_exact(row_bytes(self.size.x) as usize))
        {
            for (to, from) in row.as_chunks_mut::<4>().0.iter_mut().zip(padded.as_chunks::<4>().0) {
                *to = (u32::from_le_bytes(*from) | set_bits).to_le_bytes();
            }
        }
        Ok(image)
    }
}
