//! What differs between two files of one format.

use serde::Serialize;

use crate::params::Value;

/// A value that differs, or that only one file has.
#[derive(Debug, Serialize)]
pub struct ValueChange {
    pub name: String,
    pub a: Option<Value>,
    pub b: Option<Value>,
}

/// A slot whose pixels differ. Each side is its size and format, or nothing if it is empty.
#[derive(Debug, Serialize)]
pub struct TextureChange {
    pub slot: usize,
    pub role: &'static str,
    pub a: Option<String>,
    pub b: Option<String>,
    /// For equal sizes: the number of pixels that differ, and the largest difference in a channel.
    pub pixels: Option<usize>,
    pub largest: Option<u8>,
}

/// A resource of a bundle that was `changed`, `added` or `removed`.
#[derive(Debug, Serialize)]
pub struct ResourceChange {
    pub id: u64,
    pub name: String,
    pub change: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Diff {
    /// Whether the two are the same to the byte.
    pub equal: bool,
    pub formats: [String; 2],
    pub params: Vec<ValueChange>,
    pub textures: Vec<TextureChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceChange>,
    /// For files of one format and size: the number of bytes that differ outside all of the above.
    pub other_bytes: Option<usize>,
}
