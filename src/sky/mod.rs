//! A sky as the consoles drew it: a dome with a gradient and clouds, a sun with its corona, and bloom.
//! A format's environment fills in a [`Sky`], which then adds its own steps to each frame.
//!
//! Colours are sRGB values, and all arithmetic is done on those.

mod light;
mod paint;
mod passes;
mod photograph;
mod steps;

use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::RgbaImage;

pub use self::light::image_based;
pub use self::paint::{CLOUD_TOP, SkyPainter, corona, panorama};
pub use self::passes::add_passes;
pub use self::photograph::from_photograph;
use crate::scene::{CubeMapping, Environment, Image, LazyImage, Lighting};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    pub enabled: bool,
    pub color: Vec3,
    pub core_color: Vec3,
    /// The tangents of half its width and half its height.
    pub size: Vec2,
    pub copies: u32,
    /// How far a solid cloud hides it, from 0 to 1.
    pub veil: f32,
    /// The blur radius of the sun over its occluders, in sun radii; 0 for none.
    pub blur: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Corona {
    /// Black turns it off.
    pub color: Vec3,
    /// Its two radii, as shares of the frame's width if `of_width`, else of its height.
    pub radii: Vec2,
    pub of_width: bool,
    /// Blends from additive (0) to opaque (1).
    pub opacity: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bloom {
    /// The share of the blurred bright parts that is added.
    pub amount: f32,
    /// The blur's standard deviation, as a share of the frame's height.
    pub spread: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sky {
    pub sun: Sun,
    pub corona: Corona,
    pub bloom: Bloom,
    /// The height on the dome that the cloud texture's top row reaches.
    pub cloud_top: f32,
    /// The share of fog colour over the whole sky.
    pub fog: f32,
    /// Whether the sky is also seen through a low layer of the linear fog.
    pub fog_on_horizon: bool,
}

/// The textures of a sky, in the order of [`SkyTextures`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkyTexture {
    Gradient,
    Clouds,
    /// A file holds a small layer of clouds here. A [`Sky`] takes the [`panorama`] that is made from that.
    Reflection,
    Corona,
}

pub type SkyTextures = [Arc<RgbaImage>; 4];

impl SkyTexture {
    /// Its name among the environment's images.
    fn name(self) -> &'static str {
        ["gradient", "clouds", Environment::REFLECTION, "corona"][self as usize]
    }
}

impl Sky {
    pub fn environment(self, lighting: Lighting, textures: SkyTextures) -> Environment {
        let (light_map, values) = light::image_based(&textures[SkyTexture::Reflection as usize]);
        let [gradient, clouds, reflection, corona] = textures.map(Image::from);
        let images = [
            (SkyTexture::Gradient.name(), gradient),
            (SkyTexture::Clouds.name(), clouds),
            (SkyTexture::Reflection.name(), Image { cube_mapping: CubeMapping::Hemisphere, ..reflection }),
            (SkyTexture::Corona.name(), corona),
        ];
        let images = images.map(|(name, image)| (name, LazyImage::Ready(image)));
        let images = images.into_iter().chain([(Environment::LIGHT_MAP, light_map)]).collect();
        Environment { lighting, images, values, effect: Arc::new(self) }
    }
}
