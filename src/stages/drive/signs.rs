//! Road signs and hoardings, and the atlas that they are painted in.

use std::f32::consts::PI;

use glam::{Mat4, Vec2, Vec3, vec2, vec3};
use image::RgbaImage;

use super::batches::{Batches, Paint, STEEL};
use super::bridge;
use super::land::Land;
use crate::diag::Result;
use crate::lettering::Pen;
use crate::noise::pixel;
use crate::scene::shapes::{beam, cuboid, quad};

const SIDE: u32 = 512;

/// A rectangle of the atlas: left, top, width and height in pixels.
#[derive(Clone, Copy)]
struct Face(u32, u32, u32, u32);

const TUNNEL: Face = Face(0, 0, 256, 128);
const VILLAGE: Face = Face(256, 0, 256, 128);
const BANNER: Face = Face(0, 128, 512, 96);
const CHEVRON: Face = Face(0, 256, 128, 128);
const LIMIT: Face = Face(128, 256, 128, 128);
const MOTEL: Face = Face(256, 256, 256, 128);

pub fn build(land: &Land, batches: &mut Batches) {
    // A sign's frame has +Z towards the oncoming driver and +X to that driver's right.
    let facing = |distance: f32| land.center.pose(distance) * Mat4::from_rotation_y(PI);
    let gantry = facing(12.0);
    for x in [-9.0, 9.0] {
        batches.add_plain(beam(vec3(x, -0.5, -0.4), vec3(x, 7.6, -0.4), 0.32).transformed(gantry), 0.8 * STEEL);
    }
    for y in [6.4, 7.4] {
        batches.add_plain(beam(vec3(-9.0, y, -0.4), vec3(9.0, y, -0.4), 0.16).transformed(gantry), 0.8 * STEEL);
    }
    board(batches, gantry, vec3(1.9, 6.9, 0.0), 2.0, TUNNEL, false);
    board(batches, gantry, vec3(6.2, 6.9, 0.0), 2.0, VILLAGE, false);
    for (x, turn) in [(1.0, 0.0), (-266.0, PI)] {
        board(
            batches,
            Mat4::from_translation(vec3(x, 0.0, bridge::Z)) * Mat4::from_rotation_y(turn),
            vec3(0.0, 10.6, bridge::WIDTH / 2.0 + 0.3),
            3.0,
            BANNER,
            false,
        );
    }
    for distance in [-2.0, 430.0, 860.0] {
        board(batches, facing(distance), vec3(9.2, 2.7, 0.0), 1.1, LIMIT, true);
    }
    for distance in [176.0, 480.0, 680.0, 940.0] {
        board(
            batches,
            facing(distance) * Mat4::from_translation(vec3(15.0, 0.0, 0.0)) * Mat4::from_rotation_y(-0.4),
            vec3(0.0, 6.0, 0.0),
            4.4,
            MOTEL,
            true,
        );
    }
    // Chevrons stand on the outside of each tight left-hand bend.
    for distance in (0..(land.center.length() / 11.0) as usize).map(|step| 11.0 * step as f32) {
        let bend = land.center.heading(distance).cross(land.center.heading(distance + 10.0)).y;
        if bend > 0.105 && !(land.tunnel.0 - 4.0..land.tunnel.1 + 4.0).contains(&distance) {
            board(
                batches,
                facing(distance) * Mat4::from_translation(vec3(9.0, 0.0, 0.0)) * Mat4::from_rotation_y(-0.35),
                vec3(0.0, 1.7, 0.0),
                1.1,
                CHEVRON,
                true,
            );
        }
    }
}

