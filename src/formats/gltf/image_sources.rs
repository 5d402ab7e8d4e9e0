//! Textures whose image an extension names.

use gltf_json::{self as json, Index};

use super::Gltf;
use crate::diag::Result;

/// The first that a texture has counts.
pub const EXTENSIONS: [&str; 3] = ["KHR_texture_basisu", "EXT_texture_webp", "MSFT_texture_dds"];

#[derive(serde::Deserialize)]
struct Source {
    source: Option<Index<json::Image>>,
}

/// Makes that image the texture's own, in place of the fallback, as an engine that knows the extension does.
pub fn apply(gltf: &mut Gltf) -> Result<()> {
    for index in 0..gltf.root.textures.len() {
        for name in EXTENSIONS.into_iter().rev() {
            let others = gltf.root.textures[index].extensions.as_ref().map(|extensions| &extensions.others);
            if let Some(Source { source: Some(source) }) =
                gltf.extension(others, name, format_args!("textures[{index}]"))?
            {
                gltf.root.textures[index].source = source;
            }
        }
    }
    Ok(())
}
