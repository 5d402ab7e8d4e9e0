//! The start screen: the scenes that come with the program, and the recent files. It lies over the built-in scene until
//! a key or a click.

use std::path::{Path, PathBuf};

use egui::{Align, Context, Event, Layout, RichText, Ui};

use super::actions::Action;
use super::browser::{Errand, Sort};
use super::thumbnails::{self, Card};
use super::{Editor, widgets};
use crate::files::{self, Staged};

/// Each scene's name, its title, and what it shows.
const SCENES: [[&str; 3]; 5] = [
    ["noon", "Noon", "A track by day"],
    ["sunset", "Sunset", "A low, warm sun"],
    ["night", "Night", "Moon and stars"],
    ["fog", "Fog", "A grey morning"],
    ["wfx", "Effects", "Each kind of pass"],
];

const FILES: [(&str, &[u8]); 12] = [
    ("noon.toml", include_bytes!("../../scenes/noon.toml")),
    ("noon/ENVIRO.DAT", include_bytes!("../../scenes/noon/ENVIRO.DAT")),
    ("sunset.toml", include_bytes!("../../scenes/sunset.toml")),
    ("sunset/ENVIRO.DAT", include_bytes!("../../scenes/sunset/ENVIRO.DAT")),
    ("night.toml", include_bytes!("../../scenes/night.toml")),
    ("night/ENVIRO.DAT", include_bytes!("../../scenes/night/ENVIRO.DAT")),
    ("fog.toml", include_bytes!("../../scenes/fog.toml")),
    ("fog/ENVIRO.DAT", include_bytes!("../../scenes/fog/ENVIRO.DAT")),
    ("wfx.toml", include_bytes!("../../scenes/wfx.toml")),
    ("wfx/gallery.glb", include_bytes!("../../scenes/wfx/gallery.glb")),
    ("wfx/gallery.wfx", include_bytes!("../../scenes/wfx/gallery.wfx")),
    ("wfx/stripes.png", include_bytes!("../../scenes/wfx/stripes.png")),
];

struct Choice {
    title: String,
    caption: String,
    path: PathBuf,
}

pub struct Start {
    /// The rows of cards, with their headings.
    rows: Vec<(&'static str, Vec<Choice>)>,
}

/// Writes those of the scenes' files that `folder` lacks, so that they open and save as any others do.
fn unpack(folder: &Path) -> Vec<Choice> {
    for (name, bytes) in FILES.into_iter().filter(|(name, _)| !folder.join(name).exists()) {
        // A scene that cannot be written says so when it is opened.
        _ = Staged::new(&folder.join(name), bytes).and_then(Staged::commit);
    }
    let choice = |[name, title, caption]: [&str; 3]| Choice {
        title: title.into(),
        caption: caption.into(),
        path: folder.join(name).with_extension("toml"),
    };
    SCENES.map(choice).into()
}

impl Editor {
    pub fn show_start_screen(&mut self) {
        let folder = files::identity(&self.state_folder.join("scenes"));
        let recent = |path: &PathBuf| Choice {
            title: path.file_name().unwrap_or_default().display().to_string(),
            caption: files::short_name(files::folder_of(path)),
            path: path.clone(),
        };
        let is_there = |path: &&PathBuf| !path.starts_with(&folder) && files::on_disk(path).exists();
        let recent = self.recent.paths.iter().filter(is_there).take(SCENES.len()).map(recent).collect();
        self.start = Some(Start { rows: vec![("Scenes to try", unpack(&folder)), ("Recent", recent)] });
    }

    pub(super) fn start_screen(&mut self, context: &Context) {
        let is_key = |event: &Event| matches!(event, Event::Key { pressed: true, .. });
        let Some(start) = self.start.take_if(|_| self.dialog.is_none() && self.busy.is_none()) else { return };
        let veil = egui::LayerId::new(egui::Order::Middle, egui::Id::unique("veil"));
        context.layer_painter(veil).rect_filled(context.content_rect(), 0.0, egui::Color32::from_black_alpha(120));
        let area = egui::Area::new(egui::Id::unique("start")).anchor(egui::Align2::CENTER_CENTER, [0.0; 2]);
        let shown = area.order(egui::Order::Foreground).fade_in(false).show(context, |ui| {
            egui::Frame::popup(ui.style()).inner_margin(18.0).show(ui, |ui| self.start_cards(ui, &start)).inner
        });
        let is_dismissed = context.input(|input| {
            let is_outside = |at| !shown.response.rect.contains(at);
            input.events.iter().any(is_key)
                || input.pointer.any_pressed() && input.pointer.press_origin().is_some_and(is_outside)
        });
        match shown.inner {
            Some(action) => self.perform(context, action),
            None if is_dismissed => context.request_repaint(),
            None => self.start = Some(start),
        }
    }

    fn start_cards(&mut self, ui: &mut Ui, start: &Start) -> Option<Action> {
        let (room, mut chosen) = (ui.ctx().content_rect().size(), None);
        let width = (room.x - 100.0).min(1.45 * room.y).clamp(300.0, 900.0);
        ui.set_width(width);
        ui.horizontal(|ui| {
            ui.vertical(|ui| {
                ui.label(RichText::new("Slicelight").size(26.0).strong());
                ui.weak("Open a game, a track, a model or a shader, or drop its file here.");
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if widgets::primary(ui, "Browse files…").clicked() {
                    chosen = Some(Action::Browse(Errand::Open));
                }
            });
        });
        let size = thumbnails::card_size(width / SCENES.len() as f32);
        for (title, choices) in start.rows.iter().filter(|(_, choices)| !choices.is_empty()) {
            widgets::heading(ui, title, |_| ());
            let (row, _) = ui.allocate_exact_size(egui::vec2(width, size.y), egui::Sense::hover());
            for (index, Choice { title, caption, path }) in choices.iter().enumerate() {
                let rect = egui::Rect::from_min_size(row.min + egui::vec2(index as f32 * size.x - 4.0, 0.0), size);
                let card =
                    Card { title, caption, icon: Sort::of(path).icon(), pictured: Some(path), is_selected: false };
                if self.thumbnails.card(ui, rect, &card).clicked() {
                    chosen = Some(Action::Open(vec![path.clone()]));
                }
            }
        }
        ui.add_space(6.0);
        ui.weak("Escape goes to the built-in scene, and H lists the keys.");
        chosen
    }
}
