//! A track's materials as passes of `shaders/burnout/track.wgsl`.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu_types::BlendFactor::{One, SrcAlpha};
use wgpu_types::{BlendState, MipmapFilterMode};

use super::file::{self, Alpha, Shading, TrackFile};
use crate::diag::Result;
use crate::scene::{Material, Pass, Phase, RenderState, Sampler, SceneGraph, Texture};
use crate::shader::wgsl;

/// The phase that draws the track as a vehicle reflects it.
pub const REFLECTED: Phase = Phase::Named("reflected track");

const SAMPLER: Sampler = Sampler { mipmaps: Some(MipmapFilterMode::Nearest), ..Sampler::REPEAT };

/// How a mesh is drawn with its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Usage {
    pub material: usize,
    /// Of the material's animation.
    pub frame: usize,
    pub in_reflection: bool,
    /// Instances and props are never culled.
    pub is_placed: bool,
}

/// Adds each material to a graph when it is first asked for.
pub struct Materials<'a> {
    file: &'a TrackFile,
    white: Texture,
    known: HashMap<Usage, usize>,
}

impl<'a> Materials<'a> {
    pub fn new(file: &'a TrackFile) -> Self {
        Self { file, white: Texture::solid([255; 4]), known: HashMap::new() }
    }

    pub fn index(&mut self, graph: &mut SceneGraph, usage: Usage) -> Result<usize> {
        if let Some(&index) = self.known.get(&usage) {
            return Ok(index);
        }
        let stored = &self.file.materials[usage.material];
        let image = stored.frames.get(usage.frame).map(|&texture| Arc::clone(&self.file.textures[texture].image));
        let texture = image.map_or_else(|| self.white.clone(), |image| Texture::image(image, SAMPLER));
        let material = material(stored, usage, self.file.platform.is_psp())?.with_texture("base", texture);
        let index = graph.add_material(Material { label: format!("track{}", usage.material), ..material });
        Ok(*self.known.entry(usage).or_insert(index))
    }
}

fn material(stored: &file::Material, usage: Usage, is_psp: bool) -> Result<Material> {
    let is = |shading| !usage.in_reflection && stored.shading == shading;
    // Each with its blending, its cut-off, and alpha as a constant plus a share of the texel's.
    let (blend, cutoff, opacity) = match stored.alpha {
        Alpha::Opaque => (None, None, [1.0, 0.0]),
        Alpha::Cutout(threshold) => (None, Some(threshold), [1.0, 0.0]),
        Alpha::Blend(scale) => (Some(BlendState::ALPHA_BLENDING), None, [0.0, scale]),
        Alpha::Constant(opacity) => (Some(BlendState::ALPHA_BLENDING), None, [opacity, 0.0]),
        Alpha::Additive => (RenderState::blending(SrcAlpha, One), None, [0.0, 1.0]),
    };
    let flags = wgsl::flags([
        ("HIGHLIGHTS", is(Shading::Highlights)),
        ("SPHERE_MAP", is(Shading::Reflected)),
        ("LAMP", is(Shading::Lamp)),
        ("CUTOUT", cutoff.is_some()),
        ("ADDITIVE", stored.alpha == Alpha::Additive),
        ("IN_REFLECTION", usage.in_reflection),
        ("PSP", is_psp),
    ]);
    let state = RenderState {
        blend,
        depth_write: stored.writes_depth,
        cull: if stored.is_two_sided || usage.is_placed { None } else { RenderState::OPAQUE.cull },
        ..RenderState::OPAQUE
    };
    let program = wgsl::built_in("burnout/track.wgsl", &flags, "")?;
    let pass = Pass { phase: usage.in_reflection.then_some(REFLECTED), ..Pass::new(program, state) };
    Ok(Material::new("track", pass)
        .with_value("opacity", opacity)
        .with_value("cutoff", cutoff.unwrap_or(0.0))
        .with_value("scroll", [stored.scroll_speed, stored.scroll_step])
        .with_value("strength", stored.specular_strength)
        .with_value("exponent", stored.specular_exponent))
}
