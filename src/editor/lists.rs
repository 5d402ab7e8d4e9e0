//! Virtualised lists: only the visible items cost anything.

use std::fmt::Display;
use std::hash::Hash;

use egui::{Rect, Ui, UiBuilder};

/// A tooltip cannot be scrolled.
const TOOLTIP_LINES: usize = 30;

/// Runs `add`, unless it is more than a screen out of view; then only its height is reserved, which is `guess` until it
/// has been shown. `name` must be unique among its siblings.
pub fn if_near(ui: &mut Ui, name: impl Hash + std::fmt::Debug, guess: f32, add: impl FnOnce(&mut Ui)) {
    let id = ui.make_persistent_id(name);
    let size = egui::vec2(ui.available_width(), ui.data(|data| data.get_temp(id)).unwrap_or(guess));
    let near = ui.clip_rect().expand(ui.clip_rect().height());
    if near.intersects(Rect::from_min_size(ui.cursor().min, size)) {
        let height = ui.scope_builder(UiBuilder::new().scope_id(id), add).response.rect.height();
        ui.data_mut(|data| _ = data.insert_temp(id, height));
    } else {
        ui.allocate_space(egui::vec2(0.0, size.y));
    }
}

/// Takes the room of `count` rows of one `height`, and returns those that are in view.
pub fn rows_in_view(ui: &mut Ui, count: usize, height: f32) -> std::ops::Range<usize> {
    let (_, rect) = ui.allocate_space(egui::vec2(ui.available_width(), count as f32 * height));
    let row = |y: f32| (y - rect.top()) / height;
    (row(ui.clip_rect().top()) as usize).min(count)..(row(ui.clip_rect().bottom()).ceil() as usize).min(count)
}

/// The items of an open list. Returns the one that was clicked.
pub fn choice<'a>(ui: &mut Ui, names: &'a [String], selected: &str) -> Option<&'a String> {
    let (mut picked, height) = (None, ui.spacing().interact_size.y);
    for (index, name) in names.iter().enumerate() {
        if_near(ui, index, height, |ui| {
            picked = picked.or(ui.selectable_label(name == selected, name).clicked().then_some(name))
        });
    }
    picked
}

pub fn first_lines(ui: &mut Ui, items: &[impl Display]) {
    ui.set_max_width(ui.spacing().tooltip_width);
    for item in items.iter().take(TOOLTIP_LINES) {
        ui.label(item.to_string());
    }
    if let Some(more @ 1..) = items.len().checked_sub(TOOLTIP_LINES) {
        ui.weak(format!("and {more} more"));
    }
}
