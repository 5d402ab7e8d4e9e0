//! What an output's name asks for.

use std::path::Path;

use super::film::Film;
use super::numbered::FRAME;
use crate::diag::{Diagnostic, Result};
use crate::files;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// One PNG: a frame, or a sheet of them.
    Single,
    Numbered,
    Film(Film),
}

impl Form {
    pub fn of(output: &Path) -> Result<Self> {
        let numbered = output.to_str().is_some_and(|name| name.contains(FRAME));
        match (Film::named(output), output == "-" || files::extension(output) == "png") {
            (Some(_), _) if numbered => Err(format!("this file holds every frame, so its name has no use for {FRAME}")),
            (Some(film), _) => Ok(Self::Film(film)),
            (None, true) => Ok(if numbered { Self::Numbered } else { Self::Single }),
            (None, false) => Err("the name must end in .png, .apng, .gif, .mp4 or .webm".into()),
        }
        .map_err(|message| Diagnostic::error(message).in_file(output))
    }
}
