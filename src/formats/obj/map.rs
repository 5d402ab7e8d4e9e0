//! An MTL texture map: its options, and its image.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, vec2};
use image::RgbaImage;

use super::line::{Line, number, offset};
use crate::asset::placeholder::image_or_placeholder;
use crate::asset::undrawn::Undrawn;
use crate::asset::{MemoryBudget, relocate};
use crate::diag::{Report, Result};
use crate::files::{self, Files};
use crate::scene::{Image, Sampler, Texture};

/// The options that take a word, and not numbers.
const WORD_OPTIONS: [&str; 7] = ["-blendu", "-blendv", "-cc", "-clamp", "-colorspace", "-imfchan", "-type"];
/// The others, each with the most numbers that it takes.
const NUMBER_OPTIONS: [(&str, usize); 7] =
    [("-bm", 1), ("-boost", 1), ("-mm", 2), ("-o", 3), ("-s", 3), ("-t", 3), ("-texres", 1)];

/// The image channel that a scalar map, such as `map_d`, reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    Index(usize),
    Luminance,
}

impl Channel {
    pub const ALPHA: Self = Self::Index(3);

    fn of(self, texel: [u8; 4]) -> u8 {
        match self {
            Self::Index(index) => texel[index],
            Self::Luminance => image::Pixel::to_luma(&image::Rgba(texel))[0],
        }
    }
}

pub struct Map<'a> {
    line: Line<'a>,
    pub name: &'a str,
    scale: Vec2,
    offset: Vec2,
    pub clamp: bool,
    /// A texel's value is base + gain × texel.
    pub base_gain: [f32; 2],
    pub channel: Option<Channel>,
    /// The strength of a bump or normal map.
    pub bump_scale: f32,
}

impl<'a> Map<'a> {
    /// Options come before the file's name, which may have spaces. Some exporters put them after it.
    pub fn parse(line: Line<'a>, undrawn: &mut Undrawn) -> Self {
        let (scale, base_gain) = (Vec2::ONE, [0.0, 1.0]);
        let mut map =
            Self { line, name: "", scale, offset: Vec2::ZERO, clamp: false, base_gain, channel: None, bump_scale: 1.0 };
        // A name may have a `#`, as in `Material #25.png`.
        let words: Vec<_> = line.rest.split_ascii_whitespace().take_while(|&word| word != "#").collect();
        let Some((_, before_last)) = words.split_last() else { return map };
        let first = map.read_options(before_last, undrawn);
        let is_option = |word: &str| WORD_OPTIONS.contains(&word) || NUMBER_OPTIONS.iter().any(|it| it.0 == word);
        let ends_name = |&at: &usize| is_option(words[at]) && Path::new(words[at - 1]).extension().is_some();
        let end = (first + 1..words.len()).find(ends_name).unwrap_or(words.len());
        map.read_options(&words[end..], undrawn);
        let last = words[end - 1];
        map.name = line.rest[offset(line.rest, words[first])..offset(line.rest, last) + last.len()].trim_matches('"');
        map
    }

    /// Reads the options that `words` starts with, and returns the count of their words.
    fn read_options(&mut self, words: &[&str], undrawn: &mut Undrawn) -> usize {
        let mut at = 0;
        while let Some(option) = words.get(at).filter(|word| word.starts_with('-')).map(|word| word.to_lowercase()) {
            let arguments = &words[at + 1..];
            let (count, is_drawn) = if WORD_OPTIONS.contains(&option.as_str()) && !arguments.is_empty() {
                (1, self.set_word(&option, &arguments[0].to_lowercase()))
            } else {
                let most = NUMBER_OPTIONS.iter().find(|it| it.0 == option).map_or(usize::MAX, |it| it.1);
                let numbers: Vec<_> =
                    arguments.iter().take(most).map_while(|word| Some(number(word)? as f32)).collect();
                (numbers.len(), self.set_numbers(&option, &numbers))
            };
            if !is_drawn {
                undrawn.add(&format!("the texture option `{option}`"));
            }
            at += 1 + count;
        }
        at
    }

