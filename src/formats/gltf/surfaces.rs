//! The materials that a scene's primitives use, under every variant, as surfaces.

use std::collections::HashMap;
use std::sync::Arc;

use glam::Affine2;
use gltf_json::{self as json, Index};

use super::Gltf;
use super::material::Material;
use super::properties::Properties;
use super::textures::Textures;
use crate::asset::pbr::{Map, Slot};
use crate::asset::{MaterialVariant, Surface};
use crate::diag::Result;

type MaterialIndex = Option<Index<json::Material>>;

/// Which of a primitive's sets of texture coordinates become its mesh's two.
///
/// The base colour's come first, with its transform applied, so that a user's shader reads that texture rightly.
#[derive(Clone, Copy, Debug)]
pub struct UvLayout {
    pub sets: [u32; 2],
    pub transform: Affine2,
    /// Whether a map is read with each.
    pub is_read: [bool; 2],
    /// The set that tangents follow, if they are needed.
    pub tangent_set: Option<u32>,
}

impl UvLayout {
    /// From the first coordinates back to their set, if the transform can be undone.
    fn inverse(&self) -> Option<Affine2> {
        Some(self.transform).filter(|it| it.matrix2.determinant().is_normal()).map(|it| it.inverse())
    }

    /// Whether a map that is read with `set` and `transform` takes the second coordinates, and its transform of those
    /// that it takes. `None` if the mesh has no room for its set.
    fn place(&self, set: u32, transform: Affine2) -> Option<(bool, Affine2)> {
        let undone =
            if transform == self.transform { Some(Affine2::IDENTITY) } else { self.inverse().map(|it| transform * it) };
        undone
            .filter(|_| set == self.sets[0])
            .map(|it| (false, it))
            .or((set == self.sets[1]).then_some((true, transform)))
    }
}

/// What a primitive is drawn with.
#[derive(Clone, Debug)]
pub struct Assigned {
    material: MaterialIndex,
    /// By a variant's index.
    variants: Vec<(usize, MaterialIndex)>,
    pub layout: UvLayout,
}

/// A primitive's materials under the variants that change it.
fn mappings(gltf: &Gltf, primitive: &json::mesh::Primitive, label: &str) -> Result<Vec<(usize, MaterialIndex)>> {
    let mut mappings = Vec::new();
    let json = Properties::new(gltf, format!("{label}.extensions."), &primitive.extensions);
    for mapping in json.list("KHR_materials_variants.mappings")? {
        let material = mapping.index("material")?.map(Index::new);
        mappings.extend(mapping.get::<Vec<f32>>("variants")?.into_iter().flatten().map(|it| (it as usize, material)));
    }
    Ok(mappings)
}

pub struct Materials(HashMap<MaterialIndex, Material>);

impl Materials {
    /// Reads those of the meshes on `nodes`.
    pub fn read(gltf: &Gltf, nodes: impl Iterator<Item = usize>) -> Result<Self> {
        let mut materials = HashMap::from([(None, Material::default())]);
        let meshes: std::collections::BTreeSet<_> = nodes.filter_map(|node| gltf.root.nodes[node].mesh).collect();
        for mesh in meshes {
            for (number, primitive) in gltf.get(mesh, "meshes")?.primitives.iter().enumerate() {
                let others = mappings(gltf, primitive, &format!("meshes[{mesh}].primitives[{number}]"))?;
                for index in others.into_iter().map(|(_, index)| index).chain([primitive.material]).flatten() {
                    if let std::collections::hash_map::Entry::Vacant(entry) = materials.entry(Some(index)) {
                        entry.insert(Material::read(gltf, index)?);
                    }
                }
            }
        }
        Ok(Self(materials))
    }

    /// The indices of the textures that they read.
    pub fn textures(&self) -> impl Iterator<Item = u32> {
        self.0.values().flat_map(|material| &material.maps).map(|(_, texture, _)| texture.index)
    }

