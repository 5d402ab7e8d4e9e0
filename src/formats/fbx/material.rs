//! Materials as surfaces. ufbx gives each exporter's kinds of material one set of maps.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{Affine2, FloatExt, Vec2, Vec3, Vec4, Vec4Swizzles};
use indexmap::IndexMap;

use super::texture::{Coordinates, Textures, file_of, sampled};
use crate::asset::pbr::{Map, Pbr, Slot};
use crate::asset::{Alpha, Surface};
use crate::diag::{Report, Result};
use crate::files::Files;
use crate::scene::srgb;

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
        let textures = self.used.values().flatten().flat_map(|material| {
            textures_of(material).into_iter().flatten().chain(further_maps(material).map(|(_, texture)| texture))
        });
        let textures = Textures::read(self.files, self.path, textures, report)?;
        let surface = |((_, is_lit), material): ((_, bool), Option<_>)| {
            let surface = material.map_or_else(Surface::default, |material| surface(material, &textures));
            // FBX does not say whether a face is seen from behind, and modelling programs show it.
            Surface { double_sided: true, unlit: surface.unlit || !is_lit, ..surface }
        };
        Ok(self.used.into_iter().map(surface).collect())
    }
}

/// The base colour's and the emission's.
fn textures_of(material: &ufbx::Material) -> [Option<&ufbx::Texture>; 2] {
    [file_of(&material.pbr.base_color), file_of(&material.pbr.emission_color)]
}

/// Those that only a physically based material reads.
fn further_maps(material: &ufbx::Material) -> impl Iterator<Item = (Slot, &ufbx::Texture)> {
    let ufbx::Material { pbr, features, .. } = material;
    let physical = [
        (Slot::Metallic, &pbr.metalness),
        (Slot::Roughness, &pbr.roughness),
        (Slot::Glossiness, &pbr.glossiness),
        (Slot::Occlusion, &pbr.ambient_occlusion),
    ];
    let maps = physical.into_iter().filter(|_| features.pbr.enabled).chain([(Slot::Normal, &pbr.normal_map)]);
    maps.filter_map(|(slot, map)| Some((slot, file_of(map)?)))
}

pub fn needs_tangents(material: Option<&ufbx::Material>) -> bool {
    material.is_some_and(|material| file_of(&material.pbr.normal_map).is_some())
}

/// For a mesh's two sets of UVs.
pub fn coordinates(material: Option<&ufbx::Material>) -> [Coordinates; 2] {
    material.map_or([None; 2], textures_of).map(|texture| texture.map(Coordinates::of).unwrap_or_default())
}

fn value(map: &ufbx::MaterialMap) -> Option<Vec4> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    let value = if map.value_components == 1 { Vec4::splat(x as f32) } else { glam::dvec4(x, y, z, w).as_vec4() };
    (map.has_value && value.is_finite()).then_some(value.max(Vec4::ZERO))
}

fn scalar(map: &ufbx::MaterialMap, absent: f32) -> f32 {
    value(map).map_or(absent, |value| value.x)
}

/// In linear light. A texture takes the place of the colour.
fn color(map: &ufbx::MaterialMap, factor: &ufbx::MaterialMap, absent: f32) -> Vec3 {
    let color = if file_of(map).is_some() { Vec3::ONE } else { value(map).map_or(Vec3::splat(absent), |it| it.xyz()) };
    color * scalar(factor, 1.0)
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

fn surface(material: &ufbx::Material, textures: &Textures) -> Surface {
    let pbr = &material.pbr;
    let [texture, glow] = textures_of(material).map(|it| it.map(|it| sampled(it, textures.image(it).to_srgb())));
    let (opacity, smooth) = (opacity(material), 1.0 - scalar(&pbr.roughness, 1.0).min(1.0));
    let surface = Surface {
        name: material.element.name.to_string(),
        color: color(&pbr.base_color, &pbr.base_factor, 0.6).map(srgb::encode).extend(opacity).into(),
        texture,
        emissive: color(&pbr.emission_color, &pbr.emission_factor, 0.0).map(srgb::encode).into(),
        glow,
        alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
        gloss: 0.08.lerp(1.0, smooth),
        ..Surface::default()
    };
    Surface { pbr: physical(material, &surface, textures).map(Into::into), ..surface }
}

/// `None` for a Lambert or Phong material with no normal map. Every map is read with the base colour's set of UVs.
fn physical(material: &ufbx::Material, surface: &Surface, textures: &Textures) -> Option<Pbr> {
    // A mesh's coordinates have the base colour's transform, and V turned over.
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    let [base, _] = coordinates(Some(material));
    let map = |(slot, texture): (Slot, &ufbx::Texture)| {
        let transform = flip * Coordinates::of(texture).transform * base.transform.inverse() * flip;
        let transform = Some(transform).filter(Affine2::is_finite).unwrap_or_default();
        (slot, Map { transform, ..Map::new(sampled(texture, textures.image(texture).clone())) })
    };
    let (maps, pbr): (BTreeMap<_, _>, _) = (further_maps(material).map(map).collect(), &material.pbr);
    if !material.features.pbr.enabled {
        return (!maps.is_empty()).then(|| Pbr { maps, ..Pbr::from_phong(surface) });
    }
    // A texture takes the place of its value.
    let factor = |slot, map, absent| if maps.contains_key(&slot) { 1.0 } else { scalar(map, absent) };
    Some(Pbr {
        metallic: factor(Slot::Metallic, &pbr.metalness, 0.0),
        roughness: if maps.contains_key(&Slot::Glossiness) {
            0.0
        } else {
            factor(Slot::Roughness, &pbr.roughness, 0.5)
        },
        clearcoat: scalar(&pbr.coat_factor, 0.0).min(1.0),
        clearcoat_roughness: scalar(&pbr.coat_roughness, 0.0),
        maps,
        ..Pbr::default()
    })
}
