//! The scene panel: the open files, the stage, and what is on it.

mod tree;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Align, Layout, Role, Ui};

use self::tree::Click;
pub use self::tree::Tree;
use super::actions::Action;
use super::browser::{Errand, Sort};
use super::{Editor, color_picker, widgets};
use crate::files::short_name;
use crate::options::{Rgb, Setup, StageKind};
use crate::scene::shapes::Shape;

const NAME_WIDTH: f32 = 76.0;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Alone,
    Car,
    Track,
}

impl Editor {
    pub(super) fn scene_panel(&mut self, ui: &mut Ui) {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            self.files_section(ui);
            self.stage_section(ui);
            self.route_section(ui);
            self.objects_section(ui);
        });
    }

    fn files_section(&mut self, ui: &mut Ui) {
        widgets::heading(ui, "Files", |ui| self.action_button(ui, "Open…", Action::Browse(Errand::Open)));
        let document = self.session.document();
        let scene = &document.setup.scene;
        let (listed, track) = (scene.files.clone(), scene.track.model.clone());
        let brought = document.environment_path.clone().filter(|path| !listed.contains(path));
        if let Some(path) = document.scene_path.clone() {
            self.file_row(ui, &path, Some(Action::CloseAll));
        } else if listed.is_empty() && track.is_none() {
            ui.weak("None; this is the built-in scene.");
        }
        for path in listed.iter().chain(&track) {
            ui.push_id(path, |ui| {
                self.file_row(ui, path, Some(Action::Close(path.clone())));
                if Sort::of(path) == Sort::Model {
                    self.part_row(ui, path, Some(path) == track.as_ref());
                }
            });
        }
        brought.iter().for_each(|path| self.file_row(ui, path, None));
    }

    fn file_row(&mut self, ui: &mut Ui, path: &Path, close: Option<Action>) {
        let (sort, name) = (Sort::of(path), path.file_name().unwrap_or_default().display().to_string());
        // Every track's files have the same names.
        let title = if matches!(sort, Sort::Track | Sort::Environment) { short_name(path) } else { name.clone() };
        ui.horizontal(|ui| {
            let (icon, _) = ui.allocate_exact_size(egui::Vec2::splat(13.0), egui::Sense::hover());
            sort.icon().paint(ui, icon, ui.visuals().text_color());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if let Some(close) = close.filter(|_| widgets::cross(ui, &format!("Close {name}"))) {
                    self.perform(ui.ctx(), close);
                }
                let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::hover());
                widgets::paint_line(ui, rect, &title, 13.0, ui.visuals().strong_text_color());
                response.on_hover_text(format!("{}\n{}", sort.name(), path.display()));
            });
        });
    }

    /// Whether a model is shown alone, or is the car or the track.
    fn part_row(&mut self, ui: &mut Ui, path: &Path, is_track: bool) {
        let part = match self.session.document().stage {
            _ if is_track => Part::Track,
            StageKind::Drive => Part::Car,
            StageKind::Studio | StageKind::Quad => Part::Alone,
        };
        let parts = [(Part::Alone, "Alone"), (Part::Car, "Car"), (Part::Track, "Track")];
        let path = PathBuf::from(path);
        let (chosen, is_turned) = widgets::field(ui, "", 13.0, |ui| {
            let chosen = widgets::segments(ui, part, &parts);
            (chosen, part == Part::Car && ui.button("Turn").on_hover_text("A quarter turn on the road").clicked())
        });
        match chosen {
            None if is_turned => self.change(|Setup { scene, .. }| {
                scene.heading = Some((scene.heading.unwrap_or(0.0) + 90.0) % 360.0).filter(|&degrees| degrees != 0.0)
            }),
            Some(Part::Alone) => self.restage(move |session| session.use_as_subject(&path, StageKind::Studio)),
            Some(Part::Car) => self.restage(move |session| session.use_as_subject(&path, StageKind::Drive)),
            Some(Part::Track) => self.restage(move |session| session.use_as_track(&path)),
            None => {}
        }
    }

    fn stage_section(&mut self, ui: &mut Ui) {
        widgets::heading(ui, "Stage", |_| ());
        let document = self.session.document();
        let (stage, scene) = (document.stage, &document.setup.scene);
        let (shape, view, background) = (scene.shape, scene.view, scene.background);
        let has_model = scene.files.iter().any(|path| matches!(Sort::of(path), Sort::Model | Sort::Scene));
        let stages = [(StageKind::Drive, "Drive"), (StageKind::Studio, "Studio"), (StageKind::Quad, "Quad")];
        if let Some(stage) = widgets::field(ui, "Setting", NAME_WIDTH, |ui| widgets::segments(ui, stage, &stages)) {
            self.change(move |setup| {
                let scene = &mut setup.scene;
                (scene.stage, scene.shot, scene.camera, scene.target) = (Some(stage), None, None, None);
            });
        }
        if !has_model && stage != StageKind::Quad {
            let usual = (stage == StageKind::Drive).then(|| (None, "Car".into()));
            let shapes =
                Vec::from_iter(usual.into_iter().chain(widgets::choices_of().map(|(it, name)| (Some(it), name))));
            let shape = shape.or((stage == StageKind::Studio).then_some(Shape::Sphere));
            if let Some(shape) =
                widgets::field(ui, "Shape", NAME_WIDTH, |ui| widgets::list(ui, "shape", &shape, &shapes))
            {
                self.change(move |setup| (setup.scene.shape, setup.scene.stage) = (shape, Some(stage)));
            }
        }
        widgets::field(ui, "Background", NAME_WIDTH, |ui| self.background(ui, background));
        if stage != StageKind::Quad {
            widgets::field(ui, "Field of view", NAME_WIDTH, |ui| self.field_of_view(ui));
        }
        if let Some(view) =
            widgets::field(ui, "Show", NAME_WIDTH, |ui| widgets::list(ui, "view", &view, &super::actions::views()))
        {
            self.perform(ui.ctx(), Action::View(view));
        }
    }

    fn background(&mut self, ui: &mut Ui, background: Option<Rgb>) {
        if let Some(is_flat) = widgets::segments(ui, background.is_some(), &[(false, "Sky"), (true, "Colour")]) {
            self.change(move |setup| setup.scene.background = is_flat.then_some(Rgb(glam::Vec3::splat(0.2))));
        }
        let Some(Rgb(color)) = background else { return };
        let before = color.to_array().map(|channel| (255.0 * channel).round() as u8);
        let mut bytes = before;
        ui.spacing_mut().interact_size.x = 28.0;
        widgets::named(color_picker::button(ui, &mut bytes), Role::ColorWell, "background");
        if bytes != before {
            let color = Rgb(bytes.map(|byte| f32::from(byte) / 255.0).into());
            let changed = self.session.change(Some("background"), |setup| setup.scene.background = Some(color));
            self.attempt(changed);
        }
    }

    fn field_of_view(&mut self, ui: &mut Ui) {
        let before = self.view().camera.fov;
        let mut fov = before;
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.spacing_mut().slider_width = (ui.available_width() - 48.0).clamp(30.0, 170.0);
        let rail = egui::Slider::new(&mut fov, 10.0..=110.0).clamping(egui::SliderClamping::Edits).show_value(false);
        let is_dragged = widgets::named(ui.add(rail.step_by(1.0)), Role::Slider, "fov").dragged();
        fov = if is_dragged { fov } else { before };
        let field = egui::DragValue::new(&mut fov).range(0.01..=179.0).max_decimals(1).suffix("°");
        let is_typed =
            widgets::named(ui.add(field.update_while_editing(false)), Role::SpinButton, "fov value").changed();
        if (is_dragged || is_typed) && (fov - before).abs() > 0.05 {
            let changed = self.session.change(Some("fov"), |setup| setup.scene.fov = Some(fov));
            self.attempt(changed);
            self.set_fov(fov);
        }
    }

    fn objects_section(&mut self, ui: &mut Ui) {
        if self.session.document().outline.items.is_empty() {
            return;
        }
        widgets::heading(ui, "Objects", |ui| {
            if !self.session.document().setup.scene.hide.is_empty() && ui.button("Show all").clicked() {
                self.change(|setup| setup.scene.hide.clear());
            }
        });
        let (outline, selected) = (Arc::clone(&self.session.document().outline), self.selection().map(|it| it.item));
        match self.tree.show(ui, &outline, selected) {
            Some(Click::Select(item)) => self.select(item),
            Some(Click::Frame(item)) => {
                self.select(item);
                self.frame_selection();
            }
            Some(Click::Eye(item)) => self.toggle_hidden(item),
            None => return,
        }
        ui.ctx().request_repaint();
    }
}
