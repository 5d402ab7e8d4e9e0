//! Tokens of C-like shader source. Each knows where it was written, through any number of includes and macros.

use crate::atom::Atom;
use crate::codecs::text::{awaits_second_byte, is_continued};
use crate::diag::Cause;

/// A byte of one of a [`super::Library`]'s files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub file: u32,
    pub offset: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A macro's name within its own expansion, which is never expanded again.
    Painted,
    Number,
    Symbol,
    /// What follows `#include`, without its brackets or quotes.
    Path,
    /// A string, with its quotes.
    Text,
}

/// What stands between a token and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    None,
    Space,
    /// A line break after a backslash.
    Continued,
    Line,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub text: Atom,
    pub kind: Kind,
    pub gap: Gap,
    pub at: Position,
    /// Where the outermost macro that gave this token was used; otherwise the same as `at`.
    pub site: Position,
}

impl Token {
    pub fn str(&self) -> &'static str {
        self.text.as_str()
    }

    pub fn is(&self, text: &str) -> bool {
        self.str() == text
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Painted)
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { at: self.at, site: self.site, message: message.into(), help: None, code: None, cause: Cause::Other }
    }

    /// A fault for input that is past a limit.
    pub fn over_limit(&self, message: impl Into<String>) -> Fault {
        Fault { cause: Cause::Limit, ..self.fault(message) }
    }
}

/// A problem at a token, before its place is worked out.
#[derive(Clone, Debug)]
pub struct Fault {
    pub at: Position,
    pub site: Position,
    pub message: String,
    pub help: Option<String>,
    pub code: Option<&'static str>,
    pub(crate) cause: Cause,
}

impl Fault {
    pub fn code(self, code: &'static str) -> Self {
        Self { code: Some(code), ..self }
    }

    pub fn help(self, help: impl Into<Option<String>>) -> Self {
        Self { help: help.into(), ..self }
    }
}

const SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

/// Splits `text`, which starts at `start`. Anything unknown becomes a symbol, for the parser to refuse.
///
/// With `long_comments`, a backslash continues a `//` comment as it does any other line.
pub fn lex(text: &str, start: Position, long_comments: bool) -> Vec<Token> {
    let (mut tokens, mut rest, mut gap) = (Vec::<Token>::with_capacity(text.len() / 6), text, Gap::Line);
    // The bytes after this line, and after the last line on which a string did not end. A long line is searched once.
    let (mut after_line, mut after_open) = (usize::MAX, usize::MAX);
    // Threads share the table of atoms, so each spelling goes to it once.
    let mut atoms = ahash::AHashMap::new();
    while let Some(first) = rest.chars().next() {
        if after_line > rest.len() {
            after_line = rest.len() - rest.find('\n').unwrap_or(rest.len());
        }
        let run = |more: &dyn Fn(usize, u8) -> bool| {
            rest.bytes().enumerate().position(|(at, byte)| !more(at, byte)).unwrap_or(rest.len())
        };
        let line = || rest.len() - after_line;
        let skip = match first {
            '\n' => Some((1, Gap::Line)),
            ' ' | '\t' => Some((run(&|_, byte| byte == b' ' || byte == b'\t'), Gap::Space)),
            _ if first.is_whitespace() || first == '\u{FEFF}' => Some((first.len_utf8(), Gap::Space)),
            '/' if rest.starts_with("//") => Some((if long_comments { joined_line(rest) } else { line() }, Gap::Space)),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|end| (end + 4, Gap::Space)),
            '\\' if rest[1..line()].trim_start().is_empty() => Some((line() + 1, Gap::Continued)),
            _ => None,
        };
        if let Some((length, skipped)) = skip {
            (rest, gap) = (rest.get(length..).unwrap_or_default(), gap.max(skipped));
            continue;
        }
        let after_include = || matches!(tokens[..], [.., hash, word] if hash.is("#") && word.is("include"));
        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let (kind, length) = match first {
            'a'..='z' | 'A'..='Z' | '_' => (Kind::Word, run(&|_, byte| is_word(byte))),
            '0'..='9' | '.' if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) => {
                let is_exponent = |at: usize| matches!(rest.as_bytes()[at - 1], b'e' | b'E') && !rest.starts_with("0x");
                (
                    Kind::Number,
                    run(&|at, byte| is_word(byte) || byte == b'.' || matches!(byte, b'+' | b'-') && is_exponent(at)),
                )
            }
            '/' if rest.starts_with("/*") => (Kind::Symbol, 2),
            '(' | ')' | ',' | ';' | '.' | '{' | '}' | '[' | ']' => (Kind::Symbol, 1),
            '<' | '"' if after_include() && rest[1..line()].contains(['>', '"']) => {
                (Kind::Path, rest[1..].find(['>', '"']).unwrap_or(0) + 2)
            }
            '"' if after_open != after_line => {
                quoted(&rest[..line()]).map(|length| (Kind::Text, length)).unwrap_or_else(|| {
                    after_open = after_line;
                    (Kind::Symbol, 1)
                })
            }
            _ => (
                Kind::Symbol,
                SYMBOLS
                    .iter()
                    .find(|symbol| rest.starts_with(**symbol))
                    .map_or(first.len_utf8(), |symbol| symbol.len()),
            ),
        };
        let at = Position { offset: start.offset + (text.len() - rest.len()) as u32, ..start };
        let spelling = if kind == Kind::Path { rest[1..length - 1].trim() } else { &rest[..length] };
        let text = *atoms.entry(spelling).or_insert_with(|| spelling.into());
        tokens.push(Token { text, kind, gap, at, site: at });
        // A comment that never ends is left for the parser to refuse.
        (rest, gap) = (if spelling == "/*" { "" } else { &rest[length..] }, Gap::None);
    }
    tokens
}

