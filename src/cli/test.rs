//! `slicelight test`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::progress::Bar;
use crate::compare::Tolerance;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files, Staged};
use crate::formats::Content;
use crate::options::Shard;
use crate::render::{self, Gpu, Renderer};
use crate::suite::{self, Cases, Options, Outcome, Page, Status};

#[derive(clap::Args)]
pub struct Arguments {
    /// Scene files, or folders to search for them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Write each reference that is missing, or that its shot fails against
    #[arg(long)]
    update: bool,
    /// Write index.html there: every shot, the failures first
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print each shot's measures as JSON
    #[arg(long)]
    json: bool,
    /// Limits in levels, in place of the scene files' [default: global=0.1,local=1.5,alpha=1]
    #[arg(long, value_name = "LIMIT=N,...")]
    tolerance: Option<Tolerance>,
    /// Run the I-th of N parts of the shots, from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Part of the name of the device to draw with; see `adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// Always on: a missing texture is an error
    #[arg(long, hide = true)]
    strict: bool,
}

pub fn run(files: &Files, arguments: Arguments, report: &mut Report) -> Result<ExitCode> {
    // In `--junit scenes/*.toml` the output's name was forgotten, and a scene file would be overwritten.
    if let Some(path) = arguments.junit.as_ref().filter(|path| matches!(&*files::extension(path), "toml" | "png")) {
        return Err(Diagnostic::error("--junit writes XML, and this is the name of a scene or a picture").in_file(path));
    }
    let found = Cases::find(files, &arguments.paths)?;
    let Cases { all, skipped, adapters } = &found;
    for path in skipped {
        super::search::left_out(path, "is no scene file");
    }
    if arguments.adapter.is_none() && adapters.len() > 1 {
        let message = format!("the scene files name several adapters: {}", Vec::from_iter(adapters.clone()).join(", "));
        return Err(Diagnostic::error(message).help("a run uses one device; choose it with --adapter"));
    }
    let index = arguments.report.map(|folder| folder.join("index.html"));
    index.iter().try_for_each(|path| files.check_output(path, Content::Report))?;
    arguments.junit.iter().try_for_each(|path| files.check_output(path, Content::Junit))?;
    let gpu = Gpu::open(arguments.adapter.as_ref().or(adapters.first()).map(String::as_str))?;
    let share = super::share(arguments.shard.unwrap_or_default(), all.len() as u32, "shots");
    let cases = &all[share.start as usize..share.end as usize];
    let options = Options { files, update: arguments.update, tolerance: arguments.tolerance.unwrap_or_default() };
    let (mut page, mut outcomes) = (index.as_ref().map(|_| Page::default()), Vec::<Outcome>::new());
    let bar = Bar::new(cases.len(), "shots");
    suite::run(&mut Renderer::new(&gpu), &bar, cases, options, page.as_mut(), report, |outcome| {
        let Outcome { case, status, message, reason, summary, .. } = &outcome;
        let head = format!("{}: {}: {}", status.word(), case.scene_name(), case.name);
        let printed = bar.aside(|| {
            match status {
                Status::Error => {
                    // Every shot of a broken scene has the same error.
                    if outcomes.last().is_none_or(|last| last.message != *message) {
                        super::note(message);
                    }
                    Some(format!("{head}: {reason}"))
                }
                Status::Failed | Status::Updated => Some(format!("{head}: {message}\n  {summary}")),
                Status::Passed => None,
            }
            .filter(|_| !arguments.json)
            .map_or(Ok(()), |line| super::print(format!("{}\n", line.trim_end())))
        });
        outcomes.push(outcome);
        printed
    })?;
    drop(bar);

    let count = |wanted: fn(Status) -> bool| outcomes.iter().filter(|outcome| wanted(outcome.status)).count();
    let (good, updated) = (count(Status::is_ok), count(|status| status == Status::Updated));
    let mut tally = format!("{good} of {} shots pass", outcomes.len());
    tally.extend(arguments.update.then(|| format!(", {updated} of them updated")));
    let (mut staged, short) = (Vec::new(), std::cell::LazyCell::new(|| found.short_paths(files)));
    if let Some((path, page)) = index.zip(page) {
        let about = format!("Slicelight {} on {}", env!("CARGO_PKG_VERSION"), render::describe(&gpu.adapter));
        staged.push(files.stage(&path, Content::Report, page.finish(&outcomes, &short, &tally, &about).as_bytes())?);
    }
    if let Some(path) = &arguments.junit {
        staged.push(files.stage(path, Content::Junit, suite::junit(&outcomes, &short).as_bytes())?);
    }
    Staged::commit_all(staged)?;
    let ok = good == outcomes.len();
    if arguments.json {
        super::print_json(&json!({"ok": ok, "shots": outcomes.into_iter().map(entry).collect::<Vec<_>>()}))?;
    } else {
        for note in suite::adapter_notes(&outcomes) {
            super::print(note + "\n")?;
        }
        super::print(tally + "\n")?;
    }
    Ok(ExitCode::from(u8::from(!ok)))
}

fn entry(Outcome { case, status, json, .. }: Outcome) -> serde_json::Value {
    let mut entry = serde_json::Value::from(json);
    entry["ok"] = status.is_ok().into();
    let reference = case.reference.display().to_string();
    for (key, text) in
        [("scene", &*case.scene_name()), ("shot", &case.name), ("reference", &reference), ("status", status.word())]
    {
        entry[key] = text.into();
    }
    entry
}
