//! The inputs of one trial. Each depends only on the seed, the trial's number and its own name.

use std::f32::consts::TAU;

use glam::{Mat4, Quat, UVec2, Vec3, Vec4, uvec2, vec2, vec3};
use image::RgbaImage;

use crate::asset::Switch;
use crate::noise::{Random, pixel};
use crate::params::{Kind, Param, Value};
use crate::scene::shapes::Shape;
use crate::scene::{Mesh, MeshBuilder};
use crate::shader::Translated;
use crate::shader::token::Token;

/// For texels that are strewn.
const PALETTE: [Vec4; 3] =
    [Vec4::new(1.0, 0.5, 0.0, 1.0), Vec4::new(0.0, 0.5, 0.5, 1.0), Vec4::new(0.5, 1.0, 1.0, 0.5)];

/// Trial 0 has the file's own values and textures; the others have random ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    pub seed: u32,
    pub number: u32,
    /// How often it has drawn nothing, and been given other numbers.
    pub attempt: u32,
}

/// The whole numbers that a program can take without leaving what its language defines.
pub struct Wholes {
    /// The last index of its shortest array.
    pub most: u32,
    /// The names that it divides by.
    divisors: Vec<&'static str>,
}

impl Wholes {
    pub fn of(programs: &[Translated]) -> Self {
        let stages = || programs.iter().flat_map(|program| &program.listings).map(|listing| &listing.tokens);
        let length = |four: &[Token]| {
            let declares = four[0].is_word() && !four[0].is("return") && four[1].is_word() && four[2].is("[");
            four[3].str().parse::<u32>().ok().filter(|_| declares)
        };
        let shortest = stages().flat_map(|tokens| tokens.windows(4)).filter_map(length).filter(|&it| it > 1).min();
        // An index may be into a vector or a matrix.
        let is_indexed = programs.iter().any(|program| program.d3d9.is_some())
            || stages().flat_map(|tokens| tokens.windows(2)).any(|pair| pair[0].is("[") && pair[1].is_word());
        let most = if is_indexed { 3 } else { 5 };
        let divides = |pair: &&[Token]| matches!(pair[0].str(), "/" | "%" | "/=" | "%=");
        Self {
            most: shortest.map_or(most, |length| (length - 1).min(most)),
            divisors: stages().flat_map(|tokens| tokens.windows(2)).filter(divides).map(|pair| pair[1].str()).collect(),
        }
    }

    pub fn divides_by(&self, name: &str) -> bool {
        name.rsplit('.').next().is_some_and(|name| self.divisors.contains(&name))
    }
}

impl Trial {
    pub fn new(seed: u32, number: u32) -> Self {
        Self { seed, number, attempt: 0 }
    }

    /// The same trial with other numbers, for when these draw nothing.
    pub fn again(self) -> Option<Self> {
        (self.is_varied() && self.attempt < 4).then_some(Self { attempt: self.attempt + 1, ..self })
    }

    pub fn is_varied(self) -> bool {
        self.number > 0
    }

    /// Whether one pass is drawn alone, with no blending, culling or test to hide what it writes.
    pub fn is_bare(self) -> bool {
        self.number % 2 == 1
    }

    fn random(self, name: &str) -> Random {
        let Self { seed, number, attempt } = self;
        Random::new(crc32fast::hash(format!("{seed} {number} {attempt} {name}").as_bytes()) as i32)
    }

    /// Goes through all of `count` choices in as many trials.
    fn turn(self, name: &str, count: usize) -> usize {
        (Self { number: 0, attempt: 0, ..self }.random(name).between(0.0, 1024.0) as usize + self.number as usize)
            % count
    }

    /// Most often seconds, but also minutes and hours.
    pub fn time(self) -> f32 {
        let (earliest, latest) = match self.number % 8 {
            _ if !self.is_varied() => return 0.0,
            4 => (20.0, 100.0),
            6 => (100.0, 1000.0),
            7 => (3600.0, 7200.0),
            _ => (0.0, 3.0 * self.number.min(40) as f32),
        };
        // Rounding may drown a shader at a late time, so another attempt comes earlier.
        self.random("time").between(earliest, latest) / 4_f32.powi(self.attempt as i32)
    }

