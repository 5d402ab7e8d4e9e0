//! Models as their files describe them, and the material that draws such a description.

use std::sync::{Arc, LazyLock};

use glam::{Affine2, DVec3, Mat4, Vec3};
use image::RgbaImage;
use wgpu::BlendState;

use super::shader_material::ShaderMaterial;
use super::wfx::{Game, Wfx};
use crate::diag::{Report, Result};
use crate::model::{Bounds, Material, Mesh, MeshBuilder, Pass, RenderState, Sampler, Texture};
use crate::shader::wgsl;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Drawn where alpha is at least this.
    Mask(f32),
    Blend,
}

impl Alpha {
    pub fn cutoff(self) -> Option<f32> {
        if let Self::Mask(cutoff) = self { Some(cutoff) } else { None }
    }
}

/// A model's own material. Colours are stored values.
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
    /// A blended surface has holes where its alpha is below this.
    pub cutout: Option<f32>,
    pub double_sided: bool,
    pub unlit: bool,
    /// The strength of highlights and of the sky's reflection, from 0 to 1.
    pub gloss: f32,
    /// Phong's exponent.
    pub power: f32,
    pub metal: f32,
    /// What a World of Warcraft material says besides.
    pub game: Option<Arc<Game>>,
    /// Whether it is on points that have been made into quads, for an effect to size.
    pub points: bool,
    /// Whether it is the `quad` stage's, whose textures are clamped only to keep the picture's edges clean.
    pub fills_frame: bool,
    /// Whether all its meshes' vertices are known to be white.
    pub uncolored: bool,
    /// A Paradise material's shader, which draws it whatever the stage's finish.
    pub shader: Option<Arc<ShaderMaterial>>,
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
            cutout: None,
            double_sided: false,
            unlit: false,
            gloss: 0.4,
            power: 24.0,
            metal: 0.0,
            game: None,
            points: false,
            fills_frame: false,
            uncolored: false,
            shader: None,
        }
    }
}

impl Surface {
    /// Its material. Metal and the vehicle reflect the sky.
    pub fn material(&self, on_vehicle: bool) -> Result<Material> {
        if self.game.is_some() {
            return Wfx::stock(self);
        }
        let reflects = !self.unlit && (on_vehicle || self.metal > 0.5);
        let cutoff = self.alpha.cutoff().or(self.cutout);
        let flags = wgsl::flags([
            ("TEXTURED", self.texture.is_some()),
            ("GLOW_MAP", self.glow.is_some() && !self.unlit),
            ("OPACITY_MAP", self.opacity.is_some()),
            ("COLORED", !self.uncolored),
            ("MASKED", cutoff.is_some()),
            ("BLENDED", self.alpha == Alpha::Blend),
            ("UNLIT", self.unlit),
            ("REFLECTS", reflects),
        ]);
        let blend = (self.alpha == Alpha::Blend).then_some(BlendState::ALPHA_BLENDING);
        let state = RenderState {
            blend,
            depth_write: blend.is_none(),
            cull: RenderState::OPAQUE.cull.filter(|_| !self.double_sided),
            ..RenderState::OPAQUE
        };
        let mut material = Material::new(&self.name, Pass::new(wgsl::built_in("surface.wgsl", &flags, "")?, state))
            .with_value("color", self.color)
            .with_value("emissive", self.emissive)
            .with_value("cutoff", cutoff.unwrap_or(0.0))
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
        Ok(material)
    }

    /// Whether [`Self::with_image`] changes it.
    pub fn takes_image(&self) -> bool {
        self.game.as_ref().is_none_or(|game| !game.keeps_texture || game.replaces_second)
    }

    /// The surface with an image that is given with its model.
    pub fn with_image(&self, image: &Texture) -> Self {
        let mut surface = self.clone();
        if self.game.as_ref().is_none_or(|game| !game.keeps_texture) {
            (surface.texture, surface.color) = (Some(self.wrapped(image)), [1.0; 4]);
        }
        let game = surface.game.as_mut().filter(|game| game.replaces_second).map(Arc::make_mut);
        if let Some(second) = game.and_then(|game| game.second_texture.as_mut()) {
            second.source = image.source.clone();
        }
        surface
    }

