//! Samplers as texture slots.

use std::path::Path;

use super::plan::Plan;
use super::states::{Settled, States};
use crate::asset::MemoryBudget;
use crate::asset::shader_material::{ShaderMaterial, Slot};
use crate::diag::{Diagnostic, Report, Result};
use crate::files::{self, Files};
use crate::scene::{Sampler, Texture, shapes};
use crate::shader::d3d9::SamplerUse;
use crate::shader::d3d9::bytecode::{Annotation, State, StateValue, Variable};

pub struct Slots<'a> {
    pub files: Option<&'a Files>,
    /// The effect's path. The files that it names are relative to its folder.
    pub path: &'a Path,
    pub plan: &'a Plan,
    /// Each sampler that a pass reads, with the name of its slot.
    pub found: Vec<(SamplerUse, String)>,
}

impl Slots<'_> {
    /// The name of the slot for a sampler.
    pub fn name(&mut self, sampler: &SamplerUse) -> String {
        let is_same = |known: &SamplerUse| {
            (&known.name, known.element, &known.texture) == (&sampler.name, sampler.element, &sampler.texture)
        };
        if let Some((_, name)) = self.found.iter().find(|(known, _)| is_same(known)) {
            return name.clone();
        }
        let sampler_name =
            if sampler.element > 0 { format!("{}[{}]", sampler.name, sampler.element) } else { sampler.name.clone() };
        let name = match &sampler.texture {
            Some(texture) if self.found.iter().any(|(_, name)| name == texture) => format!("{sampler_name}+{texture}"),
            texture => texture.clone().unwrap_or(sampler_name),
        };
        self.found.push((sampler.clone(), name.clone()));
        name
    }

    fn variable(&self, name: &str) -> Option<(usize, &Variable<Settled>)> {
        self.plan.variables.iter().enumerate().find(|(_, variable)| variable.name == name)
    }

    /// Gives `material` its slots, numbered by their registers. One with none takes the lowest that is free, as in fxc.
    pub fn add_to(mut self, material: &mut ShaderMaterial, report: &mut Report) -> Result<()> {
        let mut found = std::mem::take(&mut self.found);
        found.sort_by_key(|(it, _)| {
            (
                it.register.is_none(),
                self.variable(it.texture.as_ref().unwrap_or(&it.name)).map(|(order, _)| order),
                it.element,
            )
        });
        for (sampler, name) in &found {
            // An array keeps its registers from its start, whichever of them are read.
            let sibling = found.iter().filter(|(it, _)| it.name == sampler.name && it.element < sampler.element);
            let start =
                sibling.filter_map(|(it, name)| material.registers.get(name)?.checked_sub(it.element as u32)).next();
            let free = (0..).find(|number| material.registers.values().all(|taken| taken != number));
            let free = start.or(free).map(|start| start + sampler.element as u32);
            let shared =
                |number: &u32| sampler.texture.is_some() && material.registers.values().any(|taken| taken == number);
            material
                .registers
                .extend(sampler.register.filter(|it| !shared(it)).or(free).map(|number| (name.clone(), number)));
        }
        found.sort_by_key(|(_, name)| material.registers.get(name).copied());
        let sample = std::cell::LazyCell::new(|| Texture::image(shapes::sample_image(), Sampler::REPEAT));
        for (sampler, name) in found {
            let declared = self.variable(&sampler.name).map(|(_, variable)| variable);
            // A pass may set the states of a register too, as in `AddressU[0] = Clamp`.
            let of_register = |state: &&State<Settled>| Some(&(state.index as u32)) == material.registers.get(&name);
            let is_a_samplers = |state: &&State<Settled>| {
                ["Address", "Filter", "Texture"]
                    .iter()
                    .any(|word| state.name.to_lowercase().contains(&word.to_lowercase()))
            };
            let of_passes =
                self.plan.passes.iter().flat_map(|pass| &pass.states).filter(of_register).filter(is_a_samplers);
            let all = declared
                .and_then(|declared| declared.states.get(sampler.element))
                .into_iter()
                .flatten()
                .chain(of_passes);
            let all: Vec<_> = all.map(|state| State { index: 0, ..state.clone() }).collect();
            let states = (!all.is_empty()).then_some(States(&all));
            let texture = match (sampler.texture, states.as_ref().and_then(|states| states.last("Texture"))) {
                (None, Some(StateValue::Word(texture))) => Some(texture.clone()),
                (texture, _) => texture,
            };
            let holder = texture.as_deref().and_then(|texture| self.variable(texture)).map(|(_, variable)| variable);
            let file = holder
                .into_iter()
                .chain(declared)
                .find_map(|it| it.annotation(&["ResourceName", "Name", "File", "SasResourceAddress"]));
            let hints =
                format!("{name} {} {}", texture.as_deref().unwrap_or_default(), holder.map_or("", |it| &it.semantic))
                    .to_lowercase();
            let is_normal_map = hints.contains("normal") || hints.contains("bump");
            let picture = match file {
                Some(Annotation::Text(file)) if file.contains('.') => self.load(file, report)?,
                _ => None,
            };
            let from_surface =
                picture.is_none() && !is_normal_map && material.slots.iter().all(|slot| !slot.from_surface);
            material.aliases.extend(texture.map(|texture| (texture, name.clone())));
            material.slots.push(Slot {
                name,
                texture: picture.unwrap_or_else(|| {
                    if is_normal_map { Texture::solid([128, 128, 255, 255]) } else { sample.clone() }
                }),
                from_surface,
                sampler: states.map(|states| states.sampler().map_err(|error| error.in_file(self.path))).transpose()?,
                upside_down: false,
            });
        }
        Ok(())
    }

    /// The picture that an annotation names.
    fn load(&self, name: &str, report: &mut Report) -> Result<Option<Texture>> {
        let Some(files) = self.files else { return Ok(None) };
        let found = files.find(files::folder_of(self.path), name);
        let path = found.map_err(|_| Diagnostic::error(format!("cannot find the texture `{name}`")).in_file(self.path));
        match path.and_then(|path| MemoryBudget::for_images().decode_any(&path, &files.read(&path)?)) {
            Ok(image) => Ok(Some(Texture::image(image, Sampler::REPEAT))),
            Err(problem) => report.missing(problem).map(|()| None),
        }
    }
}
