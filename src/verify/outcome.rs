//! Both sides of a trial, drawn and compared in every output.

use glam::Vec4;

use super::gate::{Gate, Tally, Worst, is_defined};
use super::output::{Drawn, Name, Output};
use super::varyings::Varyings;
use super::{Failure, Pair, Perturbation, Status, Verifier, device, twin};
use crate::trace::{self, Recorded};

pub struct Outcome {
    pub original: Drawn,
    /// It has the original's outputs, in their order.
    pub translation: Drawn,
    /// For each output.
    pub tallies: Vec<Tally>,
    /// The varyings that could not be drawn.
    pub left_out: Vec<String>,
    /// Whether some pixel differs by more than the tolerance, if only through rounding.
    pub(super) is_inexact: bool,
    /// An output in which the port's noise is not the original's, though rounding may be why.
    pub(super) other_noise: Option<usize>,
    /// Whether it went unjudged, since the sides differ where the original's arithmetic is undefined.
    pub(super) is_undefined: bool,
}

impl Outcome {
    /// The output that decides: the first that differs, or else the first colour that is judged.
    pub fn deciding(&self) -> usize {
        let is_judged =
            |&at: &usize| self.tallies[at].doubt().is_none() && self.original.outputs[at].name != Name::Depth;
        let wrong = self.tallies.iter().position(|tally| tally.wrong > 0);
        wrong.or_else(|| (0..self.tallies.len()).find(is_judged)).unwrap_or(0)
    }

    pub fn tally(&self) -> Tally {
        self.tallies[self.deciding()]
    }

    /// Why it proves nothing even if no pixel is wrong.
    pub fn doubt(&self) -> Option<String> {
        if self.is_undefined {
            return Some(
                "the sides differ where the original's arithmetic is undefined, as in a division by zero".into(),
            );
        }
        let Some(at) = self.other_noise else { return self.tally().doubt() };
        Some(format!(
            "the same device draws the port's {} otherwise than the original's, as it rounds otherwise before a hash or \
             a threshold, or has other results where none is defined",
            self.original.outputs[at].name
        ))
    }

    pub fn status(&self) -> Status {
        match (self.tally().wrong, self.doubt()) {
            (0, None) => Status::Agrees,
            (0, Some(_)) => Status::Inconclusive,
            _ => Status::Differs,
        }
    }

    fn wrong(&self) -> usize {
        self.tallies.iter().map(|tally| tally.wrong).sum()
    }

    fn append(&mut self, other: Self) {
        self.other_noise = self.other_noise.or(other.other_noise.map(|at| self.tallies.len() + at));
        self.is_undefined |= other.is_undefined;
        self.original.outputs.extend(other.original.outputs);
        self.translation.outputs.extend(other.translation.outputs);
        self.tallies.extend(other.tallies);
    }

    fn excused(self) -> Self {
        Self { tallies: self.tallies.into_iter().map(Tally::excused).collect(), ..self }
    }

    fn has_undefined(&self) -> bool {
        let outputs = self.original.outputs.iter().chain(&self.translation.outputs);
        outputs.flat_map(|output| &output.values).any(|&value| !is_defined(value))
    }
}

/// Gives both sides the same outputs. A colour target that one side lacks stays as it was cleared.
fn align(original: &mut Drawn, translation: &mut Drawn, background: Vec4, has_extras: bool) {
    // A driver may be unable to read depth back, and a translation may fill a target that its source never names.
    translation.outputs.retain(|own| {
        original.output(&own.name).is_some()
            || has_extras
                && own.name != Name::Depth
                && own.values.iter().any(|&value| value != background && value != Vec4::ZERO)
    });
    let fill = |side: &mut Drawn, other: &Drawn| {
        for output in &other.outputs {
            if side.output(&output.name).is_none() {
                side.outputs.push(Output { values: vec![background; output.values.len()], ..output.clone() });
            }
        }
        side.outputs.sort_by(|a, b| a.name.cmp(&b.name));
    };
    fill(original, translation);
    fill(translation, original);
}

