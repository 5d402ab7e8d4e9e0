//! GLSL ES 3.00 to WGSL.
//!
//! naga reads only Vulkan's GLSL 450, and miscompiles a few constructs. So the source is parsed, its syntax tree
//! is rewritten and printed as GLSL 450, and naga takes it from there.

mod interface;
mod print;
mod rewrite;

use glsl_lang::ast::TranslationUnit;
use glsl_lang::parse::{DefaultParse, ParseOptions};
use naga::ShaderStage;

use self::interface::Interface;
use super::Source;
use super::reflect::{Stages, validate};
use crate::diag::{Report, Result};

/// The deepest nesting of brackets, and the most operators in a statement. The parsers recurse on both.
const MAX_NESTING: usize = 64;
const MAX_OPERATORS: usize = 512;

/// Translates two stages whose includes are expanded. Varyings and uniforms are matched by name.
pub fn translate(vertex: &Source, fragment: &Source, report: &mut Report) -> Result<Stages> {
    let (mut interface, mut stages) = (Interface::default(), Stages::default());
    for (source, stage) in [(vertex, ShaderStage::Vertex), (fragment, ShaderStage::Fragment)] {
        let mut unit = parse(source)?;
        rewrite::normalize(&mut unit, stage);
        let adapted = print::glsl_450(&unit, source, stage, &mut interface, report)?;
        let module = naga::front::glsl::Frontend::default().parse(&stage.into(), adapted.text()).map_err(
            |failure| match failure.errors.first() {
                Some(error) => adapted.error(error.meta.to_range(), &error.kind),
                None => adapted.error(None, failure),
            },
        )?;
        let info = validate(&module, &adapted)?;
        let wgsl = write_wgsl(&module, &info)
            .map_err(|problem| adapted.error(None, format!("this stage has no WGSL form: {problem}")))?;
        stages.add(&module, &info, &wgsl.into(), &adapted)?;
    }
    Ok(stages)
}

/// Some modules that naga accepts come out as WGSL that it does not, so the result is read back.
fn write_wgsl(module: &naga::Module, info: &naga::valid::ModuleInfo) -> Result<String, String> {
    let wgsl = naga::back::wgsl::write_string(module, info, naga::back::wgsl::WriterFlags::empty())
        .map_err(|error| error.to_string())?;
    let reread = naga::front::wgsl::parse_str(&wgsl).map_err(|error| error.to_string())?;
    validate(&reread, &Source::default()).map_err(|error| error.message)?;
    Ok(wgsl)
}

fn parse(source: &Source) -> Result<TranslationUnit> {
    let (mut depth, mut operators) = (0_usize, 0);
    for (index, byte) in source.text().bytes().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b';' | b'#' => operators = 0,
            b'*' | b'/' | b'+' | b'-' | b'&' | b'|' | b'?' | b'!' | b'=' => operators += 1,
            _ => {}
        }
        if depth > MAX_NESTING || operators > MAX_OPERATORS {
            return Err(source.error(Some(index..index + 1), format!("this is past the limit of {MAX_NESTING} nested brackets or {MAX_OPERATORS} operators in a statement")));
        }
    }
    let options = ParseOptions { default_version: 300, ..ParseOptions::default() };
    let parsed = TranslationUnit::parse_with_options(source.text(), &options);
    parsed.map(|(unit, ..)| unit).map_err(|error| source.error(Some(error.pos().into()), error.inner()))
}
