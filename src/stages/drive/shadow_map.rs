//! The depth of the static scenery as the light sees it. It is drawn again only when the light turns.

use glam::UVec2;
use glam::camera::rh;

use crate::scene::{Bounds, Camera, Frame, FrameEffect, Phase, Step, StepCamera, Target, Texture};

const TARGET: &str = "shadow map";
const SIDE: u32 = 2048;

#[derive(Debug)]
pub struct ShadowMap {
    /// The region that it covers.
    pub bounds: Bounds,
}

impl ShadowMap {
    pub const TEXTURE: Texture = Texture::target(TARGET);
}

impl FrameEffect for ShadowMap {
    fn add_to(&self, frame: &mut Frame) {
        let center = self.bounds.center();
        let view =
            Camera { eye: center + frame.inputs.lighting.scenery_light.direction, target: center, fov: 0.0 }.view();
        let Bounds { min, max } = self.bounds.transformed(view);
        // Hills outside the region still cast their shadows into it.
        let near = -max.z - self.bounds.size().length();
        let camera = StepCamera::new(view, rh::proj::directx::orthographic(min.x, max.x, min.y, max.y, near, -min.z));
        frame.inputs.shadow = camera.view_projection();
        frame.targets.push(Target::depth(TARGET, UVec2::splat(SIDE)));
        frame.before.push(Step { phases: vec![Phase::Opaque], is_static: true, ..Step::depth_only(TARGET, camera) });
    }
}
