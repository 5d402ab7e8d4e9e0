//! What a PNG says of how it was made: JSON in a text chunk. It holds no time and no place, so that equal captures
//! are equal files.

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::RgbaImage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::places;
use crate::diag::{Diagnostic, Result};
use crate::document::Document;
use crate::files::{self, Files, Log};
use crate::format::picture;
use crate::import::{Setup, Size};
use crate::params::Assignment;
use crate::render::{self, Gpu};

const KEYWORD: &str = "slicelight";
const FORMAT: u32 = 1;
/// The last chunk of every whole PNG.
const END: &[u8] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

fn sha256(path: &Path) -> Option<String> {
    Some(Sha256::digest(Files::default().read(path).ok()?).iter().map(|byte| format!("{byte:02x}")).collect())
}

/// The device and the files that a document is drawn from.
#[derive(Clone, Debug)]
pub struct Origin {
    adapter: String,
    inputs: Vec<(PathBuf, String)>,
}

impl Origin {
    /// `read` is what opening the document read.
    pub fn new(gpu: &Gpu, read: &Log) -> Self {
        let found = read.par_iter().filter(|(_, held)| held.is_some());
        let inputs = found.filter_map(|(path, _)| Some((path.clone(), sha256(path)?))).collect();
        Self { adapter: render::describe(&gpu.adapter), inputs }
    }

    /// Fails if one of `outputs` is an input.
    pub fn keep_inputs(&self, outputs: impl IntoIterator<Item = PathBuf>) -> Result<()> {
        let inputs: std::collections::BTreeSet<_> = self.inputs.iter().map(|(path, _)| files::identity(path)).collect();
        outputs.into_iter().find(|path| path.exists() && inputs.contains(&files::identity(path))).map_or(
            Ok(()),
            |path| {
                Err(Diagnostic::error("the scene reads this file, so the capture does not replace it").in_file(&path))
            },
        )
    }

