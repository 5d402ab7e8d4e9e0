//! Writes pictures as PNG files, encoding each while the next is drawn.

use std::path::PathBuf;
use std::sync::mpsc;

use image::RgbaImage;

use super::still;
use crate::diag::{Diagnostic, Result};
use crate::files::Staged;
use crate::format::picture::encode_png;
use crate::model::{Scene, View};
use crate::render::Renderer;

/// Draws each view to its file. If one fails, no file is replaced.
pub fn write_pngs(renderer: &mut Renderer, scene: &Scene, frames: impl Iterator<Item = (View, PathBuf)>) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel::<(RgbaImage, PathBuf)>(2);
    let staged = std::thread::scope(|scope| {
        let encode = |(image, path): (RgbaImage, PathBuf)| Staged::new(&path, &encode_png(&image)?);
        let encoder = scope.spawn(move || receiver.into_iter().map(encode).collect::<Result<Vec<_>>>());
        let sender = sender;
        for (view, path) in frames {
            // The encoder hangs up when it fails, and has the reason.
            if sender.send((still(renderer, scene, &view)?, path)).is_err() {
                break;
            }
        }
        drop(sender);
        encoder.join().map_err(|_| Diagnostic::error("the PNG encoder stopped unexpectedly"))?
    })?;
    staged.into_iter().try_for_each(Staged::commit)
}
