//! A glTF file's JSON and the bytes that it points to.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use gltf_json as json;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::asset::relocate;
use crate::asset::{MemoryBudget, check_parts};
use crate::codecs::bytes::{Bytes, Endian};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, Files};
use crate::scene::animation::Deformer;

#[derive(serde::Deserialize)]
pub struct PreciseNode {
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
}

pub struct Gltf<'a> {
    pub root: json::Root,
    pub path: &'a Path,
    /// By node. Empty unless `root`'s `f32` translations are too coarse.
    pub precise_nodes: Vec<PreciseNode>,
    files: &'a Files,
    /// For each buffer, an index into `sources`, since many buffers may name one file.
    buffers: Vec<usize>,
    sources: Vec<Cow<'a, [u8]>>,
    pub geometry: MemoryBudget,
}

impl<'a> Gltf<'a> {
    pub fn parse(files: &'a Files, path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let (text, binary) = split(path, bytes)?;
        let text = files::decode(text);
        let root = super::lenient::parse(text.trim_end_matches('\0')).map_err(|error| {
            let error = match error.line() {
                0 => Diagnostic::error(error).in_file(path),
                _ => Diagnostic::json(&error, path, &text),
            };
            Diagnostic { message: format!("this is not glTF 2.0: {}", error.message), ..error }
        })?;
        let (precise_nodes, sources) = (precise_nodes(&root, text.trim_end_matches('\0')), vec![binary.into()]);
        let mut gltf = Self { root, path, precise_nodes, files, buffers: Vec::new(), sources, geometry: budget(0) };
        let json::Asset { version, min_version, .. } = &gltf.root.asset;
        if !min_version.as_ref().map_or(version.starts_with('2'), |least| least == "2.0") {
            let needed = min_version.as_ref().unwrap_or(version);
            return Err(gltf.error(format!("it needs glTF {needed}, but only 2.0 is read")));
        }
        let mut known = HashMap::new();
        for buffer in &gltf.root.buffers {
            // What a fallback holds, the compressed buffers hold too.
            let mut extensions = buffer.extensions.iter().flat_map(|extensions| extensions.others.values());
            let is_fallback = extensions.any(|extension| extension["fallback"] == true);
            let Some(uri) = buffer.uri.as_ref().filter(|_| !is_fallback) else {
                gltf.buffers.push(0);
                continue;
            };
            let file = (!uri.starts_with("data:")).then(|| files::identity(&gltf.locate(uri)));
            let next = gltf.sources.len();
            let source = file.map_or(next, |file| *known.entry(file).or_insert(next));
            if source == next {
                gltf.sources.push(gltf.fetch(uri)?.1.into());
            }
            gltf.buffers.push(source);
        }
        gltf.geometry = budget(gltf.sources.iter().map(|source| source.len() as u64).sum());
        gltf.count_nodes().map(|()| gltf)
    }

    /// Any number of nodes may name one mesh.
    fn count_nodes(&self) -> Result<()> {
        let json::Root { nodes, meshes, .. } = &self.root;
        let parts = nodes.iter().filter_map(|node| Some(meshes.get(node.mesh?.value())?.primitives.len()));
        check_parts(parts.sum()).map_err(|error| error.in_file(self.path))
    }

    /// The extension called `name` among the `others` of the object at `label`, if it has it.
    pub fn extension<T: DeserializeOwned>(
        &self,
        others: Option<&Map<String, Value>>,
        name: &str,
        label: std::fmt::Arguments,
    ) -> Result<Option<T>> {
        super::lenient::extension(others, name).map_err(|error| self.error(format!("{name} of {label}: {error}")))
    }

    /// Adds a buffer of `bytes`, and returns a view of all of it.
    pub fn add_buffer(&mut self, bytes: Vec<u8>) -> json::buffer::View {
        let byte_length = bytes.len().into();
        self.buffers.push(self.sources.len());
        self.sources.push(bytes.into());
        let extras = Default::default;
        let buffer =
            self.root.push(json::Buffer { byte_length, name: None, uri: None, extensions: None, extras: extras() });
        let (byte_offset, byte_stride, name, target, extensions) = (None, None, None, None, None);
        json::buffer::View { buffer, byte_length, byte_offset, byte_stride, name, target, extensions, extras: extras() }
    }

    /// Charges `count` items of `size` bytes to the memory budget.
    pub fn spend(&self, count: usize, size: usize) -> Result<()> {
        self.geometry.spend(count.min(u32::MAX as usize).saturating_mul(size)).map_err(|error| error.in_file(self.path))
    }

