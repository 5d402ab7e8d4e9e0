//! The dialog that shows each other track of the game before and after it takes the open environment.

use egui::{Context, TextureHandle, Ui, vec2};
use glam::{UVec2, uvec2};
use image::RgbaImage;

use crate::asset::GameItem;
use crate::diag::{Diagnostic, Result};
use crate::document::{Session, TrackEdit, Transfer};
use crate::editor::dialogs::{Dialog, Purpose};
use crate::editor::job::{Job, POLL};
use crate::editor::{Editor, actions::Action, widgets};

const SIZE: UVec2 = uvec2(384, 216);

/// A track's edit, with its pictures before and after.
type Tried<Picture> = (TrackEdit, Vec<Picture>);

struct Row {
    item: GameItem,
    is_chosen: bool,
    /// `None` until it has been tried.
    tried: Option<Result<Tried<TextureHandle>>>,
}

pub struct OtherTracks {
    transfer: Transfer,
    rows: Vec<Row>,
    trying: Option<(usize, Job<Tried<RgbaImage>>)>,
    is_relit: bool,
}

impl OtherTracks {
    /// The edits of the chosen tracks, once each has been shown.
    fn edits(&self) -> Option<Vec<TrackEdit>> {
        let chosen = self.rows.iter().filter(|row| row.is_chosen);
        let edits: Vec<_> =
            chosen.map(|row| Some(row.tried.as_ref()?.as_ref().ok()?.0.clone())).collect::<Option<_>>()?;
        Some(edits).filter(|edits| !edits.is_empty())
    }

    /// Returns the button that was clicked.
    fn ui(&mut self, ui: &mut Ui) -> Option<usize> {
        ui.label(egui::RichText::new("Apply to other tracks").size(16.0).strong());
        ui.horizontal_wrapped(|ui| {
            let textures = ui.checkbox(&mut self.transfer.with_textures, "With the sky's textures");
            let sun = ui.checkbox(&mut self.transfer.keeps_sun, "Keep each track's sun direction");
            if textures.changed() || sun.changed() {
                self.rows.iter_mut().for_each(|row| row.tried = None);
                self.trying = None;
            }
            for (name, is_chosen) in [("All", true), ("None", false)] {
                if ui.button(name).clicked() {
                    let is_sound = |row: &&mut Row| !matches!(row.tried, Some(Err(_)));
                    self.rows.iter_mut().filter(is_sound).for_each(|row| row.is_chosen = is_chosen);
                }
            }
        });
        if self.is_relit {
            ui.weak("They are shown relit. In the game, each keeps its old light until it is baked.");
        }
        let width = ((ui.available_width() - 150.0) / 2.0).max(40.0);
        let size = vec2(width, width * SIZE.y as f32 / SIZE.x as f32);
        let list = egui::ScrollArea::vertical().max_height(ui.ctx().content_rect().height() - 220.0);
        list.auto_shrink([false, true]).show_rows(ui, size.y, self.rows.len(), |ui, range| {
            for row in &mut self.rows[range] {
                ui.horizontal(|ui| row.ui(ui, size));
            }
        });
        let chosen = self.rows.iter().filter(|row| row.is_chosen);
        let (count, waiting) = (chosen.clone().count(), chosen.filter(|row| row.tried.is_none()).count());
        ui.weak(match waiting {
            0 => format!("{count} of {} chosen. Each file's first content is kept.", self.rows.len()),
            _ => format!("{waiting} still to be drawn"),
        });
        widgets::buttons(ui, &["Write", "Cancel"])
    }
}

