//! Draws a [`Scene`] into a texture. It reads no file and has no clock.
//!
//! The order is opaque geometry (by layer around the camera, then from near to far), sky and sun, transparent geometry
//! from far to near, rain, bloom, the corona, then overall brightness. The window shows the same texture that a
//! capture reads back.

mod cache;
mod calls;
mod difference;
mod draws;
mod frame;
mod gpu;
mod lavapipe;
mod loops;
mod mipmaps;
mod pipeline;
mod relay;
mod sieve;
mod staging;
mod targets;
mod uniforms;
mod upload;

use glam::{UVec2, Vec2, Vec4, vec4};

use self::cache::Cache;
pub use self::calls::{Call, calls};
pub use self::difference::Difference;
use self::draws::Draws;
use self::frame::Frame;
pub use self::gpu::{Gpu, describe};
use self::pipeline::{FogKind, Layout};
use self::sieve::Sieve;
pub use self::targets::COLOR_FORMAT;
use self::targets::Targets;
pub use self::upload::{layers, levels};
use crate::diag::Result;
use crate::model::{Effect, FrameInputs, Role, Scene, Stage, View};

/// A part of a picture, in pixels from its top left. It may reach past the picture's edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub origin: UVec2,
    pub size: UVec2,
}

impl Tile {
    /// Scale and offset from the device coordinates of a picture of `size` to the tile's.
    fn crop(self, size: UVec2) -> Vec4 {
        let scale = size.as_vec2() / self.size.as_vec2();
        let offset = (size.as_vec2() - 2.0 * self.origin.as_vec2()) / self.size.as_vec2() - Vec2::ONE;
        vec4(scale.x, scale.y, offset.x, -offset.y)
    }
}

/// Where a render pass draws.
struct Attachments<'a> {
    label: &'a str,
    color: Option<&'a wgpu::TextureView>,
    resolve: Option<&'a wgpu::TextureView>,
    depth: Option<&'a wgpu::TextureView>,
    /// `None` draws over what is there.
    clear: Option<wgpu::Color>,
}

impl<'a> Attachments<'a> {
    fn over(label: &'a str, color: &'a wgpu::TextureView) -> Self {
        Self { label, color: Some(color), resolve: None, depth: None, clear: None }
    }

    fn depth_only(label: &'a str, depth: &'a wgpu::TextureView) -> Self {
        Self { label, color: None, resolve: None, depth: Some(depth), clear: None }
    }

    fn layout(&self, fog: FogKind) -> Layout {
        let samples = self.color.map_or(1, |view| view.texture().sample_count());
        Layout { color: self.color.is_some(), depth: self.depth.map(|view| view.texture().format()), samples, fog }
    }

    fn begin<'e>(&self, encoder: &'e mut wgpu::CommandEncoder) -> wgpu::RenderPass<'e> {
        let store = wgpu::StoreOp::Store;
        let load = self.clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
        let color = self.color.map(|view| wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: self.resolve,
            ops: wgpu::Operations { load, store },
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(self.label),
            color_attachments: if color.is_some() { std::slice::from_ref(&color) } else { &[] },
            depth_stencil_attachment: self.depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store }),
                stencil_ops: view
                    .texture()
                    .format()
                    .has_stencil_aspect()
                    .then_some(wgpu::Operations { load: wgpu::LoadOp::Clear(0), store }),
            }),
            ..Default::default()
        })
    }
}

