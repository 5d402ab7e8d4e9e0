//! The branches of a shader that no drawing has run.
//!
//! Each arm of an `if` or a `switch` sets a bit. An invocation gathers its bits, and adds them to the log as it ends.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use naga::{
    AddressSpace, Arena, ArraySize, AtomicFunction, BinaryOperator, Block, Expression, GlobalVariable, Handle, Literal,
    Module, ResourceBinding, Scalar, ShaderStage, Span, Statement, StorageAccess, TypeInner,
};
use wgpu::ShaderStages;

use super::log::Log;
use super::source_map::SourceMap;
use super::step::Line;
use super::{Alteration, free_binding, rewritten};
use crate::diag::Result;
use crate::render::Renderer;
use crate::scene::{Binding, EntryPoint, Material, Program, Resource, Scene, View};
use crate::shader::ir::{Builder, add_type, blocks_mut, functions, functions_mut, rewrite, statements};
use crate::shader::{SourceFile, Translated, with_deep_stack};

/// The file and the byte of an `if` or a `switch`, and how many come before it at that place, as in a macro. It is the
/// same in every program of one source.
type Fork = (PathBuf, Option<usize>, usize);

struct Arm {
    /// With its number there.
    key: (Fork, usize),
    /// Where it starts, unless it does nothing of the author's.
    start: Option<(Arc<SourceFile>, Option<usize>)>,
}

/// A stage that sets bits.
struct Marked {
    plain: EntryPoint,
    binding: u32,
    entry: EntryPoint,
    arms: std::ops::Range<usize>,
}

/// Gathers the branches that run, over any number of scenes.
pub struct Reach {
    renderer: Renderer,
    log: Log,
    marked: Vec<Marked>,
    /// By their bits.
    arms: Vec<Arm>,
    drawn: BTreeSet<Fork>,
    ran: BTreeSet<(Fork, usize)>,
    /// Those of them that only the last drawing ran.
    latest: Vec<(Fork, usize)>,
}

/// The number of its `if` and `switch` statements.
pub fn fork_count(entry: &EntryPoint) -> usize {
    let is_fork = |(it, _): &(&Statement, _)| matches!(it, Statement::If { .. } | Statement::Switch { .. });
    let module = entry.module();
    functions(&module).map(|function| statements(&function.body).into_iter().filter(is_fork).count()).sum()
}

impl Reach {
    pub fn new(renderer: &Renderer) -> Self {
        let log = Log::new(renderer.gpu());
        let (marked, arms, drawn, ran, latest) = Default::default();
        Self { renderer: renderer.with_storage(&log.buffer), log, marked, arms, drawn, ran, latest }
    }

    /// Whether the device can tell of a vertex stage's.
    pub fn takes_vertices(&self) -> bool {
        self.log.takes_vertices()
    }

    /// Draws a scene that has a branch left to run; or if it is `only_for_new_code`, one that no other has had. Returns
    /// whether that ran one more.
    pub fn draw(
        &mut self,
        (scene, programs): (&Scene, &[Translated]),
        alteration: Alteration,
        view: &View,
        only_for_new_code: bool,
    ) -> Result<bool> {
        let (mut scene, mut own) = (scene.clone(), Vec::new());
        self.latest.clear();
        let materials = Arc::make_mut(&mut scene.graph).materials.iter_mut();
        for material in materials.filter(|material| material.name == Material::USER && !material.is_buffer) {
            for (number, pass) in material.passes.iter_mut().enumerate() {
                let Program { label, mut vertex, mut fragment, mut bindings, .. } = (*pass.program).clone();
                let (binding, mut stages) = (free_binding(&pass.program), ShaderStages::FRAGMENT);
                let mut entries = vec![(ShaderStage::Fragment, &mut fragment)];
                if self.takes_vertices() {
                    stages |= ShaderStages::VERTEX;
                    entries.push((ShaderStage::Vertex, &mut vertex));
                }
                for (stage, entry) in entries {
                    let marked = self.marked((stage, entry), (number, programs), alteration, binding)?;
                    own.extend(marked.arms.clone());
                    *entry = marked.entry.clone();
                }
                bindings.push(Binding { group: 0, binding, stages, resource: Resource::Storage });
                pass.program = Program::new(label, vertex, fragment, bindings).into();
            }
        }
        let is_open = |Arm { key, start }: &Arm| {
            start.is_some() && !self.ran.contains(key) && !(only_for_new_code && self.drawn.contains(&key.0))
        };
        if !own.iter().any(|&bit| is_open(&self.arms[bit])) {
            return Ok(false);
        }
        let count = self.arms.len().div_ceil(32);
        self.log.clear_words(count);
        self.renderer.draw(&scene, &View { samples: 1, ..*view })?;
        let (words, mut has_gained) = (self.log.words(count)?, false);
        for bit in own {
            let Arm { key, start } = &self.arms[bit];
            self.drawn.insert(key.0.clone());
            if words[bit / 32] >> (bit % 32) & 1 == 1 && self.ran.insert(key.clone()) {
                self.latest.push(key.clone());
                has_gained |= start.is_some();
            }
        }
        Ok(has_gained)
    }

