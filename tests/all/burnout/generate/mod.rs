//! Writes a game's folder from a plain description, for each platform. It shares no code with the readers, and uses
//! nothing else of the tests, so that the benchmarks can include it.
//!
//! Meshes are stored in another order than their slots', and what no field claims is 0.

#![allow(dead_code, reason = "each includer uses a part")]

mod car;
mod circuit;
mod mesh;
mod out;
mod route;
mod shapes;
mod texture;
mod track;

use std::path::{Path, PathBuf};

use glam::{Mat4, Vec2, Vec3};
use image::RgbaImage;
use slicelight::formats::burnout::environment;
use slicelight::options::Variant;

#[allow(unused_imports, reason = "each includer uses a part")]
pub use self::{circuit::Circuit, texture::dictionary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Ps2,
    Xbox,
    Legends,
    RevengePs2,
    RevengeXbox,
    DominatorPs2,
    DominatorPsp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    Ps2,
    Xbox,
    Psp,
}

impl Platform {
    /// Burnout 3 and Legends, which alone have cars.
    pub const FIRST: [Self; 3] = [Self::Ps2, Self::Xbox, Self::Legends];
    pub const LATER: [Self; 4] = [Self::RevengePs2, Self::RevengeXbox, Self::DominatorPs2, Self::DominatorPsp];

    pub fn machine(self) -> Machine {
        match self {
            Self::Ps2 | Self::RevengePs2 | Self::DominatorPs2 => Machine::Ps2,
            Self::Xbox | Self::RevengeXbox => Machine::Xbox,
            Self::Legends | Self::DominatorPsp => Machine::Psp,
        }
    }

    pub fn is_later(self) -> bool {
        Self::LATER.contains(&self)
    }

    pub fn variant(self) -> Variant {
        match self.machine() {
            Machine::Ps2 => Variant::Ps2,
            Machine::Xbox => Variant::Xbox,
            Machine::Psp if self.is_later() => Variant::PspDominator,
            Machine::Psp => Variant::PspLegends,
        }
    }

    /// The stored colour of a light of 1.
    pub fn full_color(self) -> f32 {
        match self {
            Self::Legends => 255.0,
            Self::DominatorPsp => 128.0,
            _ => 64.0,
        }
    }

    /// A path within the game's folder, as this platform's disc spells it.
    pub fn path(self, path: &str) -> PathBuf {
        match self.machine() {
            Machine::Ps2 => path.to_uppercase().into(),
            Machine::Xbox => path.into(),
            Machine::Psp => Path::new("PSP_GAME/USRDIR").join(path),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// From -7 to below 8 on a track, and from 0 to below 2 on a car.
    pub uv: Vec2,
    /// The baked colour; 1 leaves a texel unchanged, and is the most that Legends holds.
    pub light: Vec3,
    /// From 0 to 1: the opacity, or the gate of a highlight.
    pub alpha: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub material: usize,
    pub vertices: Vec<Vertex>,
    /// Each starts with a counter-clockwise triangle. For wires, each is a list of pairs.
    pub strips: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, Default)]
pub struct Material {
    pub shader: Shader,
    /// None, one, or the frames of an animation.
    pub textures: Vec<usize>,
    pub seconds_per_frame: f32,
    /// Speed and step.
    pub scroll: Option<(f32, f32)>,
    pub is_two_sided: bool,
    pub alpha: Alpha,
    /// It writes no depth. PS2 has no such flag.
    pub is_decal: bool,
}

/// PSP draws them all as plain.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shader {
    #[default]
    Plain,
    /// On PS2 it is always gated.
    Highlights {
        strength: f32,
        exponent: f32,
        is_gated: bool,
    },
    Reflected,
    Wires,
    /// Plain on PS2.
    Lamp {
        strength: f32,
    },
    /// For instances and props.
    Placed,
    PlacedWithNormals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    #[default]
    Opaque,
    Cutout,
    Blend,
    /// Opaque on PSP.
    Constant(f32),
    /// Only on PS2, and in Revenge.
    Additive,
}

