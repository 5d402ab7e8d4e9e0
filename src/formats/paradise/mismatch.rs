//! Where a user's shader and a technique disagree.

use std::collections::BTreeSet;

use super::bind::{external, sampler_for, sampler_named};
use super::file::Scope;
use super::neutral::PAINT;
use super::shading::{REFLECTION, Shading};
use crate::asset::shader_material::{ShaderMaterial, Slot};
use crate::diag::{Diagnostic, Severity, suggestion};
use crate::scene::Resource;

/// Errors for what a user's shader reads but the technique lacks, and warnings for the reverse.
pub fn mismatches(shading: &Shading, shader: &ShaderMaterial) -> Vec<Diagnostic> {
    let (mut problems, title) = (Vec::new(), &shading.name);
    let warning = |message: String| Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) };
    let lacks = |what: &str, name: &str, known: Vec<&str>| {
        let error = Diagnostic::error(format!("the shader reads the {what} `{name}`, which {title} does not have"));
        Diagnostic { help: suggestion(name, known), ..error }
    };
    let params = shader.values.iter().map(|(param, _)| param).filter(|param| !param.is_switch);
    // The preview fills a uniform such as `LightDirection` by its name or semantic, but the game does not.
    let from_scene = shader.bound.iter().map(|(name, _)| (name, 0));
    for (name, count) in params.map(|param| (&param.name, param.kind.components())).chain(from_scene) {
        let is_the_games = external(name).is_some() || PAINT.iter().any(|(paint, _)| paint == name);
        match shading.value(name) {
            Some(floats) if floats.len() < count => problems.push(Diagnostic::error(format!(
                "the shader reads {count} numbers of the constant `{name}`, but in {title} it has {}",
                floats.len()
            ))),
            _ if shading.has_constant(name) || is_the_games && shading.declared.is_none() => {}
            _ if is_the_games => problems.push(
                warning(format!("the shader reads the external constant `{name}`, which {title} does not list"))
                    .help("the preview supplies it, but the game would not"),
            ),
            _ => problems.push(lacks("constant", name, shading.constants().map(|one| one.name.as_str()).collect())),
        }
    }
    let internal = shading.constants().filter(|constant| constant.scope == Scope::Internal);
    for name in internal.map(|constant| &constant.name).collect::<BTreeSet<_>>() {
        if shader.values.iter().all(|(param, _)| param.name != *name) {
            problems.push(warning(format!("{title} has the constant `{name}`, which the shader does not read")));
        }
    }

    let bindings = || shader.passes.iter().flat_map(|pass| &pass.program.bindings);
    let is_texture = |slot: &&Slot| {
        bindings().any(|binding| matches!(&binding.resource, Resource::Texture { name, .. } if *name == slot.name))
    };
    for Slot { name, .. } in shader.slots.iter().filter(is_texture) {
        let register = shader.registers.get(name);
        match (sampler_named(shading, name), register) {
            (Some(sampler), Some(&register)) if register != sampler.channel as u32 => problems.push(
                Diagnostic::error(format!(
                    "the shader has the sampler `{name}` in register {register}, but {title} has it in channel {}",
                    sampler.channel
                ))
                .help(format!("declare it with `: register(s{})`", sampler.channel)),
            ),
            (Some(_), _) => {}
            // Without its technique, a material's samplers have only their channels.
            (None, _) if shading.declared.is_none() && sampler_for(shading, shader, name).is_some() => {}
            (None, _) => {
                let error = lacks("sampler", name, shading.samplers.iter().map(|one| one.name.as_str()).collect());
                let same =
                    sampler_for(shading, shader, name).map(|one| format!("its register is that of `{}`", one.name));
                problems.push(Diagnostic { help: same.or(error.help), ..error })
            }
        }
    }
    for sampler in shading.samplers.iter().filter(|sampler| sampler.channel < REFLECTION) {
        if shader.slots.iter().all(|slot| sampler_for(shading, shader, &slot.name) != Some(sampler)) {
            problems
                .push(warning(format!("{title} has the sampler `{}`, which the shader does not read", sampler.name)));
        }
    }
    problems
}
