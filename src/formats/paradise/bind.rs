//! Binds a shader, the stand-in or a user's, to a technique's constants and samplers by the game's names.

use std::sync::Arc;

use super::neutral::{PAINT, neutral};
use super::shading::Shading;
use super::stand_in::Look;
use super::{file, inputs, settings};
use crate::asset::shader_material::{ShaderMaterial, Slot};
use crate::diag::Result;
use crate::params::Value;
use crate::scene::{Resource, Source, Texture, UniformUse, input};

/// Where the preview takes one of the game's external constants from.
pub fn external(name: &str) -> Option<Source> {
    let fixed = |value: [f32; 4]| Some(Source::Constant(value.into()));
    let input = match name {
        "world" => input::WORLD,
        "viewProjection" | "ViewProjectionModified" => input::VIEW_PROJECTION,
        "worldViewProj" => input::WORLD_VIEW_PROJECTION,
        "ViewPosition" => input::CAMERA_POSITION,
        "KeyLightDirection" => input::FROM_LIGHT,
        "KeyLightColour" => input::DIFFUSE,
        "KeyLightClampedColour" => inputs::CLAMPED_DIFFUSE,
        "KeyLightSpecularColour" => input::SPECULAR,
        "IrradianceQuadricA" => inputs::IRRADIANCE,
        "ScattCoeffs" => inputs::SCATTERING,
        "FogColourPlusWhiteLevel" | "SkyReflectionColour" => inputs::OPAQUE_FOG_COLOR,
        "g_PerVehicleFog" => inputs::OBJECT_FOG,
        "Time" => input::TIME,
        "HDRConstants" | "sampleCoverage" => return fixed([1.0; 4]),
        // No second-order light, no damage, no wheel blur, and shadows that have faded out.
        "IrradianceQuadricB" | "g_verletOffsets" | "g_damageConstants" | "g_wheelConstants" => return fixed([0.0; 4]),
        _ => return name.starts_with("ShadowMap_").then(|| fixed([0.0; 4]))?,
    };
    Some(Source::Input(input))
}

/// The sampler that a slot is called after. `DiffuseTexture` goes with `DiffuseTextureSampler`.
pub fn sampler_named<'s>(shading: &'s Shading, slot: &str) -> Option<&'s file::Sampler> {
    shading
        .samplers
        .iter()
        .find(|sampler| sampler.name.strip_prefix(slot).is_some_and(|rest| ["", "Sampler"].contains(&rest)))
}

/// By its name, or else by its register, as in the game.
pub fn sampler_for<'s>(shading: &'s Shading, shader: &ShaderMaterial, slot: &str) -> Option<&'s file::Sampler> {
    let register = shader.registers.get(slot).copied();
    let by_register = || shading.samplers.iter().find(|sampler| Some(sampler.channel as u32) == register);
    sampler_named(shading, slot).or_else(by_register)
}

/// Whether a shader was written for the game, and is not just any material.
pub fn shares_names(shading: &Shading, shader: &ShaderMaterial) -> bool {
    shader.values.iter().any(|(param, _)| shading.has_constant(&param.name) || external(&param.name).is_some())
        || shader.slots.iter().any(|slot| sampler_named(shading, &slot.name).is_some())
}

/// `texture` gives what a material binds to a channel.
pub fn bind(
    shading: &Shading,
    shader: &ShaderMaterial,
    texture: &mut dyn FnMut(i16) -> Result<Option<Texture>>,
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
        let shader_slot = shader.slots.iter().find(|slot| sampler_for(shading, shader, &slot.name) == Some(sampler));
        let is_diffuse = sampler.channel == 0;
        let filled = if shader_slot.is_some() { texture(sampler.channel)? } else { None };
        let unfilled = if is_diffuse { shader_slot.map(|slot| slot.texture.clone()) } else { None };
        bound.registers.extend(u32::try_from(sampler.channel).map(|channel| (sampler.name.clone(), channel)));
        bound.slots.push(Slot {
            name: sampler.name.clone(),
            from_surface: is_diffuse && filled.is_none() && shader_slot.is_some_and(|slot| slot.from_surface),
            texture: filled.or(unfilled).unwrap_or_else(|| neutral(&sampler.name, sampler.channel)),
            // The game takes only programs from an effect. Filtering and wrapping come with the texture.
            sampler: None,
            upside_down: false,
        });
    }
    bound.slots.extend(shader.slots.iter().filter(|slot| sampler_for(shading, shader, &slot.name).is_none()).cloned());
    let renamed = |slot: &String| sampler_for(shading, shader, slot).map_or(slot, |sampler| &sampler.name).clone();
    let own_names = shader.slots.iter().map(|slot| (&slot.name, &slot.name)).filter(|_| !shader.programs.is_empty());
    let aliases = shader.aliases.iter().map(|(alias, slot)| (alias, slot)).chain(own_names);
    bound.aliases = aliases.map(|(alias, slot)| (alias.clone(), renamed(slot))).collect();

    let look = Look::of(shading);
    for pass in &shader.passes {
        let mut program = (*pass.program).clone();
        // The game's own shaders take this matrix apart, and need it packed as the game packs it.
        let takes_rows = [&program.vertex, &program.fragment]
            .iter()
            .any(|entry| entry.info.uniforms.get("ViewProjectionModified") == Some(&UniformUse::Indexed));
        for binding in &mut program.bindings {
            match &mut binding.resource {
                Resource::Texture { name, .. } | Resource::Sampler { name, .. } => *name = renamed(name),
                Resource::Storage => {}
                Resource::Uniforms { fills, .. } => {
                    for fill in fills.iter_mut() {
                        let source = match &fill.source {
                            Source::Value(name) if name == "ViewProjectionModified" && takes_rows => {
                                Some(Source::Input(inputs::PACKED_VIEW_PROJECTION))
                            }
                            Source::Value(name) if is_bound(name) => external(name),
                            _ => None,
                        };
                        if let Some(source) = source {
                            fill.source = source;
                        }
                    }
                }
            }
        }
        bound.passes.push(crate::scene::Pass {
            program: Arc::new(program),
            state: look.around(pass.state),
            ..pass.clone()
        });
    }
    Ok(bound)
}
