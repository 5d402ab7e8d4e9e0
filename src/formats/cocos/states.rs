//! A pass's rasterizer, depth, stencil and blend states, and a property's sampler.
//!
//! An effect names a choice, and a material stores its number, which is its place in the table.

use serde_json::Value as Yaml;
use wgpu_types::{
    AddressMode, BlendComponent, BlendFactor, BlendOperation, BlendState, ColorWrites, CompareFunction, Face,
    FilterMode, FrontFace, MipmapFilterMode, PolygonMode, PrimitiveTopology, StencilFaceState, StencilOperation,
};

use super::syntax::{EffectFile, numbers};
use crate::diag::{Diagnostic, Report, Result};
use crate::scene::{ProvokingVertex, RenderState, Sampler, Stencil};

const FACTORS: [(&str, BlendFactor); 15] = [
    ("zero", BlendFactor::Zero),
    ("one", BlendFactor::One),
    ("src_alpha", BlendFactor::SrcAlpha),
    ("dst_alpha", BlendFactor::DstAlpha),
    ("one_minus_src_alpha", BlendFactor::OneMinusSrcAlpha),
    ("one_minus_dst_alpha", BlendFactor::OneMinusDstAlpha),
    ("src_color", BlendFactor::Src),
    ("dst_color", BlendFactor::Dst),
    ("one_minus_src_color", BlendFactor::OneMinusSrc),
    ("one_minus_dst_color", BlendFactor::OneMinusDst),
    ("src_alpha_saturate", BlendFactor::SrcAlphaSaturated),
    ("constant_color", BlendFactor::Constant),
    ("one_minus_constant_color", BlendFactor::OneMinusConstant),
    ("constant_alpha", BlendFactor::Constant),
    ("one_minus_constant_alpha", BlendFactor::OneMinusConstant),
];

const OPERATIONS: [(&str, BlendOperation); 5] = [
    ("add", BlendOperation::Add),
    ("sub", BlendOperation::Subtract),
    ("rev_sub", BlendOperation::ReverseSubtract),
    ("min", BlendOperation::Min),
    ("max", BlendOperation::Max),
];

const COMPARISONS: [(&str, CompareFunction); 8] = [
    ("never", CompareFunction::Never),
    ("less", CompareFunction::Less),
    ("equal", CompareFunction::Equal),
    ("less_equal", CompareFunction::LessEqual),
    ("greater", CompareFunction::Greater),
    ("not_equal", CompareFunction::NotEqual),
    ("greater_equal", CompareFunction::GreaterEqual),
    ("always", CompareFunction::Always),
];

const CULL_MODES: [(&str, Option<Face>); 3] =
    [("none", None), ("front", Some(Face::Front)), ("back", Some(Face::Back))];

/// Each with its bits, which are also wgpu's.
const MASKS: [(&str, u32); 6] = [("none", 0), ("r", 1), ("g", 2), ("b", 4), ("a", 8), ("all", 15)];

const STENCIL_OPERATIONS: [(&str, StencilOperation); 8] = [
    ("zero", StencilOperation::Zero),
    ("keep", StencilOperation::Keep),
    ("replace", StencilOperation::Replace),
    ("incr", StencilOperation::IncrementClamp),
    ("decr", StencilOperation::DecrementClamp),
    ("invert", StencilOperation::Invert),
    ("incr_wrap", StencilOperation::IncrementWrap),
    ("decr_wrap", StencilOperation::DecrementWrap),
];

const POLYGON_MODES: [(&str, PolygonMode); 3] =
    [("fill", PolygonMode::Fill), ("point", PolygonMode::Point), ("line", PolygonMode::Line)];

/// wgpu has no line loops, triangle fans or adjacency, so the nearest topology is used. Triangles keep the mesh's own.
const PRIMITIVES: [(&str, Option<PrimitiveTopology>); 10] = [
    ("point_list", Some(PrimitiveTopology::PointList)),
    ("line_list", Some(PrimitiveTopology::LineList)),
    ("line_strip", Some(PrimitiveTopology::LineStrip)),
    ("line_loop", Some(PrimitiveTopology::LineStrip)),
    ("line_list_adjacency", Some(PrimitiveTopology::LineList)),
    ("line_strip_adjacency", Some(PrimitiveTopology::LineStrip)),
    ("iso_line_list", Some(PrimitiveTopology::LineList)),
    ("triangle_list", None),
    ("triangle_strip", None),
    ("triangle_fan", None),
];

const FILTERS: [(&str, Option<FilterMode>); 4] = [
    ("none", None),
    ("point", Some(FilterMode::Nearest)),
    ("linear", Some(FilterMode::Linear)),
    ("anisotropic", Some(FilterMode::Linear)),
];

const ADDRESSES: [(&str, AddressMode); 4] = [
    ("wrap", AddressMode::Repeat),
    ("mirror", AddressMode::MirrorRepeat),
    ("clamp", AddressMode::ClampToEdge),
    ("border", AddressMode::ClampToEdge),
];

