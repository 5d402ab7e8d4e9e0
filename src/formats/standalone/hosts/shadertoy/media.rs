//! What a channel holds that is no buffer. The site's own files are looked for on disk, and never downloaded.

use std::path::{Path, PathBuf};

use glam::ivec3;
use image::{DynamicImage, RgbaImage, imageops};
use serde_json::{Value as Json, json};

use crate::codecs::bytes::Bytes;
use crate::codecs::picture;
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::noise;
use crate::scene::{Image, Sampler, Texture, shapes, srgb};

#[derive(Clone)]
pub struct Media {
    /// In GLSL.
    pub ty: &'static str,
    pub texture: Texture,
    pub upside_down: bool,
    /// Whether the sample image stands in.
    pub is_sample: bool,
    /// What the source asks for, as `translate` lists it.
    pub wanted: Json,
}

/// A channel's input, in the site's words.
pub struct Wanted<'a> {
    pub kind: &'a str,
    /// A path or an address. It may be empty.
    pub source: &'a str,
    pub vflip: bool,
    pub srgb: bool,
}

impl Media {
    /// What a channel reads that has no input.
    pub fn unbound() -> Self {
        let texture = Texture::solid([0, 0, 0, 255]);
        Self { ty: "sampler2D", texture, upside_down: false, is_sample: false, wanted: Json::Null }
    }

    /// `owner` is the file that asks for it.
    pub fn load(files: &Files, owner: &Path, wanted: &Wanted, report: &mut Report) -> Result<Self> {
        let Wanted { kind, source, .. } = *wanted;
        let find = |source: &str| find(files, files::folder_of(owner), source);
        let black = |width, height| Some(RgbaImage::from_pixel(width, height, [0, 0, 0, 255].into()).into());
        let exact = |path: PathBuf| picture::decode_any(&path, &files.read(&path)?, true);
        let (ty, image): (_, Option<DynamicImage>) = match kind {
            "keyboard" => ("sampler2D", black(256, 3)),
            "music" | "musicstream" | "mic" => ("sampler2D", black(512, 2)),
            "texture" => ("sampler2D", find(source).map(exact).transpose()?),
            "cubemap" => ("samplerCube", cube(files, source, wanted.vflip, find)?.map(Into::into)),
            "volume" => ("sampler3D", find(source).map(|path| volume(files, &path)).transpose()?.map(Into::into)),
            _ => ("sampler2D", None),
        };
        let is_sample = image.is_none() && kind != "volume";
        if image.is_none() {
            let name = format!("{kind} {}", source.rsplit('/').next().unwrap_or_default());
            let problem = Diagnostic::error(format!("a channel's {} is missing, so a sample stands in", name.trim()));
            report
                .missing(problem.in_file(owner).help("put the file beside the shader, or bind one with --texture"))?;
        }
        let mut image = image.unwrap_or_else(|| if is_sample { shapes::sample_image() } else { noise_volume() }.into());
        if wanted.srgb {
            let mut texels = image.into_rgba32f();
            texels.pixels_mut().flat_map(|texel| &mut texel.0[..3]).for_each(|it| *it = srgb::decode(*it));
            image = texels.into();
        }
        let image = if wanted.srgb { image.into() } else { Image::exact(image) };
        let upside_down = wanted.vflip && ty == "sampler2D";
        let wanted = json!({"kind": kind, "source": source, "vflip": wanted.vflip, "srgb": wanted.srgb});
        Ok(Self { ty, texture: Texture::image(image, Sampler::REPEAT), upside_down, is_sample, wanted })
    }
}

/// Looks under the path that the site has, and then by the file's name alone.
fn find(files: &Files, folder: &Path, source: &str) -> Option<PathBuf> {
    let path = source.split_once("://").map_or(source, |(_, rest)| rest.split_once('/').unwrap_or_default().1);
    let names = [path.trim_start_matches(['/', '\\']), path.rsplit('/').next()?];
    names.into_iter().filter(|name| !name.is_empty()).find_map(|name| files.find(folder, name).ok())
}

fn image(files: &Files, path: &Path) -> Result<RgbaImage> {
    picture::decode(path, &files.read(path)?)
}

/// A strip of the faces `a.png`, `a_1.png` and so on, or of those that `{}` stands for. One image may serve alone.
fn cube(files: &Files, source: &str, vflip: bool, find: impl Fn(&str) -> Option<PathBuf>) -> Result<Option<RgbaImage>> {
    let (stem, extension) = source.rsplit_once('.').unwrap_or_default();
    let face = |index: usize| match index {
        _ if source.contains("{}") => {
            [["px", "nx", "py", "ny", "pz", "nz"], ["posx", "negx", "posy", "negy", "posz", "negz"]]
                .iter()
                .find_map(|names| find(&source.replace("{}", names[index])))
        }
        0 => find(source),
        _ => find(&format!("{stem}_{index}.{extension}")),
    };
    let faces = (0..6).map_while(face).map(|path| image(files, &path)).collect::<Result<Vec<_>>>()?;
    if faces.len() < 6 {
        return Ok(faces.into_iter().next());
    }
    let side = faces[0].width().min(faces[0].height());
    let mut strip = RgbaImage::new(side, 6 * side);
    // With `vflip`, the site also swaps the top and the bottom.
    for (row, index) in (0..).zip(if vflip { [0, 1, 3, 2, 4, 5] } else { [0, 1, 2, 3, 4, 5] }) {
        let mut face = imageops::resize(&faces[index], side, side, imageops::FilterType::Triangle);
        if vflip {
            imageops::flip_vertical_in_place(&mut face);
        }
        imageops::replace(&mut strip, &face, 0, row * i64::from(side));
    }
    Ok(Some(strip))
}

/// A strip of slices, from the site's `.bin` or from an image that is one.
fn volume(files: &Files, path: &Path) -> Result<RgbaImage> {
    if files::extension(path) != "bin" {
        return image(files, path);
    }
    let data = files.read(path)?;
    let file = Bytes::little(path, &data);
    let (side, channels) = (file.u32(4, "the width")?, usize::from(file.u8(16, "the number of channels")?));
    let is_cube = file.u32(8, "the height")? == side && file.u32(12, "the depth")? == side;
    if !is_cube || !(1..=64).contains(&side) || !(1..=4).contains(&channels) || file.u16(18, "the format")? != 0 {
        return Err(file.error(4, "a volume must be a cube of up to 64 texels a side, with 1 to 4 channels of 8 bits"));
    }
    let texels = file.slice(20, side.pow(3) as usize * channels, "the texels")?;
    let mut strip = RgbaImage::from_pixel(side, side * side, [0, 0, 0, 255].into());
    for (pixel, texel) in strip.pixels_mut().zip(texels.chunks(channels)) {
        pixel.0[..channels].copy_from_slice(texel);
    }
    Ok(strip)
}

/// The site's volumes are white noise of this size.
fn noise_volume() -> RgbaImage {
    RgbaImage::from_fn(32, 32 * 32, |x, y| {
        [0, 1, 2, 3].map(|channel| (255.0 * noise::hash(ivec3(x as i32, y as i32, channel))) as u8).into()
    })
}
