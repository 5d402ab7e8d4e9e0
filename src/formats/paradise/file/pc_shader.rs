//! The Shader resource of the PC games, which takes the place of the consoles' ShaderTechnique.

use super::constant::{self, Constant, ConstantStage, Scope, Stored};
use super::read::Fields;
use super::shader::{Shader, Technique, samplers};
use super::{Platform, technique};
use crate::codecs::bytes::Bytes;
use crate::diag::{Report, Result};

const MAX_HLSL: usize = 8 << 20;

impl Shader {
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
            let technique_name = block.name(at + 0x38, "a technique's name")?;
            let functions = [0x3C, 0x40].into_iter().filter(|_| original);
            Ok(Technique {
                name: if technique_name.starts_with(&name) {
                    technique_name
                } else {
                    format!("{name}_{technique_name}")
                },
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
        Ok(Constant { hash, value, ..Constant::named(name, ConstantStage::Both, scope) })
    };
    (0..count).map(constant).collect()
}
