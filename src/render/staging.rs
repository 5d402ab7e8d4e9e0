//! Sends data to the device a little at a time.
//!
//! wgpu keeps a copy of all that is written until the device has taken it, so a scene written at once would stand in
//! memory three times over.

use super::Gpu;

/// The most bytes that wait for the device, roughly.
const BYTES_IN_FLIGHT: usize = 1 << 20;

#[derive(Clone)]
pub struct Staging {
    pub gpu: Gpu,
    waiting: usize,
}

impl Staging {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), waiting: 0 }
    }

    fn make_room(&mut self, bytes: usize) {
        if self.waiting + bytes > BYTES_IN_FLIGHT {
            self.gpu.queue.submit([]);
            // A failure shows when the frame is finished.
            _ = self.gpu.poll(None);
            self.waiting = 0;
        }
        self.waiting += bytes;
    }

    /// A buffer that holds `bytes`, whose length is a multiple of four.
    pub fn buffer(&mut self, label: &str, usage: wgpu::BufferUsages, bytes: &[u8]) -> wgpu::Buffer {
        let buffer = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes.len() as u64,
            usage: usage | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        for (offset, piece) in (0..).step_by(BYTES_IN_FLIGHT).zip(bytes.chunks(BYTES_IN_FLIGHT)) {
            self.make_room(piece.len());
            self.gpu.queue.write_buffer(&buffer, offset, piece);
        }
        buffer
    }

    /// Fills one layer of one level of `texture`.
    pub fn image(&mut self, texture: &wgpu::Texture, layer: u32, mip_level: u32, image: &image::RgbaImage) {
        let row_bytes = 4 * image.width() as usize;
        let rows = BYTES_IN_FLIGHT / row_bytes;
        for (y, piece) in (0..).step_by(rows).zip(image.chunks(rows * row_bytes)) {
            self.make_room(piece.len());
            let origin = wgpu::Origin3d { x: 0, y, z: layer };
            self.gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
                piece,
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes as u32), rows_per_image: None },
                wgpu::Extent3d {
                    width: image.width(),
                    height: (piece.len() / row_bytes) as u32,
                    depth_or_array_layers: 1,
                },
            );
        }
    }
}
