//! A program's use of instruction slots and registers, against its profile's limits.

use std::collections::HashMap;

use super::{Dimension, File, Instruction, Opcode, Profile, Register, Shader};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Budget {
    /// The highest float constant register, plus one.
    pub constants: usize,
    pub temps: usize,
    pub arithmetic: usize,
    pub texture: usize,
    pub samplers: usize,
    /// The depth of dependent texture reads: the longest chain of fetches, minus 1.
    pub dependent_reads: usize,
}

/// A limit that a program goes past.
#[derive(Clone, Debug)]
pub struct Excess {
    /// fxc's code. There is none where fxc accepts the program, because many devices have more than the minimum.
    pub code: Option<&'static str>,
    /// The message, which is printed after the program's name.
    pub message: String,
    /// Whether it is the constant registers that ran out.
    pub of_constants: bool,
    /// The origin of the first instruction past the limit.
    pub origin: usize,
}

impl Budget {
    /// Each resource's name, how much of it is used, and how much `profile` has.
    pub fn meters(self, profile: Profile) -> Vec<(&'static str, usize, usize)> {
        let (slots, texture) = profile.slots();
        let meters = [
            ("constant registers", self.constants, Some(profile.constants())),
            ("temporary registers", self.temps, Some(profile.temps())),
            ("arithmetic slots", self.arithmetic, texture.and(Some(slots))),
            ("texture slots", self.texture, texture),
            ("instruction slots", self.arithmetic + self.texture, texture.is_none().then_some(slots)),
            ("samplers", self.samplers, Some(profile.samplers()).filter(|limit| limit + self.samplers > 0)),
            ("levels of dependent reads", self.dependent_reads, profile.dependent_reads()),
        ];
        meters.into_iter().filter_map(|(name, used, limit)| Some((name, used, limit?))).collect()
    }
}

impl Shader {
    pub fn budget(&self) -> Budget {
        self.running_budgets().last().map(|(_, budget)| budget).unwrap_or_default()
    }

    /// Each instruction that is not a declaration, with what has been spent up to it.
    fn running_budgets(&self) -> impl Iterator<Item = (&Instruction, Budget)> {
        let declared = |opcode| {
            self.instructions
                .iter()
                .filter(move |it| it.opcode == opcode)
                .filter_map(|it| Some((it.dest?.register, it.words[0])))
        };
        let cubes: Vec<_> = declared(Opcode::Dcl)
            .filter(|(_, usage)| Dimension::from_token(*usage) == Dimension::Cube)
            .map(|it| it.0)
            .collect();
        // For each lane of a temporary, the level of the fetch that it depends on, plus one.
        let (mut budget, mut levels) = (Budget::default(), HashMap::<Register, [usize; 4]>::new());
        let running = self.instructions.iter().filter(|it| it.opcode != Opcode::Dcl && !it.opcode.is_definition());
        running.map(move |instruction| {
            for register in instruction.registers() {
                let holder = self.constants.iter().find(|constant| constant.holds(register));
                let end = holder.map_or(register.index + 1, |constant| constant.register.index + constant.count);
                match register.file {
                    File::Const => budget.constants = budget.constants.max(end as usize),
                    File::Temp => budget.temps = budget.temps.max(end as usize),
                    File::Sampler => budget.samplers = budget.samplers.max(end as usize),
                    _ => {}
                }
            }
            let cube = instruction.sources.get(1).is_some_and(|sampler| cubes.contains(&sampler.register));
            let spent = if instruction.opcode.is_texture() { &mut budget.texture } else { &mut budget.arithmetic };
            *spent += slots(instruction, self.profile, cube);
            budget.dependent_reads = budget.dependent_reads.max(dependence(instruction, &mut levels));
            (instruction, budget)
        })
    }

