//! What is in a scene: meshes with their materials, and the nodes that move them.

use std::fmt::Debug;
use std::sync::Arc;

use glam::{Mat4, Vec3};

use super::animation::Motion;
use super::{Bounds, FrameEffect, Light, Mapping, Material, Mesh, MeshBuilder, PlacedFog, Route, Shot};
use crate::params::{Param, Values};

/// Moves a node.
pub trait Animator: Debug + Send + Sync {
    /// From the node to its parent at `time`. It never mirrors.
    fn transform(&self, time: f32) -> Mat4;

    /// How far the node is under cover at `time`, from 0 to 1. With `None` it is as far as its parent.
    fn cover(&self, _time: f32) -> Option<f32> {
        None
    }
}

/// Chooses the instances to draw, in a world that is not meant to be seen all at once.
pub trait Visibility: Debug + Send + Sync {
    /// Sets `is_hidden` for each instance that is left out for a camera at `eye`.
    fn hide(&self, eye: Vec3, time: f32, is_hidden: &mut [bool]);
}

#[derive(Clone, Debug)]
pub struct Node {
    /// The index of an earlier node.
    pub parent: Option<usize>,
    pub animator: Arc<dyn Animator>,
}

/// A mesh in a place, with a material.
#[derive(Clone, Debug)]
pub struct Instance {
    pub mesh: Arc<Mesh>,
    /// An index into the graph's materials.
    pub material: usize,
    /// The node that moves it. With none, and no motion, it is static.
    pub node: Option<usize>,
    /// To its node, or else to the world.
    pub transform: Mat4,
    /// Holds all that is drawn, before `transform`. A sky or a full-screen pass has none, and is never culled.
    pub bounds: Option<Bounds>,
    /// How a clip moves it. The [`Pose`](super::Pose) then has its transform, and any other mesh and bounds.
    pub motion: Option<Box<Motion>>,
    /// In place of the environment's. Its directions are in the space of its node, or else of the world.
    pub light: Option<Arc<Light>>,
}

impl Instance {
    pub fn new(mesh: impl Into<Arc<Mesh>>, material: usize, node: Option<usize>) -> Self {
        let mesh = mesh.into();
        Self { bounds: Some(mesh.bounds()), mesh, material, node, transform: Mat4::IDENTITY, motion: None, light: None }
    }

    /// Whether a node or a clip moves it.
    pub fn moves(&self) -> bool {
        self.node.is_some() || self.motion.is_some()
    }

    /// Whether it is a part of the scenery: it has a place, and stays there.
    pub fn is_static(&self) -> bool {
        !self.moves() && self.bounds.is_some()
    }

    /// At rest.
    pub fn is_mirrored(&self) -> bool {
        self.transform.as_dmat4().determinant() < 0.0
    }
}

/// Everything in a scene that an edit of a value leaves alone.
#[derive(Clone, Debug)]
pub struct SceneGraph {
    pub nodes: Vec<Node>,
    pub materials: Vec<Material>,
    pub instances: Vec<Instance>,
    /// Such as a shadow map that its materials read.
    pub effects: Vec<Arc<dyn FrameEffect>>,
    pub visibility: Option<Arc<dyn Visibility>>,
    pub local_fogs: Vec<PlacedFog>,
    /// The path that riding cameras and the timeline follow.
    pub route: Option<Arc<Route>>,
    /// The first is the default.
    pub shots: Vec<Shot>,
    /// Metres per unit, for fog.
    pub fog_scale: f32,
    /// Whether it is a flat picture from -1 to 1 that fills the frame, with no light or fog, whatever the camera.
    pub is_flat: bool,
}

impl Default for SceneGraph {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            materials: Vec::new(),
            instances: Vec::new(),
            effects: Vec::new(),
            visibility: None,
            local_fogs: Vec::new(),
            route: None,
            shots: Vec::new(),
            fog_scale: 1.0,
            is_flat: false,
        }
    }
}

impl SceneGraph {
    /// Returns its index.
    pub fn add_node(&mut self, parent: Option<usize>, animator: Arc<dyn Animator>) -> usize {
        self.nodes.push(Node { parent, animator });
        self.nodes.len() - 1
    }

    /// Returns its index.
    pub fn add_material(&mut self, material: Material) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    /// For each instance, whether it is left out for a camera at `eye`.
    pub fn hidden_from(&self, eye: Vec3, time: f32) -> Vec<bool> {
        let mut is_hidden = vec![false; self.instances.len()];
        if let Some(visibility) = &self.visibility {
            visibility.hide(eye, time, &mut is_hidden);
        }
        is_hidden
    }

    /// Leaves `instances` undrawn. They keep their indices, by which effects know them.
    pub fn blank(&mut self, instances: impl IntoIterator<Item = usize>) {
        let (mesh, material): (Arc<Mesh>, _) = (MeshBuilder::default().into(), self.add_material(Material::default()));
        for index in instances {
            let instance = &mut self.instances[index];
            (instance.mesh, instance.material, instance.motion) = (Arc::clone(&mesh), material, None);
        }
    }

    pub fn material_of(&self, instance: usize) -> &Material {
        &self.materials[self.instances[instance].material]
    }

    /// The first material whose drawing may never end.
    pub fn material_with_loops(&self) -> Option<&Material> {
        self.materials.iter().find(|material| material.passes.iter().any(|pass| pass.program.info.loops))
    }

    /// How the passes of the user's material came about, each once.
    pub fn user_mappings(&self) -> Vec<&Mapping> {
        let users = self.materials.iter().filter(|material| material.name == Material::USER);
        let mut mappings = Vec::new();
        for mapping in users.flat_map(|material| &material.mappings) {
            if !mappings.contains(&mapping) {
                mappings.push(mapping);
            }
        }
        mappings
    }

    /// The materials' parameters, each once, and their values.
    pub fn params(&self) -> (Vec<Param>, Values) {
        let (mut params, mut values) = (Vec::new(), Values::new());
        for material in &self.materials {
            for param in material.params.iter().filter(|param| param.name.starts_with(&material.name)) {
                if let Some(value) = material.values.get(&param.name[material.name.len() + 1..])
                    && !values.contains_key(&param.name)
                {
                    values.insert(param.name.clone(), value.clone());
                    params.push(param.clone());
                }
            }
        }
        (params, values)
    }
}
