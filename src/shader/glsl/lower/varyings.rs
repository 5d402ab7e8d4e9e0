//! Varyings. Each has a location and a member of its own, unless there are so many that small ones must share.

use naga::{Binding, Interpolation, Sampling, ShaderStage};

use super::{ATOM, Access, Done, End, Lower, Value};
use crate::atom::{Atom, AtomMap};
use crate::shader::glsl::ast::{Declaration, Qualifiers};
use crate::shader::glsl::entry::{INPUTS, OUTPUTS};
use crate::shader::glsl::names;
use crate::shader::glsl::types::{Base, Ty};
use crate::shader::token::Token;
use crate::shader::varyings::MAX_VARYINGS;

/// What one stage passes to the next under a name.
#[derive(Clone, Debug)]
pub struct Varying {
    pub name: String,
    pub ty: String,
    /// The author's `location`.
    location: Option<i64>,
    /// For each scalar or vector in it: its location, and its first lane there.
    places: Vec<(usize, usize)>,
    /// What selects each of those, such as `.way` or `[1]`.
    selectors: Vec<String>,
}

impl Varying {
    /// The location and the lane at which it starts.
    pub fn place(&self) -> Option<(usize, usize)> {
        self.places.first().copied()
    }

    /// The GLSL for the part of it that starts a location.
    pub fn part_at(&self, location: usize) -> Option<String> {
        let index = self.places.iter().position(|&place| place == (location, 0))?;
        Some(format!("{}{}", self.name, self.selectors[index]))
    }
}

/// One location between the stages.
#[derive(Clone, Debug)]
pub struct Slot {
    name: String,
    base: Base,
    interpolation: (Interpolation, Option<Sampling>),
    lanes: usize,
}

fn interpolation(qualifiers: &Qualifiers, base: Base) -> (Interpolation, Option<Sampling>) {
    let sampling = if qualifiers.has("centroid") { Sampling::Centroid } else { Sampling::Center };
    if qualifiers.has("flat") || base != Base::Float {
        (Interpolation::Flat, None)
    } else if qualifiers.has("noperspective") {
        (Interpolation::Linear, Some(sampling))
    } else {
        (Interpolation::Perspective, Some(sampling))
    }
}

