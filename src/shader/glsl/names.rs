//! The author's names stay, unless naga's GLSL gives them a meaning of its own.

use std::borrow::Cow;

use super::types::Ty;

const RESERVED: [&str; 22] = [
    "buffer",
    "shared",
    "sample",
    "readonly",
    "writeonly",
    "coherent",
    "restrict",
    "volatile",
    "layout",
    "main",
    "float16_t",
    "sampler",
    "samplerShadow",
    "patch",
    "subroutine",
    "precise",
    "noperspective",
    "double",
    "uint",
    "smooth",
    "flat",
    "centroid",
];

pub fn safe(name: &str) -> Cow<'_, str> {
    // This also takes the `i` of `image`.
    let bare = name.trim_start_matches(['i', 'u']);
    let is_resource = ["texture", "sampler", "mage"]
        .into_iter()
        .filter_map(|start| bare.strip_prefix(start))
        .any(|shape| ["1D", "2D", "3D", "Cube"].iter().any(|start| shape.starts_with(start)));
    if RESERVED.contains(&name) || is_resource || Ty::named(name).is_some() {
        format!("{name}_").into()
    } else {
        name.into()
    }
}

/// A type or a path as part of a name.
pub fn flat(text: impl ToString) -> String {
    text.to_string().replace(['[', '.'], "_").replace(']', "")
}
