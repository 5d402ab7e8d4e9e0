//! Cocos Creator 3.x effect files: one `CCEffect` block of YAML, and `CCProgram` blocks of GLSL.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value as Yaml;

use crate::codecs::text::{awaits_second_byte, blank_comments, identifiers};
use crate::diag::{Diagnostic, Place, Result};

/// The most programs, passes, and properties of a pass.
const MAX_ITEMS: usize = 1024;

#[derive(Clone, Debug, Deserialize)]
pub struct Technique {
    #[serde(default, deserialize_with = "text")]
    pub name: String,
    pub passes: Vec<Pass>,
}

fn text<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Yaml::deserialize(deserializer).map(|value| if value.is_null() { String::new() } else { definition(&value) })
}

impl Technique {
    /// The pass that declares the properties of `pass`: itself, or else the one that its `propertyIndex` names.
    pub fn owner_of<'a>(&'a self, pass: &'a Pass) -> &'a Pass {
        match pass.property_index {
            Some(index) if pass.properties.is_none() => self.passes.get(index).unwrap_or(pass),
            _ => pass,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pass {
    /// `program` or `program:entry`.
    pub vert: String,
    pub frag: String,
    pub compute: String,
    /// Absent for a main pass.
    pub phase: Option<Yaml>,
    /// The pass exists only while this macro is true.
    pub switch: Option<String>,
    pub property_index: Option<usize>,
    pub properties: Option<serde_json::Map<String, Yaml>>,
    pub embedded_macros: Option<BTreeMap<String, Yaml>>,
    /// All other keys.
    #[serde(flatten)]
    pub states: Yaml,
}

impl Pass {
    /// The name of its program.
    pub fn name(&self) -> String {
        if self.compute.is_empty() { format!("{}|{}", self.vert, self.frag) } else { self.compute.clone() }
    }

    /// Its properties in the author's order, with their gaps filled from `__metadata__`.
    pub fn properties(&self) -> Vec<(&str, Yaml)> {
        let shared = self.properties.as_ref().and_then(|all| all.get("__metadata__")).unwrap_or(&Yaml::Null);
        self.properties
            .iter()
            .flatten()
            .filter(|(name, _)| *name != "__metadata__")
            .map(|(name, property)| (name.as_str(), overlaid(shared, property)))
            .collect()
    }

    /// From 0 to 255; lower is drawn first. It is a number, or a word with an offset such as `max - 10`.
    pub fn priority(&self) -> i32 {
        let text = definition(&self.states["priority"]).to_lowercase().replace(' ', "");
        let (base, offset) = [("min", 0), ("max", 255), ("default", 128), ("null", 128)]
            .into_iter()
            .find_map(|(word, base)| Some((base, text.strip_prefix(word)?)))
            .unwrap_or((0, &text));
        offset.parse().unwrap_or(0_i32).saturating_add(base).clamp(0, 255)
    }
}

/// A deep merge of `over` onto `under`.
pub fn overlaid(under: &Yaml, over: &Yaml) -> Yaml {
    match (under, over) {
        (Yaml::Object(low), Yaml::Object(high)) => {
            low.keys().chain(high.keys()).map(|key| (key.clone(), overlaid(&under[key], &over[key]))).collect()
        }
        (Yaml::Array(low), Yaml::Array(high)) if low.iter().all(Yaml::is_object) => {
            (0..low.len().max(high.len())).map(|index| overlaid(&under[index], &over[index])).collect()
        }
        (_, Yaml::Null) => under.clone(),
        _ => over.clone(),
    }
}

/// A value as a macro's definition.
pub fn definition(value: &Yaml) -> String {
    match value.as_str().map_or_else(|| value.to_string(), str::to_owned).trim() {
        "true" => "1",
        "false" => "0",
        other => other,
    }
    .to_owned()
}

/// The numbers in a value of an effect or a material. A `cc.Color` runs to 255.
pub fn numbers(value: &Yaml) -> Option<Vec<f32>> {
    let fields = |keys: &[String], scale: f32| {
        Some(keys.iter().filter_map(|key| Some(value[key].as_f64()? as f32 / scale)).collect::<Vec<_>>())
            .filter(|found| !found.is_empty())
    };
    match value {
        Yaml::Null => Some(Vec::new()),
        Yaml::Bool(flag) => Some(vec![f32::from(*flag)]),
        Yaml::Number(number) => Some(vec![number.as_f64()? as f32]),
        Yaml::Array(items) => Some(items.iter().map(numbers).collect::<Option<Vec<_>>>()?.concat()),
        Yaml::String(text) => {
            text.trim_end_matches('f').parse().ok().filter(|number: &f32| number.is_finite()).map(|number| vec![number])
        }
        Yaml::Object(_) => fields(&["r", "g", "b", "a"].map(String::from), 255.0)
            .or_else(|| fields(&["x", "y", "z", "w"].map(String::from), 1.0))
            .or_else(|| fields(&std::array::from_fn::<_, 16, _>(|index| format!("m{index:02}")), 1.0)),
    }
}

/// Cocos ends a line of YAML at any `#`. One in quotes is kept here.
fn without_comment(line: &str) -> &str {
    let is_bare = |&at: &usize| ['"', '\''].iter().all(|&quote| line[..at].matches(quote).count().is_multiple_of(2));
    &line[..line.match_indices('#').map(|(at, _)| at).take(16).find(is_bare).unwrap_or(line.len())]
}

/// The offset of the first `end` in a block that still has its YAML comments.
fn closer(block: &str, end: &str) -> Option<usize> {
    block.match_indices(end).map(|(at, _)| at).find(|&at| !awaits_second_byte(&block[..at]))
}

#[derive(Deserialize)]
struct Description {
    techniques: Vec<Technique>,
}

#[derive(Clone, Debug)]
pub struct EffectFile {
    pub path: PathBuf,
    pub text: String,
    /// Never empty.
    pub techniques: Vec<Technique>,
    /// The bytes of `text` that each `CCProgram` holds.
    pub programs: BTreeMap<String, Range<usize>>,
    description: Range<usize>,
}

impl EffectFile {
    pub fn parse(path: &Path, text: String) -> Result<Self> {
        let error = |at: usize, message: &str| Diagnostic::error(message).at(Place::in_text(path, &text, at));
        let code = blank_comments(&text);
        let (mut description, mut programs, mut at) = (None, BTreeMap::new(), 0);
        while let Some(open) = code[at..].find("%{").map(|open| at + open) {
            if programs.len() > MAX_ITEMS {
                return Err(error(open, &format!("the effect has more than the limit of {MAX_ITEMS} programs")));
            }
            let close = ["}%", "%}"].iter().filter_map(|end| closer(&code[open + 2..], end)).min();
            let body = open + 2..open + 2 + close.ok_or_else(|| error(open, "this `%{` is never closed by `}%`"))?;
            match code[at..open].split_whitespace().collect::<Vec<_>>()[..] {
                [.., "CCEffect"] => description = Some(body.clone()),
                [.., "CCProgram", name] => _ = programs.insert(name.to_owned(), body.clone()),
                _ => return Err(error(open, "expected `CCEffect` or `CCProgram name` before `%{`")),
            }
            at = body.end + 2;
        }
        let description = description.ok_or_else(|| error(0, "the file has no `CCEffect %{ ... }%` block"))?;
        // Blank lines in front keep the parser's line numbers true. Cocos needs no space between a colon and a bracket.
        let yaml = "\n".repeat(code[..description.start].matches('\n').count())
            + &code[description.clone()]
                .replace('\t', "  ")
                .lines()
                .map(without_comment)
                .collect::<Vec<_>>()
                .join("\n")
                .replace(":[", ": [")
                .replace(":{", ": {");
        let Description { techniques } = serde_saphyr::from_str(&yaml).map_err(|problem| {
            let place = problem.location().map(|at| Place::line(path, &text, at.line() as usize, at.column() as usize));
            let message = problem.without_snippet().to_string();
            Diagnostic::error(message.split(" at line ").next().unwrap_or_default()).at(place).in_file(path)
        })?;
        if techniques.iter().any(|technique| technique.passes.is_empty()) {
            return Err(error(description.start, "a technique has no passes"));
        }
        let passes = || techniques.iter().flat_map(|technique| &technique.passes);
        let properties = passes().filter_map(|pass| Some(pass.properties.as_ref()?.len())).max().unwrap_or(0);
        for (count, what) in [(passes().count(), "passes"), (properties, "properties in a pass")] {
            if count > MAX_ITEMS {
                return Err(error(
                    description.start,
                    &format!("the effect has more than the limit of {MAX_ITEMS} {what}"),
                ));
            }
        }
        if techniques.is_empty() {
            return Err(error(description.start, "the effect has no techniques"));
        }
        Ok(Self { path: path.into(), text, techniques, programs, description })
    }

    /// The index of the technique with that name or index, or of the first.
    pub fn technique(&self, name: Option<&str>) -> Result<usize> {
        let named = |(index, technique): &(usize, &Technique)| {
            name.is_none_or(|name| technique.name.eq_ignore_ascii_case(name) || index.to_string() == name)
        };
        let found = self.techniques.iter().enumerate().find(named).map(|(index, _)| index);
        found.ok_or_else(|| {
            Diagnostic::unknown(
                "technique",
                name.unwrap_or_default(),
                self.techniques.iter().map(|technique| &technique.name),
            )
            .in_file(&self.path)
        })
    }

    /// Where `word` first stands in the `CCEffect` block.
    pub fn place_of(&self, word: &str) -> Place {
        Place::in_text(&self.path, &self.text, self.offset_of(word))
    }

    pub fn offset_of(&self, word: &str) -> usize {
        let yaml = &self.text[self.description.clone()];
        let whole =
            identifiers(yaml).find(|&found| found == word).map(|found| found.as_ptr().addr() - yaml.as_ptr().addr());
        self.description.start + whole.or_else(|| yaml.find(word)).unwrap_or(0)
    }
}
