//! Burnout's ENVIRO.DAT: a header of lighting values, then sky textures.
//!
//! An [`Enviro`] keeps the file's bytes, and an edit changes only the bytes of what is edited.

mod fields;
mod layout;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;

pub use self::fields::Field;
pub use self::layout::Confidence;
use self::layout::{FIRST_SLOT, SHIFT_TAG};
use super::texture;
use crate::asset::PANORAMA_SLOT;
use crate::codecs::bytes::{Bytes, Endian};
use crate::codecs::texels::Record;
use crate::diag::{Diagnostic, Report, Result};
use crate::options::Variant;
use crate::params::{Kind, Param, Value, Values};

/// What the first four slots are for. Later slots have no known role.
pub const ROLES: [&str; 4] = ["gradient", "clouds", "reflection", "corona"];

/// No slot of the file. A panorama or a photograph that is put there becomes the first three.
pub const PANORAMA: usize = usize::MAX;

/// A filled texture slot.
#[derive(Clone, Debug)]
pub struct Texture {
    pub slot: usize,
    pub record: Record,
    pub image: Arc<RgbaImage>,
}

impl Texture {
    pub fn role(&self) -> &'static str {
        ROLES.get(self.slot).copied().unwrap_or("unknown")
    }

    /// The name under which it is exported.
    pub fn file_name(&self) -> String {
        format!("{}-{}.png", self.slot, self.role())
    }
}

/// An ENVIRO.DAT whose header values are all finite and whose textures all decode.
#[derive(Clone, Debug)]
pub struct Enviro {
    pub path: PathBuf,
    variant: Variant,
    tagged: bool,
    bytes: Vec<u8>,
    textures: Vec<Texture>,
}

impl Enviro {
    /// Reads a file as `format`, or else as what its content shows it to be.
    pub fn read(path: &Path, bytes: Vec<u8>, format: Option<Variant>, report: &mut Report) -> Result<Self> {
        let file = Self::read_for_repair(path, bytes, format, report)?;
        file.check_values()?;
        Ok(file)
    }

    /// Like [`Self::read`], but lets values through that are not finite, until [`Self::check_values`].
    pub fn read_for_repair(path: &Path, bytes: Vec<u8>, format: Option<Variant>, report: &mut Report) -> Result<Self> {
        let variant = format.or_else(|| Variant::detect(&bytes)).ok_or_else(|| unrecognised(path, &bytes))?;
        let mut file =
            Self { path: path.into(), variant, tagged: variant.has_tag(&bytes), bytes, textures: Vec::new() };
        if !file.tagged
            && let Some(other) = Variant::detect(&file.bytes)
        {
            let message = format!("the file has the tag of {other}, but is read as {variant}");
            report.warn(file.reader().error(other.tag_offset(), message));
        }
        file.check_header()?;
        file.textures = file.read_textures(report)?;
        Ok(file)
    }

