//! Builds the scene graph of the `drive`, `studio` or `quad` stage from models and materials.

use glam::Mat4;

use super::outline::Outline;
use super::place::place;
use super::{driving, studio};
use crate::asset::{Alpha, Illumination, Model, SceneContents, Surface, check_size};
use crate::diag::Result;
use crate::options::{SceneOptions, StageKind};
use crate::scene::shapes::{self, Shape};
use crate::scene::{Camera, MeshBuilder, Rig, Sampler, SceneGraph, Shot, Texture};

pub fn build_stage(kind: StageKind, options: &SceneOptions, contents: &SceneContents) -> Result<SceneGraph> {
    build_outlined(kind, options, contents).map(|(graph, _)| graph)
}

pub fn build_outlined(
    kind: StageKind,
    options: &SceneOptions,
    contents: &SceneContents,
) -> Result<(SceneGraph, Outline)> {
    let mut outline = Outline::default();
    let mut graph = SceneGraph { is_flat: kind == StageKind::Quad, ..SceneGraph::default() };
    let plain = || match &contents.material {
        Some(material) if material.brings_textures() => Surface::default(),
        Some(_) => {
            Surface { texture: Some(Texture::image(shapes::sample_image(), Sampler::REPEAT)), ..Surface::default() }
        }
        None => Surface::default(),
    };
    let shape = options
        .shape
        .map(|shape| Model::single(shape.mesh(), Surface { double_sided: shape == Shape::Plane, ..plain() }));
    let model = contents.model.as_ref().or(shape.as_ref());
    model.map(check_size).transpose()?;
    match kind {
        StageKind::Quad => {
            let texture = plain().texture.or_else(|| Some(Texture::image(shapes::sample_image(), Sampler::FLAT)));
            let alpha = if contents.material.is_some() { Alpha::Opaque } else { Alpha::Blend };
            let surface =
                Surface { color: [1.0; 4], texture, unlit: true, alpha, fills_frame: true, ..Surface::default() };
            place(
                contents,
                &mut graph,
                &Model::single(MeshBuilder { has_colors: true, ..shapes::quad() }, surface),
                Mat4::IDENTITY,
                None,
                Illumination::default(),
            )?;
            graph.shots.push(Shot::new("front", Rig::Fixed(Camera::FLAT), 0.0));
        }
        StageKind::Studio => studio::build(
            &mut graph,
            &mut outline,
            model.unwrap_or(&Model::single(Shape::Sphere.mesh(), plain())),
            options,
            contents,
        )?,
        StageKind::Drive => graph = driving::build(&mut outline, model, options, contents)?,
    }
    graph.add_buffers();
    graph.fog_scale = options.fog_scale.unwrap_or(graph.fog_scale);
    outline.give_keys();
    Ok((graph, outline))
}
