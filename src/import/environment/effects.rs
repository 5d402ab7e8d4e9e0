//! The meshes and materials that draw an environment: sky, sun, weather, corona, bloom and brightness.

use std::sync::Arc;

use glam::{Vec3, vec3};
use wgpu::BlendFactor::{Dst, One, Src};
use wgpu::BlendState;

use crate::diag::Result;
use crate::import::noise::Random;
use crate::model::{
    Effect, Instance, Material, Mesh, Pass, RenderState, Role, Sampler, SkyTexture, Stage, Texture, TextureSource,
    Vertex,
};
use crate::params::{Kind, Param};
use crate::shader::wgsl;

pub fn add_effects(stage: &mut Stage) -> Result<()> {
    let (alpha, add) = (Some(BlendState::ALPHA_BLENDING), RenderState::blending(One, One));
    let flat = |source| Texture { source, sampler: Sampler::FLAT };
    let screen = Arc::new(Mesh {
        vertices: [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]].map(|uv| Vertex { uv, ..Vertex::at(Vec3::ZERO) }).into(),
        indices: vec![0, 1, 2],
        ..Mesh::default()
    });
    let mut random = Random::new(3);
    let mut scattered = |count| {
        sprites(count, |_| {
            let (around, height) =
                (glam::Vec2::from_angle(random.between(0.0, std::f32::consts::TAU)), random.between(0.0, 1.0));
            let level = around * (1.0 - height * height).sqrt();
            (vec3(level.x, height, level.y), [random.between(0.5, 1.0).powi(3), random.between(0.0, 1.0)])
        })
    };
    let numbered = |count| sprites(count, |number| (Vec3::Y, [number as f32, 0.0]));
    let [low, high] = dome();
    let parts: [(_, _, &[&str], _, _, _); _] = [
        (Effect::Sky, "environment/sky.wgsl", &["CLOUDS"], None, high, None),
        (Effect::LowSky, "environment/sky.wgsl", &[], None, low, None),
        (Effect::Stars, "environment/stars.wgsl", &[], alpha, scattered(1400), None),
        (Effect::Sun, "environment/sun.wgsl", &[], alpha, numbered(1), None),
        (Effect::Rain, "environment/rain.wgsl", &[], alpha, scattered(4000), None),
        (
            Effect::Corona,
            "environment/corona.wgsl",
            &[],
            Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            numbered(14),
            None,
        ),
        (Effect::BloomPick, "environment/finish.wgsl", &["PICK"], None, screen.clone(), Some(TextureSource::Frame)),
        (
            Effect::BloomAcross,
            "environment/finish.wgsl",
            &["BLUR", "ACROSS"],
            None,
            screen.clone(),
            Some(TextureSource::Bloom(0)),
        ),
        (Effect::BloomDown, "environment/finish.wgsl", &["BLUR"], None, screen.clone(), Some(TextureSource::Bloom(1))),
        (Effect::BloomAdd, "environment/finish.wgsl", &["ADD"], add, screen.clone(), Some(TextureSource::Bloom(0))),
        (Effect::Gain, "environment/finish.wgsl", &["GAIN"], RenderState::blending(Dst, Src), screen, None),
    ];
    let progress = Param::new(
        "progress",
        Kind::Float,
        "Moves along the gradient table's columns, as the game may over a race. Not stored in the file.",
    );
    for (effect, file, flags, blend, mesh, source) in parts {
        let mut material =
            Material::new("sky", Pass::new(wgsl::built_in(file, flags, "")?, RenderState::overlay(blend)))
                .with_param(Param { limits: 0.0..=1.0, ..progress.clone() }, 0.0)
                .with_texture("gradient", flat(TextureSource::Sky(SkyTexture::Gradient)))
                .with_texture(
                    "clouds",
                    Texture { source: TextureSource::Sky(SkyTexture::Clouds), sampler: Sampler::PANORAMA },
                )
                .with_texture("corona", flat(TextureSource::Sky(SkyTexture::Corona)))
                .with_texture("probe", flat(TextureSource::SunProbe));
        material.textures.extend(source.map(|source| ("source".to_owned(), flat(source))));
        let material = stage.add_material(material);
        stage.instances.push(Instance::new(mesh, material, Role::Effect(effect)));
    }
    Ok(())
}

/// Rings lie on the gradient table's rows and segments on its columns, so that interpolating between vertices
/// equals filtering the table. It parts at the first ring below the horizon, where the clouds have faded out.
fn dome() -> [Arc<Mesh>; 2] {
    let at_height = |height: f32| height.signum() * (1.0 - (1.0 - height.abs()).sqrt());
    let below = (0..8).map(|row| at_height(row as f32 / 8.0 - 1.0));
    let above = [0.0, 0.25, 0.5].into_iter().chain((1..24).map(|row| row as f32)).map(|row| at_height(row / 24.0));
    let rings: Vec<f32> = below.chain(above).chain([0.87, 0.93, 1.0]).collect();
    [&rings[..8], &rings[7..]].map(|rings| {
        Mesh::grid(64, rings.len() - 1, |segment, ring| Vertex {
            uv: [segment as f32 / 64.0 - 0.5, rings[ring]],
            ..Vertex::at(Vec3::ZERO)
        })
        .into()
    })
}

/// Quads whose `uv` runs from -1 to 1. `describe` gives each one's normal and `uv1`.
fn sprites(count: usize, mut describe: impl FnMut(usize) -> (Vec3, [f32; 2])) -> Arc<Mesh> {
    let mut mesh = Mesh::default();
    for (normal, uv1) in (0..count).map(&mut describe) {
        mesh.push_polygon([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|uv| Vertex {
            normal,
            uv,
            uv1,
            ..Vertex::at(Vec3::ZERO)
        }));
    }
    mesh.into()
}
