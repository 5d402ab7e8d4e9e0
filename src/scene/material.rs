//! Materials: passes, values and textures. Every material language and every model's own material becomes one.

use std::collections::BTreeMap;
use std::sync::Arc;

use image::RgbaImage;
use wgpu_types::{
    AddressMode, BlendState, ColorWrites, CompareFunction, Face, FilterMode, FrontFace, MipmapFilterMode,
};

use super::{Buffer, Channels, Environment, Image, Phase, Program};
use crate::params::{Param, Value, Values};

/// The part of a pass that is pipeline state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RenderState {
    pub blend: Option<BlendState>,
    pub color_writes: ColorWrites,
    pub depth_compare: CompareFunction,
    pub depth_write: bool,
    pub cull: Option<Face>,
    pub front_face: FrontFace,
    pub stencil: Option<Stencil>,
    pub bias: wgpu_types::DepthBiasState,
    pub polygon_mode: wgpu_types::PolygonMode,
    /// How a mesh's indices are read, if not in its own way.
    pub topology: Option<wgpu_types::PrimitiveTopology>,
    pub alpha_to_coverage: bool,
    pub provoking_vertex: ProvokingVertex,
}

/// The vertex of a line or a triangle that gives its flat varyings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ProvokingVertex {
    First,
    /// As in OpenGL.
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    pub front: wgpu_types::StencilFaceState,
    pub back: wgpu_types::StencilFaceState,
    pub read_mask: u32,
    pub write_mask: u32,
    pub reference: u32,
}

impl RenderState {
    pub const OPAQUE: Self = Self {
        blend: None,
        color_writes: ColorWrites::ALL,
        depth_compare: CompareFunction::LessEqual,
        depth_write: true,
        cull: Some(Face::Back),
        front_face: FrontFace::Ccw,
        stencil: None,
        bias: wgpu_types::DepthBiasState { constant: 0, slope_scale: 0.0, clamp: 0.0 },
        polygon_mode: wgpu_types::PolygonMode::Fill,
        topology: None,
        alpha_to_coverage: false,
        provoking_vertex: ProvokingVertex::First,
    };

    /// Two-sided, tested against depth but not writing it.
    pub const fn overlay(blend: Option<BlendState>) -> Self {
        Self { blend, depth_write: false, cull: None, ..Self::OPAQUE }
    }

    /// Whether it needs what is behind it to be drawn first, or would be lost under the sky.
    pub fn is_transparent(&self) -> bool {
        self.blend.is_some() || !self.depth_write
    }

    /// Every state, by wgpu's names.
    pub fn describe(&self) -> serde_json::Value {
        let component = |part: wgpu_types::BlendComponent| {
            format!("{:?}({:?}, {:?})", part.operation, part.src_factor, part.dst_factor)
        };
        let face = |face: wgpu_types::StencilFaceState| {
            format!(
                "{:?}, fail {:?}, depth fail {:?}, pass {:?}",
                face.compare, face.fail_op, face.depth_fail_op, face.pass_op
            )
        };
        let stencil = |Stencil { front, back, read_mask, write_mask, reference }| serde_json::json!({"front": face(front), "back": face(back), "read_mask": read_mask, "write_mask": write_mask, "reference": reference});
        serde_json::json!({
            "blend": self.blend.map_or("off".to_owned(), |blend| format!("color {}, alpha {}", component(blend.color), component(blend.alpha))),
            "depth_compare": format!("{:?}", self.depth_compare), "depth_write": self.depth_write,
            "cull": self.cull.map_or("none".to_owned(), |face| format!("{face:?}")), "color_writes": self.color_writes.bits(),
            "front_face": format!("{:?}", self.front_face), "stencil": self.stencil.map_or("off".into(), stencil),
            "depth_bias": [self.bias.constant as f32, self.bias.slope_scale, self.bias.clamp],
            "polygon_mode": format!("{:?}", self.polygon_mode), "alpha_to_coverage": self.alpha_to_coverage,
            "topology": format!("{:?}", self.topology.unwrap_or_default()),
        })
    }

