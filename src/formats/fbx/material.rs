//! Materials as physically based surfaces. ufbx gives each exporter's kinds of material one set of properties.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use glam::{FloatExt, Vec3, Vec4, Vec4Swizzles};
use indexmap::IndexMap;

use super::maps::{UvLayout, is_classic, textures_of};
use super::texture::{Textures, sampled};
use crate::asset::pbr::{Map, Pbr, Slot, as_normal_map};
use crate::asset::placeholder::placeholder;
use crate::asset::{Alpha, Surface};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::scene::{Image, srgb};

/// The surfaces in use. They are numbered first, so that all their images can be decoded together.
pub struct Surfaces<'a> {
    files: &'a Files,
    path: &'a Path,
    /// By a material's number, and whether it is lit.
    used: IndexMap<(Option<u32>, bool), Option<&'a ufbx::Material>>,
}

impl<'a> Surfaces<'a> {
    pub fn new(files: &'a Files, path: &'a Path) -> Self {
        Self { files, path, used: IndexMap::new() }
    }

    pub fn index(&mut self, material: Option<&'a ufbx::Material>, is_lit: bool) -> usize {
        self.used.insert_full((material.map(|material| material.element.typed_id), is_lit), material).0
    }

    pub fn read(self, report: &mut Report) -> Result<Vec<Surface>> {
        let textures = || self.used.values().flatten().flat_map(|material| textures_of(material));
        let images = Textures::read(self.files, self.path, textures().map(|(_, texture)| texture), report)?;
        let mut reader = MapReader { images, converted: HashMap::new(), opacities: HashMap::new() };
        // Beside textures, vertex colours are masks for a game's own shader.
        let uncolored = textures().any(|(slot, _)| slot == Slot::BaseColor);
        let surface = |(&(_, is_lit), material): (&(_, bool), &Option<_>)| {
            let surface = material.map_or_else(Surface::default, |material| surface(material, &mut reader));
            // FBX does not say whether a face is seen from behind, and modelling programs show it.
            Surface { double_sided: true, unlit: surface.unlit || !is_lit, uncolored, ..surface }
        };
        Ok(self.used.iter().map(surface).collect())
    }
}

/// Works out what each image needs once, however many materials have it.
struct MapReader {
    images: Textures,
    converted: HashMap<(usize, bool), Image>,
    /// The channel that holds the opacity, and how it is drawn.
    opacities: HashMap<usize, (usize, Alpha)>,
}

impl MapReader {
    /// The maps whose images are there, and the alpha that one of opacity asks for.
    fn maps(&mut self, material: &ufbx::Material) -> (BTreeMap<Slot, Map>, Option<Alpha>) {
        let (layout, mut maps, mut alpha, mut base) = (UvLayout::of(material), BTreeMap::new(), None, None);
        for (slot, texture) in textures_of(material) {
            let Some(mut image) = self.images.image(texture).cloned() else {
                maps.extend((slot == Slot::BaseColor).then(|| (slot, Map::new(placeholder()))));
                continue;
            };
            let (id, mut channel) = (image.id(), 0);
            match slot {
                Slot::BaseColor => {
                    (base, image) =
                        (Some(id), self.converted.entry((id, false)).or_insert_with(|| image.to_srgb()).clone())
                }
                Slot::Normal => {
                    image = self.converted.entry((id, true)).or_insert_with(|| as_normal_map(image)).clone()
                }
                Slot::Opacity => {
                    let (own, mode) = *self.opacities.entry(id).or_insert_with(|| {
                        let texels = image.to_rgba8();
                        let channel = if texels.pixels().any(|texel| texel[3] < 255) { 3 } else { 0 };
                        (channel, Alpha::for_map(&texels, channel))
                    });
                    // Exporters connect the colour's image whether or not it has an alpha.
                    alpha = (own == 3 || base != Some(id)).then_some(mode);
                    if base == Some(id) {
                        continue;
                    }
                    channel = own;
                }
                _ => {}
            }
            let (second_uvs, transform) = layout.read(texture);
            maps.insert(slot, Map { texture: sampled(texture, image), second_uvs, transform, channel });
        }
        (maps, alpha)
    }
}

