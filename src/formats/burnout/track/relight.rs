//! Bakes a track again: each stored light is scaled by what the new sun and sky give its place, over what the old gave.
//!
//! The preview and the written files take their numbers from the same functions.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use ahash::AHashMap;
use glam::Vec3;
use rayon::prelude::*;

use super::file::{Alpha, Mesh, Rewrite, Shading, TrackFile, Unit};
use super::meshes::{List, StaticMeshes};
use super::probe::Harmonics;
use super::samples;
use crate::bake::{Exposure, Facing, Occluders, Quality, Sample};
use crate::diag::Result;
use crate::scene::Relight;
use crate::scene::srgb::luma;

/// The units that are baked between two reports of progress.
const BATCH: usize = 8;

/// The light of a unit or of the static meshes, as its files store it.
#[derive(Debug, Default)]
pub struct BakedLight {
    /// For each mesh.
    pub colors: Vec<Vec<[u8; 4]>>,
    pub tints: Vec<Vec3>,
    pub probes: Vec<[i8; 9]>,
}

/// What no light changes about a unit.
struct Survey {
    samples: Vec<Sample>,
    exposures: Vec<Exposure>,
    /// For each of [`Unit::meshes`], the sample of each vertex.
    vertices: Vec<Vec<u32>>,
    placements: Range<usize>,
    probes: Vec<Range<usize>>,
}

/// What was last worked out for a unit, at one quality.
#[derive(Default)]
struct Memo {
    survey: Option<Survey>,
    /// For the old sun and the new, its direction and each sample's view of it.
    suns: [Option<(Vec3, Vec<f32>)>; 2],
    light: Option<(Relight, Arc<BakedLight>)>,
}

pub struct Relighter {
    file: Arc<TrackFile>,
    pub static_meshes: StaticMeshes,
    occluders: OnceLock<Occluders>,
    /// By unit, then by quality.
    memos: Vec<[Mutex<Memo>; 2]>,
    static_samples: OnceLock<Vec<(Vec<Sample>, Vec<u32>)>>,
    static_light: Mutex<Option<(Relight, Arc<BakedLight>)>>,
}

/// The colours of `meshes`, each vertex's scaled by its `ratio`. Those that glow are left alone.
fn scaled(file: &TrackFile, meshes: &[&Mesh], ratio: impl Fn(usize, usize) -> Vec3) -> Vec<Vec<[u8; 4]>> {
    // Meshes may share a stored vertex, which then has one colour in all.
    let mut by_address = AHashMap::with_capacity(meshes.iter().map(|mesh| mesh.colors.len()).sum());
    let mut scale = |(index, mesh): (usize, &&Mesh)| {
        let material = &file.materials[mesh.material];
        let glows = material.shading == Shading::Lamp || material.alpha == Alpha::Additive;
        let colors = mesh.colors.iter().zip(&mesh.color_offsets).enumerate();
        let color = |(vertex, (&[red, green, blue, alpha], &offset)): (usize, (&[u8; 4], &u32))| {
            let [red, green, blue] = *by_address.entry((mesh.file, offset)).or_insert_with(|| {
                let ratio = if glows { Vec3::ONE } else { ratio(index, vertex) };
                let color = Vec3::from([red, green, blue].map(f32::from)) * ratio;
                file.nearest_color(color.round().to_array().map(|channel| channel as u8))
            });
            [red, green, blue, alpha]
        };
        colors.map(color).collect()
    };
    meshes.iter().enumerate().map(&mut scale).collect()
}

/// The one of `samples` that is most like `sample`.
fn nearest(samples: &[Sample], sample: &Sample) -> u32 {
    let cost =
        |other: &Sample| (1.0 + other.origin.distance_squared(sample.origin)) * (1.1 - other.normal.dot(sample.normal));
    let costs = (0..).zip(samples).map(|(index, other)| (cost(other), index));
    costs.fold((f32::INFINITY, 0), |best, next| if next.0 < best.0 { next } else { best }).1
}

impl Relighter {
    pub fn new(file: &Arc<TrackFile>) -> Self {
        Self {
            file: Arc::clone(file),
            static_meshes: StaticMeshes::new(file),
            occluders: OnceLock::new(),
            memos: file.units.iter().map(|_| Default::default()).collect(),
            static_samples: OnceLock::new(),
            static_light: Mutex::default(),
        }
    }

