//! The tools for a painted sky: looks, the time of day, and carrying the result to tracks.

mod looks;
mod other_tracks;

use egui::Ui;

use self::looks::Looks;
pub use self::other_tracks::OtherTracks;
use super::Editor;
use super::actions::Action;
use super::browser::Errand;
use super::dialogs::Purpose;
use crate::asset::{Look, PANORAMA_SLOT};
use crate::capture::Progress;
use crate::document::track::Bake;
use crate::params::Label;

#[derive(Default)]
pub struct SkyTools {
    looks: Looks,
    /// The hour that was last chosen, and the session's revision after it.
    hour: Option<(u64, f32)>,
}

impl Editor {
    pub(super) fn sky_tools(&mut self, ui: &mut Ui) {
        if !self.session.document().takes_looks() {
            return;
        }
        self.looks_row(ui);
        self.hour_slider(ui);
        ui.horizontal_wrapped(|ui| {
            self.action_button(ui, "Sky from a photograph…", Action::Browse(Errand::Texture(PANORAMA_SLOT.into())));
            self.action_button(ui, "Reference picture…", Action::Browse(Errand::Reference));
            if self.session.document().track.is_some() {
                self.action_button(ui, "Bake the light…", Action::Ask(Purpose::Bake));
            }
            if self.session.document().environment_path.is_some() {
                self.action_button(ui, "Apply to other tracks…", Action::OtherTracks);
            }
        });
    }

    fn hour_slider(&mut self, ui: &mut Ui) {
        let revision = self.session.revision();
        let known = self.sky.hour.filter(|known| known.0 == revision).map(|known| known.1);
        let mut hour =
            known.unwrap_or_else(|| Look::nearest_hour(&self.session.document().scene().environment.lighting));
        let slider = super::widgets::field(ui, "Time of day", 80.0, |ui| {
            ui.spacing_mut().slider_width = (ui.available_width() - 48.0).max(50.0);
            let slider = ui.add(egui::Slider::new(&mut hour, 0.0..=24.0).step_by(1.0 / 12.0).show_value(false));
            ui.label(Label::Clock.of(hour));
            super::widgets::named(slider, egui::Role::Slider, "sky.hour")
        });
        if slider.changed()
            && let Some(values) = self.session.document().environment.look(&Look::at(hour))
        {
            self.session.set_look("hour", &values);
        }
        self.sky.hour = Some((self.session.revision(), hour));
    }

    /// Returns what to say meanwhile.
    pub(super) fn start_baking(&mut self, name: String, bake: Bake) -> String {
        let (files, changes_light) = (self.session.files(), bake.changes_light());
        self.start_task(name, 1.0, move |meter| {
            let advance = |share| {
                meter.advance(share);
                meter.go_on()
            };
            Ok(vec![bake.run(&files, &advance)?])
        });
        if changes_light { "baking the light" } else { "the track is baked with this light already" }.into()
    }
}
