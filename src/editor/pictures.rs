//! The editor's work on the device: the pictures that the viewport shows, and painting the interface.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use glam::UVec2;
use image::RgbaImage;
use wgpu::util::DeviceExt;

use crate::capture::{self, Progress, Readback};
use crate::diag::Result;
use crate::document::Document;
use crate::render::{Difference, Gpu, Renderer};
use crate::scene::{Scene, Target, View};
use crate::verify::{Isolated, References};

/// The pictures that the viewport can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Edited,
    /// What is saved, or the second file.
    Reference,
    Difference,
}

/// What the reference side shows.
pub enum Reference {
    Scene(Scene),
    /// A shader that is drawn without its translation.
    Original(Isolated),
}

struct Picture {
    /// The session's revision, and the view.
    of: (u64, View),
    texture: wgpu::Texture,
    id: egui::TextureId,
}

pub struct Pictures {
    pub renderer: Renderer,
    reference: Option<Renderer>,
    originals: References,
    /// What drew the reference, if it is an original.
    pub drawn_by: Option<String>,
    shows_original: bool,
    difference: Option<Difference>,
    painter: egui_wgpu::Renderer,
    /// By [`Side`].
    drawn: [Option<Picture>; 3],
    /// The time of the last render, including the GPU's.
    pub frame_time: Duration,
    /// Held while another thread uses the device, since a surface cannot be configured meanwhile.
    pub turn: Arc<Mutex<()>>,
}

/// A renderer for another thread.
pub struct Understudy {
    renderer: Renderer,
    turn: Arc<Mutex<()>>,
}

impl Understudy {
    /// Uploads the meshes and images, and builds the pipelines. The window's own drawing reports any failure.
    pub fn rehearse(mut self, document: &Document) -> Renderer {
        let _turn = self.turn.lock();
        if let Ok(view) = document.view() {
            let view = View { size: (view.size / 16).max(UVec2::ONE), time: 0.0, is_draft: true, ..view };
            _ = self.renderer.draw(&document.scene(), &view).and_then(|_| self.renderer.gpu().finish());
        }
        self.renderer
    }

    pub fn still(&mut self, scene: &Scene, view: &View, progress: &dyn Progress) -> Result<RgbaImage> {
        let _turn = self.turn.lock();
        progress.go_on()?;
        capture::still(&mut self.renderer, scene, view)
    }
}

/// A driver may crash if the process ends while it draws.
impl Drop for Pictures {
    fn drop(&mut self) {
        drop(self.turn.lock());
    }
}

impl Pictures {
    pub fn new(gpu: &Gpu, surface_format: wgpu::TextureFormat) -> Self {
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let painter = egui_wgpu::Renderer::new(&gpu.device, surface_format, options);
        Self {
            renderer: Renderer::new(gpu),
            reference: None,
            originals: References::default(),
            drawn_by: None,
            shows_original: false,
            difference: None,
            painter,
            drawn: [None, None, None],
            frame_time: Duration::ZERO,
            turn: Arc::default(),
        }
    }

    pub fn understudy(&self) -> Understudy {
        Understudy { renderer: self.renderer.fork(), turn: Arc::clone(&self.turn) }
    }

    /// Goes on with a renderer that has [rehearsed](Understudy::rehearse), unless its device has been lost since.
    pub fn take_over(&mut self, renderer: Renderer) {
        if renderer.gpu().loss().is_none() {
            (self.renderer, self.reference) = (renderer, None);
        }
    }

    /// Makes the next call of [`Self::picture`] draw again.
    pub fn invalidate(&mut self) {
        for picture in self.drawn.iter_mut().flatten() {
            picture.of.0 = u64::MAX;
        }
    }

