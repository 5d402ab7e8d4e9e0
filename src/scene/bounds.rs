//! Bounding boxes, for culling, sorting and framing.

use glam::{Mat4, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    /// The box around `points`; a point at the origin if there are none.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut points = points.into_iter();
        let first = points.next().unwrap_or_default();
        points.fold(Self { min: first, max: first }, |bounds, point| Self {
            min: bounds.min.min(point),
            max: bounds.max.max(point),
        })
    }

    pub fn center(self) -> Vec3 {
        self.min.midpoint(self.max)
    }

    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// With `margin` more on each side.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }

    pub fn transformed(self, transform: Mat4) -> Self {
        Self::around(self.corners().map(|corner| transform.transform_point3(corner)))
    }

    /// The distance from `point` to the nearest part of the box.
    pub fn distance(self, point: Vec3) -> f32 {
        point.distance(point.max(self.min).min(self.max))
    }

    /// Whether any part of the box may be inside the clip volume of `view_projection`.
    pub fn visible(self, view_projection: Mat4) -> bool {
        let [x, y, z, w] = std::array::from_fn(|row| view_projection.row(row));
        [w + x, w - x, w + y, w - y, z].into_iter().all(|plane| {
            let furthest = Vec3::select(plane.truncate().cmpge(Vec3::ZERO), self.max, self.min);
            plane.dot(furthest.extend(1.0)) >= 0.0
        })
    }
}
