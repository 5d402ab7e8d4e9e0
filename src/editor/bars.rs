//! The menu bar, the timeline and the status bar.

use std::sync::Arc;

use egui::{Align, Layout, RichText, Ui};

use super::actions::Action;
use super::app::{Compare, Editor};
use super::browser::Errand;
use super::dialogs::Purpose;
use super::widgets;
use crate::asset::REST_POSE;
use crate::files::short_name;

/// The timeline's length on a stage with no drive: one turn of the clouds.
const STILL_DURATION: f32 = 240.0;
/// Further shots are in a list, so that they leave room for the picture.
const SHOT_BUTTONS: usize = 16;

impl Editor {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                self.menu_item(ui, &Action::Browse(Errand::Open), true);
                ui.add_enabled_ui(!self.recent.paths.is_empty(), |ui| {
                    ui.menu_button("Open recent", |ui| {
                        for path in self.recent.paths.clone() {
                            if ui.button(short_name(&path)).on_hover_text(path.display().to_string()).clicked() {
                                self.perform(ui.ctx(), Action::Open(vec![path]));
                            }
                        }
                    })
                });
                self.action_button(ui, "Start screen", Action::StartScreen);
                self.action_button(ui, "Close all", Action::CloseAll);
                let groups = [
                    &[Action::Reload][..],
                    &[Action::Save, Action::Ask(Purpose::SaveAs), Action::Ask(Purpose::SaveScene)],
                    &[Action::Export, Action::Capture, Action::CopyCommand],
                ];
                for group in groups {
                    for action in group {
                        self.menu_item(ui, action, true);
                    }
                    ui.separator();
                }
                self.menu_item(ui, &Action::Quit, true);
            });
            ui.menu_button("Edit", |ui| {
                self.menu_item(ui, &Action::Undo, self.session.can_undo());
                self.menu_item(ui, &Action::Redo, self.session.can_redo());
                self.action_button(ui, "Reset everything", Action::Revert);
                ui.separator();
                for action in [Action::Hide, Action::Isolate] {
                    self.menu_item(ui, &action, self.selection.is_some());
                }
            });
            ui.menu_button("View", |ui| {
                let camera = [Action::Play, Action::ResetCamera, Action::Frame, Action::NextView, Action::CycleCompare];
                camera.iter().for_each(|action| self.menu_item(ui, action, true));
                ui.separator();
                egui::gui_zoom::zoom_menu_buttons(ui);
                ui.separator();
                [Action::ScenePanel, Action::Panels, Action::Help].iter().for_each(|it| self.menu_item(ui, it, true));
            });
            ui.separator();
            ui.label("A/B");
            for mode in Compare::ALL {
                ui.selectable_value(&mut self.compare, mode, format!("{mode:?}"));
            }
            ui.menu_button(format!("against {}", self.reference_name()), |ui| {
                self.action_button(ui, "What is saved", Action::CompareSaved);
                self.action_button(ui, "Another file…", Action::Browse(Errand::Against));
                self.action_button(ui, "The original, untranslated", Action::CompareOriginal);
            });
            self.relight_switch(ui);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let button = egui::Button::new(RichText::new(" Export ").strong()).fill(widgets::ACCENT);
                if ui.available_width() > 56.0 && widgets::named(ui.add(button), egui::Role::Button, "export").clicked()
                {
                    self.perform(ui.ctx(), Action::Export);
                }
            });
        });
    }

    fn relight_switch(&mut self, ui: &mut Ui) {
        let Some(was_relit) = self.session.document().is_relit().filter(|_| !self.session.is_placeholder) else {
            return;
        };
        let mut is_relit = was_relit;
        ui.separator();
        ui.selectable_value(&mut is_relit, false, "As the game shows it")
            .on_hover_text("The track keeps the light that it was baked with.");
        ui.selectable_value(&mut is_relit, true, "Relit")
            .on_hover_text("The track baked again for this sun and sky, as `slicelight relight` writes it.");
        if is_relit != was_relit {
            self.perform(ui.ctx(), Action::Relit(is_relit));
        }
    }

    pub(super) fn action_button(&mut self, ui: &mut Ui, text: &str, action: Action) {
        if ui.button(text).clicked() {
            self.perform(ui.ctx(), action);
        }
    }

    pub(super) fn reference_name(&self) -> String {
        match self.session.against() {
            _ if self.original => "the original".into(),
            Some((path, _)) => short_name(path),
            None => "saved".into(),
        }
    }

    /// The model's clips and its rest pose, if it has a clip.
    fn clip_picker(&mut self, ui: &mut Ui) {
        let playback = &self.session.document().playback;
        if playback.clips.is_empty() {
            return;
        }
        let names: Vec<_> = playback.clips.keys().cloned().chain([REST_POSE.into()]).collect();
        let (current, mut picked) = (playback.playing().map_or(REST_POSE, |(name, _)| name), None);
        let list = egui::ComboBox::from_id_salt("clips").width(120.0).truncate().selected_text(current);
        let list = ui.allocate_ui(egui::vec2(128.0, 18.0), |ui| {
            list.show_ui(ui, |ui| picked = super::lists::choice(ui, &names, current)).response
        });
        list.inner.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Animation"));
        if let Some(name) = picked {
            self.perform(ui.ctx(), Action::Clip(name.clone()));
        }
    }

    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let stage = Arc::clone(self.session.document().graph());
        let clip = self.session.document().playback.playing().map(|(_, seconds)| seconds).filter(|&it| it > 0.0);
        let duration = stage.route.as_ref().map(|route| route.duration()).or(clip).unwrap_or(STILL_DURATION);
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            if ui
                .add_sized([48.0, 18.0], egui::Button::new(if self.navigation.playing { "Pause" } else { "Play" }))
                .clicked()
            {
                self.perform(ui.ctx(), Action::Play);
            }
            self.clip_picker(ui);
            ui.spacing_mut().slider_width = (ui.available_width() - 104.0).max(40.0);
            let mut time = self.navigation.shot.time.rem_euclid(duration);
            let slider = ui.add(
                egui::Slider::new(&mut time, 0.0..=0.9999 * duration)
                    .clamping(egui::SliderClamping::Edits)
                    .smart_aim(false)
                    .suffix(" s")
                    .fixed_decimals(2)
                    .text("time"),
            );
            if slider.changed() {
                self.navigation.shot.time = time;
            }
            // A mark under each stretch that has tunnel light.
            let rail =
                slider.rect.with_max_x(slider.rect.left() + ui.spacing().slider_width).shrink2(egui::vec2(7.0, 0.0));
            for (route, share) in
                stage.route.iter().flat_map(|route| (0..300).map(move |step| (route, step as f32 / 300.0)))
            {
                if route.cover_at(share * route.length()) > 0.5 {
                    let x = egui::lerp(rail.x_range(), share);
                    ui.painter().hline(
                        x..=x + rail.width() / 300.0,
                        rail.bottom() - 1.0,
                        (2.0, super::controls::CHANGED),
                    );
                }
            }
        });
        self.day_row(ui);
        ui.horizontal_wrapped(|ui| {
            ui.label("Shots");
            let names = self.session.document().shot_names();
            let (first, further) = names.split_at(names.len().min(SHOT_BUTTONS));
            for (index, name) in first.iter().cloned().enumerate() {
                let chosen = name == self.navigation.shot.name && !self.navigation.moved;
                let text = if index < 9 && name.parse::<u32>().is_err() && !names.contains(&(index + 1).to_string()) {
                    format!("{} {name}", index + 1)
                } else {
                    name.clone()
                };
                if ui.selectable_label(chosen, text).clicked() {
                    self.perform(ui.ctx(), Action::Shot(name));
                }
            }
            if !further.is_empty() {
                let (current, mut picked) = (&self.navigation.shot.name, None);
                let title = if further.contains(current) { current.clone() } else { format!("{} more", further.len()) };
                let list = egui::ComboBox::from_id_salt("shots").selected_text(title);
                let list = list.show_ui(ui, |ui| picked = super::lists::choice(ui, further, current));
                list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "More shots"));
                if let Some(name) = picked {
                    self.perform(ui.ctx(), Action::Shot(name.clone()));
                }
            }
            self.action_button(ui, "Store this view…", Action::Ask(Purpose::NameShot));
        });
        ui.add_space(2.0);
    }

    pub(super) fn status_bar(&mut self, ui: &mut Ui) {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            self.task_bars(ui);
            if let Some(pictures) = self.pictures.as_ref().filter(|_| self.tasks.is_empty()) {
                let (size, renderer) = (self.viewport.size, &pictures.renderer);
                let details = format!(
                    "{}\n{} pipelines built",
                    crate::render::describe(&renderer.gpu().adapter),
                    renderer.pipelines_built()
                );
                ui.label(format!("{}x{}  {:.1} ms", size.x, size.y, pictures.frame_time.as_secs_f64() * 1e3))
                    .on_hover_text(details);
                ui.separator();
            }
            if let Some((at, [r, g, b, _])) = self.viewport.readout {
                ui.label(
                    RichText::new(format!(
                        "{},{}  sRGB as stored {r:3} {g:3} {b:3}  #{r:02X}{g:02X}{b:02X}",
                        at.x, at.y
                    ))
                    .monospace(),
                );
                egui::color_picker::show_color(ui, egui::Color32::from_rgb(r, g, b), egui::vec2(14.0, 14.0));
                ui.separator();
            }
            if !self.session.warnings.is_empty() {
                ui.colored_label(ui.visuals().warn_fg_color, format!("Warnings: {}", self.session.warnings.len()))
                    .on_hover_ui(|ui| super::lists::first_lines(ui, &self.session.warnings));
                ui.separator();
            }
            ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
                let color = if self.status.1 { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
                ui.add(egui::Label::new(RichText::new(self.status.0.replace('\n', " ")).color(color)).truncate());
            });
        });
    }
}
