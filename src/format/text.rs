//! What the C-like text formats share.

use super::bytes::Endian;

/// Replaces `//` and `/* */` comments with spaces, byte for byte, so that every position stays true.
pub fn blank_comments(text: &str) -> String {
    let mut blanked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(slash) = rest.find('/') {
        blanked.push_str(&rest[..slash]);
        rest = &rest[slash..];
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(body) = rest.strip_prefix("/*") {
            body.find("*/").map_or(rest.len(), |end| end + 4)
        } else {
            blanked.push('/');
            rest = &rest[1..];
            continue;
        };
        blanked.extend(rest[..length].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        rest = &rest[length..];
    }
    blanked + rest
}

/// The identifiers in `text`, in order.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
}

/// How a file's text is stored, for writing it back with every untouched byte as it was.
#[derive(Clone, Copy)]
pub enum Encoding {
    Utf8,
    Utf16(Endian),
    /// Any other code page. Each byte stands for the character of that number.
    Bytes,
}

impl Encoding {
    /// A byte-order mark stays in the text.
    pub fn read(bytes: &[u8]) -> (Self, String) {
        let wide = |endian: Endian| {
            let (pairs, []) = bytes.as_chunks() else { return None };
            let units: Vec<_> = pairs.iter().map(|pair| u16::from_le_bytes(endian.order(*pair))).collect();
            String::from_utf16(&units)
                .ok()
                .filter(|text| text.starts_with('\u{FEFF}'))
                .map(|text| (Self::Utf16(endian), text))
        };
        let narrow = str::from_utf8(bytes).ok().map(|text| (Self::Utf8, text.to_owned()));
        narrow.or_else(|| wide(Endian::Little)).or_else(|| wide(Endian::Big)).unwrap_or_else(|| {
            let (mark, rest) = bytes.strip_prefix("\u{FEFF}".as_bytes()).map_or(("", bytes), |rest| ("\u{FEFF}", rest));
            (Self::Bytes, mark.chars().chain(rest.iter().copied().map(char::from)).collect())
        })
    }

    pub fn write(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16(endian) => text.encode_utf16().flat_map(|unit| endian.order(unit.to_le_bytes())).collect(),
            Self::Bytes => text
                .chars()
                .flat_map(|c| u8::try_from(c).map_or_else(|_| c.to_string().into_bytes(), |byte| vec![byte]))
                .collect(),
        }
    }
}
