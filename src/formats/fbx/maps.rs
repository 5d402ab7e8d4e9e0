//! Which textures a material reads, and with which of a mesh's UVs.

use glam::{Affine2, Vec4Swizzles, vec2};
use ufbx::ShaderType;

use super::matrix;
use crate::asset::pbr::Slot;

/// The image behind a map. Of layers or a shader's inputs, it is the first.
pub fn file_of(map: &ufbx::MaterialMap) -> Option<&ufbx::Texture> {
    let texture = map.texture.as_ref().filter(|_| map.texture_enabled)?;
    (&texture.file_textures).into_iter().find(|file| file.has_file)
}

/// Whether it is Lambert's or Phong's, whose properties have no physical meaning.
pub fn is_classic(material: &ufbx::Material) -> bool {
    matches!(material.shader_type, ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong)
}

/// The base colour's comes first.
pub fn textures_of(material: &ufbx::Material) -> impl Iterator<Item = (Slot, &ufbx::Texture)> {
    let (ufbx::Material { pbr, fbx, .. }, is_classic) = (material, is_classic(material));
    let classic = |map| if is_classic { file_of(map) } else { None };
    let physical = |map| if is_classic { None } else { file_of(map) };
    let opacity = file_of(&pbr.opacity).or(classic(&fbx.transparency_color)).or(classic(&fbx.transparency_factor));
    let all = [
        (Slot::BaseColor, file_of(&pbr.base_color)),
        (Slot::Opacity, opacity),
        (Slot::Emissive, file_of(&pbr.emission_color)),
        (Slot::Metallic, file_of(&pbr.metalness)),
        (Slot::Roughness, physical(&pbr.roughness)),
        (Slot::Glossiness, file_of(&pbr.glossiness).or(classic(&fbx.specular_exponent))),
        (Slot::Normal, file_of(&pbr.normal_map).or(file_of(&fbx.bump))),
        (Slot::Occlusion, file_of(&pbr.ambient_occlusion)),
        (Slot::Specular, file_of(&pbr.specular_factor)),
        (Slot::SpecularColor, file_of(&pbr.specular_color)),
        (Slot::Clearcoat, file_of(&pbr.coat_factor)),
        (Slot::ClearcoatRoughness, file_of(&pbr.coat_roughness)),
        (Slot::SheenColor, file_of(&pbr.sheen_color)),
        (Slot::Transmission, physical(&pbr.transmission_factor)),
    ];
    all.into_iter().filter_map(|(slot, texture)| Some((slot, texture?)))
}

/// What a material needs of a mesh's two sets of UVs.
#[derive(Debug, Default)]
pub struct UvLayout {
    /// The names of the sets. Where there is none, the mesh's own order counts.
    pub sets: [Option<String>; 2],
    /// The first texture's, which is baked into the first set, so that a user's shader has it too.
    pub transform: Affine2,
    /// The set that a normal map is read with.
    pub tangent_set: Option<usize>,
}

impl UvLayout {
    pub fn of(material: &ufbx::Material) -> Self {
        let Some((_, first)) = textures_of(material).next() else { return Self::default() };
        let mut names = textures_of(material).map(|(_, texture)| &*texture.uv_set);
        let second = names.find(|name| !name.is_empty() && *name != &*first.uv_set);
        let sets = [Some(first.uv_set.to_string()), second.map(Into::into)];
        let layout = Self { sets, transform: transform_of(first), tangent_set: None };
        let normal = textures_of(material).find(|(slot, _)| *slot == Slot::Normal);
        Self { tangent_set: normal.map(|(_, texture)| layout.read(texture).0.into()), ..layout }
    }

    /// Whether `texture` is read with the second set, and through which transform.
    pub fn read(&self, texture: &ufbx::Texture) -> (bool, Affine2) {
        let is_second = self.sets[1].as_deref() == Some(&*texture.uv_set);
        let unbaked = if is_second { Affine2::IDENTITY } else { self.transform.inverse() };
        (is_second, Some(transform_of(texture) * unbaked).filter(Affine2::is_finite).unwrap_or_default())
    }
}

/// For a mesh's coordinates, whose V runs downwards, unlike the file's.
fn transform_of(texture: &ufbx::Texture) -> Affine2 {
    let whole = matrix(&texture.texture_to_uv).as_mat4();
    let flip = Affine2::from_scale_angle_translation(vec2(1.0, -1.0), 0.0, vec2(0.0, 1.0));
    flip * Affine2::from_cols(whole.x_axis.xy(), whole.y_axis.xy(), whole.w_axis.xy()) * flip
}
