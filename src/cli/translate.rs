//! `slicelight translate`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rayon::prelude::*;

use super::search;
use crate::asset::Target;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files, Found, Staged};
use crate::formats::{self, Content};
use crate::options::CompileOptions;
use crate::shader::checksum;

#[derive(clap::Args)]
pub struct Arguments {
    /// A shader, an effect or a material; a vertex and a pixel shader together; or a folder of shaders and effects
    #[arg(value_name = "FILE", required = true, num_args = 1..=2)]
    files: Vec<PathBuf>,
    /// [default: OUT's extension, or wgsl]
    #[arg(long, ignore_case = true)]
    to: Option<Target>,
    /// The file to write, or the folder for those of a folder [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The technique within an effect [default: the first]
    #[arg(long, value_name = "NAME")]
    technique: Option<String>,
    /// One pass of it, from 0 [default: those that draw the surface]
    #[arg(long, value_name = "N")]
    pass: Option<usize>,
    #[command(flatten)]
    wfx: super::WfxOptions,
    #[command(flatten)]
    options: super::ShaderOptions,
}

pub fn run(files: &Files, arguments: Arguments, report: &mut Report) -> Result<ExitCode> {
    let super::WfxOptions { effect, fixed_function } = arguments.wfx;
    let request =
        CompileOptions { technique: arguments.technique, effect, fixed_function, ..arguments.options.into() }.into();
    let output = arguments.output.as_deref();
    let of = |paths: &[PathBuf], target, report: &mut Report| {
        let inputs = paths.iter().map(|path| formats::read(files, path)).collect::<Result<Vec<_>>>()?;
        formats::translate(files, &Vec::from_iter(&inputs), &request, target, arguments.pass, report)
    };
    if let [folder] = &arguments.files[..]
        && files.is_folder(folder)
    {
        let target = arguments.to.unwrap_or(Target::Wgsl);
        let output = output.ok_or_else(|| Diagnostic::error("a folder needs -o, with the folder to write to"))?;
        return each_below(files, folder, output, target, |path, report| of(&[path.into()], target, report));
    }
    let by_name = output.and_then(|path| clap::ValueEnum::from_str(&files::extension(path), true).ok());
    let target = arguments.to.or(by_name).unwrap_or(Target::Wgsl);
    let bytes = of(&arguments.files, target, report)?;
    output.map_or_else(|| super::print(&bytes), |path| stage(files, path, target, &bytes, report)?.commit())?;
    Ok(ExitCode::SUCCESS)
}

/// A port that someone has written or edited is kept as a backup.
fn stage(files: &Files, output: &Path, target: Target, bytes: &[u8], report: &mut Report) -> Result<Staged> {
    let kind = Content::of_translation(target, bytes);
    let is_edited = |earlier: Vec<u8>| !earlier.is_empty() && !checksum::is_unedited(&files::decode(&earlier));
    if target.is_port() && output.is_file() && files.peek(output).is_ok_and(is_edited) {
        return files.stage_with_backup(output, kind, bytes, report);
    }
    files.stage(output, kind, bytes)
}

/// Translates on all cores. Each file keeps its path and gains an extension. One that fails does not stop the others.
fn each_below(
    files: &Files,
    folder: &Path,
    output: &Path,
    target: Target,
    translate: impl Fn(&Path, &mut Report) -> Result<Vec<u8>> + Sync,
) -> Result<ExitCode> {
    let (from, to) = (files::identity(folder), files::identity(output));
    let below = |path: &Path| path.strip_prefix(folder).unwrap_or(path).to_owned();
    let is_earlier_output = |path: &Path| !from.starts_with(&to) && from.join(below(path)).starts_with(&to);
    let (mut sources, includes) =
        search::below(files, folder, |path| search::is_shader(path) && !is_earlier_output(path));
    // Beside its source, an earlier output has that one's name and a further extension.
    let names = HashSet::<PathBuf>::from_iter(sources.iter().map(|source| source.path.clone()));
    let extends_source = |path: &Path| {
        from == to && files::extension(path) == target.extension() && names.contains(&path.with_extension(""))
    };
    sources.retain(|source| !is_earlier_output(&source.path) && !extends_source(&source.path));
    for path in &includes {
        search::left_out(path, "has no `main`");
    }
    if sources.is_empty() {
        return Err(Diagnostic::error("the folder has no shader or effect").in_file(folder));
    }
    let outputs: Vec<_> = sources
        .iter()
        .map(|source| output.join(below(&source.path)).with_added_extension(target.extension()))
        .collect();
    files.protect(sources.iter().map(|source| &source.path).chain(&includes));
    let one = |(Found { path, problem }, output): (&Found, &PathBuf)| {
        let mut report = Report::default();
        let translated = problem.clone().map_or_else(|| translate(path, &mut report), Err);
        let translated = translated.map_err(|error| report.warnings.push(error.in_file(path)));
        let staged = translated.ok().map(|bytes| stage(files, output, target, &bytes, &mut report));
        Ok((staged.transpose()?, report.warnings))
    };
    let one = super::waiting::counted(sources.len(), "files", one);
    let results: Vec<_> = crate::shader::with_deep_stack(|| {
        sources.par_iter().zip(&outputs).with_max_len(1).map(one).collect::<Result<_>>()
    })?;
    let (mut failures, mut all) = (String::new(), Vec::new());
    for (source, (staged, problems)) in sources.iter().zip(results) {
        problems.into_iter().for_each(super::note);
        match staged {
            Some(staged) => all.push(staged),
            None => failures += &format!("failed: {}\n", source.path.display()),
        }
    }
    let done = all.len();
    Staged::commit_all(all)?;
    super::print(format!("{failures}{done} of {} files translated\n", sources.len()))?;
    Ok(ExitCode::from(u8::from(done < sources.len())))
}
