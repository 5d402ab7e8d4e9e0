//! What a ShaderTechnique and a PC Shader have in common, and the reader of the latter.

use super::constant::{self, Constant, Scope, Stage, Stored};
use super::read::Fields;
use super::{Platform, technique};
use crate::diag::{Report, Result};
use crate::format::bytes::Bytes;

const MAX_HLSL: usize = 8 << 20;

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

    /// `None` for the layout with 64-bit pointers.
    pub fn read(block: Bytes, platform: Platform, report: &mut Report) -> Result<Option<Self>> {
        if platform != Platform::Pc {
            return technique::read(block, report).map(Some);
        }
        let original = match block.u8(5, "the shader's flags")? {
            0 if block.u32(4, "") == Ok(0) => return Ok(None),
            0x44 => true,
            3 => false,
            other => {
                let message = format!("the flags are 0x{other:X}, but must be 0x44 (original PC) or 3 (Remastered)");
                return Err(block.error(5, message));
            }
        };
        let name = block.name(8, "the shader's name")?;
        let count = block.u8(4, "the technique count")?.into();
        let techniques = block.table(0, count, if original { 0x44 } else { 0x3C }, "the list of techniques")?;
        let technique = |at: usize| {
            let own = block.name(at + 0x38, "a technique's name")?;
            let functions = [0x3C, 0x40].into_iter().filter(|_| original);
            Ok(Technique {
                name: if own.starts_with(&name) { own } else { format!("{name}_{own}") },
                samplers: samplers(block, at + 0x2C)?,
                entry_points: functions
                    .map(|field| block.name(at + field, "a function's name"))
                    .collect::<Result<_>>()?,
            })
        };
        let techniques = techniques.into_iter().map(technique).collect::<Result<_>>()?;
        let constants = constants(block, report)?;
        let hlsl = if original { block.terminated(0x24, MAX_HLSL, "the HLSL text")? } else { &[] };
        Ok(Some(Self {
            name,
            layout: if original { "original PC" } else { "Remastered" },
            hash_table: constants.iter().map(|constant| (constant.hash, constant.name.clone())).collect(),
            constants,
            techniques,
            hlsl: (!hlsl.is_empty()).then(|| String::from_utf8_lossy(hlsl).into_owned()),
        }))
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

fn constants(block: Bytes, report: &mut Report) -> Result<Vec<Constant>> {
    let count = block.u8(0x1C, "the constant count")?.into();
    let indices = block.table(0x0C, count, 1, "the list of default indices")?;
    let sizes = block.table(0x10, count, 1, "the list of constant sizes")?;
    let hashes = block.table(0x18, count, 4, "the list of constant hashes")?;
    let names = block.table(0x20, count, 4, "the list of constant names")?;
    let constant = |index: usize| {
        let (name, hash) = (block.name(names[index], "a constant's name")?, block.u32(hashes[index], "a hash")?);
        constant::check_hash(block, hashes[index], hash, &name, report);
        let size = usize::from(block.u8(sizes[index], "a size")?).max(1);
        let value = match usize::try_from(block.u8(indices[index], "an index")? as i8) {
            Ok(first) => {
                let start = block.target(0x14, 16 * (first + size), &format!("the default of {name}"))?;
                Some(Stored::read(block, start + 16 * first, 4 * size, &name, report)?)
            }
            Err(_) => None,
        };
        let scope = if value.is_some() { Scope::Internal } else { Scope::External };
        Ok(Constant { hash, value, ..Constant::named(name, Stage::Both, scope) })
    };
    (0..count).map(constant).collect()
}
