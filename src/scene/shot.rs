//! Named cameras, and how each finds its place in a scene.

use std::borrow::Cow;

use glam::{Vec2, Vec3, Vec3Swizzles};
use wgpu_types::PrimitiveTopology;

use super::{Animator, Camera, Instance, Phase, Route, Scene, SceneGraph};
use crate::diag::{Diagnostic, Result};

/// How a shot places its camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rig {
    Fixed(Camera),
    /// Rides with the vehicle; the camera is given in the vehicle's frame.
    Riding(Camera),
    /// Moves with the node of that index, which has no parent; the camera is given in the node's frame.
    OnNode(usize, Camera),
    /// Stands behind the vehicle, at a place on the route from which nothing hides the sun.
    FacingSun,
    /// Looks `along` a direction at an upright cylinder, from just far enough that a whole orbit stays in view.
    Framing {
        center: Vec3,
        radius: f32,
        half_height: f32,
        along: Vec3,
    },
}

/// A named camera and time.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub name: String,
    pub rig: Rig,
    pub time: f32,
}

impl Shot {
    pub fn new(name: &str, rig: Rig, time: f32) -> Self {
        Self { name: name.into(), rig, time }
    }
}

impl Rig {
    /// The camera at `time`, for a picture of `aspect`.
    pub fn camera(self, scene: &Scene, time: f32, aspect: f32) -> Camera {
        match self {
            Self::Fixed(camera) => camera,
            Self::Riding(camera) => {
                let pose = scene.graph.route.as_ref().map(|route| route.transform(time)).unwrap_or_default();
                Camera {
                    eye: pose.transform_point3(camera.eye),
                    target: pose.transform_point3(camera.target),
                    ..camera
                }
            }
            Self::OnNode(node, camera) => {
                scene.graph.nodes.get(node).map_or(camera, |node| camera.placed(node.animator.transform(time)))
            }
            Self::FacingSun => facing_sun(scene, aspect).0,
            Self::Framing { center, radius, half_height, along } => {
                let camera = Camera::new(center - along, center, 36.0);
                let (down, level) = (along.y.abs(), along.xz().length());
                let sphere = |slope: f32| radius.hypot(half_height) / slope.atan().sin();
                let upright =
                    (half_height * level + radius * down) / camera.slope() + radius * level + half_height * down;
                let distance = upright.min(sphere(camera.slope())).max(sphere(camera.slope() * aspect));
                Camera { eye: center - along * distance * 1.05, ..camera }
            }
        }
    }
}

impl Scene {
    /// The shot called `name`, or else the first. A shot that faces the sun comes back with its place chosen.
    pub fn shot(&self, name: Option<&str>, aspect: f32) -> Result<Shot> {
        let shots = &self.graph.shots;
        let found = shots.iter().find(|shot| name.is_none_or(|name| shot.name.eq_ignore_ascii_case(name)));
        let shot = found.ok_or_else(|| {
            Diagnostic::unknown("shot", name.unwrap_or_default(), shots.iter().map(|shot| &shot.name))
        })?;
        if shot.rig != Rig::FacingSun {
            return Ok(shot.clone());
        }
        let (camera, time) = facing_sun(self, aspect);
        Ok(Shot::new(&shot.name, Rig::Fixed(camera), time))
    }
}

/// A triangle as an upright post: its centre and radius on the ground plan, and its top.
type Post = (Vec2, f32, f32);

