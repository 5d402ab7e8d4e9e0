//! The reference for GLSL: the expanded source, compiled and drawn by the system's OpenGL driver.

mod context;
mod framebuffer;
mod perturbation;
mod program;
mod source;
mod state;
mod version;
mod watch;
mod zero;

use std::collections::VecDeque;
use std::sync::Arc;

use glow::HasContext;

use self::context::{Api, Context};
use self::framebuffer::Framebuffer;
use self::perturbation::{SHIFT, STRIDE};
use self::source::Changes;
use self::version::Version;
use super::drawing::Drawing;
use super::output::{Drawn, Output, Probe};
use crate::diag::{Diagnostic, Result};
use crate::render::DrawCall;
use crate::scene::Attribute;
use crate::shader::Translated;
use crate::shader::token::Token;

/// The programs that stay compiled.
const KEPT_PROGRAMS: usize = 32;

struct Linked {
    /// The tokens that it came from.
    of: Vec<Arc<[Token]>>,
    changes: Changes,
    api: Api,
    program: glow::Program,
}

pub struct Driver {
    embedded: Context,
    /// Opened when a source is not GLSL ES.
    desktop: Option<Result<Context>>,
    linked: VecDeque<Linked>,
}

impl Driver {
    pub fn open() -> Result<Self> {
        Ok(Self { embedded: Context::open(Api::Embedded)?, desktop: None, linked: VecDeque::new() })
    }

    fn context(&mut self, api: Api) -> Result<&Context> {
        match api {
            Api::Embedded => Ok(&self.embedded),
            Api::Desktop => self.desktop.get_or_insert_with(|| Context::open(api)).as_ref().map_err(Clone::clone),
        }
    }

    /// Compiles a program as the first version that `api` has and that takes it.
    fn link(&mut self, source: &Translated, api: Api, changes: &Changes) -> Result<glow::Program> {
        let of: Vec<_> = source.listings.iter().map(|listing| Arc::clone(&listing.tokens)).collect();
        let is_it = |known: &&Linked| {
            (known.api, &known.changes) == (api, changes)
                && known.of.iter().map(Arc::as_ptr).eq(of.iter().map(Arc::as_ptr))
        };
        if let Some(known) = self.linked.iter().find(is_it) {
            return Ok(known.program);
        }
        let ((stated, versions), mut refusal) = (Version::candidates(source), None);
        for version in versions.into_iter().filter(|version| version.api() == api) {
            // SAFETY: the context is current.
            match self.context(api)?.with(|gl| unsafe { program::link(gl, source, version, changes) }) {
                Ok(program) => {
                    self.linked.push_back(Linked { of, changes: changes.clone(), api, program });
                    return Ok(program);
                }
                Err(error) => refusal = refusal.filter(|_| stated).or(Some(error)),
            }
        }
        match refusal {
            // A shader may have its own `pow` or the like, which the macros of a wobbled drawing break.
            Some(_) if changes.wobbled.is_some() => {
                self.link(source, api, &Changes { wobbled: None, ..changes.clone() })
            }
            refusal => Err(refusal.unwrap_or_else(|| Diagnostic::error("no version of GLSL fits"))),
        }
    }

    pub fn draw(&mut self, drawing: &Drawing) -> Result<Drawn> {
        while let Some(old) = (self.linked.len() > KEPT_PROGRAMS).then(|| self.linked.pop_front()).flatten() {
            // SAFETY: the program's own context is current.
            self.context(old.api)?.with(|gl| {
                unsafe { gl.delete_program(old.program) };
                Ok(())
            })?;
        }
        let first = drawing.programs.first().map_or(Api::Embedded, |program| Version::candidates(program).1[0].api());
        let other = if first == Api::Embedded { Api::Desktop } else { Api::Embedded };
        let Probe { inputs, varyings, watch, .. } = drawing.probe.clone();
        let watched = watch.map(|watch| watch.variables);
        // Each error needs a program of its own, but with no sine only its sign counts.
        let mut tokens = drawing.programs.iter().flat_map(|it| &it.listings).flat_map(|it| it.tokens.iter());
        let wobbled = drawing.perturbation.map(|it| match tokens.any(|token| token.is("sin") || token.is("cos")) {
            true => (it.sine_error, it.breaks_ties),
            false => (it.sine_error.signum(), it.breaks_ties),
        });
        let changes = Changes { wobbled, inputs, varyings, watched };
        let mut link_all = |api| {
            let linked = drawing.programs.iter().map(|program| self.link(program, api, &changes));
            Ok((api, linked.collect::<Result<Vec<_>>>()?))
        };
        let (api, programs) = link_all(first).or_else(|refusal: Diagnostic| link_all(other).or(Err(refusal)))?;
        let context = self.context(api)?;
        // SAFETY: the context is current, and the programs are its own.
        let outputs = context.with(|gl| unsafe { picture(context, gl, drawing, &programs) })?;
        Ok(Drawn { outputs, by: context.name.clone() })
    }
}

