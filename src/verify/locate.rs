//! Where a trial that differs goes wrong.

use std::sync::Arc;

use glam::UVec2;

use super::output::{Name, Watch, Watched};
use super::{Pair, Verifier, Worst};
use crate::diag::Result;
use crate::trace::{self, Difference, Kind, Recorded, Step, Tracer, Value, Wrong};

/// OpenGL draws one value at a time, and at most so many.
const MAX_WATCHED: usize = 1000;
/// The share of a number, or of 1 if it is smaller, by which two drivers may differ.
const DRIVER_ERROR: f64 = 0.005;

impl Verifier<'_> {
    /// The first value that differs, looked for first at the `worst` pixel of `output`.
    ///
    /// If the pair `is_reversed`, the port is its original.
    pub fn first_difference(
        &mut self,
        (pair, is_reversed): (&Pair, bool),
        output: &Name,
        worst: Worst,
    ) -> Result<Option<Difference>> {
        let centred = pair.centred();
        let pair = centred.as_ref().unwrap_or(pair);
        let mut sides = [(&pair.original, worst.original), (&pair.translation, worst.translation)];
        if is_reversed {
            sides.reverse();
        }
        let [(original, expected), (port, value)] = sides;
        let (pixel, varying) =
            (UVec2::new(worst.x, worst.y), if let Name::Varying(name) = output { Some(&**name) } else { None });
        let mut port = port.tracer(self.renderer, Recorded::Outline)?;
        if !pair.has_port
            && !original.is_d3d9()
            && varying.is_none()
            // A source that cannot be watched still has its output named.
            && let Ok(Some(found)) = self.first_against_opengl(pair, &mut port, pixel)
        {
            return Ok(Some(found));
        }
        let mut original = pair.has_port.then(|| original.tracer(self.renderer, Recorded::Outline)).transpose()?;
        let wrong = Wrong { pixel, varying, expected: expected.into(), value: value.into() };
        trace::first_difference(original.as_mut(), &mut port, &pair.view, wrong)
    }

    /// Asks OpenGL for the original's variables, in the order in which the translation's fragment stage assigns them.
    fn first_against_opengl(&mut self, pair: &Pair, tracer: &mut Tracer, pixel: UVec2) -> Result<Option<Difference>> {
        let traces = tracer.pixel(&pair.view, pixel)?;
        let ([trace], [_]) = (&traces[..], &*pair.original.programs) else { return Ok(None) };
        let (variables, runs) = assignments(&trace.steps);
        let (variables, mut original) = (Arc::from(variables), pair.without_blending().original);
        // Of a long loop, fewer and fewer rounds are looked at.
        let chosen = runs.iter().filter(|(_, run, _)| *run < 4 || run.is_power_of_two());
        for &(variable, run, step) in chosen.take(MAX_WATCHED) {
            original.probe.watch = Some(Watch { pixel, variables: Arc::clone(&variables), variable, run });
            let drawn = self.references.draw(&original, &pair.view, None)?;
            let seen = drawn.outputs[0].values[(pixel.y * pair.view.size.x + pixel.x) as usize];
            if seen == Watch::NONE || seen.abs_diff_eq(pair.trial.background(), 1e-6) {
                continue;
            }
            let numbers = seen.to_array().map(f64::from)[..step.value.numbers.len()].to_vec();
            let is_near = |(a, b): (&f64, &f64)| {
                a == b || (a - b).abs() <= DRIVER_ERROR * a.abs().min(b.abs()).max(1.0) || a.is_nan() && b.is_nan()
            };
            // A translation may take several steps for one statement.
            let mut own = runs.iter().filter(|(other, ..)| *other == variable);
            if !own.any(|(.., own)| own.value.numbers.iter().zip(&numbers).all(is_near)) {
                let original = Value { scalar: step.value.scalar, numbers };
                let step = trace::at_its_source(step.clone(), &trace.vertex_steps);
                return Ok(Some(Difference { pixel, step, original }));
            }
        }
        Ok(None)
    }
}

/// The variables that `steps` assign; and each such step, after its variable's number and how often that came before.
fn assignments(steps: &[Step]) -> (Vec<Watched>, Vec<(usize, usize, &Step)>) {
    let (mut variables, mut counts, mut runs) = (Vec::new(), Vec::new(), Vec::new());
    for step in steps {
        let (site, lanes) = (&step.site, step.value.numbers.len());
        let Some(line) = site.line.as_ref().filter(|_| lanes <= 4 && !site.name.contains("[]")) else { continue };
        let place = match (site.kind, line.offset) {
            (Kind::Input, _) => None,
            (Kind::Variable, Some(offset)) => Some((line.file.path.clone(), offset)),
            _ => continue,
        };
        let watched = Watched { name: site.name.clone(), lanes, place };
        let number = variables.iter().position(|known| *known == watched).unwrap_or_else(|| {
            variables.push(watched);
            counts.push(0);
            counts.len() - 1
        });
        runs.push((number, counts[number], step));
        counts[number] += 1;
    }
    (variables, runs)
}
