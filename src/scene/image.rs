//! Images, with the format and colour space of their texels, and the layers and mipmaps that are made from them.

use std::borrow::Cow;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::vec3;
use image::imageops::{self, FilterType};
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use wgpu_types::{TextureFormat, TextureViewDimension};

use super::srgb;

#[derive(Clone, Debug)]
pub enum Texels {
    Unorm8(Arc<RgbaImage>),
    /// A device holds these as half floats.
    Float(Arc<Rgba32FImage>),
}

/// What the numbers in an image's colour channels mean. A program reads them as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColorSpace {
    Srgb,
    Linear,
}

/// How an image becomes a cube, for a program that reads one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CubeMapping {
    /// A strip of six squares gives a face each. Any other image is on every face.
    Faces,
    /// Azimuth runs across, and height runs down from the zenith to the horizon. The ground is dark.
    Hemisphere,
}

/// Clones share the texels.
#[derive(Clone, Debug)]
pub struct Image {
    pub texels: Texels,
    pub color_space: ColorSpace,
    pub cube_mapping: CubeMapping,
}

impl From<Arc<RgbaImage>> for Image {
    fn from(texels: Arc<RgbaImage>) -> Self {
        Self { texels: Texels::Unorm8(texels), color_space: ColorSpace::Srgb, cube_mapping: CubeMapping::Faces }
    }
}

impl From<RgbaImage> for Image {
    fn from(texels: RgbaImage) -> Self {
        Arc::new(texels).into()
    }
}

/// Floats are taken for linear light, and whole numbers for sRGB.
impl From<DynamicImage> for Image {
    fn from(image: DynamicImage) -> Self {
        match image {
            DynamicImage::ImageRgba32F(texels) => Self {
                texels: Texels::Float(texels.into()),
                color_space: ColorSpace::Linear,
                cube_mapping: CubeMapping::Faces,
            },
            other => other.into_rgba8().into(),
        }
    }
}

impl Image {
    pub fn dimensions(&self) -> (u32, u32) {
        match &self.texels {
            Texels::Unorm8(texels) => texels.dimensions(),
            Texels::Float(texels) => texels.dimensions(),
        }
    }

    /// The same for clones, and different for all other images that are alive.
    pub fn id(&self) -> usize {
        match &self.texels {
            Texels::Unorm8(texels) => Arc::as_ptr(texels).addr(),
            Texels::Float(texels) => Arc::as_ptr(texels).addr(),
        }
    }

    /// Tells whether any clone is still alive, and keeps [`Self::id`] from being used again.
    pub fn downgrade(&self) -> std::sync::Weak<dyn Send + Sync> {
        match &self.texels {
            Texels::Unorm8(texels) => Arc::downgrade(texels) as _,
            Texels::Float(texels) => Arc::downgrade(texels) as _,
        }
    }

    /// The format of [`Self::bytes`].
    pub fn format(&self) -> TextureFormat {
        match self.texels {
            Texels::Unorm8(_) => TextureFormat::Rgba8Unorm,
            Texels::Float(_) => TextureFormat::Rgba16Float,
        }
    }

