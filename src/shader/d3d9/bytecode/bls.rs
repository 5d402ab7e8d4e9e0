//! World of Warcraft's `.bls` files: the permutations of one shader.

use std::io::Read;
use std::ops::Range;

use super::Shader;
use super::read::foreign;
use super::words::Words;
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

/// The most that the chunks of a compressed file may inflate to.
const MAX_INFLATED: u64 = 64 << 20;

pub struct Bls {
    /// Each is a Direct3D 9 program, or else the name of its actual format.
    pub permutations: Vec<Result<Shader, &'static str>>,
}

impl Bls {
    pub fn detect(data: &[u8]) -> bool {
        matches!(data.first_chunk(), Some(b"HSXG" | b"SVXG" | b"SPXG"))
    }

    /// A file of no bytes has no permutations; the game ships such files.
    pub fn read(file: Bytes) -> Result<Self> {
        if file.data.is_empty() {
            return Ok(Self { permutations: Vec::new() });
        }
        if !Self::detect(file.data) {
            return Err(file.error(0, "this is not a BLS file, which starts with HSXG, SVXG or SPXG"));
        }
        let mut words = Words { file, at: 4 };
        let version = words.next("the version")?;
        let permutations = match version {
            0x10001 | 0x10002 => scan(file, 8..file.data.len())?,
            0x10003 => match plain(words) {
                Ok(blocks) => blocks.into_iter().map(block).collect::<Result<_>>()?,
                Err(error) if file.data.starts_with(b"HSXG") => return Err(error),
                // Before Wrath of the Lich King, each profile has a table, and each block a list of parameters.
                Err(error) => Some(scan(file, 12..file.data.len())?).filter(|found| !found.is_empty()).ok_or(error)?,
            },
            0x10004..0x20000 => compressed(words)?,
            _ => return Err(words.error(format!("unknown BLS version 0x{version:X}"))),
        };
        Ok(Self { permutations })
    }
}

fn block(code: Words) -> Result<Result<Shader, &'static str>> {
    if Shader::detect(code.rest()) { Shader::from_words(code).map(Ok) } else { Ok(Err(foreign(code.rest()))) }
}

/// The blocks of Wrath of the Lich King.
fn plain(mut words: Words) -> Result<Vec<Words>> {
    let count = words.count(16, "the number of permutations")?;
    let next = |_| {
        words.at += 12;
        words.block("a permutation")
    };
    (0..count).map(next).collect()
}

/// Finds the programs among headers that differ from release to release. Each follows its length.
fn scan(file: Bytes, range: Range<usize>) -> Result<Vec<Result<Shader, &'static str>>> {
    let (mut found, mut words) = (Vec::new(), Words::within(file, range, "a shader")?);
    while words.rest().len() > 8 {
        let (mut after, code) = (words, &words.rest()[4..]);
        let announced = (Shader::detect(code) || code.starts_with(b"!!") || code.starts_with(b"DXBC"))
            .then(|| after.block("a permutation").ok())
            .flatten()
            .filter(|block| block.rest().len() >= 8);
        words.at = announced.map_or(words.at + 1, |block| block.file.data.len());
        found.extend(announced.map(block).transpose()?);
    }
    Ok(found)
}

fn compressed(mut words: Words) -> Result<Vec<Result<Shader, &'static str>>> {
    let file = words.file;
    words.next("the number of permutations")?;
    let (shaders, table) = (words.count(4, "the number of shaders")?, words.next("the chunk table's offset")? as usize);
    let (chunks, start) = (words.count(4, "the number of chunks")?, words.next("the data's offset")? as usize);
    let mut data = Vec::new();
    for entry in (table..).step_by(4).take(chunks) {
        let offset = file.pointer(entry, start, "a chunk's offset")?;
        let mut chunk = flate2::read::ZlibDecoder::new(&file.data[offset..]).take(MAX_INFLATED + 1 - data.len() as u64);
        chunk
            .read_to_end(&mut data)
            .map_err(|error| file.error(offset, format!("the chunk does not inflate: {error}")))?;
        if data.len() as u64 > MAX_INFLATED {
            return Err(file.error(offset, "the chunks inflate to more than the limit of 64 MiB"));
        }
    }
    let mut offsets =
        (0..shaders).map(|_| Ok(words.next("a shader's offset")? as usize)).collect::<Result<Vec<_>>>()?;
    if !offsets.iter().chain([&data.len()]).is_sorted() {
        return Err(file.error(28, "the shaders' offsets are out of order, or past the inflated data"));
    }
    offsets.push(data.len());
    let shader = |pair: &[usize]| {
        let found = scan(Bytes { data: &data, ..file }, pair[0]..pair[1])?.into_iter().next();
        Ok(found.unwrap_or_else(|| Err(foreign(&data[pair[0]..pair[1]]))))
    };
    offsets.windows(2).map(shader).collect()
}
