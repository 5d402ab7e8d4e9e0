//! Several stages as one module of WGSL, as `translate` writes it.

use naga::{Module, ShaderStage, Span};

use super::comments::with_comments;
use super::link::Linker;
use super::{Origins, Translated, passes, validate, wgsl, with_deep_stack};
use crate::diag::{Diagnostic, Result};

/// Stages of translated programs, each given with the number of its pass, as one module of WGSL with their comments.
pub fn merge(stages: Vec<(&Translated, ShaderStage, usize)>, is_multi_pass: bool) -> Result<String> {
    merge_changed(stages, is_multi_pass, |_, _| {})
}

/// The same, after `change` has had each stage alone in a module, with its index among `stages`.
pub fn merge_changed(
    stages: Vec<(&Translated, ShaderStage, usize)>,
    is_multi_pass: bool,
    change: impl Fn(usize, &mut Module) + Sync,
) -> Result<String> {
    let (mut linker, mut origins, mut roots, mut included) =
        (Linker::default(), Origins::new(), Vec::new(), Vec::new());
    let failed = |(_, message)| Diagnostic::error(message);
    with_deep_stack(|| {
        // What each front end read, after the byte at which its spans start.
        let mut texts = Vec::new();
        for (index, (program, stage, pass)) in stages.into_iter().enumerate() {
            let (mut module, own) = program.source_ir(stage).map_err(failed)?;
            module.entry_points = vec![module.entry_points.swap_remove(program.entry_point(stage).index)];
            if program.listing(stage).is_none() {
                naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
            }
            change(index, &mut module);
            linker.add(module, pass);
            texts.push((linker.start, program.front_end_text(stage)));
            origins.push((linker.start, None));
            origins.extend(own.into_iter().map(|(start, origin)| (linker.start + start, origin)));
            linker.start = linker.end.max(origins.last().map_or(0, |(start, _)| *start)) + 1;
            roots.extend(program.root(stage));
            included.extend(program.listing(stage).iter().flat_map(|listing| listing.sources.values().cloned()));
        }
        let origin = |byte: usize| origins[..origins.partition_point(|(start, _)| *start <= byte)].last()?.1.clone();
        // Functions stand as in their files. Ours come first, and then those of includes.
        let files: Vec<_> = included.iter().chain(&roots).map(|file| &file.path).collect();
        let rank = |span: Span| match span.to_range().and_then(|bytes| origin(bytes.start)) {
            Some((file, byte)) => {
                (files.iter().rposition(|path| **path == file.path).map_or(1, |at| at + 2), byte.unwrap_or(0))
            }
            None => (0, 0),
        };
        // Passes that redraw a surface must reach the same depths.
        if is_multi_pass {
            passes::invariant_position(&mut linker.module);
        }
        let is_rgba = |span: Span| {
            let spelt = span.to_range().and_then(|bytes| {
                let (start, text) = texts.iter().rfind(|(start, _)| *start <= bytes.start)?;
                text.get(bytes.start - start..bytes.end - start)
            });
            // The lanes that GLSL stores to have the span of the whole assignment.
            let swizzle = spelt.and_then(|spelt| spelt.split(" = ").next()?.rsplit_once('.'));
            swizzle.is_some_and(|(_, letters)| letters.chars().all(|letter| "rgba".contains(letter)))
        };
        let sources = wgsl::Sources { rank: &rank, is_rgba: &is_rgba, counts: &linker.counts };
        let (text, marks) = wgsl::marked_text(&linker.module, sources).map_err(failed)?;
        validate::parse_module(&text).map_err(failed)?;
        let origins = marks.into_iter().map(|(at, byte)| (at, origin(byte))).collect();
        Ok(with_comments(&text, &origins, &roots, &included))
    })
}
