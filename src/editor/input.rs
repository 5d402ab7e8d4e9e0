//! Splits input events across egui passes, so that they behave the same however many arrive in one frame.
//!
//! egui moves the focus once in a pass, gives all of a pass's text to one field, and tests clicks against the layout of
//! the pass before. So each key and each mouse button gets a pass of its own.

use std::collections::VecDeque;

use egui::{Context, Event, RawInput};

/// The passes that follow a key or a click with no events: one to size a new dialog, and one to focus its field.
const SETTLING_PASSES: u32 = 2;

#[derive(Default)]
struct Queue {
    events: VecDeque<Event>,
    settling: u32,
    /// While work is under way, keys wait in `held`, so that they act on its result.
    is_holding: bool,
    held: Vec<Event>,
}

/// Whether the event can change how later events are interpreted.
fn is_decisive(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::PointerButton { .. })
}

impl egui::Plugin for Queue {
    fn debug_name(&self) -> &'static str {
        "input queue"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.events.extend(input.events.drain(..));
        if self.is_holding {
            let is_typed = |event: &Event| match event {
                Event::Key { key, .. } => *key != egui::Key::Escape,
                _ => matches!(event, Event::Text(_) | Event::Paste(_) | Event::ModifiersChanged(_)),
            };
            let (typed, others): (Vec<_>, Vec<_>) = self.events.drain(..).partition(is_typed);
            self.held.extend(typed);
            self.events = others.into();
        }
        if self.settling > 0 {
            self.settling -= 1;
            return;
        }
        let mut count = self.events.iter().position(is_decisive).unwrap_or(self.events.len());
        if count == 0 && !self.events.is_empty() {
            // A key stays with the text that it typed.
            let types = matches!((&self.events[0], self.events.get(1)), (Event::Key { .. }, Some(Event::Text(_))));
            count = if types { 2 } else { 1 };
            // A button acts when it is released.
            if !matches!(self.events[0], Event::PointerButton { pressed: true, .. }) {
                self.settling = SETTLING_PASSES;
            }
        }
        input.events.extend(self.events.drain(..count));
    }
}

/// Takes effect from the next pass. A second call changes nothing.
pub fn install(context: &Context) {
    context.add_plugin(Queue::default());
    context.options_mut(|options| {
        // A slow frame may come between a click's press and its release.
        options.input_options.max_click_duration = f64::INFINITY;
        // A number that is being typed is taken before a click can hide its field.
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
    });
}

/// Whether events are queued for a later pass, in which case this pass need not be presented.
pub fn is_behind(context: &Context) -> bool {
    context.with_plugin(|queue: &mut Queue| !queue.events.is_empty()).unwrap_or(false)
}

/// Starts or stops keeping keys back.
pub fn hold_keys(context: &Context, is_holding: bool) {
    context.with_plugin(|queue: &mut Queue| {
        queue.is_holding = is_holding;
        if !is_holding {
            std::mem::take(&mut queue.held).into_iter().rev().for_each(|event| queue.events.push_front(event));
        }
    });
}
