//! The record of how a PNG was made: JSON in a text chunk. It holds no timestamp or absolute path, so that equal
//! captures are equal files.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use glam::UVec2;
use image::RgbaImage;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::places::{self, Tail};
use super::user_name;
use crate::codecs::picture;
use crate::diag::{Diagnostic, Result};
use crate::document::Document;
use crate::files::{self, Files, Fingerprint, Log};
use crate::formats;
use crate::options::{CaptureOptions, SceneOptions, Setup, Size};
use crate::render::{self, Gpu};

const FORMAT: u32 = 1;
/// The last chunk of every whole PNG.
const END: &[u8] = b"\0\0\0\0IEND\xAE\x42\x60\x82";

fn sha256(files: &Files, path: &Path) -> Option<String> {
    files.read(path).ok().map(|bytes| sha256_of(&bytes))
}

fn sha256_of(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The device and the files that a document is drawn from.
#[derive(Clone, Debug)]
pub struct Origin {
    adapter: String,
    inputs: Vec<(PathBuf, String)>,
}

impl Origin {
    /// `read` lists the files that opening the document read.
    pub fn new(gpu: &Gpu, read: &Log) -> Self {
        let files = formats::files();
        // A file that has changed since then gets an empty hash, which no file matches.
        let hashed = |(path, held): (&PathBuf, &Fingerprint)| {
            let bytes = files.read(path).ok()?;
            let is_same = files::fingerprint(Some(&bytes)) == *held;
            Some((path.clone(), if is_same { sha256_of(&bytes) } else { String::new() }))
        };
        let inputs = read.par_iter().filter(|(_, held)| held.is_some()).filter_map(hashed).collect();
        Self { adapter: render::describe(&gpu.adapter), inputs }
    }

    /// Each input's hash, keyed by its resolved path.
    fn by_place(&self) -> BTreeMap<PathBuf, &String> {
        self.inputs.iter().map(|(path, sha256)| (files::place(path), sha256)).collect()
    }

    /// The record for a PNG at `output` of `document`, which `flags` opened.
    pub fn record(&self, flags: &Setup, document: &Document, output: &Path) -> Result<Record> {
        let folder = files::folder_of(output);
        // Options that do not affect the picture are omitted, and defaults are written explicitly.
        let mut flags = Setup {
            capture: CaptureOptions {
                size: Some(Size(document.size())),
                samples: Some(document.samples()),
                shard: None,
                resume: false,
                ..flags.capture.clone()
            },
            scene: SceneOptions { strict: false, ..flags.scene.clone() },
            ..flags.clone()
        };
        let files = formats::files();
        flags.map_paths(|path| places::name(&files.as_stored(path), folder).into());
        let mut settings = flags.to_json()?;
        for text in settings.values_mut().flat_map(texts) {
            *text = user_name::hide(text);
        }
        let named = |(path, sha256): (PathBuf, &String)| RecordedInput {
            path: places::name(&path, folder),
            sha256: sha256.clone(),
        };
        let mut inputs: Vec<_> = self.by_place().into_iter().map(named).collect();
        inputs.sort();
        let (version, adapter) = (env!("CARGO_PKG_VERSION").into(), self.adapter.clone());
        Ok(Record { format: FORMAT, version, adapter, settings, frame: None, inputs })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct RecordedInput {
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
    inputs: Vec<RecordedInput>,
}

impl Record {
    pub fn for_frame(&self, frame: u32) -> Self {
        Self { frame: Some(frame), ..self.clone() }
    }

    /// A PNG encoder that writes the record.
    pub fn encoder<W: Write>(&self, to: W, size: UVec2) -> Result<png::Encoder<'static, W>> {
        let mut encoder = picture::png_encoder(to, size.x, size.y);
        let text = serde_json::to_string(self).map_err(Diagnostic::error)?;
        encoder.add_itxt_chunk(picture::RECORD_KEYWORD.into(), text).map_err(Diagnostic::error)?;
        Ok(encoder)
    }

    /// `picture` as a PNG with this record.
    pub fn encode(&self, picture: &RgbaImage) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(picture.len() / 4);
        picture::write_png(self.encoder(&mut bytes, picture.dimensions().into())?, picture)?;
        Ok(bytes)
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&formats::files().read(path)?).map_err(|error| error.in_file(path))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let png = png::Decoder::new(Cursor::new(bytes)).read_info();
        let png = png.map_err(|error| Diagnostic::error(format!("cannot read it as a PNG: {error}")))?;
        let chunk =
            png.info().utf8_text.iter().find(|chunk| chunk.keyword == picture::RECORD_KEYWORD).ok_or_else(|| {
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
        for text in settings.values_mut().flat_map(texts) {
            *text = user_name::restore(text).ok_or_else(|| {
                Diagnostic::error(format!("its record hides the name of another user, in `{text}`"))
                    .help("set the environment variable USER to that name")
            })?;
        }
        let mut flags = Setup::from_json(settings).map_err(damaged)?;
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

    /// Resolves `name` to the candidate file with the recorded hash, or to the candidate folder that holds such a file.
    fn find(&self, name: &str, folder: &Path) -> Option<PathBuf> {
        let files = formats::files();
        let is_right = |path: &PathBuf| {
            self.inputs.iter().any(|input| match input.path.strip_prefix(name) {
                Some("") => sha256(&files, path).as_ref() == Some(&input.sha256),
                Some(rest) => {
                    rest.strip_prefix('/').and_then(|rest| sha256(&files, &files::referred(path, rest))).as_ref()
                        == Some(&input.sha256)
                }
                None => false,
            })
        };
        let called = || places::candidates(&files, name, folder).filter(|path| places::is_called(path, name));
        called()
            .find(is_right)
            .or_else(|| places::candidates(&files, name, folder).find(is_right))
            .or_else(|| called().next())
    }

    /// The inputs that were changed, removed or added in `now`.
    pub fn changed_inputs(&self, now: &Origin) -> Vec<String> {
        let read: Vec<_> = now.by_place().into_iter().map(|(path, sha256)| (Tail::of(&path), path, sha256)).collect();
        // Each recorded input is paired with one file, best path match first. The hash only breaks ties.
        let mut pairs = Vec::new();
        for (old, input) in self.inputs.iter().enumerate() {
            let name = Tail::of(Path::new(&input.path));
            for (new, (path, _, sha256)) in read.iter().enumerate() {
                pairs.extend(name.fit(path).map(|fit| (fit, **sha256 == input.sha256, old, new)));
            }
        }
        pairs.sort_unstable();
        let (mut is_same, mut is_paired) = (vec![None; self.inputs.len()], vec![false; read.len()]);
        for (_, same, old, new) in pairs.into_iter().rev() {
            if is_same[old].is_none() && !is_paired[new] {
                (is_same[old], is_paired[new]) = (Some(same), true);
            }
        }
        let changed = self.inputs.iter().zip(is_same).filter(|(_, same)| *same != Some(true));
        let added = read.iter().zip(is_paired).filter(|(_, paired)| !paired);
        let added = added.map(|((_, path, _), _)| format!("{} (new)", places::name(path, Path::new("."))));
        changed.map(|(input, _)| input.path.clone()).chain(added).collect()
    }

    /// The release and adapter that made the PNG, if they are not those of `now`.
    pub fn other_maker(&self, now: &Origin) -> Option<String> {
        (self.version != env!("CARGO_PKG_VERSION") || self.adapter != now.adapter)
            .then(|| format!("Slicelight {} on {}", self.version, self.adapter))
    }
}

/// Every string in `value`.
fn texts(value: &mut Value) -> Vec<&mut String> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(list) => list.iter_mut().flat_map(texts).collect(),
        Value::Object(table) => table.values_mut().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

fn damaged(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("its record of how it was made is damaged: {error}"))
}