impl Material {
    pub fn new(shader: Shader, texture: usize) -> Self {
        Self { shader, textures: vec![texture], ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub kind: usize,
    pub matrix: Mat4,
    /// 1 leaves a texel unchanged. Legends shows the light of the type's vertices instead.
    pub tint: Vec3,
}

#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// In the order of drawing.
    pub fine: Vec<Mesh>,
    /// How many of the last of them are drawn after the cars.
    pub after_cars: usize,
    /// Legends has none.
    pub coarse: Vec<Mesh>,
    pub backdrops: Vec<usize>,
    pub chevrons: Option<usize>,
    pub water: Option<usize>,
    pub instances: Vec<Placement>,
    /// The later games have none.
    pub props: Vec<Placement>,
    /// Three or four corners in strip order, each with the index of its probe. PSP has none.
    pub collision: Vec<Vec<(Vec3, u16)>>,
    pub probes: Vec<[i8; 9]>,
}

#[derive(Clone, Debug, Default)]
pub struct Lane {
    pub rungs: Vec<[Vec3; 2]>,
    pub is_full_lap: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Track {
    /// At least one. Sides are powers of two, from 16 on.
    pub textures: Vec<RgbaImage>,
    pub materials: Vec<Material>,
    pub units: Vec<Unit>,
    pub backdrops: Vec<Vec<Mesh>>,
    pub chevrons: Vec<Vec<Mesh>>,
    pub water: Vec<Vec<Mesh>>,
    pub reflections: Vec<Vec<Mesh>>,
    pub instance_types: Vec<Mesh>,
    pub prop_types: Vec<Mesh>,
    /// With none, there is no `Gamedata.bgd`.
    pub lanes: Vec<Lane>,
    /// Up to six.
    pub grid: Vec<Mat4>,
}

/// A mesh's `material` is not used.
#[derive(Clone, Debug)]
pub struct CarMesh {
    pub mesh: Mesh,
    /// 0x01 reflective, 0x02 matt, 0x04 a lamp, 0x100 glass. Legends keeps only the shape.
    pub mask: u16,
    /// 0 its own, 1 the underside, 2 the glass.
    pub texture: u8,
    pub opacity: f32,
}

#[derive(Clone, Debug)]
pub struct Car {
    pub body: Vec<CarMesh>,
    /// Up to six, each in its own space.
    pub panels: Vec<(Mat4, CarMesh)>,
    pub wheel: CarMesh,
    pub wheels: Vec<Mat4>,
    pub wheel_radius: f32,
    /// Up to eight of one size, which must have at most 256 different texels between them.
    pub paints: Vec<RgbaImage>,
}

/// Where `write_game` puts its track and its car, before `Platform::path`.
pub const TRACK: &str = "Tracks/US/C3_V1";
pub const CAR: &str = "pveh/COMP/Car1.bgv";
/// The texels of the shared textures in `Data/Global.txd`.
pub const UNDERSIDE: [u8; 4] = [40, 36, 32, 255];
pub const GLASS: [u8; 4] = [30, 50, 70, 255];

fn write(path: &Path, bytes: &[u8]) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

impl Track {
    /// The same with one light everywhere. Between 0 and 1, every byte that stores light differs.
    pub fn with_all_light(mut self, light: f32) -> Self {
        let groups = [&mut self.backdrops, &mut self.chevrons, &mut self.water, &mut self.reflections];
        let mut meshes: Vec<&mut Mesh> = groups.into_iter().flatten().flatten().collect();
        meshes.extend(self.instance_types.iter_mut().chain(&mut self.prop_types));
        for unit in &mut self.units {
            meshes.extend(unit.fine.iter_mut().chain(&mut unit.coarse));
            unit.instances.iter_mut().chain(&mut unit.props).for_each(|it| it.tint = Vec3::splat(0.777 * light));
            unit.probes.fill([light as i8; 9]);
        }
        meshes.into_iter().flat_map(|mesh| &mut mesh.vertices).for_each(|it| it.light = Vec3::splat(light));
        self
    }

    /// Writes its files and the built-in noon's environment to `path` within `game`, and returns that folder.
    pub fn write(&self, platform: Platform, game: &Path, path: &str) -> PathBuf {
        let put = |name: &str, bytes: &[u8]| write(&game.join(platform.path(&format!("{path}/{name}"))), bytes);
        let (static_file, streamed_file) = self.files(platform);
        put("static.dat", &static_file);
        put("streamed.dat", &streamed_file);
        put("enviro.dat", environment::noon(Some(platform.variant())).unwrap().bytes());
        if !self.lanes.is_empty() {
            put("Gamedata.bgd", &self.game_data(platform));
        }
        game.join(platform.path(path))
    }
}

/// Writes `track`, `Car::sample` and `Data/Global.txd` into `game`, and returns the track's folder.
pub fn write_game(platform: Platform, game: &Path, track: &Track) -> PathBuf {
    if !platform.is_later() {
        write(&game.join(platform.path(CAR)), &Car::sample().file(platform));
    }
    let shared = [("VehicleUnderside", &solid(UNDERSIDE)), ("UnbrokenGlass", &solid(GLASS))];
    write(&game.join(platform.path("Data/Global.txd")), &dictionary(platform, &shared));
    track.write(platform, game, TRACK)
}

/// A texture of one colour. PS2 keeps an alpha that is even, or 255.
pub fn solid(rgba: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(16, 16, rgba.into())
}

/// Towards the sun of the environment that tracks are written with.
pub fn noon_sun() -> Vec3 {
    -bytemuck::pod_read_unaligned::<Vec3>(&environment::noon(Some(Variant::Ps2)).unwrap().bytes()[0x80..0x8C])
}
