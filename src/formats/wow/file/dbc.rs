//! A table of the client's database: rows of 4-byte fields, and then their strings.

use std::path::{Path, PathBuf};

use ahash::AHashMap;

use crate::codecs::bytes::{Bytes, Endian};
use crate::diag::{Diagnostic, Result};

const HEADER_BYTES: usize = 20;
const MAX_ROWS: usize = 1 << 22;
/// Of a string that is read.
const MAX_TEXT_BYTES: usize = 1024;

pub fn is_dbc(bytes: &[u8]) -> bool {
    bytes.starts_with(b"WDBC")
}

/// It keeps every byte of its file, so that a change touches nothing else.
#[derive(Clone, Debug)]
pub struct Dbc {
    pub path: PathBuf,
    bytes: Vec<u8>,
    rows: usize,
    pub fields: usize,
    /// Ids have gaps, and need not be in order. Of two rows with one id, the client keeps the later.
    by_id: AHashMap<u32, usize>,
}

/// Its methods take the number of a field, which must be one that the table was read with.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    table: &'a Dbc,
    start: usize,
}

impl Dbc {
    /// Fails unless a row has at least `min_fields`.
    pub fn read(path: &Path, bytes: Vec<u8>, min_fields: usize) -> Result<Self> {
        let file = Bytes::little(path, &bytes);
        if !is_dbc(&bytes) {
            return Err(file.error(0, "this table does not start with WDBC"));
        }
        let number = |offset, field| file.u32(offset, field).map(|number| number as usize);
        let (rows, fields) = (number(4, "the row count")?, number(8, "the field count")?);
        let (row_bytes, string_bytes) = (number(12, "the row size")?, number(16, "the size of the strings")?);
        if rows > MAX_ROWS {
            return Err(file.error(4, format!("the table has {rows} rows, more than the limit of {MAX_ROWS}")));
        }
        if fields < min_fields.max(1) {
            return Err(file.error(8, format!("a row has {fields} fields, and this table needs {min_fields}")));
        }
        if fields.checked_mul(4) != Some(row_bytes) {
            return Err(file.error(12, format!("a row of {fields} fields cannot have {row_bytes} bytes")));
        }
        let strings =
            HEADER_BYTES + file.slice(HEADER_BYTES, rows.saturating_mul(row_bytes), "the block of rows")?.len();
        file.slice(strings, string_bytes, "the block of strings")?;
        let mut table = Self { path: path.into(), bytes, rows, fields, by_id: AHashMap::new() };
        table.by_id = table.rows().map(|row| (row.id(), row.start)).collect();
        Ok(table)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    fn start_of(&self, row: usize) -> usize {
        HEADER_BYTES + 4 * self.fields * row
    }

    /// In the file's order.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.rows).map(|row| Row { table: self, start: self.start_of(row) })
    }

    pub fn row(&self, id: u32) -> Option<Row<'_>> {
        self.by_id.get(&id).map(|&start| Row { table: self, start })
    }

    /// Replaces the row whose id is the first of `words`, or else adds it after the last. Fields that `words` lacks stay
    /// as they are, or are zero.
    pub fn put(&mut self, words: &[u32]) {
        let end = self.start_of(self.rows);
        let start = *self.by_id.entry(words[0]).or_insert(end);
        if start == end {
            self.bytes.splice(end..end, vec![0; 4 * self.fields]);
            self.rows += 1;
            Endian::Little.put(&mut self.bytes, 4, self.rows as u32);
        }
        for (field, &word) in words.iter().take(self.fields).enumerate() {
            Endian::Little.put(&mut self.bytes, start + 4 * field, word);
        }
    }
}

impl Row<'_> {
    pub fn id(self) -> u32 {
        self.u32(0)
    }

    pub fn u32(self, field: usize) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|byte| self.table.bytes[self.start + 4 * field + byte]))
    }

    pub fn f32(self, field: usize) -> f32 {
        f32::from_bits(self.u32(field))
    }

    pub fn words(self) -> Vec<u32> {
        (0..self.table.fields).map(|field| self.u32(field)).collect()
    }

    pub fn text(self, field: usize) -> Result<String> {
        let Dbc { path, bytes, rows, .. } = self.table;
        let start = self.table.start_of(*rows).saturating_add(self.u32(field) as usize);
        match bytes.len().checked_sub(start) {
            Some(left) => Bytes::little(path, bytes).text(start, left.min(MAX_TEXT_BYTES), "a string"),
            None => Err(self.error(field, "this string starts past the end of the file")),
        }
    }

    pub fn error(self, field: usize, message: impl std::fmt::Display) -> Diagnostic {
        Bytes::little(&self.table.path, &self.table.bytes).error(self.start + 4 * field, message)
    }
}
