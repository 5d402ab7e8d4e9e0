//! Where a particle starts, and where it has flown to.

use glam::{Mat4, Vec3, vec3};

use super::{Dice, FRAME, Particles};
use crate::formats::wow::file::m2::{ParticleEmitter, Shape};

/// A living particle, in the model's space.
pub struct Particle {
    pub position: Vec3,
    pub velocity: Vec3,
    pub age: f32,
    /// Of its life, from 0 to 1.
    pub share: f32,
    pub dice: Dice,
}

/// The integral of the speed that drag leaves over `seconds`, and the integral of that.
fn drag_integrals(drag: f32, seconds: f32) -> (f32, f32) {
    let (drag, seconds) = (f64::from(drag.max(0.0)), f64::from(seconds));
    if drag * seconds < 1e-6 {
        return (seconds as f32, (0.5 * seconds * seconds) as f32);
    }
    let once = -(-drag * seconds).exp_m1() / drag;
    (once as f32, ((seconds - once) / drag) as f32)
}

/// A position and a velocity `seconds` later.
fn advance((position, velocity): (Vec3, Vec3), acceleration: Vec3, drag: f32, seconds: f32) -> (Vec3, Vec3) {
    let (once, twice) = drag_integrals(drag, seconds);
    (position + once * velocity + twice * acceleration, (1.0 - drag.max(0.0) * once) * velocity + once * acceleration)
}

/// The point at `share` of cubic Bézier curves that join end to end.
fn on_spline(points: &[Vec3], share: f32) -> Vec3 {
    let curves = points.len().saturating_sub(1) / 3;
    let along = share.clamp(0.0, 1.0) * curves as f32;
    let curve = (along as usize).min(curves.saturating_sub(1));
    match (&points[3 * curve..], along - curve as f32) {
        (&[a, b, c, d, ..], t) => {
            let middle = b.lerp(c, t);
            a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
        }
        (rest, _) => rest.first().copied().unwrap_or_default(),
    }
}

/// The position and the velocity of a particle that is `born` then, in its emitter's space.
fn launch(record: &ParticleEmitter, dice: &mut Dice, born: f32) -> (Vec3, Vec3) {
    let (length, width) = (record.length.number(born), record.width.number(born));
    let (vertical, horizontal) = (record.vertical_range.number(born), record.horizontal_range.number(born));
    let ((sine, cosine), (y, x)) = ((dice.signed() * vertical).sin_cos(), (dice.signed() * horizontal).sin_cos());
    let (from_pole, from_equator) = (vec3(x * sine, y * sine, cosine), vec3(x * cosine, y * cosine, sine));
    let (position, direction) = match &record.shape {
        Shape::Plane => (0.5 * vec3(dice.signed() * length, dice.signed() * width, 0.0), from_pole),
        Shape::Sphere => {
            let radius = length + dice.share() * (width - length);
            (radius * from_equator, if record.has(ParticleEmitter::RISES) { Vec3::Z } else { from_equator })
        }
        Shape::Spline(points) => {
            let share = if width > length { length + dice.share() * (width - length) } else { dice.share() };
            (on_spline(points, share), from_pole)
        }
    };
    let direction = match record.z_source.number(born) {
        0.0 => direction,
        height => (position - height * Vec3::Z).normalize_or_zero(),
    };
    (position, direction * record.speed.number(born) * (1.0 + dice.signed() * record.speed_variation.number(born)))
}

impl Particles {
    /// The particle that was `born` then, unless it has died. `frame` is where the emitter is now.
    pub(super) fn fly(&self, mut dice: Dice, born: f32, age: f32, frame: Mat4) -> Option<Particle> {
        let record = &self.record;
        let life = record.lifespan.number(born) + dice.signed() * record.lifespan_variation;
        if age >= life {
            return None;
        }
        let (stays_attached, (position, velocity)) =
            (record.has(ParticleEmitter::IN_EMITTER_SPACE), launch(record, &mut dice, born));
        let start = if stays_attached { Mat4::IDENTITY } else { Self::turned(self.anchor.at(born)) };
        let (center, mut velocity) = (start.w_axis.truncate(), start.transform_vector3(velocity));
        if record.has(ParticleEmitter::INHERITS_VELOCITY) && !stays_attached {
            velocity += record.inheritance * (center - self.anchor.at(born - FRAME).w_axis.truncate());
        }
        let (gravity, windy) = (record.gravity.number(born) * Vec3::NEG_Z, record.wind_time.clamp(0.0, age));
        let blown = advance((start.transform_point3(position), velocity), gravity + record.wind, record.drag, windy);
        let (mut position, mut velocity) = advance(blown, gravity, record.drag, age - windy);
        let is_implosion = matches!(record.shape, Shape::Sphere) && record.has(ParticleEmitter::DIES_GOING_OUT);
        if is_implosion && (position - center).dot(velocity) > 0.0 {
            return None;
        }
        if stays_attached {
            (position, velocity) = (frame.transform_point3(position), frame.transform_vector3(velocity));
        } else if record.has(ParticleEmitter::FOLLOWS) {
            let (moved, [slow, fast]) = (frame.w_axis.truncate() - center, record.follow);
            let slope = if fast.x == slow.x { 0.0 } else { (fast.y - slow.y) / (fast.x - slow.x) };
            position += moved * (slow.y + slope * (moved.length() / age.max(FRAME) - slow.x)).clamp(0.0, 1.0);
        }
        Some(Particle { position, velocity, age, share: age / life, dice })
    }
}

/// How far from its emitter's path a particle's quads can be. `scale` is the emitter's largest, and `path` the length of
/// the box that it moves in.
pub fn reach(record: &ParticleEmitter, life: f32, scale: f32, path: f32) -> f32 {
    let source = match &record.shape {
        Shape::Spline(points) => points.iter().map(|point| point.length()).fold(0.0, f32::max),
        _ => record.length.peak().max(record.width.peak()),
    };
    let inherited = if record.has(ParticleEmitter::INHERITS_VELOCITY) { record.inheritance.abs() * path } else { 0.0 };
    let speed = record.speed.peak() * (1.0 + record.speed_variation.peak()) + inherited;
    let wind = if record.wind_time > 0.0 { record.wind.length() } else { 0.0 };
    let (acceleration, (once, twice)) = (record.gravity.peak() + wind, drag_integrals(record.drag, life));
    let tail = if record.has(ParticleEmitter::TAIL) { record.tail_length.abs() } else { 0.0 };
    let twinkle = record.twinkle_scale[0].abs().max(record.twinkle_scale[1].abs());
    let size =
        record.look.size.peak().unwrap_or(1.0) * (1.0 + record.look.size_variation.abs().max_element()) * twinkle;
    let followed = if record.has(ParticleEmitter::FOLLOWS) { path } else { 0.0 };
    let reach = source + speed * once + acceleration * twice + (speed + acceleration * once) * tail + 1.5 * size;
    (scale * reach + followed).min(1e6)
}
