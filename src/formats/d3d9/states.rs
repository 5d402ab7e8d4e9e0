//! A pass's render states and a sampler's states, as wgpu's.

use wgpu_types::{
    AddressMode, BlendComponent, BlendFactor, BlendOperation, CompareFunction, FilterMode, MipmapFilterMode,
    StencilOperation,
};

use crate::diag::{Diagnostic, Result};
use crate::scene::{RenderState, Sampler, Stencil};
use crate::shader::d3d9::Sampling;
use crate::shader::d3d9::bytecode::{State, StateValue};

/// The expression type of a state whose expressions have all been evaluated. It is uninhabited, so none can remain.
pub type Settled = std::convert::Infallible;

const SWITCH: &str = "False True UseW";
const BLEND: &str = "- Zero One SrcColor InvSrcColor SrcAlpha InvSrcAlpha DestAlpha InvDestAlpha DestColor InvDestColor \
                     SrcAlphaSat BothSrcAlpha BothInvSrcAlpha BlendFactor InvBlendFactor";
const OPERATION: &str = "- Add Subtract RevSubtract Min Max";
const COMPARE: &str = "- Never Less Equal LessEqual Greater NotEqual GreaterEqual Always";
const STENCIL: &str = "- Keep Zero Replace IncrSat DecrSat Invert Incr Decr";
const ADDRESS: &str = "- Wrap Mirror Clamp Border MirrorOnce";
const FILTER: &str = "None Point Linear Anisotropic - - PyramidalQuad GaussianQuad";

/// Each state that a preview obeys, with its default and the names of its values from 0.
const KNOWN: [(&str, f32, &str); 43] = [
    ("ZEnable", 1.0, SWITCH),
    ("ZWriteEnable", 1.0, SWITCH),
    ("ZFunc", 4.0, COMPARE),
    ("FillMode", 3.0, "- Point Wireframe Solid"),
    ("CullMode", 3.0, "- None CW CCW"),
    ("AlphaTestEnable", 0.0, SWITCH),
    ("AlphaFunc", 8.0, COMPARE),
    ("AlphaRef", 0.0, ""),
    ("AlphaBlendEnable", 0.0, SWITCH),
    ("SrcBlend", 2.0, BLEND),
    ("DestBlend", 1.0, BLEND),
    ("BlendOp", 1.0, OPERATION),
    ("SeparateAlphaBlendEnable", 0.0, SWITCH),
    ("SrcBlendAlpha", 2.0, BLEND),
    ("DestBlendAlpha", 1.0, BLEND),
    ("BlendOpAlpha", 1.0, OPERATION),
    ("BlendFactor", -1.0, ""),
    ("ColorWriteEnable", 15.0, "False Red Green - Blue - - - Alpha"),
    ("FogEnable", 0.0, SWITCH),
    ("DepthBias", 0.0, ""),
    ("SlopeScaleDepthBias", 0.0, ""),
    ("StencilEnable", 0.0, SWITCH),
    ("StencilFunc", 8.0, COMPARE),
    ("StencilFail", 1.0, STENCIL),
    ("StencilZFail", 1.0, STENCIL),
    ("StencilPass", 1.0, STENCIL),
    ("StencilRef", 0.0, ""),
    ("StencilMask", -1.0, ""),
    ("StencilWriteMask", -1.0, ""),
    ("TwoSidedStencilMode", 0.0, SWITCH),
    ("Ccw_StencilFunc", 8.0, COMPARE),
    ("Ccw_StencilFail", 1.0, STENCIL),
    ("Ccw_StencilZFail", 1.0, STENCIL),
    ("Ccw_StencilPass", 1.0, STENCIL),
    ("SRGBWriteEnable", 0.0, SWITCH),
    ("SRGBTexture", 0.0, SWITCH),
    ("BorderColor", 0.0, ""),
    ("AddressU", 1.0, ADDRESS),
    ("AddressV", 1.0, ADDRESS),
    ("MagFilter", 1.0, FILTER),
    ("MinFilter", 1.0, FILTER),
    ("MipFilter", 0.0, FILTER),
    ("Filter", -1.0, "Min_Mag_Mip_Point Point Linear Anisotropic Min_Mag_Linear_Mip_Point Min_Mag_Mip_Linear"),
];

pub fn matters(name: &str) -> bool {
    KNOWN.iter().any(|(known, ..)| known.eq_ignore_ascii_case(name))
}

