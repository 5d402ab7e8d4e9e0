//! The terrain: the road's centre line, the lake, and four rings of hills out to the mountains.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use rayon::prelude::*;

use super::batches::{Batches, OUTDOORS, Paint};
use crate::diag::{Diagnostic, Result};
use crate::noise::{fractal, smoothstep};
use crate::scene::{MeshBuilder, Route, Vertex};

/// From the centre line to the edge of the asphalt.
pub const HALF_WIDTH: f32 = 7.3;

/// Where the bridge crosses the valley.
pub const BRIDGE_Z: f32 = -52.0;

pub const LAKE: Vec2 = vec2(-125.0, -20.0);
const LAKE_RADII: Vec2 = vec2(116.0, 142.0);
pub const WATER_LEVEL: f32 = -2.2;

/// The centre line passes through these.
const WAYPOINTS: [Vec3; 18] = [
    vec3(0.0, 0.0, 40.0),
    vec3(0.0, 0.0, -10.0),
    vec3(0.0, 0.4, -62.0),
    vec3(14.0, 1.6, -118.0),
    vec3(4.0, 3.2, -174.0),
    vec3(-42.0, 4.8, -214.0),
    vec3(-104.0, 6.0, -228.0),
    vec3(-166.0, 7.0, -222.0),
    vec3(-226.0, 7.4, -192.0),
    vec3(-256.0, 5.5, -138.0),
    vec3(-262.0, 2.6, -72.0),
    vec3(-296.0, 4.5, -16.0),
    vec3(-290.0, 7.0, 46.0),
    vec3(-238.0, 5.0, 88.0),
    vec3(-204.0, 3.0, 144.0),
    vec3(-138.0, 2.0, 170.0),
    vec3(-66.0, 1.0, 152.0),
    vec3(-12.0, 0.2, 102.0),
];

/// A hill's centre, its radii, and its height: the tunnel's, and one at each end of the bridge.
const HILLS: [(Vec2, Vec2, f32); 3] = [
    (vec2(-88.0, -256.0), vec2(84.0, 62.0), 58.0),
    (vec2(150.0, BRIDGE_Z), vec2(62.0, 85.0), 30.0),
    (vec2(-400.0, BRIDGE_Z), vec2(62.0, 85.0), 30.0),
];

/// A ring's distance from the lake, its depth, and its height.
const RANGES: [(f32, f32, f32); 4] =
    [(520.0, 130.0, 62.0), (1000.0, 240.0, 165.0), (1850.0, 420.0, 310.0), (3300.0, 700.0, 680.0)];

pub struct Land {
    /// The road's centre line.
    pub center: Route,
    /// The distances along it of the tunnel's two mouths.
    pub tunnel: (f32, f32),
    /// Points of the centre line, a few metres apart.
    posts: Vec<Vec3>,
}

fn noise(at: Vec2, size: f32, layer: u32, octaves: u32) -> f32 {
    fractal((at / size).extend(layer as f32), octaves)
}

