//! Packs literals into `def` registers, and copies the operands that an instruction has no port for.

use ahash::HashMap;

use super::vector::{Lanes, Read, Step, Storage, Swizzles};
use crate::shader::d3d9::bytecode::{File, IDENTITY, Opcode, Register, Swizzle};

/// One way to read some operands from a register: each one's swizzle and sign, and what the register then holds.
type Fitted = (Vec<(Swizzle, bool)>, Lanes<f32>);

fn fit(register: Lanes<f32>, wanted: &[(Lanes<f32>, Swizzles)]) -> Option<Fitted> {
    let Some(((numbers, swizzles), rest)) = wanted.split_first() else { return Some((Vec::new(), register)) };
    let signs = [false, true].into_iter().take(if *swizzles == Swizzles::None { 1 } else { 2 });
    let options = signs.filter_map(|negated| {
        let (swizzle, filled) =
            swizzles.fit(register, numbers.map(|number| Some(if negated { -number? } else { number? })), |_| true)?;
        let (mut reads, filled) = fit(filled, rest)?;
        reads.insert(0, (swizzle, negated));
        Some((reads, filled))
    });
    options.min_by_key(|(_, filled)| filled.iter().flatten().count())
}

/// Gives every literal a lane of one of the `free` registers, and returns what those hold.
///
/// An instruction reads one constant register, so its literals go together, unless registers are `scarce`.
pub fn allocate(
    steps: &mut [Step],
    swizzles: Swizzles,
    scarce: bool,
    mut free: impl Iterator<Item = u32>,
) -> Vec<(Register, Lanes<f32>)> {
    let mut demands = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let is_exact = step.opcode == Opcode::SinCos
            || swizzles == Swizzles::Few && matches!(step.dest, Some((Storage::Fixed(_), 15)));
        let literal = |(at, read): (usize, &Read)| {
            let Storage::Numbers(numbers) = read.source else { return None };
            Some((at, (numbers, if is_exact { Swizzles::None } else { swizzles })))
        };
        let (mut own, distinct): (Vec<_>, _) =
            (step.reads.iter().enumerate().filter_map(literal).collect(), |numbers: &Lanes<f32>| {
                (0..4).filter(|&lane| numbers[lane].is_some() && !numbers[..lane].contains(&numbers[lane])).count()
            });
        own.sort_by_key(|(_, (numbers, _))| std::cmp::Reverse(distinct(numbers)));
        let together = !scarce && fit([None; 4], &Vec::from_iter(own.iter().map(|(_, wanted)| *wanted))).is_some();
        for group in own.chunks(if together { 4 } else { 1 }) {
            demands.push((
                group.iter().map(|(_, (numbers, _))| distinct(numbers)).sum::<usize>(),
                index,
                group.to_vec(),
            ));
        }
    }
    demands.sort_by_key(|(size, index, _)| (std::cmp::Reverse(*size), steps[*index].rank));
    let mut registers = Vec::<(Register, Lanes<f32>)>::new();
    for (_, index, group) in demands {
        let (wanted, count): (Vec<_>, _) =
            (group.iter().map(|(_, wanted)| *wanted).collect(), |held: &Lanes<f32>| held.iter().flatten().count());
        // Most registers are full of other numbers.
        let first = wanted[0].0.into_iter().flatten().next().map(f32::abs);
        let may_fit =
            |held: &Lanes<f32>| first.is_none() || held.iter().any(|it| it.is_none() || it.map(f32::abs) == first);
        let tried = registers
            .iter()
            .enumerate()
            .rev()
            .take(256)
            .filter(|(_, (_, held))| may_fit(held))
            .filter_map(|(at, (_, held))| fit(*held, &wanted).map(|fitted| (at, fitted)));
        let found = tried.min_by_key(|(at, (_, filled))| (count(filled) - count(&registers[*at].1), *at));
        let Some((at, (reads, filled))) =
            found.or_else(|| fit([None; 4], &wanted).map(|fitted| (registers.len(), fitted)))
        else {
            continue;
        };
        if at == registers.len() {
            registers.push((File::Const.at(free.next().unwrap_or_default()), filled));
        }
        registers[at].1 = filled;
        for ((operand, _), (swizzle, negated)) in group.into_iter().zip(reads) {
            let read = &mut steps[index].reads[operand];
            *read =
                Read { source: Storage::Fixed(registers[at].0), swizzle, negated: negated != read.negated, ..*read };
        }
    }
    registers
}

