//! An effect in an environment that is not the engine's: a game's, or a panorama.

use std::collections::BTreeMap;

use super::queues::{Drawable, Item};
use super::shadows::{SUN_MAP, ShadowMap};
use super::sky::{DIFFUSE_MAP, ENVIRONMENT};
use crate::asset::{self, EnvironmentSource};
use crate::diag::Result;
use crate::formats::cocos::cube;
use crate::formats::cocos::engine::{GAME_FOG, macros};
use crate::formats::cocos::switches::Defines;
use crate::formats::cocos::uniforms::{self, Feed};
use crate::params::Values;
use crate::scene::{
    Bounds, Environment, Frame, Instance, Material, Pass, Phase, RenderState, Sampler, SceneGraph, Texture,
    TextureSource, shapes,
};
use crate::shader::wgsl;

#[derive(Clone, Debug)]
pub struct Visit {
    is_panorama: bool,
    /// The instance that copies the scenery's shadows into the sun's map.
    copier: Option<usize>,
}

impl Visit {
    pub fn new(environment: &dyn EnvironmentSource) -> Self {
        Self { is_panorama: environment.is_panorama(), copier: None }
    }

    pub fn feed(&self) -> Feed {
        if self.is_panorama { Feed::Panorama } else { Feed::Game }
    }

    pub fn has_sun(&self) -> bool {
        !self.is_panorama
    }

    /// A game works on stored values, so its light is not tone mapped.
    pub fn macros(&self) -> Defines {
        match self.is_panorama {
            true => macros(&[("CC_USE_IBL", 1), ("CC_USE_DIFFUSEMAP", 1), ("CC_IBL_CONVOLUTED", 1)]),
            false => {
                let shadows = [("CC_SHADOW_TYPE", 2), ("CC_DIR_LIGHT_SHADOW_TYPE", 1), ("CC_DIR_SHADOW_PCF_TYPE", 2)];
                let light = [("CC_USE_HDR", 0), ("CC_USE_IBL", 1), ("CC_USE_FOG", 0), (GAME_FOG, 1)];
                macros(&[&shadows[..], &light].concat())
            }
        }
    }

    /// The cube `name` of the engine, if `environment` has its like.
    pub fn cube(environment: &dyn EnvironmentSource, name: &str) -> Option<Texture> {
        let image = match (environment.light_map(), name) {
            (Some(map), ENVIRONMENT) => {
                cube::of_light(uniforms::SKY_SIDE, |towards, roughness| map.specular(towards, roughness))
            }
            (Some(map), DIFFUSE_MAP) => cube::of_light(16, |normal, _| map.diffuse(normal)),
            (None, ENVIRONMENT) => {
                return Some(Texture {
                    source: TextureSource::Environment(Environment::REFLECTION),
                    sampler: Sampler::CLAMPED,
                });
            }
            _ => return None,
        };
        Some(Texture::image(image, Sampler::CLAMPED))
    }

    pub fn map_side(&self) -> u32 {
        if self.copier.is_some() { 1024 } else { 1 }
    }

    /// Adds what the sun's map needs, if any of `textures` is that map.
    pub fn add_to(&mut self, graph: &mut SceneGraph, textures: &BTreeMap<String, Texture>) -> Result<()> {
        if !textures.contains_key(SUN_MAP) {
            return Ok(());
        }
        let program = wgsl::built_in("cocos/scenery_shadows.wgsl", &[], "")?;
        let pass = Pass {
            phase: Some(Phase::Named(SUN_MAP)),
            ..Pass::new(program, RenderState { cull: None, ..RenderState::OPAQUE })
        };
        let material =
            Material::new("scenery shadows", pass).with_texture("scenery", asset::ShadowMap::Scenery.texture());
        self.copier = Some(graph.instances.len());
        let instance = Instance::new(shapes::screen(), graph.add_material(material), None);
        graph.instances.push(Instance { bounds: None, ..instance });
        Ok(())
    }

    pub fn sun_map(&self, frame: &Frame, drawables: &[Drawable]) -> Option<ShadowMap> {
        self.copier?;
        let models = drawables.iter().filter(|it| !it.is_sprite);
        let object = frame.pose.objects[models.clone().next()?.instance];
        let corners = models.filter_map(|it| frame.pose.bounds[it.instance]).flat_map(Bounds::corners);
        // The light under cover is not the sun's.
        Some(ShadowMap::around(Bounds::around(corners), object.light.direction, self.map_side(), 1.0 - object.cover))
    }

    /// What draws the stage's scenery into `map`, if that casts shadows.
    pub fn scenery_shadows(&self, frame: &Frame, map: &ShadowMap) -> Option<(Item, Values)> {
        frame.targets.iter().find(|target| target.name == asset::ShadowMap::Scenery.names()[0])?;
        let to_scenery = frame.inputs.shadow * map.cameras[0].view_projection().inverse();
        Some(((self.copier?, 0), [("to_scenery".to_owned(), to_scenery.to_cols_array().into())].into()))
    }
}
