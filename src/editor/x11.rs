//! Keyboard focus on an X server with no window manager, such as Xvfb or a bare remote desktop.

use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use x11rb::protocol::xproto::{ConnectionExt, InputFocus};

/// Takes the focus if nothing hands it out. Without it, winit reports no keys.
pub fn take_unmanaged_focus(window: &winit::window::Window) -> Option<()> {
    let RawWindowHandle::Xlib(handle) = window.window_handle().ok()?.as_raw() else { return None };
    let (connection, _) = x11rb::connect(None).ok()?;
    let unmanaged = connection.get_input_focus().ok()?.reply().ok()?.focus == u32::from(InputFocus::POINTER_ROOT);
    let request = unmanaged
        .then(|| connection.set_input_focus(InputFocus::POINTER_ROOT, handle.window as u32, x11rb::CURRENT_TIME))?;
    request.ok()?.check().ok()
}
