//! A format whose files can be changed. This serves `edit`, `diff`, `export` and the window's Save.

use std::path::PathBuf;

use image::RgbaImage;

use super::{Format, InputFile};
use crate::asset::diff::Diff;
use crate::diag::{Report, Result};
use crate::files::{Files, Staged};
use crate::options::{CompileOptions, Variant};
use crate::params::{Assignment, Value};

/// Where a parameter is stored.
#[derive(Clone, Debug)]
pub struct Home {
    pub file: PathBuf,
    pub format: &'static Format,
    /// A format-specific address within the file as it was read. `None` if the name is enough to find it.
    pub address: Option<u64>,
}

pub struct Change<'a> {
    pub name: &'a str,
    pub address: Option<u64>,
    pub value: &'a Value,
}

/// The values and textures to write into one file.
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
    /// The resource within the file that unqualified names refer to.
    pub within: Option<&'a str>,
    /// The platform layout to assume for a file that has no tag.
    pub variant: Option<Variant>,
    pub is_in_place: bool,
}

/// Stages a file of an export, given its name and its content.
pub type ExportSink<'a> = dyn Fn(&str, &[u8], &mut Report) -> Result<Staged> + Sync + 'a;

/// Wherever a `variant` is given, the file is read as that one, whatever its content.
pub trait Editable: Sync {
    /// The same, but it finds the files that a file names through these. `None` if it needs no other file.
    fn with_sources<'a>(&self, _: &'a Files, _: &'a CompileOptions) -> Option<Box<dyn Editable + 'a>> {
        None
    }

    /// The file's bytes with `changes` made, and every other byte as it was.
    fn write(&self, file: &InputFile, variant: Option<Variant>, changes: &Changes) -> Result<Vec<u8>>;

    /// Fails if replacing `file` with `edited` could corrupt it. The check is looser if `is_copy`, as the user's
    /// original is then safe.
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
