//! Text to a tree of calls, `Name(arguments) { body }`. Parsing goes on after an error.
//!
//! The game has no tokenizer: it searches for a keyword that is followed by `(`, and pairs braces by counting.
//! Wherever that would give another reading than ours, there is a warning.

use super::problems::{Problems, Text};
use crate::codecs::text::blank_comments;

/// The language needs three levels of braces.
const MAX_DEPTH: usize = 8;
/// The game's buffers.
const MAX_ARGUMENTS: usize = 16;
const MAX_ARGUMENT_BYTES: usize = 63;

/// The keywords, by the number of braces around them.
pub const KEYWORDS: [&[&str]; 4] = [
    &["Effect"],
    &["FixedFunc", "Shader"],
    &["Pass"],
    &[
        "ColorOp0",
        "ColorOp1",
        "AlphaOp0",
        "AlphaOp1",
        "VertexShader",
        "PixelShader",
        "Specular",
        "RenderStateARGB",
        "RenderStateF",
        "RenderStateI",
    ],
];

/// A name or an argument, and the byte at which it starts.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: String,
    pub start: usize,
}

#[derive(Debug, Default)]
pub struct Call {
    /// A keyword is in its proper case.
    pub name: Word,
    pub arguments: Vec<Word>,
    pub body: Vec<Call>,
}

impl Call {
    /// Argument `index`, or an empty word at the call.
    pub fn argument(&self, index: usize) -> Word {
        self.arguments.get(index).cloned().unwrap_or(Word { text: String::new(), start: self.name.start })
    }
}

pub fn parse(text: &Text, problems: &mut Problems) -> Vec<Call> {
    let code = blank_comments(&text.text);
    check_comments(&text.text, &code, problems);
    Parser { code: &code, at: 0, blamed: None, problems }.calls(None, 0)
}

/// `code` is `text` with its comments blanked.
fn check_comments(text: &str, code: &str, problems: &mut Problems) {
    let mut end = 0;
    for (start, _) in text.match_indices('/').filter(|(at, _)| code.as_bytes()[*at] == b' ') {
        if start < end {
            continue;
        }
        let closer = if text[start..].starts_with("/*") { "*/" } else { "\n" };
        let length = text[start + 2..].find(closer);
        end = length.map_or(text.len(), |length| start + 2 + length + closer.len());
        let comment = &text[start..end];
        let is_keyword = |before: &str| KEYWORDS.into_iter().flatten().any(|keyword| before.ends_with(keyword));
        if length.is_none() && closer == "*/" {
            problems.error(start, "this comment is never closed");
        } else if comment.contains(['{', '}']) || comment.match_indices('(').any(|(at, _)| is_keyword(&comment[..at])) {
            problems.warn(start, "the game knows no comments, so it would still read the call or brace in this one");
        }
    }
}

/// The keyword that `name` spells in any case, and its depth.
fn keyword(name: &str) -> Option<(&'static str, usize)> {
    let spelt = |names: &[&'static str]| names.iter().copied().find(|known| known.eq_ignore_ascii_case(name));
    KEYWORDS.into_iter().enumerate().find_map(|(depth, names)| Some((spelt(names)?, depth)))
}

/// Keeps messages, and the search for a nearest spelling, short.
fn clipped(word: &str) -> &str {
    &word[..word.floor_char_boundary(4 * MAX_ARGUMENT_BYTES)]
}

fn in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

struct Parser<'a> {
    code: &'a str,
    at: usize,
    /// The position at which an unclosed brace was last reported, so that enclosing braces are not reported too.
    blamed: Option<usize>,
    problems: &'a mut Problems,
}

impl<'a> Parser<'a> {
    fn peek(&self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = &self.code[self.at..];
        &rest[..rest.find(|c| !wanted(c)).unwrap_or(rest.len())]
    }

    fn take(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken = self.peek(wanted);
        self.at += taken.len();
        taken
    }

    /// Takes `symbol` and the white space before it, or nothing.
    fn eat(&mut self, symbol: char) -> bool {
        let rest = self.code[self.at..].trim_start().strip_prefix(symbol);
        rest.inspect(|rest| self.at = self.code.len() - rest.len()).is_some()
    }

