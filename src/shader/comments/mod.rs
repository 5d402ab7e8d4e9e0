//! Carries an author's comments over to a translation. Each goes with the statement or the declaration that it stood
//! at, and is left out with it. What heads the file, and any notice of copyright, heads the translation.

mod scan;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

use self::scan::{Comment, Scanned, declared_name, scan};
use super::token::{self, Gap};
use super::{Origins, SourceFile};
use crate::codecs::text::identifiers;

/// A byte of a source file, and the line of the translation that came from there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Anchor {
    byte: usize,
    line: usize,
}

#[derive(Clone, Copy)]
enum Place {
    Header,
    Before(usize),
    Beside(usize),
    After(usize),
}

/// `text` with the comments of its sources. `origins` are those of its lines, `roots` the files that were opened, and
/// `included` any others.
pub fn with_comments(text: &str, origins: &Origins, roots: &[Arc<SourceFile>], included: &[Arc<SourceFile>]) -> String {
    let lines: Vec<_> = text.lines().collect();
    let breaks: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
    let mut files: Vec<(&SourceFile, Vec<Anchor>)> = Vec::new();
    let from_origins =
        origins.iter().filter_map(|(start, origin)| Some((&origin.as_ref()?.0, origin.as_ref()?.1.zip(Some(*start)))));
    for (file, place) in roots.iter().chain(included).map(|file| (file, None)).chain(from_origins) {
        let index = files.iter().position(|(known, _)| known.path == file.path).unwrap_or(files.len());
        if index == files.len() {
            files.push((file, Vec::new()));
        }
        let Some((byte, start)) = place else { continue };
        let line = breaks.partition_point(|&at| at < start);
        // The entry point works out this built-in variable, wherever it is first read.
        let is_moved = file.text.get(byte..).is_none_or(|there| there.starts_with("gl_FragCoord"));
        if !is_moved && lines.get(line).is_some_and(|line| !line.trim_start().starts_with('}')) {
            files[index].1.push(Anchor { byte, line });
        }
    }

    let (declarations, mut header) = (declarations(&lines), Vec::new());
    let mut placed = BTreeMap::<usize, Vec<(Place, Comment)>>::new();
    for (file, mut anchors) in files {
        anchors.sort();
        let (mut scanned, is_root) = (scan(&file.text), roots.iter().any(|root| root.path == file.path));
        let comments = std::mem::take(&mut scanned.comments);
        let placer = Placer { text: &file.text, scanned, anchors, declarations: &declarations, is_root };
        for comment in comments.into_iter().filter(|comment| !comment.lines.is_empty()) {
            match placer.place(&comment) {
                Some(place @ (Place::Before(line) | Place::Beside(line) | Place::After(line))) => {
                    placed.entry(line).or_default().push((place, comment));
                }
                Some(Place::Header) if !header.contains(&comment.lines) => header.push(comment.lines),
                _ => {}
            }
        }
    }

    let mut written: String = header.iter().map(|lines| lines.join("\n") + "\n\n").collect();
    for (number, line) in lines.iter().enumerate() {
        write_line(&mut written, line, &placed.remove(&number).unwrap_or_default());
    }
    written
}

fn write_line(written: &mut String, line: &str, comments: &[(Place, Comment)]) {
    let indent = &line[..line.len() - line.trim_start().len()];
    let (mut beside, mut after) = (String::new(), String::new());
    for (place, Comment { lines, blank_before, blank_after, .. }) in comments {
        let indented = |indent: &str| lines.iter().map(|line| format!("{indent}{line}\n")).collect::<String>();
        match place {
            Place::Beside(_) if lines.len() == 1 && beside.is_empty() => beside = format!(" {}", lines[0]),
            Place::After(_) => {
                after += &indented(&format!("{indent}{}", if line.ends_with('{') { "    " } else { "" }))
            }
            _ => {
                if *blank_before && !written.ends_with("\n\n") && !written.ends_with("{\n") {
                    written.push('\n');
                }
                *written += &indented(indent);
                if *blank_after && indent.is_empty() {
                    written.push('\n');
                }
            }
        }
    }
    written.extend([line, &beside, "\n", &after]);
}

/// The line of each structure, member, constant and variable that is declared outside a function.
fn declarations<'a>(lines: &[&'a str]) -> HashMap<&'a str, usize> {
    let (mut found, mut in_function) = (HashMap::new(), false);
    for (number, line) in lines.iter().enumerate() {
        in_function = line.starts_with("fn ") || in_function && !line.starts_with(['}', '@', 's', 'v', 'c']);
        let name = line.split_once([':', '{']).and_then(|(head, _)| identifiers(head).last());
        if let Some(name) = name.filter(|_| !in_function) {
            found.entry(name).or_insert(number);
        }
    }
    found
}