    /// For a primitive of a mesh that was read.
    pub fn of(&self, gltf: &Gltf, primitive: &json::mesh::Primitive, label: &str) -> Result<Assigned> {
        let variants = mappings(gltf, primitive, label)?;
        let all =
            || [primitive.material].into_iter().chain(variants.iter().map(|it| it.1)).map(|index| &self.0[&index]);
        let maps = || all().flat_map(|material| &material.maps).map(|&(_, texture, _)| texture);
        let base = self.0[&primitive.material].map(Slot::BaseColor);
        let first = base.map(|base| base.set).or(maps().map(|map| map.set).min()).unwrap_or(0);
        let mut layout = UvLayout {
            sets: [first; 2],
            transform: base.map_or(Affine2::IDENTITY, |base| base.transform),
            is_read: [maps().next().is_some(), false],
            tangent_set: all().find_map(Material::tangent_set),
        };
        let second = maps().find(|map| layout.place(map.set, map.transform).is_none_or(|(is_second, _)| is_second));
        (layout.sets[1], layout.is_read[1]) = (second.map_or(1, |map| map.set), second.is_some());
        Ok(Assigned { material: primitive.material, variants, layout })
    }
}

/// The surfaces in use, each made when it is first asked for.
pub struct Surfaces<'a> {
    gltf: &'a Gltf<'a>,
    materials: &'a Materials,
    textures: Textures,
    known: HashMap<(MaterialIndex, bool, [u32; 2], [u32; 6]), usize>,
    parts: usize,
    pub list: Vec<Surface>,
    pub variants: Vec<MaterialVariant>,
    /// Whether a map was left out, since its set of coordinates was a mesh's third.
    pub lacks_coordinates: bool,
}

impl<'a> Surfaces<'a> {
    pub fn new(gltf: &'a Gltf, materials: &'a Materials, textures: Textures) -> Result<Self> {
        let root = Properties::new(gltf, "extensions.".into(), &gltf.root.extensions);
        let variant = |(index, json): (usize, Properties)| {
            Ok(MaterialVariant { name: json.get("name")?.unwrap_or_else(|| index.to_string()), surfaces: Vec::new() })
        };
        let variants = root
            .list("KHR_materials_variants.variants")?
            .into_iter()
            .enumerate()
            .map(variant)
            .collect::<Result<_>>()?;
        let (known, list) = Default::default();
        Ok(Self { gltf, materials, textures, known, parts: 0, list, variants, lacks_coordinates: false })
    }

    /// The surface of the model's next part. It is `lit` if it has normals.
    pub fn next_part(&mut self, assigned: &Assigned, lit: bool) -> Result<usize> {
        let own = self.index(assigned.material, &assigned.layout, lit)?;
        for &(variant, material) in &assigned.variants {
            let surface = self.index(material, &assigned.layout, lit)?;
            let missing =
                || self.gltf.error(format!("KHR_materials_variants.variants[{variant}] is used but does not exist"));
            self.variants.get_mut(variant).ok_or_else(missing)?.surfaces.push((self.parts, surface));
        }
        self.parts += 1;
        Ok(own)
    }

    fn index(&mut self, material: MaterialIndex, layout: &UvLayout, lit: bool) -> Result<usize> {
        let key = (material, lit, layout.sets, layout.transform.to_cols_array().map(f32::to_bits));
        if let Some(&index) = self.known.get(&key) {
            return Ok(index);
        }
        let Material { surface, pbr, maps } = &self.materials.0[&material];
        let (mut surface, mut pbr) = (Surface { unlit: surface.unlit || !lit, ..surface.clone() }, pbr.clone());
        for &(slot, used, channel) in maps {
            let Some((second_uvs, transform)) = layout.place(used.set, used.transform) else {
                self.lacks_coordinates = true;
                continue;
            };
            let texture = self.textures.get(self.gltf, used.index)?;
            if slot == Slot::BaseColor {
                surface.texture = Some(texture.to_srgb());
            }
            if slot != Slot::BaseColor || second_uvs || transform != Affine2::IDENTITY {
                pbr.maps.insert(slot, Map { texture, second_uvs, transform, channel });
            }
        }
        self.list.push(Surface { pbr: Some(Arc::new(pbr)), ..surface });
        Ok(*self.known.entry(key).or_insert(self.list.len() - 1))
    }
}