    /// Small enough for an interpreter, and not square.
    pub fn size(self) -> UVec2 {
        if self.number % 8 == 6 { uvec2(90, 134) } else { uvec2(128, 96) }
    }

    /// Whether a shader that reads its pixel's coordinates gets those of a large picture.
    pub fn is_large(self) -> bool {
        matches!(self.number % 8, 3 | 5)
    }

    /// A colour that a shader is unlikely to write.
    pub fn background(self) -> Vec4 {
        let mut random = self.random("background");
        let [red, green, blue] = [37, 59, 83].map(|level| level + random.between(0.0, 12.0) as u8);
        Vec4::from_array([red, green, blue, 255].map(f32::from)) / 255.0
    }

    pub fn shape(self) -> Shape {
        [Shape::Sphere, Shape::Torus, Shape::Cube][self.number as usize % 3]
    }

    /// Turns about the model, for the camera.
    pub fn orbit(self) -> f32 {
        if self.is_varied() { self.random("orbit").between(0.0, 1.0) } else { 0.0 }
    }

    /// A place for the model that no mistake in a matrix leaves alone.
    pub fn pose(self) -> Mat4 {
        let mut random = self.random("pose");
        let mut vector = |low, high| Vec3::from_array([(); 3].map(|()| random.between(low, high)));
        Mat4::from_scale_rotation_translation(
            vector(0.8, 1.1),
            Quat::from_scaled_axis(vector(-1.5, 1.5)),
            vector(-0.2, 0.2),
        )
    }

    /// The mesh with colours, and with second coordinates that differ from its first.
    pub fn paint(self, mesh: &Mesh) -> MeshBuilder {
        let mut random = self.random("mesh");
        let waves =
            [(); 4].map(|()| vec3(random.between(-2.0, 2.0), random.between(-2.0, 2.0), random.between(0.0, TAU)));
        MeshBuilder { has_colors: true, ..mesh.into() }.map(|vertex| {
            vertex.color = waves.map(|wave| 0.7 + 0.3 * (wave.dot(vertex.position) + wave.z).sin());
            vertex.uv1 = [0.1 + 0.8 * vertex.uv[1], 0.9 - 0.7 * vertex.uv[0]];
        })
    }

    /// Whether textures have flat areas of 0, 0.5 and 1, for a shader that compares texels or has a colour key.
    pub fn has_flat_textures(self) -> bool {
        self.number % 8 == 4 && self.attempt == 0
    }

    /// Whether those areas are single texels of a few colours or of greys, for a shader that looks for patterns among neighbours.
    pub fn has_strewn_texels(self) -> bool {
        self.has_flat_textures() && self.number % 16 == 12
    }

    /// Whether textures are filtered, if the host leaves that to its user.
    pub fn filters(self) -> bool {
        matches!(self.number % 8, 2 | 5..)
    }

    /// Different in each channel and each direction. A cube's is a strip of six squares.
    pub fn image(self, name: &str, cube: bool) -> RgbaImage {
        let (mut random, (width, height)) = (self.random(name), if cube { (192, 32) } else { (61, 37) });
        let mut wave =
            || (vec2(random.pick(&[1.0, 2.0, 3.0]), random.pick(&[-2.0, -1.0, 1.0])), random.between(0.0, TAU));
        let waves = [wave(), wave(), wave(), wave()];
        RgbaImage::from_fn(width, height, |x, y| {
            let at = TAU * vec2(x as f32 / width as f32, y as f32 / height as f32);
            let [red, green, blue, alpha] = waves.map(|(rate, phase)| 0.5 + 0.48 * (rate.dot(at) + phase).sin());
            let smooth = Vec4::new(red, green, blue, (0.2 + alpha).min(1.0));
            let texel = match self.has_flat_textures() {
                true if self.has_strewn_texels() => match 4 * y / height {
                    0 | 1 => random.pick(&PALETTE[..2]),
                    2 => random.pick(&PALETTE),
                    _ => Vec3::splat(random.between(0.0, 1.0)).extend(1.0),
                },
                true => (2.0 * smooth).round() / 2.0,
                false => smooth,
            };
            pixel(texel.truncate(), texel.w)
        })
    }