    /// One side, drawn if `revision` or `view` is new. `scenes` holds the edited scene and the reference.
    /// A `stretched` picture is shown larger than it is.
    pub fn picture(
        &mut self,
        side: Side,
        scenes: (&Scene, &Reference),
        revision: u64,
        view: &View,
        stretched: bool,
    ) -> Result<(egui::TextureId, wgpu::Texture)> {
        let is_original = matches!(scenes.1, Reference::Original(_));
        if std::mem::replace(&mut self.shows_original, is_original) != is_original {
            self.invalidate();
        }
        if let Some(picture) = self.drawn[side as usize].as_ref().filter(|picture| picture.of == (revision, *view)) {
            return Ok((picture.id, picture.texture.clone()));
        }
        let (gpu, start) = (self.renderer.gpu().clone(), Instant::now());
        let texture = match side {
            Side::Edited => self.renderer.draw(scenes.0, view)?,
            Side::Reference => match scenes.1 {
                Reference::Scene(scene) => {
                    self.reference.get_or_insert_with(|| self.renderer.fork()).draw(scene, view)?
                }
                Reference::Original(isolated) => self.original(isolated, view)?,
            },
            Side::Difference => {
                let (edited, reference) = (
                    self.picture(Side::Edited, scenes, revision, view, stretched)?,
                    self.picture(Side::Reference, scenes, revision, view, stretched)?,
                );
                self.difference.get_or_insert_with(|| Difference::new(&gpu)).draw([&edited.1, &reference.1])
            }
        };
        gpu.finish()?;
        self.frame_time = start.elapsed();
        let filter = if stretched { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        let pixels = texture.create_view(&Default::default());
        let id = self.drawn[side as usize]
            .as_ref()
            .map_or_else(|| self.painter.register_native_texture(&gpu.device, &pixels, filter), |old| old.id);
        self.painter.update_egui_texture_from_wgpu_texture(&gpu.device, &pixels, filter, id);
        self.drawn[side as usize] = Some(Picture { of: (revision, *view), texture: texture.clone(), id });
        Ok((id, texture))
    }

    fn original(&mut self, isolated: &Isolated, view: &View) -> Result<wgpu::Texture> {
        isolated.check_loops(self.reference.get_or_insert_with(|| self.renderer.fork()), view)?;
        let (drawn, Gpu { device, queue, .. }) = (self.originals.draw(isolated, view, None)?, self.renderer.gpu());
        self.drawn_by = Some(drawn.by.clone());
        let descriptor = wgpu::TextureDescriptor {
            label: Some("original"),
            size: wgpu::Extent3d { width: view.size.x, height: view.size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: Target::COLOR_FORMAT,
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        Ok(device.create_texture_with_data(queue, &descriptor, Default::default(), &drawn.image()))
    }

    /// The pixel at the normalised position `share`.
    pub fn pixel(&self, texture: &wgpu::Texture, share: glam::Vec2) -> Result<(UVec2, [u8; 4])> {
        let size = UVec2::new(texture.width(), texture.height());
        let at = (share * size.as_vec2()).as_uvec2().min(size - 1);
        Ok((at, Readback::start_part(self.renderer.gpu(), texture, at, UVec2::ONE).finish()?.get_pixel(0, 0).0))
    }

    /// The same, of the edited picture as it was last drawn.
    pub fn edited_pixel(&self, share: glam::Vec2) -> Result<Option<[u8; 4]>> {
        self.drawn[Side::Edited as usize].as_ref().map(|it| Ok(self.pixel(&it.texture, share)?.1)).transpose()
    }

    /// Paints the interface into `target`.
    pub fn paint(&mut self, context: &egui::Context, mut output: egui::FullOutput, target: &wgpu::Texture) {
        let Gpu { device, queue, .. } = self.renderer.gpu();
        for (id, changes) in std::mem::take(&mut output.textures_delta.set) {
            for change in &changes {
                self.painter.update_texture(device, queue, id, change);
            }
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: output.pixels_per_point,
        };
        let mut encoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some("interface") });
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &shapes, &screen);
        // Over black, a picture's colours show as they are, whatever alpha its shaders wrote.
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let view = target.create_view(&Default::default());
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops })];
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("interface"),
            color_attachments,
            ..Default::default()
        });
        self.painter.render(&mut pass.forget_lifetime(), &shapes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        for id in &std::mem::take(&mut output.textures_delta.free) {
            self.painter.free_texture(id);
        }
    }
}
