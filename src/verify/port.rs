//! Gives a port the original's uniforms and textures, by name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Isolated;
use super::inputs::{are_semantics, locations};
use super::uniforms::{self, Uniform};
use crate::diag::{Diagnostic, Report};
use crate::params::Value;
use crate::render;
use crate::scene::{Source, Texture, View};
use crate::shader::meaning::stem;
use crate::shader::{Translated, without_owner, without_pass};

/// What follows a uniform's name in a translation that stores it as raw words.
const STORED_SUFFIX: &str = "_stored";

/// The entry that `name` means: spelt alike, or but for a block's name, a prefix, underscores and capitals.
fn matching<'a, T>(known: &'a BTreeMap<String, T>, name: &str) -> Option<(&'a String, &'a T)> {
    let only = |alike: &dyn Fn(&str) -> bool| {
        let mut found = known.iter().filter(|(other, _)| alike(other));
        found.next().filter(|_| found.next().is_none())
    };
    let ends = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|start| start.ends_with('.'));
    known
        .get_key_value(name)
        .or_else(|| only(&|other| ends(name, other) || ends(other, name)))
        .or_else(|| only(&|other| other.eq_ignore_ascii_case(name)))
        .or_else(|| only(&|other| stem(other) == stem(name)))
        .or_else(|| [without_pass(name), without_owner(name)].into_iter().find_map(|own| known.get_key_value(own)))
}

fn unmatched(what: &str, name: &str, known: impl Iterator<Item = impl AsRef<str>>) -> Diagnostic {
    let message = format!("the port's {what} `{name}` matches none of the original's, so it keeps its own value");
    Diagnostic { message, ..Diagnostic::unknown(what, name, known) }
}

/// Each of the port's `names` with the original's texture of that meaning. If each side has one left over, those two are
/// the same.
pub fn paired<'a>(
    original: &'a BTreeMap<String, Texture>,
    names: &'a [String],
    report: &mut Report,
) -> Vec<(&'a String, (&'a String, &'a Texture))> {
    let (found, lone): (Vec<_>, Vec<_>) =
        names.iter().map(|name| (name, matching(original, name))).partition(|(_, found)| found.is_some());
    let mut pairs: Vec<_> = found.into_iter().filter_map(|(name, found)| Some((name, found?))).collect();
    let left: Vec<_> = original.iter().filter(|(name, _)| pairs.iter().all(|(_, (taken, _))| taken != name)).collect();
    match (&lone[..], &left[..]) {
        ([(name, _)], [other]) => pairs.push((name, *other)),
        _ => lone.iter().for_each(|(name, _)| report.warn(unmatched("texture", name, original.keys()))),
    }
    pairs
}

/// The original's textures by the port's `names`.
pub fn textures(
    original: &BTreeMap<String, Texture>,
    names: &[String],
    report: &mut Report,
) -> BTreeMap<String, Texture> {
    paired(original, names, report).into_iter().map(|(name, (_, texture))| (name.clone(), texture.clone())).collect()
}

/// The uniforms of `original` that a translation keeps as the raw words called `name`, since WGSL has no such layout.
fn stored_parts(original: Option<&Translated>, name: &str) -> Vec<(String, Uniform)> {
    let Some((original, whole)) = original.zip(name.strip_suffix(STORED_SUFFIX)) else { return Vec::new() };
    let is_part = |name: &str| name.split(['.', '[']).next().is_some_and(|root| stem(root) == stem(whole));
    uniforms::of(original).into_iter().filter(|(name, _)| is_part(name)).collect()
}

/// Whether both sides take Direct3D 9's form of the camera's matrices, in which view space looks along +z.
fn has_d3d9_matrices(original: &Isolated, port: &Isolated) -> bool {
    let mut uniforms = original.programs.iter().flat_map(|it| &it.d3d9).flat_map(|it| &it.module.uniforms);
    let is_translation = |port: &Translated| {
        let inputs = [&port.stages.vertex, &port.stages.fragment].map(|stage| locations(stage, false));
        inputs.iter().any(|inputs| !inputs.is_empty() && are_semantics(inputs))
    };
    // WGSL has the same clip depth. For `mul(matrix, vector)`, a port by hand may well want the matrix untransposed.
    let in_wgsl = port.programs.first().filter(|port| port.wgsl.is_some());
    original.is_d3d9()
        && (port.is_d3d9() || in_wgsl.is_some_and(|port| is_translation(port) || !uniforms.any(|it| it.column_vectors)))
}

