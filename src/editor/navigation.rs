//! The camera and the clock.

use glam::{Quat, Vec2, Vec3, vec3};

use crate::options::{Point, ShotSetup};
use crate::scene::{Bounds, Camera, Rig, Scene, Shot};

/// Radians for each point that the pointer moves.
const TURN_RATE: f32 = 0.006;
/// The point of the vehicle that a riding camera orbits.
const VEHICLE_MIDDLE: Vec3 = vec3(0.0, 0.7, 0.0);
/// How far above the road a riding camera stops.
const CLEARANCE: f32 = 0.15;

pub struct Navigation {
    /// The shot last chosen, with its rig and time as they are now.
    pub shot: Shot,
    pub playing: bool,
    /// Whether the camera has left the shot.
    pub moved: bool,
    /// The flying speed, in multiples of the distance to the target per second.
    pub speed: f32,
}

/// The turn that a drag makes, stopped short of looking straight up or down.
fn turn(camera: &Camera, drag: Vec2) -> Quat {
    let forward = camera.forward();
    let pitch = forward.y.clamp(-1.0, 1.0).asin();
    let right = camera.view().row(0).truncate();
    Quat::from_rotation_y(-drag.x * TURN_RATE)
        * Quat::from_axis_angle(right, (pitch - drag.y * TURN_RATE).clamp(-1.55, 1.55) - pitch)
}

impl Navigation {
    pub fn new(shot: Shot) -> Self {
        Self { shot, playing: false, moved: false, speed: 1.0 }
    }

    pub fn go_to(&mut self, shot: Shot) {
        (self.shot, self.moved) = (shot, false);
    }

    pub fn camera(&self, scene: &Scene, aspect: f32) -> Camera {
        self.shot.rig.camera(scene, self.shot.time, aspect)
    }

    /// Changes the camera. If `ride`, one that follows the vehicle goes on doing so, and turns about it.
    fn change(&mut self, scene: &Scene, aspect: f32, ride: bool, change: impl FnOnce(Camera, Vec3) -> Camera) {
        let (camera, pivot, rig): (_, _, fn(Camera) -> Rig) = match self.shot.rig {
            Rig::Riding(camera) if ride => (camera, Some(VEHICLE_MIDDLE), Rig::Riding),
            _ => (self.camera(scene, aspect), None, Rig::Fixed),
        };
        // A moved camera is one that a scene file can describe.
        let camera = Camera::new(camera.eye, camera.target, camera.fov);
        let changed = change(camera, pivot.unwrap_or(camera.target));
        let distance = changed.eye.distance(changed.target);
        // Stop zooming before `f32` precision runs out.
        if distance > 1e-5 * changed.eye.length() && (1e-12..1e12).contains(&distance) {
            (self.shot.rig, self.moved) = (rig(changed), true);
        }
    }

    pub fn is_riding(&self) -> bool {
        matches!(self.shot.rig, Rig::Riding(_))
    }

    /// It does not sink below the height of the `ground`, or a riding camera below the road.
    pub fn orbit(&mut self, scene: &Scene, aspect: f32, drag: Vec2, ground: Option<f32>) {
        let is_riding = self.is_riding();
        self.change(scene, aspect, true, |camera, pivot| {
            let turned = |share: f32| {
                let turn = turn(&camera, drag * Vec2::new(1.0, share));
                let [eye, target] = [camera.eye, camera.target].map(|point| pivot + turn * (point - pivot));
                Camera { eye, target, ..camera }
            };
            let lowest =
                if is_riding { Some(CLEARANCE) } else { ground.map(|y| y + 0.01 * camera.eye.distance(pivot)) };
            let is_clear = |share: &f32| lowest.is_none_or(|lowest| turned(*share).eye.y >= lowest.min(camera.eye.y));
            turned((1..=64).rev().map(|step| step as f32 / 64.0).find(is_clear).unwrap_or(0.0))
        });
    }

    /// `drag` is in heights of the picture.
    pub fn pan(&mut self, scene: &Scene, aspect: f32, drag: Vec2) {
        self.change(scene, aspect, true, |camera, _| {
            let step = camera.view().transpose().transform_vector3(vec3(-drag.x, drag.y, 0.0))
                * 2.0
                * camera.slope()
                * camera.eye.distance(camera.target);
            Camera { eye: camera.eye + step, target: camera.target + step, ..camera }
        });
    }