    /// The record for a PNG at `output` of `document`, which `flags` opened.
    pub fn record(&self, flags: &Setup, document: &Document, output: &Path) -> Result<Record> {
        let folder = files::folder_of(output);
        // What does not change the picture is left out, and what has a default is spelt out.
        let mut flags = Setup {
            size: Some(Size(document.size())),
            samples: Some(document.samples()),
            strict: false,
            shard: None,
            resume: false,
            ..flags.clone()
        };
        flags.map_paths(|path| places::name(path, folder).into());
        // By way of text, a 32-bit number keeps its short form.
        let text = serde_json::to_string(&flags).map_err(Diagnostic::error)?;
        let mut settings: serde_json::Map<_, _> = serde_json::from_str(&text).map_err(Diagnostic::error)?;
        settings.retain(|_, value: &mut Value| !value.is_null());
        for (key, list) in [("set", flags.set), ("textures", flags.textures)] {
            let list: Vec<_> = list.iter().map(|given| format!("{}={}", given.name, given.text)).collect();
            settings.extend((!list.is_empty()).then(|| (key.to_owned(), list.into())));
        }
        let named =
            |(path, sha256): &(PathBuf, String)| Source { path: places::name(path, folder), sha256: sha256.clone() };
        let mut inputs: Vec<_> = self.inputs.iter().map(named).collect();
        inputs.sort();
        inputs.dedup();
        let (version, adapter) = (env!("CARGO_PKG_VERSION").into(), self.adapter.clone());
        Ok(Record { format: FORMAT, version, adapter, settings, frame: None, inputs })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Source {
    path: String,
    sha256: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    format: u32,
    version: String,
    adapter: String,
    /// The flags, by their keys in a scene file.
    settings: serde_json::Map<String, Value>,
    /// `None` for a file that holds every frame.
    pub frame: Option<u32>,
    inputs: Vec<Source>,
}

impl Record {
    pub fn for_frame(&self, frame: u32) -> Self {
        Self { frame: Some(frame), ..self.clone() }
    }

    /// A PNG encoder that writes the record.
    pub fn encoder<W: Write>(&self, to: W, size: UVec2) -> Result<png::Encoder<'static, W>> {
        let mut encoder = picture::png_encoder(to, size.x, size.y);
        let text = serde_json::to_string(self).map_err(Diagnostic::error)?;
        encoder.add_itxt_chunk(KEYWORD.into(), text).map_err(Diagnostic::error)?;
        Ok(encoder)
    }

    /// `picture` as a PNG with this record.
    pub fn encode(&self, picture: &RgbaImage) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(picture.len() / 4);
        picture::write_png(self.encoder(&mut bytes, picture.dimensions().into())?, picture)?;
        Ok(bytes)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&Files::default().read(path)?).map_err(|error| error.in_file(path))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let png = png::Decoder::new(Cursor::new(bytes)).read_info();
        let png = png.map_err(|error| Diagnostic::error(format!("cannot read it as a PNG: {error}")))?;
        let chunk = png.info().utf8_text.iter().find(|chunk| chunk.keyword == KEYWORD).ok_or_else(|| {
            Diagnostic::error("the PNG does not say how it was made")
                .help("captures do, until an image editor or optimiser removes their text")
        })?;
        let mut chunk = chunk.clone();
        let text = chunk.decompress_text().and_then(|()| chunk.get_text()).map_err(damaged)?;
        let json: Value = serde_json::from_str(&text).map_err(damaged)?;
        if json["format"] != FORMAT {
            let message = format!("its record has format version {}, but this release reads {FORMAT}", json["format"]);
            return Err(Diagnostic::error(message));
        }
        serde_json::from_value(json).map_err(damaged)
    }

    /// Whether the file at `path` is a whole PNG with this very record.
    pub fn is_in(&self, path: &Path) -> bool {
        Files::default().read(path).is_ok_and(|bytes| bytes.ends_with(END) && Self::parse(&bytes).as_ref() == Ok(self))
    }

    /// The flags that make the PNG at `png` again, with the inputs found.
    pub fn flags(&self, png: &Path) -> Result<Setup> {
        let mut settings = self.settings.clone();
        let mut list = |key| -> Result<Vec<Assignment>> {
            let texts = settings.remove(key).map_or(Ok(Vec::new()), serde_json::from_value::<Vec<String>>);
            texts.map_err(damaged)?.iter().map(|text| text.parse().map_err(damaged)).collect()
        };
        let (set, textures) = (list("set")?, list("textures")?);
        let mut flags = Setup { set, textures, ..serde_json::from_value(settings.into()).map_err(damaged)? };
        let mut missing = None;
        flags.map_paths(|name| {
            self.find(&name.to_string_lossy(), files::folder_of(png))
                .unwrap_or_else(|| missing.insert(name.to_owned()).clone())
        });
        missing.map_or(Ok(flags), |name| {
            Err(Diagnostic::error(format!("cannot find its input {}", name.display()))
                .help("it is looked for from the PNG's folder, the current folder, and those above them"))
        })
    }

    /// Of several files that `name` may mean, the one with the recorded content; of folders, the one that holds such.
    fn find(&self, name: &str, folder: &Path) -> Option<PathBuf> {
        let is_right = |path: &PathBuf| {
            self.inputs.iter().any(|input| match input.path.strip_prefix(name) {
                Some("") => sha256(path).as_ref() == Some(&input.sha256),
                Some(rest) => {
                    rest.strip_prefix('/').and_then(|rest| sha256(&files::referred(path, rest))).as_ref()
                        == Some(&input.sha256)
                }
                None => false,
            })
        };
        places::candidates(name, folder).find(is_right).or_else(|| places::candidates(name, folder).next())
    }

    /// The inputs that `now` does not have with the same content.
    pub fn changed_inputs(&self, now: &Origin) -> Vec<&str> {
        let same = |input: &Source| {
            let name = Path::new(&input.path).file_name().unwrap_or_default();
            let is_named = |path: &Path| path.file_name().is_some_and(|other| other.eq_ignore_ascii_case(name));
            now.inputs.iter().any(|(path, sha256)| *sha256 == input.sha256 && is_named(path))
        };
        self.inputs.iter().filter(|input| !same(input)).map(|input| input.path.as_str()).collect()
    }

    /// The release and adapter that made the PNG, if they are not those of `now`.
    pub fn other_maker(&self, now: &Origin) -> Option<String> {
        (self.version != env!("CARGO_PKG_VERSION") || self.adapter != now.adapter)
            .then(|| format!("Slicelight {} on {}", self.version, self.adapter))
    }
}

fn damaged(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("its record of how it was made is damaged: {error}"))
}