/// Keys that Cocos knows and that change nothing here. They are not taken for misspellings.
const INERT: [&str; 7] =
    ["depthBiasEnabled", "isIndepend", "isDepthClip", "isMultisample", "shadeModel", "lineWidth", "isDiscard"];

/// A map of states, and the keys that have been looked up in it.
struct Map<'a> {
    file: &'a EffectFile,
    yaml: &'a Yaml,
    asked: Vec<String>,
}

impl<'a> Map<'a> {
    fn new(file: &'a EffectFile, yaml: &'a Yaml) -> Self {
        Self { file, yaml, asked: INERT.map(str::to_owned).into() }
    }

    /// A stencil key that ends in `Front` or `Back` falls back to the one for both.
    fn get(&mut self, key: &str) -> Option<&'a Yaml> {
        let keys = [key, key.trim_end_matches("Front").trim_end_matches("Back")];
        self.asked.extend(keys.map(str::to_owned));
        keys.into_iter().map(|key| &self.yaml[key]).find(|value| !value.is_null())
    }

    fn number(&mut self, key: &str, default: f32) -> Result<f32> {
        let Some(value) = self.get(key) else { return Ok(default) };
        numbers(value)
            .and_then(|numbers| numbers.first().copied())
            .ok_or_else(|| Diagnostic::error(format!("`{key}` cannot be {value}")).at(self.file.place_of(key)))
    }

    fn flag(&mut self, key: &str, default: bool) -> Result<bool> {
        Ok(self.number(key, default.into())? != 0.0)
    }

    fn choice<T: Copy>(&mut self, key: &str, what: &str, default: T, table: &[(&str, T)]) -> Result<T> {
        let Some(value) = self.get(key) else { return Ok(default) };
        let word = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let found = table
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&word))
            .or_else(|| table.get(word.parse::<usize>().ok()?));
        found.map(|&(_, value)| value).ok_or_else(|| {
            Diagnostic::unknown(what, &word, table.iter().map(|(name, _)| name)).at(self.file.place_of(&word))
        })
    }

    /// Cocos ignores a key that it does not know, so one that looks misspelt is only a warning.
    fn finish(self, report: &mut Report) {
        for key in self.yaml.as_object().into_iter().flat_map(|map| map.keys()).filter(|key| !self.asked.contains(key))
        {
            if crate::diag::nearest(key, self.asked.iter().map(String::as_str)).is_some() {
                report.warn(Diagnostic::unknown("state", key, &self.asked).at(self.file.place_of(key)));
            }
        }
    }
}

/// The state of a pass, and its blend constant.
pub fn read(file: &EffectFile, pass: &Yaml, report: &mut Report) -> Result<(RenderState, [f32; 4])> {
    let [mut top, mut raster, mut depth, mut blend, mut target] = [
        pass,
        &pass["rasterizerState"],
        &pass["depthStencilState"],
        &pass["blendState"],
        &pass["blendState"]["targets"][0],
    ]
    .map(|yaml| Map::new(file, yaml));
    top.asked.extend(
        ["rasterizerState", "depthStencilState", "blendState", "properties", "pass", "dynamicStates"]
            .map(str::to_owned),
    );
    let mut component = |keys: [&str; 3]| -> Result<_> {
        let (src_factor, dst_factor) = (
            target.choice(keys[0], "blend factor", BlendFactor::One, &FACTORS)?,
            target.choice(keys[1], "blend factor", BlendFactor::Zero, &FACTORS)?,
        );
        Ok(match target.choice(keys[2], "blend equation", BlendOperation::Add, &OPERATIONS)? {
            // These two ignore their factors in OpenGL, and wgpu wants them to be one.
            operation @ (BlendOperation::Min | BlendOperation::Max) => {
                BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation }
            }
            operation => BlendComponent { src_factor, dst_factor, operation },
        })
    };
    let blending = BlendState {
        color: component(["blendSrc", "blendDst", "blendEq"])?,
        alpha: component(["blendSrcAlpha", "blendDstAlpha", "blendAlphaEq"])?,
    };
    let mask = match target.get("blendColorMask").and_then(Yaml::as_u64) {
        Some(bits) => bits as u32,
        None => target.choice("blendColorMask", "colour mask", 15, &MASKS)?,
    };
    let (tested, compare) = (
        depth.flag("depthTest", true)?,
        depth.choice("depthFunc", "depth function", CompareFunction::Less, &COMPARISONS)?,
    );
    let cull = raster.choice("cullMode", "cull mode", Some(Face::Back), &CULL_MODES)?;
    let state = RenderState {
        blend: target.flag("blend", false)?.then_some(blending),
        color_writes: ColorWrites::from_bits_truncate(mask),
        depth_compare: if tested { compare } else { CompareFunction::Always },
        // In OpenGL, turning the test off stops the writes too.
        depth_write: depth.flag("depthWrite", true)? && tested,
        cull,
        front_face: if raster.flag("isFrontFaceCCW", true)? { FrontFace::Ccw } else { FrontFace::Cw },
        stencil: stencil(&mut depth, cull, report)?,
        bias: wgpu_types::DepthBiasState {
            constant: raster.number("depthBias", 0.0)?.round() as i32,
            slope_scale: raster.number("depthBiasSlop", 0.0)?,
            clamp: raster.number("depthBiasClamp", 0.0)?,
        },
        polygon_mode: raster.choice("polygonMode", "polygon mode", PolygonMode::Fill, &POLYGON_MODES)?,
        topology: top.choice("primitive", "primitive", None, &PRIMITIVES)?,
        alpha_to_coverage: blend.flag("isA2C", false)?,
        provoking_vertex: ProvokingVertex::Last,
    };
    let mut color = blend.get("blendColor").and_then(numbers).unwrap_or_default();
    // wgpu has no factor for the constant's alpha alone.
    if ["blendSrc", "blendDst"].iter().any(|key| {
        target.yaml[key].as_str().is_some_and(|name| name.to_lowercase().ends_with("constant_alpha"))
            || matches!(target.yaml[key].as_u64(), Some(13 | 14))
    }) {
        color = vec![color.get(3).copied().unwrap_or(0.0); 4];
    }
    blend.get("targets");
    for map in [top, raster, depth, blend, target] {
        map.finish(report);
    }
    Ok((state, std::array::from_fn(|index| color.get(index).copied().unwrap_or(0.0))))
}

