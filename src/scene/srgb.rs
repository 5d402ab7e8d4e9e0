//! The sRGB transfer function, for one channel.

pub fn encode(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear.max(0.0) } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn decode(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The grey that looks as bright as a colour of sRGB values.
pub fn luma(color: glam::Vec3) -> f32 {
    color.dot(glam::vec3(0.299, 0.587, 0.114))
}
