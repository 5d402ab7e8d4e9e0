//! gl-transitions, version 1: `vec4 transition(vec2 uv)` goes from one image to another.

use glam::Vec3;
use image::RgbaImage;

use super::{Initial, Supplies, sample_slot};
use crate::asset::InputFile;
use crate::asset::shader_material::Slot;
use crate::codecs::text::{blank_comments, identifiers};
use crate::diag::Result;
use crate::formats::standalone::draft::Draft;
use crate::formats::standalone::main_image;
use crate::formats::standalone::stage::Sources;
use crate::noise::pixel;
use crate::params::{Kind, Param};
use crate::scene::{Input, Sampler, Texture};
use crate::shader::token;

/// Each is declared unless the source does so itself.
const DECLARATIONS: [(&str, &str); 4] = [
    ("progress", "uniform float progress;"),
    ("ratio", "uniform float ratio;"),
    ("getFromColor", "uniform sampler2D from;\nvec4 getFromColor(vec2 uv) { return texture2D(from, uv); }"),
    ("getToColor", "uniform sampler2D to;\nvec4 getToColor(vec2 uv) { return texture2D(to, uv); }"),
];
const MAIN: &str = "varying vec2 _uv;\nvoid main() { gl_FragColor = transition(_uv); }";

/// From 0 to 1 in a second, and back in the next.
static PROGRESS: Input = Input {
    name: "progress",
    per_object: false,
    read: |frame, _| {
        let phase = frame.time.rem_euclid(2.0);
        phase.min(2.0 - phase).into()
    },
};
static RATIO: Input = Input { name: "ratio", per_object: false, read: |frame, _| (frame.size.x / frame.size.y).into() };

/// `code` has no comments.
pub fn is_one(code: &str) -> bool {
    let has = |words: &[&str]| identifiers(code).any(|word| words.contains(&word));
    has(&["transition"]) && has(&["getFromColor", "getToColor"]) && !has(&["main"])
}

pub fn draft(sources: Sources, input: &InputFile) -> Result<Draft> {
    let mut stage = sources.stage(input, "FRAGMENT", &[], None)?;
    let own = main_image::globals(&stage.source.tokens);
    let lacking = DECLARATIONS.iter().filter(|(name, _)| !own.contains(&(*name).into()));
    let declarations: String = lacking.flat_map(|(_, text)| [text, "\n"]).collect();
    stage.source.tokens.splice(..0, token::generated(&declarations, stage.start));
    stage.source.tokens.extend(token::generated(MAIN, stage.start));
    stage.es = None;

    let mut inputs = vec![("ratio".to_owned(), &RATIO)];
    if sources.request.value("material.progress").is_none() {
        inputs.push(("progress".into(), &PROGRESS));
    }
    let help = "From 0 to 1. Until it is set, it follows the time: up in one second, and down in the next.";
    let progress = Param { is_switch: true, is_uniform: true, ..Param::new("progress", Kind::Float, help) };
    let slot = |name| sample_slot(name, Some(Sampler::FLAT), true);
    let supplies = Supplies {
        host: Some("gl-transitions"),
        inputs,
        initial: defaults(&input.text()),
        switches: vec![(progress, 0.0.into())],
        slots: vec![
            Slot { from_surface: true, ..slot("from") },
            Slot { texture: Texture::image(rings(), Sampler::FLAT), ..slot("to") },
        ],
        sampler: Some(Sampler::FLAT),
        upside_down: Some(true),
        ..Supplies::default()
    };
    Ok(Draft { fragment: Some(stage), supplies, ..Draft::default() })
}

/// An image that is nowhere like the sample image.
fn rings() -> RgbaImage {
    RgbaImage::from_fn(256, 256, |x, y| {
        let radius = (x as f32 - 127.5).hypot(y as f32 - 127.5);
        pixel(Vec3::new(1.0, 0.7 - y as f32 / 512.0, 0.1) * (0.8 + 0.2 * (radius / 5.0).cos()), 1.0)
    })
}

/// The values in `uniform float a /* = 1.0 */, b; // = 2.0`. The last comment serves each name that has none.
fn defaults(text: &str) -> Vec<Initial> {
    let (code, mut found, mut start) = (blank_comments(text), Vec::new(), 0);
    for statement in code.split_inclusive(';') {
        let end = start + statement.len();
        if let Some(keyword) = statement.rfind("uniform") {
            let shared = value_in(text[end..].lines().next().unwrap_or_default());
            let mut at = start + keyword;
            for declarator in statement[keyword..].split_inclusive(',') {
                let numbers = value_in(&text[at..at + declarator.len()]).or_else(|| shared.clone());
                found.extend(identifiers(declarator).last().zip(numbers).map(|(name, it)| Initial::new(name, &it)));
                at += declarator.len();
            }
        }
        start = end;
    }
    found
}

/// The numbers of the first comment in `text`, if it is `= 1.0`, `= true` or `= vec2(1.0, 2.0)`.
fn value_in(text: &str) -> Option<Vec<f32>> {
    let comment = text[text.find('/')?..].get(2..)?;
    let value = comment.trim_start().strip_prefix('=')?.split([';', '/', '*', ')']).next()?;
    let number = |item: &str| match item.split_whitespace().next()? {
        "true" => Some(1.0),
        "false" => Some(0.0),
        word => word.trim_end_matches('f').parse().ok(),
    };
    match value.split_once('(') {
        Some((ty, arguments)) if ty.trim().chars().all(char::is_alphanumeric) => {
            arguments.split(',').map(number).collect()
        }
        _ => Some(vec![number(value)?]),
    }
}
