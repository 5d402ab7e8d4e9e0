//! Gives the temporaries real registers, lane by lane, and drops the copies that this makes idle.

use std::ops::RangeInclusive;

use super::vector::{Read, Step, Storage};
use crate::shader::d3d9::bytecode::{Dest, File, Instruction, Modifier, Opcode, Operand, lanes};

/// When a lane holds a value. Step `n` reads at `2n` and writes at `2n + 1`.
type Life = RangeInclusive<usize>;

/// The lives in each lane of a register, or of temporaries that are to share one.
type Lives = [Vec<Life>; 4];

fn overlap(a: &Life, b: &Life) -> bool {
    a.start() <= b.end() && b.start() <= a.end()
}

fn lives(steps: &[Step], temps: usize) -> Vec<[Option<Life>; 4]> {
    let (mut lives, mut open) = (vec![[const { None::<Life> }; 4]; temps], Vec::new());
    for (index, step) in steps.iter().enumerate() {
        // `sincos` may not write the register that it reads.
        let read_at = 2 * index + usize::from(step.opcode == Opcode::SinCos);
        let reads = step.reads.iter().flat_map(|read| read.lanes().map(move |lane| (read.source, lane, read_at)));
        let writes =
            step.dest.into_iter().flat_map(|(dest, mask)| lanes(mask).map(move |lane| (dest, lane, 2 * index + 1)));
        for (source, lane, time) in reads.chain(writes) {
            if let Storage::Temp(temp) = source {
                let life = &mut lives[temp][lane];
                *life = Some(life.as_ref().map_or(time, |life| *life.start())..=time);
            }
        }
        match step.opcode {
            Opcode::Rep => open.push(2 * index),
            // What comes into a loop lives through all of its rounds.
            Opcode::EndRep => {
                let start = open.pop().unwrap_or(0);
                let entering = lives.iter_mut().flatten().flatten().filter(|life| life.contains(&start));
                entering.for_each(|life| *life = *life.start()..=2 * index);
            }
            _ => {}
        }
    }
    lives
}

/// `carried` tells the temporaries that are written more than once.
pub fn allocate(steps: &[Step], temps: usize, carried: impl Fn(usize) -> bool) -> Vec<Instruction> {
    let own = lives(steps, temps);
    let mut groups: Vec<Lives> = own.iter().map(|lanes| lanes.clone().map(Vec::from_iter)).collect();
    let mut leaders: Vec<_> = (0..temps).collect();
    let mut pinned = vec![false; temps];
    let mut apart = Vec::new();
    for step in steps {
        let Some((Storage::Temp(to), mask)) = step.dest else { continue };
        if let (Opcode::SinCos, Storage::Temp(from)) = (step.opcode, step.reads[0].source) {
            apart.push((from, to));
        }
        pinned[to] |= step.opcode == Opcode::SinCos;
        let [read @ Read { source: Storage::Temp(from), negated: false, abs: false, .. }] = step.reads[..] else {
            continue;
        };
        let (a, b) = (leaders[from], leaders[to]);
        let is_copy = step.opcode == Opcode::Mov
            && !step.saturate
            && lanes(mask).all(|lane| usize::from(read.swizzle[lane]) == lane);
        let is_same = |lane: usize, x: &Life, y: &Life| {
            mask >> lane & 1 == 1 && (Some(x), Some(y)) == (own[from][lane].as_ref(), own[to][lane].as_ref())
        };
        let clash = |lane: usize| {
            groups[a][lane].iter().any(|x| groups[b][lane].iter().any(|y| overlap(x, y) && !is_same(lane, x, y)))
        };
        if is_copy
            && a != b
            && !carried(from)
            && !carried(to)
            && !(0..4).any(clash)
            && !apart.iter().any(|&(x, y)| [(a, b), (b, a)].contains(&(leaders[x], leaders[y])))
        {
            let moved = std::mem::take(&mut groups[b]);
            groups[a].iter_mut().zip(moved).for_each(|(lives, more)| lives.extend(more));
            leaders.iter_mut().filter(|leader| **leader == b).for_each(|leader| *leader = a);
            pinned[a] = true;
        }
    }

    // Wide temporaries go first. A lone lane can then take any lane that is free.
    let width = |group: &Lives| group.iter().filter(|lives| !lives.is_empty()).count();
    let mut order: Vec<_> = (0..temps).filter(|&temp| width(&groups[temp]) > 0).collect();
    order.sort_by_key(|&temp| {
        (width(&groups[temp]) == 1 && !pinned[temp], groups[temp].iter().flatten().map(|life| *life.start()).min())
    });
    let (mut registers, mut places) = (Vec::<Lives>::new(), vec![None::<(usize, usize)>; temps]);
    for temp in order {
        let (group, turns) = (&groups[temp], if width(&groups[temp]) == 1 && !pinned[temp] { 4 } else { 1 });
        let avoided = apart
            .iter()
            .flat_map(|&(x, y)| [(x, y), (y, x)])
            .filter(|(x, _)| leaders[*x] == temp)
            .filter_map(|(_, y)| places[leaders[y]]);
        let avoided: Vec<_> = avoided.map(|(register, _)| register).collect();
        let is_free = |&(register, turn): &(usize, usize)| {
            let clash = |lane: usize| {
                group[lane].iter().any(|x| registers[register][(lane + turn) % 4].iter().rev().any(|y| overlap(x, y)))
            };
            !avoided.contains(&register) && !(0..4).any(clash)
        };
        let options = (0..registers.len()).flat_map(|register| (0..turns).map(move |turn| (register, turn)));
        let (register, turn) = options.into_iter().find(is_free).unwrap_or((registers.len(), 0));
        registers.resize(registers.len().max(register + 1), Lives::default());
        (0..4).for_each(|lane| registers[register][(lane + turn) % 4].extend(group[lane].iter().cloned()));
        places[temp] = Some((register, turn));
    }
    steps.iter().filter_map(|step| instruction(step, |temp| places[leaders[temp]].unwrap_or_default())).collect()
}

