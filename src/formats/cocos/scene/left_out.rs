//! The one note of what would change a scene's picture in the engine, and is not drawn.

use std::collections::BTreeMap;

use super::parts::is_mesh_renderer;
use super::rigs;
use super::tree::{Item, Tree};
use crate::formats::cocos::assets::uuid_of;

pub const LIGHTS: [&str; 5] =
    ["cc.DirectionalLight", "cc.SphereLight", "cc.SpotLight", "cc.PointLight", "cc.RangedDirectionalLight"];

/// The ends of the names of classes that are drawn, or that change no still picture.
#[rustfmt::skip]
const ACCOUNTED_FOR: [&str; 32] = [
    "Camera", "Sprite", "Canvas", "RenderRoot2D", "UITransform", "UIOpacity", "Widget", "Animation", "Collider",
    "Collider2D", "RigidBody", "RigidBody2D", "Constraint", "Joint2D", "ConstantForce", "CharacterController",
    "AudioSource", "Button", "Toggle", "ToggleContainer", "Slider", "ScrollView", "ScrollBar", "PageView", "ProgressBar",
    "EditBox", "Layout", "BlockInputEvents", "SafeArea", "PrefabLink", "LabelOutline", "LabelShadow",
];

/// The most kinds that the note names.
const MAX_KINDS: usize = 40;

/// What a component is called in the note, if it belongs there.
fn kind_of(item: &Item) -> Option<String> {
    let class = item.class();
    let kind = match class {
        "cc.Label" | "cc.RichText" => "label",
        "cc.ParticleSystem" | "cc.ParticleSystem2D" => "particle system",
        "sp.Skeleton" => "Spine skeleton",
        "cc.Mask" => "mask",
        "cc.Terrain" => "terrain",
        "cc.Camera" if uuid_of(item.get("_targetTexture")).is_some() => "render texture",
        _ if is_mesh_renderer(class) => {
            let baked = ["bakeSettings", "lightmapSettings"].map(|key| item.file.follow(&item.stored()[key]));
            baked.iter().any(|settings| uuid_of(&settings["texture"]).is_some()).then_some("light map")?
        }
        _ if !class.contains('.') => "script",
        _ if LIGHTS.contains(&class) || ACCOUNTED_FOR.iter().any(|end| class.ends_with(end)) => return None,
        _ => return Some(format!("`{class}` component")),
    };
    Some(kind.into())
}

/// `None` if all is drawn.
pub fn note(tree: &Tree, active: &[usize]) -> Option<String> {
    let mut counts = BTreeMap::<String, usize>::new();
    for &node in active {
        let is_keyed = rigs::player(tree, node).is_some_and(|player| rigs::model_clip(player).is_none());
        let kinds = tree.components_of(node).filter_map(|component| kind_of(&component.item));
        for kind in kinds.chain(is_keyed.then(|| ".anim clip".into())) {
            *counts.entry(kind).or_default() += 1;
        }
    }
    let counted = |(kind, &count): (&String, &usize)| format!("{count} {kind}{}", if count == 1 { "" } else { "s" });
    let kinds = Vec::from_iter(counts.iter().take(MAX_KINDS).map(counted));
    (!kinds.is_empty()).then(|| format!("left out: {}", kinds.join(", ")))
}
