//! The names that glslViewer, Shadertoy, three.js and most tutorials use.

use crate::scene::{Input, input};
use crate::shader::Member;
use crate::shader::meaning::stem;
pub use crate::shader::meaning::{Part, attribute};

/// The renderer's input that a uniform takes, if any. With `signed_depth`, clip depth starts at -1 as in OpenGL.
pub fn input(member: &Member, signed_depth: bool) -> Option<&'static Input> {
    if let Some(input) = member.name.strip_prefix("sl_").and_then(Input::named) {
        return Some(input);
    }
    // A translation keeps the names of OpenGL's built-in matrices.
    let by_depth = |gl, wgsl| if signed_depth || member.name.starts_with("gl") { gl } else { wgsl };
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
