//! Pipelined capture: rendering, readback and encoding of successive pictures overlap.

use std::collections::VecDeque;
use std::sync::mpsc;

use image::RgbaImage;

use super::{PendingCapture, TILE_SIDE, is_drawn_whole, tiled};
use crate::diag::{Diagnostic, Result};
use crate::render::Renderer;
use crate::scene::{Scene, View};

/// The most pixels that are queued for, or held by, worker threads.
const PIXELS_IN_FLIGHT: u32 = 128 << 20;

/// Receives the progress of long work, and can cancel it. `()` ignores it.
pub trait Progress {
    /// Reports this many more pictures as drawn or skipped. A tile counts as a fraction of one.
    fn advance(&self, _pictures: f64) {}

    /// Whether to stop early.
    fn stopped(&self) -> bool {
        false
    }

    /// Takes what saves finished work, for the case that the process is ended before the rest can stop.
    fn if_cut_off(&self, _rescue: Box<dyn FnOnce() + Send>) {}

    /// Fails if the work is to stop.
    fn go_on(&self) -> Result<()> {
        if self.stopped() { Err(Diagnostic::error("interrupted")) } else { Ok(()) }
    }
}

impl Progress for () {}

enum Drawn {
    Queued(Box<PendingCapture>),
    Done(Result<RgbaImage>),
}

impl Drawn {
    fn picture(self) -> Result<RgbaImage> {
        match self {
            Self::Queued(pending) => pending.finish(),
            Self::Done(picture) => picture,
        }
    }
}

/// Draws each job's picture, hands it to `work` on another thread, and gives the results to `take` in order.
///
/// It holds only a few pictures at a time. If `progress` stops it, those already drawn are still finished.
pub fn render_pipelined<J: Send, T: Send>(
    renderer: &mut Renderer,
    progress: &dyn Progress,
    jobs: impl Iterator<Item = (J, Result<(Scene, View)>)>,
    work: impl Fn(J, Result<RgbaImage>) -> Result<T> + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    // The workers are threads of their own, so that `work` may use rayon and the caller may be on its pool.
    std::thread::scope(|scope| {
        let (mut working, work) = (VecDeque::new(), &work);
        let mut pass_on = |drawn: Option<(J, Drawn)>, room: usize| {
            if let Some((job, drawn)) = drawn {
                if let Drawn::Queued(pending) = &drawn {
                    progress.advance(1.0);
                    // Waiting here keeps the GPU queue short. The worker copies the data out of the mapped buffer.
                    pending.wait();
                }
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn(move || _ = sender.send(work(job, drawn.picture())));
                working.push_back(receiver);
            }
            while let Some(oldest) = (working.len() > room).then(|| working.pop_front()).flatten() {
                take(oldest.recv().map_err(|_| Diagnostic::error("a thread stopped unexpectedly"))??)?;
            }
            Ok(())
        };
        let mut previous = None;
        for (job, subject) in jobs {
            let pixels = subject.as_ref().map_or(1, |(_, view)| view.size.element_product());
            let room = rayon::current_num_threads().min((PIXELS_IN_FLIGHT / pixels) as usize);
            let drawn = match subject {
                Ok((scene, view)) if is_drawn_whole(&scene, &view) => {
                    PendingCapture::start(renderer, &scene, &view, None)
                        .map_or_else(|error| Drawn::Done(Err(error)), |pending| Drawn::Queued(pending.into()))
                }
                Ok((scene, view)) => {
                    pass_on(previous.take(), room)?;
                    Drawn::Done(tiled(renderer, &scene, &view, TILE_SIDE, progress))
                }
                Err(error) => {
                    progress.advance(1.0);
                    Drawn::Done(Err(error))
                }
            };
            if progress.stopped() {
                break;
            }
            pass_on(previous.replace((job, drawn)), room)?;
        }
        pass_on(previous, 0)
    })
}
