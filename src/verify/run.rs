//! All the trials of one program, and what they found.

use serde::Serialize;

use super::{Failure, Outcome, Pair, Subject, Trial, Verifier};
use crate::asset::Authority;
use crate::diag::{Diagnostic, Report, Result};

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
}

impl Finding {
    pub fn status(&self) -> Status {
        self.outcome.as_ref().map_or(Status::Inconclusive, Outcome::status)
    }

    /// Why it is inconclusive.
    pub fn doubt(&self) -> Option<String> {
        match &self.outcome {
            Ok(outcome) => outcome.tally.doubt().filter(|_| outcome.tally.wrong == 0),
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
}

impl Proof {
    /// It agrees if a trial does, and none differs.
    pub fn status(&self) -> Status {
        let has = |status| self.findings.iter().any(|finding| finding.status() == status);
        match self.error {
            Some(_) => Status::Error,
            None => [Status::Differs, Status::Agrees].into_iter().find(|&it| has(it)).unwrap_or(Status::Inconclusive),
        }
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
        let subject = &ported.map_or_else(|| subject.clone(), |ported| subject.as_ported(&*compiled, &*ported, report));
        let switches = super::shared_switches(subject, port)?;
        for trial in trials {
            let mut next = Some(trial);
            while let Some(trial) = next.take() {
                let pair = Pair::new(subject, port, &switches, trial, &self.blank, report)?;
                self.references.open_for(&pair.original)?;
                let outcome = match self.judge(&pair) {
                    Ok(outcome) => Ok(outcome),
                    Err(Failure::Original(refusal)) if !pair.switches.is_empty() => Err(refusal),
                    Err(Failure::Original(error) | Failure::Translation(error)) => {
                        return Ok(Proof { error: Some(error.in_file(subject.path())), ..proof });
                    }
                };
                let finding = Finding { pair, outcome };
                next = trial.again().filter(|_| finding.status() == Status::Inconclusive);
                proof.findings.extend(next.is_none().then_some(finding));
            }
            if proof.status() == Status::Differs {
                break;
            }
        }
        Ok(proof)
    }
}
