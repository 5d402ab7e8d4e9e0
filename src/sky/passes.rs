//! The meshes and materials that draw a sky: dome, sun, corona and bloom.

use std::sync::Arc;

use glam::Vec3;
use wgpu_types::BlendFactor::One;
use wgpu_types::BlendState;

use super::SkyTexture;
use super::steps::{self, BLOOM_TARGETS, SUN_PROBE};
use crate::diag::Result;
use crate::params::{Kind, Param};
use crate::scene::{
    Instance, Material, Mesh, MeshBuilder, Pass, RenderState, Sampler, SceneGraph, Target, Texture, TextureSource,
    Vertex, shapes,
};
use crate::shader::wgsl;

/// Adds every mesh and material that a [`super::Sky`] may draw. Its values select among them in each frame.
pub fn add_passes(graph: &mut SceneGraph) -> Result<()> {
    let (alpha, add) = (Some(BlendState::ALPHA_BLENDING), RenderState::blending(One, One));
    let screen: Arc<Mesh> = shapes::screen().into();
    let [low, high] = dome();
    let premultiplied = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let [bloom, half_blurred] = BLOOM_TARGETS;
    // Each with its program, flags, blending, mesh, and the target that it reads.
    let passes: [(_, _, &[&str], _, _, _); _] = [
        (steps::DOME, "sky/dome.wgsl", &["CLOUDS"], None, high, None),
        (steps::DOME, "sky/dome.wgsl", &[], None, low, None),
        (steps::SUN, "sky/sun.wgsl", &[], alpha, sprites(1), None),
        (steps::CORONA, "sky/corona.wgsl", &[], premultiplied, sprites(14), Some(SUN_PROBE)),
        (steps::BLOOM_THRESHOLD, "sky/post.wgsl", &["THRESHOLD"], None, screen.clone(), Some(Target::PICTURE)),
        (steps::BLOOM_HORIZONTAL, "sky/post.wgsl", &["BLUR", "HORIZONTAL"], None, screen.clone(), Some(bloom)),
        (steps::BLOOM_VERTICAL, "sky/post.wgsl", &["BLUR"], None, screen.clone(), Some(half_blurred)),
        (steps::BLOOM_ADD, "sky/post.wgsl", &["ADD"], add, screen, Some(bloom)),
    ];
    let help = "Moves along the gradient table's columns, as the game may over a race. Not stored in the file.";
    let progress = Param { limits: 0.0..=1.0, ..Param::new("progress", Kind::Float, help) };
    let image = |role: SkyTexture, sampler| Texture { source: TextureSource::Environment(role.name()), sampler };
    for (phase, file, flags, blend, mesh, source) in passes {
        let pass =
            Pass { phase: Some(phase), ..Pass::new(wgsl::built_in(file, flags, "")?, RenderState::overlay(blend)) };
        let mut material = Material::new("sky", pass)
            .with_param(progress.clone(), 0.0)
            .with_texture("gradient", image(SkyTexture::Gradient, Sampler::FLAT))
            .with_texture("clouds", image(SkyTexture::Clouds, Sampler::PANORAMA))
            .with_texture("corona", image(SkyTexture::Corona, Sampler::FLAT));
        if let Some(target) = source {
            material = material.with_texture("source", Texture::target(target));
        }
        let material = graph.add_material(material);
        graph.instances.push(Instance { bounds: None, ..Instance::new(mesh, material, None) });
    }
    Ok(())
}

/// Rings lie on the gradient table's rows and segments on its columns, so that interpolating between vertices equals
/// filtering the table. The dome is split at the first ring below the horizon, where the clouds have faded out.
fn dome() -> [Arc<Mesh>; 2] {
    let at_height = |height: f32| height.signum() * (1.0 - (1.0 - height.abs()).sqrt());
    let below = (0..8).map(|row| at_height(row as f32 / 8.0 - 1.0));
    let above = [0.0, 0.25, 0.5].into_iter().chain((1..24).map(|row| row as f32)).map(|row| at_height(row / 24.0));
    let rings: Vec<f32> = below.chain(above).chain([0.87, 0.93, 1.0]).collect();
    [&rings[..8], &rings[7..]].map(|rings| {
        MeshBuilder::grid(64, rings.len() - 1, |segment, ring| Vertex {
            uv: [segment as f32 / 64.0 - 0.5, rings[ring]],
            ..Vertex::at(Vec3::ZERO)
        })
        .into()
    })
}

/// Quads whose `uv` runs from -1 to 1, and whose `uv1` holds their number.
fn sprites(count: usize) -> Arc<Mesh> {
    let mut mesh = MeshBuilder::default();
    for number in 0..count {
        mesh.push_polygon([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|uv| Vertex {
            uv,
            uv1: [number as f32, 0.0],
            ..Vertex::at(Vec3::ZERO)
        }));
    }
    mesh.into()
}
