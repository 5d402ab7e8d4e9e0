//! The textures of materials, each decoded once.

use super::shading::Shading;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;
use wgpu_types::AddressMode;

use super::file::texture::{Header, address_modes};
use super::file::{Platform, Type};
use super::{Key, Resources};
use crate::asset::placeholder::placeholder;
use crate::diag::{Report, Result};
use crate::scene::{Sampler, Texture};

/// Where a Remastered TextureState imports its texture.
const REMASTERED_TEXTURE: usize = 0x38;

/// Textures that were decoded with no warning.
pub type Images = HashMap<Key, Arc<RgbaImage>>;

pub struct Textures<'r, 'a> {
    resources: &'r Resources<'a>,
    sound: &'r mut Images,
    /// Those whose problems have been reported.
    faulty: HashMap<Key, Option<Arc<RgbaImage>>>,
}

impl<'r, 'a> Textures<'r, 'a> {
    /// Starts from the already decoded textures in `sound`, and adds new ones to it.
    pub fn new(resources: &'r Resources<'a>, sound: &'r mut Images) -> Self {
        Self { resources, sound, faulty: HashMap::new() }
    }

    /// What a material binds to `channel`. Only a missing diffuse texture gets the magenta placeholder: in any other
    /// channel it would tint or dent the whole surface.
    pub fn of(&mut self, shading: &Shading, channel: i16, report: &mut Report) -> Result<Option<Texture>> {
        let Some(&(_, state)) = shading.states.iter().find(|(filled, _)| *filled == channel) else { return Ok(None) };
        match state.map(|state| self.of_state(state, report)).transpose()?.flatten() {
            None if channel == 0 => Ok(Some(placeholder())),
            texture => Ok(texture),
        }
    }

    /// Decodes on all cores what many materials bind to channels up to `last`. A texture with any problem is left for
    /// [`Self::of`] to report.
    pub fn decode_ahead<'s>(&mut self, shadings: impl Iterator<Item = &'s Shading<'s>>, last: i16) {
        let states = shadings.flat_map(|shading| &shading.states).filter(|(channel, _)| *channel <= last);
        let keys = states.filter_map(|(_, state)| Some(self.texture_of((*state)?)?.0));
        let keys: HashSet<_> = keys.filter(|key| !self.sound.contains_key(key)).collect();
        let decoded: Images = keys.into_par_iter().filter_map(|key| Some((key, self.decode_quietly(key)?))).collect();
        self.sound.extend(decoded);
    }

    fn decode_quietly(&self, texture: Key) -> Option<Arc<RgbaImage>> {
        let mut report = Report::default();
        let image = self.decode(texture, &mut report).ok()?;
        if report.warnings.is_empty() { image } else { None }
    }

    /// A TextureState's texture, and where it imports it. That differs by platform, but it imports nothing else.
    fn texture_of(&self, state: Key) -> Option<(Key, usize)> {
        let offset = self.resources.imports(state).first()?.offset;
        Some((self.resources.imported(state, offset, Type::TEXTURE)?, offset))
    }

    fn decode(&self, texture: Key, report: &mut Report) -> Result<Option<Arc<RgbaImage>>> {
        let (archive, entry) = self.resources.get(texture);
        let header = Header::read(archive, entry, report)?;
        match &header.encoding {
            Ok(_) => Ok(Some(header.decode(archive, entry, report)?.into())),
            Err(reason) => report.missing(archive.error(entry, reason)).map(|()| None),
        }
    }

    fn of_state(&mut self, state: Key, report: &mut Report) -> Result<Option<Texture>> {
        let Some((texture, offset)) = self.texture_of(state) else { return Ok(None) };
        let ((archive, entry), mut sampler) = (self.resources.get(state), Sampler::REPEAT);
        if archive.platform == Platform::Pc && offset == REMASTERED_TEXTURE {
            sampler.wrap = archive.parse(entry, 0, report, |block, _| address_modes(block))?.map(|mode| match mode {
                2 | 5 => AddressMode::MirrorRepeat,
                3 | 4 => AddressMode::ClampToEdge,
                _ => AddressMode::Repeat,
            });
        }
        if !self.sound.contains_key(&texture) && !self.faulty.contains_key(&texture) {
            match self.decode_quietly(texture) {
                Some(image) => _ = self.sound.insert(texture, image),
                None => _ = self.faulty.insert(texture, self.decode(texture, report)?),
            }
        }
        let image = self.sound.get(&texture).or_else(|| self.faulty[&texture].as_ref());
        Ok(image.map(|image| Texture::image(Arc::clone(image), sampler)))
    }
}
