//! A format whose files can be changed. This serves `edit`, `diff`, `export` and the window's Save.

use std::path::PathBuf;

use image::RgbaImage;

use super::{Format, InputFile};
use crate::asset::diff::Diff;
use crate::diag::{Report, Result};
use crate::files::{Files, Staged};
use crate::options::Variant;
use crate::params::{Assignment, Value};

/// Where a parameter is stored.
#[derive(Clone, Debug)]
pub struct Home {
    pub file: PathBuf,
    pub format: &'static Format,
    /// Its place within that file as it was read, in the format's own terms. `None` where its name is enough.
    pub address: Option<u64>,
}

pub struct Change<'a> {
    pub name: &'a str,
    pub address: Option<u64>,
    pub value: &'a Value,
}

/// What is to be put into one file.
#[derive(Default)]
pub struct Changes<'a> {
    pub values: Vec<Change<'a>>,
    /// Each with its slot.
    pub textures: Vec<(usize, &'a RgbaImage)>,
}

/// The options of `edit`.
pub struct EditRequest<'a> {
    pub set: &'a [Assignment],
    pub textures: &'a [Assignment],
    pub from: Option<&'a InputFile>,
    pub with_textures: bool,
    pub repaint: bool,
    /// The part of the file that a bare name means.
    pub within: Option<&'a str>,
    /// The layout of a file that does not say its own.
    pub variant: Option<Variant>,
    pub is_in_place: bool,
}

/// Stages a file of an export, given its name and its content.
pub type ExportSink<'a> = dyn Fn(&str, &[u8], &mut Report) -> Result<Staged> + Sync + 'a;

/// Wherever a `variant` is given, the file is read as that one, whatever its content.
pub trait Editable: Sync {
    /// The file's bytes with `changes` made, and every other byte as it was.
    fn write(&self, file: &InputFile, variant: Option<Variant>, changes: &Changes) -> Result<Vec<u8>>;

    /// Fails if `edited` could ruin `file` by replacing it. Less is at stake if that `is_copy` of the user's original.
    fn check_in_place(
        &self,
        _file: &InputFile,
        _variant: Option<Variant>,
        _edited: &[u8],
        _is_copy: bool,
    ) -> Result<()> {
        Ok(())
    }

    /// The file's bytes as `edit` changes them.
    fn edit(&self, files: &Files, file: &InputFile, request: &EditRequest, report: &mut Report) -> Result<Vec<u8>>;

    fn diff(&self, files: [&InputFile; 2], variant: Option<Variant>, report: &mut Report) -> Result<Diff>;

    fn export(
        &self,
        file: &InputFile,
        variant: Option<Variant>,
        sink: &ExportSink,
        report: &mut Report,
    ) -> Result<Vec<Staged>>;
}
