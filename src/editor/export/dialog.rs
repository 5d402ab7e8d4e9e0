//! The export dialog.

use std::path::{Path, PathBuf};

use egui::{Context, DragValue, RichText, Role, Ui};
use glam::{UVec2, uvec2};

use super::order::{self, Order, Product};
use crate::document::Document;
use crate::editor::browser::typed_path;
use crate::editor::widgets;
use crate::files;
use crate::options::Size;
use crate::params::{Kind, Param, Value};

const NAME_WIDTH: f32 = 70.0;
const SIZES: [(UVec2, &str); 5] = [
    (uvec2(640, 360), "Small"),
    (uvec2(1280, 720), "HD"),
    (uvec2(1920, 1080), "Full HD"),
    (uvec2(3840, 2160), "4K"),
    (uvec2(1080, 1080), "Square"),
];

pub enum Answer {
    Export(PathBuf),
    Copy(PathBuf),
    Cancelled,
}

pub struct ExportDialog {
    pub order: Order,
    pub note: String,
    /// What the names that it proposes start with.
    stem: String,
    /// The values that can be swept.
    names: Vec<(String, String)>,
    has_ffmpeg: bool,
    /// The existing file that the user has been asked about replacing.
    warned: Option<PathBuf>,
    takes_focus: bool,
}

/// The ends of its slider; or for a colour or a vector, what is saved and what is shown.
fn ends_of(document: &Document, param: &Param) -> [String; 2] {
    let (stored, now) = (&document.stored[&param.name], &document.values[&param.name]);
    match param.kind {
        _ if !stored.same(now) => [stored.to_string(), now.to_string()],
        Kind::Bool => ["false", "true"].map(String::from),
        Kind::Int | Kind::Float => [param.range.start(), param.range.end()].map(|end| Value::Float(*end).to_string()),
        Kind::Color(count) => [Value::Floats(vec![0.0; count]).to_string(), now.to_string()],
        Kind::Vector(_) | Kind::Direction => [now.to_string(), now.to_string()],
    }
}

impl ExportDialog {
    /// `changed` is a value that the user has edited, which is the likeliest to be swept.
    pub fn new(order: Order, document: &Document, changed: Option<&String>, (folder, stem): (&Path, String)) -> Self {
        let params = || document.params.iter().filter(|param| !param.is_unused);
        let mut dialog = Self {
            order,
            note: String::new(),
            stem,
            names: params().map(|param| (param.name.clone(), param.name.clone())).collect(),
            has_ffmpeg: crate::capture::has_ffmpeg(),
            warned: None,
            takes_focus: true,
        };
        if params().all(|param| param.name != dialog.order.sweep.name) {
            let edited = params().find(|param| Some(&param.name) == changed);
            if let Some(param) = edited.or_else(|| params().find(|param| param.kind == Kind::Float)) {
                (dialog.order.sweep.name, dialog.order.sweep.ends) = (param.name.clone(), ends_of(document, param));
            }
        }
        if dialog.order.output.is_empty() {
            dialog.order.output = folder.join("unnamed").display().to_string();
        }
        dialog.propose_name(order::ending_of(&dialog.order.output));
        dialog
    }

    /// Names a new file in the same folder, with `ending` if that suits the product.
    fn propose_name(&mut self, ending: Option<&str>) {
        let (order, has_ffmpeg) = (&mut self.order, self.has_ffmpeg);
        let endings = || order.product.endings().iter().map(|(ending, _)| *ending);
        let is_usual = |ending: &&str| match *ending {
            ".mp4" => has_ffmpeg && !order.is_transparent,
            ".webm" => has_ffmpeg,
            ".gif" => !order.is_transparent,
            _ => true,
        };
        let ending = endings().find(|it| Some(*it) == ending).or_else(|| endings().find(is_usual)).unwrap_or_default();
        let stem = format!("{}-{}", self.stem, order.product.stem());
        order.output =
            order::free_name(files::folder_of(&typed_path(&order.output)), &stem, ending).display().to_string();
    }

    pub fn show(&mut self, context: &Context, document: &Document, view_size: UVec2) -> Option<Answer> {
        let (is_confirmed, is_cancelled) = (widgets::is_confirmed(context), widgets::is_cancelled(context));
        let (clicked, is_named) = widgets::modal(context, "export", 540.0, |ui| {
            ui.label(RichText::new("Export").size(16.0).strong());
            if let Some(product) = widgets::segments(ui, self.order.product, &Product::ALL) {
                if self.order.seconds == self.order.product.usual_seconds(document) {
                    self.order.seconds = product.usual_seconds(document);
                }
                self.order.product = product;
                self.propose_name(None);
            }
            ui.weak(self.order.product.description());
            ui.separator();
            // Each product takes as much room, so that its button stays under the pointer.
            let top = ui.cursor().top();
            self.picture_fields(ui, view_size);
            self.sequence_fields(ui, document);
            let is_named = self.file_fields(ui);
            ui.add_space((top + 176.0 - ui.cursor().top()).max(0.0));
            if !self.note.is_empty() {
                ui.colored_label(ui.visuals().warn_fg_color, &self.note);
            }
            (widgets::buttons(ui, &["Export", "Copy as command", "Cancel"]), is_named)
        });
        let path = typed_path(&self.order.output);
        match clicked.or((is_confirmed && is_named).then_some(0)).or(is_cancelled.then_some(2))? {
            0 if crate::capture::frame_path(&path, 0).exists() && self.warned.as_ref() != Some(&path) => {
                (self.note, self.warned) = ("That file exists. Confirm again to replace it.".into(), Some(path));
                context.request_repaint();
                None
            }
            0 => Some(Answer::Export(path)),
            1 => Some(Answer::Copy(path)),
            _ => Some(Answer::Cancelled),
        }
    }

