//! Tracks: values with keys for each sequence, or for a global loop. They are read for one sequence.

use std::ops::RangeInclusive;
use std::sync::Arc;

use glam::{Vec3, vec3};

use super::{BURNING_CRUSADE, M2, WRATH, array, array_in};
use crate::asset::MemoryBudget;
use crate::codecs::bytes::Bytes;
use crate::diag::{Diagnostic, Result};
use crate::formats::wow::file::Records;
use crate::scene::animation::{Clip, Curve, Interpolation};

/// Tracks may share their keys, so the file's size does not bound them.
const MAX_KEY_BYTES: u64 = 256 << 20;
/// No length, speed or rate comes near this.
const LARGEST: f32 = 1e6;

#[derive(Clone, Debug)]
pub struct Track {
    /// One that never changes has one key.
    pub curve: Curve,
    /// The sequence or the global loop that it follows. It has no channels.
    pub clock: Arc<Clip>,
    pub global_loop: Option<usize>,
}

impl Track {
    pub fn number(&self, time: f32) -> f32 {
        match *self.curve.values {
            [constant] => constant,
            _ => self.curve.components(self.clock.wrapped(time))(0) as f32,
        }
    }

    pub fn vector(&self, time: f32) -> Vec3 {
        self.curve.vector(self.clock.wrapped(time)).as_vec3()
    }

    pub fn rotation(&self, time: f32) -> glam::Quat {
        self.curve.rotation(self.clock.wrapped(time)).as_quat()
    }

    pub fn changes(&self) -> bool {
        self.curve.times.len() > 1
    }

    /// Whether it passes through the values between its keys.
    pub fn glides(&self) -> bool {
        self.changes() && self.curve.interpolation != Interpolation::Step
    }

    /// Of all its components.
    pub fn range(&self) -> RangeInclusive<f32> {
        let values = || self.curve.values.iter().copied();
        values().fold(f32::INFINITY, f32::min)..=values().fold(f32::NEG_INFINITY, f32::max)
    }

    /// The largest magnitude of any component.
    pub fn peak(&self) -> f32 {
        self.range().end().max(-self.range().start())
    }
}

/// How a key's value is stored.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Floats(usize),
    /// 32767 is 1.
    Fraction,
    /// Four 16-bit numbers; in the first versions, floats.
    BoneRotation,
    /// These two step from key to key.
    Byte,
    Short,
    /// A later client's direction and strength, of which the downward part is kept.
    PackedGravity,
}

impl Encoding {
    /// The bytes and the components of a value.
    pub fn size(self) -> (usize, usize) {
        match self {
            Self::Floats(count) => (4 * count, count),
            Self::Fraction | Self::Short => (2, 1),
            Self::BoneRotation => (8, 4),
            Self::Byte => (1, 1),
            Self::PackedGravity => (4, 1),
        }
    }

    /// The components of all the values in `bytes`.
    pub fn decode(self, bytes: &[u8]) -> Vec<f32> {
        let shorts = bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair));
        let words = bytes.as_chunks::<4>().0.iter();
        match self {
            Self::Floats(_) => words.map(|&word| bounded(f32::from_le_bytes(word))).collect(),
            Self::Fraction => shorts.map(|short| f32::from(short as i16) / 32767.0).collect(),
            Self::BoneRotation => shorts.map(|short| f32::from(short) / 32767.0 - 1.0).collect(),
            Self::Byte => bytes.iter().map(|&byte| byte.into()).collect(),
            Self::Short => shorts.map(f32::from).collect(),
            Self::PackedGravity => {
                let downward = |&[x, y, low, high]: &[u8; 4]| {
                    let level = (f32::from(x as i8).powi(2) + f32::from(y as i8).powi(2)) / (128.0 * 128.0);
                    -0.042_386_48 * f32::from(i16::from_le_bytes([low, high])) * (1.0 - level).max(0.0).sqrt()
                };
                words.map(downward).collect()
            }
        }
    }
}

/// Fields that the game does not use may hold anything.
fn bounded(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(-LARGEST, LARGEST) }
}

/// Reads a record's fields in their order. The versions mostly differ in the size of a track.
pub struct Fields<'a> {
    pub model: &'a M2<'a>,
    pub at: usize,
    /// The sequence's index and its clock.
    sequence: (usize, Arc<Clip>),
    /// The file that holds the sequence's keys; `None` if it is missing.
    keys: Option<Bytes<'a>>,
    pub loops: Vec<Arc<Clip>>,
    pub budget: MemoryBudget,
    /// The first track that could not be read. Such a track keeps its default.
    pub damage: Option<Diagnostic>,
}

impl<'a> Fields<'a> {
    /// `external` is the sequence's `.anim` file.
    pub fn new(model: &'a M2<'a>, index: usize, external: Option<Bytes<'a>>) -> Result<Self> {
        let (file, sequence) = (&model.file, model.sequences.get(index));
        let clock = sequence.map(|it| Clip { duration: it.seconds(), repeats: it.repeats, ..Clip::default() });
        let loops = model.list(0x14, 4, "the list of global loops")?;
        let looping = |at| Ok(Clip { duration: file.u32(at, "a loop")? as f32 / 1000.0, ..Clip::default() }.into());
        Ok(Self {
            model,
            at: 0,
            sequence: (index, clock.unwrap_or_default().into()),
            keys: if sequence.is_some_and(|it| it.is_external) { external } else { Some(*file) },
            loops: Records { count: loops.count.min(1 << 15), ..loops }.read(looping)?,
            budget: MemoryBudget::new("the keys", MAX_KEY_BYTES),
            damage: None,
        })
    }

