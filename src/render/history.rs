//! Which ticks the targets already hold, so that a frame runs only those that are missing.

use std::ops::Range;

use glam::Vec2;

use crate::diag::{Diagnostic, Result};
use crate::params::Values;
use crate::scene::Frame;

/// Every tick up to a frame's time is drawn, so a time without a limit could take for ever.
const MAX_SECONDS: f32 = 3600.0;

/// For one graph.
#[derive(Default)]
pub struct History {
    values: Values,
    size: Vec2,
    /// The number of ticks that were drawn with those.
    drawn: u32,
}

impl History {
    /// The ticks that `frame` lacks, which then count as drawn. If they start at 0, the targets must be cleared.
    pub fn advance(&mut self, frame: &Frame) -> Result<Range<u32>> {
        if frame.ticks.is_empty() {
            return Ok(0..0);
        }
        let (values, size, time) = (&frame.scene.values, frame.inputs.size, frame.inputs.time);
        if time > MAX_SECONDS {
            return Err(Diagnostic::error(format!(
                "a shader with feedback is drawn from time 0 on, and {time} s is past the limit of {MAX_SECONDS} s"
            )));
        }
        let wanted = (time * Frame::TICK_RATE).round() as u32 + 1;
        if wanted < self.drawn || self.size != size || self.values != *values {
            *self = Self { values: values.clone(), size, drawn: 0 };
        }
        Ok(std::mem::replace(&mut self.drawn, wanted)..wanted)
    }
}
