//! The eyedropper: a colour well asks for a colour, and a picture gives one.

use egui::{Context, Id, Key};

#[derive(Clone, Copy)]
struct Request {
    well: Id,
    color: Option<[u8; 3]>,
}

fn slot() -> Id {
    Id::unique("eyedropper")
}

fn request(context: &Context) -> Option<Request> {
    context.data(|data| data.get_temp(slot()))
}

fn put_down(context: &Context) {
    context.data_mut(|data| data.remove::<Request>(slot()));
}

pub fn ask(context: &Context, well: Id) {
    context.data_mut(|data| _ = data.insert_temp(slot(), Request { well, color: None }));
}

/// Escape puts it down.
pub fn is_in_hand(context: &Context) -> bool {
    if context.input(|input| input.key_pressed(Key::Escape)) {
        put_down(context);
    }
    request(context).is_some_and(|request| request.color.is_none())
}

pub fn give(context: &Context, color: [u8; 3]) {
    if let Some(Request { well, .. }) = request(context) {
        context.data_mut(|data| _ = data.insert_temp(slot(), Request { well, color: Some(color) }));
        context.request_repaint();
    }
}

/// The colour that was picked for `well`, once.
pub fn take(context: &Context, well: Id) -> Option<[u8; 3]> {
    request(context).filter(|request| request.well == well)?.color.inspect(|_| put_down(context))
}