    pub fn excesses(&self) -> Vec<Excess> {
        let (profile, totals) = (self.profile, self.budget().meters(self.profile));
        let over = totals.iter().enumerate().filter(|(_, (_, used, limit))| used > limit);
        let excess = |(index, &(name, used, limit)): (usize, &(&str, usize, usize))| {
            let first = self
                .running_budgets()
                .find(|(_, budget)| budget.meters(profile).get(index).is_some_and(|it| it.1 > limit));
            let uniform_past = |it: &super::Constant| {
                it.register.file == File::Const && (it.register.index + it.count) as usize > limit
            };
            let code = match (name, profile.pixel, profile.major) {
                ("constant registers", false, _) | ("instruction slots", _, 3) => None,
                ("constant registers", _, 3) => Some("X4507"),
                ("constant registers", ..) if self.constants.iter().any(uniform_past) => Some("X5200"),
                ("constant registers", ..) => Some("X5589"),
                ("temporary registers", ..) => Some("X4505"),
                ("arithmetic slots", ..) => Some("X5608"),
                ("texture slots", ..) => Some("X5233"),
                ("instruction slots", true, _) => Some("X5609"),
                ("instruction slots", _, 1) => Some("X5612"),
                ("instruction slots", ..) => Some("X5615"),
                ("samplers", ..) => Some("X4510"),
                _ if profile == Profile::PS_2_0 => Some("X5426"),
                _ => Some("X4018"),
            };
            let verb = if code.is_some() { "has" } else { "is only sure to have" };
            let message = format!("needs {used} {name}, and {profile} {verb} {limit}");
            Excess {
                code,
                message,
                of_constants: name == "constant registers",
                origin: first.map_or(0, |(instruction, _)| instruction.origin),
            }
        };
        over.map(excess).collect()
    }
}

fn slots(instruction: &Instruction, profile: Profile, cube: bool) -> usize {
    use Opcode::*;
    match (instruction.opcode, profile.pixel, profile.major) {
        _ if instruction.coissue => 0,
        (Exp | Log, false, 1) => 10,
        (Frc, false, 1) => 3,
        (Lit | Lrp, _, 1) => 1,
        (TexKill, _, 3) => 2,
        (Tex, _, 3) if instruction.control == Instruction::BIAS => 6,
        (Tex, _, 3) if cube => 4,
        (Tex, _, 3) if instruction.control == Instruction::PROJECT => 3,
        (TexLdl, _, 3) if cube => 5,
        (opcode, ..) => opcode.facts().3,
    }
}

/// The dependent-read level of a texture fetch, or 0 for any other instruction. A fetch is dependent if it reads or
/// overwrites a temporary that has been written.
fn dependence(instruction: &Instruction, levels: &mut HashMap<Register, [usize; 4]>) -> usize {
    let Some(dest) = instruction.dest.filter(|dest| dest.register.file == File::Temp) else { return 0 };
    let of = |register, swizzle: &[u8]| {
        levels.get(&register).and_then(|lanes| swizzle.iter().map(|&lane| lanes[lane as usize]).max())
    };
    let (fetches, mut written) =
        (instruction.opcode.is_fetch(), levels.get(&dest.register).copied().unwrap_or_default());
    let level = match instruction.sources.first() {
        Some(coordinates) if fetches => {
            let width = if instruction.control == 0 { 2 } else { 4 };
            let read = of(coordinates.register, &coordinates.swizzle[..width]);
            read.max(of(dest.register, &super::IDENTITY)).map_or(0, |level| level.max(1))
        }
        _ => 0,
    };
    for lane in super::lanes(dest.mask) {
        let read = match instruction.opcode {
            Opcode::Dp4 => 0..4,
            Opcode::Dp3 | Opcode::Nrm | Opcode::Crs => 0..3,
            Opcode::Dp2Add => 0..2,
            _ => lane..lane + 1,
        };
        let sources =
            instruction.sources.iter().filter_map(|source| of(source.register, &source.swizzle[read.clone()]));
        written[lane] = if fetches { level + 1 } else { sources.max().unwrap_or(0) };
    }
    levels.insert(dest.register, written);
    level
}
