//! Trees: four generated sprites, scattered as billboards.

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles, vec2, vec3};
use image::RgbaImage;

use super::batches::{Batches, Paint, beside};
use super::land::{LAKE, Land, WATER_LEVEL};
use super::{bridge, tunnel};
use crate::noise::{Random, pixel};
use crate::scene::{MeshBuilder, Vertex};

/// The side of one kind's square in the atlas. The first two are conifers.
const CELL: u32 = 256;
const KINDS: u32 = 4;

/// A kind's outline in its square, counter-clockwise, with X from -1 to 1 and Y from 0 to 1. Trimming the billboard to
/// it reduces overdraw.
fn outline(kind: u32) -> &'static [Vec2] {
    const CONIFER: [Vec2; 6] =
        [vec2(-0.1, 0.0), vec2(0.1, 0.0), vec2(0.62, 0.1), vec2(0.06, 1.0), vec2(-0.06, 1.0), vec2(-0.62, 0.1)];
    const BROADLEAF: [Vec2; 8] = [
        vec2(-0.1, 0.0),
        vec2(0.1, 0.0),
        vec2(0.92, 0.34),
        vec2(0.92, 0.74),
        vec2(0.4, 1.0),
        vec2(-0.4, 1.0),
        vec2(-0.92, 0.74),
        vec2(-0.92, 0.34),
    ];
    if kind < 2 { &CONIFER } else { &BROADLEAF }
}

pub fn build(land: &Land, plots: &[(Vec2, f32)], batches: &mut Batches) {
    let mut random = Random::new(5);
    let mut plant = |random: &mut Random, foot: Vec3, kinds: &[u32], height: f32| {
        let tint = random.between(0.8, 1.12) * vec3(random.between(0.88, 1.15), 1.0, random.between(0.85, 1.05));
        let (kind, flip) = (random.pick(kinds), random.pick(&[-1.0, 1.0]));
        let mut card = MeshBuilder::default();
        card.push_polygon(outline(kind).iter().map(|corner| {
            let offset = *corner * vec2(0.5, 1.0) * height;
            let uv = [(kind as f32 + 0.5 + 0.5 * corner.x * flip) / KINDS as f32, (1.0 - corner.y).clamp(0.004, 0.996)];
            Vertex {
                normal: vec3(1.3 * corner.x, 1.5 * corner.y - 0.2, 0.55),
                uv,
                uv1: offset.into(),
                color: tint.extend(1.0).into(),
                ..Vertex::at(foot + offset.extend(0.0))
            }
        }));
        batches.add(Paint::Tree, &card);
    };
    let clear = |at: Vec2| {
        (at.y - bridge::Z).abs() > bridge::WIDTH / 2.0 + 4.0
            && plots.iter().all(|&(center, radius)| at.distance(center) > radius + 1.5)
    };
    for _ in 0..3600 {
        let at = LAKE + random.between(0.33, 1.0).powi(2) * 680.0 * Vec2::from_angle(random.between(0.0, TAU));
        if random.between(0.0, 1.0) < 0.1.lerp(1.0, Land::forest(at)) && clear(at) && land.road_near(at).0 > 16.0 {
            let ground = land.height(at);
            if ground > WATER_LEVEL + 1.6 {
                let height = random.between(10.0, 18.0);
                plant(
                    &mut random,
                    vec3(at.x, ground - 0.8, at.y),
                    if ground > 12.0 { &[0, 1] } else { &[0, 1, 2, 2, 3] },
                    height,
                );
            }
        }
    }
    for _ in 0..70 {
        let foot = tunnel::lid_point(
            land,
            random.between(land.tunnel.0 + 5.0, land.tunnel.1 - 5.0),
            random.between(-34.0, 34.0),
        );
        let height = random.between(9.0, 15.0);
        plant(&mut random, foot - 0.8 * Vec3::Y, &[0, 1], height);
    }
    // An avenue in the town.
    for foot in (0..11)
        .map(|step| beside(&land.center, 14.0 * step as f32 + 3.0, vec2(12.0, 0.0)))
        .filter(|foot| clear(foot.xz()))
    {
        let height = random.between(6.5, 8.0);
        plant(&mut random, foot, &[2, 3], height);
    }
}

