//! `.frag` and `.vert` files, with a stage of ours for the one that is missing.

use crate::asset::InputFile;
use std::path::PathBuf;

use naga::ShaderStage;

use super::names::{self, Part};
use super::{StandaloneShader, shadertoy};
use crate::diag::{Report, Result};
use crate::files;
use crate::options::CompileRequest;
use crate::shader::glsl::{self, Dialect, Es, Linker, Rules};
use crate::shader::preprocess::{Expanded, Preprocessor};
use crate::shader::token::{self, Position, Token, directive, lines};
use crate::shader::{Library, with_deep_stack};

/// What `shaders/desktop.glsl` defines.
const DESKTOP: [&str; 7] = [
    "uaddCarry",
    "usubBorrow",
    "umulExtended",
    "imulExtended",
    "textureGather",
    "textureQueryLevels",
    "textureQueryLod",
];

/// A stage's source.
struct Stage {
    source: Expanded,
    /// The start of its file.
    start: Position,
    es: Option<Es>,
}

pub fn open(
    library: &Library,
    vertex: Option<&InputFile>,
    fragment: Option<&InputFile>,
    request: &CompileRequest,
    report: &mut Report,
) -> Result<StandaloneShader> {
    let own_vertex = vertex.map(|input| preprocess(library, input, request, "VERTEX")).transpose()?;
    let mut own_fragment = fragment.map(|input| preprocess(library, input, request, "FRAGMENT")).transpose()?;
    let start = own_fragment.as_ref().or(own_vertex.as_ref()).map(|stage| stage.start).unwrap_or_default();
    let written = |text: &str| Stage { source: Expanded::of(token::generated(text, start)), start, es: None };
    if let Some(Stage { source, start, es: None }) = &mut own_fragment {
        shadertoy::complete(&mut source.tokens, *start);
    }
    let Stage { source: fragment_source, start, es } = own_fragment
        .unwrap_or_else(|| written(&fragment_for(own_vertex.as_ref().map_or(&[], |stage| &stage.source.tokens))));

    let linked = vertex.is_some() && fragment.is_some();
    let mut linker = Linker::new(library, Dialect { attribute: names::attribute, signed_depth: true });
    linker.add_under(&Rules { es, linked }, ShaderStage::Fragment, &fragment_source, start, report)?;
    let parts: Vec<_> = linker
        .varyings()
        .iter()
        .map(|varying| {
            (
                varying.clone(),
                Part::named(&varying.name, if varying.ty == "vec2" { 2 } else { 0 })
                    .filter(|_| varying.ty.starts_with("vec") && !varying.ty.contains('[')),
            )
        })
        .collect();
    let Stage { source, start, es } = own_vertex.unwrap_or_else(|| {
        let (mut outputs, mut copies) = (String::new(), String::new());
        for (varying, part) in &parts {
            let value = match part {
                Some(Part::Position) => "sl_world * mesh_position",
                Some(Part::Normal) => "normalize(sl_world_inverse_transpose * mesh_normal)",
                Some(Part::Uv) => "mesh_uv",
                Some(Part::Color) => "mesh_color",
                Some(Part::Tangent) => "mesh_tangent",
                None => continue,
            };
            outputs += &format!("out {} {};\n", varying.ty, varying.name);
            copies += &format!("{} = {}({});\n", varying.name, varying.ty, value);
        }
        written(&format!("in vec4 mesh_position, mesh_normal, mesh_uv, mesh_color, mesh_tangent;\nuniform mat4 sl_world, sl_world_inverse_transpose, sl_gl_world_view_projection;\n{outputs}void main() {{\n{copies}gl_Position = sl_gl_world_view_projection * mesh_position;\n}}"))
    });
    linker.add_under(&Rules { es, linked }, ShaderStage::Vertex, &source, start, report)?;
    let upside_down = fragment_source.tokens.iter().any(|token| token.is("gl_FragCoord"))
        && parts.iter().all(|(_, part)| *part != Some(Part::Uv));
    Ok(StandaloneShader {
        program: linker.finish("main"),
        lone_fragment: vertex.is_none(),
        lone_vertex: fragment.is_none(),
        undrawable: None,
        upside_down,
    })
}

