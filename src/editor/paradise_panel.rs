//! The choice of a Paradise technique and keyframe, and the word that a stand-in is drawing.

use egui::Ui;

use super::Editor;
use super::actions::Action;

/// A list for `names`, if there is a choice. Returns the one that was picked.
fn picker(ui: &mut Ui, label: &str, (names, shown): &(Vec<String>, Option<String>)) -> Option<String> {
    let mut picked = None;
    if let (Some(shown), true) = (shown, names.len() > 1) {
        let list = egui::ComboBox::from_id_salt(label).width(ui.available_width()).truncate().selected_text(shown);
        let list = list.show_ui(ui, |ui| {
            picked = super::lists::choice(ui, names, shown).cloned();
        });
        list.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::ComboBox, true, label));
    }
    picked.filter(|picked| Some(picked) != shown.as_ref())
}

impl Editor {
    pub(super) fn paradise_panel(&mut self, ui: &mut Ui) {
        let (paradise, flags) = (&self.session.document().paradise, self.session.flags());
        let technique = picker(ui, "Technique", &paradise.techniques);
        if !paradise.stand_ins.is_empty() {
            let label = ui.weak("The shading is a stand-in for the game's program.");
            label.on_hover_ui(|ui| super::lists::first_lines(ui, &paradise.stand_ins));
        }
        let keyframe = picker(ui, "Keyframe", &paradise.keyframes);
        if technique.is_some() || keyframe.is_some() {
            let action = Action::Choose(technique.or(flags.technique.clone()), keyframe.or(flags.keyframe.clone()));
            self.perform(ui.ctx(), action);
        }
    }

    /// Whether any changed value belongs to a Paradise technique, material or keyframe.
    pub(super) fn has_paradise_edits(&self) -> bool {
        let paradise = &self.session.document().paradise;
        self.session
            .changed_values()
            .keys()
            .any(|name| paradise.params.contains(name) || paradise.stored.contains_key(name))
    }
}
