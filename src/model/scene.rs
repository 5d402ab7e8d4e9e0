//! A scene: a stage full of things, an environment that lights them, and the user's material values.

use std::sync::Arc;

use glam::{Mat4, UVec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Bounds, Camera, Environment, Lighting, Mapping, Material, Mesh, Route, Shot};
use crate::params::{Param, Values};

/// The setting that a model or material is shown in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StageKind {
    /// A track, with the model as its vehicle
    Drive,
    /// The model or shape alone, framed, under the sky
    Studio,
    /// A frame-filling quad, unlit and unfogged
    Quad,
}

/// The parts of the picture that the environment draws, in their order. Transparent geometry follows `Sun`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    Sky,
    /// The part of the dome that no cloud reaches.
    LowSky,
    Stars,
    Sun,
    Rain,
    BloomPick,
    BloomAcross,
    BloomDown,
    BloomAdd,
    Corona,
    Gain,
}

impl Effect {
    /// Whether it changes any pixel under `lighting`. A flat background stands in for all that is in the sky.
    pub fn shows(self, lighting: &Lighting, sky: bool) -> bool {
        match self {
            Self::Sky | Self::LowSky => sky,
            Self::Stars => sky && lighting.stars > 0.0,
            Self::Sun => sky && lighting.sun.enabled,
            Self::Rain => sky && lighting.rain > 0.0,
            Self::BloomPick | Self::BloomAcross | Self::BloomDown | Self::BloomAdd => lighting.bloom.amount > 0.0,
            Self::Corona => sky && (lighting.corona.color != Vec3::ZERO || lighting.sun.blur > 0.0),
            Self::Gain => lighting.brightness != 1.0,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// Stands still.
    World,
    /// Follows the route, and takes tunnel light.
    Vehicle,
    /// Part of the vehicle that also rolls about its own X axis.
    Wheel {
        radius: f32,
    },
    Effect(Effect),
}

impl Role {
    pub fn moves(self) -> bool {
        matches!(self, Self::Vehicle | Self::Wheel { .. })
    }
}

/// A mesh in a place, with a material.
#[derive(Clone, Debug)]
pub struct Instance {
    pub mesh: Arc<Mesh>,
    /// An index into the stage's materials.
    pub material: usize,
    /// To the world, or to the vehicle's frame for a part of it.
    pub transform: Mat4,
    /// Holds all that is drawn, before `transform`.
    pub bounds: Bounds,
    pub role: Role,
}

impl Instance {
    pub fn new(mesh: impl Into<Arc<Mesh>>, material: usize, role: Role) -> Self {
        let mesh = mesh.into();
        Self { bounds: mesh.bounds(), mesh, material, transform: Mat4::IDENTITY, role }
    }
}

/// Everything in a scene that an edit of a value leaves alone.
#[derive(Clone, Debug)]
pub struct Stage {
    pub kind: StageKind,
    pub materials: Vec<Material>,
    pub instances: Vec<Instance>,
    pub route: Option<Route>,
    /// The first is the default.
    pub shots: Vec<Shot>,
    /// The region that the shadow map covers, where materials read one.
    pub shadowed: Option<Bounds>,
    /// Metres per unit, for fog.
    pub fog_scale: f32,
}

impl Stage {
    /// The first material whose drawing may never end.
    pub fn material_with_loops(&self) -> Option<&Material> {
        self.materials.iter().find(|material| material.passes.iter().any(|pass| pass.program.loops))
    }

    pub fn new(kind: StageKind) -> Self {
        Self {
            kind,
            materials: Vec::new(),
            instances: Vec::new(),
            route: None,
            shots: Vec::new(),
            shadowed: None,
            fog_scale: 1.0,
        }
    }

    /// Adds a material and returns its index.
    pub fn add_material(&mut self, material: Material) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    /// How the passes of the user's material came about, each once.
    pub fn user_mappings(&self) -> Vec<&Mapping> {
        let mut mappings = Vec::new();
        for mapping in
            self.materials.iter().filter(|material| material.name == "material").flat_map(|material| &material.mappings)
        {
            mappings.extend(Some(mapping).filter(|mapping| !mappings.contains(mapping)));
        }
        mappings
    }

    /// The materials' parameters, each once, and their values.
    pub fn params(&self) -> (Vec<Param>, Values) {
        let (mut params, mut values) = (Vec::new(), Values::new());
        for material in &self.materials {
            for param in material.params.iter().filter(|param| param.name.starts_with(&material.name)) {
                let value = material.values.get(&param.name[material.name.len() + 1..]);
                if let (Some(value), false) = (value, values.contains_key(&param.name)) {
                    values.insert(param.name.clone(), value.clone());
                    params.push(param.clone());
                }
            }
        }
        (params, values)
    }
}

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
    pub stage: Arc<Stage>,
    pub environment: Environment,
    /// Values of the materials' parameters.
    pub values: Values,
    /// A flat colour in place of the sky.
    pub background: Option<Vec3>,
    pub matte: Matte,
}

/// One picture of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    /// Seconds.
    pub time: f32,
    pub size: UVec2,
    /// 1 or 4.
    pub samples: u32,
}

impl View {
    pub fn aspect(&self) -> f32 {
        self.size.x as f32 / self.size.y as f32
    }
}
