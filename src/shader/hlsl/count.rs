//! An entry point as Direct3D 9 instructions, with what fxc would say of it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::ast::Var;
use super::lower::Evaluator;
use super::translate::{Accepted, Program, lower};
use super::{Entry, Hlsl};
use crate::diag::{Diagnostic, Result, Severity};
use crate::shader::d3d9::bytecode::{Profile, Shader, Type};
use crate::shader::d3d9::compile::{Attribute, CodegenOptions, Declared, Parsed, Problem};
use crate::shader::d3d9::{Counted, Module};
use crate::shader::token::{Position, Token};
use crate::shader::with_deep_stack;

impl Hlsl {
    /// Compiles an entry point. Shader Model 1 is counted as Shader Model 2.
    pub fn count(self: &Arc<Self>, entry: &Entry) -> Result<Counted> {
        with_deep_stack(|| self.count_with_types(entry, false)).map(|(counted, _)| counted)
    }

    /// The WGSL that an entry point is compiled from. It is far quicker to make than the instructions.
    pub(super) fn lowered(self: &Arc<Self>, entry: &Entry) -> Result<String> {
        let program = [Program::Source(Arc::clone(self), entry.clone())];
        Ok(lower(&program, &Module::default, false, &|module, stages| module.bare(&stages[0]), &|_| Ok(()))?
            .linked
            .text)
    }

    /// Also gives the type of each expression, if asked to.
    pub(super) fn count_with_types(
        self: &Arc<Self>,
        entry: &Entry,
        with_types: bool,
    ) -> Result<(Counted, HashMap<Range<usize>, Type>)> {
        let profile = if entry.profile.major == 1 {
            Profile { pixel: entry.profile.pixel, ..Profile::PS_2_0 }
        } else {
            entry.profile
        };
        let raised = Entry { profile, ..entry.clone() };
        let Accepted { module, stages, linked, parsed, warnings, types } = lower(
            &[Program::Source(Arc::clone(self), raised)],
            &Module::default,
            with_types,
            &|module, stages| module.bare(&stages[0]),
            &Parsed::new,
        )?;
        let position = |offset| {
            linked.position(offset).filter(|_| offset < linked.text.len()).unwrap_or(self.unit.tokens[entry.at].site)
        };
        let locate = |offset, problem: Diagnostic| problem.at(self.sources.place(position(offset)));
        let diagnose = |Problem { code, message, offset }| {
            let problem = locate(offset, Diagnostic::error(message).code(code));
            if matches!(code, "X3500" | "X3548") {
                problem.help("`slicelight fit` rewrites this as a row of `if`s")
            } else {
                problem
            }
        };
        let parameters =
            self.unit.functions.iter().filter(|it| it.result.name == entry.name).flat_map(|it| &it.parameters);
        let declare = |var: &Var| {
            let variable = self.effect.variable(var.name);
            let ty =
                variable.map(|it| &it.ty).or(module.uniforms.iter().find(|it| it.name == var.name).map(|it| &it.ty));
            let pin = Evaluator(&self.unit)
                .register(var, 'c', profile)
                .zip(ty)
                .map(|(first, ty)| first..first + ty.registers());
            Declared {
                name: var.name,
                pin,
                integer_pin: Evaluator(&self.unit).register(var, 'i', profile),
                default: variable.map(|variable| variable.default.clone()).unwrap_or_default(),
            }
        };
        let declared: Vec<_> = self.unit.globals.iter().chain(parameters).map(declare).collect();
        let attributes = self.attributes();
        let attribute = |offset| attributes.get(&position(offset)).copied();
        let compile = |strict, preshader| {
            let options = CodegenOptions { strict, preshader, attribute: &attribute };
            parsed.compile(&module, &stages[0], &declared, options).map_err(diagnose)
        };
        let is_over = |shader: &Shader| shader.excesses().iter().any(|excess| excess.code.is_some());

        let mut preshader =
            !self.options.no_preshaders && self.effect.programs.iter().any(|program| program.at == entry.at);
        let (mut shader, mut problems) = compile(self.options.strict, preshader)?;
        let (mut advice, mut merged_constants, limit) = (Vec::new(), None, profile.constants());
        let constants = shader.budget().constants;
        if constants > limit && profile.pixel && shader.preshader.is_some() {
            let without = compile(self.options.strict, false)?;
            if without.0.budget().constants < constants && without.0.excesses().iter().all(|it| it.of_constants) {
                let message = format!(
                    "`{}` is counted without a preshader, whose results would bring it to about {constants} constant registers",
                    entry.name
                );
                advice.push(Diagnostic::error(message).help("pass /Op to fxc"));
                ((shader, problems), preshader) = (without, false);
            }
        }
        if shader.budget().constants > limit && profile.pixel && !self.options.strict {
            let (written, _) = compile(true, preshader)?;
            if !is_over(&written) {
                let (apart, merged) = (written.budget().constants, shader.budget().constants);
                let message = format!(
                    "`{}` fits in {apart} constant registers as it is written, but current fxc merges its sums and then needs {merged}",
                    entry.name
                );
                advice.push(
                    Diagnostic::error(message)
                        .help("declare the variable that is counted down as `precise float`, or pass /Gis"),
                );
                (shader, merged_constants) = (written, Some(merged));
            }
        }
        if profile != entry.profile {
            advice.push(Diagnostic::error(format!(
                "`{}` is counted as {profile}; the limits of {} are not checked",
                entry.name, entry.profile
            )));
        }

        let mut counted = Counted { merged_constants, ..Counted::new(&entry.name, shader, false) };
        problems.dedup();
        counted.problems.extend(problems.into_iter().take(100).map(diagnose));
        counted.add_excesses(locate);
        let softened = warnings.into_iter().chain(advice.into_iter().map(|advice| locate(usize::MAX, advice)));
        counted.problems.extend(softened.map(|it| Diagnostic {
            severity: if it.code == Some("X3025") { Severity::Error } else { Severity::Warning },
            ..it
        }));
        let mut seen = std::collections::HashSet::new();
        counted.problems.retain(|problem| seen.insert(problem.to_string()));
        let mut files = vec![super::START.file];
        for origin in counted.shader.instructions.iter().map(|instruction| instruction.origin) {
            counted.places.entry(origin).or_insert_with(|| self.sources.place(position(origin)));
            files.push(position(origin).file);
        }
        files.sort_unstable();
        files.dedup();
        counted.sources = files.into_iter().map(|file| self.sources.source(file)).collect();
        Ok((counted, types))
    }

    /// The attributes of statements, by where each statement starts.
    fn attributes(&self) -> HashMap<Position, Attribute> {
        let attribute = |tokens: &[Token]| {
            if !tokens[0].is("[") {
                return tokens[0].is("discard").then_some((tokens[0].site, Attribute::Discard));
            }
            let names = [
                ("unroll", Attribute::Unroll),
                ("loop", Attribute::Loop),
                ("branch", Attribute::Branch),
                ("flatten", Attribute::Flatten),
            ];
            let (_, attribute) = names.into_iter().find(|(name, _)| tokens[1].str().eq_ignore_ascii_case(name))?;
            Some((tokens[0].site, attribute))
        };
        self.unit.tokens.windows(2).filter_map(attribute).collect()
    }
}
