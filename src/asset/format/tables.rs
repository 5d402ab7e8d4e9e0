//! An environment that is one row of several tables, and changes through the day. The tables are read and saved together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::InputFile;
use super::environment::EnvironmentSource;
use crate::asset::diff::Diff;
use crate::diag::{Report, Result};
use crate::files::{Edit, Files};
use crate::options::TableRequest;
use crate::params::{Kind, Param, Values};

/// The name of the time of day: in a sweep, and among the values that an environment is evaluated for.
pub const HOUR: &str = "hour";
/// The hour unless another is given.
pub const NOON: f32 = 12.0;

pub fn hour_param() -> Param {
    Param { limits: 0.0..=24.0, ..Param::new(HOUR, Kind::Float, "The time of day.") }
}

/// Tables that are written in full, but not yet in place.
pub struct SavedTables {
    pub edits: Vec<Edit>,
    /// The tables that they were made from.
    pub sources: Vec<PathBuf>,
    /// The file that will open them.
    pub path: PathBuf,
}

/// Wherever a `file` is given, it is any one of the tables.
pub trait TableFormat: Sync {
    /// The file that opens those of a game's folder or an archive.
    fn find(&self, files: &Files, root: &Path) -> Option<PathBuf>;

    /// The name that Save as suggests.
    fn usual_output(&self) -> &'static str;

    fn open(
        &self,
        files: &Files,
        file: &InputFile,
        request: &TableRequest,
        report: &mut Report,
    ) -> Result<Arc<dyn EnvironmentSource>>;

    /// Judges every row that is in use.
    fn check(&self, files: &Files, file: &InputFile, request: &TableRequest, report: &mut Report) -> Result<()>;

    /// Fails if they must not be saved where they lie.
    fn check_in_place(&self, files: &Files, file: &InputFile) -> Result<()>;

    /// Prepares to write them with `values`: all to the folder or the archive `output`, or else the changed ones in place.
    fn save(
        &self,
        files: &Files,
        file: &InputFile,
        request: &TableRequest,
        values: &Values,
        output: Option<&Path>,
        report: &mut Report,
    ) -> Result<SavedTables>;

    fn diff(&self, files: &Files, both: [&InputFile; 2], request: &TableRequest) -> Result<Diff>;
}
