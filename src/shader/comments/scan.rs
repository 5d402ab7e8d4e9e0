//! The comments of a file in a C-like language, and what stands around them.

use std::ops::Range;

use crate::shader::token::{self, Gap, Position, Token};

/// Comments with no blank line between them, or one that follows code on its line.
pub struct Comment {
    /// As line comments.
    pub lines: Vec<String>,
    pub start: usize,
    /// The index of the token after it.
    pub next: usize,
    pub is_trailing: bool,
    pub blank_before: bool,
    pub blank_after: bool,
}

pub struct Scanned {
    pub tokens: Vec<Token>,
    pub comments: Vec<Comment>,
    /// The tokens of each function.
    pub functions: Vec<Range<usize>>,
}

pub fn scan(text: &str) -> Scanned {
    let tokens = token::lex(text, Position::default(), false);
    let (mut comments, mut end) = (Vec::new(), 0);
    for next in 0..=tokens.len() {
        let start = tokens.get(next).map_or(text.len(), |token| token.at.offset as usize);
        add_gap(text.get(end..start).unwrap_or_default(), end, next, &mut comments);
        end = start + tokens.get(next).map_or(0, |token| token.text.len());
    }
    Scanned { functions: functions(&tokens, text), tokens, comments }
}

/// Adds the comments of `gap`, which starts at the byte `start` and ends at the token `next`.
fn add_gap(gap: &str, start: usize, next: usize, comments: &mut Vec<Comment>) {
    let mut done = 0;
    while let Some(slash) = gap[done..].find('/').map(|at| done + at) {
        let rest = &gap[slash..];
        let length = match rest.strip_prefix("/*") {
            Some(body) => body.find("*/").map_or(rest.len(), |end| end + 4),
            None if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            None => return,
        };
        let breaks = gap[done..slash].matches('\n').count();
        let (lines, is_trailing) = (as_lines(&rest[..length]), next > 0 && !gap[..slash].contains('\n'));
        done = slash + length;
        let blank_after = gap[done..].split('/').next().is_some_and(|space| space.matches('\n').count() > 1);
        match comments.last_mut() {
            Some(last) if last.next == next && !last.is_trailing && !last.blank_after => {
                last.lines.extend(lines);
                last.blank_after = blank_after;
            }
            _ => comments.push(Comment {
                lines,
                start: start + slash,
                next,
                is_trailing,
                blank_before: breaks > 1,
                blank_after,
            }),
        }
    }
}

/// WGSL's block comments nest, and it ends a line at more characters than C does.
fn as_lines(comment: &str) -> Vec<String> {
    let is_break = |c: char| c.is_control() && c != '\t' || matches!(c, '\u{2028}' | '\u{2029}');
    let plain = |line: &str| line.replace(is_break, " ").trim_end().to_owned();
    let Some(body) = comment.strip_prefix("/*") else { return vec![plain(comment)] };
    let body = body.trim_end_matches('/').trim_matches('*').trim();
    let line = |line: &str| {
        let line = line.trim_start();
        plain(&format!("// {}", line.strip_prefix("* ").unwrap_or(if line == "*" { "" } else { line })))
    };
    body.lines().map(line).collect()
}

/// Conditions are not followed, so braces may not match. One that starts a line ends whatever is open.
fn functions(tokens: &[Token], text: &str) -> Vec<Range<usize>> {
    let (mut found, mut start, mut depth, mut in_directive) = (Vec::new(), 0, 0, false);
    for (index, token) in tokens.iter().enumerate() {
        if token.gap == Gap::Line {
            in_directive = token.is("#");
        }
        if in_directive {
            start += usize::from(start == index);
        } else if depth > 0 {
            let starts_line = text[..token.at.offset as usize].ends_with('\n');
            let is_last = tokens.get(index + 1).is_none_or(|next| text[..next.at.offset as usize].ends_with("\n\n"));
            match token.str() {
                "{" => depth += 1,
                "}" if depth > 1 && !(starts_line && is_last) => depth -= 1,
                "}" => {
                    found.push(start..index + 1);
                    (start, depth) = (index + 1, 0);
                }
                _ => {}
            }
        } else if matches!(token.str(), "{" | "}" | ";") {
            let head = &tokens[start..index];
            let parenthesis = head.iter().position(|token| token.is("("));
            let is_function =
                parenthesis.is_some_and(|at| at > 1 && !matches!(head[at - 1].str(), "layout" | "register"));
            if token.is("{") && is_function && !head.last().is_some_and(|last| last.is("%") || last.is("=")) {
                depth = 1;
            } else {
                start = index + 1;
            }
        }
    }
    found
}

/// The name that a line starts to declare, outside any function.
pub fn declared_name(line: &[Token]) -> Option<&'static str> {
    if let Some((keyword, rest)) = token::directive(line) {
        return rest.first().filter(|_| keyword == "define").map(Token::str);
    }
    let start = if line.first()?.is("layout") { line.iter().position(|token| token.is(")"))? + 1 } else { 0 };
    let words: Vec<_> = line[start..].iter().take_while(|token| token.is_word()).collect();
    words.last().filter(|_| words.len() > 1).map(|name| name.str())
}
