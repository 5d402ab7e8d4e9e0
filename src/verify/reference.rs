//! Draws a shader without its translation.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3, vec2};
use image::RgbaImage;

use super::d3d9::Interpreter;
use super::gl::Driver;
use super::uniforms;
use crate::diag::{Diagnostic, Result};
use crate::import::noise::Random;
use crate::model::{Material, Role, Sampler, Scene, Stage, TextureSource, View};
use crate::params::Param;
use crate::render::{self, Call};
use crate::shader::glsl::Translated;

/// Errors in a drawing's inputs that are as small as those in which two right drivers differ.
#[derive(Clone, Copy, Debug)]
pub struct Wobble {
    /// Moves the geometry, in pixels.
    pub shift: Vec2,
    /// Whether uniforms are a little larger, or a little smaller. Texels go one way or the other.
    pub up: bool,
}

impl Wobble {
    pub const ALL: [Self; 4] = [
        Self { shift: vec2(0.02, 0.012), up: true },
        Self { shift: vec2(-0.02, -0.012), up: false },
        Self { shift: vec2(-0.012, 0.02), up: false },
        Self { shift: vec2(0.012, -0.02), up: true },
    ];

    /// Half of the first. At a threshold it flips only pixels that the first does; in a hash it flips others.
    pub const CONTROL: Self = Self { shift: vec2(0.01, 0.006), up: true };
}

/// All that a reference is given.
pub(super) struct Drawing<'a> {
    pub calls: Vec<Call<'a>>,
    /// For each pass.
    pub programs: &'a [Translated],
    pub size: UVec2,
    pub background: Vec3,
    pub wobble: Option<Wobble>,
    /// Whether pixels' centres are those of the other family: Direct3D 9's for OpenGL, and OpenGL's for Direct3D 9.
    pub has_other_centres: bool,
    scene: &'a Scene,
}

impl Drawing<'_> {
    /// The numbers of a call's uniforms, with the wobble. Whole numbers are exact on any driver.
    pub fn numbers(&self, call: &Call) -> BTreeMap<String, Vec<f32>> {
        let scale = self.wobble.map_or(1.0, |wobble| if wobble.up { 1.0 + 1e-6 } else { 1.0 - 1e-6 });
        let wobbled = |number: f32| if number.fract() == 0.0 { number } else { number * scale };
        let uniforms = uniforms::of(&self.programs[call.index]).into_iter();
        uniforms.map(|(name, uniform)| (name, uniform.read(call).into_iter().map(wobbled).collect())).collect()
    }

    /// A texture of a call's material, with the wobble.
    pub fn texture(&self, call: &Call, name: &str) -> (Arc<RgbaImage>, Sampler) {
        let texture = call.material.textures.get(name);
        let mut image = match texture.map(|texture| &texture.source) {
            Some(TextureSource::Image(image)) => Arc::clone(image),
            Some(TextureSource::Sky(role)) => Arc::clone(&self.scene.environment.textures[*role as usize]),
            _ => RgbaImage::new(1, 1).into(),
        };
        let sampler = texture.map_or(Sampler::REPEAT, |texture| texture.sampler);
        // Only filtering rounds.
        if let Some(wobble) = self.wobble.filter(|_| sampler.magnify == wgpu::FilterMode::Linear) {
            let mut random = Random::new(i32::from(wobble.shift.x.abs() > wobble.shift.y.abs()));
            for level in Arc::make_mut(&mut image).iter_mut() {
                *level = level.saturating_add_signed(if random.pick(&[true, false]) == wobble.up { 1 } else { -1 });
            }
        }
        (image, sampler)
    }
}

pub struct Drawn {
    pub image: RgbaImage,
    /// What drew it.
    pub by: String,
}

/// A scene that holds only what a user's shader draws, and that shader's passes.
#[derive(Clone)]
pub struct Isolated {
    pub scene: Scene,
    pub programs: Arc<[Translated]>,
    pub(super) has_other_centres: bool,
}

impl Isolated {
    /// Leaves out the sky, the effects and all other materials, which no reference draws.
    pub fn new(scene: &Scene, programs: Arc<[Translated]>) -> Self {
        let mut stage = Stage { shadowed: None, ..(*scene.stage).clone() };
        stage
            .instances
            .retain(|it| !matches!(it.role, Role::Effect(_)) && stage.materials[it.material].name == "material");
        for pass in stage.materials.iter_mut().flat_map(|material| &mut material.passes) {
            // OpenGL ES has no polygon mode, and each driver has its own rule for the pixels of a line.
            (pass.state.polygon_mode, pass.state.topology) = (wgpu::PolygonMode::Fill, None);
        }
        let background = scene.background.or(Some(Vec3::splat(0.2)));
        let mut shown = Self {
            scene: Scene { stage: stage.into(), background, ..scene.clone() },
            programs,
            has_other_centres: false,
        };
        // The interpreter has no filter and no stencil.
        if shown.is_d3d9() {
            let nearest = wgpu::FilterMode::Nearest;
            shown.change_samplers(|own| Sampler { magnify: nearest, minify: nearest, mipmaps: None, ..own });
            let materials = &mut Arc::make_mut(&mut shown.scene.stage).materials;
            materials.iter_mut().flat_map(|material| &mut material.passes).for_each(|pass| pass.state.stencil = None);
        }
        shown
    }

    pub fn change_samplers(&mut self, change: impl Fn(Sampler) -> Sampler) {
        let materials = Arc::make_mut(&mut self.scene.stage).materials.iter_mut();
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
        &self.scene.stage.materials[self.scene.stage.instances[0].material]
    }

    pub fn material_mut(&mut self) -> &mut Material {
        let stage = Arc::make_mut(&mut self.scene.stage);
        &mut stage.materials[stage.instances[0].material]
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
    pub fn draw(&mut self, shown: &Isolated, view: &View, wobble: Option<Wobble>) -> Result<Drawn> {
        if !shown.has_reference() {
            return Err(Diagnostic::error(
                "no GLSL, Cocos effect, HLSL or bytecode is open, so there is no original to draw",
            ));
        }
        let &Isolated { ref scene, ref programs, has_other_centres } = shown;
        let (calls, background) = (render::calls(scene, view), scene.background.unwrap_or_default());
        let drawing = Drawing { calls, programs, size: view.size, background, wobble, has_other_centres, scene };
        if shown.is_d3d9() { self.interpreter.draw(&drawing) } else { self.driver()?.draw(&drawing) }
    }
}
