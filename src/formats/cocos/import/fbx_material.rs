//! The Cocos material that the editor makes of an FBX material: by way of glTF's, or with `smartMaterialEnabled` by the
//! rules of the program that exported it.

use serde_json::{Value as Json, json};
use ufbx::{MaterialMap, ShaderType};

use super::gltf_material::{self, Draft, encoded};
use super::meta::Meta;
use crate::formats::cocos::stock;

/// The reference to a map's texture, or else null.
pub type TextureOf<'a> = &'a dyn Fn(&MaterialMap) -> Json;

fn number(map: &MaterialMap, absent: f64) -> f64 {
    if map.has_value { map.value_vec4.x } else { absent }
}

fn rgb(map: &MaterialMap, absent: f64) -> [f64; 3] {
    if map.has_value { [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z] } else { [absent; 3] }
}

fn transparency(maps: &ufbx::MaterialFbxMaps) -> f64 {
    number(&maps.transparency_factor, 0.0) * rgb(&maps.transparency_color, 0.0).iter().sum::<f64>() / 3.0
}

/// `program` is the name of the exporter.
pub fn convert(
    material: &ufbx::Material,
    program: &str,
    attributes: [bool; 2],
    meta: Meta,
    texture: TextureOf,
) -> Json {
    let is_legacy = meta.settings()["legacyFbxImporter"] == true;
    if is_legacy || meta.settings()["fbx"]["smartMaterialEnabled"] != true {
        return gltf_material::convert(&as_gltf(material, is_legacy, texture), attributes, meta, &Json::clone);
    }
    match material.shader_type {
        ShaderType::E3DsMaxPhysicalMaterial | ShaderType::OslStandardSurface | ShaderType::ArnoldStandardSurface => {
            physical(material, texture)
        }
        _ if program.contains("Blender") || program.contains("mixamo") => blender(&material.fbx, texture),
        _ => {
            let known = [("Max", 1), ("Cinema", 3), ("Maya", 5)].into_iter().find(|(name, _)| program.contains(name));
            phong(material, known.map_or(0, |(_, id)| id), texture)
        }
    }
}

fn is_phong(material: &ufbx::Material) -> bool {
    !material.shading_model_name.to_lowercase().contains("lambert")
}

/// As the converters write it, but with references in place of textures.
fn as_gltf(material: &ufbx::Material, is_legacy: bool, texture: TextureOf) -> Json {
    let maps = &material.fbx;
    let scaled = |color: &MaterialMap, factor: &MaterialMap, absent| {
        (if texture(color).is_null() { rgb(color, absent) } else { [1.0; 3] }).map(|it| it * number(factor, 1.0))
    };
    let mut pbr = json!({
        "baseColorFactor": scaled(&maps.diffuse_color, &maps.diffuse_factor, 0.8),
        "baseColorTexture": texture(&maps.diffuse_color),
    });
    if is_phong(material) {
        let shininess = number(&maps.specular_exponent, 20.0).max(0.0);
        (pbr["metallicFactor"], pbr["roughnessFactor"]) = (0.4.into(), (2.0 / (2.0 + shininess)).sqrt().into());
    } else if is_legacy {
        (pbr["metallicFactor"], pbr["roughnessFactor"]) = (0.2.into(), 0.8.into());
    }
    let bump = Some(texture(&maps.bump)).filter(|bump| !is_legacy && !bump.is_null());
    json!({
        "pbrMetallicRoughness": pbr, "normalTexture": bump.unwrap_or_else(|| texture(&maps.normal_map)),
        "emissiveFactor": scaled(&maps.emission_color, &maps.emission_factor, 0.0),
        "emissiveTexture": texture(&maps.emission_color),
        "alphaMode": if transparency(maps) > 0.0 { "BLEND" } else { "OPAQUE" },
    })
}

/// What Blender's materials and other Phong materials have in common.
fn classic(maps: &ufbx::MaterialFbxMaps, program: u32, texture: TextureOf) -> Draft {
    let mut draft = Draft::new();
    draft.defines["DCC_APP_NAME"] = program.into();
    draft.set("mainColor", encoded(&rgb(&maps.diffuse_color, 0.8)).0);
    draft.map("USE_ALBEDO_MAP", "mainTexture", texture(&maps.diffuse_color));
    let (emissive, factor) = encoded(&rgb(&maps.emission_color, 0.0));
    draft.set("emissive", emissive);
    draft.set("emissiveScale", factor * number(&maps.emission_factor, 1.0));
    draft.map("USE_EMISSIVE_MAP", "emissiveMap", texture(&maps.emission_color));
    draft.map("USE_EMISSIVESCALE_MAP", "emissiveScaleMap", texture(&maps.emission_factor));
    draft.map("USE_SHININESS_MAP", "shininessExponentMap", texture(&maps.specular_exponent));
    draft.map("USE_NORMAL_MAP", "normalMap", texture(&maps.bump));
    draft
}