/// `place` gives a temporary's register, and how many lanes it is turned by. `None` is a copy onto itself.
fn instruction(step: &Step, place: impl Fn(usize) -> (usize, usize)) -> Option<Instruction> {
    let register = |source| match source {
        Storage::Temp(temp) => (File::Temp.at(place(temp).0 as u32), place(temp).1),
        Storage::Fixed(register) | Storage::Indexed(register, _) => (register, 0),
        Storage::Numbers(_) | Storage::Node(_) => (File::Temp.at(0), 0),
    };
    let is_exact = step.opcode.is_texture() || step.opcode == Opcode::Rep;
    let operand = |read: &Read| {
        let ((register, turn), first) = (register(read.source), read.lanes().next().unwrap_or(0));
        let alone = !is_exact && read.lanes().all(|lane| lane == first);
        let swizzle = if alone { [((first + turn) % 4) as u8; 4] } else { read.swizzle };
        let (modifier, relative) = (
            if read.abs { Modifier::Abs } else { Modifier::None },
            read.address.map(|lane| (File::Address.at(0), lane)),
        );
        Operand { register, swizzle, modifier, negated: read.negated, relative }
    };
    let sources: Vec<_> = step.reads.iter().map(operand).collect();
    let dest = step.dest.map(|(dest, mask)| {
        let (register, turn) = register(dest);
        let mask = if matches!(register.file, File::Depth) || register.file == File::Raster && register.index > 0 {
            15
        } else {
            mask << turn & 15 | mask >> (4 - turn)
        };
        Dest { saturate: step.saturate, ..register.masked(mask) }
    });
    let mut new =
        Instruction { control: step.control, origin: step.offset, ..Instruction::new(step.opcode, dest, sources) };
    if step.opcode == Opcode::TexKill {
        new.dest = new.sources.pop().map(|source| source.register.into());
    }
    let is_idle = |dest: Dest, source: Operand| {
        let unmodified = !dest.saturate && source == Operand { swizzle: source.swizzle, ..dest.register.into() };
        unmodified && lanes(dest.mask).all(|lane| usize::from(source.swizzle[lane]) == lane)
    };
    (step.opcode != Opcode::Mov || !dest.is_some_and(|dest| is_idle(dest, new.sources[0]))).then_some(new)
}
