//! Orders the instructions: each as late as it can be, and fetches in batches.

use ahash::{HashMap, HashMapExt};

use super::pack::Packed;
use super::vector::{Read, Source, Step};
use crate::format::d3d9::{File, IDENTITY, Opcode, lanes};

/// What a step waits for.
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

struct Scheduler<'a> {
    packed: &'a Packed,
    needs: Vec<Vec<Need>>,
    done: Vec<bool>,
    histories: Vec<History>,
    /// The steps whose needs are being met, and whether one of those needed itself.
    open: Vec<bool>,
    tangled: bool,
    /// The steps of the program, and of each loop that is not yet whole.
    blocks: HashMap<usize, Vec<Step>>,
    closed: Vec<usize>,
    /// The fetches, in the order that they are first needed.
    fetches: Vec<usize>,
    batch: usize,
}

/// ps_2_0 counts a fetch into a used register as dependent, so `batch` fetches go together where they can.
/// A step's operands are worked out in the order of the last fetch that each needs, or with `deepest` the longest chain first.
/// `None` if the steps were packed so that one waits for itself.
pub fn schedule(packed: &Packed, batch: usize, deepest: bool) -> Option<Vec<Step>> {
    let mut writers = HashMap::new();
    for (index, step) in packed.steps.iter().enumerate() {
        if let Some((Source::Temp(temp), mask)) =
            step.dest.filter(|(dest, _)| !matches!(dest, Source::Temp(temp) if packed.carried.contains_key(temp)))
        {
            writers.extend(lanes(mask).map(|lane| ((temp, lane), index)));
        }
    }
    let needs_of = |step: &Step| {
        let index =
            |read: &Read| if let Source::Indexed(_, index) = read.source { packed.indices.get(&index) } else { None };
        let mut needs = Vec::new();
        for read in step.reads.iter().chain(step.reads.iter().filter_map(index)) {
            let Source::Temp(temp) = read.source else { continue };
            needs.extend(packed.carried.get(&temp.wrapping_sub(1)).map(|repeat| Need::Repeat(*repeat)));
            needs.extend(read.lanes().filter_map(|lane| writers.get(&(temp, lane))).map(|writer| Need::Step(*writer)));
        }
        needs.sort_by_key(|need| (if let Need::Step(step) = need { packed.steps[*step].rank } else { 0 }, *need));
        needs.dedup();
        needs
    };
    let (needs, done) = (packed.steps.iter().map(needs_of).collect(), vec![false; packed.steps.len()]);
    let mut scheduler = Scheduler {
        packed,
        needs,
        histories: vec![History::default(); packed.steps.len()],
        open: vec![false; packed.steps.len()],
        tangled: false,
        done,
        blocks: HashMap::new(),
        closed: Vec::new(),
        fetches: Vec::new(),
        batch: 1,
    };
    let mut roots = packed.roots.clone();
    roots.sort_by_key(|root| (packed.steps[*root].opcode == Opcode::Mov, packed.steps[*root].rank));
    roots.iter().for_each(|root| scheduler.visit(Need::Step(*root)));
    if scheduler.tangled {
        return None;
    }
    let histories = &scheduler.histories;
    let key = |need: &Need| match need {
        Need::Step(step) if deepest => (usize::MAX - histories[*step].depth, 0),
        Need::Step(step) => (histories[*step].last_fetch, usize::MAX - histories[*step].depth),
        Need::Repeat(_) => (0, 0),
    };
    scheduler.needs.iter_mut().for_each(|needs| needs.sort_by_key(key));
    scheduler.fetches.clear();
    scheduler.again(&roots, 1);
    if batch > 1 && packed.repeats.is_empty() && scheduler.fetches.len() > 1 {
        scheduler.again(&roots, batch);
    }
    let mut steps = scheduler.blocks.remove(&0).unwrap_or_default();
    // A loop's variable has one name within it and the next after it, but one register.
    for read in steps.iter_mut().flat_map(|step| &mut step.reads) {
        read.source = joined(packed, read.source);
    }
    Some(steps)
}

pub fn joined(packed: &Packed, source: Source) -> Source {
    match source {
        Source::Temp(temp @ 1..) if packed.carried.contains_key(&(temp - 1)) => Source::Temp(temp - 1),
        other => other,
    }
}

impl Scheduler<'_> {
    fn again(&mut self, roots: &[usize], batch: usize) {
        (self.batch, self.blocks, self.closed) = (batch, HashMap::new(), Vec::new());
        self.done.fill(false);
        roots.iter().for_each(|root| self.visit(Need::Step(*root)));
    }

    fn prepare(&mut self, step: usize) {
        if std::mem::replace(&mut self.open[step], true) {
            self.tangled = true;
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
            self.blocks.entry(found.scope).or_default().push(found.clone());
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
                let (before, ending) = &self.packed.repeats[&scope];
                ending.iter().chain(before).for_each(|step| self.prepare(*step));
                before.iter().chain(ending).for_each(|step| self.emit(*step));
                let (first, body) = (&self.packed.steps[before[0]], self.blocks.remove(&scope).unwrap_or_default());
                let rounds = Read::new(Source::Fixed(File::Int.at(0)), IDENTITY, 1);
                let [start, end] = [Step::new(Opcode::Rep, None, [rounds]), Step::new(Opcode::EndRep, None, [])]
                    .map(|step| Step { offset: first.offset, ..step });
                self.blocks.entry(first.scope).or_default().extend([start].into_iter().chain(body).chain([end]));
            }
        }
    }

    /// The first fetches that wait for no other.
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