/// Gives the port's uniforms the numbers that the original's have in `view`.
pub fn match_uniforms(original: &Isolated, port: &mut Isolated, view: &View, report: &mut Report) {
    // Each with whether the scene fills it. A uniform's own name comes before that of a value that fills it.
    let mut known = BTreeMap::new();
    for (name, param) in original.values() {
        let numbers = (0..param.kind.components()).map(|index| original.scene.values[&param.name].component(index));
        known.insert(name, (numbers.collect::<Vec<_>>(), false));
    }
    let mut by_pass = BTreeMap::new();
    for call in render::draw_calls(&original.scene, view).iter().rev() {
        let uniforms = original.programs.get(call.index).into_iter().flat_map(uniforms::of);
        let own: BTreeMap<_, _> =
            uniforms.map(|(name, it)| (name, (it.read(call), it.is_from_scene(call.pass)))).collect();
        known.extend(own.clone());
        by_pass.insert(call.index, own);
    }

    let is_alike = has_d3d9_matrices(original, port);
    let has_signed_depth = original.programs.iter().any(|program| program.stages.preview.signed_depth);
    let (programs, mut given) = (Arc::clone(&port.programs), Vec::new());
    for (index, (pass, program)) in port.material_mut().passes.iter_mut().zip(&*programs).enumerate() {
        let (mut filled, theirs) = (Vec::new(), original.programs.get(index).map(uniforms::of).unwrap_or_default());
        for (name, uniform) in uniforms::of(program).into_iter().filter(|(name, _)| !name.starts_with("sl.")) {
            // Each language has its own form of the camera's matrices, but Cocos's names mean the same in all.
            let is_shared =
                name.starts_with("cc_") && !(has_signed_depth && (name.contains("Proj") || name == "cc_nearFar"));
            let is_alike = is_alike && !name.starts_with("sl_") || is_shared;
            let found = by_pass
                .get(&index)
                .and_then(|own| own.get_key_value(&name))
                .or_else(|| matching(&known, &name))
                .filter(|(_, (_, from_scene))| is_alike || !(*from_scene && uniform.is_from_scene(pass)));
            let parts = stored_parts(original.programs.get(index), &name);
            match found {
                Some((name, (numbers, _))) => {
                    filled.push((theirs.get(name).map_or(uniform.clone(), |theirs| uniform.unpadded(theirs)), numbers));
                }
                None if parts.is_empty() => continue,
                None => {
                    let start = parts.iter().filter_map(|(_, part)| part.start()).min().unwrap_or(0);
                    for (name, part) in parts {
                        filled.extend(known.get(&name).map(|(numbers, _)| (part.within(&uniform, start), numbers)));
                    }
                }
            }
            given.extend(uniform.sources(pass).into_iter().filter_map(|source| match source {
                Source::Value(value) | Source::Squared(value) => Some(value.clone()),
                Source::Input(_) | Source::Frame(_) | Source::Constant(_) => None,
            }));
        }
        filled.into_iter().for_each(|(uniform, numbers)| uniform.give(pass, numbers));
    }
    for (name, param) in port.values().into_iter().filter(|(name, _)| !given.contains(name)) {
        match matching(&known, &name) {
            Some((_, (numbers, _))) => _ = port.scene.values.insert(param.name, Value::Floats(numbers.clone())),
            // A WFX effect has a value for every state, whether it uses it or not.
            None if programs.is_empty() => {}
            None => report.warn(unmatched(
                "uniform",
                &name,
                known.keys().filter(|name| !name.starts_with("sl_") && !name.starts_with("sl.")),
            )),
        }
    }
}
