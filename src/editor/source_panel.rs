//! A user's shader as it was written, as it was expanded or compiled, and as WGSL, with the values of a pixel.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use egui::{RichText, Ui};
use naga::ShaderStage;

use super::pixel_trace::{self, Note, PixelTrace};
use super::{Editor, budget_panel};
use crate::diag::Result;
use crate::shader::SourceFile;
use crate::shader::{BudgetReport, Translated};
use crate::trace::Trace;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Form {
    #[default]
    Original,
    /// Expanded GLSL, or the listing of a program that has a budget.
    Between,
    Wgsl,
}

const VALUE_COLOR: egui::Color32 = egui::Color32::from_rgb(130, 210, 255);

enum Row {
    Code(String),
    Value(Note),
}

/// The revisions of the session and of the trace, and the panel's choices.
type Key = (u64, u64, Form, usize, bool, Option<PathBuf>);

#[derive(Default)]
pub struct SourcePanel {
    pub trace: PixelTrace,
    /// The include or chunk on show, among the files that the trace went through.
    file: Option<PathBuf>,
    scrolls_to_values: bool,
    form: Form,
    pass: usize,
    vertex: bool,
    /// The text on show, and its rows.
    shown: Option<(Key, String, Vec<Row>)>,
    /// The programs, the pass and the stage that `report` is for.
    budget: Option<(Arc<[Translated]>, usize, bool)>,
    report: Option<Result<BudgetReport>>,
}

impl SourcePanel {
    /// Goes to the values of a pixel that was just clicked.
    pub fn show_trace(&mut self) {
        if self.trace.steps(self.pass, self.vertex).is_empty() {
            self.pass = self.trace.traces.first().map_or(self.pass, |trace| trace.pass);
        }
        let has_values = |row: &Row| matches!(row, Row::Value(_));
        self.scrolls_to_values = self.shown.as_ref().is_none_or(|(.., rows)| !rows.iter().any(has_values));
        self.form = Form::Original;
    }

    /// Which pixel is traced, and a choice of the files that it went through.
    fn trace_bar(&mut self, ui: &mut Ui, files: &[Arc<SourceFile>], file: Option<&Arc<SourceFile>>) {
        let Some(pixel) = self.trace.pixel else {
            ui.weak("Click a pixel to see its values.");
            return;
        };
        ui.horizontal_wrapped(|ui| {
            let state = match self.trace.traces.iter().find(|trace| trace.pass == self.pass) {
                None => ": not drawn by this pass".into(),
                Some(Trace { vertex: Some(index), .. }) if self.vertex => format!(": vertex {index}"),
                Some(trace) if trace.is_discarded() => ": discarded".into(),
                Some(trace) if trace.is_truncated => ": the last values are missing".into(),
                Some(_) => String::new(),
            };
            ui.colored_label(VALUE_COLOR, format!("Pixel {},{}{state}", pixel.x, pixel.y));
            if ui.button("Clear").clicked() {
                self.trace.clear();
            }
            let name = |file: &SourceFile| crate::files::short_name(&file.path);
            if let Some(shown) = file.filter(|_| files.len() > 1) {
                egui::ComboBox::from_id_salt("traced file").selected_text(name(shown)).show_ui(ui, |ui| {
                    for file in files {
                        if ui.selectable_label(file.path == shown.path, name(file)).clicked() {
                            (self.file, self.form) = (Some(file.path.clone()), Form::Original);
                            self.scrolls_to_values = true;
                        }
                    }
                });
            }
        });
    }
}

/// The numbered lines of `text`, each with its `notes` under it.
fn rows(text: &str, mut notes: BTreeMap<usize, Vec<Note>>) -> Vec<Row> {
    let mut rows = Vec::from_iter(notes.remove(&0).into_iter().flatten().map(Row::Value));
    for (number, line) in (1..).zip(text.lines()) {
        rows.push(Row::Code(format!("{number:>4}  {line}")));
        rows.extend(notes.remove(&number).into_iter().flatten().map(Row::Value));
    }
    rows
}