    /// Takes back what the last drawing added.
    pub fn undo(&mut self) {
        self.latest.drain(..).for_each(|key| _ = self.ran.remove(&key));
    }

    fn marked(
        &mut self,
        (stage, plain): (ShaderStage, &EntryPoint),
        pass: (usize, &[Translated]),
        alteration: Alteration,
        binding: u32,
    ) -> Result<&Marked> {
        if let Some(at) = self.marked.iter().position(|known| known.plain == *plain && known.binding == binding) {
            return Ok(&self.marked[at]);
        }
        let (first, arms) = (self.arms.len(), &mut self.arms);
        let entry = match fork_count(plain) {
            0 => plain.clone(),
            _ => with_deep_stack(|| {
                rewritten((stage, plain), pass, alteration, |module, map| {
                    mark(module, map, binding, arms);
                    Ok(())
                })
            })?,
        };
        self.marked.push(Marked { plain: plain.clone(), binding, entry, arms: first..self.arms.len() });
        Ok(&self.marked[self.marked.len() - 1])
    }

    /// The lines of the arms that never ran, though their test did. What lies within those is left out.
    pub fn unreached(&self) -> Vec<Line> {
        let tested = BTreeSet::from_iter(self.ran.iter().map(|(fork, _)| fork));
        let missed = self.arms.iter().filter(|arm| tested.contains(&arm.key.0) && !self.ran.contains(&arm.key));
        let starts = missed.flat_map(|arm| &arm.start).map(|(file, offset)| ((&file.path, *offset), file));
        let lines = BTreeMap::from_iter(starts).into_iter().map(|((_, offset), file)| Line::at(file, offset));
        let mut lines = Vec::from_iter(lines);
        lines.dedup_by(|a, b| (&a.file.path, a.number) == (&b.file.path, b.number));
        lines
    }
}

/// Has the module's arms set their bits, in the buffer at `binding`.
fn mark(module: &mut Module, map: &SourceMap, binding: u32, arms: &mut Vec<Arm>) {
    let word = add_type(module, None, TypeInner::Scalar(Scalar::U32));
    let atomic = add_type(module, None, TypeInner::Atomic(Scalar::U32));
    let ty = add_type(module, None, TypeInner::Array { base: atomic, size: ArraySize::Dynamic, stride: 4 });
    let mut globals = module.global_variables.take();
    let mut variable = |name: &str, ty, space, binding| {
        let (name, memory_decorations) = (Some(name.into()), naga::MemoryDecorations::empty());
        globals.append(GlobalVariable { name, space, binding, ty, init: None, memory_decorations }, Span::UNDEFINED)
    };
    let stored = AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE };
    let log = variable("sl_log", ty, stored, Some(ResourceBinding { group: 0, binding }));
    let mut new_word = || variable("sl_arms", word, AddressSpace::Private, None);
    let mut marker = Marker { map, arms, new_word: &mut new_word, words: BTreeMap::new(), seen: BTreeMap::new() };
    let entry = module.functions.len();
    for (index, function) in functions_mut(module).enumerate() {
        if index == entry || !map.is_ours(function) {
            marker.block(&mut function.expressions, &mut function.body, false);
        }
    }
    let words = marker.words;
    module.global_variables = globals;

    let gather = |code: &mut Builder| {
        for (&index, &word) in &words {
            let (value, base) = (code.load(word), code.value(Expression::GlobalVariable(log)));
            let pointer = code.member(base, index as u32);
            code.push(Statement::Atomic { pointer, fun: AtomicFunction::InclusiveOr, value, result: None });
        }
    };
    for (index, function) in functions_mut(module).enumerate() {
        rewrite(&mut function.body, &mut |statement| {
            if matches!(statement, Statement::Kill) || index == entry && matches!(statement, Statement::Return { .. }) {
                let mut code = Builder::new(&mut function.expressions);
                gather(&mut code);
                code.push(std::mem::replace(statement, Statement::Break));
                *statement = Statement::Block(code.finish());
            }
        });
    }
}