impl Lower<'_> {
    fn is_varying(&self, declaration: &Declaration) -> bool {
        let storage = if self.stage == ShaderStage::Vertex { "out" } else { "in" };
        declaration.qualifiers.has(storage) || declaration.qualifiers.has("varying")
    }

    fn declares_varying(&self, name: &str) -> bool {
        self.declared.get(&Atom::from(name)).is_some_and(|&index| self.is_varying(&self.unit.declarations[index]))
    }

    /// The number of the fragment stage's input that an output goes to.
    fn reader(&self, name: Token, location: Option<i64>) -> Option<usize> {
        let all = &self.shared.varyings;
        let is_there = |it: &Varying| location.is_some() && it.location == location && !self.declares_varying(&it.name);
        all.iter().position(|it| name.is(&it.name)).or_else(|| all.iter().position(is_there))
    }

    /// Gives each new varying its locations: those that it states, or else the next ones in the order of declaration.
    pub(super) fn plan_varyings(&mut self) -> Option<AtomMap<usize>> {
        let mut declared = Vec::new();
        for declaration in &self.unit.declarations {
            if !self.is_varying(declaration) {
                continue;
            }
            let members: &[Declaration] = match &declaration.ty.members {
                Some(members) if declaration.is_block => members,
                _ => std::slice::from_ref(declaration),
            };
            let stated = declaration.qualifiers.layout("location").and_then(|it| self.whole_number(it).ok());
            for (name, ty) in self.members(members).unwrap_or_default() {
                if !name.str().starts_with("gl_") && self.reader(name, stated).is_none() {
                    declared.push((name, stated, ty.leaves(0).len()));
                }
            }
        }
        declared.sort_by_key(|(_, stated, _)| stated.is_none());
        let mut is_free: [_; MAX_VARYINGS] = std::array::from_fn(|at| !self.shared.slots.contains_key(&at));
        let mut planned = AtomMap::default();
        for (name, stated, count) in declared {
            let fits = |&first: &usize| is_free.get(first..first + count).is_some_and(|run| !run.contains(&false));
            let first = (stated.unwrap_or(0) as usize..MAX_VARYINGS).chain(0..MAX_VARYINGS).find(fits)?;
            is_free[first..first + count].fill(false);
            planned.insert(name.text, first);
        }
        Some(planned)
    }

    /// Adds a varying and returns its number, if there is room.
    fn add_varying(&mut self, name: Token, location: Option<i64>, qualifiers: &Qualifiers, ty: &Ty) -> Option<usize> {
        let planned = self.interface.planned.as_ref().and_then(|planned| planned.get(&name.text).copied());
        let may_share = self.stage == ShaderStage::Fragment && self.interface.planned.is_none();
        let (mut slots, mut places) = (self.shared.slots.clone(), Vec::new());
        for (index, (selector, leaf, _)) in ty.leaves(0).into_iter().enumerate() {
            let (base, size) = leaf.components()?;
            let (base, interpolation) = (base.max(Base::Int), interpolation(qualifiers, base));
            let has_room =
                |slot: &Slot| (slot.base, slot.interpolation) == (base, interpolation) && slot.lanes + size <= 4;
            let own = planned.map(|first| first + index).filter(|at| !slots.contains_key(at));
            let at =
                own.or_else(|| (0..MAX_VARYINGS).find(|at| slots.get(at).is_none_or(|it| may_share && has_room(it))))?;
            let mut member = names::flat(format!("{}{selector}", names::safe(name.str())));
            while slots.values().any(|slot| slot.name == member) {
                member.push('_');
            }
            let slot = slots.entry(at).or_insert(Slot { name: String::new(), base, interpolation, lanes: 0 });
            slot.name += &if slot.lanes == 0 { member } else { format!("_and_{member}") };
            places.push((at, slot.lanes));
            slot.lanes += size;
        }
        self.shared.slots = slots;
        let selectors = ty.leaves(0).into_iter().map(|(selector, ..)| selector).collect();
        self.shared.varyings.push(Varying { name: name.str().into(), ty: ty.to_string(), location, places, selectors });
        Some(self.shared.varyings.len() - 1)
    }

    /// The member that holds all of a varying and nothing else, if there is one.
    fn member_of(&self, number: usize, ty: &Ty) -> Option<&str> {
        let [(location, _)] = self.shared.varyings[number].places[..] else { return None };
        let slot = &self.shared.slots[&location];
        (*ty == Ty::Vector(slot.base, slot.lanes)).then_some(&slot.name)
    }

    /// Each scalar or vector of a varying's variable, with the lanes of `structure` that hold it.
    fn copies(&self, number: usize, variable: &Value, structure: &str) -> Vec<(Value, Value)> {
        let pair = |(&(location, lane), (selector, leaf, _)): (&(usize, usize), (String, Ty, usize))| {
            let (slot, size) = (&self.shared.slots[&location], leaf.components().map_or(1, |(_, size)| size));
            let member = Value::new(format!("{structure}.{}", slot.name), Ty::Vector(slot.base, slot.lanes), ATOM);
            let lanes = if size == slot.lanes { member } else { member.lanes(&Vec::from_iter(lane..lane + size)) };
            (Value::new(format!("{}{selector}", variable.code), leaf, ATOM), lanes)
        };
        self.shared.varyings[number].places.iter().zip(variable.ty.leaves(0)).map(pair).collect()
    }

    pub(super) fn read_varying(
        &mut self,
        name: Token,
        location: Option<i64>,
        qualifiers: &Qualifiers,
        ty: Ty,
    ) -> Done<Value> {
        let Some(number) = self.add_varying(name, location, qualifiers, &ty) else {
            let message = format!("the varyings need more than the {MAX_VARYINGS} vectors that a device has");
            return Err(self.untranslatable(name.fault(message)));
        };
        if let Some(member) = self.member_of(number, &ty).filter(|_| self.interface.planned.is_some())
            && !self.is_assigned(name)
        {
            return Ok(Value::new(format!("{INPUTS}.{member}"), ty, ATOM));
        }
        let variable = self.private(name.str(), ty);
        self.interface.copied.push((number, name, variable.clone()));
        Ok(variable)
    }

    pub(super) fn write_varying(
        &mut self,
        name: Token,
        location: Option<i64>,
        qualifiers: &Qualifiers,
        ty: Ty,
    ) -> Done<Value> {
        let Some(number) = self.reader(name, location).or_else(|| self.add_varying(name, location, qualifiers, &ty))
        else {
            let why =
                format!("nothing reads it, and the other varyings fill the {MAX_VARYINGS} vectors that a device has");
            self.warn(name, format!("`{}` is left out: {why}", name.text));
            return Ok(self.private(name.str(), ty));
        };
        let wanted = &self.shared.varyings[number].ty;
        if ty.to_string() != *wanted {
            return Err(name.fault(format!("`{}` is a {ty} here, but a {wanted} in the fragment stage", name.text)));
        }
        self.interface.written.push(number);
        if let Some(member) = self.member_of(number, &ty) {
            return Ok(Value::variable(format!("{OUTPUTS}.{member}"), ty, Access::Write));
        }
        let variable = self.output(name.str(), ty);
        for (own, shared) in self.copies(number, &variable, OUTPUTS) {
            let base = shared.ty.components().map_or(Base::Float, |(base, _)| base);
            self.epilogue.push((format!("{} = {};", shared.code, own.with_base(base).code), name));
        }
        Ok(variable)
    }

    fn varying_ends(&self) -> Vec<End> {
        let end = |(&location, slot): (&usize, &Slot)| End {
            name: slot.name.clone(),
            ty: Ty::Vector(slot.base, slot.lanes),
            binding: Binding::Location {
                location: location as u32,
                interpolation: Some(slot.interpolation.0),
                sampling: slot.interpolation.1,
                blend_src: None,
                per_primitive: false,
            },
        };
        self.shared.slots.iter().map(end).collect()
    }

    pub(super) fn close_read_varyings(&mut self) {
        let mut lines = Vec::new();
        for (number, name, variable) in &self.interface.copied {
            for (own, shared) in self.copies(*number, variable, INPUTS) {
                let base = own.ty.components().map_or(Base::Float, |(base, _)| base);
                lines.push((format!("{} = {};", own.code, shared.with_base(base).code), *name));
            }
        }
        // Initialisers may read varyings, so those come first.
        self.prologue.splice(..0, lines);
        self.interface.inputs.extend(self.varying_ends());
    }

    pub(super) fn close_written_varyings(&mut self) -> Done<()> {
        for (number, Varying { name, .. }) in self.shared.varyings.clone().into_iter().enumerate() {
            // A declared output that is never written still has to match.
            if self.declares_varying(&name) {
                self.symbol(Token { text: Atom::from(&*name), ..self.at })?;
            }
            if !self.interface.written.contains(&number) {
                self.warn(
                    self.at,
                    format!("the vertex stage has no output `{name}`, so the fragment stage reads zero"),
                );
            }
        }
        self.interface.outputs.extend(self.varying_ends());
        Ok(())
    }
}
