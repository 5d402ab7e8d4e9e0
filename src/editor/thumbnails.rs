//! Small pictures of files, drawn one by one on a thread and a device of their own, and the cards that show them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Color32, Rect, Response, Role, Sense, TextureHandle, Ui, pos2, vec2};
use image::RgbaImage;

use super::job::{Job, POLL};
use super::widgets::{self, Icon};
use crate::diag::{Report, Result};
use crate::document::Document;
use crate::files::{Files, Mounts};
use crate::options::{Setup, Size};
use crate::render::{Gpu, Renderer};

const SIZE: glam::UVec2 = glam::uvec2(256, 160);
/// Beyond this many, those out of sight are dropped.
const MOST_KEPT: usize = 512;
/// A larger file gets its icon.
const MAX_FILE_BYTES: u64 = 256 << 20;
const CAPTION_HEIGHT: f32 = 38.0;

/// The renderer goes to each job, and comes back with its picture.
type Drawn = (Option<Renderer>, Result<RgbaImage>);

#[derive(Default)]
pub struct Thumbnails {
    /// `None` for a file that gives no picture.
    known: HashMap<PathBuf, Option<TextureHandle>>,
    /// Those on show in this pass, in order.
    shown: Vec<PathBuf>,
    running: Option<(PathBuf, Job<Drawn>)>,
    renderer: Option<Renderer>,
}

pub struct Card<'a> {
    pub title: &'a str,
    pub caption: &'a str,
    pub icon: Icon,
    /// The file whose picture takes the icon's place.
    pub pictured: Option<&'a Path>,
    pub is_selected: bool,
}

/// The size of a card of that width.
pub fn card_size(width: f32) -> egui::Vec2 {
    vec2(width, (width - 8.0) * SIZE.y as f32 / SIZE.x as f32 + 4.0 + CAPTION_HEIGHT)
}

fn draw(renderer: &mut Renderer, mounts: &Mounts, path: &Path) -> Result<RgbaImage> {
    let mut setup = Setup::of_files([path]);
    setup.capture.size = Some(Size(SIZE));
    let document = Document::open(&Files::new(mounts), setup, &mut Report::default())?;
    crate::capture::still(renderer, &document.scene(), &crate::scene::View { is_draft: true, ..document.view()? })
}

impl Thumbnails {
    pub fn card(&mut self, ui: &mut Ui, rect: Rect, card: &Card) -> Response {
        let response = ui.interact(rect, ui.scope_id().with((card.title, card.caption, card.pictured)), Sense::CLICK);
        let (inner, visuals) = (rect.shrink(4.0), ui.visuals());
        if card.is_selected || response.hovered() {
            let fill = if card.is_selected { widgets::ACCENT } else { visuals.widgets.inactive.weak_bg_fill };
            ui.painter().rect_filled(rect, 5.0, fill);
        }
        let picture = inner.with_max_y(rect.bottom() - CAPTION_HEIGHT);
        self.shown.extend(card.pictured.filter(|_| ui.is_rect_visible(rect)).map(Path::to_owned));
        match card.pictured.and_then(|path| self.known.get(path)?.as_ref()) {
            Some(texture) => egui::Image::new(texture).corner_radius(3).paint_at(ui, picture),
            None => {
                ui.painter().rect_filled(picture, 3.0, Color32::from_gray(24));
                let place = Rect::from_center_size(picture.center(), egui::Vec2::splat(0.45 * picture.height()));
                card.icon.paint(ui, place, Color32::from_gray(if card.pictured.is_some() { 90 } else { 160 }));
            }
        }
        let line =
            |top: f32| Rect::from_min_size(pos2(inner.left(), picture.bottom() + top), vec2(inner.width(), 16.0));
        let is_cut = widgets::paint_line(ui, line(3.0), card.title, 13.0, visuals.strong_text_color());
        let faint = if card.is_selected { visuals.text_color() } else { visuals.weak_text_color() };
        let is_cut = widgets::paint_line(ui, line(19.0), card.caption, 11.0, faint) || is_cut;
        let response = widgets::named(response, Role::Button, card.title);
        if is_cut { response.on_hover_text(format!("{}\n{}", card.title, card.caption)) } else { response }
    }

    /// Takes a picture that is done, and starts on the first card of this pass that has none. With no card on show, all
    /// is forgotten, since the files may change before the next.
    pub fn update(&mut self, context: &egui::Context, mounts: &Mounts, adapter: Option<&str>) {
        let shown = std::mem::take(&mut self.shown);
        if let Some((outcome, (path, _))) = self
            .running
            .as_ref()
            .and_then(|(_, job)| job.finish(Duration::ZERO))
            .and_then(|it| Some((it, self.running.take()?)))
        {
            let (renderer, picture) = outcome.unwrap_or_else(|error| (None, Err(error)));
            let upload = |picture: RgbaImage| {
                let image = egui::ColorImage::from_rgba_unmultiplied(SIZE.to_array().map(|it| it as usize), &picture);
                context.load_texture("thumbnail", image, egui::TextureOptions::LINEAR)
            };
            self.renderer = renderer.filter(|renderer| renderer.gpu().loss().is_none());
            self.known.insert(path, picture.ok().map(upload));
            context.request_repaint();
        }
        if shown.is_empty() || self.known.len() > MOST_KEPT {
            self.known.retain(|path, _| shown.contains(path));
            self.renderer = None;
        }
        if self.running.is_none()
            && let Some(path) = shown.into_iter().find(|path| !self.known.contains_key(path))
        {
            let (renderer, mounts, adapter) = (self.renderer.take(), mounts.clone(), adapter.map(str::to_owned));
            let file = path.clone();
            let job = Job::start(move |_| {
                let mut renderer =
                    renderer.map_or_else(|| Gpu::open(adapter.as_deref()).map(|it| Renderer::new(&it)), Ok)?;
                let picture = match file.metadata().is_ok_and(|file| file.len() > MAX_FILE_BYTES) {
                    true => Err(crate::diag::Diagnostic::error("the file is too large")),
                    false => draw(&mut renderer, &mounts, &file),
                };
                Ok((Some(renderer), picture))
            });
            self.running = Some((path, job));
        }
        if self.running.is_some() {
            context.request_repaint_after(POLL);
        }
    }

    /// Drops the pictures, which belong to an egui context.
    pub fn forget(&mut self) {
        self.known.clear();
    }
}

/// A driver may crash if the process ends while it draws.
impl Drop for Thumbnails {
    fn drop(&mut self) {
        self.running.iter().for_each(|(_, job)| _ = job.finish(Duration::from_secs(10)));
    }
}