/// The length of the first line, with those that backslashes join to it.
fn joined_line(text: &str) -> usize {
    text.match_indices('\n').map(|(end, _)| end).find(|&end| !is_continued(&text[..end])).unwrap_or(text.len())
}

/// The length of the string that starts a line, if it ends on that line.
fn quoted(line: &str) -> Option<usize> {
    let mut escaped = true;
    let closes = |(at, byte)| {
        let ends = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped && !awaits_second_byte(&line[..at]);
        ends
    };
    line.bytes().enumerate().position(closes).map(|end| end + 1)
}

/// Tokens of text that we wrote, on a line of their own, which count as standing at `at`.
pub fn generated(text: &str, at: Position) -> Vec<Token> {
    lex(text, at, false).into_iter().map(|token| Token { at, site: at, ..token }).collect()
}

/// Splits tokens into logical lines.
pub fn lines(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.chunk_by(|_, next| next.gap != Gap::Line)
}

/// A directive's keyword and arguments.
pub fn directive(line: &[Token]) -> Option<(&'static str, &[Token])> {
    line.first()
        .filter(|first| first.is("#"))
        .map(|_| line.get(1).map_or(("", &[][..]), |keyword| (keyword.str(), &line[2..])))
}

/// Tokens as text, with their spaces and lines, indented by their braces.
pub fn spell(tokens: &[Token]) -> String {
    let (mut text, mut depth, mut last) = (String::new(), 0_usize, None::<&Token>);
    for token in tokens {
        depth = depth.saturating_sub(usize::from(token.is("}")));
        // Tokens that macros brought together must not run into one.
        let parted = last.is_some_and(|last| {
            last.at.offset + last.text.len() as u32 != token.at.offset
                && last.at != token.at
                && (last.kind == Kind::Symbol) == (token.kind == Kind::Symbol)
                && !"(),;".contains(token.str())
                && !last.is("(")
        });
        match token.gap {
            _ if last.is_none() => {}
            Gap::Line | Gap::Continued => text.extend(["\n", &"  ".repeat(depth.min(32))]),
            Gap::None if !parted => {}
            Gap::None | Gap::Space => text.push(' '),
        }
        text.push_str(token.str());
        (depth, last) = (depth + usize::from(token.is("{")), Some(token));
    }
    text
}

/// The first use of `name`, unless it stands somewhere after a type.
pub fn undeclared(tokens: &[Token], name: &str) -> Option<Token> {
    let name = Atom::from(name);
    let declares =
        |pair: &[Token]| pair[1].text == name && pair[0].is_word() && !matches!(pair[0].str(), "return" | "else");
    tokens.iter().find(|token| token.text == name).filter(|_| !tokens.windows(2).any(declares)).copied()
}