fn facing_sun(scene: &Scene, aspect: f32) -> (Camera, f32) {
    let (graph, sun) = (&scene.graph, scene.environment.lighting.sun_direction);
    let bearing = sun.xz().normalize_or(Vec2::Y);
    let behind = -bearing.extend(0.0).xzy();
    let everywhere = graph.visibility.is_none().then(|| posts(graph, Vec3::ZERO));
    // The corona is dimmed by anything within a few degrees of the sun.
    let climb = (sun.y.clamp(-1.0, 1.0).asin() - 3.5_f32.to_radians()).max(0.0).tan();
    let lift = |eye: Vec3| {
        let posts = everywhere.as_ref().map_or_else(|| Cow::Owned(posts(graph, eye)), Cow::Borrowed);
        clear_height(&posts, eye.xz(), bearing, climb).max(eye.y) - eye.y
    };
    let (eye, time) = match &graph.route {
        Some(route) => {
            let mut best = (f32::INFINITY, Vec3::ZERO, 0.0);
            for distance in places_towards(route, bearing) {
                let eye = route.point(distance) + 8.0 * behind + 1.5 * Vec3::Y;
                let lift = lift(eye);
                if lift < best.0 {
                    best = (lift, eye + lift * Vec3::Y, distance / route.speed);
                }
                if lift <= 0.0 {
                    break;
                }
            }
            (best.1, best.2)
        }
        None => {
            let rig = graph.shots.first().map(|shot| shot.rig).filter(|&rig| rig != Rig::FacingSun);
            let framed = rig.map(|rig| rig.camera(scene, 0.0, aspect));
            let eye = framed.map_or(Vec3::ZERO, |camera| camera.target + behind * camera.eye.distance(camera.target));
            (eye + lift(eye) * Vec3::Y, 0.0)
        }
    };
    // A little off centre, so that the flares spread out and more ground shows.
    let right = behind.cross(Vec3::NEG_Y);
    let aim = sun - 0.2 * aspect.min(1.0) * right - 0.15 * right.cross(sun);
    (Camera::new(eye, eye + aim * eye.length().max(1e-3), 68.0), time)
}

impl SceneGraph {
    /// `eye`, raised over whatever stands around it or close by on the way to `target`.
    pub fn above_nearby(&self, eye: Vec3, target: Vec3) -> Vec3 {
        let mut near = posts(self, eye);
        near.retain(|&(center, radius, _)| center.distance(eye.xz()) < radius + 0.25 * eye.distance(target));
        eye.with_y(eye.y.max(4.0 + clear_height(&near, eye.xz(), (target - eye).xz().normalize_or(Vec2::Y), 0.0)))
    }
}

/// Places in the open, starting with those where the road runs most nearly along `bearing`.
fn places_towards(route: &Route, bearing: Vec2) -> Vec<f32> {
    let mut places: Vec<f32> = (0..48).map(|step| route.length() * step as f32 / 48.0).collect();
    let merit = |&distance: &f32| route.heading(distance).xz().dot(bearing) - 4.0 * route.cover_at(distance);
    places.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    places.truncate(16);
    places
}

/// The scenery that a camera at `eye` may see.
fn posts(graph: &SceneGraph, eye: Vec3) -> Vec<Post> {
    let is_scenery = |instance: &Instance| {
        let phases = || graph.materials[instance.material].phases();
        instance.is_static()
            && instance.mesh.topology == PrimitiveTopology::TriangleList
            && phases().any(|phase| !matches!(phase, Phase::Named(_)))
    };
    let all = graph.instances.iter().zip(graph.hidden_from(eye, 0.0));
    let standing = all.filter(|(instance, is_hidden)| !is_hidden && is_scenery(instance));
    let posts = standing.flat_map(|(instance, _)| {
        instance.mesh.indices.chunks_exact(3).map(|triangle| {
            let corners =
                [0, 1, 2].map(|i| instance.transform.transform_point3(instance.mesh.positions[triangle[i] as usize]));
            let center = (corners[0] + corners[1] + corners[2]).xz() / 3.0;
            let radius = corners.iter().map(|corner| corner.xz().distance(center)).fold(0.0, f32::max);
            (center, radius, corners[0].y.max(corners[1].y).max(corners[2].y))
        })
    });
    posts.collect()
}

/// The lowest height at `place` from which a ray along `bearing`, rising by `climb`, passes over every post.
fn clear_height(posts: &[Post], place: Vec2, bearing: Vec2, climb: f32) -> f32 {
    let needed = posts.iter().filter_map(|&(center, radius, top)| {
        let (along, aside) = ((center - place).dot(bearing), (center - place).perp_dot(bearing).abs());
        (along > -radius && aside < radius + 0.08 * along.max(0.0)).then(|| top - (along - radius).max(0.0) * climb)
    });
    needed.fold(f32::NEG_INFINITY, f32::max)
}
