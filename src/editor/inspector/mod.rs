//! The inspector: the values and textures of the selection, of the materials, and of the environment.

mod groups;
mod slots;

use std::sync::{Arc, Weak};

use egui::{RichText, Ui};

use self::groups::{Group, Groups};
use super::controls::{CHANGED, PREVIEW};
use super::{Editor, lists, widgets};
use crate::files::short_name;
use crate::params::Values;
use crate::scene::SceneGraph;
use crate::stages::ItemKind;

const ROW_HEIGHT: f32 = 21.0;

/// The graph, the search words, and the selected item with the material that was clicked.
type Key = (Weak<SceneGraph>, String, Option<(usize, Option<String>)>);

#[derive(Default)]
pub struct Inspector {
    search: String,
    groups: Option<(Key, Arc<Groups>)>,
    pub swatches: slots::Swatches,
}

impl Editor {
    pub(super) fn inspector(&mut self, ui: &mut Ui) {
        self.choices_panel(ui);
        self.sharing_notice(ui);
        widgets::text_field(ui, "Search", &mut self.inspector.search, "Search the values", &mut false);
        let mut area = egui::ScrollArea::vertical().auto_shrink(false);
        let before = self.inspector.groups.as_ref().map(|(key, _)| key.2.clone());
        let (groups, changed) = (self.groups(), self.session.changed_values());
        if self.selection.is_some() && before != self.inspector.groups.as_ref().map(|(key, _)| key.2.clone()) {
            area = area.vertical_scroll_offset(0.0);
        }
        area.show(ui, |ui| {
            self.selection_section(ui, &groups.selected, &changed);
            if groups.materials_lead {
                self.materials_section(ui, &groups.materials, &changed);
            }
            self.environment_section(ui, &groups, &changed);
            if !groups.materials_lead {
                self.materials_section(ui, &groups.materials, &changed);
            }
            if [&groups.selected, &groups.materials, &groups.environment, &groups.further]
                .iter()
                .all(|it| it.is_empty())
            {
                ui.weak("No value's name or description has that.");
            }
        });
    }

    fn groups(&mut self) -> Arc<Groups> {
        let (selection, wanted) = (self.selection(), self.inspector.search.to_lowercase());
        let graph = Arc::downgrade(self.session.document().graph());
        let selected = selection.as_ref().map(|it| (it.item, it.clicked_material.clone()));
        if let Some((key, groups)) = &self.inspector.groups
            && key.0.ptr_eq(&graph)
            && (&key.1, &key.2) == (&wanted, &selected)
        {
            return Arc::clone(groups);
        }
        let materials = selection.iter().flat_map(|it| groups::materials_of(self.session.document(), it));
        Vec::from_iter(materials).into_iter().for_each(|item| self.session.list_material(item));
        let groups = Arc::new(Groups::new(self.session.document(), selection.as_ref(), &wanted));
        self.inspector.groups = Some(((graph, wanted, selected), Arc::clone(&groups)));
        groups
    }

    fn selection_section(&mut self, ui: &mut Ui, groups: &[Group], changed: &Values) {
        let Some(selection) = self.selection() else { return };
        let item = self.session.document().outline.items[selection.item].clone();
        let kind = match item.kind {
            ItemKind::Node => "Selected node",
            ItemKind::Light => "Selected light",
            ItemKind::Material => "Selected material",
        };
        widgets::heading(ui, kind, |ui| _ = self.selection.take_if(|_| widgets::cross(ui, "Select nothing")));
        ui.add(egui::Label::new(RichText::new(&item.name).size(15.0).strong()).wrap());
        ui.horizontal(|ui| self.selection_buttons(ui));
        if let Some((light, ..)) = item.light.filter(|_| groups.is_empty()) {
            let (shape, unit) = match light.shape {
                crate::scene::LightShape::Directional => ("Directional", "lux"),
                crate::scene::LightShape::Point => ("Point", "candela"),
                crate::scene::LightShape::Spot { .. } => ("Spot", "candela"),
            };
            ui.weak(format!("{shape}, {} {unit}", light.color.max_element()));
        } else if groups.is_empty() && self.inspector.search.is_empty() {
            ui.weak("It has no values of its own.");
        }
        self.show_groups(ui, groups, changed);
        ui.separator();
    }

