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
    texel_bytes: u32,
    submission: wgpu::SubmissionIndex,
}

/// The row pitch, which must be a multiple of 256 bytes.
fn padded(row_bytes: u32) -> u32 {
    row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

impl Readback {
    /// Queues the copy, after all that is already queued.
    pub fn start(gpu: &Gpu, texture: &wgpu::Texture) -> Self {
        Self::start_part(gpu, texture, UVec2::ZERO, uvec2(texture.width(), texture.height()))
    }

    /// Queues a copy of the rectangle of `size` at `origin`.
    pub fn start_part(gpu: &Gpu, texture: &wgpu::Texture, origin: UVec2, size: UVec2) -> Self {
        let texel_bytes = texture.format().block_copy_size(None).unwrap_or(4);
        let row_bytes = padded(texel_bytes * size.x);
        let buffer = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("readback"),
            size: u64::from(row_bytes) * u64::from(size.y),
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
                layout: wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None },
            },
            wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        );
        // A mapping failure is reported when the mapped range is requested.
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
        Self { gpu: gpu.clone(), submission: gpu.queue.submit([encoder.finish()]), buffer, size, texel_bytes }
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

    /// Waits for the copy, and returns its texels in the texture's format.
    pub fn finish_as_stored(self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.finish_rows(|_, row| bytes.extend_from_slice(row))?;
        Ok(bytes)
    }

    fn finish_over(self, set_bits: u32) -> Result<RgbaImage> {
        let mut image = RgbaImage::new(self.size.x, self.size.y);
        let pixels = image.as_chunks_mut::<4>().0;
        self.finish_rows(|y, row| {
            for (to, from) in pixels[y * row.len() / 4..].iter_mut().zip(row.as_chunks::<4>().0) {
                *to = (u32::from_le_bytes(*from) | set_bits).to_le_bytes();
            }
        })?;
        Ok(image)
    }

    fn finish_rows(self, mut take: impl FnMut(usize, &[u8])) -> Result<()> {
        self.gpu.wait(Some(self.submission))?;
        let mapped = self.buffer.get_mapped_range(..);
        let mapped = mapped.map_err(|error| Diagnostic::error(format!("cannot read the picture back: {error}")))?;
        let row_bytes = self.texel_bytes * self.size.x;
        for (y, row) in mapped.chunks_exact(padded(row_bytes) as usize).enumerate() {
            take(y, &row[..row_bytes as usize]);
        }
        Ok(())
    }
}