    /// The first two trials leave the switches alone, and the next two turn a material's all on. The engine's change
    /// only after those, and few at a time.
    pub fn switches(self, switches: &[Switch]) -> Vec<String> {
        // Other switches mean compiling again.
        let rarely = Self { attempt: self.attempt / 3, ..self };
        let choose = |switch: &Switch| {
            let (values, mut random) = (switch.values(), rarely.random(&switch.name));
            let value = match self.number {
                0 | 1 => return None,
                _ if switch.is_engine && (self.number < 4 || random.between(0.0, 1.0) > 0.35) => return None,
                2 | 3 if switch.is_boolean() => "1",
                _ if switch.is_engine && switch.is_boolean() => &values[1],
                _ if switch.is_boolean() => random.pick(&["0", "1"]),
                _ => &values[self.turn(&switch.name, values.len())],
            };
            Some(format!("{}={value}", switch.name))
        };
        switches.iter().filter_map(choose).collect()
    }

    /// Numbers for a uniform whose own are `own`: most often near those or in `range`, but also negative, large
    /// or whole.
    pub fn floats(self, name: &str, own: &[f32], range: &std::ops::RangeInclusive<f32>) -> Vec<f32> {
        let mut random = self.random(name);
        let side = [(9, 3), (16, 4)].into_iter().find(|&(count, _)| own.len() == count).map(|(_, side)| side);
        let number = |(index, &own): (usize, &f32)| match (side, (self.number + self.attempt) % 8) {
            // A matrix that places the model has to keep it in view.
            (Some(side), _) => f32::from(index % (side + 1) == 0) + random.between(-0.3, 0.3),
            // Each number is negative in one of these two.
            (_, mode @ (2 | 7)) => {
                let is_negative = Self { number: self.number / 8, ..self }.turn(&format!("{name}{index}"), 2) == 0;
                random.between(0.2, 2.0) * own.abs().max(1.0) * if is_negative == (mode == 2) { -1.0 } else { 1.0 }
            }
            (_, 6) if own.fract() == 0.0 => random.pick(&[1.0, 1.0, 2.0, 3.0]),
            (_, 5) => random.between(-0.3, 1.0) * random.between(0.0, 4.0).exp() * own.abs().max(1.0),
            (_, 1 | 4) if own != 0.0 => own * random.between(0.6, 1.4),
            _ => random.between(*range.start(), range.end().max(own)),
        };
        own.iter().enumerate().map(number).collect()
    }

    /// A value for a parameter. `wholes` is given if its uniform holds whole numbers.
    pub fn value(self, param: &Param, own: &Value, wholes: Option<&Wholes>) -> Value {
        let own: Vec<_> = (0..param.kind.components()).map(|index| own.component(index)).collect();
        // A zero may be why the attempt before proved nothing.
        let avoids_zero = self.attempt % 2 == 1;
        let numbers = match (param.kind, wholes) {
            (Kind::Bool, _) => return Value::Bool(self.turn(&param.name, 2) == 1 || self.number % 8 == 3),
            (Kind::Int, _) => {
                let most = (*param.range.end() as usize).min(5);
                return Value::Int(self.turn(&param.name, most + 1).max(usize::from(avoids_zero)).min(most) as u32);
            }
            (_, Some(wholes)) => {
                let least = usize::from(avoids_zero || wholes.divides_by(&param.name));
                let whole =
                    |index| least + self.turn(&format!("{}{index}", param.name), wholes.most as usize + 1 - least);
                (0..own.len()).map(|index| whole(index) as f32).collect()
            }
            (Kind::Color(_), _) => {
                let mut random = self.random(&param.name);
                (0..own.len()).map(|index| random.between(if index == 3 { 0.4 } else { 0.05 }, 1.0)).collect()
            }
            (Kind::Float | Kind::Vector(_) | Kind::Direction, _) => self.floats(&param.name, &own, &param.range),
        };
        if param.kind == Kind::Float { Value::Float(numbers[0]) } else { Value::Floats(numbers) }
    }
}
