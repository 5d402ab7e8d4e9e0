//! The reference for Direct3D 9: a device on the CPU, around the interpreter of instructions.

mod stage;
mod target;
mod triangle;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use glam::{Mat4, UVec2, Vec2, Vec4, Vec4Swizzles, vec4};
use rayon::prelude::*;

use self::stage::{Stage, Texels};
use self::target::{Target, saturate};
use self::triangle::Triangle;
use super::drawing::Drawing;
use super::gate::LARGEST;
use super::inputs::{Variation, key};
use super::output::{Drawn, Name};
use crate::diag::{Diagnostic, Result};
use crate::render::DrawCall;
use crate::scene::{Vertex, srgb};
use crate::shader::d3d9::bytecode::{Semantic, Shader};
use crate::shader::d3d9::{FixedFunction, Fog, Machine, Signals};
use crate::shader::hlsl::{Program, Translation};

/// For one picture. Loops that nest can ask for hours.
const PATIENCE: Duration = Duration::from_secs(60);

const POSITION: Semantic = Semantic::new("POSITION", 0);
const COLOR: Semantic = Semantic::new("COLOR", 0);
const TEXCOORD: Semantic = Semantic::new("TEXCOORD", 0);
const FOG: Semantic = Semantic::new("FOG", 0);

#[derive(Default)]
pub struct Interpreter {
    /// The instructions of each pass's programs.
    compiled: Vec<(Weak<Translation>, Vec<Shader>)>,
}

impl Interpreter {
    fn shaders(&mut self, translation: &Arc<Translation>) -> Result<&[Shader]> {
        self.compiled.retain(|(known, _)| known.strong_count() > 0);
        let known = self.compiled.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(translation));
        if known.is_none() {
            let shaders = translation.programs.iter().map(|program| program.count().map(|counted| counted.shader));
            self.compiled.push((Arc::downgrade(translation), shaders.collect::<Result<_>>()?));
        }
        Ok(&self.compiled[known.unwrap_or(self.compiled.len() - 1)].1)
    }

    pub fn draw(&mut self, drawing: &Drawing) -> Result<Drawn> {
        let (mut target, deadline) = (Target::new(drawing), Instant::now() + PATIENCE);
        target.attach([Name::Color(0)].into_iter());
        for call in &drawing.calls {
            let Some(translation) = &drawing.programs[call.index].d3d9 else { continue };
            let shaders = self.shaders(translation)?;
            let (fixed, numbers) = (&translation.fixed, drawing.numbers(call));
            let stage = |pixel| {
                let shader = shaders.iter().find(|shader| shader.profile.pixel == pixel);
                shader.map(|shader| Stage::new(shader, drawing, call, translation, &numbers)).transpose()
            };

            let given =
                |name: &str| numbers.get(name).into_iter().flatten().copied().chain([0.0; 16]).collect::<Vec<_>>();
            let texture = fixed
                .texture
                .as_ref()
                .and_then(|own| Texels::find(drawing, call, &translation.module, |sampler| sampler.name == own.name));
            let (transform, fog_color) =
                (Mat4::from_cols_slice(&given("sl.world_view_projection")), Vec4::from_slice(&given("sl.fog_color")));
            let (vertex, pixel, stride) = (stage(false)?, stage(true)?, drawing.stride());
            let written = pixel.iter().flat_map(|stage| &stage.program.outputs).map(|(semantic, ..)| *semantic);
            let mut colors = vec![COLOR];
            colors.extend(written.filter(|it| drawing.probe.all_targets && it.usage == "COLOR" && *it != COLOR));
            let (probe, mut shown) = (drawing.probe, Vec::new());
            let given = vertex.iter().flat_map(|stage| &stage.program.outputs).map(|(semantic, ..)| *semantic);
            let given: Vec<_> = given.chain([COLOR]).collect();
            for varying in &probe.varyings {
                let name = varying.as_ref().map(|varying| key(&varying.name));
                shown.push(given.iter().copied().find(|it| Some(key(&it.to_string())) == name));
            }
            match shown.len() as u32 {
                0 => target.attach(colors.iter().map(|color| Name::Color(color.index))),
                count => target.attach((0..count).map(Name::Color)),
            }
            let (first, varied) = match &vertex {
                Some(_) => (&vertex, &probe.inputs.attributes),
                None => (&pixel, &probe.inputs.varyings),
            };
            let inputs = first.iter().flat_map(|stage| &stage.program.inputs);
            let variations = inputs.filter_map(|(it, ..)| Some((*it, *varied.get(&key(&it.to_string()))?))).collect();
            Device { vertex, pixel, colors, shown, variations, stride, fixed, texture, transform, fog_color, deadline }
                .draw(drawing, call, &mut target)?;
        }
        let mut programs = drawing.programs.iter().flat_map(|program| &program.d3d9).flat_map(|it| &it.programs);
        let by = match programs.any(|program| matches!(program, Program::Source(..))) {
            true => "the interpreter, on Slicelight's own listing of the source",
            false => "the interpreter, on the given bytecode",
        };
        Ok(Drawn { outputs: target.outputs(drawing.probe.depth), by: by.into() })
    }
}

