//! MPQ archives, alone and as a client's folder holds them.

mod archive;
mod cipher;
mod client;
mod index;
mod names;
mod unpack;
pub mod write;

use std::sync::Arc;

use self::archive::Archive;
pub use self::client::{open as open_client, why_not_loaded};
use crate::asset::{Format, Reader, Search};

pub static MPQ: Format = Format {
    has_signature: |bytes| bytes.starts_with(index::MAGIC) || bytes.starts_with(index::USER_DATA_MAGIC),
    search: Search::ByExtension,
    ..Format::new(
        "an MPQ archive",
        &["mpq"],
        Reader::Container(|file| Ok(Archive::open(file)?.map(|archive| Arc::new(archive) as _))),
    )
};
