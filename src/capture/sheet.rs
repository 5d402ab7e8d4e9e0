//! A contact sheet: every frame in one picture, each over its label.

use glam::{UVec2, uvec2, vec2};
use image::{GenericImage, Rgba, RgbaImage};

use super::{Progress, render_pipelined};
use crate::diag::{Diagnostic, Result};
use crate::document::Frames;
use crate::lettering::Pen;
use crate::options::Size;
use crate::render::Renderer;

/// A neutral grey, so that it does not bias the perception of colour.
const PAPER: Rgba<u8> = Rgba([32, 32, 32, 255]);
const INK: Rgba<u8> = Rgba([235, 235, 235, 255]);

/// A sheet's measures, in pixels.
struct Layout {
    columns: u32,
    letters: u32,
    gap: u32,
    pitch: UVec2,
    whole: UVec2,
}

fn layout(frames: &Frames) -> Result<Layout> {
    let (size, columns) = (frames.size(), f64::from(frames.count).sqrt().ceil() as u32);
    let letters = (size.x / 24).max(14);
    let gap = letters / 2;
    let pitch = size + uvec2(gap, 2 * letters);
    let whole = pitch * uvec2(columns, frames.count.div_ceil(columns)) + UVec2::splat(gap);
    if whole.max_element() > Size::MAX_SIDE {
        let message = format!("the sheet would be {}x{}, and a side is at most {}", whole.x, whole.y, Size::MAX_SIDE);
        return Err(Diagnostic::error(message).help("--size is the size of each of its frames"));
    }
    Ok(Layout { columns, letters, gap, pitch, whole })
}

/// Fails if the frames do not fit in one picture.
pub fn check_sheet(frames: &Frames) -> Result<()> {
    layout(frames).map(drop)
}

/// Lays the frames out in rows, at their full size.
pub fn contact_sheet(renderer: &mut Renderer, progress: &dyn Progress, frames: &Frames) -> Result<RgbaImage> {
    let (size, Layout { columns, letters, gap, pitch, whole }) = (frames.size(), layout(frames)?);
    let mut sheet = RgbaImage::from_pixel(whole.x, whole.y, PAPER);
    let pen = |size: f32| Pen::new(epaint_default_fonts::HACK_REGULAR, size, 1);
    let widest = pen(letters as f32)?;
    let widest = (0..frames.count).map(|frame| widest.width(&frames.label(frame))).fold(size.x as f32, f32::max);
    let pen = pen(letters as f32 * size.x as f32 / widest)?;
    let jobs = (0..frames.count).map(|frame| (frame, frames.get(frame)));
    render_pipelined(
        renderer,
        progress,
        jobs,
        |frame, picture| Ok((frame, picture?)),
        |(frame, picture)| {
            let corner = pitch * uvec2(frame % columns, frame / columns) + UVec2::splat(gap);
            let below = vec2(0.5 * size.x as f32, (size.y + letters + letters / 6) as f32);
            pen.write(&mut sheet, &frames.label(frame), corner.as_vec2() + below, INK);
            sheet.copy_from(&picture, corner.x, corner.y).map_err(Diagnostic::error)
        },
    )?;
    progress.go_on().map(|()| sheet)
}
