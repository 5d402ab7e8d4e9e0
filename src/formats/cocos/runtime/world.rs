//! What a `.scene` or `.prefab` gives the runtime, as plain data. Objects are the file's own JSON, with prefab overrides
//! applied. A field that is missing takes its class's default.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Mat4;
use serde_json::Value as Json;

use crate::asset::{NativeMaterial, Surface};
use crate::diag::Result;
use crate::formats::cocos::mtl::MaterialFile;
use crate::formats::cocos::project::Project;
use crate::scene::{Material, Texture};

/// The layer of a new node.
pub const DEFAULT_LAYER: u32 = 1 << 30;

/// An object of a scene's file.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub json: Json,
    /// `None` if the file lacks it.
    pub address: Option<Address>,
}

/// Where the opened file holds an object's fields.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Address {
    /// In the object with this index.
    Own(usize),
    /// In the overrides of a `cc.PrefabInstance`, which know the object by a path of file ids.
    InInstance { instance: usize, local_id: Vec<String> },
}

/// An enabled light or camera on an active node.
#[derive(Clone, Debug, Default)]
pub struct Component {
    pub object: Object,
    /// With its `_name`, `_lpos`, `_lrot`, `_lscale` and `_euler`.
    pub node: Object,
    /// From the node's parent to the world.
    pub parent: Mat4,
}

/// All of a scene but its meshes. It is a model's [`setting`](crate::asset::Model::setting).
#[derive(Clone, Debug, Default)]
pub struct World {
    /// The scene's file. The sky's images are found from here.
    pub path: PathBuf,
    /// It remembers where its assets are, so that a reload needs no new index.
    pub project: Arc<Project>,
    /// The members of `cc.SceneGlobals` by their class, such as `cc.FogInfo`. With `None`, as for a prefab, they are
    /// those of the editor's new scene, which also lends its sun if there is no light.
    pub globals: Option<BTreeMap<String, Object>>,
    /// The skybox's `_editableMaterial`.
    pub sky_material: Option<Arc<MaterialFile>>,
    /// In the order of the node tree.
    pub lights: Vec<Component>,
    /// Those that draw to the screen, in the order of the node tree.
    pub cameras: Vec<Component>,
    /// The camera that the view takes the place of.
    pub main_camera: usize,
}

/// How a `cc.MeshRenderer` draws one submesh, or a `cc.Sprite` its quads. It is a surface's `native` material.
#[derive(Clone, Debug)]
pub struct Renderer {
    pub material: Arc<MaterialFile>,
    /// Its node's `_layer`.
    pub layer: u32,
    pub casts_shadow: bool,
    pub receives_shadow: bool,
    /// `_shadowBias` and `_shadowNormalBias`.
    pub shadow_bias: [f32; 2],
    /// Of blended models, one with a lower priority is drawn first.
    pub priority: i32,
    /// Whether it is drawn after all models, in the order of the parts. The surface's texture is its `cc_spriteTexture`.
    pub is_sprite: bool,
}

impl NativeMaterial for Renderer {
    fn is_overlay(&self) -> bool {
        self.is_sprite
    }

    /// Where no effect is compiled, as on a track, it has the built-in shading.
    fn material(&self, surface: &Surface, _: &BTreeMap<String, Texture>) -> Result<Material> {
        Surface { native: None, ..surface.clone() }.material(false)
    }
}
