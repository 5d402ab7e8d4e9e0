//! An FBX file as the editor's converters give it: FBX-glTF-conv, or FBX2glTF with `legacyFbxImporter`.
//!
//! Both bake a node's geometric transform into its mesh, and turn the top nodes to Y up. The first scales all geometry and
//! translations to metres. The second scales them by 0.01, leaves the rest of the unit to the top nodes' scales, and adds
//! a `RootNode`.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use glam::{DMat4, DVec3};
use indexmap::{IndexMap, IndexSet};
use serde_json::Value as Json;

use super::meta::{Meta, inverse, pair};
use super::model::{ImportedClip, ImportedMesh, ImportedModel, ImportedNode, Submesh};
use super::{fbx_material, tangents};
use crate::asset::undrawn::Undrawn;
use crate::asset::{MemoryBudget, PointDeformation};
use crate::diag::{Diagnostic, Result};
use crate::files::Files;
use crate::formats::fbx::{self, UvLayout, file_of};
use crate::scene::animation::{Joint, Property};
use crate::scene::{Mesh, MeshBuilder};

struct Converter<'a> {
    scene: &'a ufbx::Scene,
    meta: Meta<'a>,
    is_legacy: bool,
    /// From metres to the units of the nodes below the top ones.
    scale: f64,
    /// Depth first.
    nodes: Vec<&'a ufbx::Node>,
    /// For each `typed_id` of a node, its index in `nodes`.
    numbers: Vec<Option<usize>>,
}

fn parse(bytes: &[u8], has_geometry: bool, has_animation: bool, has_images: bool) -> Result<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        inherit_mode_handling: ufbx::InheritModeHandling::Preserve,
        ignore_geometry: !has_geometry,
        ignore_animation: !has_animation,
        ignore_embedded: !has_images,
        ..fbx::options()
    };
    fbx::parse(bytes, options)
}

impl<'a> Converter<'a> {
    fn new(scene: &'a ufbx::Scene, meta: Meta<'a>) -> Self {
        let is_legacy = meta.settings()["legacyFbxImporter"] == true;
        let unit = Some(scene.settings.unit_meters).filter(|unit| unit.is_normal() && *unit > 0.0).unwrap_or(0.01);
        let scale = match meta.settings()["fbx"]["unitConversion"].as_str() {
            _ if is_legacy => 0.01 / unit,
            Some("hierarchy-level") => 1.0 / unit,
            _ => 1.0,
        };
        let (mut nodes, mut numbers, mut waiting) =
            (Vec::new(), vec![None; scene.nodes.len()], vec![&*scene.root_node]);
        while let Some(node) = waiting.pop() {
            if is_legacy || !node.is_root {
                numbers[node.element.typed_id as usize] = Some(nodes.len());
                nodes.push(node);
            }
            waiting.extend(Vec::from_iter(&node.children).into_iter().rev());
        }
        Self { scene, meta, is_legacy, scale, nodes, numbers }
    }

    /// The factors of a node's translation and of its scale.
    fn factors(&self, node: &ufbx::Node) -> [f64; 2] {
        if node.node_depth == 1 { [1.0, self.scale.recip()] } else { [self.scale, 1.0] }
    }

    fn node(&self, node: &ufbx::Node) -> ImportedNode {
        let (mut rest, [translation, scale]) = (fbx::rest_of(node), self.factors(node));
        (rest.translation, rest.scale) = (translation * rest.translation, scale * rest.scale);
        let parent = node.parent.as_ref().and_then(|parent| self.numbers[parent.element.typed_id as usize]);
        let name = if node.is_root { "RootNode" } else { &node.element.name };
        ImportedNode { name: name.into(), joint: Joint::new(parent, rest), mesh: None }
    }

    /// A mesh's parts in the order of its primitives, each with its material.
    fn parts(&self, node: &'a ufbx::Node) -> Vec<(&'a ufbx::MeshPart, Option<&'a ufbx::Material>)> {
        let Some(mesh) = &node.mesh else { return Vec::new() };
        let mut parts: Vec<_> = mesh.material_parts.iter().filter(|part| part.num_triangles > 0).collect();
        if self.is_legacy {
            parts.sort_by_key(|part| part.face_indices.first().copied());
        }
        parts.into_iter().map(|part| (part, node.materials.get(part.index as usize).map(|it| &**it))).collect()
    }

