//! Keeps the user's name out of a record.
//!
//! In a file's name it becomes `*`, and the file is found again by its hash. An option's text must come back exactly, so
//! there it becomes a mark such as `{*5e:1}`: one byte of the name's checksum, which thousands of names share, and a bit
//! for each capital letter. Whoever has that name can fill it in.

use std::ops::Range;
use std::sync::LazyLock;

/// A shorter user name is hidden only where it is a whole word. Hiding too much of a path is harmless, but an option
/// with a mark is unusable for other users.
const SHORTEST_WITHIN_PATHS: usize = 3;
const SHORTEST_WITHIN_OPTIONS: usize = 5;

/// In lower case, the longest first.
static NAMES: LazyLock<Vec<Vec<char>>> = LazyLock::new(|| {
    let home = dirs::home_dir().and_then(|home| Some(home.file_name()?.to_string_lossy().into_owned()));
    let given = ["USER", "LOGNAME", "USERNAME", "SUDO_USER"].into_iter().filter_map(|key| std::env::var(key).ok());
    let mut names: Vec<Vec<char>> = given.chain(home).map(|name| name.chars().map(lower).collect()).collect();
    names.retain(|name| !name.is_empty());
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    names
});

fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

fn checksum(name: &[char]) -> u8 {
    crc32fast::hash(name.iter().copied().map(lower).collect::<String>().as_bytes()) as u8
}

/// Whether `span` is a word of `text`, also in camel case.
fn is_word(text: &[char], span: Range<usize>) -> bool {
    let is_edge = |at: usize| match (at.checked_sub(1).map(|before| text[before]), text.get(at)) {
        (Some(before), Some(after)) if before.is_alphabetic() && after.is_alphabetic() => {
            before.is_lowercase() && after.is_uppercase()
        }
        _ => true,
    };
    is_edge(span.start) && is_edge(span.end)
}

fn replace(text: &str, shortest_within: usize, mark: impl Fn(&[char]) -> String) -> String {
    let text: Vec<char> = text.chars().collect();
    let folded: Vec<char> = text.iter().copied().map(lower).collect();
    let (mut result, mut at) = (String::new(), 0);
    while at < text.len() {
        let is_here = |name: &&Vec<char>| {
            folded[at..].starts_with(name) && (name.len() >= shortest_within || is_word(&text, at..at + name.len()))
        };
        if let Some(name) = NAMES.iter().find(is_here) {
            result += &mark(&text[at..at + name.len()]);
            at += name.len();
        } else {
            result.push(text[at]);
            at += 1;
        }
    }
    result
}

/// The name of a file or a folder, with `*` for the user's.
pub fn hide_in_path(name: &str) -> String {
    replace(name, SHORTEST_WITHIN_PATHS, |_| "*".into())
}

/// `text` with a mark for the user's name.
pub fn hide(text: &str) -> String {
    replace(text, SHORTEST_WITHIN_OPTIONS, |name| {
        let capitals = name.iter().rev().fold(0_u128, |bits, &letter| bits << 1 | u128::from(letter != lower(letter)));
        format!("{{*{:02x}:{capitals:x}}}", checksum(name))
    })
}

/// The reverse of [`hide`]; `None` if it hid another user's name.
pub fn restore(text: &str) -> Option<String> {
    let mut pieces = text.split("{*");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((sum, mut capitals, rest)) = read_mark(piece) else {
            result.extend(["{*", piece]);
            continue;
        };
        for &letter in NAMES.iter().find(|name| checksum(name) == sum)? {
            result.push(if capitals & 1 == 1 { letter.to_uppercase().next().unwrap_or(letter) } else { letter });
            capitals >>= 1;
        }
        result += rest;
    }
    Some(result)
}

/// From what follows `{*`: the checksum, the capitals, and the text after the mark.
fn read_mark(text: &str) -> Option<(u8, u128, &str)> {
    let (mark, rest) = text.split_once('}')?;
    let (sum, capitals) = mark.split_once(':')?;
    Some((u8::from_str_radix(sum, 16).ok()?, u128::from_str_radix(capitals, 16).ok()?, rest))
}
