//! Drawing a route and tunnels on the user's own track, by clicks in the picture.

use egui::{Color32, Painter, Pos2, Ui};
use glam::{Mat4, Quat, Vec3, Vec3Swizzles, vec3};

use super::controls::CHANGED;
use super::lens::Lens;
use super::{Editor, widgets};
use crate::options::{Point, Tunnel};
use crate::scene::{Bounds, Route, Scene};
use crate::stages::Outline;

/// How near, in points, a click must be to the route's start to close the loop.
const SNAP: f32 = 10.0;
/// The width and the height of a new tunnel, which holds two lanes and a lorry.
const BORE: [f32; 2] = [12.0, 8.0];

/// Each holds its first point, which is nothing until it has a second.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Route(Option<Vec3>),
    Tunnel(Option<Vec3>),
}

impl Tool {
    pub fn hint(self) -> &'static str {
        match self {
            Self::Route(_) => "Click along the road. A click on the first point closes the loop.",
            Self::Tunnel(None) => "Click the road where the tunnel begins.",
            Self::Tunnel(Some(_)) => "Click the road where it ends.",
        }
    }
}

/// To the millimetre, so that a scene file stays readable.
fn rounded(point: Vec3) -> Point {
    Point((point * 1000.0).round() / 1000.0)
}

fn tunnel_between(from: Vec3, to: Vec3) -> Tunnel {
    let (run, height) = ((to - from).xz(), BORE[1] + (to.y - from.y).abs());
    Tunnel {
        // Its floor is a metre under the road.
        center: rounded(from.midpoint(to).with_y(from.y.min(to.y) - 1.0 + height / 2.0)),
        size: rounded(vec3(BORE[0], height, run.length().max(1.0))),
        yaw: (run.x.atan2(run.y).to_degrees() * 10.0).round() / 10.0,
    }
}

impl Editor {
    /// The scene panel's part for the route.
    pub(super) fn route_section(&mut self, ui: &mut Ui) {
        let track = self.session.document().setup.scene.track.clone();
        if track.model.is_none() || self.session.document().graph().route.is_none() {
            self.tool = None;
            return;
        }
        widgets::heading(ui, "Route", |ui| {
            if !track.route.is_empty() && widgets::cross(ui, "Clear the route") {
                self.change(|setup| setup.scene.track.route.clear());
            }
            ui.weak(if track.route.is_empty() {
                "straight through".into()
            } else {
                format!("{} points", track.route.len())
            });
        });
        ui.horizontal(|ui| {
            for (tool, name) in [(Tool::Route(None), "Draw route"), (Tool::Tunnel(None), "Add tunnel")] {
                let is_on = self.tool.is_some_and(|it| std::mem::discriminant(&it) == std::mem::discriminant(&tool));
                if ui.add(egui::Button::new(name).selected(is_on)).clicked() {
                    if is_on { self.put_down() } else { self.take_up(tool) }
                }
            }
        });
        let speeds = [5.0, 10.0, 15.0, Route::USUAL_SPEED, 35.0, 50.0, 75.0];
        let speed = track.speed.unwrap_or(Route::USUAL_SPEED);
        let speeds = speeds.into_iter().chain(Some(speed).filter(|speed| !speeds.contains(speed)));
        let speeds = Vec::from_iter(speeds.map(|speed| (speed, format!("{speed} m/s"))));
        if let Some(speed) = widgets::field(ui, "Speed", 76.0, |ui| widgets::list(ui, "track speed", &speed, &speeds)) {
            self.change(move |setup| setup.scene.track.speed = Some(speed));
        }
        for (index, tunnel) in track.tunnels.iter().enumerate() {
            widgets::field(ui, &format!("Tunnel {}", index + 1), 76.0, |ui| {
                ui.weak(format!("{:.0} m", tunnel.size.0.z));
                if widgets::cross(ui, &format!("Remove tunnel {}", index + 1)) {
                    self.change(move |setup| _ = setup.scene.track.tunnels.remove(index));
                }
            });
        }
    }

