//! What the engine knows of each mesh, and the order in which it draws their passes.

use crate::formats::cocos::context::{ADDED, CASTER, PLANAR};
use crate::formats::cocos::material::{IS_INSTANCED, ORDER};
use crate::params::{Value, Values};
use crate::scene::{Frame, Material, Phase, SceneGraph, StepCamera};

use super::world::{DEFAULT_LAYER, Renderer};

/// The phases of the sky's passes and of sprites', which no stage draws by itself.
pub const SKY: Phase = Phase::Named("skybox");
pub const SPRITE: Phase = Phase::Named("sprite");

const LAYER: &str = "layer";

/// The values by which a material tells of its renderer. With none, it casts shadows.
pub fn marks(renderer: Option<&Renderer>) -> Values {
    let (layer, priority, casts, bias) = renderer
        .map_or((DEFAULT_LAYER, 0, true, [0.0; 2]), |it| (it.layer, it.priority, it.casts_shadow, it.shadow_bias));
    let marks = [
        (LAYER, Value::Int(layer)),
        ("priority", Value::Float(priority as f32)),
        ("casts_shadow", Value::Bool(casts)),
        // It has no reflection probes.
        ("shadow_bias", [bias[0], bias[1], -1.0, -1.0].into()),
    ];
    marks.map(|(name, value)| (format!("renderer.{name}"), value)).into()
}

/// A pass of the main phase.
#[derive(Clone, Copy, Debug)]
struct MainPass {
    index: usize,
    order: u32,
    is_blended: bool,
    is_instanced: bool,
}

/// An instance, with its passes by phase.
#[derive(Debug)]
pub struct Drawable {
    pub instance: usize,
    pub layer: u32,
    priority: i32,
    /// If not, it is of a model in another format.
    pub is_effect: bool,
    pub is_sky: bool,
    pub is_sprite: bool,
    main: Vec<MainPass>,
    pub caster: Option<usize>,
    pub added: Option<usize>,
    pub planar: Option<usize>,
}

impl Drawable {
    /// The instances of effects; and with `takes_all`, those of other materials too.
    pub fn all(graph: &SceneGraph, takes_all: bool) -> Vec<Self> {
        let all = (0..graph.instances.len()).map(|instance| Self::new(instance, graph.material_of(instance)));
        all.filter(|it| takes_all || it.is_effect).collect()
    }

    fn new(instance: usize, material: &Material) -> Self {
        let mark = |name: &str| material.values.get(&format!("renderer.{name}"));
        let whole = |value: Option<&Value>| if let Some(&Value::Int(number)) = value { Some(number) } else { None };
        let phases: Vec<_> = material.phases().collect();
        let find = |name| phases.iter().position(|&phase| phase == Phase::Named(name));
        let is_main = |&index: &usize| !matches!(phases[index], Phase::Named(CASTER | ADDED | PLANAR));
        let describe = |index: usize| {
            let pass = &material.passes[index];
            let order = whole(pass.values.get(ORDER)).unwrap_or(128 << 16);
            MainPass {
                index,
                order,
                is_blended: pass.state.blend.is_some(),
                is_instanced: pass.values.contains_key(IS_INSTANCED),
            }
        };
        let main: Vec<_> = (0..phases.len()).filter(is_main).map(describe).collect();
        let casts = mark("casts_shadow") == Some(&Value::Bool(true));
        let first = main.iter().min_by_key(|pass| pass.order as u16);
        Self {
            instance,
            layer: whole(mark(LAYER)).unwrap_or(DEFAULT_LAYER),
            priority: mark("priority").map_or(0, |value| value.component(0) as i32),
            is_effect: mark(LAYER).is_some(),
            is_sky: phases.contains(&SKY),
            is_sprite: phases.contains(&SPRITE),
            caster: find(CASTER).filter(|_| casts),
            added: find(ADDED).filter(|_| first.is_none_or(|pass| !pass.is_blended)),
            planar: find(PLANAR).filter(|_| casts),
            main,
        }
    }
}

/// An instance and a pass.
pub type Item = (usize, usize);

/// The main passes of what a camera sees, each list in the order of drawing.
#[derive(Default)]
pub struct Queues {
    /// It ends with the instanced passes, whether they blend or not.
    pub opaque: Vec<Item>,
    pub blended: Vec<Item>,
    pub sprites: Vec<Item>,
}

impl Queues {
    pub fn new(frame: &Frame, camera: StepCamera, seen: &[&Drawable]) -> Self {
        let (mut queues, mut models) = (Self::default(), Vec::new());
        for drawable in seen {
            let depth =
                frame.pose.bounds[drawable.instance].map_or(0.0, |it| -camera.view.transform_point3(it.center()).z);
            if drawable.is_sprite {
                let mut passes = drawable.main.clone();
                passes.sort_by_key(|pass| pass.order as u16);
                queues.sprites.extend(passes.iter().map(|pass| (drawable.instance, pass.index)));
                continue;
            }
            for pass in &drawable.main {
                let key = match (pass.is_instanced, pass.is_blended) {
                    (false, false) => ((0, 0, pass.order), depth),
                    (true, is_blended) => ((1, i32::from(is_blended), 0), 0.0),
                    (false, true) => ((2, drawable.priority, pass.order), -depth),
                };
                models.push((key, (drawable.instance, pass.index)));
            }
        }
        models.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for (((queue, ..), _), item) in models {
            if queue < 2 { &mut queues.opaque } else { &mut queues.blended }.push(item);
        }
        queues
    }
}
