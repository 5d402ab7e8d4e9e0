//! All the trials of one program, and what they found.

use serde::Serialize;

use super::{Failure, Outcome, Pair, Subject, Trial, Verifier};
use crate::asset::{Authority, MaterialOverride, ShaderMaterial, Switch};
use crate::diag::{Diagnostic, Report, Result};
use crate::trace::Line;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Agrees,
    Inconclusive,
    /// A side does not compile.
    Error,
    Differs,
}

/// One trial.
pub struct Finding {
    pub pair: Pair,
    /// The pictures; or why the reference refused the trial's switches.
    pub outcome: Result<Outcome>,
    /// Whether this or an earlier attempt went unjudged for undefined arithmetic.
    pub(super) met_undefined: bool,
}

impl Finding {
    pub fn status(&self) -> Status {
        self.outcome.as_ref().map_or(Status::Inconclusive, Outcome::status)
    }

    /// Whether the port's noise is not the original's, though rounding may be why.
    pub(super) fn has_other_noise(&self) -> bool {
        self.outcome.as_ref().is_ok_and(|outcome| outcome.other_noise.is_some())
    }

    pub(super) fn is_undefined(&self) -> bool {
        self.outcome.as_ref().is_ok_and(|outcome| outcome.is_undefined)
    }

    /// Why it is inconclusive.
    pub fn doubt(&self) -> Option<String> {
        match &self.outcome {
            Ok(outcome) => outcome.doubt().filter(|_| outcome.tally().wrong == 0),
            Err(refusal) => Some(refusal.message.clone()),
        }
    }
}

/// The trials up to the first that differs or fails.
#[derive(Default)]
pub struct Proof {
    pub findings: Vec<Finding>,
    pub error: Option<Diagnostic>,
    /// Whether the port took the original's place.
    pub is_reversed: bool,
    /// What no trial was made of, and why.
    pub left_out: Vec<String>,
    /// The trials that were asked for.
    pub(super) asked: Vec<Trial>,
    /// The trials that agreed beside those that were asked for.
    pub(super) further: Vec<Pair>,
    /// The lines of the branches that none of all those ran.
    pub(super) unreached: Vec<Line>,
    /// A texture that is not the same buffer on both sides, which no trial would show.
    pub rewired: Option<String>,
}

impl Proof {
    /// It agrees if no trial differs, and those that agree cover enough.
    pub fn status(&self) -> Status {
        if self.error.is_some() {
            Status::Error
        } else if self.differs() {
            Status::Differs
        } else if self.coverage().doubt.is_some() {
            Status::Inconclusive
        } else {
            Status::Agrees
        }
    }

    /// Trials put images in the place of buffers. A port that has buffers of its own must at least read the same ones.
    fn note_wiring(&mut self, own: &dyn MaterialOverride, port: Option<&dyn MaterialOverride>) {
        let Some(own) = own.shader() else { return };
        let read = |side: &ShaderMaterial, slot: &str| {
            side.wiring.iter().find(|(name, _)| name == slot).map_or("an image", |(_, buffer)| buffer)
        };
        let is_read = |slot: &str| own.programs.iter().any(|it| it.stages.textures().any(|name| name == slot));
        let port = port.and_then(MaterialOverride::shader).filter(|port| !port.wiring.is_empty());
        for slot in own.slots.iter().map(|slot| &slot.name).filter(|slot| is_read(slot)) {
            let buffer = read(own, slot);
            if let Some(other) = port.map(|port| read(port, slot)).filter(|&other| other != buffer) {
                self.rewired = Some(format!("`{slot}` is {other} in the port, but {buffer} in the original"));
            }
            if own.wiring.iter().any(|(name, _)| name == slot) {
                self.left_out.push(format!("the wiring of {slot} to a buffer (an image took its place)"));
            }
        }
    }

    pub(super) fn differs(&self) -> bool {
        self.findings.iter().any(|finding| finding.status() == Status::Differs)
    }
}

impl Verifier<'_> {
    /// Fails only if the work cannot be done: for want of a reference, or for a name that the subject does not have.
    pub fn prove(
        &mut self,
        subject: &Subject,
        port: Option<&Subject>,
        trials: impl IntoIterator<Item = Trial>,
        report: &mut Report,
    ) -> Result<Proof> {
        // The side that owes less to Slicelight is the original: fxc's bytecode, or anything beside WGSL.
        let is_alike = |port: &Subject| port.source().map(|it| it.name()) == subject.source().map(|it| it.name());
        let better = port.filter(|port| {
            port.authority() > subject.authority() && (subject.authority() == Authority::None || is_alike(port))
        });
        let (subject, port) = better.map_or((subject, port), |port| (port, Some(subject)));
        let mut proof = Proof { is_reversed: better.is_some(), ..Proof::default() };
        let (compiled, ported) = match subject.load_with(port, &[], report) {
            Ok(both) => both,
            Err(error) => return Ok(Proof { error: Some(error), ..proof }),
        };
        subject.check_names(&*compiled)?;
        proof.note_wiring(&*compiled, ported.as_deref());
        let subject = &ported.map_or_else(|| subject.clone(), |ported| subject.as_ported(&*compiled, &*ported, report));
        let switches = super::shared_switches(subject, port)?;
        let fixed = subject.switches()?.into_iter().filter(|own| switches.iter().all(|it| it.name != own.name));
        proof.left_out.extend(fixed.filter(|it| !it.is_engine).map(|it| format!("{} (one side lacks it)", it.name)));
        for trial in trials {
            proof.asked.push(trial);
            match self.try_out(subject, port, &switches, trial, report)? {
                Ok(finding) => proof.findings.push(finding),
                Err(error) => return Ok(Proof { error: Some(error), ..proof }),
            }
            if proof.differs() {
                return Ok(proof);
            }
        }
        self.reach_conditions(subject, port, &mut proof)?;
        if !proof.differs() {
            self.permute(subject, port, &mut proof)?;
        }
        if proof.status() == Status::Agrees {
            self.find_unreached(subject, port, &mut proof)?;
        }
        Ok(proof)
    }

    /// One trial, with other numbers while it proves nothing. The inner error is that of a side.
    pub(super) fn try_out(
        &mut self,
        subject: &Subject,
        port: Option<&Subject>,
        switches: &[Switch],
        mut trial: Trial,
        report: &mut Report,
    ) -> Result<Result<Finding>> {
        let mut met_undefined = false;
        loop {
            let pair = Pair::new(subject, port, switches, trial, &self.blank, report)?;
            self.references.open_for(&pair.original)?;
            let outcome = match self.judge(&pair) {
                Ok(outcome) => Ok(outcome),
                Err(Failure::Original(refusal)) if !pair.switches.is_empty() => Err(refusal),
                Err(Failure::Original(error) | Failure::Translation(error)) => {
                    return Ok(Err(error.in_file(subject.path())));
                }
            };
            met_undefined |= outcome.as_ref().is_ok_and(|outcome| outcome.is_undefined);
            let finding = Finding { pair, outcome, met_undefined };
            match trial.again().filter(|_| finding.status() == Status::Inconclusive && !finding.has_other_noise()) {
                Some(again) => trial = again,
                None => return Ok(Ok(finding)),
            }
        }
    }
}
