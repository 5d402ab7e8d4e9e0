//! Models as their files describe them.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec3, Mat4, Vec3};

use super::Surface;
use crate::scene::{Bounds, Mesh, MeshBuilder};

/// An instance of a mesh in a model, with its surface and transform.
#[derive(Clone, Debug)]
pub struct ModelPart {
    pub mesh: Arc<Mesh>,
    /// An index into the model's surfaces.
    pub surface: usize,
    pub transform: Mat4,
}

/// What a model says of itself if it is a car: it is in metres, and faces +Z.
#[derive(Clone, Debug)]
pub struct Vehicle {
    /// The parts that roll about X, each about its own origin.
    pub wheels: Range<usize>,
    pub wheel_radius: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub surfaces: Vec<Surface>,
    pub parts: Vec<ModelPart>,
    /// The origin of the parts' transforms, in the file's coordinates. See [`Self::origin_for`].
    pub origin: DVec3,
    pub vehicle: Option<Vehicle>,
}

impl Model {
    pub fn single(mesh: MeshBuilder, surface: Surface) -> Self {
        let parts = vec![ModelPart { mesh: mesh.into(), surface: 0, transform: Mat4::IDENTITY }];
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
        }
        Self { origin, ..self }
    }

    /// Every vertex, in the model's space.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.parts
            .iter()
            .flat_map(|part| part.mesh.positions.iter().map(|&position| part.transform.transform_point3(position)))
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
        self.parts.extend(other.parts.into_iter().map(|part| ModelPart { surface: first + part.surface, ..part }));
    }
}
