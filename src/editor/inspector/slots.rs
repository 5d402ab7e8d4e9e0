//! A material's textures, each of which can be swapped for an image.

use std::collections::HashMap;
use std::sync::Weak;

use egui::{Align, Layout, RichText, Role, TextureHandle, Ui};

use crate::document::{Document, surface_prefix};
use crate::editor::actions::Action;
use crate::editor::browser::Errand;
use crate::editor::controls::CHANGED;
use crate::editor::{Editor, widgets};
use crate::files::short_name;
use crate::scene::{Image, Material, Texture, TextureSource};

const SIDE: usize = 64;

pub struct Slot {
    /// As `--texture` takes it.
    pub name: String,
    title: String,
    image: Option<Image>,
}

/// Small copies of images, by their identity.
#[derive(Default)]
pub struct Swatches(HashMap<usize, (Weak<dyn Send + Sync>, TextureHandle)>);

impl Swatches {
    fn of(&mut self, context: &egui::Context, image: &Image) -> TextureHandle {
        self.0.retain(|_, (owner, _)| owner.strong_count() > 0);
        let make = || {
            let texels = image.to_rgba8();
            // Four samples for each texel cost the same for an image of any size.
            let sample = |x: usize, y: usize| {
                let at = |step: usize, side: u32| ((2 * step + 1) * side as usize / (4 * SIDE)) as u32;
                texels.get_pixel(at(x, texels.width()), at(y, texels.height())).0
            };
            let texel = |index: usize| {
                let four = [0, 1, 2, 3].map(|it| sample(2 * (index % SIDE) + it % 2, 2 * (index / SIDE) + it / 2));
                [0, 1, 2].map(|channel| (four.iter().map(|it| u32::from(it[channel])).sum::<u32>() / 4) as u8)
            };
            let small = egui::ColorImage::from_rgb([SIDE; 2], &Vec::from_iter((0..SIDE * SIDE).flat_map(texel)));
            (image.downgrade(), context.load_texture("swatch", small, egui::TextureOptions::LINEAR))
        };
        self.0.entry(image.id()).or_insert_with(make).1.clone()
    }
}

/// The slots of the material whose parameters start with `prefix`.
pub fn of(document: &Document, prefix: &str) -> Vec<Slot> {
    let image = |texture: Option<&Texture>| match &texture?.source {
        TextureSource::Image(image) => Some(image.clone()),
        _ => None,
    };
    if prefix.strip_suffix('.') == Some(Material::USER) {
        let users = || document.graph().materials.iter().filter(|material| material.name == Material::USER);
        let slot = |name: &String| Slot {
            name: name.clone(),
            title: name.clone(),
            image: image(users().find_map(|material| material.textures.get(name))),
        };
        return document.material_slots.iter().map(slot).collect();
    }
    let outline = &document.outline;
    let mut surfaces = outline.surfaces.iter().filter(|_| crate::document::is_for_surface(prefix));
    let placed = surfaces.find(|(item, ..)| surface_prefix(&outline.items[*item]) == prefix);
    let slots = placed.into_iter().flat_map(|(.., placed)| placed.slots(document.graph()));
    let slot = |(name, texture): (&str, _)| Slot {
        name: format!("{prefix}{name}"),
        title: name.replace('_', " ")
            + if placed.is_some_and(|it| it.2.surface.native.is_none()) { " map" } else { "" },
        image: image(texture),
    };
    slots.map(slot).collect()
}

impl Editor {
    pub(super) fn texture_slots(&mut self, ui: &mut Ui, prefix: &str) {
        for Slot { name, title, image } in of(self.session.document(), prefix) {
            let edit =
                self.session.edits().textures.iter().rfind(|(slot, _)| slot.eq_ignore_ascii_case(&name)).cloned();
            let side = if image.is_some() { 36.0 } else { 18.0 };
            ui.horizontal(|ui| {
                let (rect, swatch) = ui.allocate_exact_size(egui::vec2(36.0, side), egui::Sense::hover());
                match &image {
                    Some(image) => {
                        let handle = self.inspector.swatches.of(ui.ctx(), image);
                        egui::Image::new(&handle).corner_radius(2).paint_at(ui, rect);
                        swatch.on_hover_text(format!("{}x{}", image.dimensions().0, image.dimensions().1));
                    }
                    None => _ = ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color),
                }
                ui.allocate_ui_with_layout(
                    egui::vec2(ui.available_width(), side),
                    Layout::right_to_left(Align::Center),
                    |ui| {
                        let button = ui.button(if image.is_some() { "Swap…" } else { "Add…" });
                        if widgets::named(button, Role::Button, format!("swap {name}")).clicked() {
                            self.perform(ui.ctx(), Action::Browse(Errand::Texture(name.clone())));
                        }
                        if let Some((slot, _)) = edit.as_ref().filter(|_| widgets::cross(ui, &format!("reset {name}")))
                        {
                            self.reset_texture(slot);
                        }
                        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                            let text = match &edit {
                                Some((_, path)) => {
                                    RichText::new(format!("{title}\n{}", short_name(path))).color(CHANGED)
                                }
                                None if image.is_some() => RichText::new(&title),
                                None => RichText::new(&title).weak(),
                            };
                            ui.add(egui::Label::new(text).wrap()).on_hover_text(format!("--texture {name}=FILE"));
                        });
                    },
                );
            });
        }
    }
}
