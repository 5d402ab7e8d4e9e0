//! The window's style, and the small parts that its panels and dialogs share.

use egui::{
    Align, Color32, Context, Event, FontId, Key, Layout, Rect, Response, RichText, Role, Sense, Stroke, Ui, WidgetInfo,
    pos2, vec2,
};

/// Marks what is selected, and a dialog's first choice.
pub const ACCENT: Color32 = Color32::from_rgb(38, 98, 150);
/// The same, for lines.
pub const HIGHLIGHT: Color32 = Color32::from_rgb(110, 185, 255);

/// Dark and grey, so that the panels do not tint the eye's judgement of the picture, with text that stays easy to read.
pub fn set_style(ui: &mut Ui) {
    ui.ctx().set_theme(egui::Theme::Dark);
    ui.ctx().style_mut_of(egui::Theme::Dark, |style| {
        let visuals = &mut style.visuals;
        visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(196);
        visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(210);
        visuals.weak_text_color = Some(Color32::from_gray(145));
        visuals.error_fg_color = Color32::from_rgb(255, 120, 110);
        (visuals.selection.bg_fill, visuals.selection.stroke.color) = (ACCENT, Color32::WHITE);
        visuals.window_fill = Color32::from_gray(33);
        style.interaction.selectable_labels = false;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
    });
    ui.reset_style();
}

/// Gives a control the name by which screen readers know it.
pub fn named(response: Response, role: Role, name: impl AsRef<str>) -> Response {
    response.widget_info(|| WidgetInfo::labeled(role, response.enabled(), name.as_ref()));
    response
}

/// The title of a part of a panel, with what `add` puts at its right.
pub fn heading(ui: &mut Ui, title: &str, add: impl FnOnce(&mut Ui)) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.label(RichText::new(title.to_uppercase()).size(11.0).extra_letter_spacing(0.8).weak());
        ui.with_layout(Layout::right_to_left(Align::Center), add);
    });
}

/// A name in a column of its own, and its control.
pub fn field<T>(ui: &mut Ui, name: &str, width: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let row = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(width, 18.0), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            ui.label(name);
        });
        add(ui)
    });
    row.inner
}

/// Buttons side by side, of which one is on. Returns another that was clicked.
pub fn segments<T: PartialEq + Copy>(ui: &mut Ui, current: T, choices: &[(T, &str)]) -> Option<T> {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        let mut picked = None;
        for &(choice, name) in choices {
            picked = picked.or(ui.add(egui::Button::new(name).selected(choice == current)).clicked().then_some(choice));
        }
        picked
    });
    row.inner.filter(|picked| *picked != current)
}

/// A list that drops down. Returns another choice that was clicked.
pub fn list<T: PartialEq + Clone>(ui: &mut Ui, name: &str, current: &T, choices: &[(T, String)]) -> Option<T> {
    let shown = choices.iter().find(|(choice, _)| choice == current).map_or("", |(_, text)| text);
    let (mut picked, width) = (None, ui.available_width().min(220.0));
    let list = egui::ComboBox::from_id_salt(name).width(width).truncate().selected_text(shown).show_ui(ui, |ui| {
        for (index, (choice, text)) in choices.iter().enumerate() {
            super::lists::if_near(ui, index, ui.spacing().interact_size.y, |ui| {
                if ui.selectable_label(choice == current, text).clicked() {
                    picked = Some(choice.clone());
                }
            });
        }
    });
    named(list.response, Role::ComboBox, name);
    picked.filter(|picked| picked != current)
}

/// Each value of an option, as a list shows it.
pub fn choices_of<T: clap::ValueEnum + 'static>() -> impl Iterator<Item = (T, String)> {
    T::value_variants().iter().filter_map(|value| {
        let name = value.to_possible_value()?.get_name().replace('-', " ").replace("uvs", "UVs");
        Some((value.clone(), name[..1].to_uppercase() + &name[1..].replace("color", "colour")))
    })
}

/// A small button that closes or removes something.
pub fn cross(ui: &mut Ui, name: &str) -> bool {
    named(
        ui.add(egui::Button::new(RichText::new("×").size(16.0).line_height(Some(15.0))).frame_when_inactive(false)),
        Role::Button,
        name,
    )
    .on_hover_text(name)
    .clicked()
}

/// Fills a panel, which keeps its width whatever `add` puts in it.
pub fn within(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    let rect = ui.available_rect_before_wrap();
    add(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)));
    ui.advance_cursor_after_rect(rect);
}

/// A dialog of at most `width`, in the middle of the window.
pub fn modal<T>(context: &Context, name: &str, width: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(14.0);
    let modal = egui::Modal::new(egui::Id::unique(name)).frame(frame).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 56.0).max(120.0));
        ui.spacing_mut().item_spacing.y = 6.0;
        add(ui)
    });
    modal.inner
}

/// The first choice of a dialog, which Enter makes too.
pub fn primary(ui: &mut Ui, text: &str) -> Response {
    ui.add(egui::Button::new(RichText::new(text).color(Color32::WHITE)).fill(ACCENT).min_size(BUTTON))
}

pub const BUTTON: egui::Vec2 = vec2(72.0, 24.0);

/// A dialog's row of buttons, at its right. Of several, the first is the primary one. Returns the one clicked.
pub fn buttons(ui: &mut Ui, names: &[&str]) -> Option<usize> {
    let size = vec2(ui.available_width(), BUTTON.y);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        let mut clicked = None;
        for (index, name) in names.iter().enumerate().rev() {
            let is_primary = index == 0 && names.len() > 1;
            let button = if is_primary { primary(ui, name) } else { ui.add(egui::Button::new(*name).min_size(BUTTON)) };
            clicked = clicked.or(button.clicked().then_some(index));
        }
        clicked
    });
    row.inner
}

