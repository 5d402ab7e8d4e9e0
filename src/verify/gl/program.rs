//! A program as the driver compiles it, and its uniforms, each set by name where the driver says that it lies.

use std::collections::BTreeMap;

use glow::HasContext;
use naga::ShaderStage;

use super::source::{Changes, Source};
use super::version::Version;
use crate::diag::{Diagnostic, Result};
use crate::shader::Translated;
use crate::shader::glsl::{Listing, MESH};

#[derive(Clone, Copy, PartialEq)]
enum Base {
    Float,
    Int,
    Uint,
}

/// A type's numbers, columns and rows; `None` for a sampler.
fn shape(ty: u32) -> Option<(Base, usize, usize)> {
    use glow::*;
    let table = [
        (Base::Float, 1, [FLOAT, FLOAT_VEC2, FLOAT_VEC3, FLOAT_VEC4]),
        (Base::Int, 1, [INT, INT_VEC2, INT_VEC3, INT_VEC4]),
        (Base::Int, 1, [BOOL, BOOL_VEC2, BOOL_VEC3, BOOL_VEC4]),
        (Base::Uint, 1, [UNSIGNED_INT, UNSIGNED_INT_VEC2, UNSIGNED_INT_VEC3, UNSIGNED_INT_VEC4]),
        (Base::Float, 2, [NONE, FLOAT_MAT2, FLOAT_MAT2x3, FLOAT_MAT2x4]),
        (Base::Float, 3, [NONE, FLOAT_MAT3x2, FLOAT_MAT3, FLOAT_MAT3x4]),
        (Base::Float, 4, [NONE, FLOAT_MAT4x2, FLOAT_MAT4x3, FLOAT_MAT4]),
    ];
    table
        .into_iter()
        .find_map(|(base, columns, types)| Some((base, columns, 1 + types.iter().position(|&it| it == ty)?)))
}

/// A sampler that a program reads, and the unit that it reads from.
pub struct Unit {
    pub name: String,
    pub ty: u32,
}

/// Compiles and links `program` as `version`. The context is current.
pub unsafe fn link(
    gl: &glow::Context,
    program: &Translated,
    version: Version,
    changes: &Changes,
) -> Result<glow::Program> {
    unsafe {
        let linked = gl.create_program().map_err(Diagnostic::error)?;
        let compiled = program.listings.iter().try_for_each(|listing| {
            let source = Source::new(program, listing, version, changes);
            let kind = if listing.stage == ShaderStage::Vertex { glow::VERTEX_SHADER } else { glow::FRAGMENT_SHADER };
            let shader = gl.create_shader(kind).map_err(Diagnostic::error)?;
            gl.shader_source(shader, &source.text);
            gl.compile_shader(shader);
            let log = (!gl.get_shader_compile_status(shader)).then(|| gl.get_shader_info_log(shader));
            gl.attach_shader(linked, shader);
            gl.delete_shader(shader);
            log.map_or(Ok(()), |log| Err(refusal(&log, Some((listing, &source)))))
        });
        let done = compiled.and_then(|()| {
            (0..).zip(MESH).for_each(|(location, (_, name))| gl.bind_attrib_location(linked, location, name));
            gl.link_program(linked);
            let log = (!gl.get_program_link_status(linked)).then(|| gl.get_program_info_log(linked));
            log.map_or(Ok(linked), |log| Err(refusal(&log, None)))
        });
        done.inspect_err(|_| gl.delete_program(linked))
    }
}

/// The first error of a log, at its place in the user's file. Drivers write `0:12(5): error`, `0(12) : error` or
/// `ERROR: 0:12:`.
fn refusal(log: &str, stage: Option<(&Listing, &Source)>) -> Diagnostic {
    let line = log.lines().find(|line| line.to_lowercase().contains("error")).unwrap_or(log);
    let number = line.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<usize>().ok()).nth(1);
    let place = stage
        .zip(number)
        .and_then(|((listing, source), number)| listing.place(source.lines.get(number.checked_sub(1)?)?.as_ref()?));
    let message = line.split_once("error: ").map_or(line, |(_, message)| message).trim();
    Diagnostic::error(format!("the OpenGL driver refuses the original: {message}")).at(place)
}

