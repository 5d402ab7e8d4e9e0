//! One frame, before the device sees it: where everything is, what is in view, and in which order it is drawn.

use glam::camera::rh;
use glam::{Mat4, Vec2, Vec3, Vec4, Vec4Swizzles, vec2, vec4};

use crate::model::{Bounds, Camera, Effect, FrameInputs, Instance, ObjectInputs, Role, Scene, StageKind, View};

/// The corona fades with the sky that shows in a box around the sun: 14 pixels of a screen 448 high.
const SUN_PROBE_SHARE: f32 = 14.0 / 448.0;

pub struct Frame<'a> {
    pub scene: &'a Scene,
    /// For each instance.
    pub objects: Vec<ObjectInputs>,
    bounds: Vec<Bounds>,
    inputs: FrameInputs<'a>,
    /// How squarely the camera faces the sun, from -1 to 1.
    facing_sun: f32,
}

impl<'a> Frame<'a> {
    pub fn new(scene: &'a Scene, view: &View) -> Self {
        let (stage, lighting) = (&*scene.stage, &scene.environment.lighting);
        let lit = stage.kind != StageKind::Quad;
        let (distance, pose, cover) = stage.route.as_ref().map_or((0.0, Mat4::IDENTITY, 0.0), |route| {
            let distance = route.distance_at(view.time);
            (distance, route.pose(distance), route.cover_at(distance))
        });
        let object = |instance: &Instance| {
            let moves = instance.role.moves();
            let cover = if moves { cover } else { 0.0 };
            ObjectInputs {
                world: match instance.role {
                    Role::World | Role::Effect(_) => instance.transform,
                    Role::Vehicle => pose * instance.transform,
                    Role::Wheel { radius } => pose * instance.transform * Mat4::from_rotation_x(distance / radius),
                },
                light: lighting.light.mix(lighting.tunnel, cover),
                cover,
                fog_strength: if lit && (lighting.fog.on_vehicle || !moves) { lighting.fog.strength } else { 0.0 },
                lit,
                has_colors: instance.mesh.has_colors,
            }
        };
        let objects: Vec<_> = stage.instances.iter().map(object).collect();
        let bounds: Vec<_> = stage
            .instances
            .iter()
            .zip(&objects)
            .map(|(instance, object)| instance.bounds.transformed(object.world))
            .collect();

        let camera = if lit { view.camera } else { Camera { eye: Vec3::Z, target: Vec3::ZERO, fov: 90.0 } };
        let solids =
            stage.instances.iter().zip(&bounds).filter(|(instance, _)| !matches!(instance.role, Role::Effect(_)));
        let near_far = depth_range(&camera, view.aspect(), solids.map(|(_, &bounds)| bounds));
        let projection = match lit {
            true => rh::proj::directx::perspective(camera.fov.to_radians(), view.aspect(), near_far.x, near_far.y),
            false => rh::proj::directx::orthographic(-1.0, 1.0, -1.0, 1.0, near_far.x, near_far.y),
        };
        let sun = projection * camera.view() * lighting.sun.direction.extend(0.0);
        let shadow = stage.shadowed.map(|bounds| light_camera(bounds, lighting.light.direction));
        let inputs = FrameInputs {
            lighting,
            view: camera.view(),
            projection,
            eye: camera.eye,
            near_far,
            time: view.time,
            size: view.size.as_vec2(),
            crop: vec4(1.0, 1.0, 0.0, 0.0),
            sun_on_screen: sun.xy() / sun.w.max(1e-6),
            shadow: shadow.map_or(Mat4::IDENTITY, |(view, projection)| projection * view),
            fog_scale: stage.fog_scale,
        };
        Self { scene, objects, bounds, inputs, facing_sun: sun.w }
    }

