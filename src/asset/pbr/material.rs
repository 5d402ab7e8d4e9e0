//! Builds the program and the uniforms that draw a physically based surface.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec3};

use super::maps::{Map, Reads, Slot};
use crate::asset::Surface;
use crate::asset::pbr::Pbr;
use crate::diag::Result;
use crate::light::tables;
use crate::scene::{Environment, Material, Phase, Sampler, Texture, TextureSource, backdrop, srgb};
use crate::shader::wgsl;

/// Those that the program reads, with the surface's own textures in the slots that have none.
pub(super) fn maps(surface: &Surface, pbr: &Pbr) -> BTreeMap<Slot, Map> {
    let opacity = |(texture, transform): (Texture, Affine2)| Map { transform, channel: 3, ..Map::new(texture) };
    let own = [
        (Slot::BaseColor, surface.texture.clone().map(Map::new)),
        (Slot::Opacity, surface.opacity.clone().map(opacity)),
        (Slot::Emissive, surface.glow.clone().map(|texture| Map { second_uvs: true, ..Map::new(texture) })),
    ];
    let own = own.into_iter().filter_map(|(slot, map)| Some((slot, map?)));
    let is_read = |slot: Slot| if surface.unlit { slot <= Slot::Opacity } else { pbr.reads(slot) };
    own.chain(pbr.maps.clone()).filter(|(slot, _)| is_read(*slot)).collect()
}

pub fn material(surface: &Surface, pbr: &Pbr) -> Result<Material> {
    let (illumination, reads) = (surface.illumination, Reads::new(&maps(surface, pbr)));
    let has = |slot| !surface.unlit && pbr.reads(slot);
    let mut flags = wgsl::flags(reads.flags());
    flags.extend(wgsl::flags([
        ("PANORAMA", illumination.is_panorama),
        ("LIGHTS", illumination.lights > 0),
        ("UNLIT", surface.unlit),
        ("COLORED", !surface.uncolored),
        ("TANGENTS", !surface.unlit && pbr.needs_tangents()),
        ("CLEARCOAT", has(Slot::Clearcoat)),
        ("SHEEN", has(Slot::SheenColor)),
        ("TRANSMISSION", has(Slot::Transmission)),
        ("IRIDESCENCE", has(Slot::Iridescence)),
        ("ANISOTROPY", has(Slot::Anisotropy)),
    ]));
    flags.extend(illumination.shadow_flags());
    let generated = format!("\nconst LIGHT_COUNT = {};\n{}", illumination.lights, reads.wgsl());
    let mut passes = surface.passes(&flags, |flags| wgsl::built_in("pbr/surface.wgsl", flags, &generated))?;

    let linear = |color: &[f32]| Vec3::from_slice(color).map(srgb::decode);
    let f0 = ((pbr.ior - 1.0) / (pbr.ior + 1.0)).powi(2) * pbr.specular_color;
    let light_map = Texture { source: TextureSource::Environment(Environment::LIGHT_MAP), sampler: Sampler::FLAT };
    let mut material = Material { name: surface.name.clone(), ..Material::default() }
        .with_value("base_color", linear(&surface.color).extend(surface.color[3]).to_array())
        .with_value("emissive", linear(&surface.emissive).to_array())
        .with_value("f0", f0.to_array())
        .with_value("specular_weight", pbr.specular)
        .with_value("metallic", pbr.metallic)
        .with_value("roughness", pbr.roughness)
        .with_value("normal_scale", pbr.normal_scale)
        .with_value("occlusion_strength", pbr.occlusion_strength)
        .with_value("clearcoat", [pbr.clearcoat, pbr.clearcoat_roughness, pbr.clearcoat_normal_scale])
        .with_value("sheen", pbr.sheen_color.extend(pbr.sheen_roughness).to_array())
        .with_value("anisotropy", Vec2::from_angle(pbr.anisotropy_rotation).extend(pbr.anisotropy).to_array())
        .with_texture("light_map", light_map)
        .with_texture("ggx_table", Texture::image(tables::GGX.clone(), Sampler::FLAT));
    let [thinnest, thickest] = pbr.iridescence_thickness;
    material = material.with_value("iridescence", [pbr.iridescence, pbr.iridescence_ior.max(1.0), thinnest, thickest]);
    if has(Slot::SheenColor) {
        material = material.with_texture("sheen_table", Texture::image(tables::SHEEN.clone(), Sampler::FLAT));
    }
    if has(Slot::Transmission) {
        material = with_transmission(material, pbr, illumination.scale);
        // What is behind it must reach the backdrop, so it hides nothing earlier.
        passes.drain(..passes.len() - 1);
        passes[0].phase = Some(Phase::Transmissive);
    }
    Ok(illumination.with_shadow_maps(reads.add_to(Material { passes, ..material })))
}

/// `scale` is the world's units in one of the model's.
fn with_transmission(material: Material, pbr: &Pbr, scale: f32) -> Material {
    let distance = Some(scale * pbr.attenuation_distance).filter(|&distance| distance > 0.0).unwrap_or(f32::INFINITY);
    let absorption = pbr.attenuation_color.map(|channel| channel.max(1e-9).log2() / distance);
    // An IOR of 0 stands for an infinite one.
    let ior = if pbr.ior == 0.0 { 1e4 } else { pbr.ior.max(1.0) };
    let is_blurred = ior > 1.0 && (pbr.roughness > 0.0 || pbr.maps.contains_key(&Slot::Glossiness));
    material
        .with_value("transmission", pbr.transmission)
        .with_value("ior", ior)
        .with_value(backdrop::REACH, pbr.thickness)
        .with_value("absorption", absorption.to_array())
        .with_texture(backdrop::TEXTURE, backdrop::texture(is_blurred))
}
