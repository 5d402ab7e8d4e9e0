//! Draws a shader without its translation.

use std::sync::Arc;

use glam::Vec3;

use super::d3d9::Interpreter;
use super::drawing::{Drawing, Perturbation};
use super::gl::Driver;
use super::output::{Drawn, Probe};
use crate::diag::{Diagnostic, Result};
use crate::params::Param;
use crate::render;
use crate::scene::{Material, Sampler, Scene, SceneGraph, Texture, TextureSource, View};
use crate::shader::Translated;

/// A scene that holds only what a user's shader draws, and that shader's passes.
#[derive(Clone)]
pub struct Isolated {
    pub scene: Scene,
    pub programs: Arc<[Translated]>,
    pub(super) has_other_centres: bool,
    pub probe: Probe,
}

impl Isolated {
    /// Leaves out the sky, the effects and all other materials, which no reference draws.
    pub fn new(scene: &Scene, programs: Arc<[Translated]>) -> Self {
        let mut graph = SceneGraph { effects: Vec::new(), ..(*scene.graph).clone() };
        graph.instances.retain(|it| graph.materials[it.material].name == Material::USER);
        graph.remove_buffers();
        for pass in graph.materials.iter_mut().flat_map(|material| &mut material.passes) {
            // OpenGL ES has no polygon mode, and each driver has its own rule for the pixels of a line.
            (pass.state.polygon_mode, pass.state.topology) = (wgpu::PolygonMode::Fill, None);
        }
        for texture in graph.materials.iter_mut().flat_map(|material| material.textures.values_mut()) {
            // No step draws a shadow map here.
            if let TextureSource::Target(_) = texture.source {
                *texture = Texture::solid([255; 4]);
            }
        }
        let background = scene.background.or(Some(Vec3::splat(0.2)));
        let mut shown = Self {
            scene: Scene { graph: graph.into(), background, ..scene.clone() },
            programs,
            has_other_centres: false,
            probe: Probe::default(),
        };
        // The interpreter has no filter and no stencil.
        if shown.is_d3d9() {
            let nearest = wgpu::FilterMode::Nearest;
            shown.change_samplers(|own| Sampler { magnify: nearest, minify: nearest, mipmaps: None, ..own });
            let materials = &mut Arc::make_mut(&mut shown.scene.graph).materials;
            materials.iter_mut().flat_map(|material| &mut material.passes).for_each(|pass| pass.state.stencil = None);
        }
        shown
    }

    pub fn change_samplers(&mut self, change: impl Fn(Sampler) -> Sampler) {
        let materials = Arc::make_mut(&mut self.scene.graph).materials.iter_mut();
        materials.flat_map(|it| it.textures.values_mut()).for_each(|texture| texture.sampler = change(texture.sampler));
    }

    pub fn is_d3d9(&self) -> bool {
        self.programs.iter().any(|program| program.d3d9.is_some())
    }

    /// Whether a Direct3D 9 vertex shader places it, half a pixel from where another language's would.
    pub(super) fn is_off_centre(&self) -> bool {
        let mut programs = self.programs.iter().flat_map(|program| &program.d3d9).flat_map(|it| &it.programs);
        programs.any(|program| !program.profile().pixel)
    }

    /// The material of the one thing on a trial's stage.
    pub fn material(&self) -> &Material {
        &self.scene.graph.materials[self.scene.graph.instances[0].material]
    }

    pub fn material_mut(&mut self) -> &mut Material {
        let graph = Arc::make_mut(&mut self.scene.graph);
        &mut graph.materials[graph.instances[0].material]
    }

    /// That material's parameters but for its switches, each with its value's own name.
    pub fn values(&self) -> Vec<(String, Param)> {
        let Material { name, params, .. } = self.material();
        let params = params.iter().filter(|param| !param.is_switch);
        params.map(|param| (param.name[name.len() + 1..].into(), param.clone())).collect()
    }

    /// Whether anything but Slicelight's own device can draw it.
    pub fn has_reference(&self) -> bool {
        self.programs.first().is_some_and(|program| program.dialect.is_some()) || self.is_d3d9()
    }
}

/// The references, each opened when it is first needed.
#[derive(Default)]
pub struct References {
    driver: Option<Driver>,
    interpreter: Interpreter,
}

impl References {
    fn driver(&mut self) -> Result<&mut Driver> {
        let driver = self.driver.take().map_or_else(Driver::open, Ok)?;
        Ok(self.driver.insert(driver))
    }

    /// Fails if this system lacks what draws `shown`.
    pub fn open_for(&mut self, shown: &Isolated) -> Result<()> {
        if shown.has_reference() && !shown.is_d3d9() { self.driver().map(drop) } else { Ok(()) }
    }

    /// Draws with one sample for each pixel, and keeps alpha.
    pub fn draw(&mut self, shown: &Isolated, view: &View, perturbation: Option<Perturbation>) -> Result<Drawn> {
        if !shown.has_reference() {
            return Err(Diagnostic::error(
                "no GLSL, Cocos effect, HLSL or bytecode is open, so there is no original to draw",
            ));
        }
        let &Isolated { ref scene, ref programs, has_other_centres, ref probe } = shown;
        let (calls, background) = (render::draw_calls(scene, view), scene.background.unwrap_or_default());
        let drawing =
            Drawing { calls, programs, size: view.size, background, perturbation, has_other_centres, scene, probe };
        if shown.is_d3d9() { self.interpreter.draw(&drawing) } else { self.driver()?.draw(&drawing) }
    }
}
