//! The targets of a drawing. The context is current throughout.

use glam::Vec4;
use glow::{HasContext, PixelPackData};

use super::source;
use crate::diag::{Diagnostic, Result};
use crate::verify::drawing::Drawing;
use crate::verify::output::{Name, Output};

pub struct Framebuffer {
    handle: glow::Framebuffer,
    attached: Vec<glow::Renderbuffer>,
    /// The numbers of the colour targets.
    colors: Vec<u32>,
}

impl Framebuffer {
    pub unsafe fn bind(gl: &glow::Context, drawing: &Drawing) -> Result<Self> {
        let mut written = Vec::new();
        for program in drawing.programs.iter().filter(|_| drawing.probe.all_targets) {
            match &drawing.probe.varyings[..] {
                [] => written.extend(program.listings.iter().flat_map(source::colors).map(|color| color.target)),
                shown => written.extend(source::shown_varyings(program, shown).iter().map(|it| it.target)),
            }
        }
        let colors: Vec<_> =
            [0].into_iter().chain(written.into_iter().filter(|target| (1..8).contains(target))).collect();
        let format = if drawing.probe.floats { glow::RGBA32F } else { glow::RGBA8 };
        let depth = match drawing.calls.iter().any(|call| call.pass.state.stencil.is_some()) {
            true => (glow::DEPTH24_STENCIL8, glow::DEPTH_STENCIL_ATTACHMENT),
            false => (glow::DEPTH_COMPONENT32F, glow::DEPTH_ATTACHMENT),
        };
        let attachment = |target| if colors.contains(&target) { glow::COLOR_ATTACHMENT0 + target } else { glow::NONE };
        unsafe {
            let (handle, mut attached) = (gl.create_framebuffer().map_err(Diagnostic::error)?, Vec::new());
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(handle));
            for (format, attachment) in colors.iter().map(|&target| (format, attachment(target))).chain([depth]) {
                let buffer = gl.create_renderbuffer().map_err(Diagnostic::error)?;
                gl.bind_renderbuffer(glow::RENDERBUFFER, Some(buffer));
                gl.renderbuffer_storage(glow::RENDERBUFFER, format, drawing.size.x as i32, drawing.size.y as i32);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, Some(buffer));
                attached.push(buffer);
            }
            gl.draw_buffers(&Vec::from_iter((0..=colors.iter().copied().max().unwrap_or(0)).map(attachment)));
            Ok(Self { handle, attached, colors })
        }
    }

    /// Reads the targets back, and deletes them.
    pub unsafe fn finish(self, gl: &glow::Context, drawing: &Drawing) -> Result<Vec<Output>> {
        let (size, count, mut outputs) = (drawing.size, drawing.size.element_product() as usize, Vec::new());
        unsafe {
            let read = |format, ty, bytes: &mut [u8]| {
                gl.read_pixels(0, 0, size.x as i32, size.y as i32, format, ty, PixelPackData::Slice(Some(bytes)));
                gl.get_error() == glow::NO_ERROR
            };
            let mut is_read = true;
            for target in self.colors {
                gl.read_buffer(glow::COLOR_ATTACHMENT0 + target);
                outputs.push(if drawing.probe.floats {
                    let mut values = vec![[0.0_f32; 4]; count];
                    is_read &= read(glow::RGBA, glow::FLOAT, bytemuck::cast_slice_mut(&mut values));
                    Output { name: Name::Color(target), size, values: values.into_iter().map(Vec4::from).collect() }
                } else {
                    let mut bytes = vec![0; 4 * count];
                    is_read &= read(glow::RGBA, glow::UNSIGNED_BYTE, &mut bytes);
                    Output::from_bytes(Name::Color(target), size, &bytes)
                });
            }
            // OpenGL ES reads depth only with an extension.
            let mut depths = vec![0.0_f32; count];
            if drawing.probe.depth && read(glow::DEPTH_COMPONENT, glow::FLOAT, bytemuck::cast_slice_mut(&mut depths)) {
                outputs.push(Output::from_depths(size, depths));
            }
            gl.delete_framebuffer(self.handle);
            self.attached.into_iter().for_each(|buffer| gl.delete_renderbuffer(buffer));
            if !is_read {
                return Err(Diagnostic::error("the OpenGL driver cannot read the picture back"));
            }
        }
        for output in &mut outputs {
            output.values = output.values.rchunks(size.x as usize).flatten().copied().collect();
        }
        Ok(outputs)
    }
}