    /// Reads calls up to the brace that closes the one at `open`, or to the end of the file.
    fn calls(&mut self, open: Option<usize>, depth: usize) -> Vec<Call> {
        let mut calls = Vec::new();
        if depth > MAX_DEPTH {
            self.problems.error(self.at - 1, format!("braces are nested more than {MAX_DEPTH} deep"));
            (self.at, self.blamed) = (self.code.len(), Some(self.code.len()));
        }
        loop {
            // Old editors end a file with Ctrl-Z, and archives pad it with zeros.
            self.take(|c| c.is_whitespace() || matches!(c, ';' | '\0' | '\x1A'));
            let belongs_outside = keyword(self.peek(in_name)).is_some_and(|(_, level)| level < depth.min(3));
            if self.at == self.code.len() || belongs_outside {
                if let Some(open) = open
                    && self.blamed.replace(self.at) != Some(self.at)
                {
                    self.problems.error(open, "this `{` is never closed");
                }
                return calls;
            }
            match self.eat('}') {
                true if open.is_some() => return calls,
                true => self.problems.error(self.at - 1, "this `}` closes nothing"),
                false => calls.extend(self.call(depth)),
            }
        }
    }

    fn call(&mut self, depth: usize) -> Option<Call> {
        let (start, written) = (self.at, clipped(self.take(in_name)));
        let (known, after) = (keyword(written).map(|(name, _)| name), self.at);
        let name = known.unwrap_or(written);
        let mut call = Call { name: Word { text: name.into(), start }, ..Call::default() };
        let is_call = !name.is_empty() && self.eat('(');
        if is_call {
            if name != written {
                self.problems.warn(start, format!("the game would miss `{written}`: it only knows `{name}`"));
            }
            if self.at > after + 1 {
                self.problems.warn(after, format!("the game would miss `{name}`, because of the space before `(`"));
            }
            call.arguments = self.arguments(name);
        } else {
            match known {
                Some(name) => self.problems.error(after, format!("expected `(` after `{name}`")),
                None => self.problems.error(start, "expected a call such as `Effect(name)` or `ColorOp0(Mod);`"),
            }
            self.take(|c| !"{};\n".contains(c));
        }
        if self.eat('{') {
            call.body = self.calls(Some(self.at - 1), depth + 1);
        } else if is_call && self.code[..self.at].ends_with(')') && !self.peek(in_name).is_empty() {
            self.problems.warn(self.at, "the game would miss this call, which touches the last: put `;` between them");
        }
        (is_call || !call.body.is_empty() && known.is_some()).then_some(call)
    }

    fn arguments(&mut self, name: &str) -> Vec<Word> {
        let (mut start, mut list) = (self.at, self.take(|c| !"(){};".contains(c)));
        let closed = self.eat(')');
        if !closed {
            list = list.lines().next().unwrap_or_default().trim_end();
            self.at = start + list.len();
            self.problems.error(self.at, format!("expected `)` to close `{name}(`"));
        }
        let mut words = Vec::new();
        for (index, raw) in list.split_terminator(',').enumerate() {
            let (text, before) = (clipped(raw.trim()), raw.len() - raw.trim_start().len());
            let difference = match (index, before) {
                (MAX_ARGUMENTS.., _) => Some("the game has room for 16 arguments".into()),
                _ if text.len() > MAX_ARGUMENT_BYTES => {
                    Some("the game has room for 63 characters of an argument".into())
                }
                (1.., 0) => Some(format!("the game would drop the first character of `{text}`: put a space after `,`")),
                _ if raw.len() > text.len() + index.min(1) => {
                    Some(format!("the game would keep the spaces around `{text}` as a part of it"))
                }
                _ => None,
            };
            if closed && let Some(message) = difference {
                self.problems.warn(start + before, message);
            }
            if index == MAX_ARGUMENTS {
                break;
            }
            words.push(Word { text: text.into(), start: start + before });
            start += raw.len() + 1;
        }
        words
    }
}
