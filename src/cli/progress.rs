//! The progress bar, and Ctrl-C.

use std::cell::Cell;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::capture::Progress;

/// The bar's steps for each picture.
const PARTS: f64 = 1000.0;
/// Where standard error is no terminal, a line is written this often.
const LOG_EVERY: Duration = Duration::from_secs(10);

/// The time after an interrupt at which work that has not stopped, such as an endless shader, is killed.
const PATIENCE: Duration = Duration::from_secs(20);
/// The exit code that shells give a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

static STOPPED: AtomicBool = AtomicBool::new(false);

/// The exit code, if a signal stopped the work.
pub fn interruption() -> Option<ExitCode> {
    STOPPED.load(Ordering::Relaxed).then(|| ExitCode::from(INTERRUPTED))
}

#[expect(clippy::exit, reason = "the main thread is stuck")]
fn catch_signals() {
    // Without the handler, a signal still leaves no half-written file under an output's name.
    let install = || {
        _ = ctrlc::set_handler(|| {
            STOPPED.store(true, Ordering::Relaxed);
            std::thread::sleep(PATIENCE);
            std::process::exit(INTERRUPTED.into());
        })
    };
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
    logged: Cell<Duration>,
    /// Dropping it calls off the note of [`Self::explain_wait`].
    first_wait: Cell<Option<Sender<()>>>,
}

impl Bar {
    /// From now on, Ctrl-C and a request to terminate let the work stop in good order.
    pub fn new(total: usize, noun: &'static str) -> Self {
        catch_signals();
        let style = ProgressStyle::with_template("[{wide_bar}] {percent}%  {msg} {prefix}, {eta} left");
        let bar = ProgressBar::new(total as u64 * PARTS as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> "))
            .with_finish(ProgressFinish::AndClear);
        Self {
            bar: bar.with_prefix(noun),
            total,
            done: Cell::new(0.0),
            logged: Cell::new(Duration::ZERO),
            first_wait: Cell::new(None),
        }
    }

    /// Prints `reason` once, if the work has made no progress by the time of a log's first line.
    pub fn explain_wait(&self, reason: &'static str) {
        let ((sender, receiver), bar) = (mpsc::channel(), self.bar.downgrade());
        self.first_wait.set(Some(sender));
        // The work goes on even if no thread can start.
        _ = std::thread::Builder::new().spawn(move || {
            if receiver.recv_timeout(LOG_EVERY) == Err(RecvTimeoutError::Timeout)
                && let Some(bar) = bar.upgrade()
            {
                bar.suspend(|| super::note(format!("note: {reason}")));
            }
        });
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
        if done > 0.0 {
            self.first_wait.set(None);
        }
        // A still shows no bar.
        if done == 0.0 || done >= self.total as f64 {
            return;
        }
        let count = format!("{}/{}", done.floor(), self.total);
        if self.bar.is_hidden() && self.bar.elapsed() > self.logged.get() + LOG_EVERY {
            self.logged.set(self.bar.elapsed());
            super::note(format!("{:.0}%  {count} {}", 100.0 * done / self.total as f64, self.bar.prefix()));
        }
        self.bar.set_position((done * PARTS) as u64);
        self.bar.set_message(count);
    }

    fn stopped(&self) -> bool {
        interruption().is_some()
    }
}
