//! glslViewer's buffers: the source is compiled again with `BUFFER_0` defined, and the result is `u_buffer0`.

use glam::uvec2;

use super::{Initial, Supplies, sample_slot, tested};
use crate::asset::InputFile;
use crate::atom::Atom;
use crate::codecs::text::{blank_comments, identifiers};
use crate::diag::Result;
use crate::formats::standalone::draft::Draft;
use crate::formats::standalone::stage::Sources;
use crate::scene::{BufferSize, Sampler};

/// A macro's prefix and its uniform's, in the order in which they are drawn.
const KINDS: [(&str, &str); 2] = [("BUFFER_", "u_buffer"), ("DOUBLE_BUFFER_", "u_doubleBuffer")];

pub fn is_buffer(texture: &str) -> bool {
    KINDS.iter().any(|(_, prefix)| texture.strip_prefix(prefix).is_some_and(|number| number.parse::<u8>().is_ok()))
}

/// `picture`, and then the buffers that `input` has.
pub fn with_buffers(sources: Sources, input: &InputFile, picture: Draft) -> Result<Vec<Draft>> {
    let text = input.text();
    let (code, mut buffers) = (blank_comments(&text), Vec::new());
    for (prefix, uniform) in KINDS {
        let numbers = tested(&code).filter_map(|word| word.strip_prefix(prefix)?.parse::<u8>().ok());
        for number in numbers.collect::<std::collections::BTreeSet<_>>() {
            buffers.push((format!("{prefix}{number}"), Atom::from(&*format!("{uniform}{number}")).as_str()));
        }
    }
    buffers.retain(|(_, uniform)| identifiers(&code).any(|word| word == *uniform));
    if buffers.is_empty() || buffers.iter().any(|(flag, _)| sources.defines(flag)) {
        return Ok(vec![picture]);
    }
    let sampler = Sampler { mipmaps: None, ..Sampler::REPEAT };
    let supplies = Supplies {
        host: Some("glslViewer"),
        initial: vec![Initial::new("u_delta", &[1.0 / 60.0])],
        slots: buffers.iter().map(|(_, name)| sample_slot(name, Some(sampler), true)).collect(),
        buffers: buffers.iter().map(|&(_, name)| (name.into(), name)).collect(),
        upside_down: picture.vertex.is_none().then_some(true),
        ..Supplies::default()
    };
    let mut drafts = vec![Draft { supplies: supplies.clone(), ..picture }];
    for (flag, name) in buffers {
        drafts.push(Draft {
            name,
            size: Some(size(&text, name).unwrap_or(BufferSize::Scaled(1.0))),
            fragment: Some(sources.stage(input, "FRAGMENT", &[&flag], None)?),
            supplies: supplies.clone(),
            ..Draft::default()
        });
    }
    Ok(drafts)
}

/// Reads `uniform sampler2D u_buffer0; // 512x512`, or `// 0.5` for a share of the picture.
fn size(text: &str, uniform: &str) -> Option<BufferSize> {
    let (_, after) = text.split_once(&format!("{uniform};"))?;
    let word = after.lines().next()?.trim_start().strip_prefix("//")?.split_whitespace().next()?;
    match word.split_once('x') {
        Some((width, height)) => {
            Some(BufferSize::Fixed(uvec2(width.parse().ok()?, height.parse().ok()?).max(uvec2(1, 1))))
        }
        None => word.parse().ok().filter(|scale: &f32| scale.is_normal() && *scale > 0.0).map(BufferSize::Scaled),
    }
}
