//! The compressions of a sector.

use std::io::Read;

pub const ZLIB: u8 = 0x02;
pub const PKWARE: u8 = 0x08;
const BZIP2: u8 = 0x10;
const SPARSE: u8 = 0x20;
/// It is one method, and not two.
const LZMA: u8 = 0x12;

/// Undoes `methods`, which must give `length` bytes. The error completes "the sector ...".
pub fn unpack(methods: u8, packed: &[u8], length: usize) -> Result<Vec<u8>, String> {
    if methods == LZMA {
        return Err("is compressed with LZMA, which client 3.3.5a does not read".into());
    } else if methods & !(ZLIB | PKWARE | BZIP2 | SPARSE) != 0 {
        return Err(format!("has compression 0x{methods:02X}, which is for sound, or unknown"));
    }
    let mut bytes = packed.to_vec();
    for method in [BZIP2, PKWARE, ZLIB, SPARSE].into_iter().filter(|method| methods & method != 0) {
        bytes = match method {
            BZIP2 => at_most(bzip2::bufread::BzDecoder::new(&bytes[..]), length)?,
            PKWARE => at_most(explode::ExplodeReader::new(&bytes[..]), length)?,
            ZLIB => at_most(flate2::bufread::ZlibDecoder::new(&bytes[..]), length)?,
            _ => fill_zeros(bytes.get(4..).unwrap_or_default(), length),
        };
    }
    if bytes.len() == length { Ok(bytes) } else { Err(format!("does not unpack to its {length} bytes")) }
}

/// One byte more than `length` shows that there are too many.
fn at_most(stream: impl Read, length: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    stream.take(length as u64 + 1).read_to_end(&mut bytes).map_err(|error| format!("is damaged: {error}"))?;
    Ok(bytes)
}

/// Each run is a count with its top bit set and then its bytes, or a count of zeros.
fn fill_zeros(mut runs: &[u8], length: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((&head, rest)) = runs.split_first().filter(|_| bytes.len() < length) {
        let count = usize::from(head & 0x7F);
        if head & 0x80 == 0 {
            bytes.resize(bytes.len() + count + 3, 0);
            runs = rest;
        } else {
            let literal;
            (literal, runs) = rest.split_at(rest.len().min(count + 1));
            bytes.extend_from_slice(literal);
        }
    }
    bytes.truncate(length);
    bytes
}