/// A pass, and what the device does around its programs or in their place.
struct Device<'a> {
    vertex: Option<Stage>,
    pixel: Option<Stage>,
    /// The pixel stage's outputs that have a target.
    colors: Vec<Semantic>,
    /// The varyings that take their place, if any do.
    shown: Vec<Option<Semantic>>,
    /// For the inputs of the first stage that there is.
    variations: BTreeMap<Semantic, Variation>,
    stride: f32,
    fixed: &'a FixedFunction,
    /// For want of a pixel shader.
    texture: Option<Texels>,
    /// For want of a vertex shader.
    transform: Mat4,
    fog_color: Vec4,
    deadline: Instant,
}

/// A mesh's vertex, by the semantics of a vertex declaration.
fn attribute(semantic: Semantic, vertex: &Vertex, tangent: Vec4) -> Vec4 {
    let flat = |[u, v]: [f32; 2]| vec4(u, v, 0.0, 1.0);
    match (semantic.usage, semantic.index) {
        ("POSITION" | "POSITIONT", _) => vertex.position.extend(1.0),
        ("NORMAL", _) => vertex.normal.extend(1.0),
        ("TEXCOORD", index) => flat(if index == 1 { vertex.uv1 } else { vertex.uv }),
        ("COLOR", 0) => vertex.color.into(),
        ("TANGENT", _) => tangent,
        ("BINORMAL", _) => (vertex.normal.cross(tangent.xyz()) * tangent.w).extend(1.0),
        ("BLENDWEIGHT" | "PSIZE" | "FOG", _) => Vec4::X,
        ("BLENDINDICES" | "COLOR", _) => Vec4::ZERO,
        _ => Vec4::W,
    }
}

fn is_old(stage: &Option<Stage>) -> bool {
    stage.as_ref().is_none_or(|stage| stage.program.profile.major < 3)
}