impl Row {
    fn ui(&mut self, ui: &mut Ui, size: egui::Vec2) {
        ui.allocate_ui_with_layout(vec2(124.0, size.y), egui::Layout::left_to_right(egui::Align::Center), |ui| {
            ui.set_min_size(vec2(124.0, size.y));
            let choice = egui::Checkbox::new(&mut self.is_chosen, &self.item.name);
            ui.add_enabled(!matches!(self.tried, Some(Err(_))), choice);
        });
        match &self.tried {
            None => _ = ui.spinner(),
            Some(Err(error)) => {
                let text = egui::RichText::new(&error.message).color(ui.visuals().error_fg_color);
                ui.add(egui::Label::new(text).truncate());
            }
            Some(Ok((_, pictures))) => {
                for (picture, when) in pictures.iter().zip(["before", "after"]) {
                    let image = egui::Image::new((picture.id(), size)).corner_radius(3);
                    ui.add(image.alt_text(format!("{} {when}", self.item.name))).on_hover_text(when);
                }
            }
        }
    }
}

impl Editor {
    pub(in crate::editor) fn offer_other_tracks(&mut self) {
        if self.session.needs_copy_of_image() {
            let note = "an image is never changed in place, so name a copy for its tracks";
            return self.ask(Purpose::SaveAs, note.into(), Some(Action::OtherTracks));
        }
        let rows = self.session.other_tracks().into_iter().map(|item| Row { item, is_chosen: true, tried: None });
        let (rows, is_relit) = (Vec::from_iter(rows), self.session.document().is_relit() == Some(true));
        let transfer = match rows.is_empty() {
            true => Err(Diagnostic::error("this environment lies in no game that has other tracks")),
            false => self.session.transfer(),
        };
        let dialog = self.attempt(transfer).map(|transfer| OtherTracks { transfer, rows, trying: None, is_relit });
        self.dialog = dialog.map(|dialog| Dialog::OtherTracks(dialog.into()));
    }

    pub(in crate::editor) fn show_other_tracks(&mut self, context: &Context, mut dialog: Box<OtherTracks>) {
        self.try_next_track(context, &mut dialog);
        let is_confirmed = widgets::is_confirmed(context);
        let clicked = widgets::modal(context, "other tracks", 760.0, |ui| dialog.ui(ui));
        if clicked == Some(1) || widgets::is_cancelled(context) {
            return;
        }
        match (is_confirmed || clicked == Some(0)).then(|| dialog.edits()).flatten() {
            Some(edits) => {
                let write = move |session: &mut Session| session.write_tracks(&Vec::from_iter(&edits));
                self.work(("Writing the tracks", true), write, Self::report);
            }
            None => self.dialog = Some(Dialog::OtherTracks(dialog)),
        }
    }

    /// One track at a time is in memory.
    fn try_next_track(&self, context: &Context, dialog: &mut OtherTracks) {
        if let Some((index, job)) = &dialog.trying
            && let Some(outcome) = job.finish(self.patience)
        {
            let upload = |pictures: Vec<RgbaImage>| pictures.iter().map(|it| widgets::texture(context, it)).collect();
            let row = &mut dialog.rows[*index];
            row.is_chosen &= outcome.is_ok();
            row.tried = Some(outcome.map(|(edit, pictures)| (edit, upload(pictures))));
            dialog.trying = None;
            context.request_repaint();
        }
        let waiting = dialog.rows.iter().enumerate().filter(|(_, row)| row.tried.is_none());
        if let (None, Some((index, row))) = (&dialog.trying, waiting.min_by_key(|(_, row)| !row.is_chosen)) {
            let (transfer, item) = (dialog.transfer.clone(), row.item.clone());
            let mut renderer = self.pictures.as_ref().map(|pictures| pictures.understudy());
            let job = Job::start(move |meter| {
                let (outcome, mut pictures) = (transfer.try_on(&item, SIZE)?, Vec::new());
                for scene in [&outcome.before, &outcome.after] {
                    pictures.extend(renderer.as_mut().map(|it| it.still(scene, &outcome.view, meter)).transpose()?);
                }
                Ok((outcome.edit, pictures))
            });
            dialog.trying = Some((index, job));
        }
        if dialog.trying.is_some() {
            context.request_repaint_after(POLL);
        }
    }
}
