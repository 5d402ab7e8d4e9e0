//! A picture to match, beside the view or over it; and picking a colour from either.

use std::path::Path;

use egui::{Align2, Color32, Rect, Role, Sense, TextureHandle, Ui, UiBuilder, vec2};
use image::RgbaImage;

use super::{Editor, eyedropper, widgets};
use crate::codecs::picture;
use crate::diag::Result;

/// A larger picture is shrunk, which also averages a photograph's grain for the eyedropper.
const LONGEST_SIDE: u32 = 2048;

pub struct ReferencePicture {
    image: RgbaImage,
    /// `None` until it is first shown.
    pub(super) texture: Option<TextureHandle>,
    is_over: bool,
    opacity: f32,
}

impl ReferencePicture {
    /// Paints it whole in the middle of `space`, and returns where.
    fn paint(&mut self, ui: &Ui, space: Rect) -> Rect {
        let texture = self.texture.get_or_insert_with(|| widgets::texture(ui.ctx(), &self.image));
        let size = texture.resolution_vec2();
        let rect = Rect::from_center_size(space.center(), size * (space.size() / size).min_elem());
        let tint = Color32::WHITE.gamma_multiply(if self.is_over { self.opacity } else { 1.0 });
        egui::Image::new(&*texture).tint(tint).paint_at(ui, rect);
        rect
    }

    fn color_at(&self, share: egui::Vec2) -> [u8; 4] {
        let (width, height) = self.image.dimensions();
        let texel = |share: f32, count: u32| ((share * count as f32) as u32).min(count - 1);
        self.image.get_pixel(texel(share.x, width), texel(share.y, height)).0
    }

    /// Returns whether it is to close.
    fn toolbar(&mut self, ui: &Ui, space: Rect) -> bool {
        let area = egui::Area::new(egui::Id::unique("reference")).pivot(Align2::LEFT_BOTTOM).fade_in(false);
        let bar = area.fixed_pos(space.left_bottom() + vec2(8.0, -8.0)).show(ui.ctx(), |ui| {
            let add = |ui: &mut Ui| {
                let placed = widgets::segments(ui, self.is_over, &[(false, "Beside"), (true, "Over")]);
                self.is_over = placed.unwrap_or(self.is_over);
                if self.is_over {
                    let slider = ui.add(egui::Slider::new(&mut self.opacity, 0.0..=1.0).show_value(false));
                    widgets::named(slider, Role::Slider, "Opacity").on_hover_text("Opacity");
                }
                widgets::cross(ui, "Close the reference picture")
            };
            egui::Frame::popup(ui.style()).show(ui, |ui| ui.horizontal(add).inner).inner
        });
        bar.inner
    }
}

impl Editor {
    pub fn show_reference_picture(&mut self, path: &Path) -> Result<()> {
        let image = picture::decode(path, &self.session.files().read(path)?)?;
        let image = match image.width().max(image.height()) > LONGEST_SIDE {
            true => image::DynamicImage::from(image).thumbnail(LONGEST_SIDE, LONGEST_SIDE).into_rgba8(),
            false => image,
        };
        let (is_over, opacity) = self.reference_picture.as_ref().map_or((false, 0.5), |it| (it.is_over, it.opacity));
        self.reference_picture = Some(ReferencePicture { image, texture: None, is_over, opacity });
        Ok(())
    }

    pub(super) fn viewport_and_reference(&mut self, ui: &mut Ui) {
        let whole = ui.available_rect_before_wrap();
        let is_beside = self.panels && self.reference_picture.as_ref().is_some_and(|it| !it.is_over);
        let (space, view) = match is_beside {
            true if whole.aspect_ratio() > 1.5 => whole.split_left_right_at_fraction(0.5),
            true => whole.split_top_bottom_at_fraction(0.5),
            false => (whole, whole),
        };
        ui.scope_builder(UiBuilder::new().max_rect(view), |ui| self.viewport(ui));
        let reference = self.reference_picture.as_mut().filter(|_| self.panels);
        let shown = reference.map(|reference| (reference.paint(ui, space), reference.toolbar(ui, space)));
        if eyedropper::is_in_hand(ui.ctx()) {
            let picked = self.pick_color(ui, whole, view, shown.map(|(rect, _)| rect));
            self.attempt(picked);
        }
        self.reference_picture.take_if(|_| shown.is_some_and(|(_, closes)| closes));
    }

    /// Shows the colour under the pointer, and gives it to the eyedropper at a click.
    fn pick_color(&self, ui: &Ui, whole: Rect, view: Rect, reference: Option<Rect>) -> Result<()> {
        // A layer of its own keeps the click from the view.
        let area = egui::Area::new(egui::Id::unique("pick")).fixed_pos(whole.min).constrain(false);
        let response = area.show(ui.ctx(), |ui| ui.allocate_rect(whole, Sense::DRAG)).inner;
        let response = widgets::named(response, Role::Image, "pick");
        let Some(point) = response.interact_pointer_pos().or(response.hover_pos()) else { return Ok(()) };
        let share_of = |rect: Rect| rect.contains(point).then(|| (point - rect.min) / rect.size());
        let reference = reference.and_then(share_of).zip(self.reference_picture.as_ref());
        let color = match (reference, share_of(view).zip(self.pictures.as_ref())) {
            (Some((share, reference)), _) => Some(reference.color_at(share)),
            (_, Some((share, pictures))) => pictures.edited_pixel(glam::vec2(share.x, share.y))?,
            _ => None,
        };
        let Some([r, g, b, _]) = color else { return Ok(()) };
        ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        let swatch = point + vec2(22.0, -22.0);
        ui.painter().circle(swatch, 14.0, Color32::from_rgb(r, g, b), (2.0, Color32::WHITE));
        if response.drag_stopped() {
            eyedropper::give(ui.ctx(), [r, g, b]);
        }
        Ok(())
    }
}
