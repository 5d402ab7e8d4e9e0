//! Shadertoy's tabs as files side by side.
//!
//! A channel's input is given by an `#iChannel0 "file://..."` line, as in VS Code's Shader Toy extension, or by a
//! README that lists each tab's inputs. Failing both, channel 0 reads Buffer A, channel 1 Buffer B, and so on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::media::{Media, Wanted};
use super::{BUFFERS, CUBE, Channel, Content, IMAGE, Project, Tab, sampler};
use crate::asset::InputFile;
use crate::atom::Atom;
use crate::codecs::text::{blank_comments, identifiers};
use crate::diag::{Diagnostic, Report, Result};
use crate::files;
use crate::formats::standalone::stage::FRAGMENT_EXTENSIONS;
use crate::formats::standalone::stage::Sources;
use crate::shader::token::{Token, directive, lines};
use crate::shader::{Chunk, Library};

const COMMON: &str = "Common";
/// The most tabs that directives can bring in.
const MAX_TABS: usize = 32;

/// What a shader's files have in common, and the tab that this one is: `sea` and Buffer A for `sea_bufA.glsl`.
fn tab_of(path: &Path) -> Option<(String, &'static str)> {
    let stem = path.file_stem()?.to_string_lossy().to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let stem = stem.replace("buffer", "buf");
    BUFFERS.into_iter().chain([CUBE, IMAGE, COMMON]).find_map(|tab| {
        Some((stem.strip_suffix(&tab.to_lowercase().replace("buffer", "buf").replace(' ', ""))?.to_owned(), tab))
    })
}

