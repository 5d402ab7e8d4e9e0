//! Switches: the names that conditions test, and what `#pragma define-meta` says of them.

use std::collections::BTreeMap;

use crate::asset::{Switch, SwitchKind};
use crate::atom::AtomSet;
use crate::shader::token::{self, Fault, Token};

/// Collects the switches of one stage from its directives.
#[derive(Default)]
pub struct Switches {
    tested: Vec<Switch>,
    described: Vec<(String, Vec<Token>)>,
    defined: AtomSet,
}

impl Switches {
    pub fn read(&mut self, keyword: &str, rest: &[Token]) -> Result<(), Fault> {
        match (keyword, rest) {
            ("define", [name, _, ..]) => _ = self.defined.insert(name.text),
            ("pragma", [_, _, _, name, meta @ ..]) if is_meta(rest) => {
                if argument(meta, "range").is_some() && range(meta).is_none() {
                    return Err(name.fault("a range is two whole numbers, the lower first: range([0, 3])"));
                }
                self.described.push((name.str().into(), meta.into()));
            }
            ("if" | "elif", _) => {
                for (index, name) in rest.iter().enumerate().filter(|(_, token)| token.is_word()) {
                    let asked =
                        rest[..index].iter().rfind(|token| !token.is("(")).is_some_and(|token| token.is("defined"));
                    if asked
                        || ["__", "GL_"].iter().any(|prefix| name.str().starts_with(prefix))
                        || matches!(name.str(), "defined" | "VULKAN" | "true" | "false")
                    {
                        continue;
                    }
                    let switch = self.switch(name.str());
                    if rest
                        .get(index + 1)
                        .is_some_and(|next| matches!(next.str(), "<" | "<=" | "==" | "!=" | ">" | ">="))
                    {
                        switch.kind = SwitchKind::Number { range: [0, 3] };
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn switch(&mut self, name: &str) -> &mut Switch {
        let index = self.tested.iter().position(|known| known.name == name).unwrap_or(self.tested.len());
        if index == self.tested.len() {
            self.tested.push(Switch { is_engine: name.starts_with("CC_"), ..Switch::boolean(name) });
        }
        &mut self.tested[index]
    }

    /// The switches, and the constants that the engine is expected to define.
    pub fn finish(mut self) -> (Vec<Switch>, Vec<(String, String)>) {
        let mut constants = Vec::new();
        for (name, meta) in std::mem::take(&mut self.described) {
            let options = argument(&meta, "options").map(items).filter(|options| !options.is_empty());
            match (range(&meta), options, argument(&meta, "default").map(token::spell)) {
                (.., Some(default)) if !matches!(&*default, "true" | "false") => {
                    constants.push((name.clone(), default))
                }
                (Some(range), ..) => self.switch(&name).kind = SwitchKind::Number { range },
                (_, Some(options), _) => self.switch(&name).kind = SwitchKind::String { options },
                (.., Some(default)) => self.switch(&name).kind = SwitchKind::Boolean { default: default == "true" },
                _ => _ = self.switch(&name),
            }
            let hint = argument(&meta, "editor").map(token::spell).unwrap_or_default();
            let tooltip = hint.split_once("tooltip").and_then(|(_, rest)| rest.split(['\'', '"']).nth(1));
            if let Some(tooltip) = tooltip
                && let Some(switch) = self.tested.iter_mut().find(|switch| switch.name == name)
            {
                switch.tooltip = tooltip.into();
            }
        }
        self.tested.retain(|switch| {
            !self.defined.contains(&switch.name.as_str().into())
                && constants.iter().all(|(name, _)| *name != switch.name)
        });
        (self.tested, constants)
    }
}

/// What stands in the brackets of `name(...)`.
fn argument<'a>(meta: &'a [Token], name: &str) -> Option<&'a [Token]> {
    let start = meta.windows(2).position(|pair| pair[0].is(name) && pair[1].is("("))? + 2;
    meta[start..].split(|token| token.is(")")).next()
}

fn items(list: &[Token]) -> Vec<String> {
    let spell =
        |item: &[Token]| item.iter().map(Token::str).filter(|text| !matches!(*text, "[" | "]" | "'" | "\"")).collect();
    list.split(|token| token.is(",")).map(spell).filter(|item: &String| !item.is_empty()).collect()
}

fn range(meta: &[Token]) -> Option<[i32; 2]> {
    let numbers: Vec<i32> =
        items(argument(meta, "range")?).iter().map(|item| item.parse().ok()).collect::<Option<_>>()?;
    numbers.try_into().ok().filter(|[low, high]: &[i32; 2]| low <= high)
}

/// The macros' values that differ from their defaults.
pub type Defines = BTreeMap<String, String>;

/// Whether a material could set `switch`, and `defines` does not.
pub fn is_open(switch: &Switch, defines: &Defines) -> bool {
    !switch.is_engine && !defines.contains_key(&switch.name)
}

pub fn with_on(defines: &Defines, on: &[&Switch]) -> Defines {
    defines.clone().into_iter().chain(on.iter().map(|switch| (switch.name.clone(), "1".into()))).collect()
}

/// Whether a pragma's arguments begin with `define-meta`.
pub fn is_meta(pragma: &[Token]) -> bool {
    matches!(pragma, [define, dash, meta, ..] if define.is("define") && dash.is("-") && meta.is("meta"))
}
