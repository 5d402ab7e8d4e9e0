//! Particle emitters and ribbons. Earlier versions are read into the form that version 264 has.

use glam::{Vec2, Vec3, Vec4, vec2};

use super::track::{Encoding, Fields, Track};
use super::{Material, WRATH};
use crate::diag::Result;
use crate::formats::wow::file::index;

/// From this version on, or with this flag of the model, an emitter's record is longer.
const LONG_RECORDS: (u32, u32) = (272, 0x200);
/// Before this version, an emitter's blend mode and shape have 16 bits each.
const BYTE_SHAPES: u32 = 262;

/// Flags that later clients gave an emitter.
const PACKED_GRAVITY: u32 = 0x80_0000;
const THREE_TEXTURES: u32 = 0x1000_0000;

/// A value over a particle's life, of up to four components.
#[derive(Clone, Debug, Default)]
pub struct LifeCurve(Vec<(f32, Vec4)>);

impl LifeCurve {
    /// `share` runs from 0 to 1. As in the game, two keys span the life and three meet at the middle one's time,
    /// whatever the others' times are.
    pub fn at(&self, share: f32) -> Option<Vec4> {
        let mix = |(start, from): (f32, Vec4), (end, to): (f32, Vec4)| {
            from.lerp(to, if end > start { ((share - start) / (end - start)).clamp(0.0, 1.0) } else { 1.0 })
        };
        Some(match self.0[..] {
            [] => return None,
            [(_, only)] => only,
            [(_, first), (_, last)] => mix((0.0, first), (1.0, last)),
            [(_, first), middle, _] if share < middle.0 => mix((0.0, first), middle),
            [_, middle, (_, last)] => mix(middle, (1.0, last)),
            _ => {
                let next = self.0.partition_point(|key| key.0 <= share).clamp(1, self.0.len() - 1);
                mix(self.0[next - 1], self.0[next])
            }
        })
    }

    /// The largest magnitude of any component.
    pub fn peak(&self) -> Option<f32> {
        self.0.iter().map(|(_, value)| value.abs().max_element()).reduce(f32::max)
    }
}

#[derive(Clone, Debug)]
pub enum Shape {
    Plane,
    Sphere,
    /// The control points of cubic Bézier curves that join end to end.
    Spline(Vec<Vec3>),
}

/// How a particle looks through its life.
#[derive(Clone, Debug)]
pub struct Look {
    /// From 0 to 255.
    pub color: LifeCurve,
    pub alpha: LifeCurve,
    /// Half its width and height.
    pub size: LifeCurve,
    pub size_variation: Vec2,
    pub head_cell: LifeCurve,
    pub tail_cell: LifeCurve,
}

#[derive(Clone, Debug)]
pub struct ParticleEmitter {
    pub flags: u32,
    pub position: Vec3,
    pub bone: usize,
    pub texture: usize,
    /// Whether its particles are models, or emit particles of their own.
    pub has_models: bool,
    pub blend: u16,
    pub shape: Shape,
    /// The texture's columns and rows.
    pub cells: [u16; 2],
    pub speed: Track,
    pub speed_variation: Track,
    pub vertical_range: Track,
    pub horizontal_range: Track,
    pub gravity: Track,
    pub lifespan: Track,
    pub lifespan_variation: f32,
    pub rate: Track,
    pub length: Track,
    pub width: Track,
    /// Unless it is 0, particles fly away from that height.
    pub z_source: Track,
    pub look: Look,
    /// Seconds of travel.
    pub tail_length: f32,
    pub twinkle_speed: f32,
    pub twinkle_share: f32,
    pub twinkle_scale: [f32; 2],
    /// How much of the emitter's velocity a particle takes.
    pub inheritance: f32,
    pub drag: f32,
    /// The first angle and the radians a second, each with its variation.
    pub angle: [f32; 2],
    pub spin: [f32; 2],
    pub wind: Vec3,
    pub wind_time: f32,
    /// Two speeds of the emitter, each with the share of its movement that particles then follow.
    pub follow: [Vec2; 2],
    pub enabled: Track,
}

