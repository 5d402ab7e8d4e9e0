//! A program's uniforms by the names that its author gave them, apart from how its translation stores them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::render::DrawCall;
use crate::scene::{Fill, Pass, Resource, Scalar, Source};
use crate::shader::{Member, Shape, Translated};

/// Where the translation keeps one number of a uniform.
#[derive(Clone, Copy)]
struct Cell {
    number: usize,
    binding: usize,
    offset: u32,
    scalar: Scalar,
}

#[derive(Clone, Default)]
pub struct Uniform {
    cells: Vec<Cell>,
    /// Whether it holds integers or booleans.
    pub is_whole: bool,
    /// The elements of an array, or else 1.
    pub length: usize,
}

fn cells(binding: usize, member: &Member) -> impl Iterator<Item = Cell> {
    let places = member.runs.iter().flat_map(|run| (0..run.count).map(|at| (run.offset + 4 * at, run.scalar)));
    places.enumerate().map(move |(number, (offset, scalar))| Cell { number, binding, offset, scalar })
}

/// That of an array type, as GLSL or WGSL spells it.
fn length(ty: &str) -> Option<usize> {
    ty.strip_suffix([']', '>'])?.rsplit_once(['[', ','])?.1.trim().parse().ok()
}

pub fn of(program: &Translated) -> BTreeMap<String, Uniform> {
    let mut all = BTreeMap::<_, Uniform>::new();
    for (binding, global) in program.stages.globals.iter().chain(&program.stages.preview_block()).enumerate() {
        let Shape::Block(block) = &global.shape else { continue };
        // A Direct3D 9 program's uniforms lie scattered over the registers of one block.
        if let Some(translation) = program.d3d9.as_ref().filter(|_| block.name == "u") {
            let places: Vec<_> = block.members.iter().flat_map(|member| cells(binding, member)).collect();
            for own in &translation.module.uniforms {
                let uniform = all.entry(own.name.clone()).or_default();
                uniform
                    .cells
                    .extend(own.cells.iter().filter_map(|&(number, at)| Some(Cell { number, ..*places.get(at)? })));
                uniform.is_whole = own.ty.element().numeric().is_some_and(|numeric| numeric.base.is_whole());
                uniform.length = own.ty.elements();
            }
            continue;
        }
        for member in &block.members {
            let name = if program.d3d9.is_some() { format!("sl.{}", member.name) } else { member.name.clone() };
            let uniform = all.entry(name).or_default();
            uniform.cells.extend(cells(binding, member));
            uniform.is_whole = member.runs.iter().all(|run| run.scalar == Scalar::Int);
            uniform.length = length(&member.ty).unwrap_or(1);
        }
    }
    all
}

impl Uniform {
    pub fn count(&self) -> usize {
        self.cells.iter().map(|cell| cell.number + 1).max().unwrap_or(0)
    }

    /// Its numbers in a call of its program.
    pub fn read(&self, call: &DrawCall) -> Vec<f32> {
        let mut numbers = vec![0.0; self.count()];
        for cell in &self.cells {
            let word = call.blocks[cell.binding][cell.offset as usize..].first_chunk().copied().unwrap_or_default();
            numbers[cell.number] = match cell.scalar {
                Scalar::Float => f32::from_le_bytes(word),
                Scalar::Int => i32::from_le_bytes(word) as f32,
            };
        }
        numbers
    }

    /// Where a pass of its program takes its numbers from.
    pub fn sources<'a>(&self, pass: &'a Pass) -> Vec<&'a Source> {
        let source = |cell: &Cell| {
            let Resource::Uniforms { fills, .. } = &pass.program.bindings[cell.binding].resource else { return None };
            let fill = fills.iter().rfind(|fill| (fill.offset..fill.offset + 4 * fill.count).contains(&cell.offset));
            fill.map(|fill| &fill.source)
        };
        self.cells.iter().filter_map(source).collect()
    }

    pub fn is_from_scene(&self, pass: &Pass) -> bool {
        self.sources(pass).iter().any(|source| matches!(source, Source::Input(_)))
    }

    /// The offset of its first number, in the first block that has it.
    pub fn start(&self) -> Option<u32> {
        self.cells.first().map(|cell| cell.offset)
    }

    /// Where it lies within `words`, which hold the bytes of its block from `start`.
    pub fn within(&self, words: &Self, start: u32) -> Self {
        let own = self.cells.iter().filter(|cell| cell.binding == self.cells[0].binding);
        let places = |own: &Cell| {
            let is_its = |word: &&Cell| own.offset.checked_sub(start) == Some(4 * word.number as u32);
            Vec::from_iter(words.cells.iter().filter(is_its).map(|word| Cell {
                number: own.number,
                scalar: own.scalar,
                ..*word
            }))
        };
        Self { cells: own.flat_map(places).collect(), ..*self }
    }

    /// Without the padding of each element, if it holds the array `other` in wider ones, as WGSL must.
    pub fn unpadded(&self, other: &Self) -> Self {
        let [wide, narrow] = [self, other].map(|it| it.count() / it.length.max(1));
        if self.length != other.length || narrow >= wide {
            return self.clone();
        }
        let kept = self.cells.iter().filter(|cell| cell.number % wide < narrow);
        let cells = kept.map(|cell| Cell { number: cell.number / wide * narrow + cell.number % wide, ..*cell });
        Self { cells: cells.collect(), ..*self }
    }

    /// Fills it with `numbers`, over whatever filled it.
    pub fn give(&self, pass: &mut Pass, numbers: &[f32]) {
        let bindings = &mut Arc::make_mut(&mut pass.program).bindings;
        for &Cell { number, binding, offset, scalar } in &self.cells {
            if let (Resource::Uniforms { fills, .. }, Some(&number)) =
                (&mut bindings[binding].resource, numbers.get(number))
            {
                fills.push(Fill { offset, first: 0, count: 1, scalar, source: Source::Constant(number.into()) });
            }
        }
    }
}
