//! The sun's shadow maps, and how each is fitted to the view. `shaders/shadows.wgsl` reads them.
//!
//! A fit moves in coarse steps. So edges do not shimmer, and a map of what stands still is seldom drawn again.

use glam::camera::rh;
use glam::{Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, vec3};

use crate::asset::ShadowMap;
use crate::scene::{Bounds, Camera, Drawn, Frame, FrameEffect, Phase, Step, StepCamera, Target};

/// The least distance in metres that a track's near map covers on each side of its centre.
const NEAR_RADIUS: f32 = 48.0;

#[derive(Clone, Copy, Debug)]
pub enum Shadows {
    /// The scenery in a region, and what stands around that.
    Region(Bounds),
    /// All of a track within these bounds.
    Track(Bounds),
    /// The part of such a track in front of the camera.
    NearCamera(Bounds),
    /// What is in view of a studio's model, and of its shadow.
    Model(Bounds),
    /// All that nodes move, as seen from the light on the node of that index.
    Vehicle(usize),
}

impl Shadows {
    /// The map that it draws, and that map's side in texels.
    fn map(self) -> (ShadowMap, u32) {
        match self {
            Self::Region(_) | Self::Track(_) => (ShadowMap::Scenery, 2048),
            Self::NearCamera(_) => (ShadowMap::Near, 2048),
            Self::Model(_) => (ShadowMap::Near, 1024),
            Self::Vehicle(_) => (ShadowMap::Vehicle, 384),
        }
    }

    /// The light's view, and the box in it that the map covers.
    fn fit(self, frame: &Frame) -> (Mat4, Bounds) {
        let view = |center: Vec3, direction: Vec3| {
            Camera::new(direction, Vec3::ZERO, 0.0).view() * Mat4::from_translation(-center)
        };
        let of_scenery = |bounds: Bounds| {
            let view = view(bounds.center(), frame.inputs.lighting.scenery_light.direction);
            (view, bounds.transformed(view))
        };
        match self {
            Self::Region(bounds) => {
                let (view, Bounds { min, max }) = of_scenery(bounds);
                (view, Bounds { min, max: max + (bounds.size().length() + 1.0) * Vec3::Z })
            }
            Self::Track(bounds) => {
                let (view, all) = of_scenery(bounds);
                (view, padded(all))
            }
            Self::NearCamera(bounds) => {
                let (view, all) = of_scenery(bounds);
                (view, near_camera(frame, view, padded(all)))
            }
            Self::Model(bounds) => {
                let (view, all) = of_scenery(bounds);
                (view, in_view(frame, view, padded(all), bounds))
            }
            Self::Vehicle(node) => {
                let graph = &frame.scene.graph;
                let part = graph.instances.iter().position(|instance| instance.node == Some(node));
                let light = part.map_or(frame.inputs.lighting.light, |part| frame.pose.objects[part].light);
                let view = view(frame.pose.nodes[node].w_axis.truncate(), light.direction);
                let casts = |&index: &usize| {
                    graph.instances[index].node.is_some()
                        && graph.material_of(index).phases().any(|it| it == Phase::Opaque)
                };
                let boxes = (0..graph.instances.len()).filter(casts).filter_map(|index| frame.pose.bounds[index]);
                (view, padded(Bounds::around(boxes.flat_map(|bounds| bounds.transformed(view).corners()))))
            }
        }
    }
}

/// Whether one mesh is as large as `all` of the model. It may be a sky dome, whose outside must cast no shadow.
fn is_enclosed(frame: &Frame, all: Bounds) -> bool {
    frame.pose.bounds.iter().flatten().any(|bounds| bounds.size().cmpge(0.9 * all.size()).all())
}

/// With room for the filter, and never flat.
fn padded(bounds: Bounds) -> Bounds {
    let margin = Some(0.02 * bounds.size().max_element()).filter(|margin| margin.is_normal()).unwrap_or(1.0);
    Bounds { min: bounds.min - margin, max: bounds.max + margin }
}

