//! A model's own material as its file describes it, and the built-in shading that draws such a description.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::sync::Arc;

use glam::Affine2;
use wgpu_types::{BlendState, ColorWrites};

use super::Illumination;
use super::pbr::{self, Pbr, Slot};
use crate::diag::{Diagnostic, Result};
use crate::scene::{Material, Pass, Program, RenderState, Texture};
use crate::shader::wgsl;

/// From this alpha on, a blended surface hides what is behind it.
const SOLID: f32 = 0.998;

/// Format-specific material data beyond a [`Surface`], and the shading for it.
pub trait NativeMaterial: Any + Debug + Send + Sync {
    /// The material for `surface`. `bound` holds the user's textures.
    fn material(&self, surface: &Surface, bound: &BTreeMap<String, Texture>) -> Result<Material>;

    /// Whether it takes priority over a user's material.
    fn is_final(&self) -> bool {
        false
    }

    /// Whether it belongs to a user interface, which has a space of its own.
    fn is_overlay(&self) -> bool {
        false
    }

    /// `surface` textured with an image that the user opened with the model; `None` if it has no slot for one.
    fn with_image(&self, surface: &Surface, image: &Texture) -> Option<Surface> {
        Some(surface.with_texture(image.clone()))
    }

    /// Why it shows a placeholder, unless an image is given.
    fn missing_image(&self) -> Option<Diagnostic> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Alpha test: drawn where alpha is at least this.
    Mask(f32),
    Blend,
}

impl Alpha {
    /// For a `channel` of an opacity map. It blends if more is partly transparent than a cutout's soft edges would be.
    pub fn for_map(image: &image::RgbaImage, channel: usize) -> Self {
        let (mut visible, mut partial) = (0_usize, 0_usize);
        for texel in image.pixels() {
            visible += usize::from(texel[channel] >= 8);
            partial += usize::from((8..248).contains(&texel[channel]));
        }
        if 4 * partial > visible { Self::Blend } else { Self::Mask(0.5) }
    }
}

/// A model's own material. Colours are sRGB values.
#[derive(Clone, Debug)]
pub struct Surface {
    pub name: String,
    pub color: [f32; 4],
    /// Read with the first texture coordinates.
    pub texture: Option<Texture>,
    pub emissive: [f32; 3],
    /// Read with the second texture coordinates.
    pub glow: Option<Texture>,
    /// Its alpha replaces `texture`'s. It is read with the first texture coordinates, through a scale and an offset.
    pub opacity: Option<(Texture, Affine2)>,
    pub alpha: Alpha,
    pub double_sided: bool,
    pub unlit: bool,
    /// The strength of highlights and of the sky's reflection, from 0 to 1.
    pub gloss: f32,
    /// Phong's exponent.
    pub power: f32,
    pub metal: f32,
    /// With this it is physically based. Without, it is so only under a panorama.
    pub pbr: Option<Arc<Pbr>>,
    pub native: Option<Arc<dyn NativeMaterial>>,
    /// Whether its mesh is point primitives expanded to quads, which an effect sizes.
    pub points: bool,
    /// Whether it is the surface of the `quad` stage, whose textures are clamped only to avoid bleeding at the edges.
    pub fills_frame: bool,
    /// Whether our own shading takes its meshes' vertices for white: they are, or their colours are no tints.
    pub uncolored: bool,
    pub illumination: Illumination,
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            name: "default".into(),
            color: [0.8, 0.8, 0.8, 1.0],
            texture: None,
            emissive: [0.0; 3],
            glow: None,
            opacity: None,
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            gloss: 0.4,
            power: 24.0,
            metal: 0.0,
            pbr: None,
            native: None,
            points: false,
            fills_frame: false,
            uncolored: false,
            illumination: Illumination::default(),
        }
    }
}

impl Surface {
    /// Its material. Metal and the vehicle reflect the sky.
    pub fn material(&self, on_vehicle: bool) -> Result<Material> {
        if let Some(native) = &self.native {
            return native.material(self, &BTreeMap::new());
        }
        // Away from a panorama, an unlit surface shows its stored values.
        let is_stored =
            |pbr: &Pbr| self.unlit && !self.illumination.is_panorama && !pbr.maps.contains_key(&Slot::BaseColor);
        match self.pbr.as_deref() {
            Some(pbr) if !is_stored(pbr) => pbr::material(self, pbr),
            None if self.illumination.is_panorama => pbr::material(self, &Pbr::from_phong(self)),
            _ => self.phong(on_vehicle),
        }
    }

