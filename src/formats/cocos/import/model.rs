//! What an import gives, whatever the file's format.

use std::sync::Arc;

use glam::DMat4;
use serde_json::Value as Json;

use crate::scene::animation::{Clip, Deformable, Joint};

pub struct ImportedNode {
    pub name: String,
    /// Its parent is an earlier node.
    pub joint: Joint,
    pub mesh: Option<usize>,
}

#[derive(Clone)]
pub struct Submesh {
    pub shape: Arc<Deformable>,
    /// A reference, or null.
    pub material: Json,
}

#[derive(Clone, Default)]
pub struct ImportedMesh {
    pub submeshes: Vec<Submesh>,
    /// Nodes with their inverse bind matrices. Empty for a rigid mesh.
    pub skin: Vec<(usize, DMat4)>,
}

#[derive(Default)]
pub struct ImportedModel {
    /// Siblings are in the file's order.
    pub nodes: Vec<ImportedNode>,
    pub meshes: Vec<ImportedMesh>,
    /// For each `gltfIndex` of a mesh, its index in `meshes`.
    pub mesh_numbers: Vec<Option<usize>>,
    /// Each `cc.Material`, by its `gltfIndex`.
    pub materials: Vec<Json>,
}

/// A clip whose joints are known by the names of their nodes, from the top down.
pub struct ImportedClip {
    pub clip: Clip,
    pub nodes: Vec<ImportedNode>,
}
