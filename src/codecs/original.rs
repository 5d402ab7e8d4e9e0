//! A user's text file that is to be written back with every untouched byte as it was.
//!
//! No code page is guessed. A byte that is not UTF-8 passes through the text as a private-use character.

use std::collections::{HashMap, VecDeque};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// Added to a byte from 0x80 to give the character that stands for it.
const KEPT: u32 = 0x10_FF00;

/// The raw byte that the private-use character `c` stands for, if any.
pub(super) fn kept_byte(c: char) -> Option<u8> {
    u8::try_from(u32::from(c).checked_sub(KEPT)?).ok().filter(|byte| !byte.is_ascii())
}

pub struct Original {
    encoding: &'static Encoding,
    mark: Vec<u8>,
    /// The text, with its original line endings.
    text: String,
}

impl Original {
    pub fn new(bytes: &[u8]) -> Self {
        let (encoding, marked) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (mark, body) = bytes.split_at(marked);
        let keep = |&byte: &u8| char::from_u32(KEPT + u32::from(byte));
        let text = if encoding == UTF_8 {
            body.utf8_chunks()
                .flat_map(|run| run.valid().chars().chain(run.invalid().iter().filter_map(keep)))
                .collect()
        } else {
            encoding.decode_without_bom_handling(body).0.into_owned()
        };
        Self { encoding, mark: mark.into(), text }
    }

    /// The text to edit. Its lines end in a line feed.
    pub fn text(&self) -> String {
        crate::files::with_line_feeds(self.text.clone())
    }

    /// Each line, and its end.
    fn lines(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut rest = &*self.text;
        std::iter::from_fn(move || {
            let (line, after) = rest.split_at(rest.find(['\r', '\n'])?);
            let end;
            (end, rest) = after.split_at(if after.starts_with("\r\n") { 2 } else { 1 });
            Some((line, end))
        })
    }

    /// The file's bytes with `edited` as its text. A line that was there keeps its end; a new one gets the first line's.
    pub fn rewritten(&self, edited: &str) -> Vec<u8> {
        let mut ends = HashMap::<_, VecDeque<_>>::new();
        for (line, end) in self.lines() {
            ends.entry(line).or_default().push_back(end);
        }
        let usual = self.lines().next().map_or("\n", |(_, end)| end);
        let ended = |line| [line, ends.get_mut(line).and_then(VecDeque::pop_front).unwrap_or(usual)];
        let mut parts: Vec<_> = edited.lines().flat_map(ended).collect();
        if self.text.ends_with(|c| c != '\n' && c != '\r') {
            parts.pop();
        }
        let (text, mut bytes) = (parts.concat(), self.mark.clone());
        if self.encoding != UTF_8 {
            let order = if self.encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
            bytes.extend(text.encode_utf16().flat_map(order));
            return bytes;
        }
        for c in text.chars() {
            match kept_byte(c) {
                Some(byte) => bytes.push(byte),
                None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        bytes
    }
}
