//! The groups and binding numbers of blocks, textures and samplers. One that the author states is kept if it is free.

use naga::{ResourceBinding, ShaderStage};
use wgpu_types::ShaderStages;

use super::texture::samplers;
use super::{Lower, Shared};
use crate::shader::glsl::ast::Declaration;
use crate::shader::preprocess::Resource;
use crate::shader::reflect::{Global, SAMPLER_SUFFIX, Shape};

/// The most binding numbers that are kept for what may not be used, and the highest that may be stated.
const MAX_RESERVED: usize = 400;
const MAX_GROUPS: u32 = 4;
/// GLSL has one number for a texture and its sampler. The sampler's is so much higher.
const SAMPLER_OFFSET: u32 = 32;

#[derive(Clone, Default)]
pub struct Bindings {
    /// The name of the block, texture or sampler that each number after the dialect's first is kept for.
    kept: Vec<String>,
    /// What `layout` says of blocks and textures, in the order of their declaration.
    pub stated: Vec<(String, ResourceBinding)>,
    /// Those that get it, and their samplers. In OpenGL a block and a texture may state the same number.
    granted: Vec<(String, ResourceBinding)>,
}

impl Bindings {
    /// The first number after the usual stated ones and their samplers'.
    pub const PAST_STATED: u32 = 2 * SAMPLER_OFFSET;

    /// Keeps a number for each resource that a stage may declare, so that no switch moves the others.
    pub fn reserve(&mut self, stage: ShaderStage, resources: &[Resource]) {
        let mut names = Vec::new();
        for Resource { name, is_sampler, .. } in resources.iter().filter(|resource| !resource.states_binding) {
            names.push(name.to_string());
            names.extend(is_sampler.then(|| format!("{name}{SAMPLER_SUFFIX}")));
        }
        for name in [format!("{stage:?}Uniforms")].into_iter().chain(names) {
            if !self.kept.contains(&name) && self.kept.len() < MAX_RESERVED {
                self.kept.push(name);
            }
        }
    }

    fn state(&mut self, name: String, place: ResourceBinding, is_texture: bool) {
        if self.stated.len() == MAX_RESERVED || self.stated.iter().any(|(known, _)| *known == name) {
            return;
        }
        if place.group < MAX_GROUPS && (place.binding as usize) < MAX_RESERVED && !self.is_granted(place) {
            self.granted.push((name.clone(), place));
            let sampler = ResourceBinding { binding: place.binding + SAMPLER_OFFSET, ..place };
            if is_texture && !self.is_granted(sampler) {
                self.granted.push((format!("{name}{SAMPLER_SUFFIX}"), sampler));
            }
        }
        self.stated.push((name, place));
    }

    fn is_granted(&self, place: ResourceBinding) -> bool {
        self.granted.iter().any(|(_, granted)| *granted == place)
    }

    /// A place for `name` that none of `bound` has.
    fn place(&mut self, name: String, first: ResourceBinding, bound: &[Global]) -> ResourceBinding {
        let is_free =
            |place: ResourceBinding| bound.iter().all(|it| (it.group, it.binding) != (place.group, place.binding));
        if let Some(&(_, place)) = self.granted.iter().find(|(known, place)| *known == name && is_free(*place)) {
            return place;
        }
        let mut index = self.kept.iter().position(|kept| *kept == name);
        loop {
            let place = index.map(|index| ResourceBinding { binding: first.binding + index as u32, ..first });
            if let Some(place) = place.filter(|&place| is_free(place) && !self.is_granted(place)) {
                return place;
            }
            index = Some(self.kept.len());
            self.kept.push(name.clone());
        }
    }
}

impl Lower<'_> {
    /// Notes the bindings that are stated, whether or not their resources are used.
    pub(super) fn survey_bindings(&mut self) {
        for declaration in &self.unit.declarations {
            let Some(place) = self.stated_place(declaration) else { continue };
            if declaration.is_block {
                self.shared.bindings.state(declaration.ty.name.str().into(), place, false);
                continue;
            }
            for (name, ty) in self.members(std::slice::from_ref(declaration)).unwrap_or_default() {
                for (offset, (selector, ..)) in (0..).zip(samplers(&ty)) {
                    let place = ResourceBinding { binding: place.binding.saturating_add(offset), ..place };
                    self.shared.bindings.state(format!("{}{selector}", name.text), place, true);
                }
            }
        }
    }

    fn stated_place(&mut self, Declaration { qualifiers, .. }: &Declaration) -> Option<ResourceBinding> {
        let mut number = |key| u32::try_from(self.whole_number(qualifiers.layout(key)?).ok()?).ok();
        Some(ResourceBinding { binding: number("binding")?, group: number("set").unwrap_or(0) })
    }

    /// The layout qualifier of a resource, which both stages share if both use it.
    pub(super) fn bind(&mut self, name: &str, shape: Shape) -> String {
        let Shared { globals, bindings, .. } = &mut *self.shared;
        let index =
            globals.iter().position(|known| known.name == name && known.shape == shape).unwrap_or(globals.len());
        if index == globals.len() {
            let suffix = if matches!(shape, Shape::Sampler { .. }) { SAMPLER_SUFFIX } else { "" };
            let ResourceBinding { group, binding } =
                bindings.place([name, suffix].concat(), self.dialect.unstated, globals);
            globals.push(Global { name: name.into(), group, binding, stages: ShaderStages::NONE, shape });
        }
        let Global { group, binding, stages, .. } = &mut globals[index];
        *stages |= match self.stage {
            ShaderStage::Vertex => ShaderStages::VERTEX,
            ShaderStage::Fragment => ShaderStages::FRAGMENT,
            _ => ShaderStages::COMPUTE,
        };
        format!("layout(set = {group}, binding = {binding})")
    }
}
