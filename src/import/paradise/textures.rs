//! The textures of materials, each decoded once.

use std::collections::HashMap;
use std::sync::Arc;

use image::RgbaImage;
use wgpu::AddressMode;

use super::{Key, Resources, Shading};
use crate::diag::{Diagnostic, Report, Result};
use crate::format::paradise::Platform;
use crate::format::paradise::Type;
use crate::format::paradise::texture::{Header, address_modes};
use crate::import::surface::image_or_placeholder;
use crate::model::{Sampler, Texture};

/// Where a Remastered TextureState imports its texture.
const REMASTERED_TEXTURE: usize = 0x38;

/// For something whose absence has been reported.
pub fn placeholder() -> Result<Texture> {
    Ok(Texture::image(image_or_placeholder(Err(Diagnostic::error("")), &mut Report::default())?, Sampler::REPEAT))
}

pub struct Textures<'r, 'a> {
    resources: &'r Resources<'a>,
    decoded: HashMap<Key, Option<Arc<RgbaImage>>>,
}

impl<'r, 'a> Textures<'r, 'a> {
    pub fn new(resources: &'r Resources<'a>) -> Self {
        Self { resources, decoded: HashMap::new() }
    }

    /// What a material binds to `channel`. Only a missing diffuse texture gets the magenta placeholder: in any other
    /// channel it would tint or dent the whole surface.
    pub fn of(
        &mut self,
        shading: &Shading,
        channel: i16,
        is_diffuse: bool,
        report: &mut Report,
    ) -> Result<Option<Texture>> {
        let Some(&(_, state)) = shading.states.iter().find(|(filled, _)| *filled == channel) else { return Ok(None) };
        match state.map(|state| self.of_state(state, report)).transpose()?.flatten() {
            None if is_diffuse => placeholder().map(Some),
            texture => Ok(texture),
        }
    }

    fn of_state(&mut self, state: Key, report: &mut Report) -> Result<Option<Texture>> {
        // Each platform has the texture at its own offset, and imports nothing else.
        let Some(offset) = self.resources.imports(state).first().map(|import| import.offset) else { return Ok(None) };
        let Some(texture) = self.resources.imported(state, offset, Type::TEXTURE) else { return Ok(None) };
        let ((archive, entry), mut sampler) = (self.resources.get(state), Sampler::REPEAT);
        if archive.platform == Platform::Pc && offset == REMASTERED_TEXTURE {
            sampler.wrap = archive.parse(entry, 0, report, |block, _| address_modes(block))?.map(|mode| match mode {
                2 | 5 => AddressMode::MirrorRepeat,
                3 | 4 => AddressMode::ClampToEdge,
                _ => AddressMode::Repeat,
            });
        }
        if !self.decoded.contains_key(&texture) {
            let (archive, entry) = self.resources.get(texture);
            let header = Header::read(archive, entry, report)?;
            let image = match &header.encoding {
                Ok(_) => Some(header.decode(archive, entry, report)?.into()),
                Err(reason) => report.missing(archive.error(entry, reason)).map(|()| None)?,
            };
            self.decoded.insert(texture, image);
        }
        Ok(self.decoded[&texture].clone().map(|image| Texture::image(image, sampler)))
    }
}
