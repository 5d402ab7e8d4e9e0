//! Proves a translation by drawing it beside its original.
//!
//! A [`Subject`] and a [`Trial`] make a [`Pair`] of scenes with the same geometry, textures and uniforms. The device
//! draws one. The other goes to [`References`], which share no code with the translation after the preprocessor.

mod branches;
mod conditions;
mod coverage;
mod d3d9;
mod device;
mod drawing;
mod gate;
mod gl;
mod inputs;
mod locate;
mod outcome;
mod output;
mod pair;
mod permutations;
mod port;
mod reference;
mod run;
mod subject;
mod trial;
mod twin;
mod uniforms;
mod unreached;
mod varyings;

pub use self::drawing::Perturbation;
pub use self::gate::{Tally, Worst};
pub use self::outcome::Outcome;
use self::output::Probe;
pub use self::pair::Pair;
pub use self::reference::{Isolated, References};
pub use self::run::{Finding, Proof, Status};
pub use self::subject::Subject;
pub use self::trial::Trial;
use crate::asset::Switch;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::options::{SceneOptions, Setup, StageKind};
use crate::render::Renderer;
use crate::scene::Scene;

/// The levels by which a channel may differ, unless the user says otherwise.
pub const TOLERANCE: u8 = 2;

/// The side that could not be drawn.
#[derive(Debug)]
pub enum Failure {
    Original(Diagnostic),
    Translation(Diagnostic),
}

pub struct Verifier<'a> {
    renderer: &'a mut Renderer,
    pub references: References,
    /// The light that trials start from.
    blank: Scene,
    pub tolerance: u8,
}

impl<'a> Verifier<'a> {
    pub fn new(files: &Files, renderer: &'a mut Renderer) -> Result<Self> {
        let setup = Setup::from(SceneOptions { stage: Some(StageKind::Studio), ..SceneOptions::default() });
        let blank = Document::open(files, setup, &mut Report::default())?.scene();
        Ok(Self { renderer, references: References::default(), blank, tolerance: TOLERANCE })
    }

    /// Sets up a trial of `subject` against its own translation, or against a `port`.
    #[cfg(feature = "internals")]
    pub fn pair(&self, subject: &Subject, port: Option<&Subject>, trial: Trial, report: &mut Report) -> Result<Pair> {
        Pair::new(subject, port, &shared_switches(subject, port)?, trial, &self.blank, report)
    }
}

/// The switches that trials change: those that both sides have.
fn shared_switches(subject: &Subject, port: Option<&Subject>) -> Result<Vec<Switch>> {
    let mut switches = subject.switches()?;
    if let Some(shared) = port.map(Subject::switches).transpose()? {
        switches.retain(|switch| shared.iter().any(|other| other.name == switch.name));
    }
    Ok(switches)
}
