//! Images, with the format and colour space of their texels, and the layers and mipmaps that are made from them.

use std::borrow::Cow;
use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::vec3;
use half::slice::HalfFloatSliceExt;
use image::imageops::{self, FilterType};
use image::{DynamicImage, ImageBuffer, Rgba, Rgba32FImage, RgbaImage};
use wgpu_types::{Features, TextureFormat, TextureViewDimension};

use super::mipmap::{halve, halve_deep, halve_srgb};
use super::srgb;

#[derive(Clone, Debug)]
pub enum Texels {
    Unorm8(Arc<RgbaImage>),
    Unorm16(Arc<ImageBuffer<Rgba<u16>, Vec<u16>>>),
    /// A device holds these as half floats.
    Float(Arc<Rgba32FImage>),
    /// Floats that a device holds in full.
    Float32(Arc<Rgba32FImage>),
}

/// Evaluates `$body` for whichever buffer `$texels` holds.
macro_rules! with_buffer {
    ($texels:expr, $buffer:ident => $body:expr) => {
        match $texels {
            Texels::Unorm8($buffer) => $body,
            Texels::Unorm16($buffer) => $body,
            Texels::Float($buffer) | Texels::Float32($buffer) => $body,
        }
    };
}

impl From<DynamicImage> for Texels {
    fn from(image: DynamicImage) -> Self {
        match image.color().bytes_per_pixel() / image.color().channel_count() {
            1 => Self::Unorm8(image.into_rgba8().into()),
            2 => Self::Unorm16(image.into_rgba16().into()),
            _ => Self::Float(image.into_rgba32f().into()),
        }
    }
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
    /// A strip of six squares, with each one's mipmaps in a row below it.
    Mipmapped,
}

impl CubeMapping {
    /// Where a [mipmapped](Self::Mipmapped) strip holds a level of a face.
    pub fn corner(side: u32, face: u32, level: u32) -> [u32; 2] {
        [face * side + (1..level).map(|before| side >> before).sum::<u32>(), if level == 0 { 0 } else { side }]
    }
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

impl From<Arc<Rgba32FImage>> for Image {
    fn from(texels: Arc<Rgba32FImage>) -> Self {
        Self { texels: Texels::Float(texels), color_space: ColorSpace::Linear, cube_mapping: CubeMapping::Faces }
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
        let texels = Texels::from(image);
        let color_space = if let Texels::Float(_) = texels { ColorSpace::Linear } else { ColorSpace::Srgb };
        Self { texels, color_space, cube_mapping: CubeMapping::Faces }
    }
}

impl Image {
    /// An image that loses nothing on a device: it keeps 32-bit floats, unless half floats hold the same numbers.
    pub fn exact(image: DynamicImage) -> Self {
        let (image, is_half) = (Self::from(image), |&number: &f32| half::f16::from_f32(number).to_f32() == number);
        match image.texels {
            Texels::Float(texels) if !texels.iter().all(is_half) => Self { texels: Texels::Float32(texels), ..image },
            _ => image,
        }
    }

    /// The image in the deepest format that a device with `features` can filter.
    pub fn for_device(&self, features: Features) -> Self {
        let floats = match &self.texels {
            Texels::Unorm16(_) if !features.contains(Features::TEXTURE_FORMAT_16BIT_NORM) => {
                self.to_dynamic().into_rgba32f().into()
            }
            Texels::Float32(texels) => Arc::clone(texels),
            _ => return self.clone(),
        };
        let is_full = features.contains(Features::FLOAT32_FILTERABLE);
        Self { texels: if is_full { Texels::Float32(floats) } else { Texels::Float(floats) }, ..*self }
    }

    pub fn dimensions(&self) -> (u32, u32) {
        with_buffer!(&self.texels, texels => texels.dimensions())
    }

    /// The memory that it takes.
    pub fn size_in_bytes(&self) -> usize {
        with_buffer!(&self.texels, texels => size_of_val(texels.as_raw().as_slice()))
    }

    /// The same for clones, and different for all other images that are alive.
    pub fn id(&self) -> usize {
        with_buffer!(&self.texels, texels => Arc::as_ptr(texels).addr())
    }

    /// Tells whether any clone is still alive, and keeps [`Self::id`] from being used again.
    pub fn downgrade(&self) -> std::sync::Weak<dyn Send + Sync> {
        with_buffer!(&self.texels, texels => Arc::downgrade(texels) as _)
    }

    /// The format of [`Self::bytes`].
    pub fn format(&self) -> TextureFormat {
        match self.texels {
            Texels::Unorm8(_) => TextureFormat::Rgba8Unorm,
            Texels::Unorm16(_) => TextureFormat::Rgba16Unorm,
            Texels::Float(_) => TextureFormat::Rgba16Float,
            Texels::Float32(_) => TextureFormat::Rgba32Float,
        }
    }

    /// The length of one row of [`Self::bytes`].
    pub fn row_bytes(&self) -> usize {
        self.dimensions().0 as usize * self.format().block_copy_size(None).unwrap_or(1) as usize
    }