/// wgpu has one reference and one pair of masks for both sides: those of the first side that is tested and drawn.
fn stencil(map: &mut Map, cull: Option<Face>, report: &mut Report) -> Result<Option<Stencil>> {
    let mut side = |side: &str| -> Result<_> {
        let mut operation = |name: &str| {
            map.choice(
                &format!("stencil{name}Op{side}"),
                "stencil operation",
                StencilOperation::Keep,
                &STENCIL_OPERATIONS,
            )
        };
        let (fail_op, depth_fail_op, pass_op) = (operation("Fail")?, operation("ZFail")?, operation("Pass")?);
        let compare =
            map.choice(&format!("stencilFunc{side}"), "stencil function", CompareFunction::Always, &COMPARISONS)?;
        let mut byte = |name: &str, default| {
            map.number(&format!("stencil{name}{side}"), default).map(|number| (f64::from(number) as u32) & 0xFF)
        };
        let numbers = [byte("ReadMask", 255.0)?, byte("WriteMask", 255.0)?, byte("Ref", 1.0)?];
        Ok(map
            .flag(&format!("stencilTest{side}"), false)?
            .then_some((StencilFaceState { compare, fail_op, depth_fail_op, pass_op }, numbers)))
    };
    let sides = [side("Front")?, side("Back")?];
    let [front, back] = sides.map(|side| side.map_or(StencilFaceState::IGNORE, |(face, _)| face));
    if let (None, [Some((_, front)), Some((_, back))]) = (cull, sides)
        && front != back
    {
        let message = "back faces get the front faces' stencil reference and masks, since a device has only one set";
        let help = "draw each side in a pass of its own, with `cullMode`";
        report.warn(Diagnostic::error(message).at(map.file.place_of("depthStencilState")).help(help));
    }
    let drawn = if cull == Some(Face::Front) { sides[1].or(sides[0]) } else { sides[0].or(sides[1]) };
    Ok(drawn.map(|(_, [read_mask, write_mask, reference])| Stencil { front, back, read_mask, write_mask, reference }))
}

/// A property's `sampler`. A filter that it leaves out is `none`.
pub fn sampler(file: &EffectFile, yaml: &Yaml) -> Result<Sampler> {
    let mut map = Map::new(file, yaml);
    let mut filter = |key| map.choice(key, "filter", None, &FILTERS);
    let (minify, magnify, mipmaps) =
        (filter("minFilter")?.unwrap_or_default(), filter("magFilter")?.unwrap_or_default(), filter("mipFilter")?);
    let mut address = |key| map.choice(key, "address mode", AddressMode::Repeat, &ADDRESSES);
    let mipmaps = mipmaps
        .map(|filter| if filter == FilterMode::Linear { MipmapFilterMode::Linear } else { MipmapFilterMode::Nearest });
    Ok(Sampler { wrap: [address("addressU")?, address("addressV")?], minify, magnify, mipmaps, ..Sampler::REPEAT })
}

/// The sampler that an image's `.meta` file gives it.
pub fn image_sampler(settings: &Yaml) -> Sampler {
    let wrap = |key: &str| match settings[key].as_str() {
        Some("clamp-to-edge") => AddressMode::ClampToEdge,
        Some("mirrored-repeat") => AddressMode::MirrorRepeat,
        _ => AddressMode::Repeat,
    };
    let filter = |key: &str| if settings[key] == "nearest" { FilterMode::Nearest } else { FilterMode::Linear };
    let mipmaps = match settings["mipfilter"].as_str() {
        Some("linear") => Some(MipmapFilterMode::Linear),
        Some("nearest") => Some(MipmapFilterMode::Nearest),
        _ => None,
    };
    Sampler {
        wrap: ["wrapModeS", "wrapModeT"].map(wrap),
        minify: filter("minfilter"),
        magnify: filter("magfilter"),
        mipmaps,
        ..Sampler::REPEAT
    }
}