/// Paints in one kind's square, in the coordinates of [`outline`].
struct Brush<'a> {
    image: &'a mut RgbaImage,
    kind: u32,
}

impl Brush<'_> {
    /// `radius` is in pixels.
    fn dab(&mut self, at: Vec2, radius: f32, color: Vec3) {
        let center = vec2(0.5 + 0.5 * at.x, 1.0 - at.y) * CELL as f32;
        let span = |center: f32| (center - radius).max(1.0) as u32..((center + radius) as u32 + 1).min(CELL);
        let color = pixel(color, 1.0);
        for (x, y) in span(center.y).flat_map(|y| span(center.x).map(move |x| (x, y))) {
            if vec2(x as f32, y as f32).distance_squared(center) <= radius * radius {
                self.image.put_pixel(self.kind * CELL + x, y, color);
            }
        }
    }
}

pub fn atlas() -> RgbaImage {
    // Filtering bleeds the colour of transparent texels into the edges, so they are given a leaf's colour.
    let mut image = RgbaImage::from_pixel(KINDS * CELL, CELL, pixel(vec3(0.17, 0.29, 0.13), 0.0));
    let greens = [vec3(0.25, 0.46, 0.27), vec3(0.33, 0.5, 0.25), vec3(0.42, 0.62, 0.22), vec3(0.58, 0.66, 0.22)];
    for (kind, green) in (0..).zip(greens) {
        let (mut brush, mut random) = (Brush { image: &mut image, kind }, Random::new(kind as i32));
        for height in (0..70).map(|step| step as f32 / 110.0) {
            brush.dab(vec2(0.01 * (9.0 * height).sin(), height), 5.5 - 6.0 * height, vec3(0.3, 0.22, 0.16));
        }
        if kind < 2 { conifer(&mut brush, &mut random, green) } else { broadleaf(&mut brush, &mut random, green) }
    }
    image
}

/// Tiers of drooping boughs, lighter towards their tips.
fn conifer(brush: &mut Brush, random: &mut Random, green: Vec3) {
    for bough in 0..190 {
        let height = 0.2.lerp(0.985, bough as f32 / 190.0);
        let (reach, light) =
            ((0.64 * (1.0 - height) + 0.015) * random.between(0.0, TAU).sin(), random.between(0.75, 1.15));
        let droop = (1.05 - height) * random.between(0.07, 0.13);
        for along in (0..16).map(|step| step as f32 / 15.0) {
            let at = vec2(
                reach * along + random.between(-0.012, 0.012),
                height - droop * along + random.between(-0.008, 0.008),
            );
            brush.dab(
                at,
                (4.2 - 2.4 * along) * (1.25 - 0.8 * height),
                green * light * (0.45 + 0.65 * along) * random.between(0.85, 1.15),
            );
        }
    }
}

/// Clumps of leaves, each lighter on top.
fn broadleaf(brush: &mut Brush, random: &mut Random, green: Vec3) {
    for clump in 0..46 {
        // The first form a dark rim, and the later ones stand in front of it.
        let nearness = clump as f32 / 46.0;
        let center = vec2(0.0, 0.6)
            + vec2(0.62, 0.27)
                * Vec2::from_angle(2.4 * clump as f32)
                * (1.0 - nearness).sqrt()
                * random.between(0.8, 1.05);
        for _ in 0..130 {
            let offset = Vec2::from_angle(random.between(0.0, TAU)) * random.between(0.0, 1.0).sqrt();
            let light = 0.5 + 0.25 * nearness + 0.22 * offset.y + 0.7 * (center.y - 0.5) + random.between(-0.1, 0.16);
            brush.dab(center + offset * vec2(0.22, 0.095), random.between(1.4, 3.0), green * light);
        }
    }
}