    /// Some rows, as a device takes them.
    pub fn bytes(&self, rows: Range<u32>) -> Cow<'_, [u8]> {
        let [start, end] = [rows.start, rows.end].map(|row| 4 * row as usize * self.dimensions().0 as usize);
        match &self.texels {
            Texels::Float(texels) => {
                let texels = &texels.as_raw()[start..end];
                let mut bytes = Vec::with_capacity(2 * texels.len());
                let (mut clamped, mut halves) = ([0.0; 1024], [half::f16::ZERO; 1024]);
                for numbers in texels.chunks(clamped.len()) {
                    clamped.iter_mut().zip(numbers).for_each(|(to, from)| *to = from.clamp(-65504.0, 65504.0));
                    halves.convert_from_f32_slice(&clamped);
                    bytes.extend_from_slice(bytemuck::cast_slice(&halves.reinterpret_cast()[..numbers.len()]));
                }
                bytes.into()
            }
            other => with_buffer!(other, texels => bytemuck::cast_slice(&texels.as_raw()[start..end]).into()),
        }
    }

    /// The red channel, as a depth texture holds it.
    pub fn depths(&self) -> Vec<u16> {
        self.to_dynamic().into_rgba16().pixels().map(|texel| texel[0]).collect()
    }

    /// The texels in 8 bits, clamped, with no change of colour space.
    pub fn to_rgba8(&self) -> Arc<RgbaImage> {
        match &self.texels {
            Texels::Unorm8(texels) => Arc::clone(texels),
            _ => self.to_dynamic().into_rgba8().into(),
        }
    }

    pub fn in_8_bits(&self) -> Self {
        Self { texels: Texels::Unorm8(self.to_rgba8()), ..*self }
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
        self.with_texels(with_buffer!(&self.texels, texels => imageops::flip_vertical(&**texels).into()))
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
            CubeMapping::Mipmapped => whole.crop_imm(index * (width / 6), 0, width / 6, width / 6),
            CubeMapping::Faces if width == 6 * side => whole.crop_imm(index * side, 0, side, side),
            CubeMapping::Faces if height == 6 * side => whole.crop_imm(0, index * side, side, side),
            CubeMapping::Faces => whole.resize_exact(side, side, FilterType::Triangle),
        };
        (0..6).map(|index| self.with_texels(face(index))).collect()
    }

    /// A mipmap of a cube's face, if the image holds it.
    pub fn stored_level(&self, face: u32, level: u32) -> Option<Self> {
        let side = self.dimensions().0 / 6;
        let ([left, top], size) = (CubeMapping::corner(side, face, level), side >> level);
        let part = || with_buffer!(&self.texels, texels => imageops::crop_imm(&**texels, left, top, size, size).to_image().into());
        (self.cube_mapping == CubeMapping::Mipmapped && level > 0).then(|| self.with_texels(part()))
    }

    /// Itself, and if `mipmapped` each smaller level down to 1x1.
    pub fn levels(self, mipmapped: bool, in_linear_light: bool) -> impl Iterator<Item = Self> {
        let halved = if in_linear_light { Self::halved_in_linear_light } else { Self::halved };
        std::iter::successors(Some(self), move |level| {
            (mipmapped && level.dimensions() != (1, 1)).then(|| halved(level))
        })
    }

    /// The image for a program that reads it as linear light. Only 8-bit sRGB is left for the device to decode.
    pub fn for_linear_light(&self) -> Self {
        if self.color_space == ColorSpace::Linear || matches!(self.texels, Texels::Unorm8(_)) {
            return self.clone();
        }
        let mut texels = self.to_dynamic().into_rgba32f();
        for channel in texels.pixels_mut().flat_map(|texel| &mut texel.0[..3]) {
            *channel = srgb::decode(*channel);
        }
        Self { texels: Texels::Float(texels.into()), color_space: ColorSpace::Linear, ..*self }
    }

    /// As [`Self::halved`], but 8-bit sRGB is averaged in linear light.
    pub fn halved_in_linear_light(&self) -> Self {
        match &self.texels {
            Texels::Unorm8(texels) if self.color_space == ColorSpace::Srgb => {
                self.with_texels(halve_srgb(texels).into())
            }
            _ => self.halved(),
        }
    }

    /// The next mipmap: each texel is the mean of four.
    pub fn halved(&self) -> Self {
        self.with_texels(match &self.texels {
            Texels::Unorm8(texels) => halve(texels).into(),
            Texels::Unorm16(texels) => halve_deep(texels, |mean| mean.round() as u16).into(),
            Texels::Float(texels) | Texels::Float32(texels) => halve_deep(texels, |mean| mean).into(),
        })
    }

    fn to_dynamic(&self) -> DynamicImage {
        with_buffer!(&self.texels, texels => ImageBuffer::clone(texels).into())
    }

    fn with_texels(&self, texels: DynamicImage) -> Self {
        let texels = match (&self.texels, Texels::from(texels)) {
            (Texels::Float32(_), Texels::Float(texels)) => Texels::Float32(texels),
            (_, texels) => texels,
        };
        Self { texels, ..*self }
    }
}

type MakeImage = Box<dyn FnOnce() -> Image + Send>;

/// An image that may be made only when it is first read. Clones share it.
#[derive(Clone, Debug)]
pub enum LazyImage {
    Ready(Image),
    Deferred(Arc<LazyLock<Image, MakeImage>>),
}

impl LazyImage {
    pub fn new(make: impl FnOnce() -> Image + Send + 'static) -> Self {
        Self::Deferred(Arc::new(LazyLock::new(Box::new(make))))
    }

    /// As [`Image::id`], without making it.
    pub fn id(&self) -> usize {
        match self {
            Self::Ready(image) => image.id(),
            Self::Deferred(image) => Arc::as_ptr(image).addr(),
        }
    }
}

impl std::ops::Deref for LazyImage {
    type Target = Image;

    fn deref(&self) -> &Image {
        match self {
            Self::Ready(image) => image,
            Self::Deferred(image) => image,
        }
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
