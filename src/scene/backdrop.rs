//! What shows through transmissive surfaces: a copy of the picture, made before they are drawn.

use glam::{Vec2, Vec4Swizzles, vec2};

use super::{Bounds, Frame, Load, Phase, Sampler, Step, Target, Texture, TextureSource, Tile};

const TARGET: &str = "backdrop";

/// The material's texture that reads the backdrop.
pub const TEXTURE: &str = "backdrop";
/// The material's value that says how far from its surface it may read, in its mesh's units.
pub const REACH: &str = "thickness";

/// It reads as linear light after tone mapping. Only a `blurred` one has mipmaps.
pub fn texture(blurred: bool) -> Texture {
    let sampler = if blurred { Sampler::CLAMPED } else { Sampler::FLAT };
    Texture { sampler, ..Texture::target(TARGET) }
}

/// Copies the main step's picture, and adds a step for [`Phase::Transmissive`]. It must follow the frame's effects.
pub(super) fn add_to(frame: &mut Frame) {
    let graph = &frame.scene.graph;
    let is_backdrop = |texture: &Texture| matches!(texture.source, TextureSource::Target(TARGET));
    let readers = (0..graph.instances.len())
        .filter(|&index| graph.material_of(index).textures.get(TEXTURE).is_some_and(is_backdrop));
    let readers: Vec<_> = readers.collect();
    if readers.is_empty() {
        return;
    }
    let is_blurred = readers.iter().any(|&index| graph.material_of(index).textures[TEXTURE].sampler.mipmaps.is_some());
    let size = frame.inputs.size.as_uvec2();
    frame.targets.push(Target {
        size: (!frame.is_tile).then_some(size),
        has_mipmaps: is_blurred,
        is_srgb: true,
        ..Target::color(TARGET, size)
    });
    let mut glass = Step { label: "glass", ..frame.main.clone() };
    let place = glass.phases.iter().position(|&phase| phase == Phase::Transparent).unwrap_or(glass.phases.len());
    glass.phases.insert(place, Phase::Transmissive);
    if frame.is_tile {
        frame.main = glass;
        return;
    }
    frame.main.copy_to = Some(TARGET);
    let is_drawn =
        |phase| (0..graph.instances.len()).any(|index| graph.material_of(index).phases().any(|it| it == phase));
    if !frame.main.phases[place..].iter().copied().any(is_drawn) {
        let phases = vec![Phase::Transmissive];
        frame.after.insert(0, Step { phases, idle_phases: Vec::new(), load: Load::Keep, keeps_depth: true, ..glass });
        return;
    }

    // A blended surface may lie on either side of the glass, so the picture is drawn again with all in its order.
    let reached = readers.iter().filter_map(|&index| {
        let Bounds { min, max } = frame.pose.bounds[index]?;
        let world = frame.pose.objects[index].world;
        let scale =
            [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.length()).into_iter().fold(0.0, f32::max);
        let reach = scale * graph.material_of(index).values.get(REACH).map_or(0.0, |reach| reach.component(0));
        Some(Bounds { min: min - reach, max: max + reach })
    });
    frame.main.scissor = if is_blurred { None } else { on_screen(frame, reached) };
    frame.after.insert(0, glass);
}

/// The part of the picture that `boxes` cover, with a margin for filtering. `None` if one reaches behind the camera.
fn on_screen(frame: &Frame, boxes: impl Iterator<Item = Bounds>) -> Option<Tile> {
    let (view_projection, size) = (frame.main.camera.view_projection(), frame.inputs.size);
    let (mut min, mut max) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for corner in boxes.flat_map(Bounds::corners) {
        let clip = Some(view_projection * corner.extend(1.0)).filter(|clip| clip.w > 0.0)?;
        let pixel = (0.5 + vec2(0.5, -0.5) * clip.xy() / clip.w) * size;
        (min, max) = (min.min(pixel), max.max(pixel));
    }
    let origin = (min - 2.0).floor().min(size - 1.0).max(Vec2::ZERO);
    let end = (max + 2.0).ceil().min(size).max(origin + 1.0);
    Some(Tile { origin: origin.as_uvec2(), size: (end - origin).as_uvec2() })
}