    /// The textures of the nodes' materials, in the order of their first use.
    fn textures(&self) -> Vec<&'a ufbx::Texture> {
        let (mut seen, mut textures) = (HashSet::new(), IndexMap::new());
        let materials = self.nodes.iter().flat_map(|node| &node.materials);
        for material in materials.filter(|material| seen.insert(material.element.typed_id)) {
            let others = material.textures.iter().flat_map(|used| &used.texture.file_textures);
            for texture in file_of(&material.fbx.diffuse_color).into_iter().chain(others) {
                textures.insert(texture.element.typed_id, texture);
            }
        }
        textures.into_values().collect()
    }

    fn mesh(&self, node: &'a ufbx::Node, source: &ufbx::Mesh, budget: &MemoryBudget) -> Result<ImportedMesh> {
        let scale = DMat4::from_scale(DVec3::splat(self.scale));
        let baked = scale * fbx::matrix(&node.geometry_to_node);
        let deformation = PointDeformation { morph_targets: Vec::new(), ..fbx::deformation(source, budget)? };
        let joint = |&(id, bind): &(usize, DMat4)| (self.numbers[id].unwrap_or(0), scale * bind * baked.inverse());
        let skin = fbx::skin(source, node).map_or(Vec::new(), |skin| skin.iter().map(joint).collect());
        let mut submeshes = Vec::new();
        for (part, _) in self.parts(node) {
            let (mut mesh, points) = fbx::triangles(source, part, &UvLayout::default(), budget)?;
            if !baked.abs_diff_eq(DMat4::IDENTITY, 1e-9) {
                mesh = Mesh::from(MeshBuilder::from(&mesh).transformed(baked.as_mat4()));
            }
            if !mesh.positions.iter().all(|position| position.is_finite()) {
                return Err(Diagnostic::error("a node's transform is not finite"));
            }
            if self.meta.tangents().1 {
                tangents::add(&mut mesh);
            }
            let shape = deformation.for_mesh(mesh.into(), &points, budget)?.into();
            submeshes.push(Submesh { shape, material: Json::Null });
        }
        Ok(ImportedMesh { submeshes, skin })
    }

    /// Gives the submeshes their references to materials, and returns the materials.
    fn materials(&self, owners: &[&'a ufbx::Node], meshes: &mut [ImportedMesh]) -> Vec<Json> {
        let mut used = IndexMap::<_, (_, [bool; 2])>::new();
        for node in owners {
            let mesh = node.mesh.as_ref();
            let has = mesh.map_or([false; 2], |mesh| [mesh.vertex_color.exists, mesh.uv_sets.len() > 1]);
            for material in self.parts(node).into_iter().filter_map(|(_, material)| material) {
                let (_, attributes) = used.entry(material.element.typed_id).or_insert((material, has));
                *attributes = [attributes[0] || has[0], attributes[1] || has[1]];
            }
        }
        let names = Vec::from_iter(used.values().map(|(material, _)| vec![&*material.element.name]));
        let pairs = pair(&self.meta.names("materials"), &names);
        let numbers = inverse(&pairs, used.len());
        for (node, mesh) in owners.iter().zip(meshes) {
            for ((_, material), submesh) in self.parts(node).into_iter().zip(&mut mesh.submeshes) {
                let number = material.and_then(|material| numbers[used.get_index_of(&material.element.typed_id)?]);
                submesh.material = self.meta.reference("materials", number);
            }
        }

        let textures = self.textures();
        let names = Vec::from_iter(textures.iter().map(|texture| vec![&*texture.element.name]));
        let numbers = inverse(&pair(&self.meta.names("textures"), &names), textures.len());
        let numbers: HashMap<_, _> = textures.iter().map(|texture| texture.element.typed_id).zip(numbers).collect();
        let texture = |map: &ufbx::MaterialMap| {
            self.meta.reference("textures", file_of(map).and_then(|texture| *numbers.get(&texture.element.typed_id)?))
        };
        let program = &self.scene.metadata.original_application.name;
        let convert = |item: usize| fbx_material::convert(used[item].0, program, used[item].1, self.meta, &texture);
        pairs.into_iter().map(|item| item.map_or(Json::Null, convert)).collect()
    }
}

