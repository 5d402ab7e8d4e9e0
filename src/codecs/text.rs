//! What the C-like text formats share.

use super::original::kept_byte;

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

/// Whether the ASCII byte after `before` may be the trail byte of a double-byte character, as in GBK. A backslash or
/// brace there is not syntax.
pub fn awaits_second_byte(before: &str) -> bool {
    // Much of GBK happens to be valid UTF-8, so the byte that is not may stand further back.
    before.ends_with(|c: char| !c.is_ascii())
        && before.chars().rev().take(64).any(|c| c == char::REPLACEMENT_CHARACTER || kept_byte(c).is_some())
}

/// Whether `line` ends in a backslash, which joins the next line to it.
pub fn is_continued(line: &str) -> bool {
    line.strip_suffix('\\').is_some_and(|before| !awaits_second_byte(before))
}
