//! Writes a valid module as WGSL that reads like source.
//!
//! Each function becomes a tree ([`lower`]), loses its temporaries ([`inline`]), gets its declarations ([`declare`])
//! and its `for` loops ([`loops`]), has its [`locals`] named, and is printed. No step changes what is computed, or
//! rounds differently.

mod declare;
mod expressions;
mod inline;
mod inverse;
mod locals;
mod loops;
mod lower;
mod names;
mod print;
mod tree;

use std::fmt::Write;
use std::mem::take;

use ahash::HashSet;
use naga::common::wgsl::{ToWgsl, TryToWgsl, address_space_str};
use naga::proc::Layouter;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{AddressSpace, Binding, BuiltIn, GlobalVariable, Handle, Interpolation, Module, Sampling, TypeInner};

use self::expressions::{Constants, Expressions, Lowered};
use self::lower::Lower;
use self::names::Names;
use self::print::Printer;
use self::tree::{Effects, Operation};

/// A function's head that is longer has a line for each parameter.
const MAX_HEAD: usize = 100;

/// The bytes at which functions and statements are written, each with a byte of it in the text that naga read.
pub type Marks = Vec<(usize, usize)>;

/// How many declarations of each kind a module has.
#[derive(Clone, Copy)]
pub struct Counts {
    pub types: usize,
    pub globals: usize,
    pub constants: usize,
    pub functions: usize,
}

/// What is known of a module's source, beyond what its IR holds.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// Functions are written in the order of this.
    pub rank: &'a dyn Fn(naga::Span) -> (usize, usize),
    /// Whether a swizzle is spelt with `rgba`.
    pub is_rgba: &'a dyn Fn(naga::Span) -> bool,
    /// Those that the module had once each entry point was linked into it.
    pub counts: &'a [Counts],
}

impl Sources<'_> {
    pub const UNKNOWN: Self = Self { rank: &|_| (0, 0), is_rgba: &|_| false, counts: &[] };
}

/// The error names something that WGSL cannot say.
pub fn write(module: &Module, info: &ModuleInfo, sources: Sources) -> Result<(String, Marks), String> {
    let (names, rank) = (Names::new(module, sources), sources.rank);
    let is_private_pointer = |ty: &naga::Type| ty.inner.pointer_space() == Some(AddressSpace::Private);
    let can_adopt = !module.types.iter().any(|(_, ty)| is_private_pointer(ty));
    let is_entry_points_own = |&(handle, variable): &(Handle<GlobalVariable>, &GlobalVariable)| {
        can_adopt
            && !names.aliases.contains_key(&handle)
            && variable.space == AddressSpace::Private
            && module.functions.iter().all(|(function, _)| info[function][handle].is_empty())
    };
    let adopted: Vec<_> =
        module.global_variables.iter().filter(is_entry_points_own).map(|(handle, _)| handle).collect();
    let mut writer = Writer {
        names: &names,
        info,
        adopted,
        effects: Vec::new(),
        inverses: [false; 3],
        text: String::new(),
        marks: Marks::new(),
    };
    // GLSL and HLSL allow derivatives in any branch. WGSL does only with this.
    writer.item("diagnostic(off, derivative_uniformity);");
    writer.structures()?;
    writer.globals()?;
    let (declarations, mut functions) = (take(&mut writer.text), Vec::new());
    for (handle, function) in module.functions.iter() {
        writer.mark(module.functions.get_span(handle));
        writer.function(format!("fn {}", names.functions[handle.index()]), function, &info[handle])?;
        functions.push((rank(module.functions.get_span(handle)), take(&mut writer.text), take(&mut writer.marks)));
    }
    functions.sort_by_key(|(rank, ..)| *rank);
    writer.text = declarations;
    for (_, text, marks) in functions {
        writer.add(&text, marks);
    }
    for (index, entry) in module.entry_points.iter().enumerate() {
        let [x, y, z] = entry.workgroup_size;
        let stage = match entry.stage {
            naga::ShaderStage::Vertex => "@vertex".into(),
            naga::ShaderStage::Fragment => "@fragment".into(),
            naga::ShaderStage::Compute => format!("@compute @workgroup_size({x}, {y}, {z})"),
            other => return Err(format!("WGSL has no {other:?} stage")),
        };
        // An entry point has no span. The `return` that GLSL's gets is at the name of `main`.
        writer.mark(entry.function.body.span_iter().last().map(|(_, span)| *span).unwrap_or_default());
        writer.function(format!("{stage}\nfn {}", entry.name), &entry.function, info.get_entry_point(index))?;
    }
    for (index, is_called) in writer.inverses.into_iter().enumerate() {
        if is_called {
            writer.item(&format!("fn {}{}", names.inverses[index], inverse::INVERSES[index]));
        }
    }
    writer.text.pop();
    Ok((writer.text, writer.marks))
}

