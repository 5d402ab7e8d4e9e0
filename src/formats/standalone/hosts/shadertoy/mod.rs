//! Shadertoy: a Common tab, buffers and an image, each with four channels.

mod export;
mod folder;
mod media;

use std::sync::Arc;

use wgpu_types::{AddressMode, FilterMode};

use self::media::Media;
use super::{Supplies, sample_slot};
use crate::asset::InputFile;
use crate::asset::shader_material::Slot;
use crate::diag::{Diagnostic, Report, Result};
use crate::formats::standalone::draft::Draft;
use crate::formats::standalone::main_image::complete;
use crate::formats::standalone::stage::Sources;
use crate::scene::{BufferSize, Sampler};
use crate::shader::{Chunk, token};

const IMAGE: &str = "Image";
const BUFFERS: [&str; 4] = ["Buffer A", "Buffer B", "Buffer C", "Buffer D"];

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
    }
}

pub fn from_export(sources: Sources, input: &InputFile, report: &mut Report) -> Result<Vec<Draft>> {
    export::read(sources, input, report)?.drafts(sources, report)
}

/// `input` is one of the tabs.
pub fn from_files(sources: Sources, input: &InputFile, report: &mut Report) -> Result<Vec<Draft>> {
    folder::read(sources, input, report)?.drafts(sources, report)
}

impl Project {
    fn drafts(&self, sources: Sources, report: &mut Report) -> Result<Vec<Draft>> {
        let mut channels = self.tabs.iter().flat_map(|tab| tab.channels.iter().flatten());
        let is_read = channels.any(|channel| matches!(channel.content, Content::Buffer(name) if name == self.shown));
        let is_buffer = BUFFERS.contains(&self.shown);
        let mut drafts = Vec::new();
        for tab in &self.tabs {
            let is_shown = tab.name == self.shown;
            if is_shown && !is_read && !is_buffer {
                drafts.insert(0, self.draft(sources, tab, false, report)?);
                continue;
            }
            // A buffer's file stands for that buffer alone.
            drafts.push(Draft { is_helper: is_buffer && !is_shown, ..self.draft(sources, tab, true, report)? });
            if is_shown {
                let text = "void mainImage(out vec4 color, vec2 at) { color = texelFetch(iChannel0, ivec2(at), 0); }";
                let code = Arc::new(Chunk { start: tab.code.start, tokens: token::generated(text, tab.code.start) });
                let channel = Channel { content: Content::Buffer(tab.name), sampler: Sampler::FLAT };
                let view = Tab { name: "main", code, channels: [Some(channel), None, None, None] };
                let alone = Self { common: None, tabs: Vec::new(), shown: tab.name };
                drafts.insert(0, Draft { is_helper: true, ..alone.draft(sources, &view, false, report)? });
            }
        }
        Ok(drafts)
    }

    fn draft(&self, sources: Sources, tab: &Tab, is_buffer: bool, report: &mut Report) -> Result<Draft> {
        let chunks: Vec<_> = self.common.iter().chain([&tab.code]).cloned().collect();
        let mut stage = sources.preprocess(&chunks, "FRAGMENT", &["HW_PERFORMANCE"], Some(300))?;
        let (mut supplies, mut untyped) = (Supplies { host: Some("Shadertoy"), ..Supplies::default() }, Vec::new());
        let mut types = [None; 4];
        for (index, channel) in tab.channels.iter().enumerate() {
            let name = format!("iChannel{index}");
            let Some(Channel { content, sampler }) = channel else {
                untyped.push(name);
                continue;
            };
            let slot = sample_slot(&name, Some(*sampler), true);
            match content {
                Content::Buffer(buffer) => {
                    let is_used = stage.source.tokens.iter().any(|token| token.is(&name));
                    if is_used && sampler.mipmaps.is_some() {
                        let message = format!("{name} asks for mipmaps, and reads only the largest level of {buffer}");
                        report.warn(
                            Diagnostic::error(message).in_file(&sources.library.source(tab.code.start.file).path),
                        );
                    }
                    types[index] = Some("sampler2D");
                    supplies.slots.push(slot);
                    supplies.buffers.push((name, buffer));
                }
                Content::Media(media) => {
                    let (texture, upside_down) = (media.texture.clone(), media.upside_down);
                    types[index] = Some(media.ty);
                    supplies.slots.push(Slot { texture, upside_down, from_surface: media.is_sample, ..slot });
                }
            }
        }
        if stage.es.is_none() {
            complete(&mut stage.source.tokens, stage.start, types, is_buffer);
        }
        let size = is_buffer.then_some(BufferSize::Scaled(1.0));
        let prefix = if is_buffer { format!("{}.", tab.name.replace(' ', "")) } else { String::new() };
        Ok(Draft { name: tab.name, size, prefix, fragment: Some(stage), supplies, untyped, ..Draft::default() })
    }
}
