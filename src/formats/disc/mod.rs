//! Disc images: ISO 9660 and the Xbox's XDVDFS, each plain or compressed as a CSO.

mod cso;
mod iso9660;
mod sectors;
mod tree;
mod xdvdfs;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::cso::Cso;
use self::sectors::Sectors;
use self::tree::{Node, Tree};
use crate::asset::{Format, Reader, Search};
use crate::diag::{Diagnostic, Result};
use crate::files::{self, ContainerFile, EntryKind, Mount, Opened};

pub static FORMATS: &[&Format] = &[&CSO, &ISO];

pub static ISO: Format = Format {
    has_signature: |bytes| iso9660::has_signature(bytes) || xdvdfs::has_signature(bytes),
    search: Search::ByExtension,
    written_as: &["iso", "xiso", "img"],
    ..Format::new(
        "a disc image (ISO)",
        &["iso", "xiso"],
        Reader::Container(|file| open(Sectors::Plain(Arc::clone(file)))),
    )
};

/// It is not recognised by its extension, which compiled shaders have too.
static CSO: Format = Format {
    has_signature: |bytes| bytes.starts_with(cso::MAGIC),
    written_as: &["cso"],
    ..Format::new("a compressed disc image (CSO)", &[], Reader::Container(open_cso))
};

fn open_cso(file: &Arc<ContainerFile>) -> Opened {
    let Some(cso) = Cso::open(file)? else { return Ok(None) };
    match open(Sectors::Compressed(cso))? {
        None => Err(file.error(0, "this CSO holds neither an ISO 9660 nor an Xbox disc")),
        disc => Ok(disc),
    }
}

fn open(sectors: Sectors) -> Opened {
    // A whole Xbox disc starts with an ISO 9660 volume, which holds only a video.
    let volume = match xdvdfs::read(&sectors)? {
        None => iso9660::read(&sectors)?,
        volume => volume,
    };
    Ok(volume.map(|(summary, tree)| Arc::new(Disc { sectors, tree, summary }) as _))
}

#[derive(Debug)]
struct Disc {
    sectors: Sectors,
    tree: Tree,
    summary: String,
}

impl Disc {
    /// Where the bytes of the file at `path` lie.
    fn extents(&self, path: &Path) -> io::Result<&[Range<u64>]> {
        match self.tree.find(path) {
            Some(Node::File(extents)) => Ok(extents),
            Some(Node::Folder(_)) => Err(io::Error::other("it is a folder")),
            None => Err(io::Error::new(io::ErrorKind::NotFound, "the image has no such file")),
        }
    }

    /// Each offset in the image with the bytes to put there. Fails if that would change any other file.
    fn patches<'a>(&self, changes: &[(PathBuf, &'a [u8])]) -> Result<Vec<(u64, &'a [u8])>> {
        let mut patches = Vec::new();
        for (index, (path, bytes)) in changes.iter().enumerate() {
            let refuse = |message: String| Diagnostic::error(message).in_file(&self.sectors.file().path.join(path));
            let extents = self.extents(path).map_err(|error| refuse(error.to_string()))?;
            let length = total_length(extents);
            if length != bytes.len() as u64 {
                let message = format!(
                    "it would go from {length} to {} bytes, and a file in an image keeps its size",
                    bytes.len()
                );
                return Err(refuse(message).help("write it into an extracted folder"));
            }
            let is_this = |other: &Path| self.extents(other).is_ok_and(|others| std::ptr::eq(others, extents));
            if changes[..index].iter().any(|(other, others)| is_this(other) && others != bytes) {
                return Err(refuse("two changes would go to this one file".into()));
            }
            if let Some(other) = self.tree.sharing(extents) {
                let message =
                    format!("the image stores it in the same place as {}, which would change too", other.display());
                return Err(refuse(message).help("write it into an extracted folder"));
            }
            let mut rest = *bytes;
            for extent in extents {
                self.sectors.check(extent, "the file")?;
                let part;
                (part, rest) = rest.split_at((extent.end - extent.start) as usize);
                patches.push((extent.start, part));
            }
        }
        Ok(patches)
    }
}

fn total_length(extents: &[Range<u64>]) -> u64 {
    extents.iter().map(|extent| extent.end - extent.start).sum()
}

impl Mount for Disc {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let extents = self.extents(path)?;
        files::check_length(total_length(extents))?;
        let read = |extent: &Range<u64>| self.sectors.read(extent, "the file").map_err(io::Error::other);
        match extents {
            [whole] => read(whole),
            parts => Ok(parts.iter().map(read).collect::<io::Result<Vec<_>>>()?.concat()),
        }
    }

    fn kind(&self, path: &Path) -> Option<EntryKind> {
        Some(match self.tree.find(path)? {
            Node::File(_) => EntryKind::File,
            Node::Folder(_) => EntryKind::Folder,
        })
    }

    fn list(&self, folder: &Path) -> Vec<OsString> {
        match self.tree.find(folder) {
            Some(Node::Folder(children)) => children.keys().map(Into::into).collect(),
            _ => Vec::new(),
        }
    }

    fn spelling(&self, path: &Path) -> PathBuf {
        self.tree.spelling(path)
    }

    fn summary(&self) -> Option<String> {
        let packing = if matches!(self.sectors, Sectors::Compressed(_)) { "CSO of " } else { "" };
        Some(format!("{packing}{}", self.summary))
    }

    /// The copy of a CSO is the plain image.
    fn write_copy(&self, changes: &[(PathBuf, &[u8])], copy: &mut File) -> io::Result<()> {
        let patches = self.patches(changes).map_err(io::Error::other)?;
        self.sectors.copy_to(copy)?;
        for (offset, bytes) in patches {
            copy.seek(SeekFrom::Start(offset))?;
            copy.write_all(bytes)?;
        }
        Ok(())
    }
}
