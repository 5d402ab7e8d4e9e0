//! The studio's floor. It catches shadows and has no colour, so it suits any sky or panorama behind it.

use std::sync::Arc;

use glam::camera::rh;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use wgpu::BlendState;

use super::shadows::Shadows;
use crate::asset::Illumination;
use crate::diag::Result;
use crate::scene::{
    Bounds, Camera, Drawn, Frame, FrameEffect, Instance, Material, Mesh, MeshBuilder, Pass, Phase, RenderState,
    SceneGraph, Step, StepCamera, Target, Texture, Vertex,
};
use crate::shader::wgsl;

/// Each names a target, and the phase that draws into it.
const UNDERSIDE: &str = "underside";
const NOISY: &str = "noisy floor shadow";
const SMOOTH: &str = "floor shadow";
const FLOOR: Phase = Phase::Named("floor");

const UNDERSIDE_SIDE: u32 = 128;
const SIDE: u32 = 192;

#[derive(Debug)]
struct Floor {
    /// Looks up at the model.
    underside: StepCamera,
    sun: Option<Shadows>,
}

/// Lays a floor under a model within `bounds`. It also draws the map of `sun`, which it reads.
pub fn add(graph: &mut SceneGraph, bounds: Bounds, illumination: Illumination, sun: Option<Shadows>) -> Result<()> {
    let (size, radius) = (bounds.size(), 0.5 * bounds.size().xz().length().max(0.5 * bounds.size().y));
    let center = bounds.center().with_y(bounds.min.y - 0.002 * radius);
    // A margin keeps the outer texels empty.
    let (half, depth) = (0.51 * size.xz() + 0.01 * radius, size.y + 0.02 * radius);
    let view = Camera::new(Vec3::ZERO, Vec3::Y, 0.0).view() * glam::Mat4::from_translation(-center);
    let underside =
        StepCamera::new(view, rh::proj::directx::orthographic(-half.x, half.x, -half.y, half.y, 0.0, depth));

    let reach = 2.2 * radius + 2.0 * size.y;
    let mesh: Arc<Mesh> = MeshBuilder::grid(16, 16, |column, row| {
        let uv = vec2(column as f32, row as f32) / 16.0;
        // The texels crowd under the model, where the shadow is sharpest.
        let at = (2.0 * uv - Vec2::ONE).map(|at| reach * at * (0.35 + 0.65 * at.abs()));
        Vertex { uv: uv.into(), ..Vertex::at(center + vec3(at.x, 0.0, -at.y)) }
    })
    .into();
    let bake: Vec<_> = ["BAKE"].into_iter().chain(illumination.shadow_flags()).collect();
    let darken =
        RenderState { cull: RenderState::OPAQUE.cull, ..RenderState::overlay(Some(BlendState::ALPHA_BLENDING)) };
    let passes = [
        (Phase::Named(NOISY), &bake[..], RenderState::overlay(None), UNDERSIDE),
        (Phase::Named(SMOOTH), &["BLUR"], RenderState::overlay(None), NOISY),
        (FLOOR, &[], darken, SMOOTH),
    ];
    for (phase, flags, state, source) in passes {
        let pass = Pass { phase: Some(phase), ..Pass::new(wgsl::built_in("floor.wgsl", flags, "")?, state) };
        let material = Material::new("floor", pass)
            .with_value("center", center.extend(radius).to_array())
            .with_value("model_height", depth)
            .with_value("underside_matrix", underside.view_projection().to_cols_array())
            .with_value("underside_depth", depth)
            .with_texture("underside", Texture::target(UNDERSIDE))
            .with_texture("source", Texture::target(source));
        let instance =
            Instance::new(Arc::clone(&mesh), graph.add_material(illumination.with_shadow_maps(material)), None);
        graph.instances.push(Instance { bounds: instance.bounds.filter(|_| phase == FLOOR), ..instance });
    }
    graph.effects.push(Arc::new(Floor { underside, sun }));
    Ok(())
}

impl FrameEffect for Floor {
    fn add_to(&self, frame: &mut Frame) {
        let drawn = Drawn::all_of(&frame.scene.graph);
        // The floor's shadow is kept for as long as the camera of its steps stays the same.
        let camera = self.sun.map_or(self.underside, |sun| sun.add(frame));
        let phases = vec![Phase::Opaque, Phase::Transmissive];
        frame.targets.push(Target::depth(UNDERSIDE, UVec2::splat(UNDERSIDE_SIDE)));
        frame.before.push(Step { phases, drawn, is_two_sided: true, ..Step::depth_only(UNDERSIDE, self.underside) });
        for name in [NOISY, SMOOTH] {
            frame.targets.push(Target::color(name, UVec2::splat(SIDE)));
            frame.before.push(Step { phases: vec![Phase::Named(name)], drawn, ..Step::over(name, camera) });
        }
        frame.main.phases.insert(1, FLOOR);
    }
}
