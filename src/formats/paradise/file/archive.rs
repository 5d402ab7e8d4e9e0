//! A file's table of resources, and access to their data.

use std::borrow::Cow;
use std::collections::HashMap;

use flate2::{Decompress, FlushDecompress, Status};

use super::header;
use super::read::Fields;
use crate::codecs::bytes::Bytes;
use crate::diag::{Diagnostic, Place, Report, Result};

/// The largest first block, which holds structures, and the largest other block, which holds pixels or vertices.
const MAX_BLOCKS: [usize; 2] = [64 << 20, 128 << 20];
/// A section may inflate to this many bytes, or to a hundred times the file's size if that is more.
const MAX_SECTION: u64 = 256 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// Also PS4, Xbox One and Switch.
    Pc,
    X360,
    Ps3,
    /// A community port, with the consoles' structures in little-endian order.
    Port,
    /// A big-endian loose resource, which does not say which console it is of.
    Console,
}

impl Platform {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pc => "pc",
            Self::X360 => "x360",
            Self::Ps3 => "ps3",
            Self::Port => "port",
            Self::Console => "console",
        }
    }
}

/// A resource's type number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(pub u32);

impl Type {
    pub const TEXTURE: Self = Self(0);
    pub const MATERIAL: Self = Self(1);
    pub const VERTEX_DESCRIPTOR: Self = Self(0xA);
    pub const RENDERABLE: Self = Self(0xC);
    pub const MATERIAL_TECHNIQUE: Self = Self(0xD);
    pub const TEXTURE_STATE: Self = Self(0xE);
    pub const INSTANCE_LIST: Self = Self(0x23);
    pub const MODEL: Self = Self(0x2A);
    /// A Shader on PC, and a ShaderTechnique elsewhere.
    pub const SHADER: Self = Self(0x32);
    pub const VEHICLE: Self = Self(0x10006);
    pub const WHEEL: Self = Self(0x1000A);
    pub const KEYFRAME: Self = Self(0x10012);

    fn name(self, platform: Platform) -> Option<&'static str> {
        Some(match self {
            Self::TEXTURE => "Texture",
            Self::MATERIAL => "Material",
            Self::VERTEX_DESCRIPTOR => "VertexDescriptor",
            Self::RENDERABLE => "Renderable",
            Self::MATERIAL_TECHNIQUE => "MaterialTechnique",
            Self::TEXTURE_STATE => "TextureState",
            Self(0xF) => "MaterialState",
            Self(0x12) => "ShaderProgramBuffer",
            Self::INSTANCE_LIST => "InstanceList",
            Self::MODEL => "Model",
            Self(0x2B) => "ColourCube",
            Self::SHADER if platform == Platform::Pc => "Shader",
            Self::SHADER => "ShaderTechnique",
            Self::VEHICLE => "GraphicsSpec",
            Self::WHEEL => "WheelGraphicsSpec",
            Self::KEYFRAME => "EnvironmentKeyframe",
            Self(0x10013) => "EnvironmentTimeLine",
            _ => return None,
        })
    }
}

/// The byte range of a block in the file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub start: usize,
    pub stored: usize,
    pub unpacked: usize,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Zero for a loose resource.
    pub id: u64,
    pub ty: Type,
    /// The place of its record in the bundle's table.
    pub offset: usize,
    pub blocks: [Extent; 3],
    pub(super) import_offset: usize,
    pub(super) import_count: usize,
}

/// Another resource, whose address the game writes at `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import {
    pub id: u64,
    pub offset: usize,
}

pub struct Archive<'a> {
    pub file: Bytes<'a>,
    pub platform: Platform,
    /// A bundle's flags; `None` for a loose resource.
    pub flags: Option<u32>,
    pub entries: Vec<Entry>,
    /// Debug names and type names by id, of its resources and of some that they import.
    pub(super) names: HashMap<u64, (String, String)>,
    /// What each section inflates to.
    pub(super) totals: [u64; 3],
}

impl<'a> Archive<'a> {
    pub fn is_compressed(&self) -> bool {
        self.flags.is_some_and(|flags| flags & header::COMPRESSED != 0)
    }

    pub fn debug_name(&self, id: u64) -> Option<&str> {
        self.names.get(&id).map(|(name, _)| name.as_str()).filter(|name| !name.is_empty())
    }

    /// The name that the debug table gives the type of `id`.
    pub fn debug_type(&self, id: u64) -> Option<&str> {
        self.names.get(&id).map(|(_, ty)| ty.trim_end_matches("ResourceType")).filter(|ty| !ty.is_empty())
    }

    pub fn type_name(&self, entry: &Entry) -> String {
        let known = entry.ty.name(self.platform).or(self.debug_type(entry.id));
        known.map_or_else(|| format!("0x{:X}", entry.ty.0), str::to_owned)
    }

    /// A resource, for a message.
    pub fn title(&self, entry: &Entry) -> String {
        let name = self.debug_name(entry.id).map(|name| format!(" ({})", short_name(name))).unwrap_or_default();
        let id = self.flags.map(|_| format!(" {:08X}", entry.id)).unwrap_or_default();
        format!("{}{id}{name}", self.type_name(entry))
    }