struct Writer<'a> {
    names: &'a Names<'a>,
    info: &'a ModuleInfo,
    /// The private variables that only entry points use. They become locals.
    adopted: Vec<Handle<GlobalVariable>>,
    /// Those of each function so far.
    effects: Vec<Effects>,
    /// Which of [`inverse::INVERSES`] are called.
    inverses: [bool; 3],
    text: String,
    marks: Marks,
}

impl Writer<'_> {
    /// Adds declarations, and a blank line after them.
    fn item(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.extend([text, "\n\n"]);
        }
    }

    fn add(&mut self, text: &str, marks: Marks) {
        self.marks.extend(marks.into_iter().map(|(at, origin)| (self.text.len() + at, origin)));
        self.text += text;
    }

    fn mark(&mut self, span: naga::Span) {
        self.marks.extend(span.to_range().map(|bytes| (self.text.len(), bytes.start)));
    }

    fn structures(&mut self) -> Lowered<()> {
        let (module, mut layouter) = (self.names.module, Layouter::default());
        layouter.update(module.to_ctx()).map_err(|error| error.to_string())?;
        // Offsets matter in the types of buffers, and sizes too in the types within those.
        let bound = module.global_variables.iter().filter(|(_, variable)| variable.binding.is_some());
        let (buffers, mut inner): (HashSet<_>, _) =
            (bound.map(|(_, variable)| variable.ty).collect(), HashSet::default());
        for (handle, ty) in module.types.iter().rev() {
            match &ty.inner {
                _ if !buffers.contains(&handle) && !inner.contains(&handle) => {}
                TypeInner::Array { base, .. } => _ = inner.insert(*base),
                TypeInner::Struct { members, .. } => inner.extend(members.iter().map(|member| member.ty)),
                _ => {}
            }
        }
        for (handle, ty) in module.types.iter() {
            let (TypeInner::Struct { members, span }, Some(name)) = (&ty.inner, self.names.structures.get(&handle))
            else {
                continue;
            };
            let mut text = format!("struct {name} {{\n");
            for (index, member) in members.iter().enumerate() {
                let (next, alignment, matters) = match members.get(index + 1) {
                    Some(next) => (next.offset, layouter[next.ty].alignment, buffers.contains(&handle)),
                    None => (*span, layouter[handle].alignment, false),
                };
                let is_padded = next > alignment.round_up(member.offset + layouter[member.ty].size);
                text += "    ";
                if is_padded && (matters || inner.contains(&handle)) {
                    _ = write!(text, "@size({}) ", next - member.offset);
                }
                let (name, ty) = (Names::member(members, index), self.names.ty(member.ty));
                _ = writeln!(text, "{}{name}: {ty},", attributes(&member.binding)?);
            }
            self.item(&(text + "}"));
        }
        Ok(())
    }

    fn globals(&mut self) -> Lowered<()> {
        let (names, mut constants) = (self.names, Constants(self.names, self.info));
        let mut line = |head: String, name: &str, ty, initial: Option<_>| -> Lowered<String> {
            let value = initial.map(|initial| constants.operand(initial)).transpose()?;
            let value = value.map(|value| format!(" = {}", Printer::constant(&value))).unwrap_or_default();
            Ok(format!("{head} {name}: {}{value};", names.ty(ty)))
        };
        let (mut fixed, mut bound, mut private) = (Vec::new(), Vec::new(), Vec::new());
        for ((_, constant), name) in names.module.constants.iter().zip(&names.constants) {
            fixed.push(line("const".into(), name, constant.ty, Some(constant.init))?);
        }
        for ((_, setting), name) in names.module.overrides.iter().zip(&names.overrides) {
            let head = setting.id.map_or("override".into(), |id| format!("@id({id}) override"));
            fixed.push(line(head, name, setting.ty, setting.init)?);
        }
        for ((handle, variable), name) in names.module.global_variables.iter().zip(&names.globals) {
            let head = match address_space_str(variable.space) {
                (Some(space), Some(access)) => format!("var<{space}, {access}>"),
                (Some(space), None) => format!("var<{space}>"),
                (None, _) => "var".into(),
            };
            if let Some(naga::ResourceBinding { group, binding }) = variable.binding {
                bound.push(line(format!("@group({group}) @binding({binding}) {head}"), name, variable.ty, None)?);
            } else if !self.adopted.contains(&handle) && !names.aliases.contains_key(&handle) {
                private.push(line(head, name, variable.ty, variable.init)?);
            }
        }
        for lines in [fixed, bound, private] {
            self.item(&lines.join("\n"));
        }
        Ok(())
    }

    fn function(&mut self, start: String, source: &naga::Function, info: &FunctionInfo) -> Lowered<()> {
        let lower = Lower::new(self.names, source, info, &self.effects);
        let mut function = lower.function(&self.adopted, &mut Constants(self.names, self.info))?;
        inline::inline(&mut function);
        declare::declare(&mut function);
        loops::restore_loops(&mut function);
        locals::name_locals(&mut function, self.names);
        self.effects.push(function.effects());
        function.visit_expressions(&mut |expr| {
            if let Operation::Call(name, Effects { user: true, .. }) = &expr.operation
                && let Some(index) = self.names.inverses.iter().position(|inverse| inverse == name)
            {
                self.inverses[index] = true;
            }
        });

        let (names, body, marks) = Printer::function(&function, source.arguments.len());
        let mut parameters = Vec::new();
        for (parameter, name) in source.arguments.iter().zip(names) {
            parameters.push(format!("{}{name}: {}", attributes(&parameter.binding)?, self.names.ty(parameter.ty)));
        }
        let result = match &source.result {
            Some(result) => format!(" -> {}{}", attributes(&result.binding)?, self.names.ty(result.ty)),
            None => String::new(),
        };
        let mut list = parameters.join(", ");
        if start.len() + list.len() + result.len() > MAX_HEAD && !list.is_empty() {
            list = format!("\n    {},\n", parameters.join(",\n    "));
        }
        _ = write!(self.text, "{start}({list}){result}");
        self.add(&(body + "\n\n"), marks);
        Ok(())
    }
}

/// Each with a space after it.
fn attributes(binding: &Option<Binding>) -> Lowered<String> {
    Ok(match *binding {
        None => String::new(),
        Some(Binding::BuiltIn(BuiltIn::Position { invariant: true })) => "@builtin(position) @invariant ".into(),
        Some(Binding::BuiltIn(built_in)) => {
            format!("@builtin({}) ", built_in.try_to_wgsl().ok_or_else(|| format!("WGSL has no {built_in:?}"))?)
        }
        Some(Binding::Location { location, interpolation, sampling, .. }) => {
            let how = match (interpolation.unwrap_or(Interpolation::Perspective), sampling) {
                (Interpolation::Perspective, None | Some(Sampling::Center)) => String::new(),
                (kind, None | Some(Sampling::Center)) => format!("@interpolate({}) ", kind.to_wgsl()),
                (kind, Some(sampling)) => format!("@interpolate({}, {}) ", kind.to_wgsl(), sampling.to_wgsl()),
            };
            format!("@location({location}) {how}")
        }
    })
}
