//! Reference tests: every shot of some scene files, each held against a stored picture.

mod cases;
mod html;
mod junit;

use image::RgbaImage;

pub use self::cases::{Case, Cases, is_something_else};
pub use self::html::Page;
pub use self::junit::junit;
use crate::capture::{self, Origin, Progress, Record};
use crate::compare::{self, Tolerance, Verdict};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::import::{Content, Setup};
use crate::model::{Scene, View};
use crate::render::{Gpu, Renderer};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// The shot could not be drawn, or its reference could not be written.
    Error,
    /// It differs from its reference, or has none.
    Failed,
    Updated,
    Passed,
}

impl Status {
    pub fn is_ok(self) -> bool {
        matches!(self, Self::Updated | Self::Passed)
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Failed => "failed",
            Self::Updated => "updated",
            Self::Passed => "passed",
        }
    }
}

/// What became of one case.
pub struct Outcome<'a> {
    pub case: &'a Case,
    pub status: Status,
    /// Why it did not pass.
    pub message: String,
    /// The measures, in a line and as JSON.
    pub summary: String,
    /// For an error, its message alone, with no place or help.
    pub reason: String,
    pub json: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub files: &'a Files,
    /// Write each reference that is missing or that its shot fails against.
    pub update: bool,
    /// Laid over each case's own.
    pub tolerance: Tolerance,
}

/// Runs `cases` on one device. `each` hears of them in order, and `page` gets their pictures.
pub fn run<'a>(
    renderer: &mut Renderer,
    progress: &dyn Progress,
    cases: &'a [Case],
    options: Options,
    mut page: Option<&mut Page>,
    report: &mut Report,
    mut each: impl FnMut(Outcome<'a>) -> Result<()>,
) -> Result<()> {
    let (gpu, illustrate) = (renderer.gpu().clone(), page.is_some());
    let mut open: Option<(&Case, Result<_>)> = None;
    let jobs = cases.iter().map(|case| {
        if let Some(problem) = &case.problem {
            return ((case, None), Err(problem.clone()));
        }
        open.take_if(|(first, _)| first.scene != case.scene);
        let (_, opened) = open.get_or_insert_with(|| (case, open_scene(case, &gpu, options, report)));
        match opened
            .as_mut()
            .map_err(|error| error.clone())
            .and_then(|(document, origin)| subject(case, document, origin.as_ref()))
        {
            Ok((record, scene, view)) => ((case, record), Ok((scene, view))),
            Err(error) => ((case, None), Err(error)),
        }
    });
    let work = |(case, record): (&'a Case, Option<Record>), picture: Result<RgbaImage>| {
        let judged = picture.and_then(|picture| judge(case, picture, record, options));
        let reason = judged.as_ref().err().map(|error| error.message.clone()).unwrap_or_default();
        let (status, verdict, pictures) =
            judged.unwrap_or_else(|error| (Status::Error, Verdict::failed(error.to_string()), [None, None]));
        let figures = illustrate.then(|| html::Figures::new(status, &verdict, pictures)).transpose()?;
        let (message, summary, json) = (verdict.faults.join("; "), verdict.summary(), verdict.json());
        Ok((Outcome { case, status, message, summary, reason, json }, figures))
    };
    capture::develop(renderer, progress, jobs, work, |(outcome, figures)| {
        page.iter_mut().zip(figures).for_each(|(page, figures)| page.add(figures));
        each(outcome)
    })?;
    progress.go_on()
}

fn open_scene(case: &Case, gpu: &Gpu, options: Options, report: &mut Report) -> Result<(Document, Option<Origin>)> {
    let flags = Setup { files: vec![case.scene.clone()], strict: true, ..Setup::default() };
    if !options.update {
        return Ok((Document::open(options.files, flags, report)?, None));
    }
    let (document, log) = options.files.logging(|files| Document::open(files, flags, report));
    Ok((document?, Some(Origin::new(gpu, &log))))
}

/// What the case draws, and with an `origin` its record.
fn subject(case: &Case, document: &mut Document, origin: Option<&Origin>) -> Result<(Option<Record>, Scene, View)> {
    let (scene, view) = case.picture(document)?;
    let Some(origin) = origin else { return Ok((None, scene, view)) };
    let flags = Setup { files: vec![case.scene.clone()], shot: case.shot.clone(), ..Setup::default() };
    let record = origin.record(&flags, document, &case.reference)?;
    Ok((Some(record.for_frame(0)), scene, view))
}

/// With a `record`, a picture that fails becomes the reference. Also returns the old reference and the picture.
fn judge(
    case: &Case,
    picture: RgbaImage,
    record: Option<Record>,
    Options { files, tolerance, .. }: Options,
) -> Result<(Status, Verdict, [Option<RgbaImage>; 2])> {
    // With a record, the reference is this run's own output.
    let stored = if record.is_some() { files.peek(&case.reference) } else { files.read(&case.reference) };
    let reference = stored.and_then(|bytes| compare::decode(&case.reference, &bytes));
    let verdict = match &reference {
        Ok(reference) => Verdict::of(reference, &picture, tolerance.over(Some(case.tolerance))),
        Err(_) if !case.reference.exists() => {
            let remedy = if record.is_some() { "" } else { "; --update writes it" };
            Verdict::failed(format!("the reference {} is missing{remedy}", case.reference.display()))
        }
        Err(Diagnostic { message, .. }) => Verdict::failed(format!("{}: {message}", case.reference.display())),
    };
    let status = match record {
        _ if verdict.passes() => Status::Passed,
        Some(record) => {
            files.stage(&case.reference, Content::Png, &record.encode(&picture)?)?.commit()?;
            Status::Updated
        }
        None => Status::Failed,
    };
    Ok((status, verdict, [reference.ok(), Some(picture)]))
}

/// Users' text as text of XML or HTML, in an element or an attribute. XML cannot hold most control characters at all.
fn escape(text: &str) -> String {
    let is_barred = |c: char| c.is_control() && c != '\n' || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    quick_xml::escape::escape(text.replace(is_barred, "\u{FFFD}")).replace('\n', "&#10;")
}