    /// Makes a complete file with `images` in its first slots and `values` in its header.
    pub fn create(variant: Variant, values: &Values, images: &[RgbaImage; 4]) -> Result<Self> {
        let (endian, tag_offset) = (variant.endian(), variant.tag_offset());
        let mut bytes = vec![0; tag_offset + 8];
        endian.put(&mut bytes, tag_offset, variant.tag());
        for (slot, image) in images.iter().enumerate() {
            let offset = texture::append_blank(&mut bytes, variant, slot, image.width(), image.height());
            endian.put(&mut bytes, FIRST_SLOT + 4 * slot, offset as u32);
        }
        // The PS2 discs hold files of 192 or 320 KiB; the others end on a disc sector.
        let size = bytes.len().next_multiple_of(if variant == Variant::Ps2 { 64 << 10 } else { 2048 });
        bytes.resize(size, 0);
        if variant != Variant::X360 {
            endian.put(&mut bytes, tag_offset + 4, size as u32);
        }
        let mut file = Self::read(Path::new("ENVIRO.DAT"), bytes, Some(variant), &mut Report::default())?;
        file.set_values(values);
        for (slot, image) in images.iter().enumerate() {
            file.set_texture(slot, image, &mut Report::default())?;
        }
        Ok(file)
    }

    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// False for a file that has no tag, and was opened only because of `--format`.
    pub fn tagged(&self) -> bool {
        self.tagged
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    pub fn texture(&self, slot: usize) -> Option<&Texture> {
        self.textures.iter().find(|texture| texture.slot == slot)
    }

    pub fn params(&self) -> Vec<Param> {
        self.variant.fields().iter().map(|field| field.param.clone()).collect()
    }

    pub fn values(&self) -> Values {
        self.variant
            .fields()
            .iter()
            .filter_map(|field| Some((field.param.name.clone(), self.value(field).ok()?)))
            .collect()
    }

    /// Stores those of `values` that name a header field. A value that is already there leaves its bytes alone.
    pub fn set_values(&mut self, values: &Values) {
        let endian = self.variant.endian();
        for field in self.variant.fields() {
            let changed = |value: &&Value| !self.value(field).is_ok_and(|stored| stored.same(value));
            let Some(value) = values.get(&field.param.name).filter(changed) else { continue };
            match (field.param.kind, value) {
                (Kind::Bool, Value::Int(byte)) => self.bytes[field.offset] = *byte as u8,
                (Kind::Bool, _) => self.bytes[field.offset] = u8::from(value.component(0) != 0.0),
                (Kind::Int, Value::Int(number)) => endian.put(&mut self.bytes, field.offset, *number),
                (Kind::Int, _) => endian.put(&mut self.bytes, field.offset, value.component(0) as u32),
                (kind, _) => {
                    for i in 0..kind.components() {
                        endian.put(&mut self.bytes, field.offset + 4 * i, value.component(i).to_bits());
                    }
                }
            }
        }
    }

    /// The slot that a user means by a number, a role or a texture's name.
    pub fn slot_named(&self, name: &str) -> Result<usize> {
        let numbers = (0..self.variant.slots()).map(|slot| (slot.to_string(), slot));
        let roles = ROLES.iter().enumerate().map(|(slot, role)| ((*role).to_owned(), slot));
        let names = self.textures.iter().map(|texture| (texture.record.name.clone(), texture.slot));
        let known: Vec<_> = numbers.chain(roles).chain(names).chain([(PANORAMA_SLOT.into(), PANORAMA)]).collect();
        let found = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found
            .map(|&(_, slot)| slot)
            .ok_or_else(|| Diagnostic::unknown("texture slot", name, known.iter().map(|(name, _)| name)))
    }

    /// Encodes `image` over a slot's texture, in that texture's own format, size and place.
    pub fn set_texture(&mut self, slot: usize, image: &RgbaImage, report: &mut Report) -> Result<()> {
        let Some(texture) = self.textures.iter_mut().find(|texture| texture.slot == slot) else {
            let error = Diagnostic::error(format!("slot {slot} is empty, so the file has no room for a texture there"));
            return Err(error.in_file(&self.path));
        };
        if *texture.image != *image {
            let opaque = |image: &RgbaImage| image.pixels().all(|pixel| pixel[3] == 255);
            let lost_alpha = (slot < 2 && opaque(image) && !opaque(&texture.image))
                .then(|| format!("the image is opaque, but the alpha of the {} shapes the sky", texture.role()));
            for notice in texture.record.encode(&mut self.bytes, image).into_iter().chain(lost_alpha) {
                report.warn(Diagnostic::error(format!("slot {slot}: {notice}")).in_file(&self.path));
            }
            texture.image = Arc::new(texture.record.decode(&self.bytes));
        }
        Ok(())
    }

    /// Takes a slot's texture from `other`: byte for byte where the two records are alike, else by encoding it.
    pub fn copy_texture(&mut self, slot: usize, other: &Self, report: &mut Report) -> Result<()> {
        let Some(theirs) = other.texture(slot) else { return Ok(()) };
        match self.textures.iter_mut().find(|ours| ours.slot == slot && ours.record == theirs.record) {
            Some(ours) => {
                for extent in theirs.record.extents() {
                    self.bytes[extent.clone()].copy_from_slice(&other.bytes[extent]);
                }
                ours.image = Arc::clone(&theirs.image);
                Ok(())
            }
            None => self.set_texture(slot, &theirs.image, report),
        }
    }

    /// Like [`Self::values`], but a flag whose byte is neither 0 nor 1 is that number, so that it can be put back.
    pub fn exact_values(&self) -> Values {
        let odd =
            self.variant.fields().iter().filter(|field| field.param.kind == Kind::Bool && self.bytes[field.offset] > 1);
        self.values()
            .into_iter()
            .chain(odd.map(|field| (field.param.name.clone(), Value::Int(self.bytes[field.offset].into()))))
            .collect()
    }

    fn reader(&self) -> Bytes<'_> {
        Bytes { path: &self.path, data: &self.bytes, endian: self.variant.endian() }
    }

