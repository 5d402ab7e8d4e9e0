//! `slicelight check`.

mod bundles;
mod games;
mod gather;
mod scene;
mod stages;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;
use serde_json::{Value as Json, json};

use self::gather::Gathered;
use super::search;
use crate::asset::{Checked, MaterialFiles, Reader, Selector};
use crate::diag::{Diagnostic, Report, Result, Severity};
use crate::document::Document;
use crate::files::{Files, Found};
use crate::formats;
use crate::options::{CompileOptions, SceneOptions, Setup};
use crate::shader::{Library, with_deep_stack};

#[derive(clap::Args)]
pub struct Arguments {
    /// Files of any kind, or folders and disc images to search for shaders, effects, materials, scenes and game files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print each file's programs and problems as JSON
    #[arg(long)]
    json: bool,
    /// Also try each value of each switch, and all the booleans on together
    #[arg(long)]
    permutations: bool,
    /// The Paradise technique or material that shaders are held against
    #[arg(long, value_name = "NAME")]
    technique: Option<String>,
    /// Make a missing texture or import an error
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    options: super::ShaderOptions,
}

/// Whether a file passes, its problems, and its programs.
fn verdict(outcomes: Result<Checked>, mut report: Report) -> (bool, Vec<Diagnostic>, Vec<Json>) {
    let mut names = Vec::new();
    for outcome in outcomes.unwrap_or_else(|error| vec![Err(error)]) {
        match outcome {
            Ok(program) => names.push(program),
            Err(error) if report.warnings.contains(&error) => {}
            Err(error) => report.warnings.push(error),
        }
    }
    (report.warnings.iter().all(|problem| problem.severity == Severity::Warning), report.warnings, names)
}

pub fn run(files: &Files, arguments: Arguments) -> Result<ExitCode> {
    let setup = Setup {
        scene: SceneOptions { strict: arguments.strict, ..SceneOptions::default() },
        compile: arguments.options.into(),
        ..Setup::default()
    };
    formats::check_options(files, &setup.compile)?;
    let Gathered { found, includes, games } = Gathered::new(files, &arguments.paths)?;
    let partners = stages::partners(
        files,
        &found,
        matches!(&arguments.paths[..], [a, b] if [a, b].iter().all(|path| files.is_file(path) && matches!(files.container(path), Ok(None)))),
    );
    let library = Library::new(files);
    let bundles: Vec<_> = arguments.paths.iter().filter_map(|path| super::read_bundle(files, path, None)).collect();
    let paired =
        Setup { compile: CompileOptions { technique: arguments.technique, ..setup.compile.clone() }, ..setup.clone() };
    if let Some(name) = &paired.compile.technique {
        if bundles.is_empty() {
            return Err(Diagnostic::error(format!("{} has no bundle to choose from", Selector::Technique.flag())));
        }
        if let Ok(Some(opened)) = formats::open_bundles(&Vec::from_iter(&bundles), &mut Report::default()) {
            opened.find_technique(name)?;
        }
    }
    let check = |Found { path, problem }: &Found| {
        let mut report = Report { strict: setup.scene.strict, ..Report::default() };
        let partner = partners.get(path.as_path()).copied();
        let outcomes = match (problem, bundles.iter().find(|bundle| bundle.path == *path)) {
            (Some(problem), _) => Err(problem.clone()),
            (_, Some(bundle)) if let Some(format) = bundle.format.bundle_format() => {
                format.check(bundle, &bundles, &mut report)
            }
            _ => programs(&library, path, partner, &setup, arguments.permutations, &mut report).and_then(|outcomes| {
                bundles::check_shader(files, path, &bundles, &paired, &mut report).map(|()| outcomes)
            }),
        };
        verdict(outcomes, report)
    };
    let check = super::waiting::counted(found.len(), "files", check);
    let mut results: Vec<_> = with_deep_stack(|| found.par_iter().with_max_len(1).map(check).collect());
    let mut paths: Vec<_> = found.iter().map(|found| &found.path).collect();

    let (included, unused): (Vec<_>, Vec<_>) = includes.iter().partition(|path| files.has_read(path));
    for path in included {
        super::note(format!("note: {} has no `main`, and is checked where it is included", path.display()));
    }
    let faults: Vec<_> =
        with_deep_stack(|| unused.par_iter().map(|path| stages::include_fault(&library, path, &setup)).collect());
    for (path, fault) in unused.into_iter().zip(faults) {
        if let Some(fault) = fault {
            paths.push(path);
            results.push((false, vec![fault], Vec::new()));
        } else {
            search::left_out(path, "has no `main` and no includer here");
        }
    }
    if paths.is_empty() {
        return Err(Diagnostic::error("there are only includes, and no shader that uses them"));
    }
    let failed = results.iter().filter(|(ok, ..)| !ok).count();
    let total = format!("{} of {} files pass\n", paths.len() - failed, paths.len());
    if arguments.json {
        let entries = paths.iter().zip(&results).map(|(path, (ok, diagnostics, programs))| json!({"path": path.display().to_string(), "ok": ok, "diagnostics": diagnostics, "programs": programs}));
        let mut json = json!({"files": entries.collect::<Vec<_>>()});
        if !games.is_empty() {
            games::add_to_json(files, &games, &mut json);
        }
        super::print_json(&json)?;
    } else if !games.is_empty() {
        let outcomes = paths.iter().zip(&results).map(|(path, (ok, problems, _))| (path.as_path(), *ok, &problems[..]));
        super::print(games::report(files, &games, outcomes) + &total)?;
    } else {
        // A link error is reported for both stages.
        let mut said = HashSet::new();
        for (path, (_, diagnostics, _)) in paths.iter().zip(&results) {
            let is_new = |text: &String| !partners.contains_key(path.as_path()) || said.insert(text.clone());
            diagnostics.iter().map(ToString::to_string).filter(is_new).for_each(super::note);
        }
        let is_alone = |programs: &[Json]| paths.len() == 1 && programs.len() <= 2;
        let budgets: String = paths
            .iter()
            .zip(&results)
            .map(|(path, (ok, _, programs))| budgets(path, programs, *ok && is_alone(programs)))
            .collect();
        let failures: String = paths
            .iter()
            .zip(&results)
            .filter(|(_, (ok, ..))| !ok)
            .map(|(path, _)| format!("failed: {}\n", path.display()))
            .collect();
        super::print(format!("{budgets}{failures}{total}"))?;
    }
    Ok(ExitCode::from(u8::from(failed > 0)))
}

