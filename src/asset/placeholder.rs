//! What stands in for a texture that is missing.

use std::sync::{Arc, LazyLock};

use image::RgbaImage;

use crate::diag::{Report, Result};
use crate::scene::{Sampler, Texture};

/// A magenta checker that nobody will take for art.
static CHECKER: LazyLock<Arc<RgbaImage>> = LazyLock::new(|| {
    let is_magenta = |x: u32, y: u32| (x / 8 + y / 8).is_multiple_of(2);
    RgbaImage::from_fn(64, 64, |x, y| if is_magenta(x, y) { [255, 0, 255, 255] } else { [96, 96, 96, 255] }.into())
        .into()
});

/// For a texture whose absence is reported elsewhere.
pub fn placeholder() -> Texture {
    Texture::image(Arc::clone(&CHECKER), Sampler::REPEAT)
}

/// The image, or after a warning the placeholder.
pub fn image_or_placeholder<T>(image: Result<impl Into<T>>, report: &mut Report) -> Result<T>
where
    T: From<Arc<RgbaImage>>,
{
    image.map(Into::into).or_else(|problem| report.missing(problem).map(|()| Arc::clone(&CHECKER).into()))
}