impl Editor {
    pub(super) fn source_panel(&mut self, ui: &mut Ui) {
        let (panel, programs) = (&mut self.source, &self.session.document().programs);
        let Some(last) = programs.len().checked_sub(1) else {
            ui.weak("Open a shader or an effect to see its source.");
            return;
        };
        panel.pass = panel.pass.min(last);
        let (program, stage) =
            (&programs[panel.pass], if panel.vertex { ShaderStage::Vertex } else { ShaderStage::Fragment });
        let is_known = panel.budget.as_ref().is_some_and(|(known, pass, vertex)| {
            Arc::ptr_eq(known, programs) && (*pass, *vertex) == (panel.pass, panel.vertex)
        });
        if !is_known {
            (panel.budget, panel.report) =
                (Some((Arc::clone(programs), panel.pass, panel.vertex)), program.budget(stage));
        }
        if let Some(report) = &panel.report {
            budget_panel::meters(ui, report);
        }
        ui.horizontal_wrapped(|ui| {
            let between = if program.has_budget() { "Listing" } else { "Expanded GLSL" };
            for (form, name) in [(Form::Original, "Original"), (Form::Between, between), (Form::Wgsl, "WGSL")] {
                ui.selectable_value(&mut panel.form, form, name);
            }
        });
        let steps = panel.trace.steps(panel.pass, panel.vertex);
        let files = pixel_trace::files(steps);
        let file = files.iter().find(|file| Some(&file.path) == panel.file.as_ref()).or(files.first());
        let key =
            (self.session.revision(), panel.trace.revision, panel.form, panel.pass, panel.vertex, panel.file.clone());
        let (key, text, rows) = panel.shown.take().filter(|(known, ..)| *known == key).unwrap_or_else(|| {
            let traced = file.filter(|_| panel.form == Form::Original);
            let text = match (panel.form, program.listing(stage)) {
                _ if let Some(file) = traced.filter(|file| !file.text.is_empty()) => file.text.clone(),
                (Form::Original, _) if let Some(source) = program.counted_source(stage) => source,
                (Form::Original | Form::Between, _) if let Some(Ok(report)) = &panel.report => report.listing.clone(),
                (Form::Original, Some(listing)) => listing.original.text.clone(),
                (Form::Between, Some(listing)) => listing.text(),
                _ => program.entry_point(stage).wgsl.to_string(),
            };
            let rows = rows(&text, traced.map(|file| pixel_trace::notes(steps, file)).unwrap_or_default());
            (key, text, rows)
        });
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut panel.vertex, true, "Vertex");
            ui.selectable_value(&mut panel.vertex, false, "Fragment");
            for (index, program) in programs.iter().enumerate().filter(|_| last > 0) {
                ui.selectable_value(&mut panel.pass, index, format!("Pass {index}")).on_hover_text(&program.name);
            }
            if ui.button("Copy").clicked() {
                ui.ctx().copy_text(text.clone());
            }
        });
        let scrolls = std::mem::take(&mut panel.scrolls_to_values);
        panel.trace_bar(ui, &files, file);
        ui.separator();
        ui.spacing_mut().item_spacing.y = 0.0;
        let height = ui.text_style_height(&egui::TextStyle::Monospace);
        let mut area = egui::ScrollArea::both().id_salt(("source", panel.form as u8, panel.pass, panel.vertex));
        if let Some(first) = rows.iter().position(|row| matches!(row, Row::Value(_))).filter(|_| scrolls) {
            let end = (rows.len() as f32 * height - ui.available_height()).max(0.0);
            area = area.vertical_scroll_offset(end.min(first.saturating_sub(4) as f32 * height));
        }
        area.auto_shrink(false).show_rows(ui, height, rows.len(), |ui, range| {
            for row in &rows[range] {
                let (text, history) = match row {
                    Row::Code(code) => (RichText::new(code), None),
                    Row::Value(note) => (RichText::new(&note.text).color(VALUE_COLOR), note.history.as_ref()),
                };
                let label = ui.add(egui::Label::new(text.monospace()).extend());
                if let Some(history) = history {
                    label.on_hover_text(RichText::new(history).monospace());
                }
            }
        });
        panel.shown = Some((key, text, rows));
    }
}
