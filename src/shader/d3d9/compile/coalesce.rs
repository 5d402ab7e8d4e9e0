//! Removes copies by writing a value straight to where it is copied.

use super::vector::{Read, Step, Storage};
use crate::shader::d3d9::bytecode::{IDENTITY, Opcode, lanes};

/// In ps_3_0 a fetch can write an output itself.
pub fn fetch_into_outputs(steps: &mut Vec<Step>) {
    let Some(Step {
        opcode: Opcode::Mov, saturate: false, dest: output @ Some((Storage::Fixed(_), 15)), reads, ..
    }) = steps.last()
    else {
        return;
    };
    let (output, Read { source, swizzle: IDENTITY, negated: false, abs: false, .. }) = (*output, reads[0]) else {
        return;
    };
    let readers = steps.iter().filter(|step| step.reads.iter().any(|read| read.source == source)).count();
    if let Some(fetch) = steps.iter_mut().find(|step| step.opcode.is_fetch() && step.dest == Some((source, 15)))
        && readers == 1
        && fetch.scope == 0
    {
        fetch.dest = output;
        steps.pop();
    }
}

/// Updates each loop's variables in place, where that saves the copy at the end of an iteration.
/// `is_variable` tells the temporaries that hold a loop's variables.
pub fn update_in_place(steps: &mut Vec<Step>, is_variable: impl Fn(usize) -> bool) {
    let (mut starts, mut at) = (Vec::new(), 0);
    while let Some(step) = steps.get(at) {
        match (step.opcode, step.dest, &step.reads[..], starts.last()) {
            (Opcode::Rep | Opcode::IfC, ..) => starts.push(at),
            (Opcode::EndRep | Opcode::EndIf, ..) => _ = starts.pop(),
            (
                Opcode::Mov,
                Some((variable @ Storage::Temp(to), mask)),
                &[Read { source: value @ Storage::Temp(from), swizzle, negated: false, abs: false, .. }],
                Some(&start),
            ) if is_variable(to)
                && !is_variable(from)
                && lanes(mask).all(|lane| usize::from(swizzle[lane]) == lane)
                && lanes(mask).all(|lane| can_share(&steps[start..at], variable, value, lane)) =>
            {
                steps.remove(at);
                for step in steps.iter_mut() {
                    let sources = step.reads.iter_mut().map(|read| &mut read.source);
                    for source in sources.chain(step.dest.as_mut().map(|(dest, _)| dest)) {
                        if *source == value {
                            *source = variable;
                        }
                    }
                }
                continue;
            }
            _ => {}
        }
        at += 1;
    }
}

/// Whether `body` writes a lane of `value`, and from then on has no use for that lane of `variable`.
fn can_share(body: &[Step], variable: Storage, value: Storage, lane: usize) -> bool {
    let writes = |step: &Step| step.dest.is_some_and(|(dest, mask)| dest == value && mask >> lane & 1 == 1);
    let Some(written) = body.iter().position(writes) else { return false };
    let reads =
        |step: &Step| step.reads.iter().any(|read| read.source == variable && read.lanes().any(|it| it == lane));
    // `sincos` may not write the register that it reads, and after a `break` the old value is the result.
    !body.iter().any(|step| step.opcode == Opcode::SinCos && step.dest.is_some_and(|(dest, _)| dest == value))
        && !body[written + 1..].iter().any(|step| step.opcode == Opcode::BreakC || reads(step))
}