    pub fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::error(message).in_file(self.path)
    }

    /// An item of the top-level array called `list`.
    pub fn get<T>(&self, index: json::Index<T>, list: &str) -> Result<&T>
    where
        json::Root: json::root::Get<T>,
    {
        self.root.get(index).ok_or_else(|| self.error(format!("{list}[{index}] is used but does not exist")))
    }

    /// The bytes behind a URI, which is embedded data or a file, and the file that they came from.
    pub fn fetch(&self, uri: &str) -> Result<(PathBuf, Vec<u8>)> {
        if let Some(data) = uri.strip_prefix("data:") {
            let encoded = data.split_once(',').map_or("", |(_, encoded)| encoded);
            let bytes = base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT.decode(encoded);
            return Ok((
                self.path.into(),
                bytes.map_err(|error| self.error(format!("a data URI is not base64: {error}")))?,
            ));
        }
        let path = self.locate(uri);
        self.files.read(&path).map(|bytes| (path, bytes))
    }

    /// About how many bytes [`Self::fetch`] would give.
    pub fn size_hint(&self, uri: &str) -> u64 {
        if uri.starts_with("data:") { uri.len() as u64 } else { self.files.size_hint(&self.locate(uri)) }
    }

    fn locate(&self, uri: &str) -> PathBuf {
        // The specification wants names percent-encoded, but many files spell them out.
        let folder = files::folder_of(self.path);
        let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let find = |reference| relocate::find(self.files, folder, reference);
        find(&decoded).unwrap_or_else(|expected| find(uri).unwrap_or(expected))
    }

    /// A buffer view's bytes and its stride, if it has one.
    pub fn view(&self, index: json::Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get(index, "bufferViews")?;
        let (start, length) = (view.byte_offset.unwrap_or_default().0, view.byte_length.0);
        let bytes = self.slice(view.buffer, start as usize, length as usize, index)?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    /// The part of a buffer that `view` asks for.
    pub fn slice(
        &self,
        buffer: json::Index<json::Buffer>,
        start: usize,
        length: usize,
        view: impl std::fmt::Display,
    ) -> Result<&[u8]> {
        self.get(buffer, "buffers")?;
        let bytes = &self.sources[self.buffers[buffer.value()]];
        bytes.get(start..).and_then(|rest| rest.get(..length)).ok_or_else(|| {
            let size = bytes.len();
            self.error(format!(
                "bufferViews[{view}], {length} bytes at offset {start}, runs past the {size} bytes of buffers[{buffer}]"
            ))
        })
    }
}

/// Reads the nodes again in doubles, if one of them is far away.
fn precise_nodes(root: &json::Root, text: &str) -> Vec<PreciseNode> {
    #[derive(serde::Deserialize)]
    struct Root {
        nodes: Vec<PreciseNode>,
    }
    let translation = |node: &json::Node| node.matrix.map(|[.., x, y, z, _]| [x, y, z]).or(node.translation);
    if root.nodes.iter().filter_map(translation).flatten().all(|distance| distance.abs() <= Deformer::NEAR) {
        return Vec::new();
    }
    serde_json::from_str(text).map(|root: Root| root.nodes).unwrap_or_default()
}

/// The memory budget for the geometry of a file whose buffers hold `stored` bytes.
fn budget(stored: u64) -> MemoryBudget {
    MemoryBudget::new("the meshes", (2 << 30) + 32 * stored)
}

/// The materials as the file spells them, without the values that it leaves to their defaults.
pub fn written_materials(path: &Path, bytes: &[u8]) -> Result<Vec<Value>> {
    #[derive(serde::Deserialize)]
    struct Root {
        materials: Vec<Value>,
    }
    let text = files::decode(split(path, bytes)?.0);
    Ok(serde_json::from_str(text.trim_end_matches('\0')).map(|root: Root| root.materials).unwrap_or_default())
}

/// The JSON, and a GLB's binary chunk.
fn split<'a>(path: &'a Path, data: &'a [u8]) -> Result<(&'a [u8], &'a [u8])> {
    if !data.starts_with(b"glTF") {
        return Ok((data, &[]));
    }
    let file = Bytes { path, data, endian: Endian::Little };
    let version = file.u32(4, "the version")?;
    if version != 2 {
        return Err(file.error(4, format!("the version is {version}, but only glTF 2 is read")));
    }
    let chunk = |at: usize, name: &str| file.slice(at + 8, file.u32(at, name)? as usize, name);
    let text = chunk(12, "the JSON chunk")?;
    let next = 20 + text.len();
    Ok((text, if next + 8 <= file.data.len() { chunk(next, "the binary chunk")? } else { &[] }))
}
