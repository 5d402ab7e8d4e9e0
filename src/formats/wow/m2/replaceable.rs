//! An M2's replaceable textures. A creature's display names them; without one, we take the images beside the model that
//! are named after it.

use std::collections::BTreeMap;
use std::path::Path;

use super::super::file::m2::{BODY, FIRST_SKIN, ITEM, LAST_SKIN, SKINS, Texture};
use super::super::stem;
use super::displays::Display;
use crate::diag::Diagnostic;
use crate::files::{self, Files};

pub struct Replaceable<'a> {
    model: &'a Path,
    /// The kind that an image given with the model is meant for.
    main: Option<u32>,
    /// The file of each kind that has one of its own.
    found: BTreeMap<u32, String>,
}

impl<'a> Replaceable<'a> {
    /// `drawn` holds the textures in use.
    pub fn find<'t>(
        files: &Files,
        model: &'a Path,
        drawn: impl Iterator<Item = &'t Texture>,
        display: Option<&Display>,
    ) -> Self {
        let kinds = drawn.map(|texture| texture.kind).filter(|&kind| kind != 0);
        let main = kinds.min_by_key(|&kind| (kind != BODY, kind != FIRST_SKIN, kind));
        let listed = display.into_iter().flat_map(|it| SKINS.zip(&it.skins)).filter(|(_, name)| !name.is_empty());
        let mut found: BTreeMap<_, _> = match main {
            Some(BODY) => [BODY].into_iter().zip(candidates(files, model, "skin")).collect(),
            Some(FIRST_SKIN..=LAST_SKIN) if listed.clone().next().is_none() => {
                SKINS.zip(candidates(files, model, "skin")).collect()
            }
            Some(ITEM) => [ITEM].into_iter().zip(candidates(files, model, "")).collect(),
            _ => BTreeMap::new(),
        };
        found.extend(listed.map(|(kind, name)| (kind, format!("{name}.blp"))));
        let replaceable = Self { model, main, found };
        if main.is_some() && replaceable.found.is_empty() {
            // Record the path, so that the watcher sees the file appear.
            files.record(&files::folder_of(model).join(replaceable.expected()), None);
        }
        replaceable
    }

    /// The file to draw `texture` with. The game ignores a replaceable one's name, so that comes second. A
    /// creature's first skin stands in for its others.
    pub fn name<'t>(&'t self, texture: &'t Texture) -> Option<&'t str> {
        let first_skin = if SKINS.contains(&texture.kind) { self.found.get(&FIRST_SKIN) } else { None };
        let named = Some(&texture.name).filter(|name| !name.is_empty());
        self.found.get(&texture.kind).or(named).or(first_skin).map(String::as_str)
    }

    /// Whether an image that is given with the model replaces `texture`: the main kind, and any that has no file.
    pub fn takes_image(&self, texture: &Texture) -> bool {
        Some(texture.kind) == self.main || texture.name.is_empty() && !self.found.contains_key(&texture.kind)
    }

    /// For a texture that has no [`Self::name`].
    pub fn missing(&self, index: usize, texture: &Texture) -> Diagnostic {
        let problem = match texture.kind {
            0 => "has no name".into(),
            kind => format!("is one that the game supplies (type {kind})"),
        };
        let mut message = format!("texture {index} {problem}: give an image with the model");
        if Some(texture.kind) == self.main && matches!(texture.kind, BODY | ITEM | FIRST_SKIN..=LAST_SKIN) {
            message += &format!(", or put {} beside it", self.expected());
        }
        Diagnostic::error(message).in_file(self.model)
    }

    fn expected(&self) -> String {
        format!("{}{}.blp", stem(self.model), if self.main == Some(ITEM) { "" } else { "Skin" })
    }
}

/// The images beside `model` whose names start with its own, best first: those that go on with `suffix`, at once
/// or later.
fn candidates(files: &Files, model: &Path, suffix: &str) -> Vec<String> {
    let (folder, start) = (files::folder_of(model), stem(model).to_lowercase());
    let mut ranked = Vec::new();
    for path in files.list(folder).into_iter().map(|name| folder.join(name)) {
        let (name, extension) = (stem(&path).to_lowercase(), files::extension(&path));
        let Some(rest) = name.strip_prefix(&start) else { continue };
        let fits = if suffix.is_empty() { rest.is_empty() } else { rest.contains(suffix) };
        if extension == "blp" || extension == "png" && fits && !is_capture(files, &path) {
            ranked.push((
                (!fits, !rest.starts_with(suffix)),
                name,
                extension,
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            ));
        }
    }
    ranked.sort();
    // A PNG may be a BLP's copy.
    ranked.dedup_by(|later, earlier| later.1 == earlier.1);
    ranked.into_iter().map(|(.., file)| file).collect()
}

/// A picture of the model is often saved beside it, under its name.
fn is_capture(files: &Files, path: &Path) -> bool {
    let bytes = files.peek(path).unwrap_or_default();
    let png = png::Decoder::new(std::io::Cursor::new(bytes)).read_info();
    png.is_ok_and(|png| {
        png.info().utf8_text.iter().any(|chunk| chunk.keyword == crate::codecs::picture::RECORD_KEYWORD)
    })
}
