//! WFX effects, and the game's textures, buildings and models.

mod animation;
mod building;
mod emitters;
mod formulas;
mod furnishing;
pub mod game_files;
mod mapping;
mod models;
mod programs;
mod puppet;
mod real;
mod states;
mod syntax;

use image::RgbaImage;

use crate::support::*;

type Color = [f32; 4];

const BEHIND: [f32; 3] = [51.0, 153.0, 204.0];
/// The square from -1 to 1 fills the picture, a pixel for each texel of [`random`].
const FACING: &str = "--camera 0,0,1 --target 0,0,0 --fov 90 --size 16x16 --background 0.2,0.6,0.8";
/// On a surface that faces +Z, `LIT` is the ambient and the sun together.
const LIGHT: &str = "--set light.ambient=0.2,0.3,0.4 --set light.diffuse=0.5,0.5,0.5 --set light.direction=0,-0.8,-0.6";
const AMBIENT: [f32; 3] = [0.2, 0.3, 0.4];
const LIT: [f32; 3] = [0.5, 0.6, 0.7];
const FULL_FOG: &str = "$psp-legends --stage studio --set bloom.enabled=false --set fog.start=0 --set fog.end=0.01 --set fog.color=#4080C0";

fn fixed(pass: &str, body: &str) -> String {
    format!("Effect(A, 0) {{ FixedFunc() {{ Pass({pass}, 1) {{ {body} }} }} }}")
}

fn shader(pass: &str, body: &str) -> String {
    format!("Effect(A, 0) {{ Shader() {{ Pass({pass}, 1) {{ {body} }} }} }}")
}

/// Draws `effect` as the file `a.wfx`, facing the plane unless `flags` name a model.
fn show(folder: &Folder, effect: &str, flags: &str) -> RgbaImage {
    folder.write("a.wfx", effect);
    folder.draw(&format!("@a.wfx --shape plane {FACING} {flags}"))
}

/// Writes 16 by 16 texels from a seed.
fn random(folder: &Folder, name: &str, mut seed: u64) -> RgbaImage {
    let mut byte = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 56) as u8
    };
    let image = RgbaImage::from_fn(16, 16, |_, _| [(); 4].map(|()| byte()).into());
    folder.write(name, png(&image));
    image
}

fn texel(image: &RgbaImage, x: u32, y: u32) -> Color {
    image.get_pixel(x, y).0.map(|byte| f32::from(byte) / 255.0)
}

fn levels(channel: impl Fn(usize) -> f32) -> [f32; 3] {
    [0, 1, 2].map(|index| 255.0 * channel(index).clamp(0.0, 1.0))
}

/// The number of pixels that are not the background.
fn covered(image: &RgbaImage) -> usize {
    image.pixels().filter(|pixel| pixel.0[..3] != BEHIND.map(|level| level as u8)).count()
}
