//! A picture as a GIF frame: 255 colours of its own, and one for what is transparent.

use std::collections::BTreeSet;

use color_quant::NeuQuant;
use image::RgbaImage;

use crate::diag::{Diagnostic, Report};

const CLEAR: u8 = 255;
/// About this many pixels choose the palette.
const SAMPLE: usize = 40_000;

/// From a pixel's number and colour to its entry in the palette.
type Indexer = dyn FnMut(usize, [u8; 3]) -> u8;

/// A GIF counts in hundredths of a second, and players slow down a delay of less than two.
pub struct Clock(f64);

impl Clock {
    pub fn new(fps: f32, report: &mut Report) -> Self {
        if fps > 50.0 {
            report.warn(Diagnostic::error("a GIF plays at most 50 frames a second, so this one runs slow"));
        }
        Self(100.0 / f64::from(fps.min(50.0)))
    }

    /// Rounded so that the errors do not add up.
    pub fn delay(&self, frame: u32) -> u16 {
        ((f64::from(frame + 1) * self.0).round() - (f64::from(frame) * self.0).round()) as u16
    }
}

pub fn frame(picture: &RgbaImage, delay: u16) -> gif::Frame<'static> {
    let pixels = picture.as_chunks::<4>().0;
    let shows = |pixel: &[u8; 4]| pixel[3] >= 128;
    let colors = || pixels.iter().filter(|pixel| shows(pixel)).map(|&[r, g, b, _]| [r, g, b]);
    let mut exact = BTreeSet::new();
    let few = colors().all(|color| !exact.insert(color) || exact.len() <= usize::from(CLEAR));
    let (mut palette, mut index): (_, Box<Indexer>) = if few {
        let exact = Vec::from_iter(exact);
        (exact.concat(), Box::new(move |_, color| exact.partition_point(|other| *other < color) as u8))
    } else {
        let sample = colors().step_by((colors().count() / SAMPLE) | 1).flat_map(|[r, g, b]| [r, g, b, 255]);
        let network = NeuQuant::new(1, CLEAR.into(), &sample.collect::<Vec<_>>());
        (network.color_map_rgb(), Box::new(dithered(network, picture.width() as usize)))
    };
    palette.resize(3 * 256, 0);
    let indices = pixels.iter().enumerate().map(|(at, p)| if shows(p) { index(at, [p[0], p[1], p[2]]) } else { CLEAR });
    let mut frame = gif::Frame {
        delay,
        dispose: gif::DisposalMethod::Background,
        transparent: (!pixels.iter().all(shows)).then_some(CLEAR),
        width: picture.width() as u16,
        height: picture.height() as u16,
        palette: Some(palette),
        buffer: indices.collect(),
        ..gif::Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

/// Finds a pixel's index under an ordered dither, which hides bands in a sky and does not crawl from frame to frame.
fn dithered(network: NeuQuant, width: usize) -> impl FnMut(usize, [u8; 3]) -> u8 {
    const BAYER: [[i8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    // The nearest entry to each colour of six bits a channel, once it is known.
    let mut nearest = vec![CLEAR; 1 << 18];
    move |at, color| {
        let nudge = BAYER[at / width % 4][at % width % 4] * 3 / 4 - 5;
        let [r, g, b] = color.map(|channel| channel.saturating_add_signed(nudge) >> 2);
        let known = &mut nearest[usize::from(r) << 12 | usize::from(g) << 6 | usize::from(b)];
        if *known == CLEAR {
            *known = network.index_of(&[r << 2 | 2, g << 2 | 2, b << 2 | 2, 255]) as u8;
        }
        *known
    }
}
