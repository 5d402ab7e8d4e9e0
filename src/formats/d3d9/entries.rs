//! Which functions of an HLSL file are compiled, and for which profiles.

use crate::diag::{Diagnostic, Result};
use crate::options::CompileRequest;
use crate::shader::d3d9::bytecode::Profile;
use crate::shader::hlsl::{Entry, Hlsl};

/// `-T fx_2_0` asks for the whole effect, which is also the default.
pub fn profile(name: Option<&str>) -> Result<Option<Profile>> {
    name.filter(|name| !name.eq_ignore_ascii_case("fx_2_0")).map(str::parse).transpose()
}

pub fn uses_techniques(hlsl: &Hlsl, request: &CompileRequest) -> bool {
    request.options.entry.is_none() && !hlsl.effect.techniques.is_empty()
}

/// The effect's own entries, in their order; or the one that `-E` names; or `main`; or else all that look like one.
pub fn entries(hlsl: &Hlsl, request: &CompileRequest) -> Result<Vec<Entry>> {
    let (asked, known) = (profile(request.options.profile.as_deref())?, hlsl.entry_points());
    if uses_techniques(hlsl, request) {
        let retargeted = |entry: &Entry| Entry {
            profile: asked.filter(|it| it.pixel == entry.profile.pixel).unwrap_or(entry.profile),
            ..entry.clone()
        };
        return Ok(hlsl.effect.programs.iter().map(retargeted).collect());
    }
    let entry = |name: &str| {
        let declared = hlsl.effect.programs.iter().find(|entry| entry.name == name);
        let usual = if known.contains(&(name, false)) { Profile::VS_2_0 } else { Profile::PS_2_0 };
        let arguments = declared.map(|declared| declared.arguments.clone()).unwrap_or_default();
        Entry { arguments, ..hlsl.entry(name, asked.or(declared.map(|declared| declared.profile)).unwrap_or(usual)) }
    };
    if let Some(name) = request.options.entry.as_deref().or(hlsl.has_function("main").then_some("main")) {
        return Ok(vec![entry(name)]);
    }
    let fitting = known.iter().filter(|(_, pixel)| asked.is_none_or(|asked| asked.pixel == *pixel));
    let entries: Vec<_> = fitting.map(|(name, _)| entry(name)).collect();
    if entries.is_empty() {
        let error =
            Diagnostic::error("there is no technique, no `main`, and no function with semantics on its results");
        return Err(error.code("X3501").help("name the entry point with -E"));
    }
    Ok(entries)
}