/// A square in front of the camera, which is larger the higher the camera is over the vehicle.
fn near_camera(frame: &Frame, view: Mat4, all: Bounds) -> Bounds {
    let (eye, forward) = (frame.inputs.eye, -frame.inputs.camera.view.row(2).truncate());
    let route = frame.scene.graph.route.as_ref();
    let distance = route.map_or(0.0, |route| 4.0 * (eye - route.point(route.speed * frame.inputs.time)).y);
    let radius = NEAR_RADIUS * (distance / NEAR_RADIUS).max(1.0).log2().ceil().exp2();
    let step = radius / 4.0;
    let center = (view.transform_point3(eye + 0.7 * radius * forward).xy() / step).round() * step;
    Bounds { min: (center - radius).extend(all.min.z), max: (center + radius).extend(all.max.z) }
}

/// The part of `all` that the camera's frustum crosses, as far as the shadow of a model in `bounds` may reach.
fn in_view(frame: &Frame, view: Mat4, all: Bounds, bounds: Bounds) -> Bounds {
    let StepCamera { view: camera, projection, .. } = frame.inputs.camera;
    let depth = -bounds.transformed(camera).min.z + 2.0 * bounds.size().y;
    let corner = |(depth, side): (f32, Vec2)| {
        let w = projection.w_axis.w - projection.z_axis.w * depth;
        vec3(side.x * w / projection.x_axis.x, side.y * w / projection.y_axis.y, -depth)
    };
    let sides = [Vec2::ONE, -Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)];
    let corners = sides.into_iter().flat_map(|side| [(0.0, side), (depth, side)]).map(corner);
    let seen = Bounds::around(corners.map(|corner| (view * camera.inverse()).transform_point3(corner)));
    // In eighths of the whole.
    let step = all.size().xy() / 8.0;
    let first = ((seen.min - all.min).xy() / step - 0.25).floor().clamp(Vec2::ZERO, Vec2::splat(7.0));
    let last = ((seen.max - all.min).xy() / step + 0.25).ceil().min(Vec2::splat(8.0)).max(first + 1.0);
    let [min, max] = [first, last].map(|steps| all.min.xy() + steps * step);
    Bounds { min: min.extend(all.min.z), max: max.extend(all.max.z) }
}

impl Shadows {
    /// Adds its target, its step and its uniforms, and returns the step's camera.
    pub fn add(self, frame: &mut Frame) -> StepCamera {
        let ((map, side), (view, Bounds { min, max })) = (self.map(), self.fit(frame));
        let camera = StepCamera::new(view, rh::proj::directx::orthographic(min.x, max.x, min.y, max.y, -max.z, -min.z));
        let [target, uniform, _] = map.names();
        frame.values.extend([
            (format!("{uniform}.matrix"), camera.view_projection().to_cols_array().into()),
            (format!("{uniform}.texel"), [(max - min).xy().max_element() / side as f32, 1.0 / side as f32].into()),
        ]);
        if map == ShadowMap::Scenery {
            frame.inputs.shadow = camera.view_projection();
        }
        let drawn = match self {
            Self::Vehicle(_) => Drawn::Moving,
            Self::Model(_) => Drawn::all_of(&frame.scene.graph),
            _ => Drawn::Static,
        };
        frame.targets.push(Target::depth(target, UVec2::splat(side)));
        let is_two_sided = match self {
            Self::Region(_) => false,
            Self::Track(all) | Self::NearCamera(all) | Self::Model(all) => !is_enclosed(frame, all),
            Self::Vehicle(_) => true,
        };
        frame.before.push(Step {
            phases: vec![Phase::Opaque],
            drawn,
            is_two_sided,
            ..Step::depth_only(target, camera)
        });
        camera
    }
}

impl FrameEffect for Shadows {
    fn add_to(&self, frame: &mut Frame) {
        self.add(frame);
    }
}
