//! One program on the interpreter, with its constants and textures.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec4, Vec4Swizzles, vec2};
use image::RgbaImage;
use wgpu::{AddressMode, TextureViewDimension};

use crate::diag::Result;
use crate::noise::hash;
use crate::render::DrawCall;
use crate::scene::{Image, Resource, srgb};
use crate::shader::d3d9::bytecode::{Dimension, File, Shader};
use crate::shader::d3d9::{Machine, Module, SamplerUse, Sampling, Simple};
use crate::shader::hlsl::Translation;
use crate::verify::drawing::Drawing;
use crate::verify::gate::LARGEST;

/// A texture that is read at its nearest texel.
pub struct Texels {
    /// One, or a cube's six.
    layers: Vec<std::sync::Arc<RgbaImage>>,
    wrap: [AddressMode; 2],
    sampling: Sampling,
}

impl Texels {
    /// The texture of the first sampler that is `wanted`.
    pub fn find(
        drawing: &Drawing,
        call: &DrawCall,
        module: &Module,
        wanted: impl Fn(&SamplerUse) -> bool,
    ) -> Option<Self> {
        let sampler = module.samplers.iter().find(|sampler| wanted(sampler))?;
        let is_bound_at = |binding| module.sampler_at(binding).is_some_and(|found| std::ptr::eq(found, sampler));
        let name = call.pass.program.bindings.iter().find_map(|binding| match &binding.resource {
            Resource::Texture { name, .. } if is_bound_at(binding.binding) => Some(name),
            _ => None,
        })?;
        let (image, states): (Arc<RgbaImage>, _) = drawing.texture(call, name);
        let shape =
            if sampler.dimension == Dimension::Cube { TextureViewDimension::Cube } else { TextureViewDimension::D2 };
        Some(Self {
            layers: Image::from(image).layers(shape).iter().map(Image::to_rgba8).collect(),
            wrap: states.wrap,
            sampling: module.sampling(sampler),
        })
    }

    pub fn at(&self, place: Vec4) -> Vec4 {
        let (layer, uv, wrap) = match self.layers.len() {
            1 => (0, place.xy(), self.wrap),
            _ => {
                let (face, uv) = on_cube(place);
                (face, uv, [AddressMode::ClampToEdge; 2])
            }
        };
        let image = &self.layers[layer];
        let [x, y] = [(0, image.width()), (1, image.height())].map(|(axis, side)| {
            let (texel, side) = ((uv[axis] * side as f32).floor() as i64, i64::from(side));
            match wrap[axis] {
                AddressMode::Repeat => texel.rem_euclid(side),
                AddressMode::MirrorRepeat => texel.rem_euclid(2 * side).min(2 * side - 1 - texel.rem_euclid(2 * side)),
                AddressMode::ClampToEdge | AddressMode::ClampToBorder => texel.clamp(0, side - 1),
            }
        });
        let is_outside =
            |axis: usize| self.layers.len() == 1 && self.sampling.border[axis] && !(0.0..=1.0).contains(&uv[axis]);
        let texel = Vec4::from_array(image.get_pixel(x as u32, y as u32).0.map(f32::from)) / 255.0;
        let texel = if is_outside(0) || is_outside(1) { self.sampling.color.into() } else { texel };
        if self.sampling.srgb { texel.map(srgb::decode).with_w(texel.w) } else { texel }
    }
}

/// The face that a direction points at, and the place on it.
fn on_cube(direction: Vec4) -> (usize, Vec2) {
    let ([x, y, z], axis) = (direction.xyz().to_array(), direction.xyz().abs().max_position());
    let (along, sign) = (direction[axis], direction[axis].signum());
    let across = [vec2(-sign * z, -y), vec2(x, sign * z), vec2(sign * x, -y)][axis];
    (2 * axis + usize::from(along < 0.0), 0.5 + 0.5 * across / along.abs())
}

pub struct Stage {
    pub program: Simple,
    pub machine: Machine,
    textures: BTreeMap<u32, Texels>,
}

impl Stage {
    /// `numbers` are the call's uniforms.
    pub fn new(
        shader: &Shader,
        drawing: &Drawing,
        call: &DrawCall,
        translation: &Translation,
        numbers: &BTreeMap<String, Vec<f32>>,
    ) -> Result<Self> {
        let (program, mut machine) = (Simple::new(shader)?, Machine::default());
        // A compiler may take zero times infinity for zero.
        machine.legacy_multiply = translation.module.legacy_multiply || drawing.perturbation.is_some_and(|it| !it.up);
        machine.inexact = drawing.perturbation.map_or(0.0, |perturbation| perturbation.sine_error);
        // A register that the constant table leaves out is a uniform of its own name.
        for register in
            [File::Const, File::Int, File::Bool].into_iter().flat_map(|file| (0..256).map(move |at| file.at(at)))
        {
            let name = format!("{}{register}", if shader.profile.pixel { "" } else { "vs_" });
            if let Some(numbers) = numbers.get(&name).filter(|_| shader.all_constants().all(|it| it.name != name)) {
                *machine.register(register) = std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0.0)).into();
            }
        }
        for constant in shader.all_constants().filter(|constant| constant.register.file != File::Sampler) {
            machine.set(constant, numbers.get(constant.name.trim_start_matches('$')).unwrap_or(&constant.default));
        }
        let texture = |&register: &u32| {
            let holder = shader.constants.iter().find(|constant| constant.holds(File::Sampler.at(register)));
            let (name, element) =
                holder.map_or((format!("s{register}"), 0), |it| (it.name.clone(), register - it.register.index));
            let is_it = |sampler: &SamplerUse| {
                let own = sampler.texture.as_ref().map_or(sampler.name.clone(), |it| format!("{}+{it}", sampler.name));
                own == name.trim_start_matches('$') && sampler.element == element as usize
            };
            Some((register, Texels::find(drawing, call, &translation.module, is_it)?))
        };
        let textures = program.samplers.keys().filter_map(texture).collect();
        Ok(Self { program, machine, textures })
    }

    pub fn fetch(&self, register: u32, place: Vec4) -> Vec4 {
        // A perturbation breaks ties: between two texels, and between sums of texels.
        let error = if self.machine.inexact == 0.0 { 0.0 } else { 2e-6_f32.copysign(self.machine.inexact) };
        // No texel is defined at a place that is no number.
        if error != 0.0 && !place.xy().abs().cmplt(Vec2::splat(LARGEST)).all() {
            return Vec4::splat(f32::from(error > 0.0));
        }
        let texel = self.textures.get(&register).map_or(Vec4::W, |texels| texels.at(place + error));
        let noise = |lane: usize| hash((place * 4096.0).as_ivec4().truncate().with_z(lane as i32));
        texel + error * Vec4::from_array(std::array::from_fn(noise))
    }
}
