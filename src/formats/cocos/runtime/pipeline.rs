//! The engine's forward pipeline, as the steps of a frame.

use std::sync::Arc;

use glam::camera::rh;
use glam::{Mat4, UVec2, Vec3};

use super::cameras::{CLEARS_COLOR, CLEARS_DEPTH, CLEARS_TO_SKY, Camera};
use super::globals::exposure;
use super::lights::Light;
use super::queues::{Drawable, Item, Queues};
use super::settings::{Settings, State};
use super::shadows::{SPOT_MAP, SUN_MAP, ShadowMap};
use super::visit::Visit;
use crate::formats::cocos::uniforms::IS_SHADOWED;
use crate::params::Values;
use crate::scene::{Frame, FrameEffect, Load, Phase, Step, StepCamera, Target, VertexColors};

const MAP_DEPTH: &str = "casters' depth";

#[derive(Debug)]
pub struct Pipeline {
    pub settings: Arc<Settings>,
    pub drawables: Vec<Drawable>,
    pub sky_levels: u32,
    /// Present if another environment lights it. The stage's own step then draws the main passes.
    pub visit: Option<Visit>,
    /// Present if the meshes are a scene's own: the colours of those that have none, as WebGL gives them.
    pub black: Option<VertexColors>,
    /// Whether the quad is a sprite.
    pub is_sprite: bool,
}

impl FrameEffect for Pipeline {
    fn add_to(&self, frame: &mut Frame) {
        let (scene, no_values) = (frame.scene, Values::new());
        let state = self.settings.with(if self.visit.is_some() { &no_values } else { &scene.values });
        let side = if state.has_shadow_maps() { state.global("shadows").whole("size").clamp(2, 8192) } else { 1 };
        let side = self.visit.as_ref().map_or(side, Visit::map_side);
        let has_spots = state.lights().any(|light| light.flag("shadow_enabled"));
        frame.targets.extend([
            Target::color(SUN_MAP, UVec2::splat(side)),
            Target::color(SPOT_MAP, UVec2::splat(if has_spots { side } else { 1 })),
            Target::depth(MAP_DEPTH, UVec2::splat(side)),
        ]);
        if scene.graph.is_flat {
            return self.add_to_quad(frame);
        }
        if let Some(black) = &self.black {
            for &Drawable { instance, is_sprite, .. } in self.drawables.iter().filter(|it| it.is_effect) {
                // The engine does not turn the faces of a node that is mirrored.
                frame.pose.is_mirrored[instance] = false;
                if !is_sprite && scene.graph.instances[instance].mesh.colors.is_none() {
                    frame.pose.colors.insert(instance, Arc::clone(black));
                }
            }
        }
        let mut steps = Steps { pipeline: self, state, side, steps: Vec::new(), main: 0 };
        // The stage's step clears all that an earlier camera would draw.
        let cameras = state.cameras().skip_while(|it| self.visit.is_some() && !it.group.is_main_camera());
        for reading in cameras {
            let camera = Camera::new(reading, frame);
            if reading.group.is_main_camera() && self.visit.is_some() {
                let unseen = self.drawables.iter().filter(|it| !reading.group.reaches(it.layer));
                unseen.for_each(|it| frame.is_hidden[it.instance] = true);
            } else if reading.group.is_main_camera() {
                frame.inputs.near_far = camera.near_far;
            }
            steps.add_camera(frame, &camera);
        }
        steps.finish(frame);
    }
}

impl Pipeline {
    /// A sprite's vertices are in pixels from the bottom left, under a camera like a Canvas's.
    fn add_to_quad(&self, frame: &mut Frame) {
        if !self.is_sprite {
            return;
        }
        let half = frame.inputs.size / 2.0;
        for drawable in &self.drawables {
            frame.pose.objects[drawable.instance].world =
                Mat4::from_translation(half.extend(0.0)) * Mat4::from_scale(half.extend(1.0));
            frame.pose.bounds[drawable.instance] = None;
        }
        let projection = rh::proj::directx::orthographic(-half.x, half.x, -half.y, half.y, 0.0, 2000.0);
        frame.main.camera =
            StepCamera::new(Mat4::from_translation(-half.extend(1000.0)), projection).cropped(frame.main.camera.crop);
    }
}

