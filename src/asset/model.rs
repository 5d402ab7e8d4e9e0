//! Models as their files describe them.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DMat4, DVec3, Mat4, Vec3};

use super::{Attachment, ModelCamera, Playback, Surface};
use crate::diag::{Diagnostic, Result};
use crate::scene::animation::Motion;
use crate::scene::{Bounds, Light, Mesh, MeshBuilder, PlacedFog, PunctualLight};

/// An instance of a mesh in a model, with its surface and transform.
#[derive(Clone, Debug)]
pub struct ModelPart {
    pub mesh: Arc<Mesh>,
    /// An index into the model's surfaces.
    pub surface: usize,
    pub transform: Mat4,
    /// How a clip moves it. `mesh` and `transform` are its rest pose.
    pub motion: Option<Box<Motion>>,
    /// An index into the model's nodes.
    pub node: Option<usize>,
    /// In place of the environment's. Its directions are in the model's space.
    pub light: Option<Arc<Light>>,
}

impl ModelPart {
    /// A part that does not move.
    pub fn new(mesh: impl Into<Arc<Mesh>>, surface: usize, transform: Mat4) -> Self {
        Self { mesh: mesh.into(), surface, transform, motion: None, node: None, light: None }
    }

    /// The same part, and then `transform`.
    pub fn placed(&self, transform: Mat4) -> Self {
        Self {
            transform: transform * self.transform,
            motion: self.motion.as_ref().map(|motion| Motion::clone(motion).then(transform.as_dmat4()).into()),
            ..self.clone()
        }
    }

    /// Its motion, if a clip plays that cameras must leave room for.
    pub(super) fn framed_motion(&self) -> Option<&Motion> {
        self.motion.as_deref().filter(|motion| motion.clip.is_some() && !motion.skeleton.is_scenery)
    }
}

/// A named place in a model's hierarchy, for lists and for `--hide`. The parts have their transforms.
#[derive(Clone, Debug)]
pub struct ModelNode {
    pub name: String,
    /// The index of an earlier node.
    pub parent: Option<usize>,
    pub light: Option<NodeLight>,
}

#[derive(Clone, Debug)]
pub enum NodeLight {
    /// An index into the model's lights.
    Punctual(usize),
    /// A light of the model's setting, by the group of its parameters. One of them is its `color`.
    Group(String),
}

/// What a model says of itself if it is a car: it is in metres, and faces +Z.
#[derive(Clone, Debug)]
pub struct Vehicle {
    /// The parts that roll about X, each about its own origin.
    pub wheels: Range<usize>,
    pub wheel_radius: f32,
}

/// Other materials for some of a model's parts.
#[derive(Clone, Debug)]
pub struct MaterialVariant {
    pub name: String,
    /// Each a part's index and a surface's.
    pub surfaces: Vec<(usize, usize)>,
}

impl MaterialVariant {
    /// The name of a variant that its format chooses as it reads.
    pub fn named(name: String) -> Self {
        Self { name, surfaces: Vec::new() }
    }

    /// The index of the variant with that name, in any letter case, or else with that number.
    pub fn find(variants: &[Self], wanted: &str) -> Option<usize> {
        let named = variants.iter().position(|variant| variant.name.eq_ignore_ascii_case(wanted));
        named.or_else(|| wanted.parse().ok().filter(|&number| number < variants.len()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub surfaces: Vec<Surface>,
    pub parts: Vec<ModelPart>,
    /// Empty where the file has no hierarchy.
    pub nodes: Vec<ModelNode>,
    /// Empty until [`Self::play`].
    pub playback: Playback,
    /// The outermost points that the playing parts come to.
    pub reach: Vec<Vec3>,
    /// The origin of the parts' transforms, in the file's coordinates. See [`Self::origin_for`].
    pub origin: DVec3,
    pub vehicle: Option<Vehicle>,
    pub lights: Vec<(PunctualLight, Attachment)>,
    pub cameras: Vec<(ModelCamera, Attachment)>,
    pub variants: Vec<MaterialVariant>,
    pub fogs: Vec<PlacedFog>,
    /// The names of its file's scenes, of which it is one.
    pub scenes: Vec<String>,
    /// Its file's own light, sky and cameras, as its material language knows them. With these it may have no parts.
    pub setting: Option<Arc<dyn Any + Send + Sync>>,
    /// The file that can store each parameter of its setting, by name; and those of each material, by their group.
    pub homes: BTreeMap<String, PathBuf>,
}

impl Model {
    pub fn single(mesh: MeshBuilder, surface: Surface) -> Self {
        let parts = vec![ModelPart::new(mesh, 0, Mat4::IDENTITY)];
        Self { surfaces: vec![surface], parts, ..Self::default() }
    }

    /// The centre of `points` if they are so far from zero, relative to their extent, that `f32` would lose precision;
    /// else zero.
    pub fn origin_for(points: impl Iterator<Item = DVec3>) -> DVec3 {
        const FAR: f64 = 1000.0;
        let (min, max) =
            points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)));
        let (center, extent) = (min.midpoint(max), (max - min).max_element());
        // Camera positions are `f32`, and such an origin can be subtracted from them exactly.
        if extent > 0.0 && center.abs().max_element() > FAR * extent {
            center.as_vec3().as_dvec3()
        } else {
            DVec3::ZERO
        }
    }

