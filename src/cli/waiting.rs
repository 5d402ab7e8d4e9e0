//! Shows that a command is at work: as a spinner on a terminal that has no bar to show, or as lines in a log.

use std::io::IsTerminal;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};

/// Work that is quicker than this shows nothing.
const QUIET: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(125);
/// Where standard error is no terminal, a line is written this often.
const LOG_EVERY: Duration = Duration::from_secs(10);

struct State {
    spinner: Option<ProgressBar>,
    /// Whether a bar has the terminal's last line.
    has_bar: bool,
    /// The things that are done, all of them, and what they are.
    count: Option<(f64, usize, &'static str)>,
    /// What is said while nothing is done.
    reason: &'static str,
}

static STATE: Mutex<State> = Mutex::new(State { spinner: None, has_bar: false, count: None, reason: WORKING });
const WORKING: &str = "working";

fn state() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether progress is to be shown at all.
pub fn is_wanted() -> bool {
    std::env::var_os("SLICELIGHT_PROGRESS").is_none_or(|value| value != "off")
}

/// Does the work of the command called `name`.
pub fn during<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let ((sender, receiver), start) = (mpsc::channel::<()>(), Instant::now());
    let watch = move || {
        let (mut pause, is_terminal) = (QUIET, std::io::stderr().is_terminal());
        while receiver.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            show(name, start.elapsed(), is_terminal);
            pause = if is_terminal { TICK } else { LOG_EVERY };
        }
        state().spinner = None;
    };
    std::thread::scope(|scope| {
        if is_wanted() {
            // The work goes on even if no thread can start.
            _ = std::thread::Builder::new().spawn_scoped(scope, watch);
        }
        let _ends_watch = sender;
        work()
    })
}

fn show(name: &str, elapsed: Duration, is_terminal: bool) {
    let mut state = state();
    let status = match state.count.filter(|&(done, ..)| done > 0.0) {
        Some((done, total, noun)) => format!("{:.0}%, {}/{total} {noun}", 100.0 * done / total as f64, done.floor()),
        None => state.reason.into(),
    };
    let message = format!("{name}, {} s: {status}", elapsed.as_secs());
    if !is_terminal {
        drop(state);
        super::note(message);
    } else if !state.has_bar {
        let spinner =
            state.spinner.get_or_insert_with(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
        spinner.set_message(message);
        spinner.tick();
    }
}

/// Says what the work waits for, until some of it is done.
pub fn explain(reason: &'static str) {
    state().reason = reason;
}

/// Makes way for a bar that has this count.
pub fn follow_bar(done: f64, total: usize, noun: &'static str) {
    *state() = State { spinner: None, has_bar: true, count: Some((done, total, noun)), reason: WORKING };
}

/// Takes over from a bar.
pub fn end_bar() {
    *state() = State { spinner: None, has_bar: false, count: None, reason: WORKING };
}

/// Prints with the spinner out of the way.
pub fn aside<T>(print: impl FnOnce() -> T) -> T {
    let mut state = state();
    state.spinner = None;
    print()
}

/// `work`, which any thread may do for each of `total` things, with a count of those that are done.
pub fn counted<A, T>(total: usize, noun: &'static str, work: impl Fn(A) -> T) -> impl Fn(A) -> T {
    state().count = Some((0.0, total, noun));
    move |thing| {
        let result = work(thing);
        state().count.iter_mut().for_each(|(done, ..)| *done += 1.0);
        result
    }
}