    pub fn track_size(&self) -> usize {
        if self.model.version < WRATH { 28 } else { 20 }
    }

    /// Returns where the skipped bytes start.
    pub fn skip(&mut self, bytes: usize) -> usize {
        self.at += bytes;
        self.at - bytes
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.model.file.slice(self.skip(N), N, "a field")?;
        Ok(std::array::from_fn(|index| bytes[index]))
    }

    pub fn u16(&mut self) -> Result<u16> {
        self.bytes().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32> {
        self.bytes().map(f32::from_le_bytes).map(bounded)
    }

    pub fn vec3(&mut self) -> Result<Vec3> {
        Ok(vec3(self.f32()?, self.f32()?, self.f32()?))
    }

    /// The components of a list's values.
    pub fn list(&mut self, encoding: Encoding, field: &str) -> Result<Vec<f32>> {
        let file = &self.model.file;
        let records = array(file, self.skip(8), encoding.size().0, field)?;
        self.charge(records)?;
        Ok(encoding.decode(records.bytes(file)))
    }

    fn charge(&self, records: Records) -> Result<()> {
        let spent = self.budget.spend(records.count * records.size.max(4));
        spent.map_err(|error| self.model.file.error(self.at, error.message))
    }

    /// With no keys, its value is `default`.
    pub fn track(&mut self, encoding: Encoding, default: &[f32]) -> Result<Track> {
        let is_float = encoding == Encoding::BoneRotation && self.model.version < BURNING_CRUSADE;
        let (file, encoding) = (self.model.file, if is_float { Encoding::Floats(4) } else { encoding });
        let at = self.skip(self.track_size());
        let global_loop = Some(usize::from(file.u16(at + 2, "a track")?)).filter(|&it| it < self.loops.len());
        let clock = Arc::clone(global_loop.map_or(&self.sequence.1, |index| &self.loops[index]));
        let is_step = file.u16(at, "a track")? == 0 || matches!(encoding, Encoding::Byte | Encoding::Short);
        let interpolation = if is_step { Interpolation::Step } else { Interpolation::NormalizedLinear };
        let constant = |values: &[f32]| Curve { times: [0.0].into(), values: values.into(), interpolation };
        let found = self.find_keys(at, global_loop.is_some(), encoding.size().0).unwrap_or_else(|problem| {
            self.damage.get_or_insert(problem);
            None
        });
        let Some((data, [times, values], start)) = found.filter(|(_, [_, values], _)| values.count > 0) else {
            return Ok(Track { curve: constant(default), clock, global_loop });
        };
        let count = times.count.clamp(1, values.count);
        let [times, values] = [times, values].map(|list| Records { count: list.count.min(count), ..list });
        self.charge(times).and_then(|()| self.charge(values))?;
        let (values, width) = (encoding.decode(values.bytes(&data)), encoding.size().1);
        if times.count == 0 || values.chunks(width).all(|value| *value == values[..width]) {
            return Ok(Track { curve: constant(&values[..width]), clock, global_loop });
        }
        let seconds = times.bytes(&data).as_chunks().0.iter().scan(0, |latest: &mut u32, &word| {
            *latest = u32::from_le_bytes(word).max(*latest);
            Some((i64::from(*latest) - i64::from(start)) as f32 / 1000.0)
        });
        let mut curve = Curve { times: seconds.collect(), values: values.into(), interpolation };
        if clock.duration == 0.0 {
            let first: Vec<_> = (0..width).map(curve.components(0.0)).map(|number| number as f32).collect();
            curve = constant(&first);
        }
        Ok(Track { curve, clock, global_loop })
    }

    /// The file that holds the keys of the track `at`, their times and their values there, and the sequence's start.
    fn find_keys(&self, at: usize, is_global: bool, size: usize) -> Result<Option<(Bytes<'a>, [Records; 2], u32)>> {
        const TIMES: &str = "a track's list of times";
        const VALUES: &str = "a track's list of values";
        let (file, index) = (&self.model.file, self.sequence.0);
        if self.model.version < WRATH {
            let lists = [array(file, at + 12, 4, TIMES)?, array(file, at + 20, size, VALUES)?];
            let Some(sequence) = self.model.sequences.get(index).filter(|_| !is_global) else {
                return Ok(Some((*file, lists, 0)));
            };
            // Each sequence may have its first and last key listed.
            let ranges = array(file, at + 4, 8, "a track's list of ranges")?;
            let key = |offset| file.u32(ranges.start + 8 * index + offset, "a range").map(|key| key as usize);
            let range = if index < ranges.count { Some((key(0)?, key(4)?)) } else { None };
            let lists = match range.filter(|&(first, last)| first <= last && last < lists[0].count.min(lists[1].count))
            {
                Some((first, last)) => {
                    lists.map(|it| Records { start: it.start + first * it.size, count: last + 1 - first, ..it })
                }
                None => lists,
            };
            return Ok(Some((*file, lists, sequence.start)));
        }
        let (times, values) = (array(file, at + 4, 8, TIMES)?, array(file, at + 12, 8, VALUES)?);
        let count = values.count;
        let (index, data) = if is_global || index >= count { (0, Some(*file)) } else { (index, self.keys) };
        let Some(data) = data.filter(|_| count > 0) else { return Ok(None) };
        let inner = |outer: Records, size, field| {
            outer.offset(index).map_or(Ok(Records::default()), |at| array_in(file, at, &data, size, field))
        };
        Ok(Some((data, [inner(times, 4, TIMES)?, inner(values, size, VALUES)?], 0)))
    }
}