    /// Adds source times `src_factor` to destination times `dst_factor`, in all four channels.
    pub const fn blending(
        src_factor: wgpu_types::BlendFactor,
        dst_factor: wgpu_types::BlendFactor,
    ) -> Option<BlendState> {
        let component =
            wgpu_types::BlendComponent { src_factor, dst_factor, operation: wgpu_types::BlendOperation::Add };
        Some(BlendState { color: component, alpha: component })
    }
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub program: Arc<Program>,
    pub state: RenderState,
    /// With `None`, its state decides: see [`Material::phases`].
    pub phase: Option<Phase>,
    pub blend_constant: [f32; 4],
    /// Values that this pass sets for itself, ahead of the material's.
    pub values: Values,
    /// Whether a mesh's triangles are drawn from far to near.
    pub sorts_triangles: bool,
}

impl Pass {
    /// Its program and state, and what `mapping` says of how its file's states became those.
    pub fn describe(&self, mapping: Option<&Mapping>) -> serde_json::Value {
        let (mut entry, state) = (serde_json::json!({"program": self.program.label}), self.state.describe());
        state.as_object().into_iter().flatten().for_each(|(key, value)| entry[key] = value.clone());
        if let Some(mapping) = mapping {
            (entry["title"], entry["mapping"]) = (mapping.title.clone().into(), serde_json::json!(mapping.rows));
        }
        entry["wgsl"] =
            serde_json::json!({"vertex": *self.program.vertex.wgsl, "fragment": *self.program.fragment.wgsl});
        entry
    }

    /// Whether it reads a flat varying from the last vertex, where a device gives the first.
    pub fn reads_last_vertex(&self) -> bool {
        self.state.provoking_vertex == ProvokingVertex::Last && self.program.fragment.info.reads_flat
    }