    /// The passes that give it its alpha and its sides. `program` is called with `flags` and those of the alpha.
    ///
    /// A blended surface first lays down the depth of its solid texels, and then draws its triangles from far to near.
    pub(super) fn passes(
        &self,
        flags: &[&'static str],
        program: impl Fn(&[&'static str]) -> Result<Arc<Program>>,
    ) -> Result<Vec<Pass>> {
        let cull = if self.double_sided { None } else { RenderState::OPAQUE.cull };
        let pass = |more: &[&'static str], state: RenderState, cutoff: f32| -> Result<Pass> {
            let pass = Pass::new(program(&[flags, more].concat())?, RenderState { cull, ..state });
            Ok(Pass { values: [("cutoff".into(), cutoff.into())].into(), ..pass })
        };
        match self.alpha {
            Alpha::Opaque => Ok(vec![pass(&[], RenderState::OPAQUE, 0.0)?]),
            Alpha::Mask(cutoff) => Ok(vec![pass(&["MASKED"], RenderState::OPAQUE, cutoff)?]),
            Alpha::Blend => {
                let depth_only = RenderState { color_writes: ColorWrites::empty(), ..RenderState::OPAQUE };
                let may_be_solid = self.color[3] >= SOLID && !self.fills_frame;
                let solid = may_be_solid.then(|| pass(&["MASKED", "UNLIT"], depth_only, SOLID)).transpose()?;
                let blended = pass(&["BLENDED"], RenderState::overlay(Some(BlendState::ALPHA_BLENDING)), 0.0)?;
                Ok(solid.into_iter().chain([Pass { sorts_triangles: true, ..blended }]).collect())
            }
        }
    }

    fn phong(&self, on_vehicle: bool) -> Result<Material> {
        let mut flags = wgsl::flags([
            ("TEXTURED", self.texture.is_some()),
            ("ANISOTROPIC", !self.fills_frame && self.texture.as_ref().is_some_and(|it| it.sampler.is_trilinear())),
            ("GLOW_MAP", self.glow.is_some() && !self.unlit),
            ("OPACITY_MAP", self.opacity.is_some()),
            ("COLORED", !self.uncolored),
            ("UNLIT", self.unlit),
            ("REFLECTS", !self.unlit && (on_vehicle || self.metal > 0.5)),
        ]);
        flags.extend(self.illumination.shadow_flags());
        let passes = self.passes(&flags, |flags| wgsl::built_in("surface.wgsl", flags, ""))?;
        let mut material = Material { name: self.name.clone(), passes, ..Material::default() }
            .with_value("color", self.color)
            .with_value("emissive", self.emissive)
            .with_value("gloss", self.gloss)
            .with_value("power", self.power)
            .with_value("reflectivity", 0.8 * self.gloss)
            .with_value("metal", self.metal)
            .with_texture("reflection", Texture::reflection());
        for (name, texture) in [("base", &self.texture), ("glow", &self.glow)] {
            material.textures.extend(texture.clone().map(|texture| (name.to_owned(), texture)));
        }
        if let Some((texture, Affine2 { matrix2: scale, translation: offset })) = &self.opacity {
            let transform = [scale.x_axis.x, scale.y_axis.y, offset.x, offset.y];
            material = material.with_texture("opacity", texture.clone()).with_value("opacity_transform", transform);
        }
        Ok(self.illumination.with_shadow_maps(material))
    }

    /// Its native material, if that is a `T`.
    pub fn native_as<T: NativeMaterial>(&self) -> Option<&T> {
        (self.native.as_deref()? as &dyn Any).downcast_ref()
    }

    pub fn with_texture(&self, texture: Texture) -> Self {
        let mut pbr = self.pbr.clone();
        if let Some(pbr) = &mut pbr {
            Arc::make_mut(pbr).maps.remove(&Slot::BaseColor);
        }
        Self { texture: Some(texture), color: [1.0; 4], pbr, ..self.clone() }
    }

    /// The surface textured with an image that the user opened with the model; `None` if it has no slot for one.
    pub fn with_image(&self, image: &Texture) -> Option<Self> {
        match &self.native {
            Some(native) => native.with_image(self, image),
            None => Some(self.with_texture(image.clone())),
        }
    }

    /// What an effect finds in its first texture slot: the surface's texture, or else its colour.
    pub fn base_texture(&self) -> Texture {
        self.texture
            .clone()
            .unwrap_or_else(|| Texture::solid(self.color.map(|channel| (channel * 255.0).round() as u8)))
    }
}
