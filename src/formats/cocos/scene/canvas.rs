//! The layout of 2D nodes on a screen: the project's design resolution, each `cc.Widget`, and each Canvas's camera.

use glam::{DVec2, DVec3, Vec3Swizzles};
use serde_json::{Value as Json, json};

use super::tree::{Item, Target, Tree, number};

/// The size that Creator 3.8 gives a new project.
const DESIGN: DVec2 = DVec2::new(1280.0, 720.0);
/// Where a Canvas puts its camera.
const CAMERA_Z: f64 = 1000.0;

/// A node's `cc.UITransform`.
#[derive(Clone, Copy)]
pub struct Rect {
    pub size: DVec2,
    pub anchor: DVec2,
}

impl Rect {
    pub fn of(tree: &Tree, node: usize) -> Option<Self> {
        let item = &tree.components[transform_of(tree, node)?].item;
        let size = item.numbers("_contentSize", ["width", "height"], [100.0; 2]).into();
        Some(Self { size, anchor: item.numbers("_anchorPoint", ["x", "y"], [0.5; 2]).into() })
    }

    pub fn min(self) -> DVec2 {
        -self.anchor * self.size
    }
}

/// It counts even when it is disabled.
fn transform_of(tree: &Tree, node: usize) -> Option<usize> {
    tree.nodes[node].components.iter().copied().find(|&it| tree.components[it].item.class() == "cc.UITransform")
}

/// What a picture shows, in design units.
struct Screen {
    /// What a widget at the top of the tree aligns with.
    visible: DVec2,
    height: f64,
}

impl Screen {
    /// `settings` is the project's `designResolution`. Without a size there, the Canvas has the one that it was saved with.
    fn new(settings: &Json, canvas: Option<Rect>, aspect: f64) -> Self {
        let usual = canvas.map_or(DESIGN, |canvas| canvas.size);
        let design = DVec2::new(number(&settings["width"], usual.x), number(&settings["height"], usual.y));
        let design = design.max(DVec2::ONE);
        let (by_width, by_height) = (design.x / aspect, design.y);
        match (settings["fitWidth"] != false, settings["fitHeight"] == true) {
            (true, false) => Self { visible: design.with_y(by_width), height: by_width },
            (false, true) => Self { visible: design.with_x(by_height * aspect), height: by_height },
            (true, true) => Self { visible: design, height: by_width.max(by_height) },
            (false, false) => Self { visible: design, height: by_width.min(by_height) },
        }
    }
}

/// Lays the tree out for a picture of `aspect`. Returns the components that are the Canvases' cameras.
pub fn lay_out(tree: &mut Tree, active: &[usize], settings: &Json, aspect: f64) -> Vec<usize> {
    let canvases = Vec::from_iter(active.iter().copied().filter(|&node| tree.find(node, "cc.Canvas").is_some()));
    let screen = Screen::new(settings, canvases.first().and_then(|&node| Rect::of(tree, node)), aspect);
    for &node in active {
        align(tree, node, &screen);
    }
    tree.place_nodes();
    let cameras = Vec::from_iter(canvases.iter().filter_map(|&canvas| aim_camera(tree, canvas, &screen)));
    tree.place_nodes();
    cameras
}

fn vector(position: DVec3) -> Json {
    json!({"__type__": "cc.Vec3", "x": position.x, "y": position.y, "z": position.z})
}

fn aim_camera(tree: &mut Tree, canvas: usize, screen: &Screen) -> Option<usize> {
    let item = tree.find(canvas, "cc.Canvas")?;
    let Target::Component(camera) = tree.referred(item, &item.stored()["_cameraComponent"])? else { return None };
    if item.flag("_alignCanvasWithScreen", true) {
        let (node, eye) = (tree.components[camera].node, tree.nodes[canvas].world.w_axis.truncate().with_z(CAMERA_Z));
        let position = tree.parent_world(node).inverse().transform_point3(eye);
        tree.nodes[node].item.set("_lpos", vector(position));
        tree.components[camera].item.set("_orthoHeight", (screen.height / 2.0).into());
    }
    Some(camera)
}

