//! A ready-made track of any size: a ring of road among hills, with buildings, trees and a tunnel, and baked light.

use std::f32::consts::TAU;
use std::ops::Range;

use glam::{Mat4, Quat, Vec2, Vec3, vec3};
use image::RgbaImage;

use super::{Alpha, Lane, Material, Mesh, Placement, Shader, Track, Unit, noon_sun, solid};

/// The ring is centred on the origin. A place on it is a distance `along` it in units, and metres `across` it, outwards.
#[derive(Clone, Copy, Debug)]
pub struct Circuit {
    /// At least 8.
    pub units: usize,
    /// About how many fine triangles each unit has; never under 100.
    pub triangles_per_unit: usize,
    /// Towards the sun that it is baked for.
    pub sun: Vec3,
}

impl Circuit {
    // Its materials, each with the texture of the same index.
    pub const ROAD: usize = 0;
    pub const GRASS: usize = 1;
    pub const BUILDING: usize = 2;
    pub const TUNNEL: usize = 3;
    pub const MOUNTAIN: usize = 4;
    pub const TREE: usize = 5;
    pub const CRATE: usize = 6;
    pub const LAMP: usize = 7;
    /// It has no texture.
    pub const WIRE: usize = 8;

    pub const UNIT_LENGTH: f32 = 50.0;
    pub const ROAD_HALF_WIDTH: f32 = 7.0;
    pub const TUNNEL_HEIGHT: f32 = 7.0;
    /// What the open sky and the sun give a surface that faces them.
    pub const SKY_LIGHT: Vec3 = vec3(0.34, 0.38, 0.46);
    pub const SUN_LIGHT: Vec3 = vec3(0.62, 0.58, 0.48);
    /// All the light in the tunnel, which is its lamps'.
    pub const TUNNEL_LIGHT: Vec3 = vec3(0.3, 0.24, 0.16);

    pub fn new(units: usize, triangles_per_unit: usize) -> Self {
        Self { units, triangles_per_unit, sun: noon_sun() }
    }

    pub fn radius(&self) -> f32 {
        self.units as f32 * Self::UNIT_LENGTH / TAU
    }

    /// The units that the tunnel covers.
    pub fn tunnel(&self) -> Range<usize> {
        self.units / 2..self.units / 2 + self.units.div_ceil(10)
    }

    fn outwards(&self, along: f32) -> Vec3 {
        let (sin, cos) = (TAU * along / self.units as f32).sin_cos();
        vec3(cos, 0.0, sin)
    }

    /// The road rises and falls by 4 m, and hills start 12 m from its middle.
    pub fn ground(&self, along: f32, across: f32) -> Vec3 {
        let road = 10.0 + 2.0 * (TAU * self.units.div_ceil(8) as f32 * along / self.units as f32).sin();
        let hill = 0.006 * (across.abs() - 12.0).max(0.0).powi(2) * (1.2 + (TAU * along + 0.1 * across).sin());
        self.outwards(along) * (self.radius() + across) + Vec3::Y * (road + hill)
    }

    /// The centre and half size of a unit's building, which is square to the world. A tunnel's unit has none.
    pub fn building(&self, unit: usize) -> Option<(Vec3, Vec3)> {
        let half = vec3(5.0, 8.0 + 3.0 * (unit % 3) as f32, 5.0);
        let foot = self.ground(unit as f32 + 0.5, if unit.is_multiple_of(2) { 16.0 } else { -16.0 });
        Some((foot + Vec3::Y * (half.y - 1.0), half)).filter(|_| !self.tunnel().contains(&unit))
    }

    /// Whether the sun reaches a point of `unit`. Only the buildings of that unit and of its neighbours cast shadows.
    fn is_sunlit(&self, unit: usize, point: Vec3) -> bool {
        let mut buildings =
            [self.units - 1, 0, 1].into_iter().filter_map(|step| self.building((unit + step) % self.units));
        !buildings.any(|(centre, half)| {
            let (a, b) = ((centre - half - point) / self.sun, (centre + half - point) / self.sun);
            a.min(b).max_element().max(0.0) < a.max(b).min_element()
        })
    }

