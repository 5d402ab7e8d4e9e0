//! All of a model that may change with time, as one sequence has it.

use std::sync::Arc;

use glam::Vec3;

use super::emitter::{ParticleEmitter, RibbonEmitter};
use super::track::{Encoding, Fields, Track};
use super::{BURNING_CRUSADE, M2, WRATH};
use crate::codecs::bytes::Bytes;
use crate::diag::{Diagnostic, Result};
use crate::scene::animation::Clip;

const MAX_BONES: usize = 4096;
/// Each particle poses the bones above its emitter.
const MAX_DEPTH: usize = 256;
/// Of colours, of opacities and of texture transforms.
const MAX_TRACKS: usize = 65535;
/// Of particle emitters, and of ribbons.
const MAX_EMITTERS: usize = 512;
/// From version 264 on, a bone with neither of these flags only follows its parent.
const TRANSFORMED: u32 = 0x280;

const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

pub struct Bone {
    pub flags: u32,
    /// An earlier bone.
    pub parent: Option<usize>,
    /// Its translation, rotation and scale, each unless it does nothing.
    pub tracks: [Option<Track>; 3],
    pub pivot: Vec3,
}

pub struct Animation {
    /// They have no channels.
    pub loops: Vec<Arc<Clip>>,
    pub bones: Vec<Bone>,
    /// Each a colour and its opacity.
    pub colors: Vec<[Track; 2]>,
    pub weights: Vec<Track>,
    /// Each a translation, a rotation and a scale, as for a bone.
    pub transforms: Vec<[Option<Track>; 3]>,
    pub particles: Vec<ParticleEmitter>,
    pub ribbons: Vec<RibbonEmitter>,
    /// The first track or emitter that could not be read, and so is left out.
    pub damage: Option<Diagnostic>,
}

impl Fields<'_> {
    fn transform(&mut self, rotation: Encoding) -> Result<[Option<Track>; 3]> {
        let mut track = |encoding, neutral: &[f32]| {
            self.track(encoding, neutral).map(|track| Some(track).filter(|track| *track.curve.values != *neutral))
        };
        Ok([
            track(Encoding::Floats(3), &[0.0; 3])?,
            track(rotation, &NO_ROTATION)?,
            track(Encoding::Floats(3), &[1.0; 3])?,
        ])
    }

    fn bone(&mut self, index: usize) -> Result<Bone> {
        self.skip(4);
        let (flags, at, parent) = (self.u32()?, self.at, self.u16()? as i16);
        let parent = usize::try_from(parent).ok();
        if let Some(parent) = parent.filter(|&parent| parent >= index) {
            let message = format!("the parent of bone {index} is {parent}, which is not an earlier bone");
            self.damage.get_or_insert(self.model.file.error(at, message));
        }
        self.skip(if self.model.version < BURNING_CRUSADE { 2 } else { 6 });
        let tracks = self.transform(Encoding::BoneRotation)?;
        let moves = flags & TRANSFORMED != 0 || self.model.version < WRATH;
        Ok(Bone {
            flags,
            parent: parent.filter(|&parent| parent < index),
            tracks: if moves { tracks } else { Default::default() },
            pivot: self.vec3()?,
        })
    }

    /// Reads each record of the list that the header has `at`. `read` is given its index.
    fn each<T>(
        &mut self,
        (at, size): (usize, usize),
        (limit, what): (usize, &str),
        read: impl Fn(&mut Self, usize) -> Result<T>,
    ) -> Result<Vec<T>> {
        let list = self.model.list(at, size, &format!("the list of {what}"))?.at_most(limit, &self.model.file, what)?;
        list.read(|at| {
            self.at = at;
            read(self, (at - list.start) / size)
        })
    }

    /// The same, but a damaged record is left out, and so is a list that runs past the file's end.
    fn emitters<T>(&mut self, list: (usize, usize), what: &str, read: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let all = match self.model.list(list.0, list.1, &format!("the list of {what}")) {
            Ok(_) => self.each(list, (MAX_EMITTERS, what), |fields, _| Ok(read(fields)))?,
            Err(problem) => vec![Err(problem)],
        };
        Ok(all.into_iter().filter_map(|it| it.map_err(|problem| _ = self.damage.get_or_insert(problem)).ok()).collect())
    }
}

impl M2<'_> {
    /// `external` is the sequence's `.anim` file. If it has one and that is not given, its tracks keep their defaults.
    pub fn animation(&self, sequence: usize, external: Option<Bytes>) -> Result<Animation> {
        // Later clients wrap the keys in a chunk.
        let external = external.map(|file| match file.data.strip_prefix(b"AFM2") {
            Some(rest) => Bytes { data: rest.get(4..).unwrap_or_default(), ..file },
            None => file,
        });
        let mut fields = Fields::new(self, sequence, external)?;
        let track = fields.track_size();
        let bone = 3 * track + if self.version < BURNING_CRUSADE { 24 } else { 28 };
        let (particle, ribbon) = (fields.particle_emitter_size()?, fields.ribbon_emitter_size());
        let (bones, mut depths) = (fields.each((0x2C, bone), (MAX_BONES, "bones"), Fields::bone)?, Vec::new());
        bones.iter().for_each(|bone| depths.push(bone.parent.map_or(1, |parent| depths[parent] + 1)));
        if let Some(index) = depths.iter().position(|&depth| depth > MAX_DEPTH) {
            let at = self.list(0x2C, bone, "the list of bones")?.start + index * bone;
            return Err(self.file.error(at, format!("the bones nest deeper than the limit of {MAX_DEPTH}")));
        }
        Ok(Animation {
            bones,
            colors: fields.each((0x48, 2 * track), (MAX_TRACKS, "colours"), |it, _| {
                Ok([it.track(Encoding::Floats(3), &[1.0; 3])?, it.track(Encoding::Fraction, &[1.0])?])
            })?,
            weights: fields
                .each((0x58, track), (MAX_TRACKS, "opacities"), |it, _| it.track(Encoding::Fraction, &[1.0]))?,
            transforms: fields.each((0x60, 3 * track), (MAX_TRACKS, "texture transforms"), |it, _| {
                it.transform(Encoding::Floats(4))
            })?,
            particles: fields.emitters((0x128, particle), "particle emitters", Fields::particle_emitter)?,
            ribbons: fields.emitters((0x120, ribbon), "ribbons", Fields::ribbon_emitter)?,
            loops: fields.loops,
            damage: fields.damage,
        })
    }
}
