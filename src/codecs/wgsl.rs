//! WGSL as tokens, for what is done to its text before naga reads it.

/// The identifiers and punctuation outside comments, with their offsets. A number is split at its decimal point.
pub fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = rest.trim_start();
            let first = rest.chars().next()?;
            let length = match first {
                '/' if rest.starts_with("//") => rest.find(is_line_break).unwrap_or(rest.len()),
                '/' if rest.starts_with("/*") => block_comment(rest),
                _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let (at, token) = (text.len() - rest.len(), &rest[..length]);
            rest = &rest[length..];
            if first != '/' || length == 1 {
                return Some((at, token));
            }
        }
    })
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// The length of the comment that starts `text`. These nest.
fn block_comment(text: &str) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 {
        (at, depth) = match text.as_bytes().get(at..at + 2) {
            Some(b"/*") => (at + 2, depth + 1),
            Some(b"*/") => (at + 2, depth - 1),
            Some(_) => (at + 1, depth),
            None => return text.len(),
        };
    }
    at
}
