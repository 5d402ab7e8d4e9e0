//! The wall time and the peak memory of one run of a program.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// Makes a benchmark run one command and print its cost. A child's peak memory counts its parent's at the start, so
/// the parent must not be the process that made the inputs.
const SERVE: &str = "--measure";

#[derive(Clone, Copy)]
pub struct Cost {
    pub milliseconds: f64,
    pub mebibytes: f64,
}

/// Runs a program with its arguments in `folder`. It may exit with 1, which says that things differ.
pub fn cost(folder: &Path, words: &[impl AsRef<OsStr>]) -> Result<Cost, String> {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.arg(SERVE).args(words).current_dir(folder).output().unwrap();
    let [milliseconds, mebibytes] =
        serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8_lossy(&output.stderr))?;
    Ok(Cost { milliseconds, mebibytes })
}

/// Does the measuring for [`cost`] and exits, if that is what this process was started for.
pub fn serve() {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [first, program, words @ ..] = &arguments[..] else { return };
    if first != SERVE {
        return;
    }
    let start = Instant::now();
    let status = Command::new(program).args(words).stdout(Stdio::null()).status();
    let milliseconds = 1e3 * start.elapsed().as_secs_f64();
    let compares = words.first().is_some_and(|word| word == "diff" || word == "compare");
    match status {
        Ok(status) if status.code() == Some(compares.into()) => println!("{:?}", [milliseconds, peak_of_children()]),
        failure => eprintln!("{}: {failure:?}", program.display()),
    };
    std::process::exit(0);
}

#[cfg(unix)]
fn peak_of_children() -> f64 {
    // SAFETY: the structure is plain numbers, and the call only fills it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &raw mut usage);
        usage
    };
    usage.ru_maxrss as f64 / f64::from(1 << if cfg!(target_os = "macos") { 20 } else { 10 })
}

/// Memory is measured only on Unix.
#[cfg(not(unix))]
fn peak_of_children() -> f64 {
    0.0
}
