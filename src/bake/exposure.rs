//! What a point sees of the sky and the sun, and the light that it gets from them.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use super::Occluders;
use crate::noise::smoothstep;
use crate::scene::{Frame, Light};

/// How far, in metres, something may be and still hide the sky.
const SKY_REACH: f32 = 150.0;
/// The share of the light on open ground that the surroundings pass on.
const BOUNCE: f32 = 0.3;
/// The light of the lamps in a place that is wholly under cover.
const LAMPS: f32 = 0.4;
/// Light that is everywhere. It keeps a ratio of two lights finite.
const FLOOR: f32 = 0.01;
/// The tangent of the sun's radius, which is large so that shadows are as soft as vertices can show them.
const SUN_RADIUS: f32 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quality {
    Draft,
    Final,
}

impl Quality {
    pub fn of(frame: &Frame) -> Self {
        if frame.is_draft { Self::Draft } else { Self::Final }
    }

    fn sky_rays(self) -> usize {
        if self == Self::Draft { 6 } else { 24 }
    }

    fn sun_rays(self) -> usize {
        if self == Self::Draft { 1 } else { 4 }
    }
}

/// From where a sample takes the sun's light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Facing {
    Front,
    /// A thin surface, which is as bright on both sides.
    BothSides,
    /// A whole object, of which some part always faces the sun.
    AllRound,
}

/// A point at which light is measured, a little off its surface.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub origin: Vec3,
    /// A unit vector.
    pub normal: Vec3,
    pub facing: Facing,
}

/// The shares of a hemisphere, weighted by the cosine, that show the sky and that show lamplit surfaces. The rest shows
/// surfaces outdoors.
#[derive(Clone, Copy, Debug)]
pub struct Exposure {
    sky: f32,
    lamps: f32,
}

/// Point `index` of `count` that cover the unit disc evenly.
fn on_disc(index: usize, count: usize) -> Vec2 {
    let golden_angle = PI * (3.0 - 5.0_f32.sqrt());
    ((index as f32 + 0.5) / count as f32).sqrt() * Vec2::from_angle(golden_angle * index as f32)
}

impl Sample {
    pub fn exposure(&self, occluders: &Occluders, quality: Quality) -> Exposure {
        let ((across, along), count) = (self.normal.any_orthonormal_pair(), quality.sky_rays());
        let (mut sky, mut covered) = (0.0, 0.0);
        for point in (0..count).map(|index| on_disc(index, count)) {
            let direction = point.x * across + point.y * along + (1.0 - point.length_squared()).sqrt() * self.normal;
            match occluders.nearest(self.origin, direction, SKY_REACH) {
                None if direction.y > 0.0 => sky += 1.0,
                Some(hit)
                    if !hit.is_back && !occluders.is_clear(self.origin + 0.9 * hit.distance * direction, Vec3::Y) =>
                {
                    covered += 1.0;
                }
                _ => {}
            }
        }
        // Under a bridge or a tree there are no lamps.
        let covered = covered / count as f32;
        let lamps = Some(covered * smoothstep(0.4, 0.8, covered)).filter(|&it| it > 0.0 && !self.is_buried(occluders));
        Exposure { sky: sky / count as f32, lamps: lamps.unwrap_or(0.0) }
    }

    /// Whether it is inside something, as ground is under a building. Its light shows on triangles that reach outside.
    fn is_buried(&self, occluders: &Occluders) -> bool {
        let (across, along) = self.normal.any_orthonormal_pair();
        let sees_back = |side: &Vec3| {
            let direction = (side + 0.02 * self.normal).normalize();
            occluders.nearest(self.origin, direction, SKY_REACH).is_some_and(|hit| hit.is_back)
        };
        [across, along, -across, -along].into_iter().filter(sees_back).count() >= 3
    }

    /// The share of the sun's disc that it sees.
    pub fn sun_visibility(&self, occluders: &Occluders, sun: Vec3, quality: Quality) -> f32 {
        if self.cosine(sun) <= 0.0 {
            return 0.0;
        }
        let ((across, along), count) = (sun.any_orthonormal_pair(), quality.sun_rays());
        let radius = if count > 1 { SUN_RADIUS } else { 0.0 };
        let directions =
            (0..count).map(|index| radius * on_disc(index, count)).map(|at| sun + at.x * across + at.y * along);
        directions.filter(|&direction| occluders.is_clear(self.origin, direction)).count() as f32 / count as f32
    }

    /// Zero once the sun has set.
    fn cosine(&self, sun: Vec3) -> f32 {
        match self.facing {
            _ if sun.y <= 0.0 => 0.0,
            Facing::Front => self.normal.dot(sun).max(0.0),
            Facing::BothSides => self.normal.dot(sun).abs(),
            Facing::AllRound => 0.5,
        }
    }

    pub fn irradiance(&self, exposure: Exposure, sun_visibility: f32, light: &Light) -> Vec3 {
        let (ambient, diffuse) = (light.ambient.max(Vec3::ZERO), light.diffuse.max(Vec3::ZERO));
        let bounced = BOUNCE * (ambient + diffuse * light.direction.y.max(0.0));
        FLOOR
            + exposure.sky * ambient
            + exposure.lamps * LAMPS
            + (1.0 - exposure.sky - exposure.lamps) * bounced
            + sun_visibility * self.cosine(light.direction) * diffuse
    }
}

impl Exposure {
    /// That of a surface on an open plain.
    pub fn open(normal: Vec3) -> Self {
        Self { sky: 0.5 + 0.5 * normal.y, lamps: 0.0 }
    }
}