fn board(batches: &mut Batches, pose: Mat4, center: Vec3, height: f32, face: Face, on_posts: bool) {
    let Face(left, top, across, down) = face;
    let size = vec2(height * across as f32 / down as f32, height);
    let front = quad().map(|vertex| {
        vertex.position = center + vertex.position * size.extend(0.0) / 2.0;
        vertex.uv =
            ((vec2(left as f32, top as f32) + 1.0 + Vec2::from(vertex.uv) * (vec2(across as f32, down as f32) - 2.0))
                / SIDE as f32)
                .into();
    });
    batches.add(Paint::Sign, &front.transformed(pose));
    // A round sign's back must hide behind it.
    let back = if left == LIMIT.0 { 0.68 * size } else { size };
    batches.add_plain(cuboid(center - 0.09 * Vec3::Z, back.extend(0.08)).transformed(pose), 0.7 * STEEL);
    for x in if !on_posts {
        &[][..]
    } else if size.x > 2.0 {
        &[-0.3, 0.3][..]
    } else {
        &[0.0]
    } {
        let top = center + vec3(x * size.x, 0.0, -0.25);
        batches.add_plain(beam(top.with_y(-2.0), top, 0.07 * height).transformed(pose), 0.7 * STEEL);
    }
}

struct Painter {
    image: RgbaImage,
}

impl Painter {
    /// `color` is given each pixel's offset from the face's centre, and its distance from the face's edge.
    fn fill(&mut self, Face(left, top, width, height): Face, color: impl Fn(Vec2, f32) -> (Vec3, f32)) {
        let half = vec2(width as f32, height as f32) / 2.0;
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let offset = vec2(x as f32, y as f32) + 0.5 - half;
            let (color, alpha) = color(offset, (half - offset.abs()).min_element());
            self.image.put_pixel(left + x, top + y, pixel(color, alpha));
        }
    }

    /// Writes a centred line of bold text whose baseline is `baseline` pixels below the face's top.
    fn write(&mut self, face: Face, text: &str, size: f32, baseline: f32, color: Vec3) -> Result<()> {
        let at = vec2(face.0 as f32 + face.2 as f32 / 2.0, face.1 as f32 + baseline);
        let pen = Pen::new(epaint_default_fonts::UBUNTU_LIGHT, size, (size / 15.0).round() as u32)?;
        pen.write(&mut self.image, text, at, pixel(color, 1.0));
        Ok(())
    }
}

pub fn atlas() -> Result<RgbaImage> {
    let mut painter = Painter { image: RgbaImage::from_pixel(SIDE, SIDE, pixel(Vec3::splat(0.5), 1.0)) };
    let (white, dark) = (Vec3::splat(0.96), Vec3::splat(0.08));
    for (face, ground, place, distance) in [
        (TUNNEL, vec3(0.03, 0.42, 0.27), "Lake Tunnel", "250 m"),
        (VILLAGE, vec3(0.07, 0.26, 0.62), "West Shore", "700 m"),
    ] {
        painter.fill(face, |_, edge| (if (4.0..8.0).contains(&edge) { white } else { ground }, 1.0));
        painter.write(face, place, 42.0, 54.0, white)?;
        painter.write(face, distance, 38.0, 100.0, white)?;
    }
    painter.fill(BANNER, |at, edge| {
        let checked = at.x.abs() > 208.0 && ((at.x / 16.0).floor() + (at.y / 16.0).floor()).rem_euclid(2.0) == 0.0;
        (
            if checked {
                white
            } else if edge < 5.0 && at.x.abs() < 208.0 {
                vec3(1.0, 0.7, 0.1)
            } else {
                vec3(0.07, 0.09, 0.18)
            },
            1.0,
        )
    });
    painter.write(BANNER, "SLICELIGHT", 76.0, 69.0, white)?;
    painter.fill(CHEVRON, |at, edge| {
        (if edge > 10.0 && (at.x - 0.8 * at.y.abs() + 20.0).abs() < 20.0 { dark } else { vec3(1.0, 0.78, 0.05) }, 1.0)
    });
    painter.fill(LIMIT, |at, _| {
        (if at.length() > 46.0 { vec3(0.85, 0.08, 0.08) } else { white }, f32::from(at.length() < 62.0))
    });
    painter.write(LIMIT, "90", 66.0, 82.0, dark)?;
    painter.fill(MOTEL, |at, edge| {
        (if edge < 5.0 { white } else { vec3(1.0, 0.62, 0.16).lerp(vec3(0.72, 0.1, 0.36), 0.5 - at.y / 128.0) }, 1.0)
    });
    painter.write(MOTEL, "MOTEL", 68.0, 68.0, white)?;
    painter.write(MOTEL, "lake views", 34.0, 106.0, dark)?;
    Ok(painter.image)
}
