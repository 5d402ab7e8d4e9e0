//! Gives scalars lanes of temporaries, so that each operand can be read from one register.
//!
//! Work goes from the outputs backwards. The first instruction that needs some scalars together decides where they lie;
//! a later one that needs them otherwise gets copies.

use std::collections::BinaryHeap;

use ahash::HashMap;
use arrayvec::ArrayVec;

use super::graph::{Graph, Op, Ref};
use super::registers::Registers;
use super::vector::{Lanes, Read, Step, Storage, Swizzles, mask_of};
use crate::shader::d3d9::bytecode::{File, IDENTITY, Opcode, Profile, Swizzle};

/// Choices that help some programs and harm others. Several are tried.
#[derive(Clone, Copy, Debug)]
pub struct Heuristics {
    /// Keeps each vector of the source in one register, at the price of copies.
    pub keep_vectors: bool,
    /// Runs unrelated scalar instructions as one.
    pub join_scalars: bool,
    /// Runs different instructions as one `mad`, at the price of literals.
    pub mix_as_mad: bool,
    /// Reads a value from a copy of it, which in rare cases makes a dependency cycle.
    pub reuse_copies: bool,
}

impl Heuristics {
    /// In the order that they are tried. The first two come closest to fxc.
    pub const ALL: [Self; 9] = [
        Self { keep_vectors: true, join_scalars: false, mix_as_mad: true, reuse_copies: true },
        Self { keep_vectors: false, join_scalars: false, mix_as_mad: false, reuse_copies: true },
        Self { keep_vectors: false, join_scalars: true, mix_as_mad: true, reuse_copies: true },
        Self { keep_vectors: true, join_scalars: false, mix_as_mad: false, reuse_copies: false },
        Self { keep_vectors: false, join_scalars: false, mix_as_mad: true, reuse_copies: true },
        Self { keep_vectors: true, join_scalars: false, mix_as_mad: false, reuse_copies: true },
        Self { keep_vectors: true, join_scalars: true, mix_as_mad: true, reuse_copies: true },
        Self { keep_vectors: true, join_scalars: true, mix_as_mad: false, reuse_copies: true },
        Self { keep_vectors: false, join_scalars: true, mix_as_mad: false, reuse_copies: true },
    ];
}

#[derive(Clone, Default)]
pub struct Temp {
    pub lanes: Lanes<Ref>,
    /// The lanes that still need an instruction, and those of them that are copies.
    pub pending: u8,
    pub copies: u8,
    /// Whether single lanes of it are read, which then must not share an instruction with its other lanes.
    pub is_read_by_lane: bool,
    /// Whether it can take no more values.
    pub closed: bool,
    /// The output that it stands for, and so cannot be read.
    pub output: Option<Storage>,
}

pub struct Packer<'a> {
    pub graph: &'a Graph,
    pub registers: &'a Registers,
    pub profile: Profile,
    pub heuristics: Heuristics,
    pub uses: &'a [u32],
    /// For each node, the live lanes of the source's vector that it is one of.
    pub siblings: &'a [Vec<Ref>],
    pub temps: Vec<Temp>,
    /// The temporary that each node is computed in.
    pub placements: Vec<Option<usize>>,
    /// The temporaries that hold copies of each node. A copy is never made from a copy.
    pub copied_to: HashMap<usize, Vec<usize>>,
    pub copying: bool,
    /// The temporary that each operand was gathered in, for other instructions with the same operand.
    pub gathered: HashMap<Lanes<Ref>, usize>,
    /// Temporaries with pending lanes (`true`), and scalars with no temporary yet, latest in the source first.
    pub queue: BinaryHeap<(usize, bool, usize)>,
    pub steps: Vec<Step>,
    /// The nodes that share an instruction with each node, and the earliest node that shares one.
    pub partners: Vec<Vec<Ref>>,
    pub floor: usize,
}

enum Plan {
    Numbers,
    Scalar(Ref),
    /// With whether it is negated, and what the register then holds.
    Within(Storage, Swizzle, bool, Lanes<Ref>),
    /// The temporary in which an earlier instruction gathered the same operand.
    Reuse(usize),
    /// A new temporary.
    Gather,
}

