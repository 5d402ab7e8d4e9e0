//! The models that a document read, so that a reload can keep those whose files have not changed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Log};
use crate::import::paradise::Decoded;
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
pub struct Models {
    entries: BTreeMap<PathBuf, Arc<Entry>>,
    /// The Paradise files in their order, and what was decoded from them.
    paradise: Arc<(Vec<Log>, Decoded)>,
}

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
        let entry = match known.entries.get(&input.path).filter(is_good) {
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
        self.entries.insert(input.path.clone(), Arc::clone(&entry));
        Ok(entry.model.clone())
    }

    /// What was decoded from the Paradise files `inputs`, from `known` if they are the same. More may be added to it.
    pub fn decoded<'a>(
        &mut self,
        files: &Files,
        inputs: impl Iterator<Item = &'a Input>,
        known: &Self,
    ) -> &mut Decoded {
        let read = |input: &Input| files.tracing(|files| files.record(&input.path, Some(&input.bytes))).1;
        let now: Vec<_> = inputs.map(read).collect();
        let is_good = known.paradise.0 == now && now.iter().all(|read| !read.is_empty());
        self.paradise = if is_good { Arc::clone(&known.paradise) } else { Arc::new((now, Decoded::default())) };
        &mut Arc::make_mut(&mut self.paradise).1
    }
}
