//! Direct3D 9 shader bytecode, Shader Models 1 to 3, and the containers that hold it.

pub mod bls;
mod budget;
mod effect;
mod fxb;
mod instruction;
mod listing;
mod opcode;
mod preshader;
mod profile;
mod read;
mod table;
mod types;
mod words;
mod write;

pub use budget::{Budget, Excess};
pub use effect::{Annotation, Effect, Pass, State, StateValue, Technique, Variable};
pub use instruction::{Dest, File, IDENTITY, Instruction, Modifier, Operand, Register, Semantic, Swizzle, lanes};
pub use listing::{Listing, SourceLine};
pub use opcode::Opcode;
pub use preshader::Preshader;
pub use profile::{Flow, Profile};
pub use table::Constant;
pub use types::{Base, Dimension, Field, Numeric, Shape, Struct, Type};

/// One vertex or pixel program.
#[derive(Clone, Debug, PartialEq)]
pub struct Shader {
    pub profile: Profile,
    pub instructions: Vec<Instruction>,
    /// The constant table; empty if it was stripped.
    pub constants: Vec<Constant>,
    /// The compiler that the table names.
    pub creator: String,
    pub preshader: Option<Preshader>,
}

impl Shader {
    /// Whether `data` starts as a program does.
    pub fn detect(data: &[u8]) -> bool {
        data.first_chunk().is_some_and(|token| Profile::from_token(u32::from_le_bytes(*token)).is_some())
    }

    /// Its own constants, and then those that only its preshader reads.
    pub fn all_constants(&self) -> impl Iterator<Item = &Constant> {
        self.constants.iter().chain(self.preshader.iter().flat_map(|preshader| &preshader.constants))
    }
}
