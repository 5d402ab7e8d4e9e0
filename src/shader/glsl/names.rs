//! The author's names stay, unless naga's GLSL gives them a meaning of its own.

use std::borrow::Cow;

use super::types::{Base, Ty};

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

impl Ty {
    /// A matrix's columns, an array's elements or a structure's members, each with how it is selected.
    pub fn parts(&self) -> Vec<(String, Self)> {
        match self {
            Self::Matrix(count, rows) => {
                (0..*count).map(|index| (format!("[{index}]"), Self::Vector(Base::Float, *rows))).collect()
            }
            Self::Array(element, count) => {
                (0..*count).map(|index| (format!("[{index}]"), (**element).clone())).collect()
            }
            Self::Struct(structure) => structure
                .members
                .iter()
                .filter(|(_, ty)| !ty.is_opaque())
                .map(|(name, ty)| (format!(".{}", safe(name)), ty.clone()))
                .collect(),
            Self::Void | Self::Vector(..) | Self::Sampler { .. } => Vec::new(),
        }
    }
}