/// An include is looked for beside the file that names it, then in the `-I` folders.
fn preprocess(library: &Library, input: &InputFile, request: &CompileRequest, stage: &str) -> Result<Stage> {
    let chunk = library.chunk(library.add(&input.path, input.text())?, None);
    let resolve = |path: &Token| {
        let folders: Vec<PathBuf> = [files::folder_of(&library.source(path.at.file).path).into()]
            .into_iter()
            .chain(request.options.include.iter().cloned())
            .collect();
        let found = folders.iter().find_map(|folder| {
            library.find(folder, path.str()).or_else(|| library.find(folder, &format!("{}.chunk", path.text)))
        });
        let found = found.ok_or_else(|| {
            library.missing(path, &folders, path.str()).help("name the folder that holds it with -I".to_owned())
        })?;
        let found = found.map_err(|error| path.fault(format!("cannot read `{}`: {}", path.text, error.message)))?;
        let is_root = files::identity(&library.source(found.start.file).path) == files::identity(&input.path);
        Ok(if is_root { chunk.clone() } else { found })
    };
    let stated = lines(&chunk.tokens)
        .find_map(|line| directive(line).filter(|(keyword, _)| *keyword == "version")?.1.first()?.str().parse().ok());
    let is_shadertoy = chunk.tokens.iter().any(|token| token.is("mainImage"));
    let mut source = Preprocessor::glsl(&resolve, stated.unwrap_or(if is_shadertoy { 300 } else { 100 }));
    source.define(&format!("{stage}_SHADER"), "1", chunk.start);
    glsl::defines(&request.options.define)?.iter().for_each(|(name, value)| source.define(name, value, chunk.start));
    with_deep_stack(|| source.run(&chunk)).map_err(|fault| source.output.diagnose(library, fault))?;
    // Shadertoy puts its own version and precisions in front.
    let es = match stated.is_some() && !shadertoy::needs_host(&source.output.tokens) {
        true => Es::declared(&source.output).map_err(|fault| source.output.diagnose(library, fault))?,
        false => None,
    };
    if DESKTOP.iter().any(|name| token::undeclared(&source.output.tokens, name).is_some()) {
        let path = files::built_in("desktop.glsl");
        let mut extra = Preprocessor::glsl(&resolve, 450);
        extra
            .run(&library.chunk(library.add(&path, library.files.read_text(&path)?)?, None))
            .map_err(|fault| extra.output.diagnose(library, fault))?;
        source.output.tokens.extend(extra.output.tokens);
    }
    for token in source.output.tokens.iter_mut().filter(|token| token.is("__LINE__")) {
        (token.text, token.kind) =
            (library.place(token.site).line.unwrap_or(1).to_string().into(), token::Kind::Number);
    }
    Ok(Stage { source: source.output, start: chunk.start, es })
}

/// Shows a vertex stage's colour output, or else its first vector.
fn fragment_for(vertex: &[Token]) -> String {
    let declarations = vertex.split(|token| token.is(";") || token.is("}")).filter(|tokens| {
        tokens.iter().any(|token| token.is("out") || token.is("varying")) && !tokens.iter().any(|token| token.is("{"))
    });
    // It declares them as the vertex stage does, so that they keep their locations.
    let is_plain = |tokens: &&[Token]| {
        let mut words = tokens.iter().rev().take_while(|token| !token.is(")"));
        words.all(|token| token.is_word() || token.is(",")) && !tokens.last().is_some_and(|last| last.is(")"))
    };
    let declarations = declarations.filter(is_plain);
    let input = |tokens: &[Token]| {
        let words = tokens.iter().map(|token| if token.is("out") { "in" } else { token.str() });
        words.collect::<Vec<_>>().join(" ") + ";\n"
    };
    let inputs: String = declarations.clone().map(input).collect();
    let outputs: Vec<_> = declarations
        .filter_map(|tokens| tokens.last_chunk::<2>())
        .filter(|[ty, _]| matches!(ty.str(), "vec2" | "vec3" | "vec4"))
        .collect();
    match outputs.iter().find(|[_, name]| Part::named(name.str(), 0) == Some(Part::Color)).or(outputs.first()) {
        Some([ty, name]) => format!(
            "{inputs}void main() {{ gl_FragColor = vec4(vec3({}{}), 1.0); }}",
            name.text,
            if ty.is("vec2") { ", 0.0" } else { "" }
        ),
        None => "void main() { gl_FragColor = vec4(1.0); }".into(),
    }
}