impl Verifier<'_> {
    pub fn judge(&mut self, pair: &Pair) -> Result<Outcome, Failure> {
        let Varyings { pairs, mut left_out } = pair.varyings().map_err(Failure::Translation)?;
        let mut outcomes = Vec::new();
        // The colour of a stand-in says nothing of a vertex shader.
        if pairs.is_empty() || !pair.original.is_lone_vertex() {
            outcomes.push(self.judge_drawing(pair)?);
        }
        for (pair, names) in pairs {
            let mut outcome = self.judge_drawing(&pair)?;
            for output in outcome.original.outputs.iter_mut().chain(&mut outcome.translation.outputs) {
                if let Name::Color(target) = output.name {
                    output.name = Name::Varying(names[target as usize].clone());
                }
            }
            left_out
                .extend(names.into_iter().filter(|it| outcome.original.output(&Name::Varying(it.clone())).is_none()));
            outcomes.push(outcome);
        }
        let mut all = Outcome { left_out, ..outcomes.remove(0) };
        outcomes.into_iter().for_each(|outcome| all.append(outcome));
        Ok(all)
    }

    fn judge_drawing(&mut self, pair: &Pair) -> Result<Outcome, Failure> {
        let mut outcome = self.judge_as_placed(pair)?;
        // A port may or may not make up for Direct3D 9's half pixel.
        if let Some(aligned) = pair.aligned().filter(|_| outcome.wrong() > 0) {
            outcome = std::cmp::min_by_key(outcome, self.judge_as_placed(&aligned)?, Outcome::wrong);
        }
        // A port that the device draws otherwise than its original has a fault of its own, whatever is undefined.
        if outcome.wrong() > 0
            && (!pair.has_port || twin::are_alike(self.renderer, pair, self.tolerance, &outcome)?)
            // What cannot be traced is not excused.
            && self.differs_where_undefined(pair, &outcome).unwrap_or(false)
        {
            let tallies = outcome.tallies.into_iter().map(Tally::unjudged).collect();
            return Ok(Outcome { tallies, is_undefined: true, ..outcome });
        }
        if pair.has_port && outcome.is_inexact && outcome.wrong() == 0 {
            twin::hold_against(self.renderer, pair, self.tolerance, &mut outcome)?;
        }
        Ok(outcome)
    }

    /// Whether the original meets undefined arithmetic at each wrong output's worst pixel, and at most that differ.
    fn differs_where_undefined(&self, pair: &Pair, outcome: &Outcome) -> crate::diag::Result<bool> {
        let mut tracer = pair.original.tracer(self.renderer, Recorded::Operands)?;
        let mut is_undefined = |pixel| trace::is_undefined(&mut tracer, &pair.view, pixel);
        let outputs = outcome.original.outputs.iter().zip(&outcome.translation.outputs);
        for ((original, translation), tally) in outputs.zip(&outcome.tallies) {
            let Some(Worst { x, y, .. }) = tally.worst else { continue };
            if !is_undefined((x, y).into())? {
                return Ok(false);
            }
            let (background, floats) = (pair.trial.background(), pair.original.probe.floats);
            let differing = Gate::new([original, translation], background, self.tolerance, floats).differing();
            let pixels = Vec::from_iter(differing.into_iter().map(|(at, _)| at));
            let mut votes = 0;
            for pixel in twin::samples(&pixels, pair.view.size.x) {
                votes += if is_undefined(pixel)? { 1 } else { -1 };
            }
            if votes < 0 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn judge_as_placed(&mut self, pair: &Pair) -> Result<Outcome, Failure> {
        let outcome = self.compare(pair)?;
        let Tally { drawn, wrong, .. } = outcome.tally();
        if wrong == 0 {
            return Ok(outcome);
        }
        // Along the edge of a branch, no language says which mip level is read.
        if 20 * wrong < drawn && pair.has_mipmaps() && self.compare(&pair.without_mipmaps())?.status() == Status::Agrees
        {
            return Ok(outcome.excused());
        }
        // Nor does any say what comes of a division by a black texel, or by a uniform that nothing has set.
        if 20 * wrong < drawn && pair.trial.has_flat_textures() && self.is_undefined(pair, &outcome)? {
            return Ok(outcome.excused());
        }
        if let Some(nudged) = pair.without_zeros()
            && self.compare(&nudged)?.wrong() == 0
            && self.is_undefined(pair, &outcome)?
        {
            return Ok(outcome.excused());
        }
        Ok(outcome)
    }

    /// Whether an output is not a number, or the original works with what is none at the worst pixel.
    fn is_undefined(&mut self, pair: &Pair, outcome: &Outcome) -> Result<bool, Failure> {
        let in_outputs = match pair.original.probe.floats {
            true => outcome.has_undefined(),
            false => self.compare(&pair.without_blending())?.has_undefined(),
        };
        let on_the_way = |Worst { x, y, .. }| {
            let mut tracer = pair.original.tracer(self.renderer, Recorded::Operands)?;
            trace::is_undefined(&mut tracer, &pair.view, (x, y).into())
        };
        Ok(in_outputs || outcome.tally().worst.map(on_the_way).is_some_and(|found| found.unwrap_or(false)))
    }

    fn compare(&mut self, pair: &Pair) -> Result<Outcome, Failure> {
        let Pair { trial, original: shown, view, .. } = pair;
        shown.check_loops(self.renderer, view).map_err(Failure::Original)?;
        let original = match shown.has_reference() {
            true => self.references.draw(shown, view, None),
            false => device::draw(self.renderer, shown, view),
        };
        let mut original = original.map_err(Failure::Original)?;
        let mut translation = device::draw(self.renderer, &pair.translation, view).map_err(Failure::Translation)?;
        let background = trial.background();
        align(&mut original, &mut translation, background, shown.probe.varyings.is_empty());

        let gate = |(a, b)| Gate::new([a, b], background, self.tolerance, shown.probe.floats);
        let mut gates: Vec<_> = original.outputs.iter().zip(&translation.outputs).map(gate).collect();
        let mut tallies: Vec<_> = gates.iter().map(Gate::tally).collect();
        let is_inexact = tallies.iter().any(|tally| tally.wrong + tally.unsteady > 0);
        let is_open = |tallies: &[Tally]| shown.has_reference() && tallies.iter().any(|tally| tally.wrong > 0);
        let mut draw = |perturbation| self.references.draw(shown, view, Some(perturbation)).map_err(Failure::Original);
        let is_noisy = |tallies: &[Tally]| tallies.iter().all(|tally| 8 * tally.wrong <= tally.unsteady);
        let are_few = |tallies: &[Tally]| tallies.iter().all(|tally| 1000 * tally.wrong <= tally.drawn);
        let all = Perturbation::ALL.into_iter().chain(Perturbation::further()).chain(Perturbation::TIES);
        for (number, perturbation) in all.enumerate() {
            let is_due = match perturbation.breaks_ties {
                true => are_few(&tallies),
                false => number < Perturbation::ALL.len() || is_noisy(&tallies),
            };
            if !is_open(&tallies) || !is_due {
                continue;
            }
            let perturbed = draw(perturbation)?;
            for (gate, tally) in gates.iter_mut().zip(&mut tallies).filter(|(_, tally)| tally.wrong > 0) {
                perturbed.output(&gate.original.name).into_iter().for_each(|output| gate.allow_for(output));
                *tally = gate.tally();
            }
        }
        if is_open(&tallies) {
            let control = draw(Perturbation::CONTROL)?;
            for (gate, tally) in gates.iter().zip(&mut tallies).filter(|(_, tally)| tally.wrong > 0) {
                if control.output(&gate.original.name).is_some_and(|control| gate.is_noise(control)) {
                    *tally = tally.excused();
                }
            }
        }
        Ok(Outcome {
            original,
            translation,
            tallies,
            left_out: Vec::new(),
            is_inexact,
            other_noise: None,
            is_undefined: false,
        })
    }
}
