//! What a ShaderTechnique and a PC Shader have in common.

use super::constant::Constant;
use super::read::Fields;
use crate::codecs::bytes::Bytes;
use crate::diag::Result;

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Sampler {
    pub name: String,
    /// Its register.
    pub channel: i16,
}

#[derive(Clone, Debug)]
pub struct Technique {
    /// `<effect>_<technique>`.
    pub name: String,
    pub samplers: Vec<Sampler>,
    /// In the original PC game, the HLSL functions of its vertex and pixel stages.
    pub entry_points: Vec<String>,
}

/// A ShaderTechnique, which is one technique, or a Shader, whose techniques share its constants.
#[derive(Clone, Debug)]
pub struct Shader {
    pub name: String,
    pub layout: &'static str,
    pub constants: Vec<Constant>,
    pub hash_table: Vec<(u32, String)>,
    pub techniques: Vec<Technique>,
    pub hlsl: Option<String>,
}

impl Shader {
    /// About the bytes that its constants and names take in memory.
    pub fn size(&self) -> usize {
        let names = self.techniques.iter().flat_map(|technique| {
            technique
                .samplers
                .iter()
                .map(|sampler| &sampler.name)
                .chain(&technique.entry_points)
                .chain([&technique.name])
        });
        let names = names.chain(self.hash_table.iter().map(|(_, name)| name));
        Constant::size_of(&self.constants) + names.map(|name| size_of::<Sampler>() + name.len()).sum::<usize>()
    }
}

/// Reads the samplers whose pointer is at `at`, and whose count follows it.
pub(super) fn samplers(block: Bytes, at: usize) -> Result<Vec<Sampler>> {
    let count = block.u8(at + 4, "the sampler count")? as i8;
    let count = usize::try_from(count).map_err(|_| block.error(at + 4, format!("the sampler count is {count}")))?;
    let sampler =
        |at| Ok(Sampler { name: block.name(at, "a sampler's name")?, channel: block.u16(at + 4, "a channel")? as i16 });
    block.table(at, count, 8, "the list of samplers")?.into_iter().map(sampler).collect()
}
