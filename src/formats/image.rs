//! Images. Any format may name one as a texture, so their decoders are in `codecs`.

use serde_json::{Value as Json, json};

use crate::asset::{Format, InputFile, Reader, Search};
use crate::codecs::blp::{self, Blp};
use crate::codecs::{dds, ktx};
use crate::diag::Result;

pub static FORMATS: &[&Format] = &[&PNG, &JPEG, &TGA, &BMP, &TIFF, &WEBP, &OPEN_EXR, &BLP, &DDS, &KTX];

pub static PNG: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"\x89PNG"),
    written_as: &["png", "apng"],
    ..Format::new("a PNG image", &["png"], Reader::Image)
};
static JPEG: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"\xFF\xD8\xFF"),
    ..Format::new("a JPEG image", &["jpg", "jpeg"], Reader::Image)
};
static TGA: Format = Format::new("a TGA image", &["tga"], Reader::Image);
static BMP: Format = Format {
    has_signature: |bytes| matches!(bytes, [b'B', b'M', _, _, _, _, 0, 0, 0, 0, _, _, _, _, _, 0, 0, 0, ..]),
    ..Format::new("a BMP image", &["bmp"], Reader::Image)
};
static TIFF: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"II*\0") || bytes.starts_with(b"MM\0*"),
    ..Format::new("a TIFF image", &["tif", "tiff"], Reader::Image)
};
static WEBP: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP"),
    ..Format::new("a WebP image", &["webp"], Reader::Image)
};
static OPEN_EXR: Format = Format {
    has_signature: |bytes| bytes.starts_with(b"v/1\x01"),
    ..Format::new("an OpenEXR image", &["exr"], Reader::Image)
};
static BLP: Format = Format {
    has_signature: blp::is_blp,
    search: Search::ByExtension,
    describe: Some(|_, input, _, _| describe_blp(input)),
    ..Format::new("a BLP texture", &["blp"], Reader::Image)
};
static DDS: Format = Format {
    has_signature: |bytes| bytes.starts_with(dds::MAGIC),
    ..Format::new("a DDS texture", &["dds"], Reader::Image)
};
static KTX: Format = Format {
    has_signature: |bytes| bytes.starts_with(ktx::MAGIC),
    ..Format::new("a KTX 2 texture", &["ktx2"], Reader::Image)
};

fn describe_blp(input: &InputFile) -> Result<Json> {
    let blp = Blp::read(&input.path, &input.bytes)?;
    blp.decode()?;
    Ok(json!({
        "kind": "texture", "format": "blp", "width": blp.width, "height": blp.height,
        "encoding": format!("{:?}", blp.encoding).to_lowercase(), "alpha_bits": blp.alpha_bits, "levels": blp.levels,
    }))
}
