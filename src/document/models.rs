//! The models that a document read, so that a reload can keep those whose files have not changed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Log};
use crate::import::{Input, Model};

#[derive(Debug)]
struct Entry {
    model: Model,
    /// Its own file and those that it names. Empty where reads were not recorded.
    read: Log,
    /// The folders that its game paths were looked for in.
    roots: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Default)]
pub struct Models(BTreeMap<PathBuf, Arc<Entry>>);

impl Models {
    /// The model of `input`, from `known` if it is still good there.
    pub fn load(
        &mut self,
        files: &Files,
        input: &Input,
        roots: &[PathBuf],
        known: &Self,
        report: &mut Report,
    ) -> Result<Model> {
        let is_good =
            |entry: &&Arc<Entry>| entry.roots == roots && !entry.read.is_empty() && files.unchanged(&entry.read);
        let entry = match known.0.get(&input.path).filter(is_good) {
            Some(entry) => Arc::clone(entry),
            None => {
                let mut own = Report { strict: report.strict, ..Report::default() };
                let (model, read) = files.tracing(|files| {
                    files.record(&input.path, Some(&input.bytes));
                    input.model(files, roots, &mut own)
                });
                Arc::new(Entry { model: model?, read, roots: roots.into(), warnings: own.warnings })
            }
        };
        entry.warnings.iter().for_each(|warning| report.warn(warning.clone()));
        self.0.insert(input.path.clone(), Arc::clone(&entry));
        Ok(entry.model.clone())
    }
}
