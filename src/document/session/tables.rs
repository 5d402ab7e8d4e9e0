//! A session whose environment is a row of a game's tables: its hour, and where the tables are saved.

use std::path::Path;

use super::Session;
use crate::asset::{InputFile, SavedTables, TableFormat};
use crate::diag::{Report, Result};
use crate::params::Values;

impl Session {
    /// Goes to that time of day, on both sides of a comparison.
    pub fn set_hour(&mut self, hour: f32) {
        self.hour = Some(hour);
        for document in self.against.iter_mut().chain([&mut self.document]).filter(|it| it.environment.has_day()) {
            (document.setup.scene.hour, document.stored_setup.scene.hour) = (Some(hour), Some(hour));
        }
        self.revision += 1;
    }

    /// Prepares to save the tables of `file` with `values`. Also returns what the user should know of that.
    pub(super) fn prepare_tables(
        &self,
        (file, format): (&InputFile, &dyn TableFormat),
        values: &Values,
        output: Option<&Path>,
    ) -> Result<(SavedTables, Vec<String>)> {
        let (files, mut report) = (self.files(), Report::default());
        let saved =
            format.save(&files, file, &self.document.setup.table_request(&files), values, output, &mut report)?;
        Ok((saved, report.warnings.into_iter().map(|warning| warning.message).collect()))
    }
}