    /// Applies an option, and returns whether it is supported.
    fn set_word(&mut self, option: &str, word: &str) -> bool {
        match (option, word) {
            ("-clamp", "on" | "off") => self.clamp = word == "on",
            ("-imfchan", "r") => self.channel = Some(Channel::Index(0)),
            ("-imfchan", "g") => self.channel = Some(Channel::Index(1)),
            ("-imfchan", "b") => self.channel = Some(Channel::Index(2)),
            ("-imfchan", "m") => self.channel = Some(Channel::ALPHA),
            ("-imfchan", "l") => self.channel = Some(Channel::Luminance),
            ("-blendu" | "-blendv", "on") | ("-cc", "off") | ("-colorspace", "srgb") => {}
            _ => return false,
        }
        true
    }

    /// Applies an option, and returns whether it is supported.
    fn set_numbers(&mut self, option: &str, numbers: &[f32]) -> bool {
        let or = |index: usize, default: f32| numbers.get(index).copied().unwrap_or(default);
        match option {
            "-s" => self.scale = vec2(or(0, 1.0), or(1, 1.0)),
            "-o" => self.offset = vec2(or(0, 0.0), or(1, 0.0)),
            "-mm" => self.base_gain = [or(0, 0.0), or(1, 1.0)],
            "-bm" => self.bump_scale = or(0, 1.0),
            "-t" | "-boost" => return numbers.iter().all(|&number| number == 0.0),
            _ => return false,
        }
        true
    }

    /// For a mesh's coordinates, whose V runs downwards, unlike the file's.
    pub fn transform(&self) -> Affine2 {
        let Self { scale, offset, .. } = *self;
        Affine2::from_scale_angle_translation(scale, 0.0, vec2(offset.x, 1.0 - scale.y - offset.y))
    }

    pub fn texture(&self, image: Image) -> Texture {
        let wrap = if self.clamp { Sampler::FLAT.wrap } else { Sampler::REPEAT.wrap };
        Texture::image(image, Sampler { wrap, ..Sampler::REPEAT })
    }
}

/// A file, the channel that is copied to alpha, and the bits of the base and the gain.
type Variant = (PathBuf, Option<Channel>, [u32; 2]);

/// The images of one model, each made once.
pub struct Images<'a> {
    files: &'a Files,
    model: &'a Path,
    decoded: HashMap<PathBuf, Image>,
    adjusted: HashMap<Variant, Image>,
    budget: MemoryBudget,
}

impl<'a> Images<'a> {
    pub fn new(files: &'a Files, model: &'a Path) -> Self {
        Self { files, model, decoded: HashMap::new(), adjusted: HashMap::new(), budget: MemoryBudget::for_images() }
    }

    /// A name counts from the library's folder, or else from the model's.
    pub fn locate(&self, map: &Map) -> PathBuf {
        let beside = |file| relocate::find(self.files, files::folder_of(file), map.name);
        beside(map.line.path).unwrap_or_else(|expected| beside(self.model).unwrap_or(expected))
    }

    pub fn read(&mut self, path: &Path, report: &mut Report) -> Result<Image> {
        if !self.decoded.contains_key(path) {
            let image = self.files.read(path).and_then(|bytes| self.budget.decode_any(path, &bytes));
            self.decoded.insert(path.into(), image_or_placeholder(image, report)?);
        }
        Ok(self.decoded[path].clone())
    }

    /// The map's image, with its base and gain applied to the colour. With a `channel`, they are applied to that
    /// channel, which is stored in alpha. An image that is changed has 8 bits.
    pub fn adjusted(&mut self, map: &Map, channel: Option<Channel>, report: &mut Report) -> Result<Image> {
        let (path, [base, gain]) = (self.locate(map), map.base_gain);
        let image = self.read(&path, report)?;
        if map.base_gain == [0.0, 1.0] && channel.is_none_or(|channel| channel == Channel::ALPHA) {
            return Ok(image);
        }
        let variant = (path, channel, map.base_gain.map(f32::to_bits));
        if !self.adjusted.contains_key(&variant) {
            let image = image.to_rgba8();
            self.budget.spend(image.len()).map_err(|error| error.in_file(&variant.0))?;
            let mut image = RgbaImage::clone(&image);
            let adjust = |level: u8| (255.0 * base + gain * f32::from(level)).round() as u8;
            for texel in image.as_chunks_mut::<4>().0 {
                match channel {
                    Some(channel) => texel[3] = adjust(channel.of(*texel)),
                    None => texel[..3].iter_mut().for_each(|level| *level = adjust(*level)),
                }
            }
            self.adjusted.insert(variant.clone(), image.into());
        }
        Ok(self.adjusted[&variant].clone())
    }
}
