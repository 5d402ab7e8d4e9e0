//! The row of looks, each with a thumbnail of the open scene.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use egui::{Color32, Rect, Role, Sense, TextureHandle, Ui, vec2};
use glam::{UVec2, uvec2};
use image::RgbaImage;

use crate::asset::Look;
use crate::diag::Result;
use crate::document::kept_looks;
use crate::editor::actions::Action;
use crate::editor::dialogs::Purpose;
use crate::editor::job::{Job, POLL};
use crate::editor::{Editor, widgets};
use crate::params::Values;
use crate::scene::{SceneGraph, View};

const SIZE: UVec2 = uvec2(192, 108);
const COLUMNS: usize = 3;
const CAPTION_HEIGHT: f32 = 17.0;

struct Entry {
    name: String,
    values: Result<Values>,
    thumbnail: Option<TextureHandle>,
}

#[derive(Default)]
pub struct Looks {
    entries: Vec<Entry>,
    /// The stage that the thumbnails show, and whether it is relit.
    drawn_for: (Weak<SceneGraph>, Option<bool>),
    /// How many thumbnails have been started.
    started: usize,
    drawing: Option<Job<RgbaImage>>,
}

/// `golden-hour` as a caption.
fn title(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace('-', " ")
}

impl Editor {
    fn looks_folder(&self) -> PathBuf {
        self.state_folder.join("looks")
    }

    pub(in crate::editor) fn keep_look(&mut self, name: &str) -> Result<String> {
        let path = self.session.document().keep_look(&self.looks_folder(), name)?;
        self.sky.looks = Looks::default();
        Ok(format!("kept the look as {}", path.display()))
    }

    pub(super) fn looks_row(&mut self, ui: &mut Ui) {
        self.list_looks();
        self.draw_thumbnails(ui.ctx());
        let (looks, gap) = (&self.sky.looks.entries, 4.0);
        let width = (ui.available_width() - gap * (COLUMNS - 1) as f32) / COLUMNS as f32;
        let cell = vec2(width, width * SIZE.y as f32 / SIZE.x as f32 + CAPTION_HEIGHT);
        let rows = (looks.len() + 1).div_ceil(COLUMNS) as f32;
        let corner = ui.allocate_space(vec2(ui.available_width(), rows * (cell.y + gap) - gap)).1.min;
        let card = |index: usize, name: &str, thumbnail: Option<&TextureHandle>, is_shown: bool| {
            let place = vec2((index % COLUMNS) as f32, (index / COLUMNS) as f32) * (cell + egui::Vec2::splat(gap));
            let rect = Rect::from_min_size(corner + place, cell);
            let (picture, caption) = rect.split_top_bottom_at_y(rect.bottom() - CAPTION_HEIGHT);
            let response = ui.interact(rect, ui.scope_id().with(("look", index)), Sense::click());
            ui.painter().rect_filled(picture, 3.0, Color32::from_gray(40));
            thumbnail.iter().for_each(|it| egui::Image::new(*it).corner_radius(3).paint_at(ui, picture));
            if is_shown || response.hovered() || response.has_focus() {
                let color = if is_shown { widgets::HIGHLIGHT } else { Color32::WHITE };
                ui.painter().rect_stroke(picture, 3.0, (1.5, color), egui::StrokeKind::Inside);
            }
            widgets::paint_line(ui, caption, name, 12.0, ui.visuals().text_color());
            (widgets::named(response, Role::Button, name), picture)
        };
        let (values, mut chosen) = (&self.session.document().values, None);
        for (index, look) in looks.iter().enumerate() {
            let is_shown = look.values.as_ref().is_ok_and(|own| own.iter().all(|it| values.get(it.0) == Some(it.1)));
            if card(index, &look.name, look.thumbnail.as_ref(), is_shown).0.clicked() {
                chosen = Some(look.values.clone());
            }
        }
        let (keep, picture) = card(looks.len(), "Keep this look…", None, false);
        let (font, color) = (egui::FontId::proportional(24.0), ui.visuals().weak_text_color());
        ui.painter().text(picture.center(), egui::Align2::CENTER_CENTER, "+", font, color);
        if keep.clicked() {
            self.perform(ui.ctx(), Action::Ask(Purpose::NameLook));
        }
        if let Some(values) = chosen.and_then(|values| self.attempt(values)) {
            self.session.set_look("look", &values);
        }
    }

    /// Starts the list again when the stage is new.
    fn list_looks(&mut self) {
        let document = self.session.document();
        let (graph, is_relit) = (Arc::downgrade(document.graph()), document.is_relit());
        if self.sky.looks.drawn_for.0.ptr_eq(&graph) && self.sky.looks.drawn_for.1 == is_relit {
            return;
        }
        let ours = Look::NAMED
            .iter()
            .enumerate()
            .filter_map(|(index, (name, _))| Some((title(name), Ok(document.environment.look(&Look::named(index))?))));
        let kept = kept_looks(&self.session.files(), &self.looks_folder());
        let kept = kept.into_iter().map(|(name, path)| (name, document.read_look(&path)));
        // An old thumbnail stays until its new one is done.
        let old = |name: &str| self.sky.looks.entries.iter().find(|it| it.name == name)?.thumbnail.clone();
        let entries = ours.chain(kept).map(|(name, values)| Entry { thumbnail: old(&name), name, values }).collect();
        self.sky.looks = Looks { entries, drawn_for: (graph, is_relit), ..Looks::default() };
    }

    /// One at a time, and none while the user drags or the scene plays.
    fn draw_thumbnails(&mut self, context: &egui::Context) {
        let Some(pictures) = &self.pictures else { return };
        let looks = &mut self.sky.looks;
        if let Some(outcome) = looks.drawing.as_ref().and_then(|job| job.finish(Duration::ZERO)) {
            looks.drawing = None;
            looks.entries[looks.started - 1].thumbnail = outcome.ok().map(|it| widgets::texture(context, &it));
        }
        let is_idle = !self.navigation.playing && !context.input(|input| input.pointer.any_down());
        let next = looks.entries.get(looks.started).filter(|_| is_idle && looks.drawing.is_none());
        if let Some(values) = next.map(|entry| entry.values.clone()) {
            let (document, mut renderer) = (self.session.document().clone(), pictures.understudy());
            let view = View { is_draft: true, ..self.view_at(SIZE) };
            let job = Job::start(move |meter| renderer.still(&document.scene_in_look(&values?), &view, meter));
            self.sky.looks.drawing = Some(job);
            self.sky.looks.started += 1;
        }
        if self.sky.looks.drawing.is_some() {
            context.request_repaint_after(POLL);
        }
    }
}