fn value(map: &ufbx::MaterialMap) -> Option<Vec4> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    let value = if map.value_components == 1 { Vec4::splat(x as f32) } else { glam::dvec4(x, y, z, w).as_vec4() };
    (map.has_value && value.is_finite()).then_some(value.max(Vec4::ZERO))
}

fn scalar(map: &ufbx::MaterialMap, absent: f32) -> f32 {
    value(map).map_or(absent, |value| value.x)
}

/// Exporters disagree on the meaning of `TransparencyFactor`, so `Opacity` counts if it is there. Nobody means a wholly
/// invisible material.
fn opacity(material: &ufbx::Material) -> f32 {
    let ufbx::Material { pbr, fbx, element, .. } = material;
    let mean = |map| value(map).map(|value| value.xyz().element_sum() / 3.0);
    let stated = mean(&pbr.opacity).or_else(|| Some(element.props.find_prop("Opacity")?.value_vec4.x as f32));
    let opacity = stated
        .unwrap_or_else(|| 1.0 - scalar(&fbx.transparency_factor, 0.0) * mean(&fbx.transparency_color).unwrap_or(0.0));
    if opacity > 0.0 { opacity.min(1.0) } else { 1.0 }
}

/// A map takes the place of its value, as it does in modelling programs.
fn surface(material: &ufbx::Material, reader: &mut MapReader) -> Surface {
    let ((mut maps, alpha), from, is_classic) = (reader.maps(material), &material.pbr, is_classic(material));
    let has = |slot| maps.contains_key(&slot);
    let number = |slot, map, absent| if has(slot) { 1.0 } else { scalar(map, absent).min(1.0) };
    let color = |slot, map, absent| {
        value(map).filter(|_| !has(slot)).map_or(Vec3::splat(if has(slot) { 1.0 } else { absent }), |it| it.xyz())
    };
    let base = color(Slot::BaseColor, &from.base_color, 0.6) * scalar(&from.base_factor, 1.0);
    // An emissive map that is missing leaves a white that was never meant to show.
    let lacks_glow = !has(Slot::Emissive) && textures_of(material).any(|(slot, _)| slot == Slot::Emissive);
    let emissive = color(Slot::Emissive, &from.emission_color, 0.0)
        * if lacks_glow { 0.0 } else { scalar(&from.emission_factor, 1.0) };
    let opacity = if alpha.is_some() { 1.0 } else { opacity(material) };
    let mut roughness = if has(Slot::Glossiness) { 0.0 } else { number(Slot::Roughness, &from.roughness, 1.0) };
    let mut specular_color = color(Slot::SpecularColor, &from.specular_color, f32::from(!is_classic));
    let mut specular = number(Slot::Specular, &from.specular_factor, 1.0);
    if is_classic {
        // Every dielectric reflects, and tone mapping counts on that. So a highlight that is weaker than Phong's usual
        // 0.5 becomes a rougher one.
        roughness = 1.0.lerp(roughness, (2.0 * specular * specular_color.max_element()).min(1.0));
        (specular, specular_color) = (1.0, Vec3::ONE);
    }
    let pbr = Pbr {
        metallic: number(Slot::Metallic, &from.metalness, 0.0),
        roughness,
        ior: scalar(&from.specular_ior, 1.5).max(1.0),
        specular,
        specular_color,
        clearcoat: number(Slot::Clearcoat, &from.coat_factor, 0.0),
        clearcoat_roughness: number(Slot::ClearcoatRoughness, &from.coat_roughness, 0.0),
        sheen_color: (color(Slot::SheenColor, &from.sheen_color, 1.0) * scalar(&from.sheen_factor, 0.0)).min(Vec3::ONE),
        sheen_roughness: scalar(&from.sheen_roughness, 0.3).min(1.0),
        transmission: if is_classic { 0.0 } else { number(Slot::Transmission, &from.transmission_factor, 0.0) },
        ..Pbr::default()
    };
    Surface {
        name: material.element.name.to_string(),
        color: base.min(Vec3::ONE).map(srgb::encode).extend(opacity).into(),
        texture: maps.remove(&Slot::BaseColor).map(|map| map.texture),
        emissive: emissive.map(srgb::encode).into(),
        alpha: alpha.unwrap_or(if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque }),
        pbr: Some(Pbr { maps, ..pbr }.into()),
        ..Surface::default()
    }
}
