//! Instructions on vectors, before they have real registers.

use crate::shader::d3d9::bytecode::{IDENTITY, Opcode, Profile, Register, Swizzle, lanes};

pub type Lanes<T> = [Option<T>; 4];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    /// One of any number of temporaries.
    Temp(usize),
    Fixed(Register),
    /// A constant register, and the node that is added to its number.
    Indexed(Register, usize),
    /// Numbers that have no register yet.
    Numbers(Lanes<f32>),
    /// A scalar node that has no temporary yet.
    Node(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub source: Storage,
    pub swizzle: Swizzle,
    /// The lanes of the operand that the instruction uses.
    pub mask: u8,
    pub negated: bool,
    pub abs: bool,
    /// The lane of the address register, for an index.
    pub address: Option<u8>,
}

impl Read {
    pub fn new(source: Storage, swizzle: Swizzle, mask: u8) -> Self {
        Self { source, swizzle, mask, negated: false, abs: false, address: None }
    }

    /// The lanes of the register that it reads.
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        lanes(self.mask).map(|lane| self.swizzle[lane].into())
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub opcode: Opcode,
    pub control: u8,
    pub saturate: bool,
    /// Where it writes, and which lanes.
    pub dest: Option<(Storage, u8)>,
    pub reads: Vec<Read>,
    /// The statement's offset in the WGSL.
    pub offset: usize,
    /// Where it stands in the source, among the others.
    pub rank: usize,
    pub scope: usize,
}

impl Step {
    pub fn new(opcode: Opcode, dest: Option<(Storage, u8)>, reads: impl Into<Vec<Read>>) -> Self {
        Self { opcode, control: 0, saturate: false, dest, reads: reads.into(), offset: 0, rank: 0, scope: 0 }
    }
}

/// The swizzles that an operand may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swizzles {
    /// Nor may it be negated.
    None,
    /// Those of ps_2_0.
    Few,
    Any,
}

impl Swizzles {
    pub fn of(profile: Profile) -> Self {
        if profile.is_plain_ps_2() { Self::Few } else { Self::Any }
    }

    /// A swizzle that reads `wanted` from `register`, and the register with the fewest values added to make it so.
    pub fn fit<T: Copy + PartialEq>(
        self,
        register: Lanes<T>,
        wanted: Lanes<T>,
        may_add: impl Fn(T) -> bool,
    ) -> Option<(Swizzle, Lanes<T>)> {
        const FEW: [Swizzle; 8] = [IDENTITY, [0; 4], [1; 4], [2; 4], [3; 4], [1, 2, 0, 3], [2, 0, 1, 3], [3, 2, 1, 0]];
        if wanted.iter().zip(&register).all(|(wanted, held)| wanted.is_none() || wanted == held) {
            return Some((IDENTITY, register));
        }
        let is_held = |value: &Option<T>| value.is_none() || register.contains(value);
        let addable = wanted.map(|value| value.is_some_and(&may_add));
        if (0..4).any(|at| !addable[at] && !is_held(&wanted[at])) {
            return None;
        }
        let through = |swizzle: Swizzle| {
            let mut filled = register;
            for (at, lane) in swizzle.into_iter().map(usize::from).enumerate() {
                let Some(value) = wanted[at] else { continue };
                if filled[lane].is_none() && !addable[at] || *filled[lane].get_or_insert(value) != value {
                    return None;
                }
            }
            Some((swizzle, filled))
        };
        let free = (self == Self::Any).then(|| {
            let mut filled = register;
            std::array::from_fn(|at| {
                let held = |value| [at, 0, 1, 2, 3].into_iter().find(|&lane| filled[lane] == value);
                let lane = wanted[at].and_then(|value| held(Some(value)).or(held(None))).unwrap_or(at);
                filled[lane] = filled[lane].or(wanted[at]);
                lane as u8
            })
        });
        let swizzles = FEW[..if self == Self::None { 1 } else { 8 }].iter().copied().chain(free);
        swizzles.filter_map(through).min_by_key(|(_, filled)| filled.iter().flatten().count())
    }
}

pub fn mask_of<T>(lanes: &Lanes<T>) -> u8 {
    (0..4).filter(|&lane| lanes[lane].is_some()).map(|lane| 1 << lane).sum()
}

pub fn spread<T: Copy>(values: &[T]) -> Lanes<T> {
    std::array::from_fn(|lane| values.get(lane).copied())
}