impl Device<'_> {
    fn in_time(&self) -> Result<()> {
        let error = || {
            Diagnostic::error("the interpreter needs more than a minute for one picture").help("try a smaller --size")
        };
        (Instant::now() < self.deadline).then_some(()).ok_or_else(error)
    }

    /// What the pixel stage reads.
    fn varyings(&self) -> Vec<Semantic> {
        let Some(stage) = &self.pixel else { return vec![COLOR, TEXCOORD] };
        stage.program.inputs.iter().map(|(semantic, ..)| *semantic).collect()
    }

    fn transformed(&self, machine: &mut Machine, vertex: &Vertex, tangent: Vec4) -> Signals {
        let varied = |it: Semantic, given, at| (it, self.variations.get(&it).map_or(given, |own| own.value(given, at)));
        let Some(stage) = &self.vertex else {
            let position = self.transform * vertex.position.extend(1.0);
            let passed = |it: Semantic| {
                varied(
                    it,
                    attribute(if it.usage == "TEXCOORD" { TEXCOORD } else { it }, vertex, tangent),
                    position.xyz(),
                )
            };
            return self
                .varyings()
                .into_iter()
                .filter(|it| *it != FOG)
                .map(passed)
                .chain([(POSITION, position)])
                .collect();
        };
        let inputs = stage.program.inputs.iter();
        let inputs = inputs.map(|&(it, ..)| varied(it, attribute(it, vertex, tangent), vertex.position)).collect();
        let mut outputs = machine.run(&stage.program, &inputs, &|at, place| stage.fetch(at, place)).unwrap_or_default();
        // A device may turn what has overflowed into anything, and clamping would then hide that it is undefined.
        if machine.inexact != 0.0 {
            let stand_in = f32::from(machine.inexact > 0.0);
            outputs.values_mut().for_each(|it| *it = it.map(|lane| if lane.abs() < LARGEST { lane } else { stand_in }));
        }
        let colors = outputs.iter_mut().filter(|(semantic, _)| semantic.usage == "COLOR" && is_old(&self.vertex));
        colors.for_each(|(_, color)| *color = saturate(*color));
        outputs.entry(COLOR).or_insert(Vec4::ONE);
        outputs
    }

    /// A pixel's colour after the alpha test and fog.
    fn finished(&self, color: Vec4, fog: Option<f32>) -> Option<Vec4> {
        let alpha = (saturate(color).w * 255.0).round();
        let passes = self.fixed.alpha_test.is_none_or(|(test, level)| match alpha.total_cmp(&level) {
            _ if test == "!=" => alpha != level,
            std::cmp::Ordering::Less => test.contains('<'),
            std::cmp::Ordering::Equal => test.contains('='),
            std::cmp::Ordering::Greater => test.contains('>'),
        });
        let fog = fog.filter(|_| self.fixed.fog == Fog::FromVertices && is_old(&self.pixel));
        let color =
            fog.map_or(color, |left| self.fog_color.lerp(saturate(color), left.clamp(0.0, 1.0)).with_w(color.w));
        passes.then(|| if self.fixed.srgb { saturate(color).map(srgb::encode).with_w(color.w) } else { color })
    }

    /// The colours and depth of each pixel of a block that is drawn.
    fn shaded(&self, machine: &mut Machine, face: &Face, pixels: [UVec2; 4]) -> Vec<(UVec2, Vec<Vec4>, f32)> {
        let Face { triangle, corners, is_front } = face;
        let varying = |semantic: Semantic, pixel: UVec2| match semantic.usage {
            "VPOS" => ((pixel.as_vec2() + 0.5) * self.stride).floor().extend(0.0).extend(0.0),
            "VFACE" => Vec4::splat(if *is_front { 1.0 } else { -1.0 }),
            _ => triangle::blend(
                corners.map(|it| it.get(&semantic).copied().unwrap_or_default()),
                triangle.weights(pixel),
            ),
        };
        if !self.shown.is_empty() {
            let values = |pixel| self.shown.iter().map(|it| it.map_or(Vec4::ZERO, |it| varying(it, pixel))).collect();
            let covered = pixels.into_iter().filter(|&pixel| triangle.covers(pixel));
            return covered.map(|pixel| (pixel, values(pixel), triangle.depth(pixel))).collect();
        }
        let varyings = self.varyings();
        let inputs: [Signals; 4] = pixels.map(|at| varyings.iter().map(|&it| (it, varying(it, at))).collect());
        let outputs = match &self.pixel {
            Some(stage) => machine.run_block(&stage.program, &inputs, &|at, place| stage.fetch(at, place)),
            None => inputs.map(|given| {
                let texel = self.texture.as_ref().map_or(Vec4::ONE, |texels| texels.at(given[&TEXCOORD]));
                Some([(COLOR, given[&COLOR] * texel)].into())
            }),
        };
        let compiled = |(pixel, outputs): (UVec2, Option<Signals>)| {
            let outputs = outputs.filter(|_| triangle.covers(pixel))?;
            let fog = corners[0].contains_key(&FOG).then(|| varying(FOG, pixel).x);
            let depth =
                outputs.get(&Semantic::new("DEPTH", 0)).map_or(triangle.depth(pixel), |depth| saturate(*depth).x);
            let mut colors: Vec<_> =
                self.colors.iter().map(|it| outputs.get(it).copied().unwrap_or_default()).collect();
            colors[0] = self.finished(colors[0], fog)?;
            Some((pixel, colors, depth))
        };
        pixels.into_iter().zip(outputs).filter_map(compiled).collect()
    }

    fn draw(&self, drawing: &Drawing, call: &DrawCall, target: &mut Target) -> Result<()> {
        let (mesh, state) = (&call.instance.mesh, call.pass.state);
        if mesh.topology != wgpu::PrimitiveTopology::TriangleList {
            return Err(Diagnostic::error("the interpreter draws only triangles"));
        }
        let machine = |stage: &Option<Stage>| stage.as_ref().map(|stage| stage.machine.clone()).unwrap_or_default();
        let vertices = mesh.tangents().into_par_iter().enumerate().map_init(
            || machine(&self.vertex),
            |machine, (index, tangent)| {
                self.in_time().map(|()| self.transformed(machine, &mesh.vertex(index), tangent.into()))
            },
        );
        let vertices: Vec<_> = vertices.collect::<Result<_>>()?;
        // Direct3D 9 has its pixels' centres at whole numbers. An application's own quad makes up for that.
        let center = Vec2::splat(
            0.5 - if self.vertex.is_some() && !drawing.has_other_centres { 0.5 / self.stride } else { 0.0 },
        ) + drawing.perturbation.map_or(Vec2::ZERO, |it| it.shift);
        let wants_counter_clockwise =
            (state.front_face == wgpu::FrontFace::Ccw) != (call.instance.transform.determinant() < 0.0);
        let face = |indices: &[u32; 3]| {
            let corners = indices.map(|index| &vertices[index as usize]);
            let triangle =
                Triangle::new(corners.map(|it| it.get(&POSITION).copied().unwrap_or_default()), drawing.size, center)?;
            let is_front = triangle.is_counter_clockwise == wants_counter_clockwise;
            let side = if is_front { wgpu::Face::Front } else { wgpu::Face::Back };
            (state.cull != Some(side)).then_some(Face { triangle, corners, is_front })
        };
        let faces: Vec<_> = mesh.indices.as_chunks().0.iter().filter_map(face).collect();
        for faces in faces.chunks(64) {
            let blocks: Vec<_> =
                faces.iter().flat_map(|face| face.triangle.blocks().map(move |block| (face, block))).collect();
            let shaded = blocks.into_par_iter().with_min_len(64).map_init(
                || machine(&self.pixel),
                |machine, (face, block)| self.in_time().map(|()| self.shaded(machine, face, block)),
            );
            for (pixel, colors, depth) in shaded.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
                target.merge(call.pass, pixel, &colors, depth);
            }
        }
        Ok(())
    }
}

struct Face<'a> {
    triangle: Triangle,
    corners: [&'a Signals; 3],
    is_front: bool,
}