/// Lets the last `mova` also fill `lane` of the address register, if `index` is by then in the register that it reads.
fn extend_mova(steps: &mut [Step], index: Read, lane: usize) -> bool {
    let Some(at) = steps.iter().rposition(|step| step.opcode == Opcode::Mova) else { return false };
    let is_in_the_way = |step: &Step| {
        step.dest.is_some_and(|(dest, _)| dest == index.source)
            || step.reads.iter().any(|read| read.address == Some(lane as u8))
    };
    let is_free = !steps[at..].iter().any(is_in_the_way);
    let Step { dest: Some((_, mask)), reads, .. } = &mut steps[at] else { return false };
    let read = &mut reads[0];
    if !is_free || (read.source, read.negated, read.abs) != (index.source, index.negated, index.abs) {
        return false;
    }
    if mask.count_ones() == 1 {
        let first = read.lanes().next().unwrap_or(0);
        read.swizzle = [first as u8; 4];
    }
    *mask |= 1 << lane;
    (read.mask, read.swizzle[lane]) = (*mask, index.lanes().next().unwrap_or(0) as u8);
    true
}

/// An instruction reads only one register of each kind but the temporaries. The others are copied first, and with
/// `reuse` each only once. Indices are moved to the address register here too. `temps` counts the temporaries.
pub fn resolve_read_ports(
    steps: Vec<Step>,
    indices: &HashMap<usize, Read>,
    reuse: bool,
    temps: &mut usize,
) -> Vec<Step> {
    let file = |read: &Read| {
        if let Storage::Fixed(register) | Storage::Indexed(register, _) = read.source {
            Some(register.file)
        } else {
            None
        }
    };
    let has_port_conflict = |step: &Step, read: &Read| {
        step.opcode != Opcode::SinCos
            && step
                .reads
                .iter()
                .any(|other| file(read).is_some() && file(other) == file(read) && other.source != read.source)
    };
    let conflicting: Vec<_> = steps
        .iter()
        .flat_map(|step| step.reads.iter().filter(|read| has_port_conflict(step, read)))
        .map(|read| read.source)
        .collect();
    let (mut done, mut copies, mut addresses) =
        (Vec::<Step>::new(), Vec::<(Storage, usize)>::new(), Vec::<usize>::new());
    let mut moved = 0;
    for mut step in steps {
        let is_flow = matches!(step.opcode, Opcode::Rep | Opcode::EndRep | Opcode::IfC | Opcode::EndIf);
        if !reuse || is_flow {
            copies.clear();
        }
        if is_flow {
            (addresses, moved) = (Vec::new(), 0);
        }
        for at in 0..step.reads.len() {
            let Storage::Indexed(_, index) = step.reads[at].source else { continue };
            let lane = addresses.iter().position(|held| *held == index).unwrap_or_else(|| {
                let lane = moved % 4;
                moved += 1;
                addresses.resize(addresses.len().max(lane + 1), index);
                addresses[lane] = index;
                if lane == 0 || !extend_mova(&mut done, indices[&index], lane) {
                    let dest = Some((Storage::Fixed(File::Address.at(0)), 1 << lane));
                    done.push(Step { offset: step.offset, ..Step::new(Opcode::Mova, dest, [indices[&index]]) });
                }
                lane
            });
            step.reads[at].address = Some(lane as u8);
        }
        let worth = |read: &&Read, copies: &[(Storage, usize)]| {
            (
                copies.iter().any(|(source, _)| *source == read.source),
                conflicting.iter().take(4096).filter(|it| **it == read.source).count(),
            )
        };
        while let Some(&read) =
            step.reads.iter().filter(|read| has_port_conflict(&step, read)).max_by_key(|read| worth(read, &copies))
        {
            let at = copies.iter().find(|(source, _)| *source == read.source).map(|(_, at)| *at).unwrap_or_else(|| {
                let whole = Read { address: read.address, ..Read::new(read.source, IDENTITY, 0) };
                done.push(Step {
                    offset: step.offset,
                    ..Step::new(Opcode::Mov, Some((Storage::Temp(*temps), 0)), [whole])
                });
                *temps += 1;
                copies.push((read.source, done.len() - 1));
                done.len() - 1
            });
            let copy = &mut done[at];
            for same in step.reads.iter_mut().filter(|other| other.source == read.source) {
                copy.reads[0].mask = same.lanes().fold(copy.reads[0].mask, |mask, lane| mask | 1 << lane);
                copy.dest = copy.dest.map(|(temp, _)| (temp, copy.reads[0].mask));
                (same.source, same.address) = (copy.dest.map_or(same.source, |(temp, _)| temp), None);
            }
        }
        done.push(step);
    }
    done
}