impl Packer<'_> {
    /// The register that a node is in, if it has one.
    pub fn source(&self, value: Ref) -> Option<Storage> {
        match (self.graph[value].op, self.graph[value].arguments.first()) {
            (Op::Input(input, _), _) => Some(Storage::Fixed(self.registers.inputs[input])),
            (Op::Uniform(cell), index) => {
                let register = File::Const.at(self.registers.uniforms[cell.uniform]? + cell.register);
                Some(index.map_or(Storage::Fixed(register), |index| {
                    Storage::Indexed(register, index.id() * 2 + usize::from(index.is_negated()))
                }))
            }
            _ => self.placements[value.id()].map(Storage::Temp),
        }
    }

    pub fn is_unplaced(&self, value: Ref) -> bool {
        matches!(self.graph[value].op, Op::Do(_)) && self.placements[value.id()].is_none()
    }

    /// Whether an instruction can give `value`, sign and all, in a lane that is yet to be chosen.
    fn is_free(&self, value: Ref) -> bool {
        self.is_unplaced(value) && self.graph.flips(value).is_some()
    }

    /// Whether `value` may go where `wanted` goes, without leaving lanes of its own vector behind.
    fn may_move(&self, value: Ref, wanted: &Lanes<Ref>) -> bool {
        let is_along =
            |sibling: &Ref| !self.is_unplaced(*sibling) || wanted.iter().flatten().any(|it| it.id() == sibling.id());
        self.is_free(value)
            && !wanted.contains(&Some(-value))
            && (!self.heuristics.keep_vectors || self.siblings[value.id()].iter().all(is_along))
    }

    fn plan(&self, wanted: Lanes<Ref>, swizzles: Swizzles) -> Plan {
        let values = || wanted.iter().flatten().copied();
        let first = values().next().unwrap_or(Ref::ZERO);
        if values().all(|value| self.graph.value(value).is_some()) {
            return Plan::Numbers;
        }
        if swizzles != Swizzles::None && values().all(|value| value == first) && self.is_unplaced(first) {
            return Plan::Scalar(first);
        }
        if !self.copying
            && let Some(temp) = self.gathered.get(&wanted)
        {
            return Plan::Reuse(*temp);
        }
        let Some(anchor) = values().find(|value| self.source(*value).is_some()) else { return Plan::Gather };
        let copies = self
            .copied_to
            .get(&anchor.id())
            .into_iter()
            .flatten()
            .filter(|_| !self.copying)
            .map(|temp| Storage::Temp(*temp));
        for source in self.source(anchor).into_iter().chain(copies) {
            let (register, open) = match source {
                Storage::Temp(temp) => {
                    let Temp { lanes, copies, closed, .. } = self.temps[temp];
                    let is_readable = |lane: usize| {
                        lanes[lane].is_some_and(|it| {
                            !self.copying && self.copied_to.get(&it.id()).is_some_and(|to| to.contains(&temp))
                        })
                    };
                    // A copy that is not to be read still takes its lane.
                    (
                        std::array::from_fn(|lane| {
                            if copies >> lane & 1 == 1 && !is_readable(lane) { Some(Ref::NONE) } else { lanes[lane] }
                        }),
                        !closed,
                    )
                }
                _ => {
                    let held =
                        |lane| values().find(|it| self.source(*it) == Some(source) && self.graph.family(*it).1 == lane);
                    ([0, 1, 2, 3].map(|lane| held(lane).map(Ref::plain)), false)
                }
            };
            for negated in [false, true].into_iter().take(if swizzles == Swizzles::None { 1 } else { 2 }) {
                let signed = wanted.map(|value| value.map(|value| value.negated_if(negated)));
                if let Some((swizzle, filled)) =
                    swizzles.fit(register, signed, |value| open && self.may_move(value, &signed))
                {
                    return Plan::Within(source, swizzle, negated, filled);
                }
            }
        }
        Plan::Gather
    }

    /// The copies that reading `wanted` as one operand would take, in tenths. Lanes that will not share an
    /// instruction cost a little, to break ties.
    pub fn cost(&self, wanted: Lanes<Ref>) -> usize {
        let swizzles = Swizzles::of(self.profile);
        let (wanted, _) = self.without_abs(wanted, swizzles);
        let Plan::Gather = self.plan(wanted, swizzles) else { return 0 };
        let (mut groups, mut kinds) = (ArrayVec::<(_, Lanes<Ref>), 4>::new(), ArrayVec::<_, 4>::new());
        let negated = self.is_mostly_negated(&wanted);
        let signed = wanted.map(|value| value.map(|value| value.negated_if(negated)));
        for (lane, value) in signed.into_iter().enumerate().filter_map(|(lane, value)| Some((lane, value?))) {
            let key = (
                self.source(value),
                self.graph.family(value).0.0 == 0,
                value.is_negated() && self.graph.value(value).is_none(),
            );
            if self.may_move(value, &signed) {
                kinds.push((self.graph[value].op, self.graph.family(value).0));
            } else {
                let at = groups.iter().position(|(known, _)| *known == key).unwrap_or(groups.len());
                groups.extend((at == groups.len()).then_some((key, [None; 4])));
                groups[at].1[lane] = Some(value);
            }
        }
        let copies = |(_, lanes): &(_, Lanes<Ref>)| match self.plan(*lanes, swizzles) {
            Plan::Gather if lanes.iter().flatten().any(|value| self.source(*value).is_some()) => {
                lanes.iter().flatten().count()
            }
            _ => 1,
        };
        10 * groups.iter().map(copies).sum::<usize>() + kinds.windows(2).filter(|pair| pair[0] != pair[1]).count()
    }

    fn is_mostly_negated(&self, wanted: &Lanes<Ref>) -> bool {
        wanted.iter().flatten().filter(|value| self.graph.value(**value).is_none()).all(|value| value.is_negated())
    }

    /// Shader Model 3 takes an absolute value as it reads.
    fn without_abs(&self, wanted: Lanes<Ref>, swizzles: Swizzles) -> (Lanes<Ref>, Option<bool>) {
        let inner = |value: Ref| {
            self.graph.parts(value.plain(), Opcode::Abs).filter(|_| !self.graph[value].saturate).map(|[inner]| inner)
        };
        let negated = wanted.iter().flatten().any(|value| value.is_negated());
        let all = wanted.iter().flatten().all(|value| inner(*value).is_some() && value.is_negated() == negated);
        if self.profile.major == 3 && swizzles != Swizzles::None && all {
            (wanted.map(|value| inner(value?)), Some(negated))
        } else {
            (wanted, None)
        }
    }

    pub fn read(&mut self, wanted: Lanes<Ref>, swizzles: Swizzles) -> Read {
        let ((wanted, abs), mask) = (self.without_abs(wanted, swizzles), mask_of(&wanted));
        let (source, swizzle, negated) = match self.plan(wanted, swizzles) {
            Plan::Numbers => (Storage::Numbers(wanted.map(|value| self.graph.value(value?))), IDENTITY, false),
            Plan::Scalar(value) => {
                self.queue.push((value.id(), false, value.id()));
                (Storage::Node(value.id()), [0; 4], value.is_negated())
            }
            Plan::Within(source, swizzle, negated, filled) => {
                if let Storage::Temp(temp) = source {
                    self.temps[temp].is_read_by_lane = true;
                    self.fill(temp, filled);
                }
                (source, swizzle, negated)
            }
            Plan::Reuse(temp) => (Storage::Temp(temp), IDENTITY, false),
            Plan::Gather => {
                let negated = swizzles != Swizzles::None && self.is_mostly_negated(&wanted);
                (
                    Storage::Temp(self.gather(wanted.map(|value| value.map(|value| value.negated_if(negated))), None)),
                    IDENTITY,
                    negated,
                )
            }
        };
        if let Storage::Indexed(_, index) = source {
            self.queue.push((index / 2, false, index / 2));
        }
        Read { negated: abs.unwrap_or(negated), abs: abs.is_some(), ..Read::new(source, swizzle, mask) }
    }

    /// Reads from a temporary or a texture coordinate, as a fetch must.
    pub fn read_plainly(&mut self, wanted: Lanes<Ref>, swizzles: Swizzles) -> Read {
        let is_plain = |source| match source {
            Storage::Fixed(register) => {
                register.file == File::Texture || register.file == File::Input && self.profile.major == 3
            }
            other => matches!(other, Storage::Temp(_)),
        };
        match self.plan(wanted, swizzles) {
            Plan::Within(source, swizzle, false, filled) if is_plain(source) => {
                if let Storage::Temp(temp) = source {
                    self.temps[temp].is_read_by_lane = true;
                    self.fill(temp, filled);
                }
                Read::new(source, swizzle, mask_of(&wanted))
            }
            Plan::Reuse(temp) => Read::new(Storage::Temp(temp), IDENTITY, mask_of(&wanted)),
            _ => Read::new(Storage::Temp(self.gather(wanted, None)), IDENTITY, mask_of(&wanted)),
        }
    }

    /// A new temporary, or an output, that holds `wanted`.
    pub fn gather(&mut self, wanted: Lanes<Ref>, output: Option<Storage>) -> usize {
        let is_direct = |packer: &Self, value: Ref| {
            let only_here = packer.uses[value.id()] as usize == wanted.iter().filter(|it| **it == Some(value)).count();
            packer.may_move(value, &wanted) && (output.is_none() || only_here)
        };
        let copies = wanted.map(|value| value.filter(|value| !is_direct(self, *value)));
        let temp = self.temps.len();
        self.temps.push(Temp { copies: mask_of(&copies), output, closed: output.is_some(), ..Temp::default() });
        for value in copies.into_iter().flatten() {
            if self.heuristics.keep_vectors && self.is_unplaced(value) && self.siblings[value.id()].len() > 1 {
                self.place_with_siblings(value, &wanted);
            }
            if self.heuristics.reuse_copies && output.is_none() && self.graph.value(value).is_none() {
                self.copied_to.entry(value.id()).or_default().push(temp);
            }
        }
        if self.heuristics.reuse_copies && output.is_none() && !self.copying {
            self.gathered.insert(wanted, temp);
        }
        self.fill(temp, wanted);
        temp
    }

    /// Gives a node a temporary, with the other unplaced lanes of its vector. A lane keeps its place in `wanted`, if it can.
    pub fn place_with_siblings(&mut self, value: Ref, wanted: &Lanes<Ref>) -> usize {
        let family: Vec<_> =
            self.siblings[value.id()].iter().copied().filter(|sibling| self.is_unplaced(*sibling)).collect();
        let (own, asked) = (
            usize::from(self.graph.family(value).1),
            wanted.iter().position(|it| it.is_some_and(|it| it.id() == value.id())),
        );
        let natural: Vec<_> = family.iter().map(|it| usize::from(self.graph.family(*it).1)).collect();
        let shifted = |shift: usize| natural.iter().map(move |lane| (lane + shift).wrapping_sub(own));
        let shift = asked.filter(|asked| shifted(*asked).all(|lane| lane < 4)).unwrap_or(own);
        let mut lanes = [None; 4];
        shifted(shift).zip(&family).for_each(|(lane, sibling)| lanes[lane] = Some(*sibling));
        self.temps.push(Temp::default());
        self.fill(self.temps.len() - 1, lanes);
        self.temps.len() - 1
    }

    /// Makes the lanes that are new to `temp` pending.
    pub fn fill(&mut self, temp: usize, lanes: Lanes<Ref>) {
        let new = mask_of(&lanes) & !mask_of(&self.temps[temp].lanes);
        for (lane, value) in lanes.into_iter().enumerate().filter_map(|(lane, value)| Some((lane, value?))) {
            if new >> lane & 1 == 1 {
                self.temps[temp].lanes[lane] = Some(value);
                self.queue.push((value.id(), true, temp));
                if self.temps[temp].copies >> lane & 1 == 0 {
                    self.placements[value.id()] = Some(temp);
                }
            }
        }
        self.temps[temp].pending |= new;
    }
}
