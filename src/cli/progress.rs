//! The progress bar, and Ctrl-C.

use std::cell::Cell;
use std::io::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::waiting;
use crate::capture::Progress;
use crate::files;

/// The bar's steps for each picture.
const PARTS: f64 = 1000.0;

/// The time that work has to stop in good order. It may be in a driver, which no signal reaches.
const GRACE: Duration = Duration::from_millis(500);
/// The exit code that shells give a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

static STOPPED: AtomicBool = AtomicBool::new(false);

type Rescue = Box<dyn FnOnce() + Send>;
/// While there is a bar: what is to be done if its work is cut off.
static RESCUES: Mutex<Option<Vec<Rescue>>> = Mutex::new(None);

fn set_rescues(rescues: Option<Vec<Rescue>>) -> Option<Vec<Rescue>> {
    std::mem::replace(&mut *RESCUES.lock().ok()?, rescues)
}

/// Ends the process, unless it ends by itself first.
fn cut_off() {
    STOPPED.store(true, Ordering::Relaxed);
    std::thread::sleep(GRACE);
    set_rescues(None).into_iter().flatten().for_each(|rescue| rescue());
    let _no_more_outputs = files::abandon_outputs();
    // `note` would wait for whatever is being printed.
    _ = writeln!(std::io::stderr(), "\ninterrupted");
    exit();
}

/// Ends the process if a signal stopped the work, which may have left threads in the driver.
pub fn exit_if_interrupted() {
    if STOPPED.load(Ordering::Relaxed) {
        exit();
    }
}

fn exit() -> ! {
    // SAFETY: it only ends the process. `exit` would run a driver's destructors beside the threads that are in it.
    #[cfg(unix)]
    unsafe {
        libc::_exit(INTERRUPTED.into());
    }
    #[cfg(not(unix))]
    #[expect(clippy::exit, reason = "the main thread may be stuck")]
    std::process::exit(INTERRUPTED.into());
}

fn catch_signals() {
    // Without the handler, a signal still leaves no half-written file under an output's name.
    let install = || _ = ctrlc::set_handler(cut_off);
    #[cfg(not(unix))]
    install();
    // The handler also takes SIGHUP, which must stay ignored under `nohup`.
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    unsafe {
        let before = libc::signal(libc::SIGHUP, libc::SIG_IGN);
        install();
        if before == libc::SIG_IGN {
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
        }
    }
}

pub struct Bar {
    bar: ProgressBar,
    total: usize,
    done: Cell<f64>,
    noun: &'static str,
}

impl Bar {
    /// From now on, Ctrl-C and a request to terminate let the work stop in good order.
    pub fn new(total: usize, noun: &'static str) -> Self {
        set_rescues(Some(Vec::new()));
        catch_signals();
        let style = ProgressStyle::with_template("[{wide_bar}] {percent}%  {msg} {prefix}, {eta} left");
        let target = if waiting::is_wanted() { ProgressDrawTarget::stderr() } else { ProgressDrawTarget::hidden() };
        let bar = ProgressBar::with_draw_target(Some(total as u64 * PARTS as u64), target)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "));
        Self { bar: bar.with_prefix(noun), total, done: Cell::new(0.0), noun }
    }

    /// Prints with the bar out of the way.
    pub fn aside<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Progress for Bar {
    fn advance(&self, pictures: f64) {
        let done = self.done.get() + pictures;
        self.done.set(done);
        // A still shows no bar.
        if done == 0.0 || done >= self.total as f64 {
            return;
        }
        waiting::follow_bar(done, self.total, self.noun);
        self.bar.set_position((done * PARTS) as u64);
        self.bar.set_message(format!("{}/{}", done.floor(), self.total));
    }

    fn stopped(&self) -> bool {
        STOPPED.load(Ordering::Relaxed)
    }

    fn if_cut_off(&self, rescue: Rescue) {
        if let Ok(Some(rescues)) = RESCUES.lock().as_deref_mut() {
            rescues.push(rescue);
        }
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        set_rescues(None);
        self.bar.finish_and_clear();
        waiting::end_bar();
    }
}
