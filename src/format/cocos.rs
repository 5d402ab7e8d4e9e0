//! Cocos Creator 3.x effect files: one `CCEffect` block of YAML, and `CCProgram` blocks of GLSL.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value as Yaml;

use super::text::{blank_comments, identifiers};
use crate::diag::{Diagnostic, Place, Result};

#[derive(Clone, Debug, Deserialize)]
pub struct Technique {
    #[serde(default)]
    pub name: String,
    pub passes: Vec<Pass>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pass {
    /// `program` or `program:entry`.
    pub vert: String,
    pub frag: String,
    /// Absent for a main pass.
    pub phase: Option<Yaml>,
    /// The pass exists only while this macro is true.
    pub switch: Option<String>,
    pub property_index: Option<usize>,
    pub properties: Option<BTreeMap<String, Property>>,
    pub embedded_macros: BTreeMap<String, Yaml>,
    pub rasterizer_state: RasterizerState,
    pub depth_stencil_state: DepthStencilState,
    pub blend_state: BlendState,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Property {
    pub value: Yaml,
    /// `uniform` or `uniform.components`; the property's own name if absent.
    pub target: Option<String>,
    /// Hints: `type`, `range` and `tooltip`.
    pub editor: Yaml,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RasterizerState {
    pub cull_mode: Option<String>,
    #[serde(rename = "isFrontFaceCCW")]
    pub is_front_face_ccw: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DepthStencilState {
    pub depth_test: Option<bool>,
    pub depth_write: Option<bool>,
    pub depth_func: Option<String>,
    pub stencil_test: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BlendState {
    pub targets: Vec<BlendTarget>,
    pub blend_color: [f32; 4],
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BlendTarget {
    pub blend: bool,
    pub blend_src: Option<String>,
    pub blend_dst: Option<String>,
    pub blend_eq: Option<String>,
    pub blend_src_alpha: Option<String>,
    pub blend_dst_alpha: Option<String>,
    pub blend_alpha_eq: Option<String>,
    pub blend_color_mask: Option<Yaml>,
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
            let close = ["}%", "%}"].iter().filter_map(|end| code[open + 2..].find(end)).min();
            let body = open + 2..open + 2 + close.ok_or_else(|| error(open, "this `%{` is never closed by `}%`"))?;
            match code[at..open].split_whitespace().collect::<Vec<_>>()[..] {
                [.., "CCEffect"] => description = Some(body.clone()),
                [.., "CCProgram", name] => _ = programs.insert(name.to_owned(), body.clone()),
                _ => return Err(error(open, "expected `CCEffect` or `CCProgram name` before `%{`")),
            }
            at = body.end + 2;
        }
        let description = description.ok_or_else(|| error(0, "the file has no `CCEffect %{ ... }%` block"))?;
        // Blank lines in front keep the parser's line numbers true.
        let yaml = "\n".repeat(code[..description.start].matches('\n').count())
            + &code[description.clone()].replace('\t', "  ");
        let Description { techniques } = serde_saphyr::from_str(&yaml).map_err(|problem| {
            let place = problem.location().map(|at| Place::line(path, &text, at.line() as usize, at.column() as usize));
            let message = problem.without_snippet().to_string();
            Diagnostic::error(message.split(" at line ").next().unwrap_or_default()).at(place).in_file(path)
        })?;
        if techniques.is_empty() {
            return Err(error(description.start, "the effect has no techniques"));
        }
        Ok(Self { path: path.into(), text, techniques, programs, description })
    }

    /// The technique with that name or index, or the first.
    pub fn technique(&self, name: Option<&str>) -> Result<&Technique> {
        let named = |(index, technique): &(usize, &Technique)| {
            name.is_none_or(|name| technique.name.eq_ignore_ascii_case(name) || index.to_string() == name)
        };
        let found = self.techniques.iter().enumerate().find(named).map(|(_, technique)| technique);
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
        let yaml = &self.text[self.description.clone()];
        let whole =
            identifiers(yaml).find(|&found| found == word).map(|found| found.as_ptr().addr() - yaml.as_ptr().addr());
        Place::in_text(&self.path, &self.text, self.description.start + whole.or_else(|| yaml.find(word)).unwrap_or(0))
    }
}
