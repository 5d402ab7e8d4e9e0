//! A pass's states and textures, in OpenGL's terms. The context is current throughout.

use glow::HasContext;
use image::RgbaImage;
use wgpu::TextureViewDimension as Dimension;
use wgpu::{AddressMode, BlendFactor, BlendOperation, ColorWrites, CompareFunction, FilterMode, StencilOperation};

use super::program::Unit;
use crate::diag::{Diagnostic, Result};
use crate::scene::{Image, Pass, Sampler};

fn comparison(function: CompareFunction) -> u32 {
    match function {
        CompareFunction::Never => glow::NEVER,
        CompareFunction::Less => glow::LESS,
        CompareFunction::Equal => glow::EQUAL,
        CompareFunction::LessEqual => glow::LEQUAL,
        CompareFunction::Greater => glow::GREATER,
        CompareFunction::NotEqual => glow::NOTEQUAL,
        CompareFunction::GreaterEqual => glow::GEQUAL,
        CompareFunction::Always => glow::ALWAYS,
    }
}

fn factor(factor: BlendFactor) -> u32 {
    match factor {
        BlendFactor::Zero => glow::ZERO,
        BlendFactor::One => glow::ONE,
        BlendFactor::Src => glow::SRC_COLOR,
        BlendFactor::OneMinusSrc => glow::ONE_MINUS_SRC_COLOR,
        BlendFactor::SrcAlpha => glow::SRC_ALPHA,
        BlendFactor::OneMinusSrcAlpha => glow::ONE_MINUS_SRC_ALPHA,
        BlendFactor::Dst => glow::DST_COLOR,
        BlendFactor::OneMinusDst => glow::ONE_MINUS_DST_COLOR,
        BlendFactor::DstAlpha => glow::DST_ALPHA,
        BlendFactor::OneMinusDstAlpha => glow::ONE_MINUS_DST_ALPHA,
        BlendFactor::SrcAlphaSaturated => glow::SRC_ALPHA_SATURATE,
        BlendFactor::Constant => glow::CONSTANT_COLOR,
        BlendFactor::OneMinusConstant => glow::ONE_MINUS_CONSTANT_COLOR,
        BlendFactor::Src1 => glow::SRC1_COLOR,
        BlendFactor::OneMinusSrc1 => glow::ONE_MINUS_SRC1_COLOR,
        BlendFactor::Src1Alpha => glow::SRC1_ALPHA,
        BlendFactor::OneMinusSrc1Alpha => glow::ONE_MINUS_SRC1_ALPHA,
    }
}

fn equation(operation: BlendOperation) -> u32 {
    match operation {
        BlendOperation::Add => glow::FUNC_ADD,
        BlendOperation::Subtract => glow::FUNC_SUBTRACT,
        BlendOperation::ReverseSubtract => glow::FUNC_REVERSE_SUBTRACT,
        BlendOperation::Min => glow::MIN,
        BlendOperation::Max => glow::MAX,
    }
}

fn stencil_operation(operation: StencilOperation) -> u32 {
    match operation {
        StencilOperation::Keep => glow::KEEP,
        StencilOperation::Zero => glow::ZERO,
        StencilOperation::Replace => glow::REPLACE,
        StencilOperation::Invert => glow::INVERT,
        StencilOperation::IncrementClamp => glow::INCR,
        StencilOperation::DecrementClamp => glow::DECR,
        StencilOperation::IncrementWrap => glow::INCR_WRAP,
        StencilOperation::DecrementWrap => glow::DECR_WRAP,
    }
}

pub fn primitive(topology: wgpu::PrimitiveTopology) -> u32 {
    match topology {
        wgpu::PrimitiveTopology::PointList => glow::POINTS,
        wgpu::PrimitiveTopology::LineList => glow::LINES,
        wgpu::PrimitiveTopology::LineStrip => glow::LINE_STRIP,
        wgpu::PrimitiveTopology::TriangleList => glow::TRIANGLES,
        wgpu::PrimitiveTopology::TriangleStrip => glow::TRIANGLE_STRIP,
    }
}