    pub fn units(&self, units: &[usize], relight: Relight, quality: Quality) -> Vec<Arc<BakedLight>> {
        let occluders = self.occluders.get_or_init(|| samples::occluders(&self.file, &self.static_meshes));
        units.par_iter().with_max_len(1).map(|&unit| self.unit(occluders, unit, relight, quality)).collect()
    }

    fn unit(&self, occluders: &Occluders, index: usize, relight: Relight, quality: Quality) -> Arc<BakedLight> {
        let lock =
            |quality: Quality| self.memos[index][quality as usize].lock().unwrap_or_else(PoisonError::into_inner);
        for quality in [Quality::Final, quality] {
            if let Some((_, light)) = lock(quality).light.as_ref().filter(|(known, _)| known.bakes_like(&relight)) {
                return Arc::clone(light);
            }
        }
        let (unit, Memo { survey, suns, light }) = (&self.file.units[index], &mut *lock(quality));
        let survey = survey.get_or_insert_with(|| self.survey(occluders, unit, quality));
        let [old, new] = suns;
        let [old_sun, new_sun] = [(old, relight.old.direction), (new, relight.new.direction)].map(|(known, sun)| {
            known.take_if(|(direction, _)| *direction != sun);
            let trace = || (sun, survey.samples.iter().map(|it| it.sun_visibility(occluders, sun, quality)).collect());
            &known.get_or_insert_with(trace).1
        });
        let irradiances = |index: usize, sample: &Sample| {
            [(old_sun, &relight.old), (new_sun, &relight.new)]
                .map(|(sun, light)| sample.irradiance(survey.exposures[index], sun[index], light))
        };
        let ratios = survey.samples.iter().enumerate().map(|(index, sample)| irradiances(index, sample));
        let ratios: Vec<Vec3> = ratios.map(|[old, new]| new / old).collect();

        let meshes: Vec<_> = unit.meshes().collect();
        let colors = scaled(&self.file, &meshes, |mesh, vertex| ratios[survey.vertices[mesh][vertex] as usize]);
        let tints = unit.placements().zip(&ratios[survey.placements.clone()]).map(|(placement, &ratio)| {
            if placement.address.is_some() { self.file.nearest_tint(placement.tint * ratio) } else { placement.tint }
        });
        let probes = unit.probes.iter().zip(&survey.probes).map(|(probe, samples)| {
            let ratio = |normal: Vec3| {
                let turned = |index: usize| {
                    irradiances(index, &Sample { normal, facing: Facing::Front, ..survey.samples[index] })
                };
                let [old, new] =
                    samples.clone().map(turned).fold([Vec3::ZERO; 2], |sum, it| [sum[0] + it[0], sum[1] + it[1]]);
                if samples.is_empty() { 1.0 } else { luma(new) / luma(old) }
            };
            Harmonics::from_stored(probe.coefficients).scaled(ratio).to_stored()
        });
        let baked = BakedLight { colors, tints: tints.collect(), probes: probes.collect() };
        Arc::clone(&light.insert((relight, baked.into())).1)
    }

    fn survey(&self, occluders: &Occluders, unit: &Unit, quality: Quality) -> Survey {
        let (mut all, mut vertices) = (Vec::new(), Vec::new());
        let mut add = |all: &mut Vec<Sample>, (samples, indices): (Vec<Sample>, Vec<u32>), is_own: bool| {
            // A coarse mesh cuts through the fine ones, so it takes the light of the nearest fine vertex.
            let first = all.len() as u32;
            let numbers: Vec<u32> =
                (first..).zip(&samples).map(|(own, it)| if is_own { own } else { nearest(all, it) }).collect();
            vertices.push(indices.into_iter().map(|index| numbers[index as usize]).collect());
            if is_own {
                all.extend(samples);
            }
        };
        for (index, mesh) in unit.meshes().enumerate() {
            let is_own = index < unit.fine.len() || all.is_empty();
            add(&mut all, samples::of_mesh(&self.file, mesh), is_own);
        }
        let first = all.len();
        all.extend(
            (0..unit.placements().count()).map(|it| samples::of_placement(&self.file, &self.static_meshes, unit, it)),
        );
        let placements = first..all.len();
        let probes = samples::of_probes(unit).map(|samples| {
            all.extend(&samples);
            all.len() - samples.len()..all.len()
        });
        let probes = probes.collect();
        let exposures = all.iter().map(|sample| sample.exposure(occluders, quality)).collect();
        Survey { samples: all, exposures, vertices, placements, probes }
    }

