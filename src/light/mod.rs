//! Image-based light: a panorama prefiltered for each roughness, and the tables of the split-sum approximation.
//!
//! All is in linear light, and worked out on the CPU, so that it is the same on every device and can be cached.

mod cube;
mod equirect;
mod map;
mod prefilter;
pub mod tables;

pub use self::equirect::Equirect;
pub use self::map::{Detail, LightMap};

/// The luminance of linear sRGB.
pub fn luminance(color: glam::Vec3) -> f32 {
    color.dot(glam::vec3(0.2126, 0.7152, 0.0722))
}