/// The value of `word` if it is one of the state's keywords, such as `Linear`.
pub fn keyword(state: &str, word: &str) -> Option<u32> {
    let (.., names) = KNOWN.iter().find(|(known, ..)| known.eq_ignore_ascii_case(state))?;
    names.split_whitespace().position(|known| known.eq_ignore_ascii_case(word)).map(|number| number as u32)
}

/// The states of a pass or a sampler.
pub struct States<'a>(pub &'a [State<Settled>]);

/// The fixed-function device state that a pass sets.
pub struct Device {
    pub state: RenderState,
    pub blend_constant: [f32; 4],
    /// The comparison function, and the reference alpha from 0 to 255.
    pub alpha_test: Option<(&'static str, f32)>,
    pub fog: bool,
    pub srgb: bool,
}

impl<'a> States<'a> {
    pub fn last(&self, name: &str) -> Option<&'a StateValue<Settled>> {
        self.0.iter().rfind(|state| state.is(name) && state.index == 0).map(|state| &state.value)
    }

    fn number(&self, name: &str) -> Result<f32> {
        let (_, default, names) = KNOWN.iter().find(|(known, ..)| *known == name).copied().unwrap_or_default();
        let word = |word: &str| {
            let choices = names.split_whitespace().filter(|known| *known != "-");
            keyword(name, word).ok_or_else(|| Diagnostic::unknown(&format!("value of {name}"), word, choices))
        };
        Ok(match self.last(name) {
            Some(StateValue::Bits(bits)) => *bits as i32 as f32,
            Some(StateValue::Numbers(numbers)) => numbers.first().copied().unwrap_or(default),
            Some(StateValue::Word(own)) => word(own)? as f32,
            _ => default,
        })
    }

    /// The item of `values` that a state selects, numbered from 1.
    fn pick<T: Copy>(&self, name: &str, values: &[T]) -> Result<T> {
        let number = self.number(name)?;
        values
            .get((number as usize).wrapping_sub(1))
            .copied()
            .ok_or_else(|| Diagnostic::error(format!("{name} cannot be {number}")))
    }

    fn bits(&self, name: &str) -> Result<u32> {
        Ok(match self.last(name) {
            Some(StateValue::Bits(bits)) => *bits,
            _ => self.number(name)? as i64 as u32,
        })
    }

    /// `0xAARRGGBB`, or four floats.
    fn color(&self, name: &str) -> Result<[f32; 4]> {
        if let Some(StateValue::Numbers(numbers)) = self.last(name)
            && let Ok(color) = numbers[..].try_into()
        {
            return Ok(color);
        }
        let [blue, green, red, alpha] = self.bits(name)?.to_le_bytes().map(|byte| f32::from(byte) / 255.0);
        Ok([red, green, blue, alpha])
    }

    pub fn sampling(&self) -> Result<Sampling> {
        let border = [self.number("AddressU")? == 4.0, self.number("AddressV")? == 4.0];
        Ok(Sampling { border, color: self.color("BorderColor")?, srgb: self.is_on("SRGBTexture")? })
    }

    fn is_on(&self, name: &str) -> Result<bool> {
        Ok(self.number(name)? != 0.0)
    }

    fn compare(&self, name: &str) -> Result<CompareFunction> {
        use CompareFunction::*;
        self.pick(name, &[Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always])
    }

    fn blend(&self, suffix: &str) -> Result<BlendComponent> {
        use BlendFactor::*;
        let factors = [
            Zero,
            One,
            Src,
            OneMinusSrc,
            SrcAlpha,
            OneMinusSrcAlpha,
            DstAlpha,
            OneMinusDstAlpha,
            Dst,
            OneMinusDst,
            SrcAlphaSaturated,
            SrcAlpha,
            OneMinusSrcAlpha,
            Constant,
            OneMinusConstant,
        ];
        let operations = [
            BlendOperation::Add,
            BlendOperation::Subtract,
            BlendOperation::ReverseSubtract,
            BlendOperation::Min,
            BlendOperation::Max,
        ];
        let [source, dest, operation] = ["SrcBlend", "DestBlend", "BlendOp"].map(|name| format!("{name}{suffix}"));
        let (src_factor, operation) = (self.pick(&source, &factors)?, self.pick(&operation, &operations)?);
        // The two "Both" factors decide the destination's too.
        let dst_factor = match self.number(&source)? {
            12.0 => OneMinusSrcAlpha,
            13.0 => SrcAlpha,
            _ => self.pick(&dest, &factors)?,
        };
        let ignores_factors = matches!(operation, BlendOperation::Min | BlendOperation::Max);
        Ok(if ignores_factors {
            BlendComponent { src_factor: One, dst_factor: One, operation }
        } else {
            BlendComponent { src_factor, dst_factor, operation }
        })
    }

