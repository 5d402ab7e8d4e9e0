//! Quantises a picture to a GIF frame: a local palette of 255 colours, plus one transparent index.

use std::collections::BTreeSet;

use color_quant::NeuQuant;
use image::RgbaImage;

const CLEAR: u8 = 255;
/// The approximate number of pixels that are sampled to build the palette.
const SAMPLE: usize = 40_000;

/// Maps a pixel's index and colour to a palette index.
type Indexer = dyn FnMut(usize, [u8; 3]) -> u8;

/// A GIF counts in hundredths of a second, and players slow down a delay of less than two.
pub struct Clock(pub f32);

impl Clock {
    /// The next frame's delay, rounded so that errors do not accumulate. Above 50 fps it is 0 for dropped frames.
    pub fn delay(&self, frame: u32) -> u16 {
        let fps = f64::from(self.0);
        let start = |frame: u32| match 100.0 * f64::from(frame) / fps {
            hundredths if fps > 50.0 => 2.0 * (hundredths / 2.0).ceil(),
            hundredths => hundredths.round(),
        };
        (start(frame + 1) - start(frame)) as u16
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

/// Maps pixels to the palette with an ordered dither, which hides banding and is stable between frames.
fn dithered(network: NeuQuant, width: usize) -> impl FnMut(usize, [u8; 3]) -> u8 {
    const BAYER: [[i8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];
    // A lazily filled lookup table of the nearest palette entry, at 6 bits a channel.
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
