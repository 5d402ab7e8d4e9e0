//! Which pixels a triangle covers. It works in homogeneous coordinates, so nothing has to be clipped first.

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec4, dvec2, uvec2};

/// A device holds positions in 256ths of a pixel.
const STEPS: f64 = 256.0;

pub struct Triangle {
    /// For each corner, the line through the other two, which is positive on that corner's side.
    edges: [DVec3; 3],
    /// The same, before the corners are put on the device's grid.
    exact: [DVec3; 3],
    clip: [Vec4; 3],
    /// As the picture shows it.
    pub is_counter_clockwise: bool,
    /// The first pixel that it may cover, and the one past the last.
    bounds: [UVec2; 2],
}

fn edges(corners: [DVec3; 3]) -> ([DVec3; 3], f64) {
    let edges = [0, 1, 2].map(|at| corners[(at + 1) % 3].cross(corners[(at + 2) % 3]));
    let area = edges[0].dot(corners[0]);
    (edges.map(|edge| edge * area.signum()), area)
}

impl Triangle {
    /// Pixel (x, y) is sampled at (x, y) + `center`. `None` if it has no area.
    pub fn new(clip: [Vec4; 3], size: UVec2, center: Vec2) -> Option<Self> {
        let corners = clip.map(|corner| {
            let [x, y, _, w] = corner.as_dvec4().to_array();
            (dvec2(w + x, w - y) * size.as_dvec2() / 2.0 - center.as_dvec2() * w).extend(w)
        });
        let is_ahead = corners.iter().all(|corner| corner.z > 0.0);
        let snapped = corners
            .map(|it| if it.z > 0.0 { ((it.truncate() / it.z * STEPS).round() / STEPS).extend(1.0) } else { it });
        let ((edges, area), (exact, _)) = (self::edges(snapped), self::edges(corners));
        let reach = |pick: fn(DVec2, DVec2) -> DVec2| snapped.map(DVec3::truncate).into_iter().reduce(pick);
        let bounds = match is_ahead {
            true => [reach(DVec2::min)?, reach(DVec2::max)? + 1.0].map(|end| end.as_uvec2().min(size)),
            false => [UVec2::ZERO, size],
        };
        area.is_normal().then_some(Self { edges, exact, clip, is_counter_clockwise: area < 0.0, bounds })
    }

    /// A pixel on an edge belongs to the triangle that is to its right, or below it.
    pub fn covers(&self, pixel: UVec2) -> bool {
        let inside = |edge: &DVec3| (edge.dot(pixel.as_dvec2().extend(1.0)), edge.x, edge.y) > (0.0, 0.0, 0.0);
        pixel.cmplt(self.bounds[1]).all() && self.edges.iter().all(inside) && (0.0..=1.0).contains(&self.depth(pixel))
    }

    /// The four pixels of each block of two by two that it touches.
    pub fn blocks(&self) -> impl Iterator<Item = [UVec2; 4]> {
        let [xs, ys] = [0, 1].map(|axis| (self.bounds[0][axis] & !1..self.bounds[1][axis]).step_by(2));
        let blocks =
            ys.flat_map(move |y| xs.clone().map(move |x| [0, 1, 2, 3].map(|at| uvec2(x + at % 2, y + at / 2))));
        blocks.filter(|pixels| pixels.iter().any(|&pixel| self.covers(pixel)))
    }

    /// Each corner's share of a pixel, in perspective.
    pub fn weights(&self, pixel: UVec2) -> Vec3 {
        let weights = DVec3::from_array(self.exact.map(|edge| edge.dot(pixel.as_dvec2().extend(1.0))));
        (weights / weights.element_sum()).as_vec3()
    }

    pub fn depth(&self, pixel: UVec2) -> f32 {
        let position = blend(self.clip, self.weights(pixel));
        position.z / position.w
    }
}

/// A value that is the same at all three corners stays exactly that.
pub fn blend([a, b, c]: [Vec4; 3], weights: Vec3) -> Vec4 {
    a + (b - a) * weights.y + (c - a) * weights.z
}
