//! The camera and the clock.

use glam::{Quat, Vec2, Vec3, vec3};

use crate::options::{Point, ShotSetup};
use crate::scene::{Camera, Rig, Scene, Shot};

/// Radians for each point that the pointer moves.
const TURN_RATE: f32 = 0.006;
/// The point of the vehicle that a riding camera orbits.
const VEHICLE_MIDDLE: Vec3 = vec3(0.0, 0.7, 0.0);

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

    pub fn orbit(&mut self, scene: &Scene, aspect: f32, drag: Vec2) {
        self.change(scene, aspect, true, |camera, pivot| {
            let turn = turn(&camera, drag);
            Camera {
                eye: pivot + turn * (camera.eye - pivot),
                target: pivot + turn * (camera.target - pivot),
                ..camera
            }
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

    /// Moves to `factor` times the distance.
    pub fn zoom(&mut self, scene: &Scene, aspect: f32, factor: f32) {
        self.change(scene, aspect, true, |camera, pivot| Camera {
            eye: pivot + (camera.eye - pivot) * factor,
            target: pivot + (camera.target - pivot) * factor,
            ..camera
        });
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
        match scene.graph.shots.iter().find(|shot| shot.rig == self.shot.rig) {
            Some(shot) => ShotSetup { from: Some(shot.name.clone()), time, ..ShotSetup::default() },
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
