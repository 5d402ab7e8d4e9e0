//! The list of nodes, lights and materials. Only the rows in view cost anything.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use egui::{Rect, Role, Sense, Ui, pos2, vec2};

use crate::editor::lists;
use crate::editor::widgets::{self, Icon};
use crate::stages::{ItemKind, Outline};

const ROW_HEIGHT: f32 = 20.0;
const INDENT: f32 = 12.0;
/// A longer list starts with its branches folded, and has a field to search it.
const SHORT: usize = 24;

#[derive(Clone, Copy)]
struct Row {
    item: usize,
    depth: usize,
    has_children: bool,
}

pub enum Click {
    Select(usize),
    Frame(usize),
    Eye(usize),
}

#[derive(Default)]
pub struct Tree {
    search: String,
    /// The keys of the branches that are not as they start.
    toggled: HashSet<String>,
    /// What `rows` lists.
    outline: Weak<Outline>,
    /// `None` is the title of the materials.
    rows: Vec<Option<Row>>,
    scrolls_to: Option<usize>,
}

impl Tree {
    fn is_open(&self, outline: &Outline, item: usize) -> bool {
        let item = &outline.items[item];
        (outline.items.len() <= SHORT || item.parent.is_none()) != self.toggled.contains(&item.key)
    }

    fn toggle(&mut self, outline: &Outline, item: usize) {
        let key = &outline.items[item].key;
        if !self.toggled.remove(key) {
            self.toggled.insert(key.clone());
        }
        self.outline = Weak::new();
    }

    /// Unfolds the branches that hold an item, and scrolls to it.
    pub fn reveal(&mut self, outline: &Outline, item: Option<usize>) {
        for above in std::iter::successors(item, |&item| outline.items[item].parent).skip(1) {
            if !self.is_open(outline, above) {
                self.toggle(outline, above);
            }
        }
        self.scrolls_to = item;
    }

    fn lay_out(&self, outline: &Outline) -> Vec<Option<Row>> {
        let (items, wanted) = (&outline.items, self.search.trim().to_lowercase());
        if !wanted.is_empty() && items.len() > SHORT {
            let found = (0..items.len()).filter(|&item| items[item].name.to_lowercase().contains(&wanted));
            return found.map(|item| Some(Row { item, depth: 0, has_children: false })).collect();
        }
        let (mut children, mut next) = (vec![Vec::new(); items.len()], Vec::new());
        for (index, item) in items.iter().enumerate().rev() {
            match item.parent {
                Some(parent) => children[parent].push(index),
                None => next.push((index, 0)),
            }
        }
        // It is a stack, so the materials come last.
        next.sort_by_key(|&(item, _)| items[item].kind != ItemKind::Material);
        let (mut rows, mut has_title) = (Vec::new(), false);
        while let Some((item, depth)) = next.pop() {
            if items[item].kind == ItemKind::Material && !std::mem::replace(&mut has_title, true) && !rows.is_empty() {
                rows.push(None);
            }
            rows.push(Some(Row { item, depth, has_children: !children[item].is_empty() }));
            if self.is_open(outline, item) {
                next.extend(children[item].iter().map(|&child| (child, depth + 1)));
            }
        }
        rows
    }

    pub fn show(&mut self, ui: &mut Ui, outline: &Arc<Outline>, selected: Option<usize>) -> Option<Click> {
        let is_searched = outline.items.len() > SHORT
            && widgets::text_field(ui, "Find an object", &mut self.search, "Find an object", &mut false).changed();
        if is_searched || !self.outline.ptr_eq(&Arc::downgrade(outline)) {
            (self.rows, self.outline) = (self.lay_out(outline), Arc::downgrade(outline));
        }
        let (corner, size) = (ui.cursor().min, vec2(ui.available_width(), ROW_HEIGHT));
        let place = |index: usize| Rect::from_min_size(corner + vec2(0.0, index as f32 * ROW_HEIGHT), size);
        let in_view = lists::rows_in_view(ui, self.rows.len(), ROW_HEIGHT);
        if let Some(index) = self
            .scrolls_to
            .take()
            .and_then(|item| self.rows.iter().position(|row| row.is_some_and(|row| row.item == item)))
        {
            ui.scroll_to_rect(place(index), None);
        }
        in_view.filter_map(|index| self.row(ui, outline, index, place(index), selected)).reduce(|first, _| first)
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        outline: &Outline,
        index: usize,
        rect: Rect,
        selected: Option<usize>,
    ) -> Option<Click> {
        let Some(Row { item, depth, has_children }) = self.rows[index] else {
            widgets::paint_line(ui, rect.translate(vec2(0.0, 2.0)), "Materials", 11.0, ui.visuals().weak_text_color());
            return None;
        };
        let (entry, id, is_selected) = (&outline.items[item], ui.scope_id().with(item), selected == Some(item));
        let square = |left: f32| Rect::from_min_size(pos2(left, rect.top()), egui::Vec2::splat(ROW_HEIGHT));
        let fold = square(rect.left() - 3.0 + (depth as f32 * INDENT).min(0.4 * rect.width()));
        let (icon, eye) = (square(fold.right() - 4.0), square(rect.right() - ROW_HEIGHT));
        let row = widgets::named(ui.interact(rect, id, Sense::CLICK), Role::TreeItem, &entry.key);
        if is_selected || row.contains_pointer() {
            let fill = if is_selected { widgets::ACCENT } else { ui.visuals().widgets.inactive.weak_bg_fill };
            ui.painter().rect_filled(rect, 3.0, fill);
        }
        let color = match is_selected {
            true => egui::Color32::WHITE,
            false if entry.is_hidden => ui.visuals().weak_text_color().gamma_multiply(0.7),
            false => ui.visuals().text_color(),
        };
        let shape = match entry.kind {
            ItemKind::Node => Icon::Cube,
            ItemKind::Light => Icon::Light,
            ItemKind::Material => Icon::Ball,
        };
        shape.paint(ui, icon.shrink(4.0), color);
        let is_cut = widgets::paint_line(
            ui,
            rect.with_min_x(icon.right() + 2.0).with_max_x(eye.left()),
            &entry.name,
            13.0,
            color,
        );
        let row = if is_cut { row.on_hover_text(&entry.name) } else { row };
        if has_children {
            let arrow = ui.interact(fold, id.with("fold"), Sense::CLICK);
            let openness = f32::from(self.is_open(outline, item));
            egui::collapsing_header::paint_default_icon(ui, openness, &arrow.clone().with_new_rect(fold.shrink(5.5)));
            if widgets::named(arrow, Role::Button, format!("fold {}", entry.key)).clicked() {
                self.toggle(outline, item);
                ui.ctx().request_repaint();
            }
        }
        let (verb, shape) = if entry.is_hidden { ("show", Icon::ShutEye) } else { ("hide", Icon::Eye) };
        let switch = ui.interact(eye, id.with("eye"), Sense::CLICK);
        let is_lit = switch.hovered() || is_selected;
        shape.paint(ui, eye.shrink(4.0), if is_lit { egui::Color32::WHITE } else { ui.visuals().weak_text_color() });
        match widgets::named(switch, Role::Button, format!("{verb} {}", entry.key)).clicked() {
            true => Some(Click::Eye(item)),
            false if row.double_clicked() && is_selected => Some(Click::Frame(item)),
            false => row.clicked().then_some(Click::Select(item)),
        }
    }
}
