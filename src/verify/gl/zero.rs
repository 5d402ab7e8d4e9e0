//! Starts every variable at zero, as WebGL and WGSL do. A bare driver leaves them undefined, and real shaders read them.

use crate::shader::token::{self, Token};

/// The structures that have a function which gives their zero.
#[derive(Default)]
pub struct Zeros(Vec<&'static str>);

fn is_plain(ty: &str) -> bool {
    let size = ["vec", "ivec", "uvec", "bvec", "mat"].iter().find_map(|start| ty.strip_prefix(start));
    matches!(ty, "float" | "int" | "uint" | "bool")
        || size.is_some_and(|size| size.split('x').all(|side| matches!(side, "2" | "3" | "4")))
}

/// Splits at each `separator` that is in no bracket.
fn split<'a>(tokens: &'a [Token], separator: &'a str) -> impl Iterator<Item = &'a [Token]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += i32::from(matches!(token.str(), "(" | "[" | "{")) - i32::from(matches!(token.str(), ")" | "]" | "}"));
        depth == 0 && token.is(separator)
    })
}

impl Zeros {
    /// Statements that clear what a declaration gives no value, with `owner` before each name.
    pub fn clearing(&self, declaration: &[Token], owner: &str) -> String {
        let is_qualifier = |token: &&Token| {
            matches!(
                token.str(),
                "lowp" | "mediump" | "highp" | "out" | "varying" | "flat" | "smooth" | "centroid" | "invariant"
            )
        };
        let [ty, rest @ ..] = &declaration[declaration.iter().take_while(is_qualifier).count()..] else {
            return String::new();
        };
        let zero = match ty.str() {
            ty if is_plain(ty) => format!("{ty}(0)"),
            ty if self.0.contains(&ty) => format!("sl_zero_{ty}()"),
            _ => return String::new(),
        };
        let clear = |declarator: &[Token]| match declarator {
            [name] if name.is_word() => format!("{owner}{} = {zero}; ", name.text),
            [name, open, length @ .., _]
                if open.is("[") && !length.is_empty() && !length.iter().any(|it| it.is("]")) =>
            {
                format!(
                    "for (int sl_at = 0; sl_at < int({}); sl_at++) {owner}{}[sl_at] = {zero}; ",
                    token::spell(length),
                    name.text
                )
            }
            _ => String::new(),
        };
        split(rest, ";").take(1).flat_map(|declarators| split(declarators, ",")).map(clear).collect()
    }

    /// The function for a structure, if `item` defines one that holds no sampler.
    pub fn structure(&mut self, item: &[Token]) -> String {
        let [keyword, name, open, rest @ ..] = item else { return String::new() };
        let members = rest.split(|token| token.is("}")).next().unwrap_or_default();
        let is_opaque = |token: &Token| token.str().contains("sampler") || token.is("{");
        if !keyword.is("struct") || !open.is("{") || members.iter().any(is_opaque) {
            return String::new();
        }
        let cleared: Vec<_> = split(members, ";").map(|member| self.clearing(member, "sl_value.")).collect();
        if cleared.iter().rev().skip(1).any(String::is_empty) {
            return String::new();
        }
        self.0.push(name.str());
        format!("{0} sl_zero_{0}() {{ {0} sl_value; {1}return sl_value; }}", name.text, cleared.concat())
    }

    /// A function with its locals cleared. What it does not write of an `out` parameter stays as the caller had it.
    pub fn function(&self, tokens: &[Token]) -> Vec<Token> {
        let (mut cleared, mut start, mut brackets, mut in_structure) = (Vec::new(), 0, 0, false);
        for (at, token) in tokens.iter().enumerate() {
            cleared.push(if token.is("out") { Token { text: "inout".into(), ..*token } } else { *token });
            brackets += i32::from(token.is("(")) - i32::from(token.is(")"));
            in_structure = token.is("struct") || in_structure && !token.is("}");
            if token.is(";") && brackets == 0 && !in_structure {
                cleared.extend(token::generated(&self.clearing(&tokens[start..at], ""), token.site));
            }
            start = if matches!(token.str(), ";" | "{" | "}") { at + 1 } else { start };
        }
        cleared
    }
}