    /// The baked light in the open.
    pub fn light(&self, unit: usize, position: Vec3, normal: Vec3) -> Vec3 {
        let sun = if self.is_sunlit(unit, position + 0.05 * normal) { normal.dot(self.sun).max(0.0) } else { 0.0 };
        Self::SKY_LIGHT * (0.75 + 0.25 * normal.y) + Self::SUN_LIGHT * sun
    }

    fn probe(&self, unit: usize, position: Vec3) -> [i8; 9] {
        if self.tunnel().contains(&unit) {
            return [10, 3, 0, 0, 0, 0, 0, 0, 0];
        }
        let sun = if self.is_sunlit(unit, position + Vec3::Y) { 1.0 } else { 0.0 };
        let towards = 30.0 * sun * self.sun;
        [14.0 + 8.0 * sun, 10.0 + towards.y, towards.z, towards.x, 0.0, 0.0, 0.0, 0.0, 0.0].map(|it| it.round() as i8)
    }

    /// A unit's ground from `across[0]` to `across[1]`, raised by `lift`. It faces up if `across` grows.
    fn band(&self, material: usize, unit: usize, cells: [usize; 2], across: [f32; 2], lift: [f32; 2]) -> Mesh {
        let mix = |[from, to]: [f32; 2], share: f32| from + (to - from) * share;
        let position = |uv: Vec2| self.ground(unit as f32 + uv.y, mix(across, uv.x)) + Vec3::Y * mix(lift, uv.x);
        Mesh::grid(material, cells, position).with(|vertex| vertex.uv *= Vec2::new(1.0, 4.0))
    }