impl ParticleEmitter {
    pub const UNLIT: u32 = 0x1;
    pub const SORTED: u32 = 0x2;
    pub const ALONG_VELOCITY: u32 = 0x4;
    pub const UNFOGGED: u32 = 0x8;
    pub const IN_EMITTER_SPACE: u32 = 0x10;
    pub const SCALES_WITH_BONE: u32 = 0x20;
    pub const INHERITS_VELOCITY: u32 = 0x40;
    pub const DIES_GOING_OUT: u32 = 0x80;
    pub const RISES: u32 = 0x100;
    pub const SPINS_EITHER_WAY: u32 = 0x200;
    pub const TAIL_GROWS: u32 = 0x400;
    pub const LIES_FLAT: u32 = 0x1000;
    pub const FOLLOWS: u32 = 0x4000;
    pub const BURSTS: u32 = 0x8000;
    pub const RANDOM_CELL: u32 = 0x1_0000;
    pub const HEAD: u32 = 0x2_0000;
    pub const TAIL: u32 = 0x4_0000;
    pub const AXES_VARY_APART: u32 = 0x8_0000;

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

#[derive(Clone, Debug)]
pub struct RibbonEmitter {
    pub bone: usize,
    pub position: Vec3,
    pub texture: usize,
    pub material: Material,
    pub color: Track,
    pub alpha: Track,
    pub above: Track,
    pub below: Track,
    pub edges_a_second: f32,
    pub lifespan: f32,
    /// A positive one lifts.
    pub gravity: f32,
    /// The texture's columns and rows.
    pub cells: [u16; 2],
    pub cell: Track,
    pub visible: Track,
}

impl Fields<'_> {
    pub(super) fn particle_emitter_size(&self) -> Result<usize> {
        let (version, flags) = (self.model.version, self.model.file.u32(16, "the flags")?);
        Ok(match version {
            ..WRATH => 504,
            WRATH => 476,
            _ if version >= LONG_RECORDS.0 || flags & LONG_RECORDS.1 != 0 => 492,
            _ => 476,
        })
    }

    pub(super) fn ribbon_emitter_size(&self) -> usize {
        6 * self.track_size() + if self.model.version < WRATH { 52 } else { 56 }
    }

    fn number_track(&mut self) -> Result<Track> {
        self.track(Encoding::Floats(1), &[0.0])
    }

    fn pair(&mut self) -> Result<[f32; 2]> {
        Ok([self.f32()?, self.f32()?])
    }

    fn cells(&mut self) -> Result<[u16; 2]> {
        let rows = self.u16()?;
        Ok([self.u16()?.max(1), rows.max(1)])
    }

    fn life_curve(&mut self, encoding: Encoding) -> Result<LifeCurve> {
        let times = self.list(Encoding::Fraction, "a particle's list of times")?;
        let values = self.list(encoding, "a particle's list of values")?;
        let padded = |value: &[f32]| Vec4::from_array(std::array::from_fn(|at| value.get(at).copied().unwrap_or(0.0)));
        let times = times.into_iter().chain(std::iter::repeat(1.0));
        Ok(LifeCurve(times.zip(values.chunks(encoding.size().1).map(padded)).collect()))
    }

    fn look(&mut self) -> Result<Look> {
        Ok(Look {
            color: self.life_curve(Encoding::Floats(3))?,
            alpha: self.life_curve(Encoding::Fraction)?,
            size: self.life_curve(Encoding::Floats(2))?,
            size_variation: self.pair()?.into(),
            head_cell: self.life_curve(Encoding::Short)?,
            tail_cell: self.life_curve(Encoding::Short)?,
        })
    }

    /// Before version 264 a life has two halves, and each value is given for their ends.
    fn look_in_halves(&mut self) -> Result<Look> {
        let middle = self.f32()?.clamp(0.0, 1.0);
        let thirds = |values: [Vec4; 3]| LifeCurve([0.0, middle, 1.0].into_iter().zip(values).collect());
        let colors: [[u8; 4]; 3] = [self.bytes()?, self.bytes()?, self.bytes()?];
        let colors = colors.map(|[blue, green, red, alpha]| Vec4::from_array([red, green, blue, alpha].map(f32::from)));
        let sizes = self.vec3()?.to_array().map(Vec4::splat);
        // A head's first and last cell are followed by a count of repeats.
        let mut cells = |skipped: usize| {
            let mut keys = Vec::new();
            for time in [[0.0, middle], [middle, 1.0]] {
                keys.extend(time.into_iter().zip([self.u16()?, self.u16()?].map(|cell| Vec4::splat(cell.into()))));
                self.skip(skipped);
            }
            Ok(LifeCurve(keys))
        };
        let (head_cell, tail_cell): (Result<_>, Result<_>) = (cells(2), cells(0));
        Ok(Look {
            color: thirds(colors),
            alpha: thirds(colors.map(|color| Vec4::splat(color.w / 255.0))),
            size: thirds(sizes),
            size_variation: Vec2::ZERO,
            head_cell: head_cell?,
            tail_cell: tail_cell?,
        })
    }

