//! A disc's folders and files. All directories are read when it opens, and held to the limits here.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsStr;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::sectors::Sectors;
use crate::diag::Result;

const MAX_DEPTH: usize = 64;
const MAX_ENTRIES: usize = 200_000;
/// Of all directories together.
const MAX_DIRECTORY_BYTES: u64 = 64 << 20;

/// A record of a directory.
pub struct Entry {
    /// Where the record lies.
    pub offset: u64,
    pub name: String,
    pub is_folder: bool,
    /// Where the file or the folder's directory lies.
    pub extent: Range<u64>,
    /// Whether the next record holds more of this file.
    pub continues: bool,
}

/// Takes a directory's bytes and their offset.
pub type ParseDirectory<'a> = &'a dyn Fn(&[u8], u64) -> Result<Vec<Entry>>;

#[derive(Debug)]
pub enum Node {
    File(Vec<Range<u64>>),
    Folder(BTreeMap<String, Node>),
}

impl Node {
    /// Names match in any letter case, and an exact match wins.
    fn child(&self, name: &OsStr) -> Option<(&String, &Self)> {
        let (Self::Folder(children), Some(name)) = (self, name.to_str()) else { return None };
        let lower = name.to_lowercase();
        children.get_key_value(name).or_else(|| children.iter().find(|(other, _)| other.to_lowercase() == lower))
    }
}

#[derive(Debug)]
pub struct Tree(Node);

impl Tree {
    pub fn read(sectors: &Sectors, root: &Entry, parse: ParseDirectory) -> Result<Self> {
        Walk { sectors, parse, seen: HashSet::new(), entries: 0, bytes: 0 }.folder(root, 0).map(Self)
    }

    pub fn find(&self, path: &Path) -> Option<&Node> {
        path.iter().try_fold(&self.0, |node, name| Some(node.child(name)?.1))
    }

    /// `path` in the letter case that is stored, as far as it exists.
    pub fn spelling(&self, path: &Path) -> PathBuf {
        let (mut spelt, mut folder) = (PathBuf::new(), Some(&self.0));
        for name in path {
            let child = folder.and_then(|folder| folder.child(name));
            spelt.push(child.map_or(name, |(stored, _)| stored.as_ref()));
            folder = child.map(|(_, node)| node);
        }
        spelt
    }

    /// Another file that has bytes in `extents`, which are those of a file of this tree.
    pub fn sharing(&self, extents: &[Range<u64>]) -> Option<PathBuf> {
        let overlaps =
            |other: &Range<u64>| extents.iter().any(|own| own.start.max(other.start) < own.end.min(other.end));
        let mut pending = vec![(PathBuf::new(), &self.0)];
        while let Some((path, node)) = pending.pop() {
            match node {
                Node::File(others) if !std::ptr::eq(&others[..], extents) && others.iter().any(overlaps) => {
                    return Some(path);
                }
                Node::File(_) => {}
                Node::Folder(children) => pending.extend(children.iter().map(|(name, node)| (path.join(name), node))),
            }
        }
        None
    }
}

struct Walk<'a> {
    sectors: &'a Sectors,
    parse: ParseDirectory<'a>,
    /// Where the directories so far start.
    seen: HashSet<u64>,
    entries: usize,
    bytes: u64,
}

impl Walk<'_> {
    fn folder(&mut self, folder: &Entry, depth: usize) -> Result<Node> {
        let (sectors, extent) = (self.sectors, &folder.extent);
        let refuse = |message: String| Err(sectors.error(folder.offset, message));
        if extent.is_empty() {
            return Ok(Node::Folder(BTreeMap::new()));
        }
        if !self.seen.insert(extent.start) {
            return refuse(format!("this folder leads back to the directory at 0x{:X}", extent.start));
        }
        if depth > MAX_DEPTH {
            return refuse(format!("folders are nested past the limit of {MAX_DEPTH}"));
        }
        self.bytes += extent.end - extent.start;
        if self.bytes > MAX_DIRECTORY_BYTES {
            return refuse("the directories are larger than the limit of 64 MiB".into());
        }
        let entries = (self.parse)(&sectors.read(extent, "a directory")?, extent.start)?;
        self.entries += entries.len();
        if self.entries > MAX_ENTRIES {
            return refuse(format!("the image has more files and folders than the limit of {MAX_ENTRIES}"));
        }
        let (mut children, mut extents) = (BTreeMap::new(), Vec::new());
        for entry in entries {
            let node = if entry.is_folder {
                self.folder(&entry, depth + 1)?
            } else {
                extents.push(entry.extent);
                if entry.continues {
                    continue;
                }
                Node::File(std::mem::take(&mut extents))
            };
            // Of a file's versions, the newest comes first.
            children.entry(plain_name(&entry.name)).or_insert(node);
        }
        Ok(Node::Folder(children))
    }
}

/// A name that stays one part of a path, and is safe to print.
fn plain_name(name: &str) -> String {
    if matches!(name, "" | "." | "..") {
        return format!("_{name}");
    }
    name.replace(|c: char| c.is_control() || matches!(c, '/' | '\\' | ':'), "_")
}
