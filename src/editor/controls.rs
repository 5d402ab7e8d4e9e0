//! A control for every parameter, made from its description alone.

use std::cell::Cell;

use egui::{Color32, DragValue, RichText, Slider, SliderClamping, Ui};
use glam::{Vec3, Vec3Swizzles};

use super::Editor;
use crate::diag::Diagnostic;
use crate::params::{Kind, Param, Value};

/// Marks what differs from the files.
pub const CHANGED: Color32 = Color32::from_rgb(255, 184, 64);

/// Marks what only the preview has: no game's file holds it.
pub const PREVIEW: Color32 = Color32::from_rgb(150, 180, 210);

/// What is left for a control beside its name, and the least for the name.
const CONTROL_WIDTH: f32 = 226.0;
const NAME_WIDTH: f32 = 88.0;

fn title_of(param: &Param) -> String {
    let name = if crate::document::is_for_surface(&param.name) {
        param.name.rsplit_once('.')
    } else {
        param.name.split_once('.')
    };
    let name = name.map_or(&*param.name, |(_, name)| name).trim_start_matches("g_").replace('_', " ");
    if param.label.is_empty() { name } else { param.label.clone() }
}

/// The width of the longest word of `text`.
fn least_width(ui: &Ui, text: &str) -> f32 {
    let font = egui::TextStyle::Body.resolve(ui.style());
    let width = |word: &str| ui.painter().layout_no_wrap(word.into(), font.clone(), Color32::WHITE).size().x;
    text.split(' ').map(width).fold(0.0, f32::max)
}

impl Editor {
    pub(super) fn row(&mut self, ui: &mut Ui, param: &Param, changed: bool) {
        self.indented_row(ui, param, changed, 0.0);
    }

    pub(super) fn indented_row(&mut self, ui: &mut Ui, param: &Param, changed: bool, indent: f32) {
        let document = self.session.document();
        let (value, stored) = (document.values[&param.name].clone(), document.stored[&param.name].clone());
        let automatic = value.is_auto().then(|| document.environment.automatic(&document.values).remove(&param.name));
        let value = automatic.flatten().unwrap_or(value);
        let known = document.environment.note(&param.name).map(|note| format!("\n{note}"));
        let is_preview = document.is_preview_only(&param.name);
        let home = match document.home_of(&param.name) {
            Some(path) => format!("Saved in {}: {stored}", crate::files::short_name(path)),
            None if is_preview => format!("Only the preview has it; a scene file keeps it. Usually: {stored}"),
            None => format!("Built in: {stored}"),
        };
        let help = format!("{}\n{}\n{home}{}", param.name, param.help, known.unwrap_or_default());
        let title = title_of(param);
        let name = if is_preview { RichText::new(&title).italics().color(PREVIEW) } else { RichText::new(&title) };
        let mut name = Some(egui::Label::new(if changed { name.color(CHANGED) } else { name }).wrap());
        // Switches have long names and small controls.
        let width = match ui.available_width() {
            all if param.is_switch && param.kind == Kind::Bool => all - 60.0,
            all => (all - CONTROL_WIDTH).clamp(NAME_WIDTH, (0.4 * all).max(NAME_WIDTH)),
        } - indent;
        // A name that would break inside a word gets a line of its own.
        if let Some(name) = name.take_if(|_| least_width(ui, &title) > width) {
            ui.horizontal(|ui| {
                ui.add_space(indent);
                ui.add(name).on_hover_text(&help);
            });
        }
        let refused = Cell::new(None);
        let mut strip = self.key_strip(ui, param, &value);
        let edit = ui.horizontal_top(|ui| {
            if param.is_unused {
                ui.multiply_opacity(0.55);
            }
            ui.add_space(indent);
            ui.allocate_ui_with_layout(egui::vec2(width, 18.0), egui::Layout::top_down(egui::Align::Min), |ui| {
                ui.set_min_width(width);
                ui.add_space(1.5);
                name.map(|name| ui.add(name).on_hover_text(&help));
            });
            ui.spacing_mut().item_spacing.x = 4.0;
            let reset = ui
                .add_visible(changed, egui::Button::new(RichText::new("×").color(CHANGED)).small())
                .on_hover_text(format!("Reset to {stored}"));
            reset.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, changed, format!("reset {}", param.name))
            });
            let edited = ui.vertical(|ui| match &strip {
                Some(strip) => strip.control(|param, value| control(ui, param, value, &refused)),
                None => control(ui, param, &value, &refused),
            });
            let edited = edited.inner;
            if reset.clicked() { Some((stored, true)) } else { edited.map(|value| (value, false)) }
        });
        if let Some(text) = refused.take() {
            let comma = if text.contains(',') { format!("; {}", crate::diag::DECIMAL_COMMA) } else { String::new() };
            self.report(Err(Diagnostic::error(format!("{} takes a number, and `{text}` is none{comma}", param.name))));
        }
        let moved = strip.as_mut().and_then(|strip| self.show_strip(ui, param, strip));
        match edit.inner.or(moved.map(|keys| (keys, false))) {
            Some((value, false)) if param.name == "sun.direction" => self.move_sun(value.vec3()),
            Some((value, _)) => {
                self.set(&param.name, &param.name, &value);
                if param.name == "sun.direction" && self.light_follows_sun {
                    let light = self.session.document().stored["light.direction"].clone();
                    self.set(&param.name, "light.direction", &light);
                }
            }
            None => {}
        }
        if changed && let Some(warning) = param.warning() {
            ui.weak(warning.message);
        }
        if param.name == "sun.direction" {
            ui.checkbox(&mut self.light_follows_sun, "light.direction follows the sun");
        }
    }

    fn set(&mut self, gesture: &str, name: &str, value: &Value) {
        let outcome = self.session.set(gesture, name, value);
        self.attempt(outcome);
    }

    /// Points the sun along `line`, in whichever parameters hold its direction. Each keeps its file's sign convention.
    pub(super) fn move_sun(&mut self, line: Vec3) {
        let document = self.session.document();
        let has_sun_direction = document.values.contains_key("sun.direction");
        for (name, moves) in
            [("sun.direction", has_sun_direction), ("light.direction", !has_sun_direction || self.light_follows_sun)]
        {
            if !moves {
                continue;
            }
            let Some(old) = self.session.document().values.get(name).map(Value::vec3) else {
                continue;
            };
            let downward = !has_sun_direction || old.y < 0.0;
            self.set("sun", name, &if (line.y < 0.0) == downward { line } else { -line }.to_array().into());
        }
    }
}