    /// Moves to `factor` times the distance, and keeps in its place what shows at these `tangents` from the middle.
    pub fn zoom(&mut self, scene: &Scene, aspect: f32, factor: f32, tangents: Vec2) {
        let is_riding = self.is_riding();
        self.change(scene, aspect, true, |camera, pivot| {
            let aside = camera.view().transpose().transform_vector3(tangents.extend(0.0));
            let center = camera.eye + (pivot - camera.eye).dot(camera.forward()) * (camera.forward() + aside);
            let [eye, target] = [camera.eye, camera.target].map(|point| center + (point - center) * factor);
            let lift = if is_riding { (CLEARANCE.min(camera.eye.y) - eye.y).max(0.0) * Vec3::Y } else { Vec3::ZERO };
            Camera { eye: eye + lift, target: target + lift, ..camera }
        });
    }

    /// Turns to `point`, which it orbits from then on.
    pub fn focus(&mut self, scene: &Scene, aspect: f32, point: Vec3) {
        self.change(scene, aspect, false, |camera, _| Camera { target: point, ..camera });
    }

    /// Looks `along` a direction at `bounds`, from just far enough to see them whole.
    pub fn frame(&mut self, scene: &Scene, aspect: f32, bounds: Bounds, along: Vec3) {
        self.change(scene, aspect, false, |camera, _| {
            let (center, slope) = (bounds.center(), camera.slope() / 1.1);
            let view = Camera::new(center, center + along * bounds.size().length(), camera.fov).view();
            let needed = |seen: Vec3| seen.z + (seen.x.abs() / aspect).max(seen.y.abs()) / slope;
            let distance =
                bounds.corners().map(|corner| needed(view.transform_point3(corner))).into_iter().fold(0.0, f32::max);
            Camera { eye: center - distance * along, target: center, ..camera }
        });
    }

    pub fn set_fov(&mut self, scene: &Scene, aspect: f32, fov: f32) {
        if fov != self.camera(scene, aspect).fov {
            self.change(scene, aspect, true, |camera, _| Camera { fov, ..camera });
        }
    }

    pub fn look(&mut self, scene: &Scene, aspect: f32, drag: Vec2) {
        self.change(scene, aspect, false, |camera, _| Camera {
            target: camera.eye + turn(&camera, 0.5 * drag) * (camera.target - camera.eye),
            ..camera
        });
    }

    /// Flies right, up and forward by `seconds` at the current speed.
    pub fn fly(&mut self, scene: &Scene, aspect: f32, seconds: Vec3) {
        let (speed, on_track) = (self.speed, scene.graph.route.is_some());
        self.change(scene, aspect, false, |camera, _| {
            let pace = speed * if on_track { 25.0 } else { camera.eye.distance(camera.target) };
            let step = pace
                * (seconds.x * camera.view().row(0).truncate() + seconds.y * Vec3::Y + seconds.z * camera.forward());
            Camera { eye: camera.eye + step, target: camera.target + step, ..camera }
        });
    }

    /// The view as a scene file or the command line would say it.
    pub fn describe(&self, scene: &Scene, aspect: f32) -> ShotSetup {
        let (camera, time) = (self.camera(scene, aspect), Some(self.shot.time));
        let is_start = |shot: &&Shot| match (shot.rig, self.shot.rig) {
            (Rig::Riding(start), Rig::Riding(now)) => Camera { fov: now.fov, ..start } == now,
            (start, now) => start == now,
        };
        match scene.graph.shots.iter().find(is_start) {
            Some(shot) => {
                let fov = (shot.rig != self.shot.rig).then_some(camera.fov);
                ShotSetup { from: Some(shot.name.clone()), fov, time, ..ShotSetup::default() }
            }
            None => ShotSetup {
                camera: Some(Point(camera.eye)),
                target: Some(Point(camera.target)),
                fov: Some(camera.fov),
                time,
                ..ShotSetup::default()
            },
        }
    }
}