/// Gives each uniform of the program in use its numbers. Returns the samplers by unit, and the buffers that it made.
pub unsafe fn set_uniforms(
    gl: &glow::Context,
    program: glow::Program,
    numbers: &BTreeMap<String, Vec<f32>>,
) -> Result<(Vec<Unit>, Vec<glow::Buffer>)> {
    unsafe {
        let (mut units, mut blocks) = (Vec::new(), BTreeMap::<u32, Vec<u8>>::new());
        for index in 0..gl.get_active_uniforms(program) {
            let Some(uniform) = gl.get_active_uniform(program, index) else { continue };
            let array = uniform.name.strip_suffix("[0]");
            let element = |at: usize| array.map_or_else(|| uniform.name.clone(), |array| format!("{array}[{at}]"));
            let Some((base, columns, rows)) = shape(uniform.utype) else {
                for name in (0..uniform.size as usize).map(element) {
                    gl.uniform_1_i32(gl.get_uniform_location(program, &name).as_ref(), units.len() as i32);
                    units.push(Unit { name, ty: uniform.utype });
                }
                continue;
            };
            let [block, offset, array_stride, column_stride] = [
                glow::UNIFORM_BLOCK_INDEX,
                glow::UNIFORM_OFFSET,
                glow::UNIFORM_ARRAY_STRIDE,
                glow::UNIFORM_MATRIX_STRIDE,
            ]
            .map(|what| gl.get_active_uniforms_parameter(program, &[index], what)[0]);
            // A block that has an instance name puts its own name before its members'.
            let named =
                |name: &str| numbers.get(name).or_else(|| numbers.get(name.split_once('.').filter(|_| block >= 0)?.1));
            let mut given = array.and_then(named).cloned().unwrap_or_else(|| {
                (0..uniform.size as usize).filter_map(|at| named(&element(at))).flatten().copied().collect()
            });
            given.resize(uniform.size as usize * columns * rows, 0.0);
            let Ok(block) = u32::try_from(block) else {
                set_loose(gl, gl.get_uniform_location(program, &uniform.name).as_ref(), (base, columns, rows), &given);
                continue;
            };
            let size = gl.get_active_uniform_block_parameter_i32(program, block, glow::UNIFORM_BLOCK_DATA_SIZE);
            let bytes = blocks.entry(block).or_insert_with(|| vec![0; size as usize]);
            for (at, &number) in given.iter().enumerate() {
                let [element, column, row] = [at / rows / columns, at / rows % columns, at % rows].map(|it| it as i32);
                let start = (offset + element * array_stride + column * column_stride + 4 * row) as usize;
                let word = if base == Base::Float { number.to_ne_bytes() } else { (number as i32).to_ne_bytes() };
                bytes.iter_mut().skip(start).zip(word).for_each(|(to, from)| *to = from);
            }
        }
        let upload = |(block, bytes): (u32, Vec<u8>)| {
            let buffer = gl.create_buffer().map_err(Diagnostic::error)?;
            gl.uniform_block_binding(program, block, block);
            gl.bind_buffer_base(glow::UNIFORM_BUFFER, block, Some(buffer));
            gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, &bytes, glow::STREAM_DRAW);
            Ok(buffer)
        };
        Ok((units, blocks.into_iter().map(upload).collect::<Result<_>>()?))
    }
}

unsafe fn set_loose(
    gl: &glow::Context,
    at: Option<&glow::UniformLocation>,
    shape: (Base, usize, usize),
    floats: &[f32],
) {
    let whole: Vec<_> = floats.iter().map(|&number| number as i32).collect();
    unsafe {
        match shape {
            (Base::Int, _, 1) => gl.uniform_1_i32_slice(at, &whole),
            (Base::Int, _, 2) => gl.uniform_2_i32_slice(at, &whole),
            (Base::Int, _, 3) => gl.uniform_3_i32_slice(at, &whole),
            (Base::Int, ..) => gl.uniform_4_i32_slice(at, &whole),
            (Base::Uint, _, 1) => gl.uniform_1_u32_slice(at, bytemuck::cast_slice(&whole)),
            (Base::Uint, _, 2) => gl.uniform_2_u32_slice(at, bytemuck::cast_slice(&whole)),
            (Base::Uint, _, 3) => gl.uniform_3_u32_slice(at, bytemuck::cast_slice(&whole)),
            (Base::Uint, ..) => gl.uniform_4_u32_slice(at, bytemuck::cast_slice(&whole)),
            (_, 1, 1) => gl.uniform_1_f32_slice(at, floats),
            (_, 1, 2) => gl.uniform_2_f32_slice(at, floats),
            (_, 1, 3) => gl.uniform_3_f32_slice(at, floats),
            (_, 1, _) => gl.uniform_4_f32_slice(at, floats),
            (_, 2, 2) => gl.uniform_matrix_2_f32_slice(at, false, floats),
            (_, 2, 3) => gl.uniform_matrix_2x3_f32_slice(at, false, floats),
            (_, 2, _) => gl.uniform_matrix_2x4_f32_slice(at, false, floats),
            (_, 3, 2) => gl.uniform_matrix_3x2_f32_slice(at, false, floats),
            (_, 3, 3) => gl.uniform_matrix_3_f32_slice(at, false, floats),
            (_, 3, _) => gl.uniform_matrix_3x4_f32_slice(at, false, floats),
            (_, _, 2) => gl.uniform_matrix_4x2_f32_slice(at, false, floats),
            (_, _, 3) => gl.uniform_matrix_4x3_f32_slice(at, false, floats),
            _ => gl.uniform_matrix_4_f32_slice(at, false, floats),
        }
    }
}
