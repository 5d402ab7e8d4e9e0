//! What a sky adds to a frame.
//!
//! The dome and the sun come between the opaque and the transparent passes. Then come bloom and the corona.

use glam::{UVec2, Vec2, Vec3, Vec4Swizzles, uvec2, vec2, vec4};

use super::Sky;
use crate::params::Value;
use crate::scene::{Frame, FrameEffect, FrameInputs, Phase, Step, Target};

pub const DOME: Phase = Phase::Named("dome");
pub const SUN: Phase = Phase::Named("sun");
pub const CORONA: Phase = Phase::Named("corona");
pub const BLOOM_THRESHOLD: Phase = Phase::Named("bloom threshold");
pub const BLOOM_HORIZONTAL: Phase = Phase::Named("horizontal blur");
pub const BLOOM_VERTICAL: Phase = Phase::Named("vertical blur");
pub const BLOOM_ADD: Phase = Phase::Named("add bloom");

/// Bloom ping-pongs between these targets.
pub const BLOOM_TARGETS: [&str; 2] = ["bloom", "half-blurred bloom"];
/// A depth target for a small region around the sun. The corona fades with the fraction of it that is sky.
pub const SUN_PROBE: &str = "sun probe";

const SUN_PROBE_SIDE: u32 = 24;
/// That box is 14 pixels of a screen 448 high.
const SUN_PROBE_SHARE: f32 = 14.0 / 448.0;
/// Bloom has the same number of rows at every picture size, so that it looks the same at all of them.
const BLOOM_ROWS: u32 = 136;
/// Clouds go once round their texture in this many seconds.
const CLOUD_PERIOD: f32 = 240.0;

impl FrameEffect for Sky {
    fn add_to(&self, frame: &mut Frame) {
        let sun = frame.inputs.camera.view_projection() * frame.inputs.lighting.sun_direction.extend(0.0);
        let sun_on_screen = sun.xy() / sun.w.max(1e-6);
        frame.values.extend(self.values(&frame.inputs, sun_on_screen).map(|(name, value)| (name.into(), value)));

        frame.add_background([(DOME, true), (SUN, self.sun.enabled)]);

        let is_open = frame.scene.background.is_none();
        let is_near_picture = sun.w > 0.0 && sun_on_screen.abs().max_element() < 1.5;
        let has_corona = is_open && is_near_picture && (self.corona.color != Vec3::ZERO || self.sun.blur > 0.0);
        self.add_sun_probe(frame, sun_on_screen, has_corona);
        self.add_bloom(frame);

        let mut last = Step::over(Target::PICTURE, frame.main.camera);
        last.add(BLOOM_ADD, self.bloom.amount > 0.0);
        last.add(CORONA, has_corona);
        frame.after.push(last);
    }
}

impl Sky {
    /// The uniforms of the programs in `shaders/sky`.
    fn values(&self, inputs: &FrameInputs, sun_on_screen: Vec2) -> [(&'static str, Value); 14] {
        let Self { sun, corona, bloom, .. } = self;
        let aspect = if corona.of_width { inputs.size.x / inputs.size.y } else { 1.0 };
        [
            ("sky_fog", [self.fog, f32::from(self.fog_on_horizon) * inputs.fog_scale.recip()].into()),
            ("cloud_placement", [(inputs.time / CLOUD_PERIOD).fract(), self.cloud_top].into()),
            ("sun_on_screen", sun_on_screen.to_array().into()),
            ("sun_color", sun.color.to_array().into()),
            ("sun_core_color", sun.core_color.to_array().into()),
            ("sun_size", sun.size.to_array().into()),
            ("sun_copies", (sun.copies as f32).into()),
            ("sun_blur", sun.blur.into()),
            ("sun_veil", sun.veil.into()),
            ("corona_color", corona.color.to_array().into()),
            ("corona_radii", (corona.radii * aspect).to_array().into()),
            ("corona_opacity", corona.opacity.into()),
            ("bloom_amount", bloom.amount.into()),
            ("bloom_spread", bloom.spread.into()),
        ]
    }

    fn add_sun_probe(&self, frame: &mut Frame, sun: Vec2, is_on: bool) {
        let FrameInputs { camera, size, .. } = frame.inputs;
        let scale = vec2(size.x / size.y, 1.0) / (SUN_PROBE_SHARE * (1.0 + 0.25 * self.sun.blur.min(16.0)));
        let camera = camera.cropped(vec4(scale.x, scale.y, -sun.x * scale.x, -sun.y * scale.y));
        frame.targets.push(Target::depth(SUN_PROBE, UVec2::splat(SUN_PROBE_SIDE)));
        let mut step = Step::depth_only(SUN_PROBE, camera);
        step.add(Phase::Opaque, is_on);
        frame.before.push(step);
    }

    fn add_bloom(&self, frame: &mut Frame) {
        let picture = frame.inputs.size.as_uvec2();
        let size = uvec2((BLOOM_ROWS * picture.x / picture.y).clamp(1, 1024), BLOOM_ROWS);
        for name in BLOOM_TARGETS {
            frame.targets.push(Target { size: (!frame.is_tile).then_some(size), ..Target::color(name, size) });
        }
        let is_on = self.bloom.amount > 0.0 && !frame.is_tile;
        for (phase, target) in [(BLOOM_THRESHOLD, 0), (BLOOM_HORIZONTAL, 1), (BLOOM_VERTICAL, 0)] {
            let mut step = Step::over(BLOOM_TARGETS[target], frame.main.camera);
            step.add(phase, is_on);
            frame.after.push(step);
        }
    }
}
