//! What shows through transmissive surfaces: the rest of the scene, drawn before them into a texture.

use glam::{Vec2, Vec4Swizzles, vec2};

use super::{Bounds, Frame, Phase, Sampler, Step, Target, Texture, TextureSource, Tile};

const TARGET: &str = "backdrop";

/// The material's texture that reads the backdrop.
pub const TEXTURE: &str = "backdrop";
/// The material's value that says how far from its surface it may read, in its mesh's units.
pub const REACH: &str = "thickness";

/// It reads as linear light, which is exposed but not tone mapped. Only a `blurred` one has mipmaps.
pub fn texture(blurred: bool) -> Texture {
    let sampler = if blurred { Sampler::CLAMPED } else { Sampler::FLAT };
    Texture { sampler, ..Texture::target(TARGET) }
}

/// Adds [`Phase::Transmissive`] to the main step, and a step that draws all else. It must follow the frame's effects.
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
    let (size, main) = (frame.inputs.size.as_uvec2(), frame.main.clone());
    frame.targets.push(Target {
        size: (!frame.is_tile).then_some(size),
        has_mipmaps: is_blurred,
        is_srgb: true,
        ..Target::color(TARGET, size)
    });
    let place = main.phases.iter().position(|&phase| phase == Phase::Transparent).unwrap_or(main.phases.len());
    frame.main.phases.insert(place, Phase::Transmissive);
    if frame.is_tile {
        return;
    }

    let reached = readers.iter().filter_map(|&index| {
        let Bounds { min, max } = frame.pose.bounds[index]?;
        let world = frame.pose.objects[index].world;
        let scale =
            [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.length()).into_iter().fold(0.0, f32::max);
        let reach = scale * graph.material_of(index).values.get(REACH).map_or(0.0, |reach| reach.component(0));
        Some(Bounds { min: min - reach, max: max + reach })
    });
    let scissor = if is_blurred { None } else { on_screen(frame, reached) };
    let (color, resolve) = if main.resolve.is_some() { (main.color, Some(TARGET)) } else { (Some(TARGET), None) };
    frame.before.push(Step { label: TARGET, color, resolve, scissor, is_backdrop: true, ..main });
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