    /// The light of the static meshes. They stand for distant scenery, or are placed many times, so nothing shades them.
    pub fn statics(&self, relight: Relight) -> Arc<BakedLight> {
        let mut known = self.static_light.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, light)) = known.as_ref().filter(|(known, _)| known.bakes_like(&relight)) {
            return Arc::clone(light);
        }
        let (lists, meshes): (Vec<_>, Vec<_>) = self.static_meshes.all(&self.file).unzip();
        let samples =
            self.static_samples.get_or_init(|| meshes.iter().map(|it| samples::of_mesh(&self.file, it)).collect());
        let ratio = |mesh: usize, vertex: usize| {
            let (samples, indices) = &samples[mesh];
            let mut sample = samples[indices[vertex] as usize];
            match lists[mesh] {
                // The arrows that mark the course glow.
                List::Chevrons => return Vec3::ONE,
                // Where a placement has a tint, that takes the change.
                List::InstanceTypes | List::PropTypes if !self.file.platform.is_psp() => return Vec3::ONE,
                List::InstanceTypes | List::PropTypes => (sample.normal, sample.facing) = (Vec3::Y, Facing::AllRound),
                List::Backdrops | List::Water | List::Reflections => {}
            }
            let irradiance = |light| sample.irradiance(Exposure::open(sample.normal), 1.0, light);
            irradiance(&relight.new) / irradiance(&relight.old)
        };
        let light = BakedLight { colors: scaled(&self.file, &meshes, ratio), ..BakedLight::default() };
        Arc::clone(&known.insert((relight, light.into())).1)
    }

    /// The track's files with all their light baked again.
    pub fn write(&self, relight: Relight, advance: &dyn Fn(f64) -> Result<()>) -> Result<Rewrite> {
        let (file, mut rewrite) = (&self.file, self.file.rewrite()?);
        let numbers: Vec<_> = (0..file.units.len()).collect();
        for batch in numbers.chunks(BATCH * rayon::current_num_threads()) {
            for (&unit, light) in batch.iter().zip(self.units(batch, relight, Quality::Final)) {
                store_unit(&mut rewrite, &file.units[unit], &light);
                *self.memos[unit][Quality::Final as usize].lock().unwrap_or_else(PoisonError::into_inner) =
                    Memo::default();
            }
            advance(batch.len() as f64 / numbers.len() as f64)?;
        }
        store_colors(&mut rewrite, self.static_meshes.all(file).map(|(_, mesh)| mesh), &self.statics(relight).colors);
        Ok(rewrite)
    }
}

fn store_colors<'a>(rewrite: &mut Rewrite, meshes: impl Iterator<Item = &'a Mesh>, colors: &[Vec<[u8; 4]>]) {
    for (mesh, colors) in meshes.zip(colors) {
        for (vertex, &[red, green, blue, _]) in colors.iter().enumerate() {
            rewrite.set_color(mesh, vertex, [red, green, blue]);
        }
    }
}

fn store_unit(rewrite: &mut Rewrite, unit: &Unit, light: &BakedLight) {
    store_colors(rewrite, unit.meshes(), &light.colors);
    for (placement, &tint) in unit.placements().zip(&light.tints) {
        rewrite.set_tint(placement, tint);
    }
    for (probe, &coefficients) in unit.probes.iter().zip(&light.probes) {
        rewrite.set_probe(probe, coefficients);
    }
}

/// The bytes of the two files, with no light in them.
pub fn without_light(file: &TrackFile) -> Result<[Vec<u8>; 2]> {
    let (mut rewrite, statics) = (file.rewrite()?, StaticMeshes::new(file));
    let black = |mesh: &Mesh| vec![[0; 4]; mesh.colors.len()];
    for unit in &file.units {
        let tints = vec![Vec3::ZERO; unit.placements().count()];
        let light =
            BakedLight { colors: unit.meshes().map(black).collect(), tints, probes: vec![[0; 9]; unit.probes.len()] };
        store_unit(&mut rewrite, unit, &light);
    }
    let meshes = || statics.all(file).map(|(_, mesh)| mesh);
    store_colors(&mut rewrite, meshes(), &meshes().map(black).collect::<Vec<_>>());
    Ok([rewrite.static_bytes, rewrite.streamed_bytes])
}