    fn unit(&self, number: usize) -> Unit {
        let cells = ((self.triangles_per_unit as f32 / 6.75).sqrt().round() as usize).max(4);
        let (edge, top, along) = (Self::ROAD_HALF_WIDTH, Self::TUNNEL_HEIGHT, number as f32);
        let bake = |mesh: Mesh| mesh.with(|it| it.light = self.light(number, it.position, it.normal));
        let flat = |material, cells, across| self.band(material, number, [cells; 2], across, [0.0; 2]);
        let grass = bake(flat(Self::GRASS, cells, [-45.0, -edge]).join(flat(Self::GRASS, cells, [edge, 45.0])));
        let mut fine = vec![bake(flat(Self::ROAD, cells, [-edge, edge])), grass];
        if let Some((centre, half)) = self.building(number) {
            fine.push(bake(Mesh::cuboid(Self::BUILDING, cells / 4, centre, half)));
            fine.push(Mesh::wires(Self::WIRE, &[-12.0, 12.0].map(|it| self.ground(along + 0.5, it) + 6.5 * Vec3::Y)));
        } else {
            // Walls and a roof, which face inwards from right to left, and outwards from left to right.
            let shell = |half: f32, top: f32| {
                let sides = [([half; 2], [0.0, top]), ([half, -half], [top; 2]), ([-half; 2], [top, 0.0])];
                let side = |(across, lift)| self.band(Self::TUNNEL, number, [cells / 4, cells / 4], across, lift);
                sides.map(side).into_iter().reduce(Mesh::join).unwrap()
            };
            fine[0] = flat(Self::ROAD, cells, [-edge, edge]).lit(Self::TUNNEL_LIGHT);
            fine.push(shell(edge, top).lit(Self::TUNNEL_LIGHT).join(bake(shell(-edge - 0.5, top + 0.5))));
            fine.push(self.band(Self::LAMP, number, [1, 4], [0.4, -0.4], [top - 0.3; 2]));
        }

        let place = |along: f32, across: f32, scale: f32| {
            let at = self.ground(along, across);
            let matrix = Mat4::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_y(along), at);
            Placement { kind: 0, matrix, tint: self.light(number, at + Vec3::Y, Vec3::Y) }
        };
        let corners: Vec<_> =
            (0..=8).flat_map(|it| [-edge, edge].map(|x| self.ground(along + it as f32 / 8.0, x))).collect();
        let quad = |first: usize| [0, 2, 1, 3].map(|it| (corners[first + it], (first + it) as u16)).into();
        Unit {
            fine,
            coarse: vec![bake(flat(Self::GRASS, 2, [-45.0, 45.0]))],
            backdrops: vec![0],
            instances: vec![place(along + 0.1, 13.0, 1.0), place(along + 0.85, -14.0, 1.3)],
            props: vec![place(along + 0.25, 9.0, 1.0)],
            collision: (0..16).step_by(2).map(quad).collect(),
            probes: corners.iter().map(|&corner| self.probe(number, corner)).collect(),
            ..Unit::default()
        }
    }

    pub fn track(&self) -> Track {
        let checked = |rgb: [u8; 3], alpha: u8| {
            RgbaImage::from_fn(32, 32, |x, y| {
                let [r, g, b] = rgb.map(|it| if (x / 8 + y / 8) % 2 == 0 { it } else { it - it / 8 });
                [r, g, b, alpha].into()
            })
        };
        let crown = |x: u32, y: u32| [50, 110, 50, if 2 * x.abs_diff(16) <= y { 255 } else { 0 }].into();
        let plain = |texture| Material::new(Shader::Plain, texture);
        let card = |right: Vec3| Mesh::quad(Self::TREE, 3.0 * Vec3::Y, 2.0 * right, 3.0 * Vec3::Y);
        let in_the_open = Self::SKY_LIGHT + Self::SUN_LIGHT * self.sun.y.max(0.0);
        let mountains = Mesh::grid(Self::MOUNTAIN, [48, 4], |uv| {
            let height = (1.0 - uv.y) * (60.0 + 25.0 * (5.0 * TAU * uv.x).sin());
            self.outwards(self.units as f32 * uv.x) * (self.radius() + 40.0 + 400.0 * (1.0 - uv.y)) + Vec3::Y * height
        });
        let plain_within = Mesh::grid(Self::MOUNTAIN, [48, 1], |uv| {
            self.outwards(self.units as f32 * uv.x) * (self.radius() - 40.0) * (1.0 - 0.99 * uv.y) + 7.0 * Vec3::Y
        });
        let backdrop = |mesh: Mesh| mesh.with(|it| it.light = self.light(0, it.position, it.normal));
        let rungs = |count: usize| (0..=count).map(|it| [-3.0, 3.0].map(|across| self.ground(it as f32 / 4.0, across)));
        let start = |slot: usize| {
            let (along, across) = (0.6 - 0.15 * slot as f32, if slot.is_multiple_of(2) { -2.5 } else { 2.5 });
            let turn = Quat::from_rotation_y(-TAU * along / self.units as f32);
            Mat4::from_rotation_translation(turn, self.ground(along, across))
        };
        Track {
            textures: vec![
                checked([120, 120, 124], 128),
                checked([96, 150, 72], 255),
                checked([210, 180, 150], 255),
                checked([190, 190, 185], 255),
                solid([110, 135, 110, 255]),
                RgbaImage::from_fn(32, 32, crown),
                checked([220, 130, 40], 255),
                solid([255, 235, 190, 255]),
            ],
            materials: vec![
                Material::new(Shader::Highlights { strength: 0.4, exponent: 12.0, is_gated: true }, Self::ROAD),
                plain(Self::GRASS),
                plain(Self::BUILDING),
                plain(Self::TUNNEL),
                plain(Self::MOUNTAIN),
                Material { alpha: Alpha::Cutout, is_two_sided: true, ..Material::new(Shader::Placed, Self::TREE) },
                Material::new(Shader::PlacedWithNormals, Self::CRATE),
                Material::new(Shader::Lamp { strength: 0.3 }, Self::LAMP),
                Material { shader: Shader::Wires, ..Material::default() },
            ],
            units: (0..self.units).map(|number| self.unit(number)).collect(),
            backdrops: vec![vec![backdrop(mountains), backdrop(plain_within)]],
            instance_types: vec![card(Vec3::X).join(card(Vec3::Z)).lit(in_the_open)],
            prop_types: vec![Mesh::cuboid(Self::CRATE, 1, 0.5 * Vec3::Y, Vec3::splat(0.5)).lit(in_the_open)],
            lanes: vec![
                Lane { rungs: rungs(3).collect(), is_full_lap: false },
                Lane { rungs: rungs(4 * self.units).collect(), is_full_lap: true },
            ],
            grid: (0..6).map(start).collect(),
            ..Track::default()
        }
    }
}
