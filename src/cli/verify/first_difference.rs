//! Where a trial that differs goes wrong.

use glam::UVec2;
use serde_json::Value as Json;

use crate::diag::Result;
use crate::render::Renderer;
use crate::trace::{self, Difference, Recorded, Value, Wrong};
use crate::verify::{Name, Pair};

/// The first difference, looked for first at `pixel`, as a line of text and as JSON. `worst` holds what each side of `pair` gave there.
///
/// If the pair `is_reversed`, the port is its original.
pub fn describe(
    renderer: &Renderer,
    (pair, is_reversed): (&Pair, bool),
    pixel: UVec2,
    output: &Name,
    mut worst: [[f32; 4]; 2],
) -> Result<Option<(String, Json)>> {
    let centred = pair.centred();
    let pair = centred.as_ref().unwrap_or(pair);
    let mut sides = [&pair.original, &pair.translation];
    if is_reversed {
        sides.reverse();
        worst.reverse();
    }
    let mut original = pair.has_port.then(|| sides[0].tracer(renderer, Recorded::Steps)).transpose()?;
    let mut port = sides[1].tracer(renderer, Recorded::Steps)?;
    let varying = if let Name::Varying(name) = output { Some(&**name) } else { None };
    let found =
        trace::first_difference(original.as_mut(), &mut port, &pair.view, Wrong { pixel, varying, value: worst[1] })?;
    let Some(Difference { pixel, step, original }) = found else { return Ok(None) };
    let [theirs, own] = match original {
        Some(original) => [original, step.value],
        None => worst.map(|output| Value { scalar: naga::ScalarKind::Float, numbers: output.map(f64::from).into() }),
    };
    let place: String = step.site.line.iter().map(|line| format!("{line}: ")).collect();
    let text = format!("  first difference: {place}`{}` is {own}, but {theirs} in the original\n", step.site.name);
    let mut entry = step.site.describe();
    (entry["original"], entry["translation"]) = (theirs.describe(), own.describe());
    entry["pixel"] = pixel.to_array().into();
    Ok(Some((text, entry)))
}