    fn stencil_face(&self, prefix: &str) -> Result<wgpu_types::StencilFaceState> {
        use StencilOperation::*;
        let operation = |name| {
            self.pick(
                &format!("{prefix}Stencil{name}"),
                &[Keep, Zero, Replace, IncrementClamp, DecrementClamp, Invert, IncrementWrap, DecrementWrap],
            )
        };
        let compare = self.compare(&format!("{prefix}StencilFunc"))?;
        Ok(wgpu_types::StencilFaceState {
            compare,
            fail_op: operation("Fail")?,
            depth_fail_op: operation("ZFail")?,
            pass_op: operation("Pass")?,
        })
    }

    /// Direct3D's clockwise faces are a model's front faces.
    pub fn device(&self) -> Result<Device> {
        let bits = |name| self.bits(name);
        let (tests_depth, color) = (self.is_on("ZEnable")?, self.blend("")?);
        let alpha = if self.is_on("SeparateAlphaBlendEnable")? { self.blend("Alpha")? } else { color };
        let stencil = Stencil {
            front: self.stencil_face("")?,
            back: self.stencil_face(if self.is_on("TwoSidedStencilMode")? { "Ccw_" } else { "" })?,
            read_mask: bits("StencilMask")? & 255,
            write_mask: bits("StencilWriteMask")? & 255,
            reference: bits("StencilRef")? & 255,
        };
        let constant = (self.number("DepthBias")? * (1 << 24) as f32) as i32;
        let state = RenderState {
            blend: self.is_on("AlphaBlendEnable")?.then_some(wgpu_types::BlendState { color, alpha }),
            color_writes: wgpu_types::ColorWrites::from_bits_truncate(bits("ColorWriteEnable")?),
            depth_compare: if tests_depth { self.compare("ZFunc")? } else { CompareFunction::Always },
            depth_write: tests_depth && self.is_on("ZWriteEnable")?,
            cull: self.pick("CullMode", &[None, Some(wgpu_types::Face::Front), Some(wgpu_types::Face::Back)])?,
            stencil: self.is_on("StencilEnable")?.then_some(stencil),
            bias: wgpu_types::DepthBiasState { constant, slope_scale: self.number("SlopeScaleDepthBias")?, clamp: 0.0 },
            polygon_mode: self.pick(
                "FillMode",
                &[wgpu_types::PolygonMode::Point, wgpu_types::PolygonMode::Line, wgpu_types::PolygonMode::Fill],
            )?,
            ..RenderState::OPAQUE
        };
        let test = self.pick(
            "AlphaFunc",
            &[Some("never"), Some("<"), Some("=="), Some("<="), Some(">"), Some("!="), Some(">="), None],
        )?;
        let alpha_test =
            test.filter(|_| self.is_on("AlphaTestEnable") == Ok(true)).zip(Some(self.number("AlphaRef")?.trunc()));
        let (fog, srgb) = (self.is_on("FogEnable")?, self.is_on("SRGBWriteEnable")?);
        Ok(Device { state, blend_constant: self.color("BlendFactor")?, alpha_test, fog, srgb })
    }

    /// Border addressing is left to [`Self::sampling`]. Mirror-once is drawn as mirror-repeat.
    pub fn sampler(&self) -> Result<Sampler> {
        use AddressMode::*;
        let wrap = |name| self.pick(name, &[Repeat, MirrorRepeat, ClampToEdge, ClampToEdge, MirrorRepeat]);
        let all = self.number("Filter").unwrap_or(2.0);
        let filter = |name| Ok(if all >= 0.0 { all.max(1.0) } else { self.number(name)? });
        let smooth =
            |name| filter(name).map(|filter: f32| if filter > 1.0 { FilterMode::Linear } else { FilterMode::Nearest });
        let mipmaps = [None, Some(MipmapFilterMode::Nearest), Some(MipmapFilterMode::Linear)]
            [(filter("MipFilter")? as usize).min(2)];
        Ok(Sampler {
            wrap: [wrap("AddressU")?, wrap("AddressV")?],
            magnify: smooth("MagFilter")?,
            minify: smooth("MinFilter")?,
            mipmaps,
            ..Sampler::REPEAT
        })
    }
}
