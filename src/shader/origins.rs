//! Where a stage's IR came from in its author's files.

use std::sync::Arc;

use naga::{Module, ShaderStage};

use super::hlsl::Program;
use super::validate::Failure;
use super::{SourceFile, Translated, glsl};

/// The bytes at which parts of a front end's input start, in order. Each has the file and the byte that it came from,
/// unless we wrote it. Bytecode has a file but no byte.
pub type Origins = Vec<(usize, Option<(Arc<SourceFile>, Option<usize>)>)>;

/// The byte at which each line of `text` starts.
fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(end, _)| end + 1))
}

impl Translated {
    /// The text that the spans of [`Self::source_ir`] count in.
    pub(super) fn front_end_text(&self, stage: ShaderStage) -> Arc<str> {
        match self.listing(stage) {
            Some(listing) => String::from_iter(listing.lowered.iter().flat_map(|(line, _)| [line, "\n"])).into(),
            None => Arc::clone(&self.entry_point(stage).wgsl),
        }
    }

    /// A stage's module as its front end read it, and the origins of that module's spans.
    pub fn source_ir(&self, stage: ShaderStage) -> Result<(Module, Origins), Failure> {
        let entry = self.entry_point(stage);
        if let Some(listing) = self.listing(stage) {
            let text = self.front_end_text(stage);
            let (mut start, mut origins) = (0, Origins::new());
            for (line, token) in listing.lowered.iter() {
                origins.push((start, listing.origin(token).map(|(file, byte)| (Arc::clone(file), Some(byte)))));
                start += line.len() + 1;
            }
            return Ok((glsl::read(&text, stage, &listing.signature)?, origins));
        }
        let mut origins = Origins::new();
        if let Some(translation) = &self.d3d9 {
            let is_pixel = stage == ShaderStage::Fragment;
            match translation.programs.iter().find(|program| program.profile().pixel == is_pixel) {
                Some(Program::Source(hlsl, _)) => {
                    // The module also holds the other stage, which may be of another file.
                    let origin = |at: super::token::Position| Some((hlsl.file(at.file)?, Some(at.offset as usize)));
                    origins.extend(translation.starts.iter().map(|&(start, at)| (start, at.and_then(origin))));
                }
                Some(Program::Bytecode { path, .. }) => {
                    origins.push((0, Some((SourceFile { path: path.clone(), text: String::new() }.into(), None))));
                }
                None => {}
            }
        } else if let Some(file) = self.wgsl.as_ref().filter(|file| file.text.lines().eq(entry.wgsl.lines())) {
            let starts = line_starts(&entry.wgsl).zip(line_starts(&file.text));
            origins.extend(starts.map(|(start, byte)| (start, Some((Arc::clone(file), Some(byte))))));
        }
        Ok(((*entry.module()).clone(), origins))
    }
}
