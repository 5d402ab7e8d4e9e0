//! The picture: showing it, comparing it, and what the pointer and the flying keys do in it.

use std::time::Duration;

use egui::emath::GuiRounding;
use egui::{Align2, Color32, FontId, Key, PointerButton, Pos2, Rect, Response, Ui};
use glam::{UVec2, Vec2, Vec3, vec2, vec3};

use super::app::{Compare, Editor, Tab};
use super::lens::Lens;
use super::pictures::{Reference, Side};
use crate::diag::Result;
use crate::document::Document;
use crate::scene::{Ray, Scene, View};
use crate::verify::Isolated;

/// How near, in points, the pointer must be to take hold of the sun or the wipe.
const GRIP: f32 = 22.0;
/// How far, in points, the pointer may move during a click.
const CLICK_SLACK: f32 = 3.0;
const DOUBLE_CLICK_SECONDS: f64 = 0.5;
const FLICKER_SECONDS: f64 = 0.5;
/// Until nothing has changed for this long, a software adapter draws quick, rough pictures, and a relight is a draft.
const SETTLE_SECONDS: f64 = 0.15;

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    Sun,
    Wipe,
}

pub struct Viewport {
    /// In pixels.
    pub size: UVec2,
    /// The pixel under the pointer, and its colour.
    pub readout: Option<(UVec2, [u8; 4])>,
    /// The share of the width that the reference takes.
    wipe: f32,
    held: Option<Handle>,
    /// Where the primary button went down, while it may still be a click.
    pressed_at: Option<Pos2>,
    is_newly_clicked: bool,
    /// Where and when the last click was, unless it was the second of two.
    last_click: Option<(Pos2, f64)>,
    /// The height that the present drag does not orbit below.
    ground: Option<f32>,
    /// What was last shown, and when that last changed.
    shown: Option<(u64, View)>,
    changed_at: f64,
    /// The stage whose pipelines are all built.
    prepared: std::sync::Weak<crate::scene::SceneGraph>,
}

impl Viewport {
    pub fn new(size: UVec2) -> Self {
        Self {
            size,
            readout: None,
            wipe: 0.5,
            held: None,
            pressed_at: None,
            is_newly_clicked: false,
            last_click: None,
            ground: None,
            shown: None,
            changed_at: f64::NEG_INFINITY,
            prepared: std::sync::Weak::new(),
        }
    }
}

