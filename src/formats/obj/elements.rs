//! An OBJ file's vertex data, which its faces index.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3};

use super::line::Line;
use crate::diag::{Diagnostic, Result};

/// A list of positions, UVs or normals. An invalid element keeps its index, and is an error only if it is used.
pub struct List<'a, T> {
    items: Vec<T>,
    /// The invalid elements, each with the number of components that it should have had.
    bad: BTreeMap<usize, (Line<'a>, usize)>,
}

impl<T> Default for List<'_, T> {
    fn default() -> Self {
        Self { items: Vec::new(), bad: BTreeMap::new() }
    }
}

impl<'a, T: Copy + Default> List<'a, T> {
    fn push(&mut self, line: Line<'a>, at_least: usize, convert: impl FnOnce([f64; 6], usize) -> T) {
        let item = line.numbers(at_least).map(|(numbers, count)| convert(numbers, count));
        if item.is_none() {
            self.bad.insert(self.items.len(), (line, at_least));
        }
        self.items.push(item.unwrap_or_default());
    }

    pub fn get(&self, index: u32) -> T {
        self.items[index as usize]
    }

    /// Resolves an index, which counts from 1, or back from the end.
    #[inline]
    fn index(&self, line: &Line, word: &str, what: &str) -> Result<u32> {
        let count = self.items.len();
        let index = word.parse::<isize>().ok().and_then(|number| {
            if number < 0 { count.checked_add_signed(number) } else { (number as usize).checked_sub(1) }
        });
        match index.filter(|&index| index < count) {
            // A file within the size limit has fewer than 2^32 of anything.
            Some(index) if self.bad.is_empty() || !self.bad.contains_key(&index) => Ok(index as u32),
            index => Err(self.bad_index(line, word, what, index)),
        }
    }

    #[cold]
    fn bad_index(&self, line: &Line, word: &str, what: &str, index: Option<usize>) -> Diagnostic {
        if let Some((line, at_least)) = index.and_then(|index| self.bad.get(&index)) {
            return line.bad_numbers(*at_least);
        }
        let count = self.items.len();
        Diagnostic::error(format!("`{word}` is not one of the {count} {what} defined so far")).at(line.place(word))
    }
}

/// The text before the first `/`, and after it. Fields are too short for `split` to pay.
fn field(text: &str) -> (&str, &str) {
    text.bytes().position(|byte| byte == b'/').map_or((text, ""), |at| (&text[..at], &text[at + 1..]))
}

/// Indices of a position, texture coordinates and a normal.
#[derive(Clone, Copy)]
pub struct Corner {
    pub position: u32,
    pub uv: Option<u32>,
    pub normal: Option<u32>,
}

#[derive(Default)]
pub struct Elements<'a> {
    pub positions: List<'a, DVec3>,
    /// V runs downwards.
    pub uvs: List<'a, [f32; 2]>,
    /// `None` for a zero-length normal.
    pub normals: List<'a, Option<Vec3>>,
    /// By position, up to the last that has a colour.
    pub colors: Vec<[f32; 4]>,
    /// The colours that have been read since the last position.
    polypaint: Vec<[f32; 4]>,
}

impl<'a> Elements<'a> {
    pub fn add_position(&mut self, line: Line<'a>) {
        self.apply_polypaint();
        let index = self.positions.items.len();
        self.positions.push(line, 3, |[x, y, z, r, g, b], count| {
            if count == 6 {
                let full = if r.max(g).max(b) > 1.5 { 255.0 } else { 1.0 };
                self.colors.resize(index, [1.0; 4]);
                self.colors.push([r, g, b, full].map(|channel| (channel / full) as f32));
            }
            DVec3::new(x, y, z)
        });
    }

    pub fn add_uv(&mut self, line: Line<'a>) {
        self.uvs.push(line, 1, |[u, v, ..], _| [u as f32, 1.0 - v as f32]);
    }

    pub fn add_normal(&mut self, line: Line<'a>) {
        self.normals.push(line, 3, |[x, y, z, ..], _| DVec3::new(x, y, z).as_vec3().try_normalize());
    }

    /// ZBrush writes eight hexadecimal digits for each vertex, MMRRGGBB. The first two are its sculpting mask.
    pub fn add_polypaint(&mut self, digits: &str) {
        for digits in digits.as_bytes().chunks_exact(8) {
            let word = str::from_utf8(digits).ok().and_then(|digits| u32::from_str_radix(digits, 16).ok());
            let Some([_, r, g, b]) = word.map(u32::to_be_bytes) else { return };
            self.polypaint.push([r, g, b, 255].map(|channel| f32::from(channel) / 255.0));
        }
    }

    /// A block of polypaint colours the positions that precede it.
    pub fn apply_polypaint(&mut self) {
        if !self.polypaint.is_empty() {
            self.colors.resize(self.positions.items.len().saturating_sub(self.polypaint.len()), [1.0; 4]);
            self.colors.append(&mut self.polypaint);
        }
    }

    /// Reads `position/uv/normal`.
    #[inline]
    pub fn corner(&self, line: &Line, word: &str) -> Result<Corner> {
        let (position, rest) = field(word);
        let (uv, rest) = field(rest);
        let (normal, _) = field(rest);
        let position = self.positions.index(line, position, "vertices")?;
        let uv = if uv.is_empty() { None } else { Some(self.uvs.index(line, uv, "texture coordinates")?) };
        let normal = if normal.is_empty() { None } else { Some(self.normals.index(line, normal, "normals")?) };
        Ok(Corner { position, uv, normal: normal.filter(|&index| self.normals.get(index).is_some()) })
    }

    /// Fails at the first bad element, used or not.
    pub fn check_all(&self) -> Result<()> {
        let mut bad = [&self.positions.bad, &self.uvs.bad, &self.normals.bad].into_iter().flat_map(BTreeMap::values);
        bad.next().map_or(Ok(()), |(line, at_least)| Err(line.bad_numbers(*at_least)))
    }
}
