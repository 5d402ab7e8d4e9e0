//! A frame as plain data: the targets that it needs, and the steps that draw into them, in order.

use std::fmt::Debug;
use std::sync::Arc;

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles, vec4};
use wgpu_types::TextureFormat;

use super::{Camera, FrameInputs, Instance, Mesh, Pose, Scene, SceneGraph};
use crate::params::Values;

/// One picture of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    /// Seconds.
    pub time: f32,
    pub size: UVec2,
    /// 1 or 4.
    pub samples: u32,
    /// Whether it may be inexact to be quick, as during a drag.
    pub is_draft: bool,
}

impl View {
    pub fn aspect(&self) -> f32 {
        self.size.x as f32 / self.size.y as f32
    }
}

/// A part of a picture, in pixels from its top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub origin: UVec2,
    pub size: UVec2,
}

impl Tile {
    /// Scale and offset from the device coordinates of a picture of `size` to the tile's.
    pub fn crop(self, size: UVec2) -> Vec4 {
        let scale = size.as_vec2() / self.size.as_vec2();
        let offset = (size.as_vec2() - 2.0 * self.origin.as_vec2()) / self.size.as_vec2() - Vec2::ONE;
        vec4(scale.x, scale.y, offset.x, -offset.y)
    }
}

/// A group of passes that a step draws together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Sorted from near to far.
    Opaque,
    /// Reads the [backdrop](super::backdrop). Sorted from far to near.
    Transmissive,
    /// Sorted from far to near.
    Transparent,
    /// Not sorted. Only the effect that knows the name has it drawn.
    Named(&'static str),
    /// The step's own [`list`](Step::list), which its effect has culled and sorted.
    Listed,
}

/// A texture that steps draw into. It keeps its content from frame to frame, while its description stays the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub name: &'static str,
    /// `None` keeps the size, and so the content, that the last frame left.
    pub size: Option<UVec2>,
    pub format: TextureFormat,
    pub samples: u32,
    /// Whether textures read it as a cube. It is drawn as a column of six faces.
    pub is_cube: bool,
    /// Whether textures read it with mipmaps, which are made after each step that draws into it.
    pub has_mipmaps: bool,
    /// Whether textures read its sRGB values as linear light.
    pub is_srgb: bool,
}

impl Target {
    /// The target that holds the finished picture.
    pub const PICTURE: &str = "picture";
    /// Not an sRGB format, so that blending works on the values that programs write.
    pub const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
    pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

    pub fn color(name: &'static str, size: UVec2) -> Self {
        Self {
            name,
            size: Some(size),
            format: Self::COLOR_FORMAT,
            samples: 1,
            is_cube: false,
            has_mipmaps: false,
            is_srgb: false,
        }
    }

    pub fn depth(name: &'static str, size: UVec2) -> Self {
        Self { format: Self::DEPTH_FORMAT, ..Self::color(name, size) }
    }
}

/// The matrices that a step draws with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepCamera {
    pub view: Mat4,
    /// Includes the crop.
    pub projection: Mat4,
    /// Scale and offset from the whole picture's device coordinates to the target's.
    pub crop: Vec4,
}

impl StepCamera {
    pub fn new(view: Mat4, projection: Mat4) -> Self {
        Self { view, projection, crop: vec4(1.0, 1.0, 0.0, 0.0) }
    }

    /// The camera for the part of its picture that `crop` scales and moves to fill the target.
    pub fn cropped(self, crop: Vec4) -> Self {
        let zoom = Mat4::from_translation(crop.zw().extend(0.0)) * Mat4::from_scale(crop.xy().extend(1.0));
        Self { projection: zoom * self.projection, crop, ..self }
    }

    pub fn view_projection(&self) -> Mat4 {
        self.projection * self.view
    }
}

/// What a step does with its colour target before it draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Load {
    Keep,
    Clear(Vec3),
    /// Zero in all four channels.
    Transparent,
}

/// Which instances a step draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawn {
    All,
    /// Those that do not move. The step is skipped while they and its camera stay the same.
    Static,
    /// Those that are on a node.
    Moving,
}

impl Drawn {
    /// All, in a step that is skipped whenever it can be.
    pub fn all_of(graph: &SceneGraph) -> Self {
        if graph.instances.iter().all(|instance| Self::Static.includes(instance)) { Self::Static } else { Self::All }
    }

    pub fn includes(self, instance: &Instance) -> bool {
        match self {
            Self::All => true,
            Self::Static => !instance.moves(),
            Self::Moving => instance.node.is_some(),
        }
    }
}

/// One render pass. Its targets are given by name.
#[derive(Clone, Debug)]
pub struct Step {
    pub label: &'static str,
    pub camera: StepCamera,
    /// With none, the step is skipped.
    pub phases: Vec<Phase>,
    /// Those that another view or an edit may add, so that their pipelines can be built ahead.
    pub idle_phases: Vec<Phase>,
    /// A step with no colour target reads no target either.
    pub color: Option<&'static str>,
    /// The colour targets from location 1 on, in the format of the first.
    pub more_colors: &'static [&'static str],
    /// Where a multisampled colour target is resolved to.
    pub resolve: Option<&'static str>,
    pub depth: Option<&'static str>,
    pub load: Load,
    pub drawn: Drawn,
    /// Whether it culls no faces, whatever the passes say.
    pub is_two_sided: bool,
    /// An sRGB target that reads as this step's result from now on.
    pub copy_to: Option<&'static str>,
    /// The part of its target that it draws in, if not all.
    pub scissor: Option<Tile>,
    /// Whether depth and stencil stay as the step before left them. Else they are cleared.
    pub keeps_depth: bool,
    /// For [`Phase::Listed`]: an instance and a pass of its material, each by its index.
    pub list: Vec<(usize, usize)>,
    /// For [`Source::Frame`](super::Source::Frame), ahead of the frame's. Only a step with depth may have any.
    pub values: Values,
}