impl Editor {
    pub(super) fn viewport(&mut self, ui: &mut Ui) {
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let response = ui.allocate_rect(rect, egui::Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "picture"));
        self.viewport.size = (vec2(rect.width(), rect.height()) * ui.pixels_per_point())
            .round()
            .as_uvec2()
            .clamp(UVec2::ONE, UVec2::splat(8192));
        if self.session.is_placeholder {
            ui.painter().rect_filled(rect, 0.0, Color32::from_gray(16));
            return self.notices(ui, rect);
        }
        let scene = self.session.document().scene();
        if self.navigation.playing && self.busy.is_none() {
            self.navigation.shot.time += ui.input(|input| input.stable_dt.min(0.25));
            ui.ctx().request_repaint();
        }
        let handle = self.steer(ui, &response, &scene);
        if let Some(point) = self.take_click(&response) {
            self.click(ui, point, rect, &scene);
        }
        if super::input::is_behind(ui.ctx()) {
            // This pass is not shown, but a button must be there at both ends of a click.
            return self.notices(ui, rect);
        }
        let shown = self.show_picture(ui, &response);
        // An original that cannot be drawn is not tried again on every frame.
        self.original &= self.attempt(shown).is_some();
        let traced = self.trace_pixel(ui, rect);
        self.attempt(traced);
        if let Some((handle, at)) = handle {
            ui.ctx().set_cursor_icon(if handle == Handle::Sun {
                egui::CursorIcon::Grab
            } else {
                egui::CursorIcon::ResizeHorizontal
            });
            if handle == Handle::Sun {
                ui.painter_at(rect).circle_stroke(at, GRIP, (2.0, super::controls::CHANGED));
            }
        }
        if self.panels {
            let (lens, painter) = (Lens { rect, camera: self.view().camera }, ui.painter_at(rect));
            self.mark_selection(&painter, &lens, &self.session.document().scene());
            self.mark_route(&painter, &lens);
            if self.tool.is_some() && response.hovered() {
                ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
            }
        }
        self.notices(ui, rect);
    }

    /// The height of the studio's floor, or of the track under the camera or under what it looks at.
    fn ground(&self, scene: &Scene, lens: &Lens) -> Option<f32> {
        let (time, camera) = (self.navigation.shot.time, lens.camera);
        if scene.graph.route.is_none() {
            let (bounds, subject) = (scene.evaluate(time).bounds, self.session.document().outline.subject.clone());
            let shown = subject.filter(|&instance| scene.graph.material_of(instance).is_surface());
            let lowest = shown.filter_map(|instance| Some(bounds[instance]?.min.y)).reduce(f32::min);
            return lowest.filter(|_| scene.background.is_none());
        }
        let under = |origin| Some(scene.pick(Ray { origin, direction: Vec3::NEG_Y }, time, |_| true)?.point.y);
        let above_target = camera.target + 0.01 * camera.eye.distance(camera.target) * Vec3::Y;
        [camera.eye, above_target]
            .into_iter()
            .filter(|_| !self.navigation.is_riding())
            .filter_map(under)
            .reduce(f32::min)
    }

    /// Acts on the pointer and the flying keys. Returns the handle that is held or pointed at, and its place.
    fn steer(&mut self, ui: &Ui, response: &Response, scene: &Scene) -> Option<(Handle, Pos2)> {
        let (rect, aspect) = (response.rect, self.view().aspect());
        let lens = Lens { rect, camera: self.navigation.camera(scene, aspect) };
        let sun = lens
            .project(scene.environment.lighting.sun_direction)
            .filter(|_| scene.background.is_none() && self.tool.is_none());
        let wipe = (self.compare == Compare::Wipe).then(|| egui::lerp(rect.x_range(), self.viewport.wipe));
        let handle_at = |point: Pos2| {
            let on_wipe = wipe.filter(|x| (x - point.x).abs() < GRIP / 2.0).map(|_| (Handle::Wipe, point));
            on_wipe.or(sun.filter(|sun| sun.distance(point) < GRIP).map(|sun| (Handle::Sun, sun)))
        };
        if response.drag_started_by(PointerButton::Primary) {
            self.viewport.held =
                ui.input(|input| input.pointer.press_origin()).and_then(handle_at).map(|(handle, _)| handle);
            self.viewport.ground = self.ground(scene, &lens);
        }
        let drag = vec2(response.drag_delta().x, response.drag_delta().y);
        let (shift, scroll, seconds) =
            ui.input(|input| (input.modifiers.shift, input.smooth_scroll_delta.y, input.stable_dt.min(0.1)));
        let zoom = (-0.003 * scroll).exp() / ui.input(egui::InputState::zoom_delta);
        let pointer = response.interact_pointer_pos().or(response.hover_pos());
        let movable = !scene.graph.is_flat;
        match (self.viewport.held, pointer) {
            _ if drag == Vec2::ZERO => {}
            (Some(Handle::Wipe), Some(point)) => {
                self.viewport.wipe = ((point.x - rect.left()) / rect.width()).clamp(0.0, 1.0)
            }
            (Some(Handle::Sun), Some(point)) => {
                self.move_sun(lens.direction(point).max(vec3(-1.0, 0.01, -1.0)).normalize())
            }
            _ if !movable => {}
            _ if response.dragged_by(PointerButton::Secondary) => self.navigation.look(scene, aspect, drag),
            _ if shift || response.dragged_by(PointerButton::Middle) => {
                self.navigation.pan(scene, aspect, drag / rect.height())
            }
            _ => self.navigation.orbit(scene, aspect, drag, self.viewport.ground),
        }
        if response.dragged_by(PointerButton::Secondary) {
            self.navigation.speed = (self.navigation.speed * (0.004 * scroll).exp()).clamp(0.01, 100.0);
        } else if movable && response.hovered() && zoom != 1.0 {
            self.navigation.zoom(scene, aspect, zoom, pointer.map_or(Vec2::ZERO, |point| lens.tangents(point)));
        }
        let axis = |less, more| {
            ui.input(|input| {
                if input.modifiers.command {
                    0.0
                } else {
                    f32::from(input.key_down(more)) - f32::from(input.key_down(less))
                }
            })
        };
        let flight = vec3(axis(Key::A, Key::D), axis(Key::Q, Key::E), axis(Key::S, Key::W));
        let has_keys = self.dialog.is_none() && self.busy.is_none() && !ui.ctx().text_edit_focused();
        if movable && flight != Vec3::ZERO && has_keys {
            self.navigation.fly(scene, aspect, flight * seconds * if shift { 4.0 } else { 1.0 });
            ui.ctx().request_repaint();
        }
        if !response.dragged() {
            self.viewport.held = None;
        }
        let pointer = pointer?;
        if response.dragged() { self.viewport.held.map(|handle| (handle, pointer)) } else { handle_at(pointer) }
    }

    /// Where the picture was clicked. On a slow frame, egui would count a click as too long a press.
    fn take_click(&mut self, response: &Response) -> Option<Pos2> {
        let (viewport, pointer) = (&mut self.viewport, response.interact_pointer_pos());
        if response.drag_started_by(PointerButton::Primary) {
            viewport.pressed_at = pointer;
        }
        viewport.pressed_at.take_if(|at| pointer.is_some_and(|pointer| pointer.distance(*at) > CLICK_SLACK));
        viewport.pressed_at.take_if(|_| !response.dragged())
    }

    /// A click uses the tool; or else it selects, and traces the user's shader. A second one focuses.
    fn click(&mut self, ui: &Ui, point: Pos2, rect: Rect, scene: &Scene) {
        let (view, now) = (self.view(), ui.input(|input| input.time));
        let lens = Lens { rect, camera: view.camera };
        ui.ctx().request_repaint();
        if let Some(tool) = self.tool {
            return self.use_tool(tool, point, &lens, scene);
        }
        let hit = scene.pick(lens.ray(point), view.time, |_| !scene.graph.is_flat);
        let is_first =
            |(at, then): (Pos2, f64)| at.distance(point) <= 2.0 * CLICK_SLACK && now - then < DOUBLE_CLICK_SECONDS;
        if self.viewport.last_click.take().is_some_and(is_first) {
            return hit.into_iter().for_each(|hit| self.navigation.focus(scene, view.aspect(), hit.point));
        }
        self.viewport.last_click = Some((point, now));
        if !self.panels {
            return;
        }
        self.select_instance(hit.map(|hit| hit.instance));
        if self.traces_clicks() {
            let offset = (point - rect.min) * ui.pixels_per_point() + egui::Vec2::splat(0.25);
            self.source.trace.pixel = Some(vec2(offset.x, offset.y).as_uvec2().min(self.viewport.size - 1));
            (self.tab, self.viewport.is_newly_clicked) = (Tab::Source, true);
        } else if hit.is_some() && self.tab != Tab::Scene {
            self.tab = Tab::Values;
        }
    }

    /// Whether a click shows the shader's values. With several things to select, that needs the source on show.
    fn traces_clicks(&self) -> bool {
        let document = self.session.document();
        let is_simple = document.stage != crate::options::StageKind::Drive && document.outline.subject.len() <= 1;
        !document.programs.is_empty() && (is_simple || self.tab == Tab::Source)
    }

    /// Keeps the values of the chosen pixel up to date, and marks it.
    fn trace_pixel(&mut self, ui: &Ui, rect: Rect) -> Result<()> {
        let (scale, view, is_new) =
            (ui.pixels_per_point(), self.view(), std::mem::take(&mut self.viewport.is_newly_clicked));
        let (document, trace) = (self.session.document(), &mut self.source.trace);
        let Some(pictures) = self.pictures.as_ref().filter(|_| self.panels) else { return Ok(()) };
        let Some(pixel) = trace.pixel.filter(|_| self.tab == Tab::Source) else { return Ok(()) };
        let centre = rect.min + egui::vec2(pixel.x as f32 + 0.5, pixel.y as f32 + 0.5) / scale;
        for stroke in [(3.0, Color32::BLACK), (1.0, Color32::WHITE)] {
            ui.painter_at(rect).circle_stroke(centre, 6.0, stroke);
        }
        // A trace draws the scene again, so it waits for the end of a drag, and for a pause.
        if is_new || !self.navigation.playing && !ui.input(|input| input.pointer.any_down()) {
            let before = trace.revision;
            trace.update(&pictures.renderer, document, self.session.revision(), &view)?;
            if trace.revision != before {
                ui.ctx().request_repaint();
            }
        }
        if is_new {
            self.source.show_trace();
        }
        Ok(())
    }

    /// B and A.
    fn sides(&self, view: &View) -> (Scene, Reference) {
        let (document, against) = (self.session.document(), self.session.against().map(|(_, other)| other));
        if !self.original || self.compare == Compare::Off {
            return (
                document.scene(),
                Reference::Scene(against.map_or_else(|| document.stored_scene(), Document::scene)),
            );
        }
        let isolated = |document: &Document| Isolated::new(&document.scene(), document.programs.clone());
        let original = isolated(document);
        let translation = against.map_or_else(|| original.clone(), |port| original.ported(&isolated(port), view));
        (translation.scene, Reference::Original(original))
    }

    fn show_picture(&mut self, ui: &Ui, response: &Response) -> Result<()> {
        let (rect, full, revision, reference_name) =
            (response.rect, self.view(), self.session.revision(), self.reference_name());
        let (edited, reference) = self.sides(&full);
        let is_original = matches!(reference, Reference::Original(_));
        let edited_name = match self.session.against() {
            _ if !is_original => "edited".into(),
            Some((path, _)) => crate::files::short_name(path),
            None => "its translation".into(),
        };
        let Some(pictures) = &mut self.pictures else { return Ok(()) };
        let (now, dragging) = ui.input(|input| (input.time, input.pointer.any_down()));
        if self.viewport.shown.replace((revision, full)).is_some_and(|before| before != (revision, full)) {
            self.viewport.changed_at = now;
        }
        let software = pictures.renderer.gpu().is_software();
        let is_changing = now - self.viewport.changed_at < SETTLE_SECONDS;
        let (rough, is_draft) = (software && is_changing, is_changing && edited.relight.is_some());
        if rough || is_draft {
            ui.ctx().request_repaint_after(Duration::from_secs_f64(SETTLE_SECONDS));
        }
        let view = View {
            samples: if rough || is_original { 1 } else { full.samples },
            size: if rough && dragging { (full.size + 1) / 2 } else { full.size },
            is_draft,
            ..full
        };

        let split = egui::lerp(rect.x_range(), self.viewport.wipe).round_to_pixels(ui.pixels_per_point());
        let parts = match self.compare {
            Compare::Off => vec![(Side::Edited, rect)],
            Compare::Wipe => vec![(Side::Reference, rect.with_max_x(split)), (Side::Edited, rect.with_min_x(split))],
            Compare::Difference => vec![(Side::Difference, rect)],
            Compare::Flicker => {
                ui.ctx().request_repaint_after(Duration::from_secs_f64(FLICKER_SECONDS - now % FLICKER_SECONDS + 0.02));
                vec![(if now / FLICKER_SECONDS % 2.0 < 1.0 { Side::Reference } else { Side::Edited }, rect)]
            }
        };
        let before = self.viewport.readout.take();
        for (side, part) in parts {
            let (id, texture) =
                pictures.picture(side, (&edited, &reference), revision, &view, view.size != full.size)?;
            let painter = ui.painter().with_clip_rect(part);
            painter.image(id, rect, Rect::from_min_max(Pos2::ZERO, egui::pos2(1.0, 1.0)), Color32::WHITE);
            if let Some(point) = response.hover_pos().filter(|&point| self.panels && part.contains(point)) {
                let share = (point - rect.min + egui::Vec2::splat(0.25 / ui.pixels_per_point())) / rect.size();
                self.viewport.readout = Some(pictures.pixel(&texture, vec2(share.x, share.y))?);
            }
            let (name, corner) = match side {
                Side::Reference => {
                    let by = pictures.drawn_by.iter().filter(|_| is_original).map(|by| format!("\n{by}"));
                    (format!("A: {reference_name}{}", by.collect::<String>()), Align2::LEFT_TOP)
                }
                Side::Edited => (format!("B: {edited_name}"), Align2::RIGHT_TOP),
                Side::Difference => (format!("difference from {reference_name}, brightened"), Align2::LEFT_TOP),
            };
            if self.compare != Compare::Off {
                let text = painter.layout_no_wrap(name, FontId::proportional(14.0), Color32::WHITE);
                let place = corner.align_size_within_rect(text.size(), rect.shrink(12.0));
                painter.rect_filled(place.expand(4.0), 3.0, Color32::from_black_alpha(170));
                painter.galley(place.min, text, Color32::WHITE);
            }
        }
        if self.compare == Compare::Wipe {
            ui.painter_at(rect).vline(split, rect.y_range(), (1.0, Color32::WHITE));
            ui.painter_at(rect).circle(
                egui::pos2(split, rect.center().y),
                6.0,
                Color32::from_black_alpha(170),
                (1.5, Color32::WHITE),
            );
        }
        // The status bar was laid out before this.
        if self.viewport.readout != before {
            ui.ctx().request_repaint();
        }
        // The first picture of a stage goes out before the pipelines that it did not need are built.
        let stage = std::sync::Arc::downgrade(&edited.graph);
        if !self.viewport.prepared.ptr_eq(&stage) && !rough && !is_original && ui.ctx().cumulative_frame_nr() > 0 {
            [full.samples]
                .into_iter()
                .chain(software.then_some(1))
                .for_each(|samples| pictures.renderer.prepare(&edited.frame(&View { samples, ..full }, None)));
            self.viewport.prepared = stage;
        }
        Ok(())
    }
}
