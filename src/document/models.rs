//! A cache of loaded models, so that a reload keeps those whose files have not changed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::asset::{BundleCache, InputFile, Model};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Log};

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
pub struct Models {
    entries: BTreeMap<PathBuf, Arc<Entry>>,
    /// The bundles in their order, and what was decoded from them.
    bundles: (Vec<Log>, BundleCache),
}

impl Models {
    /// Loads the model of `input`, or reuses the entry in `known` if it is up to date.
    pub fn load(
        &mut self,
        files: &Files,
        input: &InputFile,
        roots: &[PathBuf],
        known: &Self,
        report: &mut Report,
    ) -> Result<Model> {
        let is_good =
            |entry: &&Arc<Entry>| entry.roots == roots && !entry.read.is_empty() && files.unchanged(&entry.read);
        let entry = match known.entries.get(&input.path).filter(is_good) {
            Some(entry) => Arc::clone(entry),
            None => {
                let mut model_report = Report { strict: report.strict, ..Report::default() };
                let (model, read) = files.tracing(|files| {
                    files.record(&input.path, Some(&input.bytes));
                    input.model(files, roots, &mut model_report)
                });
                Arc::new(Entry { model: model?, read, roots: roots.into(), warnings: model_report.warnings })
            }
        };
        for warning in &entry.warnings {
            report.warn(warning.clone());
        }
        self.entries.insert(input.path.clone(), Arc::clone(&entry));
        Ok(entry.model.clone())
    }

    /// What was decoded from the bundles `inputs`, from `known` if they are the same. More may be added to it.
    pub fn bundle_cache(&mut self, files: &Files, inputs: &[&InputFile], known: &Self) -> &mut BundleCache {
        let read = |input: &&InputFile| files.tracing(|files| files.record(&input.path, Some(&input.bytes))).1;
        let now: Vec<_> = inputs.iter().map(read).collect();
        let is_good = known.bundles.0 == now && now.iter().all(|read| !read.is_empty());
        self.bundles = if is_good { known.bundles.clone() } else { (now, None) };
        &mut self.bundles.1
    }
}