struct Placer<'a> {
    text: &'a str,
    scanned: Scanned,
    anchors: Vec<Anchor>,
    declarations: &'a HashMap<&'a str, usize>,
    is_root: bool,
}

impl Placer<'_> {
    fn place(&self, comment: &Comment) -> Option<Place> {
        let Scanned { tokens, functions, .. } = &self.scanned;
        let function = functions.get(functions.partition_point(|it| it.end <= comment.next));
        let text = comment.lines.concat().to_lowercase();
        let is_legal = ["copyright", "licen", "spdx", "(c) ", "©"].iter().any(|word| text.contains(word));
        if let Some(function) = function.filter(|it| it.start < comment.next) {
            return self.within(comment, function).or(is_legal.then_some(Place::Header));
        }
        let mut code = token::lines(&tokens[..comment.next]).filter(|line| {
            let keyword = token::directive(line).map_or(line[0].str(), |(keyword, _)| keyword);
            !matches!(keyword, "version" | "extension" | "ifdef" | "endif" | "precision")
        });
        let is_first = !comment.is_trailing && code.next().is_none();
        let next_function = function.filter(|it| it.start == comment.next && !comment.is_trailing);
        let own = match next_function {
            _ if comment.blank_after && !comment.is_trailing => None,
            Some(function) => self.anchors_in(function).first().map(|head| Place::Before(head.line)),
            None if is_legal => None,
            None => self.at_declaration(comment),
        };
        match own {
            Some(place) => Some(place),
            None if is_legal || is_first && self.is_root => Some(Place::Header),
            // It stands by itself, as a heading does.
            None if self.is_root && !comment.is_trailing && (comment.blank_after || comment.next == tokens.len()) => {
                let later =
                    functions.iter().filter(|it| it.start >= comment.next).find_map(|it| self.anchors_in(it).first());
                let later = later.map_or(Place::Header, |head| Place::Before(head.line));
                Some(self.at_declaration(comment).unwrap_or(later))
            }
            None => None,
        }
    }

    fn at_declaration(&self, comment: &Comment) -> Option<Place> {
        let tokens = &self.scanned.tokens;
        let start = match comment.is_trailing {
            true => tokens[..comment.next].iter().rposition(|token| token.gap == Gap::Line)?,
            false => comment.next,
        };
        let line = *self.declarations.get(declared_name(token::lines(&tokens[start..]).next()?)?)?;
        Some(if comment.is_trailing { Place::Beside(line) } else { Place::Before(line) })
    }

    fn anchors_in(&self, function: &Range<usize>) -> &[Anchor] {
        let [start, end] = [function.start, function.end - 1].map(|at| self.scanned.tokens[at].at.offset as usize);
        let [start, end] = [start, end].map(|byte| self.anchors.partition_point(|it| it.byte < byte));
        &self.anchors[start..end]
    }

    fn within(&self, comment: &Comment, function: &Range<usize>) -> Option<Place> {
        let (anchors, tokens) = (self.anchors_in(function), &self.scanned.tokens);
        let (before, after) = anchors.split_at(anchors.partition_point(|it| it.byte < comment.start));
        let between = |from: usize, to: usize| {
            let [from, to] = [from, to].map(|byte| tokens.partition_point(|it| (it.at.offset as usize) < byte));
            &tokens[from..to]
        };
        let has = |tokens: &[token::Token], text: &str| tokens.iter().any(|token| token.is(text));
        // The head of a function also stands for what the entry point adds to it.
        let head = *anchors.first()?;
        let last = before.last().map(|&last| if last.byte == head.byte { head } else { last });
        let is_beside = |it: &Anchor| comment.is_trailing && !self.text[it.byte..comment.start].contains('\n');
        if let Some(last) = last.filter(is_beside) {
            return Some(if last == head { Place::Before(head.line) } else { Place::Beside(last.line) });
        }
        if let Some(next) = after.first() {
            let ahead = between(comment.start, next.byte);
            // Code that a condition leaves out takes its comments with it.
            if has(ahead, "#") && (comment.is_trailing || has(ahead, ";")) {
                return None;
            }
            if !has(ahead, "}") {
                return Some(Place::Before(next.line));
            }
        }
        let last = last.filter(|last| !has(between(last.byte, comment.start), "#"))?;
        Some(if last == head { Place::Before(head.line) } else { Place::After(last.line) })
    }
}
