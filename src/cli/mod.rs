//! Arguments, printing and exit codes: 0 done, 1 a check failed, 2 the command could not run, 130 interrupted.

mod bench;
mod capture;
mod check;
mod compare;
mod completions;
#[cfg(windows)]
mod console;
mod d3d9;
mod diff;
mod edit;
mod engine;
mod examples;
mod export;
mod heap;
mod inspect;
mod new;
mod progress;
mod relight;
mod search;
mod tables;
mod test;
mod trace;
mod translate;
mod verify;
mod waiting;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::asset::InputFile;
use crate::diag::{Diagnostic, Report, Result};
use crate::document::Document;
use crate::files::Files;
use crate::formats;
use crate::options::{CompileOptions, Setup, Shard, Variant};
use crate::render::{self, Gpu, Renderer};

/// A preview renderer for game lighting, effects and shaders. With no command it opens its window.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, disable_help_subcommand = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: crate::editor::Options,
}

// Only the command that runs has its options built, which saves a fifth of a small translation's time. A doc comment on a
// structure of options would then replace the command's own description.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Open the window
    View(crate::editor::Options),
    /// Render a still, a sequence, a contact sheet or a video, with no display
    Capture(capture::Arguments),
    /// Show all that a file holds, and what it maps to
    Inspect(inspect::Arguments),
    /// Write a game file's values as values.toml, its textures as PNG, and a bundle's resources
    Export(export::Arguments),
    /// Change values and textures of ENVIRO.DAT files, or constants of Paradise files
    Edit(edit::Arguments),
    /// Bake a Burnout track's light again, for an edited sun and sky
    Relight(relight::Arguments),
    /// List the values and textures that differ between two game files
    Diff(diff::Arguments),
    /// Make a complete ENVIRO.DAT, or a starter scene, effect, chunk or wfx
    New(new::Arguments),
    /// Translate a shader to WGSL or another language, or show its listing or its reflection
    Translate(translate::Arguments),
    /// Parse, translate and validate files or folders, with no device
    Check(check::Arguments),
    /// Rewrite an HLSL shader so that it fits its profile
    Fit(d3d9::fit::Arguments),
    /// Compile HLSL to a listing or to bytecode, with fxc's flags
    #[command(after_help = d3d9::fxc::FLAGS)]
    Fxc(d3d9::fxc::Arguments),
    /// Draw a shader's original and its translation or port, and compare them
    Verify(verify::Arguments),
    /// List each value that a shader works out for one pixel, with its line
    Trace(trace::Arguments),
    /// Compare two images, or two folders of them
    Compare(compare::Arguments),
    /// Render each scene file's shots, and compare them with their references
    Test(test::Arguments),
    /// Show or remember the Cocos Creator install whose chunks are used
    Engine(engine::Arguments),
    /// Time an orbit, each frame finished by the device
    Bench(bench::Arguments),
    /// List the graphics adapters, the default first
    Adapters,
    /// Print a script that completes commands and options in a shell
    Completions {
        /// The shell to write it for
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

// What the commands that only compile need of the `CompileOptions`.
#[derive(clap::Args)]
struct ShaderOptions {
    /// Define a macro, or set an effect's switch
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Look for includes in this folder
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// The function of an HLSL file, or the program of a compiled one [default: those of its techniques, or else main]
    #[arg(short = 'E', long, value_name = "NAME")]
    entry: Option<String>,
    /// The profile to compile HLSL for [default: the effect's own, or else ps_2_0]
    #[arg(short = 'T', long, value_name = "PROFILE", value_parser = profile)]
    profile: Option<String>,
    /// Make zero times anything zero, as Direct3D 9's hardware does
    #[arg(long)]
    legacy_multiply: bool,
    /// A Cocos Creator install, or the folder that holds its `chunks`
    #[arg(long, value_name = "DIR")]
    engine: Option<PathBuf>,
}

// The choice within a WFX file, for the commands that take no whole `Setup`.
#[derive(clap::Args)]
struct WfxOptions {
    /// The effect within a WFX file [default: the first]
    #[arg(long, value_name = "NAME")]
    effect: Option<String>,
    /// Use a WFX effect's FixedFunc block
    #[arg(long)]
    fixed_function: bool,
}

fn profile(name: &str) -> Result<String, String> {
    let problem = |error: Diagnostic| error.help.unwrap_or(error.message);
    crate::formats::d3d9::profile(Some(name)).map(|_| name.into()).map_err(problem)
}

impl From<ShaderOptions> for CompileOptions {
    fn from(ShaderOptions { define, include, entry, profile, legacy_multiply, engine }: ShaderOptions) -> Self {
        Self { define, include, entry, profile, legacy_multiply, engine, ..Self::default() }
    }
}

/// Every command and option, with the examples that end their help.
pub fn grammar() -> clap::Command {
    examples::add_to(Arguments::command())
}

pub fn main() -> ExitCode {
    // A write past `ulimit -f` is then an error like any other, and not the end of the process.
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    heap::keep_freed_blocks();
    let (files, mut report) = (Files::new(&formats::mounts()), Report::default());
    let (grammar, words) = (grammar(), Vec::from_iter(wild::args_os()));
    if let Some(error) = words.get(1).and_then(|word| mistyped_command(&files, &grammar, word.to_str()?)) {
        note(error);
        return ExitCode::from(2);
    }
    let matches = grammar.get_matches_from(words);
    let arguments = Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let outcome = match arguments.command.unwrap_or(Command::View(arguments.view)) {
        window @ Command::View(_) => run(&files, window, &mut report),
        command => waiting::during(matches.subcommand_name().unwrap_or_default(), || run(&files, command, &mut report)),
    };
    show_warnings(&mut report);
    outcome.unwrap_or_else(|error| {
        note(error);
        progress::exit_if_interrupted();
        ExitCode::from(2)
    })
}

/// A first word that is no command would be taken for a file to open in the window.
fn mistyped_command(files: &Files, grammar: &clap::Command, word: &str) -> Option<Diagnostic> {
    let is_word = word.chars().all(char::is_alphabetic) && grammar.find_subcommand(word).is_none();
    (is_word && !files.exists(&files.as_stored(word.as_ref()))).then(|| {
        let near = crate::diag::suggestion(word, grammar.get_subcommands().map(clap::Command::get_name));
        Diagnostic::error(format!("there is no command, file or folder `{word}`"))
            .help(near.unwrap_or("`slicelight --help` lists the commands".into()))
    })
}

fn run(files: &Files, command: Command, report: &mut Report) -> Result<ExitCode> {
    match command {
        Command::View(options) => {
            let window = || crate::editor::run(files.mounts(), options, |line| note(line));
            #[cfg(windows)]
            let window = || console::around(window);
            window()?;
        }
        Command::Edit(arguments) => edit::run(files, &arguments, report)?,
        Command::Relight(arguments) => relight::run(files, &arguments, report)?,
        Command::Diff(arguments) => return diff::run(files, &arguments, report),
        Command::Capture(arguments) => capture::run(files, arguments, report)?,
        Command::Inspect(arguments) => inspect::run(files, arguments, report)?,
        Command::Export(arguments) => export::run(files, &arguments, report)?,
        Command::New(arguments) => new::run(files, &arguments, report)?,
        Command::Translate(arguments) => return translate::run(files, arguments, report),
        Command::Check(arguments) => return check::run(files, arguments),
        Command::Verify(arguments) => return verify::run(files, arguments),
        Command::Trace(arguments) => trace::run(files, arguments, report)?,
        Command::Compare(arguments) => return compare::run(files, &arguments),
        Command::Test(arguments) => return test::run(files, arguments, report),
        Command::Fit(arguments) => return d3d9::fit::run(files, arguments, report),
        Command::Fxc(arguments) => return d3d9::fxc::run(files, arguments),
        Command::Engine(arguments) => engine::run(files, &arguments)?,
        Command::Bench(arguments) => bench::run(files, arguments, report)?,
        Command::Completions { shell } => print(completions::script(shell, Arguments::command()))?,
        Command::Adapters => print(
            Gpu::adapters(&Gpu::instance())?.iter().map(|adapter| render::describe(adapter) + "\n").collect::<String>(),
        )?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes a line to standard error. If that is closed, there is nowhere left to say so.
fn note(line: impl std::fmt::Display) {
    _ = waiting::aside(|| writeln!(std::io::stderr(), "{line}"));
}

/// A shard's part of `total` things. An empty part is no error, as a job array may have more shards than needed.
fn share(shard: Shard, total: u32, things: &str) -> std::ops::Range<u32> {
    if shard.of(total).is_empty() {
        note(format!("note: shard {} has none of the {total} {things}", String::from(shard)));
    }
    shard.of(total)
}

fn show_warnings(report: &mut Report) {
    report.warnings.drain(..).for_each(note);
}

/// Writes to standard output. A reader that has seen enough is no error.
fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    match waiting::aside(|| std::io::stdout().write_all(bytes.as_ref()).and_then(|()| std::io::stdout().flush())) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Diagnostic::error(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn print_json(json: &serde_json::Value) -> Result<()> {
    print(format!("{json:#}\n"))
}

/// The file, if it is a bundle and no `--format` says otherwise. Any fault is left for another reader to report.
fn read_bundle(files: &Files, path: &Path, variant: Option<Variant>) -> Option<InputFile> {
    let input = formats::read(files, path).ok().filter(|input| input.format.bundle_format().is_some());
    input.filter(|input| variant.is_none() || (input.format.has_signature)(&input.bytes))
}

/// Opens the files and the device, each while the other opens.
fn open_for_drawing(files: &Files, setup: Setup, report: &mut Report) -> Result<(Document, Renderer)> {
    let named = setup.capture.adapter.clone();
    let (document, gpu) = std::thread::scope(|scope| {
        let gpu = scope.spawn(|| Gpu::open(named.as_deref()));
        (Document::open(files, setup, report), gpu.join())
    });
    let document = document?;
    show_warnings(report);
    match &document.bundles.stand_ins[..] {
        [] => {}
        [one] => note(format!("note: a stand-in for the game's program draws {one}")),
        many => note(format!("note: stand-ins for the game's programs draw {} materials", many.len())),
    }
    if document.needs_relight() {
        note(
            "note: as in the game, the track keeps the light that it was baked with; --set track.relight=true shows it baked again",
        );
    }
    // A scene file may name another adapter.
    let gpu = gpu
        .ok()
        .filter(|_| document.setup.capture.adapter == named)
        .unwrap_or_else(|| Gpu::open(document.setup.capture.adapter.as_deref()))?;
    Ok((document, Renderer::new(&gpu)))
}
