//! A scene: a graph, the environment that lights it, and the values of its materials. It poses itself for a time, and
//! describes the frame that draws it.

use std::sync::{Arc, OnceLock};

use ahash::AHashMap;
use glam::camera::rh;
use glam::{Mat4, UVec2, Vec2, Vec3, vec2};
use wgpu_types::TextureFormat;

use super::animation::{Deformed, Poses};
use super::{
    Bounds, Camera, Environment, Frame, FrameInputs, Load, Mesh, ObjectInputs, Phase, Relight, SceneGraph, Step,
    StepCamera, Target, Tile, VertexColors, View,
};
use crate::params::Values;

/// What a capture's alpha holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matte {
    /// 255.
    Opaque,
    /// How much of the background is hidden. The background must be black.
    Coverage,
    /// That, times the alpha that the shaders wrote. No pass may blend.
    Written,
}

/// Cheap to clone, and to make again after an edit.
#[derive(Clone, Debug)]
pub struct Scene {
    pub graph: Arc<SceneGraph>,
    pub environment: Environment,
    /// Values of the materials' parameters.
    pub values: Values,
    /// A flat colour in place of the sky.
    pub background: Option<Vec3>,
    pub matte: Matte,
    /// For a graph whose light is stored in its vertices.
    pub relight: Option<Relight>,
}

/// Where each instance is at one time, and how it is lit.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// From each node to the world.
    pub nodes: Vec<Mat4>,
    pub objects: Vec<ObjectInputs>,
    /// In the world.
    pub bounds: Vec<Option<Bounds>>,
    /// In each one's own space.
    pub local_bounds: Vec<Option<Bounds>>,
    /// In place of their meshes' own, by instance.
    pub colors: AHashMap<usize, VertexColors>,
    /// Whether the faces of each wind the other way.
    pub is_mirrored: Vec<bool>,
    /// The meshes that a skin or a morph has changed, by instance.
    pub deformed: AHashMap<usize, Deformed>,
    /// The meshes of the emitters that are in view, by instance. [`Frame::emitted`] makes each when it is first read.
    pub emitted: AHashMap<usize, OnceLock<Option<Arc<Mesh>>>>,
    /// What animates a material's values, by material: see [`MaterialAnimator`](super::animation::MaterialAnimator).
    pub factors: AHashMap<usize, Option<Values>>,
}

impl Scene {
    /// The pose for no camera.
    pub fn evaluate(&self, time: f32) -> Pose {
        self.pose(time, None)
    }

    /// With no `view` matrix, billboards are not turned.
    fn pose(&self, time: f32, view: Option<Mat4>) -> Pose {
        let (graph, lighting) = (&*self.graph, &self.environment.lighting);
        let mut nodes: Vec<(Mat4, f32)> = Vec::with_capacity(graph.nodes.len());
        for node in &graph.nodes {
            let (parent, cover) = node.parent.map_or((Mat4::IDENTITY, 0.0), |parent| nodes[parent]);
            nodes.push((parent * node.animator.transform(time), node.animator.cover(time).unwrap_or(cover)));
        }
        let (mut pose, mut skeletons) =
            (Pose { nodes: nodes.iter().map(|node| node.0).collect(), ..Pose::default() }, Poses::at(time));
        for (index, instance) in graph.instances.iter().enumerate() {
            let (mut transform, mut bounds) = (instance.transform, instance.bounds);
            if let Some(motion) = &instance.motion {
                let to_view = view.map(|view| instance.node.map_or(view, |node| view * nodes[node].0));
                let placement = motion.place(skeletons.seen(motion, to_view));
                if let Some(animator) = &motion.material {
                    pose.factors.entry(instance.material).or_insert_with(|| animator.factors(time));
                }
                bounds = motion.emitter.as_ref().map(|emitter| emitter.bounds()).or(bounds);
                transform = Some(placement.transform.as_mat4()).filter(Mat4::is_finite).unwrap_or(transform);
                bounds = placement.deformed.as_ref().map(|deformed| deformed.bounds).or(bounds);
                pose.deformed.extend(placement.deformed.map(|deformed| (index, deformed)));
            }
            let (world, cover, light) = match instance.node.map(|node| nodes[node]) {
                Some((parent, cover)) => (parent * transform, cover, lighting.light.mix(lighting.covered_light, cover)),
                None => (transform, 0.0, lighting.scenery_light),
            };
            let light = match (instance.light.as_deref(), instance.node) {
                (Some(own), Some(node)) => own.turned(nodes[node].0),
                (own, _) => own.copied().unwrap_or(light),
            };
            let is_fogged = !graph.is_flat && (lighting.fog.on_animated || instance.node.is_none());
            pose.objects.push(ObjectInputs {
                world,
                light,
                cover,
                fog_strength: if is_fogged { lighting.fog.strength } else { 0.0 },
                lit: !graph.is_flat,
                has_colors: instance.mesh.colors.is_some(),
            });
            pose.bounds.push(bounds.map(|bounds| bounds.transformed(world)));
            pose.local_bounds.push(bounds);
            pose.is_mirrored.push(transform.as_dmat4().determinant() < 0.0);
        }
        pose
    }

