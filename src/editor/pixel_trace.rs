//! The values that the open shader works out for the pixel that was clicked.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::{Arc, Weak};

use glam::UVec2;

use crate::diag::Result;
use crate::document::Document;
use crate::render::Renderer;
use crate::scene::{SceneGraph, View};
use crate::shader::SourceFile;
use crate::trace::{Step, Trace, Tracer};

/// The most values of one variable in a loop that its tooltip lists.
const MAX_LISTED: usize = 32;

#[derive(Default)]
pub struct PixelTrace {
    pub pixel: Option<UVec2>,
    pub traces: Vec<Trace>,
    /// Counts the changes of `traces`.
    pub revision: u64,
    /// The session's revision, the view and the pixel that `traces` are of.
    of: Option<(u64, View, UVec2)>,
    tracer: Option<(Weak<SceneGraph>, Tracer)>,
}

impl PixelTrace {
    /// Traces the pixel again if anything has changed. A failure, or a picture that has lost the pixel, ends the tracing.
    pub fn update(&mut self, renderer: &Renderer, document: &Document, revision: u64, view: &View) -> Result<()> {
        let Some(pixel) = self.pixel.filter(|&pixel| self.of != Some((revision, *view, pixel))) else { return Ok(()) };
        let (scene, known) = (document.scene(), self.tracer.take());
        self.clear();
        if pixel.cmpge(view.size).any() || document.programs.is_empty() {
            return Ok(());
        }
        let graph = Arc::downgrade(&scene.graph);
        let mut tracer = match known.filter(|(own, tracer)| own.ptr_eq(&graph) && tracer.shares_device(renderer)) {
            Some((_, tracer)) => tracer,
            None => Tracer::new(renderer, &scene, &document.programs)?,
        };
        tracer.take_values(scene);
        self.traces = tracer.pixel(view, pixel)?;
        (self.pixel, self.of, self.tracer) = (Some(pixel), Some((revision, *view, pixel)), Some((graph, tracer)));
        Ok(())
    }

    pub fn clear(&mut self) {
        *self = Self { revision: self.revision + 1, ..Self::default() };
    }

    /// Those of one stage of a pass.
    pub fn steps(&self, pass: usize, is_vertex: bool) -> &[Step] {
        let trace = self.traces.iter().find(|trace| trace.pass == pass);
        trace.map_or(&[], |trace| if is_vertex { &trace.vertex_steps } else { &trace.steps })
    }
}

/// The files that `steps` stand in. That of the last step, which gives the output, comes first.
pub fn files(steps: &[Step]) -> Vec<Arc<SourceFile>> {
    let mut files: Vec<Arc<SourceFile>> = Vec::new();
    for line in steps.iter().rev().flat_map(|step| &step.site.line) {
        if files.iter().all(|file| file.path != line.file.path) {
            files.push(Arc::clone(&line.file));
        }
    }
    files
}

/// A name and its last value, and all its values if its line ran more than once.
pub struct Note {
    pub text: String,
    pub history: Option<String>,
}

/// The notes for each line of `file`. Steps with no line, as those of bytecode, come under 0.
pub fn notes(steps: &[Step], file: &SourceFile) -> BTreeMap<usize, Vec<Note>> {
    let mut lines = BTreeMap::<usize, indexmap::IndexMap<&str, Vec<&Step>>>::new();
    for step in steps {
        if let Some(line) = step.site.line.as_ref().filter(|line| line.file.path == file.path) {
            lines.entry(line.number.unwrap_or(0)).or_default().entry(&step.site.name).or_default().push(step);
        }
    }
    let note = |(name, all): (&str, Vec<&Step>)| {
        let mut text = format!("{name} = {:.4}", all[all.len() - 1].value);
        let history = (all.len() > 1).then(|| {
            _ = write!(text, "  (last of {})", all.len());
            let listed = (1..).zip(&all).take(MAX_LISTED).map(|(round, step)| format!("{round:>2}: {}", step.value));
            listed.collect::<Vec<_>>().join("\n")
        });
        Note { text, history }
    };
    lines.into_iter().map(|(line, names)| (line, names.into_iter().map(note).collect())).collect()
}