impl Step {
    /// Draws over what a colour target holds, with no depth. It has no phases yet.
    pub fn over(target: &'static str, camera: StepCamera) -> Self {
        Self {
            label: target,
            camera,
            phases: Vec::new(),
            idle_phases: Vec::new(),
            color: Some(target),
            more_colors: &[],
            resolve: None,
            depth: None,
            load: Load::Keep,
            drawn: Drawn::All,
            is_two_sided: false,
            copy_to: None,
            scissor: None,
            keeps_depth: false,
            list: Vec::new(),
            values: Values::new(),
        }
    }

    /// It has no phases yet.
    pub fn depth_only(target: &'static str, camera: StepCamera) -> Self {
        Self { color: None, depth: Some(target), ..Self::over(target, camera) }
    }

    /// Adds `phase` to the end of its phases if it `is_on`, and else to the idle ones.
    pub fn add(&mut self, phase: Phase, is_on: bool) {
        if is_on { &mut self.phases } else { &mut self.idle_phases }.push(phase);
    }
}

/// Content that needs targets and steps of its own, as shadows and bloom do.
pub trait FrameEffect: Debug + Send + Sync {
    fn add_to(&self, frame: &mut Frame);
}

/// All that the renderer needs for one picture, or for one tile of it.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    pub scene: &'a Scene,
    pub pose: Pose,
    /// By instance. No step draws those that are.
    pub is_hidden: Vec<bool>,
    /// Their camera is that of the whole picture. Each step puts its own in its place.
    pub inputs: FrameInputs,
    /// For the uniforms whose material has no value of their name.
    pub values: Values,
    pub is_draft: bool,
    /// Whether it is only a tile. An effect that spreads across tiles must keep what the last whole picture left.
    pub is_tile: bool,
    pub targets: Vec<Target>,
    /// Steps with feedback. Their targets start at zero, and hold the result of running them once for each tick from
    /// time 0 to the frame's own, so that a frame does not depend on which were drawn before it.
    pub ticks: Vec<Step>,
    /// The steps whose targets the main step reads.
    pub before: Vec<Step>,
    /// Draws the scene into [`Target::PICTURE`].
    pub main: Step,
    /// Glass, and post-processing.
    pub after: Vec<Step>,
}

impl Frame<'_> {
    /// Ticks a second.
    pub const TICK_RATE: f32 = 60.0;

    /// Those that run once.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.before.iter().chain([&self.main]).chain(&self.after)
    }

    /// Whether a program reads a target that is as large as the picture, as glass does, or one with feedback.
    pub fn reads_whole_picture(&self) -> bool {
        let own = [self.main.color, self.main.resolve, self.main.depth];
        let is_copy = |it: &Target| it.size == Some(self.inputs.size.as_uvec2()) && !own.contains(&Some(it.name));
        self.targets.iter().any(is_copy) || !self.ticks.is_empty()
    }

    /// An instance's mesh, in the frame's pose.
    pub fn mesh(&self, instance: usize) -> &Arc<Mesh> {
        self.pose.deformed.get(&instance).map_or_else(|| self.undeformed_mesh(instance), |deformed| &deformed.mesh)
    }

    /// It has the indices of [`Self::mesh`], and the streams that no deformer changes.
    pub fn undeformed_mesh(&self, instance: usize) -> &Arc<Mesh> {
        self.emitted(instance).unwrap_or(&self.scene.graph.instances[instance].mesh)
    }

    /// The mesh of an emitter that is in view.
    pub fn emitted(&self, instance: usize) -> Option<&Arc<Mesh>> {
        let make = || {
            let to_view = self.inputs.camera.view * self.pose.objects[instance].world;
            Some(self.scene.graph.instances[instance].motion.as_ref()?.emitted(self.inputs.time, to_view)?.into())
        };
        self.pose.emitted.get(&instance)?.get_or_init(make).as_ref()
    }

    pub fn inputs_for(&self, step: &Step) -> FrameInputs {
        FrameInputs { camera: step.camera, ..self.inputs }
    }

    /// The camera for the part of its target that `step` draws in.
    pub fn culling_camera(&self, step: &Step) -> StepCamera {
        step.scissor.map_or(step.camera, |part| step.camera.cropped(part.crop(self.inputs.size.as_uvec2())))
    }

    /// Has the main step draw those of `phases` that are on, behind all else. A flat background replaces them.
    pub fn add_background(&mut self, phases: impl IntoIterator<Item = (Phase, bool)>) {
        let opaque = self.main.phases.iter().take_while(|&&phase| phase == Phase::Opaque).count();
        let in_front = self.main.phases.split_off(opaque);
        for (phase, is_on) in phases {
            self.main.add(phase, is_on && self.scene.background.is_none());
        }
        self.main.phases.extend(in_front);
    }

    /// Changes the colour behind the scene.
    pub fn clear_to(&mut self, color: Vec3) {
        let depth = self.main.depth;
        let redraws = self.after.iter_mut().filter(|step| step.depth == depth && step.load != Load::Keep);
        for step in redraws.chain([&mut self.main]) {
            step.load = Load::Clear(color);
        }
    }
}
