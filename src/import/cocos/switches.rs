//! Switches: the names that conditions test, and what `#pragma define-meta` says of them.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::atom::AtomSet;
use crate::params::{Kind, Param, Value};
use crate::shader::token::{self, Fault, Token};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Choice {
    Boolean { default: bool },
    Number { range: [i32; 2] },
    String { options: Vec<String> },
}

#[derive(Clone, Debug, Serialize)]
pub struct Switch {
    pub name: String,
    #[serde(flatten)]
    pub choice: Choice,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tooltip: String,
}

impl Switch {
    pub fn boolean(name: &str) -> Self {
        Self { name: name.into(), choice: Choice::Boolean { default: false }, tooltip: String::new() }
    }

    /// The engine sets these; a material does not.
    pub fn is_engine(&self) -> bool {
        self.name.starts_with("CC_")
    }

    /// Whether a material could set it, and `defines` does not.
    pub fn is_open(&self, defines: &Defines) -> bool {
        !self.is_engine() && !defines.contains_key(&self.name)
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self.choice, Choice::Boolean { .. })
    }

    /// What it can be defined as, the default first.
    pub fn values(&self) -> Vec<String> {
        match &self.choice {
            Choice::Boolean { default } => [*default, !default].map(|on| u8::from(on).to_string()).into(),
            Choice::Number { range: [low, high] } => (*low..=*high).take(32).map(|number| number.to_string()).collect(),
            Choice::String { options } => options.clone(),
        }
    }

    pub fn param(&self) -> Param {
        let help = if self.tooltip.is_empty() { "A switch of the effect." } else { &self.tooltip };
        let param = |kind| Param { is_switch: true, ..Param::new(&self.name, kind, help) };
        match self.choice {
            Choice::Boolean { .. } => param(Kind::Bool),
            Choice::Number { range: [low, high] } => {
                let range = low as f32..=high as f32;
                Param { limits: range.clone(), range, ..param(if low < 0 { Kind::Float } else { Kind::Int }) }
            }
            Choice::String { ref options } => Param {
                help: format!("{help} From 0: {}.", options.join(", ")),
                options: options.clone(),
                range: 0.0..=options.len() as f32 - 1.0,
                ..param(Kind::Int)
            },
        }
    }

    /// The definition that a value of its parameter stands for.
    pub fn definition(&self, value: &Value) -> String {
        let number = value.component(0).round() as i32;
        self.param().options.get(number as usize).cloned().unwrap_or_else(|| number.to_string())
    }
}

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
                        switch.choice = Choice::Number { range: [0, 3] };
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn switch(&mut self, name: &str) -> &mut Switch {
        let index = self.tested.iter().position(|known| known.name == name).unwrap_or(self.tested.len());
        self.tested.extend((index == self.tested.len()).then(|| Switch::boolean(name)));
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
                (Some(range), ..) => self.switch(&name).choice = Choice::Number { range },
                (_, Some(options), _) => self.switch(&name).choice = Choice::String { options },
                (.., Some(default)) => self.switch(&name).choice = Choice::Boolean { default: default == "true" },
                _ => _ = self.switch(&name),
            }
            let hint = argument(&meta, "editor").map(token::spell).unwrap_or_default();
            let tooltip = hint.split_once("tooltip").and_then(|(_, rest)| rest.split(['\'', '"']).nth(1));
            self.tested
                .iter_mut()
                .filter(|switch| switch.name == name)
                .zip(tooltip)
                .for_each(|(switch, tooltip)| switch.tooltip = tooltip.into());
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

pub fn with_on(defines: &Defines, on: &[&Switch]) -> Defines {
    defines.clone().into_iter().chain(on.iter().map(|switch| (switch.name.clone(), "1".into()))).collect()
}

/// Whether a pragma's arguments begin with `define-meta`.
pub fn is_meta(pragma: &[Token]) -> bool {
    matches!(pragma, [define, dash, meta, ..] if define.is("define") && dash.is("-") && meta.is("meta"))
}