    /// The rows, as a device takes them.
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match &self.texels {
            Texels::Unorm8(texels) => Cow::Borrowed(texels),
            Texels::Float(texels) => {
                let half = |&number: &f32| half::f16::from_f32(number.clamp(-65504.0, 65504.0)).to_le_bytes();
                texels.iter().flat_map(half).collect()
            }
        }
    }

    /// The texels in 8 bits, clamped, with no change of colour space.
    pub fn to_rgba8(&self) -> Arc<RgbaImage> {
        match &self.texels {
            Texels::Unorm8(texels) => Arc::clone(texels),
            Texels::Float(_) => self.to_dynamic().into_rgba8().into(),
        }
    }

    /// The image for shading that works on sRGB values.
    pub fn to_srgb(&self) -> Self {
        if self.color_space == ColorSpace::Srgb {
            return self.clone();
        }
        let mut texels = self.to_dynamic().into_rgba32f();
        for channel in texels.pixels_mut().flat_map(|texel| &mut texel.0[..3]) {
            *channel = srgb::encode(*channel);
        }
        Self { texels: Texels::Float(texels.into()), color_space: ColorSpace::Srgb, ..*self }
    }

    pub fn flipped_vertically(&self) -> Self {
        self.with_texels(match &self.texels {
            Texels::Unorm8(texels) => imageops::flip_vertical(&**texels).into(),
            Texels::Float(texels) => imageops::flip_vertical(&**texels).into(),
        })
    }

    /// The six faces of a cube, or the slices of a volume if it is a strip of N squares of N texels. Else itself alone.
    pub fn layers(&self, dimension: TextureViewDimension) -> Vec<Self> {
        let (width, height) = self.dimensions();
        let side = width.min(height);
        if dimension == TextureViewDimension::D3 && side.checked_mul(side) == Some(width.max(height)) {
            let (whole, step) = (self.to_dynamic(), if width > height { [side, 0] } else { [0, side] });
            return (0..side).map(|z| self.with_texels(whole.crop_imm(z * step[0], z * step[1], side, side))).collect();
        }
        if dimension != TextureViewDimension::Cube {
            return vec![self.clone()];
        }
        let whole = self.to_dynamic();
        let face = |index: u32| match self.cube_mapping {
            CubeMapping::Hemisphere => hemisphere_face(&self.to_rgba8(), index).into(),
            CubeMapping::Faces if width == 6 * side => whole.crop_imm(index * side, 0, side, side),
            CubeMapping::Faces if height == 6 * side => whole.crop_imm(0, index * side, side, side),
            CubeMapping::Faces => whole.resize_exact(side, side, FilterType::Triangle),
        };
        (0..6).map(|index| self.with_texels(face(index))).collect()
    }

    /// Itself, and if `mipmapped` each smaller level down to 1x1.
    pub fn levels(self, mipmapped: bool) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |level| {
            (mipmapped && level.dimensions() != (1, 1)).then(|| level.halved())
        })
    }

    /// The next mipmap: each texel is the mean of four.
    pub fn halved(&self) -> Self {
        self.with_texels(match &self.texels {
            Texels::Unorm8(texels) => halve(texels).into(),
            Texels::Float(texels) => halve_floats(texels).into(),
        })
    }

    fn to_dynamic(&self) -> DynamicImage {
        match &self.texels {
            Texels::Unorm8(texels) => RgbaImage::clone(texels).into(),
            Texels::Float(texels) => Rgba32FImage::clone(texels).into(),
        }
    }

    fn with_texels(&self, texels: DynamicImage) -> Self {
        Self { texels: Self::from(texels).texels, ..*self }
    }
}

/// One face of the cube that shows `panorama` as `shaders/reflection.wgsl` does.
fn hemisphere_face(panorama: &RgbaImage, face: u32) -> RgbaImage {
    const SIDE: u32 = 128;
    RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let [s, t] = [x, y].map(|at| (2 * at + 1) as f32 / SIDE as f32 - 1.0);
        let rays = [
            vec3(1.0, -t, -s),
            vec3(-1.0, -t, s),
            vec3(s, 1.0, t),
            vec3(s, -1.0, -t),
            vec3(s, -t, 1.0),
            vec3(-s, -t, -1.0),
        ];
        let ray = rays[face as usize].normalize();
        let (u, v) = ((ray.z.atan2(ray.x) / TAU).rem_euclid(1.0), (1.0 - ray.y).clamp(0.0, 1.0));
        let [red, green, blue, alpha] = imageops::sample_bilinear(panorama, u, v).map_or([0; 4], |pixel| pixel.0);
        let share = 0.2 + 0.8 * (10.0 * ray.y + 0.2).clamp(0.0, 1.0);
        let [red, green, blue] = [red, green, blue].map(|channel| (f32::from(channel) * share).round() as u8);
        [red, green, blue, alpha].into()
    })
}

fn halve(image: &RgbaImage) -> RgbaImage {
    let (width, height) = (image.width() as usize, image.height() as usize);
    let mut half = RgbaImage::new((image.width() / 2).max(1), (image.height() / 2).max(1));
    let half_width = half.width() as usize;
    let pixels = image.as_chunks::<4>().0;
    for (y, row) in half.as_chunks_mut::<4>().0.chunks_exact_mut(half_width).enumerate() {
        let [upper, lower] = [2 * y, (2 * y + 1).min(height - 1)].map(|y| &pixels[y * width..][..width]);
        for (x, pixel) in row.iter_mut().enumerate() {
            let right = (2 * x + 1).min(width - 1);
            let four = [upper[2 * x], upper[right], lower[2 * x], lower[right]].map(u32::from_le_bytes);
            // Two channels at a time, each with 8 bits to carry into.
            let mean = |shift: u32| {
                (four.iter().map(|word| word >> shift & 0x00FF_00FF).sum::<u32>() + 0x0002_0002) >> 2 & 0x00FF_00FF
            };
            *pixel = (mean(0) | mean(8) << 8).to_le_bytes();
        }
    }
    half
}

fn halve_floats(image: &Rgba32FImage) -> Rgba32FImage {
    let (width, height) = image.dimensions();
    let texel = |x: u32, y: u32| glam::Vec4::from(image.get_pixel(x.min(width - 1), y.min(height - 1)).0);
    Rgba32FImage::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| {
        let sum = texel(2 * x, 2 * y) + texel(2 * x + 1, 2 * y) + texel(2 * x, 2 * y + 1) + texel(2 * x + 1, 2 * y + 1);
        (sum / 4.0).to_array().into()
    })
}
