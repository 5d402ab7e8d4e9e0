//! A stage's source, as a driver would be given it.

use std::collections::BTreeMap;
use std::sync::Arc;

use naga::ShaderStage;

use crate::diag::Place;
use crate::shader::SourceFile;
use crate::shader::token::{self, Token};

/// One stage after preprocessing, without the functions that it never calls.
#[derive(Clone, Debug)]
pub struct Listing {
    pub stage: ShaderStage,
    /// The file that it started from.
    pub original: Arc<SourceFile>,
    /// Its `#version` line, if it has one.
    pub version: String,
    pub tokens: Arc<[Token]>,
    /// The lines that naga was given, each with the token that it came from.
    pub lowered: Arc<[(String, Token)]>,
    pub signature: super::entry::Signature,
    /// The files that its tokens stand in, by number.
    pub sources: BTreeMap<u32, Arc<SourceFile>>,
}

impl Listing {
    pub fn text(&self) -> String {
        format!("{}{}\n", self.version, token::spell(&self.tokens))
    }

    /// The file and the byte of a token's [`Self::place`], unless we wrote that token.
    pub fn origin(&self, token: &Token) -> Option<(&Arc<SourceFile>, usize)> {
        let (file, byte) = (self.sources.get(&token.site.file)?, token.site.offset as usize);
        let is_written = token.at != token.site || file.text.get(byte..)?.starts_with(token.str());
        is_written.then_some((file, byte))
    }

    /// Where one of its tokens was written, or the macro that gave it was used.
    pub fn place(&self, token: &Token) -> Option<Place> {
        let source = self.sources.get(&token.site.file)?;
        Some(Place::in_text(&source.path, &source.text, token.site.offset as usize))
    }
}
