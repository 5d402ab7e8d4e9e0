//! The pass types, which are the engine's blend modes.

use wgpu_types::BlendState;

use crate::scene::RenderState;

/// In the order of the game's numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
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

/// The colour of the environment's fog, as WGSL.
pub const SCENE_FOG: &str = "frame.fog_color";

impl Blend {
    pub fn numbered(number: u32) -> Option<Self> {
        use Blend::*;
        let plain = [Opaque, AlphaKey, Alpha, Add, Mod, Mod2x, ModAdd];
        let rare = [InvSrcAlphaAdd, InvSrcAlphaOpaque, SrcAlphaOpaque, NoAlphaAdd, ConstantAlpha];
        plain.into_iter().chain(rare).nth(number as usize)
    }

    /// The game has one pair of factors for all four channels.
    pub fn state(self) -> Option<BlendState> {
        use wgpu_types::BlendFactor::*;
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

    /// The alpha test threshold, from 0 to 255.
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

    /// The grey that is the blend mode's identity, for the modes that fog to that and not to the scene's fog colour.
    pub fn fog_grey(self) -> Option<f32> {
        match self {
            Self::Add | Self::NoAlphaAdd => Some(0.0),
            Self::Mod => Some(1.0),
            Self::Mod2x => Some(128.0 / 255.0),
            _ => None,
        }
    }

    /// The colour that fog fades to, as WGSL.
    pub fn fog_color(self) -> &'static str {
        match self.fog_grey() {
            Some(0.0) => "vec3f(0.0)",
            Some(1.0) => "vec3f(1.0)",
            Some(_) => "vec3f(128.0 / 255.0)",
            None => SCENE_FOG,
        }
    }
}