struct Marker<'a> {
    map: &'a SourceMap,
    arms: &'a mut Vec<Arm>,
    new_word: &'a mut dyn FnMut() -> Handle<GlobalVariable>,
    /// The variables that hold an invocation's bits, by their place in the log.
    words: BTreeMap<usize, Handle<GlobalVariable>>,
    /// The forks so far at each place.
    seen: BTreeMap<(PathBuf, Option<usize>), usize>,
}

impl Marker<'_> {
    /// The first fork of a loop's body may be the loop's own test.
    fn block(&mut self, expressions: &mut Arena<Expression>, block: &mut Block, mut is_loop: bool) {
        for (statement, span) in block.span_iter_mut() {
            let span = span.map_or(Span::UNDEFINED, |span| *span);
            let origin = match *statement {
                Statement::If { condition: test, .. } | Statement::Switch { selector: test, .. }
                    if !matches!(expressions[test], Expression::Literal(_)) =>
                {
                    self.map.origin(span).or(self.map.origin(expressions.get_span(test)))
                }
                _ => None,
            };
            let fork = origin.map(|(file, offset)| {
                let count = self.seen.entry((file.path.clone(), *offset)).or_default();
                (file.path.clone(), *offset, std::mem::replace(count, *count + 1))
            });
            let has_body = matches!(statement, Statement::Loop { .. });
            let is_first = is_loop && matches!(statement, Statement::If { .. });
            is_loop &= matches!(statement, Statement::Emit(_) | Statement::Call { .. });
            let falls_through = match statement {
                Statement::Switch { cases, .. } => Vec::from_iter(cases.iter().map(|case| case.fall_through)),
                _ => Vec::new(),
            };
            let mut inner = blocks_mut(statement);
            let is_exit = |arm: &Block| matches!(arm[..], [Statement::Break]);
            let is_test = is_first && inner.iter().any(|it| is_exit(it)) && inner.iter().any(|it| it.is_empty());
            for (number, arm) in inner.iter_mut().enumerate() {
                let start = match is_test {
                    true => origin.filter(|_| !is_exit(arm)),
                    false if !falls_through.is_empty() && is_exit(arm) => None,
                    false => self.start(expressions, arm).and_then(|span| self.map.origin(span).or(origin)),
                };
                let start = start.cloned();
                self.block(expressions, arm, has_body && number == 0);
                if let Some(fork) = fork.clone().filter(|_| falls_through.get(number) != Some(&true)) {
                    self.set_bit(expressions, arm, Arm { key: (fork, number), start });
                }
            }
        }
    }

    /// The span of an arm's first statement. The side of a `&&` or a `||` that only gives its result has none.
    fn start(&self, expressions: &Arena<Expression>, arm: &Block) -> Option<Span> {
        arm.span_iter().find_map(|(statement, span)| match statement {
            Statement::Emit(_) => None,
            Statement::Block(inner) => self.start(expressions, inner),
            &Statement::Store { value, .. } if matches!(expressions[value], Expression::Literal(Literal::Bool(_))) => {
                None
            }
            _ => Some(*span),
        })
    }

    fn set_bit(&mut self, expressions: &mut Arena<Expression>, block: &mut Block, arm: Arm) {
        let (bit, mut code) = (self.arms.len(), Builder::new(expressions));
        let word = *self.words.entry(bit / 32).or_insert_with(&mut self.new_word);
        let (before, mask) = (code.load(word), code.u32(1 << (bit % 32)));
        let after = code.binary(before, BinaryOperator::InclusiveOr, mask);
        code.store(word, after);
        code.prepend_to(block);
        self.arms.push(arm);
    }
}