    pub(super) fn particle_emitter(&mut self) -> Result<ParticleEmitter> {
        let (model, start) = (self.model, self.skip(4));
        let (is_early, is_late) = (model.version < WRATH, model.version > WRATH);
        let (mut flags, position, bone, texture) = (self.u32()?, self.vec3()?, self.u16()?, self.u16()?);
        let texture = if is_late && flags & THREE_TEXTURES != 0 { texture & 31 } else { texture };
        let [model_name, _, child_name, _] = [self.u32()?, self.u32()?, self.u32()?, self.u32()?];
        let [blend, shape, wide_shape, _, kind, head_or_tail] = self.bytes()?;
        if is_early {
            let quads = [ParticleEmitter::HEAD, ParticleEmitter::TAIL, ParticleEmitter::HEAD | ParticleEmitter::TAIL];
            flags = flags & 0xFFFF | quads.get(usize::from(kind.max(head_or_tail))).unwrap_or(&quads[0]);
        }
        self.skip(2);
        let cells = self.cells()?;
        let gravity =
            if is_late && flags & PACKED_GRAVITY != 0 { Encoding::PackedGravity } else { Encoding::Floats(1) };
        let from_wrath = |fields: &mut Self| if is_early { Ok(0.0) } else { fields.f32() };
        let mut emitter = ParticleEmitter {
            flags,
            position,
            bone: bone.into(),
            texture: index(&model.file, start + 22, texture.into(), model.textures.len(), "an emitter's texture")?,
            // A name's length counts the zero that ends it.
            has_models: model_name.max(child_name) > 1,
            blend: blend.into(),
            cells,
            speed: self.number_track()?,
            speed_variation: self.number_track()?,
            vertical_range: self.number_track()?,
            horizontal_range: self.number_track()?,
            gravity: self.track(gravity, &[0.0])?,
            lifespan: self.number_track()?,
            lifespan_variation: from_wrath(self)?,
            rate: self.number_track()?,
            // The rate's variation comes first. It is drawn anew for each frame, and so evens out.
            length: from_wrath(self).and_then(|_| self.number_track())?,
            width: self.number_track()?,
            z_source: self.number_track()?,
            look: if is_early { self.look_in_halves()? } else { self.look()? },
            tail_length: self.f32()?,
            twinkle_speed: self.f32()?,
            twinkle_share: self.f32()?,
            twinkle_scale: self.pair()?,
            inheritance: self.f32()?,
            drag: self.f32()?,
            angle: [from_wrath(self)?, from_wrath(self)?],
            spin: [self.f32()?, from_wrath(self)?],
            // The tumble of particles that are models comes first.
            wind: self.bytes::<24>().and_then(|_| self.vec3())?,
            wind_time: self.f32()?,
            follow: [vec2(self.f32()?, self.f32()?), vec2(self.f32()?, self.f32()?)],
            shape: match if model.version < BYTE_SHAPES { wide_shape } else { shape } {
                3 => {
                    let points = self.list(Encoding::Floats(3), "a spline")?;
                    Shape::Spline(points.as_chunks().0.iter().copied().map(Vec3::from_array).collect())
                }
                number => self.bytes::<8>().map(|_| if number == 2 { Shape::Sphere } else { Shape::Plane })?,
            },
            enabled: self.track(Encoding::Byte, &[1.0])?,
        };
        if is_early && emitter.twinkle_scale[0] == emitter.twinkle_scale[1] {
            emitter.twinkle_scale = [1.0; 2];
        }
        // Later clients keep the height in another chunk, and leave this mark.
        if is_late && *emitter.z_source.curve.values == [255.0] {
            emitter.z_source.curve.values = [0.0].into();
        }
        Ok(emitter)
    }

    pub(super) fn ribbon_emitter(&mut self) -> Result<RibbonEmitter> {
        let model = self.model;
        self.skip(4);
        let (bone, position) = (self.u32()? as usize, self.vec3()?);
        let mut first = |limit, field| {
            let (at, list) = (self.at, self.list(Encoding::Short, field)?);
            index(&model.file, at, list.first().map_or(0, |&first| first as usize), limit, field)
        };
        Ok(RibbonEmitter {
            bone,
            position,
            texture: first(model.textures.len(), "a ribbon's texture")?,
            material: model.materials[first(model.materials.len(), "a ribbon's material")?],
            color: self.track(Encoding::Floats(3), &[1.0; 3])?,
            alpha: self.track(Encoding::Fraction, &[1.0])?,
            above: self.number_track()?,
            below: self.number_track()?,
            edges_a_second: self.f32()?,
            lifespan: self.f32()?,
            gravity: self.f32()?,
            cells: self.cells()?,
            cell: self.track(Encoding::Short, &[0.0])?,
            visible: self.track(Encoding::Byte, &[1.0])?,
        })
    }
}
