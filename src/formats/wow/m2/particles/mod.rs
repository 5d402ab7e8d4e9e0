//! Particles, worked out from the time alone.
//!
//! The game steps its particles from frame to frame. Here each has a number, from which come its time of birth and its
//! random values, and its flight is solved in closed form. So a picture is the same however its time was reached.

mod flight;
mod quads;

use std::f32::consts::FRAC_PI_2;

use glam::{IVec3, Mat4};

use super::super::file::m2::{ParticleEmitter, Track};
use super::rig::Anchor;
use super::sprites;
use crate::noise;
use crate::scene::animation::Emitter;
use crate::scene::{Bounds, Mesh};

/// The game draws no more of one emitter.
const MAX_PARTICLES: usize = 4096;
/// Where the rate changes, this many times as many births may be considered.
const SPARE_BIRTHS: usize = 4;
/// Seconds in one of the game's frames, where a formula needs them.
const FRAME: f32 = 1.0 / 30.0;

#[derive(Debug)]
pub struct Particles {
    record: ParticleEmitter,
    anchor: Anchor,
    /// Its place among the model's emitters, which seeds it.
    index: usize,
    longest_life: f32,
    /// Births a second at its peak. Each may happen or not, by the rate at its time.
    peak_rate: f32,
    bounds: Bounds,
    /// The most particles at a time; 0 if it never has one.
    pub most: usize,
}

/// A particle's random numbers.
struct Dice(IVec3);

impl Dice {
    /// From 0 to 1.
    fn share(&mut self) -> f32 {
        self.0.z += 1;
        noise::hash(self.0)
    }

    /// From -1 to 1.
    fn signed(&mut self) -> f32 {
        2.0 * self.share() - 1.0
    }
}

impl Particles {
    /// It has `limit` particles at most.
    pub fn new(record: &ParticleEmitter, anchor: Anchor, index: usize, limit: usize) -> Self {
        let (limit, rate) = (limit.min(MAX_PARTICLES), record.rate.range().end().max(0.0));
        let longest_life = (record.lifespan.range().end() + record.lifespan_variation.abs()).max(0.0);
        let is_steady = !(record.rate.changes() || record.enabled.changes() || record.lifespan.changes());
        let births = if is_steady { limit } else { SPARE_BIRTHS * limit };
        let most = match record.has(ParticleEmitter::BURSTS) {
            _ if record.enabled.peak() == 0.0 || longest_life == 0.0 || rate == 0.0 => 0,
            true => limit,
            false => limit.min((rate * longest_life) as usize + 2),
        };
        let (path, scale) = anchor.range();
        let bounds = path.grown(flight::reach(record, longest_life, scale, path.size().length()));
        let peak_rate = rate.min(births as f32 / longest_life);
        Self { record: record.clone(), anchor, index, longest_life, peak_rate, bounds, most }
    }

    /// An emitter is turned a quarter about its bone's Z.
    fn turned(frame: Mat4) -> Mat4 {
        frame * Mat4::from_rotation_z(FRAC_PI_2)
    }

    fn rate(&self, time: f32) -> f32 {
        if self.record.enabled.number(time) > 0.0 { self.record.rate.number(time).max(0.0) } else { 0.0 }
    }

    /// The number and the age of each particle that may be alive, youngest first. The stream began long before time 0.
    fn stream(&self, time: f64, seed: u32) -> impl Iterator<Item = (i64, f32)> {
        const GOLDEN: f64 = 0.618_033_988_749_895;
        let (rate, peak) = (f64::from(self.peak_rate), *self.record.rate.range().end());
        let due = time * rate + (f64::from(seed) * GOLDEN).fract();
        let births = (0..=(self.peak_rate * self.longest_life) as i64).map(move |back| {
            ((due.floor() as i64).wrapping_sub(back), ((due.rem_euclid(1.0) + back as f64) / rate) as f32)
        });
        // These fractions spread evenly, so a lower rate thins the stream evenly.
        births.filter(move |&(number, age)| {
            ((number as f64 * GOLDEN).rem_euclid(1.0) as f32) < self.rate((time - f64::from(age)) as f32) / peak
        })
    }

    /// The same for an emitter that lets all go at once: at time 0 if it is on then, and whenever a key turns it on.
    fn bursts(&self, time: f64) -> impl Iterator<Item = (i64, f32)> {
        let ParticleEmitter { enabled, rate, .. } = &self.record;
        let since = (time - f64::from(self.longest_life)).max(0.0);
        let mut starts: Vec<_> =
            [enabled, rate].into_iter().flat_map(|it| key_times(it, since, time)).chain([0.0]).collect();
        starts.sort_by(|a, b| b.total_cmp(a));
        starts.dedup_by(|a, b| (*a - *b).abs() < 1e-3);
        starts.into_iter().filter(move |start| (since..=time).contains(start)).flat_map(move |start| {
            let was_off = start < 1e-3 || self.rate(start as f32 - 1e-3) == 0.0;
            let count = if was_off { self.rate(start as f32 + 1e-3).max(self.rate(start as f32 + FRAME)) } else { 0.0 };
            let first = ((start * 1e3).round() as i64).wrapping_mul(MAX_PARTICLES as i64);
            (0..(count as i64).min(MAX_PARTICLES as i64)).map(move |number| (first + number, (time - start) as f32))
        })
    }
}

/// The latest times up to `end` at which `track` passes a key, back to the start of its run at `start`.
fn key_times(track: &Track, start: f64, end: f64) -> impl Iterator<Item = f64> {
    const MOST: usize = 1024;
    let duration = f64::from(track.clock.duration);
    let last_run = track.clock.repeats.map_or(i64::MAX, |repeats| i64::from(repeats) - 1);
    let runs = track.changes().then(|| (start / duration) as i64..=last_run.min((end / duration) as i64));
    let keys = move |run: i64| track.curve.times.iter().rev().map(move |&key| run as f64 * duration + f64::from(key));
    runs.into_iter().flatten().rev().flat_map(keys).take(MOST)
}

impl Emitter for Particles {
    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn mesh(&self, time: f32, to_view: Mat4, seed: u32) -> Mesh {
        let (camera, now) = (sprites::camera_axes(to_view), f64::from(time));
        let frame = Self::turned(self.anchor.seen(time, camera));
        let births: Box<dyn Iterator<Item = _>> = match self.record.has(ParticleEmitter::BURSTS) {
            true => Box::new(self.bursts(now).take(SPARE_BIRTHS * self.most)),
            false => Box::new(self.stream(now, seed)),
        };
        let fly = |(number, age): (i64, f32)| {
            let dice = Dice(IVec3::new(number as i32, (seed << 9 | self.index as u32) as i32, 0));
            self.fly(dice, (now - f64::from(age)) as f32, age, frame)
        };
        let mut alive: Vec<_> = births.filter_map(fly).take(self.most).collect();
        alive.reverse();
        if self.record.has(ParticleEmitter::SORTED) {
            alive.sort_by(|a, b| a.position.dot(camera.z_axis).total_cmp(&b.position.dot(camera.z_axis)));
        }
        let mut mesh = sprites::empty();
        for particle in alive {
            quads::add(&mut mesh, &self.record, particle, frame, camera);
        }
        mesh
    }
}
