//! The picture and its depths, and how a pass's states merge a pixel into them.

use glam::{UVec2, Vec3, Vec4};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, CompareFunction};

use crate::scene::Pass;
use crate::verify::drawing::Drawing;
use crate::verify::output::{Name, Output, to_bytes};

pub struct Target {
    size: UVec2,
    background: Vec4,
    floats: bool,
    colors: Vec<Output>,
    depths: Vec<f32>,
}

/// NaN is stored as zero.
pub fn saturate(color: Vec4) -> Vec4 {
    color.map(|channel| if channel > 0.0 { channel.min(1.0) } else { 0.0 })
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
    pub fn new(drawing: &Drawing) -> Self {
        let (size, background) = (drawing.size, drawing.background.extend(1.0));
        let depths = vec![1.0; size.element_product() as usize];
        Self { size, background, floats: drawing.probe.floats, colors: Vec::new(), depths }
    }

    /// Makes sure of a target for each name, in their order.
    pub fn attach(&mut self, names: impl Iterator<Item = Name>) {
        for name in names.skip(self.colors.len()) {
            self.colors.push(Output { name, size: self.size, values: vec![self.background; self.depths.len()] });
        }
    }

    pub fn outputs(self, with_depth: bool) -> Vec<Output> {
        self.colors.into_iter().chain(with_depth.then(|| Output::from_depths(self.size, self.depths))).collect()
    }

    pub fn merge(&mut self, pass: &Pass, at: UVec2, colors: &[Vec4], depth: f32) {
        let (state, at) = (pass.state, (at.y * self.size.x + at.x) as usize);
        if !passes(state.depth_compare, depth, self.depths[at]) {
            return;
        }
        if state.depth_write {
            self.depths[at] = depth;
        }
        for (target, &color) in self.colors.iter_mut().zip(colors) {
            let (pixel, mut color) = (&mut target.values[at], color);
            if let Some(blend) = state.blend {
                let colors = [saturate(color), *pixel, pass.blend_constant.into()];
                color = blended(blend.color, colors).with_w(blended(blend.alpha, colors).w);
            }
            if !self.floats {
                color = Vec4::from_array(to_bytes(color).map(f32::from)) / 255.0;
            }
            for channel in (0..4).filter(|channel| state.color_writes.bits() >> channel & 1 == 1) {
                pixel[channel] = color[channel];
            }
        }
    }
}
