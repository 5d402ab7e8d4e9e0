//! The names that glslViewer, Shadertoy, three.js and most tutorials use.

use crate::scene::{Input, input};
use crate::shader::Member;

/// A name without its prefix, its underscores and its capitals: `u_modelMatrix` and `uModelMatrix` are alike.
pub fn stem(name: &str) -> String {
    let name = name.rsplit('.').next().unwrap_or(name);
    let after = |prefix: &str| {
        name.strip_prefix(prefix).filter(|rest| rest.starts_with(|next: char| next == '_' || next.is_ascii_uppercase()))
    };
    ["u", "i", "a", "v", "in", "f", "sl", "gl"]
        .into_iter()
        .find_map(after)
        .unwrap_or(name)
        .replace('_', "")
        .to_lowercase()
}

/// The renderer's input that a uniform takes, if any.
pub fn input(member: &Member) -> Option<&'static Input> {
    if let Some(input) = member.name.strip_prefix("sl_").and_then(Input::named) {
        return Some(input);
    }
    // WGSL's types have arguments. Its clip depth starts at 0, and OpenGL's at -1, also in a translation.
    let by_depth = |gl, wgsl| if member.ty.contains('<') && !member.name.starts_with("gl") { wgsl } else { gl };
    let stem = stem(&member.name);
    Some(match (stem.trim_end_matches("matrix"), member.count()) {
        ("time" | "globaltime", 1) => input::TIME,
        ("frame", 1) => input::FRAME,
        ("resolution", 2 | 3) => input::RESOLUTION,
        ("camera" | "cameraposition" | "camerapos" | "viewpos", 3) => input::CAMERA_POSITION,
        ("model" | "world", 16) => input::WORLD,
        ("view", 16) => input::VIEW,
        ("modelview", 16) => input::WORLD_VIEW,
        ("normal", 9 | 16) => input::NORMAL_MATRIX,
        ("projection" | "proj", 16) => by_depth(input::GL_PROJECTION, input::PROJECTION),
        ("viewprojection" | "viewproj", 16) => by_depth(input::GL_VIEW_PROJECTION, input::VIEW_PROJECTION),
        ("modelviewprojection" | "mvp", 16) => by_depth(input::GL_WORLD_VIEW_PROJECTION, input::WORLD_VIEW_PROJECTION),
        // As the translation of a lone Direct3D 9 pixel shader names it.
        _ if member.name == "world_view_projection" => input::WORLD_VIEW_PROJECTION,
        _ => return None,
    })
}

/// The part of a mesh that an attribute or a varying stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Position,
    Normal,
    Uv,
    Color,
    Tangent,
}

impl Part {
    /// A `vec2` with no telling name is a UV.
    pub fn named(name: &str, size: usize) -> Option<Self> {
        // "vertex" has "tex" in it.
        let stem = stem(name).replace("vertex", "vert");
        let known = [
            ("tangent", Self::Tangent),
            ("norm", Self::Normal),
            ("col", Self::Color),
            ("uv", Self::Uv),
            ("tex", Self::Uv),
            ("pos", Self::Position),
            ("vert", Self::Position),
        ];
        known
            .into_iter()
            .find(|(word, _)| stem.contains(word))
            .map(|(_, part)| part)
            .or((size == 2).then_some(Self::Uv))
    }
}

pub fn attribute(name: &str, ty: &str, location: Option<i64>) -> Option<&'static str> {
    match name {
        // libretro's runs from 0 to 1.
        "VertexCoord" | "rubyVertexCoord" => return Some("vec4(0.5 * sl_position + vec3(0.5, 0.5, 0.0), 1.0)"),
        "glMultiTexCoord1" => return Some("vec4(sl_uv1, 0.0, 1.0)"),
        _ => {}
    }
    let part = if location == Some(0) {
        Part::named(name, 0).or(Some(Part::Position))
    } else {
        Part::named(name, if ty == "vec2" { 2 } else { 0 })
    };
    Some(match part.filter(|_| ty.starts_with("vec"))? {
        Part::Position => "vec4(sl_position, 1.0)",
        Part::Normal => "vec4(sl_normal, 0.0)",
        Part::Uv => "vec4(sl_uv, 0.0, 1.0)",
        Part::Color => "sl_color",
        Part::Tangent => "sl_tangent",
    })
}
