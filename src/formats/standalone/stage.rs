//! One stage of a GLSL file, preprocessed.

use std::path::PathBuf;
use std::sync::Arc;

use super::main_image;
use crate::asset::InputFile;
use crate::diag::Result;
use crate::files;
use crate::options::CompileRequest;
use crate::shader::glsl::{self, Es};
use crate::shader::preprocess::{Expanded, Preprocessor};
use crate::shader::token::{self, Position, Token, directive, lines};
use crate::shader::{Chunk, Library, with_deep_stack};

pub const FRAGMENT_EXTENSIONS: &[&str] = &["frag", "fs", "fsh", "glsl"];

/// What `shaders/desktop.glsl` defines.
const DESKTOP: [&str; 7] = [
    "uaddCarry",
    "usubBorrow",
    "umulExtended",
    "imulExtended",
    "textureGather",
    "textureQueryLevels",
    "textureQueryLod",
];

/// A stage's source.
pub struct StageSource {
    pub source: Expanded,
    /// The start of its file.
    pub start: Position,
    pub es: Option<Es>,
    /// Whether its version has the built-ins of GLSL 1.20.
    pub is_compatible: bool,
}

/// Where a stage's text comes from, and the user's options for it.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub library: &'a Library<'a>,
    pub request: &'a CompileRequest,
}

impl Sources<'_> {
    /// Whether `-D` defines `name`.
    pub fn defines(self, name: &str) -> bool {
        self.request.options.define.iter().any(|flag| flag.split('=').next() == Some(name))
    }

    /// [Preprocesses](Self::preprocess) one file.
    pub fn stage(self, input: &InputFile, stage: &str, flags: &[&str], version: Option<u32>) -> Result<StageSource> {
        let chunk = self.library.chunk(self.library.add(&input.path, input.text())?, None);
        self.preprocess(&[chunk], stage, flags, version)
    }

    /// Joins `chunks`, of which the last is the stage's own, with `flags` defined. `version` serves if it states none.
    ///
    /// An include is looked for beside the file that names it, then in the `-I` folders.
    pub fn preprocess(
        self,
        chunks: &[Arc<Chunk>],
        stage: &str,
        flags: &[&str],
        version: Option<u32>,
    ) -> Result<StageSource> {
        let (Self { library, request }, chunk) = (self, &chunks[chunks.len() - 1]);
        let resolve = |path: &Token| {
            let folders: Vec<PathBuf> = [files::folder_of(&library.source(path.at.file).path).into()]
                .into_iter()
                .chain(request.options.include.iter().cloned())
                .collect();
            let found = folders.iter().find_map(|folder| {
                library.find(folder, path.str()).or_else(|| library.find(folder, &format!("{}.chunk", path.text)))
            });
            let found = found.ok_or_else(|| {
                library.missing(path, &folders, path.str()).help("name the folder that holds it with -I".to_owned())
            })?;
            let found = found.map_err(|error| path.fault(format!("cannot read `{}`: {}", path.text, error.message)))?;
            let is_root = files::identity(&library.source(found.start.file).path)
                == files::identity(&library.source(chunk.start.file).path);
            Ok(if is_root { chunk.clone() } else { found })
        };
        let stated = lines(&chunk.tokens).find_map(|line| {
            directive(line).filter(|(keyword, _)| *keyword == "version")?.1.first()?.str().parse().ok()
        });
        let is_shadertoy = chunk.tokens.iter().any(|token| main_image::is_tabs_entry(token.str()));
        let mut source =
            Preprocessor::glsl(&resolve, stated.or(version).unwrap_or(if is_shadertoy { 300 } else { 100 }));
        flags.iter().for_each(|flag| source.define(flag, "1", chunk.start));
        source.define(&format!("{stage}_SHADER"), "1", chunk.start);
        glsl::defines(&request.options.define)?
            .iter()
            .for_each(|(name, value)| source.define(name, value, chunk.start));
        with_deep_stack(|| chunks.iter().try_for_each(|chunk| source.run(chunk)))
            .map_err(|fault| source.output.diagnose(library, fault))?;
        // Shadertoy puts its own version and precisions in front.
        let es = match stated.is_some() && !main_image::needs_host(&source.output.tokens) {
            true => Es::declared(&source.output).map_err(|fault| source.output.diagnose(library, fault))?,
            false => None,
        };
        if DESKTOP.iter().any(|name| token::undeclared(&source.output.tokens, name).is_some()) {
            let path = files::built_in("desktop.glsl");
            let mut extra = Preprocessor::glsl(&resolve, 450);
            extra
                .run(&library.chunk(library.add(&path, library.files.read_text(&path)?)?, None))
                .map_err(|fault| extra.output.diagnose(library, fault))?;
            source.output.tokens.extend(extra.output.tokens);
        }
        for token in source.output.tokens.iter_mut().filter(|token| token.is("__LINE__")) {
            (token.text, token.kind) =
                (library.place(token.site).line.unwrap_or(1).to_string().into(), token::Kind::Number);
        }
        let has_profile = source.output.pragmas.iter().flatten().any(|word| word.is("compatibility"));
        let is_compatible = has_profile || stated.map_or(!is_shadertoy, |version| (110..=140).contains(&version));
        Ok(StageSource { source: source.output, start: chunk.start, es, is_compatible })
    }
}