/// The shift and then the factor that take a point of `target` to the space of `parent`, as the engine has them: it ignores
/// rotations.
fn from_target(tree: &Tree, parent: usize, target: usize) -> (DVec2, DVec2) {
    let (mut node, mut shift, mut scale) = (parent, DVec2::ZERO, tree.nodes[parent].local().scale.xy());
    loop {
        shift += tree.nodes[node].local().translation.xy();
        match tree.nodes[node].parent {
            None => return (DVec2::ZERO, DVec2::ONE),
            Some(above) if above == target => {
                return (-shift, scale.map(|it| if it == 0.0 { 1.0 } else { it.recip() }));
            }
            Some(above) => node = above,
        }
        let above = tree.nodes[node].local().scale.xy();
        (shift, scale) = (shift * above, scale * above);
    }
}

/// A widget's three alignments along each axis, from low to high: the flag, and the name in its fields.
const SIDES: [[(u32, &str); 3]; 2] =
    [[(8, "Left"), (16, "HorizontalCenter"), (32, "Right")], [(4, "Bottom"), (2, "VerticalCenter"), (1, "Top")]];

/// The margin of an alignment that is on. `extent` is the target's.
fn margin(widget: &Item, (flag, name): (u32, &str), extent: f64) -> Option<f64> {
    let unit = if widget.flag(&format!("_isAbs{name}"), true) { 1.0 } else { extent };
    let key = format!("_{}{}", name[..1].to_lowercase(), &name[1..]);
    (widget.bits("_alignFlags", 0) & flag != 0).then(|| unit * widget.number(&key, 0.0))
}

fn align(tree: &mut Tree, node: usize, screen: &Screen) -> Option<()> {
    let (widget, parent) = (tree.find(node, "cc.Widget")?, tree.nodes[node].parent?);
    let target = tree.referred_node(widget, &widget.stored()["_target"]);
    let (shift, factor) = target.map_or((DVec2::ZERO, DVec2::ONE), |target| from_target(tree, parent, target));
    let outer = target.unwrap_or(parent);
    let is_scene = tree.nodes[outer].item.class() == "cc.Scene";
    let size = if is_scene { screen.visible } else { DVec2::ZERO };
    let frame = Rect::of(tree, outer).unwrap_or(Rect { size, anchor: DVec2::ZERO });
    let (mut own, local) = (Rect::of(tree, node)?, tree.nodes[node].local());
    let mut position = local.translation;
    for (axis, sides) in SIDES.into_iter().enumerate() {
        let (start, extent, scale) = (frame.min()[axis], frame.size[axis], local.scale[axis].abs());
        let [low, middle, high] = sides.map(|side| margin(widget, side, extent));
        let in_parent = |along: f64| (along + shift[axis]) * factor[axis];
        // Without a UITransform, the target's edges are the screen's.
        let end = if transform_of(tree, outer).is_some() { start + extent } else { screen.visible[axis] };
        let (low, high) = (low.map(|it| in_parent(start + it)), high.map(|it| in_parent(end - it)));
        let anchor = if local.scale[axis] < 0.0 { 1.0 - own.anchor[axis] } else { own.anchor[axis] };
        let length = own.size[axis] * scale;
        position[axis] = match (low, middle, high) {
            (Some(low), _, Some(high)) => {
                if scale != 0.0 {
                    own.size[axis] = (high - low) / scale;
                }
                low + anchor * (high - low)
            }
            (_, Some(middle), _) => in_parent(start + extent / 2.0 + middle) + (anchor - 0.5) * length,
            (Some(low), ..) => low + anchor * length,
            (.., Some(high)) => high + (anchor - 1.0) * length,
            (None, None, None) => continue,
        };
    }
    let transform = transform_of(tree, node)?;
    tree.components[transform].item.set("_contentSize", json!({"width": own.size.x, "height": own.size.y}));
    tree.nodes[node].item.set("_lpos", vector(position));
    Some(())
}