/// The steps of all cameras, as they are worked out.
struct Steps<'a> {
    pipeline: &'a Pipeline,
    state: State<'a>,
    /// Of the shadow maps.
    side: u32,
    steps: Vec<Step>,
    /// The index of the main camera's first step that draws into the picture.
    main: usize,
}

impl Steps<'_> {
    fn add_camera(&mut self, frame: &Frame, camera: &Camera) {
        let (pipeline, state, group) = (self.pipeline, self.state, camera.reading.group);
        let is_staged = pipeline.visit.is_some() && group.is_main_camera();
        let crop = frame.main.camera.crop;
        let pixels = frame.targets.iter().find(|it| it.name == Target::PICTURE).and_then(|it| it.size);
        let mut step = Step {
            camera: if is_staged { frame.main.camera } else { camera.within(crop) },
            scissor: pixels.filter(|_| !is_staged).and_then(|pixels| camera.scissor(crop, pixels)),
            phases: vec![Phase::Listed],
            load: Load::Keep,
            keeps_depth: true,
            values: if pipeline.visit.is_some() {
                Values::new()
            } else {
                state.uniforms(camera.reading, pipeline.sky_levels)
            },
            ..frame.main.clone()
        };
        let shows_sky = camera.clear_flags & CLEARS_TO_SKY != 0 && frame.scene.background.is_none();
        let is_reached = |it: &&Drawable| if it.is_sky { shows_sky } else { group.reaches(it.layer) };
        let reached: Vec<_> = pipeline.drawables.iter().filter(is_reached).collect();
        let view_projection = step.camera.view_projection();
        let is_seen = |it: &&Drawable| {
            it.is_sprite || frame.pose.bounds[it.instance].is_none_or(|it| it.visible(view_projection))
        };
        let seen: Vec<_> = reached.iter().copied().filter(is_seen).collect();

        if let Some(map) = self.sun_map(frame, camera).filter(|_| seen.iter().any(|it| !it.is_sprite && !it.is_sky)) {
            let scenery = pipeline.visit.as_ref().and_then(|visit| visit.scenery_shadows(frame, &map));
            self.add_map(frame, &step, SUN_MAP, &map, &reached, scenery);
            step.values.extend(map.for_receivers());
            step.values.insert(IS_SHADOWED.into(), 1.0.into());
        }
        let Queues { opaque, blended, sprites } = Queues::new(frame, step.camera, &seen);
        if group.is_main_camera() {
            self.main = self.steps.len();
        }
        let first = match is_staged {
            true => Step { values: step.values.clone(), ..frame.main.clone() },
            false => self.cleared(frame, camera, Step { list: opaque, ..step.clone() }),
        };
        self.steps.push(first);
        let before_lights = self.steps.len();
        // A vehicle has been scaled and moved away from its lights.
        if frame.scene.graph.route.is_none() {
            self.add_lights(frame, camera, &step, &seen);
        }
        let has_plane =
            state.has_planar_shadows() && state.sun().is_some() && group.reaches(super::world::DEFAULT_LAYER);
        let planar = reached.iter().filter(|_| has_plane).filter_map(|it| Some((it.instance, it.planar?)));
        let rest: Vec<Item> = planar.chain(blended.into_iter().filter(|_| !is_staged)).chain(sprites).collect();
        if self.steps.len() == before_lights && !is_staged {
            self.steps[before_lights - 1].list.extend(rest);
        } else if !rest.is_empty() {
            self.steps.push(Step { list: rest, ..step });
        }
    }

    /// `step` as the first of `camera`.
    fn cleared(&self, frame: &Frame, camera: &Camera, step: Step) -> Step {
        let is_first = self.steps.iter().all(|it| it.color != step.color);
        let clears = camera.clear_flags & (CLEARS_COLOR | CLEARS_TO_SKY) != 0 && step.scissor.is_none();
        let load = match is_first || clears && self.pipeline.visit.is_none() {
            true => Load::Clear(frame.scene.background.unwrap_or(camera.background())),
            false => Load::Keep,
        };
        Step { load, keeps_depth: !is_first && camera.clear_flags & CLEARS_DEPTH == 0, ..step }
    }

    fn sun_map(&self, frame: &Frame, camera: &Camera) -> Option<ShadowMap> {
        if let Some(visit) = &self.pipeline.visit {
            return visit.sun_map(frame, &self.pipeline.drawables);
        }
        let sun = self.state.sun().filter(|sun| self.state.has_shadow_maps() && sun.flag("shadow_enabled"))?;
        Some(ShadowMap::of_sun(sun, self.side, camera.whole.view, camera.slopes))
    }

    /// Draws the casters among `drawables` into `target`, over the `backdrop`. `view` is a step of the camera's.
    fn add_map(
        &mut self,
        frame: &Frame,
        view: &Step,
        target: &'static str,
        map: &ShadowMap,
        drawables: &[&Drawable],
        backdrop: Option<(Item, Values)>,
    ) {
        let placed = |it: &&Drawable| Some(((it.instance, it.caster?), frame.pose.bounds[it.instance]?));
        let mut casters: Vec<_> = drawables.iter().filter_map(placed).collect();
        for (index, light) in map.cameras.iter().enumerate() {
            let mut step = Step {
                depth: Some(MAP_DEPTH),
                load: if index == 0 { Load::Clear(Vec3::ONE) } else { Load::Keep },
                keeps_depth: index > 0,
                phases: vec![Phase::Listed],
                scissor: Some(map.tile(index)),
                values: view.values.clone(),
                ..Step::over(target, view.camera)
            };
            if let Some((item, values)) = backdrop.clone() {
                step.list.push(item);
                step.values.extend(values);
            }
            step.list.extend(casters.iter().filter(|(_, bounds)| light.sees(*bounds)).map(|(item, _)| *item));
            step.values.extend(map.for_casters(index));
            casters.retain(|(_, bounds)| !(map.removes_duplicates && light.holds(*bounds)));
            self.steps.extend((index == 0 || !step.list.is_empty()).then_some(step));
        }
    }

    /// A step like `view` for each light that reaches any of what is `seen`.
    fn add_lights(&mut self, frame: &Frame, camera: &Camera, view: &Step, seen: &[&Drawable]) {
        let has_maps = self.state.has_shadow_maps() && self.pipeline.visit.is_none();
        let mut maps_left = if has_maps { self.state.global("shadows").whole("max_received") } else { 0 };
        for light in self.state.lights().map(Light::new).filter(|it| it.bounds.visible(camera.whole.view_projection()))
        {
            let cone = light.cone.filter(|_| maps_left > 0 && light.reading.flag("shadow_enabled"));
            maps_left -= u32::from(cone.is_some());
            let reaches = |it: &&Drawable| light.reading.group.reaches(it.layer);
            let is_lit =
                |it: &&Drawable| reaches(it) && frame.pose.bounds[it.instance].is_some_and(|it| light.touches(it));
            let list: Vec<_> =
                seen.iter().copied().filter(is_lit).filter_map(|it| Some((it.instance, it.added?))).collect();
            if list.is_empty() {
                continue;
            }
            let mut step = Step { list, ..view.clone() };
            if let Some(map) = cone.map(|cone| ShadowMap::of_spot(light.reading, self.side, cone)) {
                let casters: Vec<_> = self.pipeline.drawables.iter().filter(reaches).collect();
                self.add_map(frame, view, SPOT_MAP, &map, &casters, None);
                step.values.extend(map.for_receivers());
            }
            step.values.extend(light.uniforms(exposure(camera.reading), cone.is_some()));
            self.steps.push(step);
        }
    }

    fn finish(mut self, frame: &mut Frame) {
        let last = self.steps.iter().rposition(|step| step.resolve.is_some()).unwrap_or_default();
        self.steps[..last].iter_mut().for_each(|step| step.resolve = None);
        frame.after.extend(self.steps.drain(self.main + 1..));
        if let Some(main) = self.steps.pop() {
            frame.main = main;
        }
        frame.before.extend(self.steps);
    }
}