/// Whether Enter has just gone down for a dialog: a held key confirms nothing, and a control with the focus keeps it.
/// It must be asked before the dialog's controls are added.
pub fn is_confirmed(context: &Context) -> bool {
    let is_enter = |event: &Event| matches!(event, Event::Key { key: Key::Enter, pressed: true, repeat: false, .. });
    let is_free = context.text_edit_focused() || context.memory(|memory| memory.focused().is_none());
    is_free && !egui::Popup::is_any_open(context) && context.input(|input| input.events.iter().any(is_enter))
}

pub fn is_cancelled(context: &Context) -> bool {
    !egui::Popup::is_any_open(context) && context.input(|input| input.key_pressed(Key::Escape))
}

/// A field for one line, across the width. If it `takes_focus`, all is selected, so that typing replaces it.
pub fn text_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str, takes_focus: &mut bool) -> Response {
    let length = text.chars().count();
    let edit = egui::TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).return_key(None);
    let mut field = edit.margin(vec2(6.0, 4.0)).show(ui);
    if *takes_focus && !ui.is_sizing_pass() {
        let all = egui::text::CCursorRange::two(egui::text::CCursor::new(0), egui::text::CCursor::new(length));
        field.state.cursor.set_char_range(Some(all));
        field.state.store(ui.ctx(), field.response.id);
        field.response.request_focus();
        *takes_focus = false;
    }
    named(field.response.response, Role::TextInput, name)
}

/// An opaque copy of `image` for the interface.
pub fn texture(context: &Context, image: &image::RgbaImage) -> egui::TextureHandle {
    let pixels = image.pixels().map(|pixel| Color32::from_rgb(pixel[0], pixel[1], pixel[2])).collect();
    let size = [image.width(), image.height()].map(|side| side as usize);
    context.load_texture("picture", egui::ColorImage::new(size, pixels), egui::TextureOptions::LINEAR)
}

/// A bar that shows work of unknown length.
pub fn activity(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 4.0), Sense::hover());
    let middle = egui::lerp(rect.x_range(), (ui.input(|input| input.time) / 2.0).fract() as f32);
    ui.painter().rect_filled(rect, 2.0, ui.visuals().extreme_bg_color);
    let mover = Rect::from_x_y_ranges(middle - 40.0..=middle + 40.0, rect.y_range());
    ui.painter().rect_filled(mover.intersect(rect), 2.0, HIGHLIGHT);
}

/// One line of `text` from the left of `rect`, shortened to fit. Returns whether it was.
pub fn paint_line(ui: &Ui, rect: Rect, text: &str, size: f32, color: Color32) -> bool {
    let mut job = egui::text::LayoutJob::simple_singleline(text.into(), FontId::proportional(size), color);
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width().max(1.0));
    let galley = ui.painter().layout_job(job);
    let is_elided = galley.elided;
    ui.painter().galley(pos2(rect.left(), rect.center().y - galley.size().y / 2.0), galley, color);
    is_elided
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Folder,
    Disc,
    File,
    Cube,
    Ball,
    Light,
    Eye,
    ShutEye,
}

impl Icon {
    /// Draws it in lines, in the middle of `rect`.
    pub fn paint(self, ui: &Ui, rect: Rect, color: Color32) {
        let radius = rect.size().min_elem() / 2.0;
        let (painter, stroke) = (ui.painter(), Stroke::new((radius / 12.0).max(1.0), color));
        let at = |[x, y]: [f32; 2]| rect.center() + radius * vec2(x, y);
        let line = |points: &[[f32; 2]]| _ = painter.line(points.iter().copied().map(at).collect(), stroke);
        let ring = |size: f32| _ = painter.circle_stroke(rect.center(), size * radius, stroke);
        let lid = |bulge: f32| line(&[-1.0, -0.7, -0.35, 0.0, 0.35, 0.7, 1.0].map(|x| [x, bulge * (1.0 - x * x)]));
        match self {
            Self::Folder => {
                line(&[[0.9, -0.45], [-0.1, -0.45], [-0.3, -0.7], [-0.9, -0.7], [-0.9, 0.7], [0.9, 0.7], [0.9, -0.45]])
            }
            Self::Disc => [0.9, 0.22].into_iter().for_each(ring),
            Self::File => line(&[[0.2, -0.9], [-0.65, -0.9], [-0.65, 0.9], [0.65, 0.9], [0.65, -0.45], [0.2, -0.9]]),
            Self::Cube => {
                line(&[[0.0, 0.0], [-0.8, -0.45], [0.0, -0.9], [0.8, -0.45], [0.8, 0.45], [0.0, 0.9], [0.0, 0.0]]);
                line(&[[0.0, 0.0], [0.8, -0.45]]);
                line(&[[-0.8, -0.45], [-0.8, 0.45], [0.0, 0.9]]);
            }
            Self::Ball => {
                ring(0.85);
                painter.circle_filled(at([-0.28, -0.28]), 0.24 * radius, color);
            }
            Self::Light => {
                ring(0.4);
                for ray in (0..8).map(|step| egui::Vec2::angled(step as f32 * std::f32::consts::FRAC_PI_4)) {
                    line(&[(0.68 * ray).into(), ray.into()]);
                }
            }
            Self::Eye => {
                [-0.6, 0.6].into_iter().for_each(lid);
                painter.circle_filled(rect.center(), 0.3 * radius, color);
            }
            Self::ShutEye => lid(0.5),
        }
    }
}
