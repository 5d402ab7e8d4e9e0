//! The control for a parameter that holds keys: a strip over their range, with keys to drag, add and remove.
//!
//! A cursor stands on the strip. The parameter's usual control shows the value there, and changes or adds that key.

use egui::{Align2, Color32, FontId, Rect, Response, Sense, Shape, Stroke, Ui, pos2, vec2};

use crate::params::{Key, KeyRange, Kind, Label, Param, Value};

const HEIGHT: f32 = 18.0;
/// Half the width of a key's handle, which hangs below the strip.
const HANDLE: f32 = 5.0;
/// The width of each piece that the strip is painted in.
const PIECE: f32 = 2.0;

pub struct KeyStrip<'a> {
    param: &'a Param,
    range: KeyRange,
    value: &'a Value,
    id: egui::Id,
    pub cursor: f32,
}

impl<'a> KeyStrip<'a> {
    /// `None` for a parameter with no keys. Without a `cursor`, the strip keeps its own.
    pub fn new(ui: &Ui, param: &'a Param, value: &'a Value, cursor: Option<f32>) -> Option<Self> {
        let (range, id) = (param.keys?, ui.make_persistent_id((&param.name, "keys")));
        let cursor = cursor.or_else(|| ui.data(|data| data.get_temp(id))).unwrap_or_default();
        Some(Self { param, range, value, id, cursor })
    }

    /// Shows the `usual` control for the value at the cursor. Returns all the keys, if the user changed it.
    pub fn control(&self, usual: impl FnOnce(&Param, &Value) -> Option<Value>) -> Option<Value> {
        let new = usual(&self.param.of_one_key(), &self.param.value_at(self.value, self.cursor))?;
        Some(self.with_key(self.cursor, &new))
    }

    fn with_key(&self, at: f32, value: &Value) -> Value {
        Value::Keys(self.range.with_key(self.value.keys(), at, self.param.key_numbers(value)))
    }

    /// A key at `at` that changes nothing yet.
    fn added(&self, at: f32) -> Value {
        self.with_key(at, &self.param.value_at(self.value, self.range.snap(at)))
    }

    fn removed(&self, index: usize) -> Value {
        let mut keys = self.value.keys().to_vec();
        keys.remove(index);
        Value::Keys(keys)
    }

    /// A key stays between its neighbours, so that it keeps its number during a drag.
    fn moved(&self, index: usize, to: f32) -> Vec<Key> {
        let (mut keys, range) = (self.value.keys().to_vec(), self.range);
        let (own, last) = (range.step(keys[index].at), range.steps - u32::from(range.wraps));
        let steps = || keys.iter().map(|key| range.step(key.at));
        let low = steps().filter(|&step| step < own).max().map_or(0, |step| step + 1);
        let high = steps().filter(|&step| step > own).min().map_or(last, |step| step - 1);
        keys[index].at = range.position(range.step(to.min(range.position(last))).clamp(low, high));
        keys
    }

    /// Shows the strip, which may move the cursor. Returns all the keys, if the user changed them.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Value> {
        let size = vec2(ui.available_width(), HEIGHT + 2.0 * HANDLE + 2.0);
        let whole = ui.allocate_space(size).1;
        // The button is on the left, where no scroll bar covers it.
        let (beside, rail) = whole.split_left_right_at_x(whole.left() + HEIGHT + 4.0);
        let rect = rail.shrink2(vec2(2.0 * HANDLE, 0.0)).with_max_y(whole.top() + HEIGHT);
        let (keys, range, name) = (self.value.keys(), self.range, &self.param.name);
        let x_of = |at: f32| egui::lerp(rect.x_range(), at / range.end);
        // In a day the pointer stops every five minutes, which is about a pixel.
        let stops = if range.label == Label::Clock { 12.0 * range.end } else { range.steps as f32 };
        let pointed = |response: &Response| {
            let share = |point: egui::Pos2| ((point.x - rect.left()) / rect.width()).clamp(0.0, 1.0);
            response.interact_pointer_pos().map(|point| (share(point) * stops).round() / stops * range.end)
        };
        let named = |response: &Response, role, label: String| {
            response.widget_info(|| egui::WidgetInfo::labeled(role, true, &label));
        };
        let mut edited = None;

        let strip = ui.interact(rail, self.id, Sense::CLICK | Sense::DRAG);
        named(&strip, egui::Role::Slider, format!("{name} keys"));
        if let Some(at) = pointed(&strip) {
            self.cursor = range.snap(at.min(range.position(range.steps - u32::from(range.wraps))));
            edited = strip.double_clicked().then(|| self.added(self.cursor));
        }
        strip.on_hover_text("Click to go there. Double-click to add a key.");
        if ui.is_rect_visible(whole) {
            self.paint(ui, rect);
        }

