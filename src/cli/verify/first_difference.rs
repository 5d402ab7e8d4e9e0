//! Where a trial that differs goes wrong.

use std::sync::Arc;

use glam::UVec2;
use serde_json::Value as Json;

use crate::diag::Result;
use crate::render::Renderer;
use crate::trace::{self, Alteration, Difference, Tracer, Value};
use crate::verify::{Isolated, Pair};

/// The first difference, looked for first at `pixel`, as a line of text and as JSON. `worst` holds what each side of `pair` gave there.
///
/// If the pair `is_reversed`, the port is its original.
pub fn describe(
    renderer: &Renderer,
    (pair, is_reversed): (&Pair, bool),
    pixel: UVec2,
    in_varying: bool,
    mut worst: [[f32; 4]; 2],
) -> Result<Option<(String, Json)>> {
    let mut sides = [&pair.original, &pair.translation];
    if is_reversed {
        sides.reverse();
        worst.reverse();
    }
    let tracer = |side: &Isolated| {
        let alteration =
            Alteration { stride: side.probe.stride, stage: &|stages, stage| side.probe.stage(stages, stage) };
        Tracer::altered(renderer, &side.scene, &side.programs, alteration)
    };
    let has_port = !Arc::ptr_eq(&sides[0].programs, &sides[1].programs);
    let mut original = has_port.then(|| tracer(sides[0])).transpose()?;
    let found = trace::first_difference(original.as_mut(), &mut tracer(sides[1])?, &pair.view, pixel, in_varying)?;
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
