//! The constant table, `CTAB`.

use std::sync::Arc;

use super::words::Words;
use super::{Field, File, Register, Shader, Struct, Type};
use crate::diag::Result;

pub(super) const MAX_TYPE_DEPTH: usize = 16;
const SETS: [File; 4] = [File::Bool, File::Int, File::Const, File::Sampler];

/// A uniform, and the registers that hold it.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub name: String,
    pub register: Register,
    /// May be fewer than the type needs, if its tail is never read.
    pub count: u32,
    pub ty: Type,
    /// Its components in initializer order; empty if it has no default.
    pub default: Vec<f32>,
}

impl Constant {
    /// For each component that is in a register: its index, the register and the lane.
    pub fn cells(&self) -> impl Iterator<Item = (usize, u32, u8)> {
        let cells = self.ty.packing().into_iter().enumerate().map(|(number, (register, lane))| {
            if self.register.file == File::Bool { (number, number as u32, 0) } else { (number, register, lane) }
        });
        cells.filter(|cell| cell.1 < self.count).map(|(number, at, lane)| (number, self.register.index + at, lane))
    }

    pub fn holds(&self, register: Register) -> bool {
        self.register.file == register.file && register.index.wrapping_sub(self.register.index) < self.count
    }

    /// The word of the default value that holds a cell.
    fn word(&self, register: u32, lane: u8) -> usize {
        (register - self.register.index) as usize * if self.register.file == File::Bool { 1 } else { 4 } + lane as usize
    }
}

pub(super) struct Table {
    pub constants: Vec<Constant>,
    pub creator: String,
    pub target: String,
}

/// Reads the table that starts at `start`.
pub(super) fn read(start: Words) -> Result<Table> {
    let mut reader = Reader { start, budget: 16 * Type::MAX_COUNT };
    let count = Words { at: start.at + 12, ..start }.count(20, "the number of constants")?;
    let first = reader.follow(start.at + 16)?.at;
    let constants = (0..count).map(|index| reader.constant(first + 20 * index)).collect::<Result<_>>()?;
    Ok(Table {
        constants,
        creator: reader.follow(start.at + 4)?.text()?,
        target: reader.follow(start.at + 24)?.text()?,
    })
}

struct Reader<'a> {
    start: Words<'a>,
    /// How many more numbers may be described. Types can share their members, so the file's size is no bound.
    budget: usize,
}

impl<'a> Reader<'a> {
    fn follow(&self, offset: usize) -> Result<Words<'a>> {
        Ok(Words {
            at: self.start.file.pointer(offset, self.start.at, "an offset of the constant table")?,
            ..self.start
        })
    }

    fn halves<const N: usize>(&self, offset: usize) -> Result<[usize; N]> {
        let bytes = self.start.file.slice(offset, 2 * N, "an entry of the constant table")?.as_chunks().0;
        Ok(std::array::from_fn(|index| u16::from_le_bytes(bytes[index]).into()))
    }

    fn constant(&mut self, offset: usize) -> Result<Constant> {
        let (file, [set, index, count]) = (self.start.file, self.halves(offset + 4)?);
        let set = SETS.get(set).ok_or_else(|| file.error(offset + 4, format!("unknown register set {set}")))?;
        if index + count > 2048 {
            return Err(file.error(offset + 6, "the constant lies past the last register"));
        }
        let (name, ty) = (self.follow(offset)?.text()?, self.ty(offset + 12, 0)?);
        let mut constant =
            Constant { name, register: set.at(index as u32), count: count as u32, ty, default: Vec::new() };
        if file.u32(offset + 16, "a default value")? != 0 && *set != File::Sampler {
            let (values, mut default) = (self.follow(offset + 16)?.at, vec![0.0; constant.ty.count()]);
            for (number, register, lane) in constant.cells() {
                let word = file.u32(values + 4 * constant.word(register, lane), "a default value")?;
                default[number] = if *set == File::Const { f32::from_bits(word) } else { word as i32 as f32 };
            }
            constant.default = default;
        }
        Ok(constant)
    }

    fn ty(&mut self, pointer: usize, depth: usize) -> Result<Type> {
        let (file, offset) = (self.start.file, self.follow(pointer)?.at);
        let [class, code, rows, columns, elements, members] = self.halves(offset)?;
        let too_large = || file.error(offset, "the type is too large, or nested too deep");
        let element = match class {
            5 if depth == MAX_TYPE_DEPTH || members == 0 => return Err(too_large()),
            5 => {
                let first = self.follow(offset + 12)?.at;
                let field =
                    |at| Ok(Field { name: self.follow(at)?.text()?, ty: self.ty(at + 4, depth + 1)?, semantic: None });
                let fields = (0..members).map(|index| first + 8 * index).map(field).collect::<Result<_>>()?;
                Type::Struct(Arc::new(Struct { name: String::new(), fields }))
            }
            _ => Type::from_codes(class as u32, code as u32, rows, columns)
                .ok_or_else(|| file.error(offset, "unknown type"))?,
        };
        let ty = if elements > 1 { Type::Array(element.into(), elements) } else { element };
        let bulk = ty.bulk();
        self.budget = self.budget.checked_sub(bulk).ok_or_else(too_large)?;
        if bulk > Type::MAX_COUNT { Err(too_large()) } else { Ok(ty) }
    }
}

/// The table of `shader`, in whole words.
pub(super) fn write(shader: &Shader) -> Vec<u8> {
    let mut pool = Pool(vec![0; 28 + 20 * shader.constants.len()]);
    let (creator, target) = (pool.text(&shader.creator), pool.text(&shader.profile.to_string()));
    let mut header = vec![28, creator, shader.profile.token(), shader.constants.len() as u32, 28, 0, target];
    for constant in &shader.constants {
        let set = SETS.iter().position(|set| *set == constant.register.file).unwrap_or(2) as u32;
        let mut values = vec![0; 4 * constant.count as usize];
        for (number, register, lane) in constant.cells() {
            let value = constant.default.get(number).copied().unwrap_or_default();
            values[constant.word(register, lane)] = if set == 2 { value.to_bits() } else { value as i32 as u32 };
        }
        let default = if constant.default.is_empty() { 0 } else { pool.words(&values) };
        header.extend([pool.text(&constant.name), set | constant.register.index << 16, constant.count]);
        header.extend([pool.ty(&constant.ty), default]);
    }
    pool.0.splice(..4 * header.len(), header.into_iter().flat_map(u32::to_le_bytes));
    pool.0
}

/// Each method adds something, and returns its offset.
struct Pool(Vec<u8>);

impl Pool {
    fn words(&mut self, words: &[u32]) -> u32 {
        self.0.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        (self.0.len() - 4 * words.len()) as u32
    }

    fn text(&mut self, text: &str) -> u32 {
        let offset = self.0.len();
        self.0.extend(text.bytes());
        self.0.resize((self.0.len() + 1).next_multiple_of(4), 0);
        offset as u32
    }

    fn ty(&mut self, ty: &Type) -> u32 {
        let fields = if let Type::Struct(structure) = ty.element() { &structure.fields[..] } else { &[] };
        let members: Vec<_> = fields.iter().flat_map(|field| [self.text(&field.name), self.ty(&field.ty)]).collect();
        let (first, [class, code, rows, columns]) = (self.words(&members), ty.codes());
        let pair = |low: usize, high: usize| (low | high << 16) as u32;
        self.words(&[pair(class, code), pair(rows, columns), pair(ty.elements(), fields.len()), first])
    }
}
