//! Binds a shader, the stand-in or a user's, to a technique's constants and samplers by the game's names.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::settings;
use super::shading::{CRACKS, REFLECTION, SHADOW, Shading};
use crate::diag::{Diagnostic, Result, Severity, nearest};
use crate::format::paradise::{self, Scope};
use crate::import::shader_material::{ShaderMaterial, Slot};
use crate::model::{Input, Resource, Sampler, SkyTexture, Source, Texture, TextureSource};
use crate::params::Value;

/// The game sets these for each car, so no file has a value for them.
pub const PAINT: [(&str, [f32; 4]); 2] =
    [("g_paintColour", [0.42, 0.02, 0.03, 1.0]), ("g_pearlescentColour", [0.75, 0.08, 0.04, 1.0])];

/// Where the preview takes one of the game's external constants from.
fn external(name: &str) -> Option<Source> {
    let fixed = |value: [f32; 4]| Some(Source::Constant(value.into()));
    let input = match name {
        "world" => "world",
        "viewProjection" | "ViewProjectionModified" => "view_projection",
        "worldViewProj" => "world_view_projection",
        "ViewPosition" => "camera_position",
        "KeyLightDirection" => "from_light",
        "KeyLightColour" => "diffuse",
        "KeyLightClampedColour" => "clamped_diffuse",
        "KeyLightSpecularColour" => "specular",
        "IrradianceQuadricA" => "irradiance",
        "ScattCoeffs" => "scattering",
        "FogColourPlusWhiteLevel" | "SkyReflectionColour" => "opaque_fog_color",
        "g_PerVehicleFog" => "object_fog",
        "Time" => "time",
        "HDRConstants" | "sampleCoverage" => return fixed([1.0; 4]),
        // No second-order light, no damage, no wheel blur, and shadows that have faded out.
        "IrradianceQuadricB" | "g_verletOffsets" | "g_damageConstants" | "g_wheelConstants" => return fixed([0.0; 4]),
        _ => return name.starts_with("ShadowMap_").then(|| fixed([0.0; 4]))?,
    };
    Input::named(input).map(Source::Input)
}

/// What a sampler holds when no material fills it.
pub fn neutral(name: &str, channel: i16) -> Texture {
    let has = |word| name.to_lowercase().contains(word);
    match channel {
        REFLECTION => Texture { source: TextureSource::Sky(SkyTexture::Reflection), sampler: Sampler::PANORAMA },
        CRACKS => Texture::solid([0, 0, 0, 0]),
        SHADOW => Texture::solid([255; 4]),
        _ if has("normal") => Texture::solid([255, 128, 128, 128]),
        _ if has("emissive") || has("illum") => Texture::solid([0, 0, 0, 255]),
        _ => Texture::solid([255; 4]),
    }
}

/// The sampler that a slot is called after. `DiffuseTexture` goes with `DiffuseTextureSampler`.
fn sampler_named<'s>(shading: &'s Shading, slot: &str) -> Option<&'s paradise::Sampler> {
    shading
        .samplers
        .iter()
        .find(|sampler| sampler.name.strip_prefix(slot).is_some_and(|rest| ["", "Sampler"].contains(&rest)))
}

/// By its name, or else by its register, as in the game.
fn sampler_for<'s>(shading: &'s Shading, shader: &ShaderMaterial, slot: &str) -> Option<&'s paradise::Sampler> {
    let register = shader.registers.get(slot).copied();
    let by_register = || shading.samplers.iter().find(|sampler| Some(sampler.channel as u32) == register);
    sampler_named(shading, slot).or_else(by_register)
}

/// Whether a shader was written for the game, and is not just any material.
pub fn shares_names(shading: &Shading, shader: &ShaderMaterial) -> bool {
    shader.values.iter().any(|(param, _)| shading.has_constant(&param.name) || external(&param.name).is_some())
        || shader.slots.iter().any(|slot| sampler_named(shading, &slot.name).is_some())
}

