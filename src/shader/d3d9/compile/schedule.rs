//! Orders the instructions: each as late as it can be, and fetches in batches.

use ahash::{HashMap, HashMapExt};

use super::pack::{LoopSteps, Packed};
use super::vector::{Read, Step, Storage};
use crate::shader::d3d9::bytecode::{IDENTITY, Opcode, lanes};

/// What a step depends on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Step(usize),
    Repeat(usize),
}

/// What leads up to a step.
#[derive(Clone, Copy, Default)]
struct History {
    /// The longest chain of steps.
    depth: usize,
    /// The rank of the latest fetch.
    last_fetch: usize,
}

type Accesses = HashMap<(usize, usize), usize>;

struct Scheduler<'a> {
    packed: &'a Packed,
    needs: Vec<Vec<Need>>,
    done: Vec<bool>,
    histories: Vec<History>,
    /// The steps whose needs are being met, and whether those form a cycle.
    open: Vec<bool>,
    has_cycle: bool,
    /// The steps of the program, and of each loop that is not yet whole, in units that stay together.
    blocks: HashMap<usize, Vec<Vec<Step>>>,
    /// How often the program reads or writes each lane of a temporary. Only counted if it has a branch.
    accesses: Accesses,
    closed: Vec<usize>,
    /// The fetches, in the order that they are first needed.
    fetches: Vec<usize>,
    batch: usize,
}

/// ps_2_0 counts a fetch into a used register as dependent, so `batch` fetches go together where they can.
/// A step's operands are computed in the order of the last fetch that each needs, or with `deepest` the longest chain first.
/// `None` if the steps were packed with a dependency cycle.
pub fn schedule(packed: &Packed, batch: usize, deepest: bool) -> Option<Vec<Step>> {
    let mut writers = HashMap::new();
    for (index, step) in packed.steps.iter().enumerate() {
        if let Some((Storage::Temp(temp), mask)) =
            step.dest.filter(|(dest, _)| !matches!(dest, Storage::Temp(temp) if packed.carried.contains_key(temp)))
        {
            writers.extend(lanes(mask).map(|lane| ((temp, lane), index)));
        }
    }
    let needs_of = |step: &Step| {
        let mut needs = Vec::new();
        for read in packed.reads(step) {
            let Storage::Temp(temp) = read.source else { continue };
            needs.extend(packed.carried.get(&temp.wrapping_sub(1)).map(|repeat| Need::Repeat(*repeat)));
            needs.extend(read.lanes().filter_map(|lane| writers.get(&(temp, lane))).map(|writer| Need::Step(*writer)));
        }
        needs.sort_by_key(|need| (if let Need::Step(step) = need { packed.steps[*step].rank } else { 0 }, *need));
        needs.dedup();
        needs
    };
    let (needs, done) = (packed.steps.iter().map(needs_of).collect(), vec![false; packed.steps.len()]);
    let has_branch = packed.repeats.values().any(|it| it.counter.is_none());
    let mut scheduler = Scheduler {
        accesses: if has_branch { accesses(packed, &packed.steps) } else { HashMap::new() },
        packed,
        needs,
        histories: vec![History::default(); packed.steps.len()],
        open: vec![false; packed.steps.len()],
        has_cycle: false,
        done,
        blocks: HashMap::new(),
        closed: Vec::new(),
        fetches: Vec::new(),
        batch: 1,
    };
    let mut roots = packed.roots.clone();
    roots.sort_by_key(|root| (packed.steps[*root].opcode == Opcode::Mov, packed.steps[*root].rank));
    roots.iter().for_each(|root| scheduler.visit(Need::Step(*root)));
    if scheduler.has_cycle {
        return None;
    }
    let histories = &scheduler.histories;
    let key = |need: &Need| match need {
        Need::Step(step) if deepest => (usize::MAX - histories[*step].depth, 0),
        // A fetch writes a whole register, so a lane that is only a copy can be put in it afterwards.
        Need::Step(step) if histories[*step].depth == 0 && histories[*step].last_fetch == 0 => (usize::MAX, 0),
        Need::Step(step) => (histories[*step].last_fetch, usize::MAX - histories[*step].depth),
        Need::Repeat(_) => (0, 0),
    };
    scheduler.needs.iter_mut().for_each(|needs| needs.sort_by_key(key));
    scheduler.fetches.clear();
    scheduler.again(&roots, 1);
    if batch > 1 && packed.repeats.is_empty() && scheduler.fetches.len() > 1 {
        scheduler.again(&roots, batch);
    }
    let mut steps: Vec<_> = scheduler.blocks.remove(&0).unwrap_or_default().into_iter().flatten().collect();
    // A loop's variable has one name within it and the next after it, but one register.
    for read in steps.iter_mut().flat_map(|step| &mut step.reads) {
        read.source = joined(packed, read.source);
    }
    Some(steps)
}

pub fn joined(packed: &Packed, source: Storage) -> Storage {
    match source {
        Storage::Temp(temp @ 1..) if packed.carried.contains_key(&(temp - 1)) => Storage::Temp(temp - 1),
        other => other,
    }
}

fn accesses(packed: &Packed, steps: &[Step]) -> Accesses {
    let mut counts = Accesses::new();
    for step in steps {
        let reads = packed.reads(step).flat_map(|read| read.lanes().map(|lane| (read.source, lane)));
        let writes = step.dest.into_iter().flat_map(|(dest, mask)| lanes(mask).map(move |lane| (dest, lane)));
        for (source, lane) in reads.chain(writes) {
            if let Storage::Temp(temp) = joined(packed, source) {
                *counts.entry((temp, lane)).or_default() += 1;
            }
        }
    }
    counts
}

