//! The render states of a game's pass, each with a control to override it and the wgpu state or code that it maps to.

use std::sync::{Arc, Weak};

use egui::{RichText, Ui};

use super::Editor;
use crate::scene::{Mapped, Mapping, SceneGraph};

/// The parameters above the table.
const SWITCHES: [&str; 3] = ["effect", "path", "blend"];

#[derive(Default)]
pub struct StatesPanel {
    /// The index of the selected pass.
    pass: usize,
    /// The distinct passes of `graph`. Finding them compares every material's.
    mappings: Arc<[Mapping]>,
    graph: Weak<SceneGraph>,
}

impl StatesPanel {
    pub fn mappings(&mut self, graph: &Arc<SceneGraph>) -> Arc<[Mapping]> {
        if !self.graph.ptr_eq(&Arc::downgrade(graph)) {
            self.mappings = graph.user_mappings().into_iter().cloned().collect();
            self.graph = Arc::downgrade(graph);
        }
        Arc::clone(&self.mappings)
    }
}

impl Editor {
    pub(super) fn states_panel(&mut self, ui: &mut Ui) {
        let mappings = self.states.mappings(self.session.document().graph());
        let Some(last) = mappings.len().checked_sub(1) else { return };
        for key in SWITCHES {
            self.override_row(ui, key);
        }
        self.states.pass = self.states.pass.min(last);
        if last == 0 {
            ui.strong(&mappings[0].title);
        } else {
            // Surfaces that share an effect differ in what their materials say.
            let title = |index: usize| format!("{}. {}", index + 1, mappings[index].title);
            let list = egui::ComboBox::from_id_salt("pass").width(ui.available_width());
            list.show_index(ui, &mut self.states.pass, mappings.len(), title)
                .widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, "Pass"));
        }
        ui.separator();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for row in &mappings[self.states.pass].rows {
                self.mapped_row(ui, row);
            }
            ui.weak("The Values tab has the texture matrices, the clip planes and the other states.");
        });
    }

    /// Returns whether there is such a parameter.
    fn override_row(&mut self, ui: &mut Ui, key: &str) -> bool {
        let name = format!("material.{key}");
        let param = self.session.document().params.iter().find(|param| param.name == name).cloned();
        let document = self.session.document();
        let changed =
            document.values.get(&name).zip(document.stored.get(&name)).is_some_and(|(now, saved)| !now.same(saved));
        param.map(|param| ui.push_id(&name, |ui| self.row(ui, &param, changed))).is_some()
    }

    fn mapped_row(&mut self, ui: &mut Ui, Mapped { state, value, origin, becomes, param }: &Mapped) {
        let has_control = param.as_ref().is_some_and(|key| self.override_row(ui, key));
        // A control shows Default when its value is not overridden.
        let is_choice = param.as_ref().is_some_and(|key| {
            let params = &self.session.document().params;
            params.iter().any(|param| param.name.strip_prefix("material.") == Some(key) && !param.options.is_empty())
        });
        if !has_control {
            ui.label(format!("{state}: {value}"));
        } else if is_choice && !matches!(*origin, "effect" | "set") {
            ui.weak(format!("{value}, from the {}", origin.replace("default", "game")));
        }
        ui.add(
            egui::Label::new(RichText::new(becomes).monospace().size(11.0).color(ui.visuals().hyperlink_color)).wrap(),
        );
        ui.separator();
    }
}
