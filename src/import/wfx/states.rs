//! A pass's type and render states.

use wgpu::{BlendState, ColorWrites, CompareFunction, Face};

use crate::diag::{Diagnostic, Report, Result};
use crate::format::wfx::{Call, WfxFile};
use crate::model::RenderState;
use crate::params::{Value, Values};

/// The engine's blend modes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassType {
    Opaque,
    AlphaKey,
    Alpha,
    Add,
    Mod,
    Mod2x,
    ModAdd,
    InvSrcAlphaAdd,
    InvSrcAlphaOpaque,
    SrcAlphaOpaque,
    NoAlphaAdd,
    ConstantAlpha,
}

impl PassType {
    const ALL: [Self; 12] = {
        use PassType::*;
        [
            Opaque,
            AlphaKey,
            Alpha,
            Add,
            Mod,
            Mod2x,
            ModAdd,
            InvSrcAlphaAdd,
            InvSrcAlphaOpaque,
            SrcAlphaOpaque,
            NoAlphaAdd,
            ConstantAlpha,
        ]
    };

    fn blend(self) -> Option<BlendState> {
        use wgpu::BlendFactor::*;
        let (source, destination) = match self {
            Self::Opaque | Self::AlphaKey => return None,
            Self::Alpha => (SrcAlpha, OneMinusSrcAlpha),
            Self::Add => (SrcAlpha, One),
            Self::Mod => (Dst, Zero),
            Self::Mod2x => (Dst, Src),
            Self::ModAdd => (Dst, One),
            Self::InvSrcAlphaAdd => (OneMinusSrcAlpha, One),
            Self::InvSrcAlphaOpaque => (OneMinusSrcAlpha, Zero),
            Self::SrcAlphaOpaque => (SrcAlpha, Zero),
            Self::NoAlphaAdd => (One, One),
            Self::ConstantAlpha => (Constant, OneMinusConstant),
        };
        RenderState::blending(source, destination)
    }

    /// The least alpha, of 255, that is drawn.
    pub fn threshold(self) -> f32 {
        match self {
            Self::AlphaKey => 224.0,
            Self::Alpha | Self::Add | Self::Mod | Self::Mod2x | Self::ModAdd => 1.0,
            Self::Opaque
            | Self::InvSrcAlphaAdd
            | Self::InvSrcAlphaOpaque
            | Self::SrcAlphaOpaque
            | Self::NoAlphaAdd
            | Self::ConstantAlpha => 0.0,
        }
    }

    /// The colour that fog fades to, as WGSL: for some modes, the one that leaves the picture as it is.
    pub fn fog_target(self) -> &'static str {
        match self {
            Self::Add | Self::NoAlphaAdd => "vec3f(0.0)",
            Self::Mod => "vec3f(1.0)",
            Self::Mod2x => "vec3f(128.0 / 255.0)",
            Self::Opaque
            | Self::AlphaKey
            | Self::Alpha
            | Self::ModAdd
            | Self::InvSrcAlphaAdd
            | Self::InvSrcAlphaOpaque
            | Self::SrcAlphaOpaque
            | Self::ConstantAlpha => "frame.fog_color",
        }
    }
}

/// The `TexGen` values, in the order of their numbers.
const GENERATORS: [&str; 7] = [
    "texgen_disable",
    "texgen_object",
    "texgen_world",
    "texgen_view",
    "texgen_viewreflection",
    "texgen_viewnormal",
    "texgen_spheremap",
];

pub struct States {
    /// `None` leaves it to the material.
    pub kind: Option<PassType>,
    culling: Option<u32>,
    depth_test: bool,
    depth_compare: CompareFunction,
    depth_write: bool,
    color_writes: ColorWrites,
    pub blend_alpha: f32,
    /// The `TexGen` of each stage.
    pub generators: [usize; 2],
    /// The states that are uniforms.
    pub values: Values,
}

