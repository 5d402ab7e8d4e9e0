//! A port, held against the original as the same device draws it.
//!
//! Between two drivers, noise can be judged only by its mean. One device gives the same noise for the same arithmetic, so
//! there a port with other noise has either a fault, or a difference in rounding that it magnifies. Traces tell which.

use glam::UVec2;

use super::gate::{Gate, LEAST_PIXELS, is_defined};
use super::output::{Drawn, Name};
use super::{Failure, Outcome, Pair, device};
use crate::diag::Result;
use crate::render::Renderer;
use crate::trace::{self, Recorded};

/// The pixels that are traced. It takes most of them to show a fault.
const SAMPLES: usize = 5;

/// Those to trace, spread evenly over some pixels of a picture that is `width` wide.
pub fn samples(pixels: &[usize], width: u32) -> impl Iterator<Item = UVec2> {
    let chosen = (0..SAMPLES).filter_map(|sample| pixels.get((2 * sample + 1) * pixels.len() / (2 * SAMPLES)));
    chosen.map(move |&at| UVec2::new(at as u32 % width, at as u32 / width))
}

/// Where the sides differ in one output.
struct Mismatch {
    /// The output's place in the outcome.
    output: usize,
    drawn: usize,
    pixels: Vec<usize>,
    /// Those of them that no edge accounts for.
    off_edges: Vec<usize>,
}

/// Both sides, as the device draws them.
struct Twins {
    pair: Pair,
    drawn: [Drawn; 2],
    mismatches: Vec<Mismatch>,
}

fn gate<'a>(pair: &Pair, [original, port]: &'a [Drawn; 2], name: &Name, tolerance: u8) -> Option<Gate<'a>> {
    let outputs = [original.output(name)?, port.output(name)?];
    Some(Gate::new(outputs, pair.trial.background(), tolerance, pair.original.probe.floats))
}

impl Twins {
    fn draw(renderer: &mut Renderer, pair: Pair, tolerance: u8, outcome: &Outcome) -> Result<Self, Failure> {
        let drawn = [
            device::draw(renderer, &pair.original, &pair.view).map_err(Failure::Original)?,
            device::draw(renderer, &pair.translation, &pair.view).map_err(Failure::Translation)?,
        ];
        let mut mismatches = Vec::new();
        for (output, (reference, tally)) in outcome.original.outputs.iter().zip(&outcome.tallies).enumerate() {
            let mut differing = gate(&pair, &drawn, &reference.name, tolerance).map_or(Vec::new(), |it| it.differing());
            differing.retain(|&(at, _)| is_defined(reference.values[at]));
            let off_edges: Vec<_> = differing.iter().filter(|(_, on_edge)| !on_edge).map(|&(at, _)| at).collect();
            // In text or in noise of two values, every pixel is on an edge.
            if differing.len() >= SAMPLES {
                let pixels = differing.into_iter().map(|(at, _)| at).collect();
                mismatches.push(Mismatch { output, drawn: tally.drawn, pixels, off_edges });
            }
        }
        Ok(Self { pair, drawn, mismatches })
    }

    fn count(&self) -> usize {
        self.mismatches.iter().map(|mismatch| mismatch.pixels.len()).sum()
    }

    /// The first mismatch that rounding does not account for.
    fn fault(&self, renderer: &Renderer) -> Result<Option<&Mismatch>> {
        let Pair { original, translation, view, .. } = &self.pair;
        let mut original = original.tracer(renderer, Recorded::Operands)?;
        let mut port = translation.tracer(renderer, Recorded::Operands)?;
        for mismatch in &self.mismatches {
            let pixels = if mismatch.off_edges.len() >= SAMPLES { &mismatch.off_edges } else { &mismatch.pixels };
            let mut faults = 0;
            for pixel in samples(pixels, view.size.x) {
                faults += usize::from(!trace::may_be_rounding(&mut original, &mut port, view, pixel)?);
            }
            if 2 * faults > SAMPLES {
                return Ok(Some(mismatch));
            }
        }
        Ok(None)
    }
}

/// Whether the device draws every pixel of the port as it does the original's.
pub fn are_alike(renderer: &mut Renderer, pair: &Pair, tolerance: u8, outcome: &Outcome) -> Result<bool, Failure> {
    for pair in [Some(pair.clone()), pair.centred()].into_iter().flatten() {
        let Twins { pair, drawn, .. } = Twins::draw(renderer, pair, tolerance, outcome)?;
        let is_alike = |name| gate(&pair, &drawn, name, tolerance).is_some_and(|it| it.differing().is_empty());
        if outcome.original.outputs.iter().all(|output| is_alike(&output.name)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Withdraws the agreement of `outcome` if the device draws the port otherwise than the original.
pub fn hold_against(renderer: &mut Renderer, pair: &Pair, tolerance: u8, outcome: &mut Outcome) -> Result<(), Failure> {
    let mut twins = Twins::draw(renderer, pair.clone(), tolerance, outcome)?;
    if let Some(centred) = pair.centred().filter(|_| twins.count() > 0) {
        twins = std::cmp::min_by_key(twins, Twins::draw(renderer, centred, tolerance, outcome)?, Twins::count);
    }
    if twins.mismatches.is_empty() {
        return Ok(());
    }
    // What cannot be traced is not shown to be a fault.
    if let Ok(Some(&Mismatch { output, .. })) = twins.fault(renderer)
        && let Some(gate) = gate(pair, &twins.drawn, &outcome.original.outputs[output].name, tolerance)
    {
        outcome.tallies[output] = gate.tally();
        outcome.original.outputs[output] = gate.original.clone();
        outcome.translation.outputs[output] = gate.translation.clone();
        return Ok(());
    }
    let is_noise = |it: &&Mismatch| it.off_edges.len() >= LEAST_PIXELS || 4 * it.pixels.len() > it.drawn;
    outcome.other_noise = twins.mismatches.iter().find(is_noise).map(|mismatch| mismatch.output);
    Ok(())
}
