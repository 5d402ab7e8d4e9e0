//! The quads of a particle's head and tail.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles, vec2};

use super::super::sprites::{self, cell_uv};
use super::flight::Particle;
use crate::formats::wow::file::m2::{LifeCurve, ParticleEmitter};
use crate::noise;
use crate::scene::Mesh;

/// A tail whose square length in the picture's plane is below this is drawn as a head.
const SHORT_TAIL: f32 = 0.00077;

/// `frame` is the emitter's, and `camera` holds the camera's axes.
pub fn add(mesh: &mut Mesh, record: &ParticleEmitter, particle: Particle, frame: Mat4, camera: Mat3) {
    let (Particle { position, velocity, age, share, mut dice }, look) = (particle, &record.look);
    let twinkle = noise::hash(dice.0.with_z(!((record.twinkle_speed * age).round().abs() as i32)));
    if twinkle > record.twinkle_share {
        return;
    }
    let color = look.color.at(share).map_or(Vec3::ONE, |color| color.xyz() / 255.0);
    let color = color.extend(look.alpha.at(share).map_or(1.0, |alpha| alpha.x));
    let varied = vec2(dice.signed(), dice.signed()) * look.size_variation;
    let varied = if record.has(ParticleEmitter::AXES_VARY_APART) { varied } else { Vec2::splat(varied.x) };
    let ([least, most], scale) = (record.twinkle_scale, frame.x_axis.length());
    let size = look.size.at(share).unwrap_or(Vec4::ONE).xy()
        * (1.0 + varied).max(Vec2::splat(1e-4))
        * (least + twinkle * (most - least))
        * if record.has(ParticleEmitter::SCALES_WITH_BONE) { scale } else { 1.0 };
    let cell = |curve: &LifeCurve| curve.at(share).map(|cell| cell.x.round() as u32);
    // `right` and `up` lead from the quad's middle to its sides.
    let mut quad = |middle: Vec3, right: Vec3, up: Vec3, cell: u32| {
        let corner =
            |uv: Vec2| (middle + (2.0 * uv.x - 1.0) * right + (1.0 - 2.0 * uv.y) * up, cell_uv(record.cells, cell, uv));
        sprites::push(mesh, [Vec2::ZERO, Vec2::Y, Vec2::X, Vec2::ONE].map(corner), color);
    };
    let (behind, in_picture) = (camera.transpose() * -velocity, |offset: Vec2| camera * offset.extend(0.0));

    if record.has(ParticleEmitter::HEAD) {
        let any_cell = (dice.share() * f32::from(record.cells[0]) * f32::from(record.cells[1])) as u32;
        let cell = cell(&look.head_cell).unwrap_or(if record.has(ParticleEmitter::RANDOM_CELL) { any_cell } else { 0 });
        if record.has(ParticleEmitter::ALONG_VELOCITY) && behind.length_squared() > 2.4e-7 {
            let (along, across) = (behind.xy() / behind.length(), behind.xy().normalize_or(Vec2::X).perp());
            quad(position, in_picture(size.x * along), in_picture(size.y * across), cell);
        } else {
            let [start, spin] = [record.angle, record.spin].map(|[mean, variation]| mean + dice.signed() * variation);
            let is_reversed = record.has(ParticleEmitter::SPINS_EITHER_WAY) && dice.share() < 0.5;
            let angle = if record.spin == [0.0; 2] { 0.0 } else { start + age * spin };
            let turn = Vec2::from_angle(if is_reversed { -angle } else { angle });
            let plane = match (record.has(ParticleEmitter::LIES_FLAT), record.has(ParticleEmitter::IN_EMITTER_SPACE)) {
                (false, _) => camera,
                (true, false) => Mat3::IDENTITY,
                (true, true) => Mat3::from_mat4(frame) / scale,
            };
            quad(position, plane * (size.x * turn).extend(0.0), plane * (size.y * turn.perp()).extend(0.0), cell);
        }
    }
    if record.has(ParticleEmitter::TAIL) {
        let seconds =
            if record.has(ParticleEmitter::TAIL_GROWS) { record.tail_length.min(age) } else { record.tail_length };
        let (tail, cell) = (seconds * behind, cell(&look.tail_cell).unwrap_or(0));
        if tail.xy().length_squared() > SHORT_TAIL {
            let half = camera * (0.5 * tail);
            quad(position + half, half, in_picture(vec2(size.y, size.x) * tail.xy().normalize().perp()), cell);
        } else {
            quad(position, size.x * camera.x_axis, size.y * camera.y_axis, cell);
        }
    }
}
