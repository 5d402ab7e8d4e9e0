//! The pickers for a bundle's techniques and keyframes, and the notice that a stand-in shader is in use.

use egui::Ui;

use super::Editor;
use super::actions::Action;
use crate::asset::Choice;

/// A list, if there is a choice. Returns the name that was picked.
fn picker(ui: &mut Ui, Choice { label, names, selected, .. }: &Choice) -> Option<String> {
    let mut picked = None;
    if names.len() > 1 {
        let list = egui::ComboBox::from_id_salt(label).width(ui.available_width()).truncate().selected_text(selected);
        let list = list.show_ui(ui, |ui| {
            picked = super::lists::choice(ui, names, selected).cloned();
        });
        list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, label));
    }
    picked.filter(|picked| picked != selected)
}

impl Editor {
    pub(super) fn choices_panel(&mut self, ui: &mut Ui) {
        let (bundles, mut chosen) = (&self.session.document().bundles, None);
        for choice in self.session.document().choices() {
            chosen = chosen.or(picker(ui, choice).map(|name| Action::Choose(choice.selector, name)));
        }
        if !bundles.stand_ins.is_empty() {
            let label = ui.weak("The shading is a stand-in for the game's program.");
            label.on_hover_ui(|ui| super::lists::first_lines(ui, &bundles.stand_ins));
        }
        if let Some(action) = chosen {
            self.perform(ui.ctx(), action);
        }
    }

    /// Whether any changed value belongs to a bundle's technique, material or keyframe, or to the chosen light.
    pub(super) fn has_edits_of(&self, selector: crate::asset::Selector) -> bool {
        self.session.changed_values().keys().any(|name| self.session.document().belongs_to(selector, name))
    }
}
