//! Proves a translation by drawing it beside its original.
//!
//! A [`Subject`] and a [`Trial`] make a [`Pair`] of scenes with the same geometry, textures and uniforms. The device
//! draws one. The other goes to [`References`], which share no code with the translation after the preprocessor.

mod d3d9;
mod drawing;
mod gate;
mod gl;
mod pair;
mod port;
mod reference;
mod run;
mod subject;
mod trial;
mod uniforms;

use image::RgbaImage;

pub use self::drawing::{Drawn, Perturbation};
use self::gate::Gate;
pub use self::gate::Tally;
pub use self::pair::Pair;
pub use self::reference::{Isolated, References};
pub use self::run::{Finding, Proof, Status};
pub use self::subject::Subject;
pub use self::trial::Trial;
use crate::asset::Switch;
use crate::capture::Readback;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::options::{SceneOptions, Setup, StageKind};
use crate::render::Renderer;
use crate::scene::{Scene, View};

/// The levels by which a channel may differ, unless the user says otherwise.
pub const TOLERANCE: u8 = 2;

/// The side that could not be drawn.
#[derive(Debug)]
pub enum Failure {
    Original(Diagnostic),
    Translation(Diagnostic),
}

/// Both sides of a trial, drawn and compared.
pub struct Outcome {
    pub original: Drawn,
    pub translation: RgbaImage,
    pub tally: Tally,
}

impl Outcome {
    pub fn status(&self) -> Status {
        match (self.tally.wrong, self.tally.doubt()) {
            (0, None) => Status::Agrees,
            (0, Some(_)) => Status::Inconclusive,
            _ => Status::Differs,
        }
    }
}

pub struct Verifier<'a> {
    renderer: &'a mut Renderer,
    pub references: References,
    /// The light that trials start from.
    blank: Scene,
    pub tolerance: u8,
}

impl<'a> Verifier<'a> {
    pub fn new(renderer: &'a mut Renderer) -> Result<Self> {
        let setup = Setup::from(SceneOptions { stage: Some(StageKind::Studio), ..SceneOptions::default() });
        let blank = Document::open(&Files::default(), setup, &mut Report::default())?.scene();
        Ok(Self { renderer, references: References::default(), blank, tolerance: TOLERANCE })
    }

    /// Sets up a trial of `subject` against its own translation, or against a `port`.
    pub fn pair(&self, subject: &Subject, port: Option<&Subject>, trial: Trial, report: &mut Report) -> Result<Pair> {
        Pair::new(subject, port, &shared_switches(subject, port)?, trial, &self.blank, report)
    }

    pub fn judge(&mut self, pair: &Pair) -> Result<Outcome, Failure> {
        let outcome = self.judge_as_placed(pair)?;
        // A port may or may not make up for Direct3D 9's half pixel.
        let Some(aligned) = pair.aligned().filter(|_| outcome.tally.wrong > 0) else { return Ok(outcome) };
        let aligned = self.judge_as_placed(&aligned)?;
        Ok(if aligned.tally.wrong < outcome.tally.wrong { aligned } else { outcome })
    }

    fn judge_as_placed(&mut self, pair: &Pair) -> Result<Outcome, Failure> {
        let mut outcome = self.compare(pair)?;
        // Along the edge of a branch, no language says which mip level is read.
        let Tally { drawn, wrong, .. } = outcome.tally;
        if wrong > 0 && 20 * wrong < drawn && self.compare(&pair.without_mipmaps())?.status() == Status::Agrees {
            outcome.tally = outcome.tally.excused();
        }
        Ok(outcome)
    }

    fn compare(&mut self, pair: &Pair) -> Result<Outcome, Failure> {
        let Pair { trial, original: shown, view, .. } = pair;
        shown.check_loops(self.renderer, view).map_err(Failure::Original)?;
        let original = match shown.has_reference() {
            true => self.references.draw(shown, view, None),
            false => self.on_device(shown, view).map(|image| Drawn { image, by: "Slicelight's own device".into() }),
        };
        let original = original.map_err(Failure::Original)?;
        let translation = self.on_device(&pair.translation, view).map_err(Failure::Translation)?;
        let mut gate = Gate::new([&original.image, &translation], trial.background(), self.tolerance);
        let mut tally = gate.tally();
        for perturbation in Perturbation::ALL.into_iter().filter(|_| shown.has_reference()) {
            if tally.wrong > 0 {
                gate.allow_for(
                    &self.references.draw(shown, view, Some(perturbation)).map_err(Failure::Original)?.image,
                );
                tally = gate.tally();
            }
        }
        if tally.wrong > 0 && shown.has_reference() {
            let control = self.references.draw(shown, view, Some(Perturbation::CONTROL)).map_err(Failure::Original)?;
            tally = if gate.is_noise(&control.image) { tally.excused() } else { tally };
        }
        Ok(Outcome { original, translation, tally })
    }

    fn on_device(&mut self, shown: &Isolated, view: &View) -> Result<RgbaImage> {
        let texture = self.renderer.draw(&shown.scene, view)?;
        Readback::start(self.renderer.gpu(), &texture).finish_with_alpha()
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