    /// The same model, with [`Self::origin`] folded into the parts' transforms.
    pub fn in_file_coordinates(self) -> Self {
        self.counting_from(DVec3::ZERO)
    }

    fn counting_from(mut self, origin: DVec3) -> Self {
        let shift = (self.origin - origin).extend(0.0);
        for part in &mut self.parts {
            part.transform.w_axis = (part.transform.w_axis.as_dvec4() + shift).as_vec4();
            part.motion = part.motion.take().map(|it| it.then(DMat4::from_translation(shift.truncate())).into());
        }
        self.fogs.iter_mut().for_each(|fog| fog.transform.w_axis += shift.as_vec4());
        self.reach.iter_mut().for_each(|point| *point += shift.truncate().as_vec3());
        self.attachments()
            .for_each(|attachment| *attachment = attachment.then(DMat4::from_translation(shift.truncate())));
        Self { origin, ..self }
    }

    /// Gives the parts the materials of the variant that `wanted` names.
    pub fn choose_variant(&mut self, wanted: &str) -> Result<()> {
        let chosen = MaterialVariant::find(&self.variants, wanted).map(|index| &self.variants[index]);
        let chosen = chosen.ok_or_else(|| match self.variants.is_empty() {
            true => Diagnostic::error("--variant has no model with material variants to choose from"),
            false => Diagnostic::unknown("variant", wanted, self.variants.iter().map(|variant| &variant.name)),
        })?;
        // Joined models may each have one of that name.
        for variant in self.variants.iter().filter(|variant| variant.name == chosen.name) {
            variant.surfaces.iter().for_each(|&(part, surface)| self.parts[part].surface = surface);
        }
        Ok(())
    }

    /// Where its lights and cameras are.
    pub(super) fn attachments(&mut self) -> impl Iterator<Item = &mut Attachment> {
        self.lights
            .iter_mut()
            .map(|(_, attachment)| attachment)
            .chain(self.cameras.iter_mut().map(|(_, attachment)| attachment))
    }

    /// Points in the model's space that span it over its whole clip: every vertex that stays, and the [`Self::reach`].
    /// A user interface counts only if there is nothing else.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        let is_overlay = |part: &ModelPart| {
            self.surfaces.get(part.surface).and_then(|it| it.native.as_ref()).is_some_and(|it| it.is_overlay())
        };
        let is_flat = self.parts.iter().all(is_overlay);
        let still = self.parts.iter().filter(|part| part.framed_motion().is_none());
        still
            .filter(move |part| is_flat || !is_overlay(part))
            .flat_map(|part| part.mesh.positions.iter().map(|&position| part.transform.transform_point3(position)))
            .chain(self.reach.iter().copied())
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points())
    }

    /// Adds `other` in the same space.
    pub fn join(&mut self, other: Self) {
        if self.parts.is_empty() {
            (self.origin, self.vehicle) = (other.origin, other.vehicle.clone());
        }
        let (first, other) = (self.surfaces.len(), other.counting_from(self.origin));
        self.surfaces.extend(other.surfaces);
        self.scenes.extend(other.scenes);
        let (first_node, first_light) = (self.nodes.len(), self.lights.len());
        self.nodes.extend(other.nodes.into_iter().map(|node| ModelNode {
            parent: node.parent.map(|parent| first_node + parent),
            light: match node.light {
                Some(NodeLight::Punctual(light)) => Some(NodeLight::Punctual(first_light + light)),
                other => other,
            },
            name: node.name,
        }));
        self.fogs.extend(other.fogs);
        if self.setting.is_none() {
            (self.setting, self.homes) = (other.setting, other.homes);
        }
        self.lights.extend(other.lights);
        self.cameras.extend(other.cameras);
        for MaterialVariant { name, surfaces } in other.variants {
            let surfaces = surfaces.into_iter().map(|(part, surface)| (self.parts.len() + part, first + surface));
            self.variants.push(MaterialVariant { name, surfaces: surfaces.collect() });
        }
        self.parts.extend(other.parts.into_iter().map(|part| ModelPart {
            surface: first + part.surface,
            node: part.node.map(|node| first_node + node),
            ..part
        }));
    }
}
