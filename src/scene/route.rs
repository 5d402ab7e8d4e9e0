//! A path that a node follows, and where it is under cover.

use glam::{Mat4, Quat, Vec3};

use super::Animator;

/// A box that covers the road: a tunnel, or the underside of an overpass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    pub center: Vec3,
    pub size: Vec3,
    /// Radians about Y.
    pub yaw: f32,
}

impl Volume {
    /// The part of the segment from `start` to `end` that is inside, as shares of its length.
    fn clip(&self, start: Vec3, end: Vec3) -> Option<(f32, f32)> {
        let unturn = Quat::from_rotation_y(-self.yaw);
        let (start, step, half) = (unturn * (start - self.center), unturn * (end - start), self.size / 2.0);
        let (mut enter, mut leave) = (0.0_f32, 1.0_f32);
        for axis in 0..3 {
            if step[axis].abs() > 1e-6 {
                let [a, b] = [-half[axis], half[axis]].map(|side| (side - start[axis]) / step[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if start[axis].abs() > half[axis] {
                return None;
            }
        }
        (enter < leave).then_some((enter, leave))
    }
}

/// A line on the road's surface, driven at a steady speed and then started again.
#[derive(Clone, Debug)]
pub struct Route {
    /// Each point with its distance from the first.
    points: Vec<(Vec3, f32)>,
    /// Metres a second.
    pub speed: f32,
    pub cover: Vec<Volume>,
}

impl Route {
    /// Metres a second.
    pub const USUAL_SPEED: f32 = 24.0;
    /// Tunnel light fades in between this far before a mouth, about where the vehicle's nose enters,
    const EASE_BEFORE: f32 = 2.0;
    /// and this far inside.
    const EASE_INSIDE: f32 = 6.0;

    /// `None` unless two of the points differ. A route that ends where it starts is a loop.
    pub fn new(mut points: Vec<Vec3>, speed: f32, cover: Vec<Volume>) -> Option<Self> {
        points.dedup();
        let distances = points.iter().scan((*points.first()?, 0.0), |(last, distance), &point| {
            *distance += std::mem::replace(last, point).distance(point);
            Some((point, *distance))
        });
        let route = Self { points: distances.collect(), speed, cover };
        route.length().is_normal().then_some(route)
    }

    /// A few metres from the origin, for a world that offers no route.
    pub fn short() -> Self {
        Self { points: vec![(Vec3::ZERO, 0.0), (20.0 * Vec3::Z, 20.0)], speed: Self::USUAL_SPEED, cover: Vec::new() }
    }

    pub fn length(&self) -> f32 {
        self.points[self.points.len() - 1].1
    }

    /// The seconds that one lap takes.
    pub fn duration(&self) -> f32 {
        self.length() / self.speed
    }

    /// The distance along the route at `time`.
    pub fn distance_at(&self, time: f32) -> f32 {
        (time * self.speed).rem_euclid(self.length())
    }

    /// The point at `distance`. Past its ends a loop goes round, and any other route goes straight on.
    pub fn point(&self, distance: f32) -> Vec3 {
        let closed = self.points[0].0 == self.points[self.points.len() - 1].0;
        let distance = if closed { distance.rem_euclid(self.length()) } else { distance };
        let next = self.points.partition_point(|point| point.1 <= distance).clamp(1, self.points.len() - 1);
        let ((a, from), (b, to)) = (self.points[next - 1], self.points[next]);
        a + (b - a) * ((distance - from) / (to - from).max(1e-9))
    }

    /// The direction of travel at `distance`, eased over a vehicle's length.
    pub fn heading(&self, distance: f32) -> Vec3 {
        (self.point(distance + 3.0) - self.point(distance - 3.0)).normalize_or(Vec3::Z)
    }

    /// The frame at `distance`: +Z is ahead, +Y up and +X to the driver's left.
    pub fn pose(&self, distance: f32) -> Mat4 {
        let ahead = self.heading(distance);
        let left = Vec3::Y.cross(ahead).normalize_or(Vec3::X);
        Mat4::from_cols(
            left.extend(0.0),
            ahead.cross(left).extend(0.0),
            ahead.extend(0.0),
            self.point(distance).extend(1.0),
        )
    }

    /// How far a vehicle at `distance` is under cover, from 0 to 1.
    pub fn cover_at(&self, distance: f32) -> f32 {
        // Measuring the covered length of a probe lets volumes touch or overlap without a dip between them.
        let (middle, reach) = (self.point(distance) + 0.5 * Vec3::Y, self.heading(distance) * Self::EASE_INSIDE);
        let mut spans: Vec<_> =
            self.cover.iter().filter_map(|volume| volume.clip(middle - reach, middle + reach)).collect();
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (covered, _) = spans
            .iter()
            .fold((0.0, 0.0_f32), |(sum, end), &(from, to)| (sum + (to - from.max(end)).max(0.0), end.max(to)));
        let begin = (Self::EASE_INSIDE - Self::EASE_BEFORE) / (2.0 * Self::EASE_INSIDE);
        // Directly under a cover too narrow for that easing, its light still applies in part.
        let under = spans.iter().map(|&(from, to)| 2.0 * (0.5 - from).min(to - 0.5)).fold(0.0, f32::max);
        let share = ((covered - begin) / (1.0 - begin)).max(under).clamp(0.0, 1.0);
        share * share * (3.0 - 2.0 * share)
    }
}

impl Animator for Route {
    fn transform(&self, time: f32) -> Mat4 {
        self.pose(self.distance_at(time))
    }

    fn cover(&self, time: f32) -> Option<f32> {
        Some(self.cover_at(self.distance_at(time)))
    }
}
