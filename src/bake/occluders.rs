//! The triangles that cast shadows, and rays against them.

use std::sync::Arc;
use std::time::Duration;

use glam::{Vec2, Vec3};
use image::RgbaImage;
use obvhs::BvhBuildParams;
use obvhs::cwbvh::CwBvh;
use obvhs::cwbvh::builder::build_cwbvh;
use obvhs::ray::{Ray, RayHit};
use obvhs::triangle::Triangle;

/// Nothing further from the origin than this casts a shadow or lies in one, so that no sum overflows.
const MAX_COORDINATE: f32 = 1e6;

/// A texture that lets light through where its alpha is no more than `threshold`.
#[derive(Clone, Debug)]
pub struct Cutout {
    pub image: Arc<RgbaImage>,
    pub threshold: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Occluder {
    /// Counter-clockwise, seen from the front.
    pub corners: [Vec3; 3],
    pub is_two_sided: bool,
    /// The index of its [`Cutout`], and each corner's texture coordinates.
    pub cutout: Option<(u32, [Vec2; 3])>,
}

pub(super) struct Hit {
    pub distance: f32,
    /// Whether the ray met the back of a one-sided surface, and so began inside something.
    pub is_back: bool,
}

pub struct Occluders {
    bvh: CwBvh,
    /// In the order of the hierarchy's leaves.
    triangles: Vec<Occluder>,
    cutouts: Vec<Cutout>,
}

fn is_in_reach(point: Vec3) -> bool {
    point.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all()
}

impl Occluder {
    fn triangle(&self) -> Triangle {
        let [v0, v1, v2] = self.corners.map(Into::into);
        Triangle { v0, v1, v2 }
    }

    /// The barycentric weights of its second and third corner where `ray` meets it. Those of obvhs 0.4 grow with its area.
    fn weights(&self, ray: &Ray) -> Vec2 {
        let Triangle { v0, v1, v2 } = self.triangle();
        let (first, second, across) = (v1 - v0, v2 - v0, ray.direction.cross(v0 - ray.origin));
        Vec2::new(-across.dot(second), across.dot(first)) / first.cross(second).dot(ray.direction)
    }
}

impl Occluders {
    pub fn new(mut triangles: Vec<Occluder>, cutouts: Vec<Cutout>) -> Self {
        triangles.retain(|triangle| triangle.corners.into_iter().all(is_in_reach));
        let boxes: Vec<_> = triangles.iter().map(|triangle| triangle.triangle().aabb()).collect();
        let bvh = build_cwbvh(&boxes, BvhBuildParams::very_fast_build(), &mut Duration::default());
        let triangles = bvh.primitive_indices.iter().map(|&index| triangles[index as usize]).collect();
        Self { bvh, triangles, cutouts }
    }

    /// The distance at which `ray` meets a solid part of a triangle; infinite if it does not.
    fn intersect(&self, ray: &Ray, index: usize) -> f32 {
        let occluder = &self.triangles[index];
        let distance = occluder.triangle().intersect(ray);
        let Some((cutout, [a, b, c])) = occluder.cutout.filter(|_| distance.is_finite()) else { return distance };
        let Cutout { image, threshold } = &self.cutouts[cutout as usize];
        let weights = occluder.weights(ray);
        let uv = (a + weights.x * (b - a) + weights.y * (c - a)).fract_gl();
        let size = glam::UVec2::from(image.dimensions());
        let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
        if f32::from(image.get_pixel(texel.x, texel.y)[3]) > 255.0 * threshold { distance } else { f32::INFINITY }
    }

    fn ray(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Ray> {
        let can_hit = is_in_reach(origin) && direction.is_finite() && !self.triangles.is_empty();
        can_hit.then(|| Ray::new(origin.into(), direction.into(), 0.0, reach))
    }

    pub(super) fn is_clear(&self, origin: Vec3, direction: Vec3) -> bool {
        let ray = self.ray(origin, direction, f32::INFINITY);
        ray.is_none_or(|ray| self.bvh.ray_traverse_miss(ray, |ray, index| self.intersect(ray, index)))
    }

    pub(super) fn nearest(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        let (ray, mut hit) = (self.ray(origin, direction, reach)?, RayHit::none());
        if !self.bvh.ray_traverse(ray, &mut hit, |ray, index| self.intersect(ray, index)) {
            return None;
        }
        let Occluder { corners: [a, b, c], is_two_sided, .. } = self.triangles[hit.primitive_id as usize];
        Some(Hit { distance: hit.t, is_back: !is_two_sided && (b - a).cross(c - a).dot(direction) > 0.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cutout_casts_its_own_shape_at_any_size() {
        let image = Arc::new(RgbaImage::from_fn(4, 4, |x, y| [0, 0, 0, if (x, y) == (2, 0) { 255 } else { 0 }].into()));
        for (size, direction) in [(0.3, Vec3::Z), (1.0, Vec3::NEG_Z), (4.0, Vec3::new(0.6, 0.0, 0.8))] {
            let uvs = [Vec2::ZERO, Vec2::X, Vec2::Y];
            let corners = uvs.map(|uv| size * uv.extend(0.0));
            let card = Occluder { corners, is_two_sided: true, cutout: Some((0, uvs)) };
            let occluders = Occluders::new(vec![card], vec![Cutout { image: Arc::clone(&image), threshold: 0.5 }]);
            for (x, y) in [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1), (0, 2)] {
                let on_card = size * Vec3::new(x as f32 + 0.4, y as f32 + 0.4, 0.0) / 4.0;
                assert_eq!(
                    occluders.is_clear(on_card - direction, direction),
                    (x, y) != (2, 0),
                    "{size} m at {x}, {y}"
                );
            }
        }
    }
}
