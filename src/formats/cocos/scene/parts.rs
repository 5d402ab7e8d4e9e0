//! A model's parts and surfaces, as the scene's renderers add them.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::file::list;
use super::loader::Loader;
use super::rigs::{self, Rig};
use super::tree::{Component, Node, Tree};
use crate::asset::{Alpha, MemoryBudget, Model, ModelNode, ModelPart, Surface, check_parts};
use crate::diag::{Diagnostic, Result};
use crate::formats::cocos::assets::uuid_of;
use crate::formats::cocos::runtime::world::Renderer;
use crate::formats::cocos::{stock, syntax};
use crate::scene::animation::{Deformer, Motion, Poses};
use crate::scene::{Mesh, Texture, TextureSource};

const MAX_POSED_BYTES: u64 = 2 << 30;

pub struct Parts {
    pub model: Model,
    /// Each surface, by all that tells it from the others.
    surfaces: HashMap<(String, Option<usize>, [u32; 6]), usize>,
    /// By their roots.
    rigs: HashMap<usize, Rc<Rig>>,
    rest: Poses,
    pub budget: MemoryBudget,
}

pub fn is_mesh_renderer(class: &str) -> bool {
    // The last two are the names before 3.0.
    matches!(class, "cc.MeshRenderer" | "cc.SkinnedMeshRenderer" | "cc.ModelComponent" | "cc.SkinningModelComponent")
}

impl Parts {
    pub fn new(tree: &Tree) -> Self {
        let node = |node: &Node| ModelNode { name: node.name().into(), parent: node.parent, light: None };
        let model = Model { nodes: tree.nodes.iter().map(node).collect(), ..Model::default() };
        let budget = MemoryBudget::new("the skeletons, posed meshes and sprites", MAX_POSED_BYTES);
        Self { model, surfaces: HashMap::new(), rigs: HashMap::new(), rest: Poses::at(0.0), budget }
    }

    /// The index of the surface that `renderer` draws. `texture` is a sprite's.
    pub fn surface(&mut self, renderer: Renderer, texture: Option<&Texture>) -> usize {
        let Renderer { ref material, layer, casts_shadow, receives_shadow, shadow_bias, priority, .. } = renderer;
        let image =
            texture.and_then(|it| if let TextureSource::Image(image) = &it.source { Some(image.id()) } else { None });
        let [bias, normal_bias] = shadow_bias.map(f32::to_bits);
        let settings = [layer, casts_shadow.into(), receives_shadow.into(), bias, normal_bias, priority as u32];
        *self.surfaces.entry((material.name.clone(), image, settings)).or_insert_with(|| {
            let color = syntax::numbers(&renderer.material.json["_props"][0]["mainColor"]);
            self.model.surfaces.push(Surface {
                name: renderer.material.name.clone(),
                color: color.and_then(|color| color.try_into().ok()).unwrap_or([1.0; 4]),
                texture: texture.cloned(),
                alpha: if renderer.is_sprite { Alpha::Blend } else { Alpha::Opaque },
                unlit: renderer.is_sprite,
                double_sided: renderer.is_sprite,
                native: Some(Arc::new(renderer)),
                ..Surface::default()
            });
            self.model.surfaces.len() - 1
        })
    }

    fn rig(&mut self, tree: &Tree, root: usize, loader: &mut Loader) -> Result<Rc<Rig>> {
        if !self.rigs.contains_key(&root) {
            self.rigs.insert(root, Rig::new(tree, root, loader, &self.budget)?.into());
        }
        Ok(Rc::clone(&self.rigs[&root]))
    }

    pub fn add_meshes(&mut self, tree: &Tree, active: &[usize], loader: &mut Loader) -> Result<()> {
        // For each node, the nearest from it upwards that plays a clip.
        let mut players = vec![None; tree.nodes.len()];
        for &node in active {
            let plays = rigs::player(tree, node).and_then(rigs::model_clip).is_some();
            players[node] = if plays { Some(node) } else { tree.nodes[node].parent.and_then(|parent| players[parent]) };
            for renderer in tree.components_of(node).filter(|it| is_mesh_renderer(it.item.class())) {
                self.add_mesh(tree, renderer, players[node], loader)?;
            }
        }
        Ok(())
    }

    fn add_mesh(
        &mut self,
        tree: &Tree,
        renderer: &Component,
        player: Option<usize>,
        loader: &mut Loader,
    ) -> Result<()> {
        let &Component { ref item, node, .. } = renderer;
        let Some(uuid) = uuid_of(item.get("_mesh")) else { return Ok(()) };
        let Some((model, index)) = loader.mesh(uuid, &|| item.place("_mesh"))? else { return Ok(()) };
        let (mesh, world) = (&model.meshes[index], tree.nodes[node].world.as_mat4());
        if !world.is_finite() {
            let message = "the node's transform is too large for a float, so its mesh is left out";
            return loader.fault(|| Diagnostic::error(message).at(tree.nodes[node].item.place("_lscale")));
        }
        let is_skinned = item.class().starts_with("cc.Skin") && !mesh.skin.is_empty();
        let skinning_root = tree.referred_node(item, &item.stored()["_skinningRoot"]).or(tree.nodes[node].parent);
        let root = if is_skinned { skinning_root } else { player };
        let rig = root.map(|root| self.rig(tree, root, loader)).transpose()?;
        let skin = rig.as_ref().filter(|_| is_skinned).map(|rig| rig.skin(&model.nodes, &mesh.skin));
        for (index, submesh) in mesh.submeshes.iter().enumerate() {
            let reference = list(item.get("_materials")).get(index).unwrap_or_default();
            let material = loader.material(reference, &|| item.place("_materials"))?;
            let renderer = Renderer {
                material: material.unwrap_or_else(|| loader.built_in_material("missing", stock::missing_material)),
                layer: tree.nodes[node].layer(),
                casts_shadow: item.number("_shadowCastingMode", 0.0) != 0.0,
                receives_shadow: item.number("_shadowReceivingMode", 1.0) != 0.0,
                shadow_bias: ["_shadowBias", "_shadowNormalBias"].map(|key| item.number(key, 0.0) as f32),
                priority: item.number("_priority", 0.0) as i32,
                is_sprite: false,
            };
            let mut part = ModelPart::new(Arc::clone(&submesh.shape.mesh), self.surface(renderer, None), world);
            if let Some(rig) = &rig {
                let deformer = skin.clone().map(|skin| Deformer::new(Arc::clone(&submesh.shape), Some(skin), 0..0));
                self.budget.spend(deformer.as_ref().map_or(0, Deformer::cost))?;
                self.pose(&mut part, Motion { deformer: deformer.map(Arc::new), ..rig.motion(node) });
            }
            self.model.parts.push(ModelPart { node: Some(node), ..part });
        }
        check_parts(self.model.parts.len())
    }

    fn pose(&mut self, part: &mut ModelPart, motion: Motion) {
        let placement = motion.place(self.rest.of(&motion));
        let mesh: Option<Arc<Mesh>> = placement.deformed.map(|deformed| deformed.mesh);
        (part.mesh, part.transform) = (mesh.unwrap_or_else(|| Arc::clone(&part.mesh)), placement.transform.as_mat4());
        part.motion = (!motion.skeleton.clips.is_empty()).then(|| motion.into());
    }
}