unsafe fn picture(
    context: &Context,
    gl: &glow::Context,
    drawing: &Drawing,
    programs: &[glow::Program],
) -> Result<Vec<Output>> {
    let [width, height] = drawing.size.as_ivec2().to_array();
    unsafe {
        let target = Framebuffer::bind(gl, drawing)?;
        // A driver may count either way, so some wobbled drawings count the other.
        if drawing.perturbation.is_none_or(|perturbation| perturbation.shift.y > 0.0) {
            context.count_rows_from_top();
        }
        if !gl.version().is_embedded {
            gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS);
        }
        gl.disable(glow::DITHER);
        gl.viewport(0, 0, width, height);
        gl.color_mask(true, true, true, true);
        gl.depth_mask(true);
        gl.stencil_mask(0xFF);
        gl.clear_color(drawing.background.x, drawing.background.y, drawing.background.z, 1.0);
        gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT);
        if let Some(watch) = &drawing.probe.watch {
            gl.enable(glow::SCISSOR_TEST);
            gl.scissor(watch.pixel.x as i32, height - 1 - watch.pixel.y as i32, 1, 1);
        }
        let drawn = drawing.calls.iter().try_for_each(|call| draw(gl, drawing, call, programs[call.index]));
        gl.disable(glow::SCISSOR_TEST);
        let code = gl.get_error();
        let outputs = target.finish(gl, drawing);
        match code {
            glow::NO_ERROR => drawn.and(outputs),
            code => Err(Diagnostic::error(format!("the OpenGL driver refused the work, with error 0x{code:X}"))),
        }
    }
}

unsafe fn draw(gl: &glow::Context, drawing: &Drawing, call: &DrawCall, program: glow::Program) -> Result<()> {
    let (mesh, mut numbers) = (&call.instance.mesh, drawing.numbers(call));
    let shift = drawing.perturbation.map_or(glam::Vec2::ZERO, |perturbation| perturbation.shift);
    let moved = if drawing.has_other_centres { shift + glam::vec2(0.5, -0.5) / drawing.stride() } else { shift };
    numbers.insert(SHIFT.into(), [(2.0 * moved / drawing.size.as_vec2()).to_array(), shift.to_array()].concat());
    numbers.insert(STRIDE.into(), vec![drawing.stride()]);
    numbers
        .extend(drawing.probe.watch.iter().map(|it| (watch::WANTED.into(), vec![it.variable as f32, it.run as f32])));
    unsafe {
        gl.use_program(Some(program));
        let ((units, mut buffers), mut textures) = (program::set_uniforms(gl, program, &numbers)?, Vec::new());
        for (number, unit) in (glow::TEXTURE0..).zip(&units) {
            let (image, sampler) = drawing.texture(call, &unit.name);
            gl.active_texture(number);
            textures.push(state::texture(gl, unit, &image, sampler)?);
        }
        let layout = gl.create_vertex_array().map_err(Diagnostic::error)?;
        gl.bind_vertex_array(Some(layout));
        let mut upload = |target, bytes: &[u8]| {
            buffers.push(gl.create_buffer().map_err(Diagnostic::error)?);
            gl.bind_buffer(target, buffers.last().copied());
            gl.buffer_data_u8_slice(target, bytes, glow::STREAM_DRAW);
            Ok::<_, Diagnostic>(())
        };
        for attribute in Attribute::ALL {
            let (ty, count) = match attribute.format() {
                wgpu::VertexFormat::Unorm8x4 => (glow::UNSIGNED_BYTE, 4),
                floats => (glow::FLOAT, floats.size() as i32 / 4),
            };
            upload(glow::ARRAY_BUFFER, &mesh.stream(attribute))?;
            gl.enable_vertex_attrib_array(attribute.location());
            gl.vertex_attrib_pointer_f32(attribute.location(), count, ty, true, 0, 0);
        }
        upload(glow::ELEMENT_ARRAY_BUFFER, bytemuck::cast_slice(&mesh.indices))?;
        state::apply(gl, call.pass, call.instance.is_mirrored());
        let primitive = state::primitive(mesh.topology);
        gl.draw_elements(primitive, mesh.indices.len() as i32, glow::UNSIGNED_INT, 0);
        gl.delete_vertex_array(layout);
        buffers.into_iter().for_each(|buffer| gl.delete_buffer(buffer));
        textures.into_iter().for_each(|texture| gl.delete_texture(texture));
    }
    Ok(())
}
