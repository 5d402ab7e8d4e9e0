//! Reference tests: every shot of some scene files, each compared with a stored picture.

mod cases;
mod html;
mod junit;

use std::collections::BTreeMap;

use image::RgbaImage;

pub use self::cases::{Case, Cases, is_something_else};
pub use self::html::Page;
pub use self::junit::junit;
use crate::capture::{self, Origin, Progress, Record};
use crate::compare::{self, OtherAdapter, Tolerance, Verdict};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::files::{Files, ShortPaths};
use crate::formats::Content;
use crate::options::{SceneOptions, Setup};
use crate::render::{self, Gpu, Renderer};
use crate::scene::{Scene, View};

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
    /// The measures, in a line.
    pub summary: String,
    pub other_adapter: Option<OtherAdapter>,
    /// For an error, its message alone, with no place or help.
    pub reason: String,
    pub json: serde_json::Map<String, serde_json::Value>,
}

impl Outcome<'_> {
    /// For a report: why it did not pass, its measures, and where its reference came from.
    fn details(&self, short: &ShortPaths) -> String {
        let origin = self.other_adapter.as_ref().map(|other| format!("The reference was {other}"));
        format!("{}\n{}\n{}", short.apply(&self.message), self.summary, origin.unwrap_or_default()).trim().into()
    }
}

/// A line for each other adapter that references were made on.
pub fn adapter_notes(outcomes: &[Outcome]) -> Vec<String> {
    let mut counts = BTreeMap::new();
    for other in outcomes.iter().filter_map(|outcome| outcome.other_adapter.as_ref()) {
        *counts.entry(other).or_insert(0) += 1;
    }
    let note = |(other, count)| match count {
        1 => format!("1 reference was {other}"),
        _ => format!("{count} references were {other}"),
    };
    counts.into_iter().map(note).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct Options<'a> {
    pub files: &'a Files,
    /// Write each reference that is missing or that its shot fails against.
    pub update: bool,
    /// Its limits override each case's.
    pub tolerance: Tolerance,
}

/// Runs `cases` on one device. `each` gets their outcomes in order, and `page` gets their pictures.
pub fn run<'a>(
    renderer: &mut Renderer,
    progress: &dyn Progress,
    cases: &'a [Case],
    options: Options,
    mut page: Option<&mut Page>,
    report: &mut Report,
    mut each: impl FnMut(Outcome<'a>) -> Result<()>,
) -> Result<()> {
    let (gpu, wants_figures) = (renderer.gpu().clone(), page.is_some());
    let adapter = render::describe(&gpu.adapter);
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
            .and_then(|(document, origin)| prepare(case, document, origin.as_ref()))
        {
            Ok((record, scene, view)) => ((case, record), Ok((scene, view))),
            Err(error) => ((case, None), Err(error)),
        }
    });
    let work = |(case, record): (&'a Case, Option<Record>), picture: Result<RgbaImage>| {
        let judged = picture.and_then(|picture| judge(case, picture, record, &adapter, options));
        let reason = judged.as_ref().err().map(|error| error.message.clone()).unwrap_or_default();
        let (status, verdict, pictures) =
            judged.unwrap_or_else(|error| (Status::Error, Verdict::failed(error.to_string()), [None, None]));
        let figures = wants_figures.then(|| html::Figures::new(status, &verdict, pictures)).transpose()?;
        let (message, summary, json) = (verdict.faults.join("; "), verdict.summary(), verdict.json());
        let other_adapter = verdict.other_adapter;
        Ok((Outcome { case, status, message, summary, other_adapter, reason, json }, figures))
    };
    capture::render_pipelined(renderer, progress, jobs, work, |(outcome, figures)| {
        if let (Some(page), Some(figures)) = (&mut page, figures) {
            page.add(figures);
        }
        each(outcome)
    })?;
    progress.go_on()
}

fn open_scene(case: &Case, gpu: &Gpu, options: Options, report: &mut Report) -> Result<(Document, Option<Origin>)> {
    let flags = Setup::from(SceneOptions { files: vec![case.scene.clone()], strict: true, ..SceneOptions::default() });
    if !options.update {
        return Ok((Document::open(options.files, flags, report)?, None));
    }
    let (document, log) = options.files.logging(|files| Document::open(files, flags, report));
    Ok((document?, Some(Origin::new(gpu, &log))))
}

/// What the case draws, and with an `origin` its record.
fn prepare(case: &Case, document: &mut Document, origin: Option<&Origin>) -> Result<(Option<Record>, Scene, View)> {
    let (scene, view) = case.picture(document)?;
    let Some(origin) = origin else { return Ok((None, scene, view)) };
    let flags = Setup::from(SceneOptions {
        files: vec![case.scene.clone()],
        shot: case.shot.clone(),
        ..SceneOptions::default()
    });
    let record = origin.record(&flags, document, &case.reference)?;
    Ok((Some(record.for_frame(0)), scene, view))
}

/// With a `record`, a picture that fails becomes the reference. Also returns the old reference and the picture.
fn judge(
    case: &Case,
    picture: RgbaImage,
    record: Option<Record>,
    adapter: &str,
    Options { files, tolerance, .. }: Options,
) -> Result<(Status, Verdict, [Option<RgbaImage>; 2])> {
    // With a record, the reference is this run's own output.
    let stored = if record.is_some() { files.peek(&case.reference) } else { files.read(&case.reference) };
    let recorded = stored.as_ref().ok().and_then(|bytes| compare::recorded_adapter(bytes));
    let other_adapter = recorded.filter(|recorded| recorded != adapter);
    let reference = stored.and_then(|bytes| compare::decode(&case.reference, &bytes));
    let verdict = match &reference {
        Ok(reference) => {
            Verdict::between_adapters(reference, &picture, tolerance.over(Some(case.tolerance)), other_adapter)
        }
        Err(_) if !case.reference.exists() => {
            let remedy = if record.is_some() { "" } else { "; --update writes it" };
            Verdict::failed(format!("the reference {} is missing{remedy}", case.reference.display()))
        }
        Err(Diagnostic { message, .. }) => Verdict::failed(format!("{}: {message}", case.reference.display())),
    };
    let status = match record {
        _ if verdict.passes() => Status::Passed,
        Some(record) => {
            files.stage(&case.reference, Content::PNG, &record.encode(&picture)?)?.commit()?;
            Status::Updated
        }
        None => Status::Failed,
    };
    Ok((status, verdict, [reference.ok(), Some(picture)]))
}

/// Users' text as text of XML or HTML, in an element or an attribute. XML cannot hold most control characters at all.
fn escape(text: &str) -> String {
    let is_forbidden = |c: char| c.is_control() && c != '\n' || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    quick_xml::escape::escape(text.replace(is_forbidden, "\u{FFFD}")).replace('\n', "&#10;")
}