    /// The game's material says how its first texture wraps, whichever image that is.
    pub fn wrapped(&self, image: &Texture) -> Texture {
        let own = self.game.as_ref().and(self.texture.as_ref());
        Texture { sampler: own.unwrap_or(image).sampler, ..image.clone() }
    }

    /// What an effect finds in its first texture slot: the surface's texture, or else its colour.
    pub fn base_texture(&self) -> Texture {
        self.texture
            .clone()
            .unwrap_or_else(|| Texture::solid(self.color.map(|channel| (channel * 255.0).round() as u8)))
    }
}

/// A mesh in its place in a model.
#[derive(Clone, Debug)]
pub struct Part {
    pub mesh: Arc<Mesh>,
    /// An index into the model's surfaces.
    pub surface: usize,
    pub transform: Mat4,
}

#[derive(Clone, Debug, Default)]
pub struct Model {
    pub surfaces: Vec<Surface>,
    pub parts: Vec<Part>,
    /// The point, in the file's coordinates, that the parts count from. See [`Self::origin_for`].
    pub origin: DVec3,
}

impl Model {
    pub fn single(mesh: MeshBuilder, surface: Surface) -> Self {
        let parts = vec![Part { mesh: mesh.into(), surface: 0, transform: Mat4::IDENTITY }];
        Self { surfaces: vec![surface], parts, origin: DVec3::ZERO }
    }

    /// Zero, unless `points` lie so far away for their extent that `f32` would spoil their shape: then their centre.
    pub fn origin_for(points: impl Iterator<Item = DVec3>) -> DVec3 {
        const FAR: f64 = 1000.0;
        let (min, max) =
            points.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(min, max), point| (min.min(point), max.max(point)));
        let (center, extent) = (min.midpoint(max), (max - min).max_element());
        // A camera has `f32` coordinates, from which such an origin is subtracted exactly.
        if extent > 0.0 && center.abs().max_element() > FAR * extent {
            center.as_vec3().as_dvec3()
        } else {
            DVec3::ZERO
        }
    }

    /// The same model, with its parts counting from the file's own origin.
    pub fn in_file_coordinates(self) -> Self {
        self.counting_from(DVec3::ZERO)
    }

    fn counting_from(mut self, origin: DVec3) -> Self {
        let shift = (self.origin - origin).extend(0.0);
        for part in &mut self.parts {
            part.transform.w_axis = (part.transform.w_axis.as_dvec4() + shift).as_vec4();
        }
        Self { origin, ..self }
    }

    /// Every vertex, in the model's space.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.parts
            .iter()
            .flat_map(|part| part.mesh.positions.iter().map(|&position| part.transform.transform_point3(position)))
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.points())
    }

    /// Adds `other` in the same space.
    pub fn join(&mut self, other: Self) {
        if self.parts.is_empty() {
            self.origin = other.origin;
        }
        let (first, other) = (self.surfaces.len(), other.counting_from(self.origin));
        self.surfaces.extend(other.surfaces);
        self.parts.extend(other.parts.into_iter().map(|part| Part { surface: first + part.surface, ..part }));
    }
}

/// A magenta checker that nobody will take for art.
static CHECKER: LazyLock<Arc<RgbaImage>> = LazyLock::new(|| {
    let is_magenta = |x: u32, y: u32| (x / 8 + y / 8).is_multiple_of(2);
    RgbaImage::from_fn(64, 64, |x, y| if is_magenta(x, y) { [255, 0, 255, 255] } else { [96, 96, 96, 255] }.into())
        .into()
});

/// For a texture whose absence is reported elsewhere.
pub fn placeholder() -> Texture {
    Texture::image(Arc::clone(&CHECKER), Sampler::REPEAT)
}

/// The image, or after a warning the placeholder.
pub fn image_or_placeholder(image: Result<RgbaImage>, report: &mut Report) -> Result<Arc<RgbaImage>> {
    image.map(Arc::new).or_else(|problem| report.missing(problem).map(|()| Arc::clone(&CHECKER)))
}