impl Land {
    pub fn new() -> Result<Self> {
        const STEPS: usize = 48;
        let spline = (0..=WAYPOINTS.len() * STEPS).map(|step| {
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|next| WAYPOINTS[(step / STEPS + next + WAYPOINTS.len() - 1) % WAYPOINTS.len()]);
            let t = (step % STEPS) as f32 / STEPS as f32;
            // A cubic B-spline, whose curvature has no jumps to jolt the camera.
            ((1.0 - t).powi(3) * a
                + (4.0 + t * t * (3.0 * t - 6.0)) * b
                + (1.0 + 3.0 * t * (1.0 + t - t * t)) * c
                + t.powi(3) * d)
                / 6.0
        });
        let points: Vec<_> = spline.collect();
        let posts = points.iter().step_by(6).copied().collect();
        let center =
            Route::new(points, 1.0, Vec::new()).ok_or_else(|| Diagnostic::error("the built-in route has no length"))?;
        Ok(Self { center, tunnel: (268.0, 392.0), posts })
    }

    /// The distance from the centre line, and the road's height there.
    pub fn road_near(&self, at: Vec2) -> (f32, f32) {
        if at.distance(LAKE) > 340.0 {
            return (f32::INFINITY, 0.0);
        }
        let edges = self.posts.windows(2).map(|edge| {
            let step = edge[1] - edge[0];
            let nearest =
                edge[0] + step * ((at - edge[0].xz()).dot(step.xz()) / step.xz().length_squared()).clamp(0.0, 1.0);
            (nearest.xz().distance_squared(at), nearest.y)
        });
        let (squared, height) =
            edges.fold((f32::INFINITY, 0.0), |best, edge| if edge.0 < best.0 { edge } else { best });
        (squared.sqrt(), height)
    }

    /// The ground's height before the road was cut into it.
    pub fn natural(&self, at: Vec2) -> f32 {
        let from_lake = at - LAKE;
        let shore = (from_lake / LAKE_RADII).length() + 0.22 * (noise(at, 70.0, 1, 2) - 0.5);
        let mut height = (-7.0).lerp(1.2, smoothstep(0.8, 1.14, shore))
            + 14.0 * (noise(at, 130.0, 2, 3) - 0.3) * smoothstep(1.5, 2.1, shore);
        for (center, radii, rise) in HILLS {
            height += rise * (-((at - center) / radii).length_squared()).exp();
        }
        // A valley to the west lets a low sun in.
        let valley = 1.0 - 0.72 * smoothstep(0.8, 1.0, from_lake.normalize_or_zero().dot(vec2(-0.96, 0.28)));
        for (layer, (radius, depth, rise)) in (3..).zip(RANGES) {
            let band = (-((from_lake.length() - radius) / depth).powi(2)).exp();
            if band > 0.002 {
                let ridged = 1.0 - (2.0 * noise(at, 1.1 * depth, layer + 10, 4) - 1.0).abs();
                height += rise
                    * band
                    * valley
                    * (0.15 + 1.05 * noise(at, 1.5 * depth, layer, 2))
                    * (0.25 + 0.85 * ridged * ridged);
            }
        }
        height
    }

    /// The ground's height. The cutting runs on through the hill; the tunnel puts a lid on it.
    pub fn height(&self, at: Vec2) -> f32 {
        let (distance, road) = self.road_near(at);
        let natural = self.natural(at);
        // An embankment is steeper than a cutting, which keeps the lake near the road.
        (road - 0.45).lerp(
            natural,
            if natural < road { smoothstep(8.0, 20.0, distance) } else { smoothstep(15.0, 40.0, distance) },
        )
    }

    /// How thickly trees grow, from 0 to 1.
    pub fn forest(at: Vec2) -> f32 {
        smoothstep(0.44, 0.56, noise(at, 110.0, 20, 3))
    }

    /// A vertex of the ground, coloured by what grows there.
    pub fn ground(position: Vec3, normal: Vec3) -> Vertex {
        let at = position.xz();
        let (patches, far) = (noise(at, 38.0, 21, 2), smoothstep(250.0, 700.0, at.distance(LAKE)));
        let meadow = vec3(0.36, 0.53, 0.2).lerp(vec3(0.6, 0.62, 0.29), smoothstep(0.35, 0.75, patches));
        let mut color = meadow.lerp(vec3(0.17, 0.32, 0.17), Self::forest(at).max(0.6 * far) * 0.5.lerp(0.95, far));
        let rock = vec3(0.55, 0.51, 0.47) * (0.8 + 0.4 * patches);
        color = color
            .lerp(rock, smoothstep(0.76, 0.6, normal.y).max(smoothstep(170.0, 300.0, position.y + 80.0 * patches)));
        color = color.lerp(
            Vec3::splat(1.2),
            smoothstep(380.0, 460.0, position.y + 130.0 * (patches - 0.5)) * smoothstep(0.45, 0.7, normal.y),
        );
        color = color.lerp(vec3(0.84, 0.76, 0.57), smoothstep(WATER_LEVEL + 1.3, WATER_LEVEL + 0.4, position.y));
        Vertex {
            normal,
            uv: (at / 11.0).into(),
            uv1: OUTDOORS,
            color: color.extend(1.0).into(),
            ..Vertex::at(position)
        }
    }

    /// Adds the ground, as rings about the lake that widen with distance, and the water.
    pub fn build(&self, batches: &mut Batches) {
        const SEGMENTS: usize = 192;
        const PATCH: usize = 12;
        let radii: Vec<f32> =
            std::iter::successors(Some(76.0_f32), |radius| Some(radius + (0.05 * radius - 7.0).max(7.0)))
                .take_while(|&radius| radius < 4300.0)
                .collect();
        let point =
            |segment: usize, radius: f32| LAKE + radius * Vec2::from_angle(TAU * segment as f32 / SEGMENTS as f32);
        let ring = |&radius: &f32| {
            (0..SEGMENTS)
                .map(|segment| point(segment, radius))
                .map(|at| vec3(at.x, self.height(at), at.y))
                .collect::<Vec<_>>()
        };
        let rings: Vec<_> = radii.par_iter().map(ring).collect();
        let at = |segment: usize, ring: usize| rings[ring.min(rings.len() - 1)][segment % SEGMENTS];
        for first_ring in (0..rings.len() - 1).step_by(PATCH) {
            for first_segment in (0..SEGMENTS).step_by(PATCH) {
                let patch = MeshBuilder::grid(PATCH, PATCH.min(rings.len() - 1 - first_ring), |column, row| {
                    let (segment, ring) = (first_segment + column + SEGMENTS, first_ring + row);
                    let normal = (at(segment + 1, ring) - at(segment - 1, ring))
                        .cross(at(segment, ring + 1) - at(segment, ring.saturating_sub(1)));
                    Self::ground(at(segment, ring), normal.normalize())
                });
                batches.add(Paint::Ground, &patch);
            }
        }
        let mut water = MeshBuilder::default();
        water.push_polygon(
            (0..24)
                .map(|step| LAKE + 1.22 * LAKE_RADII * Vec2::from_angle(-TAU * step as f32 / 24.0))
                .map(|at| Vertex::at(vec3(at.x, WATER_LEVEL, at.y))),
        );
        batches.add(Paint::Water, &water);
    }
}