    /// A problem with a whole resource.
    pub fn error(&self, entry: &Entry, message: impl std::fmt::Display) -> Diagnostic {
        self.file.error(entry.blocks[0].start, format!("{}: {message}", self.title(entry)))
    }

    /// One of a resource's three blocks. Only the bundle's flag says whether it is compressed.
    pub fn block(&self, entry: &Entry, index: usize, report: &mut Report) -> Result<Cow<'a, [u8]>> {
        let Extent { start, stored, unpacked } = entry.blocks[index];
        if unpacked == 0 {
            return Ok(Cow::Borrowed(&[]));
        }
        if !self.is_compressed() {
            return self.file.slice(start, unpacked, &self.title(entry)).map(Cow::Borrowed);
        }
        let error =
            |offset, message| self.file.error(offset, format!("{}: block {index} {message}", self.title(entry)));
        let (limit, all) = (MAX_BLOCKS[index.min(1)], MAX_SECTION.max(100 * self.file.data.len() as u64));
        let size_field = entry.offset + header::UNPACKED + 4 * index;
        if unpacked > limit {
            let message = format!("claims to inflate to {unpacked} bytes, past the limit of {} MiB", limit >> 20);
            return Err(error(size_field, message));
        }
        if self.totals[index] > all {
            let message = format!("is in a section that claims {} bytes, past the limit of {all}", self.totals[index]);
            return Err(error(size_field, message));
        }
        // The stream knows its own end, so a stored size that is a little off does no harm.
        let stream = &self.file.data[start..self.file.data.len().min(start + stored + header::SLACK)];
        let (mut inflater, mut data) = (Decompress::new(true), vec![0; unpacked + 1]);
        let status = inflater.decompress(stream, &mut data, FlushDecompress::Finish);
        let (read, written) = (inflater.total_in() as usize, inflater.total_out() as usize);
        match status {
            _ if written > unpacked => Err(error(start, format!("inflates past its stated {unpacked} bytes"))),
            Ok(Status::StreamEnd) if written < unpacked => {
                Err(error(start, format!("inflates to {written} bytes, not the stated {unpacked}")))
            }
            Ok(Status::StreamEnd) => {
                if read != stored {
                    let message = format!("has a stored size of {stored}, but its zlib stream is {read} bytes long");
                    let warning = error(entry.offset + header::STORED + 4 * index, message);
                    report.warn(warning.help("it inflates, but the game may reject the bundle"));
                }
                data.truncate(unpacked);
                Ok(data.into())
            }
            Ok(_) => Err(error(start, "is a zlib stream that is cut short".into())),
            Err(fault) => Err(error(start, format!("is not a sound zlib stream: {fault}"))),
        }
    }

    /// Runs a reader on a block, and moves its diagnostics from the block to the file.
    pub fn parse<T>(
        &self,
        entry: &Entry,
        index: usize,
        report: &mut Report,
        read: impl FnOnce(Bytes, &mut Report) -> Result<T>,
    ) -> Result<T> {
        let (data, mut block_report) = (self.block(entry, index, report)?, Report::default());
        let result = read(Bytes { data: &data, ..self.file }, &mut block_report);
        for warning in block_report.warnings {
            report.warn(self.locate(entry, index, warning));
        }
        result.map_err(|error| self.locate(entry, index, error))
    }

    pub(super) fn locate(&self, entry: &Entry, index: usize, problem: Diagnostic) -> Diagnostic {
        if self.flags.is_none() {
            return problem;
        }
        let within = problem.place.as_ref().and_then(|place| place.offset).unwrap_or(0);
        let (offset, how) = if self.is_compressed() { (0, " once inflated") } else { (within, "") };
        let message = problem.message.replace("end of the file", "end of the block");
        Diagnostic {
            message: format!("{}, at 0x{within:X} of block {index}{how}: {message}", self.title(entry)),
            place: Some(Place::byte(self.file.path, entry.blocks[index].start + offset).into()),
            help: problem.help.filter(|help| !help.contains("truncated")),
            ..problem
        }
    }

    /// In the file's order. A resource with none is not inflated.
    pub fn imports(&self, entry: &Entry, report: &mut Report) -> Result<Vec<Import>> {
        if entry.import_count == 0 {
            return Ok(Vec::new());
        }
        self.parse(entry, 0, report, |block, _| {
            let import =
                |at| Ok(Import { id: block.u64(at, "an import")?, offset: block.u32(at + 8, "an import")? as usize });
            (0..entry.import_count).map(|index| import(entry.import_offset + 16 * index)).collect()
        })
    }
}

/// `Tyre` for `gamedb://burnout5/Materials/Tyre.Material?ID=430072`. It holds only letters, digits, `-` and `_`.
pub fn short_name(name: &str) -> String {
    let last = name.split('?').next().unwrap_or_default().rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = last.split('.').find(|part| !part.is_empty()).unwrap_or_default().chars().take(100);
    stem.map(|letter| if letter.is_ascii_alphanumeric() || letter == '-' { letter } else { '_' }).collect()
}