    /// The frame that draws `view`, or one `tile` of it.
    pub fn frame(&self, view: &View, tile: Option<Tile>) -> Frame<'_> {
        let pose = self.pose(view.time, Some(view.camera.view()));
        let mut is_hidden = self.graph.hidden_from(view.camera.eye, view.time);
        for (instance, is_hidden) in self.graph.instances.iter().zip(&mut is_hidden) {
            *is_hidden |= instance.motion.is_some() && pose.factors.get(&instance.material) == Some(&None);
        }
        let shown = pose.bounds.iter().zip(&is_hidden).filter(|(_, is_hidden)| !**is_hidden);
        let inputs = self.inputs(view, shown.filter_map(|(bounds, _)| bounds.as_ref()));
        let part = tile.unwrap_or(Tile { origin: UVec2::ZERO, size: view.size });
        let (picture, depth) = (Target::color(Target::PICTURE, part.size), Target::depth("depth", part.size));
        let mut passes = self.graph.materials.iter().flat_map(|material| &material.passes);
        let has_stencil = passes.any(|pass| pass.state.stencil.is_some());
        let format = if has_stencil { TextureFormat::Depth24PlusStencil8 } else { depth.format };
        let mut targets = vec![picture, Target { format, samples: view.samples, ..depth }];
        let camera = inputs.camera.cropped(part.crop(view.size));
        let mut main = Step {
            label: "scene",
            depth: Some(depth.name),
            load: Load::Clear(self.background.unwrap_or_default()),
            phases: vec![Phase::Opaque, Phase::Transparent],
            ..Step::over(picture.name, camera)
        };
        if view.samples > 1 {
            let multisampled = Target { name: "samples", samples: view.samples, ..picture };
            (main.color, main.resolve) = (Some(multisampled.name), Some(picture.name));
            targets.push(multisampled);
        }
        let (values, ticks, before, after) = (self.environment.values.clone(), Vec::new(), Vec::new(), Vec::new());
        let mut frame = Frame {
            scene: self,
            pose,
            is_hidden,
            inputs,
            values,
            is_draft: view.is_draft,
            is_tile: tile.is_some(),
            targets,
            ticks,
            before,
            main,
            after,
        };
        for effect in self.graph.effects.iter().chain([&self.environment.effect]) {
            effect.add_to(&mut frame);
        }
        super::local_fog::add_to(&mut frame);
        super::backdrop::add_to(&mut frame);
        frame.pose.emitted = emitters_in_view(&frame).into_iter().map(|index| (index, OnceLock::new())).collect();
        frame
    }

    fn inputs<'a>(&self, view: &View, boxes: impl Iterator<Item = &'a Bounds>) -> FrameInputs {
        let is_flat = self.graph.is_flat;
        let camera = if is_flat { Camera::FLAT } else { view.camera };
        let near_far = depth_range(&camera, view.aspect(), boxes);
        let projection = if is_flat {
            rh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, near_far.x, near_far.y)
        } else {
            camera.projection(view.aspect(), near_far.x, near_far.y)
        };
        FrameInputs {
            lighting: self.environment.lighting,
            camera: StepCamera::new(camera.view(), projection),
            eye: camera.eye,
            near_far,
            time: view.time,
            size: view.size.as_vec2(),
            shadow: Mat4::IDENTITY,
            fog_scale: self.graph.fog_scale,
        }
    }
}

fn emitters_in_view(frame: &Frame) -> Vec<usize> {
    let (camera, instances) = (frame.inputs.camera, frame.scene.graph.instances.iter().enumerate());
    let is_seen = |index: usize| {
        !frame.is_hidden[index] && frame.pose.bounds[index].is_none_or(|it| it.visible(camera.view_projection()))
    };
    let motions = instances.filter_map(|(index, it)| Some((index, it.motion.as_deref()?)));
    motions.filter(|&(index, it)| it.emitter.is_some() && is_seen(index)).map(|(index, _)| index).collect()
}

/// Near and far planes that hold all of `boxes`, at any scale.
fn depth_range<'a>(camera: &Camera, aspect: f32, boxes: impl Iterator<Item = &'a Bounds>) -> Vec2 {
    let (mut nearest, mut furthest) = (f32::INFINITY, 0.0_f32);
    for bounds in boxes {
        nearest = nearest.min(bounds.distance(camera.eye));
        furthest = furthest.max((bounds.min - camera.eye).abs().max((bounds.max - camera.eye).abs()).length());
    }
    if !furthest.is_normal() {
        return vec2(0.1, 100.0);
    }
    // A point in the picture's corner is nearer in depth than in distance.
    let corner = (camera.slope() * aspect.hypot(1.0)).atan().cos();
    let corner = if camera.is_orthographic { 0.0 } else { corner };
    vec2((0.9 * nearest * corner).max(2.5e-5 * furthest), 1.1 * furthest)
}
