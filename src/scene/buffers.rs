//! Offscreen buffers that a material draws before the picture, and may read back in the next tick.

use std::sync::Arc;

use glam::{Mat4, UVec2, Vec2, vec4};
use wgpu_types::TextureFormat;

use super::{
    Frame, FrameEffect, Instance, Material, Mesh, Pass, Phase, Resource, SceneGraph, Step, StepCamera, Target, Texture,
    TextureSource, shapes,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BufferSize {
    /// Times the picture's size.
    Scaled(f32),
    Fixed(UVec2),
    /// The side of a cube, whose pass draws its six faces one above another.
    Cube(u32),
}

/// A target of 32-bit floats. Its first row is the bottom one, as in OpenGL.
#[derive(Clone, Debug)]
pub struct Buffer {
    /// The target that textures read.
    pub name: &'static str,
    /// The target that `pass` draws into, so that it can read the buffer's last content.
    pub back: &'static str,
    pub size: BufferSize,
    pub pass: Pass,
    /// Copies its texture `source`, upside down.
    pub store: Pass,
}

/// The effect that draws a material's buffers, in their order.
#[derive(Debug)]
struct Buffers {
    all: Vec<Buffer>,
    /// The names of those that a texture reads with mipmaps.
    mipmapped: Vec<&'static str>,
    has_feedback: bool,
}

impl Material {
    /// Whether a buffer depends on the tick before: it reads itself or a later one, or leaves pixels as they were.
    pub fn has_feedback(&self) -> bool {
        self.buffers.iter().enumerate().any(|(index, Buffer { pass, .. })| {
            let is_undrawn = |texture: &Texture| {
                let TextureSource::Target(name) = texture.source else { return false };
                self.buffers[index..].iter().any(|buffer| buffer.name == name)
            };
            let reads_undrawn = pass.program.bindings.iter().any(|binding| match &binding.resource {
                Resource::Texture { name, .. } => self.textures.get(name).is_some_and(is_undrawn),
                _ => false,
            });
            reads_undrawn || pass.program.info.discards
        })
    }
}

impl SceneGraph {
    /// Adds what draws the buffers of the first material that has any. They share its values and textures.
    pub fn add_buffers(&mut self) {
        let Some(owner) = self.materials.iter().find(|material| !material.buffers.is_empty()).cloned() else { return };
        let quad: Arc<Mesh> = shapes::quad().into();
        for Buffer { name, back, pass, store, .. } in &owner.buffers {
            let into = |target, pass: &Pass| Pass { phase: Some(Phase::Named(target)), ..pass.clone() };
            let draw =
                Material { passes: vec![into(back, pass)], buffers: Vec::new(), is_buffer: true, ..owner.clone() };
            let store = Material::new("buffer", into(name, store)).with_texture("source", Texture::target(back));
            let store = Material { is_buffer: true, ..store };
            for material in [draw, store] {
                let material = self.add_material(material);
                self.instances.push(Instance { bounds: None, ..Instance::new(quad.clone(), material, None) });
            }
        }
        let mipmapped = owner.textures.values().filter_map(|texture| match texture.source {
            TextureSource::Target(name) if texture.sampler.mipmaps.is_some() => Some(name),
            _ => None,
        });
        let (mipmapped, has_feedback) = (mipmapped.collect(), owner.has_feedback());
        self.effects.push(Arc::new(Buffers { mipmapped, has_feedback, all: owner.buffers }));
    }

    /// For a graph that has lost its effects: drops what drew buffers, and puts the sample image in their place.
    pub fn remove_buffers(&mut self) {
        let buffers: Vec<_> = self.materials.iter_mut().flat_map(|it| std::mem::take(&mut it.buffers)).collect();
        let is_buffer = |target| buffers.iter().any(|buffer| buffer.name == target);
        self.instances.retain(|instance| !self.materials[instance.material].is_buffer);
        for texture in self.materials.iter_mut().flat_map(|material| material.textures.values_mut()) {
            if matches!(texture.source, TextureSource::Target(target) if is_buffer(target)) {
                *texture = Texture::image(shapes::sample_image(), texture.sampler);
            }
        }
    }
}

impl FrameEffect for Buffers {
    fn add_to(&self, frame: &mut Frame) {
        let picture = frame.inputs.size;
        for buffer in &self.all {
            let size = match buffer.size {
                BufferSize::Scaled(scale) => (picture * scale).max(Vec2::ONE).as_uvec2(),
                BufferSize::Fixed(size) => size,
                BufferSize::Cube(side) => UVec2::new(side, 6 * side),
            };
            // Pixel coordinates count from the bottom left of the buffer, whatever tile of the picture is drawn.
            let scale = picture / size.as_vec2();
            let crop = vec4(scale.x, scale.y, scale.x - 1.0, scale.y - 1.0);
            let camera = StepCamera { crop, ..StepCamera::new(Mat4::IDENTITY, Mat4::IDENTITY) };
            let back = Target { format: TextureFormat::Rgba32Float, ..Target::color(buffer.back, size) };
            let (is_cube, has_mipmaps) =
                (matches!(buffer.size, BufferSize::Cube(_)), self.mipmapped.contains(&buffer.name));
            frame.targets.extend([back, Target { name: buffer.name, is_cube, has_mipmaps, ..back }]);
            for name in [buffer.back, buffer.name] {
                let step = Step { phases: vec![Phase::Named(name)], ..Step::over(name, camera) };
                if self.has_feedback { &mut frame.ticks } else { &mut frame.before }.push(step);
            }
        }
    }
}