pub unsafe fn apply(gl: &glow::Context, pass: &Pass, mirrored: bool) {
    let state = pass.state;
    unsafe {
        let switch = |what, on| if on { gl.enable(what) } else { gl.disable(what) };
        switch(glow::BLEND, state.blend.is_some());
        if let Some(wgpu::BlendState { color, alpha }) = state.blend {
            let [a, b, c, d] = [color.src_factor, color.dst_factor, alpha.src_factor, alpha.dst_factor].map(factor);
            gl.blend_func_separate(a, b, c, d);
            gl.blend_equation_separate(equation(color.operation), equation(alpha.operation));
            let [red, green, blue, alpha] = pass.blend_constant;
            gl.blend_color(red, green, blue, alpha);
        }
        let channels = [ColorWrites::RED, ColorWrites::GREEN, ColorWrites::BLUE, ColorWrites::ALPHA];
        let [red, green, blue, alpha] = channels.map(|channel| state.color_writes.contains(channel));
        gl.color_mask(red, green, blue, alpha);
        gl.enable(glow::DEPTH_TEST);
        gl.depth_func(comparison(state.depth_compare));
        gl.depth_mask(state.depth_write);
        switch(glow::POLYGON_OFFSET_FILL, state.bias.is_enabled());
        gl.polygon_offset(state.bias.slope_scale, state.bias.constant as f32);
        switch(glow::CULL_FACE, state.cull.is_some());
        gl.cull_face(if state.cull == Some(wgpu::Face::Front) { glow::FRONT } else { glow::BACK });
        gl.front_face(if (state.front_face == wgpu::FrontFace::Ccw) != mirrored { glow::CCW } else { glow::CW });
        switch(glow::STENCIL_TEST, state.stencil.is_some());
        let Some(stencil) = state.stencil else { return };
        gl.stencil_mask(stencil.write_mask);
        for (side, face) in [(glow::FRONT, stencil.front), (glow::BACK, stencil.back)] {
            let reference = (stencil.reference & 0xFF) as i32;
            gl.stencil_func_separate(side, comparison(face.compare), reference, stencil.read_mask);
            let [fail, depth_fail, pass] = [face.fail_op, face.depth_fail_op, face.pass_op].map(stencil_operation);
            gl.stencil_op_separate(side, fail, depth_fail, pass);
        }
    }
}