fn phong(material: &ufbx::Material, program: u32, texture: TextureOf) -> Json {
    let maps = &material.fbx;
    let mut draft = classic(maps, program, texture);
    draft.set("albedoScale", encoded(&rgb(&maps.diffuse_color, 0.8)).1 * number(&maps.diffuse_factor, 1.0));
    draft.map("USE_NORMAL_MAP", "normalMap", texture(&maps.normal_map));
    if is_phong(material) {
        let (specular, factor) = encoded(&rgb(&maps.specular_color, 0.2));
        draft.set("specularColor", specular);
        draft.set("specularFactor", factor * number(&maps.specular_factor, 1.0));
        draft.map("USE_SPECULAR_MAP", "specularMap", texture(&maps.specular_color));
        draft.set("shininessExponent", number(&maps.specular_exponent, 20.0));
    }
    let has_map = draft.map("USE_TRANSPARENCY_MAP", "transparencyMap", texture(&maps.transparency_color));
    if !has_map {
        draft.properties["mainColor"]["a"] = encoded(&[1.0 - transparency(maps)]).0["r"].clone();
    }
    let mut made = draft.finish(stock::IMPORTED_SPECULAR);
    made["_techIdx"] = u8::from(has_map || transparency(maps) != 0.0).into();
    made
}

fn blender(maps: &ufbx::MaterialFbxMaps, texture: TextureOf) -> Json {
    let mut draft = classic(maps, 2, texture);
    draft.defines["HAS_EXPORTED_METALLIC"] = true.into();
    draft.set("shininessExponent", number(&maps.specular_exponent, 20.0));
    draft.set("metallic", number(&maps.reflection_factor, 1.0));
    draft.map("USE_METALLIC_MAP", "metallicMap", texture(&maps.reflection_factor));
    if !draft.map("USE_SPECULAR_MAP", "specularMap", texture(&maps.specular_factor)) {
        draft.set("specularFactor", number(&maps.specular_factor, 1.0));
    }
    if !draft.map("USE_TRANSPARENCY_MAP", "transparencyMap", texture(&maps.transparency_factor)) {
        draft.set("transparencyFactor", number(&maps.transparency_factor, 0.0));
    }
    draft.finish(stock::IMPORTED_SPECULAR)
}

/// 3ds Max's physical material, or Maya's standard surface.
fn physical(material: &ufbx::Material, texture: TextureOf) -> Json {
    let (maps, mut draft) = (&material.pbr, Draft::new());
    draft.set("mainColor", encoded(&rgb(&maps.base_color, 1.0)).0);
    draft.set("emissive", encoded(&rgb(&maps.emission_color, 0.0)).0);
    for (name, map, absent) in [
        ("albedoScale", &maps.base_factor, 1.0),
        ("metallic", &maps.metalness, 0.0),
        ("roughness", &maps.roughness, 0.0),
        ("emissiveScale", &maps.emission_factor, 0.0),
    ] {
        draft.set(name, number(map, absent));
    }
    for (switch, name, map) in [
        ("USE_ALBEDO_MAP", "mainTexture", &maps.base_color),
        ("USE_WEIGHT_MAP", "baseWeightMap", &maps.base_factor),
        ("USE_METALLIC_MAP", "metallicMap", &maps.metalness),
        ("USE_ROUGHNESS_MAP", "roughnessMap", &maps.roughness),
        ("USE_NORMAL_MAP", "normalMap", &maps.normal_map),
        ("USE_EMISSIVE_MAP", "emissiveMap", &maps.emission_color),
        ("USE_EMISSIVESCALE_MAP", "emissiveScaleMap", &maps.emission_factor),
    ] {
        draft.map(switch, name, texture(map));
    }
    let is_max = material.shader_type == ShaderType::E3DsMaxPhysicalMaterial;
    if !is_max {
        draft.set("specularIntensity", 0.5 * rgb(&maps.specular_color, 1.0).into_iter().fold(0.0, f64::max));
    }
    let is_cut_out = draft.map("USE_OPACITY_MAP", "alphaSourceMap", texture(&maps.opacity));
    let mut made = draft.finish(stock::IMPORTED_METALLIC);
    made["_techIdx"] = u8::from(is_max && is_cut_out).into();
    made
}