    /// Which instances are the track's.
    fn track_parts(&self) -> Vec<bool> {
        let document = self.session.document();
        let (outline, mut is_track) = (&document.outline, vec![true; document.graph().instances.len()]);
        let vehicle = outline.items.iter().rposition(|item| item.name == Outline::VEHICLE && item.parent.is_none());
        vehicle.into_iter().flat_map(|item| outline.instances_of(item)).for_each(|index| is_track[index] = false);
        is_track
    }

    /// A camera that rides with the vehicle would jump at each click, so it goes over the track.
    fn take_up(&mut self, tool: Tool) {
        (self.tool, self.selection) = (Some(tool), None);
        let (scene, is_track) = (self.session.document().scene(), self.track_parts());
        if !self.navigation.moved || self.navigation.is_riding() {
            let boxes = scene
                .evaluate(0.0)
                .bounds
                .into_iter()
                .zip(is_track)
                .filter_map(|(it, is_track)| it.filter(|_| is_track));
            let bounds = Bounds::around(boxes.flat_map(|bounds| [bounds.min, bounds.max]));
            (self.navigation.playing, self.is_over_track) = (false, true);
            self.navigation.frame(&scene, self.view().aspect(), bounds, vec3(0.0, -1.0, -0.3).normalize());
        }
    }

    /// A camera that went over the track for the tool goes back to its shot.
    pub(super) fn put_down(&mut self) {
        self.tool = None;
        if std::mem::take(&mut self.is_over_track) {
            self.reset_camera();
        }
    }

    pub(super) fn use_tool(&mut self, tool: Tool, at: Pos2, lens: &Lens, scene: &Scene) {
        let (route, is_track) = (&self.session.document().setup.scene.track.route, self.track_parts());
        let is_at_start = |start: &&Point| lens.place(start.0).is_some_and(|place| place.distance(at) < SNAP);
        if let (Tool::Route(_), Some(&start)) = (tool, route.first().filter(is_at_start).filter(|_| route.len() > 2)) {
            self.put_down();
            return self.change(move |setup| setup.scene.track.route.push(start));
        }
        let Some(hit) = scene.pick(lens.ray(at), self.navigation.shot.time, |instance| is_track[instance]) else {
            return self.say("that click missed the track");
        };
        match tool {
            Tool::Route(None) if route.is_empty() => self.tool = Some(Tool::Route(Some(hit.point))),
            Tool::Route(first) => {
                self.tool = Some(Tool::Route(None));
                self.change(move |setup| {
                    let route = &mut setup.scene.track.route;
                    // A loop stays one: the point goes in before its end.
                    let end = route.len() - usize::from(route.len() > 2 && route.first() == route.last());
                    route.splice(end..end, first.into_iter().chain([hit.point]).map(rounded));
                });
            }
            Tool::Tunnel(None) => self.tool = Some(Tool::Tunnel(Some(hit.point))),
            Tool::Tunnel(Some(from)) => {
                self.tool = Some(Tool::Tunnel(None));
                self.change(move |setup| setup.scene.track.tunnels.push(tunnel_between(from, hit.point)));
            }
        }
    }

    pub(super) fn mark_route(&self, painter: &Painter, lens: &Lens) {
        let Some(Tool::Route(first) | Tool::Tunnel(first)) = self.tool else { return };
        let track = &self.session.document().setup.scene.track;
        for Tunnel { center, size, yaw } in &track.tunnels {
            let place =
                Mat4::from_scale_rotation_translation(size.0, Quat::from_rotation_y(yaw.to_radians()), center.0);
            let unit = Bounds { min: Vec3::splat(-0.5), max: Vec3::splat(0.5) };
            lens.cage(painter, unit.corners().map(|corner| place.transform_point3(corner)), 0.5, CHANGED);
        }
        track.route.windows(2).for_each(|pair| lens.line(painter, [pair[0].0, pair[1].0], widgets::HIGHLIGHT));
        for (index, point) in track.route.iter().map(|point| point.0).chain(first).enumerate() {
            let (radius, fill) = if index == 0 { (6.0, Color32::WHITE) } else { (4.0, widgets::HIGHLIGHT) };
            lens.place(point).map(|at| painter.circle(at, radius, fill, (1.0, Color32::BLACK)));
        }
    }
}
