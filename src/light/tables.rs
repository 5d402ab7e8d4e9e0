//! What a lobe reflects of uniform light. The cosine of the view angle runs across from 0 to 1, and roughness down.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::{FloatExt, Vec2, Vec3, Vec4, vec2, vec3};
use image::Rgba32FImage;

use crate::scene::Image;

const SIDE: usize = 32;
const SAMPLES: u32 = 256;

/// The rows that [`GGX`] has for each that is integrated.
const FINER: usize = 8;

/// The split sum's scale and bias of F0, and then those of the next column.
pub static GGX: LazyLock<Image> = LazyLock::new(|| {
    let rows = rows(ggx_row);
    image(FINER * (SIDE - 1) + 1, |x, y| {
        let (upper, lower) = (&rows[y / FINER], &rows[y.div_ceil(FINER)]);
        let value = |x: usize| upper[x].lerp(lower[x], (y % FINER) as f32 / FINER as f32);
        (value(x), value((x + 1).min(SIDE - 1))).into()
    })
});

/// The share of image-based light that sheen reflects, and the albedo by which it dims the layer below.
pub static SHEEN: LazyLock<Image> = LazyLock::new(|| {
    let rows = rows(sheen_row);
    image(SIDE, |x, y| (rows[y][x], Vec2::ZERO).into())
});

/// On one thread: one that waited for others could be handed work that needs the table, and then wait for itself.
fn rows(row: fn(f32) -> Vec<Vec2>) -> Vec<Vec<Vec2>> {
    (0..SIDE).map(|y| row(y as f32 / (SIDE - 1) as f32)).collect()
}

fn image(height: usize, texel: impl Fn(usize, usize) -> Vec4) -> Image {
    let pixel = |x: u32, y: u32| texel(x as usize, y as usize).to_array().into();
    Arc::new(Rgba32FImage::from_fn(SIDE as u32, height as u32, pixel)).into()
}

/// For each column, the mean of `term` for its view vector over `samples`.
fn integrate<T>(samples: &[T], term: impl Fn(Vec3, &T) -> Vec2) -> Vec<Vec2> {
    let mean = |x: usize| {
        let cosine = (x as f32 / (SIDE - 1) as f32).max(0.005);
        let view = vec3((1.0 - cosine * cosine).sqrt(), 0.0, cosine);
        samples.iter().map(|sample| term(view, sample)).sum::<Vec2>() / samples.len() as f32
    };
    (0..SIDE).map(mean).collect()
}

/// Hammersley points on the hemisphere. `cosine` turns a uniform number into that of the angle from the normal.
fn hemisphere(cosine: impl Fn(f32) -> f32) -> impl Iterator<Item = Vec3> {
    (0..SAMPLES).map(move |index| {
        let z = cosine((index as f32 + 0.5) / SAMPLES as f32);
        (Vec2::from_angle(TAU * index.reverse_bits() as f32 / 2_f32.powi(32)) * (1.0 - z * z).max(0.0).sqrt()).extend(z)
    })
}

/// The cosines of the view with a half vector, and of the light that it reflects with the normal.
fn reflection(view: Vec3, half: Vec3) -> (f32, f32) {
    let v_h = view.dot(half).max(0.0);
    (v_h, (2.0 * v_h * half.z - view.z).max(0.0))
}

fn ggx_row(roughness: f32) -> Vec<Vec2> {
    let a2 = roughness.powi(4);
    let halves: Vec<_> = hemisphere(|u| ((1.0 - u) / (1.0 + (a2 - 1.0) * u)).sqrt()).collect();
    integrate(&halves, |view, &half| {
        let (v_h, n_l) = reflection(view, half);
        let masking = n_l * (view.z * view.z).lerp(1.0, a2).sqrt() + view.z * (n_l * n_l).lerp(1.0, a2).sqrt();
        let fresnel = (1.0 - v_h).powi(5);
        vec2(1.0 - fresnel, fresnel) * (2.0 * v_h * n_l / (half.z * masking).max(1e-12))
    })
}

/// The distribution of `KHR_materials_sheen`.
pub(super) fn charlie(alpha: f32, n_h: f32) -> f32 {
    (2.0 + 1.0 / alpha) * (1.0 - n_h * n_h).max(0.0).powf(0.5 / alpha) / TAU
}

/// The shadowing term of `KHR_materials_sheen`.
fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let between = |rough: f32, smooth: f32| rough.lerp(smooth, (1.0 - alpha).powi(2));
    let fit = |x: f32| {
        between(21.5473, 25.3245) / (1.0 + between(3.82987, 3.32435) * x.powf(between(0.19823, 0.16801)))
            + between(-1.9776, -1.27393) * x
            + between(-4.32054, -4.85967)
    };
    if cosine < 0.5 { fit(cosine) } else { 2.0 * fit(0.5) - fit(1.0 - cosine) }.exp()
}

fn sheen_row(roughness: f32) -> Vec<Vec2> {
    let (roughness, alpha) = (roughness.max(0.01), roughness.max(0.01).powi(2));
    // This is the estimator of Khronos's renderer, which artists tune their fabrics against. It is not the albedo.
    let halves = hemisphere(|u| (1.0 - u.powf(2.0 * alpha / (2.0 * alpha + 1.0))).sqrt());
    let halves: Vec<_> = halves.map(|half| (half, charlie(roughness, half.z))).collect();
    let reflected = integrate(&halves, |view, &(half, distribution)| {
        let (v_h, n_l) = reflection(view, half);
        let visibility = (4.0 * (n_l + view.z - n_l * view.z)).max(1.0).recip();
        Vec2::X * 8.0 * PI * visibility * distribution * n_l * v_h
    });
    // The samples crowd towards the horizon, as the lobe does.
    let lights: Vec<_> = hemisphere(|u| u * u).map(|light| (light, sheen_lambda(light.z, alpha))).collect();
    let of_views = integrate(&[()], |view, ()| Vec2::splat(sheen_lambda(view.z, alpha)));
    let albedo = integrate(&lights, |view, &(light, lambda)| {
        let lambdas = 1.0 + lambda + of_views[(view.z * (SIDE - 1) as f32 + 0.5) as usize].x;
        let visibility = (lambdas * 4.0 * view.z * light.z).max(1.0).recip();
        Vec2::Y * charlie(alpha, (view + light).normalize().z) * visibility * light.z * 2.0 * TAU * light.z.sqrt()
    });
    reflected.into_iter().zip(albedo).map(|(reflected, albedo)| reflected + albedo.min(Vec2::ONE)).collect()
}
