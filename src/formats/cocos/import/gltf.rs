//! A glTF file's nodes, meshes and images. The editor numbers them as the file does.

use std::path::Path;
use std::sync::Arc;

use glam::Affine2;
use gltf_json::mesh::{Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use serde_json::Value as Json;

use super::meta::Meta;
use super::model::{ImportedClip, ImportedMesh, ImportedModel, ImportedNode, Submesh};
use super::{gltf_material, tangents};
use crate::diag::{Diagnostic, Result};
use crate::files::Files;
use crate::formats::gltf::{self, Gltf, Rig, UvLayout};
use crate::scene::srgb;

/// The default scene's nodes, numbered as the rig's joints.
fn nodes(file: &Gltf) -> Result<(Vec<ImportedNode>, Rig)> {
    let rig = Rig::read(file, &gltf::placed(file, None)?)?;
    let node = |joint: &_| ImportedNode { name: String::new(), joint: Clone::clone(joint), mesh: None };
    let mut nodes: Vec<_> = rig.skeleton.joints.iter().map(node).collect();
    for (index, (node, joint)) in file.root.nodes.iter().zip(&rig.joints).enumerate() {
        let Some(joint) = *joint else { continue };
        nodes[joint].name = node.name.clone().unwrap_or_else(|| format!("Node-{index}"));
        nodes[joint].mesh = node.mesh.map(|mesh| file.get(mesh, "meshes").map(|_| mesh.value())).transpose()?;
    }
    Ok((nodes, rig))
}

pub fn model(files: &Files, path: &Path, bytes: &[u8], meta: Meta) -> Result<ImportedModel> {
    let file = gltf::open(files, path, bytes)?;
    let (nodes, rig) = nodes(&file)?;
    let mut meshes = vec![ImportedMesh::default(); file.root.meshes.len()];
    for node in &file.root.nodes {
        let mesh = node.mesh.and_then(|mesh| meshes.get_mut(mesh.value())).filter(|mesh| mesh.skin.is_empty());
        if let (Some(mesh), Some(skin), false) = (mesh, node.skin, nodes.is_empty()) {
            mesh.skin = gltf::read_skin(&file, skin, &rig)?.to_vec();
        }
    }
    let mut attributes = vec![[false; 2]; file.root.materials.len()];
    for (index, (source, mesh)) in file.root.meshes.iter().zip(&mut meshes).enumerate() {
        for (number, primitive) in source.primitives.iter().enumerate() {
            let label = format!("meshes[{index}].primitives[{number}]");
            mesh.submeshes.extend(submesh(&file, primitive, &label, !mesh.skin.is_empty(), meta)?);
            if let Some([colors, second_uvs]) = primitive.material.and_then(|it| attributes.get_mut(it.value())) {
                *colors |= has(primitive, Semantic::Colors(0));
                *second_uvs |= has(primitive, Semantic::TexCoords(1));
            }
        }
    }
    let written = gltf::written_materials(path, bytes)?;
    let texture = |used: &Json| meta.reference("textures", used["index"].as_u64().map(|index| index as usize));
    let material = |(material, attributes)| gltf_material::convert(material, attributes, meta, &texture);
    let materials = written.iter().zip(attributes).map(material).collect();
    Ok(ImportedModel { nodes, mesh_numbers: (0..meshes.len()).map(Some).collect(), meshes, materials })
}

fn has(primitive: &Primitive, semantic: Semantic) -> bool {
    primitive.attributes.contains_key(&Valid(semantic))
}

fn submesh(file: &Gltf, primitive: &Primitive, label: &str, has_skin: bool, meta: Meta) -> Result<Option<Submesh>> {
    let (keeps, calculates) = meta.tangents();
    let tangent_set = (keeps && has(primitive, Semantic::Tangents)).then_some(0);
    let layout = UvLayout { sets: [0, 1], transform: Affine2::IDENTITY, is_read: [false; 2], tangent_set };
    let Some((mut shape, _)) = gltf::read_primitive(file, primitive, label, &layout, has_skin)? else {
        return Ok(None);
    };
    shape.morph_targets.clear();
    let mesh = Arc::make_mut(&mut shape.mesh);
    // The reader encodes colours, and the engine passes them on as they are stored.
    for channel in mesh.colors.iter_mut().flatten().flat_map(|color| &mut color[..3]) {
        *channel = srgb::decode(*channel);
    }
    if calculates && mesh.tangents.is_none() {
        tangents::add(mesh);
    }
    let material = meta.reference("materials", primitive.material.map(|material| material.value()));
    Ok(Some(Submesh { shape: shape.into(), material }))
}

pub fn clip(files: &Files, path: &Path, bytes: &[u8], index: usize) -> Result<Option<ImportedClip>> {
    let (nodes, rig) = nodes(&gltf::open(files, path, bytes)?)?;
    Ok(rig.skeleton.clips.get(index).map(|clip| ImportedClip { clip: clip.clone(), nodes }))
}

pub fn image(files: &Files, path: &Path, bytes: &[u8], index: usize) -> Result<Option<Vec<u8>>> {
    let file = Gltf::parse(files, path, bytes)?;
    let Some(image) = file.root.images.get(index) else { return Ok(None) };
    match (&image.uri, image.buffer_view) {
        (Some(uri), _) => Ok(Some(file.fetch(uri)?.1)),
        (None, Some(view)) => Ok(Some(file.view(view)?.0.to_vec())),
        (None, None) => Err(Diagnostic::error(format!("images[{index}] has neither a uri nor a bufferView"))),
    }
}