    fn picture_fields(&mut self, ui: &mut Ui, view_size: UVec2) {
        let order = &mut self.order;
        widgets::field(ui, "Size", NAME_WIDTH, |ui| {
            for (index, side) in order.size.as_mut().iter_mut().enumerate() {
                let field = DragValue::new(side).range(1..=Size::MAX_SIDE).update_while_editing(false);
                widgets::named(ui.add(field), Role::SpinButton, ["width", "height"][index]);
                ui.weak(["×", "pixels"][index]);
            }
            let sizes = Vec::from_iter([(view_size, "As shown")].into_iter().chain(SIZES));
            order.size = widgets::segments(ui, order.size, &sizes).unwrap_or(order.size);
        });
        let is_transparent = &mut order.is_transparent;
        let choice = widgets::field(ui, "Background", NAME_WIDTH, |ui| ui.checkbox(is_transparent, "Transparent"));
        if choice.changed() && *is_transparent && order::ending_of(&order.output) == Some(".mp4") {
            self.propose_name(None);
        }
    }

    fn sequence_fields(&mut self, ui: &mut Ui, document: &Document) {
        let order = &mut self.order;
        match order.product {
            Product::Turntable | Product::Film => widgets::field(ui, "Length", NAME_WIDTH, |ui| {
                let seconds = DragValue::new(&mut order.seconds).range(0.01..=3600.0).speed(0.05).suffix(" s");
                widgets::named(ui.add(seconds.update_while_editing(false)), Role::SpinButton, "seconds");
                ui.weak("at");
                let fps = DragValue::new(&mut order.fps).range(1.0..=240.0).max_decimals(2).speed(0.2).suffix(" fps");
                widgets::named(ui.add(fps.update_while_editing(false)), Role::SpinButton, "fps");
                ui.weak(format!("is {} frames", order.frames().unwrap_or(1)));
            }),
            Product::Sweep => {
                widgets::field(ui, "Value", NAME_WIDTH, |ui| {
                    let name = widgets::list(ui, "swept value", &order.sweep.name, &self.names);
                    if let Some(param) = name.and_then(|name| Param::find(&document.params, &name).ok()) {
                        (order.sweep.name, order.sweep.ends) = (param.name.clone(), ends_of(document, param));
                    }
                    ui.weak("in");
                    let steps = DragValue::new(&mut order.steps).range(2..=1000).speed(0.1).suffix(" steps");
                    widgets::named(ui.add(steps.update_while_editing(false)), Role::SpinButton, "steps");
                });
                widgets::field(ui, "From", NAME_WIDTH, |ui| {
                    for (end, name) in order.sweep.ends.iter_mut().zip(["from", "to"]) {
                        widgets::named(
                            ui.add(egui::TextEdit::singleline(end).desired_width(180.0)),
                            Role::TextInput,
                            name,
                        );
                        if name == "from" {
                            ui.weak("to");
                        }
                    }
                });
            }
            Product::Still | Product::BeforeAndAfter => {}
        }
    }

    /// Returns whether Enter means the whole dialog, and not a number that is being typed.
    fn file_fields(&mut self, ui: &mut Ui) -> bool {
        let endings = self.order.product.endings();
        if endings.len() > 1 {
            let choices = Vec::from_iter(endings.iter().map(|&(ending, name)| (Some(ending), name.to_owned())));
            let ending = order::ending_of(&self.order.output);
            if let Some(ending) =
                widgets::field(ui, "Format", NAME_WIDTH, |ui| widgets::list(ui, "format", &ending, &choices))
            {
                self.propose_name(ending);
            }
        }
        let had_focus = ui.data(|data| data.get_temp::<Option<egui::Id>>(ui.scope_id())).flatten();
        let output = &mut self.order.output;
        let field = widgets::field(ui, "File", NAME_WIDTH, |ui| {
            widgets::text_field(ui, "name", output, "", &mut self.takes_focus)
        });
        let focus = ui.memory(egui::Memory::focused);
        ui.data_mut(|data| _ = data.insert_temp(ui.scope_id(), focus));
        had_focus.is_none_or(|id| id == field.id)
    }
}