    fn value(&self, field: &Field) -> Result<Value> {
        let (reader, name) = (self.reader(), &field.param.name);
        let float = |index: usize| {
            let offset = field.offset + 4 * index;
            let number = f32::from_bits(reader.u32(offset, name)?);
            if number.is_finite() {
                Ok(number)
            } else {
                Err(reader.error(offset, format!("{name} is {number}, but must be a finite number")))
            }
        };
        Ok(match field.param.kind {
            Kind::Bool => Value::Bool(reader.u8(field.offset, name)? != 0),
            Kind::Int => Value::Int(reader.u32(field.offset, name)?),
            Kind::Float => Value::Float(float(0)?),
            kind => Value::Floats((0..kind.components()).map(float).collect::<Result<_>>()?),
        })
    }

    fn check_header(&self) -> Result<()> {
        let reader = self.reader();
        if self.tagged {
            let offset = self.variant.tag_offset() + 4;
            let size = reader.u32(offset, "the file size")? as usize;
            if size > self.bytes.len() {
                let message =
                    format!("the file is truncated: its size field says {size} bytes, but it has {}", self.bytes.len());
                return Err(reader.error(offset, message));
            }
        }
        self.variant
            .fields()
            .iter()
            .try_for_each(|field| reader.slice(field.offset, field.length(), &field.param.name).map(drop))
    }

    /// Checks that the header's numbers are finite. Without a tag, only those of the earliest tables need be.
    pub fn check_values(&self) -> Result<()> {
        let mut required = self.variant.fields().iter().filter(|field| self.tagged || field.early);
        required.try_for_each(|field| {
            self.value(field).map(drop).map_err(|error| {
                error.help(format!("`slicelight edit FILE --set {}=...` repairs it", field.param.name))
            })
        })
    }

    fn read_textures(&self, report: &mut Report) -> Result<Vec<Texture>> {
        let reader = self.reader();
        let mut found = Vec::new();
        for slot in 0..self.variant.slots() {
            let pointer = FIRST_SLOT + 4 * slot;
            if !matches!(reader.u32(pointer, ""), Ok(0) | Err(_)) {
                found.push((slot, self.record_offset(pointer)));
            }
        }
        let offsets: Vec<usize> = found.iter().filter_map(|(_, offset)| offset.clone().ok()).collect();
        let mut textures = Vec::new();
        for (slot, offset) in found {
            match offset.and_then(|offset| texture::read(reader, self.variant, offset, &offsets)) {
                Ok(Some(record)) => {
                    textures.push(Texture { slot, image: Arc::new(record.decode(&self.bytes)), record })
                }
                Ok(None) => {}
                Err(error) => {
                    let error = Diagnostic { message: format!("texture slot {slot}: {}", error.message), ..error };
                    if self.tagged { return Err(error) } else { report.missing(error)? }
                }
            }
        }
        Ok(textures)
    }

    fn record_offset(&self, pointer: usize) -> Result<usize> {
        let offset = self.reader().pointer(pointer, 0, "the record's offset")?;
        if offset < self.variant.tag_offset() {
            return Err(self
                .reader()
                .error(pointer, format!("the record's offset 0x{offset:X} points into the header")));
        }
        Ok(offset)
    }
}

fn unrecognised(path: &Path, bytes: &[u8]) -> Diagnostic {
    let reader = Bytes { path, data: bytes, endian: Endian::Little };
    if reader.u32(SHIFT_TAG.0, "") == Ok(SHIFT_TAG.1) {
        return reader
            .error(SHIFT_TAG.0, "this is an ENVIRO.DAT of Need for Speed: Shift, whose header is undocumented");
    }
    let message = format!(
        "this is no file that Slicelight knows: no ENVIRO.DAT tag at offset 0xA8, 0xB8, 0x1C8 or 0x1D8 of its {} bytes",
        bytes.len()
    );
    let help = "if it is a bare or truncated ENVIRO.DAT header, name its layout with --format ps2, xbox, x360, psp-legends or psp-dominator";
    Diagnostic { notes: vec![crate::formats::opened()], ..Diagnostic::error(message).in_file(path).help(help) }
}