pub fn model(bytes: &[u8], meta: Meta) -> Result<ImportedModel> {
    let scene = parse(bytes, true, false, false)?;
    let (converter, budget, names) = (Converter::new(&scene, meta), fbx::budget(), meta.names("meshes"));
    // Whether nodes share a mesh depends on the converter's version, and shows in the number of meshes.
    let has_shared = names.len() < converter.nodes.iter().filter(|node| node.mesh.is_some()).count();
    let (mut model, mut owners, mut known) = (ImportedModel::default(), Vec::new(), IndexSet::new());
    for &node in &converter.nodes {
        let mut imported = converter.node(node);
        if let Some(source) = &node.mesh {
            let materials = Vec::from_iter(node.materials.iter().map(|material| material.element.typed_id));
            let own = (!has_shared || node.has_geometry_transform && !converter.is_legacy).then_some(model.nodes.len());
            let (index, is_new) = known.insert_full((source.element.typed_id, materials, own));
            if is_new {
                model.meshes.push(converter.mesh(node, source, &budget)?);
                owners.push(node);
            }
            imported.mesh = Some(index);
        }
        model.nodes.push(imported);
    }
    let aliases = |node: &&'_ ufbx::Node| -> Vec<String> {
        [&node.element]
            .into_iter()
            .chain(node.mesh.iter().map(|it| &it.element))
            .map(|it| it.name.to_string())
            .collect()
    };
    let aliases = Vec::from_iter(owners.iter().map(aliases));
    let aliases = Vec::from_iter(aliases.iter().map(|names| names.iter().map(String::as_str).collect()));
    model.mesh_numbers = pair(&names, &aliases);
    model.materials = converter.materials(&owners, &mut model.meshes);
    Ok(model)
}

pub fn clip(bytes: &[u8], meta: Meta, index: usize) -> Result<Option<ImportedClip>> {
    let scene = parse(bytes, false, true, false)?;
    let converter = Converter::new(&scene, meta);
    let rig = fbx::Rig::read(&scene, &fbx::budget(), &mut Undrawn::default())?;
    let (clips, name) = (&rig.skeleton.clips, &meta.settings()["animationImportSettings"][index]["name"]);
    let Some(mut clip) = clips.iter().find(|clip| *name == *clip.name).or(clips.get(index)).cloned() else {
        return Ok(None);
    };
    clip.channels.retain_mut(|channel| {
        let (joint, factor) = match &mut channel.property {
            Property::Translation(joint) => (joint, Some(0)),
            Property::Scale(joint) => (joint, Some(1)),
            Property::Rotation(joint) => (joint, None),
            Property::Weights(_) => return false,
        };
        let Some(number) = converter.numbers[*joint] else { return false };
        let factor = factor.map_or(1.0, |factor: usize| converter.factors(converter.nodes[number])[factor]);
        channel.curve.values = channel.curve.values.iter().map(|value| value * factor as f32).collect();
        *joint = number;
        true
    });
    Ok(Some(ImportedClip { clip, nodes: converter.nodes.iter().map(|node| converter.node(node)).collect() }))
}

/// The legacy converter also lists as embedded an image that it found beside the file.
pub fn image(files: &Files, path: &Path, bytes: &[u8], meta: Meta, index: usize) -> Result<Option<Vec<u8>>> {
    let scene = parse(bytes, false, false, true)?;
    let textures = Converter::new(&scene, meta).textures();
    let names = Vec::from_iter(textures.iter().map(|texture| vec![fbx::file_name(texture), &*texture.element.name]));
    let item = pair(&meta.image_names(), &names).get(index).copied().flatten();
    let content = |texture| match fbx::content_of(texture) {
        [] => files.read(&fbx::locate(files, path, texture)),
        content => Ok(content.to_vec()),
    };
    item.map(|item| content(textures[item])).transpose()
}