    fn materials_section(&mut self, ui: &mut Ui, groups: &[Group], changed: &Values) {
        if !groups.is_empty() {
            widgets::heading(ui, "Materials", |_| ());
            self.show_groups(ui, groups, changed);
        }
    }

    fn environment_section(&mut self, ui: &mut Ui, groups: &Groups, changed: &Values) {
        if groups.environment.is_empty() && groups.further.is_empty() {
            return;
        }
        let document = self.session.document();
        let first =
            groups.environment.iter().flat_map(|group| &group.rows).find_map(|row| document.home_of(&row.param.name));
        let file = document.environment_path.as_deref().or(first).map_or("built in".into(), short_name);
        widgets::heading(ui, "Environment", |ui| _ = ui.add(egui::Label::new(RichText::new(file).weak()).truncate()));
        if groups.further.is_empty() && self.inspector.search.is_empty() {
            self.sky_tools(ui);
        }
        self.show_groups(ui, &groups.environment, changed);
        if !groups.further.is_empty() {
            egui::CollapsingHeader::new(RichText::new("sky, fog and more").weak()).show_unindented(ui, |ui| {
                self.sky_tools(ui);
                self.show_groups(ui, &groups.further, changed)
            });
        }
    }

    fn show_groups(&mut self, ui: &mut Ui, groups: &[Group], changed: &Values) {
        for group in groups {
            let height = ROW_HEIGHT * (1 + usize::from(group.is_open) * group.rows.len()) as f32;
            lists::if_near(ui, (&group.prefix, group.rows.len()), height, |ui| self.group(ui, group, changed));
        }
    }

    fn group(&mut self, ui: &mut Ui, group: &Group, changed: &Values) {
        let params = || group.rows.iter().map(|row| &row.param);
        let is_unused = !group.rows.is_empty() && params().all(|param| param.is_unused);
        let title =
            RichText::new(if is_unused { format!("{} (no known effect)", group.title) } else { group.title.clone() });
        let is_changed = params().any(|param| changed.contains_key(&param.name));
        let header = egui::CollapsingHeader::new(if is_changed { title.color(CHANGED) } else { title.strong() })
            .id_salt((&group.prefix, group.is_open))
            .wrap_mode(egui::TextWrapMode::Wrap)
            .default_open(group.is_open);
        let is_preview =
            !group.rows.is_empty() && params().all(|param| self.session.document().is_preview_only(&param.name));
        let shown = header.show_unindented(ui, |ui| {
            for row in &group.rows {
                if let Some(heading) = &row.heading {
                    ui.add_space(2.0);
                    ui.weak(heading);
                }
                let values = &self.session.document().values;
                let is_off =
                    row.switch.as_ref().and_then(|switch| values.get(switch)).is_some_and(|it| it.component(0) == 0.0);
                ui.push_id(&row.param.name, |ui| {
                    ui.multiply_opacity(if is_off { 0.45 } else { 1.0 });
                    let indent = if row.switch.is_some() { 10.0 } else { 0.0 };
                    self.indented_row(ui, &row.param, changed.contains_key(&row.param.name), indent);
                });
            }
            if self.inspector.search.is_empty() {
                group.slots.iter().for_each(|prefix| self.texture_slots(ui, prefix));
            }
            ui.add_space(2.0);
        });
        let line = shown.header_response.rect;
        if is_preview && shown.body_response.is_some() && line.right() < ui.max_rect().right() - 80.0 {
            let corner = egui::pos2(ui.max_rect().right() - 4.0, line.center().y);
            ui.painter().text(
                corner,
                egui::Align2::RIGHT_CENTER,
                "preview only",
                egui::FontId::proportional(11.0),
                PREVIEW,
            );
        }
    }

    /// The slot that a dropped image goes to: the first of the selection's.
    pub(super) fn selected_slot(&mut self) -> Option<String> {
        let groups = self.groups();
        let mut prefixes = groups.selected.iter().flat_map(|group| &group.slots);
        prefixes.find_map(|prefix| slots::of(self.session.document(), prefix).into_iter().next()).map(|slot| slot.name)
    }
}
