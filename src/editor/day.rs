//! The day on the timeline, and who else an edit of the light reaches.

use egui::{Slider, Ui};

use super::Editor;
use super::controls::CHANGED;
use super::key_strip::{KeyStrip, paint_keys};
use crate::params::{KeyRange, Param, Value};

const DAY: KeyRange = KeyRange::DAY;
/// Hours in a second, while the day runs.
const PACE: f32 = 1.0;

/// Reads `HH:MM` or a number of hours.
fn parse_clock(text: &str) -> Option<f64> {
    let mut parts = text.trim().split(':').zip([1.0, 60.0, 3600.0]);
    parts.try_fold(0.0, |hours, (part, count)| {
        Some(hours + part.parse::<f64>().ok().filter(|it| it.is_finite())? / count)
    })
}

impl Editor {
    /// A row of the timeline, if the environment has a day.
    pub(super) fn day_row(&mut self, ui: &mut Ui) {
        let (document, id) = (self.session.document(), ui.make_persistent_id("the day runs"));
        if !document.environment.has_day() {
            return;
        }
        let (mut hour, mut runs) = (document.hour(), ui.data(|data| data.get_temp(id)).unwrap_or(false));
        ui.horizontal(|ui| {
            let button = ui.add_sized([48.0, 18.0], egui::Button::new("Day").selected(runs));
            runs ^= button.on_hover_text("Run through the day, an hour in each second.").clicked();
            ui.spacing_mut().slider_width = (ui.available_width() - 104.0).max(40.0);
            let slider = Slider::new(&mut hour, 0.0..=DAY.position(DAY.steps - 1))
                .clamping(egui::SliderClamping::Edits)
                .custom_formatter(|hour, _| DAY.label.of(DAY.snap(hour as f32)))
                .custom_parser(parse_clock)
                .update_while_editing(false)
                .text("hour");
            let slider = ui.add(slider);
            if slider.changed() {
                (hour, runs) = (DAY.snap(hour), false);
            }
            let rail = slider.rect.with_max_x(slider.rect.left() + ui.spacing().slider_width);
            if let Ok(sky) = Param::find(&document.params, "sky.band1") {
                let under =
                    rail.shrink2(egui::vec2(7.0, 0.0)).with_min_y(rail.bottom() - 2.0).with_max_y(rail.bottom() + 2.0);
                paint_keys(ui, under, sky, &document.values[&sky.name]);
            }
        });
        if runs {
            hour = (hour + PACE * ui.input(|input| input.stable_dt).min(0.25)) % DAY.end;
            ui.ctx().request_repaint();
        }
        ui.data_mut(|data| _ = data.insert_temp(id, runs));
        if hour != document.hour() {
            self.session.set_hour(hour);
        }
    }

    /// The strip of a parameter that holds keys. The cursor of one over the day is the hour.
    pub(super) fn key_strip<'a>(&self, ui: &Ui, param: &'a Param, value: &'a Value) -> Option<KeyStrip<'a>> {
        KeyStrip::new(ui, param, value, (param.keys == Some(DAY)).then(|| DAY.snap(self.session.document().hour())))
    }

    /// Shows it, and goes to the hour that the user points at. Returns all the keys, if the user changed them.
    pub(super) fn show_strip(&mut self, ui: &mut Ui, param: &Param, strip: &mut KeyStrip) -> Option<Value> {
        let before = strip.cursor;
        let keys = strip.show(ui);
        if param.keys == Some(DAY) && strip.cursor != before {
            self.session.set_hour(strip.cursor);
        }
        keys
    }

    pub(super) fn sharing_notice(&mut self, ui: &mut Ui) {
        let document = self.session.document();
        let Some((others, switch)) = document.environment.sharing() else { return };
        let mut is_own = document.values.get(switch) == Some(&Value::Bool(true));
        match is_own {
            true => ui.weak("Saving gives this light parameters of its own, so no other changes."),
            false => ui.colored_label(CHANGED, format!("An edit reaches further: {others}.")),
        };
        if ui.checkbox(&mut is_own, "Give this light its own copy").changed() {
            let outcome = self.session.set(switch, switch, &Value::Bool(is_own));
            self.attempt(outcome);
        }
    }
}