/// Draws scenes, keeping on the device whatever the next frame can use again.
pub struct Renderer {
    gpu: Gpu,
    cache: Cache,
    targets: Targets,
    draws: Option<Draws>,
    sieve: Sieve,
    primitives: u64,
    /// The light's view that the shadow map was drawn from.
    shadow: Option<glam::Mat4>,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            cache: Cache::new(gpu),
            targets: Targets::new(gpu),
            draws: None,
            sieve: Sieve::default(),
            primitives: 0,
            shadow: None,
        }
    }

    /// A second renderer with targets of its own, which starts with all that this one has built.
    pub fn fork(&self) -> Self {
        Self { cache: self.cache.clone(), ..Self::new(&self.gpu) }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The number of pipelines built so far.
    pub fn pipelines_built(&self) -> usize {
        self.cache.pipelines_built
    }

    /// The number of triangles, lines and points that the device has been given so far.
    pub fn primitives_drawn(&self) -> u64 {
        self.primitives
    }

    /// Moves the stage's large images to the device, so that they do not stand in memory twice. From then on only this
    /// renderer can draw it.
    pub fn take_images(&mut self, stage: &mut Stage) {
        self.cache.take_images(stage);
    }

    /// Queues a picture, and returns the texture that holds it until the next one.
    ///
    /// If the stage has loops, it waits for the picture, and fails if one did not end.
    pub fn draw(&mut self, scene: &Scene, view: &View) -> Result<wgpu::Texture> {
        self.gpu.clone().guard(|| self.draw_part(scene, view, None))
    }

    /// Builds every pipeline that the stage last drawn can need with `samples`, so that no later edit or move does.
    pub fn prepare(&mut self, scene: &Scene, samples: u32) {
        let Some(draws) = self.draws.as_mut().filter(|draws| draws.is_for(&scene.stage)) else { return };
        let fog = FogKind::of(&scene.environment.lighting.fog);
        for (index, instance) in scene.stage.instances.iter().enumerate() {
            let finishing = matches!(instance.role, Role::Effect(effect) if effect >= Effect::BloomPick);
            draws.prepare(
                index,
                Layout {
                    color: true,
                    depth: (!finishing).then(|| self.targets.depth.texture().format()),
                    samples: if finishing { 1 } else { samples },
                    fog,
                },
                &mut self.cache,
            );
            if !matches!(instance.role, Role::Effect(_)) && !scene.stage.materials[instance.material].is_transparent() {
                draws.prepare(
                    index,
                    Layout { color: false, depth: Some(targets::DEPTH_FORMAT), samples: 1, fog },
                    &mut self.cache,
                );
            }
        }
    }

    /// Queues one tile of a picture that is too large to draw at once.
    ///
    /// Bloom comes from the last call of [`Self::draw`], which should be of the same view at a smaller size.
    pub fn draw_tile(&mut self, scene: &Scene, view: &View, tile: Tile) -> Result<wgpu::Texture> {
        self.gpu.clone().guard(|| self.draw_part(scene, view, Some(tile)))
    }

    fn draw_part(&mut self, scene: &Scene, view: &View, tile: Option<Tile>) -> Result<wgpu::Texture> {
        let Self { gpu, cache, targets, draws, sieve, primitives, shadow } = self;
        let (frame, fog) = (Frame::new(scene, view), FogKind::of(&scene.environment.lighting.fog));
        let part = tile.unwrap_or(Tile { origin: UVec2::ZERO, size: view.size });
        let resized = targets.fit(part.size, view.samples, tile.is_none(), &scene.stage);
        let draws = match draws {
            Some(draws) if draws.is_for(&scene.stage) => draws,
            _ => {
                if !draws.take().is_some_and(|old| old.casts_like(&scene.stage)) {
                    *shadow = None;
                }
                cache.forget_unused();
                draws.insert(Draws::new(gpu, &scene.stage)?)
            }
        };
        if draws.take_sky(&scene.environment) || resized {
            draws.unbind();
            cache.forget_unused();
        }
        let new_shadow = frame.shadow().filter(|inputs| shadow.replace(inputs.view) != Some(inputs.view));
        let targets = &*targets;
        // Uniforms are written once for each submission, so each camera gets its own.
        let mut submit = |inputs: &FrameInputs, passes: &[(Attachments, Vec<usize>)]| {
            draws.write_uniforms(&frame, inputs, passes.iter().flat_map(|(_, list)| list.iter().copied()));
            let mut encoder =
                gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("frame") });
            for (attachments, list) in passes {
                let (mut pass, layout) = (attachments.begin(&mut encoder), attachments.layout(fog));
                sieve.clear();
                draws.relay.start_pass();
                // Only a submission's first pass has depth.
                if let Some(depth) = attachments.depth {
                    sieve.sift(gpu, &frame, inputs, list, targets::size_of(depth), layout.samples);
                }
                for &instance in list {
                    *primitives += draws.record(&mut pass, instance, sieve.left_of(instance), layout, cache, targets);
                }
            }

            gpu.queue.submit([encoder.finish()]);
        };

        if let Some(inputs) = new_shadow {
            submit(
                &inputs,
                &[(Attachments::depth_only("shadow map", &targets.shadow_map), frame.opaque(&inputs, false))],
            );
        }
        let probe = frame.sun_probe();
        if let Some(inputs) = &probe {
            submit(inputs, &[(Attachments::depth_only("sun probe", &targets.sun_probe), frame.opaque(inputs, true))]);
        }

        let inputs = frame.cropped(part.crop(view.size));
        let list = [
            frame.opaque(&inputs, true),
            frame.effects(&[Effect::Sky, Effect::LowSky, Effect::Stars, Effect::Sun]),
            frame.transparent(&inputs),
            frame.effects(&[Effect::Rain]),
        ];
        let [r, g, b] = scene.background.unwrap_or_default().as_dvec3().to_array();
        let main = Attachments {
            label: "scene",
            color: Some(targets.multisampled.as_ref().unwrap_or(&targets.color)),
            resolve: targets.multisampled.as_ref().map(|_| &targets.color),
            depth: Some(&targets.depth),
            clear: Some(wgpu::Color { r, g, b, a: 1.0 }),
        };
        let mut passes = vec![(main, list.concat())];
        if tile.is_none() {
            for (effect, target) in [(Effect::BloomPick, 0), (Effect::BloomAcross, 1), (Effect::BloomDown, 0)] {
                passes.push((Attachments::over("bloom", &targets.bloom[target]), frame.effects(&[effect])));
            }
        }
        let mut finish = vec![Effect::BloomAdd];
        finish.extend(probe.map(|_| Effect::Corona));
        finish.extend((0..scene.environment.lighting.gain_steps().0).map(|_| Effect::Gain));
        passes.push((Attachments::over("finish", &targets.color), frame.effects(&finish)));
        passes.retain(|(attachments, list)| attachments.clear.is_some() || !list.is_empty());
        submit(&inputs, &passes);
        cache.alarm.check(gpu, &scene.stage)?;
        gpu.check()?;
        Ok(targets.color.texture().clone())
    }
}
