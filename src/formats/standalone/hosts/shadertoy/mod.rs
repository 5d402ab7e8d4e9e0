//! Shadertoy: a Common tab, buffers, a cube and an image, each with four channels.

mod cube;
mod export;
mod folder;
mod media;

use std::sync::Arc;

use wgpu_types::{AddressMode, FilterMode};

use self::cube::CUBE;
use self::media::Media;
use super::{Supplies, sample_slot};
use crate::asset::InputFile;
use crate::asset::shader_material::Slot;
use crate::diag::{Report, Result};
use crate::formats::standalone::draft::Draft;
use crate::formats::standalone::main_image::{RESOLUTION, complete};
use crate::formats::standalone::stage::Sources;
use crate::scene::{BufferSize, Sampler};
use crate::shader::{Chunk, token};

const IMAGE: &str = "Image";
const BUFFERS: [&str; 4] = ["Buffer A", "Buffer B", "Buffer C", "Buffer D"];

/// Shows a buffer.
const COPY: &str = "void mainImage(out vec4 color, vec2 at) { color = texelFetch(iChannel0, ivec2(at), 0); }";

#[derive(Clone)]
enum Content {
    Buffer(&'static str),
    Media(Media),
}

#[derive(Clone)]
struct Channel {
    content: Content,
    sampler: Sampler,
}

struct Tab {
    name: &'static str,
    code: Arc<Chunk>,
    /// One that nothing describes is left to `--texture`.
    channels: [Option<Channel>; 4],
}

struct Project {
    common: Option<Arc<Chunk>>,
    /// In the order in which they are drawn.
    tabs: Vec<Tab>,
    /// The tab that was opened.
    shown: &'static str,
}

/// The sampler that the site's words `filter` and `wrap` describe.
fn sampler(filter: &str, wrap: &str) -> Sampler {
    let mode = if filter == "nearest" { FilterMode::Nearest } else { FilterMode::Linear };
    let wrap = match wrap {
        "repeat" => AddressMode::Repeat,
        "mirror" => AddressMode::MirrorRepeat,
        _ => AddressMode::ClampToEdge,
    };
    Sampler {
        wrap: [wrap; 2],
        magnify: mode,
        minify: mode,
        mipmaps: Sampler::REPEAT.mipmaps.filter(|_| filter == "mipmap"),
        ..Sampler::REPEAT
    }
}

pub fn from_export(sources: Sources, input: &InputFile, report: &mut Report) -> Result<Vec<Draft>> {
    export::read(sources, input, report)?.drafts(sources)
}

/// `input` is one of the tabs.
pub fn from_files(sources: Sources, input: &InputFile, report: &mut Report) -> Result<Vec<Draft>> {
    folder::read(sources, input, report)?.drafts(sources)
}

impl Project {
    fn drafts(&self, sources: Sources) -> Result<Vec<Draft>> {
        let mut channels = self.tabs.iter().flat_map(|tab| tab.channels.iter().flatten());
        let is_read = channels.any(|channel| matches!(channel.content, Content::Buffer(name) if name == self.shown));
        let is_buffer = self.shown != IMAGE;
        let mut drafts = Vec::new();
        for tab in &self.tabs {
            let is_shown = tab.name == self.shown;
            if is_shown && !is_read && !is_buffer {
                drafts.insert(0, self.draft(sources, tab, false)?);
                continue;
            }
            // A buffer's file stands for that buffer alone.
            drafts.push(Draft { is_helper: is_buffer && !is_shown, ..self.draft(sources, tab, true)? });
            if is_shown {
                let text = if tab.name == CUBE { cube::PANORAMA } else { COPY };
                let code = Arc::new(Chunk { start: tab.code.start, tokens: token::generated(text, tab.code.start) });
                let channel = Channel { content: Content::Buffer(tab.name), sampler: Sampler::FLAT };
                let view = Tab { name: "main", code, channels: [Some(channel), None, None, None] };
                let alone = Self { common: None, tabs: Vec::new(), shown: tab.name };
                drafts.insert(0, Draft { is_helper: true, ..alone.draft(sources, &view, false)? });
            }
        }
        Ok(drafts)
    }

    fn draft(&self, sources: Sources, tab: &Tab, is_buffer: bool) -> Result<Draft> {
        let chunks: Vec<_> = self.common.iter().chain([&tab.code]).cloned().collect();
        let mut stage = sources.preprocess(&chunks, "FRAGMENT", &["HW_PERFORMANCE"], Some(300))?;
        let mut supplies = Supplies { host: Some("Shadertoy"), resolution: Some(RESOLUTION), ..Supplies::default() };
        let (mut types, mut untyped) = ([None; 4], Vec::new());
        for (index, channel) in tab.channels.iter().enumerate() {
            let name = format!("iChannel{index}");
            let Some(Channel { content, sampler }) = channel else {
                untyped.push(name);
                continue;
            };
            let slot = sample_slot(&name, Some(*sampler), true);
            match content {
                Content::Buffer(buffer) => {
                    let is_flat = *buffer != CUBE;
                    types[index] = Some(if is_flat { "sampler2D" } else { "samplerCube" });
                    supplies.slots.push(Slot { upside_down: is_flat, ..slot });
                    supplies.buffers.push((name, buffer));
                }
                Content::Media(media) => {
                    let (texture, upside_down) = (media.texture.clone(), media.upside_down);
                    types[index] = Some(media.ty);
                    supplies.slots.push(Slot { texture, upside_down, from_surface: media.is_sample, ..slot });
                    supplies.media.push((name, media.wanted.clone()));
                }
            }
        }
        if tab.name == CUBE {
            cube::wrap(&mut stage.source.tokens, stage.start);
        }
        if stage.es.is_none() {
            complete(&mut stage.source.tokens, stage.start, types, is_buffer);
        }
        let size =
            is_buffer.then_some(if tab.name == CUBE { BufferSize::Cube(cube::SIDE) } else { BufferSize::Scaled(1.0) });
        let prefix = if is_buffer { format!("{}.", tab.name.replace(' ', "")) } else { String::new() };
        Ok(Draft { name: tab.name, size, prefix, fragment: Some(stage), supplies, untyped, ..Draft::default() })
    }
}