        for (index, key) in keys.iter().enumerate() {
            let tip = pos2(x_of(key.at), rect.bottom() - 2.0);
            let area = Rect::from_min_max(tip - vec2(HANDLE, 2.0), tip + vec2(HANDLE, 2.0 * HANDLE + 3.0));
            let handle = ui.interact(area, self.id.with(index), Sense::CLICK | Sense::DRAG);
            named(&handle, egui::Role::Button, format!("{name} key {}", range.label.of(key.at)));
            if handle.secondary_clicked() {
                edited = Some(self.removed(index));
            } else if let Some(to) = pointed(&handle).filter(|_| handle.dragged_by(egui::PointerButton::Primary)) {
                let keys = self.moved(index, to);
                self.cursor = keys[index].at;
                edited = Some(Value::Keys(keys));
            } else if handle.clicked() {
                self.cursor = key.at;
            }
            let is_chosen = range.snap(self.cursor) == key.at || handle.hovered();
            let outline = if is_chosen { (2.0, Color32::WHITE) } else { (1.0, Color32::GRAY) };
            let corners = [(0.0, 0.0), (1.0, 1.0), (1.0, 2.3), (-1.0, 2.3), (-1.0, 1.0)];
            let corners = corners.map(|(x, y)| tip + HANDLE * vec2(x, y)).into();
            ui.painter().add(Shape::convex_polygon(corners, color(self.param, &key.value), outline));
            handle.on_hover_text(format!("{}\nDrag to move it. Right-click to remove it.", range.label.of(key.at)));
        }

        let here = keys.iter().rposition(|key| key.at == range.snap(self.cursor));
        let (sign, verb) = if here.is_some() { ("−", "Remove the") } else { ("+", "Add a") };
        let button = ui.place(beside.with_max_y(rect.bottom()), egui::Button::new(sign).small());
        named(&button, egui::Role::Button, format!("{verb} key of {name}"));
        if button.on_hover_text(format!("{verb} key at {}", range.label.of(range.snap(self.cursor)))).clicked() {
            edited = Some(here.map_or_else(|| self.added(self.cursor), |index| self.removed(index)));
        }
        ui.data_mut(|data| _ = data.insert_temp(self.id, self.cursor));
        edited
    }

    /// The keys' values, the scale and the cursor.
    fn paint(&self, ui: &Ui, rect: Rect) {
        let range = self.range;
        paint_keys(ui, rect, self.param, self.value);
        for mark in 1..range.marks {
            let share = mark as f32 / range.marks as f32;
            let (at, text) = (rect.lerp_inside([share, 0.0]), range.label.of(share * range.end));
            let under = color(self.param, &range.sample(self.value.keys(), share * range.end).unwrap_or_default());
            let ink =
                if under.intensity() > 0.5 { Color32::from_black_alpha(150) } else { Color32::from_white_alpha(110) };
            ui.painter().vline(at.x, at.y..=at.y + 8.0, (1.0, ink));
            ui.painter().text(at + vec2(3.0, 0.0), Align2::LEFT_TOP, text, FontId::proportional(9.0), ink);
        }
        for stroke in [(3.0, Color32::BLACK), (1.0, Color32::WHITE)] {
            ui.painter().vline(egui::lerp(rect.x_range(), self.cursor / range.end), rect.y_range(), stroke);
        }
    }
}

/// A number has no colour of its own.
fn color(param: &Param, numbers: &[f32]) -> Color32 {
    match (param.kind, numbers) {
        (Kind::Color(_), &[r, g, b, ..]) => {
            let [r, g, b] = [r, g, b].map(|channel| (255.0 * channel).round() as u8);
            Color32::from_rgb(r, g, b)
        }
        (Kind::Color(_), _) => Color32::BLACK,
        _ => Color32::from_gray(40),
    }
}

/// Fills `rect` with the colours of a parameter that holds keys, or else with the curve of its number.
pub fn paint_keys(ui: &Ui, rect: Rect, param: &Param, value: &Value) {
    let (Some(range), keys, painter) = (param.keys, value.keys(), ui.painter_at(rect)) else { return };
    let numbers = || keys.iter().map(|key| key.value[0]);
    let (low, high) = (numbers().fold(0.0, f32::min), numbers().fold(f32::MIN_POSITIVE, f32::max));
    let (mut mesh, mut curve, pieces) = (egui::Mesh::default(), Vec::new(), (rect.width() / PIECE).max(1.0) as u32);
    for piece in 0..=pieces {
        let share = piece as f32 / pieces as f32;
        let (x, value) = (egui::lerp(rect.x_range(), share), range.sample(keys, share * range.end).unwrap_or_default());
        mesh.colored_vertex(pos2(x, rect.top()), color(param, &value));
        mesh.colored_vertex(pos2(x, rect.bottom()), color(param, &value));
        if let Some(first) = (2 * piece).checked_sub(2) {
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        }
        if let [number] = value[..] {
            curve.push(pos2(x, egui::lerp(rect.bottom() - 2.0..=rect.top() + 5.0, (number - low) / (high - low))));
        }
    }
    painter.add(mesh);
    painter.line(curve, Stroke::new(1.5, Color32::LIGHT_BLUE));
}
