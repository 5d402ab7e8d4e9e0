//! What the usual names of attributes, varyings and uniforms mean.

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
