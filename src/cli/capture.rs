//! `slicelight capture`.

use std::path::{Path, PathBuf};

use super::progress::Bar;
use crate::capture::{self, FRAME, Form, Origin, Output, Progress, Record, SHEET_FRAMES};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::options::{CaptureOptions, SceneOptions, Setup, Shard};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .png, or - for standard output; a .mp4, .webm, .gif or .apng; or a .png in whose name {frame} stands for
    /// 0000, 0001 and so on
    #[arg(short, long, value_name = "OUT", required_unless_present = "redo")]
    output: Option<PathBuf>,
    /// Make an earlier capture again, from what it records. Without -o it is replaced
    #[arg(long, value_name = "PNG")]
    redo: Option<PathBuf>,
    /// A labelled before and after: with this file in place of the open one of its kind, or `saved` for the values before --set
    #[arg(long, value_name = "FILE|saved")]
    against: Option<PathBuf>,
    #[command(flatten)]
    setup: Setup,
}

pub fn run(
    files: &Files,
    Arguments { output, redo, against, mut setup }: Arguments,
    report: &mut Report,
) -> Result<()> {
    setup.capture.against = against;
    let in_place = output.is_none();
    let output = output.or(redo.clone()).unwrap_or_default();
    let form = Form::of(&output)?;
    if setup.capture.sheet && form != Form::Single {
        return Err(Diagnostic::error(format!("a sheet is one .png, with no {FRAME} in its name")).in_file(&output));
    }
    if in_place
        && setup
            != (Setup {
                capture: CaptureOptions { adapter: setup.capture.adapter.clone(), ..CaptureOptions::default() },
                scene: SceneOptions { strict: setup.scene.strict, ..SceneOptions::default() },
                ..Setup::default()
            })
    {
        return Err(Diagnostic::error("with other settings this would be another picture, so name it with -o"));
    }
    let earlier = redo.as_deref().map(|png| Record::read(png).map(|record| (png, record))).transpose()?;
    let flags = match &earlier {
        Some((png, record)) => setup.over(record.flags(png).map_err(|error| error.in_file(png))?),
        None => setup,
    };
    if form == Form::Single && !flags.capture.sheet && flags.capture.sweep.is_none() {
        super::heap::keep_no_large_blocks();
    }
    let (opened, log) = files.logging(|files| super::open_for_drawing(files, flags.clone(), report));
    let (mut document, mut renderer) = opened?;
    let (gpu, graph) = (renderer.gpu().clone(), document.draws_own_graph().then(|| document.sole_graph()));
    let (origin, _) = rayon::join(
        || Origin::new(&gpu, &log),
        || graph.map(|graph| renderer.move_images(graph, super::heap::note_freed)),
    );
    super::heap::trim();
    let setup = &document.setup;
    if let Some((png, record)) = &earlier {
        check_redo(png, record, &origin, in_place, report)?;
    }

    let redone = earlier.and_then(|(_, record)| record.frame).filter(|_| !flags.capture.sheet);
    let planned = Output::plan(&document, &output, redone)?;
    let shard = if planned.only.is_some() { Default::default() } else { setup.capture.shard.unwrap_or_default() };
    if planned.is_joined() || output == Path::new("-") {
        check_one_file(shard, setup.capture.resume)?;
    }
    let all = || super::share(shard, planned.count(), "frames");
    let wanted = planned.only.map_or_else(all, |frame| frame..frame.saturating_add(1));
    let record = planned.prepare(files, flags, &origin, wanted.clone())?;

    super::show_warnings(report);
    let bar = Bar::new(wanted.len(), "frames");
    super::waiting::explain("waiting for the driver, which can take minutes on a long shader");
    if output != Path::new("-") {
        planned.write(files, &mut renderer, &bar, (&record, wanted), report)?;
    } else if planned.is_sheet {
        super::print(record.encode(&capture::contact_sheet(&mut renderer, &bar, &planned.frames)?)?)?;
    } else {
        let jobs = wanted.map(|frame| (record.for_frame(frame), planned.frames.get(frame)));
        capture::render_pipelined(&mut renderer, &bar, jobs, |record, picture| record.encode(&picture?), super::print)?;
    }
    bar.go_on().map_err(|error| match form {
        Form::Numbered => error.help("the frames that were written are whole; add --resume to go on"),
        _ => error,
    })?;
    let removed = planned.remove_later_frames(files, report);
    if removed > 0 {
        super::note(format!("note: removed {removed} later frames of an earlier, longer sequence"));
    }
    // The process is about to end, which frees these far sooner than dropping them does.
    std::mem::forget((document, renderer));
    Ok(())
}

/// Fails if the pictures that `document` asks for cannot be made, whatever the device.
pub fn check(document: &Document) -> Result<()> {
    let frames = document.frames(document.setup.capture.frames.unwrap_or(SHEET_FRAMES))?;
    frames.get(0)?;
    frames.get(frames.count - 1)?;
    if document.setup.capture.sheet {
        check_one_file(document.setup.capture.shard.unwrap_or_default(), document.setup.capture.resume)?;
        capture::check_sheet(&frames)?;
    }
    Ok(())
}

fn check_one_file(shard: Shard, resume: bool) -> Result<()> {
    if shard != Shard::default() || resume {
        return Err(Diagnostic::error("--shard and --resume work on frames that have a file each")
            .help("write numbered frames with -o out/frame_{frame}.png, and join them afterwards"));
    }
    Ok(())
}

/// Warns of anything that may make the picture differ from `png`, which is never overwritten if the inputs changed.
fn check_redo(png: &Path, record: &Record, now: &Origin, in_place: bool, report: &mut Report) -> Result<()> {
    if let Some(maker) = record.other_maker(now) {
        report.warn(Diagnostic::error(format!("it was made by {maker}, so its pixels may differ")).in_file(png));
    }
    let changed = record.changed_inputs(now);
    let problem = Diagnostic::error(format!("changed since it was made: {}", changed.join(", "))).in_file(png);
    match changed[..] {
        [] => {}
        _ if in_place => return Err(problem.help("to draw it from the files as they are now, name an output with -o")),
        _ if report.strict => return Err(problem),
        _ => report.warn(problem),
    }
    Ok(())
}
