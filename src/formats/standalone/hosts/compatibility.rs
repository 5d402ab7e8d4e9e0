//! The built-ins of GLSL 1.10 and 1.20, which later versions keep only in the compatibility profile.
//!
//! Each gets a name that is not reserved, and its declaration from `shaders/compatibility.glsl`.

use super::Initial;
use crate::atom::{Atom, AtomSet};
use crate::diag::Result;
use crate::files::{self, Files};
use crate::formats::standalone::stage::StageSource;
use crate::shader::token::{self, Token, lines};

/// The most texture coordinates.
const COORDINATES: usize = 8;
const FUNCTIONS: [&str; 6] = ["ftransform", "texture1D", "texture1DLod", "texture2DRect", "shadow2D", "shadow2DProj"];
const COLORS: [&str; 2] = ["glFrontColor", "glFrontSecondaryColor"];

/// Declares what the stages use. Returns OpenGL's initial state for those uniforms.
pub fn complete(files: &Files, stages: [Option<&mut StageSource>; 2]) -> Result<Vec<Initial>> {
    let mut stages: Vec<_> =
        [true, false].into_iter().zip(stages).filter_map(|(is, stage)| Some((is, stage?))).collect();
    stages.retain(|(_, stage)| stage.is_compatible);
    if stages.is_empty() {
        return Ok(Vec::new());
    }
    let count = stages.iter().map(|(_, stage)| coordinates(&stage.source.tokens)).max().unwrap_or(1);
    let text = files.read_text(&files::built_in("compatibility.glsl"))?.replace("COORDINATES", &count.to_string());
    // The vertex stage has to declare all that the fragment stage reads.
    let mut varyings = AtomSet::default();
    for (is_vertex, stage) in stages.iter_mut().rev() {
        let library = token::generated(&text, stage.start);
        let tokens = &mut stage.source.tokens;
        let mut needed = rename(tokens, &lines(&library).filter_map(declared).collect(), *is_vertex);
        needed.extend(&varyings);
        let mut declarations = Vec::new();
        for line in Vec::from_iter(lines(&library)).into_iter().rev() {
            if let Some(name) = declared(line).filter(|name| needed.contains(name)) {
                needed.extend(line.iter().map(|token| token.text));
                varyings.extend(line[0].is("varying").then_some(name));
                declarations.push(line);
            }
        }
        declarations.reverse();
        let colors = COLORS.iter().filter(|&&color| *is_vertex && needed.contains(&color.into()));
        let clamps: String = colors.map(|color| format!("{color} = clamp({color}, 0.0, 1.0);\n")).collect();
        if !clamps.is_empty() && tokens.iter().any(|token| token.is("main")) {
            tokens.iter_mut().filter(|token| token.is("main")).for_each(|token| token.text = "sl_own_main".into());
            tokens.extend(token::generated(&format!("void main() {{\nsl_own_main();\n{clamps}}}"), stage.start));
        }
        tokens.splice(..0, declarations.concat());
    }
    let mut initial = vec![Initial::new("glLightModel.ambient", &[0.2, 0.2, 0.2, 1.0])];
    for side in ["Front", "Back"] {
        for (member, level) in [("emission", 0.0), ("ambient", 0.2), ("diffuse", 0.8), ("specular", 0.0)] {
            initial.push(Initial::new(format!("gl{side}Material.{member}"), &[level, level, level, 1.0]));
        }
    }
    Ok(initial)
}

/// The name that a line of the library declares.
fn declared(line: &[Token]) -> Option<Atom> {
    line.iter().take_while(|token| token.is_word()).last().map(|token| token.text)
}

/// The size that `gl_TexCoord` needs.
fn coordinates(tokens: &[Token]) -> usize {
    let size = |run: &[Token]| match run[2].str().parse::<usize>() {
        Ok(index) if run[3].is("]") => index.min(COORDINATES - 1) + 1,
        _ if run[2].is("]") => 1,
        _ => COORDINATES,
    };
    tokens.windows(4).filter(|run| run[0].is("gl_TexCoord")).map(size).max().unwrap_or(1)
}

/// Gives the built-ins their `known` names, and drops their redeclarations. Returns those that are used.
fn rename(tokens: &mut Vec<Token>, known: &AtomSet, is_vertex: bool) -> AtomSet {
    let is_redeclaration = |run: &[Token]| matches!(run[0].str(), "varying" | "in" | "out") && run[2].is("gl_TexCoord");
    if let Some(start) = tokens.windows(3).position(is_redeclaration)
        && let Some(length) = tokens[start..].iter().position(|token| token.is(";"))
    {
        tokens.drain(start..=start + length);
    }
    let functions: Vec<_> = FUNCTIONS.into_iter().filter(|name| token::undeclared(tokens, name).is_some()).collect();
    let mut used = AtomSet::default();
    for token in tokens {
        let name = match token.str() {
            "sampler1D" | "sampler2DRect" => {
                token.text = "sampler2D".into();
                continue;
            }
            "gl_Color" if !is_vertex => COLORS[0].into(),
            "gl_SecondaryColor" if !is_vertex => COLORS[1].into(),
            name if functions.contains(&name) => format!("gl{}{}", name[..1].to_uppercase(), &name[1..]),
            name if let Some(rest) = name.strip_prefix("gl_") => format!("gl{rest}"),
            _ => continue,
        };
        let name = Atom::from(&*name);
        if known.contains(&name) {
            token.text = name;
            used.insert(name);
        }
    }
    used
}
