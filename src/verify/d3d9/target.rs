//! The picture and its depths, and how a pass's states merge a pixel into them.

use glam::{UVec2, Vec3, Vec4};
use image::RgbaImage;
use wgpu::{BlendComponent, BlendFactor, BlendOperation, CompareFunction};

use crate::scene::Pass;

pub struct Target {
    pub image: RgbaImage,
    depths: Vec<f32>,
}

/// NaN is stored as zero.
pub fn saturate(color: Vec4) -> Vec4 {
    color.map(|channel| if channel > 0.0 { channel.min(1.0) } else { 0.0 })
}

fn stored(color: Vec4) -> [u8; 4] {
    (saturate(color) * 255.0).round().to_array().map(|level| level as u8)
}

fn passes(function: CompareFunction, new: f32, old: f32) -> bool {
    match function {
        CompareFunction::Never => false,
        CompareFunction::Less => new < old,
        CompareFunction::Equal => new == old,
        CompareFunction::LessEqual => new <= old,
        CompareFunction::Greater => new > old,
        CompareFunction::NotEqual => new != old,
        CompareFunction::GreaterEqual => new >= old,
        CompareFunction::Always => true,
    }
}

fn blended(component: BlendComponent, [source, behind, constant]: [Vec4; 3]) -> Vec4 {
    let factor = |factor| match factor {
        BlendFactor::Zero => Vec4::ZERO,
        BlendFactor::One => Vec4::ONE,
        BlendFactor::Src | BlendFactor::Src1 => source,
        BlendFactor::OneMinusSrc | BlendFactor::OneMinusSrc1 => 1.0 - source,
        BlendFactor::SrcAlpha | BlendFactor::Src1Alpha => Vec4::splat(source.w),
        BlendFactor::OneMinusSrcAlpha | BlendFactor::OneMinusSrc1Alpha => Vec4::splat(1.0 - source.w),
        BlendFactor::Dst => behind,
        BlendFactor::OneMinusDst => 1.0 - behind,
        BlendFactor::DstAlpha => Vec4::splat(behind.w),
        BlendFactor::OneMinusDstAlpha => Vec4::splat(1.0 - behind.w),
        BlendFactor::SrcAlphaSaturated => Vec3::splat(source.w.min(1.0 - behind.w)).extend(1.0),
        BlendFactor::Constant => constant,
        BlendFactor::OneMinusConstant => 1.0 - constant,
    };
    let (new, old) = (source * factor(component.src_factor), behind * factor(component.dst_factor));
    match component.operation {
        BlendOperation::Add => new + old,
        BlendOperation::Subtract => new - old,
        BlendOperation::ReverseSubtract => old - new,
        BlendOperation::Min => source.min(behind),
        BlendOperation::Max => source.max(behind),
    }
}

impl Target {
    pub fn new(size: UVec2, background: Vec3) -> Self {
        let image = RgbaImage::from_pixel(size.x, size.y, stored(background.extend(1.0)).into());
        Self { image, depths: vec![1.0; size.element_product() as usize] }
    }

    pub fn merge(&mut self, pass: &Pass, at: UVec2, color: Vec4, depth: f32) {
        let (state, known) = (pass.state, &mut self.depths[(at.y * self.image.width() + at.x) as usize]);
        if !passes(state.depth_compare, depth, *known) {
            return;
        }
        *known = if state.depth_write { depth } else { *known };
        let pixel = self.image.get_pixel_mut(at.x, at.y);
        let colors = [saturate(color), Vec4::from_array(pixel.0.map(f32::from)) / 255.0, pass.blend_constant.into()];
        let color =
            state.blend.map_or(color, |blend| blended(blend.color, colors).with_w(blended(blend.alpha, colors).w));
        for (channel, level) in stored(color).into_iter().enumerate() {
            pixel[channel] = if state.color_writes.bits() >> channel & 1 == 1 { level } else { pixel[channel] };
        }
    }
}
