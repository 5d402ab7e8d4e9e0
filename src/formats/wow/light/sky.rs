//! What draws the sky: the dome, with the stars, the sun and the moon added to it; the clouds; and a skybox over all.
//!
//! The game's pictures of stars, sun and moon and its table of noise are not read, so those patterns are our own.

use std::f32::consts::TAU;
use std::sync::{Arc, LazyLock};

use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec4};
use image::RgbaImage;
use wgpu_types::BlendFactor::One;
use wgpu_types::BlendState;

use super::dome;
use super::skybox::Skybox;
use crate::diag::Result;
use crate::noise::{self, Random};
use crate::scene::{
    Frame, FrameEffect, Instance, Load, Material, MeshBuilder, Pass, Phase, RenderState, Sampler, SceneGraph, Step,
    StepCamera, Target, Texture, TextureSource, Vertex, shapes,
};
use crate::shader::wgsl;

/// The environment's image of [`dome::colors`].
pub const COLORS: &str = "dome";

const DOME: Phase = Phase::Named("banded dome");
const STARS: Phase = Phase::Named("stars");
const DISCS: Phase = Phase::Named("sun and moon");
const CLOUDS: Phase = Phase::Named("clouds");
/// A skybox has a depth range of its own, so a sky with one is drawn into this target, and then shown.
const WHOLE: &str = "whole sky";

pub fn add_passes(graph: &mut SceneGraph) -> Result<()> {
    static NOISE: LazyLock<Arc<RgbaImage>> = LazyLock::new(|| cloud_noise().into());
    let add = RenderState::blending(One, One);
    let colors = Texture { source: TextureSource::Environment(COLORS), sampler: Sampler::FLAT };
    let noise = Texture::image(Arc::clone(&NOISE), Sampler::REPEAT);
    let passes = [
        (DOME, "DOME", None, dome::mesh(), Some(colors)),
        (STARS, "STARS", add, stars(), None),
        (DISCS, "DISCS", add, sprites([(Vec3::ZERO, 0.0), (Vec3::ZERO, 1.0)]), None),
        (CLOUDS, "CLOUDS", Some(BlendState::ALPHA_BLENDING), clouds(), Some(noise)),
        (Phase::Named(WHOLE), "WHOLE", None, shapes::screen(), Some(Texture::target(WHOLE))),
    ];
    for (phase, flag, blend, mesh, image) in passes {
        let program = wgsl::built_in("wow/sky.wgsl", &[flag], "")?;
        let mut material =
            Material::new("sky", Pass { phase: Some(phase), ..Pass::new(program, RenderState::overlay(blend)) });
        material.textures.extend(image.map(|image| ("image".into(), image)));
        let material = graph.add_material(material);
        graph.instances.push(Instance { bounds: None, ..Instance::new(mesh, material, None) });
    }
    Ok(())
}

/// A quad for each direction and number. Its `uv` runs from -1 to 1, and its `uv1` holds the number.
fn sprites(all: impl IntoIterator<Item = (Vec3, f32)>) -> MeshBuilder {
    let mut mesh = MeshBuilder::default();
    for (direction, number) in all {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
        mesh.push_polygon(corners.map(|uv| Vertex { uv, uv1: [number, 0.0], ..Vertex::at(direction) }));
    }
    mesh
}

/// Each one's number is its brightness.
fn stars() -> MeshBuilder {
    let mut random = Random::new(3);
    sprites((0..1200).map(|_| {
        let height = random.between(0.02, 1.0);
        let level = Vec2::from_angle(random.between(0.0, TAU)) * (1.0 - height * height).sqrt();
        (Vec3::new(level.x, height, level.y), 0.12 + 0.8 * random.between(0.0, 1.0).powi(5))
    }))
}

/// The top of the dome's sphere. Its `uv` is that of a nearly flat layer, and its `uv1` holds its opacity.
fn clouds() -> MeshBuilder {
    const RINGS: [f32; 11] = [0.0, 0.025, 0.05, 0.075, 0.1, 0.125, 0.15, 0.175, 0.205, 0.23, 0.245];
    MeshBuilder::grid(32, RINGS.len() - 1, |segment, ring| {
        let point = dome::point(RINGS[ring], (segment % 32) as f32 / 32.0);
        Vertex {
            uv: (0.14 * vec2(point.x, point.z) / (point.y + 0.05)).into(),
            uv1: [(0.5 * (10 - ring) as f32).min(1.0), 0.0],
            ..Vertex::at(point)
        }
    })
}

/// Octaves of noise in red, as the game scales them; and in green and blue the slope of the coarser ones.
fn cloud_noise() -> RgbaImage {
    const SIDE: u32 = 256;
    let octave = |at: Vec2, octave: i32| {
        let cells = 8 << octave;
        (2.0 * noise::tiling((at * cells as f32).extend(octave as f32), cells) - 1.0) / (1 << octave) as f32
    };
    let place = |x: u32, y: u32| vec2(x as f32, y as f32) / SIDE as f32;
    let coarse = Vec::from_iter((0..SIDE * SIDE).map(|index| {
        let at = place(index % SIDE, index / SIDE);
        // A clearing keeps the zenith's own colour in sight.
        (0..3).map(|number| octave(at, number)).sum::<f32>() - 1.5 * (-900.0 * (at - at.round()).length_squared()).exp()
    }));
    let height = |x: u32, y: u32| coarse[(y % SIDE * SIDE + x % SIDE) as usize];
    RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let all = height(x, y) + octave(place(x, y), 3) + octave(place(x, y), 4);
        let slope = vec2(height(x + 1, y) - height(x + SIDE - 1, y), height(x, y + 1) - height(x, y + SIDE - 1));
        noise::pixel(Vec3::new(0.25 * all, slope.x, slope.y) + 0.5, 1.0)
    })
}

#[derive(Debug)]
pub struct Sky {
    pub has_stars: bool,
    pub has_clouds: bool,
    pub skybox: Option<Arc<Skybox>>,
    pub hour: f32,
}

impl FrameEffect for Sky {
    fn add_to(&self, frame: &mut Frame) {
        let own = [(DOME, true), (STARS, self.has_stars), (DISCS, true), (CLOUDS, self.has_clouds)];
        let Some(skybox) = self.skybox.as_ref().filter(|_| frame.scene.background.is_none()) else {
            return frame.add_background(own);
        };
        let StepCamera { view, projection, .. } = frame.inputs.camera;
        let near = 1e-4 * skybox.radius;
        let projection =
            Mat4::from_cols(projection.x_axis, projection.y_axis, vec4(0.0, 0.0, -1.0, -1.0), -near * Vec4::Z);
        let camera = StepCamera::new(Mat4 { w_axis: Vec4::W, ..view }, projection).cropped(frame.main.camera.crop);
        let mut step = Step { load: Load::Clear(frame.inputs.lighting.fog.color), ..Step::over(WHOLE, camera) };
        for (phase, is_on) in own {
            step.add(phase, is_on && skybox.keeps_dome);
        }
        skybox.add_to_step(&mut step, frame, self.hour);
        let picture = frame.targets.iter().find(|target| target.name == Target::PICTURE).copied();
        frame.targets.extend(picture.map(|picture| Target { name: WHOLE, ..picture }));
        frame.before.push(step);
        frame.add_background([(Phase::Named(WHOLE), true)]);
    }
}