impl States {
    pub fn read(file: &WfxFile, pass: &Call, report: &mut Report) -> Result<Self> {
        let names = PassType::ALL.map(|kind| format!("{kind:?}"));
        let word = pass.argument(0);
        let kind = names.iter().position(|name| name.eq_ignore_ascii_case(word)).map(|index| PassType::ALL[index]);
        // In the shipped files the first argument is a count of stages.
        if kind.is_none() && !word.eq_ignore_ascii_case("Default") && !word.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Diagnostic::unknown("pass type", word, &names).at(file.place(pass.start)));
        }
        let defaults = [
            ("mat_diffuse", Value::from([1.0; 4])),
            ("mat_emissive", [0.0; 4].into()),
            ("scene_ambient", [0.0; 4].into()),
            ("lighting", Value::Bool(true)),
        ];
        let mut states = Self {
            kind,
            culling: None,
            depth_test: true,
            depth_compare: CompareFunction::LessEqual,
            depth_write: true,
            color_writes: ColorWrites::ALL,
            blend_alpha: 0.0,
            generators: [0; 2],
            values: defaults.map(|(name, value)| (name.to_owned(), value)).into(),
        };
        let known = [
            "ColorOp0",
            "ColorOp1",
            "AlphaOp0",
            "AlphaOp1",
            "VertexShader",
            "PixelShader",
            "Specular",
            "RenderStateARGB",
            "RenderStateF",
            "RenderStateI",
        ];
        for call in &pass.body {
            if !known.iter().any(|name| call.is(name)) {
                let unknown = Diagnostic::unknown("call", &call.name, known).at(file.place(call.start));
                let is_state =
                    Self::read(file, &Call::default(), report)?.set(&call.name.to_lowercase(), "0") != Some(false);
                report.warn(if is_state {
                    unknown.help(format!(
                        "a state is set by RenderStateI, RenderStateF or RenderStateARGB: `RenderStateI({}, ...)`",
                        call.name
                    ))
                } else {
                    unknown
                });
            } else if call.name.to_lowercase().starts_with("renderstate") {
                let invalid = || {
                    file.error(call.start, format!("`{}` is not a value for {}", call.argument(1), call.argument(0)))
                };
                if !states
                    .set(&call.argument(0).to_lowercase(), &call.argument(1).to_lowercase())
                    .ok_or_else(invalid)?
                {
                    report
                        .warn(file.error(call.start, format!("the render state `{}` is not drawn", call.argument(0))));
                }
            }
        }
        Ok(states)
    }

    /// Returns whether the state has any effect here, or `None` if `text` is no value for it.
    fn set(&mut self, state: &str, text: &str) -> Option<bool> {
        let integer = match text {
            "true" => Some(1),
            "false" => Some(0),
            _ => text.parse::<u32>().ok(),
        };
        let float = text.trim_end_matches('f').parse().ok().filter(|number: &f32| number.is_finite());
        let mut store = |name: &str, value: Value| _ = self.values.insert(name.into(), value);
        match state {
            "matdiffuse" => store("mat_diffuse", argb(text)?),
            "matemissive" => store("mat_emissive", argb(text)?),
            "matspecular" => store("mat_specular", argb(text)?),
            "sceneambient" => store("scene_ambient", argb(text)?),
            "matspecularexp" => store("mat_specular_exp", float?.into()),
            "texlodbias0" => store("tex_lod_bias0", float?.into()),
            "texlodbias1" => store("tex_lod_bias1", float?.into()),
            "lighting" => store("lighting", Value::Bool(integer? != 0)),
            "depthtest" => self.depth_test = integer? != 0,
            "depthwrite" => self.depth_write = integer? != 0,
            "depthfunc" => {
                self.depth_compare = *[
                    CompareFunction::LessEqual,
                    CompareFunction::Equal,
                    CompareFunction::GreaterEqual,
                    CompareFunction::Less,
                ]
                .get(integer? as usize)?
            }
            "culling" => self.culling = Some(integer?),
            "constblendalpha" => self.blend_alpha = float?,
            "colorwrite" => {
                let mask = if text == "true" { 15 } else { integer? };
                // The game has blue before green.
                let channels = [ColorWrites::RED, ColorWrites::BLUE, ColorWrites::GREEN, ColorWrites::ALPHA];
                self.color_writes = (0..4).filter(|bit| mask >> bit & 1 != 0).map(|bit| channels[bit]).collect();
            }
            "texgen0" | "texgen1" => {
                let numbered = integer.map(|number| number as usize).filter(|&number| number < GENERATORS.len());
                self.generators[usize::from(state == "texgen1")] =
                    GENERATORS.iter().position(|&name| name == text).or(numbered)?;
            }
            _ => return Some(false),
        }
        Some(true)
    }

    pub fn render_state(&self, kind: PassType, double_sided: bool) -> RenderState {
        RenderState {
            blend: kind.blend(),
            color_writes: self.color_writes,
            depth_compare: if self.depth_test { self.depth_compare } else { CompareFunction::Always },
            depth_write: self.depth_write,
            cull: match self.culling.unwrap_or(u32::from(!double_sided)) {
                0 => None,
                1 => Some(Face::Back),
                2.. => Some(Face::Front),
            },
            ..RenderState::OPAQUE
        }
    }
}

fn argb(text: &str) -> Option<Value> {
    let word = match text {
        "white" => 0xFFFF_FFFF,
        "black" => 0xFF00_0000,
        _ => u32::from_str_radix(text.trim_start_matches("0x"), 16).ok()?,
    };
    Some(word.rotate_left(8).to_be_bytes().map(|byte| f32::from(byte) / 255.0).into())
}
