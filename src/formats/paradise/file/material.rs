//! Material: values for a shader's constants, and textures for its channels.

use super::Platform;
use super::constant::{self, Constant, ConstantStage, jamcrc};
use super::read::Fields;
use crate::codecs::bytes::Bytes;
use crate::diag::{Report, Result};

/// A material holds only hashes. These names serve where its shader is not at hand.
const COMMON_NAMES: [&str; 13] = [
    "materialDiffuse",
    "SpecularPower",
    "Specularity",
    "illuminance",
    "g_fresnelRanges",
    "g_reflectConstants",
    "g_specularConstants",
    "g_glassFractureFresnelRanges",
    "g_paintColour",
    "g_pearlescentColour",
    "AnimDuration",
    "AnimNumberOfFramesU",
    "AnimNumberOfFramesV",
];

#[derive(Clone, Copy, Debug)]
pub struct MaterialSampler {
    pub channel: i16,
    /// Where its TextureState is imported.
    pub state: usize,
}

#[derive(Clone, Debug)]
pub struct Material {
    pub constants: Vec<Constant>,
    pub samplers: Vec<MaterialSampler>,
    /// Where its Shader is imported, or on consoles each of its MaterialTechniques.
    pub shaders: Vec<usize>,
}

impl Material {
    /// `None` for the layout with 64-bit pointers. Its header is longer, and has zeros where this one has the name's
    /// hash and the constants.
    pub fn read(block: Bytes, platform: Platform, report: &mut Report) -> Result<Option<Self>> {
        let is_pc = platform == Platform::Pc;
        let is_zero = |at| block.u32(at, "") == Ok(0);
        if is_pc && block.u32(0, "the first pointer")? >= 0x40 && [4, 0x14, 0x18].into_iter().all(is_zero) {
            return Ok(None);
        }
        let name_of = |hash| COMMON_NAMES.into_iter().find(|name| jamcrc(name) == hash).map(str::to_owned);
        let (first, mut constants) = (if is_pc { 0x14 } else { 0x10 }, Vec::new());
        for (at, stage) in [(first, ConstantStage::Vertex), (first + 4, ConstantStage::Pixel)] {
            if block.u32(at, "the constants")? != 0 {
                let list = block.target(at, 0x10, "the list of constants")?;
                constants.extend(constant::internal(block, list, stage, name_of, report)?);
            }
        }
        let sampler =
            |at: usize| Ok(MaterialSampler { channel: block.u16(at + 8, "a channel")? as i16, state: at + 0x10 });
        let samplers = block.table(0xC, block.u8(9, "the sampler count")?.into(), 0x14, "the list of samplers")?;
        let shaders = match is_pc {
            true => vec![0x10],
            false => block.table(0, block.u8(8, "the technique count")?.into(), 4, "the list of techniques")?,
        };
        Ok(Some(Self { constants, samplers: samplers.into_iter().map(sampler).collect::<Result<_>>()?, shaders }))
    }
}
