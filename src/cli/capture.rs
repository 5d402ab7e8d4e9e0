//! `slicelight capture`.

use std::path::{Path, PathBuf};

use super::progress::Bar;
use crate::capture::{self, FRAME, Form, Origin, Progress, Record};
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::formats::Content;
use crate::options::{CaptureOptions, SceneOptions, Setup, Shard};

/// The length of a sheet or a sweep, unless it is given.
const SHEET_FRAMES: u32 = 9;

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
    let mut flags = match &earlier {
        Some((png, record)) => setup.over(record.flags(png).map_err(|error| error.in_file(png))?),
        None => setup,
    };
    if form == Form::Single && !flags.capture.sheet && flags.capture.sweep.is_none() {
        super::heap::keep_no_large_blocks();
    }
    let (opened, log) = files.logging(|files| super::open_for_drawing(files, flags.clone(), report));
    let (mut document, mut renderer) = opened?;
    if document.draws_own_graph() {
        renderer.move_images(document.sole_graph());
    }
    super::heap::trim();
    let (origin, setup) = (Origin::new(renderer.gpu(), &log), &document.setup);
    if let Some((png, record)) = &earlier {
        check_redo(png, record, &origin, in_place, report)?;
    }

    // A frame of a timed sequence does not record the frame count, so only that frame is redone.
    let is_lone = form == Form::Numbered
        && setup.capture.frames.is_none()
        && !setup.capture.orbit
        && setup.capture.sweep.is_none();
    let is_one_frame = (form == Form::Single || is_lone) && !flags.capture.sheet;
    let only = if is_one_frame { earlier.and_then(|(_, record)| record.frame) } else { None };
    let is_pair = setup.capture.against.is_some();
    let sheet =
        form == Form::Single && only.is_none() && (setup.capture.sheet || setup.capture.sweep.is_some() || is_pair);
    let count = setup.capture.frames.unwrap_or(match form {
        _ if is_pair => 2,
        Form::Film(_) => 60,
        _ if sheet || setup.capture.sweep.is_some() => SHEET_FRAMES,
        Form::Numbered if setup.capture.orbit => 60,
        _ => 1,
    });
    if form == Form::Single && count > 1 && !sheet && only.is_none() {
        return Err(Diagnostic::error(format!("{count} frames need {FRAME} in the output's name"))
            .help("for example: -o out/frame_{frame}.png; or write a .apng, .gif, .mp4 or .webm, or add --sheet"));
    }
    let frames = document.frames(count)?;
    let shard = if only.is_some() { Default::default() } else { setup.capture.shard.unwrap_or_default() };
    let joined = sheet || matches!(form, Form::Film(_));
    if joined || output == Path::new("-") {
        check_one_file(shard, setup.capture.resume)?;
    }
    let wanted = only.map_or_else(|| super::share(shard, count, "frames"), |frame| frame..frame.saturating_add(1));
    let path = |frame: u32| match form {
        Form::Numbered => capture::frame_path(&output, frame),
        _ => output.clone(),
    };
    if output != Path::new("-") && !matches!(form, Form::Film(_)) {
        let mut frames = wanted.clone().take(if form == Form::Numbered { usize::MAX } else { 1 });
        frames.try_for_each(|frame| files.check_output(&path(frame), Content::PNG))?;
    }
    flags.capture.frames = (joined || !frames.are_timed()).then_some(count);
    let record = origin.record(&flags, &document, &path(0))?;

    super::show_warnings(report);
    let bar = Bar::new(wanted.len(), "frames");
    super::waiting::explain("waiting for the driver, which can take minutes on a long shader");
    match form {
        Form::Film(film) => {
            let plan = film.plan(&frames, report)?;
            let staged = files.stage(&output, film.content(), &[])?;
            plan.write(&mut renderer, &bar, &frames, &staged, &record)
                .map_err(|error| if bar.stopped() { error } else { error.in_file(&output) })?;
            staged.commit()?;
        }
        _ if sheet => {
            let png = record.encode(&capture::contact_sheet(&mut renderer, &bar, &frames)?)?;
            if output == Path::new("-") {
                super::print(png)
            } else {
                files.stage(&output, Content::PNG, &png)?.commit()
            }?;
        }
        _ if output == Path::new("-") => {
            let jobs = wanted.map(|frame| (record.for_frame(frame), frames.get(frame)));
            capture::render_pipelined(
                &mut renderer,
                &bar,
                jobs,
                |record, picture| record.encode(&picture?),
                super::print,
            )?;
        }
        _ => {
            let paths = wanted.map(|frame| (frame, path(frame)));
            capture::write_numbered(files, &mut renderer, &bar, &frames, paths, &record, setup.capture.resume)?;
        }
    }
    bar.go_on().map_err(|error| match form {
        Form::Numbered => error.help("the frames that were written are whole; add --resume to go on"),
        _ => error,
    })?;
    // A single frame with no `--frames` is a still, which implies nothing about the sequence's length.
    if form == Form::Numbered && only.is_none() && !is_lone {
        let removed = capture::remove_later_frames(files, &output, count, report);
        if removed > 0 {
            super::note(format!("note: removed {removed} later frames of an earlier, longer sequence"));
        }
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
