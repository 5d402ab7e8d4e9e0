//! What lies over the picture when something needs the user: errors, missing files, and a tool's next step.

use egui::{Align2, Color32, Rect, RichText, Ui};

use super::actions::Action;
use super::browser::Errand;
use super::controls::CHANGED;
use super::{Editor, lists, widgets};
use crate::diag::{Cause, Diagnostic};
use crate::files::short_name;
use crate::formats::ENGINE_NAME;

/// The button that may mend `problem`.
fn remedy(problem: &Diagnostic) -> Option<(String, Errand)> {
    match problem.cause {
        Cause::MissingEngine => Some((format!("Locate {ENGINE_NAME}…"), Errand::LocateEngine)),
        Cause::MissingFile => Some(("Locate…".into(), Errand::Locate)),
        _ => None,
    }
}

fn card(ui: &mut Ui, color: Color32, add: impl FnOnce(&mut Ui)) {
    egui::Frame::popup(ui.style()).stroke((1.0, color)).inner_margin(8.0).show(ui, add);
}

impl Editor {
    pub(super) fn notices(&mut self, ui: &Ui, rect: Rect) {
        let is_blank = self.session.is_placeholder;
        let (pivot, at) = match is_blank {
            true => (Align2::CENTER_CENTER, rect.center()),
            false => (
                Align2::LEFT_TOP,
                rect.min + egui::vec2(12.0, if self.compare == super::Compare::Off { 12.0 } else { 40.0 }),
            ),
        };
        let area = egui::Area::new(egui::Id::unique("notices")).pivot(pivot).fixed_pos(at).fade_in(false);
        let is_quiet = self.failure.is_none() && self.session.problem.is_none();
        if is_quiet && !(self.panels && (self.has_hint() || self.session.document().needs_relight())) {
            return;
        }
        area.show(ui.ctx(), |ui| {
            ui.set_max_width((rect.width() - 48.0).clamp(120.0, 900.0));
            if let Some(problem) = self.session.problem.clone() {
                let name = self.first_file().map(|path| short_name(path)).unwrap_or_default();
                match is_blank {
                    true => self.error_card(ui, &format!("{name} did not open"), &problem, |editor, ui| {
                        editor.action_button(ui, "Open another file…", Action::Browse(Errand::Open));
                        ui.weak("It opens as soon as it is mended.");
                    }),
                    false => self.error_card(ui, "Stale: this is the last picture that opened", &problem, |_, _| ()),
                }
            }
            if let Some(failure) = &self.failure {
                let names = Vec::from_iter(failure.paths.iter().map(|path| short_name(path))).join(", ");
                self.error_card(ui, &format!("{names} did not open"), &failure.error.clone(), |editor, ui| {
                    editor.failure.take_if(|_| ui.button("Dismiss").clicked());
                });
            }
            if self.panels {
                self.hints(ui);
            }
        });
    }

    fn error_card(&mut self, ui: &mut Ui, title: &str, error: &Diagnostic, add: impl FnOnce(&mut Self, &mut Ui)) {
        let red = ui.visuals().error_fg_color;
        card(ui, red, |ui| {
            ui.label(RichText::new(title).strong().size(14.0).color(red));
            ui.label(RichText::new(error.to_string()).monospace().color(Color32::WHITE));
            ui.horizontal_wrapped(|ui| {
                if let Some((text, errand)) = remedy(error) {
                    self.action_button(ui, &text, Action::Browse(errand));
                }
                add(self, ui);
            });
        });
    }

    /// The first of the warnings that locating something may mend, unless the user has dismissed them.
    fn missing(&self) -> Option<(String, Errand)> {
        let is_dismissed = self.dismissed == self.session.warnings;
        self.session.warnings.iter().filter(|_| !is_dismissed).find_map(remedy)
    }

    fn has_hint(&self) -> bool {
        self.missing().is_some() || self.tool.is_some() || self.session.document().setup.scene.view.is_some()
    }

    fn hints(&mut self, ui: &mut Ui) {
        let warning = ui.visuals().warn_fg_color;
        if let Some((text, errand)) = self.missing() {
            card(ui, warning, |ui| {
                ui.horizontal(|ui| {
                    let said = match self.session.count_missing() {
                        1 => "A file is missing".into(),
                        count => format!("{count} files are missing"),
                    };
                    ui.colored_label(warning, said).on_hover_ui(|ui| lists::first_lines(ui, &self.session.warnings));
                    self.action_button(ui, &text, Action::Browse(errand));
                    if widgets::cross(ui, "Dismiss") {
                        self.dismissed.clone_from(&self.session.warnings);
                    }
                });
            });
        }
        if self.session.document().needs_relight() {
            card(ui, CHANGED, |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.colored_label(CHANGED, "This light needs a relight to show on the track");
                    self.action_button(ui, "Show it relit", Action::Relit(true));
                });
            });
        }
        let view = self.session.document().setup.scene.view;
        if let Some((_, name)) = widgets::choices_of().find(|(choice, _)| Some(*choice) == view) {
            card(ui, widgets::HIGHLIGHT, |ui| {
                ui.horizontal(|ui| {
                    ui.label(name);
                    if widgets::cross(ui, "Back to the lit picture") {
                        self.perform(ui.ctx(), Action::View(None));
                    }
                });
            });
        }
        if let Some(tool) = self.tool {
            card(ui, widgets::HIGHLIGHT, |ui| {
                ui.horizontal_wrapped(|ui| {
                    ui.label(tool.hint());
                    if ui.button("Done").clicked() {
                        self.put_down();
                    }
                });
            });
        }
    }
}
