//! The texture panel: each slot with its alpha, to export or to replace.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{RichText, Ui};
use image::RgbaImage;

use super::actions::Action;
use super::app::{Editor, Tab};
use super::browser::{Errand, Sort};
use super::controls::CHANGED;
use super::dialogs::Purpose;
use crate::asset::TextureSlot;
use crate::diag::Result;
use crate::document::Session;

#[derive(Default)]
pub struct TexturePanel {
    /// The colour and alpha thumbnails of each image.
    thumbnails: Vec<(Arc<RgbaImage>, [egui::TextureHandle; 2])>,
    /// The slot that a dropped image goes to: the one last under the pointer.
    target: Option<usize>,
}

impl TexturePanel {
    fn handles(&mut self, context: &egui::Context, image: &Arc<RgbaImage>) -> [egui::TextureHandle; 2] {
        if let Some((_, handles)) = self.thumbnails.iter().find(|(known, _)| Arc::ptr_eq(known, image)) {
            return handles.clone();
        }
        let handles = [[0, 1, 2], [3; 3]].map(|channels| {
            let pixels: Vec<u8> = image.pixels().flat_map(|pixel| channels.map(|channel| pixel[channel])).collect();
            let options =
                egui::TextureOptions { magnification: egui::TextureFilter::Nearest, ..egui::TextureOptions::LINEAR };
            context.load_texture(
                "slot",
                egui::ColorImage::from_rgb([image.width() as usize, image.height() as usize], &pixels),
                options,
            )
        });
        self.thumbnails.push((Arc::clone(image), handles.clone()));
        handles
    }
}

impl Editor {
    pub(super) fn texture_panel(&mut self, ui: &mut Ui) {
        if self.session.document().environment.slot_roles().is_empty() {
            ui.weak("This environment has no textures; its sky is painted from its colours.");
            return;
        }
        let textures = self.session.document().shown_textures();
        self.textures.thumbnails.retain(|(image, _)| textures.iter().any(|texture| Arc::ptr_eq(&texture.image, image)));
        ui.weak(if textures.is_empty() {
            "This file has no textures; generated ones are drawn."
        } else {
            "Colour, then alpha. Drop an image to replace the outlined slot."
        });
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for texture in &textures {
                let stroke = if self.textures.target == Some(texture.slot) {
                    ui.visuals().selection.stroke
                } else {
                    ui.visuals().window_stroke
                };
                let frame = egui::Frame::group(ui.style())
                    .stroke(stroke)
                    .show(ui, |ui| ui.push_id(texture.slot, |ui| self.slot(ui, texture)));
                if ui.rect_contains_pointer(frame.response.rect) {
                    self.textures.target = Some(texture.slot);
                }
            }
        });
    }

    fn slot(&mut self, ui: &mut Ui, texture: &TextureSlot) {
        let (slot, size) = (texture.slot, texture.image.dimensions());
        ui.set_width(ui.available_width());
        let replaced = self
            .session
            .document()
            .environment_textures
            .iter()
            .rfind(|it| it.slot == slot && it.binding.place.is_none())
            .map(|it| it.binding.clone());
        ui.horizontal(|ui| {
            let title = RichText::new(format!("{slot} {}", texture.role)).strong();
            ui.label(if replaced.is_some() { title.color(CHANGED) } else { title });
            ui.weak(format!("{}, {}x{} {}", texture.name, size.0, size.1, texture.encoding));
        });
        let (width, aspect) = (ui.available_width(), size.0 as f32 / size.1 as f32);
        let wide = aspect >= 2.0;
        let height = if wide { width / aspect } else { ((width - 8.0) / 2.0 / aspect).min(128.0) };
        let handles = self.textures.handles(ui.ctx(), &texture.image);
        let show = |ui: &mut Ui| {
            for (handle, what) in handles.iter().zip(["colour", "alpha"]) {
                ui.add(
                    egui::Image::new((handle.id(), egui::vec2(height * aspect, height)))
                        .alt_text(format!("{what} of slot {slot}")),
                );
            }
        };
        if wide {
            ui.vertical(show)
        } else {
            ui.horizontal(show)
        };
        ui.horizontal(|ui| {
            self.action_button(ui, "Export…", Action::Ask(Purpose::Export(slot)));
            self.action_button(ui, "Replace…", Action::Browse(Errand::Texture(self.slot_name(slot))));
            if let Some(binding) = replaced
                && ui.button("Reset").on_hover_text(format!("Now from {}", binding.text)).clicked()
            {
                self.reset_texture(&binding.name);
            }
        });
    }

    /// The name that an edit uses for a slot. Its number could mean a material's texture instead.
    pub(super) fn slot_name(&self, slot: usize) -> String {
        let document = self.session.document();
        let role = document.environment.slot_roles().get(slot).map(|role| (*role).to_owned());
        let textures = if document.environment_path.is_none() { document.environment.textures() } else { Vec::new() };
        let name = textures.into_iter().find(|texture| texture.slot == slot).map(|texture| texture.name);
        role.or(name).unwrap_or_else(|| slot.to_string())
    }

    /// An image goes to the slot that `export` named it after, or else to the outlined one or the selection's first. Other files are opened.
    pub(super) fn drop_files(&mut self, context: &egui::Context, paths: Vec<PathBuf>) {
        let (mut images, mut others) = (Vec::new(), Vec::new());
        for path in paths {
            let is_image = Sort::of(&path) == Sort::Image;
            let textures = self.session.document().environment.textures();
            let by_name = textures
                .iter()
                .find(|texture| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(&texture.file_name)))
                .map(|texture| texture.slot);
            let outlined = if self.tab == Tab::Textures && self.panels { self.textures.target } else { None };
            let selected = if self.tab == Tab::Values && self.panels { self.selected_slot() } else { None };
            match by_name.or(outlined).map(|slot| self.slot_name(slot)).or(selected) {
                Some(slot) if is_image => images.push((slot, path)),
                None if is_image && self.tab == Tab::Textures => self.say("point at a slot first, then drop the image"),
                _ => others.push(path),
            }
        }
        self.waiting.extend(images.into_iter().map(|(slot, path)| Action::Texture(slot, path)));
        self.waiting.extend((!others.is_empty()).then_some(Action::Open(others)));
        context.request_repaint();
    }

    /// `then` is given what to tell the user.
    pub(super) fn replace_texture(
        &mut self,
        slot: String,
        path: PathBuf,
        then: impl FnOnce(&mut Self, Result<String>) + Send + 'static,
    ) {
        let replace = move |session: &mut Session| {
            let known = session.warnings.clone();
            session.replace_texture(&slot, &path)?;
            let new = session.warnings.iter().filter(|warning| !known.contains(warning));
            let notices: String = new.map(|warning| format!("; {}", warning.message)).collect();
            Ok(format!("{slot} now shows {}{notices}", path.display()))
        };
        self.work(("Reading the image", false), replace, then);
    }

    pub(super) fn reset_texture(&mut self, slot: &str) {
        let mut edits = self.session.edits().clone();
        edits.textures.retain(|(name, _)| name != slot);
        self.restage(|session| {
            session.replace_edits(edits);
            Ok(())
        });
    }
}
