//! Smaller copies of a texture.

use image::RgbaImage;

/// The next mip level: each pixel is the mean of four.
pub fn halve(image: &RgbaImage) -> RgbaImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let mut half = RgbaImage::new((image.width() / 2).max(1), (image.height() / 2).max(1));
    let half_width = half.width() as usize;
    let pixels = image.as_chunks::<4>().0;
    for (y, row) in half.as_chunks_mut::<4>().0.chunks_exact_mut(half_width).enumerate() {
        let [upper, lower] = [2 * y, (2 * y + 1).min(height - 1)].map(|y| &pixels[y * width..][..width]);
        for (x, pixel) in row.iter_mut().enumerate() {
            let right = (2 * x + 1).min(width - 1);
            let four = [upper[2 * x], upper[right], lower[2 * x], lower[right]].map(u32::from_le_bytes);
            // Two channels at a time, each with eight bits to carry into.
            let mean = |shift: u32| {
                (four.iter().map(|word| word >> shift & 0x00FF_00FF).sum::<u32>() + 0x0002_0002) >> 2 & 0x00FF_00FF
            };
            *pixel = (mean(0) | mean(8) << 8).to_le_bytes();
        }
    }
    half
}
