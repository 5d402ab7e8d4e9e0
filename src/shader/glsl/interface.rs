//! Gives attributes, varyings and uniforms the locations and bindings that GLSL 450 demands.

use naga::ShaderStage;

use crate::diag::{Diagnostic, Result};
use crate::shader::reflect::SAMPLER_SUFFIX;

/// Cocos's attribute names, in the order of the vertex layout's locations.
const ATTRIBUTES: [&str; 5] = ["a_position", "a_normal", "a_texCoord", "a_texCoord1", "a_color"];

/// How a global variable is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    In,
    Out,
    Uniform,
}

/// A global variable's declaration, in parts.
pub struct Variable<'a> {
    pub storage: Storage,
    pub flat: bool,
    pub ty: &'a str,
    pub name: &'a str,
}

/// The numbers handed out so far. Both stages share them.
#[derive(Default)]
pub struct Interface {
    /// Each with its type.
    varyings: Vec<(String, String)>,
    bindings: Vec<String>,
}

impl Interface {
    /// The layout qualifier of the block, texture or sampler called `name`.
    pub fn binding(&mut self, name: &str) -> String {
        let binding = self.bindings.iter().position(|known| known == name).unwrap_or_else(|| {
            self.bindings.push(name.into());
            self.bindings.len() - 1
        });
        format!("layout(set = 0, binding = {binding})")
    }

    /// The variable's declaration in GLSL 450, and a warning if it cannot be supplied.
    pub fn declare(&mut self, variable: &Variable, stage: ShaderStage) -> Result<(String, Option<Diagnostic>)> {
        let Variable { storage, ty, name, .. } = *variable;
        let flat = if variable.flat { "flat " } else { "" };
        let varying = self.varyings.iter().position(|(known, _)| known == name);
        let declaration = match (storage, stage) {
            (Storage::Uniform, _) if ty == "sampler2D" => {
                let sampler = format!("{name}{SAMPLER_SUFFIX}");
                format!(
                    "{} uniform texture2D {name}; {} uniform sampler {sampler};",
                    self.binding(name),
                    self.binding(&sampler)
                )
            }
            (Storage::Uniform, _) if ty.contains("sampler") => {
                return Err(Diagnostic::error(format!("`{name}` is a {ty}, but only sampler2D can be bound")));
            }
            (Storage::Uniform, _) => {
                return Err(Diagnostic::error(format!("uniform `{name}` must be in a block, as Cocos requires")));
            }
            (Storage::In, ShaderStage::Vertex) => match ATTRIBUTES.iter().position(|&known| known == name) {
                Some(location) => format!("layout(location = {location}) in {ty} {name};"),
                None => {
                    let warning = Diagnostic::error(format!("meshes have no attribute `{name}`, so it reads as zero"))
                        .help(format!("they have {}", ATTRIBUTES.join(", ")));
                    return Ok((format!("{ty} {name} = {ty}(0);"), Some(warning)));
                }
            },
            (Storage::Out, ShaderStage::Vertex) => {
                self.varyings.push((name.into(), ty.into()));
                format!("layout(location = {}) {flat}out {ty} {name};", self.varyings.len() - 1)
            }
            (Storage::In, _) => match varying {
                Some(location) if self.varyings[location].1 == ty => {
                    format!("layout(location = {location}) {flat}in {ty} {name};")
                }
                Some(location) => {
                    return Err(Diagnostic::error(format!(
                        "`{name}` is a {ty} here, but a {} in the vertex stage",
                        self.varyings[location].1
                    )));
                }
                None => {
                    return Ok((
                        format!("{ty} {name} = {ty}(0);"),
                        Some(Diagnostic::error(format!(
                            "the vertex stage has no output `{name}`, so it reads as zero"
                        ))),
                    ));
                }
            },
            (Storage::Out, _) => format!("layout(location = 0) out {ty} {name};"),
        };
        Ok((declaration, None))
    }
}
