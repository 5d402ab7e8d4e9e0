//! CPU triangle culling for software rasterisers: removes back-facing, sub-sample and occluded triangles. Such a driver
//! spends far more on each triangle than culling does, and much of it on one core.
//!
//! The picture is the same with and without. It applies to programs that are `rigid`.

mod triangle;
mod visible;

use std::ops::Range;

use ahash::AHashMap;
use glam::UVec2;
use wgpu::{ColorWrites, CompareFunction, Face, FrontFace, PolygonMode, PrimitiveTopology};

use self::triangle::Grid;
use self::visible::{PlacedMesh, Visible};
use crate::render::Gpu;
use crate::render::queue::Item;
use crate::render::upload::StreamingBuffer;
use crate::scene::{Bounds, Frame, Pass, Step};

/// Culling pays off from one triangle per this many pixels.
const PIXELS_FOR_A_TRIANGLE: usize = 256;
/// The same for an orthographic view, which is usually a shadow map, and has no shading to save.
const SHADOW_TEXELS_FOR_A_TRIANGLE: usize = 32;
/// More than this would take too much memory.
const MAX_TRIANGLES: usize = 16 << 20;

/// The triangles that survive culling, for each instance of one render pass.
#[derive(Default)]
pub struct TriangleCuller {
    buffer: StreamingBuffer,
    ranges: AHashMap<usize, Range<u32>>,
}

/// Whether a pass's depth test rejects occluded fragments, so that the nearest surface wins in any draw order.
fn respects_depth(Pass { state, .. }: &Pass) -> bool {
    use CompareFunction::{Equal, Less, LessEqual};
    state.stencil.is_none() && (matches!(state.depth_compare, Less | LessEqual | Equal) || !state.depth_write)
}

/// Whether a pass draws triangles with no vertex displacement, and with a normal depth test.
fn is_cullable(Pass { state, program, .. }: &Pass) -> bool {
    use CompareFunction::{Equal, Less, LessEqual};
    program.info.rigid
        && matches!(state.depth_compare, Less | LessEqual | Equal)
        && state.topology.is_none()
        && state.polygon_mode == PolygonMode::Fill
        && !state.bias.is_enabled()
}

/// Whether a pass is opaque at every sample that it covers, and so can occlude others.
fn is_occluder(Pass { state, program, .. }: &Pass) -> bool {
    state.depth_write
        && state.depth_compare != CompareFunction::Equal
        && state.blend.is_none()
        && state.color_writes == ColorWrites::ALL
        && !(state.alpha_to_coverage || program.info.discards)
}

/// The sign of the triangles that a pass culls, as [`PlacedMesh::culled`] has it.
fn culled_sign(Pass { state, .. }: &Pass) -> f32 {
    let front = if state.front_face == FrontFace::Cw { 1.0 } else { -1.0 };
    state.cull.map_or(0.0, |face| if face == Face::Front { front } else { -front })
}

impl TriangleCuller {
    /// Forgets the last pass, so that every triangle is drawn.
    pub fn clear(&mut self) {
        self.ranges.clear();
    }

    /// Culls the triangles of `items`, which are about to be drawn into a target of `size` and `samples`.
    pub fn cull(&mut self, gpu: &Gpu, frame: &Frame, step: &Step, items: &[Item], size: UVec2, samples: u32) {
        let (graph, camera) = (&frame.scene.graph, frame.culling_camera(step));
        let passes = |index: usize| &graph.material_of(index).passes;
        let mut seen = vec![false; graph.instances.len()];
        let mut candidates = Vec::new();
        for &Item { instance: index, .. } in items {
            let instance = &graph.instances[index];
            if !std::mem::replace(&mut seen[index], true)
                && instance.bounds.is_some()
                && instance.mesh.topology == PrimitiveTopology::TriangleList
                && passes(index).iter().all(is_cullable)
            {
                candidates.push(index);
            }
        }
        let triangles: usize = candidates.iter().map(|&index| graph.instances[index].mesh.indices.len() / 3).sum();
        let pixels =
            if camera.projection.w_axis.w == 0.0 { PIXELS_FOR_A_TRIANGLE } else { SHADOW_TEXELS_FOR_A_TRIANGLE };
        let pays = (size.element_product() as usize / pixels + 1..=MAX_TRIANGLES).contains(&triangles);
        if !(pays && items.iter().all(|item| respects_depth(&passes(item.instance)[item.pass]))) {
            return;
        }

        let view_projection = camera.view_projection();
        let placed = |&index: &usize| {
            let (instance, world) = (&graph.instances[index], frame.pose.objects[index].world);
            let emitter = instance.motion.as_ref().and_then(|motion| motion.emitter.as_ref());
            let bounds = frame.pose.local_bounds[index].unwrap_or(Bounds::around([]));
            let corner = bounds.min.abs().max(bounds.max.abs());
            let mut signs = passes(index).iter().map(|pass| if step.is_two_sided { 0.0 } else { culled_sign(pass) });
            let sign = signs.next().filter(|&first| signs.all(|sign| sign == first));
            PlacedMesh {
                mesh: emitter.is_none().then(|| &**frame.mesh(index)),
                bounds,
                to_clip: view_projection * world,
                reach: frame.inputs.eye.length() + world.abs().transform_point3(corner).length(),
                culled: sign.unwrap_or(0.0) * if frame.pose.is_mirrored[index] { -1.0 } else { 1.0 },
                hides: emitter.is_none() && sign.is_some() && passes(index).iter().any(is_occluder),
            }
        };
        let meshes: Vec<_> = candidates.iter().map(placed).collect();
        let Visible { indices, ranges } = visible::visible(&Grid::new(size, samples, camera.projection), &meshes);
        self.buffer.write(gpu, "visible triangles", &indices);
        self.ranges.extend(candidates.into_iter().zip(ranges).filter_map(|(index, range)| Some((index, range?))));
    }

    /// Whether none of an instance's triangles can show.
    pub fn hides(&self, instance: usize) -> bool {
        self.ranges.get(&instance).is_some_and(Range::is_empty)
    }

    /// The indices to draw for an instance; `None` for all of its own.
    pub fn indices_of(&self, instance: usize) -> Option<(&wgpu::Buffer, Range<u32>)> {
        self.buffer.get().zip(self.ranges.get(&instance).cloned())
    }
}