/// The budget of each Direct3D 9 program. For a single file, it also lists the uniform in each constant register.
fn budgets(path: &Path, programs: &[Json], is_alone: bool) -> String {
    let text = |json: &Json| json.as_str().unwrap_or_default().to_owned();
    let program = |program: &Json| {
        let holders = if is_alone { program["registers"].as_array() } else { None };
        let holders = holders.into_iter().flatten();
        let holders: String =
            holders.map(|it| format!("  {:<10}{}\n", text(&it["registers"]), text(&it["holder"]))).collect();
        format!(
            "{}: {} {}: {}\n{holders}",
            path.display(),
            text(&program["name"]),
            text(&program["profile"]),
            text(&program["summary"])
        )
    };
    programs.iter().filter(|program| program.get("budget").is_some()).map(program).collect()
}

/// Each program in a file, or what is wrong with it.
fn programs(
    library: &Library,
    path: &Path,
    partner: Option<&Path>,
    setup: &Setup,
    permutations: bool,
    report: &mut Report,
) -> Result<Checked> {
    let (input, request) = (formats::read(library.files, path)?, &setup.compile_request());
    match input.format.reader {
        Reader::Material(source) => {
            let files = MaterialFiles { library, inputs: &[&input], request };
            match partner {
                Some(partner) => stages::link(source, files, partner, report),
                None => source.check(files, permutations, report),
            }
        }
        Reader::Bundle(format) => format.check(&input, &[], report),
        Reader::Tables(format) => {
            format.check(library.files, &input, &setup.table_request(library.files), report).map(|()| Vec::new())
        }
        Reader::Scene => scene::check(library.files, path, setup, report),
        _ => {
            let document = Document::open(
                library.files,
                Setup { scene: SceneOptions { files: vec![path.into()], ..setup.scene.clone() }, ..setup.clone() },
                report,
            )?;
            bundles::add_mismatches(document, report);
            Ok(Vec::new())
        }
    }
}