    /// The camera for the part of the picture that `crop` scales and moves to fill the target.
    pub fn cropped(&self, crop: Vec4) -> FrameInputs<'a> {
        let zoom = Mat4::from_translation(crop.zw().extend(0.0)) * Mat4::from_scale(crop.xy().extend(1.0));
        FrameInputs { projection: zoom * self.inputs.projection, crop, ..self.inputs }
    }

    /// The light's camera, if the stage has shadows.
    pub fn shadow(&self) -> Option<FrameInputs<'a>> {
        let (view, projection) = light_camera(self.scene.stage.shadowed?, self.inputs.lighting.light.direction);
        Some(FrameInputs { view, projection, ..self.inputs })
    }

    /// The camera for the box around the sun, if a corona is to be drawn.
    pub fn sun_probe(&self) -> Option<FrameInputs<'a>> {
        let FrameInputs { sun_on_screen: sun, size, lighting, .. } = self.inputs;
        let near_picture = self.facing_sun > 0.0 && sun.abs().max_element() < 1.5;
        let scale = vec2(size.x / size.y, 1.0) / (SUN_PROBE_SHARE * (1.0 + 0.25 * lighting.sun.blur.min(16.0)));
        (near_picture && !self.effects(&[Effect::Corona]).is_empty())
            .then(|| self.cropped(vec4(scale.x, scale.y, -sun.x * scale.x, -sun.y * scale.y)))
    }

    fn in_view(&self, inputs: &FrameInputs, transparent: bool) -> impl Iterator<Item = usize> {
        let (stage, view_projection) = (&self.scene.stage, inputs.projection * inputs.view);
        (0..stage.instances.len()).filter(move |&index| {
            let instance = &stage.instances[index];
            !matches!(instance.role, Role::Effect(_))
                && stage.materials[instance.material].is_transparent() == transparent
                && self.bounds[index].visible(view_projection)
        })
    }

    /// The opaque instances in view, by layer around the camera and then from near to far, so that hidden pixels are
    /// not shaded.
    pub fn opaque(&self, inputs: &FrameInputs, with_vehicle: bool) -> Vec<usize> {
        let mut list: Vec<_> = self
            .in_view(inputs, false)
            .filter(|&index| with_vehicle || !self.scene.stage.instances[index].role.moves())
            .collect();
        let stage = &self.scene.stage;
        let key = |index: usize| {
            let (instance, bounds) = (&stage.instances[index], self.bounds[index]);
            let distance = bounds.distance(inputs.eye);
            // Distance says little of things that lie all around the camera. It is positive, so its bits sort as it does.
            let is_around = instance.role.moves() || distance < 0.1 * bounds.size().length();
            (if is_around { stage.materials[instance.material].layer } else { u8::MAX }, distance.to_bits())
        };
        list.sort_by_cached_key(|&index| with_vehicle.then(|| key(index)));
        list
    }

    /// The transparent instances in view, from far to near.
    pub fn transparent(&self, inputs: &FrameInputs) -> Vec<usize> {
        let mut list: Vec<_> = self.in_view(inputs, true).collect();
        let depth = |index: usize| inputs.view.transform_point3(self.bounds[index].center()).z;
        list.sort_by(|&a, &b| depth(a).total_cmp(&depth(b)));
        list
    }

    /// The instances of those of `effects` that show.
    pub fn effects(&self, effects: &[Effect]) -> Vec<usize> {
        let Scene { stage, background, .. } = self.scene;
        let sheltered = || stage.route.as_ref().is_some_and(|route| route.covers(self.inputs.eye));
        let showing = effects.iter().filter(|&&effect| {
            effect.shows(self.inputs.lighting, background.is_none()) && !(effect == Effect::Rain && sheltered())
        });
        showing
            .filter_map(|&effect| stage.instances.iter().rposition(|instance| instance.role == Role::Effect(effect)))
            .collect()
    }
}

/// Near and far planes that hold everything, at any scale.
fn depth_range(camera: &Camera, aspect: f32, solids: impl Iterator<Item = Bounds>) -> Vec2 {
    let (nearest, furthest) = solids.fold((f32::INFINITY, 0.0_f32), |(nearest, furthest), bounds| {
        let reach = (bounds.min - camera.eye).abs().max((bounds.max - camera.eye).abs()).length();
        (nearest.min(bounds.distance(camera.eye)), furthest.max(reach))
    });
    if !furthest.is_normal() {
        return vec2(0.1, 100.0);
    }
    // A point in the picture's corner is nearer in depth than in distance.
    let corner = (camera.slope() * aspect.hypot(1.0)).atan().cos();
    vec2((0.9 * nearest * corner).max(2.5e-5 * furthest), 1.1 * furthest)
}

/// The view and projection that look along the light at all of `bounds`.
fn light_camera(bounds: Bounds, to_light: Vec3) -> (Mat4, Mat4) {
    let view = Camera { eye: bounds.center() + to_light, target: bounds.center(), fov: 0.0 }.view();
    let Bounds { min, max } = bounds.transformed(view);
    // Hills outside the region still cast their shadows into it.
    (view, rh::proj::directx::orthographic(min.x, max.x, min.y, max.y, -max.z - bounds.size().length(), -min.z))
}
