//! A cache of loaded models and tracks, so that a reload keeps those whose files have not changed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use crate::asset::{BundleCache, InputFile, Model, TrackSource};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{Files, Log};
use crate::options::ModelRequest;

#[derive(Debug)]
struct Entry<T> {
    loaded: T,
    /// Its own file and those that it names. Empty where reads were not recorded.
    read: Log,
    request: ModelRequest,
    warnings: Vec<Diagnostic>,
}

type Entries<T> = BTreeMap<PathBuf, Arc<Entry<T>>>;

#[derive(Clone, Debug, Default)]
pub struct Models {
    entries: Entries<Model>,
    tracks: Entries<Arc<dyn TrackSource>>,
    /// The bundles in their order, and what was decoded from them.
    bundles: (Vec<Log>, BundleCache),
}

/// The entry of `input` in `known` if it is up to date, or else a new one from `load`.
fn entry_for<T>(
    files: &Files,
    input: &InputFile,
    request: &ModelRequest,
    known: &Entries<T>,
    report: &mut Report,
    load: impl FnOnce(&Files, &mut Report) -> Result<T>,
) -> Result<Arc<Entry<T>>> {
    let is_good =
        |entry: &&Arc<Entry<T>>| entry.request == *request && !entry.read.is_empty() && files.unchanged(&entry.read);
    let entry = match known.get(&input.path).filter(is_good) {
        Some(entry) => Arc::clone(entry),
        None => {
            let mut own_report = Report { strict: report.strict, ..Report::default() };
            let (loaded, read) = files.tracing(|files| {
                files.record(&input.path, Some(&input.bytes));
                load(files, &mut own_report)
            });
            Arc::new(Entry { loaded: loaded?, read, request: request.clone(), warnings: own_report.warnings })
        }
    };
    for warning in &entry.warnings {
        report.warn(warning.clone());
    }
    Ok(entry)
}

impl Models {
    /// Loads the model of `input`, or reuses the entry in `known` if it is up to date.
    pub fn load(
        &mut self,
        files: &Files,
        input: &InputFile,
        request: &ModelRequest,
        known: &Self,
        report: &mut Report,
    ) -> Result<Model> {
        let for_any_choice = ModelRequest { animation: None, variant: None, ..request.clone() };
        let request = if input.format.reads_only_chosen { request } else { &for_any_choice };
        let entry = entry_for(files, input, request, &known.entries, report, |files, report| {
            input.model(files, request, report)
        })?;
        self.entries.insert(input.path.clone(), Arc::clone(&entry));
        Ok(entry.loaded.clone())
    }

    /// The same for a game's track.
    pub fn load_track(
        &mut self,
        files: &Files,
        input: &InputFile,
        known: &Self,
        report: &mut Report,
    ) -> Result<Arc<dyn TrackSource>> {
        let entry = entry_for(files, input, &ModelRequest::default(), &known.tracks, report, |files, report| {
            input.track(files, report)
        })?;
        self.tracks.insert(input.path.clone(), Arc::clone(&entry));
        Ok(Arc::clone(&entry.loaded))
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