/// `texture` gives what a material binds to a channel, and is told if that is the diffuse one.
pub fn bind(
    shading: &Shading,
    shader: &ShaderMaterial,
    texture: &mut dyn FnMut(i16, bool) -> Result<Option<Texture>>,
) -> Result<ShaderMaterial> {
    let mut bound = ShaderMaterial {
        name: Some(shading.label.clone()),
        programs: shader.programs.clone(),
        flat: false,
        ..ShaderMaterial::default()
    };
    let is_bound = |name: &str| external(name).is_some() && shading.value(name).is_none() || name == "g_PerVehicleFog";
    for constant in shading.constants().filter(|constant| !is_bound(&constant.name)) {
        if let Some(floats) = shading.value(&constant.name)
            && bound.values.iter().all(|(param, _)| param.name != constant.name)
        {
            bound.values.push((settings::param(&constant.name, floats.len()), Value::Floats(floats)));
        }
    }
    for (param, value) in &shader.values {
        let paint = PAINT.into_iter().find(|(name, _)| *name == param.name);
        if !is_bound(&param.name) && shading.value(&param.name).is_none() {
            let paint = paint.map(|(name, color)| (settings::param(name, 4), color.into()));
            bound.values.push(paint.unwrap_or((param.clone(), value.clone())));
        }
    }

    for sampler in &shading.samplers {
        let own = shader.slots.iter().find(|slot| sampler_for(shading, shader, &slot.name) == Some(sampler));
        let is_diffuse = sampler.channel == 0;
        let filled = if own.is_some() { texture(sampler.channel, is_diffuse)? } else { None };
        let unfilled = own.filter(|_| is_diffuse).map(|slot| slot.texture.clone());
        bound.registers.extend(u32::try_from(sampler.channel).map(|channel| (sampler.name.clone(), channel)));
        bound.slots.push(Slot {
            name: sampler.name.clone(),
            from_surface: is_diffuse && filled.is_none() && own.is_some_and(|slot| slot.from_surface),
            texture: filled.or(unfilled).unwrap_or_else(|| neutral(&sampler.name, sampler.channel)),
            sampler: own.and_then(|slot| slot.sampler),
            upside_down: false,
        });
    }
    bound.slots.extend(shader.slots.iter().filter(|slot| sampler_for(shading, shader, &slot.name).is_none()).cloned());

    for pass in &shader.passes {
        let mut program = (*pass.program).clone();
        // The game's own shaders take this matrix apart, and need it packed as the game packs it.
        let takes_rows = program.vertex.0.contains("ViewProjectionModified[");
        for binding in &mut program.bindings {
            match &mut binding.resource {
                Resource::Texture { name, .. } | Resource::Sampler { name, .. } => {
                    sampler_for(shading, shader, name).into_iter().for_each(|sampler| name.clone_from(&sampler.name));
                }
                Resource::Uniforms { fills, .. } => fills.iter_mut().for_each(|fill| {
                    let source = match &fill.source {
                        Source::Value(name) if name == "ViewProjectionModified" && takes_rows => {
                            Input::named("packed_view_projection").map(Source::Input)
                        }
                        Source::Value(name) if is_bound(name) => external(name),
                        _ => None,
                    };
                    source.into_iter().for_each(|source| fill.source = source);
                }),
            }
        }
        bound.passes.push(crate::model::Pass { program: Arc::new(program), ..pass.clone() });
    }
    Ok(bound)
}

/// What a user's shader reads that the technique does not give, as errors; and the other way round, as warnings.
pub fn mismatches(shading: &Shading, shader: &ShaderMaterial) -> Vec<Diagnostic> {
    let (mut problems, title) = (Vec::new(), &shading.name);
    let warning = |message: String| Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) };
    let lacks = |what: &str, name: &str, known: Vec<&str>| {
        let error = Diagnostic::error(format!("the shader reads the {what} `{name}`, which {title} does not have"));
        Diagnostic { help: nearest(name, known).map(|near| format!("did you mean `{near}`?")), ..error }
    };
    for (param, _) in shader.values.iter().filter(|(param, _)| !param.is_switch) {
        let (name, count) = (&param.name, param.kind.components());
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
            (Some(sampler), Some(&register)) if register != sampler.channel as u32 => {
                problems.push(Diagnostic::error(format!(
                    "the shader has the sampler `{name}` in register {register}, but {title} has it in channel {}",
                    sampler.channel
                )))
            }
            (Some(_), _) => {}
            // Without its technique, a material's samplers have only their channels.
            (None, _) if shading.declared.is_none() && sampler_for(shading, shader, name).is_some() => {}
            (None, _) => {
                problems.push(lacks("sampler", name, shading.samplers.iter().map(|one| one.name.as_str()).collect()))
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