/// Makes a texture for the active unit, from the layers and levels that the device gets.
pub unsafe fn texture(gl: &glow::Context, unit: &Unit, image: &RgbaImage, sampler: Sampler) -> Result<glow::Texture> {
    let (target, dimension) = match unit.ty {
        glow::SAMPLER_2D | glow::SAMPLER_2D_SHADOW => (glow::TEXTURE_2D, Dimension::D2),
        glow::SAMPLER_CUBE | glow::SAMPLER_CUBE_SHADOW => (glow::TEXTURE_CUBE_MAP, Dimension::Cube),
        glow::SAMPLER_3D => (glow::TEXTURE_3D, Dimension::D3),
        glow::SAMPLER_2D_ARRAY | glow::SAMPLER_2D_ARRAY_SHADOW => (glow::TEXTURE_2D_ARRAY, Dimension::D2Array),
        _ => {
            let message = format!("`{}` is an integer sampler, which a colour image cannot fill", unit.name);
            return Err(Diagnostic::error(message));
        }
    };
    unsafe {
        let texture = gl.create_texture().map_err(Diagnostic::error)?;
        gl.bind_texture(target, Some(texture));
        let (mut layers, mut sampler) = (Image::from(image.clone()).layers(dimension), sampler);
        if dimension == Dimension::D3 && layers.len() > 1 {
            let side = layers.len() as i32;
            let slices: Vec<_> = layers.drain(..).flat_map(|slice| slice.to_rgba8().to_vec()).collect();
            let (stored, pixels) = (glow::RGBA8 as i32, glow::PixelUnpackData::Slice(Some(&slices)));
            gl.tex_image_3d(target, 0, stored, side, side, side, 0, glow::RGBA, glow::UNSIGNED_BYTE, pixels);
            sampler.mipmaps = None;
        }
        let is_depth =
            [glow::SAMPLER_2D_SHADOW, glow::SAMPLER_CUBE_SHADOW, glow::SAMPLER_2D_ARRAY_SHADOW].contains(&unit.ty);
        if is_depth {
            gl.tex_parameter_i32(target, glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE as i32);
            gl.tex_parameter_i32(target, glow::TEXTURE_COMPARE_FUNC, glow::LEQUAL as i32);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 2);
            sampler.mipmaps = None;
        }
        for (face, layer) in (glow::TEXTURE_CUBE_MAP_POSITIVE_X..).zip(layers) {
            for (mip, level) in (0..).zip(layer.levels(sampler.mipmaps.is_some(), false)) {
                let (width, height) = (level.dimensions().0 as i32, level.dimensions().1 as i32);
                let (stored, given, ty, bytes) = match is_depth {
                    true => {
                        let bytes = bytemuck::cast_slice(&level.depths()).to_vec();
                        (glow::DEPTH_COMPONENT16 as i32, glow::DEPTH_COMPONENT, glow::UNSIGNED_SHORT, bytes)
                    }
                    false => (glow::RGBA8 as i32, glow::RGBA, glow::UNSIGNED_BYTE, level.to_rgba8().to_vec()),
                };
                let pixels = glow::PixelUnpackData::Slice(Some(&bytes));
                match dimension {
                    Dimension::D2 => gl.tex_image_2d(target, mip, stored, width, height, 0, given, ty, pixels),
                    Dimension::Cube => gl.tex_image_2d(face, mip, stored, width, height, 0, given, ty, pixels),
                    _ => gl.tex_image_3d(target, mip, stored, width, height, 1, 0, given, ty, pixels),
                }
            }
        }
        let wrap = |mode| match mode {
            AddressMode::Repeat => glow::REPEAT,
            AddressMode::MirrorRepeat => glow::MIRRORED_REPEAT,
            AddressMode::ClampToEdge | AddressMode::ClampToBorder => glow::CLAMP_TO_EDGE,
        };
        let filter = |mode, mipmaps| match (mode, mipmaps) {
            (FilterMode::Nearest, None) => glow::NEAREST,
            (FilterMode::Linear, None) => glow::LINEAR,
            (FilterMode::Nearest, Some(wgpu::MipmapFilterMode::Nearest)) => glow::NEAREST_MIPMAP_NEAREST,
            (FilterMode::Linear, Some(wgpu::MipmapFilterMode::Nearest)) => glow::LINEAR_MIPMAP_NEAREST,
            (FilterMode::Nearest, Some(wgpu::MipmapFilterMode::Linear)) => glow::NEAREST_MIPMAP_LINEAR,
            (FilterMode::Linear, Some(wgpu::MipmapFilterMode::Linear)) => glow::LINEAR_MIPMAP_LINEAR,
        };
        for (name, value) in [
            (glow::TEXTURE_WRAP_S, wrap(sampler.wrap[0])),
            (glow::TEXTURE_WRAP_T, wrap(sampler.wrap[1])),
            (glow::TEXTURE_WRAP_R, wrap(sampler.wrap[1])),
            (glow::TEXTURE_MAG_FILTER, filter(sampler.magnify, None)),
            (glow::TEXTURE_MIN_FILTER, filter(sampler.minify, sampler.mipmaps)),
        ] {
            gl.tex_parameter_i32(target, name, value as i32);
        }
        Ok(texture)
    }
}
