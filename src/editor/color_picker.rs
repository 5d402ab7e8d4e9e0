//! A colour well that opens egui's picker, with a field for `#RRGGBB` and an eyedropper.

use egui::color_picker::{Alpha, color_picker_color32};
use egui::epaint::text::{GlyphBitmap, GlyphRasterizer, GlyphRasterizerRequest, RasterizedGlyph};
use egui::{Color32, Popup, PopupCloseBehavior, Response, TextEdit, Ui};

use super::eyedropper;
use crate::params::parse_color;

const WIDTH: f32 = 275.0;

pub fn button(ui: &mut Ui, rgb: &mut [u8; 3]) -> Response {
    ui.ctx().add_glyph_rasterizer(GlyphRasterizer::new("copy", copy_icon));
    let mut color = Color32::from_rgb(rgb[0], rgb[1], rgb[2]);
    let well = ui.add(egui::Button::new("").fill(color).min_size(ui.spacing().interact_size));
    Popup::menu(&well).close_behavior(PopupCloseBehavior::CloseOnClickOutside).show(|ui| {
        ui.spacing_mut().slider_width = WIDTH;
        if color_picker_color32(ui, &mut color, Alpha::Opaque) {
            *rgb = [color.r(), color.g(), color.b()];
        }
        ui.horizontal(|ui| {
            hex_field(ui, rgb);
            if ui.button("Eyedropper").on_hover_text("Pick a colour from the view or the reference picture").clicked() {
                eyedropper::ask(ui.ctx(), well.id);
                ui.close();
            }
        });
    });
    *rgb = eyedropper::take(ui.ctx(), well.id).unwrap_or(*rgb);
    well
}

/// What is typed counts as soon as it has all six digits.
fn hex_field(ui: &mut Ui, rgb: &mut [u8; 3]) {
    let id = ui.make_persistent_id("hex");
    let typed = ui.memory(|memory| memory.has_focus(id)).then(|| ui.data(|data| data.get_temp::<String>(id)));
    let mut text = typed.flatten().unwrap_or_else(|| format!("#{:02X}{:02X}{:02X}", rgb[0], rgb[1], rgb[2]));
    let field = ui.add(TextEdit::singleline(&mut text).id(id).font(egui::TextStyle::Monospace).desired_width(80.0));
    field.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, "Hex"));
    if field.changed()
        && let Some(color) = parse_color(&format!("#{}", text.trim().trim_start_matches('#')), 3)
    {
        *rgb = std::array::from_fn(|channel| (255.0 * color[channel]).round() as u8);
    }
    ui.data_mut(|data| data.insert_temp(id, text));
}

/// Draws the icon of the picker's copy button. Its own label is an emoji, and no emoji font is embedded.
fn copy_icon(request: &GlyphRasterizerRequest) -> Option<RasterizedGlyph> {
    let side = (request.cluster == "📋").then_some(request.font_size_px.round().max(4.0) as usize)?;
    let (shift, last) = (side / 4, side - 1);
    let is_ink = |x: usize, y: usize| match x.min(y) >= shift {
        true => x.min(y) == shift || x.max(y) == last,
        false => x.max(y) == last - shift || x.max(y) < last - shift && x.min(y) == 0,
    };
    let pixel = |at| if is_ink(at % side, at / side) { Color32::WHITE } else { Color32::TRANSPARENT };
    let image = egui::ColorImage::new([side; 2], (0..side * side).map(pixel).collect());
    let bitmap = GlyphBitmap { image, offset_px: egui::vec2(0.0, -0.85 * side as f32).round(), is_color: false };
    Some(RasterizedGlyph { bitmap, advance_px: side as f32 })
}