/// Returns the new value, if the user changed it. Typed text that is no number goes to `refused`.
fn control(ui: &mut Ui, param: &Param, value: &Value, refused: &Cell<Option<String>>) -> Option<Value> {
    let parse = |text: &str| {
        let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
        refused.set(number.is_none().then(|| text.to_owned()));
        number
    };
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.spacing_mut().interact_size.x = 42.0;
    ui.spacing_mut().button_padding.x = 2.0;
    ui.spacing_mut().slider_width = (ui.available_width() - 72.0).max(50.0);
    let named = |response: egui::Response, kind, part: &str| {
        response.widget_info(|| egui::WidgetInfo::labeled(kind, true, format!("{}{part}", param.name)));
        response.changed()
    };
    let suffix =
        if param.unit.is_empty() { String::new() } else { format!(" {}", param.unit.trim_start_matches("PSP ")) };
    let slider = |ui: &mut Ui, number: &mut f64, range: std::ops::RangeInclusive<f64>, suffix: &str, part: &str| {
        let rail = Slider::new(number, range.clone()).clamping(SliderClamping::Never).show_value(false);
        let dragged =
            named(ui.add(if param.kind == Kind::Int { rail.integer() } else { rail }), egui::Role::Slider, part);
        // Dragging is clamped to the slider's range; typed values may exceed it.
        *number = if dragged {
            number.clamp(range.start().min(*range.end()), range.end().max(*range.start()))
        } else {
            *number
        };
        let before = *number;
        let field = DragValue::new(number)
            .custom_parser(parse)
            .speed((range.end() - range.start()) / 400.0)
            .suffix(suffix)
            .update_while_editing(false);
        let typed = named(
            ui.add(field.custom_formatter(|number, _| brief(number))),
            egui::Role::SpinButton,
            &format!("{part} value"),
        );
        dragged || typed && brief(before).parse() != Ok(*number)
    };
    let fields = |ui: &mut Ui, floats: &mut [f32], first: usize| {
        ui.spacing_mut().interact_size.x = ((ui.available_width() - 2.0) / floats.len() as f32 - 4.0).min(70.0);
        let each = floats.iter_mut().enumerate().map(|(index, number)| {
            let speed = 0.004 * number.abs().max(1.0);
            let field = DragValue::new(number)
                .custom_parser(parse)
                .speed(speed)
                .update_while_editing(false)
                .custom_formatter(|number, _| brief(number));
            named(ui.add(field), egui::Role::SpinButton, &format!(" {}", first + index))
        });
        each.filter(|&changed| changed).count() > 0
    };
    let range = f64::from(*param.range.start())..=f64::from(*param.range.end());
    let mut floats: Vec<f32> = (0..param.kind.components()).map(|index| value.component(index)).collect();
    let edited = match (param.kind, value) {
        (Kind::Bool, _) => {
            let mut flag = floats[0] != 0.0;
            named(ui.add(egui::Checkbox::without_text(&mut flag)), egui::Role::CheckBox, "")
                .then_some(Value::Bool(flag))
        }
        (Kind::Int, _) if !param.options.is_empty() => {
            let mut index = floats[0] as usize;
            let list =
                egui::ComboBox::from_id_salt("options")
                    .show_index(ui, &mut index, param.options.len(), |index| &param.options[index]);
            named(list, egui::Role::ComboBox, "").then_some(Value::Int(index as u32))
        }
        (Kind::Int | Kind::Float, _) => {
            let mut number = if let Value::Int(whole) = value { f64::from(*whole) } else { f64::from(floats[0]) };
            let changed = ui.horizontal(|ui| slider(ui, &mut number, range, &suffix, "")).inner;
            changed.then(|| {
                if param.kind == Kind::Int && (0.0..=f64::from(u32::MAX)).contains(&number) {
                    Value::Int(number.round() as u32)
                } else {
                    Value::Float(number as f32)
                }
            })
        }
        (Kind::Color(_), _) => {
            let row = ui.horizontal(|ui| {
                // The picker shows only values up to 1, so the excess of an HDR colour is kept apart.
                let excess = Vec3::from_slice(&floats).max_element().max(1.0);
                let mut bytes = [0, 1, 2].map(|index| (floats[index] / excess * 255.0).round() as u8);
                let before = bytes;
                ui.spacing_mut().interact_size.x = if floats.len() > 3 { 20.0 } else { 42.0 };
                named(super::color_picker::button(ui, &mut bytes), egui::Role::ColorWell, "");
                let picked = bytes != before;
                if picked {
                    floats[..3].copy_from_slice(&bytes.map(|byte| f32::from(byte) / 255.0 * excess));
                }
                picked | fields(ui, &mut floats, 0)
            });
            row.inner.then_some(Value::Floats(floats))
        }
        (Kind::Vector(_), _) => {
            let rows = floats
                .chunks_mut(4)
                .enumerate()
                .map(|(row, floats)| ui.horizontal(|ui| fields(ui, floats, 4 * row)).inner);
            (rows.filter(|&changed| changed).count() > 0).then_some(Value::Floats(floats))
        }
        (Kind::Direction, _) => {
            // The angles describe the upward direction, from which the light comes.
            let sign = if floats[1] < 0.0 { -1.0 } else { 1.0 };
            let up = sign * value.vec3();
            let mut angles =
                [up.x.atan2(-up.z).to_degrees().rem_euclid(360.0), up.y.atan2(up.xz().length()).to_degrees()]
                    .map(f64::from);
            let turned = ui.horizontal(|ui| slider(ui, &mut angles[0], 0.0..=360.0, "° az", " azimuth")).inner;
            let raised = ui.horizontal(|ui| slider(ui, &mut angles[1], 0.0..=90.0, "° el", " elevation")).inner;
            let [azimuth, elevation] =
                [angles[0], angles[1].clamp(0.1, 89.9)].map(|degrees| degrees.to_radians() as f32);
            let aimed =
                sign * Vec3::new(azimuth.sin() * elevation.cos(), elevation.sin(), -azimuth.cos() * elevation.cos());
            let typed = ui.horizontal(|ui| fields(ui, &mut floats, 0)).inner;
            if turned || raised { Some(aimed.to_array().into()) } else { typed.then_some(Value::Floats(floats)) }
        }
    };
    // Leaving a field hands back the rounded number that it showed, which is no edit.
    let rounded = |value: &Value| {
        (0..param.kind.components())
            .map(|index| brief(value.component(index).into()).parse::<f32>().unwrap_or_default())
            .collect::<Vec<_>>()
    };
    edited.filter(|new| {
        (0..param.kind.components())
            .any(|index| ![value.component(index), rounded(value)[index]].contains(&new.component(index)))
    })
}

/// A number in about four digits.
fn brief(number: f64) -> String {
    if number.abs() >= 1e7 {
        return format!("{number:.2e}");
    }
    let decimals = (3.0 - number.abs().max(1.0).log10().floor()).max(0.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals > 0 { text.trim_end_matches('0').trim_end_matches('.').into() } else { text }
}
