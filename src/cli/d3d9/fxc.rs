//! `slicelight fxc`: the compiler behind the flags of Microsoft's.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use crate::cli::{note, print};
use crate::diag::{Diagnostic, Result, Severity};
use crate::files::{Files, Staged};
use crate::formats::{Content, d3d9};
use crate::shader::d3d9::Counted;
use crate::shader::glsl;
use crate::shader::hlsl::{Hlsl, Options};

pub const FLAGS: &str = "\
Flags start with / or -, and a value may follow with or without a space:
  /T PROFILE     vs_2_0, vs_2_a, vs_3_0, ps_2_0, ps_2_a, ps_2_b, ps_3_0, or fx_2_0 for every program [default: ps_2_0]
  /E NAME        The entry point [default: main]
  /Fc FILE       Write the listing; with no /Fc and no /Fo it is printed
  /Fo FILE       Write the bytecode
  /Cc            Make the listing a web page
  /Zi            Mark the listing with source lines
  /D NAME=VALUE  Define a macro
  /I DIR         Look for includes in this folder
  /Zpr, /Zpc     Pack matrices by rows, or by columns
  /Gis           Keep sums and products as they are written
  /Gec           Let a shader write to its uniforms
  /Op            Count an effect's programs without preshaders
  /Vd            Write the output even if it is over budget
  /WX            Fail on warnings
Accepted, with no effect: /Gfp /Gfa /Gpp /Ges /Od /O0 /O1 /O2 /O3 /LD /nologo";

const VALUED: [&str; 6] = ["Fc", "Fo", "T", "E", "D", "I"];
const SWITCHES: [&str; 20] = [
    "Cc", "Zi", "Zpr", "Zpc", "Gis", "Gec", "Vd", "WX", "Gfp", "Gfa", "Gpp", "Ges", "Od", "O0", "O1", "O2", "O3", "Op",
    "LD", "nologo",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// One HLSL file and fxc's flags, in any order
    #[arg(value_name = "FILE|FLAG", required = true, allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

#[derive(Default)]
struct Flags {
    files: Vec<String>,
    given: Vec<(&'static str, String)>,
}

impl Flags {
    fn parse(words: Vec<String>) -> Result<Self> {
        let (mut flags, mut words) = (Self::default(), words.into_iter());
        while let Some(word) = words.next() {
            // A path may start with a slash too.
            let flag = if Path::new(&word).is_file() { "" } else { word.strip_prefix(['/', '-']).unwrap_or_default() };
            let whole = SWITCHES.iter().chain(&VALUED).find(|known| known.eq_ignore_ascii_case(flag));
            match (whole, VALUED.iter().find_map(|known| Some((*known, flag.strip_prefix(known)?)))) {
                (Some(known), _) if VALUED.contains(known) => {
                    flags.given.push((
                        known,
                        words.next().ok_or_else(|| Diagnostic::error(format!("/{known} needs a value")))?,
                    ));
                }
                (Some(known), _) => flags.given.push((known, String::new())),
                (_, Some((known, value))) => flags.given.push((known, value.trim_start_matches(':').into())),
                _ if flag.is_empty() || flag.contains(['/', '.']) => flags.files.push(word),
                _ => {
                    return Err(Diagnostic::error(format!("unknown flag `{word}`"))
                        .help("`slicelight fxc --help` lists the flags"));
                }
            }
        }
        Ok(flags)
    }

    fn all(&self, flag: &'static str) -> impl DoubleEndedIterator<Item = &str> {
        self.given.iter().filter(move |(known, _)| *known == flag).map(|(_, value)| value.as_str())
    }

    fn last(&self, flag: &'static str) -> Option<&str> {
        self.all(flag).next_back()
    }
}

/// A path as a script for Windows may spell it.
fn path(text: &str) -> PathBuf {
    text.replace('\\', "/").into()
}

/// The form that editors and build tools know from fxc.
fn show(problem: &Diagnostic) {
    let place = problem.place.as_ref().map(|place| match place.line.zip(place.column) {
        Some((line, column)) => format!("{}({line},{column}): ", place.file.display()),
        None => format!("{}: ", place.file.display()),
    });
    let severity = if problem.severity == Severity::Error { "error" } else { "warning" };
    note(format!(
        "{}{}: {}",
        place.unwrap_or_default(),
        format!("{severity} {}", problem.code.unwrap_or_default()).trim_end(),
        problem.message
    ));
    for line in problem.notes.iter().chain(&problem.help) {
        note(format!("  {line}"));
    }
}

pub fn run(files: &Files, arguments: Arguments) -> Result<ExitCode> {
    let flags = Flags::parse(arguments.words)?;
    let [source] = &flags.files[..] else {
        return Err(Diagnostic::error(format!("fxc takes one source file, and was given {}", flags.files.len())));
    };
    let (source, has) = (files.resolve(Path::new(""), source), |flag| flags.last(flag).is_some());
    let profile = crate::formats::d3d9::profile(flags.last("T").or(Some("ps_2_0")))?;
    if has("Fo") && profile.is_none_or(|profile| profile.major == 1) {
        return Err(Diagnostic::error("/Fo writes one program of Shader Model 2 or 3").help("choose it with /T and /E"));
    }
    let outputs: Vec<_> = ["Fc", "Fo"].into_iter().filter_map(|flag| Some((flag, path(flags.last(flag)?)))).collect();
    let options = Options {
        defines: glsl::defines(&Vec::from_iter(flags.all("D").map(str::to_owned)))?,
        include: flags.all("I").map(path).collect(),
        by_rows: has("Zpr"),
        strict: has("Gis"),
        lenient: has("Gec"),
        no_preshaders: has("Op"),
    };
    let compiled = Hlsl::open(files, &source, files.read_text(&source)?, options).map(Arc::new).and_then(|hlsl| {
        let entries = profile.map_or(hlsl.effect.programs.clone(), |profile| {
            vec![hlsl.entry(flags.last("E").unwrap_or("main"), profile)]
        });
        hlsl.check_functions()?;
        entries.iter().map(|entry| hlsl.count(entry)).collect::<Result<Vec<Counted>>>()
    });
    let problems = compiled
        .as_ref()
        .map_or_else(|error| vec![error], |all| all.iter().flat_map(|counted| &counted.problems).collect());
    problems.iter().copied().for_each(show);
    let is_excess = |problem: &Diagnostic| {
        problem.code.is_some_and(|code| code >= "X4505" && !matches!(code, "X4530" | "X4532" | "X4541"))
    };
    let failed = problems
        .iter()
        .any(|problem| (problem.severity == Severity::Error || has("WX")) && !(has("Vd") && is_excess(problem)));
    let (Ok(counted), false) = (compiled, failed) else {
        note("compilation failed; no code produced");
        return Ok(ExitCode::FAILURE);
    };
    let listing = d3d9::translate::listing(&counted, &source, has("Cc"), has("Zi"));
    let stage = |(flag, output): &(&str, PathBuf)| match *flag {
        "Fo" => files.stage(output, Content::Of(&d3d9::BYTECODE), &counted[0].shader.to_bytes()),
        _ => files.stage(output, if has("Cc") { Content::ListingPage } else { Content::Listing }, listing.as_bytes()),
    };
    Staged::commit_all(outputs.iter().map(stage).collect::<Result<_>>()?)?;
    print(if outputs.is_empty() { &listing } else { "" }).map(|()| ExitCode::SUCCESS)
}
