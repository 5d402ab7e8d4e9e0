//! Work on another thread, which the window asks after on each frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::capture::Progress;
use crate::diag::{Diagnostic, Result};

/// How often the window looks at work that is under way.
pub const POLL: Duration = Duration::from_millis(100);
/// As much as the main thread has, for the same readers run here.
const STACK_BYTES: usize = 8 << 20;
/// Progress is counted in these parts of a picture.
const PARTS: f64 = 1e6;

/// How far the work has come, and whether it is to stop.
#[derive(Default)]
pub struct Meter {
    done: AtomicU64,
    is_stopped: AtomicBool,
}

impl Progress for Meter {
    fn advance(&self, pictures: f64) {
        self.done.fetch_add((pictures * PARTS) as u64, Relaxed);
    }

    fn stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }
}

/// Dropping it asks the work to stop, and does not wait.
pub struct Job<T> {
    outcome: Receiver<Result<T>>,
    meter: Arc<Meter>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce(&Meter) -> Result<T> + Send + 'static) -> Self {
        let ((sender, outcome), meter) = (mpsc::channel(), Arc::new(Meter::default()));
        let own = Arc::clone(&meter);
        // If no thread starts, the sender is dropped, which `finish` reports.
        _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || _ = sender.send(work(&own)));
        Self { outcome, meter }
    }
}

impl<T> Job<T> {
    /// The outcome, if it comes within `patience`. It is given only once.
    pub fn finish(&self, patience: Duration) -> Option<Result<T>> {
        match self.outcome.recv_timeout(patience) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(Diagnostic::error("the work stopped unexpectedly"))),
        }
    }

    /// The sum of what the work has advanced by.
    pub fn done(&self) -> f64 {
        self.meter.done.load(Relaxed) as f64 / PARTS
    }

    pub fn stop(&self) {
        self.meter.is_stopped.store(true, Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.meter.stopped()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop();
    }
}