    pub fn new(program: Arc<Program>, state: RenderState) -> Self {
        Self { program, state, phase: None, blend_constant: [0.0; 4], values: Values::new(), sorts_triangles: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub wrap: [AddressMode; 2],
    pub magnify: FilterMode,
    pub minify: FilterMode,
    /// `None` reads only the largest level.
    pub mipmaps: Option<MipmapFilterMode>,
    /// Whether sRGB texels become linear light before they are filtered.
    pub decodes_srgb: bool,
    pub channels: Channels,
}

impl Sampler {
    pub const REPEAT: Self = Self {
        wrap: [AddressMode::Repeat; 2],
        magnify: FilterMode::Linear,
        minify: FilterMode::Linear,
        mipmaps: Some(MipmapFilterMode::Linear),
        decodes_srgb: false,
        channels: Channels::ALL,
    };
    /// Clamped, with mipmaps.
    pub const CLAMPED: Self = Self { wrap: Self::FLAT.wrap, ..Self::REPEAT };
    /// Clamped, without mipmaps.
    pub const FLAT: Self = Self { wrap: [AddressMode::ClampToEdge; 2], mipmaps: None, ..Self::REPEAT };
    /// Repeats across and clamps up and down.
    pub const PANORAMA: Self = Self { wrap: [AddressMode::Repeat, AddressMode::ClampToEdge], ..Self::FLAT };

    /// Without what belongs to a device's texture, and not to its sampler.
    pub fn filtering(self) -> Self {
        Self { decodes_srgb: false, channels: Channels::ALL, ..self }
    }

    pub fn is_trilinear(self) -> bool {
        self.filtering() == Self { wrap: self.wrap, ..Self::REPEAT }
    }
}

#[derive(Clone, Debug)]
pub enum TextureSource {
    Image(Image),
    /// The environment's image of that name, which an edit may replace.
    Environment(&'static str),
    /// The frame's target of that name.
    Target(&'static str),
    /// An image that was moved to one renderer, which knows it by this address.
    Uploaded(Arc<()>),
}

#[derive(Clone, Debug)]
pub struct Texture {
    pub source: TextureSource,
    pub sampler: Sampler,
}

impl Texture {
    pub fn image(image: impl Into<Image>, sampler: Sampler) -> Self {
        Self { source: TextureSource::Image(image.into()), sampler }
    }

    pub const fn target(name: &'static str) -> Self {
        Self { source: TextureSource::Target(name), sampler: Sampler::FLAT }
    }

    /// The environment's sky, for a material to reflect.
    pub const fn reflection() -> Self {
        Self { source: TextureSource::Environment(Environment::REFLECTION), sampler: Sampler::PANORAMA }
    }

    /// For shading that works on sRGB values.
    pub fn to_srgb(&self) -> Self {
        match &self.source {
            TextureSource::Image(image) => Self::image(image.to_srgb(), self.sampler),
            _ => self.clone(),
        }
    }

    /// One texel.
    pub fn solid(rgba: [u8; 4]) -> Self {
        Self::image(RgbaImage::from_pixel(1, 1, rgba.into()), Sampler::REPEAT)
    }
}

/// One state of a user's effect, and what it became.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Mapped {
    pub state: String,
    pub value: String,
    /// Who decided it: the `effect`, the `material`, the `shader`, the user's `set`, or the `default`.
    pub origin: &'static str,
    /// Pipeline state or shader code.
    pub becomes: String,
    /// The material's value that overrides it.
    pub param: Option<String>,
}

/// How a pass came from its source, for people to read.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    pub title: String,
    pub rows: Vec<Mapped>,
}

/// Passes, values and textures.
#[derive(Clone, Debug, Default)]
pub struct Material {
    /// The first part of its parameters' names.
    pub name: String,
    /// What lists and `--hide` call it. Empty where its name serves.
    pub label: String,
    pub passes: Vec<Pass>,
    pub values: Values,
    /// Describes those of `values` that users may set, each as `<material>.<value>`.
    pub params: Vec<Param>,
    pub textures: BTreeMap<String, Texture>,
    /// For each pass, or empty.
    pub mappings: Vec<Mapping>,
    /// Around the camera, opaque materials are drawn from the lowest layer to the highest. One that others lie on takes a
    /// higher layer, so that its hidden pixels are not shaded.
    pub layer: u8,
    /// Drawn in their order, before the picture.
    pub buffers: Vec<Buffer>,
    /// Whether it draws a buffer of another material, whose name and parameters it shares.
    pub is_buffer: bool,
}

impl Material {
    /// The name of the material that a user's file gives.
    pub const USER: &str = "material";

    pub fn new(name: &str, pass: Pass) -> Self {
        Self { name: name.into(), passes: vec![pass], ..Self::default() }
    }

    pub fn with_value(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.insert(name.into(), value.into());
        self
    }

    /// Adds a value that users may set. `param` bears the value's own name.
    pub fn with_param(mut self, param: Param, value: impl Into<Value>) -> Self {
        self.params.push(Param { name: self.param_name(&param.name), ..param.clone() });
        self.with_value(&param.name, value)
    }

    pub fn with_texture(mut self, name: &str, texture: Texture) -> Self {
        self.textures.insert(name.into(), texture);
        self
    }

    pub fn param_name(&self, value: &str) -> String {
        format!("{}.{value}", self.name)
    }

    /// Whether the main step draws it as a surface, and not only some effect.
    pub fn is_surface(&self) -> bool {
        self.phases().any(|phase| !matches!(phase, Phase::Named(_)))
    }

    /// The phase of each pass. One that names none is queued by its own state, but never ahead of the pass before it.
    pub fn phases(&self) -> impl Iterator<Item = Phase> {
        self.passes.iter().scan(Phase::Opaque, |last, pass| {
            let by_state = if pass.state.is_transparent() { Phase::Transparent } else { *last };
            *last = pass.phase.unwrap_or(by_state);
            Some(*last)
        })
    }
}
