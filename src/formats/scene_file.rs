//! Scene files, which `options` reads.

use crate::asset::{Format, Reader, Search};

pub static FORMATS: &[&Format] = &[&SCENE];

pub static SCENE: Format = Format {
    search: Search::ByExtension,
    starter: Some(("scene", include_str!("../../scenes/starter.toml"))),
    ..Format::new("a scene file", &["toml"], Reader::Scene)
};
