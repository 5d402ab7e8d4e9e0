//! Where a stage's IR came from in its author's files.

use std::sync::Arc;

use naga::{Module, ShaderStage};

use super::hlsl::Program;
use super::validate::Failure;
use super::{SourceFile, Translated, glsl};

/// The bytes at which parts of a front end's input start, in order. Each has the file and the byte that it came from,
/// unless we wrote it. Bytecode has a file but no byte.
pub type Origins = Vec<(usize, Option<(Arc<SourceFile>, Option<usize>)>)>;

impl Translated {
    /// A stage's module as its front end read it, and the origins of that module's spans.
    pub fn source_ir(&self, stage: ShaderStage) -> Result<(Module, Origins), Failure> {
        let entry = self.entry_point(stage);
        if let Some(listing) = self.listing(stage) {
            let (mut text, mut origins) = (String::new(), Origins::new());
            for (line, token) in listing.lowered.iter() {
                let is_written = |file: &&Arc<SourceFile>| {
                    let there = file.text.get(token.at.offset as usize..);
                    token.at != token.site || there.is_some_and(|there| there.starts_with(token.str()))
                };
                let file = listing.sources.get(&token.site.file).filter(is_written);
                origins.push((text.len(), file.map(|file| (Arc::clone(file), Some(token.site.offset as usize)))));
                text.extend([line, "\n"]);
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
        }
        Ok(((*entry.module()).clone(), origins))
    }
}
