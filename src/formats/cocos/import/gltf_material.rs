//! The Cocos material that the editor makes of a glTF material.

use serde_json::{Value as Json, json};

use super::meta::Meta;
use crate::formats::cocos::stock;
use crate::scene::srgb;

/// The first pass of a material that is being made.
pub struct Draft {
    pub defines: Json,
    pub properties: Json,
}

impl Draft {
    pub fn new() -> Self {
        Self { defines: json!({}), properties: json!({}) }
    }

    /// Sets a property, unless `value` is null.
    pub fn set(&mut self, name: &str, value: impl Into<Json>) {
        let value = value.into();
        if !value.is_null() {
            self.properties[name] = value;
        }
    }

    /// Sets a texture and turns on its switch, unless `texture` is null. Returns whether it did.
    pub fn map(&mut self, switch: &str, name: &str, texture: Json) -> bool {
        let is_there = !texture.is_null();
        if is_there {
            (self.defines[switch], self.properties[name]) = (true.into(), texture);
        }
        is_there
    }

    pub fn finish(self, effect: &str) -> Json {
        stock::material(effect, self.defines, self.properties)
    }
}

/// Linear channels as a `cc.Color`, and the factor that was taken out to bring them down to 1.
pub fn encoded(channels: &[f64]) -> (Json, f64) {
    let factor = channels.iter().copied().fold(1.0, f64::max);
    let byte = |index| channels.get(index).map_or(255, |it| (255.0 * srgb::encode((it / factor) as f32)).round() as u8);
    (stock::color(std::array::from_fn(byte)), factor)
}

fn color(list: &Json) -> Json {
    list.as_array().map_or(Json::Null, |list| encoded(&Vec::from_iter(list.iter().filter_map(Json::as_f64))).0)
}

/// `attributes` tells whether a mesh that has it has vertex colours, and second UVs. `texture` turns a use of a texture
/// into a reference, or else null.
pub fn convert(material: &Json, attributes: [bool; 2], meta: Meta, texture: &dyn Fn(&Json) -> Json) -> Json {
    let (extensions, mut draft) = (&material["extensions"], Draft::new());
    let glossy = &extensions["KHR_materials_pbrSpecularGlossiness"];
    let is_metallic = material["pbrMetallicRoughness"].as_object().is_some_and(|keys| !keys.is_empty());
    let effect = if glossy.is_object() && !is_metallic {
        specular_glossiness(glossy, &mut draft, texture);
        stock::IMPORTED_SPECULAR
    } else {
        let is_unlit = !extensions["KHR_materials_unlit"].is_null();
        let has_colors = attributes[0] && meta.settings()["useVertexColors"] != false;
        for (switch, _) in [("USE_VERTEX_COLOR", has_colors), ("HAS_SECOND_UV", attributes[1])].iter().filter(|it| it.1)
        {
            draft.defines[*switch] = true.into();
        }
        metallic_roughness(material, is_unlit, &mut draft, texture);
        if is_unlit { stock::UNLIT } else { stock::STANDARD }
    };
    draft.map("USE_NORMAL_MAP", "normalMap", texture(&material["normalTexture"]));
    draft.map("USE_EMISSIVE_MAP", "emissiveMap", texture(&material["emissiveTexture"]));
    if material["emissiveTexture"]["texCoord"] == 1 {
        draft.defines["EMISSIVE_UV"] = "v_uv1".into();
    }
    draft.set("emissive", color(&material["emissiveFactor"]));
    if material["alphaMode"] == "MASK" {
        draft.defines["USE_ALPHA_TEST"] = true.into();
        draft.set("alphaThreshold", material["alphaCutoff"].as_f64().unwrap_or(0.5));
    }
    let mut made = draft.finish(effect);
    let states = &mut made["_states"][0];
    if material["doubleSided"] == true {
        states["rasterizerState"] = json!({"cullMode": 0});
    }
    if material["alphaMode"] == "BLEND" {
        states["blendState"] = json!({"targets": [{"blend": true, "blendSrc": 2, "blendDst": 4, "blendDstAlpha": 4}]});
        states["depthStencilState"] = json!({"depthWrite": meta.settings()["depthWriteInAlphaModeBlend"] == true});
    }
    made
}

fn metallic_roughness(material: &Json, is_unlit: bool, draft: &mut Draft, texture: &dyn Fn(&Json) -> Json) {
    let pbr = &material["pbrMetallicRoughness"];
    let base = &pbr["baseColorTexture"];
    draft.map(if is_unlit { "USE_TEXTURE" } else { "USE_ALBEDO_MAP" }, "mainTexture", texture(base));
    if base["texCoord"] == 1 {
        draft.defines["ALBEDO_UV"] = "v_uv1".into();
    }
    let transform = &base["extensions"]["KHR_texture_transform"];
    if transform.is_object() {
        let pair = |key: &str, absent| [0, 1].map(|index| transform[key][index].as_f64().unwrap_or(absent));
        draft.set("tilingOffset", [pair("scale", 1.0), pair("offset", 0.0)].concat());
    }
    // The editor drops the factor's alpha.
    if let Some([r, g, b, ..]) = pbr["baseColorFactor"].as_array().map(Vec::as_slice) {
        draft.set(if is_unlit { "mainColor" } else { "albedoScale" }, json!([r, g, b, 1]));
    }
    if draft.map("USE_PBR_MAP", "pbrMap", texture(&pbr["metallicRoughnessTexture"])) {
        draft.set("metallic", 1);
        draft.set("roughness", 1);
    }
    draft.set("metallic", pbr["metallicFactor"].clone());
    draft.set("roughness", pbr["roughnessFactor"].clone());
    draft.map("USE_OCCLUSION_MAP", "occlusionMap", texture(&material["occlusionTexture"]));
    draft.set("occlusion", material["occlusionTexture"]["strength"].as_f64().unwrap_or(0.0));
}

fn specular_glossiness(glossy: &Json, draft: &mut Draft, texture: &dyn Fn(&Json) -> Json) {
    draft.defines["DCC_APP_NAME"] = 4.into();
    draft.set("mainColor", color(&glossy["diffuseFactor"]));
    draft.map("USE_ALBEDO_MAP", "mainTexture", texture(&glossy["diffuseTexture"]));
    draft.set("specularColor", color(&glossy["specularFactor"]));
    let glossiness = glossy["glossinessFactor"].as_f64().filter(|&factor| factor != 0.0);
    draft.set("glossiness", glossiness);
    let map = texture(&glossy["specularGlossinessTexture"]);
    if draft.map("USE_SPECULAR_GLOSSINESS_MAP", "specularGlossinessMap", map) || glossiness.is_some() {
        draft.defines["HAS_EXPORTED_GLOSSINESS"] = true.into();
    }
}
