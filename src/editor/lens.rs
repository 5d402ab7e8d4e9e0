//! Between the points of the picture and the world.

use egui::{Color32, Painter, Pos2, Rect};
use glam::{Vec2, Vec3, vec2};

use crate::scene::{Camera, Ray};

pub struct Lens {
    pub rect: Rect,
    pub camera: Camera,
}

impl Lens {
    fn points_per_tangent(&self) -> Vec2 {
        vec2(1.0, -1.0) * self.rect.height() / 2.0 / self.camera.slope()
    }

    fn reach(&self) -> f32 {
        self.camera.eye.distance(self.camera.target)
    }

    /// The tangents of a point's angles from the middle.
    pub fn tangents(&self, point: Pos2) -> Vec2 {
        let offset = point - self.rect.center();
        vec2(offset.x, offset.y) / self.points_per_tangent()
    }

    fn at(&self, tangents: Vec2) -> Pos2 {
        let offset = tangents * self.points_per_tangent();
        self.rect.center() + egui::vec2(offset.x, offset.y)
    }

    /// Where a `direction` shows, if it does.
    pub fn project(&self, direction: Vec3) -> Option<Pos2> {
        let seen = self.camera.view().transform_vector3(direction);
        Some(self.at(seen.truncate() / -seen.z)).filter(|&point| seen.z < 0.0 && self.rect.contains(point))
    }

    /// Where a point in the camera's own space shows.
    fn project_seen(&self, seen: Vec3) -> Pos2 {
        self.at(seen.truncate() / if self.camera.is_orthographic { self.reach() } else { -seen.z })
    }

    /// Where a point of the world shows, unless it is behind the camera.
    pub fn place(&self, point: Vec3) -> Option<Pos2> {
        Some(self.camera.view().transform_point3(point)).filter(|seen| seen.z < 0.0).map(|seen| self.project_seen(seen))
    }

    pub fn direction(&self, point: Pos2) -> Vec3 {
        self.camera.view().transpose().transform_vector3(self.tangents(point).extend(-1.0)).normalize()
    }

    pub fn ray(&self, point: Pos2) -> Ray {
        if !self.camera.is_orthographic {
            return Ray { origin: self.camera.eye, direction: self.direction(point) };
        }
        let aside = self.camera.view().transpose().transform_vector3(self.reach() * self.tangents(point).extend(0.0));
        Ray { origin: self.camera.eye + aside, direction: self.camera.forward() }
    }

    /// Draws the part of a line that is before the camera, with a dark rim so that it shows on any picture.
    pub fn line(&self, painter: &Painter, ends: [Vec3; 2], color: Color32) {
        let ([a, b], near) = (ends.map(|end| self.camera.view().transform_point3(end)), -0.01 * self.reach());
        if a.z.min(b.z) < near {
            let cut = |end: Vec3| if end.z > near { a.lerp(b, (near - a.z) / (b.z - a.z)) } else { end };
            for stroke in [(3.5, Color32::from_black_alpha(110)), (1.5, color)] {
                painter.line_segment([a, b].map(|end| self.project_seen(cut(end))), stroke);
            }
        }
    }

    /// Draws a box of [`crate::scene::Bounds::corners`]: that `share` of each edge, from both its ends.
    pub fn cage(&self, painter: &Painter, corners: [Vec3; 8], share: f32, color: Color32) {
        for (index, axis) in (0..8).flat_map(|index| [1, 2, 4].map(|axis| (index, axis))) {
            self.line(painter, [corners[index], corners[index].lerp(corners[index ^ axis], share)], color);
        }
    }
}