/// Splits `units` into those that only the `body` of a branch needs, and the rest. `all` counts the whole program.
fn sink(packed: &Packed, all: &Accesses, units: Vec<Vec<Step>>, body: &[Step]) -> (Vec<Vec<Step>>, Vec<Vec<Step>>) {
    let (mut within, mut inside, mut outside) = (accesses(packed, body), Vec::new(), Vec::new());
    for unit in units.into_iter().rev() {
        let own = accesses(packed, &unit);
        let is_private = |key| own.get(&key).unwrap_or(&0) + within.get(&key).unwrap_or(&0) == all[&key];
        let may_move = |step: &Step| {
            let takes_gradient = matches!(step.opcode, Opcode::Tex | Opcode::Dsx | Opcode::Dsy)
                && matches!(step.reads[0].source, Storage::Temp(_));
            match step.dest {
                Some((Storage::Temp(temp), mask)) => {
                    !takes_gradient && lanes(mask).all(|lane| is_private((temp, lane)))
                }
                other => other.is_none(),
            }
        };
        if unit.iter().all(may_move) {
            own.into_iter().for_each(|(key, count)| *within.entry(key).or_default() += count);
            inside.push(unit);
        } else {
            outside.push(unit);
        }
    }
    inside.reverse();
    outside.reverse();
    (inside, outside)
}

impl Scheduler<'_> {
    fn again(&mut self, roots: &[usize], batch: usize) {
        (self.batch, self.blocks, self.closed) = (batch, HashMap::new(), Vec::new());
        self.done.fill(false);
        roots.iter().for_each(|root| self.visit(Need::Step(*root)));
    }

    fn prepare(&mut self, step: usize) {
        if std::mem::replace(&mut self.open[step], true) {
            self.has_cycle = true;
            return;
        }
        (0..self.needs[step].len()).for_each(|at| self.visit(self.needs[step][at]));
        self.open[step] = false;
    }

    fn emit(&mut self, step: usize) {
        let found = &self.packed.steps[step];
        if !std::mem::replace(&mut self.done[step], true) {
            let own = History { depth: 0, last_fetch: if found.opcode.is_fetch() { found.rank } else { 0 } };
            let before = self.needs[step]
                .iter()
                .filter_map(|need| if let Need::Step(need) = need { Some(self.histories[*need]) } else { None });
            self.histories[step] = before.fold(own, |own, need| History {
                depth: own.depth.max(need.depth + 1),
                last_fetch: own.last_fetch.max(need.last_fetch),
            });
            self.blocks.entry(found.scope).or_default().push(vec![found.clone()]);
            self.fetches.extend((self.batch == 1 && found.opcode.is_fetch()).then_some(step));
        }
    }

    fn visit(&mut self, need: Need) {
        match need {
            Need::Step(step) if self.done[step] => {}
            Need::Step(step) => {
                while self.batch > 1 && self.packed.steps[step].opcode.is_fetch() && !self.done[step] {
                    self.next_batch();
                }
                self.prepare(step);
                self.emit(step);
            }
            Need::Repeat(scope) if self.closed.contains(&scope) => {}
            Need::Repeat(scope) => {
                self.closed.push(scope);
                self.repeat(scope);
            }
        }
    }

    /// Orders a loop or a branch, which becomes one unit of the block around it.
    fn repeat(&mut self, scope: usize) {
        let packed = self.packed;
        let LoopSteps { before, test, ending, counter } = &packed.repeats[&scope];
        let Step { scope: outer, offset, .. } = packed.steps[before[0]];
        let flow = |opcode, reads: &[Read]| Step { offset, ..Step::new(opcode, None, reads) };
        before.iter().chain(test).for_each(|step| self.prepare(*step));
        test.iter().for_each(|step| self.emit(*step));
        let earlier = self.blocks.entry(outer).or_default().len();
        ending.iter().for_each(|step| self.prepare(*step));
        before.iter().chain(ending).for_each(|step| self.emit(*step));

        let mut body: Vec<_> = self.blocks.remove(&scope).unwrap_or_default().into_iter().flatten().collect();
        let block = self.blocks.entry(outer).or_default();
        let mut unit: Vec<_> = block.split_off(block.len() - before.len()).into_iter().flatten().collect();
        if let Some(counter) = counter {
            unit.push(flow(Opcode::Rep, &[Read::new(Storage::Fixed(*counter), IDENTITY, 1)]));
            body.push(flow(Opcode::EndRep, &[]));
        } else {
            unit.push(body.remove(0));
            let (inside, outside) = sink(packed, &self.accesses, block.split_off(earlier), &body);
            block.extend(outside);
            unit.extend(inside.into_iter().flatten());
            body.push(flow(Opcode::EndIf, &[]));
        }
        unit.extend(body);
        block.push(unit);
    }

    /// The first fetches that depend on no other.
    fn next_batch(&mut self) {
        let mut waits = vec![None; self.done.len()];
        let waiting = self.fetches.iter().copied().filter(|fetch| !self.done[*fetch]);
        let batch: Vec<_> = waiting.filter(|fetch| !self.waits(*fetch, &mut waits)).take(self.batch).collect();
        batch.iter().for_each(|fetch| self.prepare(*fetch));
        batch.iter().for_each(|fetch| self.emit(*fetch));
    }

    fn waits(&self, step: usize, known: &mut Vec<Option<bool>>) -> bool {
        known[step].unwrap_or_else(|| {
            let pending =
                self.needs[step].iter().filter_map(|need| if let Need::Step(step) = need { Some(*step) } else { None });
            let waits = pending
                .filter(|need| !self.done[*need])
                .any(|need| self.packed.steps[need].opcode.is_fetch() || self.waits(need, known));
            *known[step].insert(waits)
        })
    }
}