struct Reader<'a> {
    library: &'a Library<'a>,
    /// The files that are named as tabs of this shader.
    siblings: Vec<(&'static str, PathBuf)>,
    readme: String,
    /// The tabs that are read, or being read.
    seen: Vec<(&'static str, PathBuf)>,
    tabs: Vec<Tab>,
}

pub fn read(sources: Sources, input: &InputFile, report: &mut Report) -> Result<Project> {
    let (library, folder, own) = (sources.library, files::folder_of(&input.path), tab_of(&input.path));
    let mut reader =
        Reader { library, siblings: Vec::new(), readme: String::new(), seen: Vec::new(), tabs: Vec::new() };
    if let Some((prefix, _)) = &own {
        for name in library.files.list(folder) {
            let path = input.path.with_file_name(name);
            if let Some((_, tab)) = tab_of(&path).filter(|(other, _)| other == prefix)
                && FRAGMENT_EXTENSIONS.contains(&&*files::extension(&path))
            {
                reader.siblings.push((tab, path));
            }
        }
        reader.siblings.sort();
        if let Ok(path) = library.files.find(folder, "README.md") {
            reader.readme = library.files.read_text(&path)?;
        }
    }
    // Without buffers or a Common tab beside it, a name such as `my_buffer_a` means nothing.
    let named = own.map(|(_, tab)| tab).filter(|tab| BUFFERS.contains(tab) && reader.siblings.len() > 1);
    let text = input.text();
    let shown = if is_cube(&text) { CUBE } else { named.unwrap_or(IMAGE) };
    reader.add(shown, &input.path, text, report)?;
    if reader.tabs.iter().all(|tab| [CUBE, IMAGE].contains(&tab.name) || BUFFERS.contains(&tab.name)) {
        reader.tabs.sort_by_key(|tab| tab.name);
    }
    let common = reader.siblings.iter().find(|(tab, _)| *tab == COMMON).and_then(|(_, path)| path.file_name());
    let common = common.and_then(|name| library.find(folder, &name.to_string_lossy())).transpose()?;
    Ok(Project { common, tabs: reader.tabs, shown })
}

fn is_cube(text: &str) -> bool {
    let has = |name: &str| text.contains(name) && identifiers(&blank_comments(text)).any(|word| word == name);
    has("mainCubemap") && !has("mainImage")
}

/// The directives that describe a channel, and that no preprocessor knows.
fn is_channel_line(line: &[Token]) -> bool {
    directive(line).is_some_and(|(keyword, _)| keyword.starts_with("iChannel"))
}

impl Reader<'_> {
    /// Adds a tab, after those that it reads.
    fn add(&mut self, name: &'static str, path: &Path, text: String, report: &mut Report) -> Result<()> {
        self.seen.push((name, files::identity(path)));
        let chunk = self.library.chunk(self.library.add(path, text)?, None);
        let mut channels = [const { None }; 4];
        for (index, channel) in channels.iter_mut().enumerate() {
            let uniform = format!("iChannel{index}");
            *channel = match self.by_directives(name, path, &chunk, &uniform, report)? {
                None if self.readme.contains("**iChannel") => self.by_readme(name, path, &uniform, report)?,
                None if chunk.tokens.iter().any(|token| token.is(&uniform)) => self.by_number(path, index, report)?,
                channel => channel,
            };
        }
        let tokens = lines(&chunk.tokens).filter(|line| !is_channel_line(line)).flatten().copied().collect();
        self.tabs.push(Tab { name, code: Arc::new(Chunk { start: chunk.start, tokens }), channels });
        Ok(())
    }

    /// The buffer that the file at `path` draws.
    fn buffer(&mut self, path: &Path, report: &mut Report) -> Result<Content> {
        let identity = files::identity(path);
        if let Some((name, _)) = self.seen.iter().find(|(_, seen)| *seen == identity) {
            return Ok(Content::Buffer(name));
        }
        if self.seen.len() == MAX_TABS {
            return Err(
                Diagnostic::error(format!("the shader has more than the limit of {MAX_TABS} tabs")).in_file(path)
            );
        }
        let sibling = self.siblings.iter().find(|(_, other)| files::identity(other) == identity);
        let mut name =
            sibling.map_or_else(|| path.file_name().unwrap_or_default().to_string_lossy().into(), |it| it.0.to_owned());
        let text = self.library.files.read_text(path)?;
        if is_cube(&text) {
            name = CUBE.into();
        }
        if self.seen.iter().any(|(seen, _)| *seen == name) {
            name += &format!(" {}", self.seen.len());
        }
        let name = Atom::from(&*name).as_str();
        self.add(name, path, text, report)?;
        Ok(Content::Buffer(name))
    }

    fn sibling(&self, name: &str) -> Option<PathBuf> {
        self.siblings.iter().find(|(tab, _)| *tab == name).map(|(_, path)| path.clone())
    }

    /// Reads `#iChannel0 "file://a.png"`, and such lines as `#iChannel0::WrapMode "Clamp"`.
    fn by_directives(
        &mut self,
        tab: &'static str,
        path: &Path,
        chunk: &Chunk,
        uniform: &str,
        report: &mut Report,
    ) -> Result<Option<Channel>> {
        let setting = |key: &str| {
            lines(&chunk.tokens).filter_map(directive).filter(|(keyword, _)| *keyword == uniform).find_map(
                |(_, rest)| {
                    let (value, before) = rest.split_last()?;
                    (before.last().map_or("", Token::str) == key).then(|| value.str().trim_matches('"'))
                },
            )
        };
        let Some(source) = setting("").map(|source| source.trim_start_matches("file://")) else { return Ok(None) };
        let word = |key, default: &str| setting(key).unwrap_or(default).to_lowercase();
        let (content, wrap) = if source == "self" {
            (Content::Buffer(tab), "clamp")
        } else if FRAGMENT_EXTENSIONS.contains(&&*files::extension(Path::new(source))) {
            (self.buffer(&self.library.files.resolve(files::folder_of(path), source), report)?, "clamp")
        } else {
            let kind = word("Type", "texture");
            let wanted = Wanted { kind: &kind, source, vflip: kind == "texture", srgb: false };
            (Content::Media(Media::load(self.library.files, path, &wanted, report)?), "repeat")
        };
        let filter = if word("MinFilter", "").contains("mipmap") { "mipmap".into() } else { word("MagFilter", "") };
        Ok(Some(Channel { content, sampler: sampler(&filter, &word("WrapMode", wrap)) }))
    }

    /// Reads `* **iChannel0**: Buffer A _(linear, clamp, vflipped)_` under the heading `### Image`.
    fn by_readme(&mut self, tab: &str, path: &Path, uniform: &str, report: &mut Report) -> Result<Option<Channel>> {
        let section =
            self.readme.split("\n### ").find(|section| section.lines().next().is_some_and(|it| it.trim() == tab));
        let label = format!("**{uniform}**:");
        let line = section.and_then(|section| section.split_once(&label)?.1.lines().next()).map(str::to_owned);
        let Some((what, states)) = line.as_deref().and_then(|line| line.split_once("_(")) else { return Ok(None) };
        let (what, states) = (what.trim(), Vec::from_iter(states.split([',', ')']).map(str::trim)));
        let content = match self.sibling(what) {
            Some(buffer) => self.buffer(&buffer, report)?,
            None => {
                let (kind, source) = what.trim_matches(['[', ')']).split_once("](").unwrap_or((what, ""));
                let wanted =
                    Wanted { kind, source, vflip: states.contains(&"vflipped"), srgb: states.contains(&"srgb") };
                Content::Media(Media::load(self.library.files, path, &wanted, report)?)
            }
        };
        Ok(Some(Channel { content, sampler: sampler(states[0], states.get(1).unwrap_or(&"")) }))
    }

    fn by_number(&mut self, path: &Path, index: usize, report: &mut Report) -> Result<Option<Channel>> {
        let Some(buffer) = self.sibling(BUFFERS[index]).filter(|_| self.siblings.len() > 1) else { return Ok(None) };
        let message = format!("nothing says what iChannel{index} reads, so it gets {}", BUFFERS[index]);
        let file = buffer.file_name().unwrap_or_default().display();
        report.warn(
            Diagnostic::error(message)
                .in_file(path)
                .help(format!("say so with a line #iChannel{index} \"file://{file}\"")),
        );
        Ok(Some(Channel { content: self.buffer(&buffer, report)?, sampler: sampler("linear", "clamp") }))
    }
}
