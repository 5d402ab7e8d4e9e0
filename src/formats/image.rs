//! Images. Any format may name one as a texture, so their decoders are in `codecs`.

use serde_json::{Value as Json, json};

use crate::asset::{Format, InputFile, Reader, Search};
use crate::codecs::blp::{self, Blp};
use crate::codecs::dds;
use crate::diag::Result;

pub static FORMATS: &[&Format] = &[&PNG, &JPEG, &TGA, &BLP, &DDS];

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

fn describe_blp(input: &InputFile) -> Result<Json> {
    let blp = Blp::read(&input.path, &input.bytes)?;
    blp.decode()?;
    Ok(json!({
        "kind": "texture", "format": "blp", "width": blp.width, "height": blp.height,
        "encoding": format!("{:?}", blp.encoding).to_lowercase(), "alpha_bits": blp.alpha_bits, "levels": blp.levels,
    }))
}
